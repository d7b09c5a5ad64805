//! Users' text and numbers as messages show them.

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

/// A share as a whole percentage, which is 0% or 100% only when it is exactly so.
pub(crate) fn share(share: f64) -> String {
    match share * 100.0 {
        hundredths if hundredths > 0.0 && hundredths < 1.0 => "<1%".into(),
        hundredths if hundredths > 99.0 && hundredths < 100.0 => ">99%".into(),
        hundredths => format!("{hundredths:.0}%"),
    }
}

/// A measurement to four significant figures.
pub(crate) fn rounded(value: f64) -> String {
    let value = format!("{value:.3e}").parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-5..1e12).contains(&value.abs()) {
        value.to_string()
    } else {
        format!("{value:e}")
    }
}
