//! `nrbm stability`.

use nrbm::write::Listing;
use std::path::PathBuf;

use nrbm::report::Report;
use nrbm::stability::{ALL_PIPELINES, Options, Weights, stability};
use nrbm::write::Content;
use nrbm::{ModelKind, Result};

use crate::flags::{self, DataFlags, HoldOutFlags, LearningFlags, MachineFlags};
use crate::invocation::{Invocation, OutputPath};
use crate::output;
use crate::watch::{self, Watch};

/// Find risk factors that survive resampling, and test them against shuffled labels
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm stability stays.csv --label readmitted --group patient --report factors.html
  nrbm stability 2024.csv --label outcome --test 2025.csv --csv factors.csv -o risk.nrbm
  nrbm stability stays.csv --label outcome --group patient --date day --split-date 2025-01-01

Without --test or --split-date, each row is predicted by the bootstraps that left it out.")]
pub struct Stability {
    /// A table or matrix with labels of two classes; - is standard input
    data: PathBuf,
    /// The pipelines to compare [default: nrbm+net,net,univariate,nrbm+lasso,lasso,rbm+lasso,nmf+lasso]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = flags::model_kind(|kind| kind.can_be_saved() || ALL_PIPELINES.contains(&kind)), hide_possible_values = true)]
    model: Vec<ModelKind>,
    /// Times to draw the patients again and retrain
    #[arg(long, value_name = "N", default_value_t = Options::default().bootstraps)]
    bootstraps: usize,
    /// Bootstraps of a net in all, with the real labels; its odds ratios get intervals from 200 up
    #[arg(long, value_name = "N", default_value_t = Options::default().interval_bootstraps)]
    interval_bootstraps: usize,
    /// Times to shuffle the labels for the control; at least 19
    #[arg(long, value_name = "N", default_value_t = Options::default().shuffles)]
    shuffles: usize,
    /// Subset sizes to measure; the first is the length of the list [default: 25, or half the columns]
    #[arg(long, value_name = "T,T", value_delimiter = ',', value_parser = flags::count)]
    top: Vec<usize>,
    /// Weigh the inputs of learned features by the paper's Eq. 12, or by the mean slope of the log-odds [default: paper]
    #[arg(long, value_name = "KIND", value_parser = flags::one_of(&[("paper", Weights::Paper), ("slope", Weights::Slope)]))]
    weights: Option<Weights>,
    /// Write a self-contained HTML report, or CSV or JSON if the name ends so
    #[arg(long, value_name = "FILE")]
    report: Option<OutputPath>,
    /// Write every pipeline's factors as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<OutputPath>,
    /// Save the first pipeline's averaged model
    #[arg(short, long, value_name = "MODEL")]
    output: Option<OutputPath>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    hold_out: HoldOutFlags,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Stability {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let options = Options {
            models: if self.model.is_empty() { ALL_PIPELINES.to_vec() } else { self.model.clone() },
            bootstraps: self.bootstraps,
            interval_bootstraps: self.interval_bootstraps,
            shuffles: self.shuffles,
            top: self.top.clone(),
            weights: self.weights.unwrap_or_default(),
        };
        options.check()?;
        let (recipes, runtime) =
            (self.learning.settings()?.for_kinds(&options.models)?, self.machine.runtime()?);
        let content = Content::chosen_by(
            self.report.as_deref(),
            &[Content::Html, Content::Csv(Listing::Factors), Content::Json],
        );
        let page = job.guard.optional(self.report.as_deref(), content)?;
        let factors = job.guard.optional(self.csv.as_deref(), Content::Csv(Listing::Factors))?;
        let saved = job.guard.optional(self.output.as_deref(), Content::Model)?;
        let data = self.flags.open(&self.data)?;
        let test = self.hold_out.open(&data, &self.flags)?;
        let validation = self.hold_out.validation(test.as_ref())?;

        let study = stability(&data, &recipes[0], &options, validation, &runtime, &Watch::new())?;
        saved.map_or(Ok(()), |file| watch::save(&study.models[0].model, &file))?;
        let mut report = Report::from(&study);
        job.publish(&mut report, page.as_ref().filter(|_| content == Content::Html))?;
        match (page, content) {
            (Some(file), Content::Csv(_)) => output::table(&file, &report, "factors", &runtime)?,
            (Some(file), Content::Json) => {
                output::save(&file, format!("{:#}\n", report.json(&output::AsFlags)))?
            }
            _ => {}
        }
        factors.map_or(Ok(()), |file| output::table(&file, &report, "factors", &runtime))?;
        output::result(&report, self.json)
    }
}
