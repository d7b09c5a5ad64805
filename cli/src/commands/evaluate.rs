//! `nrbm evaluate`.

use std::io::Write;
use std::path::{Path, PathBuf};

use nrbm::write::CsvWriter;
use nrbm::{Dataset, Error, ModelKind, Recipe, Result, Validated, Validation};

use crate::flags::{self, DataFlags, HoldOutFlags, LearningFlags, MachineFlags};
use crate::output;
use crate::watch::Watch;

/// Past this many rows times classes, a multinomial lasso takes far longer than the model beside it.
const MOST_SCORES_FOR_YARDSTICK: usize = 50_000;

/// Estimate how well classifiers will do on new patients
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm evaluate patients.csv --label outcome --report report.html -o risk.nrbm
  nrbm evaluate stays.csv --label readmitted --group patient --model classrbm,nrbm+lasso
  nrbm evaluate 2024.csv --label outcome --test 2025.csv --sensitivity 0.9

The encoder, settings, calibration and threshold are all fitted afresh inside each fold.")]
pub struct Evaluate {
    /// A table or matrix with labels; - is standard input
    data: PathBuf,
    /// The models to compare on the same folds [default: classrbm]; lasso is added as a yardstick
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = flags::evaluated_kind())]
    model: Vec<ModelKind>,
    /// Do not add plain lasso to the models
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
    /// Stratified folds
    #[arg(long, value_name = "N", default_value_t = 5, conflicts_with_all = ["test", "split_date"], help_heading = "Validation")]
    folds: usize,
    /// Times to repeat the folds [default: 4 up to 5,000 rows, else 1]
    #[arg(long, value_name = "N", conflicts_with_all = ["test", "split_date"], help_heading = "Validation")]
    repeats: Option<usize>,
    #[command(flatten)]
    hold_out: HoldOutFlags,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        let (mut recipes, runtime) = (self.recipes()?, self.machine.runtime()?);
        if self.output.is_some() && ModelKind::NEAREST_NEIGHBOURS.contains(&recipes[0].kind) {
            return Err(Error::usage(
                "nearest neighbours need their training rows, so -o cannot save them",
            ));
        }
        let read: Vec<&Path> =
            [Some(&self.data), self.hold_out.test.as_ref(), self.hold_out.test_labels.as_ref()]
                .into_iter()
                .flatten()
                .map(PathBuf::as_path)
                .collect();
        let written: Vec<&PathBuf> =
            [&self.report, &self.output, &self.predictions].into_iter().flatten().collect();
        for (index, path) in written.iter().enumerate() {
            if written[..index].contains(path) || output::file(Some(path)).is_none() {
                return Err(Error::usage(
                    "--report, --output and --predictions each need a file of their own",
                ));
            }
            output::check(Some(path), &self.flags.inputs(&read))?;
        }
        output::check_kind(
            self.report.as_deref(),
            "HTML",
            &["pdf", "docx", "xlsx", "json", "csv"],
        )?;
        let data = self.flags.open(&self.data)?;
        let test = self.hold_out.open(&data, &self.flags)?;
        let classes = data.labels().map_or(0, |labels| labels.classes().len());
        let is_added = recipes.len() > self.kinds().len();
        if is_added
            && classes > 2
            && classes * data.rows() > MOST_SCORES_FOR_YARDSTICK
            && recipes[recipes.len() - 1].beta.is_none()
        {
            recipes.pop();
            output::tell(
                "note: lasso is slow on so many rows and classes, and was not added; name it in --model to include it",
            );
        }
        // With many rows, one pass already leaves little to the luck of the split.
        let repeats = self.repeats.unwrap_or(if data.rows() <= 5_000 { 4 } else { 1 });
        let validation = self
            .hold_out
            .validation(test.as_ref())?
            .unwrap_or(Validation::Folds { folds: self.folds, repeats });

        let watch = Watch::new();
        let mut validated = nrbm::evaluate(&data, &recipes, validation, &runtime, &watch)?;
        if let Some(path) = &self.output {
            nrbm::fit(&data, &data.all_rows(), &recipes[0], &runtime, &watch)?
                .finished()?
                .save(path)?;
        }
        watch.clear();
        validated.evaluation.command = Some(output::this_command());
        if let Some(path) = &self.report {
            let page = nrbm::report::evaluation_html(&validated.evaluation)?;
            output::write(Some(path), |out| Ok(out.write_all(page.as_bytes())?))?;
        }
        if let Some(path) = &self.predictions {
            output::write(Some(path), |out| {
                write_predictions(out, &validated, test.as_ref().unwrap_or(&data))
            })?;
        }
        output::warn(&validated.evaluation.warnings);
        if self.json {
            output::json(&validated.evaluation)
        } else {
            output::say(&validated.evaluation)
        }
    }

    fn recipes(&self) -> Result<Vec<Recipe>> {
        let mut kinds = self.kinds();
        if !self.no_lasso && !kinds.contains(&ModelKind::Lasso) {
            kinds.push(ModelKind::Lasso);
        }
        self.learning.recipes(&kinds)
    }

    fn kinds(&self) -> Vec<ModelKind> {
        let mut kinds = Vec::new();
        for &kind in if self.model.is_empty() { &[ModelKind::ClassRbm][..] } else { &self.model } {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        kinds
    }
}

/// Rows, repeats and folds are counted from 1.
fn write_predictions(out: &mut dyn Write, validated: &Validated, tested: &Dataset) -> Result<()> {
    let Some(labels) = tested.labels() else { return Ok(()) };
    let (classes, mut csv) = (labels.classes(), CsvWriter::new(out));
    let fixed = ["model", "repeat", "fold", "row", "label", "prediction"].map(str::to_owned);
    csv.row(fixed.into_iter().chain(classes.iter().map(|class| format!("p_{class}"))))?;
    for (model, folds) in validated.evaluation.models.iter().zip(&validated.predictions) {
        for (index, fold) in
            folds.chunk_by(|a, b| a.repeat == b.repeat).flat_map(|repeat| repeat.iter().enumerate())
        {
            for ((&row, &predicted), probabilities) in fold
                .rows
                .iter()
                .zip(&fold.predicted)
                .zip(fold.probabilities.chunks_exact(classes.len()))
            {
                csv.text(&model.name);
                [fold.repeat, index, row as usize]
                    .iter()
                    .for_each(|number| csv.text(&(number + 1).to_string()));
                [labels.values()[row as usize], Some(predicted)]
                    .iter()
                    .for_each(|class| csv.text(class.map_or("", |class| &classes[class as usize])));
                probabilities.iter().for_each(|&probability| csv.number(probability));
                csv.end_row()?;
            }
        }
    }
    Ok(())
}
