//! `nrbm inspect`.

use nrbm::write::Listing;
use std::path::PathBuf;

use nrbm::report::Report;
use nrbm::write::Content;
use nrbm::{Model, Result};

use crate::flags::DataFlags;
use crate::invocation::{Invocation, OutputPath};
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
    dictionary: Option<OutputPath>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
}

impl Inspect {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let dictionary = self
            .dictionary
            .as_deref()
            .map(|path| job.guard.output(Some(path), Content::Csv(Listing::Other)))
            .transpose()?;
        let is_named_so =
            self.file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("nrbm"));
        let (report, meanings) = if is_named_so || Model::is_model_file(&self.file) {
            let model = Model::load(&self.file)?;
            (Report::of_file(&model), Ok(model.meanings()))
        } else {
            let data = self.flags.open(&self.file)?;
            (Report::of_data(&data, &output::AsFlags)?, data.meanings())
        };
        if let Some(file) = dictionary {
            output::write(&file, |out| nrbm::read::dictionary::write(&meanings?, out))?;
            if file.path().is_none() {
                return Ok(());
            }
        }
        output::summary(&report, self.json)
    }
}
