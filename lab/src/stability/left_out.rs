//! What the bootstraps say of the rows that they left out.

use nrbm_core::Rows;
use serde::{Deserialize, Serialize};

use super::average::Score;
use crate::metrics::Weights;

/// Each positive row is set against so many negative ones, within this many pairs in all.
const LEAST_RIVALS: usize = 12;
const MOST_PAIRS: usize = 400_000;

/// For each of some bootstraps, the training rows that it left out, with their log-odds.
#[derive(Serialize, Deserialize)]
pub(super) struct LeftOut {
    rows: usize,
    draws: Vec<Vec<(u32, f32)>>,
}

impl LeftOut {
    pub(super) fn new(rows: usize) -> Self {
        Self { rows, draws: Vec::new() }
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn add(&mut self, score: &Score, features: &Rows<'_>, rows: &[u32]) {
        let scored = |&row: &u32| (row, score.log_odds(features, row as usize) as f32);
        self.draws.push(rows.iter().map(scored).collect());
    }
}

/// For each training row, the bootstraps that left it out, with its log-odds in each.
pub(super) struct OutOfBag {
    of_row: Vec<Vec<(u32, f32)>>,
    draws: usize,
}

impl OutOfBag {
    pub(super) fn new(all: &[&LeftOut]) -> Self {
        let (mut of_row, mut draws) = (vec![Vec::new(); all[0].rows], 0);
        for draw in all.iter().flat_map(|each| &each.draws) {
            draw.iter().for_each(|&(row, score)| of_row[row as usize].push((draws as u32, score)));
            draws += 1;
        }
        Self { of_row, draws }
    }

    /// The rows that some bootstrap left out, and their mean score in those.
    pub(super) fn scores(&self) -> (Vec<u32>, Vec<f64>) {
        let risk = |(row, own): (u32, &Vec<(u32, f32)>)| {
            let mean = crate::metrics::mean(own.iter().map(|draw| f64::from(draw.1)))?;
            Some((row, mean))
        };
        (0..).zip(&self.of_row).filter_map(risk).unzip()
    }

    /// Each of these rows' place among the negative ones, from 0 to 1.
    ///
    /// Leaving a positive row out lowers its risk a little, and leaving a negative one out raises it.
    /// So their `risks` would put every pair of like patients in the wrong order. Instead, each pair
    /// is judged by the bootstraps that left out both.
    pub(super) fn ranks(
        &self,
        rows: &[u32],
        risks: &[f32],
        truths: &[bool],
        weights: Weights<'_>,
    ) -> Vec<f32> {
        let (positives, mut negatives): (Vec<usize>, Vec<usize>) =
            (0..rows.len()).partition(|&at| truths[at]);
        negatives.sort_by(|&a, &b| risks[a].total_cmp(&risks[b]));
        let weight = |at: usize| weights.at(rows[at] as usize);
        let (total, mut reached) = (negatives.iter().map(|&at| weight(at)).sum::<f64>(), 0.0);
        let mut ranks = vec![0.5; rows.len()];
        for &at in &negatives {
            reached += weight(at);
            ranks[at] = ((reached - weight(at) / 2.0) / total) as f32;
        }
        let rivals = (MOST_PAIRS / positives.len().max(1)).max(LEAST_RIVALS);
        let stride = negatives.len().div_ceil(rivals).max(1);
        let (mut own, mut random) = (vec![0.0; self.draws], crate::base::Random::new(0, 0));
        for at in positives {
            own.fill(f32::NAN);
            self.of_row[rows[at] as usize]
                .iter()
                .for_each(|&(draw, score)| own[draw as usize] = score);
            let (mut wins, mut judged) = (0.0, 0.0);
            for &rival in negatives.iter().skip(random.below(stride)).step_by(stride) {
                let gaps = self.of_row[rows[rival] as usize]
                    .iter()
                    .map(|&(draw, score)| own[draw as usize] - score);
                let add = |(sum, any), gap: f32| {
                    (sum + if gap.is_nan() { 0.0 } else { gap }, any | !gap.is_nan())
                };
                if let (gap, true) = gaps.fold((0.0, false), add) {
                    wins += weight(rival) * (f64::from(gap > 0.0) + 0.5 * f64::from(gap == 0.0));
                    judged += weight(rival);
                }
            }
            if judged > 0.0 {
                ranks[at] = (wins / judged) as f32;
            }
        }
        ranks
    }
}
