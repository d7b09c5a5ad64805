//! Which table is which, and what each of its columns is for.

use std::collections::BTreeMap;

use super::{ColumnNames, Options};
use crate::base::{Error, Message, Result, input, list, message, quote, usage};
use crate::data::dates;
use crate::data::table::{Column, Table, is_missing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Patient,
    Date,
    Code,
    Description,
    Value,
    Discharge,
    Birth,
    Death,
    Sex,
}

impl Role {
    const ALL: [Self; 9] = {
        use Role::*;
        [Patient, Date, Code, Description, Value, Discharge, Birth, Death, Sex]
    };

    /// The word in its flag, and the user's names for it.
    fn flag(self, names: &ColumnNames) -> (&'static str, &[String]) {
        match self {
            Self::Patient => ("patient", &names.patient),
            Self::Date => ("date", &names.date),
            Self::Code => ("code", &names.code),
            Self::Description => ("description", &names.description),
            Self::Value => ("value", &names.value),
            Self::Discharge => ("discharge", &names.discharge),
            Self::Birth => ("birth", &names.birth),
            Self::Death => ("death", &names.death),
            Self::Sex => ("sex", &names.sex),
        }
    }

    /// Folded names, the likeliest first.
    fn usual_names(self) -> &'static str {
        match self {
            Self::Patient => {
                "patient patientid patientnbr patientno patientnumber patid pid subjectid subject personid person \
                 memberid mrn"
            }
            Self::Date => {
                "date eventdate start startdate datetime admissiondate admitdate admdate admittime admitted \
                 admission dateofadmission visitdate visitstartdate encounterdate diagnosisdate proceduredate \
                 servicedate chartdate charttime starttime timestamp time"
            }
            Self::Code => {
                "code eventcode icd icdcode icd10 icd10code icd9 icd9code diagnosiscode procedurecode drugcode \
                 conceptid itemid loinc snomed atc diagnosis dx procedure medication drug test event"
            }
            Self::Description => "description desc display term longtitle",
            Self::Value => "value valuenum resultvalue result valueasnumber",
            Self::Discharge => {
                "discharge dischargedate discharged dischtime dischargetime dateofdischarge disdate stop stopdate \
                 end enddate endtime visitenddate"
            }
            Self::Birth => "birthdate dateofbirth dob birth born birthday birthdatetime",
            Self::Death => "deathdate dateofdeath dod deathtime deathdatetime",
            Self::Sex => "sex gender",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Admissions,
    Events,
    Patients,
}

impl Content {
    pub fn name(self) -> &'static str {
        match self {
            Self::Admissions => "admissions",
            Self::Events => "events",
            Self::Patients => "patients",
        }
    }

    fn uses(self, role: Role) -> bool {
        match role {
            Role::Patient | Role::Death => true,
            Role::Date | Role::Code | Role::Description | Role::Value => self != Self::Patients,
            Role::Discharge => self == Self::Admissions,
            Role::Birth | Role::Sex => self == Self::Patients,
        }
    }
}

/// A table whose columns are known.
pub(super) struct File<'a> {
    pub table: &'a Table,
    pub content: Content,
    columns: BTreeMap<Role, usize>,
}

/// Recognises every table. Those of admissions come first.
pub(super) fn recognise<'a>(tables: &'a [Table], options: &Options) -> Result<Vec<File<'a>>> {
    for (flag, given) in Role::ALL.map(|role| role.flag(&options.columns)) {
        if let Some(name) =
            given.iter().find(|name| tables.iter().all(|table| position(table, name).is_none()))
        {
            return Err(input!("no file has a column {}; correct [{}_column]", quote(name), flag));
        }
    }
    let admissions = admission_tables(tables, &options.admissions)?;
    let files = tables
        .iter()
        .zip(admissions)
        .map(|(table, admissions)| File::new(table, admissions, options));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.sort_by_key(|file| file.content != Content::Admissions);
    Ok(files)
}

fn admission_tables(tables: &[Table], named: &[String]) -> Result<Vec<bool>> {
    let all = || list(tables.iter().map(Table::name), ", ");
    if named.is_empty() {
        let says_so = |table: &Table| {
            let name = source(table.name()).to_lowercase();
            ["encounter", "admission", "visit"].iter().any(|word| name.contains(word))
        };
        let chosen: Vec<bool> = tables.iter().map(says_so).collect();
        if chosen.iter().filter(|&&chosen| chosen).count() != 1 {
            return Err(input!(
                "cannot tell which of {} lists the admissions; name it with [admissions]",
                all()
            ));
        }
        return Ok(chosen);
    }
    let mut chosen = vec![false; tables.len()];
    for name in named {
        let exact = tables.iter().any(|table| table.name() == name);
        let matches = |table: &Table| {
            if exact {
                table.name() == name
            } else {
                source(table.name()).eq_ignore_ascii_case(source(name))
            }
        };
        if !tables.iter().any(matches) {
            return Err(usage!("[admissions {}] is not among the inputs, {}", quote(name), all()));
        }
        chosen.iter_mut().zip(tables).for_each(|(chosen, table)| *chosen |= matches(table));
    }
    Ok(chosen)
}

impl<'a> File<'a> {
    fn new(table: &'a Table, admissions: bool, options: &Options) -> Result<Self> {
        let find = |role: Role| {
            let given = role.flag(&options.columns).1.iter().map(String::as_str);
            let column = given
                .chain(role.usual_names().split(' '))
                .find_map(|name| position(table, name))?;
            Some((role, column))
        };
        let mut columns: BTreeMap<Role, usize> = Role::ALL.into_iter().filter_map(find).collect();
        let has = |roles: &[Role]| roles.iter().any(|role| columns.contains_key(role));
        let coded = has(&[Role::Date]) && has(&[Role::Code, Role::Description]);
        let (content, needed) = match admissions {
            true if options.admission_codes.is_empty() => {
                (Content::Admissions, &[Role::Patient, Role::Date][..])
            }
            true => (Content::Admissions, &[Role::Patient, Role::Date, Role::Code][..]),
            false if !coded && has(&[Role::Birth, Role::Death, Role::Sex]) => {
                (Content::Patients, &[Role::Patient][..])
            }
            false => (Content::Events, &[Role::Patient, Role::Date, Role::Code][..]),
        };
        columns.retain(|&role, _| content.uses(role));
        // Elsewhere, `id` numbers the rows.
        if let (Content::Patients, Some(id)) = (content, position(table, "id")) {
            columns.entry(Role::Patient).or_insert(id);
        }
        if let (false, Some(&description)) =
            (columns.contains_key(&Role::Code), columns.get(&Role::Description))
        {
            columns.remove(&Role::Description);
            columns.insert(Role::Code, description);
        }
        if let Some(role) = needed.iter().find(|role| !columns.contains_key(role)) {
            let flag = role.flag(&options.columns).0;
            let names = list(table.columns().iter().map(Column::name).take(20), ", ");
            return Err(input!(
                "found no {} column among {}; name it with [{}_column]",
                flag,
                names,
                flag
            )
            .in_file(table.name()));
        }
        Ok(Self { table, content, columns })
    }

    pub fn index(&self, role: Role) -> Option<usize> {
        self.columns.get(&role).copied()
    }

    /// A cell, unless it is missing or the file has no such column.
    pub fn text(&self, role: Role, row: usize) -> Option<&'a str> {
        let text = self.table.columns()[self.index(role)?].text(row);
        let sodium = role == Role::Code && text.eq_ignore_ascii_case("na");
        (sodium || !is_missing(text, self.table.missing_tokens())).then_some(text)
    }

    /// One date a row, all missing if the file has no such column.
    pub fn dates(
        &self,
        role: Role,
        options: &Options,
        notes: &mut Vec<Message>,
    ) -> Result<dates::Dates> {
        let cells = (0..self.table.rows())
            .map(|row| (self.table.line(row), self.text(role, row).unwrap_or("")));
        let declared = self.index(role).and_then(|index| self.table.columns()[index].date_order());
        let dates = dates::column(cells, options.date_order.or(declared))
            .map_err(|error| self.place(error, role))?;
        notes.extend(
            dates.notes.iter().map(|note| {
                message!("{}, column {}: {}", self.table.name(), self.name(role), note)
            }),
        );
        Ok(dates)
    }

    pub fn place(&self, error: Error, role: Role) -> Error {
        error.in_file(self.table.name()).at_column(self.name(role))
    }

    /// The name of the column that plays each role.
    pub fn roles(&self) -> BTreeMap<&'static str, String> {
        let none = ColumnNames::default();
        self.columns.keys().map(|&role| (role.flag(&none).0, self.name(role).to_owned())).collect()
    }

    fn name(&self, role: Role) -> &str {
        self.index(role).map_or("", |index| self.table.columns()[index].name())
    }
}

/// A file's name without folders or the endings of its format.
pub(super) fn source(name: &str) -> &str {
    const ENDINGS: [&str; 11] =
        ["csv", "tsv", "txt", "gz", "zip", "xlsx", "xlsb", "xls", "ods", "arff", "dat"];
    let mut name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    while let Some((stem, ending)) = name.rsplit_once('.')
        && ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
    {
        name = stem;
    }
    name
}

/// Finds a column by its exact name, or else whatever its case, spaces and punctuation.
fn position(table: &Table, name: &str) -> Option<usize> {
    fn folded(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    let names = || table.columns().iter().map(Column::name);
    names()
        .position(|found| found == name)
        .or_else(|| names().position(|found| folded(found).eq(folded(name))))
}
