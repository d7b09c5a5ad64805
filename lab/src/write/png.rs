//! Grey pictures.

use std::io::Write;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::base::{Error, ImageShape, Result};

/// Writes 8-bit grey pixels, given line by line from the top, as a PNG.
pub(crate) fn grey_png(out: &mut dyn Write, shape: ImageShape, pixels: &[u8]) -> Result<()> {
    let fits = shape.width.checked_mul(shape.height) == Some(pixels.len());
    let (true, Ok(width), Ok(height)) =
        (fits, u32::try_from(shape.width), u32::try_from(shape.height))
    else {
        let ImageShape { width, height } = shape;
        return Err(Error::usage(format!(
            "{} pixels do not make a {width}x{height} picture",
            pixels.len()
        )));
    };
    // Encoded in memory so that a closed pipe or a full disk is reported as such.
    let mut bytes = Vec::new();
    PngEncoder::new(&mut bytes)
        .write_image(pixels, width, height, ExtendedColorType::L8)
        .map_err(|error| Error::usage(format!("cannot make a PNG: {error}")))?;
    Ok(out.write_all(&bytes)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_read_back_and_wrong_sizes_are_refused() {
        let shape = ImageShape { width: 3, height: 2 };
        let mut bytes = Vec::new();
        grey_png(&mut bytes, shape, &[0, 1, 2, 3, 4, 255]).unwrap();
        let picture = image::load_from_memory(&bytes).unwrap();
        assert_eq!((picture.width(), picture.as_bytes()), (3, &[0, 1, 2, 3, 4, 255][..]));
        assert!(grey_png(&mut bytes, shape, &[0]).is_err());
    }
}
