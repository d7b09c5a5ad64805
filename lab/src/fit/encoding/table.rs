//! Fitting the encoder of a table, column by column.

use nrbm_core::encode::narrow;

use super::levels::{self, Count, Levels, OwnedLevel};
use super::plan::{Plan, Planned, pack};
use super::{Fitted, Preference, cuts, label_cuts};
use crate::base::{Extent, Matrix, Result, input, quote, shareable_range, usage};
use crate::dataset::{Dataset, FileCell};
use crate::fit::{Encoding, Numbers};
use crate::guess::Profile;
use crate::table::{Kind, Meaning, Notation, Parsed, Table};
use crate::text::{Cutting, StopWords, vocabulary};

pub(in crate::fit) const DEFAULT_WORDS: usize = 1000;
/// The straight pieces that a curve of ranks is drawn with.
const RANK_PARTS: usize = 12;
pub(in crate::fit) const DEFAULT_BINS: usize = 4;
/// Ramps are thinned so that a row has about this many at most, and a table this many in all.
const RAMPS_IN_A_ROW: usize = 2048;
const RAMPS_IN_A_TABLE: usize = 40_000_000;

/// With fewer rows, cuts chosen by the label would flatter the inner folds, which share them.
const LABEL_CUT_ROWS: usize = 500;

/// The ramps that each of so many `columns` gets, if a row may have `most`, and whether that leaves
/// room for cuts by the label.
pub(in crate::fit) fn usual_ramps(rows: usize, columns: usize, most: usize) -> (usize, bool) {
    let affordable = (RAMPS_IN_A_ROW.min(most) / columns.max(1)).max(2);
    ((rows.isqrt() / 8).clamp(3, 32).min(affordable), affordable >= 4)
}

/// How the numbers of one table are encoded.
#[derive(Clone, Copy)]
struct NumberRule<'a> {
    numbers: Numbers,
    /// Whether `numbers` must be followed exactly. If not, a skewed column is ranked in place of
    /// being scaled.
    is_asked: bool,
    parts: usize,
    labels: Option<&'a [u32]>,
    /// Whether a label may choose the cuts of ramps.
    can_cut: bool,
    /// Each training row's patient.
    patients: &'a [u32],
}

impl<'a> NumberRule<'a> {
    fn new(
        encoding: &Encoding,
        preference: Preference<'a>,
        patients: &'a [u32],
        columns: usize,
    ) -> Self {
        let rows = patients.len();
        let numbers = encoding.numbers.unwrap_or(preference.numbers);
        let (ramps, has_room) = usual_ramps(rows, columns, RAMPS_IN_A_TABLE / rows);
        let usual = if numbers == Numbers::Bins { DEFAULT_BINS } else { ramps };
        Self {
            numbers,
            is_asked: encoding.numbers.is_some() || preference.knots == Some(1),
            parts: encoding.knots.or(preference.knots).unwrap_or(usual),
            labels: preference.labels,
            can_cut: has_room && rows >= LABEL_CUT_ROWS,
            patients,
        }
    }

    /// The cuts that the label asks for in each column of training values.
    fn label_cuts(self, columns: &[Vec<f32>]) -> Vec<Vec<f32>> {
        let labels = self.labels.filter(|_| self.can_cut && self.numbers == Numbers::Ramps);
        labels.map_or_else(
            || vec![Vec::new(); columns.len()],
            |labels| label_cuts::find(columns, labels),
        )
    }

    /// `values` has each training row's value, or NaN. There is no plan if they say nothing.
    /// If they are a sample, the plan also covers the extent of the `file`.
    fn plan(
        self,
        name: &str,
        mut values: Vec<f32>,
        label_cuts: Vec<f32>,
        file: Option<Extent>,
    ) -> Option<Plan> {
        values.extend(
            file.and_then(Extent::ends).into_iter().flatten().map(|end| narrow(end.into())),
        );
        let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
        sorted.sort_unstable_by(f32::total_cmp);
        let (fill, missing_input) = (*sorted.get(sorted.len() / 2)?, sorted.len() < values.len());
        // The file's extremes belong to no known patient.
        let patients = self.patients.iter().copied().chain(std::iter::repeat(u32::MAX));
        let range = shareable_range(values.iter().copied().zip(patients), fill);
        let (unsorted, values) = (values, sorted);
        let is_blended = self.numbers == Numbers::Ranks && !self.is_asked;
        let is_ranked = self.numbers == Numbers::Ranks
            || self.numbers == Numbers::Scaled && !self.is_asked && cuts::is_skewed(&values);
        let mut knots = match self.numbers {
            Numbers::Ramps => {
                [cuts::quantiles(&values, self.parts), cuts::fences(&values), label_cuts].concat()
            }
            Numbers::Bins => cuts::bin_cuts(&values, self.parts),
            Numbers::Scaled if !is_ranked => vec![values[0], values[values.len() - 1]],
            Numbers::Ranks if is_blended => {
                [cuts::quantiles(&values, RANK_PARTS), cuts::fences(&values)].concat()
            }
            Numbers::Scaled | Numbers::Ranks => cuts::quantiles(&values, RANK_PARTS),
        };
        knots.sort_unstable_by(f32::total_cmp);
        knots.dedup();
        let mut heights = if is_ranked { cuts::mid_ranks(&values, &knots) } else { Vec::new() };
        let bins = self.numbers == Numbers::Bins;
        if let (false, [first, .., last]) = (bins, &mut knots[..]) {
            [*first, *last] = [range[0].min(*first), range[1].max(*last)];
        }
        if is_blended && knots.len() > 1 {
            heights = super::curves::heights(&unsorted, &values, &knots, self.labels);
        }
        let coding = Planned::Numbers { heights, knots, range, fill, bins };
        (range[0] < range[1] || missing_input).then(|| Plan::new(name, coding, missing_input))
    }
}

pub(super) fn fit(
    data: &Dataset,
    table: &Table,
    rows: &[u32],
    encoding: &Encoding,
    preference: Preference<'_>,
) -> Result<Fitted> {
    if let Some(column) = data.text_column() {
        return pack(
            &[plan_words(data, &table.columns()[column], rows, encoding, preference.by_column)?],
            &[],
        );
    }
    let profiles = data.profile(rows)?;
    check_directions(data, table, &profiles)?;
    let features = || {
        profiles
            .iter()
            .enumerate()
            .filter(|&(index, profile)| profile.kind.is_feature() && !data.is_reserved(index))
    };
    let mut values: Vec<Vec<f32>> = Vec::new();
    for (index, Profile { notation, .. }) in
        features().filter(|(_, profile)| profile.kind == Kind::Number)
    {
        table.check_decimal_mark(index)?;
        let numbers = |&part: &u32| {
            table
                .numbers(index, notation, part, rows)
                .map(|number| number.map_or(f32::NAN, narrow))
                .collect()
        };
        values.extend(notation.parts().iter().map(numbers));
    }
    let patients = data.patients_of(rows);
    let rule = NumberRule::new(encoding, preference, &patients, values.len());
    let mut numeric = rule.label_cuts(&values).into_iter().zip(values);

    let mut plans = Vec::new();
    for (index, profile) in features() {
        let (column, Notation { unit, is_pair, missing, .. }) =
            (&table.columns()[index], &profile.notation);
        if profile.kind == Kind::Number {
            // The extremes of a whole file are those of its bare numbers, valid or not.
            let is_bare = unit.is_empty()
                && !is_pair
                && column.meaning.missing.is_empty()
                && missing.is_empty();
            let file = data.file_extents().map(|extents| extents[index]).filter(|file| {
                is_bare
                    && column.meaning.allows(file.low.into())
                    && column.meaning.allows(file.high.into())
            });
            for (&part, (cuts, values)) in profile.notation.parts().iter().zip(&mut numeric) {
                plans.extend(
                    rule.plan(column.name(), values, cuts, file)
                        .map(|plan| plan.reading(table, column, &profile.notation, part)),
                );
            }
            continue;
        }
        let parsed = table.parse_column(index);
        let mut counts = vec![Count::default(); column.distinct()];
        for (&row, &patient) in rows.iter().zip(&patients) {
            let count = &mut counts[column.code(row as usize) as usize];
            count.rows += 1;
            count.patients.add(patient);
        }
        let cells = column
            .levels()
            .zip(parsed)
            .zip(counts)
            .map(|((cell, parsed), count)| (cell, parsed, count));
        let (mut cells, mut total) =
            (Vec::from_iter(cells.filter(|cell| cell.2.rows > 0)), rows.len());
        if let Some(file) = data.file_cells.get()
            && let Some(all) = file.columns.get(&index)
        {
            let count = |&FileCell { rows, patients, .. }| Count { rows, patients };
            (cells, total) = (
                all.iter().map(|cell| (&*cell.text, cell.parsed, count(cell))).collect(),
                file.rows,
            );
        }
        let has_blanks = profile.missing > 0 || cells.iter().any(|cell| cell.1 == Parsed::Missing);
        let present = cells.into_iter().filter(|cell| cell.1 != Parsed::Missing);
        let levels = levels::fit(present, (column, profile), encoding, total);
        if levels.levels.is_empty() && levels.prefixes.is_empty() {
            continue;
        }
        let coding = Planned::Category {
            levels,
            prefix_length: encoding.code_prefix.unwrap_or(0),
            separator: profile.separator,
        };
        plans.push(Plan::new(column.name(), coding, has_blanks).reading(
            table,
            column,
            &Notation::default(),
            0,
        ));
    }
    pack(
        &plans,
        &table
            .missing_tokens()
            .iter()
            .map(String::as_str)
            .filter(|token| levels::usable(token))
            .collect::<Vec<_>>(),
    )
}

/// Only a feature that is a number can have a direction.
fn check_directions(data: &Dataset, table: &Table, profiles: &[Profile]) -> Result<()> {
    for (index, (column, profile)) in table.columns().iter().zip(profiles).enumerate() {
        let Meaning { kind, direction: Some(_), .. } = column.meaning else { continue };
        let name = quote(column.name());
        if data.is_reserved(index) {
            return Err(usage!(
                "{} has a direction, but is not a feature; leave the direction out",
                name
            ));
        }
        let has_words = || table.parse_column(index).into_iter().any(|cell| cell == Parsed::Text);
        let is_category = match kind {
            Some(Kind::Category | Kind::Codes) => true,
            None | Some(Kind::Number) => profile.kind != Kind::Number && has_words(),
            _ => false,
        };
        if is_category {
            return Err(usage!(
                "{} has a direction, but holds categories, which have no order; write them as numbers in their order, or leave the direction out",
                name
            ));
        }
    }
    Ok(())
}

/// Treats each column of a matrix as a table's column of numbers.
pub(super) fn fit_matrix(
    matrix: &Matrix,
    (rows, patients): (&[u32], &[u32]),
    encoding: &Encoding,
    preference: Preference<'_>,
    file: Option<&[Extent]>,
) -> Result<Fitted> {
    if matrix.is_sparse() && matrix.columns.saturating_mul(rows.len()) > RAMPS_IN_A_TABLE {
        return Err(usage!("[numbers] would make this sparse matrix dense; use [scale]"));
    }
    let mut columns = vec![vec![0.0; rows.len()]; matrix.columns];
    for (position, &row) in rows.iter().enumerate() {
        matrix.for_each_stored(row as usize, |column, value| {
            columns[column][position] = narrow(value.into())
        });
    }
    let rule = NumberRule::new(encoding, preference, patients, matrix.columns);
    let plan = |(index, (cuts, values)): (usize, (Vec<f32>, Vec<f32>))| {
        let name = matrix
            .names
            .as_ref()
            .map_or_else(|| (index + 1).to_string(), |names| names[index].clone());
        let only = if values[0].is_nan() { 0.0 } else { values[0] };
        // Columns are matched by position, so a constant one stays, with no inputs.
        let constant = Planned::Numbers {
            knots: vec![],
            range: [only; 2],
            fill: only,
            bins: false,
            heights: vec![],
        };
        rule.plan(&name, values, cuts, file.map(|extents| extents[index]))
            .unwrap_or(Plan::new(&name, constant, false))
    };
    pack(
        &rule
            .label_cuts(&columns)
            .into_iter()
            .zip(columns)
            .enumerate()
            .map(plan)
            .collect::<Vec<_>>(),
        &[],
    )
}

fn plan_words(
    data: &Dataset,
    column: &crate::table::Column,
    rows: &[u32],
    encoding: &Encoding,
    classifies: bool,
) -> Result<Plan> {
    let stop_words = encoding.stop_words.clone().unwrap_or_else(StopWords::english);
    let documents = rows.iter().map(|&row| column.text(row as usize));
    let cutting = Cutting::choose(documents.clone(), classifies);
    let (patients, least) = (data.patients_of(rows), levels::least_patients(column, encoding));
    let most = encoding.words.unwrap_or(DEFAULT_WORDS);
    let mut words = vocabulary(documents.zip(patients), (most, least), &stop_words, cutting);
    if words.is_empty() {
        let error = input!(
            "it holds no word, besides stop words, that {} documents or patients share; [min_count 1] lets a model store rarer words",
            least
        );
        return Err(error.at_column(quote(column.name())));
    }
    words.sort_unstable();
    let rules = cutting.levels().map(|rule| (rule.to_owned(), None));
    let mut words: Vec<_> = words.into_iter().zip((0..).map(Some)).chain(rules).collect();
    words.sort_unstable();
    let levels = words.into_iter().map(|(word, input)| OwnedLevel::word(word, input)).collect();
    Ok(Plan::new(column.name(), Planned::Words(Levels { levels, ..Levels::default() }), false))
}
