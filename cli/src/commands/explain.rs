//! `nrbm explain`.

use nrbm::Result;
use nrbm::report::{Report, largest_contributions};
use nrbm::write::Content;
use nrbm::write::Listing;

use super::rows::{Opened, RowFlags};
use crate::flags::{self, MemoryFlag};
use crate::invocation::Invocation;
use crate::output;

/// Show how much each column moved each row's risk, or which columns matter overall
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm explain risk.nrbm new-patients.csv --id patient -o reasons.csv
  nrbm explain risk.nrbm new-patients.csv --rows 7 --top 5
  nrbm explain risk.nrbm patients.csv --overall

In each row, the columns' contributions add up to log_odds less baseline. The log-odds are those of
`class` against `versus`. The baseline is the log-odds of the average training row, or of an empty
row for nmf+lasso. Contributions describe the model, not what a treatment would change.")]
pub struct Explain {
    /// Only these rows, counted from 1
    #[arg(long = "rows", value_name = "N,N", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    chosen: Vec<u32>,
    /// Print each row's N largest contributions as text, in place of CSV
    #[arg(long, value_name = "N", value_parser = flags::count, conflicts_with_all = ["json", "output"])]
    top: Option<usize>,
    /// Add each row's risk and its values to the CSV; JSON and --top always have them
    #[arg(long, conflicts_with = "overall")]
    values: bool,
    /// Rank the columns over all the rows, and give each one's risk curve; --top N draws only N curves
    #[arg(long, conflicts_with = "id")]
    overall: bool,
    /// Print JSON to standard output
    #[arg(long, conflicts_with = "output")]
    json: bool,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

impl Explain {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let opened =
            self.rows.open(job, Content::Csv(Listing::Explanations), self.budget.memory)?;
        let (rows, Opened { file, runtime, .. }) = (opened.job(), &opened);
        let chosen = Vec::from_iter(self.chosen.iter().map(|row| row - 1));
        if self.overall {
            let overall = rows.rank_columns(&chosen, self.top)?;
            return match file.path() {
                Some(_) => output::table(file, &Report::from(&overall), "curves", runtime),
                None => output::result(&Report::from(&overall), self.json),
            };
        }
        match self.top {
            Some(top) => rows.explain(&chosen, true, &mut |frame| {
                (0..frame.rows())
                    .try_for_each(|row| output::say(largest_contributions(&frame.json(row), top)))
            }),
            None if self.json => {
                output::json_rows(file, &[], |receive| rows.explain(&chosen, true, receive))
            }
            None => output::csv_rows(file, runtime, |receive| {
                rows.explain(&chosen, self.values, receive)
            }),
        }
    }
}
