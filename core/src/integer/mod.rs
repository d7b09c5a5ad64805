//! A classifier in whole numbers, for processors that have no floating-point unit.
//!
//! A row of values becomes a short list of rows of 16-bit weights, each with a factor. Their sums fill some
//! *lanes*: one for each hidden unit, or for each score of a linear model, and then the mixture's evidence.
//! Nothing is rounded until a sum is whole, so the order of its terms does not matter.

mod answer;
pub(crate) mod arithmetic;
mod basis;

pub(crate) use answer::Asked;
pub use arithmetic::{BENDS, CERTAIN, ONE};
pub use basis::Basis;

use crate::encode::Encoder;
use crate::error::{Result, well_formed};
use crate::mixture::MAX_COMPONENTS;
use crate::slices::{cast, part};

/// The most classes. Their odds must add up within 31 bits.
pub const MAX_CLASSES: usize = 64;
/// No lane's sum can reach this, so the difference of two fits in 32 bits.
pub const SUM_LIMIT: u32 = 1 << 30;
/// Nor can a score's sum over the units, or its intercept, reach this.
const SCORE_LIMIT: u32 = 1 << 29;

/// [`Header::learner`]: the lanes are the scores.
pub const LINEAR: u32 = 0;
/// A score is the sum over units of `softplus(z + weight) - softplus(z)`.
pub const SOFTPLUS: u32 = 1;
/// A score is the sum over units of `weight * logistic(z)`.
pub const LOGISTIC: u32 = 2;

/// The words that the tables start with. `docs/format.md` describes each.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Header {
    /// [`LINEAR`], [`SOFTPLUS`] or [`LOGISTIC`].
    pub learner: u32,
    /// The lanes of the learner.
    pub units: u32,
    /// One fewer than the classes that it scores. A score is a logit, less that of class 0.
    pub scores: u32,
    /// The mixture's components, or 0.
    pub components: u32,
    /// The lanes of evidence: one for each component, or two if directions are kept.
    pub evidence: u32,
    /// The pieces of the baseline hazard, or 0.
    pub pieces: u32,
    /// The bits that are rounded off each input. With thousands of columns, that leaves a sum room for finer weights.
    pub input_shift: u32,
    /// The bits that are dropped from a unit's sum, which leave it in parts of [`ONE`].
    pub unit_shift: u32,
    /// The same, for evidence.
    pub evidence_shift: u32,
    /// A sum over units is multiplied by this many 32768ths.
    pub scale: u32,
    /// It then drops so many bits.
    pub scale_shift: u32,
    /// A row is unfamiliar if no component has this much evidence.
    pub familiar: i32,
    /// Whether a row with nothing known is unfamiliar.
    pub is_empty_unfamiliar: u32,
    /// The most predictions that a row's blanks are averaged over.
    pub passes: u32,
    /// The largest change of a probability, against the model in floats.
    pub largest_change: f32,
    /// The rows that this was measured on. With 0, they were synthetic.
    pub measured_rows: u32,
}

impl Header {
    /// The factor of an input of 1.
    #[inline]
    pub fn full(&self) -> i32 {
        ONE >> (self.input_shift % 8)
    }
}

const HEADER: usize = size_of::<Header>() / 4;

/// A classifier's tables in whole numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tables<'a> {
    /// Their sizes and scales.
    pub header: Header,
    /// Each lane's sum for a row with no terms.
    pub bias: &'a [i32],
    /// For each score, its weight on each unit. A linear model has none.
    pub score_weights: &'a [i32],
    /// What is added to each score.
    pub intercepts: &'a [i32],
    /// For a row with nothing known, the probability of each class but the first, or the risk by the end of each piece.
    pub empty_chances: &'a [i32],
    /// For each piece, the logarithm of a sixteenth of the event's base, and its slope; then those of what competes.
    pub pieces: &'a [[i32; 4]],
    /// Each column's commonest input, for its [`Basis`].
    pub usual: &'a [u32],
    /// For each input, a row of a weight for each lane.
    pub rows: &'a [i16],
    /// For each column, what it adds to the lanes of evidence when it is unknown.
    pub unknown_rows: &'a [i16],
    /// For each input, its factor in each component.
    pub fills: &'a [i16],
}

impl<'a> Tables<'a> {
    fn parts(&self) -> [&[u8]; 10] {
        [
            cast(core::slice::from_ref(&self.header)),
            cast(self.bias),
            cast(self.score_weights),
            cast(self.intercepts),
            cast(self.empty_chances),
            cast(self.pieces),
            cast(self.usual),
            cast(self.rows),
            cast(self.unknown_rows),
            cast(self.fills),
        ]
    }

    /// The length of the storage that [`Pipeline::with_integers`](crate::Pipeline::with_integers) needs.
    pub fn packed_len(&self) -> usize {
        self.parts().iter().map(|own| own.len()).sum::<usize>().div_ceil(4)
    }

    pub(crate) fn pack<'s>(&self, storage: &'s mut [u32]) -> Result<&'s [u32]> {
        let words = crate::slices::front(storage, self.packed_len())?;
        words.fill(0);
        let bytes = crate::slices::cast_mut::<u32, u8>(words).iter_mut();
        bytes.zip(self.parts().into_iter().flatten()).for_each(|(byte, own)| *byte = *own);
        Ok(words)
    }

    /// The tables in these words, if their lengths agree with the header and the encoder.
    #[inline(never)]
    pub(crate) fn of(words: &'a [u32], encoder: &Encoder<'_>) -> Option<Self> {
        let header: Header = *cast(words).first()?;
        let (inputs, columns) = (encoder.inputs() as u32, encoder.columns() as u32);
        let width = header.units.checked_add(header.evidence)?;
        let mut rest: &[i16] = cast(words.get(HEADER..)?);
        // Each table is so many rows of so many numbers, of two or four bytes.
        let shapes = [
            [width, 2],
            [
                if header.learner == LINEAR { 0 } else { header.units },
                header.scores.checked_mul(2)?,
            ],
            [header.scores, 2],
            [if header.pieces > 0 { header.pieces } else { header.scores }, 2],
            [header.pieces, 8],
            [columns, 2],
            [inputs, width],
            [columns, header.evidence],
            [inputs, header.components],
        ];
        let mut all: [&[i16]; 9] = Default::default();
        for (own, [height, width]) in all.iter_mut().zip(shapes) {
            (*own, rest) = rest.split_at_checked(height.checked_mul(width)? as usize)?;
        }
        (rest.len() < 2).then(|| Self {
            header,
            bias: cast(all[0]),
            score_weights: cast(all[1]),
            intercepts: cast(all[2]),
            empty_chances: cast(all[3]),
            pieces: cast(all[4]),
            usual: cast(all[5]),
            rows: all[6],
            unknown_rows: all[7],
            fills: all[8],
        })
    }

    /// The basis of a column, by its position.
    #[inline]
    pub fn basis(&self, index: usize, column: &crate::encode::Column<'_>) -> Basis {
        Basis::of(column, self.usual.get(index).map_or(0, |&own| own as usize))
    }

    /// One input's weight for each lane.
    #[inline]
    pub fn row(&self, input: usize) -> &'a [i16] {
        part(self.rows, input * self.bias.len(), self.bias.len())
    }

    /// One input's factor in each component.
    #[inline]
    pub fn fills_of(&self, input: usize) -> &'a [i16] {
        let components = self.header.components as usize;
        part(self.fills, input * components, components)
    }

    /// What a column adds to each lane of evidence when it is unknown.
    #[inline]
    pub fn unknown_row(&self, column: usize) -> &'a [i16] {
        let lanes = self.header.evidence as usize;
        part(self.unknown_rows, column * lanes, lanes)
    }

    /// Proves that no step of a prediction can overflow, whatever the row.
    pub(crate) fn check(&self, encoder: &Encoder<'_>) -> Result<()> {
        let own = &self.header;
        let within =
            |numbers: &[i32], limit: u32| numbers.iter().all(|one| one.unsigned_abs() < limit);
        let is_sound = own.learner <= LOGISTIC
            && (1..MAX_CLASSES as u32).contains(&own.scores)
            && (own.learner != LINEAR || own.units == own.scores)
            && own.components <= MAX_COMPONENTS as u32
            && (own.evidence == own.components || own.evidence == 2 * own.components)
            && own.unit_shift.max(own.evidence_shift).max(own.scale_shift) < 31
            && own.scale <= 32768
            && (1..=own.components.max(1)).contains(&own.passes)
            && (0.0..=1.0).contains(&own.largest_change)
            && within(self.intercepts, SCORE_LIMIT)
            && own.input_shift < 8
            && self.empty_chances.iter().all(|&chance| chance as u32 <= CERTAIN)
            && (own.pieces > 0 || self.empty_chances.iter().sum::<i32>() as u32 <= CERTAIN)
            && self.pieces.iter().all(|&[base, slope, other_base, other_slope]| {
                within(&[base, other_base], SCORE_LIMIT)
                    && (slope as u32).max(other_slope as u32) <= 32768
            });
        well_formed(is_sound, "the integer tables are not valid")?;

        // A unit adds at most its weight to a score, or 16 times that where softplus gains four bits.
        let gain = if own.learner == SOFTPLUS { 16 } else { 1 };
        let score_fits = |score| {
            let sizes =
                self.weights_of(score).iter().map(|weight| u64::from(weight.unsigned_abs()));
            gain * sizes.sum::<u64>() < SCORE_LIMIT.into()
        };
        well_formed(
            (0..own.scores as usize).all(score_fits)
                && (0..self.bias.len()).all(|lane| self.reach(encoder, lane) < SUM_LIMIT.into())
                && self.fills_fit(encoder),
            "a sum of the integer tables could overflow",
        )
    }

    /// A score's weight on each unit.
    #[inline]
    pub fn weights_of(&self, score: usize) -> &'a [i32] {
        let units = if self.header.learner == LINEAR { 0 } else { self.header.units as usize };
        part(self.score_weights, score * units, units)
    }

    /// The largest size that a lane's sum can have, at any point of adding its terms.
    #[inline(never)]
    pub fn reach(&self, encoder: &Encoder<'_>, lane: usize) -> u64 {
        let size =
            |row: &[i16], lane: usize| row.get(lane).map_or(0, |own| u32::from(own.unsigned_abs()));
        let of_column = |(index, column): (usize, crate::encode::Column<'_>)| {
            let own = |input| size(self.row(input), lane);
            let known = self.basis(index, &column).reach(Basis::span(&column).map(own));
            let unknown =
                size(self.unknown_row(index), lane.wrapping_sub(self.header.units as usize));
            u64::from(known.saturating_add(column.missing_input().map_or(0, own)).max(unknown))
        };
        let bias = self.bias.get(lane).map_or(0, |own| own.unsigned_abs());
        u64::from(bias)
            + self.header.full() as u64
                * encoder.each_column().enumerate().map(of_column).sum::<u64>()
    }

    fn fills_fit(&self, encoder: &Encoder<'_>) -> bool {
        let column_fits = |(index, column): (usize, crate::encode::Column<'_>)| {
            let (basis, span) = (self.basis(index, &column), Basis::span(&column));
            let fits = |component: usize| {
                let fill = |input| self.fills_of(input).get(component).map_or(0, |&own| own.into());
                basis.allows(self.header.full(), span.clone().map(fill))
            };
            (0..self.header.components as usize).all(fits)
        };
        self.fills.iter().all(|&fill| (0..=self.header.full()).contains(&fill.into()))
            && encoder.each_column().enumerate().all(column_fits)
    }
}
