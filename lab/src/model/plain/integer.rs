//! The tables of a model in whole numbers, as plain C lays them out.

use nrbm_core::Pipeline;
use nrbm_core::encode::{Column, Flags, Value};
use nrbm_core::integer::{BENDS, Basis, CERTAIN, LINEAR, ONE, SOFTPLUS, Tables};
use serde::Serialize;

use super::encoder::{Kind, PlainColumn, PlainEncoder};

/// So many sums are made together. A Cortex-M has few registers to spare.
const LONGEST_STRIP: usize = 8;
/// The bits of a NaN, which no column takes quietly.
const NO_VALUE: u32 = u32::MAX;

#[derive(Serialize)]
struct IntegerColumn {
    /// Its inputs, and where its run of `keys` or of levels starts.
    inputs: usize,
    first: usize,
    /// The input whose weights are in the bias.
    usual: Option<usize>,
    is_averaged: usize,
    /// An input whose factor is 0 in every component, as the usual one's mostly is.
    unfilled: Option<usize>,
    /// The bits of a value that has no terms and no flags.
    quiet: u32,
}

#[derive(Serialize)]
pub(super) struct PlainIntegers {
    learner: &'static str,
    units: usize,
    components: usize,
    evidence: usize,
    /// The rest of the header, by the names of its fields.
    header: serde_json::Value,
    columns: Vec<IntegerColumn>,
    /// For each column of numbers: its range, its stand-in, any valid range, its knots and any heights.
    keys: Vec<i32>,
    sentinels: Vec<i32>,
    level_numbers: Vec<i32>,
    /// The most terms that a row, or a pass over its blanks, can have.
    terms: usize,
    strip: usize,
    /// These two are padded to whole strips.
    bias: Vec<i32>,
    rows: Vec<Vec<i16>>,
    score_weights: Vec<Vec<i32>>,
    intercepts: Vec<i32>,
    bends: Vec<u16>,
    unknown_rows: Vec<Vec<i16>>,
    fills: Vec<Vec<i16>>,
    /// Of each class but the first, or by each horizon.
    empty_chances: Vec<u32>,
    /// As far as the last horizon.
    pieces: Vec<[i32; 4]>,
    elapsed: Vec<(usize, i32)>,
}

/// A whole number that is in the same order as the float.
pub(crate) fn key(value: f32) -> i32 {
    value.abs().to_bits() as i32 * if value < 0.0 { -1 } else { 1 }
}

/// What the model gives for a row with nothing known, if it has a mixture.
fn empty_chances(pipeline: &Pipeline<'_>) -> Option<Vec<u32>> {
    if pipeline.mixture().is_none() {
        return Some(Vec::new());
    }
    let horizons = pipeline.hazards().map_or(&[][..], |own| own.horizons());
    let chances = crate::model::blanks::of_empty_row(pipeline, horizons).ok()?.0;
    Some(chances.iter().map(|own| (own * CERTAIN as f32) as u32).collect())
}

fn strip(lanes: usize) -> usize {
    lanes.div_ceil(lanes.div_ceil(LONGEST_STRIP))
}

fn width(lanes: usize) -> usize {
    lanes.next_multiple_of(strip(lanes))
}

fn widened<T: Copy + Default>(row: &[T]) -> Vec<T> {
    row.iter().copied().chain(std::iter::repeat(T::default())).take(width(row.len())).collect()
}

impl PlainIntegers {
    pub(super) fn of(pipeline: &Pipeline<'_>, plain: &PlainEncoder) -> Option<Self> {
        let (tables, encoder) = (pipeline.integers()?, pipeline.encoder());
        let own = tables.header;
        let elapsed = pipeline.hazards().map_or(Vec::new(), |hazards| {
            hazards.horizons().iter().map(|&time| Tables::elapsed(&hazards, time)).collect()
        });
        let used = elapsed.iter().map(|own| own.0 + 1).max().unwrap_or(0).min(tables.pieces.len());
        let keys = |numbers: &[f32]| numbers.iter().copied().map(key).collect();
        let mut all = Self {
            learner: match own.learner {
                LINEAR => "linear",
                SOFTPLUS => "softplus",
                _ => "logistic",
            },
            units: own.units as usize,
            components: own.components as usize,
            evidence: own.evidence as usize,
            header: serde_json::json!({
                "unit_shift": own.unit_shift, "evidence_shift": own.evidence_shift,
                "scale": own.scale, "scale_shift": own.scale_shift,
                "familiar": (own.familiar != i32::MIN).then_some(own.familiar),
                "is_empty_unfamiliar": own.is_empty_unfamiliar != 0,
                "passes": own.passes, "input_shift": own.input_shift, "full": own.full(),
            }),
            columns: Vec::new(),
            keys: Vec::new(),
            sentinels: keys(&plain.sentinels),
            level_numbers: keys(&plain.level_numbers),
            terms: 0,
            strip: strip(tables.bias.len()),
            bias: widened(tables.bias),
            rows: (0..encoder.inputs()).map(|input| widened(tables.row(input))).collect(),
            score_weights: (0..tables.intercepts.len())
                .map(|at| tables.weights_of(at).to_vec())
                .collect(),
            intercepts: tables.intercepts.to_vec(),
            bends: BENDS.to_vec(),
            unknown_rows: (0..encoder.columns())
                .map(|at| tables.unknown_row(at).to_vec())
                .collect(),
            fills: (0..encoder.inputs()).map(|input| tables.fills_of(input).to_vec()).collect(),
            empty_chances: empty_chances(pipeline)?,
            pieces: tables.pieces[..used].to_vec(),
            elapsed,
        };
        let mut averaged = 0;
        for (index, column) in encoder.each_column().enumerate() {
            let rule = pipeline.mixture().and_then(|mixture| mixture.rule(index));
            let is_averaged = rule.is_some_and(|rule| rule.is_averaged);
            averaged += if is_averaged { column.inputs().len() } else { 0 };
            all.add(&column, tables.basis(index, &column), (plain, index), is_averaged);
        }
        all.terms = all.terms.max(averaged);
        Some(all)
    }

    fn add(
        &mut self,
        column: &Column<'_>,
        basis: Basis,
        (plain, index): (&PlainEncoder, usize),
        is_averaged: bool,
    ) {
        let (own, span): (&PlainColumn, _) = (&plain.columns[index], Basis::span(column));
        let (usual, terms) = match basis {
            Basis::OneOf { usual } => (span.clone().nth(usual), 1),
            Basis::Ramps => (None, 2),
            Basis::Each => (None, span.len()),
        };
        self.terms += terms.min(span.len()) + usize::from(column.missing_input().is_some());
        let is_quiet = |&value: &Value<'_>| {
            let mut set = Vec::new();
            let flags = column.encode(value, |input, _| set.push(input));
            flags == Ok(Flags::NONE) && set.into_iter().eq(usual)
        };
        let (first, quiet) = if matches!(own.kind, Kind::Category | Kind::Numbered | Kind::Codes) {
            let level = (0..own.count).find(|&level| is_quiet(&Value::Level(level)));
            (own.first, level.map(|level| plain.level_value(index, level)))
        } else {
            let (first, knots) = (self.keys.len(), &plain.knots[own.first..][..own.count]);
            let valid = own.valid.iter().filter(|_| plain.has_valid_ranges);
            let numbers = own.range.iter().chain([&own.stand_in]).chain(valid).chain(knots);
            self.keys.extend(numbers.copied().map(key));
            self.keys
                .extend(column.heights().iter().map(|height| (height * ONE as f32).round() as i32));
            (first, Some(own.range[0]).filter(|&low| is_quiet(&Value::Number(low.into()))))
        };
        self.columns.push(IntegerColumn {
            inputs: column.inputs().len(),
            first,
            usual,
            is_averaged: is_averaged.into(),
            unfilled: column
                .inputs()
                .find(|&input| self.fills[input].iter().all(|&fill| fill == 0)),
            quiet: quiet.map_or(NO_VALUE, f32::to_bits),
        });
    }

    pub(super) fn largest_index(&self, plain: &PlainEncoder) -> usize {
        plain.largest_index().max(self.keys.len()).max(self.columns.len())
    }

    /// The units and components that it has.
    pub(super) fn counts(&self) -> [usize; 2] {
        [self.units, self.components]
    }

    /// With so many units, if it has any, and components. It mirrors `templates/c99/integer`.
    pub(super) fn bytes(
        &self,
        plain: &PlainEncoder,
        index_bytes: usize,
        [units, components]: [usize; 2],
    ) -> usize {
        let (scores, has_mixture) = (self.intercepts.len(), self.components > 0);
        let components = if has_mixture { components } else { 0 };
        let evidence = components * self.evidence / self.components.max(1);
        let (lanes, of_learner) = match self.learner {
            "linear" => (scores + evidence, 0),
            own => (
                units + evidence,
                4 * scores * (units + 1) + if own == "softplus" { size_of_val(&BENDS) } else { 0 },
            ),
        };
        let fields = 7 + 2 * usize::from(has_mixture) + plain.optional_indices();
        let indices =
            fields * self.columns.len() + plain.level_inputs.len() + plain.prefix_inputs.len();
        let words = self.columns.len()
            + self.keys.len()
            + self.sentinels.len()
            + self.level_numbers.len()
            + width(lanes)
            + self.empty_chances.len()
            + 4 * self.pieces.len()
            + 2 * self.elapsed.len();
        let halves = self.rows.len() * (width(lanes) + components) + self.columns.len() * evidence;
        index_bytes * indices + 4 * words + 2 * halves + of_learner
    }
}
