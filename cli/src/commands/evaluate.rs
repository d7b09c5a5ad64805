//! `nrbm evaluate`.

use std::path::PathBuf;

use nrbm::{Comparison, Error, ModelKind, Result, Validation};

use crate::flags::{self, DataFlags, HoldOutFlags, LearningFlags, MachineFlags, QuestionFlags};
use crate::output;
use crate::watch::{self, Keeper, Watch};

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
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = flags::evaluated_kind())]
    model: Vec<ModelKind>,
    /// Do not add the yardsticks, lasso and net
    #[arg(long)]
    no_lasso: bool,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Also train the first model on all of DATA, and save it
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Write every held-out prediction, with its row and fold, as CSV
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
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
    pub fn run(self) -> Result<()> {
        let comparison = Comparison::new(&self.learning.settings()?, &self.model, !self.no_lasso)?;
        let questions = self.questions.questions(self.report.is_some());
        let runtime = self.machine.runtime()?;
        if self.output.is_some() && ModelKind::NEAREST_NEIGHBOURS.contains(&comparison.first().kind)
        {
            return Err(Error::usage(
                "nearest neighbours need their training rows, so -o cannot save them",
            ));
        }
        output::check_each(
            &[&self.report, &self.output, &self.predictions],
            &self.hold_out.inputs(&self.data, &self.flags),
        )?;
        output::check_kind(
            self.report.as_deref(),
            "HTML",
            &["pdf", "docx", "xlsx", "json", "csv"],
        )?;
        let mut data = self.flags.open(&self.data)?;
        questions.reserve(&mut data)?;
        let test = self.hold_out.open(&data, &self.flags)?;
        let validation = self.hold_out.validation(test.as_ref())?.unwrap_or(Validation::folds_for(
            &data,
            self.folds,
            self.repeats,
        ));
        let (comparison, watch) = (comparison.asking(questions), Watch::new());
        let mut validated = comparison.run(&data, validation, &runtime, &watch)?;
        watch.clear();
        validated.evaluation.warnings = output::spelt(&validated.evaluation.messages);
        validated.evaluation.command = Some(output::this_command());
        if let Some(path) = &self.report {
            let page = nrbm::report::evaluation_html(&validated.evaluation)?;
            output::write(Some(path), |out| Ok(out.write_all(page.as_bytes())?))?;
        }
        if let Some(path) = &self.predictions {
            output::write(Some(path), |out| {
                validated.write_csv(test.as_ref().unwrap_or(&data), out)
            })?;
        }
        if let (Some(path), Some(model)) = (&self.output, &validated.model) {
            watch::save(model, path)?;
        } else if let Some(path) = &self.output {
            // The files above are written first, so that stopping this fit does not cost the evaluation.
            let keeper = Keeper::new(path);
            let fit = nrbm::fit(&data, &data.all_rows(), comparison.first(), &runtime, &keeper)?;
            keeper.save(&fit)?;
        }
        output::warn(&validated.evaluation.messages);
        if self.json {
            output::json(&validated.evaluation)
        } else {
            output::say(&validated.evaluation)
        }
    }
}
