//! `nrbm score`.

use nrbm::Result;
use nrbm::generative::Annealing;
use nrbm::report::Receiver;
use nrbm::write::Content;
use nrbm::write::Listing;

use super::rows::RowFlags;
use crate::flags::{self, MemoryFlag};
use crate::invocation::Invocation;
use crate::output;
use crate::watch::Watch;

/// Score each row: reconstruction error, pseudo-log-likelihood and log-likelihood
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm score digits.nrbm t10k-images-idx3-ubyte.gz -o scores.csv
  nrbm score records.nrbm new.csv --id patient --no-likelihood

The log-likelihood is exact for small models, and otherwise estimated by annealed importance
sampling (AIS). An NMF has only a reconstruction error.")]
pub struct Score {
    /// Leave out the log-likelihood, which is slow to estimate
    #[arg(long, conflicts_with_all = ["ais", "chains", "steps"])]
    no_likelihood: bool,
    /// Use AIS even if the model is small enough for the exact sum
    #[arg(long)]
    ais: bool,
    /// The chains of AIS
    #[arg(long, value_name = "N", default_value_t = Annealing::default().chains, value_parser = flags::count)]
    chains: usize,
    /// The temperatures of each chain
    #[arg(long, value_name = "N", default_value_t = Annealing::default().steps, value_parser = flags::count)]
    steps: usize,
    /// The seed of AIS
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the means as JSON; the rows are then written only with -o
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

impl Score {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let opened = self.rows.open(job, Content::Csv(Listing::Scores), self.budget.memory)?;
        let Self { chains, steps, seed, ais: always, .. } = self;
        let annealing = Annealing { chains, steps, seed, always };
        let score = |receive: Receiver<'_>| {
            opened.job().score((!self.no_likelihood).then_some(annealing), &Watch::new(), receive)
        };
        let report = match self.json && opened.file.path().is_none() {
            true => score(&mut |_| Ok(()))?,
            false => output::csv_rows(&opened.file, &opened.runtime, score)?,
        };
        output::aside(&report, self.json)
    }
}
