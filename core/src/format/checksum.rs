//! CRC-32, as zlib and PNG define it.

const POLYNOMIAL: u32 = 0xedb8_8320;

/// The bits taken at each step. Firmware takes fewer, for a table of 64 bytes in place of 1024.
const STEP: u32 = if cfg!(target_os = "none") { 4 } else { 8 };

static TABLE: [u32; 1 << STEP] = {
    let mut table = [0; 1 << STEP];
    let mut index = 0;
    while index < table.len() {
        let (mut remainder, mut bit) = (index as u32, 0);
        while bit < STEP {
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
    let (before, rest) = file.split_at(4 * super::CHECKSUM);
    !extend(extend(!0, before), &rest[4..])
}

fn extend(remainder: u32, bytes: &[u8]) -> u32 {
    bytes.iter().fold(remainder, |remainder, &byte| {
        (0..8 / STEP).fold(remainder ^ u32::from(byte), |remainder, _| {
            (remainder >> STEP) ^ TABLE[remainder as usize % TABLE.len()]
        })
    })
}

#[test]
fn matches_the_standard_check_value() {
    assert_eq!(!extend(!0, b"123456789"), 0xcbf4_3926);
}
