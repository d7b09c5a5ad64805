//! Finding a patient by an identifier that another program may have written differently.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::columns::File;
use super::history::Patient;
use super::roles::Role;
use crate::base::{Message, list, message, note, quote};

/// The patients with an admission.
#[derive(Default)]
pub(super) struct Roster {
    pub patients: Vec<Patient>,
    exact: HashMap<String, usize>,
    /// By [`plain_id`]; `None` where that fits several patients.
    plain: HashMap<String, Option<usize>>,
}

impl Roster {
    /// The index of a patient, who is added if new.
    pub fn enrol(&mut self, id: &str) -> usize {
        if let Some(&known) = self.exact.get(id) {
            return known;
        }
        let place = self.patients.len();
        self.patients.push(Patient { id: id.to_owned(), ..Patient::default() });
        self.exact.insert(id.to_owned(), place);
        self.plain.entry(plain_id(id)).and_modify(|known| *known = None).or_insert(Some(place));
        place
    }

    /// The index of the patient for each id in a file. `001` matches `1`, unless a file has both.
    pub fn find<'a>(&self, file: &File<'a>, notes: &mut Vec<Message>) -> HashMap<&'a str, usize> {
        let Some(column) = file.column(Role::Patient) else { return HashMap::new() };
        let ids: Vec<(&str, String)> = column.levels().map(|id| (id, plain_id(id))).collect();
        let mut spellings: HashMap<&str, Vec<&str>> = HashMap::new();
        ids.iter().for_each(|(id, plain)| spellings.entry(plain).or_default().push(id));
        let (mut places, mut joined, mut apart) = (HashMap::new(), None, None);
        for (id, plain) in &ids {
            let (exact, alike) = (self.exact.get(*id).copied(), self.plain.get(plain));
            let place = match spellings[plain.as_str()][..] {
                [one, other, ..] => {
                    apart = apart.or(alike.map(|_| (one, other)));
                    exact
                }
                _ => exact.or(alike.copied().flatten()),
            };
            if let Some(place) = place {
                joined = joined.or(exact.is_none().then_some((id, &self.patients[place].id)));
                places.insert(*id, place);
            }
        }
        let mut tell = |note: Message| notes.push(note.within(file.table.name()));
        if let Some([own, known]) = joined.map(|(own, known)| [quote(own), quote(known)]) {
            tell(note!("patients such as {} were joined to {} of the admissions", own, known));
        }
        if let Some(both) = apart.map(|(one, other)| list([one, other], " and ")) {
            tell(message!(
                "patients such as {} were kept apart; spell them alike if they are one",
                both
            ));
        }
        places
    }
}

/// An identifier without what programs add to it: zeros in front, `.0`, R's `1e+05` or capitals.
pub(super) fn plain_id(id: &str) -> String {
    let id = crate::table::visible(id)
        .trim_start_matches('\'')
        .nfkc()
        .collect::<String>()
        .to_lowercase();
    if let Some(number) = id.parse::<f64>().ok().filter(|_| id.contains("e+")) {
        return number.to_string();
    }
    let id = id.strip_suffix(".0").unwrap_or(&id);
    let (prefix, number) = id.split_at(id.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    let zeros =
        number.as_bytes().windows(2).take_while(|pair| pair[0] == b'0' && pair[1].is_ascii_digit());
    format!("{prefix}{}", &number[zeros.count()..])
}
