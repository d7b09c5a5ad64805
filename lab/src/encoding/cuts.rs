//! Where a number's ramps and bins begin and end.

/// The most cut points that the label chooses in one column, as the depth of their tree.
const LABEL_DEPTH: usize = 3;

/// Distinct values that divide `sorted` into about `parts` equal shares, its extremes included.
pub(super) fn quantiles(sorted: &[f32], parts: usize) -> Vec<f32> {
    let mut distinct = sorted.to_vec();
    distinct.dedup();
    if distinct.len() <= parts + 1 {
        return distinct;
    }
    let mut knots: Vec<f32> =
        (0..=parts).map(|part| sorted[(part * (sorted.len() - 1) + parts / 2) / parts]).collect();
    // A value that fills several shares, such as a zero for "none", gets a step to itself.
    let heavy: Vec<f32> =
        knots.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
    knots.extend(
        heavy
            .iter()
            .filter_map(|&value| distinct.get(distinct.partition_point(|&other| other <= value))),
    );
    knots.sort_unstable_by(f32::total_cmp);
    knots.dedup();
    knots
}

/// Cut points for about `bins` equal bins. A value on a cut is in the upper bin.
pub(super) fn bin_cuts(sorted: &[f32], bins: usize) -> Vec<f32> {
    let mut distinct = sorted.to_vec();
    distinct.dedup();
    if distinct.len() <= bins {
        return distinct.split_off(1);
    }
    // A quantile that is also the minimum would leave the first bin empty, so it moves up a value.
    let mut cuts: Vec<f32> =
        (1..bins).map(|bin| sorted[bin * sorted.len() / bins].max(distinct[1])).collect();
    cuts.dedup();
    cuts
}

/// The values on either side of each point at which the classes change sharply.
///
/// Splits are taken by information gain, and only while they pass Fayyad and Irani's minimum
/// description length test, so a column of noise gives none.
pub(super) fn label_cuts(sorted: &[(f32, u32)], classes: usize) -> Vec<f32> {
    let mut knots = Vec::new();
    split(sorted, classes, LABEL_DEPTH, &mut knots);
    knots
}

fn split(rows: &[(f32, u32)], classes: usize, depth: usize, knots: &mut Vec<f32>) {
    if depth == 0 {
        return;
    }
    let mut above = Tally::new(classes);
    rows.iter().for_each(|&(_, class)| above.change(class, 1.0));
    let (whole, mut below) = (above.summary(), Tally::new(classes));
    let mut best: Option<(usize, [Summary; 2])> = None;
    for (at, pair) in rows.windows(2).enumerate() {
        below.change(pair[0].1, 1.0);
        above.change(pair[0].1, -1.0);
        if pair[0].0 < pair[1].0 {
            let sides = [below.summary(), above.summary()];
            if best.is_none_or(|(_, [a, b])| sides[0].nats + sides[1].nats < a.nats + b.nats) {
                best = Some((at + 1, sides));
            }
        }
    }
    let Some((at, [lower, upper])) = best else { return };
    let description = libm::log(whole.rows - 1.0) + whole.classes * libm::log(3.0)
        - (whole.spread() - lower.spread() - upper.spread());
    if whole.nats - lower.nats - upper.nats > description {
        knots.extend([rows[at - 1].0, rows[at].0]);
        split(&rows[..at], classes, depth - 1, knots);
        split(&rows[at..], classes, depth - 1, knots);
    }
}

/// Class counts, with their entropy kept up to date as rows come and go.
struct Tally {
    counts: Vec<f64>,
    rows: f64,
    classes: f64,
    count_logs: f64,
}

#[derive(Clone, Copy)]
struct Summary {
    rows: f64,
    classes: f64,
    /// The rows times their entropy.
    nats: f64,
}

impl Summary {
    fn spread(self) -> f64 {
        self.classes * self.nats / self.rows
    }
}

fn x_log_x(x: f64) -> f64 {
    if x > 1.0 { x * libm::log(x) } else { 0.0 }
}

impl Tally {
    fn new(classes: usize) -> Self {
        Self { counts: vec![0.0; classes], rows: 0.0, classes: 0.0, count_logs: 0.0 }
    }

    fn change(&mut self, class: u32, by: f64) {
        let count = &mut self.counts[class as usize];
        self.count_logs += x_log_x(*count + by) - x_log_x(*count);
        self.classes += f64::from(*count + by > 0.0) - f64::from(*count > 0.0);
        *count += by;
        self.rows += by;
    }

    fn summary(&self) -> Summary {
        Summary {
            rows: self.rows,
            classes: self.classes,
            nats: x_log_x(self.rows) - self.count_logs,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shuffle::Random;

    #[test]
    fn a_common_zero_gets_a_step_and_a_bin_of_its_own() {
        let values: Vec<f32> = (0..100).map(|row| (row - 79).max(0) as f32).collect();
        assert_eq!(quantiles(&values, 4), [0.0, 1.0, 20.0]);
        assert_eq!(bin_cuts(&values, 4), [1.0]);
        assert_eq!(bin_cuts(&[1.0, 1.0, 2.0, 5.0], 4), [2.0, 5.0]);
    }

    #[test]
    fn the_label_cuts_at_a_step_and_not_in_noise() {
        let step: Vec<(f32, u32)> = (0..500).map(|row| (row as f32, u32::from(row < 37))).collect();
        assert_eq!(label_cuts(&step, 2), [36.0, 37.0]);
        let mut random = Random::new(1, 0);
        let noise: Vec<(f32, u32)> =
            (0..500).map(|row| (row as f32, random.below(2) as u32)).collect();
        assert_eq!(label_cuts(&noise, 2), [0.0; 0]);
    }
}
