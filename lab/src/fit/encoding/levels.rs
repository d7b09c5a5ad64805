//! Which categories and codes get an input.

use std::collections::BTreeMap;
use std::ops::RangeFrom;

use nrbm_core::encode::{Column, Level, narrow};

use crate::base::{LEAST_PATIENTS, Support};
use crate::fit::Encoding;
use crate::guess::Profile;
use crate::table::spellings::{Spellings, order};
use crate::table::{Kind, Parsed};

/// The most inputs that one column's levels, or its prefixes, take. The first limit is the usual
/// one. The second applies if the first would leave too many rows in the pool of rare levels.
pub(in crate::fit) const MOST_LEVELS: [usize; 2] = [1000, 10_000];
/// The pool of rare levels should hold at most one row in this many.
const ROWS_PER_POOLED: usize = 4;
/// Even to keep the pool small, a level gets no input of its own with fewer rows than this.
const FEWEST_ROWS: usize = 5;

/// A level that owns its name.
pub(super) struct OwnedLevel {
    name: String,
    number: Option<f32>,
    input: Option<u32>,
}

impl OwnedLevel {
    pub(super) fn word(name: String, input: Option<u32>) -> Self {
        Self { name, number: None, input }
    }

    pub(super) fn borrow(&self) -> Level<'_> {
        Level { name: &self.name, number: self.number, input: self.input }
    }
}

/// A cell as the encoder is given it. A name in a model cannot hold a zero byte.
pub(super) fn usable(cell: &str) -> bool {
    !cell.is_empty() && !cell.contains('\0')
}

/// The rows and patients that have a cell, or a level.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub(super) rows: usize,
    pub(super) patients: Support,
}

impl Count {
    fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.patients.merge(&other.patients);
    }
}

/// The count of each name, and the number that it stands for, if any.
type Counts = BTreeMap<String, (Option<f32>, Count)>;

/// What a column's inputs stand for.
#[derive(Default)]
pub(super) struct Levels {
    pub(super) levels: Vec<OwnedLevel>,
    pub(super) prefixes: Vec<OwnedLevel>,
    /// The input of the rare levels, and of any that the model does not know.
    pub(super) pool: Option<u32>,
}

/// The patients that a level or word needs, to be named in a model.
pub(super) fn least_patients(column: &crate::table::Column, encoding: &Encoding) -> usize {
    if column.meaning.is_kept {
        1
    } else {
        encoding.min_count.map_or(LEAST_PATIENTS, |asked| asked.min(LEAST_PATIENTS))
    }
}

/// The levels of a column of so many rows, given each distinct cell and its count.
pub(super) fn fit<'a>(
    cells: impl Iterator<Item = (&'a str, Parsed, Count)>,
    (column, profile): (&crate::table::Column, &Profile),
    encoding: &Encoding,
    rows: usize,
) -> Levels {
    let add = |counts: &mut Counts, name: &str, number, count: &Count| {
        counts.entry(name.to_owned()).or_insert((number, Count::default())).1.merge(count)
    };
    let (mut levels, mut prefixes) = (Counts::new(), Counts::new());
    for (cell, parsed, count) in cells {
        match parsed.level_number().filter(|_| profile.numeric_levels).map(narrow) {
            Some(number) => add(&mut levels, &number.to_string(), Some(number), &count),
            None => {
                let codes = cell
                    .split(|character| Some(character) == profile.separator)
                    .map(str::trim_ascii);
                codes
                    .filter(|code| usable(code))
                    .for_each(|code| add(&mut levels, code, None, &count));
            }
        }
    }
    let levels = merged(levels, column.is_exact() || profile.numeric_levels);
    if let Some(length) = encoding.code_prefix.filter(|_| profile.kind == Kind::Codes) {
        levels.iter().for_each(|(code, (_, count))| {
            add(&mut prefixes, Column::prefix_of(code, length), None, count)
        });
    }

    let (patients, mut inputs) = (least_patients(column, encoding), 0..);
    let [(mut levels, rare), (prefixes, _)] =
        [levels, merged(prefixes, column.is_exact())].map(|counts| {
            assign(&counts, least_rows(&counts, encoding.min_count, rows), patients, &mut inputs)
        });
    // The weight of a pool of two patients would tell their outcomes.
    let pool = (rare.count() >= patients).then_some(inputs.start);
    levels.iter_mut().for_each(|level| level.input = level.input.or(pool));
    Levels { levels, prefixes, pool }
}

/// One name for all the spellings of a value.
fn merged(counts: Counts, exact: bool) -> Counts {
    let texts: Vec<(&str, usize)> =
        counts.iter().map(|(name, (_, count))| (&**name, count.rows)).collect();
    let (spellings, mut merged) = (Spellings::of(&texts, exact), Counts::new());
    for (at, (number, count)) in counts.values().enumerate() {
        merged
            .entry(texts[spellings.name(at)].0.to_owned())
            .or_insert((*number, Count::default()))
            .1
            .merge(count);
    }
    merged
}

/// The rows that a level needs for an input of its own. Where the usual number would pool much of
/// the column, as with thousands of equally common codes, it is lowered.
fn least_rows(counts: &Counts, asked: Option<usize>, rows: usize) -> usize {
    let mut sizes: Vec<usize> = counts.values().map(|(_, count)| count.rows).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let within = |most: usize, least: usize| {
        sizes.get(most).map_or(least, |&first_left_out| least.max(first_left_out + 1))
    };
    let usual = within(MOST_LEVELS[0], asked.unwrap_or((rows.isqrt() / 8).max(2)));
    let pooled: usize = sizes.iter().filter(|&&size| size < usual).sum();
    if pooled * ROWS_PER_POOLED <= sizes.iter().sum() {
        return usual;
    }
    within(MOST_LEVELS[1], asked.unwrap_or(FEWEST_ROWS.min(usual)))
}

/// The levels that have enough `patients` to be named. Those that also have enough `rows` take one of
/// the `inputs` each. It returns the patients of all the others too.
fn assign(
    counts: &Counts,
    rows: usize,
    patients: usize,
    inputs: &mut RangeFrom<u32>,
) -> (Vec<OwnedLevel>, Support) {
    let (names, counts): (Vec<&str>, Vec<_>) =
        counts.iter().map(|(name, count)| (&**name, count)).unzip();
    let (mut levels, mut rare) = (Vec::new(), Support::default());
    for at in order(&names) {
        let (number, count) = counts[at];
        let is_named = count.patients.count() >= patients;
        let input = (is_named && count.rows >= rows).then(|| inputs.next()).flatten();
        if input.is_none() {
            rare.merge(&count.patients);
        }
        levels.extend(is_named.then(|| OwnedLevel { name: names[at].to_owned(), number, input }));
    }
    levels.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    (levels, rare)
}
