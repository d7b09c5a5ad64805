//! `nrbm validate`.

use std::path::PathBuf;

use nrbm::Result;
use nrbm::report::Report;
use nrbm::write::Content;

use super::rows::load_model;
use crate::flags::{DataFlags, MachineFlags, QuestionFlags};
use crate::invocation::{Invocation, OutputPath};
use crate::output;

/// Measure a saved model on new patients whose outcomes are known
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm validate risk.nrbm other-hospital.csv --label outcome --report report.html
  nrbm validate risk.nrbm stays.csv --group patient --by sex,site --compare old_score

It gives discrimination, calibration, net benefit and a table of thresholds, each with a 95% interval,
and shows how each column differs from training. The label column and the positive values are the
model's own unless given.")]
pub struct Validate {
    /// The model file
    model: PathBuf,
    /// The rows, with their labels; columns are matched by name, and - is standard input
    data: PathBuf,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE")]
    report: Option<OutputPath>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    horizon: super::rows::HorizonFlag,
    #[command(flatten)]
    questions: QuestionFlags,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Validate {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let (runtime, page) =
            (self.machine.runtime()?, job.guard.optional(self.report.as_deref(), Content::Html)?);
        let model = self.horizon.ask(load_model(&self.model, &self.data)?)?;
        let data = self.flags.open_for(&model, &self.data)?;
        let evaluation =
            nrbm::validate(&model, &data, &self.questions.questions(page.is_some()), &runtime)?;
        let mut report = Report::from(&evaluation);
        job.publish(&mut report, page.as_ref())?;
        output::result(&report, self.json)
    }
}
