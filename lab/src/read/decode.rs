//! The one place where bytes become text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::UnicodeNormalization;

use crate::base::{Result, quote, usage};
use crate::table::GIVEN;

/// The encoding that a byte-order mark, the user or the first bytes of a file state, and why.
pub(super) fn stated(
    head: &[u8],
    label: Option<&str>,
) -> Result<Option<(&'static Encoding, &'static str)>> {
    // Spaces, digits and separators leave the same byte of each pair zero in UTF-16.
    let pairs = || head.chunks_exact(2);
    let zeros = |side: usize| pairs().filter(|pair| pair[side] == 0).count();
    let is_zero = |side: usize| {
        zeros(side) > 4 * zeros(1 - side) + head.len() / 64 && !pairs().any(|pair| pair == [0, 0])
    };
    Ok(match (Encoding::for_bom(head), label) {
        (Some((encoding, _)), _) => Some((encoding, "the file starts with its byte-order mark")),
        (None, Some(label)) => Some((named(label)?, GIVEN)),
        (None, None) => [(UTF_16BE, 0), (UTF_16LE, 1)]
            .into_iter()
            .find(|&(_, side)| is_zero(side))
            .map(|(encoding, _)| (encoding, "every other byte is zero")),
    })
}

/// A line, document or name, and the encoding that it was read in. Where none is stated, that is
/// UTF-8 if it can be, and otherwise Windows-1252. Damaged text is `None`.
pub(super) fn decode<'a>(
    bytes: &'a [u8],
    stated: Option<&'static Encoding>,
) -> (Option<Cow<'a, str>>, &'static Encoding) {
    let read = |encoding: &'static Encoding| {
        (encoding.decode_without_bom_handling_and_without_replacement(bytes), encoding)
    };
    match read(stated.unwrap_or(UTF_8)) {
        (None, _) if stated.is_none() => read(WINDOWS_1252),
        read => read,
    }
}

/// A whole document, unless it is damaged or not text, and its encoding.
pub(super) fn document(
    bytes: &[u8],
    label: Option<&str>,
) -> Result<(Option<String>, &'static Encoding)> {
    let (text, encoding) = decode(bytes, stated(bytes, label)?.map(|(encoding, _)| encoding));
    let text = text.filter(|text| !text.contains('\0'));
    Ok((text.map(|text| text.trim_start_matches('\u{feff}').to_owned()), encoding))
}

/// Accents in one piece, as most systems but macOS write them.
pub(super) fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

fn named(label: &str) -> Result<&'static Encoding> {
    // Python's names for two of them.
    let standard = label.to_ascii_lowercase().replace("latin-1", "latin1").replace("-sig", "");
    Encoding::for_label_no_replacement(standard.as_bytes()).ok_or_else(|| {
        usage!(
            "[encoding {}] is not known; try utf-8, utf-16le, windows-1252 or shift_jis",
            quote(label)
        )
    })
}
