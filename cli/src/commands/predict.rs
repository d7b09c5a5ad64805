//! `nrbm predict`.

use nrbm::Result;
use nrbm::report::Receiver;
use nrbm::write::Content;
use nrbm::write::Listing;

use super::rows::RowFlags;
use crate::flags::MemoryFlag;
use crate::invocation::Invocation;
use crate::output;

/// Predict each row's class and probabilities, as CSV
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  nrbm predict risk.nrbm new-patients.csv --id patient -o risks.csv

The columns are prediction, p_<class> for each class, and flags. The flags name each value that is
missing, unseen (rare or absent in training), out_of_range or invalid, as in `missing:chol;unseen:ward`, and end with
`unfamiliar` if the row's values are unlikely together. A blank is unknown: the risk is averaged over
what it might be, unless the column was often blank in training.")]
pub struct Predict {
    /// Print JSON to standard output
    #[arg(long, conflicts_with = "output")]
    json: bool,
    /// Add p_low and p_high, the 10% to 90% range that the risk could take once the row's blanks were
    /// measured, and next_test, the column that would narrow it most. It is not a confidence interval
    #[arg(long)]
    range: bool,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

impl Predict {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let opened = self.rows.open(job, Content::Csv(Listing::Predictions), self.budget.memory)?;
        let predict = |receive: Receiver<'_>| opened.job().predict(self.range, receive);
        let report = match self.json {
            true => output::json_rows(
                &opened.file,
                &[("classes", opened.model.class_names().into())],
                predict,
            )?,
            false => output::csv_rows(&opened.file, &opened.runtime, predict)?,
        };
        output::messages(&report);
        Ok(())
    }
}
