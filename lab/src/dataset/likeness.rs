//! Whether the rows that share a column's value are as alike as the visits of one patient.
//!
//! It compares trios of rows: two that share the value, and a stranger whose value is the next one
//! up. In each other column, the first row is nearer to its fellow or to the stranger. Under a
//! measurement or a ward, both are about as common. Under a patient's id, the fellow nearly always wins.

use super::by_key::RowsByKey;
use crate::guess::Profile;
use crate::table::{Column, Kind, Parsed, Table};

const MOST_TRIOS: usize = 512;
/// Fewer trios, or fewer wins in the label, could come by chance.
pub(super) const FEWEST_TRIOS: usize = 20;
const MOST_WITNESSES: usize = 24;
/// Rows are alike if fellows win at least this many times as often as strangers.
const WINS_PER_LOSS: usize = 2;
/// A label that a group all but fixes is enough by itself.
const LABEL_WINS_PER_LOSS: usize = 20;
/// The lead of the fellows, in standard errors, that chance does not give even among thousands of columns.
const LEAST_LEAD: f64 = 6.0;

/// A row, its fellow and a stranger.
pub(super) type Trio = [usize; 3];

/// Trios from all over a column.
pub(super) fn trios(table: &Table, index: usize) -> Vec<Trio> {
    let (column, parsed) = (&table.columns()[index], table.parse_column(index));
    let mut codes =
        Vec::from_iter((0..parsed.len()).filter(|&code| parsed[code] != Parsed::Missing));
    let number = |code: usize| parsed[code].value().unwrap_or_default();
    codes.sort_by(|&a, &b| number(a).total_cmp(&number(b)));
    let by_code =
        RowsByKey::new((0..table.rows()).map(|row| column.code(row) as usize), parsed.len());
    let groups = Vec::from_iter(
        codes.into_iter().map(|code| by_code.of(code)).filter(|rows| !rows.is_empty()),
    );

    // Fellows lie half a group apart, so that a group of several patients is not judged by neighbouring rows.
    let all = groups.iter().zip(groups.iter().cycle().skip(1)).flat_map(|(own, next)| {
        let half = own.len() / 2;
        (0..half).map(move |at| {
            [own[at], own[own.len() - half + at], next[at % next.len()]].map(|row| row as usize)
        })
    });
    let count: usize = groups.iter().map(|rows| rows.len() / 2).sum();
    all.step_by(count.div_ceil(MOST_TRIOS).max(1)).collect()
}

/// A column in which rows are compared. Levels that are not numbers only differ or agree.
struct Witness<'a> {
    index: usize,
    column: &'a Column,
    numbers: Vec<Option<f64>>,
}

impl Witness<'_> {
    fn distance(&self, one: usize, other: usize) -> f64 {
        let codes = [one, other].map(|row| self.column.code(row) as usize);
        match codes.map(|code| self.numbers.get(code).copied().flatten()) {
            _ if codes[0] == codes[1] => 0.0,
            [Some(one), Some(other)] => (one - other).abs(),
            _ => f64::INFINITY,
        }
    }
}

/// The columns and the label by which likeness is judged.
pub(super) struct Witnesses<'a> {
    columns: Vec<Witness<'a>>,
    classes: &'a [Option<u32>],
}

impl<'a> Witnesses<'a> {
    /// Evenly spaced ones among these `features`.
    pub(super) fn new(
        table: &'a Table,
        profiles: &[Profile],
        features: &[usize],
        classes: &'a [Option<u32>],
    ) -> Self {
        let witness = |&index: &usize| {
            let Profile { kind, notation, .. } = &profiles[index];
            let numbers = (*kind == Kind::Number)
                .then(|| table.level_numbers(index, notation, notation.parts()[0]));
            Witness { index, column: &table.columns()[index], numbers: numbers.unwrap_or_default() }
        };
        let step = features.len().div_ceil(MOST_WITNESSES).max(1);
        Self { columns: features.iter().step_by(step).map(witness).collect(), classes }
    }

    /// Whether the fellows that this column makes are far more alike than chance allows.
    /// With `label_suffices`, it is enough that they share their label.
    pub(super) fn are_alike(&self, judged: usize, trios: &[Trio], label_suffices: bool) -> bool {
        let (mut all, mut label) = ([0; 2], [0; 2]);
        let others = || self.columns.iter().filter(|witness| witness.index != judged);
        let score = |tally: &mut [usize; 2], fellow: f64, stranger: f64| {
            tally[0] += usize::from(fellow < stranger);
            tally[1] += usize::from(fellow > stranger);
        };
        // A copy of a row agrees with it in every column, and so shows nothing of this one.
        let differs =
            |&&[row, fellow, _]: &&Trio| others().any(|own| own.distance(row, fellow) > 0.0);
        let mut compared = 0;
        for &[row, fellow, stranger] in trios.iter().filter(differs) {
            others().for_each(|own| {
                score(&mut all, own.distance(row, fellow), own.distance(row, stranger))
            });
            if let [Some(Some(own)), Some(Some(near)), Some(Some(far))] =
                [row, fellow, stranger].map(|row| self.classes.get(row))
            {
                score(&mut label, f64::from(own != near), f64::from(own != far));
            }
            compared += 1;
        }
        let [wins, losses] = [all[0] + label[0], all[1] + label[1]];
        let lead = (wins as f64 - losses as f64) / ((wins + losses) as f64).sqrt();
        let fixes_label = label[0] >= FEWEST_TRIOS.max(LABEL_WINS_PER_LOSS * label[1]);
        compared >= FEWEST_TRIOS && wins >= WINS_PER_LOSS * losses && lead >= LEAST_LEAD
            || fixes_label && label_suffices
    }
}
