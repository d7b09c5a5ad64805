//! `nrbm explain`.

use nrbm::Result;
use nrbm::report::{Report, largest_contributions};
use nrbm::write::Content;
use nrbm::write::Listing;

use super::answering::{AnswerFlags, Form};
use crate::flags;
use crate::invocation::Invocation;
use crate::output;
use nrbm::report::Question;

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
    #[arg(long, value_name = "N", value_parser = flags::count, conflicts_with_all = ["json", "jsonl", "output"])]
    top: Option<usize>,
    /// Add each row's risk and its values to the CSV; JSON and --top always have them
    #[arg(long, conflicts_with = "overall")]
    values: bool,
    /// Rank the columns over all the rows, and give each one's risk curve; --top N draws only N curves
    #[arg(long, conflicts_with_all = ["id", "jsonl"])]
    overall: bool,
    /// Print JSON to standard output
    #[arg(long, conflicts_with_all = ["output", "jsonl"])]
    json: bool,
    #[command(flatten)]
    flags: AnswerFlags,
}

impl Explain {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let (chosen, is_jsonl) =
            (Vec::from_iter(self.chosen.iter().map(|row| row - 1)), self.flags.writes_jsonl());
        if self.overall {
            let opened = self.flags.rows.open(
                job,
                Content::Csv(Listing::Explanations),
                self.flags.budget.memory,
            )?;
            let overall = opened.job().rank_columns(&chosen, self.top)?;
            return match opened.file.path() {
                Some(_) => {
                    output::table(&opened.file, &Report::from(&overall), "curves", &opened.runtime)
                }
                None => output::result(&Report::from(&overall), self.json),
            };
        }
        let values = self.values || self.json || is_jsonl || self.top.is_some();
        let form = match self.top {
            Some(top) => Form::Text(Box::new(move |row| largest_contributions(row, top))),
            None if self.json => Form::Json(|_| Vec::new()),
            None => Form::Lines(Listing::Explanations),
        };
        if chosen.is_empty() {
            return self.flags.answer(job, Question::Explain { values }, form);
        }
        let opened = self.flags.rows.open(job, form.content(is_jsonl), self.flags.budget.memory)?;
        form.write_feed(opened, is_jsonl, |opened, receive| {
            opened.job().explain(&chosen, values, receive).map(|()| Report::default())
        })
    }
}
