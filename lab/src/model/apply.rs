//! Running a model on rows of a data set.

use super::filling::filled;
use crate::base::Storage;
use nrbm_core::Kernel;
use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use nrbm_core::encode::{Flags, Value};
use nrbm_core::rbm::Rbm;
use nrbm_core::{Explanation, Pipeline, Prediction, Representation, RiskRange, Rows};

use super::flagged::row_flags;
use super::matching::match_columns;
use super::{Binding, Flagged, Inputs, Model};
use crate::base::{Result, Runtime, input};
use crate::dataset::Dataset;

/// Rows are encoded and answered in blocks of about this many values, which bounds the memory.
const BLOCK_VALUES: usize = 1 << 18;

/// The blocks that each thread answers before their results are handed over: few if an answer is as
/// wide as a row, and many if it is a handful of numbers.
const LARGE_ANSWERS: usize = 6;
const SMALL_ANSWERS: usize = 256;

/// A classifier's answers, in the order of the rows asked about.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Predictions {
    /// Each row's predicted class.
    pub classes: Vec<u32>,
    /// Each row's probability of each class.
    pub probabilities: Vec<f32>,
    /// For the time to an event, each row's risk by each of the model's [horizons](Model::horizons).
    pub risks: Vec<f32>,
    /// Each row's log-odds: see [`nrbm_core::Prediction`].
    pub log_odds: Vec<f32>,
    /// Whether each row's values are unlikely together.
    pub unfamiliar: Vec<bool>,
    /// The rows in which no value is known. They are never called positive.
    pub empty: Vec<usize>,
    /// The missing, unseen and out-of-range values, by row and then column.
    pub flagged: Vec<Flagged>,
}

/// Why a classifier answered as it did, in the order of the rows asked about.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanations {
    /// What each row's contributions add up to.
    pub totals: Vec<Explanation>,
    /// Each row's contribution from each of the model's columns.
    pub contributions: Vec<f32>,
    /// The missing, unseen and out-of-range values, by row and then column.
    pub flagged: Vec<Flagged>,
}

impl Predictions {
    /// Gives a row's flags, such as `missing:chol;unfamiliar`, from the model's columns.
    pub(crate) fn flags<'a>(&'a self, columns: &'a [String]) -> impl Fn(usize) -> String + 'a {
        let flags = row_flags(&self.flagged, columns, self.classes.len());
        move |row| {
            let cell = flags(row, self.unfamiliar[row]);
            if self.empty.binary_search(&row).is_ok() { cell + ";empty" } else { cell }
        }
    }
}

impl Explanations {
    /// As [`Predictions::flags`].
    pub(crate) fn flags<'a>(&'a self, columns: &'a [String]) -> impl Fn(usize) -> String + 'a {
        let flags = row_flags(&self.flagged, columns, self.totals.len());
        move |row| flags(row, self.totals[row].unfamiliar)
    }
}

impl Model {
    /// Predicts these rows. Columns are matched by name.
    pub fn predict(&self, data: &Dataset, rows: &[u32], runtime: &Runtime) -> Result<Predictions> {
        self.predict_bound(&self.classes().and_then(|_| self.bind(data, rows))?, rows, runtime)
    }

    pub(super) fn predict_bound(
        &self,
        binding: &Binding<'_, '_>,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<Predictions> {
        let (pipeline, classes) = (self.pipeline(), self.classes()?);
        let block = |inputs: &Inputs<'_>, runtime: &Runtime| {
            let (kernel, rows) = (runtime.kernel(), inputs.rows()?);
            let (mut found, mut probabilities) =
                (Vec::with_capacity(rows.len()), vec![0.0; rows.len() * classes]);
            let is_batched = pipeline.predicts_rows() && inputs.is_sparse();
            if is_batched {
                pipeline
                    .predict_rows(kernel, &rows, &mut probabilities, &mut |one| found.push(one))?;
            }
            // A batch cannot average over what is unknown, so such rows are answered again alone.
            let mut scratch = vec![0.0; pipeline.scratch_len()];
            for_each_row(pipeline, &rows, &inputs.flags, is_batched, |position, row| {
                let own = &mut probabilities[position * classes..][..classes];
                let one = pipeline.predict(kernel, row, &mut scratch, own)?;
                if is_batched {
                    found[position] = one
                } else {
                    found.push(one)
                }
                Ok(())
            })?;
            Ok((found, probabilities))
        };
        let mut all = Predictions::default();
        let keep = |(found, probabilities): (Vec<Prediction>, Vec<f32>)| {
            all.classes.extend(found.iter().map(|one| one.class as u32));
            all.probabilities.extend(probabilities);
            all.log_odds.extend(found.iter().map(|one| one.log_odds));
            all.unfamiliar.extend(found.iter().map(|one| one.unfamiliar));
            Ok(())
        };
        all.flagged = self.for_each_encoded(binding, rows, SMALL_ANSWERS, runtime, block, keep)?;
        all.risks = match self.horizons().zip(pipeline.hazards()) {
            None => Vec::new(),
            Some((asked, own)) if asked.times == own.horizons()[..1] => {
                all.probabilities.chunks(2).map(|row| row[1]).collect()
            }
            Some((asked, _)) => self.risks_bound(binding, rows, &asked.times, runtime)?,
        };
        let (width, by_row) =
            (pipeline.encoder().columns(), all.flagged.chunk_by(|a, b| a.row == b.row));
        for own in by_row.filter(|own| own.len() == width) {
            if pipeline.is_empty(own.iter().map(|value| value.flags)) {
                let class = &mut all.classes[own[0].row];
                *class = pipeline.decided(*class as usize, Flags::EMPTY) as u32;
                all.empty.push(own[0].row);
            }
        }
        Ok(all)
    }

    /// Calls `visit` with the raw values of these rows, as `core` and the C library are given them.
    pub fn with_values<T>(
        &self,
        data: &Dataset,
        rows: &[u32],
        visit: impl FnOnce(&[Vec<Value<'_>>]) -> Result<T>,
    ) -> Result<T> {
        let binding = self.bind(data, rows)?;
        visit(&Vec::from_iter(rows.iter().map(|&row| binding.values(row as usize))))
    }

    /// Predicts every row.
    pub fn predict_all(&self, data: &Dataset, runtime: &Runtime) -> Result<Predictions> {
        self.predict(data, &data.all_rows(), runtime)
    }

    /// How far each row's blanks could move its risk, and which to measure first.
    pub fn ranges(
        &self,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<Vec<RiskRange>> {
        let pipeline = self.check_ranges().map(|()| self.pipeline())?;
        let block = |inputs: &Inputs<'_>, runtime: &Runtime| {
            let (mut scratch, mut ranges) = (vec![0.0; pipeline.range_scratch_len()], Vec::new());
            for_each_row(pipeline, &inputs.rows()?, &inputs.flags, false, |_, row| {
                ranges.push(pipeline.range(runtime.kernel(), row, &mut scratch)?);
                Ok(())
            })?;
            Ok(ranges)
        };
        let (binding, mut all) = (self.bind(data, rows)?, Vec::with_capacity(rows.len()));
        self.for_each_encoded(&binding, rows, SMALL_ANSWERS, runtime, block, |ranges| {
            all.extend(ranges);
            Ok(())
        })?;
        Ok(all)
    }

    /// Refuses a model that cannot give [`Model::ranges`].
    pub(crate) fn check_ranges(&self) -> Result<()> {
        self.classes()?;
        if self.pipeline().mixture().is_some() {
            Ok(())
        } else if super::blanks::can_be_blank(self.pipeline().encoder()) {
            Err(input!(
                "[range] needs a model of the inputs, which this model does not hold; train it again, on 5 patients or more"
            ))
        } else {
            Err(input!(
                "[range] is for the blanks of a table, and this model takes a matrix or a text"
            ))
        }
    }

    /// Divides each row's log-odds among the source columns.
    pub fn explain(&self, data: &Dataset, rows: &[u32], runtime: &Runtime) -> Result<Explanations> {
        let mut all = Explanations::default();
        self.explain_blocks(data, rows, runtime, |first, block| {
            all.totals.extend(block.totals);
            all.contributions.extend(block.contributions);
            all.flagged.extend(counted_from(first, block.flagged));
            Ok(())
        })?;
        Ok(all)
    }

    /// As [`Model::explain`], but hands `receive` a few rows at a time, in order, and the position
    /// in `rows` of the first. The rows of a block's unusual values are counted from there.
    pub fn explain_blocks(
        &self,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
        mut receive: impl FnMut(usize, Explanations) -> Result<()>,
    ) -> Result<()> {
        let pipeline = self.classes().map(|_| self.pipeline())?;
        let mut baseline = vec![0.0; pipeline.baseline_len()];
        pipeline.baseline(
            runtime.kernel(),
            &mut vec![0.0; pipeline.explain_scratch_len()],
            &mut baseline,
        )?;
        let block = |inputs: &Inputs<'_>, runtime: &Runtime| {
            let (mut scratch, mut totals) = (vec![0.0; pipeline.explain_scratch_len()], Vec::new());
            let (rows, width) = (inputs.rows()?, pipeline.encoder().columns());
            let mut contributions = vec![0.0; rows.len() * width];
            for_each_row(pipeline, &rows, &inputs.flags, false, |position, row| {
                let own = &mut contributions[position * width..][..width];
                totals.push(pipeline.explain_from(
                    runtime.kernel(),
                    &baseline,
                    row,
                    &mut scratch,
                    own,
                )?);
                Ok(())
            })?;
            Ok((totals, contributions))
        };
        let (binding, sizes) = (self.bind(data, rows)?, [self.explained_height(), LARGE_ANSWERS]);
        self.in_blocks(
            &binding,
            rows,
            sizes,
            runtime,
            block,
            |first, (totals, contributions), flagged| {
                receive(first, Explanations { totals, contributions, flagged })
            },
        )
    }

    /// The features of these rows, one row after another.
    pub fn transform(&self, data: &Dataset, rows: &[u32], runtime: &Runtime) -> Result<Vec<f32>> {
        let mut all = Vec::with_capacity(rows.len() * self.pipeline().features());
        self.transform_blocks(data, rows, runtime, |features| {
            all.extend_from_slice(features);
            Ok(())
        })?;
        Ok(all)
    }

    /// As [`Model::transform`], but hands `receive` a few rows at a time, in order, and returns
    /// the unusual values.
    pub fn transform_blocks(
        &self,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
        mut receive: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<Vec<Flagged>> {
        if self.pipeline().features() == 0 {
            return Err(input!("a plain lasso has no features; use [:predict] or [:explain]"));
        }
        // Fresh memory costs a fault for each page, which would be a quarter of the work.
        let spare = Mutex::new(Vec::new());
        let spares = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        let block = |inputs: Rows<'_>, runtime: &Runtime| {
            let mut buffers: FeatureBuffers = spares().pop().unwrap_or_default();
            buffers.fill(self.pipeline(), inputs, runtime).map(|()| buffers)
        };
        self.for_each_block(data, rows, runtime, block, |buffers| {
            receive(&buffers.features).map(|()| spares().push(buffers))
        })
    }

    pub(crate) fn classes(&self) -> Result<usize> {
        let refusal = || {
            input!(
                "this {} model has no classifier; use [:transform], or train one with [label]",
                self.kind()
            )
        };
        Some(self.pipeline().classes()).filter(|&classes| classes > 0).ok_or_else(refusal)
    }

    /// Joins the encoder to the data's columns, after checking that it has these rows.
    pub(crate) fn bind<'a>(&self, data: &'a Dataset, rows: &[u32]) -> Result<Binding<'_, 'a>> {
        data.check_rows(rows)?;
        Binding::new(self.pipeline().encoder(), &self.notes().source, data)
    }

    /// The table's column for each of the model's.
    pub(crate) fn columns_in(&self, data: &Dataset) -> Result<Vec<usize>> {
        let (encoder, source) = (self.pipeline().encoder(), &self.notes().source);
        let found = data.table().map(|table| match_columns(encoder, source, data, table));
        found.unwrap_or(Ok(Vec::new())).map_err(|error| error.in_file(data.name()))
    }

    /// The rows that [`Model::explain_blocks`] hands over at once.
    pub(crate) fn explained_height(&self) -> usize {
        (BLOCK_VALUES / self.pipeline().encoder().columns()).clamp(1, self.block_height())
    }

    /// Encodes rows, and fills their blanks if it is a model that does.
    pub(crate) fn encode<'a>(
        &self,
        binding: &Binding<'_, 'a>,
        rows: &[u32],
        kernel: Kernel,
    ) -> Result<Inputs<'a>> {
        let Some(filler) = self.pipeline().filler() else { return binding.encode(rows) };
        let mut inputs = binding.encode_with_blanks(rows)?;
        if std::mem::take(&mut inputs.has_blanks) {
            let values =
                filled(&inputs.rows()?, Some(filler), self.pipeline().input_means(), kernel)?;
            inputs.storage = Cow::Owned(Storage::Floats(values));
        }
        Ok(inputs)
    }

    /// Encodes and answers blocks of rows side by side, and delivers the answers in order.
    pub(crate) fn for_each_block<T: Send>(
        &self,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
        answer: impl Fn(Rows<'_>, &Runtime) -> Result<T> + Sync,
        deliver: impl FnMut(T) -> Result<()>,
    ) -> Result<Vec<Flagged>> {
        let answer = |inputs: &Inputs<'_>, runtime: &Runtime| answer(inputs.rows()?, runtime);
        let binding = self.bind(data, rows)?;
        self.for_each_encoded(&binding, rows, LARGE_ANSWERS, runtime, answer, deliver)
    }

    /// As [`Model::for_each_block`], for answers that depend on which values were blank. Each thread
    /// may answer so many blocks `ahead` of their delivery.
    pub(crate) fn for_each_encoded<T: Send>(
        &self,
        binding: &Binding<'_, '_>,
        rows: &[u32],
        ahead: usize,
        runtime: &Runtime,
        answer: impl Fn(&Inputs<'_>, &Runtime) -> Result<T> + Sync,
        mut deliver: impl FnMut(T) -> Result<()>,
    ) -> Result<Vec<Flagged>> {
        let (mut all, sizes) = (Vec::new(), [self.block_height(), ahead]);
        self.in_blocks(binding, rows, sizes, runtime, answer, |first, answer, flagged| {
            all.extend(counted_from(first, flagged));
            deliver(answer)
        })?;
        Ok(all)
    }

    pub(crate) fn block_height(&self) -> usize {
        let pipeline = self.pipeline();
        let row_values = pipeline.encoder().inputs().min(2048).max(pipeline.features());
        (BLOCK_VALUES / row_values).clamp(64, 4096)
    }

    /// As [`Model::for_each_block`], but keeps nothing: each answer comes with the position of its
    /// first row, and its own unusual values.
    fn in_blocks<T: Send>(
        &self,
        binding: &Binding<'_, '_>,
        rows: &[u32],
        [height, ahead]: [usize; 2],
        runtime: &Runtime,
        answer: impl Fn(&Inputs<'_>, &Runtime) -> Result<T> + Sync,
        mut deliver: impl FnMut(usize, T, Vec<Flagged>) -> Result<()>,
    ) -> Result<()> {
        let mut first = 0;
        // Threads are started for each round. One thread alone keeps its block in cache.
        let in_a_round = if runtime.threads() > 1 { ahead * runtime.threads() } else { 1 };
        for round in rows.chunks(in_a_round * height) {
            let answers = runtime.map(round.chunks(height), |block, runtime| {
                let inputs = self.encode(binding, block, runtime.kernel())?;
                Ok((answer(&inputs, runtime)?, inputs.flags))
            })?;
            for (answer, flags) in answers {
                let flagged = flags.into_iter().map(|(row, column, flags)| Flagged {
                    row: row as usize,
                    column: column as usize,
                    flags,
                });
                deliver(first, answer, flagged.collect())?;
                first += height;
            }
        }
        Ok(())
    }
}

/// A block's unusual values, with its first row numbered `first`.
fn counted_from(first: usize, flagged: Vec<Flagged>) -> impl Iterator<Item = Flagged> {
    flagged.into_iter().map(move |value| Flagged { row: first + value.row, ..value })
}

/// Calls `answer` with each row's position and its inputs in full, with NaN for those that its
/// `flags` make unknown. With `only_unknown`, the rows that have no such input are skipped.
pub(crate) fn for_each_row(
    pipeline: &Pipeline<'_>,
    rows: &Rows<'_>,
    mut flags: &[(u32, u32, Flags)],
    only_unknown: bool,
    mut answer: impl FnMut(usize, &[f32]) -> Result<()>,
) -> Result<()> {
    let mut row = vec![0.0; rows.width()];
    for position in 0..rows.len() {
        let count = flags.iter().take_while(|value| value.0 as usize == position).count();
        let own = flags.split_off(..count).unwrap_or_default();
        if only_unknown && !own.iter().any(|value| pipeline.is_unknown(value.1 as usize, value.2)) {
            continue;
        }
        rows.copy_row(position, &mut row);
        let mut marker = pipeline.marker();
        own.iter().for_each(|&(_, column, flags)| marker.add(column as usize, flags, &mut row));
        marker.finish(&mut row);
        answer(position, &row)?;
    }
    Ok(())
}

/// The features of encoded rows, on one thread.
pub(crate) fn features(
    pipeline: &Pipeline<'_>,
    inputs: Rows<'_>,
    runtime: &Runtime,
) -> Result<Vec<f32>> {
    let mut buffers = FeatureBuffers::default();
    buffers.fill(pipeline, inputs, runtime).map(|()| buffers.features)
}

#[derive(Default)]
struct FeatureBuffers {
    features: Vec<f32>,
    workspace: Vec<u8>,
}

impl FeatureBuffers {
    fn fill(&mut self, pipeline: &Pipeline<'_>, inputs: Rows<'_>, runtime: &Runtime) -> Result<()> {
        let Self { features, workspace } = self;
        if let Some(Representation::Rbm(rbm)) = pipeline.representation() {
            let size = Rbm::transform_workspace_size(&inputs)?;
            if workspace.len() < size {
                *workspace = crate::base::memory::workspace(size)?;
            }
            features.resize(inputs.len() * rbm.hidden(), 0.0);
            return Ok(rbm.transform(&runtime.compute(), inputs, workspace, features)?);
        }
        let mut scratch = vec![0.0; pipeline.scratch_len()];
        let width = pipeline.features();
        features.resize(inputs.len() * width, 0.0);
        for_each_row(pipeline, &inputs, &[], false, |position, row| {
            let own = &mut features[position * width..][..width];
            Ok(pipeline.transform(runtime.kernel(), row, &mut scratch, own)?)
        })
    }
}
