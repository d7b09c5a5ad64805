//! `nrbm explain`.

use nrbm::core::Explanation;
use nrbm::model::Cells;
use nrbm::table::Column;
use nrbm::write::{CsvWriter, short};
use nrbm::{Dataset, Error, Feed, Model, Overall, Result, Runtime};
use serde_json::{Map, Value, json};

use super::rows::{RowFlags, id_map};
use crate::flags::{self, MemoryFlag};
use crate::output::{self, JsonRows};

/// Show how much each column moved each row's risk, or which columns matter overall
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm explain risk.nrbm new-patients.csv --id patient -o reasons.csv
  nrbm explain risk.nrbm new-patients.csv --rows 7 --top 5
  nrbm explain risk.nrbm patients.csv --overall

In each row, the columns' contributions add up to log_odds less baseline. The log-odds are those of
`class` against `versus`. The baseline is the log-odds of the average training row, or of an empty
row for nmf+lasso. Contributions describe the model, not what a treatment would change.")]
pub struct Explain {
    /// Only these rows, counted from 1
    #[arg(long = "rows", value_name = "N,N", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    chosen: Vec<u32>,
    /// Print each row's N largest contributions as text, in place of CSV
    #[arg(long, value_name = "N", value_parser = flags::count, conflicts_with_all = ["json", "output"])]
    top: Option<usize>,
    /// Add each row's risk and its values to the CSV; JSON and --top always have them
    #[arg(long, conflicts_with = "overall")]
    values: bool,
    /// Rank the columns over all the rows, and give each one's risk curve; --top N draws only N curves
    #[arg(long, conflicts_with = "id")]
    overall: bool,
    /// Print JSON to standard output
    #[arg(long, conflicts_with = "output")]
    json: bool,
    #[command(flatten)]
    rows: RowFlags,
    #[command(flatten)]
    budget: MemoryFlag,
}

/// What is printed for one row.
struct Entry<'a> {
    /// Its number in the block, and in the file from 1.
    row: usize,
    number: usize,
    total: &'a Explanation,
    contributions: &'a [f32],
    flags: &'a str,
    /// The probability of the class that the log-odds are for, unless it is not to be shown.
    risk: Option<f32>,
}

/// What the rows of a block share.
struct Names<'a> {
    ids: Vec<&'a Column>,
    classes: &'a [&'a str],
    columns: &'a [String],
    cells: Option<Cells<'a>>,
}

impl Explain {
    pub fn run(self) -> Result<()> {
        let (model, data, runtime) = self.rows.feed(self.budget.memory)?;
        if let Some(row) = self.chosen.iter().find(|&&row| row as usize > data.rows()) {
            let message = format!("there is no row {row}: it has {}", data.rows());
            return Err(Error::usage(message).in_file(data.sample().name()));
        }
        if self.overall {
            return self.rank_columns(&model, &data, &runtime);
        }
        let shows_values = self.values || self.json || self.top.is_some();
        let (classes, columns) = (&model.class_names(), &model.column_names());
        let mut json = JsonRows::new(&[]);
        let mut lacks_header = self.top.is_none() && !self.json;
        output::write(self.rows.output(), |out| {
            data.for_each_block(&model, |first, block| {
                let (ids, rows) = (self.rows.id_columns(block)?, self.rows_of(first, block));
                let cells = shows_values.then(|| model.cells(block)).transpose()?;
                let risks =
                    shows_values.then(|| model.predict(block, &rows, &runtime)).transpose()?;
                let names = Names { ids, classes, columns, cells };
                model.explain_blocks(block, &rows, &runtime, |done, explained| {
                    let flags = explained.flags(columns);
                    if std::mem::take(&mut lacks_header) {
                        names.write_header(&mut CsvWriter::new(out))?;
                    }
                    let mut all = explained.contributions.chunks_exact(columns.len()).enumerate();
                    all.try_for_each(|(at, contributions)| {
                        let (row, total) = (rows[done + at] as usize, &explained.totals[at]);
                        let entry = Entry {
                            row,
                            number: first + row + 1,
                            total,
                            contributions,
                            flags: &flags[at],
                            risk: risks.as_ref().map(|all| {
                                all.probabilities[(done + at) * classes.len() + total.class]
                            }),
                        };
                        match self.top {
                            Some(top) => names.say_largest(&entry, top),
                            None if self.json => json.push(out, &names.json(&entry)),
                            None => names.write_row(&mut CsvWriter::new(out), &entry),
                        }
                    })
                })
            })?;
            if self.json { json.finish(out) } else { Ok(()) }
        })
    }

    fn rank_columns(&self, model: &Model, data: &Feed, runtime: &Runtime) -> Result<()> {
        let sample = data.sample();
        if sample.rows() < data.rows() && !self.chosen.is_empty() {
            return Err(Error::usage(
                "with --memory, --overall takes a sample, so it cannot take --rows",
            ));
        }
        let overall = Overall::new(model, sample, &self.rows_of(0, sample), self.top, runtime)?;
        match self.rows.output() {
            Some(path) => output::write(Some(path), |out| overall.write_csv(out)),
            None => output::result(&overall, self.json),
        }
    }

    /// The rows to explain in a block that starts at row `first`.
    fn rows_of(&self, first: usize, block: &Dataset) -> Vec<u32> {
        if self.chosen.is_empty() {
            return block.all_rows();
        }
        let rows = self.chosen.iter().filter_map(|row| row.checked_sub(first as u32 + 1));
        rows.filter(|&row| (row as usize) < block.rows()).collect()
    }
}

impl Names<'_> {
    fn say_largest(&self, entry: &Entry<'_>, top: usize) -> Result<()> {
        let Entry { row, number, total, contributions, flags, risk } = *entry;
        let id = |column: &&Column| format!(", {} {}", column.name(), column.text(row));
        let id: String = self.ids.iter().map(id).collect();
        let (class, versus) = (self.classes[total.class], self.classes[total.versus]);
        output::say(format_args!(
            "row {number}{id}: risk {}, log-odds {:+.3} for {class} against {versus}",
            output::figure(risk.map(f64::from), 3),
            total.log_odds
        ))?;
        let mut ranked: Vec<(usize, f32)> = contributions.iter().copied().enumerate().collect();
        ranked.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let rest = ranked.split_off(top.min(ranked.len()));
        output::say(format_args!("  {:+.3}  baseline", total.baseline))?;
        let values = self.values(row);
        for (at, contribution) in ranked {
            let value =
                if values[at].is_null() { "(missing)".to_owned() } else { text(&values[at]) };
            output::say(format_args!("  {contribution:+.3}  {} = {value:.60}", self.columns[at]))?;
        }
        if !rest.is_empty() {
            let sum: f32 = rest.iter().map(|entry| entry.1).sum();
            output::say(format_args!("  {sum:+.3}  the other {}", rest.len()))?;
        }
        if flags.is_empty() { Ok(()) } else { output::say(format_args!("  flags: {flags}")) }
    }

    fn values(&self, row: usize) -> Vec<Value> {
        self.cells.as_ref().map(|cells| cells.of_row(row)).unwrap_or_default()
    }

    fn json(&self, entry: &Entry<'_>) -> Value {
        let values = entry.contributions.iter().map(|&value| short(value).into());
        let contributions: Map<String, Value> = self.columns.iter().cloned().zip(values).collect();
        json!({
            "row": entry.number,
            "id": id_map(&self.ids, entry.row),
            "class": self.classes[entry.total.class],
            "versus": self.classes[entry.total.versus],
            "risk": entry.risk.map(short),
            "log_odds": short(entry.total.log_odds),
            "baseline": short(entry.total.baseline),
            "contributions": contributions,
            "values": Map::from_iter(self.columns.iter().cloned().zip(self.values(entry.row))),
            "flags": entry.flags,
        })
    }

    fn write_header(&self, csv: &mut CsvWriter<'_>) -> Result<()> {
        self.ids.iter().for_each(|column| csv.text(column.name()));
        let fixed = ["class", "versus", "log_odds", "baseline"];
        fixed.iter().for_each(|name| csv.text(name));
        // A source column may share a name with one of ours, and readers need them apart.
        let taken = |name: &str| {
            fixed.contains(&name)
                || name == "flags"
                || name == "risk" && self.cells.is_some()
                || self.ids.iter().any(|column| column.name() == name)
        };
        for name in self.columns {
            csv.text(&if taken(name) { format!("{name}_contribution") } else { name.clone() });
        }
        if self.cells.is_some() {
            csv.text("risk");
            self.columns.iter().for_each(|name| csv.text(&format!("{name}_value")));
        }
        csv.row(["flags"])
    }

    fn write_row(&self, csv: &mut CsvWriter<'_>, entry: &Entry<'_>) -> Result<()> {
        let Entry { row, total, contributions, flags, .. } = *entry;
        self.ids.iter().for_each(|column| csv.text(column.text(row)));
        [total.class, total.versus].iter().for_each(|&class| csv.text(self.classes[class]));
        [total.log_odds, total.baseline]
            .iter()
            .chain(contributions)
            .for_each(|&value| csv.number(value));
        entry.risk.inspect(|&risk| csv.number(risk));
        self.values(row).iter().for_each(|value| csv.text(&text(value)));
        csv.row([flags])
    }
}

fn text(value: &Value) -> String {
    let number = || value.as_f64().map(|number| number.to_string()).unwrap_or_default();
    value.as_str().map_or_else(number, str::to_owned)
}
