//! Turning tables of dated events into one row for each admission, with readmission labels. A row
//! is assessed on the day of discharge, or of admission if there is none. Its features count and
//! average the events in windows of time before that day, so nothing later can change them.

mod admissions;
mod bank;
mod clock;
mod codes;
mod columns;
mod demographics;
mod follow_up;
mod history;
mod options;
mod records;
mod roles;
mod roster;
mod stays;
mod summary;
mod values;
mod visits;

pub use options::{ColumnNames, Kernel, Options, Window};
pub use summary::{FileSummary, LabelSummary, Summary};

use crate::base::Result;
use crate::dates;
use crate::table::Table;
use bank::Bank;
use demographics::Demographics;
use history::Patient;
use stays::HORIZONS;

/// The rows of admissions, computed as they are written.
#[derive(Debug)]
pub struct Features {
    patients: Vec<Patient>,
    demographics: Demographics,
    bank: Bank,
    end: i32,
    /// The paper's rows have none.
    has_follow_up: bool,
    summary: Summary,
}

/// Joins tables of events, admissions and patients on the patient, and chooses the features.
pub fn features(tables: &[Table], options: &Options) -> Result<Features> {
    options.check()?;
    let mut summary = Summary::default();
    let records::Records { patients, codes, end } = records::load(tables, options, &mut summary)?;
    let demographics = Demographics::new(&patients, options);
    let bank = Bank::new(&patients, codes, options, &mut summary);
    summary.features = demographics.names().count() + bank.names().len();
    stays::count_rows(&patients, end, &mut summary);
    Ok(Features { patients, demographics, bank, end, has_follow_up: !options.is_scaled, summary })
}

impl Features {
    /// The names of the columns that give each row's follow-up, and what ended it.
    pub const FOLLOW_UP: [&str; 2] = ["follow_up_days", "follow_up_end"];
    /// The values of the second. [`Features::for_each_row`] gives a position among them.
    pub const ENDINGS: [&str; 3] = ["readmitted", "died", "censored"];

    /// What was read, kept and left out.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The columns: `patient`, `date`, the features, the follow-up and the three labels.
    pub fn header(&self) -> Vec<String> {
        let keys = ["patient", "date"].map(str::to_owned).into_iter();
        let features = self.demographics.names().chain(self.bank.names().iter().cloned());
        let follow_up =
            Self::FOLLOW_UP.into_iter().filter(|_| self.has_follow_up).map(str::to_owned);
        keys.chain(features).chain(follow_up).chain(HORIZONS.map(stays::label_name)).collect()
    }

    /// Calls `visit` with each row's patient and date, and then its numbers, of which NaN is missing.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut([&str; 2], &[f32]) -> Result<()>,
    ) -> Result<()> {
        let mut row = Vec::new();
        for patient in &self.patients {
            for stay in &patient.stays {
                row.clear();
                self.demographics.append(patient, stay.assessed, &mut row);
                self.bank.append(&patient.events, stay.assessed, &mut row);
                row.extend(
                    stays::follow_up(patient, stay, self.end)
                        .into_iter()
                        .filter(|_| self.has_follow_up),
                );
                let label = |months| stays::outcome(patient, stay, months, self.end).label();
                row.extend(HORIZONS.map(label));
                visit([&patient.id, &dates::iso(stay.assessed)], &row)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
