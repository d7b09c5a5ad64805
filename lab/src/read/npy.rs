//! The header of a NumPy `.npy` file.

use std::io::BufRead;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::array::{Array, Class};
use super::source::Source;
use crate::base::{Error, Result, input};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limit.
const HEADER_BYTES: usize = 10_000;

pub(super) fn header(source: &mut Source) -> Result<Array> {
    let damaged = |why: &str| input!("the npy header is damaged ({}); save the array again", why);
    let (start, length) = match source.peek(12)?.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ..]) => (10, u16::from_le_bytes([a, b]).into()),
        Some(&[2 | 3, _, a, b, c, d]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        Some(_) => return Err(damaged("it is cut short, or its version is not 1, 2 or 3")),
        None => return Err(input!("it does not start as npy does; check its [format]")),
    };
    let end = start + length.min(HEADER_BYTES);
    let bytes = source.peek(end)?;
    if length > HEADER_BYTES || bytes.len() < end {
        return Err(damaged("it is cut short, or too long"));
    }
    // Python 2 wrote its sizes as `3L`.
    let mut bytes = bytes.to_vec();
    for at in start + 1..end {
        if bytes[at] == b'L' && bytes[at - 1].is_ascii_digit() {
            bytes[at] = b' ';
        }
    }
    // npyz recurses on brackets and multiplies sizes unchecked, so both are bounded first.
    let text = String::from_utf8_lossy(&bytes[start..]);
    if text.matches(['(', '[', '{']).count() > 2 {
        return Err(unsupported("records"));
    }
    let shape = text.split_once('(').map_or("", |(_, rest)| rest.split(')').next().unwrap_or(rest));
    let mut sizes = shape.split(',').map(str::trim).filter(|size| !size.is_empty());
    let cells =
        sizes.try_fold(1_u64, |cells, size| cells.checked_mul(size.parse::<u64>().ok()?.max(1)));
    if cells.is_none() || text.contains('[') {
        return Err(damaged("its shape is impossible"));
    }
    let header = NpyHeader::from_reader(&bytes[..]).map_err(|_| damaged("it cannot be parsed"))?;
    source.consume(end);

    let DType::Plain(element) = header.dtype() else { return Err(unsupported("records")) };
    let class = match (element.type_char(), element.size_field()) {
        (TypeChar::Bool, 1) | (TypeChar::Uint, 1 | 2 | 4 | 8) => Class::Unsigned,
        (TypeChar::Int, 1 | 2 | 4 | 8) => Class::Signed,
        (TypeChar::Float, 2 | 4 | 8) => Class::Float,
        _ => return Err(unsupported(&format!("type {element}"))),
    };
    Ok(Array {
        shape: header.shape().to_vec(),
        class,
        size: element.size_field() as usize,
        big_endian: element.endianness() == Endianness::Big,
        column_major: header.order() == Order::Fortran,
    })
}

fn unsupported(what: &str) -> Error {
    input!(
        "the array holds {}, not plain numbers; save it with astype(\"float32\"), or as CSV",
        what
    )
}
