//! `nrbm sample`.

use nrbm::write::Listing;
use std::path::PathBuf;

use nrbm::base::ImageShape;
use nrbm::generative::{self, Sampling};
use nrbm::parts::{self, Picture};
use nrbm::write::{Content, MatrixFormat, MatrixWriter};
use nrbm::{Error, Model, Result};

use crate::flags::{self, MachineFlags};
use crate::invocation::{Invocation, OutputPath};
use crate::output;
use crate::watch::Watch;

/// Draw new rows or images from an RBM or NRBM
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm sample digits.nrbm -o digits.png
  nrbm sample topics.nrbm --count 1000 -o documents.csv

Rows are the model's inputs, as zeros and ones. Models trained with --persistent sample best.
Samples can resemble training rows: they are not anonymised data.")]
pub struct Sample {
    /// The model file
    model: PathBuf,
    /// The file to write: .png, .npy, .svm or CSV [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<OutputPath>,
    /// The rows to draw
    #[arg(short = 'n', long, value_name = "N", default_value_t = Sampling::default().rows, value_parser = flags::count)]
    count: usize,
    /// The Gibbs steps behind each row
    #[arg(long, value_name = "N", default_value_t = Sampling::default().steps, value_parser = flags::count)]
    steps: usize,
    /// Write each input's probability in the last step, as a PNG always does
    #[arg(long)]
    probabilities: bool,
    /// The size of the pictures, if the model does not know it
    #[arg(long, value_name = "WxH")]
    shape: Option<ImageShape>,
    /// The seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Sample {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let content = Content::chosen_by(
            self.output.as_deref(),
            &[Content::Csv(Listing::Other), Content::Npy, Content::Svmlight, Content::Png],
        );
        let file = job.guard.output(self.output.as_deref(), content)?;
        let (runtime, model) = (self.machine.runtime()?, Model::load(&self.model)?);
        let unknown =
            || Error::usage("the model's rows are not known to be pictures; give --shape WxH");
        let shape = parts::image_shape(&model, self.shape)?;
        let shape = (content == Content::Png).then(|| shape.ok_or_else(unknown)).transpose()?;

        let probabilities = self.probabilities || shape.is_some();
        let sampling =
            Sampling { rows: self.count, steps: self.steps, probabilities, seed: self.seed };
        let rows = generative::sample(&model, sampling, &runtime, &Watch::new())?;
        output::write(&file, |out| {
            if let Some(shape) = shape {
                return Picture::of_rows(&rows, shape)?.write_png(out);
            }
            let format = file.path().map_or(MatrixFormat::Csv, MatrixFormat::of_path);
            let mut writer = MatrixWriter::new(out, format, self.count, &model.input_names())?;
            writer.write_rows(&rows, None)?;
            writer.finish()
        })
    }
}
