//! Writing NumPy's `.npy` and `.npz` files of `float32`.

use std::io::{self, Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::base::{Result, usage};

const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";
const DATA_ALIGNMENT: usize = 64;

/// Writes arrays, each given as name, shape and row-major values, for `numpy.load`.
///
/// The same arrays always give the same bytes: the archive holds no time stamp.
pub(crate) fn npz(out: &mut dyn Write, arrays: &[(&str, &[usize], &[f32])]) -> Result<()> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, shape, values) in arrays {
        if shape.iter().product::<usize>() != values.len() {
            return Err(usage!("the values of the array {} do not fit its shape", name));
        }
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .last_modified_time(DateTime::default())
            .large_file(size_of_val(values) >= 1 << 31);
        archive.start_file(format!("{name}.npy"), options).map_err(io::Error::from)?;
        write_header(&mut archive, shape)?;
        write_values(&mut archive, values)?;
    }
    Ok(out.write_all(archive.finish().map_err(io::Error::from)?.get_ref())?)
}

pub(super) fn write_header(out: &mut dyn Write, shape: &[usize]) -> Result<()> {
    let sides: String = shape.iter().map(|side| format!("{side},")).collect();
    let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({sides})}}");
    let before = MAGIC_AND_VERSION.len() + size_of::<u16>();
    let length = (before + fields.len() + 1).next_multiple_of(DATA_ALIGNMENT) - before;

    out.write_all(MAGIC_AND_VERSION)?;
    out.write_all(&(length as u16).to_le_bytes())?;
    Ok(writeln!(out, "{fields:width$}", width = length - 1)?)
}

pub(super) fn write_values(out: &mut dyn Write, values: &[f32]) -> Result<()> {
    for block in values.chunks(1 << 14) {
        let bytes: Vec<[u8; 4]> = block.iter().map(|value| value.to_le_bytes()).collect();
        out.write_all(bytes.as_flattened())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arrays_are_stored_as_numpy_specifies_and_undated() {
        let (mut bytes, values) = (Vec::new(), [1.0, -2.0, 0.1, 4.0]);
        npz(&mut bytes, &[("w", &[2, 2], &values), ("b", &[4], &values)]).unwrap();
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
        for (name, shape) in [("w.npy", "2,2,"), ("b.npy", "4,")] {
            let (mut entry, mut found) = (archive.by_name(name).unwrap(), Vec::new());
            assert_eq!(entry.last_modified().unwrap().year(), 1980);
            io::copy(&mut entry, &mut found).unwrap();
            let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape})}}");
            let (header, body) = (format!("{fields:117}\n"), values.map(f32::to_le_bytes));
            assert_eq!(
                found,
                [b"\x93NUMPY\x01\0\x76\0", header.as_bytes(), &body.concat()].concat()
            );
        }
    }

    #[test]
    fn a_wrong_shape_is_refused() {
        assert!(npz(&mut Vec::new(), &[("w", &[3], &[1.0])]).is_err());
    }
}
