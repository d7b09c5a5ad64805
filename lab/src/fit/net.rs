//! What an elastic net reads: the inputs on a common scale, and the groups that an NRBM finds.
//!
//! A *part* is a weighted sum of one group's inputs, with no sigmoid. The net may buy a group whole,
//! or any input by itself, and either way the model stays linear in the inputs.

use std::collections::HashSet;

use nrbm_core::Rows;
use nrbm_core::encode::{Column, ColumnKind, Encoder};
use nrbm_core::lasso::Sign;
use nrbm_core::rbm::{Rbm, Settings};
use serde::{Deserialize, Serialize};

use super::Recipe;
use super::course::Plan;
use crate::base::{Random, Result, Storage};
use crate::metrics::moments::Moments;
use crate::model::inputs::columns;

/// The standard deviation that an input usually has: that of evenly spread ranks, and that of a
/// fair coin for an input of zeros and ones.
const EVEN_RANKS: f64 = 0.288;
const FAIR_COIN: f64 = 0.5;
/// A unit is in use if its largest weight is over this share of the largest of all.
const USED_SHARE: f32 = 0.25;
/// An input belongs to a unit's group if it has over this share of the unit's largest weight.
pub(crate) const MEMBER_SHARE: f32 = 0.5;
/// A part is scaled to this many times the spread of its members. The penalty then makes it cheaper
/// to use the group whole than its members one by one.
const PART_SPREAD: f64 = 1.5;
const RIDGE_PER_INPUT_AND_ROW: f32 = 0.03;
/// The NRBM takes about so many steps, or so many epochs if that is fewer.
const STEPS: usize = 2400;
const MOST_EPOCHS: usize = 100;

/// The ridge for so many inputs and rows. The fewer rows each input has, the more that alike
/// inputs must share their weight.
pub(super) fn usual_ridge(inputs: &Rows<'_>) -> f32 {
    RIDGE_PER_INPUT_AND_ROW * inputs.width() as f32 / inputs.len() as f32
}

/// How the NRBM is trained. It only has to show which inputs go together, so it is brief.
pub(super) fn plan(recipe: &Recipe, inputs: Rows<'_>) -> Plan {
    let mut settings = Settings::new(64);
    (settings.alpha, settings.decay, settings.rate) = (1.0, 0.004, 0.4);
    settings.batch = (inputs.len() / 3).clamp(10, 50);
    let mut plan = Plan::steady(settings, recipe, inputs.into());
    let batches = inputs.len().div_ceil(plan.settings.batch);
    plan.epochs = recipe.epochs.unwrap_or(STEPS.div_ceil(batches).min(MOST_EPOCHS));
    plan
}

/// Of a category with two levels, the input of the rarer and that of the commoner.
pub(crate) fn two_levels(column: &Column<'_>, means: &[f64]) -> Option<[usize; 2]> {
    let values = column.inputs().len() - usize::from(column.missing_input().is_some());
    let is_single = column.kind() == ColumnKind::Category
        && column.separator().is_none()
        && column.prefixes().is_empty();
    let [first, second] = [0, 1].map(|level| column.inputs().start + level);
    (is_single && values == 2)
        .then(|| if means[first] < means[second] { [first, second] } else { [second, first] })
}

/// The inputs of one group and their weights, heaviest in its unit first.
pub(crate) type Part = Vec<(u32, f32)>;

/// How inputs become a net's features: each times a factor, and then the parts.
#[derive(Serialize, Deserialize)]
pub(crate) struct Design {
    /// An input that is constant, or a copy or the opposite of another, has 0.
    pub(crate) factors: Vec<f32>,
    pub(crate) parts: Vec<Part>,
}

impl Design {
    /// Without parts. An input is divided by its standard deviation, except that one which hardly
    /// varies is only brought half of the way, so that rare codes are not inflated.
    pub(super) fn new(encoder: &Encoder<'_>, inputs: &Rows<'_>, moments: &Moments) -> Self {
        let mut usual = vec![FAIR_COIN; inputs.width()];
        for row in 0..inputs.len() {
            inputs.for_each_nonzero(row, |input, value| {
                if value != 1.0 {
                    usual[input] = EVEN_RANKS;
                }
            });
        }
        let factor = |(&spread, usual): (&f64, f64)| match spread > 0.0 {
            true => (1.0 / spread.max((spread * usual).sqrt())) as f32,
            false => 0.0,
        };
        let mut factors: Vec<f32> = moments.spreads.iter().zip(usual).map(factor).collect();
        for [_, commoner] in
            columns(encoder).filter_map(|column| two_levels(&column, &moments.means))
        {
            factors[commoner] = 0.0;
        }
        copies(inputs, moments, &factors).into_iter().for_each(|input| factors[input] = 0.0);
        Self { factors, parts: Vec::new() }
    }

    /// Adds a part for each of an NRBM's groups. One whose members must have opposite `signs` is
    /// left out, since no weight on it could keep both, and so is one that chance could have made.
    pub(super) fn add_parts(
        &mut self,
        rbm: &Rbm<'_>,
        inputs: &Rows<'_>,
        moments: &Moments,
        signs: &[Sign],
    ) -> Result<()> {
        let ranked = |unit: usize| {
            let used = (0..self.factors.len()).filter(|&input| self.factors[input] > 0.0);
            let mut members: Part =
                used.map(|input| (input as u32, rbm.weight(input, unit))).collect();
            let top = members.iter().fold(0.0, |top, member| member.1.max(top));
            members.retain(|member| member.1 > MEMBER_SHARE * top);
            members.sort_by(|a, b| b.1.total_cmp(&a.1));
            (top, members)
        };
        let units: Vec<(f32, Part)> = (0..rbm.hidden()).map(ranked).collect();
        let least = USED_SHARE * units.iter().fold(0.0, |most, unit| unit.0.max(most));
        let is_kept = |(top, members): &(f32, Part)| {
            *top > least && members.len() > 1 && sign_of(members, signs).is_some()
        };
        self.parts = units.into_iter().filter(is_kept).map(|unit| unit.1).collect();
        for (input, weight) in self.parts.iter_mut().flatten() {
            *weight *= self.factors[*input as usize];
        }
        if self.parts.is_empty() {
            return Ok(());
        }
        let sums = self.part_values(inputs);
        let spreads = Moments::of(&Rows::dense(&sums, self.parts.len())?).spreads;
        let spread_of = |input: u32| moments.spreads[input as usize];
        let sized = |(mut part, spread): (Part, f64)| {
            let apart = part.iter().map(|&(input, weight)| f64::from(weight) * spread_of(input));
            let gain = spread * spread / apart.map(|own| own * own).sum::<f64>();
            let scaled = |&(input, _): &(u32, f32)| {
                spread_of(input) * f64::from(self.factors[input as usize])
            };
            let wanted = PART_SPREAD * part.iter().map(scaled).sum::<f64>() / part.len() as f64;
            part.iter_mut().for_each(|member| member.1 *= (wanted / spread) as f32);
            (gain > chance_gain(part.len(), inputs)).then_some(part)
        };
        self.parts =
            std::mem::take(&mut self.parts).into_iter().zip(spreads).filter_map(sized).collect();
        Ok(())
    }

    /// Each row's value of each part.
    fn part_values(&self, inputs: &Rows<'_>) -> Vec<f32> {
        let mut memberships = vec![Vec::new(); inputs.width()];
        for (index, part) in self.parts.iter().enumerate() {
            part.iter()
                .for_each(|&(input, weight)| memberships[input as usize].push((index, weight)));
        }
        let mut values = vec![0.0; inputs.len() * self.parts.len()];
        for (row, sums) in values.chunks_exact_mut(self.parts.len().max(1)).enumerate() {
            inputs.for_each_nonzero(row, |input, value| {
                memberships[input].iter().for_each(|&(part, weight)| sums[part] += weight * value);
            });
        }
        values
    }

    pub(crate) fn width(&self) -> usize {
        self.factors.len() + self.parts.len()
    }

    pub(super) fn features(&self, inputs: &Rows<'_>) -> Storage {
        scaled(inputs, &self.factors, &self.part_values(inputs))
    }

    /// Some rows as the NRBM is given them: for each input that the net reads, whether it is above
    /// its mean. Raw ranks vary less than the NRBM's own sampling noise, so it would find no
    /// pattern in them.
    pub(super) fn switches(&self, rows: &Rows<'_>, moments: &Moments) -> Storage {
        let (mut starts, mut indices) = (vec![0], Vec::new());
        for row in 0..rows.len() {
            rows.for_each_nonzero(row, |input, value| {
                if self.factors[input] > 0.0 && f64::from(value) > moments.means[input] {
                    indices.push(input as u32);
                }
            });
            starts.push(indices.len());
        }
        Storage::Sparse { starts, values: vec![1.0; indices.len()], indices }
    }

    /// The sign that each feature's weight must have, for the inputs' totals to have theirs.
    pub(super) fn signs(&self, of_inputs: &[Sign]) -> Vec<Sign> {
        let of_parts = self.parts.iter().map(|part| sign_of(part, of_inputs).unwrap_or_default());
        of_inputs.iter().copied().chain(of_parts.filter(|_| !of_inputs.is_empty())).collect()
    }

    /// The weights on the inputs that give the same scores as these weights on the features.
    pub(crate) fn on_inputs(&self, weights: &[f32]) -> Vec<f32> {
        let mut totals: Vec<f32> = weights.iter().zip(&self.factors).map(|(w, f)| w * f).collect();
        for (part, &weight) in self.parts.iter().zip(&weights[self.factors.len()..]) {
            if weight != 0.0 {
                part.iter().for_each(|&(input, share)| totals[input as usize] += weight * share);
            }
        }
        totals
    }
}

/// The inputs in use that are a copy or the opposite of an earlier one, up to scale. The ridge would
/// share one effect among them, and so understate each odds ratio. They are found by their
/// correlations with two columns of noise.
fn copies(inputs: &Rows<'_>, moments: &Moments, factors: &[f32]) -> Vec<usize> {
    let (mut random, mut totals) = (Random::new(0, 0), [0.0; 2]);
    let mut sums = vec![[0.0; 2]; inputs.width()];
    for row in 0..inputs.len() {
        let noise = [(); 2].map(|()| random.uniform() - 0.5);
        totals = [0, 1].map(|at| totals[at] + noise[at]);
        inputs.for_each_nonzero(row, |input, value| {
            sums[input] = [0, 1].map(|at| sums[input][at] + noise[at] * f64::from(value));
        });
    }
    let mut seen = HashSet::new();
    let is_copy = |&input: &usize| {
        let scale = moments.spreads[input] * (inputs.len() as f64).sqrt();
        let mark = |at: usize| (sums[input][at] - totals[at] * moments.means[input]) / scale;
        factors[input] > 0.0 && !seen.insert([0, 1].map(|at| (mark(at).abs() * 1e8).round() as u64))
    };
    (0..inputs.width()).filter(is_copy).collect()
}

/// About how many times the variance of a sum exceeds the sum of the variances, if its `members`
/// are unrelated but were picked from all the inputs for seeming related in these rows. This is the
/// largest eigenvalue of a random correlation matrix (Marchenko and Pastur), widened for the choice.
fn chance_gain(members: usize, inputs: &Rows<'_>) -> f64 {
    let choice = 1.0 + libm::log(inputs.width() as f64 / members as f64);
    let root = 1.0 + (members as f64 * choice / inputs.len() as f64).sqrt();
    root * root
}

/// The sign that a part's members ask of it, unless they disagree.
fn sign_of(part: &Part, signs: &[Sign]) -> Option<Sign> {
    let asked = part.iter().filter_map(|&(input, _)| signs.get(input as usize).copied());
    let mut asked = asked.filter(|&sign| sign != Sign::Any);
    let first = asked.next().unwrap_or_default();
    asked.all(|sign| sign == first).then_some(first)
}

/// A copy of some rows, as sparse as they are. Each value is multiplied by its input's factor, and
/// each row is followed by its share of `extra`.
pub(super) fn scaled(rows: &Rows<'_>, factors: &[f32], extra: &[f32]) -> Storage {
    let (width, more) = (rows.width(), extra.len() / rows.len().max(1));
    let extra = |row: usize| &extra[row * more..][..more];
    if 2 * rows.longest_row() > width {
        let mut values = vec![0.0; rows.len() * (width + more)];
        for (row, out) in values.chunks_exact_mut(width + more).enumerate() {
            rows.copy_row(row, &mut out[..width]);
            out.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor);
            out[width..].copy_from_slice(extra(row));
        }
        return Storage::Floats(values);
    }
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..rows.len() {
        let mut push = |at: usize, value: f32| {
            if value != 0.0 {
                indices.push(at as u32);
                values.push(value);
            }
        };
        rows.for_each_nonzero(row, |input, value| push(input, value * factors[input]));
        extra(row).iter().zip(width..).for_each(|(&value, at)| push(at, value));
        starts.push(indices.len());
    }
    Storage::Sparse { starts, indices, values }
}

#[test]
fn a_group_that_chance_could_have_made_is_no_part() {
    // Synthetic: the first three inputs share a cause, and the other three are unrelated.
    let mut random = crate::base::Random::new(1, 0);
    let mut row = || {
        let cause = random.uniform() < 0.4;
        [0, 1, 2, 3, 4, 5].map(|at| {
            f32::from(if at < 3 && random.uniform() < 0.7 { cause } else { random.uniform() < 0.4 })
        })
    };
    let values: Vec<f32> = (0..300).flat_map(|_| row()).collect();
    let (rows, mut storage) = (Rows::dense(&values, 6).unwrap(), [0.0; 256]);
    let weights = [[1.0, 0.0], [0.0, 1.0]].map(|units| [units; 3]).concat().concat();
    let rbm = Rbm::pack(&weights, &[0.0; 6], &[0.0; 2], &mut storage).unwrap();
    let mut design = Design { factors: vec![2.0; 6], parts: Vec::new() };
    design.add_parts(&rbm, &rows, &Moments::of(&rows), &[]).unwrap();
    assert!(design.parts.len() == 1 && design.parts[0].iter().map(|member| member.0).eq(0..3));

    let features = design.features(&rows);
    let (features, on_features) = (features.view(7).unwrap(), [0.5, 0.0, 0.0, -1.0, 0.0, 0.0, 2.0]);
    let score = |rows: &Rows<'_>, weights: &[f32], row| {
        let mut sum = 0.0;
        rows.for_each_nonzero(row, |at, value| sum += weights[at] * value);
        sum
    };
    let on_inputs = design.on_inputs(&on_features);
    let gap = |row| score(&features, &on_features, row) - score(&rows, &on_inputs, row);
    assert!((0..300).all(|row| gap(row).abs() < 1e-5));
}
