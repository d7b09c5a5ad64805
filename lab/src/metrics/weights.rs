//! Sampling weights: how many of a population each row stands for.

/// A weight for each row, or none if all count alike. Multiplying them all changes nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Weights<'a>(pub(crate) Option<&'a [f32]>);

impl Weights<'_> {
    pub(crate) fn at(self, row: usize) -> f64 {
        self.0.map_or(1.0, |weights| weights[row].into())
    }

    /// Their sum, if there are so many rows.
    pub(crate) fn total(self, rows: usize) -> f64 {
        self.0.map_or(rows as f64, |weights| weights.iter().copied().map(f64::from).sum())
    }

    /// Those of some rows.
    pub(crate) fn of(self, rows: &[u32]) -> Option<Vec<f32>> {
        self.0.map(|weights| rows.iter().map(|&row| weights[row as usize]).collect())
    }

    /// The weighted mean of a value for each row.
    pub(crate) fn mean(self, values: impl IntoIterator<Item = f64>) -> Option<f64> {
        let add = |(sum, total), (row, value): (usize, f64)| {
            (sum + self.at(row) * value, total + self.at(row))
        };
        let (sum, total) = values.into_iter().enumerate().fold((0.0, 0.0), add);
        super::ratio(sum, total)
    }
}
