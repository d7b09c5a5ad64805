//! When two texts are spellings of one value, name or unit.

/// What Excel, R, SPSS, REDCap and people write for false and for true.
const TRUTHS: [&str; 2] = [
    "no n false f 0 unchecked nein non nee não falsch faux falso onwaar ложь",
    "yes y true t 1 checked ja oui si sí sì sim wahr vrai verdadero verdadeiro vero waar истина",
];

/// Lower case for Latin, Greek and Cyrillic letters. Unicode's tables would not fit in firmware.
fn lower(character: char) -> char {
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
        || matches!(character, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}')
}

/// The characters that say which value a text is: no case, no spaces but between digits, no hyphen,
/// dot or underscore inside words, and no dot in a code such as `I50.9` or `428.0`.
pub fn value_key(text: &str) -> impl Iterator<Item = char> {
    let code_dot = match text.as_bytes() {
        [first, b'0'..=b'9', b'0'..=b'9', b'.', ..] if first.is_ascii_alphanumeric() => 3,
        [b'E' | b'e', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'.', ..] => 4,
        _ => usize::MAX,
    };
    let (mut rest, mut before) = (text.chars(), ' ');
    core::iter::from_fn(move || {
        loop {
            let at = text.len() - rest.as_str().len();
            let own = rest.next()?;
            let after = rest.clone().next().unwrap_or(' ');
            let is_silent = match own {
                '.' if at == code_dot => true,
                '-' | '.' => is_letter(before) && is_letter(after),
                _ => {
                    (own == '_' || is_space(own))
                        && !(before.is_ascii_digit() && after.is_ascii_digit())
                }
            };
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
    value_key(one).eq(value_key(other)) && !is_heterozygous(one) && !is_heterozygous(other)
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
            let own = rest.next()?;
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
            "Warfarin=WARFARIN, non-smoker=Non Smoker, I50.9=i509, 428.0=4280, E819.0=e8190, > 30=>30, Ödem=öDEM, Łódź=ŁÓDŹ, ДА=да, Aaron=AARON",
            "A+=A-, A-=A, 1-2=12, 1.5=15, 42.8=428, 1 2=12, <5=>5, Aa=AA, aa=Aa, CcDee=ccdee",
        );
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
