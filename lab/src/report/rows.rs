//! The jobs that give a line for each row of a file: predictions, features, scores and places on a map.

use super::learned::unit_name;
use crate::model::Flagged;
use std::io::Write;

use nrbm_core::Representation;

use super::Report;
use super::frame::{Datum, Family, Frame};
use crate::base::{Result, Runtime, input, message, usage};
use crate::dataset::Dataset;
use crate::fit::Observer;
use crate::generative::{self, Annealing};
use crate::map::Map;
use crate::model::{Model, Monitor};
use crate::parts::Parts;
use crate::stream::Feed;
use crate::table::Column;
use crate::write::{MatrixFormat, MatrixWriter, svmlight_labels};

pub(super) const FEATURES: Family =
    Family { key: "features", headers: ["{}", "{}_feature"], is_list: true };

/// Takes each block of a job's results, in order.
pub type Receiver<'a> = &'a mut dyn FnMut(&Frame<'_>) -> Result<()>;

/// Takes the first row of a block in its file, the block, some of its rows, and their features.
type WriteFeatures<'a> = &'a mut dyn FnMut(usize, &Dataset, &[u32], &[f32]) -> Result<()>;

/// A model, and the rows to ask it about.
#[derive(Clone, Copy)]
pub struct RowJob<'a> {
    /// The model.
    pub model: &'a Model,
    /// The rows.
    pub feed: &'a Feed,
    /// Columns to copy to the front of each line. An entry may list several, with commas between them.
    pub ids: &'a [String],
    /// What the job runs on.
    pub runtime: &'a Runtime,
}

impl RowJob<'_> {
    pub(super) fn id_columns<'b>(&self, block: &'b Dataset) -> Result<Vec<&'b Column>> {
        Ok(self
            .ids
            .iter()
            .map(|names| block.id_columns(names))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    /// Adds the ids of these rows of a block to their frame.
    pub(super) fn add_ids<'b>(
        &self,
        frame: &mut Frame<'b>,
        block: &'b Dataset,
        rows: &'b [u32],
    ) -> Result<()> {
        let ids = self.id_columns(block)?;
        let names = Vec::from_iter(ids.iter().map(|column| column.name().to_owned()));
        frame.family(Family::IDS, names, move |row, at| {
            Datum::text(ids[at].text(rows[row] as usize))
        });
        Ok(())
    }

    pub(super) fn frame<'b>(&self, block: &'b Dataset, rows: &'b [u32]) -> Result<Frame<'b>> {
        let mut frame = Frame::new(rows.len());
        self.add_ids(&mut frame, block, rows).map(|()| frame)
    }

    pub(super) fn classes(&self) -> Vec<String> {
        self.model.class_names().into_iter().map(str::to_owned).collect()
    }

    /// Writes each row's features: hidden posteriors, or an NMF's factors.
    pub fn transform(&self, format: MatrixFormat, out: &mut dyn Write) -> Result<Report<'static>> {
        let Self { model, feed, runtime, .. } = *self;
        // Nothing is written until the columns are known to match.
        model.transform(feed.sample(), &[0], runtime)?;
        let names = Vec::from_iter((0..model.pipeline().features()).map(unit_name));
        self.write_matrix(&names, format, out, |block, receive| {
            model.transform_blocks(block, &block.all_rows(), runtime, receive)
        })
    }

    /// Writes each row as the model rebuilds it. With `only_blanks`, its known values stay as they are.
    pub fn reconstruct(
        &self,
        only_blanks: bool,
        format: MatrixFormat,
        out: &mut dyn Write,
    ) -> Result<Report<'static>> {
        let parts = Parts::of(self.model)?;
        parts.check_rebuilding(only_blanks)?;
        self.model.bind(self.feed.sample(), &[])?;
        self.write_matrix(&parts.rebuilt_names(), format, out, |block, receive| {
            parts.rebuild(block, only_blanks, self.runtime, receive)
        })
    }

    /// Writes the rows of numbers that `answer` gives for each block.
    fn write_matrix(
        &self,
        names: &[String],
        format: MatrixFormat,
        out: &mut dyn Write,
        answer: impl Fn(&Dataset, &mut dyn FnMut(&[f32]) -> Result<()>) -> Result<Vec<Flagged>>,
    ) -> Result<Report<'static>> {
        let Self { model, feed, runtime, .. } = *self;
        let has_ids = !self.id_columns(feed.sample())?.is_empty();
        if has_ids && format != MatrixFormat::Csv {
            return Err(usage!("[id] needs CSV output"));
        }

        let (mut report, mut monitor) = (Report::default(), Monitor::new(model, 0));
        let mut each = |write: WriteFeatures<'_>| {
            feed.for_each_block(model, |first, block| {
                let (all, mut done) = (block.all_rows(), 0);
                let flagged = answer(block, &mut |features| {
                    let rows = &all[done..][..features.len() / names.len()];
                    done += rows.len();
                    write(first, block, rows, features)
                })?;
                monitor.count(block, &flagged);
                Ok(())
            })
        };
        if has_ids {
            each(&mut |first, block, rows, features| {
                let mut frame = self.frame(block, rows)?;
                frame.numbers(FEATURES, names, features);
                if first == 0 && rows[0] == 0 {
                    frame.write_csv(out, runtime)
                } else {
                    frame.append_csv(out, runtime)
                }
            })?;
        } else {
            let mut writer = MatrixWriter::new(out, format, feed.rows(), names)?;
            let numbering = feed
                .sample()
                .labels()
                .filter(|_| format == MatrixFormat::Svmlight)
                .map(|labels| labels.classes());
            if let Some((classes, (numbers, Some(_)))) =
                numbering.map(|classes| (classes, svmlight_labels(classes)))
            {
                let key = classes
                    .iter()
                    .zip(numbers)
                    .map(|(class, number)| format!("{number} = {class}"));
                report.remarks.push(message!("labels: {}", Vec::from_iter(key).join(", ")));
            }
            each(&mut |first, block, rows, features| {
                let labels = numbering.map(|_| numbered_labels(first, block, rows)).transpose()?;
                writer.write_rows(features, labels.as_deref())
            })?;
            writer.finish()?;
        }
        report.warnings = monitor.warnings();
        Ok(report)
    }

    /// Each row's reconstruction error, and for an RBM its pseudo-log-likelihood. With `likelihood`,
    /// also its log-likelihood. The report has their means.
    pub fn score(
        &self,
        likelihood: Option<Annealing>,
        observer: &dyn Observer,
        receive: Receiver<'_>,
    ) -> Result<Report<'static>> {
        let Self { model, feed, runtime, .. } = *self;
        let (parts, mut monitor) = (Parts::of(model)?, Monitor::new(model, 0));
        let (mut sums, mut rounded, mut partition) = (Vec::new(), 0, None);
        feed.for_each_block(model, |first, block| {
            let rows = block.all_rows();
            let mut columns =
                vec![("reconstruction_error", parts.reconstruction_errors(block, &rows, runtime)?)];
            if let Some(Representation::Rbm(_)) = model.pipeline().representation() {
                let scores = generative::score(model, block, &rows, runtime, observer)?;
                monitor.count(block, &scores.flagged);
                rounded += scores.rounded;
                columns.push(("pseudo_log_likelihood", scores.pseudo_log_likelihoods));
                if let Some(annealing) = likelihood.filter(|_| first == 0) {
                    partition = Some(generative::partition(model, annealing, runtime, observer)?);
                }
                let energies = scores.free_energies.iter();
                columns.extend(partition.map(|found| {
                    (
                        "log_likelihood",
                        energies.map(|energy| -energy - found.log_partition).collect(),
                    )
                }));
            }
            sums.resize(columns.len(), ("", 0.0));
            let mut frame = self.frame(block, &rows)?;
            for (sum, (name, values)) in sums.iter_mut().zip(&columns) {
                *sum = (*name, sum.1 + values.iter().sum::<f64>());
                frame.column(name, |row| Datum::Number(values[row] as f32));
            }
            receive(&frame)
        })?;
        let mut report = Report::warning(
            partition
                .and_then(|found| found.warning())
                .into_iter()
                .chain(monitor.warnings())
                .collect(),
        );
        report.warnings.extend((rounded > 0).then(|| {
            message!(
                "likelihoods are of zeros and ones, so {} inputs were rounded for them",
                rounded
            )
        }));
        report.put("rows", feed.rows());
        let mut lines = Vec::new();
        for (name, sum) in sums {
            let method = match partition
                .filter(|_| name == "log_likelihood")
                .map(|found| found.standard_error)
            {
                Some(Some(error)) => format!(" (AIS, standard error {error:.3})"),
                Some(None) => " (exact)".to_owned(),
                None => String::new(),
            };
            let mean = sum / feed.rows() as f64;
            report.put(name, mean);
            lines.push(format!("mean {} {mean:.5}{method}", name.replace('_', " ")));
        }
        report.put_all(partition);
        report.say(lines.join("\n"));
        Ok(report)
    }

    /// The table `places`, of a map of these rows.
    pub fn places<'b>(&self, map: &'b Map) -> Result<Report<'b>>
    where
        Self: 'b,
    {
        let data = self.feed.sample();
        let mut frame = self.frame(data, &map.rows)?;
        frame.column("row", |at| Datum::Position(map.rows[at] as usize));
        frame.column("x", |at| Datum::Number(map.points[at][0] as f32));
        frame.column("y", |at| Datum::Number(map.points[at][1] as f32));
        if let Some(labels) = data.labels() {
            let class = |at: usize| labels.values()[map.rows[at] as usize];
            frame.column("label", move |at| {
                Datum::text(class(at).map_or("", |class| &labels.classes()[class as usize]))
            });
        }
        let mut report = Report::default();
        report.tables.push(("places", frame));
        let (placed, all) = (map.rows.len(), data.rows());
        report.remarks.extend(
            (placed < all)
                .then(|| message!("placed {} of {} rows; [most] changes that", placed, all)),
        );
        Ok(report)
    }
}

/// The labels of some rows of a block as svmlight has them, which is as numbers.
fn numbered_labels(first: usize, block: &Dataset, rows: &[u32]) -> Result<Vec<f64>> {
    let labels = block.labels();
    let numbers = labels.map(|labels| svmlight_labels(labels.classes()).0).unwrap_or_default();
    let number = |&row: &u32| {
        let class = labels.and_then(|labels| labels.values()[row as usize]);
        let unlabelled = || {
            input!("row {} has no label, which svmlight needs", first + row as usize + 1)
                .in_file(block.name())
        };
        class.map(|class| numbers[class as usize]).ok_or_else(unlabelled)
    };
    rows.iter().map(number).collect()
}
