//! Users' text as messages show it.

/// A user's text as messages show it: quoted, short and free of control characters.
pub(crate) fn quote(text: &str) -> String {
    let shown: String =
        text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(60).is_some() { "..." } else { "" })
}

/// Several texts, each quoted.
pub(crate) fn list<'a>(texts: impl IntoIterator<Item = &'a str>, between: &str) -> String {
    texts.into_iter().map(quote).collect::<Vec<_>>().join(between)
}
