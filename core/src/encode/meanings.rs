//! What is known of a table's columns besides how they become inputs. It is a section of the file.

use super::Names;
use crate::error::{Result, malformed, well_formed};
use crate::slices::{cast, front};

/// A column's position, its flags, its valid range, its first name, and its counts of missing
/// values and of aliases.
const ENTRY: usize = 7;
type Entry = [u32; ENTRY];
const PART: u32 = 0b11;

const INCREASING: u32 = 1 << 2;
const DECREASING: u32 = 1 << 3;

/// The way in which the risk may move as a column's number rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// It never falls.
    Increasing,
    /// It never rises.
    Decreasing,
}

/// What a column means, to be packed by [`Encoder::with_meanings`](super::Encoder::with_meanings).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeaningSpec<'a> {
    /// The column's position.
    pub column: usize,
    /// The unit of its numbers, or nothing.
    pub unit: &'a str,
    /// The lowest and highest number that can be true. Either may be infinite.
    pub valid: [f32; 2],
    /// Texts that mean "no value" in it. One that is a number also stands for that number.
    pub missing: &'a [&'a str],
    /// Its other names. For one number of a pair, the first is the name of the whole.
    pub aliases: &'a [&'a str],
    /// Which number of a pair such as `130/80` it holds: 1 or 2, or else 0.
    pub part: u32,

    /// The way in which it may move the risk.
    pub direction: Option<Direction>,
}

impl<'a> MeaningSpec<'a> {
    /// A column of which nothing is known.
    pub fn new(column: usize) -> Self {
        Self {
            column,
            unit: "",
            valid: [f32::NEG_INFINITY, f32::INFINITY],
            missing: &[],
            aliases: &[],
            part: 0,

            direction: None,
        }
    }

    fn flags(&self) -> u32 {
        let direction = self
            .direction
            .map_or(0, |way| if way == Direction::Increasing { INCREASING } else { DECREASING });
        self.part & PART | direction
    }

    fn needs_entry(&self) -> bool {
        self.flags() != 0
            || self.valid.iter().any(|end| end.is_finite())
            || self.names().any(|name| !name.is_empty())
    }

    fn names(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        [self.unit].into_iter().chain(self.missing.iter().chain(self.aliases).copied())
    }
}

fn names<'a>(specs: &'a [MeaningSpec<'a>]) -> impl Iterator<Item = &'a str> + Clone {
    specs.iter().filter(|spec| spec.needs_entry()).flat_map(MeaningSpec::names)
}

/// The section's words: the counts of entries and of names, the entries by rising column, the
/// number that each name stands for, and the names. It is empty if the file has no such section.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Meanings<'a>(pub(crate) &'a [u32]);

impl<'a> Meanings<'a> {
    pub(super) fn packed_len(specs: &[MeaningSpec<'_>]) -> usize {
        let entries = specs.iter().filter(|spec| spec.needs_entry()).count();
        2 + ENTRY * entries + names(specs).count() + Names::packed_len(names(specs))
    }

    pub(super) fn pack(specs: &[MeaningSpec<'_>], storage: &'a mut [u32]) -> Result<&'a [u32]> {
        let needed = Self::packed_len(specs);
        let storage = front(storage, needed)?;
        let (mut at, mut count) = (2, 0);
        for spec in specs.iter().filter(|spec| spec.needs_entry()) {
            let ([low, high], [missing, aliases]) = (
                spec.valid.map(f32::to_bits),
                [spec.missing, spec.aliases].map(|list| list.len() as u32),
            );
            storage[at..at + ENTRY].copy_from_slice(&[
                spec.column as u32,
                spec.flags(),
                low,
                high,
                count,
                missing,
                aliases,
            ]);
            (at, count) = (at + ENTRY, count + 1 + missing + aliases);
        }
        storage[..2].copy_from_slice(&[(at / ENTRY) as u32, count]);
        for name in names(specs) {
            let number =
                super::Measure::read(name, '.').filter(|read| read.is_bare() && !read.is_limit);
            storage[at] = number.map_or(f32::NAN, |read| super::narrow(read.value)).to_bits();
            at += 1;
        }
        Names::pack(names(specs), &mut storage[at..])?;
        Ok(storage)
    }

    /// The entries, each name's number, and the list of names.
    fn parts(self) -> Option<(&'a [Entry], &'a [u32], &'a [u32])> {
        let (&[entries, names], rest) = self.0.split_first_chunk()?;
        let (entries, rest) = rest.split_at_checked((entries as usize).checked_mul(ENTRY)?)?;
        let (numbers, names) = rest.split_at_checked(names as usize)?;
        Some((entries.as_chunks().0, numbers, names))
    }

    pub(super) fn check(self, columns: usize) -> Result<()> {
        let (entries, numbers, names) =
            self.parts().ok_or(malformed("the columns' meanings are cut short"))?;
        Names::from_words(numbers.len(), names)?;
        let mut least = 0;
        let is_valid = |&[column, _, low, high, first, missing, aliases]: &Entry| {
            (core::mem::replace(&mut least, column.saturating_add(1)) as usize..columns)
                .contains(&(column as usize))
                && f32::from_bits(low) <= f32::from_bits(high)
                && (first.saturating_add(missing).saturating_add(aliases) as usize) < numbers.len()
        };
        well_formed(entries.iter().all(is_valid), "a column's meaning is not valid")
    }

    /// Whether any column has an entry.
    #[inline]
    pub(crate) fn has_entries(self) -> bool {
        self.0.first().is_some_and(|&entries| entries != 0)
    }

    #[inline(never)]
    pub(super) fn of(self, column: usize) -> Meaning<'a> {
        let found = || {
            let (entries, numbers, names) = self.parts()?;
            let entry = entries
                .get(entries.binary_search_by_key(&column, |entry| entry[0] as usize).ok()?)?;
            Some(Meaning { entry, numbers: cast(numbers), names })
        };
        const NOTHING: Entry =
            [0, 0, f32::NEG_INFINITY.to_bits(), f32::INFINITY.to_bits(), 0, 0, 0];
        found().unwrap_or(Meaning { entry: &NOTHING, numbers: &[], names: &[] })
    }
}

/// What a model knows of one column. See [`MeaningSpec`].
#[derive(Clone, Copy, Debug)]
pub struct Meaning<'a> {
    entry: &'a Entry,
    numbers: &'a [f32],
    names: &'a [u32],
}

impl<'a> Meaning<'a> {
    /// The unit, or nothing. A zero byte follows one that is not empty.
    pub fn unit(&self) -> &'a str {
        self.name(self.entry[4])
    }

    /// The lowest and highest number that can be true. Either may be infinite.
    pub fn valid(&self) -> [f32; 2] {
        [f32::from_bits(self.entry[2]), f32::from_bits(self.entry[3])]
    }

    /// The texts that mean "no value" in this column, besides the encoder's.
    pub fn missing(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.list(0, self.entry[5])
    }

    /// The column's other names.
    pub fn aliases(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.list(self.entry[5], self.entry[6])
    }

    /// Which number of a pair it holds: 1 or 2, or else 0.
    pub fn part(&self) -> u32 {
        self.entry[1] & PART
    }

    /// The way in which it may move the risk.
    pub fn direction(&self) -> Option<Direction> {
        match self.entry[1] & (INCREASING | DECREASING) {
            0 => None,
            INCREASING => Some(Direction::Increasing),
            _ => Some(Direction::Decreasing),
        }
    }

    /// The numbers that mean "no value", with NaN for each text that is not one.
    pub fn missing_numbers(&self) -> &'a [f32] {
        let first = self.entry[4] as usize + 1;
        self.numbers.get(first..first + self.entry[5] as usize).unwrap_or_default()
    }

    /// Whether no number is missing or invalid in it.
    #[inline]
    pub(super) fn takes_any_number(&self) -> bool {
        self.entry[5] == 0 && self.valid() == [f32::NEG_INFINITY, f32::INFINITY]
    }

    fn list(&self, skipped: u32, count: u32) -> impl Iterator<Item = &'a str> + use<'a> {
        let (meaning, first) = (*self, self.entry[4] + 1 + skipped);
        (first..first + count).map(move |index| meaning.name(index))
    }

    /// The list was checked when the file was opened, so only this name is looked at.
    #[inline(never)]
    fn name(&self, index: u32) -> &'a str {
        let found = || {
            let (ends, text) = self.names.split_at_checked(self.numbers.len())?;
            let start = ends.get((index as usize).wrapping_sub(1)).map_or(0, |&end| end as usize);
            str::from_utf8(
                cast::<u32, u8>(text)
                    .get(start..(*ends.get(index as usize)? as usize).checked_sub(1)?)?,
            )
            .ok()
        };
        found().unwrap_or_default()
    }
}
