//! `nrbm transform`.

use nrbm::core::encode::Flags;
use nrbm::write::{CsvWriter, MatrixFormat, MatrixWriter, svmlight_labels};
use nrbm::{Dataset, Error, Result};

use super::rows::RowFlags;
use crate::{flags, output};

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
}

impl Transform {
    pub fn run(self) -> Result<()> {
        let (model, data, runtime) = self.rows.open()?;
        let format =
            self.to.or(self.rows.output().map(MatrixFormat::of_path)).unwrap_or(MatrixFormat::Csv);
        let (ids, width) = (self.rows.id_columns(&data)?, model.pipeline().features());
        if width == 0 {
            return Err(Error::input(
                "a plain lasso has no features; use `nrbm predict` or `nrbm explain`",
            ));
        }
        if !ids.is_empty() && format != MatrixFormat::Csv {
            return Err(Error::usage("--id needs CSV output"));
        }
        let names: Vec<String> = (1..=width).map(|unit| format!("h{unit}")).collect();
        let labels = if format == MatrixFormat::Svmlight { numbered_labels(&data)? } else { None };
        let (rows, mut done, mut flagged) = (data.all_rows(), 0, Vec::new());
        // Nothing is printed until the columns are known to match.
        model.transform(&data, &rows[..1], &runtime)?;
        output::write(self.rows.output(), |out| {
            if ids.is_empty() {
                let mut writer = MatrixWriter::new(out, format, Some(rows.len()), &names)?;
                flagged = model.transform_blocks(&data, &rows, &runtime, |features| {
                    let span = done..done + features.len() / width;
                    done = span.end;
                    writer.write_rows(features, labels.as_ref().map(|labels| &labels[span]))
                })?;
                return writer.finish();
            }
            let mut csv = CsvWriter::new(out);
            csv.row(
                ids.iter().map(|column| column.name()).chain(names.iter().map(String::as_str)),
            )?;
            flagged = model.transform_blocks(&data, &rows, &runtime, |features| {
                features.chunks_exact(width).try_for_each(|features| {
                    ids.iter().for_each(|column| csv.text(column.text(done)));
                    features.iter().for_each(|&feature| csv.number(feature));
                    done += 1;
                    csv.end_row()
                })
            })?;
            Ok(())
        })?;
        output::warn_of_flags(
            &flagged,
            &model.column_names(),
            &[Flags::MISSING, Flags::UNSEEN, Flags::OUT_OF_RANGE],
        );
        Ok(())
    }
}

/// svmlight labels are numbers, so named classes are numbered and the user is told how.
fn numbered_labels(data: &Dataset) -> Result<Option<Vec<f64>>> {
    let Some(labels) = data.labels() else { return Ok(None) };
    let (numbers, renamed) = svmlight_labels(labels.classes());
    if renamed.is_some() {
        let key: Vec<String> = labels
            .classes()
            .iter()
            .zip(&numbers)
            .map(|(class, number)| format!("{number} = {class}"))
            .collect();
        output::tell(format_args!("labels: {}", key.join(", ")));
    }
    let unlabelled = |row: usize| {
        Error::input(format!("row {} has no label, which svmlight needs", row + 1))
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
