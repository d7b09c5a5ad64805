//! A fitted model.

use nrbm::write::Content;
use std::path::PathBuf;
use std::sync::Arc;

use nrbm::base::ImageShape;
use nrbm::model::{Flagged, Monitor};
use nrbm::parts::{self, Parts};
use nrbm::report::{Listing, Receiver, RowJob};
use nrbm::write::Guard;
use nrbm::{Feed, Message, Observer, Result, Runtime, export, generative};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};

use crate::buffers::bytes_of;
use crate::data::Dataset;
use crate::handle::Model;
use crate::messages::{raise, spelt};
use crate::results::{Report, Table};
use crate::settings::{Given, recipe};
use crate::work::Machine;

/// Values for `numpy.frombuffer`.
type Array<'py> = Bound<'py, PyByteArray>;
/// A result, and what the user should know about it.
type Warned<T> = PyResult<(T, Vec<String>)>;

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

    /// Runs a job that gives a line for each row, and gathers the lines.
    fn tabulate(
        &self,
        py: Python<'_>,
        data: &Dataset,
        machine: &Machine,
        job: fn(RowJob<'_>, Receiver<'_>) -> Result<Vec<Message>>,
    ) -> Warned<Table> {
        let (model, feed) = (Arc::clone(&self.0), Feed::Whole(Arc::clone(&data.data)));
        machine.run_sized(py, data.size, move |runtime, _| {
            let mut table = Table::default();
            let warnings =
                job(RowJob { model: &model, feed: &feed, ids: &[], runtime }, &mut |frame| {
                    table.add(frame)
                })?;
            Ok((table, spelt(&warnings)))
        })
    }
}

fn warnings_of(model: &nrbm::Model, data: &nrbm::Dataset, flagged: &[Flagged]) -> Vec<String> {
    let mut monitor = Monitor::new(model, 0);
    monitor.count(data, flagged);
    spelt(&monitor.warnings())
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

    /// An RBM or NMF with these weights and biases, which reads its rows as `like` does.
    #[staticmethod]
    fn of_weights(
        py: Python<'_>,
        kind: &str,
        arrays: [PyBuffer<f32>; 3],
        like: Option<&Self>,
    ) -> PyResult<Self> {
        let [weights, visible, hidden] = arrays.map(|array| array.to_vec(py));
        let (kind, like) = (kind.parse().map_err(raise)?, like.map(|like| &*like.0));
        let model = nrbm::Model::of_weights(kind, &weights?, [&visible?, &hidden?], like);
        Ok(Self(model.map_err(raise)?.into()))
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.0.bytes())
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        py.detach(|| Guard::forced(force).file(&path, Content::Model)?.save(self.0.bytes()))
            .map_err(raise)
    }

    fn export(
        &self,
        py: Python<'_>,
        path: PathBuf,
        format: Option<&str>,
        force: bool,
    ) -> PyResult<()> {
        let format = export::Format::choose(format, &path).map_err(raise)?;
        let save = || export::save(&self.0, format, &path, &mut Guard::forced(force));
        py.detach(save).map(drop).map_err(raise)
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

    /// Whether some column takes levels, for which an array's numbers must stay as they are.
    #[getter]
    fn has_levels(&self) -> bool {
        let encoder = self.0.pipeline().encoder();
        let mut columns = encoder.each_column();
        encoder.scaling().is_none() && columns.any(|column| column.range().is_none())
    }

    #[getter]
    fn fills_blanks(&self) -> bool {
        self.0.pipeline().filler().is_some()
    }

    /// For a matrix, each input's column, and the numbers that its 0 and 1 stand for.
    #[getter]
    fn scales(&self) -> Option<Vec<(usize, f32, f32)>> {
        let encoder = self.0.pipeline().encoder();
        let scale = |at| encoder.column(at)?.range().map(|[low, high]| (at, low, high));
        encoder.scaling().map(|_| (0..encoder.columns()).filter_map(scale).collect())
    }

    /// The training column of each of its own, and that of the label.
    #[getter]
    fn positions(&self) -> (Vec<usize>, Option<usize>) {
        (self.0.source_positions(), self.0.label_position())
    }

    #[getter]
    fn effects(&self) -> Vec<Vec<f32>> {
        self.0.column_effects()
    }

    /// Every column of the training table but the label, if they had names.
    #[getter]
    fn training_columns(&self) -> Option<Vec<String>> {
        let mut names = self.0.read_options(&Default::default()).column_hint?;
        names.retain(|name| ![self.0.label(), self.0.time()].contains(&Some(name)));
        Some(names)
    }

    fn describe(&self) -> PyResult<Report> {
        Report::new(nrbm::report::Report::of_file(&self.0)).map_err(raise)
    }

    /// Each row's class and probabilities.
    fn predict<'py>(
        &self,
        py: Python<'py>,
        data: &Dataset,
        machine: Machine,
    ) -> Warned<[Array<'py>; 2]> {
        let (found, warnings) = self.apply(py, data, &machine, |model, data, _, runtime, _| {
            let mut monitor = Monitor::new(model, data.rows());
            Ok((monitor.predict(data, runtime)?, monitor.warnings()))
        })?;
        let arrays = [bytes_of(py, &found.classes)?, bytes_of(py, &found.probabilities)?];
        Ok((arrays, spelt(&warnings)))
    }

    /// For the time to an event, its horizons, and the ends of the pieces of its follow-up.
    #[getter]
    fn times(&self) -> Option<[Vec<f32>; 2]> {
        let hazards = self.0.pipeline().hazards()?;
        Some([hazards.horizons().to_vec(), hazards.pieces().iter().map(|piece| piece[0]).collect()])
    }

    /// The same model, asked about other horizons.
    fn at_horizons(&self, horizons: &str) -> PyResult<Self> {
        let asked = || nrbm::Model::from_bytes(self.0.bytes())?.at_horizons(horizons.parse()?);
        Ok(Self(asked().map_err(raise)?.into()))
    }

    /// Each row's risk by each time.
    fn risks<'py>(
        &self,
        py: Python<'py>,
        data: &Dataset,
        times: Vec<f32>,
        machine: Machine,
    ) -> Warned<Array<'py>> {
        let (risks, warnings) =
            self.apply(py, data, &machine, move |model, data, rows, runtime, _| {
                let mut monitor = Monitor::new(model, data.rows());
                monitor.predict(data, runtime)?;
                Ok((model.risks(data, rows, &times, runtime)?, monitor.warnings()))
            })?;
        Ok((bytes_of(py, &risks)?, spelt(&warnings)))
    }

    fn concordance(
        &self,
        py: Python<'_>,
        data: &Dataset,
        machine: Machine,
    ) -> PyResult<Option<f64>> {
        self.apply(py, data, &machine, |model, data, _, runtime, _| {
            nrbm::evaluation::concordance(model, data, runtime)
        })
    }

    /// The table of `nrbm predict --range`.
    fn ranges(&self, py: Python<'_>, data: &Dataset, machine: Machine) -> Warned<Table> {
        self.tabulate(py, data, &machine, |job, receive| {
            Ok(job.answer(nrbm::report::Question::Predict { range: true }, receive)?.warnings)
        })
    }

    fn transform<'py>(
        &self,
        py: Python<'py>,
        data: &Dataset,
        machine: Machine,
    ) -> Warned<Array<'py>> {
        let (features, warnings) =
            self.apply(py, data, &machine, |model, data, rows, runtime, _| {
                let mut all = Vec::with_capacity(rows.len() * model.pipeline().features());
                let flagged = model.transform_blocks(data, rows, runtime, |features| {
                    all.extend_from_slice(features);
                    Ok(())
                })?;
                Ok((all, warnings_of(model, data, &flagged)))
            })?;
        Ok((bytes_of(py, &features)?, warnings))
    }

    /// The rows of `nrbm reconstruct`.
    fn reconstruct<'py>(
        &self,
        py: Python<'py>,
        data: &Dataset,
        only_blanks: bool,
        machine: Machine,
    ) -> Warned<Array<'py>> {
        let (values, warnings) =
            self.apply(py, data, &machine, move |model, data, _, runtime, _| {
                let mut all = Vec::new();
                let flagged = Parts::of(model)?.rebuild(data, only_blanks, runtime, |values| {
                    all.extend_from_slice(values);
                    Ok(())
                })?;
                Ok((all, warnings_of(model, data, &flagged)))
            })?;
        Ok((bytes_of(py, &values)?, warnings))
    }

    /// The table of `nrbm explain`.
    fn explain(&self, py: Python<'_>, data: &Dataset, machine: Machine) -> Warned<Table> {
        self.tabulate(py, data, &machine, |job, receive| {
            job.explain(&[], false, receive).map(|()| Vec::new())
        })
    }

    /// Each row's pseudo-log-likelihood.
    fn score(&self, py: Python<'_>, data: &Dataset, machine: Machine) -> Warned<Vec<f64>> {
        self.apply(py, data, &machine, |model, data, rows, runtime, observer| {
            let scores = generative::score(model, data, rows, runtime, observer)?;
            Ok((scores.pseudo_log_likelihoods, warnings_of(model, data, &scores.flagged)))
        })
    }

    /// The inputs that one Gibbs step draws from each row.
    fn gibbs<'py>(
        &self,
        py: Python<'py>,
        data: &Dataset,
        seed: u64,
        machine: Machine,
    ) -> PyResult<Array<'py>> {
        let drawn = self.apply(py, data, &machine, move |model, data, _, runtime, _| {
            generative::gibbs_step(model, data, seed, runtime)
        })?;
        bytes_of(py, &drawn)
    }

    /// So many hidden states, each at the end of a chain of so many steps.
    fn hidden_samples<'py>(
        &self,
        py: Python<'py>,
        rows: usize,
        steps: usize,
    ) -> PyResult<Array<'py>> {
        let model = Arc::clone(&self.0);
        let sampling = generative::Sampling { rows, steps, ..Default::default() };
        let states = Machine::default()
            .run(py, move |runtime, _| generative::sample_hidden(&model, sampling, runtime))?;
        bytes_of(py, &states)
    }

    /// The units and their `top` inputs, and their tiles as PNG if the rows are pictures.
    fn parts<'py>(
        &self,
        py: Python<'py>,
        top: usize,
        shape: Option<(usize, usize)>,
    ) -> PyResult<(Report, Option<Bound<'py, PyBytes>>)> {
        let (model, shape) =
            (Arc::clone(&self.0), shape.map(|(height, width)| ImageShape { width, height }));
        let (report, png) = Machine::default().run(py, move |runtime, _| {
            let (parts, shape) = (Parts::of(&model)?, parts::image_shape(&model, shape)?);
            let listing = Listing { units: usize::MAX, top, is_shown: true, shape, bootstraps: 0 };
            let draw = |shape| {
                let mut png = Vec::new();
                parts.tiles(shape, usize::MAX)?.write_png(&mut png).map(|()| png)
            };
            let report = nrbm::report::Report::of_parts(&parts, listing, None, runtime, &())?;
            Ok((Report::new(report)?, shape.map(draw).transpose()?))
        })?;
        Ok((report, png.map(|png| PyBytes::new(py, &png))))
    }
}
