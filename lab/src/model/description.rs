//! What a model or a data set holds, and how its columns are read.

use std::fmt::{self, Display};

use nrbm_core::encode::{ColumnKind, Scaling};
use serde_json::{Map, Value, json};

use crate::base::{Message, Result, Spelling, Storage};
use crate::dataset::{ColumnReading, Dataset};
use crate::model::{Model, short};

/// Wider tables are listed in full only as JSON.
const MOST_COLUMNS: usize = 300;

/// Facts, which serialise as a JSON object and display as lines of text.
#[derive(Debug, Default, serde::Serialize)]
#[serde(transparent)]
pub struct Description {
    values: Map<String, Value>,
    #[serde(skip)]
    lines: Vec<Vec<String>>,
    /// A table to show below the lines, and sentences to show below that.
    #[serde(skip)]
    columns: Vec<Vec<String>>,
    #[serde(skip)]
    warnings: Vec<String>,
}

impl Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, rest) = self.columns.split_at(self.columns.len().min(MOST_COLUMNS + 1));
        f.write_str(&Self::aligned(&self.lines))?;
        if !shown.is_empty() {
            write!(f, "\n\n{}", Self::aligned(shown))?;
        }
        if !rest.is_empty() {
            write!(f, "\n... and {} more, which the JSON lists", rest.len())?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\nwarning: {warning}"))
    }
}

impl Description {
    /// Adds a fact, as JSON has it and as a reader does.
    pub fn add(&mut self, key: &str, value: impl Into<Value>, text: impl Display) {
        self.values.insert(key.to_owned(), value.into());
        self.lines.push(vec![key.replace('_', " "), text.to_string()]);
    }

    fn add_count(&mut self, key: &str, count: usize) {
        self.add(key, count, count);
    }

    /// Rows of cells as lines of text, with the columns lined up.
    pub fn aligned(rows: &[Vec<String>]) -> String {
        let width = |column: usize| {
            rows.iter()
                .filter(|row| column + 1 < row.len())
                .map(|row| row[column].chars().count())
                .max()
        };
        let widths: Vec<usize> = (0..).map_while(width).chain([0]).collect();
        let line = |row: &Vec<String>| {
            let cells: String =
                row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect();
            cells.trim_end().to_owned()
        };
        rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// What a model is, and how it was trained.
    pub fn of(model: &Model) -> Self {
        let (mut description, pipeline, encoder) =
            (Self::default(), model.pipeline(), model.pipeline().encoder());
        description.add("model", model.kind().name(), model.kind());
        model.training_rows().inspect(|&rows| description.add_count("training_rows", rows));
        let (scaling, meaning) = match encoder.scaling() {
            None => ("table", "column by column"),
            Some(Scaling::Pixels) => ("pixels", "8-bit pixels, divided by 255"),
            Some(Scaling::Range) => {
                ("range", "each column scaled from its training range to [0, 1]")
            }
            Some(Scaling::Presence) => ("presence", "1 for any count above zero"),
            Some(_) => ("unit", "values in [0, 1], as they are"),
        };
        description.add("scaling", scaling, meaning);
        description.add_count("inputs", encoder.inputs());
        encoder.image().inspect(|(width, height)| {
            description.add(
                "image",
                json!({"width": width, "height": height}),
                format!("{width} x {height}"),
            )
        });
        if pipeline.features() > 0 {
            description.add_count("hidden", pipeline.features());
        }
        model.label().inspect(|&label| description.add("label", label, label));
        if let Some(decision) = pipeline.decision() {
            let classes: Vec<&str> = decision.classes.iter().collect();
            description.add("classes", classes.clone(), classes.join(", "));
            if classes.len() == 2 {
                description.add("positive", classes[decision.positive], classes[decision.positive]);
                description.add("threshold", short(decision.threshold), decision.threshold);
            }
        }
        let recorded = crate::fit::settings_of(model);
        let settings: Vec<String> = recorded
            .iter()
            .map(|(name, value)| {
                format!(
                    "{name} {}",
                    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
                )
            })
            .collect();
        description.add("settings", recorded, settings.join(", "));
        description
    }

    /// As [`Description::of`], with the file's own facts and each column's encoding.
    pub fn of_file(model: &Model) -> Self {
        let mut description = Self::of(model);
        description.add_provenance(model);
        description.add_file_details(model);
        description
    }

    fn add_provenance(&mut self, model: &Model) {
        let (card, updates) = (model.card(), model.updates());
        let fields =
            card.iter().flat_map(|card| card.fields()).filter(|(_, text)| !text.is_empty());
        let line =
            |(field, text): (&str, &str)| vec![field.replace('_', " "), text.replace('\n', " ")];
        self.lines.splice(0..0, fields.map(line));
        self.lines
            .extend(updates.iter().map(|update| vec!["updated".to_owned(), update.to_string()]));
        self.values.insert("card".to_owned(), json!(card));
        self.values.insert("updates".to_owned(), json!(updates));
        let identity = model.identity();
        self.add("sha256", identity.as_str(), &identity);
    }

    fn add_file_details(&mut self, model: &Model) {
        let (file, encoder) = (model.file(), model.pipeline().encoder());
        if let Some(nrbm_core::Representation::Rbm(rbm)) = model.pipeline().representation() {
            self.add("steps", rbm.steps(), rbm.steps());
        }
        self.add("format_version", file.version(), file.version());
        self.add_count("bytes", model.bytes().len());
        self.add(
            "checksum",
            format!("{:08x}", file.checksum()),
            format_args!("{:08x}", file.checksum()),
        );
        // A model that fails it does not load.
        self.add("self_test", "passed", "passed");
        if encoder.scaling().is_some() {
            return;
        }
        let tokens: Vec<&str> = encoder.missing_tokens().iter().collect();
        self.add("missing_tokens", tokens.clone(), tokens.join(" "));
        self.columns.push(["column", "read as", "inputs", "values"].map(str::to_owned).into());
        let mut entries = Vec::new();
        for (column, name) in
            (0..).map_while(|index| encoder.column(index)).zip(model.column_names())
        {
            let kind = match column.kind() {
                ColumnKind::Ramps => "ramps",
                ColumnKind::Bins => "bins",
                ColumnKind::Curve => "ranks",
                ColumnKind::Words => "words",
                _ => "category",
            };
            let meaning = column.meaning();
            let levels: Vec<&str> = column.levels().iter().collect();
            let more = if levels.len() > 8 {
                format!(", ... ({} in all)", levels.len())
            } else {
                String::new()
            };
            let values = column.range().map_or_else(
                || levels[..levels.len().min(8)].join(", ") + &more,
                |[low, high]| format!("{low} to {high} {}", column.meaning().unit()),
            );
            let (range, knots) = (
                column.range().map(|range| range.map(short)),
                column.knots().iter().copied().map(short).collect::<Vec<_>>(),
            );
            entries.push(json!({"name": name, "read_as": kind, "inputs": column.inputs().len(), "range": range, "knots": knots, "levels": levels, "unit": meaning.unit(), "valid": meaning.valid().map(short), "missing": Vec::from_iter(meaning.missing()), "aliases": Vec::from_iter(meaning.aliases())}));
            self.columns.push(vec![
                name,
                kind.to_owned(),
                column.inputs().len().to_string(),
                values,
            ]);
        }
        self.values.insert("columns".to_owned(), entries.into());
    }

    /// How data was read, for a user of one front end.
    pub fn of_data(data: &Dataset, spelling: &dyn Spelling) -> Result<Self> {
        let (columns, messages) = data.readings(spelling)?;
        let mut description =
            Self { warnings: Message::spell_all(&messages, spelling), ..Self::default() };
        description.add_count("rows", data.rows());
        description.add_count(
            "width",
            data.matrix()
                .map(|matrix| matrix.columns)
                .or(data.table().map(|table| table.columns().len()))
                .unwrap_or(0),
        );
        if let Some(matrix) = data.matrix() {
            let (storage, (nonzeros, low, high)) = match &matrix.storage {
                Storage::Bytes(values) => {
                    ("bytes", survey(values.iter().map(|&value| value.into())))
                }
                Storage::Floats(values) => ("floats", survey(values.iter().copied())),
                Storage::Lent(values) => ("floats", survey(values.iter().copied())),
                Storage::Sparse { values, .. } => {
                    ("sparse", survey(values.iter().copied().chain([0.0])))
                }
            };
            description.add("storage", storage, storage);
            description.add("range", [short(low), short(high)], format!("{low} to {high}"));
            description.add(
                "nonzeros",
                nonzeros,
                format!(
                    "{nonzeros} ({:.1}%)",
                    100.0 * nonzeros as f64 / (matrix.rows * matrix.columns) as f64
                ),
            );
            matrix.image.inspect(|image| {
                description.add(
                    "image",
                    json!(image),
                    format!("{} x {}", image.width, image.height),
                )
            });
        }
        let mut dialect = data.dialect().to_vec();
        for guess in &mut dialect {
            guess.reason = guess.reason_in(spelling);
            description.lines.push(vec![
                guess.setting.to_owned(),
                format!("{} ({})", guess.value, guess.reason),
            ]);
        }
        description.values.insert("reading".to_owned(), json!(dialect));
        if let Some(labels) = data.labels() {
            let counts: Vec<(&String, usize)> =
                labels.classes().iter().zip(labels.counts()).collect();
            let shown: Vec<String> =
                counts.iter().take(30).map(|(class, rows)| format!("{class} ({rows})")).collect();
            let entries: Vec<Value> =
                counts.iter().map(|(class, rows)| json!({"name": class, "rows": rows})).collect();
            description.add(
                "classes",
                entries,
                shown.join(", ") + if counts.len() > 30 { ", ..." } else { "" },
            );
            labels
                .positive()
                .map(|class| labels.classes()[class as usize].as_str())
                .inspect(|&name| description.add("positive", name, name));
            let negative = labels.negative_values();
            if (1..=30).contains(&negative.len()) {
                description.add("negative", negative.clone(), negative.join(", "));
            }
        }
        if let Some(table) = data.table() {
            description.add(
                "missing_tokens",
                table.missing_tokens(),
                table.missing_tokens().join(" ").trim(),
            );

            description.values.insert("columns".to_owned(), json!(columns));
            description.columns.push(
                ["column", "read as", "missing", "distinct", "why"].map(str::to_owned).into(),
            );
            let line = |column: ColumnReading| {
                vec![
                    column.name,
                    column.read_as.to_owned(),
                    column.missing.to_string(),
                    column.distinct.to_string(),
                    column.reason,
                ]
            };
            description.columns.extend(columns.into_iter().map(line));
        }
        description.values.insert("warnings".to_owned(), json!(description.warnings));
        Ok(description)
    }
}

/// The count of non-zeros, and the extremes.
fn survey(values: impl Iterator<Item = f32>) -> (usize, f32, f32) {
    values.fold((0, f32::MAX, f32::MIN), |(nonzeros, low, high), value| {
        (nonzeros + usize::from(value != 0.0), low.min(value), high.max(value))
    })
}
