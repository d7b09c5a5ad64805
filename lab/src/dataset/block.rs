//! Parts of a file that is read in blocks, which must all be understood alike.

use super::{Dataset, Input, Reading, Roles};
use crate::base::{Extent, Result};

impl Dataset {
    /// The sample of a file. `listed` are its labels, if they come from another.
    pub(crate) fn sample(
        name: &str,
        reading: Reading,
        roles: &Roles,
        listed: Option<Vec<String>>,
        extents: Vec<Extent>,
    ) -> Result<Self> {
        let file_extents = Some(extents.into());
        let data = Self::with_classes(name, reading.input, roles, None, listed)?;
        let weights = data.weights.as_ref().map(|own| own.over(own.unit));
        Ok(Self { file_extents, weights, ..data.with_reading(reading.dialect, reading.notes) })
    }

    /// A block of the file that this is a sample of, with the same classes and scale.
    pub(crate) fn block(
        &self,
        input: Input,
        listed: Option<Vec<String>>,
        factor: Option<f64>,
    ) -> Result<Self> {
        let classes = self.labels().filter(|labels| !labels.is_measurement());
        let data = Self::with_classes(&self.name, input, &self.roles, classes, listed)?;
        let weights = data.weights.as_ref().zip(self.weights.as_ref());
        let weights = weights.map(|(own, sample)| own.over(sample.unit));
        Ok(Self { file_extents: self.file_extents.clone(), factor, weights, ..data })
    }

    pub(crate) fn file_extents(&self) -> Option<&[Extent]> {
        self.file_extents.as_deref()
    }

    pub(crate) fn file_extents_of(&self, columns: &[usize]) -> Option<Vec<Extent>> {
        self.file_extents().map(|all| columns.iter().map(|&column| all[column]).collect())
    }
}
