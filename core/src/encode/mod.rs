//! From raw values to a model's inputs, which all lie in [0, 1].
//!
//! The hosted library fits an encoder. Only this module applies one, in training, on the command
//! line and in firmware alike, so a value cannot be read in two ways.

mod band;
mod build;
mod column;
mod decimal;
mod entries;
mod fraction;
mod labels;
mod mark;
mod meanings;
mod measure;
mod names;
mod record;
pub mod spelling;
mod text;
mod words;

pub use build::{Categories, Coding, ColumnSpec, Level, MatrixSpec, Numbers};
pub use column::{Column, ColumnKind};
pub use entries::AsValue;
pub(crate) use entries::{Entries, GROUP_ROWS, MOST_ENTRIES};
pub use labels::Label;
pub use mark::Suggestion;
pub use meanings::{Direction, Meaning, MeaningSpec};
pub use measure::Measure;
pub use names::Names;

use crate::error::{Result, expect_size, malformed, well_formed};
use crate::slices::{cast, part_mut};
use crate::workspace::Capacity;
use meanings::Meanings;
use record::{HEADER, Header, LEVEL, RECORD, Record};

/// One raw value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// Not recorded.
    Missing,
    /// A measurement, or a category coded as a number. NaN is missing, and infinity is refused.
    Number(f64),
    /// A category in any spelling, several codes with the column's separator between them, a token for
    /// missing, or a [`Measure`].
    Text(&'a str),
    /// A category by its position, from [`Column::find_level`]. It saves looking the name up each time.
    Level(usize),
    /// One category for which [`Column::find_level`] found none. It saves searching again.
    Unseen(&'a str),
    /// Something that the column cannot use, such as a word among numbers. It is flagged as unseen.
    Unreadable,
    /// A number that the caller knows cannot be true. It is read as missing, and flagged as invalid.
    Invalid,
}

/// What was unusual about a value, or about any value of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u32);

impl Flags {
    /// Nothing unusual.
    pub const NONE: Self = Self(0);
    /// A value was missing.
    pub const MISSING: Self = Self(1);
    /// A category or code did not occur in training. It is never read as one that did.
    pub const UNSEEN: Self = Self(2);
    /// A number lay outside the training range, and was read as the nearest end of it.
    pub const OUT_OF_RANGE: Self = Self(4);
    /// A number lay outside the column's valid range, and was read as missing.
    pub const INVALID: Self = Self(8);
    /// Of a classifier's row: none of its values is known. See [`Pipeline::decided`](crate::Pipeline::decided).
    pub const EMPTY: Self = Self(32);

    /// Whether every flag of `other` is set.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The flags as bits.
    pub const fn bits(self) -> u32 {
        self.0
    }
}

impl core::ops::BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// How the values of a matrix reach [0, 1].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scaling {
    /// As they are.
    Unit = 1,
    /// Divided by 255.
    Pixels = 2,
    /// From each column's training range.
    Range = 3,
    /// 1 for anything above zero.
    Presence = 4,
    /// `x / (x + half)`, for numbers with a long tail. It counts from each column's lowest value, and
    /// has no highest.
    Saturating = 5,
    /// The same for counts, each first corrected for its row's depth: the total of its counts.
    Counts = 6,
}

/// On a scale that saturates, a value is wild at so many times the one whose input is one half.
const WILD_HALVES: f32 = 512.0;

impl Scaling {
    /// Whether inputs approach 1 without reaching it.
    pub fn saturates(self) -> bool {
        matches!(self, Self::Saturating | Self::Counts)
    }

    /// The highest number that is not flagged, in a column with this [range](Column::range).
    #[inline]
    pub fn highest(self, [low, high]: [f32; 2]) -> f32 {
        match self {
            Self::Presence => f32::MAX,
            Self::Saturating | Self::Counts => low + WILD_HALVES * (high - low),
            _ => high,
        }
    }
}

/// The one place where values and cut points become `f32`.
#[inline]
pub fn narrow(value: f64) -> f32 {
    // Clamping keeps differences finite, and adding zero removes negative zero.
    (value as f32).clamp(-record::LARGEST, record::LARGEST) + 0.0
}

/// As `slice::is_sorted_by`, which would link a panic path into firmware.
fn is_sorted<T>(items: &[T], in_order: fn(&T, &T) -> bool) -> bool {
    items.iter().zip(items.get(1..).unwrap_or_default()).all(|(a, b)| in_order(a, b))
}

/// A borrowed, checked encoder.
#[derive(Clone, Copy, Debug)]
pub struct Encoder<'a> {
    /// The header's fields that are often read. A model's handle in C has no room for the rest.
    scaling: u8,
    /// Whether it serves a model in whole numbers, whose inputs are whole parts of [`ONE`](crate::integer::ONE).
    pub(crate) is_integer: bool,
    columns: u32,
    inputs: u32,
    tokens: u32,
    /// The header and all after it, as a model file keeps them. [`Encoder::unit`] has none.
    words: &'a [u32],
    /// One for each column of a table.
    records: &'a [[u32; RECORD]],
    /// The columns of a matrix that are used, unless all are.
    kept: &'a [u32],
    numbers: &'a [f32],
    levels: &'a [[u32; LEVEL]],
    /// Missing-value tokens, levels, then column names.
    names: Names<'a>,
    meanings: Meanings<'a>,
    /// A bit for each column whose training numbers had a decimal comma.
    pub(crate) decimal_commas: &'a [u32],
    pub(crate) labels: &'a [u32],
}

impl<'a> Encoder<'a> {
    /// The encoder of a matrix whose `width` values are already in [0, 1].
    pub fn unit(width: usize) -> Result<Self> {
        Capacity::new(width).checked()?;
        Self::checked(Header::unit(width as u32), &[])
    }

    pub(crate) fn from_words(words: &'a [u32]) -> Result<Self> {
        let header = words.first_chunk::<HEADER>().ok_or(malformed("the encoder is cut short"))?;
        Self::checked(Header::from_words(*header), words)
    }

    pub(crate) fn words(&self) -> ([u32; HEADER], &'a [u32]) {
        (self.header().words(), self.words.get(HEADER..).unwrap_or_default())
    }

    fn header(&self) -> Header {
        self.words
            .first_chunk()
            .map_or(Header::unit(self.columns), |words| Header::from_words(*words))
    }

    fn checked(header: Header, words: &'a [u32]) -> Result<Self> {
        let mut rest = words.get(HEADER..).unwrap_or_default();
        let mut take = |count: u32, size: usize| {
            let parts = rest.split_at_checked((count as usize).saturating_mul(size));
            parts
                .inspect(|(_, later)| rest = later)
                .map(|(taken, _)| taken)
                .ok_or(malformed("the encoder is cut short"))
        };
        let records =
            take(if header.scaling == 0 { header.columns } else { 0 }, RECORD)?.as_chunks().0;
        let (kept, numbers, levels) = (
            take(header.kept, 1)?,
            cast(take(header.numbers, 1)?),
            take(header.levels, LEVEL)?.as_chunks().0,
        );
        let encoder = Self {
            scaling: header.scaling.min(255) as u8,
            is_integer: false,
            columns: header.columns,
            inputs: header.inputs,
            tokens: header.tokens,
            words,
            records,
            kept,
            numbers,
            levels,
            names: Names::from_words(header.names as usize, rest)?,
            meanings: Meanings::default(),
            decimal_commas: &[],
            labels: &[],
        };
        encoder.check().map(|()| encoder)
    }

    fn check(&self) -> Result<()> {
        let Header {
            scaling,
            columns,
            inputs,
            levels,
            tokens,
            names,
            image_width,
            image_height,
            ..
        } = self.header();
        well_formed(
            Capacity::new(inputs as usize).checked().is_ok()
                && (1..=Capacity::MAX_INPUTS).contains(&(columns as usize)),
            "the encoder's size is out of range",
        )?;
        well_formed(
            self.numbers.iter().all(|number| number.abs() <= record::LARGEST),
            "a cut point is not finite",
        )?;
        let unnamed = u64::from(tokens) + u64::from(levels);
        well_formed(
            u64::from(names) == unnamed + u64::from(columns)
                || (scaling != 0 && names == 0 && unnamed == 0),
            "names are missing",
        )?;
        let pixels = u64::from(image_width) * u64::from(image_height);
        well_formed(
            pixels == 0 || pixels == u64::from(inputs),
            "the picture's size is not the number of inputs",
        )?;
        if scaling == 0 {
            let total = (0..self.columns())
                .try_fold(0, |first, index| self.column_at(index).check(first))?;
            return well_formed(total == inputs, "the columns do not add up to the inputs");
        }
        well_formed(self.scaling().is_some(), "the scaling is unknown")?;
        let selects = self.kept.len() == inputs as usize
            && is_sorted(self.kept, |a, b| a < b)
            && self.kept.iter().all(|&column| column < columns);
        well_formed(
            selects || (self.kept.is_empty() && inputs == columns),
            "the chosen columns are not valid",
        )?;
        let (ranges, depth) = self.numbers.as_chunks::<2>();
        let ranged =
            ranges.len() == inputs as usize && ranges.iter().all(|[low, high]| low <= high);
        well_formed(
            match self.scaling() {
                Some(Scaling::Range | Scaling::Saturating) => ranged,
                Some(Scaling::Counts) => ranged && matches!(depth, [depth] if *depth > 0.0),
                _ => true,
            },
            "the columns' ranges are not valid",
        )
    }

    /// The number of raw values in a row.
    pub fn columns(&self) -> usize {
        self.columns as usize
    }

    /// The number of inputs that they become.
    pub fn inputs(&self) -> usize {
        self.inputs as usize
    }

    /// How a matrix is scaled, or `None` for a table.
    pub fn scaling(&self) -> Option<Scaling> {
        use Scaling::*;
        [Unit, Pixels, Range, Presence, Saturating, Counts]
            .into_iter()
            .find(|&scaling| scaling as u8 == self.scaling)
    }

    /// The width and height of the picture that the inputs form, if they do.
    pub fn image(&self) -> Option<(usize, usize)> {
        let header = self.header();
        let (width, height) = (header.image_width as usize, header.image_height as usize);
        (width * height != 0).then_some((width, height))
    }

    /// Whether the columns have names. Those of a table always do.
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// The texts that stand for a missing value, in any letter case.
    pub fn missing_tokens(&self) -> Names<'a> {
        self.names.slice(0, self.tokens as usize)
    }

    /// A column by position.
    pub fn column(&self, index: usize) -> Option<Column<'_>> {
        (index < self.columns()).then(|| self.column_at(index))
    }

    /// Every column, in order.
    #[inline]
    pub fn each_column(&self) -> impl Iterator<Item = Column<'_>> {
        (0..self.columns()).map(|index| self.column_at(index))
    }

    /// Whether it serves a model in whole numbers, and so rounds each input to 12 bits.
    #[inline(always)]
    pub fn is_integer(&self) -> bool {
        !crate::IS_LEAN && self.is_integer
    }

    /// The position of the column with this name or alias, or else of the only one whose name differs
    /// from it just in case, punctuation or spacing.
    pub fn find_column(&self, name: &str) -> Option<usize> {
        let (names, mut all) = (self.column_names(), 0..self.columns());
        let is_alias = |&at: &usize| {
            self.meanings.of(at).aliases().any(|alias| spelling::same_name(alias, name))
        };
        names
            .iter()
            .position(|own| own == name)
            .or_else(|| text::only(names, &|own| spelling::same_name(own, name)))
            .or_else(|| all.find(is_alias).filter(|_| all.find(is_alias).is_none()))
    }

    /// Whether its file has the section of meanings. A model without it reads no units and no
    /// spreadsheet errors, and must keep those answers.
    fn has_meanings(&self) -> bool {
        !self.meanings.0.is_empty()
    }

    /// The length of the storage that [`Encoder::with_meanings`] needs.
    pub fn packed_meanings_len(specs: &[MeaningSpec<'_>]) -> usize {
        Meanings::packed_len(specs)
    }

    /// Adds what the columns mean, by rising position, packed in `storage`.
    pub fn with_meanings(self, specs: &[MeaningSpec<'_>], storage: &'a mut [u32]) -> Result<Self> {
        self.with_meaning_words(Meanings::pack(specs, storage)?)
    }

    pub(crate) fn with_meaning_words(self, words: &'a [u32]) -> Result<Self> {
        let meanings = Meanings(words);
        meanings.check(self.columns())?;
        Ok(Self { meanings, ..self })
    }

    /// Records which columns had a decimal comma in training: column `i` has bit `i % 32` of word
    /// `i / 32`. Those past the last word had a point.
    pub fn with_decimal_commas(self, decimal_commas: &'a [u32]) -> Self {
        Self { decimal_commas, ..self }
    }

    /// The section of meanings, and whether a reader that skipped it could answer differently.
    pub(crate) fn meaning_words(&self) -> (&'a [u32], bool) {
        let has_curve = self.records.iter().any(|record| Record(record).kind() == record::CURVE);
        (self.meanings.0, self.meanings.has_entries() || has_curve)
    }

    /// Encodes one row, given as a value for each column, and returns what was unusual in it.
    /// After an error, `inputs` holds nothing useful.
    #[inline]
    pub fn encode<'v>(
        &self,
        values: impl ExactSizeIterator<Item = Value<'v>>,
        inputs: &mut [f32],
    ) -> Result<Flags> {
        self.encode_each(values, inputs, |_, _, _| ())
    }

    /// As [`Encoder::encode`], and calls `after` with each column and its flags once it is encoded.
    #[inline]
    pub(crate) fn encode_each<'v>(
        &self,
        values: impl ExactSizeIterator<Item = Value<'v>>,
        inputs: &mut [f32],
        mut after: impl FnMut(usize, Flags, &mut [f32]),
    ) -> Result<Flags> {
        expect_size("values", self.columns(), values.len())?;
        expect_size("inputs", self.inputs(), inputs.len())?;
        inputs.fill(0.0);
        let mut flags = Flags::NONE;
        for (index, value) in values.take(self.columns()).enumerate() {
            let own = self
                .column_at(index)
                .encode(value, |input, value| part_mut(inputs, input, 1).fill(value))?;
            after(index, own, inputs);
            flags |= own;
        }
        self.correct_depth(inputs, &|input| input);
        Ok(flags)
    }

    /// For [`Scaling::Counts`], the depth that rows are corrected to.
    #[inline]
    pub fn usual_depth(&self) -> Option<f32> {
        self.numbers.last().copied().filter(|_| self.scaling == Scaling::Counts as u8)
    }

    /// Ends a row that was encoded a column at a time. For [`Scaling::Counts`], its `values` are
    /// still counts, and become inputs here. `input_at` says which input each one is.
    #[inline(never)]
    pub fn correct_depth(&self, values: &mut [f32], input_at: &dyn Fn(usize) -> usize) {
        let Some(usual) = self.usual_depth() else { return };
        let depth = values.iter().fold(0.0, |sum, count| sum + count) / usual;
        for (position, count) in values.iter_mut().enumerate().filter(|(_, count)| **count > 0.0) {
            let half = crate::slices::at(self.numbers, 2 * input_at(position) + 1);
            // `max` makes 0 of NaN, which only absurd counts could give.
            *count /= *count + (depth * half).max(0.0);
        }
    }

    /// The inputs of a column that exists.
    pub(crate) fn inputs_of(&self, index: usize) -> core::ops::Range<usize> {
        self.column_at(index).inputs()
    }

    #[inline]
    fn column_at(&self, index: usize) -> Column<'_> {
        Column { encoder: self, index, record: self.records.get(index).map(Record) }
    }

    fn column_names(&self) -> Names<'a> {
        let first = self.tokens as usize + self.levels.len();
        self.names.slice(first, self.names.len() - first)
    }
}
