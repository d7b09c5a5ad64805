//! How each column will be read, and why.

use super::Identity;
use super::remarks::remarks;
use super::rules::judge;
use super::sentinels::Sentinels;
use super::tally::Tally;
use crate::base::Message;
use crate::table::{Kind, Notation, Table};

/// The verdict on one column.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    /// The kind in the column's meaning, or else the guess at it.
    pub kind: Kind,
    /// Why, as a plain sentence.
    pub reason: String,
    /// Whether levels that are numbers are compared by value, so that `1.0` and `1` are one.
    pub numeric_levels: bool,
    /// What parts the codes, when a cell may hold several.
    pub separator: Option<char>,
    /// How its numbers are written.
    pub notation: Notation,
    /// Whether some of its spellings are one level.
    pub is_merged: bool,
    /// The rows that hold a missing token.
    pub missing: usize,
    /// The number of distinct values. Unless they are compared as text, `1.0` and `1` count once.
    pub distinct: usize,
    /// Whether it may name the patient.
    pub identity: Identity,
    /// Oddities that the user should know of.
    pub notes: Vec<Message>,
}

/// Judges every column of a table from the given rows alone, so that nothing leaks from the rest.
///
/// The rows may come in any order, and one that is given twice counts once.
pub(crate) fn profile(table: &Table, rows: &[u32]) -> Vec<Profile> {
    let mut rows = rows.to_vec();
    rows.sort_unstable();
    rows.dedup();
    let one = |index| {
        let tally = Tally::new(table, index, &rows);
        let verdict = judge(&tally);
        let numeric_levels = verdict.kind == Kind::Category && tally.has_numeric_levels();
        let as_text = matches!(verdict.kind, Kind::Category | Kind::Codes) && !numeric_levels;
        let merged = if as_text { tally.spellings().1.merged().count() } else { 0 };
        let (mut notation, mut sentinels) = (Notation::default(), Sentinels::default());
        if verdict.kind == Kind::Number {
            sentinels = super::sentinels::find(&tally, table.columns().len() > table.rows());
            notation = Notation {
                missing: sentinels.missing.clone(),
                ..super::measured::notation(&tally)
            };
        }
        let coded = tally
            .rows(|level| level.number().is_some_and(|number| notation.missing.contains(&number)));
        Profile {
            kind: verdict.kind,
            identity: super::ids::identity(&tally, verdict.kind),
            reason: verdict.reason,
            numeric_levels,
            separator: verdict.separator,
            missing: tally.missing + coded,
            distinct: if as_text {
                tally.levels.len() - merged
            } else {
                tally.distinct - notation.missing.len()
            },
            notes: verdict
                .warning
                .into_iter()
                .chain(sentinels.messages())
                .chain(remarks(table, &tally, verdict.kind, &notation))
                .collect(),
            notation,
            is_merged: merged > 0,
        }
    };
    (0..table.columns().len()).map(one).collect()
}
