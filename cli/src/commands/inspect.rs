//! `nrbm inspect`.

use std::path::PathBuf;

use nrbm::{Description, Model, Result};

use crate::flags::DataFlags;
use crate::output;

/// Show what a model or data file holds, and how its columns are read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nrbm inspect patients.csv --label outcome\n  nrbm inspect risk.nrbm --json"
)]
pub struct Inspect {
    /// A model or data file
    file: PathBuf,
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
        let description = match is_model {
            true => Description::of_file(&Model::load(&self.file)?),
            false => Description::of_data(&self.flags.open(&self.file)?, &output::AsFlags)?,
        };
        output::result(&description, self.json)
    }
}
