//! `nrbm evaluate`.

use nrbm::write::Listing;
use std::path::PathBuf;

use nrbm::report::Report;
use nrbm::write::Content;
use nrbm::{Comparison, Error, ModelKind, Result, Validation};

use crate::flags::{self, DataFlags, HoldOutFlags, LearningFlags, MachineFlags, QuestionFlags};
use crate::invocation::{Invocation, OutputPath};
use crate::output;
use crate::watch::{self, Saver, Watch};

/// Estimate how well classifiers will do on new patients
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm evaluate patients.csv --label outcome --report report.html -o risk.nrbm
  nrbm evaluate stays.csv --label readmitted --group patient --model classrbm,nrbm+lasso
  nrbm evaluate 2024.csv --label outcome --test 2025.csv --sensitivity 0.9
  nrbm evaluate patients.csv --label outcome --by sex,site --compare old_score

The encoder, settings, calibration and threshold are all fitted afresh inside each fold.")]
pub struct Evaluate {
    /// A table or matrix with labels; - is standard input
    data: PathBuf,
    /// The models to compare on the same folds [default: classrbm]; lasso and net are added as yardsticks
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = flags::model_kind(|kind| kind != ModelKind::Univariate))]
    model: Vec<ModelKind>,
    /// Do not add the yardsticks, lasso and net
    #[arg(long)]
    no_lasso: bool,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE")]
    report: Option<OutputPath>,
    /// Also train the first model on all of DATA, and save it
    #[arg(short, long, value_name = "MODEL")]
    output: Option<OutputPath>,
    /// Write every held-out prediction, with its row and fold, as CSV
    #[arg(long, value_name = "FILE")]
    predictions: Option<OutputPath>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Stratified folds [default: 5]
    #[arg(long, value_name = "N",  conflicts_with_all = ["test", "split_date"], help_heading = "Validation")]
    folds: Option<usize>,
    /// Times to repeat the folds [default: 4 up to 5,000 rows, else 1]
    #[arg(long, value_name = "N", conflicts_with_all = ["test", "split_date"], help_heading = "Validation")]
    repeats: Option<usize>,
    #[command(flatten)]
    hold_out: HoldOutFlags,
    #[command(flatten)]
    questions: QuestionFlags,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Evaluate {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let comparison = Comparison::new(&self.learning.settings()?, &self.model, !self.no_lasso)?;
        let (questions, runtime) =
            (self.questions.questions(self.report.is_some()), self.machine.runtime()?);
        if self.output.is_some() && !comparison.first().kind.can_be_saved() {
            return Err(Error::usage(
                "nearest neighbours need their training rows, so -o cannot save them",
            ));
        }
        let page = job.guard.optional(self.report.as_deref(), Content::Html)?;
        let predictions =
            job.guard.optional(self.predictions.as_deref(), Content::Csv(Listing::HeldOut))?;
        let saved = job.guard.optional(self.output.as_deref(), Content::Model)?;

        let mut data = self.flags.open(&self.data)?;
        questions.reserve(&mut data)?;
        let test = self.hold_out.open(&data, &self.flags)?;
        let hold_out = self.hold_out.validation(test.as_ref())?;
        let validation = Validation::choose(hold_out, &data, self.folds, self.repeats)?;
        let comparison = comparison.asking(questions);
        let validated = comparison.run(&data, validation, &runtime, &Watch::new())?;

        let mut report = Report::of_validated(&validated, test.as_ref().unwrap_or(&data));
        job.publish(&mut report, page.as_ref())?;
        predictions
            .map_or(Ok(()), |file| output::table(&file, &report, "predictions", &runtime))?;
        if let (Some(file), Some(model)) = (&saved, &validated.model) {
            watch::save(model, file)?;
        } else if let Some(path) = self.output.as_deref() {
            // The files above are written first, so that stopping this fit does not cost the evaluation.
            let saver = Saver::new(path);
            let fit = nrbm::fit(&data, &data.all_rows(), comparison.first(), &runtime, &saver)?;
            saver.save(&fit)?;
        }
        output::result(&report, self.json)
    }
}
