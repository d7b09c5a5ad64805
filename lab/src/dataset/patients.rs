//! Numbering each row's patient, from the column that names them.

use hashbrown::HashMap;

use crate::base::{Message, message, quote};
use crate::table::spellings::patient_key;
use crate::table::{Parsed, Table};

/// A number for each row's patient, and what the user should know. A row with none is a patient of its own.
pub(super) fn patients(table: &Table, index: usize) -> (Vec<u32>, Vec<Message>) {
    let (parsed, column) = (table.parse_column(index), &table.columns()[index]);
    let (mut first, mut respelt) = (HashMap::with_capacity(column.distinct()), None);
    let mut patient = |code: u32| {
        let own = *first.entry(patient_key(column.level(code))).or_insert(code);
        respelt = respelt.or((own != code).then_some([own, code]));
        own
    };
    let of_level: Vec<Option<u32>> = (0..)
        .zip(parsed)
        .map(|(code, parsed)| (parsed != Parsed::Missing).then(|| patient(code)))
        .collect();
    let mut unnamed = column.distinct() as u32..;
    let of_row =
        |row| of_level[column.code(row) as usize].or_else(|| unnamed.next()).unwrap_or(u32::MAX);
    let patients = (0..table.rows()).map(of_row).collect();
    let blank = unnamed.start as usize - column.distinct();
    let notes = [
        respelt.map(|codes| codes.map(|code| quote(column.level(code)))).map(|[one, other]| message!("has ids such as {} and {}, which are read as one patient", one, other)),
        (blank > 0).then(|| message!("is blank in {} of {} rows, and each of those counts as a patient of its own; fill it in, or one patient may be both trained and tested on", blank, table.rows())),
    ];
    (patients, notes.into_iter().flatten().collect())
}
