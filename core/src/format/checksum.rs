//! CRC-32, as zlib and PNG define it.

const POLYNOMIAL: u32 = 0xedb8_8320;

static TABLE: [u32; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        let (mut remainder, mut bit) = (byte as u32, 0);
        while bit < 8 {
            remainder = (remainder >> 1) ^ (POLYNOMIAL * (remainder & 1));
            bit += 1;
        }
        table[byte] = remainder;
        byte += 1;
    }
    table
};

/// The checksum of a whole file, which covers everything but the four bytes that hold it.
pub(super) fn of_file(file: &[u8]) -> u32 {
    let (before, rest) = file.split_at(4 * super::CHECKSUM);
    !extend(extend(!0, before), &rest[4..])
}

fn extend(remainder: u32, bytes: &[u8]) -> u32 {
    bytes.iter().fold(remainder, |remainder, &byte| {
        (remainder >> 8) ^ TABLE[usize::from(remainder as u8 ^ byte)]
    })
}

#[test]
fn matches_the_standard_check_value() {
    assert_eq!(!extend(!0, b"123456789"), 0xcbf4_3926);
}
