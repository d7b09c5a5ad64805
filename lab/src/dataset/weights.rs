//! Sampling weights: how many of a population each row stands for.

#[derive(Clone, Debug)]
pub(super) struct RowWeights {
    /// Each row's, over the unit.
    pub(super) relative: Vec<f32>,
    /// The mean of those that were given. A block has that of its file's sample.
    pub(super) unit: f64,
    pub(super) is_even: bool,
}

impl RowWeights {
    /// The same weights, over another unit. They are part of a file, whose other rows may differ.
    pub(super) fn over(&self, unit: f64) -> Self {
        let rescaled = |&weight: &f32| (f64::from(weight) * (self.unit / unit)) as f32;
        Self { relative: self.relative.iter().map(rescaled).collect(), unit, is_even: false }
    }
}
