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
    data: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<OutputPath>,
    /// Columns to copy to the front of each result row, such as the patient's id, or `file` for a folder
    #[arg(long, value_name = "A,B")]
    id: Vec<String>,
    #[command(flatten)]
    flags: DataFlags,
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
        let (runtime, file) =
            (self.machine.runtime()?, job.guard.output(self.output.as_deref(), content)?);
        let model = load_model(&self.model, &self.data)?;
        let feed = self.flags.feed(Some(&model), &self.data, memory, &runtime)?;
        Ok(Opened { model, feed, runtime, file, ids: self.id })
    }
}

impl Opened {
    pub fn job(&self) -> RowJob<'_> {
        RowJob { model: &self.model, feed: &self.feed, ids: &self.ids, runtime: &self.runtime }
    }
}

pub fn load_model(model: &Path, data: &Path) -> Result<Model> {
    if Model::is_model_file(data) && !Model::is_model_file(model) {
        return Err(Error::usage("the model comes first, then the data"));
    }
    Model::load(model)
}
