//! Writing grey pictures as PNG.

use std::io::Write;

use crate::base::{Error, ImageShape, Result};

/// Writes 8-bit grey pixels, given line by line from the top.
pub(crate) fn grey_png(out: &mut dyn Write, shape: ImageShape, pixels: &[u8]) -> Result<()> {
    // Encoded in memory so that a closed pipe or a full disk is reported as such.
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, shape.width as u32, shape.height as u32);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Adaptive);
    let [key, name] = super::content::SOFTWARE.map(str::to_owned);
    let written = encoder
        .add_text_chunk(key, name)
        .and_then(|()| encoder.write_header())
        .and_then(|mut writer| writer.write_image_data(pixels));
    written.map_err(|error| Error::usage(format!("cannot make a PNG: {error}")))?;
    Ok(out.write_all(&bytes)?)
}

#[test]
fn pixels_read_back_and_wrong_sizes_are_refused() {
    let (shape, pixels) = (ImageShape { width: 3, height: 2 }, [0, 1, 2, 3, 4, 255]);
    let (mut bytes, mut found) = (Vec::new(), [0; 6]);
    grey_png(&mut bytes, shape, &pixels).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(&bytes)).read_info().unwrap();
    assert_eq!((reader.next_frame(&mut found).unwrap().width, found), (3, pixels));
    assert!(grey_png(&mut Vec::new(), shape, &[0]).is_err());
}
