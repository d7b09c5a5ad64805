//! The two values of a column that its odds ratio compares.

use nrbm_core::encode::{Column as Source, ColumnKind, Value};

use super::columns::{Column, Shape};
use super::encoded::Encoded;
use crate::base::Result;
use crate::model::{column_name, input_names, readable, short};

pub(super) struct Contrast {
    /// Such as `72 vs 55 years`.
    pub(super) words: String,
    /// A number's lower and upper value.
    pub(super) values: Option<[f64; 2]>,
    /// How each input changes from the one to the other.
    changes: Vec<(usize, f32)>,
}

impl Contrast {
    /// The odds ratio under a linear model.
    pub(super) fn odds_ratio(&self, weights: &[f32]) -> f64 {
        let terms = self.changes.iter().map(|&(input, change)| f64::from(weights[input] * change));
        libm::exp(terms.sum())
    }

    fn of_number(column: &Column, source: &Source<'_>, mut positions: Vec<f32>) -> Result<Self> {
        positions.sort_unstable_by(f32::total_cmp);
        let mut values = ends(&positions).map(|position| value_at(source, column, position));
        // A rounded cut could fall in the bin below.
        if column.shape != Shape::Bins {
            values = readable(values);
        }
        let mut changes = Vec::new();
        for (value, sign) in values.into_iter().zip([-1.0, 1.0]) {
            source.encode(Value::Number(value), |input, height| {
                changes.push((input, sign * height))
            })?;
        }
        let words = format!("{} vs {} {}", values[1], values[0], source.meaning().unit());
        Ok(Self { words: words.trim_end().to_owned(), values: Some(values), changes })
    }
}

/// The contrast of each of these columns.
pub(super) fn contrasts(encoded: &Encoded<'_>, listed: &[usize]) -> Result<Vec<Contrast>> {
    let (encoder, rows) = (encoded.fitted.encoder(), encoded.inputs.rows()?);
    let (columns, names) = (&encoded.columns.all, input_names(encoder));
    let sources: Vec<Source<'_>> =
        listed.iter().filter_map(|&index| encoder.column(columns[index].source)).collect();
    // Each listed number's position in the rows where it is not missing.
    let (mut positions, mut row) = (vec![Vec::new(); listed.len()], vec![0.0; rows.width()]);
    for index in 0..rows.len() {
        rows.copy_row(index, &mut row);
        for ((positions, &listed), source) in positions.iter_mut().zip(listed).zip(&sources) {
            let column = &columns[listed];
            let is_number = matches!(column.shape, Shape::Rising | Shape::Bins);
            if is_number && source.missing_input().is_none_or(|input| row[input] == 0.0) {
                positions
                    .push(column.inputs.clone().map(|at| column.step(at) as f32 * row[at]).sum());
            }
        }
    }
    let contrast = |((&index, source), positions): ((&usize, &Source<'_>), Vec<f32>)| {
        let (column, first) = (&columns[index], columns[index].inputs.start);
        let (words, changes) = match column.shape {
            Shape::Rising | Shape::Bins => return Contrast::of_number(column, source, positions),
            Shape::Pair { rarer, commoner } => {
                let prefix = format!("{} = ", column_name(encoder, column.source));
                let [own, other] = [rarer, commoner]
                    .map(|at| names[at].strip_prefix(&prefix).unwrap_or(&names[at]));
                (format!("{own} vs {other}"), vec![(rarer, 1.0), (commoner, -1.0)])
            }
            Shape::Flag => ("yes vs no".to_owned(), vec![(first, 1.0)]),
        };
        Ok(Contrast { words, values: None, changes })
    };
    listed.iter().zip(&sources).zip(positions).map(contrast).collect()
}

/// The quartiles of rising values. If they are the same, as for a count that is mostly zero, it is
/// that value and the median of those above it, or else of those below.
fn ends(sorted: &[f32]) -> [f32; 2] {
    let last = sorted.len().saturating_sub(1);
    let [low, high] = [last / 4, last - last / 4].map(|at| sorted.get(at).copied().unwrap_or(0.0));
    let below = &sorted[..sorted.partition_point(|&value| value < low)];
    let above = &sorted[sorted.partition_point(|&value| value <= high)..];
    match (below.get(below.len() / 2), above.get(above.len().saturating_sub(1) / 2)) {
        _ if low < high => [low, high],
        (_, Some(&higher)) => [low, higher],
        (lower, None) => [lower.copied().unwrap_or(low), high],
    }
}

/// The number that a position stands for. That of a bin is where the bin begins.
fn value_at(source: &Source<'_>, column: &Column, position: f32) -> f64 {
    let range = source.range().unwrap_or([0.0, 1.0]);
    let values = match source.knots() {
        knots if column.shape == Shape::Bins => [&range[..1], knots].concat(),
        [] => range.to_vec(),
        knots => knots.to_vec(),
    };
    let place = |at: usize| match source.kind() {
        ColumnKind::Curve => source.heights()[at],
        _ => at as f32,
    };
    let before = (0..values.len()).rfind(|&at| place(at) <= position).unwrap_or(0);
    let Some(&next) = values.get(before + 1) else { return short(values[before]) };
    let share = (position - place(before)) / (place(before + 1) - place(before));
    short(values[before]) + f64::from(share) * (f64::from(next) - f64::from(values[before]))
}

#[test]
fn the_ends_are_quartiles_that_differ() {
    assert_eq!(ends(&[1.0, 2.0, 3.0, 4.0, 5.0]), [2.0, 4.0]);
    let mostly = |common: f32| {
        let mut values = [vec![common; 20], vec![1.0, 2.0, 3.0]].concat();
        values.sort_by(f32::total_cmp);
        ends(&values)
    };
    assert_eq!([mostly(0.0), mostly(9.0)], [[0.0, 2.0], [2.0, 9.0]]);
}
