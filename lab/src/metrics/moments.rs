//! The means and spreads of inputs, and their correlations with a class.

use nrbm_core::Rows;

use crate::base::Result;

/// Each input's mean and standard deviation.
pub(crate) struct Moments {
    pub(crate) means: Vec<f64>,
    pub(crate) spreads: Vec<f64>,
}

impl Moments {
    pub(crate) fn of(rows: &Rows<'_>) -> Self {
        let (mut means, mut squares) = (vec![0.0; rows.width()], vec![0.0; rows.width()]);
        for row in 0..rows.len() {
            rows.for_each_nonzero(row, |input, value| {
                means[input] += f64::from(value);
                squares[input] += f64::from(value) * f64::from(value);
            });
        }
        means.iter_mut().for_each(|mean| *mean /= rows.len() as f64);
        let spread = |(square, mean): (&f64, &f64)| {
            let variance = square / rows.len() as f64 - mean * mean;
            // Below this it is the rounding of a constant.
            if variance > 1e-10 * mean * mean { variance.sqrt() } else { 0.0 }
        };
        Self { spreads: squares.iter().zip(&means).map(spread).collect(), means }
    }

    /// Each input's correlation with being of class `positive`, or 0 where either is constant.
    /// The moments are those of the rows `drawn`.
    pub(crate) fn correlations(
        &self,
        rows: &Rows<'_>,
        drawn: &[u32],
        labels: &[u32],
        positive: u32,
    ) -> Result<Vec<f64>> {
        let own: Vec<u32> =
            drawn.iter().copied().filter(|&row| labels[row as usize] == positive).collect();
        let (mut sums, count) = (vec![0.0; rows.width()], own.len() as f64);
        rows.select(&own)?.add_column_sums(&mut sums);
        let scale = (count * (drawn.len() as f64 - count)).sqrt();
        for ((sum, mean), spread) in sums.iter_mut().zip(&self.means).zip(&self.spreads) {
            *sum =
                if spread * scale > 0.0 { (*sum - count * mean) / (spread * scale) } else { 0.0 };
        }
        Ok(sums)
    }
}

#[test]
fn correlations_are_pearsons() {
    let rows = Rows::dense(&[0.0, 0.3, 0.0, 0.0, 0.3, 1.0, 1.0, 0.3, 0.0, 1.0, 0.3, 0.0], 3);
    let rows = rows.unwrap();
    let found = Moments::of(&rows).correlations(&rows, &[0, 1, 2, 3], &[0, 0, 1, 1], 1).unwrap();
    for (found, expected) in found.iter().zip([1.0, 0.0, -(1.0f64 / 3.0).sqrt()]) {
        assert!((found - expected).abs() < 1e-12);
    }
}
