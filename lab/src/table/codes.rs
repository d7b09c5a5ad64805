//! What diagnosis-like codes look like.

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Digits with a zero in front, such as `008` or `038.9`.
pub(crate) fn has_leading_zero(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]) && is_code(cell)
}

/// Up to two letters, two digits, then letters, digits and one dot: `250.83`, `V57`, `C03CA01`.
/// A short whole number also counts, since exports drop the zeros of `008`.
pub(crate) fn is_code(cell: &str) -> bool {
    let body = cell.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let (stem, detail) = body.split_once('.').unwrap_or((body, ""));
    let plain = |part: &str| part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let lettered = (1..=2).contains(&(cell.len() - body.len()));
    cell.len() <= 18
        && plain(detail)
        && (lettered && stem.get(..2).is_some_and(is_digits) && plain(stem)
            || body.len() == cell.len()
                && is_digits(stem)
                && (detail.is_empty() || is_digits(detail)))
}

/// A code that starts with a letter, and so cannot be a number.
pub(crate) fn is_lettered_code(cell: &str) -> bool {
    cell.starts_with(|c: char| c.is_ascii_alphabetic()) && is_code(cell)
}
