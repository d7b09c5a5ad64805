//! `nrbm map`.

use nrbm::map::{MAX_CLASSES, Settings};
use nrbm::write::Content;
use nrbm::write::Listing;
use nrbm::{Error, Result};

use super::rows::RowFlags;
use crate::invocation::Invocation;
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
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let content = Content::chosen_by(
            self.rows.output.as_deref(),
            &[Content::Csv(Listing::Places), Content::Svg],
        );
        let opened = self.rows.open(job, content, None)?;
        let (data, file) = (opened.feed.sample(), &opened.file);
        if content == Content::Svg
            && data.labels().is_some_and(|labels| labels.classes().len() > MAX_CLASSES)
        {
            return Err(Error::usage(format!(
                "a picture tells at most {MAX_CLASSES} classes apart; write the places as CSV"
            )));
        }
        let Self { most: rows, perplexity, steps, seed, .. } = self;
        let settings = Settings { rows, perplexity, steps, seed };
        let map = nrbm::map::map(&opened.model, data, settings, &opened.runtime)?;
        let report = opened.job().places(&map)?;
        output::messages(&report);
        match content {
            Content::Svg => output::save(file, map.chart(data)?),
            _ => output::table(file, &report, "places", &opened.runtime),
        }
    }
}
