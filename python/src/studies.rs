//! What studies share: their rows and their reports.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use nrbm::{Result, Validation, dates};
use pyo3::prelude::*;

use crate::data::Dataset;
use crate::messages::{json, raise};

/// A result in each form that the command line gives.
#[pyclass(frozen, get_all, module = "nrbm._native")]
pub(crate) struct Report {
    json: String,
    text: String,
    html: Option<String>,
}

impl Report {
    pub(crate) fn plain(result: &(impl Display + serde::Serialize)) -> Result<Self> {
        Ok(Self { json: json(result)?, text: result.to_string(), html: None })
    }

    pub(crate) fn with_page(
        result: &(impl Display + serde::Serialize),
        page: String,
    ) -> Result<Self> {
        Ok(Self { html: Some(page), ..Self::plain(result)? })
    }
}

#[pymethods]
impl Report {
    /// Writes a whole file or none of it.
    #[staticmethod]
    fn write(path: PathBuf, content: &[u8]) -> PyResult<()> {
        nrbm::write::atomically(&path, |out| Ok(out.write_all(content)?)).map_err(raise)
    }
}

/// The rows of a study, and those set aside to test on.
pub(crate) struct Cohort {
    pub(crate) data: Arc<nrbm::Dataset>,
    test: Option<Arc<nrbm::Dataset>>,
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
        let Some(date) = &self.split_date else {
            return Ok(self.test.as_deref().map(Validation::Test));
        };
        let order = self.date_order.as_deref().map(str::parse).transpose()?;
        Ok(Some(Validation::Temporal { cutoff: dates::day(date, order)?, order }))
    }
}
