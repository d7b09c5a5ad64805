//! `nrbm predict`.

use nrbm::Result;
use nrbm::core::RiskRange;
use nrbm::core::encode::Flags;
use nrbm::model::FlagTally;
use nrbm::write::{CsvWriter, short};
use serde_json::json;

use super::rows::{RowFlags, id_map};
use crate::flags::MemoryFlag;
use crate::output::{self, JsonRows};

const RANGE_HEADERS: [&str; 3] = ["p_low", "p_high", "next_test"];

/// Predict each row's class and probabilities, as CSV
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  nrbm predict risk.nrbm new-patients.csv --id patient -o risks.csv

The columns are prediction, p_<class> for each class, and flags. The flags name each value that is
missing, unseen in training, out_of_range or invalid, as in `missing:chol;unseen:ward`, and end with
`unfamiliar` if the row's values are unlikely together. A blank is unknown: the risk is averaged over
what it might be, unless the column was often blank in training.")]
pub struct Predict {
    /// Print JSON to standard output
    #[arg(long, conflicts_with = "output")]
    json: bool,
    /// Add p_low and p_high, the 10% to 90% range that the risk could take once the row's blanks were
    /// measured, and next_test, the column that would narrow it most. It is not a confidence interval
    #[arg(long)]
    range: bool,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        let (model, data, runtime) = self.rows.feed(self.budget.memory)?;
        if self.range {
            model.check_ranges()?;
        }
        let (classes, columns) = (model.class_names(), model.column_names());
        let (mut tally, mut json) =
            (FlagTally::default(), JsonRows::new(&[("classes", json!(classes))]));
        let mut shift = nrbm::ShiftTally::new(&model);
        output::write(self.rows.output(), |out| {
            data.for_each_block(&model, |first, block| {
                let ids = self.rows.id_columns(block)?;
                let predictions = shift.predict(block, &block.all_rows(), &runtime)?;
                tally.add(first, &predictions.flagged);
                tally.add_unfamiliar(&predictions.unfamiliar);
                let ranges = match self.range {
                    true => model.ranges(block, &block.all_rows(), &runtime)?,
                    false => Vec::new(),
                };
                let next_test = |range: &RiskRange| range.next_test.map(|at| columns[at].as_str());
                let answer = |row: usize| {
                    let (class, count) = (classes[predictions.classes[row] as usize], classes.len());
                    let probabilities = &predictions.probabilities[row * count..][..count];
                    (class, probabilities, predictions.flags_of(row, &columns))
                };
                if self.json {
                    return (0..predictions.classes.len()).try_for_each(|row| {
                        let (class, probabilities, flags) = answer(row);
                        let probabilities: Vec<_> = probabilities.iter().copied().map(short).collect();
                        let id = id_map(&ids, row);
                        let mut answer = json!({
                            "id": id, "prediction": class, "probabilities": probabilities, "flags": flags,
                        });
                        if let Some(range) = ranges.get(row) {
                            answer["p_low"] = json!(short(range.low));
                            answer["p_high"] = json!(short(range.high));
                            answer["next_test"] = json!(next_test(range));
                        }
                        json.push(out, &answer)
                    });
                }
                let mut csv = CsvWriter::new(out);
                if first == 0 {
                    ids.iter().for_each(|column| csv.text(column.name()));
                    csv.text("prediction");
                    classes.iter().for_each(|class| csv.text(&format!("p_{class}")));
                    RANGE_HEADERS.iter().filter(|_| self.range).for_each(|name| csv.text(name));
                    csv.row(["flags"])?;
                }
                csv.rows(predictions.classes.len(), &runtime, |csv, row| {
                    let (class, probabilities, flags) = answer(row);
                    ids.iter().for_each(|column| csv.text(column.text(row)));
                    csv.text(class);
                    probabilities.iter().for_each(|&probability| csv.number(probability));
                    if let Some(range) = ranges.get(row) {
                        csv.number(range.low);
                        csv.number(range.high);
                        csv.text(next_test(range).unwrap_or_default());
                    }
                    csv.row([flags])
                })
            })?;
            if self.json { json.finish(out) } else { Ok(()) }
        })?;
        output::warn(&shift.warnings());
        output::warn(&tally.warnings(&columns, Flags::MISSING));
        output::warn(model.blank_warning(&tally).as_slice());
        Ok(())
    }
}
