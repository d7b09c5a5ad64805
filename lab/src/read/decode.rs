//! Turning bytes into text: `chardetng` guesses the encoding, and `encoding_rs` decodes.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use unicode_normalization::UnicodeNormalization;

use crate::base::{Result, quote, usage};

/// Reads bytes as text. A byte-order mark gives the encoding, and otherwise it is guessed.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    guess(bytes).decode(bytes).0
}

/// The likeliest encoding of a sample of text.
pub(super) fn guess(sample: &[u8]) -> &'static Encoding {
    // The detector gives the same answer, but takes a hundred times as long.
    if str::from_utf8(sample).is_ok() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector sees only words with three non-ASCII bytes in a row, as other scripts have.
    // Tables repeat their cells, and it would take a column of `µg` or `37°` for Chinese or Japanese.
    let is_evidence = |word: &&[u8]| word.windows(3).any(|run| !run.iter().any(u8::is_ascii));
    // Digits and bytes from `@` on can be the second half of an East Asian character.
    let ends_word = |byte: &u8| *byte < b'@' && !byte.is_ascii_digit();
    for word in sample.split_inclusive(ends_word).filter(is_evidence) {
        detector.feed(word, false);
    }
    // The hint is a Western web domain, so that a table with few accents is Windows-1252.
    detector.guess(Some(b"uk"), Utf8Detection::Deny)
}

/// A whole document and its encoding. The text is `None` if the bytes are damaged or binary.
pub(super) fn document(
    bytes: &[u8],
    label: Option<&str>,
) -> Result<(Option<String>, &'static Encoding)> {
    // A document that was cut at a count of bytes may end in half a character.
    let bytes = match str::from_utf8(bytes) {
        Err(fault)
            if fault.error_len().is_none()
                && !bytes[..fault.valid_up_to()].is_ascii()
                && label.is_none() =>
        {
            &bytes[..fault.valid_up_to()]
        }
        _ => bytes,
    };
    let (text, encoding, is_damaged) = label.map_or_else(|| Ok(guess(bytes)), named)?.decode(bytes);
    Ok(((!is_damaged && !text.contains('\0')).then(|| text.into_owned()), encoding))
}

/// The text in Unicode's form NFC. macOS stores an accent apart from its letter, and this joins them.
pub(super) fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

/// The encoding that the user named. Python's `latin-1` and `utf-8-sig` are understood too.
pub(super) fn named(label: &str) -> Result<&'static Encoding> {
    let standard = label.to_ascii_lowercase().replace("latin-1", "latin1").replace("-sig", "");
    Encoding::for_label_no_replacement(standard.as_bytes()).ok_or_else(|| {
        usage!(
            "[encoding {}] is not known; try utf-8, utf-16le, windows-1252 or shift_jis",
            quote(label)
        )
    })
}
