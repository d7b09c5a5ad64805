//! Top sets of inputs or columns, and how well they agree.

use serde::{Deserialize, Serialize};

/// Those with a weight, heaviest first.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Ranking {
    inputs: Vec<u32>,
    sizes: Vec<f32>,
}

impl Ranking {
    /// Keeps enough for top sets of up to `most`.
    pub(super) fn new(weights: &[f32], most: usize) -> Self {
        let size = |input: &u32| weights[*input as usize].abs();
        let mut inputs: Vec<u32> = (0..weights.len() as u32).filter(|x| size(x) > 0.0).collect();
        let heavier = |a: &u32, b: &u32| size(b).total_cmp(&size(a)).then(a.cmp(b));
        if most < inputs.len() {
            inputs.select_nth_unstable_by(most, heavier);
            inputs.truncate(most + 1);
        }
        inputs.sort_unstable_by(heavier);
        inputs.shrink_to_fit();
        Self { sizes: inputs.iter().map(size).collect(), inputs }
    }

    /// At most `count` inputs. Zeros are left out, and so is a tie that does not all fit: filling
    /// up in column order would agree between bootstraps for no reason.
    pub(super) fn top(&self, count: usize) -> &[u32] {
        let excluded = self.sizes.get(count).copied().unwrap_or(0.0);
        &self.inputs[..self.sizes.partition_point(|&size| size > excluded)]
    }
}

pub(super) fn top_sets(rankings: &[&Ranking], count: usize) -> Vec<Vec<u32>> {
    rankings.iter().map(|ranking| ranking.top(count).to_vec()).collect()
}

/// The share of the rankings in whose top set each of `inputs` inputs is.
pub(super) fn frequencies<'a>(
    rankings: impl IntoIterator<Item = &'a Ranking>,
    count: usize,
    inputs: usize,
) -> Vec<f64> {
    let (mut times, mut all) = (vec![0.0; inputs], 0.0);
    for ranking in rankings {
        ranking.top(count).iter().for_each(|&input| times[input as usize] += 1.0);
        all += 1.0;
    }
    times.iter().map(|times| times / all).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_top_set_is_never_filled_with_zeros_or_half_a_tie() {
        let ranking = Ranking::new(&[0.0, 0.5, -2.0, 0.0, -0.5, 1.0], 5);
        assert_eq!(ranking.top(2), [2, 5]);
        assert_eq!(ranking.top(3), [2, 5]);
        assert_eq!(ranking.top(5), [2, 5, 1, 4]);
        let both = [ranking, Ranking::new(&[0.0; 6], 5)];
        assert_eq!(frequencies(&both, 1, 6), [0.0, 0.0, 0.5, 0.0, 0.0, 0.0]);
    }
}
