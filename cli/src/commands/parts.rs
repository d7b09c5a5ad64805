//! `nrbm parts`.

use std::path::{Path, PathBuf};

use nrbm::base::ImageShape;
use nrbm::model::Description;
use nrbm::parts::{self, Unit};
use nrbm::{Error, Model, Result};
use serde_json::{Value, json};

use crate::flags::{self, DataFlags, MachineFlags};
use crate::output;

/// The rows that `--reconstruction` draws unless told which.
const USUAL_ROWS: usize = 8;

/// Show what the hidden units have learned: tiles for images, top words or columns otherwise
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm parts digits.nrbm -o parts.png
  nrbm parts faces.nrbm --data faces/ --reconstruction rebuilt.png --histogram weights.svg
  nrbm parts topics.nrbm --data news.tsv --text body --top 15

Units are sorted by strength. In a tile, darker is a larger weight, and a dead unit is blank.")]
pub struct Parts {
    /// The model file
    model: PathBuf,
    /// Write tiles as PNG; or, if the name ends in .csv, each unit's top inputs
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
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
    histogram: Option<PathBuf>,
    /// Rows to measure the variance unexplained and the coherence on
    #[arg(long, value_name = "DATA")]
    data: Option<PathBuf>,
    /// Draw images beside their reconstructions and the parts that make them up, as PNG
    #[arg(long, value_name = "FILE", requires = "data")]
    reconstruction: Option<PathBuf>,
    /// The rows to draw, counted from 1 [default: 8, evenly spread]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = flags::count, requires = "reconstruction")]
    rows: Vec<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Parts {
    pub fn run(self) -> Result<()> {
        let read: Vec<&Path> =
            [Some(&*self.model), self.data.as_deref()].into_iter().flatten().collect();
        output::check_each(
            &[&self.output, &self.histogram, &self.reconstruction],
            &self.flags.inputs(&read),
        )?;
        output::check_svg(self.histogram.as_deref())?;
        for path in [&self.output, &self.reconstruction] {
            output::check_kind(
                path.as_deref(),
                "PNG or CSV",
                &["svg", "pdf", "jpg", "jpeg", "json"],
            )?;
        }
        let (runtime, model) = (self.machine.runtime()?, Model::load(&self.model)?);
        let (parts, shape) = (parts::Parts::of(&model)?, parts::image_shape(&model, self.shape)?);
        let picture_shape = || {
            shape.ok_or_else(|| Error::usage("the model's rows are not known to be pictures; give --shape WxH to draw them, or -o FILE.csv for a list"))
        };
        let data = self
            .data
            .as_ref()
            .map(|path| self.flags.feed(Some(&model), path, None, &runtime))
            .transpose()?;
        let as_list = |path: &Path| {
            output::has_extension(path, "csv")
                || shape.is_none() && !output::has_extension(path, "png")
        };
        let most = self.units.unwrap_or(usize::MAX);
        let tiles = match &self.output {
            Some(path) if !as_list(path) => Some(parts.tiles(picture_shape()?, most)?),
            _ => None,
        };

        let (usage, mut summary) = (parts.usage(), Description::default());
        summary.add("model", model.kind().name(), model.kind());
        summary.add("hidden", usage.hidden, usage.hidden);
        summary.add("used", usage.used, usage.used);
        summary.add(
            "used_by_paper_rule",
            usage.used_by_paper_rule,
            format!("{:.1}", usage.used_by_paper_rule),
        );
        let mut add = |name, value: Option<f64>| summary.add(name, value, output::figure(value, 3));
        add("sparseness", usage.sparseness);
        if shape.is_none() {
            add("diversity", parts.diversity(self.top));
        }
        let mut coherences = Vec::new();
        if let Some(data) = data.as_ref().map(nrbm::Feed::sample) {
            if shape.is_none() {
                let topics = parts.topics(self.top, data, &data.all_rows(), &runtime)?;
                add("coherence", topics.coherence);
                coherences = topics.coherences;
            }
            if model.pipeline().representation().is_some() {
                let fitness = parts.fitness(data, &data.all_rows(), &runtime)?;
                add("variance_unexplained", fitness.variance_unexplained);
                add("reconstruction_error", Some(fitness.reconstruction_error));
            }
            if let Some(path) = &self.reconstruction {
                let rows = self.drawn_rows(data.rows())?;
                let picture = parts.decomposition(picture_shape()?, data, &rows, &runtime)?;
                output::write(Some(path), |out| picture.write_png(out))?;
            }
        }
        if let Some(path) = &self.histogram {
            let chart = parts.histogram()?;
            output::write(Some(path), |out| Ok(out.write_all(chart.as_bytes())?))?;
        }

        let listing = Listing { parts: &parts, names: model.input_names(), top: self.top, most };
        if let Some(path) = &self.output {
            output::write(Some(path), |out| match &tiles {
                Some(tiles) => tiles.write_png(out),
                None => listing.write_csv(out),
            })?;
            summary.add("saved", path.display().to_string(), path.display());
        }
        if self.json {
            summary.add("units", listing.json(shape.is_none(), &coherences), "");
        }
        output::result(&summary, self.json)?;
        match (self.json || self.output.is_some(), shape) {
            (false, None) => listing.print()?,
            (false, Some(_)) => output::tell("add -o parts.png to draw the parts"),
            (true, _) => {}
        }
        Ok(())
    }

    fn drawn_rows(&self, count: usize) -> Result<Vec<u32>> {
        if let Some(row) = self.rows.iter().find(|&&row| row > count) {
            return Err(Error::usage(format!("--rows names row {row}, and the data has {count}")));
        }
        let usual = USUAL_ROWS.min(count);
        Ok(match &self.rows[..] {
            [] => (0..usual).map(|index| (index * count / usual) as u32).collect(),
            rows => rows.iter().map(|&row| row as u32 - 1).collect(),
        })
    }
}

/// The units' top inputs, by name.
struct Listing<'a> {
    parts: &'a parts::Parts<'a>,
    names: Vec<String>,
    top: usize,
    most: usize,
}

/// A unit is called what its column is in `nrbm transform`.
fn unit_name(unit: &Unit) -> String {
    format!("h{}", unit.index + 1)
}

impl Listing<'_> {
    fn top(&self, unit: &Unit) -> impl Iterator<Item = (&str, f32)> {
        self.parts
            .top(unit, self.top)
            .into_iter()
            .map(|(input, weight)| (&*self.names[input], weight))
    }

    fn json(&self, with_inputs: bool, coherences: &[Option<f64>]) -> Vec<Value> {
        let describe = |(rank, unit): (usize, &Unit)| {
            let mut facts = json!(unit);
            facts["name"] = unit_name(unit).into();
            if let Some(&coherence) = coherences.get(rank) {
                facts["coherence"] = coherence.into();
            }
            if with_inputs && unit.live {
                facts["top"] = self
                    .top(unit)
                    .map(|(name, weight)| json!({"input": name, "weight": weight}))
                    .collect();
            }
            facts
        };
        self.parts.units().iter().take(self.most).enumerate().map(describe).collect()
    }

    fn write_csv(&self, out: &mut dyn std::io::Write) -> Result<()> {
        let mut csv = nrbm::write::CsvWriter::new(out);
        csv.row(["unit", "input", "weight"])?;
        for unit in self.parts.live().iter().take(self.most) {
            for (name, weight) in self.top(unit) {
                csv.text(&unit_name(unit));
                csv.text(name);
                csv.number(weight);
                csv.end_row()?;
            }
        }
        Ok(())
    }

    fn print(&self) -> Result<()> {
        let line = |unit: &Unit| {
            let inputs: Vec<String> =
                self.top(unit).map(|(name, weight)| format!("{name} ({weight:.2})")).collect();
            vec![unit_name(unit), inputs.join(", ")]
        };
        output::say("")?;
        output::table(&self.parts.live().iter().take(self.most).map(line).collect::<Vec<_>>())
    }
}
