//! The account of how dated events became rows.

use super::Report;
use crate::base::{Message, Spelling};
use crate::events::Summary;

impl Report<'_> {
    /// What was read, and the rows and labels that it gave.
    pub fn of_events(summary: &Summary, spelling: &dyn Spelling) -> Self {
        let mut report = Self::warning(summary.messages.clone());
        report.put_all(summary);
        report.put("notes", Message::spell_all(&summary.messages, spelling));
        report.say(account(summary).join("\n"));
        report
    }
}

fn account(summary: &Summary) -> Vec<String> {
    let files = summary.files.iter().map(|file| {
        let columns: Vec<String> =
            file.columns.iter().map(|(role, name)| format!("{role} `{name}`")).collect();
        format!("{}: {} rows of {}; {}", file.name, file.rows, file.content, columns.join(", "))
    });
    let Summary { rows, patients, features, codes_kept, codes_dropped, end, .. } = summary;
    let totals = format!(
        "{rows} rows of {patients} patients up to {end}; {features} features from {codes_kept} codes, \
         with {codes_dropped} rarer codes left out"
    );
    let labels = summary.labels.iter().map(|label| {
        format!(
            "{}: {} yes, {} no, of whom {} died first; empty for {} deaths in the stay and {} rows too near the end",
label.name, label.readmitted, label.not_readmitted + label.died, label.died, label.died_in_stay, label.records_end
        )
    });
    files.chain([totals]).chain(labels).collect()
}
