//! `nrbm predict`.

use nrbm::Result;
use nrbm::core::encode::Flags;
use nrbm::write::CsvWriter;
use serde_json::{Map, Value, json};

use super::inspect::short;
use super::rows::{RowFlags, class_names, flag_cells};
use crate::output;

/// Predict each row's class and probabilities, as CSV
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  nrbm predict risk.nrbm new-patients.csv --id patient -o risks.csv

The columns are prediction, p_<class> for each class, and flags. The flags name each value that is
missing, unseen in training, or out_of_range, as in `missing:chol;unseen:ward`.")]
pub struct Predict {
    /// Print JSON to standard output
    #[arg(long, conflicts_with = "output")]
    json: bool,
    #[command(flatten)]
    rows: RowFlags,
}

impl Predict {
    pub fn run(self) -> Result<()> {
        let (model, data, runtime) = self.rows.open()?;
        let (ids, classes, columns) =
            (self.rows.id_columns(&data)?, class_names(&model), model.column_names());
        let predictions = model.predict(&data, &data.all_rows(), &runtime)?;
        output::warn_of_flags(
            &predictions.flagged,
            &columns,
            &[Flags::UNSEEN, Flags::OUT_OF_RANGE],
        );
        let flags = flag_cells(&predictions.flagged, &columns, data.rows());
        let answers = predictions
            .classes
            .iter()
            .map(|&class| classes[class as usize])
            .zip(predictions.probabilities.chunks_exact(classes.len()))
            .enumerate();
        if self.json {
            let entry = |(row, (class, probabilities)): (usize, (&str, &[f32]))| {
                let id: Map<String, Value> = ids
                    .iter()
                    .map(|column| (column.name().to_owned(), column.text(row).into()))
                    .collect();
                json!({"id": id, "prediction": class, "probabilities": probabilities.iter().copied().map(short).collect::<Vec<_>>(), "flags": flags[row]})
            };
            return output::json(
                &json!({"classes": classes, "rows": answers.map(entry).collect::<Vec<_>>()}),
            );
        }
        output::write(self.rows.output(), |out| {
            let mut csv = CsvWriter::new(out);
            ids.iter().for_each(|column| csv.text(column.name()));
            csv.text("prediction");
            classes.iter().for_each(|class| csv.text(&format!("p_{class}")));
            csv.row(["flags"])?;
            for (row, (class, probabilities)) in answers {
                ids.iter().for_each(|column| csv.text(column.text(row)));
                csv.text(class);
                probabilities.iter().for_each(|&probability| csv.number(probability));
                csv.row([&flags[row]])?;
            }
            Ok(())
        })
    }
}
