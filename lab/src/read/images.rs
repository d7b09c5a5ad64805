//! PGM, PNG and JPEG files as rows of 8-bit grey pixels.

use std::io::Cursor;
use std::str::FromStr;

use image::imageops::{self, FilterType};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::example::{Example, read_file};
use super::source::Source;
use super::{Input, ReadOptions};
use crate::base::{
    Error, ImageShape, Matrix, Message, Result, Storage, input, limits, message, quote, usage,
};
use crate::dataset::Reading;
use crate::table::Guess;

/// Pixels of one image, before resizing.
const MAX_PIXELS: u64 = 1 << 27;
/// Bytes of one decoded image.
const MAX_DECODED_BYTES: u64 = 512 << 20;

impl FromStr for ImageShape {
    type Err = Error;

    /// Reads `WIDTHxHEIGHT`.
    fn from_str(text: &str) -> Result<Self> {
        let sides = text
            .split_once(['x', 'X', '×'])
            .map(|(width, height)| (width.trim().parse(), height.trim().parse()));
        let Some((Ok(width), Ok(height))) = sides else {
            return Err(Error::usage("give a width and a height, like 32x32"));
        };
        checked(Self { width, height })
    }
}

fn checked(shape: ImageShape) -> Result<ImageShape> {
    let most = limits::MATRIX_COLUMNS;
    if !(1..=most).contains(&shape.width.saturating_mul(shape.height)) {
        return Err(usage!("an image must have from 1 to {} pixels; give a size like 32x32", most));
    }
    Ok(shape)
}

/// Whether a file that starts with these bytes is an image.
pub(super) fn is_image(start: &[u8]) -> bool {
    format_of(start).is_some_and(|format| format != ImageFormat::Pnm || !is_table(start))
}

fn format_of(start: &[u8]) -> Option<ImageFormat> {
    match start {
        [0x89, b'P', b'N', b'G', ..] => Some(ImageFormat::Png),
        [0xff, 0xd8, 0xff, ..] => Some(ImageFormat::Jpeg),
        [b'P', b'1'..=b'6', rest @ ..] if has_pnm_size(rest) => Some(ImageFormat::Pnm),
        _ => None,
    }
}

fn has_pnm_size(header: &[u8]) -> bool {
    let lines = header.split(|&byte| byte == b'\n' || byte == b'\r');
    let uncommented = lines.filter_map(|line| line.split(|&byte| byte == b'#').next());
    let fields = uncommented
        .flat_map(|line| line.split(u8::is_ascii_whitespace))
        .filter(|field| !field.is_empty());
    let size = fields.take(2).filter(|field| field.iter().all(u8::is_ascii_digit));
    header.first().is_some_and(u8::is_ascii_whitespace) && size.count() == 2
}

/// Tells a picture from a table whose first cell is a patient called `P1`.
fn is_table(start: &[u8]) -> bool {
    let is_text = |line: &[u8]| line.iter().all(|byte| *byte >= b' ' || b"\t\r".contains(byte));
    let mut lines = start.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
    if start[2] == b'\t' {
        return lines.take(2).all(|line| line.contains(&b'\t') && is_text(line));
    }
    // Pixels can spell `P2`, but hardly a whole line of numbers after it.
    lines.nth(1).is_some_and(|line| {
        matches!(line, [b'P', b'0'..=b'9', ..])
            && line.contains(&b' ')
            && line.is_ascii()
            && is_text(line)
    })
}

/// Reads one image as one row.
pub(super) fn read(mut source: Source, options: &ReadOptions) -> Result<Reading> {
    let mut decoder = Decoder::new(options.resize)?;
    let picture =
        read_file(&mut source).and_then(|bytes| decoder.decode(&bytes, source.packed.get()));
    let reading = picture.and_then(|content| {
        decoder.stack(vec![Example { path: String::new(), content }], Vec::new())
    });
    reading.map_err(|error| error.in_file(source.name()))
}

/// Decodes the images of one collection, within one allowance.
pub(super) struct Decoder {
    resize: Option<ImageShape>,
    decoded_pixels: u64,
    /// The brightest pixel of the images that had 16 bits, once cut to 8.
    brightest_of_deep: Option<u8>,
}

impl Decoder {
    pub(super) fn new(resize: Option<ImageShape>) -> Result<Self> {
        Ok(Self {
            resize: resize.map(checked).transpose()?,
            decoded_pixels: 0,
            brightest_of_deep: None,
        })
    }

    /// An upright grey picture. `packed` counts the bytes read from disk for the collection so far.
    pub(super) fn decode(&mut self, bytes: &[u8], packed: u64) -> Result<GrayImage> {
        let format = format_of(bytes)
            .ok_or_else(|| input!("it is not PGM, PNG or JPEG; convert or remove it"))?;
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format)
            .into_decoder()
            .map_err(unreadable)?;
        let (width, height) = decoder.dimensions();
        let pixels = u64::from(width) * u64::from(height);
        if pixels == 0 || pixels > MAX_PIXELS || decoder.total_bytes() > MAX_DECODED_BYTES {
            let mib = MAX_DECODED_BYTES >> 20;
            let limit = format!("1 to {MAX_PIXELS} pixels and {mib} MiB");
            return Err(input!(
                "{}x{} is outside the limit of {}; shrink or remove it",
                width,
                height,
                limit
            ));
        }
        if !can_hold(format, bytes, pixels) {
            return Err(input!("the image is cut short; copy it again or remove it"));
        }
        if self.resize.is_none() && pixels > limits::MATRIX_COLUMNS as u64 {
            return Err(input!(
                "{}x{} is too many pixels for a row; pass [resize WxH]",
                width,
                height
            ));
        }
        self.decoded_pixels += pixels;
        if self.decoded_pixels > limits::inflated(packed) {
            return Err(input!(
                "the images unpack to more than the limit for files of their size; shrink them"
            ));
        }
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let deep = decoder.color_type().bytes_per_pixel() > decoder.color_type().channel_count();
        let mut picture =
            DynamicImage::from(grey(DynamicImage::from_decoder(decoder).map_err(unreadable)?));
        picture.apply_orientation(orientation);
        let picture = picture.into_luma8();
        if deep {
            self.brightest_of_deep = self.brightest_of_deep.max(picture.iter().copied().max());
        }
        Ok(match self.resize {
            Some(shape) if shape != shape_of(&picture) => resized(&picture, shape),
            _ => picture,
        })
    }

    /// One row for each picture, of which there is at least one.
    pub(super) fn stack(
        &self,
        examples: Vec<Example<GrayImage>>,
        mut notes: Vec<Message>,
    ) -> Result<Reading> {
        let shape = shape_of(&examples[0].content);
        if let Some(odd) = examples.iter().find(|example| shape_of(&example.content) != shape) {
            let [first, odd] = [&examples[0], odd].map(|Example { path, content }| {
                format!("{} is {}x{}", quote_path(path), content.width(), content.height())
            });
            return Err(input!("{} but {}; bring them to one size with [resize WxH]", first, odd));
        }
        notes.extend(self.brightest_of_deep.map(|brightest| {
            message!("16-bit pixels were divided by 257 to fit 8 bits, and the brightest is now {} of 255", brightest)
        }));
        let labels: Vec<String> =
            examples.iter().map(|example| example.label().to_owned()).collect();
        let files = Some(examples.iter().map(|example| example.path.clone()).collect());
        let (rows, columns) = (examples.len(), shape.width * shape.height);
        let mut pixels = Vec::with_capacity(rows * columns);
        examples.into_iter().for_each(|example| pixels.extend_from_slice(&example.content));
        let labels = labels.iter().any(|label| !label.is_empty()).then_some(labels);
        let matrix = Matrix {
            image: Some(shape),
            labels,
            files,
            ..Matrix::new(rows, columns, Storage::Bytes(pixels))
        };
        let dialect = vec![Guess::new("format", "images", "told from the content")];
        Ok(Reading { input: Input::Matrix(matrix), dialect, notes })
    }
}

/// A long path keeps its end, which is what tells files apart.
fn quote_path(path: &str) -> String {
    match path.char_indices().rev().nth(56) {
        Some((start, _)) if start > 0 => quote(&format!("...{}", &path[start..])),
        _ => quote(path),
    }
}

fn shape_of(picture: &GrayImage) -> ImageShape {
    ImageShape { width: picture.width() as usize, height: picture.height() as usize }
}

/// Averages when shrinking and interpolates when enlarging.
fn resized(picture: &GrayImage, shape: ImageShape) -> GrayImage {
    let (width, height) = (shape.width as u32, shape.height as u32);
    // The filter's scratch is the old width by the new height, so a very wide strip is narrowed first.
    if u64::from(picture.width()) * u64::from(height) > limits::MATRIX_COLUMNS as u64
        && width < picture.width()
    {
        let narrowed = imageops::thumbnail(picture, width, picture.height());
        return imageops::resize(&narrowed, width, height, FilterType::Triangle);
    }
    imageops::resize(picture, width, height, FilterType::Triangle)
}

/// Whether the file is long enough for its header to be believed.
fn can_hold(format: ImageFormat, bytes: &[u8], pixels: u64) -> bool {
    // A pixel takes at least a bit, deflate gains at most 1,032 times, and a JPEG block of 64 takes a bit.
    let pixels_per_byte = match format {
        ImageFormat::Png => 8 * 1032,
        ImageFormat::Jpeg => 8 * 64,
        _ => 8,
    };
    pixels <= bytes.len() as u64 * pixels_per_byte
        && (format != ImageFormat::Jpeg || jpeg_is_whole(bytes))
}

/// The decoder would fill the rest of a truncated JPEG with grey, so look for its end marker.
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

/// Luma by ITU-R BT.601, as JPEG itself defines it, over a white background.
fn grey(picture: DynamicImage) -> GrayImage {
    if !picture.color().has_color() && !picture.color().has_alpha() {
        return picture.into_luma8();
    }
    let colour = picture.into_rgba8();
    GrayImage::from_fn(colour.width(), colour.height(), |x, y| {
        let [red, green, blue, alpha] = colour.get_pixel(x, y).0.map(u32::from);
        let luma = 299 * red + 587 * green + 114 * blue;
        [((luma * alpha + 255_000 * (255 - alpha) + 127_500) / 255_000) as u8].into()
    })
}

fn unreadable(error: ImageError) -> Error {
    input!("the image cannot be read ({}); copy it again or remove it", error.to_string().trim())
}
