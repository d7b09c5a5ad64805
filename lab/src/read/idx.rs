//! Reading the header of an IDX file, the format of MNIST.

use std::io::BufRead;

use super::array::{Array, Class};
use super::source::Source;
use crate::base::{Result, input};

/// The element's class and size, and the number of dimensions.
pub(super) fn magic(head: &[u8]) -> Option<(Class, usize, usize)> {
    let &[0, 0, element, dimensions, ..] = head else { return None };
    let (class, size) = match element {
        0x08 => (Class::Unsigned, 1),
        0x09 => (Class::Signed, 1),
        0x0b => (Class::Signed, 2),
        0x0c => (Class::Signed, 4),
        0x0d => (Class::Float, 4),
        0x0e => (Class::Float, 8),
        _ => return None,
    };
    Some((class, size, dimensions.into()))
}

pub(super) fn header(source: &mut Source) -> Result<Array> {
    let Some((class, size, dimensions)) = magic(source.peek(4)?) else {
        return Err(input!("it does not start as an IDX file does; check its [format]"));
    };
    let length = 4 + 4 * dimensions;
    let Some(sizes) = source.peek(length)?.get(4..length) else {
        return Err(input!("the file is cut short inside its IDX header; copy it again"));
    };
    let shape = sizes.as_chunks().0.iter().map(|&size| u32::from_be_bytes(size).into()).collect();
    source.consume(length);
    Ok(Array { shape, class, size, big_endian: true, column_major: false })
}
