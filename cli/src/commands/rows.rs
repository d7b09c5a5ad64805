//! What `predict`, `explain`, `transform` and `score` share: a model, its rows, and a file for the results.

use std::path::{Path, PathBuf};

use nrbm::report::RowJob;
use nrbm::write::{Content, Output};
use nrbm::{Error, Feed, Model, Result, Runtime};

use crate::flags::{DataFlags, MachineFlags};
use crate::invocation::{Invocation, OutputPath};

#[derive(clap::Args)]
pub struct RowFlags {
    /// The model file
    model: PathBuf,
    /// The rows; columns are matched by name, and - is standard input
    pub data: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<OutputPath>,
    /// Columns to copy to the front of each result row, such as the patient's id, or `file` for a folder
    #[arg(long, value_name = "A,B")]
    pub id: Vec<String>,
    #[command(flatten)]
    pub flags: DataFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

/// What those flags resolve to.
pub struct Opened {
    pub model: Model,
    pub feed: Feed,
    pub runtime: Runtime,
    pub file: Output,
    ids: Vec<String>,
}

impl RowFlags {
    pub fn open(
        self,
        job: &mut Invocation,
        content: Content,
        memory: Option<usize>,
    ) -> Result<Opened> {
        let (runtime, file, model) = self.prepare(job, content)?;
        let feed = self.flags.feed(Some(&model), &self.data, memory, &runtime)?;
        Ok(Opened::new(model, feed, runtime, file, &self))
    }

    /// All but the rows.
    pub fn prepare(
        &self,
        job: &mut Invocation,
        content: Content,
    ) -> Result<(Runtime, Output, Model)> {
        let (runtime, file) =
            (self.machine.runtime()?, job.guard.output(self.output.as_deref(), content)?);
        Ok((runtime, file, load_model(&self.model, &self.data)?))
    }
}

impl Opened {
    pub fn new(model: Model, feed: Feed, runtime: Runtime, file: Output, flags: &RowFlags) -> Self {
        Self { model, feed, runtime, file, ids: flags.id.clone() }
    }

    pub fn job(&self) -> RowJob<'_> {
        RowJob { model: &self.model, feed: &self.feed, ids: &self.ids, runtime: &self.runtime }
    }
}

#[derive(clap::Args)]
pub struct HorizonFlag {
    /// For a model of the time to an event: the times by which to give the risk [default: its own]
    #[arg(long, value_name = "A,B")]
    horizon: Option<String>,
}

impl HorizonFlag {
    pub fn ask(&self, model: Model) -> Result<Model> {
        match &self.horizon {
            Some(times) => model.at_horizons(times.parse()?),
            None => Ok(model),
        }
    }
}

pub fn load_model(model: &Path, data: &Path) -> Result<Model> {
    if Model::is_model_file(data) && !Model::is_model_file(model) {
        return Err(Error::usage("the model comes first, then the data"));
    }
    Model::load(model)
}
