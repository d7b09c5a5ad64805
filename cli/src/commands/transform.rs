//! `nrbm transform`.

use nrbm::Result;
use nrbm::read::Pipe;
use nrbm::write::Listing;
use nrbm::write::{Content, MatrixFormat};

use super::answering::{AnswerFlags, Form};
use crate::flags;
use crate::invocation::Invocation;
use crate::output;
use nrbm::report::Question;

/// Write each row's features: hidden posteriors, or NMF factors
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm transform digits.nrbm t10k-images-idx3-ubyte.gz -o features.npy
  nrbm transform topics.nrbm news.tsv --label topic -o features.svm")]
pub struct Transform {
    /// The format to write [default: from the name of the output, else csv]
    #[arg(long, value_name = "FORMAT", conflicts_with = "jsonl", value_parser = flags::one_of(&[("csv", MatrixFormat::Csv), ("npy", MatrixFormat::Npy), ("svmlight", MatrixFormat::Svmlight)]))]
    to: Option<MatrixFormat>,
    #[command(flatten)]
    flags: AnswerFlags,
}

impl Transform {
    pub fn run(self, job: &mut Invocation) -> Result<()> {
        let format = self
            .to
            .or(self.flags.rows.output.as_deref().map(MatrixFormat::of_path))
            .unwrap_or(MatrixFormat::Csv);
        let data = &self.flags.rows.data;
        let has_lines =
            data.as_os_str() == "-" || Pipe::is_named_jsonl(data) || self.flags.writes_jsonl();
        if has_lines && format == MatrixFormat::Csv || self.flags.jsonl {
            let form = if self.to.is_some() { Form::Csv } else { Form::Lines };
            return self.flags.answer(job, Question::Transform, form(Listing::Features));
        }
        let content = match format {
            MatrixFormat::Npy => Content::Npy,
            MatrixFormat::Svmlight => Content::Svmlight,
            _ => Content::Csv(Listing::Features),
        };
        let opened = self.flags.rows.open(job, content, self.flags.budget.memory)?;
        output::messages(&output::write(&opened.file, |out| opened.job().transform(format, out))?);
        Ok(())
    }
}
