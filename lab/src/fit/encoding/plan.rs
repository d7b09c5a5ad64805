//! Fitted columns, and packing them as an encoder.

use nrbm_core::encode::{self, Categories, Coding, ColumnSpec, Encoder, Level, MeaningSpec};

use super::Fitted;
use super::levels::{self, Levels, OwnedLevel};
use crate::base::{Result, input};
use crate::table::{Column, Meaning, Notation, Table, is_number};

/// A fitted column that owns its parts.
pub(super) struct Plan {
    name: String,
    coding: Planned,
    missing_input: bool,
    /// What its source column means, and which number of a pair it takes, if it is one.
    meaning: Meaning,
    part: u32,
    has_comma: bool,
}

impl Plan {
    pub(super) fn new(name: &str, coding: Planned, missing_input: bool) -> Self {
        Self {
            name: name.to_owned(),
            coding,
            missing_input,
            meaning: Meaning::default(),
            part: 0,
            has_comma: false,
        }
    }

    /// Adds what a model must know to read the values of this column again.
    pub(super) fn reading(
        mut self,
        table: &Table,
        column: &Column,
        notation: &Notation,
        part: u32,
    ) -> Self {
        let mut meaning = column.meaning.clone();
        meaning.unit = Some(notation.unit.clone());
        meaning.missing.extend(notation.missing.iter().map(f64::to_string));
        // The encoder's own tokens only match text.
        meaning
            .missing
            .extend(table.missing_tokens().iter().filter(|token| is_number(token)).cloned());
        if part > 0 {
            self.name =
                format!("{} ({})", column.name(), if part == 1 { "first" } else { "second" });
            meaning.aliases.insert(0, column.name().to_owned());
        }
        let has_comma =
            matches!(self.coding, Planned::Numbers { .. }) && column.has_decimal_comma();
        Self { meaning, part, has_comma, ..self }
    }
}

pub(super) enum Planned {
    Numbers { knots: Vec<f32>, range: [f32; 2], fill: f32, bins: bool, heights: Vec<f32> },
    Category { levels: Levels, prefix_length: usize, separator: Option<char> },
    Words(Levels),
}

pub(super) fn pack(plans: &[Plan], missing_tokens: &[&str]) -> Result<Fitted> {
    if plans.iter().all(|plan| matches!(&plan.coding, Planned::Numbers { range: [low, high], .. } if low == high && !plan.missing_input)) {
        return Err(input!("no column can be used as a feature; [:inspect] shows why each is left out"));
    }
    let levels: Vec<[Vec<Level<'_>>; 2]> = plans.iter().map(Plan::levels).collect();
    let specs: Vec<ColumnSpec<'_>> =
        plans.iter().zip(&levels).map(|(plan, levels)| plan.spec(levels)).collect();
    let texts: Vec<[Vec<&str>; 2]> = plans
        .iter()
        .map(|plan| {
            [&plan.meaning.missing, &plan.meaning.aliases].map(|texts| {
                texts.iter().map(String::as_str).filter(|text| levels::usable(text)).collect()
            })
        })
        .collect();
    let meanings: Vec<MeaningSpec<'_>> = plans
        .iter()
        .zip(&texts)
        .enumerate()
        .map(|(at, (plan, texts))| plan.meaning_spec(at, texts))
        .collect();
    let length = Encoder::packed_table_len(&specs, missing_tokens);
    let commas = Vec::from_iter(plans.iter().map(|plan| plan.has_comma));
    Fitted::pack(length + Encoder::packed_meanings_len(&meanings), &commas, |storage| {
        let (storage, rest) = storage.split_at_mut(length);
        Encoder::pack_table(&specs, missing_tokens, storage)?.with_meanings(&meanings, rest)
    })
}

impl Plan {
    fn meaning_spec<'a>(
        &'a self,
        column: usize,
        [missing, aliases]: &'a [Vec<&'a str>; 2],
    ) -> MeaningSpec<'a> {
        let mut spec = MeaningSpec::new(column);
        (spec.unit, spec.valid) =
            (self.meaning.unit.as_deref().unwrap_or_default(), self.meaning.valid());
        (spec.missing, spec.aliases, spec.direction) = (missing, aliases, self.meaning.direction);
        spec.part = self.part;
        spec
    }

    fn levels(&self) -> [Vec<Level<'_>>; 2] {
        match &self.coding {
            Planned::Category { levels, .. } | Planned::Words(levels) => {
                [&levels.levels, &levels.prefixes]
                    .map(|levels| levels.iter().map(OwnedLevel::borrow).collect())
            }
            Planned::Numbers { .. } => Default::default(),
        }
    }

    fn spec<'a>(&'a self, [levels, prefixes]: &'a [Vec<Level<'a>>; 2]) -> ColumnSpec<'a> {
        let coding = match self.coding {
            Planned::Numbers { ref knots, range, fill, bins, ref heights } => {
                let numbers = encode::Numbers { knots, range, fill };
                match heights[..] {
                    _ if bins => Coding::Bins(numbers),
                    [] => Coding::Ramps(numbers),
                    _ => Coding::Curve(numbers, heights),
                }
            }
            Planned::Category { levels: Levels { pool, .. }, prefix_length, separator } => {
                let own =
                    Categories { levels, prefixes, prefix_length: prefix_length as u32, separator };
                pool.map_or(Coding::Category(own), |pool| Coding::Pooled(own, pool))
            }
            Planned::Words(_) => Coding::Words(levels),
        };
        ColumnSpec { name: &self.name, coding, missing_input: self.missing_input }
    }
}
