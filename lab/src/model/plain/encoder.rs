//! The encoder's tables in plain C. A table has a field only if some column needs it.

use crate::base::input;
use nrbm_core::encode::{Column, ColumnKind, Encoder, Scaling, Value, narrow};
use serde::Serialize;

use super::layout::FLOAT;
use crate::base::Result;
use crate::model::inputs::columns;

/// Below this, a float holds every whole number.
const EXACT: f32 = (1 << f32::MANTISSA_DIGITS) as f32;

/// How plain C reads a column's float.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(crate) enum Kind {
    Ramps,
    Bins,
    Curve,
    /// Whether a number is above zero.
    Presence,
    /// A number, as `x / (x + half)`.
    Saturating,
    /// The position of a level.
    Category,
    /// A category that the data coded as numbers. Were it given by position, a caller who passed
    /// the code itself would get another level's answer.
    Numbered,
    /// The position of one level among several codes or words.
    Codes,
}

#[derive(Serialize)]
pub(crate) struct PlainColumn {
    pub(crate) kind: Kind,
    pub(super) range: [f32; 2],
    pub(super) stand_in: f32,
    pub(super) valid: [f32; 2],
    first_input: usize,
    missing_input: Option<usize>,
    pool_input: Option<usize>,
    /// Its run of knots, or of levels.
    pub(super) first: usize,
    pub(super) count: usize,
    prefixes: usize,
    /// Its run of numbers that mean "no value".
    first_sentinel: usize,
    sentinels: usize,
}

#[derive(Default, Serialize)]
pub(crate) struct PlainEncoder {
    inputs: usize,
    pub(crate) columns: Vec<PlainColumn>,
    /// A curve's heights follow its knots.
    pub(super) knots: Vec<f32>,
    pub(super) sentinels: Vec<f32>,
    /// For each level, then each prefix, of each column.
    pub(super) level_inputs: Vec<Option<usize>>,
    /// The rest are parallel to `level_inputs`, or empty.
    pub(super) prefix_inputs: Vec<Option<usize>>,
    pub(super) level_numbers: Vec<f32>,
    pub(super) has_valid_ranges: bool,
    has_pools: bool,
}

impl PlainEncoder {
    pub(super) fn of(encoder: &Encoder<'_>) -> Result<Self> {
        if encoder.scaling() == Some(Scaling::Counts) {
            return Err(input!(
                "plain C cannot correct counts for their depth; export for the library; or train with [scale saturating]"
            ));
        }
        let mut plain = Self { inputs: encoder.inputs(), ..Self::default() };
        for column in columns(encoder) {
            plain.add(&column, encoder.scaling())?;
        }
        if columns(encoder).all(|column| column.prefixes().is_empty()) {
            plain.prefix_inputs.clear();
        }
        if plain.columns.iter().all(|column| column.kind != Kind::Numbered) {
            plain.level_numbers.clear();
        }
        Ok(plain)
    }

    fn add(&mut self, column: &Column<'_>, scaling: Option<Scaling>) -> Result<()> {
        let (meaning, numbers, largest) =
            (column.meaning(), level_numbers(column), narrow(f64::MAX));
        let kind = match column.kind() {
            ColumnKind::Bins => Kind::Bins,
            ColumnKind::Curve => Kind::Curve,
            ColumnKind::Category | ColumnKind::Words if column.separator().is_some() => Kind::Codes,
            ColumnKind::Category if numbers.is_some() => Kind::Numbered,
            ColumnKind::Category => Kind::Category,
            _ if scaling == Some(Scaling::Presence) && column.range().is_some() => Kind::Presence,
            _ if scaling == Some(Scaling::Saturating) && column.range().is_some() => {
                Kind::Saturating
            }
            _ => Kind::Ramps,
        };
        let has_levels = matches!(kind, Kind::Category | Kind::Numbered | Kind::Codes);
        let range = match kind {
            _ if has_levels => [0.0; 2],
            Kind::Presence | Kind::Saturating => {
                let own = column.range().unwrap_or_default();
                [own[0], scaling.map_or(largest, |scaling| scaling.highest(own).min(largest))]
            }
            _ => column.range().unwrap_or([-largest, largest]),
        };
        let valid = meaning.valid().map(|end| narrow(end.into()));
        self.has_valid_ranges |= !has_levels && valid != [-largest, largest];

        self.has_pools |= column.pool_input().is_some();
        let first_sentinel = self.sentinels.len();
        if !matches!(kind, Kind::Category | Kind::Codes) {
            self.sentinels
                .extend(meaning.missing_numbers().iter().filter(|number| !number.is_nan()));
        }
        let (first, count) = if has_levels {
            (self.add_levels(column, numbers)?, column.levels().len())
        } else {
            // A column of a matrix is one ramp across its range.
            let is_ramp = scaling.is_some() && kind == Kind::Ramps && !column.inputs().is_empty();
            let ends = column.range().unwrap_or(range);
            let has_ends = (is_ramp || kind == Kind::Saturating) && ends[0] < ends[1];
            let knots = if has_ends { &ends } else { column.knots() };
            let first = self.knots.len();
            self.knots.extend(knots.iter().chain(column.heights()));
            (first, knots.len())
        };
        self.columns.push(PlainColumn {
            kind,
            range,
            stand_in: column.stand_in().unwrap_or(range[0]),
            valid,
            first_input: column.inputs().start,
            missing_input: column.missing_input(),
            pool_input: column.pool_input(),
            first,
            count,
            prefixes: column.prefixes().len(),
            first_sentinel,
            sentinels: self.sentinels.len() - first_sentinel,
        });
        Ok(())
    }

    /// Returns where they start.
    fn add_levels(&mut self, column: &Column<'_>, numbers: Option<Vec<f32>>) -> Result<usize> {
        let (first, levels) = (self.level_inputs.len(), column.levels().len());
        for level in 0..levels + column.prefixes().len() {
            let (own, mut prefix) = (column.level_input(level), None);
            if level < levels {
                column.encode(Value::Level(level), |input, _| {
                    prefix = Some(input).filter(|_| Some(input) != own).or(prefix);
                })?;
            }
            self.level_inputs.push(own);
            self.prefix_inputs.push(prefix);
        }
        self.level_numbers.extend(numbers.unwrap_or_default());
        self.level_numbers.resize(self.level_inputs.len(), 0.0);
        Ok(first)
    }

    /// The float by which a caller gives a level.
    pub(crate) fn level_value(&self, column: usize, level: usize) -> f32 {
        match &self.columns[column] {
            PlainColumn { kind: Kind::Numbered, first, .. } => self.level_numbers[first + level],
            _ => level as f32,
        }
    }

    pub(super) fn largest_index(&self) -> usize {
        self.inputs.max(self.knots.len()).max(self.level_inputs.len()).max(self.sentinels.len())
    }

    /// The fields of `column_t` that only some models have.
    pub(super) fn optional_indices(&self) -> usize {
        usize::from(self.has_pools)
            + usize::from(!self.prefix_inputs.is_empty())
            + 2 * usize::from(!self.sentinels.is_empty())
    }

    /// It mirrors `column_t` in `templates/c99/encoder.c`.
    pub(super) fn bytes(&self, index_bytes: usize) -> usize {
        let floats = 3 + 2 * usize::from(self.has_valid_ranges);
        let indices = 5 + self.optional_indices();
        let column = (FLOAT * floats + index_bytes * indices).next_multiple_of(FLOAT);
        column * self.columns.len()
            + FLOAT * (self.knots.len() + self.sentinels.len() + self.level_numbers.len())
            + index_bytes * (self.level_inputs.len() + self.prefix_inputs.len())
    }
}

/// The number of each level, if every one is a number that finds that level and no other.
fn level_numbers(column: &Column<'_>) -> Option<Vec<f32>> {
    let numbers = column.levels().iter().map(|name| name.parse().ok().map(narrow));
    let numbers: Vec<f32> = numbers.collect::<Option<_>>()?;
    let mut sorted = numbers.clone();
    sorted.sort_by(f32::total_cmp);
    let are_exact = sorted.is_sorted_by(|a, b| a < b) && sorted.iter().all(|one| one.abs() < EXACT);
    (are_exact && column.has_numeric_levels()).then_some(numbers)
}
