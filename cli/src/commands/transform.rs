//! `nrbm transform`.

use nrbm::core::encode::Flags;
use nrbm::model::FlagTally;
use nrbm::write::{CsvWriter, MatrixFormat, MatrixWriter, svmlight_labels};
use nrbm::{Dataset, Error, Result};

use super::rows::RowFlags;
use crate::flags::{self, MemoryFlag};
use crate::output;

/// Write each row's features: hidden posteriors, or NMF factors
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm transform digits.nrbm t10k-images-idx3-ubyte.gz -o features.npy
  nrbm transform topics.nrbm news.tsv --label topic -o features.svm")]
pub struct Transform {
    /// The format to write [default: from the name of the output, else csv]
    #[arg(long, value_name = "FORMAT", value_parser = flags::one_of(&[("csv", MatrixFormat::Csv), ("npy", MatrixFormat::Npy), ("svmlight", MatrixFormat::Svmlight)]))]
    to: Option<MatrixFormat>,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

impl Transform {
    pub fn run(self) -> Result<()> {
        let (model, data, runtime) = self.rows.feed(self.budget.memory)?;
        let format =
            self.to.or(self.rows.output().map(MatrixFormat::of_path)).unwrap_or(MatrixFormat::Csv);
        let (ids, width) = (self.rows.id_columns(data.sample())?, model.pipeline().features());
        if width == 0 {
            return Err(Error::input(
                "a plain lasso has no features; use `nrbm predict` or `nrbm explain`",
            ));
        }
        if !ids.is_empty() && format != MatrixFormat::Csv {
            return Err(Error::usage("--id needs CSV output"));
        }
        let names: Vec<String> = (1..=width).map(|unit| format!("h{unit}")).collect();
        let is_labelled = format == MatrixFormat::Svmlight;
        let mut tally = FlagTally::default();
        // Nothing is printed until the columns are known to match.
        model.transform(data.sample(), &[0], &runtime)?;
        output::write(self.rows.output(), |out| {
            if ids.is_empty() {
                let mut writer = MatrixWriter::new(out, format, Some(data.rows()), &names)?;
                data.for_each_block(&model, |first, block| {
                    let labels = if is_labelled { numbered_labels(first, block)? } else { None };
                    let mut done = 0;
                    let flagged =
                        model.transform_blocks(block, &block.all_rows(), &runtime, |features| {
                            let span = done..done + features.len() / width;
                            done = span.end;
                            writer.write_rows(features, labels.as_ref().map(|labels| &labels[span]))
                        });
                    flagged.map(|flagged| tally.add(first, &flagged))
                })?;
                return writer.finish();
            }
            let mut csv = CsvWriter::new(out);
            csv.row(
                ids.iter().map(|column| column.name()).chain(names.iter().map(String::as_str)),
            )?;
            data.for_each_block(&model, |first, block| {
                let (ids, mut done) = (self.rows.id_columns(block)?, 0);
                let flagged =
                    model.transform_blocks(block, &block.all_rows(), &runtime, |features| {
                        features.chunks_exact(width).try_for_each(|features| {
                            ids.iter().for_each(|column| csv.text(column.text(done)));
                            features.iter().for_each(|&feature| csv.number(feature));
                            done += 1;
                            csv.end_row()
                        })
                    });
                flagged.map(|flagged| tally.add(first, &flagged))
            })
        })?;
        output::warn(&tally.warnings(&model.column_names(), Flags::NONE));
        Ok(())
    }
}

/// svmlight labels are numbers, so named classes are numbered and the user is told how.
fn numbered_labels(first: usize, data: &Dataset) -> Result<Option<Vec<f64>>> {
    let Some(labels) = data.labels() else { return Ok(None) };
    let (numbers, renamed) = svmlight_labels(labels.classes());
    if renamed.is_some() && first == 0 {
        let key: Vec<String> = labels
            .classes()
            .iter()
            .zip(&numbers)
            .map(|(class, number)| format!("{number} = {class}"))
            .collect();
        output::tell(format_args!("labels: {}", key.join(", ")));
    }
    let unlabelled = |row: usize| {
        Error::input(format!("row {} has no label, which svmlight needs", first + row + 1))
            .in_file(data.name())
    };
    labels
        .values()
        .iter()
        .enumerate()
        .map(|(row, class)| {
            class.map(|class| numbers[class as usize]).ok_or_else(|| unlabelled(row))
        })
        .collect::<Result<_>>()
        .map(Some)
}
