//! How each column of a file differs from the model's training rows.

use nrbm_core::encode::{Column, ColumnKind, Flags, Scaling, Value};
use serde::Serialize;

use super::blanks::can_be_blank;
use super::inputs::columns;
use super::summary::{ColumnFacts, TrainingSummary};
use super::{Binding, Model, Predictions, short};
use crate::base::{LEAST_PATIENTS, Message, Result, Runtime, list, message, quote, rounded, share};
use crate::dataset::Dataset;

/// A column has shifted when the chance that a new value exceeds an old one is this far from a
/// half. For a bell curve, that is three quarters of a standard deviation.
const RANK_GAP: f64 = 0.2;
/// The same for the share of a level, or of the values past a cut point.
const SHARE_GAP: f64 = 0.3;
/// The same for the share of values that are missing, or outside what training held.
const ODD_GAP: f64 = 0.25;
/// At most this share of files like the training rows get a warning by chance.
const FALSE_ALARMS: f64 = 0.001;
/// Fewer slices of the training values give too coarse a rank.
const LEAST_SLICES: usize = 4;
/// The columns that get a warning each.
const MOST_WARNED: usize = 8;
/// A matrix has no distinct cells to count, so evenly spaced rows stand for it.
const MOST_MATRIX_ROWS: usize = 2000;

/// How one of a model's columns differs from its training rows. What the model does not hold is `None`.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ColumnShift {
    /// The column's name.
    pub column: String,
    /// Whether its values, or how often they are missing, differ widely and beyond chance.
    pub shifted: bool,
    /// The share of rows with no usable value.
    pub missing: f64,
    /// The same in training.
    pub training_missing: Option<f64>,
    /// The share of its values outside the training range, or with a level that training lacked.
    pub outside: Option<f64>,
    /// The lowest and highest number in training.
    pub training_range: Option<[f64; 2]>,
    /// The mean of its numbers.
    pub mean: Option<f64>,
    /// Their standard deviation.
    pub sd: Option<f64>,
    /// The mean in training.
    pub training_mean: Option<f64>,
    /// The standard deviation in training.
    pub training_sd: Option<f64>,
    /// The difference of the means, over the root of the mean of the two variances.
    pub standardised_difference: Option<f64>,
    /// The chance that one of its numbers exceeds one from training: a half if they are alike.
    pub above_training: Option<f64>,
    /// Where there is no such rank, the input whose mean has moved most, such as `ward = B`.
    pub input: Option<String>,
    /// That input's mean over the rows with a value. For a level, it is its share.
    pub input_mean: Option<f64>,
    /// The same in training.
    pub training_input_mean: Option<f64>,
    #[serde(skip)]
    warning: Option<(f64, Message)>,
}

#[derive(Clone, Debug, Default)]
struct Sums {
    rows: f64,
    values: f64,
    outside: f64,
    /// Of the numbers: their running mean, their squares about it, and their ranks in training.
    mean: f64,
    squares: f64,
    ranks: f64,
    inputs: Vec<f64>,
}

/// Gathers a file's columns, a block at a time, to set them beside a model's training rows.
///
/// Pictures, counts of words and texts have no columns to compare.
#[derive(Debug)]
pub struct ShiftTally<'m> {
    model: &'m Model,
    summary: TrainingSummary,
    sums: Vec<Sums>,
}

impl<'m> ShiftTally<'m> {
    /// An empty tally.
    pub fn new(model: &'m Model) -> Self {
        Self { model, summary: model.summary().unwrap_or_default(), sums: Vec::new() }
    }

    /// As [`Model::predict`], and counts the rows. Their cells are read once for both.
    pub fn predict(
        &mut self,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<Predictions> {
        let (model, encoder) = (self.model, self.model.pipeline().encoder());
        let binding = model.classes().and_then(|_| model.bind(data, rows))?;
        let spaced = rows.iter().copied().step_by(rows.len() / MOST_MATRIX_ROWS + 1);
        if can_be_blank(encoder) {
            self.add(&binding, rows, runtime)?;
        } else if encoder.scaling() == Some(Scaling::Range) {
            self.add(&binding, &Vec::from_iter(spaced), runtime)?;
        }
        model.predict_bound(&binding, rows, runtime)
    }

    fn add(&mut self, binding: &Binding<'_, '_>, rows: &[u32], runtime: &Runtime) -> Result<()> {
        if binding.observe(0, &[])?.is_none() {
            return Ok(());
        }
        self.sums.resize(self.model.pipeline().encoder().columns(), Sums::default());
        let add = |(index, sums): (usize, &mut Sums), _: &Runtime| {
            let Some(seen) = binding.observe(index, rows)? else { return Ok(()) };
            let slices = self.summary.columns.get(index).map_or(&[][..], |facts| &facts.slices);
            sums.rows += rows.len() as f64;
            for cell in seen.cells.iter().filter(|cell| cell.rows > 0 && !cell.is_missing) {
                let rows = cell.rows as f64;
                sums.values += rows;
                sums.outside += rows * f64::from(cell.flags != Flags::NONE);
                let Some(number) = cell.number else { continue };
                let step = f64::from(number) - sums.mean;
                sums.mean += step * rows / sums.values;
                sums.squares += rows * step * (f64::from(number) - sums.mean);
                let halves =
                    slices.iter().map(|&at| u32::from(at < number) + u32::from(at <= number));
                sums.ranks += rows * f64::from(halves.sum::<u32>()) / 2.0;
            }
            if slices.len() < LEAST_SLICES {
                let inputs = seen.input_sums()?;
                sums.inputs.resize(inputs.len(), 0.0);
                sums.inputs.iter_mut().zip(inputs).for_each(|(sum, own)| *sum += own);
            }
            Ok(())
        };
        runtime.map(self.sums.iter_mut().enumerate(), add).map(drop)
    }

    /// One entry for each column that the model uses.
    pub fn columns(&self) -> Vec<ColumnShift> {
        if self.sums.is_empty() {
            return Vec::new();
        }
        let (encoder, inputs) = (self.model.pipeline().encoder(), self.model.input_names());
        let each = columns(encoder).zip(self.model.column_names()).enumerate();
        each.filter(|(_, (column, _))| !column.inputs().is_empty())
            .map(|(index, (column, name))| {
                let (sums, facts) = (&self.sums[index], self.summary.columns.get(index));
                let mut shift = self.compare(&column, sums, facts, &inputs);
                let pooled =
                    column.pool_input().and_then(|at| self.model.pipeline().input_means().get(at));
                shift.warning = (self.judge(&shift, sums, pooled.map_or(0.0, |&mean| mean.into())))
                    .map(|(size, message)| (size, message.about_column(&name)));
                ColumnShift { column: name, shifted: shift.warning.is_some(), ..shift }
            })
            .collect()
    }

    /// A warning for each column that has shifted, the largest first.
    pub fn warnings(&self) -> Vec<Message> {
        let mut shifted: Vec<(String, (f64, Message))> =
            self.columns().into_iter().filter_map(|own| Some((own.column, own.warning?))).collect();
        shifted.sort_by(|(_, one), (_, other)| other.0.total_cmp(&one.0));
        let rest = shifted.split_off(shifted.len().min(MOST_WARNED));
        let others = (!rest.is_empty()).then(|| {
            let names = list(rest.iter().take(3 * MOST_WARNED).map(|own| own.0.as_str()), ", ");
            let more = if rest.len() > 3 * MOST_WARNED { ", ..." } else { "" };
            message!("{} more column(s) have shifted too: {}{}", rest.len(), names, more)
        });
        shifted.into_iter().map(|(_, (_, message))| message).chain(others).collect()
    }

    fn compare(
        &self,
        column: &Column<'_>,
        sums: &Sums,
        facts: Option<&ColumnFacts>,
        input_names: &[String],
    ) -> ColumnShift {
        let means = self.model.pipeline().input_means();
        // A column has an input for being missing only if it ever was in training.
        let blank =
            column.missing_input().map_or(Some(0.0), |at| means.get(at).copied().map(short));
        // Reports are shared, so the values of a few patients are not shown.
        let has_values = sums.values >= LEAST_PATIENTS as f64;
        let has_numbers = has_values && column.range().is_some();
        let moments = facts.and_then(|facts| facts.moments).map(|both| both.map(short));
        let slices = facts.map_or(0, |facts| facts.slices.len());
        let sd = has_numbers.then(|| (sums.squares / (sums.values - 1.0)).sqrt());
        let trained = blank.and_then(|blank| means_of_values(column, means, blank));
        let pairs = trained.iter().flatten().zip(&sums.inputs).zip(column.inputs());
        let moved = (pairs
            .filter(|&(_, input)| has_values && Some(input) != column.missing_input()))
        .map(|((&old, sum), input)| (input, sum / sums.values, old))
        .max_by(|a, b| (a.1 - a.2).abs().total_cmp(&(b.1 - b.2).abs()));
        ColumnShift {
            missing: 1.0 - sums.values / sums.rows.max(1.0),
            training_missing: facts
                .map(|facts| 1.0 - f64::from(facts.values) / f64::from(self.summary.rows.max(1)))
                .or(blank),
            outside: has_values.then(|| sums.outside / sums.values),
            training_range: column.range().map(|range| range.map(short)),
            mean: has_numbers.then_some(sums.mean),
            sd,
            training_mean: moments
                .map(|[mean, _]| mean)
                .or_else(|| mean_of_ramps(column, &trained?)),
            training_sd: moments.map(|[_, sd]| sd),
            standardised_difference: (moments.zip(sd))
                .map(|([mean, old], new)| {
                    (sums.mean - mean) / ((old * old + new * new) / 2.0).sqrt()
                })
                .filter(|difference| difference.is_finite()),
            above_training: (has_numbers && slices >= LEAST_SLICES)
                .then(|| sums.ranks / (sums.values * slices as f64)),
            input: moved.map(|(input, ..)| input_names[input].clone()),
            input_mean: moved.map(|(_, new, _)| new),
            training_input_mean: moved.map(|(.., old)| old),
            ..ColumnShift::default()
        }
    }

    /// The size of a column's shift and its warning, if it has one. The `pooled` share of training rows had a rare level.
    fn judge(&self, shift: &ColumnShift, sums: &Sums, pooled: f64) -> Option<(f64, Message)> {
        let summarised = Some(self.summary.rows as usize).filter(|&rows| rows > 0);
        let trained =
            summarised.or(self.model.training_rows()).map_or(f64::INFINITY, |rows| rows as f64);
        let trained_values = trained * (1.0 - shift.training_missing.unwrap_or(0.0));
        // The square of a z that a normal error passes this seldom in any of the columns.
        let limit = 2.0 * libm::log(self.sums.len() as f64 / FALSE_ALARMS);
        let is_clear = |gap: f64, least: f64, variance: f64, [new, old]: [f64; 2]| {
            gap.abs() >= least && gap * gap > limit * variance * (1.0 / new + 1.0 / old)
        };
        // The variance halfway between the two shares, which is never small for a wide gap.
        let differ = |new: f64, old: f64, least: f64, rows: [f64; 2]| {
            is_clear(new - old, least, new.midpoint(old) * (1.0 - new.midpoint(old)), rows)
        };
        let values = [sums.values, trained_values];
        let outside = shift
            .outside
            .filter(|&outside| outside > pooled && differ(outside, pooled, ODD_GAP, values));
        let ranked = (shift.above_training.map(|above| above - 0.5))
            .filter(|&gap| is_clear(gap, RANK_GAP, 1.0 / 12.0, values));
        let moved = (shift.input_mean.zip(shift.training_input_mean))
            .filter(|&(new, old)| differ(new, old, SHARE_GAP, values));
        let sizes =
            [outside, ranked.map(|gap| 2.0 * gap.abs()), moved.map(|(new, old)| (new - old).abs())];
        let of_values = sizes.into_iter().flatten().reduce(f64::max);
        let of_values = of_values.map(|size| (size, value_warning(shift, outside)));
        let Some(old) = (shift.training_missing)
            .filter(|&old| differ(shift.missing, old, ODD_GAP, [sums.rows, trained]))
        else {
            return of_values;
        };
        let how = match shift.missing {
            new if new < old => "missing less often",
            new if new > 0.5 => "mostly missing",
            _ => "missing more often",
        };
        let gaps = format!(
            "is {how}: in {} of rows, against {} in training",
            share(shift.missing),
            share(old)
        );
        Some(match of_values {
            Some((size, values)) => (
                size.max((shift.missing - old).abs()),
                message!("{}, and it {}", gaps, values.cause(&())),
            ),
            None => ((shift.missing - old).abs(), gaps.into()),
        })
    }
}

fn value_warning(shift: &ColumnShift, outside: Option<f64>) -> Message {
    let (Some(mean), Some([low, high])) = (shift.mean, shift.training_range) else {
        let [new, old] =
            [shift.input_mean, shift.training_input_mean].map(|x| share(x.unwrap_or(0.0)));
        let level = quote(shift.input.as_deref().unwrap_or_default());
        let how = outside.map_or_else(
            || format!("{level} in {new} of rows, against {old} in training"),
            |unseen| format!("{} of its values did not occur in training", share(unseen)),
        );
        return message!("has shifted as a whole: {}; check that it is coded as it was then", how);
    };
    let range = format!("the training range of {low} to {high}");
    let old = shift.training_mean.map(|old| format!(", against {} in training", rounded(old)));
    let more = match (outside, &old) {
        (Some(outside), _) => format!(", and {} of its values are outside {range}", share(outside)),
        (None, None) => format!(", in {range}"),
        (None, Some(_)) => String::new(),
    };
    message!(
        "has shifted as a whole: its mean is {}{}{}; check its unit, and that these patients are like those in training",
        rounded(mean),
        old.unwrap_or_default(),
        more
    )
}

/// The training means of a column's inputs over the rows that had a value. The stored `means`
/// include a share of `blank` rows, encoded as the stand-in.
fn means_of_values(column: &Column<'_>, means: &[f32], blank: f64) -> Option<Vec<f64>> {
    let span = column.inputs();
    let mut own: Vec<f64> = means.get(span.clone())?.iter().copied().map(f64::from).collect();
    if blank > 0.0 {
        let remove =
            |input: usize, height: f32| own[input - span.start] -= blank * f64::from(height);
        column.encode(Value::Missing, remove).ok()?;
    }
    (blank < 1.0).then(|| own.iter().map(|sum| (sum / (1.0 - blank)).clamp(0.0, 1.0)).collect())
}

/// Ramps that span a column's range add up to its value, so their means give its mean.
fn mean_of_ramps(column: &Column<'_>, means: &[f64]) -> Option<f64> {
    let range = column.range().filter(|_| column.kind() == ColumnKind::Ramps)?;
    let knots = if column.knots().is_empty() { &range } else { column.knots() };
    let rises = knots.windows(2).zip(means).map(|(ends, mean)| f64::from(ends[1] - ends[0]) * mean);
    ([*knots.first()?, *knots.last()?] == range).then(|| f64::from(range[0]) + rises.sum::<f64>())
}
