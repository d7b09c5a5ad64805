//! How each column will be read, and why.

use serde::Serialize;

use super::rules::judge;
use super::tally::Tally;
use crate::base::{Error, Result};
use crate::data::table::Table;

/// What the user says about columns, each given by name or by number from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overrides {
    /// `--ignore`: left out. This outranks the other three.
    pub ignore: Vec<String>,
    /// `--categorical`: each distinct value is a level.
    pub categorical: Vec<String>,
    /// `--numeric`: any cell that is not a number is missing.
    pub numeric: Vec<String>,
    /// `--codes`: diagnosis-like codes, one or several to a cell.
    pub codes: Vec<String>,
}

/// How a column is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A quantity. A limit such as `<0.1` is read as its number, and a stray word as missing.
    Number,
    /// One of several levels.
    Category {
        /// Levels that are numbers are compared by value, so `1.0` and `1` are one.
        numeric_levels: bool,
    },
    /// Codes such as `250.83`, `V57` or `I50.9`, which are compared as text.
    Codes {
        /// What parts the codes, when a cell may hold several.
        separator: Option<char>,
    },
    /// Left out of the model.
    Ignored(Why),
}

/// Why a column is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Why {
    /// The user asked.
    Asked,
    /// Every row has the same value.
    Constant,
    /// No row has a value.
    AllMissing,
    /// It identifies rows or people.
    Id,
    /// It holds sentences.
    FreeText,
    /// It holds dates or times.
    Date,
}

/// The verdict on one column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// The column's name.
    pub name: String,
    /// How it is read.
    pub kind: Kind,
    /// Why, as a plain sentence.
    pub reason: String,
    /// The rows that hold a missing token.
    pub missing: usize,
    /// The number of distinct values. Unless they are codes, `1.0` and `1` count once.
    pub distinct: usize,
    /// Oddities that the user should know of.
    pub notes: Vec<String>,
}

/// What the user asked for one column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asked {
    Ignore,
    Categorical,
    Numeric,
    Codes,
}

/// Judges every column of a table from the given rows alone, so that nothing leaks from the rest.
///
/// The rows may come in any order, and one that is given twice counts once.
pub fn profile(table: &Table, rows: &[u32], overrides: &Overrides) -> Result<Vec<Profile>> {
    let mut rows = rows.to_vec();
    rows.sort_unstable();
    rows.dedup();
    if let Some(row) = rows.last().filter(|&&row| row as usize >= table.rows()) {
        return Err(Error::usage(format!("row {row} is past the table's {} rows", table.rows())));
    }
    let asked = resolve(table, overrides)?;
    let one = |(index, asked)| {
        let tally = Tally::new(table, index, &rows);
        let (kind, reason) = judge(&tally, asked);
        let as_text = matches!(kind, Kind::Codes { .. } | Kind::Category { numeric_levels: false });
        Profile {
            name: tally.column.name().to_owned(),
            kind,
            reason,
            missing: tally.missing,
            distinct: if as_text { tally.levels.len() } else { tally.distinct },
            notes: super::remarks::remarks(&tally, kind),
        }
    };
    Ok(asked.into_iter().enumerate().map(one).collect())
}

fn resolve(table: &Table, overrides: &Overrides) -> Result<Vec<Option<Asked>>> {
    let mut asked = vec![None; table.columns().len()];
    for (names, wish) in [
        (&overrides.categorical, Asked::Categorical),
        (&overrides.numeric, Asked::Numeric),
        (&overrides.codes, Asked::Codes),
        (&overrides.ignore, Asked::Ignore),
    ] {
        for name in names {
            let earlier = asked[table.find(name)?].replace(wish);
            if wish != Asked::Ignore && earlier.is_some_and(|earlier| earlier != wish) {
                return Err(Error::usage(format!(
                    "column {} is in more than one of --categorical, --numeric and --codes; keep one",
                    crate::base::quote(name)
                )));
            }
        }
    }
    Ok(asked)
}
