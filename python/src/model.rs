//! A fitted model.

use std::path::PathBuf;
use std::sync::Arc;

use nrbm::base::ImageShape;
use nrbm::core::encode::Flags;
use nrbm::model::{Description, FlagTally, Flagged};
use nrbm::parts::{self, Parts};
use nrbm::{Error, Observer, Result, Runtime, export, generative, write};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use serde_json::json;

use crate::buffers::{floats, words};
use crate::data::Dataset;
use crate::messages::{json, raise, spelt};
use crate::settings::{Given, recipe};
use crate::studies::Report;
use crate::work::Machine;

/// Values for `numpy.frombuffer`.
type Array<'py> = Bound<'py, PyByteArray>;
type Ranges<'py> = ([Array<'py>; 3], Vec<Option<usize>>, Vec<String>);
/// A result, and what the user should know about it.
type Warned<T> = PyResult<(T, Vec<String>)>;

/// A model file in memory.
#[pyclass(frozen, module = "nrbm._native")]
pub(crate) struct Model(pub(crate) Arc<nrbm::Model>);

impl Model {
    /// Runs a job on the model and every row of the data.
    fn apply<T: Send + 'static>(
        &self,
        py: Python<'_>,
        data: &Dataset,
        machine: &Machine,
        job: impl FnOnce(&nrbm::Model, &nrbm::Dataset, &[u32], &Runtime, &dyn Observer) -> Result<T>
        + Send
        + 'static,
    ) -> PyResult<T> {
        let (model, size, data) = (Arc::clone(&self.0), data.size, Arc::clone(&data.data));
        machine.run_sized(py, size, move |runtime, observer| {
            job(&model, &data, &data.all_rows(), runtime, observer)
        })
    }

    /// Sums up the unusual values and rows, as the command line does.
    fn warnings(&self, flagged: &[Flagged], unfamiliar: &[bool]) -> Vec<String> {
        if flagged.is_empty() && !unfamiliar.contains(&true) {
            return Vec::new();
        }
        let mut tally = FlagTally::default();
        tally.add(0, flagged);
        tally.add_unfamiliar(unfamiliar);
        let mut messages = tally.warnings(&self.0.column_names(), Flags::MISSING);
        messages.extend(self.0.blank_warning(&tally));
        spelt(&messages)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(nrbm::Model::from_bytes(bytes).map_err(raise)?.into()))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (self.to_bytes(py),)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Ok(Self(py.detach(|| nrbm::Model::load(&path)).map_err(raise)?.into()))
    }

    #[staticmethod]
    fn fit(
        py: Python<'_>,
        data: &Dataset,
        kind: &str,
        given: Given,
        machine: Machine,
    ) -> Warned<Self> {
        let (recipe, data) = (recipe(kind, &given).map_err(raise)?, Arc::clone(&data.data));
        let (model, warnings) = machine.run(py, move |runtime, observer| {
            nrbm::fit(&data, &data.all_rows(), &recipe, runtime, observer)?.with_warnings()
        })?;
        Ok((Self(model.into()), spelt(&warnings)))
    }

    #[staticmethod]
    fn partial_fit(
        py: Python<'_>,
        earlier: Option<&Self>,
        data: &Dataset,
        kind: &str,
        given: Given,
        machine: Machine,
    ) -> Warned<Self> {
        let (recipe, earlier) =
            (recipe(kind, &given).map_err(raise)?, earlier.map(|model| Arc::clone(&model.0)));
        let (size, data) = (data.size, Arc::clone(&data.data));
        let (model, warnings) = machine.run_sized(py, size, move |runtime, observer| {
            nrbm::fit::partial_fit(earlier.as_deref(), &data, &recipe, runtime, observer)?
                .with_warnings()
        })?;
        Ok((Self(model.into()), spelt(&warnings)))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.bytes())
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(&path)).map_err(raise)
    }

    fn export(&self, py: Python<'_>, path: PathBuf, format: &str) -> PyResult<()> {
        let (model, name) = (&*self.0, path.file_stem().unwrap_or_default().to_string_lossy());
        let written = py.detach(|| match format {
            "c99" => export::c99_files(model, &path).map(drop),
            "c" => write::atomically(&path, |out| export::c(model, &name, out)),
            "npz" => write::atomically(&path, |out| export::npz(model, out)),
            _ => Err(Error::usage(
                "end the name in .c, .h or .npz, or give `format=` as c99, c or npz",
            )),
        });
        written.map_err(raise)
    }

    /// The parameters, as an `.npz` file.
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let mut file = Vec::new();
        export::npz(&self.0, &mut file).map_err(raise)?;
        Ok(PyBytes::new(py, &file))
    }

    #[getter]
    fn kind(&self) -> &'static str {
        self.0.kind().name()
    }

    #[getter]
    fn label(&self) -> Option<&str> {
        self.0.label()
    }

    #[getter]
    fn width(&self) -> usize {
        self.0.pipeline().encoder().columns()
    }

    #[getter]
    fn features(&self) -> usize {
        self.0.pipeline().features()
    }

    #[getter]
    fn classes(&self) -> Vec<&str> {
        self.0.class_names()
    }

    #[getter]
    fn columns(&self) -> Vec<String> {
        self.0.column_names()
    }

    #[getter]
    fn inputs(&self) -> Vec<String> {
        self.0.input_names()
    }

    /// Every column of the training table but the label, if they had names.
    #[getter]
    fn training_columns(&self) -> Option<Vec<String>> {
        let mut names = self.0.read_options(&Default::default()).column_hint?;
        names.retain(|name| Some(name.as_str()) != self.0.label());
        Some(names)
    }

    fn describe(&self) -> PyResult<Report> {
        Report::plain(&Description::of_file(&self.0)).map_err(raise)
    }

    /// Each row's class and probabilities.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        data: &Dataset,
        machine: Machine,
    ) -> Warned<[Array<'py>; 2]> {
        let found = self.apply(py, data, &machine, |model, data, rows, runtime, _| {
            model.predict(data, rows, runtime)
        })?;
        let arrays =
            [words(py, &found.classes, u32::to_ne_bytes)?, floats(py, &found.probabilities)?];
        Ok((arrays, self.warnings(&found.flagged, &found.unfamiliar)))
    }

    /// Each row's class, probabilities, and lowest and highest risk; its next test; and its flags.
    fn ranges<'py>(
        &self,
        py: Python<'py>,
        data: &Dataset,
        machine: Machine,
    ) -> PyResult<Ranges<'py>> {
        let (ranges, found) = self.apply(py, data, &machine, |model, data, rows, runtime, _| {
            Ok((model.ranges(data, rows, runtime)?, model.predict(data, rows, runtime)?))
        })?;
        let ends = Vec::from_iter(ranges.iter().flat_map(|range| [range.low, range.high]));
        let arrays = [
            words(py, &found.classes, u32::to_ne_bytes)?,
            floats(py, &found.probabilities)?,
            floats(py, &ends)?,
        ];
        let next_tests = ranges.iter().map(|range| range.next_test).collect();
        Ok((arrays, next_tests, found.flags(&self.0.column_names())))
    }

    fn transform<'py>(
        &self,
        py: Python<'py>,
        data: &Dataset,
        machine: Machine,
    ) -> Warned<Array<'py>> {
        let (features, flagged) =
            self.apply(py, data, &machine, |model, data, rows, runtime, _| {
                let mut all = Vec::with_capacity(rows.len() * model.pipeline().features());
                let flagged = model.transform_blocks(data, rows, runtime, |features| {
                    all.extend_from_slice(features);
                    Ok(())
                })?;
                Ok((all, flagged))
            })?;
        Ok((floats(py, &features)?, self.warnings(&flagged, &[])))
    }

    /// Each row's two classes; its log-odds and baseline; its contributions; and its flags.
    fn explain<'py>(
        &self,
        py: Python<'py>,
        data: &Dataset,
        machine: Machine,
    ) -> PyResult<([Array<'py>; 3], Vec<String>)> {
        let found = self.apply(py, data, &machine, |model, data, rows, runtime, _| {
            model.explain(data, rows, runtime)
        })?;
        let totals = found.totals.iter();
        let classes = Vec::from_iter(
            totals.clone().flat_map(|total| [total.class as u32, total.versus as u32]),
        );
        let sums = Vec::from_iter(totals.flat_map(|total| [total.log_odds, total.baseline]));
        let arrays = [
            words(py, &classes, u32::to_ne_bytes)?,
            floats(py, &sums)?,
            floats(py, &found.contributions)?,
        ];
        Ok((arrays, found.flags(&self.0.column_names())))
    }

    /// Each row's pseudo-log-likelihood.
    fn score(&self, py: Python<'_>, data: &Dataset, machine: Machine) -> Warned<Vec<f64>> {
        let scores = self.apply(py, data, &machine, generative::score)?;
        Ok((scores.pseudo_log_likelihoods, self.warnings(&scores.flagged, &[])))
    }

    /// The units and their `top` inputs as JSON, and their tiles as PNG if the rows are pictures.
    fn parts<'py>(
        &self,
        py: Python<'py>,
        top: usize,
        shape: Option<(usize, usize)>,
    ) -> PyResult<(String, Option<Bound<'py, PyBytes>>)> {
        let (model, shape) = (&*self.0, shape.map(|(height, width)| ImageShape { width, height }));
        let describe = || {
            let (parts, names) = (Parts::of(model)?, model.input_names());
            let mut facts = json!(parts.usage());
            let unit = |unit: &parts::Unit| {
                let inputs = parts.top(unit, if unit.live { top } else { 0 }).into_iter();
                let input = |(at, weight): (usize, f32)| json!({"input": names[at], "weight": write::short(weight)});
                let mut facts = json!(unit);
                (facts["index"], facts["top"]) = (unit.index.into(), inputs.map(input).collect());
                facts
            };
            facts["units"] = parts.units().iter().map(unit).collect();
            let draw = |shape| {
                let mut png = Vec::new();
                parts.tiles(shape, usize::MAX)?.write_png(&mut png).map(|()| png)
            };
            Ok((json(&facts)?, parts::image_shape(model, shape)?.map(draw).transpose()?))
        };
        let (facts, png) = py.detach(describe).map_err(raise)?;
        Ok((facts, png.map(|png| PyBytes::new(py, &png))))
    }
}
