//! How each column of a file differs from the model's training rows.

use nrbm_core::shift::{Baseline, InputSum, Shift, Tally};
use serde::Serialize;

use super::{Binding, Model, Predictions, short};
use crate::base::{Message, Result, Runtime, list, message, quote, rounded, share};
use crate::dataset::Dataset;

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

/// Gathers a file's columns, a block at a time, to set them beside a model's training rows.
///
/// Pictures, counts of words and texts have no columns to compare.
#[derive(Debug)]
pub struct ShiftTally<'m> {
    model: &'m Model,
    columns: Vec<(Baseline<'m>, Tally, Vec<InputSum>)>,
    has_rows: bool,
}

impl<'m> ShiftTally<'m> {
    /// An empty tally.
    pub fn new(model: &'m Model) -> Self {
        let start = |mut baseline: Baseline<'m>| {
            let noted = model.training_rows().filter(|_| baseline.rows.is_infinite());
            baseline.rows = noted.map_or(baseline.rows, |rows| rows as f64);
            (baseline, Tally::default(), vec![InputSum::default(); baseline.column.inputs().len()])
        };
        Self { model, columns: model.file().baselines().map(start).collect(), has_rows: false }
    }

    /// As [`Model::predict`], and counts the rows. Their cells are read once for both.
    pub fn predict(
        &mut self,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<Predictions> {
        let model = self.model;
        let binding = model.classes().and_then(|_| model.bind(data, rows))?;
        let predictions = model.predict_bound(&binding, rows, runtime)?;
        let spaced = rows.iter().copied().step_by(rows.len() / MOST_MATRIX_ROWS + 1);
        match model.pipeline().encoder().scaling() {
            None => self.add(&binding, rows, runtime)?,
            Some(_) => self.add(&binding, &Vec::from_iter(spaced), runtime)?,
        }
        Ok(predictions)
    }

    fn add(&mut self, binding: &Binding<'_, '_>, rows: &[u32], runtime: &Runtime) -> Result<()> {
        if self.columns.is_empty() || binding.observe(0, &[])?.is_none() {
            return Ok(());
        }
        self.has_rows = true;
        let added = runtime.map(self.columns.iter_mut().enumerate(), |(index, own), _| {
            let (Some(seen), (baseline, tally, sums)) = (binding.observe(index, rows)?, own) else {
                return Ok(());
            };
            let mut add = |(value, rows)| baseline.add(tally, sums, value, rows as f64);
            Ok(seen.distinct().try_for_each(&mut add)?)
        });
        added.map(drop)
    }

    /// One entry for each column that the model uses.
    pub fn columns(&self) -> Vec<ColumnShift> {
        let inputs = self.model.input_names();
        let each = self.columns.iter().zip(self.model.column_names());
        each.filter(|((baseline, ..), _)| self.has_rows && !baseline.column.inputs().is_empty())
            .map(|((baseline, tally, sums), name)| {
                ColumnShift::new(name, baseline, &baseline.compare(tally, sums), &inputs)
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
}

impl ColumnShift {
    fn new(name: String, baseline: &Baseline<'_>, found: &Shift, inputs: &[String]) -> Self {
        let [training_mean, training_sd] =
            [found.training_mean, found.training_sd].map(|own| own.map(short));
        let difference = |(([mean, new], old), sd): (([f64; 2], f64), f64)| {
            (mean - old) / ((sd * sd + new * new) / 2.0).sqrt()
        };
        let mut shift = Self {
            column: name,
            shifted: found.of_missing || found.of_values.is_some(),
            missing: found.missing,
            training_missing: found.training_missing,
            outside: found.outside,
            training_range: baseline.column.range().map(|range| range.map(short)),
            mean: found.moments.map(|[mean, _]| mean),
            sd: found.moments.map(|[_, sd]| sd),
            training_mean,
            training_sd,
            standardised_difference: (found.moments.zip(training_mean).zip(training_sd))
                .map(difference)
                .filter(|difference| difference.is_finite()),
            above_training: found.above_training,
            input: found.moved.map(|(input, ..)| inputs[input].clone()),
            input_mean: found.moved.map(|(_, new, _)| new),
            training_input_mean: found.moved.map(|(.., old)| old),
            warning: None,
        };
        let warning = shift.warning_of(found);
        shift.warning = warning.map(|(size, message)| (size, message.about_column(&shift.column)));
        shift
    }

    /// The size of its shift and its warning, if it has one.
    fn warning_of(&self, found: &Shift) -> Option<(f64, Message)> {
        let outside = found.outside.filter(|_| found.is_outside);
        let of_values = found.of_values.map(|size| (size, value_warning(self, outside)));
        let Some(old) = found.training_missing.filter(|_| found.of_missing) else {
            return of_values;
        };
        let how = match self.missing {
            new if new < old => "missing less often",
            new if new > 0.5 => "mostly missing",
            _ => "missing more often",
        };
        let gaps = format!(
            "is {how}: in {} of rows, against {} in training",
            share(self.missing),
            share(old)
        );
        Some(match of_values {
            Some((size, values)) => (
                size.max((self.missing - old).abs()),
                message!("{}, and it {}", gaps, values.cause(&())),
            ),
            None => ((self.missing - old).abs(), gaps.into()),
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
