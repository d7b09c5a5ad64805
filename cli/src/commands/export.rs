//! `nrbm export`.

use std::path::PathBuf;

use nrbm::{Model, Result};

use crate::output;

/// Write a model in a form that other tools read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nrbm export digits.nrbm --format npz -o digits.npz\n  nrbm export sick.nrbm --format c -o sick.h"
)]
pub struct Export {
    /// The model file
    model: PathBuf,
    /// The form to write
    #[arg(long)]
    format: Format,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// NumPy arrays, such that the hidden posterior is sigmoid(hidden_bias + v @ weights)
    Npz,
    /// A C header for firmware, whose identifiers start with the name of the file written
    C,
}

impl Export {
    pub fn run(self) -> Result<()> {
        output::check(Some(&self.output), &[&self.model])?;
        let model = Model::load(&self.model)?;
        let name = self.output.file_stem().unwrap_or_default().to_string_lossy();
        output::write(Some(&self.output), |out| match self.format {
            Format::Npz => nrbm::export::npz(&model, out),
            Format::C => nrbm::export::c(&model, &name, out),
        })
    }
}
