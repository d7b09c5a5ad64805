//! When each patient's records end, where a schema says so.

use std::collections::HashMap;

use super::Options;
use super::columns::{Content, File};
use super::history::Patient;
use super::roles::Role;
use crate::base::{Message, Result};
use crate::dates;

/// Adds the periods of observation that `file` gives.
pub(super) fn add_periods(
    file: &File,
    places: &HashMap<&str, usize>,
    patients: &mut [Patient],
    options: &Options,
    notes: &mut Vec<Message>,
) -> Result<()> {
    let ends = match file.content {
        Content::Periods => file.dates(Role::PeriodEnd, options, notes)?.days,
        Content::Patients if options.end.is_none() => shifted_ends(file),
        _ => return Ok(()),
    };
    let starts = file.dates(Role::PeriodStart, options, notes)?.days;
    for (row, (start, end)) in starts.into_iter().zip(ends).enumerate() {
        let place = file.text(Role::Patient, row).and_then(|id| places.get(id));
        if let Some((&place, end)) = place.zip(end) {
            patients[place].periods.push([start.unwrap_or(i32::MIN), end]);
        }
    }
    Ok(())
}

/// MIMIC-IV moves each patient's dates, but says in which span of real years one of the moved years
/// lies. This is the earliest that the records could end, on each patient's own calendar.
fn shifted_ends(file: &File) -> Vec<Option<i32>> {
    let last_year = |role, row| -> Option<i32> {
        file.text(role, row)?
            .trim_end_matches(".0")
            .rsplit(['-', ' '])
            .next()?
            .parse::<i16>()
            .ok()
            .map(i32::from)
    };
    let rows = || 0..file.table.rows();
    let latest = rows().filter_map(|row| last_year(Role::AnchorSpan, row)).max();
    let end = |row| {
        let year = last_year(Role::AnchorYear, row)? + latest? - last_year(Role::AnchorSpan, row)?;
        dates::day(&format!("{year:04}-12-31"), None).ok()
    };
    rows().map(end).collect()
}

impl Patient {
    /// The last day to which the patient is observed without a break from this one, if that is known.
    pub fn observed_until(&self, day: i32) -> Option<i32> {
        let extend = |until: i32, &[start, end]: &[i32; 2]| {
            if start <= until + 1 { until.max(end) } else { until }
        };
        (!self.periods.is_empty()).then(|| self.periods.iter().fold(day, extend))
    }
}
