//! Files larger than memory: read a block at a time, within a budget.

mod census;
mod distinct;
mod feed;
mod fit;
mod labels;
mod sample;
mod spill;

pub use feed::Feed;

use std::fs::File;
use std::io::Seek;
use std::path::Path;

use crate::base::{Budget, Error, Extent, Message, Needs, Result, Storage, memory};
use crate::dataset::{Dataset, Input, Reading, Roles, is_zero_based};
use crate::model::Model;
use crate::read::source::{Source, open_file};
use crate::read::{self, Blocks, ReadOptions, temporary};
use crate::table::{Clues, Sampled, Table, TableBuilder};
use labels::LabelFile;
use sample::{Keys, Sample, Sampler};

/// A file that is read in blocks, as often as needed, and a random sample of its rows.
///
/// CSV, Parquet, ARFF, IDX, npy and svmlight can be read so, gzipped or not. A pipe is first copied
/// to a temporary file.
///
/// ```
/// # fn main() -> nrbm::Result<()> {
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("counts.svm");
/// # std::fs::write(&path, "1 1:1 3:1\n0 2:1\n".repeat(50))?;
/// use nrbm::{ModelKind, Recipe, Roles, Runtime, Stream, read::ReadOptions};
///
/// let stream = Stream::open(&path, &ReadOptions::default(), &Roles::default(), 64_000_000)?;
/// let runtime = Runtime::default();
/// let model = stream.fit(&Recipe::new(ModelKind::Nrbm), &runtime, &())?.finished()?;
/// stream.for_each_block(&model, |first_row, block| {
///     let features = model.transform(block, &block.all_rows(), &runtime)?;
///     println!("from row {first_row}: {} values", features.len());
///     Ok(())
/// })
/// # }
/// ```
pub struct Stream {
    file: Rereadable,
    labels: Option<LabelFile>,
    clues: Clues,
    sample: Dataset,
    /// The priority of each row of the sample. Every row below `complete_below` is in it.
    priorities: Vec<f32>,
    complete_below: f32,
    rows: usize,
    /// About how many different cells each column of a table has.
    distinct: Vec<usize>,
    /// The memory that a sample of every row would take.
    whole_bytes: usize,
    /// The columns that vary in the file, but not in the sample.
    unvaried: Vec<String>,
    budget: Budget,
    /// Why the budget that was given is too small for any job, if it is. The file is then read
    /// under the least that will do, so that the job can be told all that it needs.
    refusal: Option<Error>,
}

impl Stream {
    /// Reads through a file, or standard input for `-`, to check it and to draw the sample.
    /// `memory` is the bytes that the whole process should stay within. If the table is too wide
    /// for that, each job on it is refused, with the budget that it needs.
    pub fn open(path: &Path, options: &ReadOptions, roles: &Roles, memory: usize) -> Result<Self> {
        Self::open_within(path, options, roles, Budget::new(memory)?, None)
    }

    /// As [`Stream::open`], but a budget below the least is also left for the job to refuse.
    pub(super) fn open_for_job(
        path: &Path,
        options: &ReadOptions,
        roles: &Roles,
        memory: usize,
    ) -> Result<Self> {
        let refusal = Budget::new(memory).err();
        let budget = Budget::new(memory).unwrap_or(Budget::LEAST);
        Self::open_within(path, options, roles, budget, refusal.clone())
            .map_err(|error| refusal.unwrap_or(error))
    }

    fn open_within(
        path: &Path,
        options: &ReadOptions,
        roles: &Roles,
        mut budget: Budget,
        mut refusal: Option<Error>,
    ) -> Result<Self> {
        let mut file = Rereadable::open(path, options)?;
        let labels = roles.labels_file.as_deref().map(LabelFile::open).transpose()?;
        let (mut sampler, mut keys, first_budget) =
            (Sampler::new(budget.sample()), Keys::default(), budget);
        let (mut roles, mut patient_note) = (roles.clone(), Vec::new());
        let mut add = |block: Input| {
            if let (Input::Table(table), 0) = (&block, sampler.rows) {
                if let Some((name, note)) = patient_column(table, &roles) {
                    (roles.group, patient_note) = (Some(name), note);
                }
                let (left, too_wide) = budget.less_columns(table.columns().len());
                (budget, refusal) = (left, refusal.take().or(too_wide));
                (sampler, keys) = (Sampler::new(budget.sample()), key_columns(table, &roles));
            }
            let wanted = labels.as_ref().map(|file| &file.first_rows);
            sampler.add(&block, Keys { wanted, ..keys });
            block
        };
        let reading = file.read(first_budget, 0, |block| {
            add(block);
            Ok(())
        })?;
        let Reading { input: last, mut dialect, mut notes } = reading;
        let last = add(last);
        let Sample { mut input, rows, priorities, mut extents, distinct, unvaried } =
            sampler.finish(last)?;
        match &mut input {
            Input::Table(table) => (dialect, notes) = (table.dialect.clone(), table.notes.clone()),
            Input::Matrix(matrix) => {
                if let Storage::Sparse { indices, .. } = &mut matrix.storage {
                    let zero_based = is_zero_based(&dialect);
                    let is_guessed =
                        dialect.iter().any(|guess| guess.reason == read::NO_ZERO_INDEX);
                    let shift = u32::from(is_guessed);
                    indices.iter_mut().for_each(|index| *index -= shift);
                    extents.drain(..extents.len().min(shift as usize));
                    extents.resize(matrix.columns, Extent::EMPTY);
                    (file.options.zero_based, file.options.width) =
                        (zero_based, Some(matrix.columns));
                }
            }
        }
        notes.extend(patient_note);
        let of_sample = |file: &LabelFile| {
            let labels = (0..).zip(file.labels(sampler.rows)?);
            let kept =
                labels.filter(|(row, label)| label.is_err() || rows.binary_search(row).is_ok());
            kept.map(|(_, label)| label).collect::<Result<Vec<_>>>()
        };
        let listed = labels.as_ref().map(of_sample).transpose()?;
        let sample = Dataset::sample(
            &file.name,
            Reading { input, dialect, notes },
            &roles,
            listed,
            extents,
        )?;
        let Sampler { clues, complete_below, rows, whole_bytes, .. } = sampler;
        Ok(Self {
            file,
            labels,
            clues,
            sample,
            priorities,
            complete_below,
            rows,
            distinct,
            whole_bytes,
            unvaried,
            budget,
            refusal,
        })
    }

    /// The largest `memory` that is safe under a limit on address space, such as `ulimit -v` sets.
    /// There is none if the limit is too low for the least.
    pub fn budget_within(limit: usize) -> Option<usize> {
        Budget::within(limit)
    }

    /// The number of rows in the file.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A random sample of the rows, with the file's columns, classes and notes. It is the same
    /// each time, for one file and budget.
    pub fn sample(&self) -> &Dataset {
        &self.sample
    }

    /// Calls `visit` with each block in turn, and the number of its first row in the file. Blocks
    /// are small enough for the budget to hold this model's answers too.
    pub fn for_each_block(
        &self,
        model: &Model,
        visit: impl FnMut(usize, &Dataset) -> Result<()>,
    ) -> Result<()> {
        self.admit(model)?;
        let (pipeline, encoder) = (model.pipeline(), model.pipeline().encoder());
        let explained = if pipeline.classes() > 0 { encoder.columns() } else { 0 };
        let values = pipeline.features() + explained + 2 * encoder.inputs().min(2048);
        let factor = model.bind(&self.sample, &[])?.factor();
        self.blocks(size_of::<f32>() * (values + pipeline.classes()), Some(factor), visit)
    }

    /// Refuses a model that cannot be applied within the budget.
    fn admit(&self, model: &Model) -> Result<()> {
        // Scoring keeps the weights in two more layouts.
        let needs = Needs { model_bytes: 3 * model.bytes().len(), ..Needs::default() };
        let refusal = self.refusal.clone().or(self.budget.admit_model(needs.model_bytes).err());
        refusal.map_or(Ok(()), |refusal| Err(self.budget.restate(refusal, needs)))
    }

    /// Each block is given the `factor` that takes the whole file to a model's scale.
    fn blocks(
        &self,
        row_bytes: usize,
        factor: Option<f64>,
        mut visit: impl FnMut(usize, &Dataset) -> Result<()>,
    ) -> Result<()> {
        let mut labels = self.labels.as_ref().map(|file| file.labels(self.rows)).transpose()?;
        let changed =
            || Error::input("it changed while it was being read").in_file(&self.file.name);
        let mut first = 0;
        let mut receive = |mut input: Input| {
            let rows = input.rows();
            if first + rows > self.rows {
                return Err(changed());
            }
            if let Input::Table(table) = &mut input {
                self.clues.fits(table).then(|| self.clues.settle(table)).ok_or_else(changed)?;
            }
            let listed = labels.as_mut().map(|labels| labels.take(rows).collect()).transpose()?;
            visit(first, &self.sample.block(input, listed, factor)?)?;
            first += rows;
            Ok(())
        };
        let last = self.file.read(self.budget, row_bytes + LABEL_BYTES, &mut receive)?;
        receive(last.input)?;
        if first == self.rows { Ok(()) } else { Err(changed()) }
    }
}

/// What a row's label, id and flags cost while its block is in use.
const LABEL_BYTES: usize = 192;

/// The column that names the patient, and the note that says so. It is judged from the first block. The sample must hold whole patients, so it cannot wait for that.
fn patient_column(first: &Table, roles: &Roles) -> Option<(String, Vec<Message>)> {
    roles.group.is_none().then_some(())?;
    let mut table = first.clone().settled();
    table.sampled =
        Some(Sampled { rows: (0..first.rows() as u32).collect(), file_rows: first.rows() });
    let data = Dataset::from_table(table, &Roles { labels_file: None, ..roles.clone() }).ok()?;
    let at = data.patient_column()?;
    let (name, profiles) =
        (data.table()?.columns()[at].name(), data.profile(&data.all_rows()).ok()?);
    Some((
        name.to_owned(),
        profiles[at].notes.iter().map(|note| note.clone().about_column(name)).collect(),
    ))
}

/// Where the label and patient are in blocks that still have their margins.
fn key_columns(first: &Table, roles: &Roles) -> Keys<'static> {
    let (mut clues, mut settled) = (Clues::default(), TableBuilder::like(first).into_block());
    clues.add(first);
    clues.settle(&mut settled);
    // A name that is not found is reported when the sample is given its roles.
    let find = |role: &Option<String>| {
        first.find(settled.columns()[settled.find(role.as_ref()?).ok()?].name()).ok()
    };
    Keys { label: find(&roles.label), group: find(&roles.group), wanted: None }
}

/// An open file, and how to read it.
struct Rereadable {
    name: String,
    origin: Origin,
    options: ReadOptions,
}

enum Origin {
    File(std::sync::Mutex<File>),
    Parts(read::Parts),
}

impl Rereadable {
    fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let name = read::name_of(path);
        let file = if path == Path::new("-") {
            temporary::copy_of(options.stdin())?
        } else if path.is_dir() {
            let parts = read::Parts::find(path)?
                .ok_or_else(|| read::refuse_blocks_of_files().in_file(&name))?;
            return Ok(Self { name, origin: Origin::Parts(parts), options: options.clone() });
        } else {
            let file = open_file(path).map_err(|error| error.in_file(&name))?;
            if path.is_file() { file } else { temporary::copy_of(file)? }
        };
        Ok(Self { name, origin: Origin::File(file.into()), options: options.clone() })
    }

    /// Hands `receive` every block but the last.
    fn read(
        &self,
        budget: Budget,
        row_bytes: usize,
        mut receive: impl FnMut(Input) -> Result<()>,
    ) -> Result<Reading> {
        memory::release_code();
        // Kept aside, or the reader would name this file in an error that is about another.
        let mut failure = None;
        let mut receive = |block| receive(block).inspect_err(|error| failure = Some(error.clone()));
        let mut blocks = Blocks::new(budget.block(), row_bytes, &mut receive);
        let reading = match &self.origin {
            Origin::Parts(parts) => read::read_parts(parts, &self.options, &mut blocks),
            Origin::File(file) => {
                let busy = |_| Error::usage("a stream can be read by one caller at a time");
                let mut file = file.try_lock().map_err(busy)?;
                file.rewind()?;
                let source = Source::of_file(&self.name, file.try_clone()?)?;
                read::read_blocks(source, &self.options, &mut blocks)
            }
        };
        memory::release_code();
        failure.map_or(reading, Err)
    }
}
