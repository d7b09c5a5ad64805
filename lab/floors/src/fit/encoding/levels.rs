//! Which categories and codes get an input.

use std::collections::BTreeMap;

use nrbm_core::encode::{Column, Level, narrow};

use crate::data::guess::Profile;
use crate::data::table::{Kind, Parsed};

/// The most inputs that one column's levels, or its prefixes, take.
const MOST_LEVELS: usize = 1000;

/// A level that owns its name.
pub(super) struct OwnedLevel {
    name: String,
    number: Option<f32>,
    input: Option<u32>,
}

impl OwnedLevel {
    pub(super) fn word(name: String, input: u32) -> Self {
        Self { name, number: None, input: Some(input) }
    }

    pub(super) fn borrow(&self) -> Level<'_> {
        Level { name: &self.name, number: self.number, input: self.input }
    }
}

/// A cell as the encoder is given it. A name in a model cannot hold a zero byte.
pub(super) fn usable(cell: &str) -> bool {
    !cell.is_empty() && !cell.contains('\0')
}

/// The levels and the prefixes of a column, given each distinct cell and its count of rows.
pub(super) fn fit<'a>(
    cells: impl Iterator<Item = (&'a str, Parsed, usize)>,
    profile: &Profile,
    min_count: usize,
    prefix_length: Option<usize>,
) -> [Vec<OwnedLevel>; 2] {
    let (mut levels, mut prefixes) = (BTreeMap::new(), BTreeMap::new());
    let add = |counts: &mut BTreeMap<String, (Option<f32>, usize)>, name: &str, number, rows| {
        counts.entry(name.to_owned()).or_insert((number, 0)).1 += rows
    };
    for (cell, parsed, rows) in cells {
        match (profile.kind, parsed.level_number()) {
            (_, Some(number)) if profile.numeric_levels => {
                add(&mut levels, &narrow(number).to_string(), Some(narrow(number)), rows)
            }
            (Kind::Codes, _) => {
                for code in cell
                    .split(|character| Some(character) == profile.separator)
                    .map(str::trim_ascii)
                    .filter(|code| usable(code))
                {
                    add(&mut levels, code, None, rows);
                    prefix_length.inspect(|&length| {
                        add(&mut prefixes, Column::prefix_of(code, length), None, rows)
                    });
                }
            }
            _ if usable(cell) => add(&mut levels, cell, None, rows),
            _ => {}
        }
    }
    let mut inputs = 0;
    [assign(levels, min_count, true, &mut inputs), assign(prefixes, min_count, false, &mut inputs)]
}

/// Gives the common levels an input each, counting on from `inputs`. If `pool`, the rest share one more.
fn assign(
    counts: BTreeMap<String, (Option<f32>, usize)>,
    min_count: usize,
    pool: bool,
    inputs: &mut u32,
) -> Vec<OwnedLevel> {
    let mut sizes: Vec<usize> = counts.values().map(|&(_, rows)| rows).collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    let least = sizes
        .get(MOST_LEVELS)
        .map_or(min_count, |&first_left_out| min_count.max(first_left_out + 1));
    let pooled = *inputs + sizes.iter().filter(|&&rows| rows >= least).count() as u32;
    let level = |(name, (number, rows))| {
        let input = if rows >= least {
            Some(std::mem::replace(inputs, *inputs + 1))
        } else {
            pool.then_some(pooled)
        };
        OwnedLevel { name, number, input }
    };
    let levels: Vec<OwnedLevel> = counts.into_iter().map(level).collect();
    *inputs += u32::from(levels.iter().any(|level| level.input == Some(pooled)));
    levels
}
