//! Measuring and updating a fitted model.

use std::path::PathBuf;
use std::sync::Arc;

use nrbm::fit::Update;
use nrbm::{Card, Overall};
use pyo3::prelude::*;

use crate::data::Dataset;
use crate::evaluation::{Asked, questions};
use crate::handle::Model;
use crate::results::Report;
use crate::settings::{Given, recipe};
use crate::work::Machine;

#[pyfunction]
pub(crate) fn validate(
    py: Python<'_>,
    model: &Model,
    data: &Dataset,
    asked: Asked,
    machine: Machine,
) -> PyResult<Report> {
    let (model, data) = (Arc::clone(&model.0), Arc::clone(&data.data));
    machine.run(py, move |runtime, _| {
        Report::new(&nrbm::validate(&model, &data, &questions(asked), runtime)?)
    })
}

#[pyfunction]
pub(crate) fn explain_overall(
    py: Python<'_>,
    model: &Model,
    data: &Dataset,
    curves: Option<usize>,
    machine: Machine,
) -> PyResult<Report> {
    let (model, data) = (Arc::clone(&model.0), Arc::clone(&data.data));
    machine.run(py, move |runtime, _| {
        Report::new(&Overall::new(&model, &data, &data.all_rows(), curves, runtime)?)
    })
}

#[derive(FromPyObject)]
pub(crate) enum CardSource {
    File(PathBuf),
    Fields(Vec<(String, String)>),
}

impl CardSource {
    fn card(self) -> nrbm::Result<Card> {
        let mut card = Card::default();
        match self {
            Self::File(path) => Card::read(&path),
            Self::Fields(fields) => {
                fields.iter().try_for_each(|(field, text)| card.set(field, text)).map(|()| card)
            }
        }
    }
}

/// `given` may hold a threshold or a sensitivity, and `integer`.
#[pyfunction]
pub(crate) fn update(
    py: Python<'_>,
    model: &Model,
    data: Option<&Dataset>,
    calibration: (bool, Option<f64>),
    given: Given,
    card: Option<CardSource>,
    machine: Machine,
) -> PyResult<(Model, Report)> {
    let (model, data) = (Arc::clone(&model.0), data.map(|data| Arc::clone(&data.data)));
    machine.run(py, move |runtime, _| {
        let mut update = Update::default();
        let settings = recipe("classrbm", &given)?;
        (update.recalibrate, update.prevalence) = calibration;
        (update.threshold, update.integer) = (settings.threshold, settings.integer == Some(true));
        update.card = card.map(CardSource::card).transpose()?;
        let updated = nrbm::update(&model, data.as_deref(), &update, runtime)?;

        let report = Report::new(&updated)?;
        Ok((Model(updated.model.into()), report))
    })
}
