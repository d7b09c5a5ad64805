//! What the members learn from, in place of a table's inputs. Each feature is linear in the inputs, so
//! a member's weights fold back onto those, and prediction does not change.
//!
//! - An input that is mostly 1 is *turned*: its feature is 1 less the input. A centred machine learns
//!   the same from it, and a row then has a third as many non-zeros.
//! - Each number gets a *line*: the number itself, as a sum of its ramps. Penalties pull each ramp's slope
//!   to zero, so without it a straight line would be dear, and the tails would go flat.

use std::ops::Range;

use nrbm_core::Rows;
use nrbm_core::class_rbm::Settings;
use nrbm_core::encode::{Column, ColumnKind, Direction, Encoder};

use super::member::Member;
use crate::base::Storage;
use crate::model::inputs::columns;

/// The standard deviation of a line. That of a ramp is at most 0.5, so the line is the cheaper.
const LINE_SD: f64 = 0.7;
/// An outer ramp that under this share of the rows reach is no part of a line, since it may be wild.
const TAIL: f32 = 0.0015;

/// A number, as `slopes` times its turned ramps, which are 0 near its median.
struct Line {
    ramps: Range<usize>,
    slopes: Vec<f32>,
}

pub(super) struct Features {
    is_turned: Vec<bool>,
    lines: Vec<Line>,
}

impl Features {
    /// Whether a machine with these settings learns the same from a turned input.
    pub(super) fn suit(settings: &Settings) -> bool {
        settings.centred
            && settings.alpha == 0.0
            && settings.dropout == 0.0
            && settings.generative == 0.0
    }

    pub(super) fn new(encoder: &Encoder<'_>, means: &[f32]) -> Self {
        let is_turned = Vec::from_iter(means.iter().map(|&mean| mean > 0.5));
        let lines =
            columns(encoder).filter_map(|column| Line::of(&column, means, &is_turned)).collect();
        Self { is_turned, lines }
    }

    pub(super) fn width(&self) -> usize {
        self.is_turned.len() + self.lines.len()
    }

    /// Each feature's mean, given the inputs'. Lines are centred on 0.
    pub(super) fn means(&self, of_inputs: &[f32]) -> Vec<f32> {
        let mut means = Vec::from_iter(of_inputs.iter().map(|&mean| mean.min(1.0 - mean)));
        means.resize(self.width(), 0.0);
        means
    }

    pub(super) fn of(&self, inputs: &Rows<'_>, means: &[f32]) -> Storage {
        let first_line = self.is_turned.len();
        let (mut row, mut marks) = (vec![0.0; first_line], vec![0_u64; first_line.div_ceil(64)]);
        let turned = Vec::from_iter((0..first_line).filter(|&input| self.is_turned[input]));
        let sum = |line: &Line, values: &[f32]| {
            line.slopes
                .iter()
                .zip(&values[line.ramps.clone()])
                .map(|(slope, value)| slope * value)
                .sum::<f32>()
        };
        let means = self.means(means);
        let centres = Vec::from_iter(self.lines.iter().map(|line| sum(line, &means)));
        let room = (1.2 * f64::from(means.iter().sum::<f32>()) + 2.0 * self.lines.len() as f64)
            * inputs.len() as f64;
        let (mut starts, mut indices, mut values) =
            (vec![0], Vec::with_capacity(room as usize), Vec::with_capacity(room as usize));
        for position in 0..inputs.len() {
            inputs.for_each_nonzero(position, |input, value| {
                row[input] = value;
                marks[input / 64] |= 1 << (input % 64);
            });
            for &input in &turned {
                row[input] = 1.0 - row[input];
                let (word, bit) = (&mut marks[input / 64], input % 64);
                *word = *word & !(1 << bit) | u64::from(row[input] != 0.0) << bit;
            }
            let start = indices.len();
            for (first, word) in (0..).step_by(64).zip(&mut marks) {
                while *word != 0 {
                    let input = first + word.trailing_zeros();
                    indices.push(input);
                    values.push(row[input as usize]);
                    *word &= *word - 1;
                }
            }
            values.extend(
                self.lines.iter().zip(&centres).map(|(line, centre)| sum(line, &row) - centre),
            );
            indices[start..].iter().for_each(|&input| row[input as usize] = 0.0);
            indices.extend(first_line as u32..self.width() as u32);
            starts.push(indices.len());
        }
        Storage::Sparse { starts, indices, values }
    }

    /// The directions that the features must keep, for the inputs to keep theirs.
    pub(super) fn directions(&self, of_inputs: &[(usize, Direction)]) -> Vec<(usize, Direction)> {
        let own =
            of_inputs.iter().map(|&(input, direction)| match (self.is_turned[input], direction) {
                (false, _) => (input, direction),
                (true, Direction::Increasing) => (input, Direction::Decreasing),
                (true, _) => (input, Direction::Increasing),
            });
        let of_line = |(feature, line): (usize, &Line)| {
            Some((feature, of_inputs.iter().find(|own| own.0 == line.ramps.start)?.1))
        };
        own.chain((self.is_turned.len()..).zip(&self.lines).filter_map(of_line)).collect()
    }

    /// Makes a member of the features into the same member of the inputs, which have these `means`.
    pub(super) fn fold(&self, member: &mut Member, means: &[f32]) {
        let (units, inputs, means) =
            (member.hidden_bias.len(), self.is_turned.len(), self.means(means));
        let (weights, of_lines) = member.weights.split_at_mut(inputs * units);
        for (line, of_line) in self.lines.iter().zip(of_lines.chunks_exact(units)) {
            for (ramp, slope) in line.ramps.clone().zip(&line.slopes) {
                let targets = weights[ramp * units..].iter_mut().zip(&mut member.hidden_bias);
                for ((weight, bias), of_line) in targets.zip(of_line) {
                    *weight += slope * of_line;
                    *bias -= slope * of_line * means[ramp];
                }
            }
        }
        for input in (0..inputs).filter(|&input| self.is_turned[input]) {
            for (weight, bias) in weights[input * units..].iter_mut().zip(&mut member.hidden_bias) {
                (*bias, *weight) = (*bias + *weight, -*weight);
            }
            member.visible_bias[input] *= -1.0;
        }
        member.weights.truncate(inputs * units);
        member.visible_bias.truncate(inputs);
    }
}

impl Line {
    fn of(column: &Column<'_>, means: &[f32], is_turned: &[bool]) -> Option<Self> {
        let (knots, first) = (column.knots(), column.inputs().start);
        if column.kind() != ColumnKind::Ramps || knots.len() < 3 {
            return None;
        }
        let ramps = first..first + knots.len() - 1;
        let width = |(ends, mean): (&[f32], &f32)| {
            if (TAIL..1.0 - TAIL).contains(mean) {
                f64::from(ends[1]) - f64::from(ends[0])
            } else {
                0.0
            }
        };
        let widths = Vec::from_iter(knots.windows(2).zip(&means[ramps.clone()]).map(width));
        // A ramp is 1 wherever a later one is above 0, which gives their covariance. Its own square is
        // taken as if it were a step, so the SD is a little too high.
        let (mut earlier, mut variance) = (0.0, 0.0);
        for (width, &mean) in widths.iter().zip(&means[ramps.clone()]) {
            let (above, below) = (width * f64::from(mean), width * (1.0 - f64::from(mean)));
            variance += above * (below + 2.0 * earlier);
            earlier += below;
        }
        let slope = |(width, &is_turned): (&f64, &bool)| {
            (LINE_SD * width / variance.sqrt()) as f32 * if is_turned { -1.0 } else { 1.0 }
        };
        let slopes = widths.iter().zip(&is_turned[ramps.clone()]).map(slope).collect();
        (variance > 0.0).then_some(Self { ramps, slopes })
    }
}
