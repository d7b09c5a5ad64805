//! `nrbm parts`.

use crate::watch::Watch;
use nrbm::write;
use std::path::PathBuf;

use nrbm::base::ImageShape;
use nrbm::parts;
use nrbm::report::{Listing, Report};
use nrbm::write::Content;
use nrbm::{Error, Model, Result};

use crate::flags::{self, DataFlags, MachineFlags};
use crate::invocation::{Invocation, OutputPath};
use crate::output;

/// Show what the hidden units have learned: tiles for images, top words or columns otherwise
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm parts digits.nrbm -o parts.png
  nrbm parts faces.nrbm --data faces/ --reconstruction rebuilt.png --histogram weights.svg
  nrbm parts topics.nrbm --data news.tsv --text body --top 15
  nrbm parts cells.nrbm --data sample/ --bootstraps 20 --report parts.html

Units are sorted by strength. In a tile, darker is a larger weight, and a dead unit is blank.")]
pub struct Parts {
    /// The model file
    model: PathBuf,
    /// Write tiles as PNG; or, if the name ends in .csv, each unit's top inputs
    #[arg(short, long, value_name = "FILE")]
    output: Option<OutputPath>,
    /// The size of the pictures, if the model does not know it
    #[arg(long, value_name = "WxH")]
    shape: Option<ImageShape>,
    /// Draw or list only the N strongest units
    #[arg(long, value_name = "N", value_parser = flags::count)]
    units: Option<usize>,
    /// The words or columns to list for each unit
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = flags::count)]
    top: usize,
    /// Write a histogram of the weights, as SVG
    #[arg(long, value_name = "FILE")]
    histogram: Option<OutputPath>,
    /// Rows to measure the parts on
    #[arg(long, value_name = "DATA")]
    data: Option<PathBuf>,
    /// Draw images beside their reconstructions and the parts that make them up, as PNG
    #[arg(long, value_name = "FILE", requires = "data")]
    reconstruction: Option<OutputPath>,
    /// The rows to draw, counted from 1 [default: 8, evenly spread]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..), requires = "reconstruction")]
    rows: Vec<u32>,
    /// Train again on N random draws of the rows, and say how often each part is found
    #[arg(long, value_name = "N", requires = "data", value_parser = flags::count)]
    bootstraps: Option<usize>,
    /// Write a self-contained HTML page of the parts
    #[arg(long, value_name = "FILE", requires = "data")]
    report: Option<OutputPath>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Parts {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let (runtime, model) = (self.machine.runtime()?, Model::load(&self.model)?);
        let (parts, shape) = (parts::Parts::of(&model)?, parts::image_shape(&model, self.shape)?);
        let picture_shape = || {
            shape.ok_or_else(|| Error::usage("the model's rows are not known to be pictures; give --shape WxH to draw them, or -o FILE.csv for a list"))
        };
        let choices = if shape.is_some() {
            [Content::Png, Content::Csv(write::Listing::Units)]
        } else {
            [Content::Csv(write::Listing::Units), Content::Png]
        };
        let content = Content::chosen_by(self.output.as_deref(), &choices);
        let file = job.guard.optional(self.output.as_deref(), content)?;
        let histogram = job.guard.optional(self.histogram.as_deref(), Content::Svg)?;
        let rebuilt = job.guard.optional(self.reconstruction.as_deref(), Content::Png)?;
        let page = job.guard.optional(self.report.as_deref(), Content::Html)?;
        let feed = self
            .data
            .as_ref()
            .map(|path| self.flags.feed(Some(&model), path, None, &runtime))
            .transpose()?;
        let (data, units) =
            (feed.as_ref().map(nrbm::Feed::sample), self.units.unwrap_or(usize::MAX));

        let tiles = (file.is_some() && content == Content::Png)
            .then(|| parts.tiles(picture_shape()?, units))
            .transpose()?;
        let listing = Listing {
            units,
            top: self.top,
            is_shown: shape.is_none() && file.is_none() || self.bootstraps.is_some(),
            shape,
            bootstraps: self.bootstraps.unwrap_or(0),
        };
        let mut report = Report::of_parts(&parts, listing, data, &runtime, &Watch::new())?;
        if page.is_some() {
            job.publish(&mut report, page.as_ref())?;
        }
        if let Some((rebuilt, data)) = rebuilt.zip(data) {
            let rows = Vec::from_iter(self.rows.iter().map(|row| row - 1));
            let picture = parts.decomposition(picture_shape()?, data, &rows, &runtime)?;
            output::write(&rebuilt, |out| picture.write_png(out))?;
        }
        histogram.map_or(Ok(()), |file| output::save(&file, parts.histogram()?))?;
        match (&file, tiles) {
            (Some(file), Some(tiles)) => output::write(file, |out| tiles.write_png(out))?,
            (Some(file), None) => output::table(file, &report, "units", &runtime)?,
            (None, _) if shape.is_some() && !self.json && page.is_none() => {
                output::tell("add -o parts.png to draw the parts")
            }
            (None, _) => {}
        }
        self.output.inspect(|path| report.state("saved", path.display().to_string()));
        output::result(&report, self.json)
    }
}
