//! What a model's columns and inputs are called.

use nrbm_core::encode::{Column, ColumnKind, Encoder};

use super::Model;
use super::matching::source_name;
use crate::table::{Kind, Meaning};

impl Model {
    /// The name of each source column, or its number from 1 if it has none.
    pub fn column_names(&self) -> Vec<String> {
        let encoder = self.pipeline().encoder();
        (0..encoder.columns()).map(|index| column_name(encoder, index)).collect()
    }

    /// The classes, in the order of a row's probabilities. A model that does not predict has none.
    pub fn class_names(&self) -> Vec<&str> {
        self.pipeline().decision().iter().flat_map(|decision| decision.classes.iter()).collect()
    }

    /// What it knows of each column that it takes.
    pub fn meanings(&self) -> Vec<Meaning> {
        let encoder = self.pipeline().encoder();
        let meaning = |(index, column): (usize, Column<'_>)| {
            let known = column.meaning();
            let [low, high] = known.valid().map(|end| end.is_finite().then(|| super::short(end)));
            let kind = match column.kind() {
                ColumnKind::Category
                    if column.separator().is_some() || !column.prefixes().is_empty() =>
                {
                    Kind::Codes
                }
                ColumnKind::Category => Kind::Category,
                ColumnKind::Words => Kind::Text,
                _ => Kind::Number,
            };
            let name =
                source_name(&column).map_or_else(|| column_name(encoder, index), str::to_owned);
            (known.part() < 2).then(|| Meaning {
                unit: Some(known.unit().to_owned()).filter(|unit| !unit.is_empty()),
                low,
                high,
                missing: known.missing().map(str::to_owned).collect(),
                direction: known.direction(),
                aliases: known.aliases().skip(known.part() as usize).map(str::to_owned).collect(),
                label: column.label().map(str::to_owned),
                levels: (column.levels().iter().zip(0..))
                    .filter_map(|(own, at)| Some((own.into(), column.level_label(at)?.into())))
                    .collect(),
                is_measurable: encoder.has_labels().then(|| column.is_measurable()),
                ..Meaning::of_kind(&name, kind)
            })
        };
        super::inputs::columns(encoder).enumerate().filter_map(meaning).collect()
    }

    /// What each input means, such as `age >= 70`, `ward = A` or a word.
    pub fn input_names(&self) -> Vec<String> {
        input_names(self.pipeline().encoder())
    }
}

pub(crate) fn column_name(encoder: &Encoder<'_>, index: usize) -> String {
    encoder
        .column(index)
        .and_then(|column| column.name())
        .map_or_else(|| (index + 1).to_string(), str::to_owned)
}

pub(crate) fn input_names(encoder: &Encoder<'_>) -> Vec<String> {
    let mut names = vec![String::new(); encoder.inputs()];
    for (index, column) in super::inputs::columns(encoder).enumerate() {
        let name = column_name(encoder, index);
        let own = &mut names[column.inputs()];
        let knots = column.knots();
        match column.kind() {
            ColumnKind::Curve => own.fill(name.clone()),
            ColumnKind::Ramps if knots.len() <= 2 => own.fill(name.clone()),
            ColumnKind::Ramps => own.iter_mut().zip(knots.windows(2)).for_each(|(own, ends)| {
                *own = format!("{name} rising from {} to {}", ends[0], ends[1])
            }),
            ColumnKind::Bins => {
                for (bin, own) in own.iter_mut().enumerate() {
                    *own = match (
                        bin.checked_sub(1).and_then(|below| knots.get(below)),
                        knots.get(bin),
                    ) {
                        (Some(low), Some(high)) => format!("{low} <= {name} < {high}"),
                        (Some(low), None) => format!("{name} >= {low}"),
                        (None, Some(high)) => format!("{name} < {high}"),
                        (None, None) => format!("{name} recorded"),
                    };
                }
            }
            _ => name_levels(&column, &name, &mut names),
        }
        if let Some(input) = column.pool_input() {
            names[input] = format!("{name} = (a rare value)");
        }
        if let Some(input) = column.missing_input() {
            names[input] = format!("{name} missing");
        }
    }
    names
}

fn name_levels(column: &Column<'_>, name: &str, names: &mut [String]) {
    let levels = column.levels();
    for (level, text) in levels.iter().chain(column.prefixes().iter()).enumerate() {
        let Some(own) = column.level_input(level).map(|input| &mut names[input]) else { continue };
        *own = match () {
            () if column.kind() == ColumnKind::Words => text.to_owned(),
            () if !own.is_empty() => format!("{name} = (a rare value)"),
            () if level >= levels.len() => format!("{name} starts with {text}"),
            () => format!("{name} = {text}"),
        };
    }
}
