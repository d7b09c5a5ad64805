//! The rows of a study.

use std::sync::Arc;

use nrbm::{Result, Validation};
use pyo3::prelude::*;

use crate::data::Dataset;

/// The rows of a study, and those set aside to test on.
pub(crate) struct Cohort {
    pub(crate) data: Arc<nrbm::Dataset>,
    pub(crate) test: Option<Arc<nrbm::Dataset>>,
    split_date: Option<String>,
    date_order: Option<String>,
}

/// The data, the test data, the date to split at and the order of dates.
pub(crate) type CohortArguments<'py> =
    (PyRef<'py, Dataset>, Option<PyRef<'py, Dataset>>, Option<String>, Option<String>);

impl Cohort {
    pub(crate) fn new((data, test, split_date, date_order): CohortArguments<'_>) -> Self {
        let test = test.map(|test| Arc::clone(&test.data));
        Self { data: Arc::clone(&data.data), test, split_date, date_order }
    }

    pub(crate) fn hold_out(&self) -> Result<Option<Validation<'_>>> {
        let order = self.date_order.as_deref().map(str::parse).transpose()?;
        Validation::held_out(self.test.as_deref(), self.split_date.as_deref(), order)
    }
}
