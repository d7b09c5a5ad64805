//! What no model may learn from: the column that names the patient, and those that hold the outcome.
//! They are found once, from all the rows, so that every fold leaves out the same ones.

use super::findings::Screening;
use std::sync::Arc;

use super::patients::patients;
use super::{Dataset, Labels, leaks, patient_column};
use crate::base::{Message, Result, input, list, note};
use crate::guess::{Profile, profile};
use crate::table::{Kind, Table};

impl Screening {
    fn new(data: &Dataset, table: &Table) -> Self {
        let profiles = profile(table, &data.all_rows());
        let open = Vec::from_iter(
            (0..profiles.len()).filter(|&at| !data.is_reserved(at) && data.text_column != Some(at)),
        );
        let mut own = Self::default();
        if data.groups.is_none() {
            let classes = data.labels().map_or(&[][..], Labels::values);
            own.candidates = patient_column::candidates(table, &profiles, &open, classes);
        }
        if let [at] = own.candidates[..] {
            let note = note!(
                "is taken for the patient's id, so it is no input, and each patient's rows stay on one side of every split; [group] names another column; [keep] makes it an input"
            );
            own.left_out.push((at, Kind::Id, note));
            own.patients = Some(patients(table, at));
        }
        if let Some(labels) = data
            .labels()
            .filter(|labels| data.text_column.is_none() && labels.check_learnable().is_ok())
        {
            let is_guessed = |&&at: &&usize| {
                let meaning = &table.columns()[at].meaning;
                profiles[at].kind.is_feature()
                    && !own.candidates.contains(&at)
                    && !meaning.is_kept
                    && meaning.kind.is_none()
                    && meaning.direction.is_none()
            };
            let leak =
                |&at: &usize| Some((at, leaks::find(data, (table, at), &profiles[at], labels)?));
            let found = Vec::from_iter(open.iter().filter(is_guessed).filter_map(leak));
            let note = |&(at, leak): &(usize, leaks::Leak)| {
                let note =
                    leak.note(table.columns()[at].name(), leaks::way_to_use(data, table, &found));
                (at, Kind::Ignore, note)
            };
            own.left_out.extend(Vec::from_iter(found.iter().map(note)));
        }
        Self { profiles: own.applied(profiles), ..own }
    }

    fn applied(&self, mut profiles: Vec<Profile>) -> Arc<[Profile]> {
        for (at, kind, note) in &self.left_out {
            let own = &mut profiles[*at];
            (own.kind, own.reason, own.notes) =
                (*kind, format!("It {}.", note.cause(&())), vec![note.clone()]);
        }
        profiles.into()
    }
}

impl Dataset {
    fn screening(&self) -> &Screening {
        self.screening.get_or_init(|| {
            self.table().map(|table| Screening::new(self, table)).unwrap_or_default()
        })
    }

    /// The verdict on each column of a table, from these rows alone, except for those that are screened out.
    pub(crate) fn profile(&self, rows: &[u32]) -> Result<Arc<[Profile]>> {
        self.misdeclared.clone().map_or(Ok(()), Err)?;
        let (Some(table), screening) = (self.table(), self.screening()) else {
            return Ok(Arc::default());
        };
        if screening.candidates.len() > 1 {
            let names = screening.candidates.iter().take(6).map(|&at| table.columns()[at].name());
            let error = input!(
                "{} could each name the patient; name the one that does with [group]; list those that do not in [keep]",
                list(names, " and ")
            );
            return Err(error.in_file(&self.name));
        }
        let is_whole = rows.iter().copied().eq(0..self.rows() as u32);
        Ok(if is_whole {
            screening.profiles.clone()
        } else {
            screening.applied(profile(table, rows))
        })
    }

    /// The verdict on one column from all the rows, even if it is not known which names the patient.
    #[cfg(feature = "analysis")]
    pub(crate) fn whole_profile(&self, column: usize) -> &Profile {
        &self.screening().profiles[column]
    }

    /// Whether a column is left out because it names the patient or holds the outcome.
    pub(crate) fn is_screened_out(&self, column: usize) -> bool {
        self.screening().left_out.iter().any(|own| own.0 == column)
    }

    /// The column that names the patient: the one that was given, or else the one that was found.
    pub(crate) fn patient_column(&self) -> Option<usize> {
        match &self.roles.group {
            Some(name) => self.table()?.find(name).ok(),
            None if self.groups.is_some() => None,
            None => self.screening().patients.as_ref().map(|_| self.screening().candidates[0]),
        }
    }

    /// Each row's patient, and what the user should know of them.
    pub(super) fn patients(&self) -> Option<&(Vec<u32>, Vec<Message>)> {
        self.groups.as_ref().or_else(|| self.screening().patients.as_ref())
    }
}
