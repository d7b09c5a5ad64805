//! Why a classifier answers as it does: for each row, and over all of them.

use serde_json::Value;

use super::frame::{Datum, Family, Frame, Records, plain};
use super::{Receiver, Report, RowJob};
use crate::base::{Result, usage};
use crate::dataset::Dataset;
use crate::explain::Overall;

const CONTRIBUTIONS: Family =
    Family { key: "contributions", headers: ["{}", "{}_contribution"], is_list: false };
const VALUES: Family = Family { key: "values", headers: ["{}_value"; 2], is_list: false };

impl RowJob<'_> {
    /// Each column's contribution to the log-odds of the `chosen` rows, which are counted from 0,
    /// or else of every row. With `values`, also each row's risk and cells.
    pub fn explain(&self, chosen: &[u32], values: bool, receive: Receiver<'_>) -> Result<()> {
        self.check_rows(chosen)?;
        self.feed.for_each_block(self.model, |first, block| {
            let within = chosen.iter().filter_map(|row| row.checked_sub(first as u32));
            let rows = match chosen {
                [] => block.all_rows(),
                _ => within.filter(|&row| (row as usize) < block.rows()).collect(),
            };
            self.explain_block((first, block), &rows, values, receive)
        })
    }

    /// Explains some rows of a block whose first row has the number `first`.
    pub(super) fn explain_block(
        &self,
        (first, block): (usize, &Dataset),
        rows: &[u32],
        values: bool,
        receive: Receiver<'_>,
    ) -> Result<()> {
        let Self { model, runtime, .. } = *self;
        let (classes, columns) = (self.classes(), model.column_names());
        let shown = values
            .then(|| {
                Ok::<_, crate::base::Error>((
                    model.cells(block)?,
                    model.predict(block, rows, runtime)?,
                ))
            })
            .transpose()?;
        model.explain_blocks(block, rows, runtime, |done, found| {
            let (totals, rows) = (&found.totals, &rows[done..][..found.totals.len()]);
            let cells = Vec::from_iter(
                shown
                    .iter()
                    .flat_map(|(cells, _)| rows.iter().map(|&row| cells.of_row(row as usize))),
            );
            let mut frame = Frame::new(rows.len());
            frame.key("row", |at| Datum::Position(first + rows[at] as usize));
            self.add_ids(&mut frame, block, rows)?;
            frame.column("class", |at| Datum::class(&classes, totals[at].class as u32));
            frame.column("versus", |at| Datum::class(&classes, totals[at].versus as u32));
            frame.column("log_odds", |at| Datum::Number(totals[at].log_odds));
            frame.column("baseline", |at| Datum::Number(totals[at].baseline));
            frame.numbers(CONTRIBUTIONS, &columns, &found.contributions);
            if let Some((_, risks)) = &shown {
                frame.column("risk", |at| {
                    Datum::Number(
                        risks.probabilities[(done + at) * classes.len() + totals[at].class],
                    )
                });
                if let Some(hazards) = self.model.pipeline().hazards() {
                    frame.column("horizon", move |_| Datum::Number(hazards.horizons()[0]));
                }
                frame.family(VALUES, &columns[..], |at, column| {
                    Datum::Value(cells[at][column].clone())
                });
            }
            let flags = found.flags(&columns);
            receive(frame.column("flags", move |at| Datum::text(flags(at))))
        })
    }

    /// Ranks the columns over the `chosen` rows or all, and gives the first so many their `curves`.
    pub fn rank_columns(&self, chosen: &[u32], curves: Option<usize>) -> Result<Overall> {
        let sample = self.feed.sample();
        self.check_rows(chosen)?;
        if sample.rows() < self.feed.rows() && !chosen.is_empty() {
            return Err(usage!(
                "with [memory], [overall] takes a sample, so it cannot take [rows]"
            ));
        }
        let rows = if chosen.is_empty() { &sample.all_rows() } else { chosen };
        Overall::new(self.model, sample, rows, curves, self.runtime)
    }

    fn check_rows(&self, chosen: &[u32]) -> Result<()> {
        let past = chosen.iter().find(|&&row| row as usize >= self.feed.rows());
        past.map_or(Ok(()), |row| {
            Err(usage!("there is no row {}: it has {}", row + 1, self.feed.rows())
                .in_file(self.feed.sample().name()))
        })
    }
}

/// A row's `top` largest contributions as text, given its JSON from [`RowJob::explain`] with values.
pub fn largest_contributions(row: &Value, top: usize) -> String {
    let number = |value: &Value| value.as_f64().unwrap_or(f64::NAN) as f32;
    let entries = |key: &str| row[key].as_object().into_iter().flatten();
    let ids: String =
        entries("id").map(|(name, value)| format!(", {name} {}", plain(value))).collect();
    if let Some(cause) = row["error"].as_str() {
        return format!("error: {cause}{ids}");
    }
    let [position, class, versus, flags] =
        ["row", "class", "versus", "flags"].map(|key| plain(&row[key]));
    let [risk, log_odds, baseline] = ["risk", "log_odds", "baseline"].map(|key| number(&row[key]));
    let by = row["horizon"].as_f64().map_or(String::new(), |time| format!(" by {}", time as f32));
    let mut lines = vec![
        format!(
            "row {position}{ids}: risk {risk:.3}{by}, log-odds {log_odds:+.3} for {class} against {versus}"
        ),
        format!("  {baseline:+.3}  baseline"),
    ];
    let mut ranked =
        Vec::from_iter(entries("contributions").map(|(name, value)| (name, number(value))));
    ranked.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    let rest = ranked.split_off(top.min(ranked.len()));
    for (name, contribution) in ranked {
        let value = Some(&row["values"][name]).filter(|value| !value.is_null());
        lines.push(format!(
            "  {contribution:+.3}  {name} = {:.60}",
            value.map_or("(missing)".to_owned(), plain)
        ));
    }
    let others: f32 = rest.iter().map(|entry| entry.1).sum();
    lines.extend((!rest.is_empty()).then(|| format!("  {others:+.3}  the other {}", rest.len())));
    lines.extend((!flags.is_empty()).then(|| format!("  flags: {flags}")));
    lines.join("\n")
}

/// Its table `curves` has a line for each point of each curve, or one for a column that has none.
impl<'a> From<&'a Overall> for Report<'a> {
    fn from(overall: &'a Overall) -> Self {
        let lines = overall.columns.iter().enumerate().flat_map(|(rank, own)| {
            let points = own.curve.iter().map(Some).chain(own.curve.is_empty().then_some(None));
            points.map(move |point| (rank, own, point))
        });
        let curves = Records::new(lines)
            .column("rank", |line| Datum::Position(line.0))
            .column("column", |line| Datum::text(&line.1.column))
            .number("importance", |line| Some(line.1.importance))
            .number("share", |line| Some(line.1.share))
            .column("unit", |line| Datum::text(&line.1.unit))
            .column("value", |line| Datum::Value(line.2.map(|point| point.value.clone()).into()))
            .probabilities(overall.classes.clone(), |line, class| {
                line.2.map_or(f32::NAN, |point| point.probabilities[class] as f32)
            });
        let mut report = Self::of(overall, &[]);
        report.tables.push(("curves", curves.frame));
        report
    }
}
