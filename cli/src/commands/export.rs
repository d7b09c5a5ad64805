//! `nrbm export`.

use std::path::PathBuf;

use nrbm::{Model, Result, export};

use crate::output;

/// Write a model in a form that other tools read
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  nrbm export digits.nrbm --format npz -o digits.npz\n  nrbm export sick.nrbm --format c -o sick.h\n  nrbm export sick.nrbm --format c99 -o risk.c"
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
    /// A C header that holds the model for libnrbm; its identifiers start with the file's name
    C,
    /// A classifier as plain C that needs no library: NAME.c and NAME.h
    C99,
}

impl Export {
    pub fn run(self) -> Result<()> {
        output::check(Some(&self.output), &[&self.model])?;
        let model = Model::load(&self.model)?;
        output::warn(model.unfinished_warning().as_slice());
        let name = self.output.file_stem().unwrap_or_default().to_string_lossy();
        match self.format {
            Format::Npz => output::write(Some(&self.output), |out| export::npz(&model, out)),
            Format::C => output::write(Some(&self.output), |out| export::c(&model, &name, out)),
            Format::C99 => {
                for path in export::PlainC::paths(&self.output)? {
                    output::check(Some(&path), &[&self.model])?;
                }
                let bytes = export::c99_files(&model, &self.output)?.table_bytes;
                output::tell(format_args!(
                    "wrote {name}.c and {name}.h, with {bytes} bytes of tables"
                ));
                Ok(())
            }
        }
    }
}
