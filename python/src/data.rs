//! The rows that `nrbm._rows` describes, as the library's data set.

use std::path::PathBuf;
use std::sync::Arc;

use nrbm::base::{Lent, Matrix, Storage};
use nrbm::read::Input;
use nrbm::table::{self, Cell, Declared, Meaning, Table, TableBuilder};
use nrbm::{Error, Result};
use pyo3::buffer::PyBuffer;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyList, PyString};

use crate::buffers::Borrowed;
use crate::evaluation::questions;
use crate::handle::Model;
use crate::messages::{AsKeywords, from_json, raise, spelt};
use crate::results::Report;
use crate::work::Machine;

/// A column's distinct values, or all of them if it has no codes.
enum Levels {
    Numbers(Vec<f64>),
    /// Each is a text, or else a number.
    Mixed(Vec<(Option<String>, f64)>),
}

/// `nrbm._columns.Column`.
struct Column {
    levels: Levels,
    /// Each row's level. A missing value has none that is in range.
    codes: Option<Vec<i32>>,
    declared: Option<Declared>,
}

/// The first two releases took a duration from Python in hours.
const HOUR: u64 = 3_600_000_000_000;

impl<'py> FromPyObject<'_, 'py> for Column {
    type Error = PyErr;

    fn extract(column: pyo3::Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let py = column.py();
        let (levels, codes, kind): (Bound<'py, PyAny>, Option<PyBuffer<i32>>, Option<PyBackedStr>) =
            column.extract()?;
        let declared = kind.map(|kind| match &*kind {
            "duration" => Declared::Duration { former_nanoseconds: HOUR },
            "index" => Declared::Index,
            _ => Declared::Categorical,
        });
        let level = |level: Bound<'py, PyAny>| match level.cast::<PyString>() {
            Ok(text) => Ok((Some(text.to_string_lossy().into_owned()), f64::NAN)),
            Err(_) => Ok((None, level.extract()?)),
        };
        let levels = match levels.cast::<PyList>() {
            Ok(list) => Levels::Mixed(list.iter().map(level).collect::<PyResult<_>>()?),
            Err(_) => Levels::Numbers(PyBuffer::get(&levels)?.to_vec(py)?),
        };
        Ok(Self { levels, codes: codes.map(|codes| codes.to_vec(py)).transpose()?, declared })
    }
}

impl Column {
    fn distinct(&self) -> usize {
        match &self.levels {
            Levels::Numbers(numbers) => numbers.len(),
            Levels::Mixed(levels) => levels.len(),
        }
    }

    fn rows(&self) -> usize {
        self.codes.as_ref().map_or(self.distinct(), Vec::len)
    }

    fn level(&self, at: usize) -> Cell<'_> {
        match &self.levels {
            Levels::Numbers(numbers) => numbers.get(at).copied().into(),
            Levels::Mixed(levels) => (levels.get(at))
                .map(|(text, number)| text.as_deref().map_or(Cell::Number(*number), Cell::Text))
                .into(),
        }
    }

    fn cell(&self, row: usize) -> Cell<'_> {
        self.level(self.codes.as_ref().map_or(row, |codes| codes[row] as usize))
    }

    fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.rows()).map(|row| self.cell(row))
    }
}

/// `nrbm._rows.Table`.
#[derive(FromPyObject)]
pub(crate) struct Columns {
    names: Option<Vec<String>>,
    columns: Vec<Column>,
    missing: Option<Vec<String>>,
}

impl Columns {
    fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    pub(crate) fn table(&self, name: &str) -> Result<Table> {
        let mut builder = match &self.names {
            Some(names) => TableBuilder::new(name, names)?,
            None => TableBuilder::headerless(name, self.columns.len())?,
        };
        let is_even = self.columns.iter().all(|column| column.rows() == self.rows());
        if !is_even || self.names.as_ref().is_some_and(|names| names.len() != self.columns.len()) {
            return Err(Error::input("the columns differ in length").in_file(name));
        }
        builder.count_rows_as_lines();
        self.missing.iter().for_each(|tokens| builder.set_missing_tokens(tokens));
        for (at, column) in self.columns.iter().enumerate() {
            column.declared.iter().for_each(|declared| builder.declare(at, declared.clone()));
        }
        for row in 0..self.rows() {
            builder.push_cells(self.columns.iter().map(|column| column.cell(row)))?;
        }
        Ok(builder.finish())
    }
}

enum Values {
    Table(Columns),
    Matrix(Box<Matrix>),
}

impl Values {
    /// From the `Table` or the `Matrix` of `nrbm._rows`.
    fn of(values: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = values.py();
        let form = values.getattr(intern!(py, "form"))?;
        let form: &str = form.extract()?;
        if form == "table" {
            return values.extract().map(Self::Table);
        }
        let (rows, columns) = values.getattr(intern!(py, "shape"))?.extract()?;
        let stored = values.getattr(intern!(py, "values"))?;
        let storage = match form {
            "bytes" => Storage::Bytes(PyBuffer::get(&stored)?.to_vec(py)?),
            "floats" => Storage::Lent(Lent::new(Borrowed::new(PyBuffer::get(&stored)?)?)),
            _ => Storage::Sparse {
                starts: PyBuffer::get(&values.getattr("starts")?)?.to_vec(py)?,
                indices: PyBuffer::get(&values.getattr("indices")?)?.to_vec(py)?,
                values: PyBuffer::get(&stored)?.to_vec(py)?,
            },
        };
        let mut matrix = Matrix::new(rows, columns, storage);
        matrix.names = values.getattr(intern!(py, "names"))?.extract()?;
        Ok(Self::Matrix(matrix.into()))
    }

    fn count(&self) -> usize {
        match self {
            Self::Table(table) => table.rows() * table.columns.len(),
            Self::Matrix(matrix) => matrix.rows.saturating_mul(matrix.columns),
        }
    }
}

/// What the user says about the columns.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Roles {
    /// Each declared role by its name, once for each column that it lists.
    given: Vec<(String, String)>,
    /// Scores that the models are to be compared with.
    compare: Vec<String>,
    /// Whether the labels were given beside the table, which may hold them too.
    label_came_apart: bool,
    /// A data dictionary's file, or its cells for each column.
    dictionary: Option<PathBuf>,
    columns: Vec<Vec<(String, String)>>,
}

impl Roles {
    fn into_library(self) -> Result<nrbm::Roles> {
        let mut roles = nrbm::Roles::default();
        roles.label_came_apart = self.label_came_apart;
        self.given.iter().try_for_each(|(name, value)| roles.set(name, value))?;
        if let Some(path) = &self.dictionary {
            roles.columns = nrbm::read::dictionary::read(path)?;
        }
        for cells in &self.columns {
            let mut meaning = Meaning::default();
            cells.iter().try_for_each(|(field, value)| meaning.set(field, value))?;
            roles.columns.push(meaning);
        }
        Ok(roles)
    }
}

/// `nrbm._rows.Rows`. A table holds its own labels.
#[derive(FromPyObject)]
struct Rows<'py> {
    name: String,
    values: Bound<'py, PyAny>,
    roles: String,
    labels: Option<Column>,
    patients: Option<Column>,
    weights: Option<PyBuffer<f64>>,
    has_text_labels: bool,
}

/// Rows with their roles.
#[pyclass(frozen, module = "nrbm._native")]
pub(crate) struct Dataset {
    pub(crate) data: Arc<nrbm::Dataset>,
    /// The number of its values.
    pub(crate) size: usize,
}

#[pymethods]
impl Dataset {
    /// With `like`, labels are read as its classes. With a `model`, they are rows to test or update it on.
    #[new]
    #[pyo3(signature = (rows, like = None, model = None))]
    fn new(
        py: Python<'_>,
        rows: Rows<'_>,
        like: Option<&Self>,
        model: Option<&Model>,
    ) -> PyResult<Self> {
        let model = model.map(|own| Arc::clone(&own.0));
        let Rows { name, values, roles, labels, patients, weights, has_text_labels } = rows;
        let weights = weights.map(|weights| weights.to_vec(py)).transpose()?;
        let (values, like) = (Values::of(&values)?, like.map(|like| Arc::clone(&like.data)));
        let size = values.count();
        let data = Machine::default().run_sized(py, size, move |_, _| {
            let said = from_json::<Roles>(&roles)?;
            let (asked, roles) =
                (questions((Vec::new(), said.compare.clone())), said.into_library()?);
            let input = match values {
                Values::Table(columns) => Input::Table(columns.table(&name)?),
                Values::Matrix(mut matrix) => {
                    let texts =
                        |labels: Column| labels.cells().map(|cell| cell.to_string()).collect();
                    matrix.labels = labels.map(texts);
                    Input::Matrix(*matrix)
                }
            };
            let roles = model.map_or(roles.clone(), |model| model.roles_for(&input, &roles));
            let mut data = match like {
                Some(like) => like.alike(&name, input, &roles)?,
                None => {
                    let mut data = nrbm::Dataset::new(&name, input, &roles)?;
                    data.sort_classes(has_text_labels);
                    data
                }
            };
            asked.reserve(&mut data)?;
            weights.iter().try_for_each(|weights| data.set_weights(weights))?;
            match patients {
                Some(patients) => {
                    data.with_patients(table::Column::new("groups", patients.cells()))
                }
                None => Ok(data),
            }
        })?;
        Ok(Self { data: data.into(), size })
    }

    /// Each row's class, or -1 where it has none.
    fn classes(&self) -> Vec<i64> {
        let labels = self.data.labels().map_or(&[][..], nrbm::dataset::Labels::values);
        labels.iter().map(|class| class.map_or(-1, i64::from)).collect()
    }

    /// What the user should know before training on it.
    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let data = Arc::clone(&self.data);
        Machine::default().run_sized(py, self.size, move |_, _| Ok(spelt(&data.messages()?)))
    }

    /// How each column is read, and why.
    fn describe(&self, py: Python<'_>) -> PyResult<Report> {
        py.detach(|| Report::new(nrbm::report::Report::of_data(&self.data, &AsKeywords)?))
            .map_err(raise)
    }
}
