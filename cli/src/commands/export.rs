//! `nrbm export`.

use std::path::PathBuf;

use nrbm::{Model, Result};

use crate::output;

/// Write a model in a form that other tools read
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nrbm export digits.nrbm --format npz -o digits.npz")]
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
}

impl Export {
    pub fn run(self) -> Result<()> {
        output::check(Some(&self.output), &[&self.model])?;
        let model = Model::load(&self.model)?;
        output::write(Some(&self.output), |out| match self.format {
            Format::Npz => nrbm::export::npz(&model, out),
        })
    }
}
