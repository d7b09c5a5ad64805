//! Which categories and codes get an input.

use std::collections::BTreeMap;

use nrbm_core::encode::{Column, Level, narrow};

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

/// The rows of each name, and the number that it stands for, if any.
type Counts = BTreeMap<String, (Option<f32>, usize)>;

/// The levels and the prefixes of a column of so many rows, given each distinct cell and its count.
pub(super) fn fit<'a>(
    cells: impl Iterator<Item = (&'a str, Parsed, usize)>,
    profile: &Profile,
    exact: bool,
    encoding: &Encoding,
    rows: usize,
) -> [Vec<OwnedLevel>; 2] {
    let add = |counts: &mut Counts, name: &str, number, rows| {
        counts.entry(name.to_owned()).or_insert((number, 0)).1 += rows
    };
    let (mut levels, mut prefixes) = (Counts::new(), Counts::new());
    for (cell, parsed, rows) in cells {
        match parsed.level_number().filter(|_| profile.numeric_levels).map(narrow) {
            Some(number) => add(&mut levels, &number.to_string(), Some(number), rows),
            None => {
                let codes = cell
                    .split(|character| Some(character) == profile.separator)
                    .map(str::trim_ascii);
                codes
                    .filter(|code| usable(code))
                    .for_each(|code| add(&mut levels, code, None, rows));
            }
        }
    }
    let levels = merged(levels, exact || profile.numeric_levels);
    if let Some(length) = encoding.code_prefix.filter(|_| profile.kind == Kind::Codes) {
        levels.iter().for_each(|(code, &(_, rows))| {
            add(&mut prefixes, Column::prefix_of(code, length), None, rows)
        });
    }
    let mut inputs = 0;
    [(levels, true), (merged(prefixes, exact), false)].map(|(counts, pool)| {
        let least = least_rows(&counts, encoding.min_count, rows);
        assign(counts, least, pool, &mut inputs)
    })
}

/// One name for all the spellings of a value.
fn merged(counts: Counts, exact: bool) -> Counts {
    let texts: Vec<(&str, usize)> =
        counts.iter().map(|(name, &(_, rows))| (&**name, rows)).collect();
    let (spellings, mut merged) = (Spellings::of(&texts, exact), Counts::new());
    for (at, &(number, rows)) in counts.values().enumerate() {
        merged.entry(texts[spellings.name(at)].0.to_owned()).or_insert((number, 0)).1 += rows;
    }
    merged
}

/// The rows that a level needs for an input of its own. Where the usual number would pool much of
/// the column, as with thousands of equally common codes, it is lowered.
fn least_rows(counts: &Counts, asked: Option<usize>, rows: usize) -> usize {
    let mut sizes: Vec<usize> = counts.values().map(|&(_, rows)| rows).collect();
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

/// Gives levels with `least` rows an input each, counting on from `inputs`. If `pool`, the rest share one more.
fn assign(counts: Counts, least: usize, pool: bool, inputs: &mut u32) -> Vec<OwnedLevel> {
    let mut levels: Vec<OwnedLevel> = counts
        .iter()
        .map(|(name, &(number, _))| OwnedLevel { name: name.clone(), number, input: None })
        .collect();
    let (names, sizes): (Vec<&str>, Vec<usize>) =
        counts.iter().map(|(name, &(_, rows))| (&**name, rows)).unzip();
    let (common, rare): (Vec<usize>, Vec<usize>) =
        order(&names).into_iter().partition(|&at| sizes[at] >= least);
    for at in common {
        levels[at].input = Some(std::mem::replace(inputs, *inputs + 1));
    }
    if pool && !rare.is_empty() {
        rare.into_iter().for_each(|at| levels[at].input = Some(*inputs));
        *inputs += 1;
    }
    levels
}
