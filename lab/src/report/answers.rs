//! The questions that are answered row by row, from a file or from a pipe.

use super::frame::{Datum, Family, Frame};
use super::learned::unit_name;
use super::rows::FEATURES;
use super::{Receiver, Report, RowJob};
use crate::base::{Result, Runtime};
use crate::dataset::Dataset;
use crate::model::{Model, Monitor};
use crate::read::{Arrival, Pipe};
use crate::stream::Feed;

/// What to find for each row.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Question {
    /// Its class, probabilities and flags.
    Predict {
        /// Also what its blanks leave open.
        range: bool,
    },
    /// Each column's contribution to its log-odds.
    Explain {
        /// Also its risk and its cells.
        values: bool,
    },
    /// Its hidden posteriors, or an NMF's factors.
    Transform,
}

impl Question {
    fn monitor(self, model: &Model, rows: usize) -> Result<Monitor<'_>> {
        if let Self::Predict { range: true } = self {
            model.check_ranges()?;
        }
        Ok(Monitor::new(model, if let Self::Predict { .. } = self { rows } else { 0 }))
    }

    /// Answers each row of a pipe as it comes. The first frame has the columns and no rows. A row that
    /// cannot be read gets its ids, and the cause in the last column.
    pub fn answer_pipe(
        self,
        (model, ids): (&Model, &[String]),
        pipe: &mut Pipe,
        runtime: &Runtime,
        receive: Receiver<'_>,
    ) -> Result<Report<'static>> {
        // Starting a thread takes longer than answering a few rows.
        let (feed, runtime) =
            (&Feed::Whole(pipe.example(model)?.into()), &Runtime::serial(runtime.kernel()));
        let (job, mut width) = (RowJob { model, feed, ids, runtime }, 0);
        job.answer(self, &mut |frame| {
            width = frame.header().len();
            receive(&frame.emptied())
        })?;
        let names =
            Vec::from_iter(job.id_columns(feed.sample())?.iter().map(|own| own.name().to_owned()));
        let place = |name: &String| feed.sample().table()?.find(name).ok();
        let (places, mut monitor) =
            (Vec::from_iter(names.iter().map(place)), self.monitor(model, usize::MAX)?);
        pipe.for_each(&mut |arrival| match arrival {
            Arrival::Rows(first, block) => {
                job.answer_block(self, (first, block), &mut monitor, receive)
            }
            Arrival::Fault(fault) => {
                monitor.pass_over();
                let cause = fault.error.message().brief();
                let mut frame = Frame::new(1);
                frame.family(Family::IDS, &names[..], |_, at| {
                    Datum::text(
                        places[at].and_then(|at| fault.cells.get(at)).map_or("", String::as_str),
                    )
                });
                frame.key("line", |_| Datum::Value(fault.line.into()));
                frame.key("error", |_| Datum::text(&cause));
                receive(frame.fill(width, format!("error: {cause}")))
            }
        })?;
        Ok(Report::warning(monitor.warnings()))
    }
}

impl RowJob<'_> {
    /// Answers a question for each row.
    pub fn answer(&self, question: Question, receive: Receiver<'_>) -> Result<Report<'static>> {
        let mut monitor = question.monitor(self.model, self.feed.rows())?;
        self.feed.for_each_block(self.model, |first, block| {
            self.answer_block(question, (first, block), &mut monitor, receive)
        })?;
        Ok(Report::warning(monitor.warnings()))
    }

    /// `first` is the number of the block's first row.
    fn answer_block(
        &self,
        question: Question,
        (first, block): (usize, &Dataset),
        monitor: &mut Monitor<'_>,
        receive: Receiver<'_>,
    ) -> Result<()> {
        let (Self { model, runtime, .. }, rows) = (*self, block.all_rows());
        match question {
            Question::Predict { range } => {
                let (classes, columns) = (self.classes(), model.column_names());
                let found = monitor.predict(block, runtime)?;
                let ranges = if range { model.ranges(block, &rows, runtime)? } else { Vec::new() };
                let mut frame = self.frame(block, &rows)?;
                frame.column("prediction", |row| Datum::class(&classes, found.classes[row]));
                match model.horizons() {
                    Some(horizons) => frame.numbers(Family::RISKS, horizons.names(), &found.risks),
                    None => frame.numbers(Family::PROBABILITIES, &classes, &found.probabilities),
                };
                if range {
                    frame.column("p_low", |row| Datum::Number(ranges[row].low));
                    frame.column("p_high", |row| Datum::Number(ranges[row].high));
                    frame.column("next_test", |row| {
                        Datum::Value(ranges[row].next_test.map(|at| &*columns[at]).into())
                    });
                }
                let flags = found.flags(&columns);
                receive(frame.column("flags", move |row| Datum::text(flags(row))))
            }
            Question::Explain { values } => {
                self.explain_block((first, block), &rows, values, receive)
            }
            Question::Transform => {
                let (names, mut done) =
                    (Vec::from_iter((0..model.pipeline().features()).map(unit_name)), 0);
                let flagged = model.transform_blocks(block, &rows, runtime, |features| {
                    let own = &rows[done..][..features.len() / names.len()];
                    done += own.len();
                    receive(self.frame(block, own)?.numbers(FEATURES, &names, features))
                })?;
                monitor.count(block, &flagged);
                Ok(())
            }
        }
    }
}
