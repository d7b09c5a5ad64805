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
    // Units such as `µg` and `µl` are left out, because the detector takes them for Chinese.
    let is_evidence = |word: &&[u8]| word.iter().any(|&byte| !byte.is_ascii() && byte != b'\xb5');
    for word in sample.split_inclusive(|&byte| byte < b'@').filter(is_evidence) {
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
