//! What a report says of a model, and of the patients by their outcome.

use nrbm_core::encode::{Column, ColumnKind, Flags};
use serde::Serialize;

use super::ClassCount;
use crate::base::{LEAST_PATIENTS, Result, Support};
use crate::dataset::{Dataset, Labels};
use crate::dates;
use crate::metrics::{deviation, mean, quantile};
use crate::model::{Card, Model, Observed, UpdateRecord, short};
use crate::table::is_missing;

/// With more classes, a column for each would not fit on a page.
const MOST_CLASSES: usize = 4;
const MOST_LEVELS: usize = 8;
/// A column with no more numbers than this, such as 0 and 1, is counted like a category.
const LONGEST_SCALE: usize = 5;

/// The model that an evaluation describes.
#[derive(Clone, Debug, Serialize)]
pub struct ModelFacts {
    /// Its kind.
    pub kind: &'static str,
    /// Its [identity](Model::identity).
    pub sha256: String,
    /// Its card.
    pub card: Option<Card>,
    /// What was done to it after training.
    pub updates: Vec<UpdateRecord>,
    /// The rows that it was trained on, if it knows.
    pub training_rows: Option<usize>,
    /// Those in each class, if it knows.
    pub training_classes: Vec<ClassCount>,
    /// The columns that it takes.
    pub columns: usize,
    /// The inputs that they become.
    pub inputs: usize,
    /// Whether it averages over the values that a blank could have.
    pub averages_blanks: bool,
    /// The settings that it was trained with.
    pub settings: serde_json::Map<String, serde_json::Value>,
}

impl ModelFacts {
    pub(crate) fn of(model: &Model) -> Self {
        let counts = model.summary().unwrap_or_default().classes;
        let count =
            |(name, rows): (&str, u32)| ClassCount { name: name.to_owned(), rows: rows as usize };
        Self {
            kind: model.kind().name(),
            sha256: model.identity(),
            card: model.card(),
            updates: model.updates(),
            training_rows: model.training_rows(),
            training_classes: model.class_names().into_iter().zip(counts).map(count).collect(),
            columns: model.pipeline().encoder().columns(),
            inputs: model.pipeline().encoder().inputs(),
            averages_blanks: model.pipeline().mixture().is_some(),
            settings: model.settings().clone(),
        }
    }
}

/// The patients of one set of rows. Each list of figures has an entry for each of the `groups`.
#[derive(Clone, Debug, Serialize)]
pub struct Characteristics {
    /// Which rows: `all`, `training` or `test`.
    pub part: &'static str,
    /// The first and last month, if a column dates the rows.
    pub period: Option<[String; 2]>,
    /// All the rows, then those of each class if there are few classes.
    pub groups: Vec<ClassCount>,
    /// The model's columns, or the most important of many.
    pub columns: Vec<Characteristic>,
}

/// One column's values in each group.
#[derive(Clone, Debug, Serialize)]
pub struct Characteristic {
    /// The column's name.
    pub column: String,
    /// Its unit, or nothing.
    pub unit: String,
    /// The rows with no usable value.
    pub missing: Vec<usize>,
    /// The other rows.
    pub values: Vec<usize>,
    /// For a column of numbers, their spread, where at least five patients have one.
    pub numbers: Vec<Option<Spread>>,
    /// For another, its commonest levels and the rows that have each.
    pub levels: Vec<(String, Vec<usize>)>,
}

/// The middle and spread of some numbers.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [f64; 3],
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub sd: f64,
}

impl Characteristics {
    /// Describes the model's `columns` in these labelled rows, as the model reads them.
    pub(crate) fn new(
        part: &'static str,
        (model, columns): (&Model, &[usize]),
        (data, labels): (&Dataset, &Labels),
        rows: &[u32],
    ) -> Result<Self> {
        let mut groups = vec![("all".to_owned(), rows.to_vec())];
        for (class, name) in
            (0..).zip(labels.classes()).filter(|_| labels.classes().len() <= MOST_CLASSES)
        {
            let own =
                rows.iter().copied().filter(|&row| labels.values()[row as usize] == Some(class));
            groups.push((name.clone(), own.collect()));
        }
        let (binding, names, inputs) =
            (model.bind(data, rows)?, model.column_names(), model.input_names());
        let (mut described, patients) =
            (Vec::new(), Vec::from_iter(groups.iter().map(|(_, rows)| data.patients_of(rows))));
        for &index in columns {
            let seen = groups.iter().map(|(_, rows)| binding.observe(index, rows));
            let seen = seen.collect::<Result<Option<Vec<_>>>>()?;
            let column = model.pipeline().encoder().column(index);
            let column = column.filter(|own| own.kind() != ColumnKind::Words);
            if let Some((column, seen)) = column.zip(seen) {
                described.push(Characteristic::new(
                    &column,
                    &names[index],
                    &inputs,
                    (&seen, &patients),
                )?);
            }
        }
        let groups = groups.into_iter().map(|(name, rows)| ClassCount { name, rows: rows.len() });
        Ok(Self { part, period: period(data, rows), groups: groups.collect(), columns: described })
    }
}

impl Characteristic {
    fn new(
        column: &Column<'_>,
        name: &str,
        inputs: &[String],
        (groups, patients): (&[Observed<'_>], &[Vec<u32>]),
    ) -> Result<Self> {
        let count = |seen: &Observed<'_>, flag: Option<Flags>| {
            seen.by_row()
                .filter(|cell| flag.map_or(cell.is_missing, |flag| cell.flags.contains(flag)))
                .count()
        };
        let mut own = Self {
            column: name.to_owned(),
            unit: column.meaning().unit().to_owned(),
            missing: groups.iter().map(|seen| count(seen, None)).collect(),
            values: groups.iter().map(|seen| seen.by_row().count() - count(seen, None)).collect(),
            numbers: Vec::new(),
            levels: Vec::new(),
        };
        if column.range().is_some() {
            let numbers: Vec<Vec<f64>> = groups.iter().map(Observed::sorted_numbers).collect();
            let mut distinct = numbers[0].clone();
            distinct.dedup();
            let is_common = |value: &f64| {
                Support::suffices(
                    groups[0]
                        .by_row()
                        .zip(&patients[0])
                        .filter(|(cell, _)| cell.number == Some(*value as f32))
                        .map(|own| *own.1),
                )
            };
            let is_scale = distinct.len() <= LONGEST_SCALE && distinct.iter().all(is_common);
            let level = |value: &f64| {
                let rows = numbers.iter().map(|own| own.iter().filter(|&own| own == value).count());
                (short(*value as f32).to_string(), rows.collect())
            };
            match is_scale {
                true => own.levels = distinct.iter().map(level).collect(),
                false => {
                    let has_enough = |(seen, patients): (&Observed<'_>, &Vec<u32>)| {
                        Support::suffices(
                            seen.by_row()
                                .zip(patients)
                                .filter(|own| own.0.number.is_some())
                                .map(|own| *own.1),
                        )
                    };
                    let each = numbers.iter().zip(groups.iter().zip(patients).map(has_enough));
                    own.numbers = each
                        .map(|(own, has_enough)| Spread::of(own).filter(|_| has_enough))
                        .collect()
                }
            }
            return Ok(own);
        }
        let sums = groups
            .iter()
            .map(|seen| seen.rows_with_each_input(column))
            .collect::<Result<Vec<_>>>()?;
        let level = |(at, input): (usize, usize)| {
            let text = inputs[input].strip_prefix(name).unwrap_or_default().trim_start();
            let rows = Vec::from_iter(sums.iter().map(|sums| sums[at]));
            (text.strip_prefix("= ").unwrap_or(text).to_owned(), rows)
        };
        own.levels = column
            .inputs()
            .enumerate()
            .map(level)
            .filter(|(_, rows)| rows[0] >= LEAST_PATIENTS)
            .collect();
        if own.levels.len() > MOST_LEVELS {
            own.levels.sort_by_key(|(_, rows)| std::cmp::Reverse(rows[0]));
            own.levels.truncate(MOST_LEVELS);
        }
        let unseen = Vec::from_iter(groups.iter().map(|seen| count(seen, Some(Flags::UNSEEN))));
        own.levels.extend(
            (unseen[0] > 0 && column.pool_input().is_none())
                .then(|| ("(not seen in training)".to_owned(), unseen)),
        );
        Ok(own)
    }
}

impl Spread {
    fn of(numbers: &[f64]) -> Option<Self> {
        (!numbers.is_empty()).then_some(())?;
        Some(Self {
            quartiles: [0.25, 0.5, 0.75].map(|share| short(quantile(numbers, share) as f32)),
            mean: mean(numbers.iter().copied())?,
            sd: deviation(numbers)?,
        })
    }
}

/// Months, since a day could identify a patient.
fn period(data: &Dataset, rows: &[u32]) -> Option<[String; 2]> {
    let table = data.table()?;
    let column = &table.columns()[table.find(data.roles().date.as_ref()?).ok()?];
    let cells = rows.iter().map(|&row| (0, column.text(row as usize)));
    let cells = cells.filter(|(_, cell)| !is_missing(cell, table.missing_tokens()));
    let days = dates::column(cells, column.date_order()).ok()?.days;
    let ends = [days.iter().flatten().min()?, days.iter().flatten().max()?];
    Some(ends.map(|&day| dates::iso(day).rsplit_once('-').unwrap_or_default().0.to_owned()))
}
