//! Where a number's ramps and bins begin and end.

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

/// Knots that set wild values apart, which would otherwise flatten an outer ramp. A value is wild if it
/// lies beyond all but the last thousandth of the others, or the last one, by more than they span.
pub(super) fn fences(sorted: &[f32]) -> Vec<f32> {
    let (last, trimmed) =
        (sorted.len() - 1, (sorted.len() / 1000).max(usize::from(sorted.len() >= 50)));
    let (low, high) = (sorted[trimmed], sorted[last - trimmed]);
    let ends = [(low, low - sorted[0]), (high, sorted[last] - high)];
    ends.into_iter().filter(|end| end.1 > high - low).map(|end| end.0).collect()
}

/// The range of all but the wild values.
pub(super) fn tame_range(sorted: &[f32]) -> [f32; 2] {
    let (middle, mut range) = (sorted[sorted.len() / 2], [sorted[0], sorted[sorted.len() - 1]]);
    fences(sorted).into_iter().for_each(|fence| range[usize::from(fence > middle)] = fence);
    range
}

/// The mid-rank of each knot among `sorted`, stretched so that the first is 0 and the last 1.
pub(super) fn mid_ranks(sorted: &[f32], knots: &[f32]) -> Vec<f32> {
    let rank = |knot: f32| {
        sorted.partition_point(|&value| value < knot)
            + sorted.partition_point(|&value| value <= knot)
    };
    let [first, last] = [knots[0], knots[knots.len() - 1]].map(rank);
    knots.iter().map(|&knot| (rank(knot) - first) as f32 / (last - first).max(1) as f32).collect()
}

/// Whether the middle half of the values fills so little of their range that scaling would flatten it.
pub(super) fn is_skewed(sorted: &[f32]) -> bool {
    const RANGES_PER_MIDDLE: f32 = 15.0;
    let middle = sorted[sorted.len() * 3 / 4] - sorted[sorted.len() / 4];
    middle > 0.0 && middle * RANGES_PER_MIDDLE < sorted[sorted.len() - 1] - sorted[0]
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_zero_gets_a_step_and_a_bin_of_its_own() {
        let values: Vec<f32> = (0..100).map(|row| (row - 79).max(0) as f32).collect();
        assert_eq!(quantiles(&values, 4), [0.0, 1.0, 20.0]);
        assert_eq!(bin_cuts(&values, 4), [1.0]);
        assert_eq!(bin_cuts(&[1.0, 1.0, 2.0, 5.0], 4), [2.0, 5.0]);
    }
}
