//! `nrbm map`.

use nrbm::map::{MAX_CLASSES, Settings};
use nrbm::write::CsvWriter;
use nrbm::{Error, Result};

use super::rows::RowFlags;
use crate::{flags, output};

/// Lay rows out in two dimensions by t-SNE of their features, marked by label
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm map topics.nrbm news.tsv --text body --label topic -o map.svg
  nrbm map digits.nrbm images.npy --labels labels.npy -o places.csv

A name that ends in .svg gives the picture, and any other the places as CSV. Labels only mark the
points. Neighbours on the map are similar; the sizes of clusters and the gaps between them mean little.")]
pub struct Map {
    /// The most rows to place; of more, this many are chosen at random
    #[arg(long, value_name = "N", default_value_t = Settings::default().rows, value_parser = flags::count)]
    most: usize,
    /// About how many neighbours each row attends to
    #[arg(long, value_name = "N", default_value_t = Settings::default().perplexity)]
    perplexity: f32,
    /// Steps of gradient descent
    #[arg(long, value_name = "N", default_value_t = Settings::default().steps, value_parser = flags::count)]
    steps: usize,
    /// The seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    rows: RowFlags,
}

impl Map {
    pub fn run(self) -> Result<()> {
        output::check_svg(self.rows.output())?;
        let (model, feed, runtime) = self.rows.feed(None)?;
        let data = feed.sample();
        let (ids, labels) = (self.rows.id_columns(data)?, data.labels());
        let drawn = self.rows.output().is_some_and(|path| output::has_extension(path, "svg"));
        if drawn && labels.is_some_and(|labels| labels.classes().len() > MAX_CLASSES) {
            return Err(Error::usage(format!(
                "a picture tells at most {MAX_CLASSES} classes apart; write the places as CSV"
            )));
        }
        let mut settings = Settings::default();
        (settings.rows, settings.perplexity) = (self.most, self.perplexity);
        (settings.steps, settings.seed) = (self.steps, self.seed);
        let map = nrbm::map::map(&model, data, settings, &runtime)?;
        if map.rows.len() < data.rows() {
            output::tell(format_args!(
                "placed {} of {} rows; --most changes that",
                map.rows.len(),
                data.rows()
            ));
        }
        output::write(self.rows.output(), |out| {
            if drawn {
                return Ok(out.write_all(map.chart(data)?.as_bytes())?);
            }
            let mut csv = CsvWriter::new(out);
            csv.row(
                ids.iter()
                    .map(|column| column.name())
                    .chain(["row", "x", "y"])
                    .chain(labels.map(|_| "label")),
            )?;
            map.rows.iter().zip(&map.points).try_for_each(|(&row, point)| {
                ids.iter().for_each(|column| csv.text(column.text(row as usize)));
                csv.text(&(row + 1).to_string());
                point.iter().for_each(|&place| csv.number(place as f32));
                if let Some(labels) = labels {
                    csv.text(
                        labels.values()[row as usize]
                            .map_or("", |class| &labels.classes()[class as usize]),
                    );
                }
                csv.end_row()
            })
        })
    }
}
