//! What `predict`, `explain`, `transform` and `score` share: a model, its data, and per-row columns.

use std::path::{Path, PathBuf};

use nrbm::table::Column;
use nrbm::{Dataset, Error, Feed, Model, Result, Runtime};
use serde_json::{Map, Value};

use crate::flags::{DataFlags, MachineFlags};
use crate::output;

#[derive(clap::Args)]
pub struct RowFlags {
    /// The model file
    model: PathBuf,
    /// The rows; columns are matched by name, and - is standard input
    data: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Columns to copy to the front of each result row, such as the patient's id, or `file` for a folder
    #[arg(long, value_name = "A,B")]
    id: Vec<String>,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl RowFlags {
    pub fn feed(&self, memory: Option<usize>) -> Result<(Model, Feed, Runtime)> {
        let runtime = self.machine.runtime()?;
        output::check(self.output(), &self.flags.inputs(&[&self.model, &self.data]))?;
        output::check_kind(
            self.output(),
            "a table of text or numbers",
            &["xlsx", "xls", "json", "html", "pdf", "png"],
        )?;
        let model = load_model(&self.model, &self.data)?;
        let data = self.flags.feed(Some(&model), &self.data, memory, &runtime)?;
        Ok((model, data, runtime))
    }

    pub fn output(&self) -> Option<&Path> {
        output::file(self.output.as_deref())
    }

    pub fn id_columns<'a>(&self, data: &'a Dataset) -> Result<Vec<&'a Column>> {
        Ok(self.id.iter().map(|names| data.id_columns(names)).collect::<Result<Vec<_>>>()?.concat())
    }
}

pub fn load_model(model: &Path, data: &Path) -> Result<Model> {
    if Model::is_model_file(data) && !Model::is_model_file(model) {
        return Err(Error::usage("the model comes first, then the data"));
    }
    Model::load(model)
}

/// A row's ids, for JSON.
pub fn id_map(ids: &[&Column], row: usize) -> Map<String, Value> {
    ids.iter().map(|column| (column.name().to_owned(), column.text(row).into())).collect()
}
