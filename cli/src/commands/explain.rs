//! `nrbm explain`.

use nrbm::Result;
use nrbm::write::CsvWriter;
use serde_json::{Map, Value, json};

use super::inspect::short;
use super::rows::{RowFlags, class_names, flag_cells};
use crate::{flags, output};

/// Show how much each column moved each row's log-odds
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm explain risk.nrbm new-patients.csv --id patient -o reasons.csv
  nrbm explain risk.nrbm new-patients.csv --rows 7 --top 5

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
    /// Print JSON to standard output
    #[arg(long, conflicts_with = "output")]
    json: bool,
    #[command(flatten)]
    rows: RowFlags,
}

impl Explain {
    pub fn run(self) -> Result<()> {
        let (model, data, runtime) = self.rows.open()?;
        let (ids, classes, columns) =
            (self.rows.id_columns(&data)?, class_names(&model), model.column_names());
        let rows = if self.chosen.is_empty() {
            data.all_rows()
        } else {
            self.chosen.iter().map(|row| row - 1).collect()
        };
        let explained = model.explain(&data, &rows, &runtime)?;
        let flags = flag_cells(&explained.flagged, &columns, rows.len());
        let entries = rows
            .iter()
            .map(|&row| row as usize)
            .zip(&explained.totals)
            .zip(explained.contributions.chunks_exact(columns.len()).zip(&flags));

        if let Some(top) = self.top {
            for ((row, total), (contributions, flags)) in entries {
                let id: String = ids
                    .iter()
                    .map(|column| format!(", {} {}", column.name(), column.text(row)))
                    .collect();
                let (class, versus) = (classes[total.class], classes[total.versus]);
                output::say(format_args!(
                    "row {}{id}: log-odds {:+.3} for {class} against {versus}",
                    row + 1,
                    total.log_odds
                ))?;
                let mut ranked: Vec<(&String, f32)> =
                    columns.iter().zip(contributions.iter().copied()).collect();
                ranked.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
                let rest = ranked.split_off(top.min(ranked.len()));
                output::say(format_args!("  {:+.3}  baseline", total.baseline))?;
                for (name, contribution) in ranked {
                    let cell = data
                        .table()
                        .and_then(|table| {
                            table.columns().iter().find(|column| column.name() == name)
                        })
                        .map(|column| column.text(row));
                    output::say(format_args!(
                        "  {contribution:+.3}  {name}{}",
                        cell.map(|cell| format!(" = {cell:.60}")).unwrap_or_default()
                    ))?;
                }
                if !rest.is_empty() {
                    output::say(format_args!(
                        "  {:+.3}  the other {}",
                        rest.iter().map(|entry| entry.1).sum::<f32>(),
                        rest.len()
                    ))?;
                }
                if !flags.is_empty() {
                    output::say(format_args!("  flags: {flags}"))?;
                }
            }
            return Ok(());
        }
        if self.json {
            let mut all = Vec::new();
            for ((row, total), (contributions, flags)) in entries {
                let id: Map<String, Value> = ids
                    .iter()
                    .map(|column| (column.name().to_owned(), column.text(row).into()))
                    .collect();
                let contributions: Map<String, Value> = columns
                    .iter()
                    .cloned()
                    .zip(contributions.iter().map(|&value| short(value).into()))
                    .collect();
                all.push(json!({
                    "row": row + 1, "id": id, "class": classes[total.class], "versus": classes[total.versus],
                    "log_odds": short(total.log_odds), "baseline": short(total.baseline), "contributions": contributions, "flags": flags,
                }));
            }
            return output::json(&json!({"rows": all}));
        }
        output::write(self.rows.output(), |out| {
            let mut csv = CsvWriter::new(out);
            ids.iter().for_each(|column| csv.text(column.name()));
            let fixed = ["class", "versus", "log_odds", "baseline"];
            fixed.iter().for_each(|name| csv.text(name));
            // A source column may share a name with one of ours, and readers need them apart.
            let taken = |name: &str| {
                fixed.contains(&name)
                    || name == "flags"
                    || ids.iter().any(|column| column.name() == name)
            };
            columns.iter().for_each(|name| {
                csv.text(&if taken(name) { format!("{name}_contribution") } else { name.clone() })
            });
            csv.row(["flags"])?;
            for ((row, total), (contributions, flags)) in entries {
                ids.iter().for_each(|column| csv.text(column.text(row)));
                [total.class, total.versus].iter().for_each(|&class| csv.text(classes[class]));
                [total.log_odds, total.baseline]
                    .iter()
                    .chain(contributions)
                    .for_each(|&value| csv.number(value));
                csv.row([flags])?;
            }
            Ok(())
        })
    }
}
