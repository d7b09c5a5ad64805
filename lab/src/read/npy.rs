//! Reading the header of a NumPy `.npy` file.

use super::array::CHUNK;
use std::io::BufRead;

use super::array::{Array, Class};
use super::source::Source;
use crate::base::{Error, Result, input};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// The longest header, which is NumPy's own limit.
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
    // The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}.
    let text = String::from_utf8_lossy(&bytes[start..]).replace('"', "'").replace(' ', "");
    source.consume(end);
    if text.matches(['(', '[', '{']).count() > 2 {
        return Err(unsupported("records"));
    }
    let between = |before: &str, after: &[char]| {
        let found = text.split_once(before).and_then(|(_, rest)| rest.split_once(after));
        found.map(|(value, _)| value).ok_or_else(|| damaged("it cannot be parsed"))
    };
    // Python 2 wrote its sizes as `3L`.
    let sizes = between("'shape':(", &[')'])?.split_terminator(',');
    let shape: Option<Vec<u64>> =
        sizes.map(|size| size.trim_end_matches('L').parse().ok()).collect();
    let cells = |shape: &[u64]| shape.iter().try_fold(1, |all, &size| size.max(1).checked_mul(all));
    let shape = shape.filter(|shape| cells(shape).is_some());
    let mut shape = shape.ok_or_else(|| damaged("its shape is impossible"))?;
    // Keras and PyTorch give grey images an axis for their one channel, last or second.
    match shape[..] {
        [_, _, _, 1] => drop(shape.pop()),
        [_, 1, _, _] => drop(shape.remove(1)),
        _ => {}
    }
    let order = between("'fortran_order':", &[',', '}'])?.to_lowercase();
    let column_major = order.parse().map_err(|_| damaged("it cannot be parsed"))?;
    let element = between("'descr':'", &['\''])?;
    let big_endian = element.starts_with('>');
    let length = element
        .get(2..)
        .and_then(|digits| digits.parse::<usize>().ok())
        .filter(|length| (1..=CHUNK / 4).contains(length));
    match (element.get(1..2), length) {
        (Some("U"), Some(length)) => {
            return Ok(Array {
                shape,
                class: Class::Characters,
                size: 4 * length,
                big_endian,
                column_major,
            });
        }
        (Some("S"), Some(size)) => {
            return Ok(Array { shape, class: Class::Bytes, size, big_endian, column_major });
        }
        _ => {}
    }
    let (class, size) = match *element.as_bytes() {
        [b'<' | b'>' | b'|', b'b' | b'u', b'1'] => (Class::Unsigned, b'1'),
        [b'|', b'i', b'1'] => (Class::Signed, b'1'),
        [b'<' | b'>', b'u', size @ (b'2' | b'4' | b'8')] => (Class::Unsigned, size),
        [b'<' | b'>', b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (Class::Signed, size),
        [b'<' | b'>', b'f', size @ (b'2' | b'4' | b'8')] => (Class::Float, size),
        _ => return Err(unsupported(&format!("type {}", element.escape_debug()))),
    };
    let size = usize::from(size - b'0');
    Ok(Array { shape, class, size, big_endian, column_major })
}

fn unsupported(what: &str) -> Error {
    input!(
        "the array holds {}, not plain numbers; save it with astype(\"float32\"), labels with astype(str), or either as CSV",
        what
    )
}
