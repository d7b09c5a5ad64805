//! `nrbm reconstruct`.

use nrbm::Result;
use nrbm::write::{Content, Listing, MatrixFormat};

use super::rows::RowFlags;
use crate::flags::MemoryFlag;
use crate::invocation::Invocation;
use crate::output;

/// Write each row as its parts rebuild it, which fills its blanks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm reconstruct faces.nrbm noisy.npy -o clean.npy
  nrbm reconstruct assay.nrbm plates.csv --fill -o filled.csv

A matrix comes back in its own units. A table or a text comes back as the model's inputs.")]
pub struct Reconstruct {
    /// Fill only the blanks, and keep every known value as it is
    #[arg(long)]
    fill: bool,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

impl Reconstruct {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let content = Content::chosen_by(
            self.rows.output.as_deref(),
            &[Content::Csv(Listing::Other), Content::Npy],
        );
        let format = if content == Content::Npy { MatrixFormat::Npy } else { MatrixFormat::Csv };
        let opened = self.rows.open(job, content, self.budget.memory)?;
        output::messages(&output::write(&opened.file, |out| {
            opened.job().reconstruct(self.fill, format, out)
        })?);
        Ok(())
    }
}
