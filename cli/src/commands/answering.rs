//! What `predict`, `explain` and `transform` share: rows from a file or a pipe, and answers as CSV or JSON.

use nrbm::read::Pipe;
use nrbm::report::{Question, Receiver, Report};
use nrbm::write::{Content, Listing, Output};
use nrbm::{Model, Result, Runtime};
use serde_json::Value;

use super::rows::{Opened, RowFlags};
use crate::flags::MemoryFlag;
use crate::invocation::Invocation;
use crate::output;

#[derive(clap::Args)]
pub struct AnswerFlags {
    /// One JSON object a line, in and out; a file named .jsonl needs no flag
    #[arg(long)]
    pub jsonl: bool,
    #[command(flatten)]
    pub rows: RowFlags,
    #[command(flatten)]
    pub budget: MemoryFlag,
}

/// How the answers are written.
pub enum Form {
    /// As CSV, or as JSON lines if the flags or the files ask for those.
    Lines(Listing),
    /// As CSV, whatever the rows came as.
    Csv(Listing),
    /// As one JSON object, whose keys before `rows` come from the model.
    Json(fn(&Model) -> Vec<(&'static str, Value)>),
    /// As the text that this gives for each row's JSON.
    Text(Box<dyn Fn(&Value) -> String>),
}

impl AnswerFlags {
    pub fn writes_jsonl(&self) -> bool {
        self.jsonl || Pipe::is_named_jsonl(self.rows.output.as_deref().unwrap_or(&self.rows.data))
    }

    /// Answers each row. Those of a pipe are answered as they come.
    pub fn answer(self, job: &mut Invocation, question: Question, form: Form) -> Result<()> {
        self.answer_by(job, question, form, Ok)
    }

    /// The same, by the model as `adapt` leaves it.
    pub fn answer_by(
        self,
        job: &mut Invocation,
        question: Question,
        form: Form,
        adapt: impl FnOnce(Model) -> Result<Model>,
    ) -> Result<()> {
        let (mut is_jsonl, rows) = (self.writes_jsonl(), &self.rows);
        let (runtime, file, model) = rows.prepare(job, form.content(is_jsonl))?;
        let model = adapt(model)?;
        let mut options = rows.flags.read.options();
        if self.jsonl && rows.data.as_os_str() == "-" {
            options.format = options.format.or(Some(nrbm::read::Format::JsonLines));
        }
        let roles = (&rows.flags.roles()?, &rows.id[..]);
        let Some(mut pipe) = Pipe::open(&rows.data, &mut options, roles, &model)? else {
            model.read_to_answer(&mut options, roles);
            let feed = rows.flags.feed_with(
                options,
                Some(&model),
                &rows.data,
                self.budget.memory,
                &runtime,
            )?;
            return form.write_feed(
                Opened::new(model, feed, runtime, file, rows),
                is_jsonl,
                |opened, receive| opened.job().answer(question, receive),
            );
        };
        output::warn(pipe.notes());
        output::warn(model.unfinished_warning().as_slice());
        is_jsonl |= pipe.is_json() && rows.output.is_none();
        let report = form.write((&model, &runtime), &file, is_jsonl, |receive| {
            question.answer_pipe((&model, &rows.id), &mut pipe, &runtime, receive)
        })?;
        output::messages(&report);
        pipe.check()
    }
}

impl Form {
    pub fn content(&self, is_jsonl: bool) -> Content {
        match *self {
            Self::Lines(listing) if is_jsonl => Content::JsonLines(listing),
            Self::Lines(listing) | Self::Csv(listing) => Content::Csv(listing),
            _ => Content::Text,
        }
    }

    /// Writes the answers to a whole file, and then their messages.
    pub fn write_feed(
        &self,
        opened: Opened,
        is_jsonl: bool,
        job: impl FnOnce(&Opened, Receiver<'_>) -> Result<Report<'static>>,
    ) -> Result<()> {
        let Opened { model, runtime, file, .. } = &opened;
        output::messages(
            &self.write((model, runtime), file, is_jsonl, |receive| job(&opened, receive))?,
        );
        Ok(())
    }

    fn write<T>(
        &self,
        (model, runtime): (&Model, &Runtime),
        file: &Output,
        is_jsonl: bool,
        job: impl FnOnce(Receiver<'_>) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Lines(_) if is_jsonl => output::text_rows(file, Value::to_string, job),
            Self::Lines(_) | Self::Csv(_) => output::csv_rows(file, runtime, job),
            Self::Json(keys) => output::json_rows(file, &keys(model), job),
            Self::Text(text) => output::text_rows(file, |row| output::printable(text(row)), job),
        }
    }
}
