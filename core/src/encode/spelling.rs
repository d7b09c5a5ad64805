//! When two texts are spellings of one value, name or unit.

/// What Excel, R, SPSS, REDCap and people write for false and for true.
const TRUTHS: [&str; 2] = [
    "no n false f 0 unchecked nein non nee não falsch faux falso onwaar ложь",
    "yes y true t 1 checked ja oui si sí sì sim wahr vrai verdadero verdadeiro vero waar истина",
];

/// Lower case for Latin, Greek and Cyrillic letters. Unicode's tables would not fit in firmware.
pub(super) fn lower(character: char) -> char {
    let code = character as u32;
    let lowered = match code {
        0x41..=0x5a | 0xc0..=0xd6 | 0xd8..=0xde | 0x391..=0x3a9 | 0x410..=0x42f => code + 0x20,
        0x400..=0x40f => code + 0x50,
        0x100..=0x137 | 0x14a..=0x177 => code | 1,
        0x139..=0x148 | 0x179..=0x17e => code + (code & 1),
        // The final sigma, and the micro sign.
        0x3c2 => 0x3c3,
        0xb5 => 0x3bc,
        _ => code,
    };
    char::from_u32(lowered).unwrap_or(character)
}

/// A text without its last character, if that is this ASCII one. `strip_suffix` would link a panic
/// path into firmware.
pub(super) fn before_last(text: &str, last: u8) -> Option<&str> {
    text.as_bytes().last().filter(|&&byte| byte == last).and_then(|_| text.get(..text.len() - 1))
}

/// Whether it is a letter. Every character outside ASCII counts as one, except the common signs and
/// spaces.
pub(super) fn is_letter(character: char) -> bool {
    character.is_ascii_alphabetic()
        || character >= '\u{c0}' && !('\u{2000}'..'\u{3040}').contains(&character)
        || character == 'µ'
}

pub(super) fn is_space(character: char) -> bool {
    character.is_ascii_whitespace()
        || matches!(
            character,
            '\u{b}' | '\u{85}' | '\u{a0}' | '\u{1680}' | '\u{2000}'
                ..='\u{200a}' | '\u{2028}' | '\u{2029}' | '\u{202f}' | '\u{205f}' | '\u{3000}'
        )
}

/// Whether a character shows nothing and is no space: a zero-width space, a soft hyphen, a mark of
/// direction, a byte-order mark, a control character or the like.
#[inline]
pub fn is_invisible(character: char) -> bool {
    #[inline(never)]
    fn is_listed(character: char) -> bool {
        matches!(character, '\u{1}'..='\u{8}' | '\u{e}'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{ad}'
            | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
    }
    !(' '..='~').contains(&character) && is_listed(character)
}

/// The next character that is not invisible. East Asian keyboards type full-width forms of ASCII,
/// which are given as that.
#[inline(never)]
pub(super) fn next_visible(rest: &mut core::str::Chars<'_>) -> Option<char> {
    Some(match rest.find(|&character| !is_invisible(character))? {
        wide @ '\u{ff01}'..='\u{ff5e}' => char::from((wide as u32 - 0xfee0) as u8),
        other => other,
    })
}

/// A text without the spaces and invisible characters at its ends.
#[inline]
pub fn trimmed(text: &str) -> &str {
    #[inline(never)]
    fn slowly(text: &str) -> &str {
        text.trim_matches(|end| is_space(end) || is_invisible(end))
    }
    let is_solid = |end: Option<&u8>| end.is_some_and(u8::is_ascii_graphic);
    if is_solid(text.as_bytes().first()) && is_solid(text.as_bytes().last()) {
        text
    } else {
        slowly(text)
    }
}

/// Whether the letters and digits that two texts begin with differ, which no spelling could explain. It
/// quickly rules out most of a long list of codes.
fn start_apart(one: &str, other: &str) -> bool {
    let are_plain = |(a, b): &(u8, u8)| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric();
    one.bytes().zip(other.bytes()).take_while(are_plain).any(|(a, b)| a | 0x20 != b | 0x20)
}

/// Whether two texts differ only in invisible characters, or in their width.
#[inline(never)]
pub fn look_alike(one: &str, other: &str) -> bool {
    if start_apart(one, other) {
        return false;
    }
    let (mut one, mut other) = (one.chars(), other.chars());
    loop {
        match (next_visible(&mut one), next_visible(&mut other)) {
            (None, None) => return true,
            (own, theirs) if own != theirs => return false,
            _ => {}
        }
    }
}

/// The characters that say which value a text is: nothing invisible, no case, no spaces but between digits, no hyphen,
/// dot or underscore inside words, no dot after one, and no dot in a code such as `I50.9` or `428.0`.
pub fn value_key(text: &str) -> impl Iterator<Item = char> {
    // An apostrophe keeps a spreadsheet from running a cell, and is no part of its value.
    let is_guarded = matches!(text.as_bytes(), [b'\'', b'=' | b'+' | b'-' | b'@', ..]);
    let mut rest = text.get(usize::from(is_guarded)..).unwrap_or(text).chars();
    // `stem` is how far the text is like the start of a code: a letter or digit, then digits.
    let (mut before, mut count, mut stem, mut first) = (' ', 0, 0, ' ');
    core::iter::from_fn(move || {
        loop {
            let own = next_visible(&mut rest)?;
            let after = || next_visible(&mut rest.clone()).unwrap_or(' ');
            let is_silent = match own {
                '.' if stem == count && (stem == 3 || stem == 4 && matches!(first, 'E' | 'e')) => {
                    true
                }
                '.' if is_letter(before) && after() == ' ' => true,
                '-' | '.' => is_letter(before) && is_letter(after()),
                _ => {
                    (own == '_' || is_space(own))
                        && !(before.is_ascii_digit() && after().is_ascii_digit())
                }
            };
            first = if count == 0 { own } else { first };
            stem += u32::from(own.is_ascii_digit() || count == 0 && own.is_ascii_alphabetic());
            count += 1;
            if !is_silent {
                before = own;
                return Some(lower(own));
            }
        }
    })
}

/// Whether two texts spell one value. A genotype such as `Aa` has no other spelling, because its letter
/// case has a meaning.
#[inline(never)]
pub fn same_value(one: &str, other: &str) -> bool {
    !start_apart(one, other)
        && value_key(one).eq(value_key(other))
        && (!is_heterozygous(one) && !is_heterozygous(other) || look_alike(one, other))
}

/// Whether at least half of a text is pairs of one letter in both cases: `Aa`, `A/a`, `CcDee`.
pub fn is_heterozygous(text: &str) -> bool {
    let (mut before, mut paired, mut mixed) = (0_u8, 0, false);
    for byte in text.bytes().filter(|&byte| byte != b'/') {
        let is_pair = byte.is_ascii_alphabetic() && byte.eq_ignore_ascii_case(&before);
        (paired, mixed) = (paired + 2 * usize::from(is_pair), mixed || is_pair && byte != before);
        before = byte;
    }
    mixed && 2 * paired >= text.len()
}

/// Whether a word is in a list with spaces between its words.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|own| own == word.as_bytes())
}

/// The truth that a word such as `yes`, `TRUE` or `0` stands for.
pub fn truth(text: &str) -> Option<bool> {
    let text = before_last(text, b'0').and_then(|rest| before_last(rest, b'.')).unwrap_or(text);
    let has = |words: &str| {
        words
            .as_bytes()
            .split(|&byte| byte == b' ')
            .any(|word| str::from_utf8(word).is_ok_and(|word| same_value(word, text)))
    };
    TRUTHS.iter().position(|words| has(words)).map(|position| position == 1)
}

/// Whether a cell is a spreadsheet's error, in any language: `#DIV/0!`, `#NAME?`, `#NV`, `Err:502`, `####`.
pub fn is_spreadsheet_error(text: &str) -> bool {
    match text.as_bytes() {
        [b'#', word @ .., b'!' | b'?'] => {
            !word.is_empty() && !word.iter().any(u8::is_ascii_lowercase)
        }
        [b'#', b'N', b'V' | b'A'] | [b'#', b'N', b'/', _] | b"#GETTING_DATA" => true,
        [b'E', b'r', b'r', b':', b'5', _, _] => true,
        [b'#', b'#', b'#', rest @ ..] => rest.iter().all(|&byte| byte == b'#'),
        _ => false,
    }
}

/// The letters and digits of a column's name, with a mark between two numbers. R puts `X` before
/// a name that does not start with a letter.
fn name_key(name: &str) -> impl Iterator<Item = char> {
    let name = name.strip_prefix('X').filter(|rest| !rest.starts_with(is_letter)).unwrap_or(name);
    let (mut rest, mut before) = (name.chars(), ' ');
    core::iter::from_fn(move || {
        loop {
            let own = next_visible(&mut rest)?;
            let parts_numbers = before.is_ascii_digit()
                && rest.as_str().starts_with(|next: char| next.is_ascii_digit());
            before = if is_letter(own) || own.is_ascii_digit() {
                lower(own)
            } else if parts_numbers {
                '_'
            } else {
                continue;
            };
            return Some(before);
        }
    })
}

/// Whether two columns' names differ only in case, punctuation or spacing. `CD4+` is not `CD4-`.
#[inline(never)]
pub fn same_name(one: &str, other: &str) -> bool {
    let sign = |name: &str| {
        let last = name.bytes().next_back().filter(|&byte| byte == b'-');
        name.bytes().find(|byte| b"+<>%#".contains(byte)).or(last)
    };
    name_key(one).next().is_some()
        && name_key(one).eq(name_key(other))
        && sign(one).zip(sign(other)).is_none_or(|(one, other)| one == other)
}

/// Whether two units differ only in case, spacing, a plural, a full stop or the way to write micro.
#[inline(never)]
pub fn same_unit(one: &str, other: &str) -> bool {
    fn key(unit: &str) -> impl Iterator<Item = char> {
        let unit = before_last(unit, b'.').unwrap_or(unit);
        // `ms` is not the plural of `m`, nor `m/s` of anything.
        let singular = unit
            .strip_suffix(['s', 'S'])
            .filter(|stem| stem.len() > 1 && before_last(stem, b'/').is_none());
        value_key(singular.unwrap_or(unit))
            .filter(|&character| character != '°')
            .map(|character| if character == 'μ' { 'u' } else { character })
    }
    key(one).eq(key(other))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(same: fn(&str, &str) -> bool, alike: &str, different: &str) {
        for (pairs, expected) in [(alike, true), (different, false)] {
            for (one, other) in pairs.split(", ").map(|pair| pair.split_once('=').unwrap()) {
                assert_eq!(same(one, other), expected, "{one} and {other}");
            }
        }
    }

    #[test]
    fn values() {
        check(
            same_value,
            "Warfarin=WARFARIN, non-smoker=Non Smoker, I50.9=i509, 428.0=4280, E819.0=e8190, > 30=>30, Ödem=öDEM, Łódź=ŁÓDŹ, ДА=да, Aaron=AARON, north.=North, ｎｏｒｔｈ=north",
            "A+=A-, A-=A, 1-2=12, 1.5=15, 42.8=428, 1 2=12, <5=>5, Aa=AA, aa=Aa, CcDee=ccdee",
        );
    }

    #[test]
    fn what_cannot_be_seen_is_no_part_of_a_spelling() {
        let hidden = "north=nor\u{200b}th, I50.9=I\u{ad}50.9, I509=\u{feff}I50.9, non-smoker=non\u{200e}-\u{2060}smoker, A\u{200d}a=Aa, =x='=x";
        for (one, other) in
            hidden.split(", ").map(|pair| pair.split_at(1 + pair[1..].find('=').unwrap()))
        {
            assert!(same_value(one, &other[1..]), "{one}");
        }
        check(same_name, "age=\u{feff}a\u{ad}ge, q12=q1\u{200b}2", "age=ag");
        assert_eq!(trimmed("\u{a0}\u{202a} NA\u{202c}\t"), "NA");
    }

    #[test]
    fn names() {
        check(
            same_name,
            "weight (kg)=weight..kg., Main Drug=main_drug, 2h glucose=X2h.glucose, CD4+=CD4.",
            "CD4+=CD4-, q1_2=q12, age<30=age>30, Xray=ray, ?=!",
        );
    }

    #[test]
    fn units() {
        check(
            same_unit,
            "kg=KG, lbs.=lb, µmol/l=umol/L, mm Hg=mmHg, °C=c",
            "kg=lb, m=ms, mg/dl=mg/l, °C=°F",
        );
    }

    #[test]
    fn truths_and_errors() {
        assert_eq!(
            ["YES", "Wahr", "1.0", "f", "Unchecked", "maybe"].map(truth),
            [Some(true), Some(true), Some(true), Some(false), Some(false), None]
        );
        assert!(
            ["#DIV/0!", "#¡VALOR!", "#NOM?", "#ЗНАЧ!", "#NV", "Err:502", "#####"]
                .into_iter()
                .all(is_spreadsheet_error)
        );
        assert!(!["#1", "#", "#wow!", "##"].into_iter().any(is_spreadsheet_error));
    }
}
