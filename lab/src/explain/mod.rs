//! Which columns matter to a classifier, and how the risk moves with each.

use std::fmt;

use nrbm_core::encode::{Column, ColumnKind, Value};
use serde::Serialize;

use crate::base::figures::aligned;
use crate::base::{LEAST_PATIENTS, Result, Runtime, rounded, share, usage};
use crate::dataset::Dataset;
use crate::model::{Model, Observed, for_each_row, short};

/// Evenly spaced rows stand for a longer file: so many for the ranking, and so many for the curves.
const MOST_RANKED_ROWS: usize = 5000;
const MOST_CURVE_ROWS: usize = 400;
const USUAL_CURVES: usize = 60;
const MOST_LEVELS: usize = 20;
/// Where a curve is drawn. Its tails would rest on too few patients.
const QUANTILES: [f64; 13] =
    [0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.975];
/// With fewer numbers in a column, its curve spans the training range instead.
const LEAST_NUMBERS: usize = 20;

/// A classifier's columns, from the most important to the least. It serialises as JSON and displays as text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Overall {
    /// The rows that the ranking rests on.
    pub rows: usize,
    /// The classes, in the order of each point's probabilities.
    pub classes: Vec<String>,
    /// The class that risks are of, if there are two.
    pub positive: Option<String>,
    /// The columns.
    pub columns: Vec<ColumnEffect>,
}

/// What one column does in a model.
#[derive(Clone, Debug, Serialize)]
pub struct ColumnEffect {
    /// The column's name.
    pub column: String,
    /// Its unit, or nothing.
    pub unit: String,
    /// The mean size of its contribution to a row's log-odds.
    pub importance: f64,
    /// Its share of all the columns' importance.
    pub share: f64,
    /// The mean risk if every row had each of these values, and its others as they are.
    pub curve: Vec<RiskPoint>,
    #[serde(skip)]
    pub(crate) index: usize,
}

/// A point on a column's risk curve.
#[derive(Clone, Debug, Serialize)]
pub struct RiskPoint {
    /// A number in the column's own unit, or the name of a level.
    pub value: serde_json::Value,
    /// The mean probability of the positive class, if there are two.
    pub risk: Option<f64>,
    /// The mean probability of each class.
    pub probabilities: Vec<f64>,
}

fn spaced(rows: &[u32], most: usize) -> Vec<u32> {
    let count = rows.len().min(most);
    (0..count).map(|at| rows[at * rows.len() / count]).collect()
}

impl Overall {
    /// Ranks the columns on these rows, and gives the first so many their `curves`: 60 unless told.
    pub fn new(
        model: &Model,
        data: &Dataset,
        rows: &[u32],
        curves: Option<usize>,
        runtime: &Runtime,
    ) -> Result<Self> {
        if rows.is_empty() {
            return Err(usage!("there are no rows to explain"));
        }
        let rows = &data.representative(rows);
        let (encoder, ranked) = (model.pipeline().encoder(), spaced(rows, MOST_RANKED_ROWS));
        let mut sums = vec![0.0; encoder.columns()];
        model.explain_blocks(data, &ranked, runtime, |_, block| {
            for row in block.contributions.chunks_exact(encoder.columns()) {
                sums.iter_mut().zip(row).for_each(|(sum, own)| *sum += f64::from(own.abs()));
            }
            Ok(())
        })?;
        let total = sums.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let effect = |(index, column): (usize, String)| ColumnEffect {
            column,
            unit: encoder.column(index).map_or("", |own| own.meaning().unit()).to_owned(),
            importance: sums[index] / ranked.len() as f64,
            share: sums[index] / total,
            curve: Vec::new(),
            index,
        };
        let mut columns: Vec<_> =
            model.column_names().into_iter().enumerate().map(effect).collect();
        columns.sort_by(|a, b| b.importance.total_cmp(&a.importance));

        let binding = model.bind(data, rows)?;
        let inputs = binding.encode(&spaced(rows, MOST_CURVE_ROWS))?;
        let mut encoded = Vec::new();
        for_each_row(model.pipeline(), &inputs.rows()?, &inputs.flags, false, |_, row| {
            encoded.extend_from_slice(row);
            Ok(())
        })?;
        runtime.map(
            columns.iter_mut().take(curves.unwrap_or(USUAL_CURVES)),
            |effect, runtime| {
                let Some(column) = encoder.column(effect.index) else { return Ok(()) };
                let values =
                    values(model, &column, binding.observe(effect.index, &ranked)?.as_ref());
                let point = |value| RiskPoint::new(model, &encoded, (&column, value), runtime);
                effect.curve = values.into_iter().map(point).collect::<Result<_>>()?;
                Ok(())
            },
        )?;
        let classes: Vec<String> = model.class_names().into_iter().map(str::to_owned).collect();
        let positive = positive(model).map(|class| classes[class].clone());
        Ok(Self { rows: ranked.len(), classes, positive, columns })
    }
}

fn positive(model: &Model) -> Option<usize> {
    model.pipeline().decision().filter(|own| own.classes.len() == 2).map(|own| own.positive)
}

/// The values at which a column's curve is drawn.
fn values(model: &Model, column: &Column<'_>, seen: Option<&Observed<'_>>) -> Vec<Value<'static>> {
    let Some([low, high]) = column.range().map(|range| range.map(short)) else {
        let means = model.pipeline().input_means();
        let usage = |level: usize| {
            column.level_input(level).and_then(|input| means.get(input)).map_or(0.0, |&mean| mean)
        };
        let mut levels = Vec::from_iter(
            (0..column.levels().len()).filter(|_| column.kind() != ColumnKind::Words),
        );
        if levels.len() > MOST_LEVELS {
            // Rare levels share an input, whose mean is not that of any one of them.
            let mut sharing = vec![0; means.len()];
            let inputs = levels.iter().filter_map(|&level| column.level_input(level));
            inputs
                .for_each(|input| sharing.get_mut(input).into_iter().for_each(|count| *count += 1));
            levels.retain(|&level| {
                column
                    .level_input(level)
                    .is_some_and(|input| sharing.get(input).is_none_or(|&count| count == 1))
            });
            levels.sort_by(|&a, &b| usage(b).total_cmp(&usage(a)));
            levels.truncate(MOST_LEVELS);
        }
        return levels.into_iter().map(Value::Level).collect();
    };
    let sorted = seen.map(Observed::sorted_numbers).filter(|sorted| sorted.len() >= LEAST_NUMBERS);
    let at = |sorted: Vec<f64>| {
        QUANTILES.map(|share| {
            let place = (share * (sorted.len() - 1) as f64).round() as usize;
            short(sorted[place.clamp(LEAST_PATIENTS - 1, sorted.len() - LEAST_PATIENTS)] as f32)
                .clamp(low, high)
        })
    };
    let mut numbers: Vec<f64> = sorted.map(at).into_iter().flatten().collect();
    numbers.dedup();
    if numbers.len() < 2 {
        // Whole ends suggest a count or a grade, which has no values in between.
        let is_whole = low.fract() == 0.0 && high.fract() == 0.0;
        let at = |step: u32| low + (high - low) * f64::from(step) / 10.0;
        numbers = (0..=10)
            .map(|step| short(if is_whole { at(step).round() } else { at(step) } as f32))
            .collect();
        numbers.dedup();
    }
    // A number that the column reads as missing is not a point on its curve.
    let is_usable = |value: &Value<'_>| {
        column.encode(*value, |_, _| {}).is_ok_and(|flags| flags == Default::default())
    };
    numbers.into_iter().map(Value::Number).filter(is_usable).collect()
}

impl RiskPoint {
    fn new(
        model: &Model,
        encoded: &[f32],
        (column, value): (&Column<'_>, Value<'_>),
        runtime: &Runtime,
    ) -> Result<Self> {
        let (pipeline, span) = (model.pipeline(), column.inputs());
        let mut fixed = vec![0.0; span.len()];
        column.encode(value, |input, height| fixed[input - span.start] = height)?;
        let (mut row, mut scratch) =
            (vec![0.0; pipeline.encoder().inputs()], vec![0.0; pipeline.scratch_len()]);
        let (mut own, mut means) = (vec![0.0; pipeline.classes()], vec![0.0; pipeline.classes()]);
        let rows = (encoded.len() / row.len()) as f64;
        for inputs in encoded.chunks_exact(row.len()) {
            row.copy_from_slice(inputs);
            row[span.clone()].copy_from_slice(&fixed);
            pipeline.predict(runtime.kernel(), &row, &mut scratch, &mut own)?;
            means.iter_mut().zip(&own).for_each(|(mean, &own)| *mean += f64::from(own) / rows);
        }
        let value = match value {
            Value::Level(level) => column.levels().get(level).into(),
            Value::Number(number) => number.into(),
            _ => serde_json::Value::Null,
        };
        Ok(Self { value, risk: positive(model).map(|class| means[class]), probabilities: means })
    }

    /// The value as a reader is shown it.
    pub fn label(&self) -> String {
        let number = || self.value.as_f64().map(|number| number.to_string()).unwrap_or_default();
        self.value.as_str().map_or_else(number, str::to_owned)
    }
}

impl fmt::Display for Overall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = self
            .columns
            .iter()
            .rposition(|own| !own.curve.is_empty())
            .map_or(USUAL_CURVES, |last| last + 1);
        let (shown, rest) = self.columns.split_at(shown.min(self.columns.len()));
        let mut table = vec![["rank", "column", "importance", "share"].map(str::to_owned).to_vec()];
        table.extend(shown.iter().zip(1..).map(|(own, rank): (_, usize)| {
            vec![
                rank.to_string(),
                own.column.clone(),
                format!("{:.3}", own.importance),
                share(own.share),
            ]
        }));
        f.write_str(&aligned(&table))?;
        if !rest.is_empty() {
            write!(f, "\n... and {} more, which the JSON lists", rest.len())?;
        }
        write!(
            f,
            "\n\nImportance is the mean size of a column's contribution to the log-odds, over {} rows.\n\
             A curve is the mean risk if every row had that value. It describes the model, not a treatment.",
            self.rows
        )?;
        for own in shown.iter().filter(|own| !own.curve.is_empty()) {
            let title = if own.unit.is_empty() {
                own.column.clone()
            } else {
                format!("{} ({})", own.column, own.unit)
            };
            let label = |point: &RiskPoint| match point.value.as_f64() {
                Some(number) if point.label().len() > 6 => rounded(number),
                _ => point.label(),
            };
            let mut lines =
                vec![Vec::from_iter([title].into_iter().chain(own.curve.iter().map(label)))];
            for (class, name) in self.classes.iter().enumerate() {
                let risks =
                    own.curve.iter().map(|point| format!("{:.3}", point.probabilities[class]));
                let line = [format!("p_{name}")].into_iter().chain(risks).collect();
                lines.extend(
                    self.positive.as_ref().is_none_or(|positive| positive == name).then_some(line),
                );
            }
            write!(f, "\n\n{}", aligned(&lines))?;
        }
        Ok(())
    }
}
