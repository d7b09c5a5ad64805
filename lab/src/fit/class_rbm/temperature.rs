//! Temperature scaling: the one factor on all logits that best fits the held-out rows.

use super::task::Task;

/// The slope stays within these, so that noise in a few held-out rows can neither reverse the
/// ranking, or a column's direction, nor make the model much surer than it was.
pub(super) const SLOPES: [f32; 2] = [0.1, 2.0];

const SLOPE_TOLERANCE: f32 = 0.005;

/// The mean `-ln p(y | x)` of the rows at `positions`, with their logits times `slope`, and its
/// first two derivatives by the slope.
fn log_loss(task: Task<'_>, positions: &[u32], logits: &[f32], slope: f32) -> [f64; 3] {
    let (mut sums, mut mass) = ([0.0; 3], 0.0);
    for (&position, logits) in positions.iter().zip(logits.chunks_exact(task.class_weights.len())) {
        let largest = logits.iter().copied().fold(f32::MIN, f32::max);
        let (mut total, mut mean, mut square) = (0.0, 0.0, 0.0);
        for logit in logits.iter().map(|logit| logit - largest) {
            let weight = if logit == 0.0 { 1.0 } else { libm::expf(slope * logit) };
            (total, mean, square) =
                (total + weight, mean + weight * logit, square + weight * logit * logit);
        }
        let (truth, mean) =
            (logits[task.labelled.classes[position as usize] as usize] - largest, mean / total);
        let terms = [libm::logf(total) - slope * truth, mean - truth, square / total - mean * mean];
        let weight = task.labelled.weights().at(position as usize);
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * f64::from(term));
        mass += weight;
    }
    sums.map(|sum| sum / mass)
}

/// The slope with the least loss, and that loss. The loss is convex, so Newton's steps find it,
/// and the interval that holds it is halved when one would leave that.
pub(super) fn best_temperature(task: Task<'_>, positions: &[u32], logits: &[f32]) -> (f32, f64) {
    if let Some((timeline, cause)) = task.labelled.timeline(positions) {
        let mut scores = vec![0.0; timeline.rows()];
        positions
            .iter()
            .zip(logits.chunks_exact(2))
            .for_each(|(&at, own)| scores[at as usize] = own[1] - own[0]);
        let (slope, loss) = timeline.best_slope(cause, &scores, SLOPES.map(f64::from), &|_| 0.0);
        return (slope.middle as f32, loss);
    }
    let ([mut low, mut high], mut slope) = (SLOPES, 1.0);
    loop {
        let [loss, rise, bend] = log_loss(task, positions, logits, slope);
        if rise > 0.0 {
            high = slope
        } else {
            low = slope
        }
        let newton = slope - (rise / bend) as f32;
        let next = if low < newton && newton < high { newton } else { (low + high) / 2.0 };
        if (next - slope).abs() < SLOPE_TOLERANCE {
            return (slope, loss);
        }
        slope = next;
    }
}
