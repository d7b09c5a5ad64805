//! Rows of admissions from dated events.

use std::path::PathBuf;

use nrbm::events::{self, Options};
use nrbm::{Result, dates, read};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::buffers::bytes_of;
use crate::data::Columns;
use crate::messages::{AsKeywords, from_json};
use crate::results::Report;
use crate::work::Machine;

/// The keywords of `nrbm.features` that were given.
#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Given {
    admissions: Vec<String>,
    admission_codes: Vec<String>,
    windows: Vec<String>,
    filter: Option<String>,
    preset: Option<String>,
    min_patients: Option<usize>,
    end: Option<String>,
    date_order: Option<String>,
    patient_column: Vec<String>,
    date_column: Vec<String>,
    code_column: Vec<String>,
    description_column: Vec<String>,
    value_column: Vec<String>,
    discharge_column: Vec<String>,
    birth_column: Vec<String>,
    death_column: Vec<String>,
    sex_column: Vec<String>,
}

impl Given {
    fn options(self) -> Result<Options> {
        let mut options = Options::default();
        (options.admissions, options.admission_codes) = (self.admissions, self.admission_codes);
        if !self.windows.is_empty() {
            options.windows =
                self.windows.iter().map(|window| window.parse()).collect::<Result<_>>()?;
        }
        options.kernel = self.filter.map_or(Ok(options.kernel), |name| name.parse())?;
        let preset = self.preset.as_ref().map(|name| ("preset", name.into()));
        options.is_scaled = nrbm::Recipe::of_settings(preset)?.preset == nrbm::fit::Preset::Paper;
        options.min_patients = self.min_patients.unwrap_or(options.min_patients);
        options.date_order = self.date_order.map(|order| order.parse()).transpose()?;
        options.end = self.end.map(|date| dates::day(&date, options.date_order)).transpose()?;
        let names = &mut options.columns;
        (names.patient, names.date, names.code) =
            (self.patient_column, self.date_column, self.code_column);
        (names.description, names.value) = (self.description_column, self.value_column);
        (names.discharge, names.birth) = (self.discharge_column, self.birth_column);
        (names.death, names.sex) = (self.death_column, self.sex_column);
        Ok(options)
    }
}

/// The header; each row's patient, date and ending; the numbers, row by row; and the account of what was read.
type Admissions<'py> = (Vec<String>, Vec<[String; 3]>, Bound<'py, PyByteArray>, Report);

/// Joins tables, which come by name or as files, into one row for each admission.
#[pyfunction]
pub(crate) fn features(
    py: Python<'_>,
    frames: Vec<(String, Columns)>,
    paths: Vec<PathBuf>,
    given: String,
) -> PyResult<Admissions<'_>> {
    let (header, keys, numbers, report) = Machine::default().run(py, move |_, _| {
        let options = from_json::<Given>(&given)?.options()?;
        let paths = Vec::from_iter(paths.iter().map(PathBuf::as_path));
        let mut tables = read::tables(&paths, &read::ReadOptions::default())?;
        for (name, columns) in frames {
            tables.push(columns.table(&name)?);
        }
        let features = events::features(&tables, &options)?;
        let ending = features
            .header()
            .iter()
            .skip(2)
            .position(|name| name == events::Features::FOLLOW_UP[1]);
        let (mut keys, mut numbers) = (Vec::new(), Vec::new());
        features.for_each_row(|key, row| {
            let ending = ending
                .map(|at| row[at])
                .filter(|own| !own.is_nan())
                .map_or("", |own| events::Features::ENDINGS[own as usize]);
            keys.push([key[0], key[1], ending].map(str::to_owned));
            numbers.extend_from_slice(row);
            Ok(())
        })?;
        let report = Report::new(nrbm::report::Report::of_events(features.summary(), &AsKeywords))?;
        Ok((features.header(), keys, numbers, report))
    })?;
    Ok((header, keys, bytes_of(py, &numbers)?, report))
}
