//! `nrbm transform`.

use nrbm::Result;
use nrbm::write::Listing;
use nrbm::write::{Content, MatrixFormat};

use super::rows::RowFlags;
use crate::flags::{self, MemoryFlag};
use crate::invocation::Invocation;
use crate::output;

/// Write each row's features: hidden posteriors, or NMF factors
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm transform digits.nrbm t10k-images-idx3-ubyte.gz -o features.npy
  nrbm transform topics.nrbm news.tsv --label topic -o features.svm")]
pub struct Transform {
    /// The format to write [default: from the name of the output, else csv]
    #[arg(long, value_name = "FORMAT", value_parser = flags::one_of(&[("csv", MatrixFormat::Csv), ("npy", MatrixFormat::Npy), ("svmlight", MatrixFormat::Svmlight)]))]
    to: Option<MatrixFormat>,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

impl Transform {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let format = self
            .to
            .or(self.rows.output.as_deref().map(MatrixFormat::of_path))
            .unwrap_or(MatrixFormat::Csv);
        let content = match format {
            MatrixFormat::Npy => Content::Npy,
            MatrixFormat::Svmlight => Content::Svmlight,
            _ => Content::Csv(Listing::Features),
        };
        let opened = self.rows.open(job, content, self.budget.memory)?;
        output::messages(&output::write(&opened.file, |out| opened.job().transform(format, out))?);
        Ok(())
    }
}
