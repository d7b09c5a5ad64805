//! Packing a fitted description into an encoder.

use super::record::{
    BINS, CATEGORY, CURVE, HEADER, Header, LEVEL, NO_INPUT, POOLED, RAMPS, RECORD, WORDS,
};
use super::{Encoder, Names, Scaling};
use crate::error::{Error, Result};
use crate::slices::{cast, front};

/// How a column of numbers is encoded.
#[derive(Clone, Copy, Debug)]
pub struct Numbers<'a> {
    /// The ends of the ramps, or the cuts between the bins, rising.
    pub knots: &'a [f32],
    /// The lowest and highest value seen in training.
    pub range: [f32; 2],
    /// The value within the range that stands in for a missing one.
    pub fill: f32,
}

/// A category that was seen in training.
#[derive(Clone, Copy, Debug)]
pub struct Level<'a> {
    /// Its text.
    pub name: &'a str,
    /// The number that also stands for it, if any.
    pub number: Option<f32>,
    /// Its input, counted within the column. Rare levels share one or have none.
    pub input: Option<u32>,
}

/// How a column of categories or codes is encoded.
#[derive(Clone, Copy, Debug)]
pub struct Categories<'a> {
    /// The levels, in byte order.
    pub levels: &'a [Level<'a>],
    /// Starts of codes that set an input too, in byte order.
    pub prefixes: &'a [Level<'a>],
    /// The characters in a prefix.
    pub prefix_length: u32,
    /// What lies between the codes of a cell that has several.
    pub separator: Option<char>,
}

/// How a column of a table is encoded. See [`ColumnKind`](super::ColumnKind).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Coding<'a> {
    /// A ramp between each pair of knots.
    Ramps(Numbers<'a>),
    /// An input for each interval.
    Bins(Numbers<'a>),
    /// Inputs for categories.
    Category(Categories<'a>),
    /// As a category, but this input, which comes after all others, is also set by any value that is none of the levels.
    Pooled(Categories<'a>, u32),
    /// An input for each word of a vocabulary in byte order.
    Words(&'a [Level<'a>]),
    /// One input, with a height for each knot.
    Curve(Numbers<'a>, &'a [f32]),
}

/// A column of a table.
#[derive(Clone, Copy, Debug)]
pub struct ColumnSpec<'a> {
    /// Its name.
    pub name: &'a str,
    /// How its values are encoded.
    pub coding: Coding<'a>,
    /// Whether it has an input that says the value is missing.
    pub missing_input: bool,
}

/// The encoding of a matrix.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MatrixSpec<'a> {
    /// The number of columns.
    pub columns: usize,
    /// How values reach [0, 1].
    pub scaling: Scaling,
    /// The columns to use, rising. Empty means all.
    pub kept: &'a [u32],
    /// For [`Scaling::Range`], the lowest and highest value of each column in use. For a scale that
    /// saturates, the lowest and the one whose input is one half.
    pub ranges: &'a [[f32; 2]],
    /// For [`Scaling::Counts`], the depth that rows are corrected to.
    pub depth: Option<f32>,
    /// A name for each column, or none.
    pub names: &'a [&'a str],
    /// The width and height of the picture that the inputs form.
    pub image: Option<(usize, usize)>,
}

impl MatrixSpec<'_> {
    /// Every column, with no names, ranges or picture size.
    pub fn new(columns: usize, scaling: Scaling) -> Self {
        Self { columns, scaling, kept: &[], ranges: &[], depth: None, names: &[], image: None }
    }
}

impl<'a> ColumnSpec<'a> {
    fn knots(&self) -> &'a [f32] {
        match self.coding {
            Coding::Ramps(numbers) | Coding::Bins(numbers) | Coding::Curve(numbers, _) => {
                numbers.knots
            }
            _ => &[],
        }
    }

    /// Its part of the pool of numbers: the knots, then a curve's heights.
    fn numbers(&self) -> [&'a [f32]; 2] {
        [self.knots(), if let Coding::Curve(_, heights) = self.coding { heights } else { &[] }]
    }

    fn number_count(&self) -> usize {
        self.numbers().iter().map(|part| part.len()).sum()
    }

    /// The levels, then the prefixes.
    fn levels(&self) -> impl Iterator<Item = &'a Level<'a>> + Clone + use<'a> {
        let (levels, prefixes): (&[Level<'_>], &[Level<'_>]) = match self.coding {
            Coding::Category(categories) | Coding::Pooled(categories, _) => {
                (categories.levels, categories.prefixes)
            }
            Coding::Words(words) => (words, &[]),
            _ => (&[], &[]),
        };
        levels.iter().chain(prefixes)
    }

    fn record(&self, header: &Header) -> [u32; RECORD] {
        let knots = self.knots().len() as u32;
        let level_inputs = self
            .levels()
            .filter_map(|level| level.input)
            .max()
            .map_or(0, |last| last.saturating_add(1));
        let numeric = |numbers: Numbers<'_>| {
            [
                header.numbers,
                knots,
                numbers.range[0].to_bits(),
                numbers.range[1].to_bits(),
                numbers.fill.to_bits(),
            ]
        };
        let categorical = |own: Categories<'_>| {
            [
                header.levels,
                own.levels.len() as u32,
                own.prefixes.len() as u32,
                own.prefix_length,
                own.separator.map_or(0, u32::from),
            ]
        };
        let (kind, inputs, [a, b, c, d, e]) = match self.coding {
            Coding::Ramps(numbers) => (RAMPS, knots.saturating_sub(1), numeric(numbers)),
            Coding::Bins(numbers) => (BINS, knots + 1, numeric(numbers)),
            Coding::Curve(numbers, _) => (CURVE, 1, numeric(numbers)),
            Coding::Category(own) => (CATEGORY, level_inputs, categorical(own)),
            Coding::Pooled(own, pool) => (POOLED, pool.saturating_add(1), categorical(own)),
            Coding::Words(words) => {
                (WORDS, level_inputs, [header.levels, words.len() as u32, 0, 0, u32::from(' ')])
            }
        };
        [kind, header.inputs, inputs, self.missing_input.into(), a, b, c, d, e]
    }
}

fn table_names<'a>(
    columns: &'a [ColumnSpec<'a>],
    missing_tokens: &'a [&'a str],
) -> impl Iterator<Item = &'a str> + Clone {
    let levels = columns.iter().flat_map(ColumnSpec::levels).map(|level| level.name);
    missing_tokens.iter().copied().chain(levels).chain(columns.iter().map(|column| column.name))
}

/// Writes `words` at the front of `rest`, and moves past them.
fn put(rest: &mut &mut [u32], words: &[u32]) {
    rest.split_off_mut(..words.len()).unwrap_or_default().copy_from_slice(words);
}

fn count(length: usize) -> Result<u32> {
    u32::try_from(length).map_err(|_| Error::TooLarge)
}

impl<'a> Encoder<'a> {
    /// The length of the storage that [`Encoder::pack_table`] needs.
    pub fn packed_table_len(columns: &[ColumnSpec<'_>], missing_tokens: &[&str]) -> usize {
        let pools: usize = columns
            .iter()
            .map(|column| RECORD + column.number_count() + LEVEL * column.levels().count())
            .sum();
        HEADER + pools + Names::packed_len(table_names(columns, missing_tokens))
    }

    /// Builds the encoder of a table in `storage`.
    pub fn pack_table(
        columns: &[ColumnSpec<'_>],
        missing_tokens: &[&str],
        storage: &'a mut [u32],
    ) -> Result<Self> {
        let needed = Self::packed_table_len(columns, missing_tokens);
        count(needed)?;
        let storage = front(storage, needed)?;
        let mut header = Header {
            columns: columns.len() as u32,
            tokens: missing_tokens.len() as u32,
            ..Header::default()
        };
        let mut rest = &mut storage[HEADER..];
        for column in columns {
            let record = column.record(&header);
            put(&mut rest, &record);
            header.inputs = header.inputs.saturating_add(record[2]).saturating_add(record[3]);
            header.numbers += column.number_count() as u32;
            header.levels += column.levels().count() as u32;
        }
        columns.iter().flat_map(ColumnSpec::numbers).for_each(|part| put(&mut rest, cast(part)));
        for level in columns.iter().flat_map(ColumnSpec::levels) {
            put(
                &mut rest,
                &[level.input.unwrap_or(NO_INPUT), level.number.unwrap_or(f32::NAN).to_bits()],
            );
        }
        header.names = Names::pack(table_names(columns, missing_tokens), rest)?.len() as u32;
        storage[..HEADER].copy_from_slice(&header.words());
        Self::from_words(storage)
    }

    /// The length of the storage that [`Encoder::pack_matrix`] needs.
    pub fn packed_matrix_len(spec: &MatrixSpec<'_>) -> usize {
        HEADER
            + spec.kept.len()
            + 2 * spec.ranges.len()
            + spec.depth.as_slice().len()
            + Names::packed_len(spec.names.iter().copied())
    }

    /// Builds the encoder of a matrix in `storage`.
    pub fn pack_matrix(spec: &MatrixSpec<'_>, storage: &'a mut [u32]) -> Result<Self> {
        let needed = Self::packed_matrix_len(spec);
        count(needed)?;
        let storage = front(storage, needed)?;
        let (columns, kept, (width, height)) =
            (count(spec.columns)?, spec.kept.len() as u32, spec.image.unwrap_or_default());
        let header = Header {
            scaling: spec.scaling as u32,
            columns,
            inputs: if kept == 0 { columns } else { kept },
            kept,
            numbers: (2 * spec.ranges.len() + spec.depth.as_slice().len()) as u32,
            names: spec.names.len() as u32,
            image_width: count(width)?,
            image_height: count(height)?,
            ..Header::default()
        };
        let mut rest = &mut *storage;
        for words in [&header.words(), spec.kept, cast(spec.ranges), cast(spec.depth.as_slice())] {
            put(&mut rest, words);
        }
        Names::pack(spec.names.iter().copied(), rest)?;
        Self::from_words(storage)
    }
}
