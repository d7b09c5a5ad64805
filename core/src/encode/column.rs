//! One source column: what it is, and how a value of it is encoded.

use core::ops::Range;

use super::record::{BINS, CATEGORY, CURVE, LARGEST, NO_INPUT, POOLED, RAMPS, Record, WORDS};
use super::{Encoder, Flags, Meaning, Names, Scaling, Value, fraction, is_sorted, narrow};
use crate::error::{Error, Result, malformed, well_formed};
use crate::slices::part;

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnKind {
    /// Numbers, each input rising from 0 to 1 between two knots. A matrix's columns are of this kind.
    Ramps,
    /// Numbers, with one input for each interval. A value on a cut point is in the upper one.
    Bins,
    /// Categories or codes, perhaps several in a cell.
    Category,
    /// Lower-case words with spaces between them. A text is flagged only if none of its words is known.
    Words,
    /// Numbers, as one input that runs in straight lines between its heights at the knots.
    Curve,
}

/// One column of an [`Encoder`].
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub(super) encoder: &'a Encoder<'a>,
    pub(super) index: usize,
    /// `None` for a column of a matrix.
    pub(super) record: Option<Record<'a>>,
}

impl<'a> Column<'a> {
    /// The name, if the encoder has names.
    pub fn name(&self) -> Option<&'a str> {
        self.encoder.column_names().get(self.index)
    }

    /// What it holds.
    pub fn kind(&self) -> ColumnKind {
        match self.record.map(Record::kind) {
            Some(BINS) => ColumnKind::Bins,
            Some(CATEGORY | POOLED) => ColumnKind::Category,
            Some(WORDS) => ColumnKind::Words,
            Some(CURVE) => ColumnKind::Curve,
            _ => ColumnKind::Ramps,
        }
    }

    /// The inputs that it becomes. A column of a matrix has one, or none if it was left out.
    pub fn inputs(&self) -> Range<usize> {
        match self.record {
            Some(record) => {
                record.first_input()
                    ..record.first_input()
                        + record.value_inputs()
                        + usize::from(record.has_indicator())
            }
            None => self.matrix_input().map_or(0..0, |input| input..input + 1),
        }
    }

    /// The input that says the value is missing. There is one only if that happened in training.
    pub fn missing_input(&self) -> Option<usize> {
        self.record
            .filter(|record| record.has_indicator())
            .map(|record| record.first_input() + record.value_inputs())
    }

    /// The input that rare and unseen categories share, if the column has one.
    pub fn pool_input(&self) -> Option<usize> {
        let record = self.record.filter(|record| record.kind() == POOLED)?;
        Some(record.first_input() + record.value_inputs().checked_sub(1)?)
    }

    /// The lowest and highest number expected. If a matrix's scale saturates, the second is the
    /// number whose input is one half.
    pub fn range(&self) -> Option<[f32; 2]> {
        match self.record {
            Some(record) => {
                record.low_high_fill().first_chunk().copied().filter(|_| record.holds_numbers())
            }
            None => self.matrix_input().map(|input| self.matrix_range(input)),
        }
    }

    /// The number that a table's column encodes in place of a missing one.
    pub fn stand_in(&self) -> Option<f32> {
        self.record.filter(|record| record.holds_numbers()).map(|record| record.low_high_fill()[2])
    }

    /// The ends of a table column's ramps, or the cut points between its bins.
    #[inline]
    pub fn knots(&self) -> &'a [f32] {
        let pool = self.record.filter(|record| record.holds_numbers()).map(Record::pool);
        pool.map_or(&[], |(first, count)| part(self.encoder.numbers, first, count))
    }

    /// The categories that the model knows, in byte order.
    pub fn levels(&self) -> Names<'a> {
        self.categorical().map_or_else(Names::default, |record| {
            self.pooled_names(record.pool().0, record.pool().1)
        })
    }

    /// The starts of codes that have inputs of their own, in byte order.
    pub fn prefixes(&self) -> Names<'a> {
        self.categorical().map_or_else(Names::default, |record| {
            self.pooled_names(record.pool().0 + record.pool().1, record.prefixes())
        })
    }

    /// The input of a level. Positions past the last level are those of the prefixes. Rare levels
    /// share one input, or have none.
    #[inline]
    pub fn level_input(&self, level: usize) -> Option<usize> {
        let record =
            self.categorical().filter(|record| level < record.pool().1 + record.prefixes())?;
        let [input, _] = *self.encoder.levels.get(record.pool().0 + level)?;
        (input != NO_INPUT).then(|| record.first_input() + input as usize)
    }

    /// Whether the categories are numbers, so that `1` and `1.0` are the same one.
    pub fn has_numeric_levels(&self) -> bool {
        self.level_numbers().any(|number| !number.is_nan())
    }

    /// What lies between the codes of a cell that has several.
    pub fn separator(&self) -> Option<char> {
        self.categorical().and_then(Record::separator)
    }

    /// Whether one value can set several of its levels' inputs, as codes, words and prefixes do.
    #[inline]
    pub fn takes_several(&self) -> bool {
        self.categorical().is_some_and(|own| own.separator().is_some() || own.prefixes() != 0)
    }

    /// A curve's height at each of its knots, rising from 0 to 1 at most.
    pub fn heights(&self) -> &'a [f32] {
        let (first, count) =
            self.record.filter(|record| record.kind() == CURVE).map_or((0, 0), Record::pool);
        self.encoder
            .numbers
            .get(first.saturating_add(count)..)
            .and_then(|rest| rest.get(..count))
            .unwrap_or_default()
    }

    /// Its unit, valid range, missing values and aliases.
    pub fn meaning(&self) -> Meaning<'a> {
        self.encoder.meanings.of(self.index)
    }

    /// Whether a value that was encoded with these flags says nothing of it.
    pub fn is_blank(&self, flags: Flags) -> bool {
        flags.contains(Flags::MISSING)
            || flags.contains(Flags::INVALID)
            || flags.contains(Flags::UNSEEN) && self.categorical().is_none()
    }

    /// A made-up value that the column accepts, different for each `variant`. It comes from the
    /// column's range or levels and from no row, so it can go in test vectors.
    pub fn synthetic_value(&self, variant: u32) -> Value<'static> {
        let mixed = (self.index as u32)
            .wrapping_add(variant.wrapping_mul(40_503))
            .wrapping_add(1)
            .wrapping_mul(0x9e37_79b9);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 24;
        match (self.categorical(), self.range()) {
            (Some(record), _) if record.pool().1 > 0 => {
                Value::Level(mixed as usize % record.pool().1)
            }
            (Some(_), _) => Value::Missing,
            (None, Some([low, high])) => {
                Value::Number(f64::from((low + (high - low) * (mixed as f32 / 256.0)).min(high)))
            }
            (None, None) => Value::Number(0.0),
        }
    }

    /// Calls `set` with each input that the value makes non-zero, and returns what was unusual.
    /// Inputs come in no set order, and one may come twice. A row of counts must then go through
    /// [`Encoder::correct_depth`].
    #[inline]
    pub fn encode(&self, value: Value<'_>, mut set: impl FnMut(usize, f32)) -> Result<Flags> {
        let refused = Error::Value { row: 0, column: self.index };
        match (value, self.categorical()) {
            (Value::Level(level), Some(record)) if level < record.pool().1 => {
                self.set_code(record, level, &mut set);
                Ok(Flags::NONE)
            }
            (Value::Level(_), _) => Err(refused),
            (Value::Number(number), None)
                if number.is_finite() && !self.encoder.meanings.has_entries() =>
            {
                Ok(self.encode_number(narrow(number), &mut set))
            }
            (Value::Number(number), _) if number.is_infinite() => Err(refused),
            (value, _) => self.encode_slowly(value, &mut set).ok_or(refused),
        }
    }

    /// Encodes text, missing values and numbers that stand for categories, or gives `None` to
    /// refuse one. Most need a search, so this is not inlined into the loop over columns.
    #[inline(never)]
    fn encode_slowly(&self, value: Value<'_>, set: &mut dyn FnMut(usize, f32)) -> Option<Flags> {
        let text = if let Value::Text(text) = value { super::spelling::trimmed(text) } else { "" };
        let meaning = self.meaning();
        match (value, self.categorical()) {
            (Value::Number(number), _) if meaning.missing_numbers().contains(&narrow(number)) => {
                self.encode_slowly(Value::Missing, set)
            }
            (Value::Number(number), None) if !number.is_nan() => {
                let [low, high] = meaning.valid();
                match (low..=high).contains(&narrow(number)) {
                    true => Some(self.encode_number(narrow(number), set)),
                    false => self.encode_slowly(Value::Invalid, set),
                }
            }
            (Value::Number(number), Some(record)) if !number.is_nan() => {
                let answer = (narrow(number) == 0.0 || number == 1.0).then_some(number == 1.0);
                let level = self.find_number(number).or_else(|| self.find_truth(answer?));
                let level = level.or_else(|| self.find_band(number));
                level.inspect(|&level| self.set_code(record, level, set));
                Some(if level.is_some() { Flags::NONE } else { self.set_unseen(set) })
            }
            (Value::Text(_), Some(record))
                if record.kind() == WORDS
                    || !self.is_missing(text)
                    || self.levels().search(text).is_some() =>
            {
                let separator = record.separator();
                let (mut flags, mut knows_some) = (Flags::NONE, false);
                for code in text
                    .split(|character| Some(character) == separator)
                    .map(str::trim_ascii)
                    .filter(|code| !code.is_empty())
                {
                    match self.find_level(code) {
                        Some(level) => {
                            knows_some = true;
                            self.set_code(record, level, set)
                        }
                        None if record.kind() == WORDS => flags = Flags::UNSEEN,
                        None => flags |= self.set_unseen_code(record, code, set),
                    }
                }
                Some(if knows_some && record.kind() == WORDS { Flags::NONE } else { flags })
            }
            (Value::Text(_), None) if !self.is_missing(text) => {
                self.encode_slowly(self.read_number(text)?, set)
            }
            (Value::Unseen(code), record) => Some(self.set_unseen_code(record?, code, set)),
            (Value::Unreadable, Some(_)) => Some(self.set_unseen(set)),
            _ => {
                // A missing number is encoded as a typical one. All-zero inputs would mean the
                // lowest value, in a column that has no missing-value input.
                if let Some(record) = self.record.filter(|record| record.holds_numbers()) {
                    self.encode_number(record.low_high_fill()[2], set);
                }
                self.missing_input().inspect(|&input| set(input, 1.0));
                Some(match value {
                    Value::Unreadable => Flags::UNSEEN,
                    Value::Invalid => Flags::INVALID,
                    _ => Flags::MISSING,
                })
            }
        }
    }

    #[inline]
    fn encode_number(&self, number: f32, set: &mut (impl FnMut(usize, f32) + ?Sized)) -> Flags {
        let Some(record) = self.record else { return self.encode_matrix_value(number, set) };
        let (knots, first) = (self.knots(), record.first_input());
        if record.kind() == BINS {
            set(first + knots.iter().filter(|&&cut| number >= cut).count(), 1.0);
        } else if record.kind() == CURVE {
            self.set_curve(number, &mut |height| set(first, height));
        } else {
            let (mut knots, mut input) = (knots, first);
            while let [start, later @ ..] = knots
                && let [end, ..] = later
            {
                if number < *end {
                    if number > *start {
                        set(input, self.ramp(number, *start, *end));
                    }
                    break;
                }
                set(input, 1.0);
                (knots, input) = (later, input + 1);
            }
        }
        record.flag_range(number)
    }

    /// How far a number has come from one knot towards the next.
    #[inline]
    fn ramp(&self, number: f32, start: f32, end: f32) -> f32 {
        match self.encoder.is_integer() {
            true => fraction::ramp(number, start, end),
            false => (number - start) / (end - start),
        }
    }

    #[inline(never)]
    fn set_curve(&self, number: f32, set: &mut dyn FnMut(f32)) {
        // With 12 bits in a share and in each height, the floats below are exact.
        let rounded =
            |&own: &f32| if self.encoder.is_integer() { fraction::rounded(own) } else { own };
        let mut points = self.knots().iter().zip(self.heights().iter().map(rounded));
        let Some((&(mut knot), mut height)) = points.next() else { return };
        for (&next_knot, next_height) in points {
            if number < next_knot {
                let share = self.ramp(number, knot, next_knot).max(0.0);
                height = rounded(&(height + share * (next_height - height)).min(next_height));
                break;
            }
            (knot, height) = (next_knot, next_height);
        }
        if height > 0.0 {
            set(height);
        }
    }

    fn encode_matrix_value(
        &self,
        number: f32,
        set: &mut (impl FnMut(usize, f32) + ?Sized),
    ) -> Flags {
        let Some(input) = self.matrix_input() else { return Flags::NONE };
        let ([low, high], scaling) = (self.matrix_range(input), self.encoder.scaling());
        let (excess, span) = (number - low, high - low);
        let value = match scaling {
            Some(Scaling::Presence) => 1.0,
            Some(Scaling::Counts) => number,
            Some(Scaling::Saturating) if self.encoder.is_integer() => {
                fraction::saturating(number, low, high)
            }
            Some(Scaling::Saturating) => excess / (excess + span),
            _ => self.ramp(number.min(high), low, high),
        };
        let is_past = scaling.is_some_and(|scaling| number > scaling.highest([low, high]));
        if excess > 0.0 && span > 0.0 {
            set(input, value);
        }
        if excess < 0.0 || is_past { Flags::OUT_OF_RANGE } else { Flags::NONE }
    }

    /// The level that a number stands for. From 2^24 up, different codes can round to one `f32`, so
    /// the level's name must match too.
    pub(super) fn find_number(&self, number: f64) -> Option<usize> {
        let is_short = number.abs() < f64::from(1 << f32::MANTISSA_DIGITS);
        // By hand, because the standard parser is large for firmware.
        let whole_part = |name: &str| {
            let (sign, digits) = match name.as_bytes() {
                [b'-', digits @ ..] => (-1, digits),
                [b'+', digits @ ..] | digits => (1, digits),
            };
            digits.iter().take_while(|&&byte| byte != b'.').try_fold(0_i64, |whole, byte| {
                let digit = byte.is_ascii_digit().then(|| sign * i64::from(byte - b'0'))?;
                whole.checked_mul(10)?.checked_add(digit)
            })
        };
        self.level_numbers().zip(self.levels().iter()).position(|(candidate, name)| {
            candidate == narrow(number) && (is_short || whole_part(name) == Some(number as i64))
        })
    }

    /// Sets the inputs of a level and of its prefix.
    #[inline]
    fn set_code(
        &self,
        record: Record<'_>,
        level: usize,
        mut set: &mut (impl FnMut(usize, f32) + ?Sized),
    ) {
        self.set_level(level, set);
        if record.prefixes() != 0 {
            self.set_prefix(record, self.levels().get(level).unwrap_or_default(), &mut set);
        }
    }

    #[inline]
    fn set_level(&self, level: usize, set: &mut (impl FnMut(usize, f32) + ?Sized)) {
        if let Some(input) = self.level_input(level) {
            set(input, 1.0);
        }
    }

    fn set_unseen(&self, set: &mut dyn FnMut(usize, f32)) -> Flags {
        self.pool_input().inspect(|&input| set(input, 1.0));
        Flags::UNSEEN
    }

    /// A code that training lacked still counts for its prefix.
    fn set_unseen_code(
        &self,
        record: Record<'_>,
        code: &str,
        set: &mut dyn FnMut(usize, f32),
    ) -> Flags {
        let flags = self.set_unseen(set);
        self.set_prefix(record, code, set);
        flags
    }

    fn set_prefix(&self, record: Record<'_>, code: &str, set: &mut dyn FnMut(usize, f32)) {
        let (prefixes, own) = (self.prefixes(), Self::prefix_of(code, record.prefix_length()));
        if let Some(prefix) = prefixes.search(own).or_else(|| {
            super::text::only(prefixes, &|prefix| super::spelling::same_value(prefix, own))
        }) {
            self.set_level(record.pool().1 + prefix, set);
        }
    }

    /// The first `length` characters of a code, or all of it if it is shorter.
    pub fn prefix_of(code: &str, length: usize) -> &str {
        code.char_indices().nth(length).and_then(|(end, _)| code.get(..end)).unwrap_or(code)
    }

    #[inline]
    pub(super) fn categorical(&self) -> Option<Record<'a>> {
        self.record.filter(|record| !record.holds_numbers())
    }

    fn level_numbers(&self) -> impl Iterator<Item = f32> {
        let (first, count) = self.categorical().map_or((0, 0), Record::pool);
        part(self.encoder.levels, first, count).iter().map(|&[_, bits]| f32::from_bits(bits))
    }

    fn pooled_names(&self, first: usize, count: usize) -> Names<'a> {
        self.encoder.names.slice(self.encoder.tokens as usize + first, count)
    }

    fn matrix_input(&self) -> Option<usize> {
        if self.encoder.kept.is_empty() {
            Some(self.index)
        } else {
            self.encoder.kept.binary_search(&(self.index as u32)).ok()
        }
    }

    fn matrix_range(&self, input: usize) -> [f32; 2] {
        match self.encoder.scaling() {
            Some(Scaling::Pixels) => [0.0, 255.0],
            Some(Scaling::Range | Scaling::Saturating | Scaling::Counts) => {
                *part(self.encoder.numbers, 2 * input, 2).first_chunk().unwrap_or(&[0.0; 2])
            }
            _ => [0.0, 1.0],
        }
    }

    /// Checks a table's column whose inputs should start at `first_input`, and returns their end.
    pub(super) fn check(&self, first_input: u32) -> Result<u32> {
        let record = self.record.ok_or(malformed("a column is missing"))?;
        let ((first, count), inputs) = (record.pool(), record.value_inputs());
        let within = record.first_input() == first_input as usize
            && inputs <= self.encoder.inputs()
            && first_input <= self.encoder.inputs;
        well_formed(within && record.kind() <= POOLED, "a column's kind or inputs are not valid")?;
        let end = first.saturating_add(count);
        let valid = if record.holds_numbers() {
            let [low, high, fill] = record.low_high_fill();
            let heights = self.heights();
            let is_curve = heights.len() == count
                && is_sorted(heights, |a, b| a <= b)
                && heights.iter().all(|height| (0.0..=1.0).contains(height));
            let expected = match record.kind() {
                RAMPS => Some(count.saturating_sub(1)),
                BINS => count.checked_add(1),
                _ => is_curve.then_some(1),
            };
            let rising = self
                .encoder
                .numbers
                .get(first..end)
                .is_some_and(|knots| is_sorted(knots, |a, b| a < b));
            rising
                && Some(inputs) == expected
                && -LARGEST <= low
                && low <= fill
                && fill <= high
                && high <= LARGEST
        } else {
            let levels = self.encoder.levels.get(first..end.saturating_add(record.prefixes()));
            levels.is_some_and(|levels| {
                levels.iter().all(|&[input, _]| input == NO_INPUT || (input as usize) < inputs)
            }) && self.levels().is_strictly_sorted()
                && self.prefixes().is_strictly_sorted()
        };
        well_formed(valid, "a column's cut points or levels are not valid")?;
        Ok(self.inputs().end as u32)
    }
}
