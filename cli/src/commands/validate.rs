//! `nrbm validate`.

use std::path::PathBuf;

use nrbm::Result;

use super::rows::load_model;
use crate::flags::{DataFlags, MachineFlags, QuestionFlags};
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
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    questions: QuestionFlags,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Validate {
    pub fn run(self) -> Result<()> {
        let runtime = self.machine.runtime()?;
        output::check_each(&[&self.report], &self.flags.inputs(&[&self.model, &self.data]))?;
        output::check_kind(
            self.report.as_deref(),
            "HTML",
            &["pdf", "docx", "xlsx", "json", "csv"],
        )?;
        let model = load_model(&self.model, &self.data)?;
        let data = self.flags.open_for(&model, &self.data)?;
        let questions = self.questions.questions(self.report.is_some());
        let mut evaluation = nrbm::validate(&model, &data, &questions, &runtime)?;
        evaluation.warnings = output::spelt(&evaluation.messages);
        evaluation.command = Some(output::this_command());
        if let Some(path) = &self.report {
            let page = nrbm::report::evaluation_html(&evaluation)?;
            output::write(Some(path), |out| Ok(out.write_all(page.as_bytes())?))?;
        }
        output::warn(&evaluation.messages);
        output::result(&evaluation, self.json)
    }
}
