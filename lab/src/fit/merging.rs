//! Merging an NMF's factors, two at a time.
//!
//! An NMF with just enough factors often spends two on one part and none on another. One with spare
//! factors finds them all, in pieces. The pair that costs least to merge is the one whose sum a single
//! factor fits best, after Guo and Holy (2025). Costs count only what varies from row to row, since a
//! machine's biases hold the rest. So a background is dropped for nothing.

/// Factors, by what decides the cost of merging them. Each has weights of length 1.
pub(super) struct Factors {
    /// Each one's weights.
    pub(super) parts: Vec<Vec<f32>>,
    /// The dot products of the weights.
    pub(super) overlaps: Vec<Vec<f64>>,
    /// The covariances of the activities.
    pub(super) covariances: Vec<Vec<f64>>,
}

impl Factors {
    /// The two eigenvalues of the sum of a pair: the variance that one factor would keep, and lose.
    fn shares(&self, a: usize, b: usize) -> [f64; 2] {
        let (first, second) = (self.covariances[a][a], self.covariances[b][b]);
        let (together, overlap) = (self.covariances[a][b].max(0.0), self.overlaps[a][b]);
        let half = (first + second) / 2.0 + together * overlap;
        let determinant = (first * second - together * together) * (1.0 - overlap * overlap);
        let root = (half * half - determinant).max(0.0).sqrt();
        [half + root, half - root]
    }

    /// The cost of the cheapest merger and its pair, unless only one factor is left.
    pub(super) fn cheapest(&self) -> Option<(f64, [usize; 2])> {
        let pairs = (0..self.parts.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        pairs
            .map(|[a, b]| (self.shares(a, b)[1], [a, b]))
            .min_by(|one, other| one.0.total_cmp(&other.0))
    }

    /// Puts the best single factor in place of `a`, and removes the later `b`.
    pub(super) fn merge(&mut self, [a, b]: [usize; 2]) {
        let (first, second) = (self.covariances[a][a], self.covariances[b][b]);
        let (together, overlap, kept) =
            (self.covariances[a][b].max(0.0), self.overlaps[a][b], self.shares(a, b)[0]);
        // Of two ways to write the eigenvector, each vanishes when the other factor stands alone.
        let mix = match second > first {
            true => [first * overlap + together, kept - first - together * overlap],
            false => [kept - second - together * overlap, second * overlap + together],
        };
        let length = (mix[0] * mix[0] + mix[1] * mix[1] + 2.0 * mix[0] * mix[1] * overlap).sqrt();
        let mix = if length > 0.0 { mix.map(|share| share.max(0.0) / length) } else { [1.0, 0.0] };
        let removed = self.parts.remove(b);
        for (weight, other) in self.parts[a].iter_mut().zip(removed) {
            *weight = mix[0] as f32 * *weight + mix[1] as f32 * other;
        }
        combine(&mut self.overlaps, [a, b], mix);
        combine(
            &mut self.covariances,
            [a, b],
            [mix[0] + mix[1] * overlap, mix[1] + mix[0] * overlap],
        );
    }
}

/// Makes row and column `a` of a symmetric matrix a `mix` of `a` and `b`, and removes `b`.
fn combine(matrix: &mut Vec<Vec<f64>>, [a, b]: [usize; 2], mix: [f64; 2]) {
    let removed = matrix.remove(b);
    matrix[a]
        .iter_mut()
        .zip(removed)
        .for_each(|(own, other)| *own = mix[0] * *own + mix[1] * other);
    for row in matrix {
        let other = row.remove(b);
        row[a] = mix[0] * row[a] + mix[1] * other;
    }
}

#[test]
fn two_halves_that_rise_together_become_one_part() {
    let unit = |at: usize| Vec::from_iter((0..3).map(|input| f32::from(input == at)));
    let overlaps =
        Vec::from_iter((0..3).map(|at| Vec::from_iter(unit(at).into_iter().map(f64::from))));
    let covariances = vec![vec![9.0, 0.0, 12.0], vec![0.0, 1.0, 0.0], vec![12.0, 0.0, 16.0]];
    let mut factors = Factors { parts: (0..3).map(unit).collect(), overlaps, covariances };
    assert_eq!(factors.cheapest(), Some((0.0, [0, 2])));
    factors.merge([0, 2]);
    assert_eq!(factors.parts, [[0.6, 0.0, 0.8], [0.0, 1.0, 0.0]]);
    assert!((factors.covariances[0][0] - 25.0).abs() < 1e-9);
    assert!((factors.cheapest().unwrap().0 - 1.0).abs() < 1e-9);
}
