//! Users' text as messages show it.

/// A user's text as messages show it: quoted, short and free of control characters.
pub(crate) fn quote(text: &str) -> String {
    let shown = String::from_iter(text.chars().take(60).map(shown));
    format!("`{shown}{}`", if text.chars().nth(60).is_some() { "..." } else { "" })
}

/// A character as a quotation has it. It never holds a backtick, so that its end can be found again.
fn shown(character: char) -> char {
    match character {
        '`' => '\'',
        _ if character.is_control() => ' ',
        _ => character,
    }
}

/// A path without its folders, which a shared report should not show.
pub fn file_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Several texts, each quoted.
pub(crate) fn list<'a>(texts: impl IntoIterator<Item = &'a str>, between: &str) -> String {
    texts.into_iter().map(quote).collect::<Vec<_>>().join(between)
}
