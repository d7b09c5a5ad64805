//! Finding the column that names the patient, when the user has not said.

use std::collections::HashMap;

use super::likeness::{self, FEWEST_TRIOS, Trio, Witnesses};
use super::patients::patients;
use crate::guess::{Identity, Profile};
use crate::table::{Kind, Table};

/// The columns that could each name the patient: by their names, or else by the likeness of the
/// rows that they group. Only the `open` columns, which have no role, are looked at.
pub(super) fn candidates(
    table: &Table,
    profiles: &[Profile],
    open: &[usize],
    classes: &[Option<u32>],
) -> Vec<usize> {
    let repeating = |identity: Identity| {
        // A sample of a long file may hold no patient twice.
        let is_thinned = table.sampled.is_some() && identity == Identity::Patient;
        let repeats = move |own: &Profile| own.distinct + own.missing < table.rows() || is_thinned;
        open.iter()
            .copied()
            .filter(move |&at| profiles[at].identity == identity && repeats(&profiles[at]))
    };
    for identity in [Identity::Patient, Identity::Record] {
        let mut named = Vec::from_iter(repeating(identity));
        // Of a patient's id and a stay's, the first keeps both together. Of two that agree, either will do.
        while let Some(finer) = (0..named.len()).rev().find(|&at| {
            named.iter().any(|&other| other != named[at] && lies_within(table, named[at], other))
        }) {
            named.remove(finer);
        }
        if !named.is_empty() {
            return named;
        }
    }
    by_likeness(table, profiles, (open, &Vec::from_iter(repeating(Identity::Possible))), classes)
}

fn by_likeness(
    table: &Table,
    profiles: &[Profile],
    (open, possible): (&[usize], &[usize]),
    classes: &[Option<u32>],
) -> Vec<usize> {
    if possible.is_empty() {
        return Vec::new();
    }
    // A code agrees with its own description in every row, which is no sign of a patient.
    let is_witness = |&&at: &&usize| {
        profiles[at].kind == Kind::Number
            || profiles[at].kind.is_feature() && profiles[at].identity == Identity::None
    };
    let witnesses = Witnesses::new(
        table,
        profiles,
        &Vec::from_iter(open.iter().filter(is_witness).copied()),
        classes,
    );
    // A measurement can fix the label too, but its rows then lie all over the file.
    let label_suffices =
        |at: usize| profiles[at].kind != Kind::Number || lies_in_runs(table, at, &profiles[at]);
    let are_alike = |at: usize, trios: &[Trio]| witnesses.are_alike(at, trios, label_suffices(at));
    let with_trios = possible.iter().map(|&at| (at, likeness::trios(table, at)));
    let found = Vec::from_iter(with_trios.filter(|(at, trios)| are_alike(*at, trios)));

    // A height is the same at each of a patient's visits, but two patients of one height are not alike.
    let stands_apart = |(at, trios): &&(usize, Vec<Trio>)| {
        found.iter().all(|(other, _)| {
            let code = |row: usize| table.columns()[*other].code(row);
            let parted = Vec::from_iter(
                trios.iter().copied().filter(|&[row, fellow, _]| code(row) != code(fellow)),
            );
            parted.len() < FEWEST_TRIOS || are_alike(*at, &parted)
        })
    };
    let own = Vec::from_iter(found.iter().filter(stands_apart).map(|found| found.0));
    let is_finer = |at: usize, other: usize| {
        lies_within(table, at, other) && profiles[other].distinct * 10 < profiles[at].distinct * 9
    };
    own.iter().copied().filter(|&at| !own.iter().any(|&other| is_finer(at, other))).collect()
}

/// Whether the rows that share a value of one column always share one of the other.
fn lies_within(table: &Table, finer: usize, coarser: usize) -> bool {
    let [finer, coarser] = [finer, coarser].map(|at| patients(table, at).0);
    let mut owners = HashMap::new();
    finer.iter().zip(&coarser).all(|(own, &owner)| *owners.entry(own).or_insert(owner) == owner)
}

/// Whether the rows of each value mostly follow one another.
fn lies_in_runs(table: &Table, index: usize, profile: &Profile) -> bool {
    let column = &table.columns()[index];
    let runs =
        1 + (1..table.rows()).filter(|&row| column.code(row) != column.code(row - 1)).count();
    2 * runs < 3 * profile.distinct
}
