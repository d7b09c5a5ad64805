//! Where each field of an encoder lies among its words.

use super::Flags;

/// No value or cut point is larger, so that the difference of two is finite.
pub(super) const LARGEST: f32 = 1e37;

pub(super) const HEADER: usize = 10;

/// The counts that divide an encoder's words.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Header {
    /// A `Scaling`, or 0 for a table.
    pub(super) scaling: u32,
    pub(super) columns: u32,
    pub(super) inputs: u32,
    pub(super) kept: u32,
    pub(super) numbers: u32,
    pub(super) levels: u32,
    pub(super) tokens: u32,
    pub(super) names: u32,
    pub(super) image_width: u32,
    pub(super) image_height: u32,
}

impl Header {
    /// That of a matrix whose values are already in [0, 1].
    pub(super) fn unit(width: u32) -> Self {
        Self {
            scaling: super::Scaling::Unit as u32,
            columns: width,
            inputs: width,
            ..Self::default()
        }
    }

    pub(super) fn from_words(words: [u32; HEADER]) -> Self {
        let [
            scaling,
            columns,
            inputs,
            kept,
            numbers,
            levels,
            tokens,
            names,
            image_width,
            image_height,
        ] = words;
        Self {
            scaling,
            columns,
            inputs,
            kept,
            numbers,
            levels,
            tokens,
            names,
            image_width,
            image_height,
        }
    }

    pub(super) fn words(self) -> [u32; HEADER] {
        [
            self.scaling,
            self.columns,
            self.inputs,
            self.kept,
            self.numbers,
            self.levels,
            self.tokens,
            self.names,
            self.image_width,
            self.image_height,
        ]
    }
}

/// The words in a level: its input within the column (or `NO_INPUT`), then the bits of the number
/// that also stands for it (or of NaN).
pub(super) const LEVEL: usize = 2;
pub(super) const NO_INPUT: u32 = u32::MAX;

pub(super) const RECORD: usize = 9;

pub(super) const RAMPS: u32 = 0;
pub(super) const BINS: u32 = 1;
pub(super) const CATEGORY: u32 = 2;
pub(super) const WORDS: u32 = 3;
pub(super) const CURVE: u32 = 4;
/// A category whose last input is set by every value that is none of its levels.
pub(super) const POOLED: u32 = 5;

/// One column of a table.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record<'a>(pub(super) &'a [u32; RECORD]);

impl Record<'_> {
    #[inline]
    pub(super) fn kind(self) -> u32 {
        self.0[0]
    }

    #[inline]
    pub(super) fn holds_numbers(self) -> bool {
        !matches!(self.kind(), CATEGORY | WORDS | POOLED)
    }

    #[inline]
    pub(super) fn first_input(self) -> usize {
        self.0[1] as usize
    }

    /// The column's inputs, without its missing-value indicator, which follows them.
    #[inline]
    pub(super) fn value_inputs(self) -> usize {
        self.0[2] as usize
    }

    #[inline]
    pub(super) fn has_indicator(self) -> bool {
        self.0[3] != 0
    }

    /// Where the column's knots start in `Encoder::numbers`, or its levels in `Encoder::levels`,
    /// and how many there are.
    #[inline]
    pub(super) fn pool(self) -> (usize, usize) {
        (self.0[4] as usize, self.0[5] as usize)
    }

    /// For numbers: the lowest and highest seen, and the stand-in for a missing one.
    #[inline]
    pub(super) fn low_high_fill(self) -> [f32; 3] {
        [f32::from_bits(self.0[6]), f32::from_bits(self.0[7]), f32::from_bits(self.0[8])]
    }

    /// For numbers: whether this one is outside those seen.
    #[inline]
    pub(super) fn flag_range(self, number: f32) -> Flags {
        let [low, high, _] = self.low_high_fill();
        if (number < low) | (number > high) { Flags::OUT_OF_RANGE } else { Flags::NONE }
    }

    /// For categories: how many prefixes follow the levels in the pool.
    #[inline]
    pub(super) fn prefixes(self) -> usize {
        self.0[6] as usize
    }

    #[inline]
    pub(super) fn prefix_length(self) -> usize {
        self.0[7] as usize
    }

    pub(super) fn separator(self) -> Option<char> {
        char::from_u32(self.0[8]).filter(|&separator| separator != '\0')
    }
}
