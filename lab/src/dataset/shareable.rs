//! Messages as a report may show them. A terminal quotes a cell, but a report gets passed on.

use std::collections::HashMap;

use super::{Dataset, Labels};
use crate::base::{Message, Support, quote};
use crate::table::{Column, Table};

impl Dataset {
    /// These messages without folders, and without any text that could be one patient's.
    /// Such a cell is given by its row. The `names` of a model's columns may be shown too.
    pub(crate) fn shareable(&self, messages: Vec<Message>, names: &[String]) -> Vec<Message> {
        let columns = self.table().map_or(&[][..], Table::columns);
        let by_name: HashMap<String, &Column> =
            columns.iter().map(|column| (quote(column.name()), column)).collect();
        let classes = self.labels().map_or(&[][..], Labels::classes).iter();
        let others = Vec::from_iter(
            classes
                .chain(names)
                .chain(self.dialect.iter().map(|guess| &guess.value))
                .map(|text| quote(text)),
        );
        let patients = self.patients_of(&self.all_rows());
        let share = |message: Message| {
            let own = message.column().and_then(|name| by_name.get(name).copied());
            message.hiding(|text| {
                let quoted = format!("`{text}`");
                // An input is called by its column and level, and a model's levels are shareable.
                let name =
                    text.split_once(" = ").or(text.rsplit_once(" (")).map(|(name, _)| quote(name));
                if [Some(quoted), name]
                    .iter()
                    .flatten()
                    .any(|name| by_name.contains_key(name) || others.contains(name))
                {
                    return None;
                }
                match own.map(|column| rows_with(column, text, patients.len())).as_deref() {
                    Some(rows) if Support::suffices(rows.iter().map(|&row| patients[row])) => None,
                    Some([first, ..]) => Some(format!("the one in row {}", first + 1)),
                    _ => Some("(not shown)".to_owned()),
                }
            })
        };
        messages.into_iter().map(share).collect()
    }
}

/// The rows whose cell is this quoted text, or else has it inside, as a cell has its unit.
fn rows_with(column: &Column, text: &str, rows: usize) -> Vec<usize> {
    let quoted = format!("`{text}`");
    let mut matches = Vec::from_iter(column.levels().map(|level| quote(level) == quoted));
    if !matches.contains(&true) {
        matches = column.levels().map(|level| level.contains(text)).collect();
    }
    (0..rows).filter(|&row| matches[column.code(row) as usize]).collect()
}
