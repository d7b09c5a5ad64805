//! Decoding PNG, JPEG and the Netpbm formats (PBM, PGM and PPM).

use std::io::Cursor;

use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::picture::Picture;
use crate::base::{Error, ImageShape, Result, input};

/// The most pixels in one image, before resizing.
const MAX_PIXELS: u64 = 1 << 27;
/// The most bytes in one decoded image.
const MAX_DECODED_BYTES: usize = 512 << 20;

const PNG: &[u8] = b"\x89PNG";
const JPEG: &[u8] = b"\xff\xd8\xff";

/// What an image's header says about its samples.
pub(super) struct Header {
    pub shape: ImageShape,
    /// 1 for grey or 3 for colour, and one more with transparency.
    channels: usize,
    /// Whether a sample has 16 bits, the high byte first.
    pub is_deep: bool,
}

/// The caller's chance to refuse an image before it is decoded.
type Allow<'a> = &'a mut dyn FnMut(&Header) -> Result<()>;

/// Whether a file that starts with these bytes is an image.
pub(in crate::read) fn is_image(start: &[u8]) -> bool {
    start.starts_with(PNG)
        || start.starts_with(JPEG)
        || netpbm_start(start).is_some() && !is_table(start)
}

/// Whether what looks like a Netpbm header is a table whose first patient is called `P1`.
fn is_table(start: &[u8]) -> bool {
    let is_text = |line: &[u8]| line.iter().all(|byte| *byte >= b' ' || b"\t\r".contains(byte));
    let mut lines = start.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
    if start[2] == b'\t' {
        return lines.take(2).all(|line| line.contains(&b'\t') && is_text(line));
    }
    // A second line that starts with `P2` could be pixels, but not if all of it is text with spaces.
    lines.nth(1).is_some_and(|line| {
        matches!(line, [b'P', b'0'..=b'9', ..])
            && line.contains(&b' ')
            && line.is_ascii()
            && is_text(line)
    })
}

/// Decodes an image to an upright grey picture.
pub(super) fn decode(bytes: &[u8], allow: Allow) -> Result<Picture> {
    match netpbm_start(bytes) {
        Some((kind, shape, rest)) => netpbm(kind, shape, rest, allow),
        None if bytes.starts_with(PNG) => png(bytes, allow),
        None if bytes.starts_with(JPEG) => jpeg(bytes, allow),
        None => Err(input!("it is not PGM, PNG or JPEG; convert or remove it")),
    }
}

impl Header {
    /// Returns the size of the samples in bytes, unless it is past a limit or the header claims more
    /// pixels than the file `can_hold`.
    fn check(&self, can_hold: u64, allow: Allow) -> Result<usize> {
        let ImageShape { width, height } = self.shape;
        let pixels = width as u64 * height as u64;
        let bytes = (pixels.min(MAX_PIXELS) as usize * self.channels) << usize::from(self.is_deep);
        if !(1..=MAX_PIXELS).contains(&pixels) || bytes > MAX_DECODED_BYTES {
            let size = format!("{width}x{height}");
            let limit = format!("1 to {MAX_PIXELS} pixels and {} MiB", MAX_DECODED_BYTES >> 20);
            return Err(input!("{} is outside the limit of {}; shrink or remove it", size, limit));
        } else if pixels > can_hold {
            return Err(input!("the image is cut short; copy it again or remove it"));
        }
        allow(self).map(|()| bytes)
    }

    /// Turns samples into luma by ITU-R BT.601, as JPEG defines it, over a white background. White
    /// shapes would vanish there, so they are laid over black.
    fn grey(&self, samples: Vec<u8>) -> Picture {
        let (white, samples): (u64, Vec<u16>) = match self.is_deep {
            true => (
                65_535,
                samples.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect(),
            ),
            false => (255, samples.into_iter().map(u16::from).collect()),
        };
        // Each pixel's luma in thousandths, and its opacity.
        let shades = || {
            samples.chunks_exact(self.channels).map(|pixel| {
                let at = |channel: usize| u64::from(pixel[channel]);
                let luma = if self.channels < 3 {
                    1000 * at(0)
                } else {
                    299 * at(0) + 587 * at(1) + 114 * at(2)
                };
                (luma, if self.channels.is_multiple_of(2) { at(self.channels - 1) } else { white })
            })
        };
        let pixels = if self.channels == 1 {
            samples
        } else {
            let is_clear = shades().all(|(_, alpha)| alpha == 0);
            let is_white =
                shades().all(|(luma, alpha)| luma >= 980 * white || alpha == 0 && !is_clear);
            let ground = if is_white { 0 } else { 1000 * white };
            shades()
                .map(|(luma, alpha)| {
                    ((luma * alpha + ground * (white - alpha) + 500 * white) / (1000 * white))
                        as u16
                })
                .collect()
        };
        Picture { shape: self.shape, pixels, is_deep: self.is_deep }
    }
}

fn png(bytes: &[u8], allow: Allow) -> Result<Picture> {
    let limits = png::Limits { bytes: MAX_DECODED_BYTES };
    let mut decoder = png::Decoder::new_with_limits(Cursor::new(bytes), limits);
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(unreadable)?;
    let ((colour, depth), info) = (reader.output_color_type(), reader.info());
    let shape = ImageShape { width: info.width as usize, height: info.height as usize };
    let header = Header { shape, channels: colour.samples(), is_deep: depth as u8 == 16 };
    let orientation = info.exif_metadata.as_deref().and_then(orientation).unwrap_or(1);
    // A pixel takes at least a bit, and deflate shrinks data at most 1,032 times.
    let mut samples = vec![0; header.check(bytes.len() as u64 * 8 * 1032, allow)?];
    reader.next_frame(&mut samples).map_err(unreadable)?;
    Ok(header.grey(samples).turned(orientation))
}

fn jpeg(bytes: &[u8], allow: Allow) -> Result<Picture> {
    let options = DecoderOptions::default().set_strict_mode(false);
    let options = options.set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(unreadable)?;
    let is_grey = decoder.input_colorspace() == Some(ColorSpace::Luma);
    let colours = if is_grey { ColorSpace::Luma } else { ColorSpace::RGB };
    decoder.set_options(options.jpeg_set_out_colorspace(colours));
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let shape = ImageShape { width, height };
    let header = Header { shape, channels: colours.num_components(), is_deep: false };
    let orientation = decoder.exif().and_then(|exif| orientation(exif)).unwrap_or(1);
    // A block of 64 pixels takes at least a bit.
    let can_hold = if jpeg_is_whole(bytes) { bytes.len() as u64 * 8 * 64 } else { 0 };
    let mut samples = vec![0; header.check(can_hold, allow)?];
    decoder.decode_into(&mut samples).map_err(unreadable)?;
    Ok(header.grey(samples).turned(orientation))
}

/// Whether a JPEG has its end marker. The decoder would silently fill a truncated one with grey.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut rest = &bytes[2..];
    // Segments before the first scan are stepped over, since a thumbnail has an end marker too.
    while let [0xff, marker @ 0xc0..=0xfe, high, low, ..] = *rest
        && marker != 0xda
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

/// The orientation in an EXIF block. That is a TIFF directory, whose entries take 12 bytes each.
fn orientation(exif: &[u8]) -> Option<usize> {
    let number = |at: usize, size: usize| {
        let (bytes, append) =
            (exif.get(at..)?.get(..size)?.iter(), |all, &byte| all << 8 | usize::from(byte));
        Some(if exif.starts_with(b"MM") { bytes.fold(0, append) } else { bytes.rfold(0, append) })
    };
    let directory = number(4, 4)?;
    let mut entries = (0..number(directory, 2)?).map(|index| directory + 2 + 12 * index);
    number(entries.find(|&at| number(at, 2) == Some(0x112))? + 8, 2)
}

/// The number after the `P`, the size, and the bytes that follow, if this is a Netpbm file.
fn netpbm_start(bytes: &[u8]) -> Option<(u8, ImageShape, &[u8])> {
    let &[b'P', kind @ b'1'..=b'6', b'\t'..=b'\r' | b' ', ref rest @ ..] = bytes else {
        return None;
    };
    let mut rest = rest;
    let shape = ImageShape { width: next_number(&mut rest)?, height: next_number(&mut rest)? };
    Some((kind - b'0', shape, rest))
}

/// Takes a decimal number off the front of `rest`, after any white space and comments.
fn next_number(rest: &mut &[u8]) -> Option<usize> {
    while let [b'#', comment @ ..] = rest.trim_ascii_start() {
        *rest = &comment[memchr::memchr2(b'\n', b'\r', comment)?..];
    }
    let text = rest.trim_ascii_start();
    let digits;
    (digits, *rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_whole = rest.first().is_none_or(|&byte| byte.is_ascii_whitespace() || byte == b'#');
    str::from_utf8(digits)
        .ok()?
        .parse::<u32>()
        .ok()
        .filter(|_| is_whole)
        .map(|number| number as usize)
}

/// Kinds 1, 2 and 3 are black and white, grey and colour, in decimal. 4, 5 and 6 are the same in binary.
fn netpbm(kind: u8, shape: ImageShape, mut rest: &[u8], allow: Allow) -> Result<Picture> {
    let damaged = || unreadable("its numbers are damaged or cut short");
    let white = if kind % 3 == 1 { Some(1) } else { next_number(&mut rest) };
    let white = white.filter(|white| (1..1 << 16).contains(white)).ok_or_else(damaged)?;
    let header = Header {
        shape,
        channels: if kind.is_multiple_of(3) { 3 } else { 1 },
        is_deep: white > 255,
    };
    let size = header.check(rest.len() as u64 * 8, allow)?;
    let (body, mut samples) = (&rest[1..], Vec::new());
    match kind {
        1 => {
            let digits = body.iter().filter(|byte| !byte.is_ascii_whitespace());
            samples
                .extend(digits.map_while(|&digit| b'1'.checked_sub(digit).filter(|&bit| bit < 2)));
        }
        2 | 3 => {
            let most = if header.is_deep { 65535 } else { 255 };
            while let Some(value) = next_number(&mut rest).filter(|&value| value <= most) {
                samples.extend(&(value as u16).to_be_bytes()[usize::from(!header.is_deep)..]);
            }
        }
        4 => body.chunks_exact(shape.width.div_ceil(8)).take(shape.height).for_each(|line| {
            samples.extend((0..shape.width).map(|x| !line[x / 8] >> (7 - x % 8) & 1))
        }),
        _ => samples.extend(body.get(..size).unwrap_or_default()),
    }
    samples.truncate(size);
    if samples.len() < size {
        return Err(damaged());
    } else if header.is_deep {
        let scaled = |value: u16| (f32::from(value) * (65535.0 / white as f32)).round() as u16;
        let pairs = samples.as_chunks_mut().0.iter_mut();
        pairs.for_each(|pair| *pair = scaled(u16::from_be_bytes(*pair)).to_be_bytes());
    } else if white < 255 {
        samples
            .iter_mut()
            .for_each(|one| *one = (f32::from(*one) * (255.0 / white as f32)).round() as u8);
    }
    Ok(header.grey(samples))
}

fn unreadable(why: impl std::fmt::Display) -> Error {
    input!("the image cannot be read ({}); copy it again or remove it", why.to_string().trim())
}
