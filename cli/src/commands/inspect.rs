//! `nrbm inspect`.

use std::path::PathBuf;

use nrbm::model::Description;
use nrbm::{Model, Result};

use crate::flags::DataFlags;
use crate::output;

/// Show what a model or data file holds, and how its columns are read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nrbm inspect patients.csv --label outcome\n  nrbm inspect risk.nrbm --json\n  nrbm inspect patients.csv --dictionary columns.csv"
)]
pub struct Inspect {
    /// A model or data file
    file: PathBuf,
    /// Write what each column is taken to mean as CSV, to edit and hand back with --columns
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let is_model =
            Model::is_model_file(&self.file) || output::has_extension(&self.file, "nrbm");
        let written = self.dictionary.as_deref();
        output::check(written, &self.flags.inputs(&[&self.file]))?;
        output::check_kind(written, "CSV", &["xlsx", "xls", "ods", "json"])?;
        let (description, meanings) = if is_model {
            let model = Model::load(&self.file)?;
            (Description::of_file(&model), Ok(model.meanings()))
        } else {
            let data = self.flags.open(&self.file)?;
            (Description::of_data(&data, &output::AsFlags)?, data.meanings())
        };
        if written.is_some() {
            output::write(written, |out| nrbm::read::dictionary::write(&meanings?, out))?;
        }
        if written != output::file(written) {
            Ok(())
        } else {
            output::result(&description, self.json)
        }
    }
}
