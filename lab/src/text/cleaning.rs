//! Taking out of a text what is no part of its words. Saved vocabularies depend on these rules.

use std::borrow::Cow;

/// The text without HTML's tags or links, and with its entities read.
pub(super) fn without_markup(text: &str) -> Cow<'_, str> {
    if !(text.contains(['<', '&']) || text.contains("://") || text.contains("www.")) {
        return text.into();
    }
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find(['<', 'h', 'w']) {
        kept.push_str(&rest[..at]);
        rest = &rest[at..];
        let starts_word = !kept.ends_with(char::is_alphanumeric);
        let skipped = tag_length(rest).or_else(|| link_length(rest).filter(|_| starts_word));
        kept.push_str(if skipped.is_some() { " " } else { &rest[..1] });
        rest = &rest[skipped.unwrap_or(1)..];
    }
    kept.push_str(rest);
    html_escape::decode_html_entities(&kept).into_owned().into()
}

/// The length of the tag that a text starts with. Words after its name must be attributes, so that
/// "BP <normal and HR >100" keeps them.
fn tag_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('<')?;
    let end = inside.find(['<', '>']).filter(|&end| inside[end..].starts_with('>'))?;
    let inside = inside[..end].trim_start_matches('/');
    let after_name = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let is_named = inside.starts_with(|c: char| c.is_ascii_alphabetic());
    let has_attributes = after_name.starts_with(char::is_whitespace) && after_name.contains('=');
    let is_tag = is_named && (after_name.trim_matches([' ', '/']).is_empty() || has_attributes);
    (is_tag || inside.starts_with('!')).then_some(end + 2)
}

fn link_length(text: &str) -> Option<usize> {
    let is_link = ["http://", "https://", "www."].iter().any(|start| text.starts_with(start));
    is_link
        .then(|| text.find(|c: char| c.is_whitespace() || "<>\"".contains(c)).unwrap_or(text.len()))
}

/// Text in lower case, without the dot that Turkish `İ` leaves there, Arabic's stretch mark, or a
/// joiner that ends a word.
pub(super) fn respelt(plain: String) -> String {
    if plain.is_ascii() {
        return plain;
    }
    let plain = plain.replace("i\u{307}", "i").replace('\u{640}', "");
    let is_joiner = |c: char| matches!(c, '\u{200c}' | '\u{200d}');
    let is_idle =
        |at: usize| !plain[at..].trim_start_matches(is_joiner).starts_with(char::is_alphabetic);
    plain
        .char_indices()
        .filter(|&(at, c)| !(is_joiner(c) && is_idle(at)))
        .map(|own| own.1)
        .collect()
}

#[test]
fn markup_goes_and_comparisons_stay() {
    let text = "<P class=\"a b\">caf&eacute;<br/>see https://a.org/x?y=1</P> BP <low and HR >100 &amp; a<b";
    assert_eq!(without_markup(text), " café see    BP <low and HR >100 & a<b");
    assert_eq!(
        respelt("İyi سل\u{640}ام\u{200c} می\u{200c}رود".to_lowercase()),
        "iyi سلام می\u{200c}رود"
    );
}
