//! Whether a column of new rows has shifted from the training rows, from running sums.

use crate::encode::{Column, ColumnKind, Flags, Scaling, Value, narrow};
use crate::error::{Result, expect_size};
use crate::format::{ColumnSummary, Model};

/// A column has shifted when the chance that a new value exceeds an old one is this far from a
/// half. For a bell curve, that is three quarters of a standard deviation.
const RANK_GAP: f64 = 0.2;
/// The same for the share of a level, or of the values past a cut point.
const SHARE_GAP: f64 = 0.3;
/// The same for the share of values that are missing, or outside what training held.
const ODD_GAP: f64 = 0.25;
/// At most this share of samples like the training rows have a shifted column by chance.
const FALSE_ALARMS: f64 = 0.001;
/// Fewer slices of the training values give too coarse a rank.
const LEAST_SLICES: usize = 4;
/// Results get shared, so the values of fewer patients than this are not described.
const LEAST_VALUES: f64 = 5.0;

/// The running sums of one column. All zeros is an empty tally.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    rows: f64,
    values: f64,
    outside: f64,
    /// Of the numbers: their running mean, their squares about it, and their ranks in training.
    mean: f64,
    squares: f64,
    ranks: f64,
}

/// The running sum of one input, which a tally needs for each of its column's. All zeros is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct InputSum {
    sum: f64,
    /// Its height in the value that is being added.
    height: f32,
}

/// What a model knows of one column's training values.
#[derive(Clone, Copy, Debug)]
pub struct Baseline<'a> {
    /// The column.
    pub column: Column<'a>,
    /// The training rows, or infinity if the model has no summary of them.
    pub rows: f64,
    /// The training means of all the model's inputs.
    means: &'a [f32],
    summary: Option<ColumnSummary<'a>>,
    /// The columns that are watched together.
    columns: usize,
}

/// How a column differs from its training rows. What is not known is `None`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shift {
    /// The rows that were added.
    pub rows: f64,
    /// The share of them with no usable value.
    pub missing: f64,
    /// The same in training.
    pub training_missing: Option<f64>,
    /// The share of its values outside the training range, or with a level that training lacked.
    pub outside: Option<f64>,
    /// The mean and standard deviation of its numbers.
    pub moments: Option<[f64; 2]>,
    /// The mean in training.
    pub training_mean: Option<f32>,
    /// The standard deviation in training.
    pub training_sd: Option<f32>,
    /// The chance that one of its numbers exceeds one from training: a half if they are alike.
    pub above_training: Option<f64>,
    /// Where there is no such rank: the input whose mean has moved most, that mean, and its mean in training.
    pub moved: Option<(usize, f64, f64)>,
    /// If its values differ widely and beyond chance, by how much, from 0 to 1.
    pub of_values: Option<f64>,
    /// Whether so many of them are `outside`.
    pub is_outside: bool,
    /// Whether the share that is missing differs so.
    pub of_missing: bool,
}

impl Model<'_> {
    /// The baseline of each column. Pictures, counts and texts have no columns to compare, and give none.
    pub fn baselines(&self) -> impl Iterator<Item = Baseline<'_>> {
        let (pipeline, encoder) = (self.pipeline(), self.pipeline().encoder());
        let all = move || encoder.each_column();
        let is_comparable = match encoder.scaling() {
            None => all().all(|column| column.kind() != ColumnKind::Words),
            Some(scaling) => scaling == Scaling::Range,
        };
        let summary = self.summary().filter(|own| own.rows > 0);
        let rows = summary.map_or(f64::INFINITY, |own| own.rows.into());
        let mut summaries = summary.into_iter().flat_map(|own| own.columns());
        all().take_while(move |_| is_comparable).map(move |column| Baseline {
            column,
            rows,
            means: pipeline.input_means(),
            summary: summaries.next(),
            columns: encoder.columns(),
        })
    }
}

impl Baseline<'_> {
    /// Adds a value that so many `rows` have. `sums` has one for each of the column's inputs.
    pub fn add(
        &self,
        tally: &mut Tally,
        sums: &mut [InputSum],
        value: Value<'_>,
        rows: f64,
    ) -> Result<()> {
        let (column, first) = (&self.column, self.column.inputs().start);
        expect_size("sums", column.inputs().len(), sums.len())?;
        let flags = column.encode(value, |_, _| ())?;
        tally.rows += rows;
        if column.is_blank(flags) {
            return Ok(());
        }
        tally.values += rows;
        tally.outside += rows * f64::from(flags != Flags::NONE);
        let read = match value {
            _ if column.range().is_none() => None,
            Value::Text(text) => column.read_number(crate::encode::spelling::trimmed(text)),
            _ => Some(value),
        };
        if let Some(Value::Number(number)) = read {
            let number = narrow(number);
            let step = f64::from(number) - tally.mean;
            tally.mean += step * rows / tally.values;
            tally.squares += rows * step * (f64::from(number) - tally.mean);
            let halves = |&at: &f32| u32::from(at < number) + u32::from(at <= number);
            tally.ranks += rows * f64::from(self.slices().iter().map(halves).sum::<u32>()) / 2.0;
        }
        if self.slices().len() < LEAST_SLICES {
            // Two codes may set one input. The second pass takes each height only once.
            column.encode(value, |input, height| sums[input - first].height = height)?;
            column.encode(value, |input, _| {
                let own = &mut sums[input - first];
                own.sum += rows * f64::from(core::mem::take(&mut own.height));
            })?;
        }
        Ok(())
    }

    /// Sets a column's sums beside its training rows.
    pub fn compare(&self, tally: &Tally, sums: &[InputSum]) -> Shift {
        let (has_values, slices) = (tally.values >= LEAST_VALUES, self.slices().len());
        let has_numbers = has_values && self.column.range().is_some();
        let moments = self.summary.and_then(|own| own.moments);
        let inputs = self.column.inputs().zip(sums);
        let moved = (inputs.filter(|&(input, _)| Some(input) != self.column.missing_input()))
            .take_while(|_| has_values && slices < LEAST_SLICES)
            .filter_map(|(input, own)| Some((input, own.sum / tally.values, self.mean_of(input)?)))
            .max_by(|a, b| (a.1 - a.2).abs().total_cmp(&(b.1 - b.2).abs()));
        let counted = self.summary.map(|own| 1.0 - f64::from(own.values) / self.rows);
        let shift = Shift {
            rows: tally.rows,
            missing: (tally.rows - tally.values) / tally.rows.max(1.0),
            training_missing: counted.or(self.blank_share()),
            outside: has_values.then(|| tally.outside / tally.values),
            moments: has_numbers
                .then(|| [tally.mean, libm::sqrt(tally.squares / (tally.values - 1.0))]),
            training_mean: moments.map(|[mean, _]| mean).or_else(|| self.mean_of_ramps()),
            training_sd: moments.map(|[_, sd]| sd),
            above_training: (has_numbers && slices >= LEAST_SLICES)
                .then(|| tally.ranks / (tally.values * slices as f64)),
            moved,
            of_values: None,
            is_outside: false,
            of_missing: false,
        };
        if self.column.inputs().is_empty() { shift } else { self.judged(shift, tally) }
    }

    fn judged(&self, shift: Shift, tally: &Tally) -> Shift {
        // The square of a z that a normal error passes this seldom in any of the columns.
        let limit = 2.0 * libm::log(self.columns as f64 / FALSE_ALARMS);
        let is_clear = |gap: f64, least: f64, variance: f64, [new, old]: [f64; 2]| {
            gap.abs() >= least && gap * gap > limit * variance * (1.0 / new + 1.0 / old)
        };
        // The variance halfway between the two shares, which is never small for a wide gap.
        let differ = |new: f64, old: f64, least: f64, rows: [f64; 2]| {
            is_clear(new - old, least, new.midpoint(old) * (1.0 - new.midpoint(old)), rows)
        };
        let values = [tally.values, self.rows * (1.0 - shift.training_missing.unwrap_or(0.0))];
        // The training rows that had a rare level would count as outside too.
        let pooled = self.column.pool_input().and_then(|input| self.means.get(input));
        let pooled = pooled.map_or(0.0, |&mean| f64::from(mean));
        let outside =
            shift.outside.filter(|&own| own > pooled && differ(own, pooled, ODD_GAP, values));
        let ranked = (shift.above_training.map(|above| (above - 0.5).abs()))
            .filter(|&gap| is_clear(gap, RANK_GAP, 1.0 / 12.0, values));
        let moved = shift.moved.filter(|&(_, new, old)| differ(new, old, SHARE_GAP, values));
        let sizes = [outside, ranked.map(|gap| 2.0 * gap), moved.map(|own| (own.1 - own.2).abs())];
        Shift {
            of_values: sizes.into_iter().flatten().reduce(f64::max),
            is_outside: outside.is_some(),
            of_missing: (shift.training_missing)
                .is_some_and(|old| differ(shift.missing, old, ODD_GAP, [tally.rows, self.rows])),
            ..shift
        }
    }

    fn slices(&self) -> &[f32] {
        self.summary.map_or(&[], |own| own.slices)
    }

    /// A column has an input for being missing only if it ever was in training.
    fn blank_share(&self) -> Option<f64> {
        let input = self.column.missing_input();
        input.map_or(Some(0.0), |at| self.means.get(at).copied().map(f64::from))
    }

    /// An input's mean over the training rows that had a value. The stored mean includes the blank
    /// rows, encoded as the stand-in.
    fn mean_of(&self, input: usize) -> Option<f64> {
        let (blank, mut stand_in) = (self.blank_share().filter(|&share| share < 1.0)?, 0.0);
        let find = |own, height| stand_in = if own == input { height } else { stand_in };
        self.column.encode(Value::Missing, find).ok()?;
        let sum = f64::from(*self.means.get(input)?) - blank * f64::from(stand_in);
        Some((sum / (1.0 - blank)).clamp(0.0, 1.0))
    }

    /// Ramps that span a column's range add up to its value, so their means give its mean.
    fn mean_of_ramps(&self) -> Option<f32> {
        let column = &self.column;
        let range = column.range().filter(|_| column.kind() == ColumnKind::Ramps)?;
        let knots = if column.knots().is_empty() { &range } else { column.knots() };
        ([*knots.first()?, *knots.last()?] == range).then_some(())?;
        let rise =
            |(ends, input): (&[f32], _)| Some(f64::from(ends[1] - ends[0]) * self.mean_of(input)?);
        let rises: Option<f64> = knots.windows(2).zip(column.inputs()).map(rise).sum();
        Some((f64::from(range[0]) + rises?) as f32)
    }
}
