//! `nrbm predict`.

use nrbm::Result;
use nrbm::core::encode::Flags;
use nrbm::write::CsvWriter;
use serde_json::json;

use super::rows::{RowFlags, id_map};
use crate::flags::MemoryFlag;
use crate::output::{self, JsonRows};
use nrbm::FlagTally;
use nrbm::Flagged;
use nrbm::write::short;

/// Predict each row's class and probabilities, as CSV
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  nrbm predict risk.nrbm new-patients.csv --id patient -o risks.csv

The columns are prediction, p_<class> for each class, and flags. The flags name each value that is
missing, unseen in training, out_of_range or invalid, as in `missing:chol;unseen:ward`.")]
pub struct Predict {
    /// Print JSON to standard output
    #[arg(long, conflicts_with = "output")]
    json: bool,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        let (model, data, runtime) = self.rows.feed(self.budget.memory)?;
        let (classes, columns) = (model.class_names(), model.column_names());
        let (mut tally, mut json) =
            (FlagTally::default(), JsonRows::new(&[("classes", json!(classes))]));
        output::write(self.rows.output(), |out| {
            data.for_each_block(&model, |first, block| {
                let ids = self.rows.id_columns(block)?;
                let predictions = model.predict(block, &block.all_rows(), &runtime)?;
                tally.add(first, &predictions.flagged);
                let flags = Flagged::by_row(&predictions.flagged, &columns, block.rows());
                let mut answers = (predictions.classes.iter().map(|&class| classes[class as usize]))
                    .zip(predictions.probabilities.chunks_exact(classes.len()))
                    .enumerate();
                if self.json {
                    return answers.try_for_each(|(row, (class, probabilities))| {
                        let probabilities: Vec<_> = probabilities.iter().copied().map(short).collect();
                        let id = id_map(&ids, row);
                        json.push(out, &json!({
                            "id": id, "prediction": class, "probabilities": probabilities, "flags": flags[row],
                        }))
                    });
                }
                let mut csv = CsvWriter::new(out);
                if first == 0 {
                    ids.iter().for_each(|column| csv.text(column.name()));
                    csv.text("prediction");
                    classes.iter().for_each(|class| csv.text(&format!("p_{class}")));
                    csv.row(["flags"])?;
                }
                answers.try_for_each(|(row, (class, probabilities))| {
                    ids.iter().for_each(|column| csv.text(column.text(row)));
                    csv.text(class);
                    probabilities.iter().for_each(|&probability| csv.number(probability));
                    csv.row([&flags[row]])
                })
            })?;
            if self.json { json.finish(out) } else { Ok(()) }
        })?;
        output::warn(&tally.warnings(&columns, Flags::MISSING));
        Ok(())
    }
}
