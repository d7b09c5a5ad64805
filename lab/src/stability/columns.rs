//! The columns that a study counts and lists.
//!
//! A number is one column however many ramps or bins it has, and so is a category of two levels.
//! Any other level, a code, a word, and being missing each count as a column of their own.

use std::ops::Range;

use nrbm_core::Rows;
use nrbm_core::encode::{ColumnKind, Encoder};

use crate::fit::net::two_levels;
use crate::metrics::moments::Moments;
use crate::model::inputs::columns;
use crate::model::{column_name, input_names};

/// How a column's inputs stand for its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// Each rises with a number.
    Rising,
    /// One is set, for the interval that a number is in.
    Bins,
    /// One for each of two levels. The column is named after the rarer.
    Pair { rarer: usize, commoner: usize },
    /// One input says that something is so.
    Flag,
}

pub(super) struct Column {
    pub(super) name: String,
    /// Its column in the encoder.
    pub(super) source: usize,
    pub(super) inputs: Range<usize>,
    pub(super) shape: Shape,
    /// Between its inputs, row after row.
    covariance: Vec<f64>,
}

impl Column {
    /// What an input adds to the column's position, which rises with its value.
    pub(super) fn step(&self, input: usize) -> f64 {
        match self.shape {
            Shape::Bins => (input - self.inputs.start) as f64,
            Shape::Pair { rarer, .. } => f64::from(input == rarer),
            Shape::Rising | Shape::Flag => 1.0,
        }
    }

    /// The change that these weights on all the inputs give, from its lowest value to its highest.
    pub(super) fn span(&self, weights: &[f32]) -> f32 {
        match self.shape {
            Shape::Bins => weights[self.inputs.end - 1] - weights[self.inputs.start],
            Shape::Pair { rarer, commoner } => weights[rarer] - weights[commoner],
            Shape::Rising | Shape::Flag => weights[self.inputs.clone()].iter().sum(),
        }
    }

    /// The standard deviation of its weighted inputs' sum, signed as that goes with its position.
    /// A weight on a rare code moves few predictions, and so counts for little.
    fn effect(&self, weights: &[f32]) -> f32 {
        let own = &weights[self.inputs.clone()];
        let (mut variance, mut trend) = (0.0, 0.0);
        for (row, &weight) in self.covariance.chunks(own.len()).zip(own).filter(|x| *x.1 != 0.0) {
            for ((covariance, &other), input) in row.iter().zip(own).zip(self.inputs.clone()) {
                variance += f64::from(weight) * covariance * f64::from(other);
                trend += f64::from(weight) * covariance * self.step(input);
            }
        }
        variance.max(0.0).sqrt().copysign(trend) as f32
    }
}

pub(super) struct Columns {
    pub(super) all: Vec<Column>,
    /// The column that each input belongs to.
    pub(super) of_input: Vec<u32>,
}

impl Columns {
    pub(super) fn new(encoder: &Encoder<'_>, rows: &Rows<'_>, moments: &Moments) -> Self {
        let (names, mut all) = (input_names(encoder), Vec::new());
        for (source, column) in columns(encoder).enumerate() {
            let Range { start, end } = column.inputs();
            let values = start..column.missing_input().unwrap_or(end);
            let (name, shape) = match (column.kind(), two_levels(&column, &moments.means)) {
                (_, Some([rarer, commoner])) => {
                    (names[rarer].clone(), Shape::Pair { rarer, commoner })
                }
                (ColumnKind::Category | ColumnKind::Words, _) => (String::new(), Shape::Flag),
                (ColumnKind::Bins, _) => (column_name(encoder, source), Shape::Bins),
                _ => (column_name(encoder, source), Shape::Rising),
            };
            let flags = if shape == Shape::Flag { start..end } else { values.end..end };
            let mut add = |name, inputs: Range<usize>, shape| {
                let covariance = vec![0.0; inputs.len().pow(2)];
                all.push(Column { name, source, inputs, shape, covariance })
            };
            if shape != Shape::Flag && !values.is_empty() {
                add(name, values, shape);
            }
            flags.for_each(|input| add(names[input].clone(), input..input + 1, Shape::Flag));
        }
        let mut of_input = vec![0; encoder.inputs()];
        (0..).zip(&all).for_each(|(index, column)| of_input[column.inputs.clone()].fill(index));
        let mut columns = Self { all, of_input };
        columns.measure(rows, moments);
        columns
    }

    fn measure(&mut self, rows: &Rows<'_>, moments: &Moments) {
        // The inputs that this row has set so far in the column at hand, less their first.
        let mut set: Vec<(usize, f64)> = Vec::new();
        for row in 0..rows.len() {
            let mut at_hand = u32::MAX;
            rows.for_each_nonzero(row, |input, value| {
                if std::mem::replace(&mut at_hand, self.of_input[input]) != self.of_input[input] {
                    set.clear();
                }
                let column = &mut self.all[at_hand as usize];
                let (own, value) = (input - column.inputs.start, f64::from(value));
                set.push((own, value));
                let sums = &mut column.covariance[own * column.inputs.len()..];
                set.iter().for_each(|&(other, earlier)| sums[other] += value * earlier);
            });
        }
        for Column { inputs, covariance, .. } in &mut self.all {
            let (count, means) = (inputs.len(), &moments.means[inputs.clone()]);
            let varies = |own: usize| moments.spreads[inputs.start + own] > 0.0;
            for (a, b) in (0..count).flat_map(|a| (0..=a).map(move |b| (a, b))) {
                let value = covariance[a * count + b] / rows.len() as f64 - means[a] * means[b];
                let value = if varies(a) && varies(b) { value } else { 0.0 };
                (covariance[a * count + b], covariance[b * count + a]) = (value, value);
            }
        }
    }

    /// Each column's signed effect on the log-odds, for these weights on the inputs.
    pub(super) fn effects(&self, weights: &[f32]) -> Vec<f32> {
        self.all.iter().map(|column| column.effect(weights)).collect()
    }
}
