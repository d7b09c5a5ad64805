//! A measurement as people write it: `1,234.5`, `<0.01`, `72 kg`, `130/80`, `2 h 30 min`.

use super::decimal::Decimal;
use super::spelling::{before_last, is_letter, is_space, next_visible, same_unit, same_value};

const MINUS: [char; 4] = ['-', '\u{2212}', '\u{2013}', '\u{2011}'];
const CURRENCY: [char; 4] = ['$', '€', '£', '¥'];
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];
/// The longest unit, in bytes. Longer text after a number is a remark, so the cell is no number.
const LONGEST_UNIT: usize = 24;

/// Units that are written together, as in `5 ft 11 in`: their names, family and size. Within a
/// family, larger ones come first.
const PARTS: [(&str, u8, f32); 12] = [
    ("year yr y", 0, 31_557_600.0),
    ("month mo m", 0, 2_629_800.0),
    ("week wk w", 0, 604_800.0),
    ("day d", 0, 86_400.0),
    ("hour hr h", 0, 3_600.0),
    ("minute min m", 0, 60.0),
    ("second sec s", 0, 1.0),
    ("feet foot ft ' ′", 1, 12.0),
    ("inch inche in \" '' ″", 1, 1.0),
    ("stone st", 2, 224.0),
    ("pound lb", 2, 16.0),
    ("ounce oz", 2, 1.0),
];
const WEEK: usize = 2;
const DAY: usize = 3;
const HOUR: usize = 4;

/// What a cell says.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measure<'a> {
    /// The number, which is finite as an `f32`.
    pub value: f64,
    /// The number after the stroke of a pair such as `130/80`.
    pub second: Option<f64>,
    /// Whether it is a limit, such as `<0.1` or `90+`.
    pub is_limit: bool,
    /// The unit, currency or percent sign, or nothing. Of several, it is the first.
    pub unit: &'a str,
}

impl<'a> Measure<'a> {
    /// Reads a trimmed cell in which `mark`, a point or a comma, starts a fraction.
    pub fn read(text: &'a str, mark: char) -> Option<Self> {
        let mut cursor = Cursor(text);
        let has_sign = cursor
            .take(&['<', '>', '≤', '≥'])
            .inspect(|_| {
                cursor.take(&['=']);
            })
            .is_some();
        let mut currency = cursor.take(&CURRENCY);
        let is_negative = cursor.take(&MINUS).is_some();
        if !is_negative {
            cursor.take(&['+']);
        }
        currency = currency.or_else(|| cursor.take(&CURRENCY));
        let size = cursor.number(mark)?;
        let value = if is_negative && size != 0.0 { -size } else { size };
        let mut measure =
            Self { value, second: None, is_limit: has_sign, unit: currency.unwrap_or_default() };
        let mut ahead = cursor;
        if let Some(second) = ahead.take(&['/']).and_then(|_| ahead.number(mark)) {
            (measure.second, cursor) = (Some(second), ahead);
        } else if let Some((sum, unit)) = cursor.compound(size as f32, is_negative, mark) {
            return Some(Self { value: f64::from(sum), unit, ..measure })
                .filter(|_| sum.is_finite());
        }
        cursor.skip_spaces();
        let unit =
            before_last(cursor.0, b'+').inspect(|_| measure.is_limit = true).unwrap_or(cursor.0);
        if !unit.is_empty() {
            (measure.unit.is_empty() && is_unit(unit)).then(|| measure.unit = unit)?;
        }
        Some(measure)
    }

    /// Whether it is one number with no unit but a currency or percent sign.
    pub fn is_bare(&self) -> bool {
        self.second.is_none() && self.has_only_a_sign()
    }

    fn has_only_a_sign(&self) -> bool {
        matches!(self.unit, "" | "%") || self.unit.strip_prefix(CURRENCY).is_some_and(str::is_empty)
    }

    /// The end of a column's name that gives a unit which this converts to, as in `age_years` or `weight (kg)`.
    #[inline(never)]
    pub fn unit_named<'n>(&self, name: &'n str) -> Option<&'n str> {
        let name = before_last(name, b')').or(before_last(name, b']')).unwrap_or(name);
        let starts =
            (0..name.len()).filter(|&at| at == 0 || b" _([.,-".contains(&name.as_bytes()[at - 1]));
        starts
            .filter_map(|at| name.get(at..))
            .find(|unit| !self.has_only_a_sign() && self.in_unit(1.0, unit).is_some())
    }

    /// One of its numbers in `unit`. A bare number is taken to be in it. If `unit` is empty, no other number is.
    /// Only units that are written together, such as hours and minutes, are converted.
    pub fn in_unit(&self, value: f64, unit: &str) -> Option<f64> {
        if self.unit.is_empty()
            || unit.is_empty() && self.has_only_a_sign()
            || same_unit(self.unit, unit)
        {
            return Some(value);
        }
        // Alone, `m` is a metre, unless it stands beside hours, minutes or seconds.
        let target = part(unit, 0).filter(|_| unit != "m")?;
        let own =
            part(self.unit, if self.unit == "m" { (target >= HOUR).then_some(HOUR)? } else { 0 })?;
        let converted = convert(value as f32, own, target)?;
        converted.is_finite().then_some(converted.into())
    }
}

/// The first of the [`PARTS`] from `first` on that has this name.
fn part(name: &str, first: usize) -> Option<usize> {
    let is_named = |names: &str| {
        names
            .as_bytes()
            .split(|&byte| byte == b' ')
            .any(|own| str::from_utf8(own).is_ok_and(|own| same_unit(own, name)))
    };
    (first..PARTS.len()).find(|&at| is_named(PARTS[at].0))
}

/// A number of one of the [`PARTS`], in another of its family.
fn convert(number: f32, one: usize, other: usize) -> Option<f32> {
    let (one, other) = (PARTS.get(one)?, PARTS.get(other)?);
    (one.1 == other.1).then(|| number * one.2 / other.2)
}

fn is_unit(text: &str) -> bool {
    let starts_one = |first: char| {
        is_letter(first) || "%‰°×/*'\"′″".chars().chain(CURRENCY).any(|sign| sign == first)
    };
    // The `e` of `5e` is a broken exponent, and the `x` of `0x10` a base.
    let is_broken = same_value(text, "e")
        || matches!(text.as_bytes(), [b'e' | b'E' | b'x' | b'/', b'+' | b'-' | b'0'..=b'9', rest @ ..] if !rest.iter().any(|byte| byte.is_ascii_alphabetic()));
    text.starts_with(starts_one) && text.len() <= LONGEST_UNIT && !is_broken
}

/// What is left of a cell.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    #[inline(never)]
    fn next(&mut self) -> Option<char> {
        let mut rest = self.0.chars();
        let next = next_visible(&mut rest)?;
        self.0 = rest.as_str();
        Some(next)
    }

    /// Passes characters while they meet a test, and returns them.
    #[inline(never)]
    fn run(&mut self, test: &dyn Fn(char) -> bool) -> &'a str {
        let (start, mut ahead) = (self.0, *self);
        while ahead.next().is_some_and(test) {
            *self = ahead;
        }
        start.get(..start.len() - self.0.len()).unwrap_or_default()
    }

    fn skip_spaces(&mut self) {
        self.run(&is_space);
    }

    /// Passes one of these signs, and the spaces around it.
    #[inline(never)]
    fn take(&mut self, signs: &[char]) -> Option<&'a str> {
        let mut ahead = *self;
        ahead.skip_spaces();
        let start = ahead.0;
        ahead.next().filter(|next| signs.contains(next))?;
        let sign = start.get(..start.len() - ahead.0.len());
        ahead.skip_spaces();
        *self = ahead;
        sign
    }

    /// Calls `each` with the next digits, and counts them.
    #[inline(never)]
    fn digits(&mut self, each: &mut dyn FnMut(u32)) -> usize {
        let (mut digits, mut count) = (Cursor(self.run(&|next| next.is_ascii_digit())), 0);
        while let Some(digit) = digits.next() {
            each(digit as u32 - '0' as u32);
            count += 1;
        }
        count
    }

    /// A number without a sign. Its thousands may be grouped, in threes or as India does.
    fn number(&mut self, mark: char) -> Option<f64> {
        let (mut decimal, starts_with_zero) =
            (Decimal::default(), self.clone().next() == Some('0'));
        let first = self.digits(&mut |digit| decimal.push(digit));
        let (other, mut ahead) = (if mark == '.' { ',' } else { '.' }, *self);
        let grouping = ahead.next().filter(|next| *next == other || GROUPING.contains(next));
        let is_grouped = grouping.is_some()
            && (1..=3).contains(&first)
            && !starts_with_zero
            && ahead.digits(&mut drop) >= 2
            && (grouping == Some(',') || self.group_of_three());
        if is_grouped {
            let (mut middle, mut last) = (None, 0);
            while let Some(mut ahead) = self.after(grouping)
                && ahead.clone().digits(&mut drop) > 0
            {
                (last == 0 || *middle.get_or_insert(last) == last).then_some(())?;
                last = ahead.digits(&mut |digit| decimal.push(digit));
                *self = ahead;
            }
            let middle = middle.unwrap_or(3);
            (last == 3 && first <= middle && (middle == 3 || middle == 2 && grouping == Some(',')))
                .then_some(())?;
        }
        let mut places = 0;
        if let Some(mut ahead) = self.after(Some(mark)) {
            places = ahead.digits(&mut |digit| decimal.push(digit));
            *self = ahead;
        }
        (first + places > 0).then_some(())?;
        let exponent = if is_grouped { 0 } else { self.exponent().unwrap_or(0) };
        decimal.power =
            decimal.power.saturating_add(exponent).saturating_sub(i32::try_from(places).ok()?);
        Some(decimal.value()).filter(|&value| (value as f32).is_finite())
    }

    /// What follows the next character, if that is this one.
    fn after(mut self, wanted: Option<char>) -> Option<Self> {
        (self.next() == wanted).then_some(self)
    }

    /// Whether three digits follow the next character. In `5'11` and `2 30`, they do not.
    fn group_of_three(mut self) -> bool {
        self.next();
        self.digits(&mut drop) == 3
    }

    fn exponent(&mut self) -> Option<i32> {
        let (mut ahead, mut size) = (*self, 0_i32);
        ahead.next().filter(|next| matches!(next, 'e' | 'E'))?;
        let is_negative = ahead.take(&MINUS).is_some();
        if !is_negative {
            ahead.take(&['+']);
        }
        (ahead.digits(&mut |digit| size = size.saturating_mul(10).saturating_add(digit as i32))
            > 0)
        .then(|| *self = ahead)?;
        Some(if is_negative { -size } else { size })
    }

    /// The rest of `2 h 30 min`, `5'11"`, `1:30:00`, `3 days 04:00:00` or a pregnancy's `38+2`, as
    /// a sum in the first unit. A clock after days has a sign of its own, so `-1 days +23:00:00` is
    /// an hour less than nothing.
    fn compound(
        mut self,
        first: f32,
        mut is_negative: bool,
        mark: char,
    ) -> Option<(f32, &'static str)> {
        let (mut number, mut sum, mut units) = (first, 0.0, None::<(usize, usize)>);
        let mut is_clock = false;
        for count in 0.. {
            let next = units.map_or(0, |(_, last)| last + 1);
            let unit = if self.take(&[':']).is_some() {
                is_clock = !self.0.is_empty();
                is_clock.then_some(next.max(HOUR))?
            } else if count == 0 && first >= 20.0 && self.take(&['+']).is_some() {
                (!self.0.is_empty()).then_some(WEEK)?
            } else if self.0.is_empty() {
                // The last part may go without its name.
                (count > 0 && number < convert(1.0, next - 1, next)?).then_some(next)?
            } else {
                self.skip_spaces();
                part(
                    self.run(&|next| !next.is_ascii_digit() && !is_space(next) && next != ','),
                    next,
                )
                .filter(|_| !is_clock)?
            };
            let largest = units.map_or(unit, |(largest, _)| largest);
            let size = convert(number, unit, largest)?;
            (sum, units) =
                (if is_negative { sum - size } else { sum + size }, Some((largest, unit)));
            self.take(&[',']);
            if unit == DAY && self.0.bytes().any(|byte| byte == b':') {
                is_negative = self.take(&['+']).is_none() && self.take(&MINUS).is_some();
            }
            self.skip_spaces();
            if self.0.is_empty() {
                let name = PARTS.get(largest)?.0;
                return (count > 0).then(|| {
                    Some((sum, name.get(..name.bytes().position(|byte| byte == b' ')?)?))
                })?;
            }
            number = self.number(mark)? as f32;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::rand_core::{Rng, SeedableRng};

    use super::Measure;

    fn read(text: &str) -> Option<(f64, &str)> {
        Measure::read(text, '.').map(|measure| (measure.value, measure.unit))
    }

    #[test]
    fn digits_give_the_bits_of_the_standard_parser() {
        let mut random = rand_xoshiro::SplitMix64::seed_from_u64(1);
        let ties = [
            "9007199254740993",
            "9007199254740995",
            "9007199254740993.0000000000000000000000000000001",
        ];
        let mut below = |limit: u64| random.next_u64() % limit;
        let mut made_up = |_| {
            format!(
                "{}.{}e{}",
                below(u64::MAX) >> below(64),
                below(u64::MAX) >> below(64),
                below(56) as i32 - 38
            )
        };
        for text in (0..3000).map(&mut made_up).chain(ties.map(String::from)) {
            assert_eq!(read(&text), Some((text.parse().unwrap(), "")), "{text}");
        }
    }

    #[test]
    fn units_limits_and_compounds() {
        for (text, value, unit) in [
            ("72 kg", 72.0, "kg"),
            ("-1.5°C", -1.5, "°C"),
            ("<0.01 ng/mL", 0.01, "ng/mL"),
            ("1,200 mg", 1200.0, "mg"),
            ("12,34,567", 1_234_567.0, ""),
            ("4.5 x10^9/L", 4.5, "x10^9/L"),
            ("-$3", -3.0, "$"),
            ("90+", 90.0, ""),
            ("5 ft", 5.0, "ft"),
            ("2h 30m", 2.5, "hour"),
            ("1:45", 1.75, "hour"),
            ("26:15:00", 26.25, "hour"),
            ("3 days 12:00:00", 3.5, "day"),
            ("-1 days +18:00:00", -0.25, "day"),
            ("-1 day, 18:00:00", -0.25, "day"),
            ("-1 days -06:00:00", -1.25, "day"),
            ("-2h 30m", -2.5, "hour"),
            ("2 years, 6 months", 2.5, "year"),
            ("2y6m", 2.5, "year"),
            ("5'6\"", 5.5, "feet"),
            ("5' 9", 5.75, "feet"),
            ("10 st 7 lb", 10.5, "stone"),
            ("38+0", 38.0, "week"),
        ] {
            assert_eq!(read(text), Some((value, unit)), "{text}");
        }
        for text in [
            "", "kg", "20-50", "1.2.3", "1,2,3", "12 34", "3+4", "1:160", "1e39", "5e", "0x10",
            "1/2/3", "--1",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
        let pressure = Measure::read("130 / 80 mmHg", '.').unwrap();
        assert_eq!((pressure.value, pressure.second, pressure.unit), (130.0, Some(80.0), "mmHg"));
    }

    #[test]
    fn only_units_that_are_written_together_are_converted() {
        let convert = |text, unit| {
            Measure::read(text, '.').and_then(|measure| measure.in_unit(measure.value, unit))
        };
        assert_eq!(
            [convert("2 weeks", "days"), convert("90m", "hour"), convert("3 lbs", "lb")],
            [Some(14.0), Some(1.5), Some(3.0)]
        );
        assert_eq!([convert("150 lb", "kg"), convert("2 m", "ft"), convert("2 h", "m")], [None; 3]);
    }
}
