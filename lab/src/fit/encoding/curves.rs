//! The one input that a net gives a number: its rank, its value, or the mean of the two.
//!
//! Ranks suit a skewed measurement whose effect levels off. They flatten the tails, though, so if the
//! risk goes on rising, the sickest patients look like the merely ill.

use super::cuts;
use crate::metrics::least_loss;

/// The label chooses only if the column's squared z-score is over this. Noise never gets so far, so
/// the choice cannot flatter a column beside shuffled labels.
const CLEAR_EFFECT: f64 = 16.0;
/// The shares of the value in the candidates. The first is the usual one.
const SHARES: [f32; 3] = [0.5, 0.0, 1.0];

/// The height at each knot, from 0 to 1. `values` are the training rows', with NaN for none, and
/// `sorted` those that are known. `labels` are their classes, if there are two.
pub(super) fn heights(
    values: &[f32],
    sorted: &[f32],
    knots: &[f32],
    labels: Option<&[u32]>,
) -> Vec<f32> {
    let ranks = cuts::mid_ranks(sorted, knots);
    let [low, high] = cuts::tame_range(sorted).map(f64::from);
    if low >= high {
        return ranks;
    }
    let line = |&knot: &f32| ((f64::from(knot) - low) / (high - low)).clamp(0.0, 1.0) as f32;
    let line = Vec::from_iter(knots.iter().map(line));
    let blend = |share: f32| {
        let height = |(rank, value): (&f32, &f32)| ((1.0 - share) * rank + share * value).min(1.0);
        Vec::from_iter(ranks.iter().zip(&line).map(height))
    };
    let Some(labels) = labels.filter(|_| knots.len() > 2) else { return blend(SHARES[0]) };

    // Rows are grouped by halves of the curve's pieces: their mean place, positives and number.
    let mut groups = vec![[0.0; 3]; 2 * knots.len() - 2];
    for (&value, &label) in values.iter().zip(labels).filter(|(value, _)| !value.is_nan()) {
        let piece = knots.partition_point(|&knot| knot <= value).clamp(1, knots.len() - 1) - 1;
        let [value, start, end] = [value, knots[piece], knots[piece + 1]].map(f64::from);
        let along = ((value - start) / (end - start)).clamp(0.0, 1.0);
        let group = &mut groups[2 * piece + usize::from(along >= 0.5)];
        *group = [group[0] + along, group[1] + f64::from(label), group[2] + 1.0];
    }
    let loss = |heights: &[f32]| {
        let used = groups.iter().enumerate().filter(|(_, group)| group[2] > 0.0);
        least_loss(used.map(|(at, &[along, positives, rows])| {
            let [start, end] = [heights[at / 2], heights[at / 2 + 1]].map(f64::from);
            [start + (end - start) * along / rows, positives, rows]
        }))
    };
    let (of_chance, usual) = (loss(&vec![0.0; knots.len()]), blend(SHARES[0]));
    if 2.0 * sorted.len() as f64 * (of_chance - loss(&usual)) <= CLEAR_EFFECT {
        return usual;
    }
    let judged = SHARES.map(blend).map(|heights| (loss(&heights), heights));
    judged.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(usual, |best| best.1)
}
