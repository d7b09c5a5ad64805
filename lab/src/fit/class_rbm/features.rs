//! What the members learn from, in place of a table's inputs. Each feature is linear in the inputs, so
//! a member's weights fold back onto those, and prediction does not change.
//!
//! - An input that is mostly 1 is *turned*: its feature is 1 less the input. A centred machine learns
//!   the same from it, and a row then has a third as many non-zeros.
//! - Each number gets a *line*: the number itself, as a sum of its ramps. Penalties pull each ramp's slope
//!   to zero, so without it a straight line would be dear, and the tails would go flat.

use std::ops::Range;

use nrbm_core::class_rbm::Settings;
use nrbm_core::encode::{Column, ColumnKind, Direction, Encoder};

use super::member::Member;
use crate::model::inputs::columns;

/// The standard deviation of a line. That of a ramp is at most 0.5, so the line is the cheaper.
const LINE_SD: f64 = 0.7;
/// An outer ramp that under this share of the rows reach is no part of a line, since it may be wild.
const TAIL: f32 = 0.0015;

/// A number, as `slopes` times its ramps, less its mean.
struct Line {
    slopes: Vec<f32>,
    mean: f32,
}

/// The features of one column: one for each input, and then any line.
struct Block {
    inputs: Range<usize>,
    first: usize,
    /// The inputs that are turned.
    turned: Vec<usize>,
    line: Option<Line>,
}

pub(super) struct Features(Vec<Block>);

impl Features {
    /// Whether a machine with these settings learns the same from a turned input.
    pub(super) fn suit(settings: &Settings) -> bool {
        settings.centred
            && settings.alpha == 0.0
            && settings.dropout == 0.0
            && settings.generative == 0.0
    }

    /// The inputs' `means` may be those of a sample.
    pub(super) fn new(encoder: &Encoder<'_>, means: &[f32]) -> Self {
        let mut next = 0;
        let block = |column: Column<'_>| {
            let (inputs, line, first) = (column.inputs(), Line::of(&column, means), next);
            next += inputs.len() + usize::from(line.is_some());
            Block {
                turned: inputs.clone().filter(|&input| means[input] > 0.5).collect(),
                inputs,
                first,
                line,
            }
        };
        Self(columns(encoder).map(block).collect())
    }

    pub(super) fn width(&self) -> usize {
        self.0
            .last()
            .map_or(0, |last| last.feature(last.inputs.end) + usize::from(last.line.is_some()))
    }

    /// Replaces the non-zero inputs of one column's cell by its features.
    pub(super) fn recode(&self, column: usize, entries: &mut Vec<(u32, f32)>) {
        let block = &self.0[column];
        let line = block.line.as_ref().map(|Line { slopes, mean }| {
            let term = |&(input, value): &(u32, f32)| {
                Some(slopes.get(input as usize - block.inputs.start)? * value)
            };
            (block.inputs.end as u32, entries.iter().filter_map(term).sum::<f32>() - mean)
        });
        for &input in &block.turned {
            match entries.binary_search_by_key(&(input as u32), |entry| entry.0) {
                Ok(at) => entries[at].1 = 1.0 - entries[at].1,
                Err(at) => entries.insert(at, (input as u32, 1.0)),
            }
        }
        entries.retain(|entry| entry.1 != 0.0);
        entries.extend(line);
        entries.iter_mut().for_each(|entry| entry.0 = block.feature(entry.0 as usize) as u32);
    }

    /// Each input's mean, given the features'.
    pub(super) fn input_means(&self, of_features: &[f32]) -> Vec<f32> {
        let mut means = self.per_input(of_features, 1);
        self.turned().for_each(|input| means[input] = 1.0 - means[input]);
        means
    }

    /// The directions that the features must keep, for the inputs to keep theirs.
    pub(super) fn directions(&self, of_inputs: &[(usize, Direction)]) -> Vec<(usize, Direction)> {
        let mut all = Vec::new();
        for &(input, direction) in of_inputs {
            let block = &self.0[self.0.partition_point(|block| block.inputs.end <= input)];
            let opposite = if direction == Direction::Increasing {
                Direction::Decreasing
            } else {
                Direction::Increasing
            };
            all.push((
                block.feature(input),
                if block.turned.contains(&input) { opposite } else { direction },
            ));
            if input == block.inputs.start && block.line.is_some() {
                all.push((block.feature(block.inputs.end), direction));
            }
        }
        all
    }

    /// Makes a member of the features into the same member of the inputs.
    pub(super) fn fold(&self, member: &mut Member) {
        let units = member.hidden_bias.len();
        let mut weights = self.per_input(&member.weights, units);
        member.visible_bias = self.per_input(&member.visible_bias, 1);
        for input in self.turned() {
            for (weight, bias) in weights[input * units..].iter_mut().zip(&mut member.hidden_bias) {
                (*bias, *weight) = (*bias + *weight, -*weight);
            }
            member.visible_bias[input] *= -1.0;
        }
        for block in &self.0 {
            let Some(Line { slopes, mean }) = &block.line else { continue };
            let of_line = &member.weights[block.feature(block.inputs.end) * units..][..units];
            member.hidden_bias.iter_mut().zip(of_line).for_each(|(bias, own)| *bias -= mean * own);
            for (ramp, slope) in weights[block.inputs.start * units..].chunks_mut(units).zip(slopes)
            {
                ramp.iter_mut().zip(of_line).for_each(|(weight, own)| *weight += slope * own);
            }
        }
        member.weights = weights;
    }

    fn turned(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|block| block.turned.iter().copied())
    }

    /// Leaves out the lines, from values of which each feature has `each`.
    fn per_input(&self, values: &[f32], each: usize) -> Vec<f32> {
        self.0
            .iter()
            .flat_map(|block| &values[block.first * each..][..block.inputs.len() * each])
            .copied()
            .collect()
    }
}

impl Block {
    fn feature(&self, input: usize) -> usize {
        self.first + input - self.inputs.start
    }
}

impl Line {
    fn of(column: &Column<'_>, means: &[f32]) -> Option<Self> {
        let (knots, means) = (column.knots(), &means[column.inputs()]);
        if column.kind() != ColumnKind::Ramps || knots.len() < 3 {
            return None;
        }
        let width = |(ends, mean): (&[f32], &f32)| {
            if (TAIL..1.0 - TAIL).contains(mean) {
                f64::from(ends[1]) - f64::from(ends[0])
            } else {
                0.0
            }
        };
        let widths = Vec::from_iter(knots.windows(2).zip(means).map(width));
        // A ramp is 1 wherever a later one is above 0, which gives their covariance. Its own square is
        // taken as if it were a step, so the SD is a little too high.
        let (mut earlier, mut variance) = (0.0, 0.0);
        for (width, &mean) in widths.iter().zip(means) {
            let (above, below) = (width * f64::from(mean), width * (1.0 - f64::from(mean)));
            variance += above * (below + 2.0 * earlier);
            earlier += below;
        }
        let slopes =
            Vec::from_iter(widths.iter().map(|width| (LINE_SD * width / variance.sqrt()) as f32));
        let mean = slopes.iter().zip(means).map(|(slope, mean)| slope * mean).sum();
        (variance > 0.0).then_some(Self { slopes, mean })
    }
}
