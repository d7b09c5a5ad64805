//! What the risk could be once a row's blanks were measured, and which to measure first.

use super::nearby::Nearby;
use super::{Pipeline, contrast};
use crate::encode::{Column, ColumnKind, Value};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::mixture::{Lanes, Mixture};
use crate::slices::front;

/// The ways in which a row is completed. It is a power of two.
const COMPLETIONS: usize = 64;
/// How many of their risks lie beyond each end of the range, which is then from 10% to 90%.
const BEYOND: usize = 6;
/// The values that are tried in one column, to see how much it matters.
const TRIALS: usize = 32;
/// The most columns that are tried. A trial is a whole prediction, so trying every blank would take
/// time in the square of a row's width.
const SHORTLIST: usize = 16;

/// How far a row's blanks could move its risk. It is not a confidence interval: it says nothing of
/// the model's own error, and has no width for a complete row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RiskRange {
    /// The class that the risk is of: the positive one of two, or the likeliest of more.
    pub class: usize,
    /// Its probability, as [`Pipeline::predict`] gives it.
    pub risk: f32,
    /// One completion in ten has a lower risk. It is never above `risk`.
    pub low: f32,
    /// One in ten has a higher risk. It is never below `risk`.
    pub high: f32,
    /// The [measurable](Column::is_measurable) blank whose value would move the risk most, if any would.
    pub next_test: Option<usize>,
    /// See [`Prediction::unfamiliar`](super::Prediction::unfamiliar).
    pub unfamiliar: bool,
}

impl Pipeline<'_> {
    /// The length of the scratch that [`Pipeline::range`] needs. It is within that of an explanation.
    pub fn range_scratch_len(&self) -> usize {
        self.scratch_len() + self.classes() + 2 * self.encoder.inputs()
    }

    /// The range of the risk of one row from [`Pipeline::encode`]. Every blank counts, whether the
    /// prediction averages over it or has learned what it means. The model needs a mixture.
    pub fn range(&self, kernel: Kernel, inputs: &[f32], scratch: &mut [f32]) -> Result<RiskRange> {
        let mixture = self.mixture().ok_or(Error::Unsupported("the model has no mixture"))?;
        let (probabilities, rest) =
            front(scratch, self.range_scratch_len())?.split_at_mut(self.classes());
        let prediction = self.predict(kernel, inputs, rest, probabilities)?;
        let decision = self.decision_for(probabilities)?;
        let class = if probabilities.len() == 2 { decision.positive } else { prediction.class };
        let (risk, unfamiliar) = (probabilities[class], prediction.unfamiliar);
        let mut range =
            RiskRange { class, risk, low: risk, high: risk, next_test: None, unfamiliar };

        let (marked, rest) = rest.split_at_mut(inputs.len());
        marked.copy_from_slice(inputs);
        for column in self.encoder.each_column() {
            if column.missing_input().is_some_and(|input| inputs[input] == 1.0) {
                marked[column.inputs()].fill(f32::NAN);
            }
        }
        if !marked.iter().any(|input| input.is_nan()) {
            return Ok(range);
        }
        let (means, rest) = rest.split_at_mut(inputs.len());
        let (row, scratch) = rest.split_at_mut(inputs.len());
        let (shares, _) = mixture.posterior(kernel, &self.encoder, marked, row)?;
        let mut completer = Completer {
            pipeline: self,
            kernel,
            mixture,
            marked,
            means,
            row,
            scratch,
            probabilities,
            class,
            nearby: Nearby::new(self, kernel),
            component: None,
        };
        let [low, high] = completer.ends(&shares)?;
        (range.low, range.high) = (risk.min(low), risk.max(high));
        range.next_test = completer.next_test(&shares)?;
        Ok(range)
    }
}

/// Fills in one row's blanks.
struct Completer<'a> {
    pipeline: &'a Pipeline<'a>,
    kernel: Kernel,
    mixture: Mixture<'a>,
    /// The row, with NaN for the inputs of every blank.
    marked: &'a [f32],
    /// The means that those inputs are drawn from.
    means: &'a mut [f32],
    /// The row as it has been completed.
    row: &'a mut [f32],
    scratch: &'a mut [f32],
    probabilities: &'a mut [f32],
    /// The class that the risk is of.
    class: usize,
    nearby: Option<Nearby<'a>>,
    /// The component that the means are of, if it is one.
    component: Option<usize>,
}

impl<'a> Completer<'a> {
    fn blanks(&self) -> impl Iterator<Item = (usize, Column<'a>)> + use<'a> {
        let (marked, encoder) = (self.marked, &self.pipeline.encoder);
        let is_blank = move |&index: &usize| {
            encoder.inputs_of(index).next().is_some_and(|first| marked[first].is_nan())
        };
        (0..encoder.columns())
            .filter(is_blank)
            .filter_map(|index| Some((index, encoder.column(index)?)))
    }

    /// The blanks that a test could fill.
    fn tests(&self) -> impl Iterator<Item = (usize, Column<'a>)> + use<'a> {
        self.blanks().filter(|(_, column)| column.is_measurable())
    }

    fn risk(&mut self) -> Result<f32> {
        self.pipeline.predict_known(self.kernel, self.row, self.scratch, self.probabilities)?;
        Ok(self.probabilities[self.class])
    }

    /// The risk of the row, to within rounding.
    fn near_risk(&mut self) -> Result<f32> {
        let Some(nearby) = &self.nearby else { return self.risk() };
        nearby.logits(self.probabilities);
        self.kernel.softmax(self.probabilities);
        Ok(self.probabilities[self.class])
    }

    /// Makes later draws add to the row as it is.
    fn share_row(&mut self) {
        self.nearby.iter_mut().for_each(|nearby| nearby.share(self.row));
    }

    /// The mixture's means include the rows that were blank, with their stand-in. This takes those out.
    fn expect_measured(&mut self, column: &Column<'_>) -> Result<()> {
        let Some(indicator) = column.missing_input() else { return Ok(()) };
        let (blank, means) = (self.means[indicator].min(0.999), &mut *self.means);
        column.encode(Value::Missing, |input, value| means[input] -= blank * value)?;
        for mean in &mut means[column.inputs()] {
            *mean = (*mean / (1.0 - blank)).clamp(0.0, 1.0);
        }
        means[indicator] = 0.0;
        Ok(())
    }

    /// Completes the row for one turn. Each component supplies a number of completions in proportion
    /// to its share. Each blank column takes every one of its quantiles once, in its own shuffled order.
    fn complete(&mut self, shares: &Lanes, turn: usize) -> Result<()> {
        let (mut next, mut covered) = (0, 0.0);
        while covered < midpoint(turn, COMPLETIONS) && next < self.mixture.components() {
            (covered, next) = (covered + shares[next], next + 1);
        }
        let is_new = self.component.replace(next - 1) != Some(next - 1);
        self.nearby.iter_mut().for_each(Nearby::forget);
        for (index, column) in self.blanks() {
            if is_new {
                self.mixture.fill_column(self.kernel, index, next - 1, column.inputs(), self.means);
                self.expect_measured(&column)?;
            }
            self.draw(&column, midpoint(shuffled(turn, index), COMPLETIONS));
        }
        Ok(())
    }

    /// The risks at the two ends of the range. All the completions are ranked quickly, and those two
    /// are then predicted in full.
    fn ends(&mut self, shares: &Lanes) -> Result<[f32; 2]> {
        self.share_row();
        let mut ranked = [0; COMPLETIONS];
        for (turn, place) in ranked.iter_mut().enumerate() {
            self.complete(shares, turn)?;
            // Floats that are not negative are in the order of their bits.
            *place = u64::from(self.near_risk()?.to_bits()) << 8 | turn as u64;
        }
        ranked.sort_unstable();
        let mut end = |rank: usize| {
            self.complete(shares, ranked[rank] as u8 as usize)?;
            self.risk()
        };
        Ok([end(BEYOND)?, end(COMPLETIONS - 1 - BEYOND)?])
    }

    /// The column whose values vary the risk most, with the other blanks at their means.
    fn next_test(&mut self, shares: &Lanes) -> Result<Option<usize>> {
        self.means.copy_from_slice(self.marked);
        self.mixture.fill_expected(
            self.kernel,
            &self.pipeline.encoder,
            shares,
            self.marked,
            self.means,
        );
        self.blanks().try_for_each(|(_, column)| self.expect_measured(&column))?;
        let shortlist = self.tests().nth(SHORTLIST).map(|_| self.shortlist()).transpose()?;
        self.row.copy_from_slice(self.means);
        let (mut best, mut most) = (None, 0.0);
        for (index, column) in
            self.tests().filter(|own| shortlist.is_none_or(|list| list.contains(&own.0)))
        {
            self.row[column.inputs()].fill(0.0);
            self.share_row();
            let mut risks = [0.0; TRIALS];
            for trial in 0..TRIALS {
                self.nearby.iter_mut().for_each(Nearby::forget);
                let is_same = !self.draw(&column, midpoint(trial, TRIALS)) && trial > 0;
                risks[trial] = if is_same { risks[trial - 1] } else { self.near_risk()? };
            }
            self.row[column.inputs()].copy_from_slice(&self.means[column.inputs()]);
            let spread = spread(risks);
            if spread > most {
                (best, most) = (Some(index), spread);
            }
        }
        Ok(best)
    }

    /// The blank columns that would vary the log-odds most, if these were linear around `means`.
    fn shortlist(&mut self) -> Result<[usize; SHORTLIST]> {
        let (pipeline, kernel) = (self.pipeline, self.kernel);
        let decision = pipeline.logits(kernel, self.means, self.scratch, self.probabilities)?;
        let pair = contrast(decision, self.probabilities);
        pipeline.slopes(
            kernel,
            super::explain::difference(pair),
            [self.means; 2],
            self.scratch,
            self.row,
        );
        let (slopes, mut kept) = (&*self.row, [(usize::MAX, -1.0); SHORTLIST]);
        for (index, column) in self.tests() {
            let spread = spread(core::array::from_fn(|trial| {
                let (quantile, mut sum) = (midpoint(trial, TRIALS), 0.0);
                draw(&column, self.means, quantile, |at, input| sum += slopes[at] * input);
                sum
            }));
            if let Some(place) = kept.iter().position(|&(_, other)| spread > other) {
                kept.copy_within(place..SHORTLIST - 1, place + 1);
                kept[place] = (index, spread);
            }
        }
        Ok(kept.map(|(index, _)| index))
    }

    /// Returns whether the row changed.
    fn draw(&mut self, column: &Column<'_>, quantile: f32) -> bool {
        let (Self { row, nearby, means, .. }, mut has_changed) = (self, false);
        draw(column, means, quantile, |at, input| {
            has_changed |= core::mem::replace(&mut row[at], input).to_bits() != input.to_bits();
            if input != 0.0 {
                nearby.iter_mut().for_each(|nearby| nearby.add(at, input));
            }
        });
        has_changed
    }
}

/// The sum of the squared differences from the mean.
fn spread(values: [f32; TRIALS]) -> f32 {
    // Subtracting the first makes the spread of equal values exactly zero.
    let changes = values.map(|value| value - values[0]);
    let mean = changes.iter().sum::<f32>() / TRIALS as f32;
    changes.iter().map(|change| (change - mean) * (change - mean)).sum()
}

/// Calls `set` with each of a column's inputs, for the value at a quantile. Over all quantiles,
/// each input has its mean.
fn draw(column: &Column<'_>, means: &[f32], quantile: f32, mut set: impl FnMut(usize, f32)) {
    let first = column.inputs().start;
    let means = &means[first..column.missing_input().unwrap_or(column.inputs().end)];
    let set = |(at, input)| set(first + at, input);
    match column.kind() {
        ColumnKind::Ramps | ColumnKind::Curve => {
            draw_number(column.knots(), means, quantile).enumerate().for_each(set)
        }
        _ => draw_levels(means, quantile).enumerate().for_each(set),
    }
}

/// A number's ramps for a quantile. A ramp falls from 1 to 0 over the quantiles around its
/// mean, and stops halfway to the means of its neighbours, so that at most one ramp is between 0
/// and 1.
fn draw_number(knots: &[f32], means: &[f32], quantile: f32) -> impl Iterator<Item = f32> {
    means.iter().enumerate().map(move |(ramp, &mean)| {
        let before = ramp.checked_sub(1).map_or(1.0 - mean, |last| 0.5 * (means[last] - mean));
        let after = means.get(ramp + 1).map_or(mean, |next| 0.5 * (mean - next));
        let half = before.min(after).min(mean).min(1.0 - mean);
        // Knots that are one apart are taken for counts, which have nothing between them.
        let is_step = knots.len() == means.len() + 1 && knots[ramp + 1] - knots[ramp] == 1.0;
        if is_step || half <= 0.0 {
            f32::from(quantile < mean)
        } else {
            (0.5 + 0.5 * (mean - quantile) / half).clamp(0.0, 1.0)
        }
    })
}

/// A category's inputs for a quantile, by systematic sampling: the levels' means are laid end
/// to end, and a level is chosen each time that their running total passes a whole number.
fn draw_levels(means: &[f32], quantile: f32) -> impl Iterator<Item = f32> {
    means.iter().scan(quantile, |reach, mean| {
        // A branch is seldom taken here. Without one, each level would wait longer for the last.
        if *reach + mean >= 1.0 {
            *reach += core::hint::black_box(mean - 1.0);
            return Some(1.0);
        }
        *reach += mean;
        Some(0.0)
    })
}

fn midpoint(step: usize, steps: usize) -> f32 {
    (step as f32 + 0.5) / steps as f32
}

/// A permutation of the completions, unrelated to that of any other column.
fn shuffled(turn: usize, column: usize) -> usize {
    let key = (column as u32).wrapping_add(1).wrapping_mul(0x9e37_79b9);
    let key = (key ^ key >> 15).wrapping_mul(0x2c1b_3c6d);
    key.to_le_bytes().into_iter().fold(turn, |turn, byte| {
        let mixed = (turn + usize::from(byte)) * 37 % COMPLETIONS;
        mixed ^ mixed >> 3
    })
}

#[test]
fn each_column_has_every_quantile_once_in_an_order_of_its_own() {
    let orders = [0, 1, 2, 700]
        .map(|column| core::array::from_fn::<_, COMPLETIONS, _>(|turn| shuffled(turn, column)));
    for (index, order) in orders.iter().enumerate() {
        assert!((0..COMPLETIONS).all(|quantile| order.contains(&quantile)));
        assert!(!orders[..index].contains(order));
    }
}

#[test]
fn draws_keep_each_inputs_mean() {
    let (ramps, levels) = ([0.9, 0.5, 0.45, 0.02], [0.1, 0.5, 0.15, 0.25]);
    let mut sums = [[0.0; 4]; 2];
    for quantile in (0..1000).map(|step| midpoint(step, 1000)) {
        let number =
            std::vec::Vec::from_iter(draw_number(&[0.0, 1.0, 3.0, 7.0, 50.0], &ramps, quantile));
        let level = std::vec::Vec::from_iter(draw_levels(&levels, quantile));
        assert!(number.windows(2).all(|pair| pair[0] == 1.0 || pair[1] == 0.0), "{number:?}");
        assert_eq!(level.iter().sum::<f32>(), 1.0);
        let drawn = number.iter().chain(&level);
        sums.as_flattened_mut().iter_mut().zip(drawn).for_each(|(sum, input)| *sum += input);
    }
    let mut pairs = sums.as_flattened().iter().zip(ramps.iter().chain(&levels));
    assert!(pairs.all(|(sum, mean)| (sum / 1000.0 - mean).abs() < 2e-3), "{sums:?}");
}
