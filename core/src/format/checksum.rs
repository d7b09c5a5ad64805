//! CRC-32, as zlib and PNG define it.

use crate::slices::{cast, rest};

const POLYNOMIAL: u32 = 0xedb8_8320;

static TABLE: [u32; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < table.len() {
        let (mut remainder, mut bit) = (index as u32, 0);
        while bit < 8 {
            remainder = (remainder >> 1) ^ (POLYNOMIAL * (remainder & 1));
            bit += 1;
        }
        table[index] = remainder;
        index += 1;
    }
    table
};

/// The checksum of a whole file, which covers everything but the four bytes that hold it.
pub(super) fn of_file(file: &[u8]) -> u32 {
    let before = file.get(..4 * super::CHECKSUM).unwrap_or_default();
    !extend(extend(!0, before), file.get(before.len() + 4..).unwrap_or_default())
}

#[inline(always)]
fn shift_byte(remainder: u32) -> u32 {
    (remainder >> 8) ^ TABLE[remainder as usize & 0xff]
}

/// A file is aligned, so all but its last few bytes are taken as words.
fn extend(mut remainder: u32, bytes: &[u8]) -> u32 {
    let mut words: &[u32] = cast(bytes);
    let tail = rest(bytes, size_of_val(words));
    while let [word, later @ ..] = words {
        remainder = shift_byte(shift_byte(shift_byte(shift_byte(remainder ^ u32::from_le(*word)))));
        words = later;
    }
    tail.iter().fold(remainder, |remainder, &byte| shift_byte(remainder ^ u32::from(byte)))
}

#[test]
fn matches_the_standard_check_value() {
    let aligned = [*b"1234", *b"5678", *b"9..."].map(u32::from_ne_bytes);
    assert_eq!(!extend(!0, &cast(&aligned)[..9]), 0xcbf4_3926);
}
