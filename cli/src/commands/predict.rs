//! `nrbm predict`.

use nrbm::Result;
use nrbm::write::Listing;

use super::answering::{AnswerFlags, Form};
use crate::invocation::Invocation;
use nrbm::report::Question;

/// Predict each row's class and probabilities, as CSV or JSON
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm predict risk.nrbm new-patients.csv --id patient -o risks.csv
  ward-feed | nrbm predict risk.nrbm - --jsonl --id patient

The columns are prediction, p_<class> for each class, and flags. The flags name each value that is
missing, unseen (rare or absent in training), out_of_range or invalid, as in `missing:chol;unseen:ward`, and end with
`unfamiliar` if the row's values are unlikely together. A blank is unknown: the risk is averaged over
what it might be, unless the column was often blank in training. A row with no value at all is
flagged `empty`, and is never called positive.

A model of the time to an event gives risk_<horizon> in place of p_<class>. Its prediction and range are
about the first horizon that it was trained with.

With -, each row is answered as it comes. One that cannot be read gets a line with the cause and no
risk, and the exit status is then 1.")]
pub struct Predict {
    /// Print JSON to standard output
    #[arg(long, conflicts_with_all = ["output", "jsonl"])]
    json: bool,
    /// Add p_low and p_high, the 10% to 90% range that the risk could take once the row's blanks were
    /// measured, and next_test, the column that would narrow it most. It is not a confidence interval
    #[arg(long)]
    range: bool,
    #[command(flatten)]
    horizon: super::rows::HorizonFlag,
    #[command(flatten)]
    flags: AnswerFlags,
}

impl Predict {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let form = match self.json {
            true => Form::Json(|model| vec![("classes", model.class_names().into())]),
            false => Form::Lines(Listing::Predictions),
        };
        self.flags.answer_by(job, Question::Predict { range: self.range }, form, |model| {
            self.horizon.ask(model)
        })
    }
}
