//! A model's weights in the [`Basis`] of each column, before they are rounded.

use nrbm_core::Pipeline;
use nrbm_core::encode::Column;
use nrbm_core::integer::Basis;
use nrbm_core::mixture::Mixture;

use crate::metrics::sigmoid;

/// One sum over a row's terms.
pub(super) struct Lane {
    pub(super) bias: f64,
    /// Its weight in each input's row.
    pub(super) rows: Vec<f64>,
    /// What each column adds when it is unknown. Only evidence has any.
    pub(super) unknown: Vec<f64>,
}

/// A model's columns, each with its basis.
pub(super) struct Bases<'a> {
    pub(super) columns: Vec<(Column<'a>, Basis)>,
    /// Each one's commonest input.
    pub(super) usual: Vec<u32>,
}

pub(super) fn softplus(z: f64) -> f64 {
    z.max(0.0) + libm::log1p(libm::exp(-z.abs()))
}

impl<'a> Bases<'a> {
    pub(super) fn of(pipeline: &'a Pipeline<'a>) -> Self {
        let commonest = |column: &Column<'_>| {
            let means = pipeline.input_means().get(Basis::span(column)).unwrap_or_default();
            (0..means.len()).max_by(|&a, &b| means[a].total_cmp(&means[b])).unwrap_or(0)
        };
        let with_basis = |column| {
            let usual = commonest(&column);
            ((column, Basis::of(&column, usual)), usual as u32)
        };
        let (columns, usual) = pipeline.encoder().each_column().map(with_basis).unzip();
        Self { columns, usual }
    }

    /// The lane whose sum is the `bias` plus each input times its `weight`.
    pub(super) fn lane(&self, bias: f64, weight: impl Fn(usize) -> f64) -> Lane {
        let mut lane = Lane { bias, rows: Vec::new(), unknown: Vec::new() };
        for (column, basis) in &self.columns {
            lane.rows.extend(column.inputs().map(&weight));
            let (rows, mut folded) = (&mut lane.rows[Basis::span(column)], 0.0);
            match *basis {
                Basis::Ramps => (1..rows.len()).for_each(|at| rows[at] += rows[at - 1]),
                Basis::OneOf { usual } if usual < rows.len() => {
                    folded = std::mem::take(&mut rows[usual]);
                    rows.iter_mut().for_each(|own| *own -= folded);
                }
                _ => {}
            }
            lane.bias += folded;
            lane.unknown.push(-folded);
        }
        lane
    }

    /// A component's evidence, less that of all patients together. If it `skips_directed`, the columns that
    /// have a direction are always unknown.
    pub(super) fn evidence(
        &self,
        mixture: &Mixture<'_>,
        component: usize,
        skips_directed: bool,
    ) -> Lane {
        let against = |lanes: &[f32; 16], of: &dyn Fn(f64) -> f64| {
            of(lanes[component].into()) - of(lanes[mixture.components()].into())
        };
        let mut weights =
            Vec::from_iter(mixture.table().iter().map(|row| against(row, &|own| own)));
        let (mut bias, mut taken_back) = (against(mixture.bias(), &|own| own), Vec::new());
        for (index, (column, _)) in self.columns.iter().enumerate() {
            // The bias counts every input as a zero, which an unknown one is not.
            let weight = weight_of(mixture, index);
            let rows = mixture.table()[column.inputs()].iter();
            let mut own: f64 =
                rows.map(|row| against(row, &|own| weight * softplus(own / weight))).sum();
            if skips_directed && column.meaning().direction().is_some() {
                weights[column.inputs()].fill(0.0);
                bias += std::mem::take(&mut own);
            }
            taken_back.push(own);
        }
        let mut lane = self.lane(bias, |input| weights[input]);
        lane.unknown.iter_mut().zip(taken_back).for_each(|(own, more)| *own += more);
        lane
    }

    /// Each input's factor, were every column unknown and the patient of this component.
    pub(super) fn fills(&self, mixture: &Mixture<'_>, component: usize, full: i32) -> Vec<i16> {
        let (mut factors, whole) = (Vec::new(), f64::from(full));
        let rounded = |mean: f64| ((mean * whole).round() / whole) as f32;
        for (index, (column, basis)) in self.columns.iter().enumerate() {
            let mean = |input: usize| mean(mixture, component, index, input);
            let total = Basis::span(column).map(mean).sum::<f64>().max(1.0);
            // The means are estimated one by one, so they are first made those of a possible column.
            let (mut lowest, mut sum) = (1.0, 0.0);
            let possible = Basis::span(column).map(mean).map(|own| match basis {
                Basis::Ramps => {
                    lowest = own.min(lowest);
                    rounded(lowest)
                }
                Basis::OneOf { .. } => {
                    let before = rounded(sum);
                    sum += own / total;
                    rounded(sum) - before
                }
                Basis::Each => rounded(own),
            });
            let (values, span) = (Vec::from_iter(possible), Basis::span(column));
            factors.resize(span.end, 0);
            basis.for_each_factor(full, &values, |at, factor| {
                factors[span.start + at] = factor as i16
            });
            factors
                .extend(column.missing_input().map(|input| (mean(input) * whole).round() as i16));
        }
        factors
    }
}

/// The mean, in a component, of one of a column's inputs.
pub(super) fn mean(mixture: &Mixture<'_>, component: usize, column: usize, input: usize) -> f64 {
    sigmoid(f64::from(mixture.table()[input][component]) / weight_of(mixture, column))
}

fn weight_of(mixture: &Mixture<'_>, column: usize) -> f64 {
    mixture.rule(column).map_or(1.0, |rule| rule.weight.into())
}
