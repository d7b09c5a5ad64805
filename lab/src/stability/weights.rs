//! From a lasso's weights on learned features back to weights on the inputs.

use nrbm_core::{Representation, Rows};

use crate::metrics::inverse::invert;
use crate::model::parameters::table;

/// The most rows that an NMF's mean slope is taken over. Each costs a matrix inverse.
const SLOPE_ROWS: usize = 200;
/// Added to the diagonal, since two factors can be alike.
const DAMPING: f64 = 1e-4;

/// A representation's weights, and how its features answer a change in their summed inputs.
pub(super) struct Loadings {
    features: usize,
    /// One row for each input.
    weights: Vec<f32>,
    response: Response,
}

enum Response {
    /// Each hidden unit's mean `h (1 - h)`.
    Units(Vec<f64>),
    /// The mean inverse of `W^T W` over the factors that a row uses.
    Factors(Vec<f64>),
}

impl Loadings {
    /// `features` are those of the rows that it was trained on.
    pub(super) fn new(
        representation: Representation<'_>,
        inputs: usize,
        features: &Rows<'_>,
    ) -> Self {
        let count = features.width();
        let weights = table(inputs, count, |input, feature| representation.weight(input, feature));
        let response = match representation {
            Representation::Nmf(_) => Response::Factors(fold_in_response(&weights, features)),
            _ => Response::Units(unit_response(features)),
        };
        Self { features: count, weights, response }
    }

    /// Eq. 12.
    pub(super) fn paper(&self, lasso: &[f32]) -> Vec<f32> {
        self.spread(lasso.iter().map(|&weight| f64::from(weight)))
    }

    /// The mean slope of the log-odds along each input.
    pub(super) fn slope(&self, lasso: &[f32]) -> Vec<f32> {
        let times = |(response, &weight): (&f64, &f32)| response * f64::from(weight);
        match &self.response {
            Response::Units(slopes) => self.spread(slopes.iter().zip(lasso).map(times)),
            Response::Factors(matrix) => self.spread(
                matrix.chunks(self.features).map(|row| row.iter().zip(lasso).map(times).sum()),
            ),
        }
    }

    fn spread(&self, shares: impl Iterator<Item = f64>) -> Vec<f32> {
        let used: Vec<(usize, f64)> = shares.enumerate().filter(|x| x.1 != 0.0).collect();
        let total = |row: &[f32]| {
            used.iter().fold(0.0, |sum, &(feature, share)| sum + f64::from(row[feature]) * share)
        };
        self.weights.chunks(self.features).map(|row| total(row) as f32).collect()
    }
}

fn unit_response(hidden: &Rows<'_>) -> Vec<f64> {
    let mut slopes = vec![0.0; hidden.width()];
    for row in 0..hidden.len() {
        hidden.for_each_nonzero(row, |unit, h| slopes[unit] += f64::from(h * (1.0 - h)));
    }
    slopes.iter().map(|sum| sum / hidden.len() as f64).collect()
}

/// While a row's non-zero factors stay the same, folding in is least squares on those alone.
fn fold_in_response(weights: &[f32], factors: &Rows<'_>) -> Vec<f64> {
    let (count, sampled) = (factors.width(), factors.len().min(SLOPE_ROWS));
    let (mut gram, mut mean) = (vec![0.0; count * count], vec![0.0; count * count]);
    for row in weights.chunks(count) {
        for (products, &own) in gram.chunks_mut(count).zip(row).filter(|x| *x.1 != 0.0) {
            products.iter_mut().zip(row).for_each(|(sum, &other)| *sum += f64::from(own * other));
        }
    }
    (0..count).for_each(|factor| gram[factor * count + factor] += DAMPING);
    for sample in 0..sampled {
        let mut used = Vec::new();
        factors.for_each_nonzero(sample * factors.len() / sampled, |factor, _| used.push(factor));
        let places = || used.iter().flat_map(|a| used.iter().map(move |b| a * count + b));
        let mut block: Vec<f64> = places().map(|at| gram[at]).collect();
        invert(&mut block, used.len());
        places().zip(block).for_each(|(at, value)| mean[at] += value / sampled as f64);
    }
    mean
}

#[cfg(test)]
mod tests {
    use nrbm_core::{Kernel, nmf::Nmf, rbm::Rbm};

    use super::*;

    #[test]
    fn the_slope_is_that_of_the_log_odds_and_eq_12_drops_the_response() {
        let (weights, lasso) = ([0.9, 0.1, 0.3, 0.4, 0.0, 0.8], [2.0, -1.0]);
        let (mut first, mut second, kernel) = ([0.0; 256], [0.0; 256], Kernel::detect());
        let rbm = Rbm::pack(&weights, &[0.0; 3], &[-1.0, 0.5], &mut first).unwrap();
        let nmf = Nmf::pack(&weights, 3, 2, &mut second).unwrap();
        // The last row uses only one of the factors.
        let rows = [[0.5, 0.4, 0.6], [0.2, 0.7, 0.3], [0.9, 0.1, 0.02]];
        for representation in [Representation::Rbm(rbm), Representation::Nmf(nmf)] {
            let transform = |row: [f32; 3]| {
                let mut out = [0.0; 2];
                match representation {
                    Representation::Rbm(_) => rbm.transform_row(kernel, &row, &mut out),
                    _ => nmf.transform_row(kernel, &row, &mut [0.0; 16], &mut out),
                }
                .map(|()| out)
                .unwrap()
            };
            let features = rows.map(transform);
            let features = Rows::dense(features.as_flattened(), 2).unwrap();
            let loadings = Loadings::new(representation, 3, &features);
            for (input, expected) in [1.7, 0.2, -0.8].into_iter().enumerate() {
                assert!((loadings.paper(&lasso)[input] - expected).abs() < 1e-6);
                let log_odds = |step: f32| -> f32 {
                    let moved = rows.map(|mut row| {
                        row[input] += step;
                        transform(row)
                    });
                    moved.iter().map(|h| (h[0] * lasso[0] + h[1] * lasso[1]) / 3.0).sum()
                };
                let measured = (log_odds(0.01) - log_odds(-0.01)) / 0.02;
                assert!((loadings.slope(&lasso)[input] - measured).abs() < 5e-3);
            }
        }
    }
}
