//! What a model or a data set holds, and how its columns are read.

use nrbm_core::encode::{ColumnKind, Scaling};
use nrbm_core::integer::Tables;
use serde_json::{Value, json};

use super::Report;
use crate::base::figures::aligned;
use crate::base::{Message, Result, Spelling, Storage};
use crate::dataset::{ColumnReading, Dataset};
use crate::fit::Fit;
use crate::model::{Model, short};

/// Wider tables are listed in full only as JSON.
const MOST_COLUMNS: usize = 300;

impl Report<'_> {
    /// What a model is, and how it was trained.
    fn of_model(model: &Model) -> Self {
        let (mut report, pipeline, encoder) =
            (Self::default(), model.pipeline(), model.pipeline().encoder());
        report.add("model", model.kind().name(), model.kind());
        model.training_rows().inspect(|&rows| report.state("training_rows", rows));
        let (scaling, meaning) = match encoder.scaling() {
            None => ("table", "column by column"),
            Some(Scaling::Pixels) => ("pixels", "8-bit pixels, divided by 255"),
            Some(Scaling::Range) => {
                ("range", "each column scaled from its training range to [0, 1]")
            }
            Some(Scaling::Presence) => ("presence", "1 for any count above zero"),
            Some(Scaling::Saturating) => {
                ("saturating", "x / (x + half), since most columns have a long tail")
            }
            Some(Scaling::Counts) => ("counts", "counts, corrected for each row's depth"),
            Some(_) => ("unit", "values in [0, 1], as they are"),
        };
        report.add("scaling", scaling, meaning);
        report.state("inputs", encoder.inputs());
        encoder.image().inspect(|(width, height)| {
            report.add(
                "image",
                json!({"width": width, "height": height}),
                format!("{width} x {height}"),
            )
        });
        if pipeline.features() > 0 {
            report.state("hidden", pipeline.features());
        }
        model.label().inspect(|&label| report.add("label", label, label));
        if let Some(decision) = pipeline.decision() {
            let classes: Vec<&str> = decision.classes.iter().collect();
            report.add("classes", classes.clone(), classes.join(", "));
            if classes.len() == 2 {
                report.add("positive", classes[decision.positive], classes[decision.positive]);
                report.add("threshold", short(decision.threshold), decision.threshold);
            }
        }
        if let Some((hazards, horizons)) = pipeline.hazards().zip(model.horizons()) {
            model.notes().source.time.as_ref().inspect(|&name| report.state("time", name));
            report.add(
                "horizons",
                Vec::from_iter(horizons.times().iter().copied().map(short)),
                horizons,
            );
            report.add("follow_up", short(hazards.end()), format!("up to {}", hazards.end()));
        }
        if let Some(Tables { header, .. }) = pipeline.integers() {
            let (change, rows) = (short(header.largest_change), header.measured_rows);
            report.add(
                "integer",
                json!({"largest_change": change, "rows": (rows > 0).then_some(rows)}),
                format!("yes; {}", crate::model::rounding_of(&header)),
            );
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
        report.add("settings", recorded, settings.join(", "));
        report
    }

    /// What a model is and how it was trained, with the file's own facts and each column's encoding.
    pub fn of_file(model: &Model) -> Self {
        let mut report = Self::of_model(model);
        report.add_provenance(model);
        report.add_learned(model);
        report.add_file_details(model);
        report
    }

    /// What a fit made, and how well it fits.
    pub fn of_fit(fit: &Fit) -> Self {
        let mut report = Self::of_model(&fit.model);
        report.warnings.clone_from(&fit.warnings);
        if let Some((name, value)) = fit.measure {
            report.add(name, value, format!("{value:.5}"));
        }
        if let Some(shrinking) = fit.shrinking {
            report.state("table_bytes", shrinking.table_bytes);
            report.state("unlimited_table_bytes", shrinking.unlimited_table_bytes);
            if let Some([auc, unlimited]) = shrinking.held_out_aucs {
                report.add("held_out_auc", auc, format!("{auc:.4}"));
                report.add("unlimited_held_out_auc", unlimited, format!("{unlimited:.4}"));
            }
        }
        report
    }

    fn list_columns(&mut self, header: &[&str], mut lines: Vec<Vec<String>>) {
        let rest = lines.len().saturating_sub(MOST_COLUMNS);
        lines.truncate(MOST_COLUMNS);
        lines.insert(0, header.iter().map(|&name| name.to_owned()).collect());
        lines
            .extend((rest > 0).then(|| vec![format!("... and {rest} more, which the JSON lists")]));
        self.say(aligned(&lines));
    }

    fn add_provenance(&mut self, model: &Model) {
        let (card, updates) = (model.card(), model.updates());
        let fields =
            card.iter().flat_map(|card| card.fields()).filter(|(_, text)| !text.is_empty());
        let line =
            |(field, text): (&str, &str)| vec![field.replace('_', " "), text.replace('\n', " ")];
        self.facts.splice(0..0, fields.map(line));
        self.facts
            .extend(updates.iter().map(|update| vec!["updated".to_owned(), update.to_string()]));
        self.put("card", json!(card));
        self.put("updates", json!(updates));
        self.put("parent", model.file().parent());
        let made_by = model.made_by();
        self.add(
            "made_by",
            &made_by,
            format_args!("nrbm {}", made_by.as_deref().unwrap_or("0.1.0")),
        );
        let identity = model.identity();
        self.add("sha256", identity.as_str(), &identity);
    }

    fn add_file_details(&mut self, model: &Model) {
        let (file, encoder) = (model.file(), model.pipeline().encoder());
        if let Some(nrbm_core::Representation::Rbm(rbm)) = model.pipeline().representation() {
            self.add("steps", rbm.steps(), rbm.steps());
        }
        self.add("format_version", file.version(), file.version());
        self.state("bytes", model.bytes().len());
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
        let mut lines = Vec::new();
        let mut entries = Vec::new();
        for (column, name) in encoder.each_column().zip(model.column_names()) {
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
            let level_labels = Vec::from_iter((0..levels.len()).map(|at| column.level_label(at)));
            entries.push(json!({"name": name, "read_as": kind, "inputs": column.inputs().len(), "range": range, "knots": knots, "levels": levels, "unit": meaning.unit(), "valid": meaning.valid().map(short), "missing": Vec::from_iter(meaning.missing()), "aliases": Vec::from_iter(meaning.aliases()), "label": column.label(), "level_labels": level_labels, "measurable": column.is_measurable()}));
            lines.push(vec![name, kind.to_owned(), column.inputs().len().to_string(), values]);
        }
        self.put("columns", entries);
        self.put("unused_columns", Vec::from_iter(encoder.unused_columns()));
        self.list_columns(&["column", "read as", "inputs", "values"], lines);
    }

    /// How data was read, for a user of one front end.
    pub fn of_data(data: &Dataset, spelling: &dyn Spelling) -> Result<Self> {
        let (columns, warnings) = data.readings()?;
        let mut report = Self::warning(warnings);
        report.state("rows", data.rows());
        report.state(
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
            report.add("storage", storage, storage);
            report.add("range", [short(low), short(high)], format!("{low} to {high}"));
            report.add(
                "nonzeros",
                nonzeros,
                format!(
                    "{nonzeros} ({:.1}%)",
                    100.0 * nonzeros as f64 / (matrix.rows * matrix.columns) as f64
                ),
            );
            matrix.image.inspect(|image| {
                report.add("image", json!(image), format!("{} x {}", image.width, image.height))
            });
        }
        let mut dialect = data.dialect().to_vec();
        for guess in &mut dialect {
            guess.reason = guess.reason_in(spelling);
            report.facts.push(vec![
                guess.setting.to_owned(),
                format!("{} ({})", guess.value, guess.reason),
            ]);
        }
        report.put("reading", json!(dialect));
        if let Some(labels) = data.labels() {
            let counts: Vec<(&String, usize)> =
                labels.classes().iter().zip(labels.counts()).collect();
            let shown: Vec<String> =
                counts.iter().take(30).map(|(class, rows)| format!("{class} ({rows})")).collect();
            let entries: Vec<Value> =
                counts.iter().map(|(class, rows)| json!({"name": class, "rows": rows})).collect();
            report.add(
                "classes",
                entries,
                shown.join(", ") + if counts.len() > 30 { ", ..." } else { "" },
            );
            labels
                .positive()
                .map(|class| labels.classes()[class as usize].as_str())
                .inspect(|&name| report.add("positive", name, name));
            let negative = labels.negative_values();
            if (1..=30).contains(&negative.len()) {
                report.add("negative", negative.clone(), negative.join(", "));
            }
        }
        if let Some(table) = data.table() {
            report.add(
                "missing_tokens",
                table.missing_tokens(),
                table.missing_tokens().join(" ").trim(),
            );

            let entry = |column: &ColumnReading| {
                let mut entry = json!(column);
                entry["warnings"] = Message::spell_all(&column.warnings, spelling).into();
                entry
            };
            report.put("columns", Vec::from_iter(columns.iter().map(entry)));
            let line = |column: ColumnReading| {
                vec![
                    column.name,
                    column.read_as.to_owned(),
                    column.missing.to_string(),
                    column.distinct.to_string(),
                    column.reason,
                ]
            };
            report.list_columns(
                &["column", "read as", "missing", "distinct", "why"],
                columns.into_iter().map(line).collect(),
            );
        }
        if !report.warnings.is_empty() {
            let lines =
                Message::in_order(&report.warnings).into_iter().map(|own| own.line(spelling));
            report.say(Vec::from_iter(lines).join("\n"));
        }
        Ok(report)
    }
}

/// The count of non-zeros, and the extremes.
fn survey(values: impl Iterator<Item = f32>) -> (usize, f32, f32) {
    values.fold((0, f32::MAX, f32::MIN), |(nonzeros, low, high), value| {
        (nonzeros + usize::from(value != 0.0), low.min(value), high.max(value))
    })
}
