//! Reading one cell as a number.

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1,234.5`
    #[default]
    Point,
    /// `1.234,5`
    Comma,
}

impl DecimalMark {
    pub(super) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Parsed {
    /// A missing token.
    Missing,
    /// A number that is finite as an `f32`. `12%` is 12.
    Number(f64),
    /// A limit, such as `<0.1`, `>8` or `90+`.
    Bounded(f64),
    /// Anything else, infinity included.
    Text,
}

impl Parsed {
    /// The number, or the limit.
    pub(crate) fn value(self) -> Option<f64> {
        if let Self::Number(value) | Self::Bounded(value) = self { Some(value) } else { None }
    }

    /// The number that a cell of a category stands for, if `f32` tells it from its neighbours.
    pub(crate) fn level_number(self) -> Option<f64> {
        let Self::Number(number) = self else { return None };
        (number.abs() < f64::from(1 << f32::MANTISSA_DIGITS)).then_some(number + 0.0)
    }
}

/// How one column writes its numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Style {
    pub(super) mark: DecimalMark,
    /// The user named the mark, so the other one is never tried.
    pub(super) strict: bool,
    /// The format itself writes `1.234` for a fraction, whatever text cells do.
    pub(super) native: bool,
}

impl Style {
    /// Reads a cell that is not missing.
    pub(super) fn parse(self, cell: &str) -> Parsed {
        if let Some(number) = self.native.then(|| plain(cell)).flatten() {
            return Parsed::Number(number);
        }
        match parse(cell, self.mark) {
            Parsed::Text if !self.strict => parse(cell, self.mark.other()),
            parsed => parsed,
        }
    }
}

/// Whether a cell is a number or a limit under either decimal mark.
pub(crate) fn is_number(cell: &str) -> bool {
    Style::default().parse(cell) != Parsed::Text
}

pub(super) fn parse(cell: &str, mark: DecimalMark) -> Parsed {
    // East Asian keyboards type full-width forms of ASCII.
    let wide = |c: char| ('\u{ff01}'..='\u{ff5e}').contains(&c);
    if !cell.is_ascii() && cell.contains(wide) {
        let narrow = |c: char| if wide(c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
        return parse(&cell.chars().map(narrow).collect::<String>(), mark);
    }
    let bound = ["<=", ">=", "<", ">", "≤", "≥"].iter().find_map(|sign| cell.strip_prefix(sign));
    match bound.or(cell.strip_suffix('+')) {
        Some(rest) => number(rest.trim_start(), mark).map_or(Parsed::Text, Parsed::Bounded),
        None => number(cell, mark).map_or(Parsed::Text, Parsed::Number),
    }
}

fn plain(cell: &str) -> Option<f64> {
    // Adding zero turns -0 into 0, so that the two are one level.
    cell.parse::<f64>().ok().filter(|&value| (value as f32).is_finite()).map(|value| value + 0.0)
}

const MINUS: [char; 4] = ['-', '\u{2212}', '\u{2013}', '\u{2011}'];
const CURRENCY: [char; 4] = ['$', '€', '£', '¥'];
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

fn number(cell: &str, mark: DecimalMark) -> Option<f64> {
    if (mark == DecimalMark::Point || !cell.contains('.'))
        && let Some(value) = plain(cell)
    {
        return Some(value);
    }
    let cell = cell.strip_suffix('%').or(cell.strip_suffix(CURRENCY)).unwrap_or(cell).trim_end();
    let cell = cell.strip_prefix(CURRENCY).unwrap_or(cell).trim_start();
    let (sign, cell) = match cell.strip_prefix(MINUS) {
        Some(rest) => ("-", rest),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let cell = cell.strip_prefix(CURRENCY).unwrap_or(cell);
    let (point, group) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    if !cell.starts_with(|c: char| c.is_ascii_digit() || c == point) {
        return None;
    }
    let (digits, exponent) = cell.split_once(['e', 'E']).unwrap_or((cell, "0"));
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let grouping = whole.chars().find(|c| !c.is_ascii_digit());
    if let Some(grouping) = grouping {
        let allowed = grouping == group || GROUPING.contains(&grouping);
        if !allowed || digits.len() < cell.len() || !is_grouped(whole, grouping) {
            return None;
        }
    }
    if !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let whole = whole.replace(|c| Some(c) == grouping, "");
    plain(&format!("{sign}{whole}.{fraction}e{}", exponent.replace(MINUS, "-")))
}

/// Groups of three digits, or the Indian `12,34,567`.
fn is_grouped(whole: &str, grouping: char) -> bool {
    let groups: Vec<&str> = whole.split(grouping).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    let all = |size| first.len() <= size && middle.iter().all(|group| group.len() == size);
    groups.iter().all(|group| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit()))
        && !first.starts_with('0')
        && last.len() == 3
        && (all(3) || grouping == ',' && all(2))
}
