//! `nrbm export`.

use std::path::PathBuf;

use nrbm::export::{self, Format};
use nrbm::{Model, Result};

use crate::invocation::{Invocation, OutputPath};
use crate::output;

/// Write a model in a form that other tools read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nrbm export digits.nrbm --format npz -o digits.npz\n  nrbm export sick.nrbm --format c -o sick.h\n  nrbm export sick.nrbm --format c99 -o risk.c"
)]
pub struct Export {
    /// The model file
    model: PathBuf,
    /// npz: NumPy arrays, such that the hidden posterior is sigmoid(hidden_bias + v @ weights).
    /// c: a header that holds the model for libnrbm; its identifiers start with the file's name.
    /// c99: a classifier as plain C that needs no library, in NAME.c and NAME.h
    #[arg(long, value_parser = Format::NAMES.map(|format| format.1))]
    format: String,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: OutputPath,
}

impl Export {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let (format, model) =
            (Format::choose(Some(&self.format), &self.output)?, Model::load(&self.model)?);
        output::warn(model.unfinished_warning().as_slice());
        if let Some(bytes) = export::save(&model, format, &self.output, &mut job.guard)? {
            let name = self.output.file_stem().unwrap_or_default().display();
            output::tell(format_args!("wrote {name}.c and {name}.h, with {bytes} bytes of tables"));
        }
        Ok(())
    }
}
