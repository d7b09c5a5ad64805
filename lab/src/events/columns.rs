//! Recognising what each table holds, and the role of each of its columns.

use std::collections::BTreeMap;

use super::Options;
use super::roles::Role;
use super::visits::{Classes, folded};
use crate::base::{Error, Message, Result, input, list, message, quote, usage};
use crate::dates;
use crate::table::{Column, DEFAULT_MISSING, Table, is_missing};

/// The column names for the code and its meaning, in a table that explains codes. The order
/// matters: MIMIC-III's `d_items` has both `itemid` and `conceptid`.
const LISTED_CODES: [&str; 5] = ["itemid", "icdcode", "icd9code", "conceptid", "code"];
const LISTED_NAMES: [&str; 4] = ["label", "longtitle", "conceptname", "description"];

/// A code as a table spells it, and the list that it is from.
pub(super) type RawCode<'a> = (&'a str, Option<&'a str>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    Admissions,
    Events,
    Patients,
    /// What codes mean.
    Names,
    /// When each patient was observed.
    Periods,
    /// Which concepts are kinds of which.
    Hierarchy,
}

impl Content {
    pub fn name(self) -> &'static str {
        ["admissions", "events", "patients", "names", "periods", "hierarchy"][self as usize]
    }

    fn uses(self, role: Role) -> bool {
        use Role::*;
        match role {
            PeriodStart | PeriodEnd => self == Self::Periods,
            Ancestor | Descendant => self == Self::Hierarchy,
            _ if matches!(self, Self::Periods | Self::Hierarchy) => role == Patient,
            Code | System | Description => self != Self::Patients,
            _ if self == Self::Names => false,
            Patient | Death => true,
            Discharge | Class => self == Self::Admissions,
            Birth | BirthYear | BirthMonth | BirthDay | AnchorAge | AnchorYear | AnchorSpan
            | Sex | SexText => self == Self::Patients,
            _ => self != Self::Patients,
        }
    }
}

/// A published set of tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Schema {
    Omop,
    Mimic,
}

impl Schema {
    /// The schema of which this is the table of admissions.
    fn of(table: &Table) -> Option<Self> {
        let is_mimic = has_all(table, &["subjectid", "hadmid", "admittime"]);
        let is_omop = has_all(table, &["personid", "visitconceptid"]);
        is_omop.then_some(Self::Omop).or(is_mimic.then_some(Self::Mimic))
    }
}

/// A table whose columns are known.
pub(super) struct File<'a> {
    pub table: &'a Table,
    pub content: Content,
    /// Set for a published table of admissions.
    pub schema: Option<Schema>,
    /// Each column's index, and whether it holds OMOP's concepts.
    columns: BTreeMap<Role, (usize, bool)>,
}

/// Recognises the tables that can be used. Those of admissions come first.
pub(super) fn recognise<'a>(
    tables: &'a [Table],
    options: &Options,
    notes: &mut Vec<Message>,
) -> Result<Vec<File<'a>>> {
    let is_absent = |name: &&String| tables.iter().all(|table| position(table, name).is_none());
    for role in Role::ALL {
        if let Some(name) = role.given_names(&options.columns).iter().find(is_absent) {
            let (name, flag) = (quote(name), role.word());
            return Err(input!("no file has a column {}; correct [{}_column]", name, flag));
        }
    }
    let admissions = admission_tables(tables, &options.admissions)?;
    let mut files: Vec<File> =
        tables.iter().zip(admissions).map(|(table, is)| File::new(table, is, options)).collect();
    files.sort_by_key(|file| file.content != Content::Admissions);
    let is_published = files.iter().any(|file| file.schema.is_some());
    let are_linked = files
        .iter()
        .any(|file| file.content == Content::Admissions && file.index(Role::Admission).is_some());
    let (mut kept, mut left_out) = (Vec::new(), Vec::new());
    for file in files {
        // OMOP and MIMIC have many tables without events, which are skipped. In other data, a table
        // with a patient or a date probably holds events under unusual names, so that is an error.
        let is_other = file.content != Content::Admissions
            && (is_published
                || file.table.rows() == 0
                || file.index(Role::Patient).or(file.index(Role::Date)).is_none());
        match file.lacks(are_linked, options) {
            None => kept.push(file),
            Some(_) if is_other => left_out.push(source(file.table.name())),
            Some(role) => {
                let flag = role.word();
                let names = list(file.table.columns().iter().map(Column::name).take(20), ", ");
                let lack = format!("found no {flag} column among {names}");
                let error = input!("{}; name it with [{}_column]", lack, flag);
                return Err(error.in_file(file.table.name()));
            }
        }
    }
    notes.extend((!left_out.is_empty()).then(|| {
        message!(
            "left out {}, for want of a patient, a date or a code; if one holds events, name its \
             columns with [patient_column], [date_column] and [code_column]",
            list(left_out, ", ")
        )
    }));
    Ok(kept)
}

fn admission_tables(tables: &[Table], named: &[String]) -> Result<Vec<bool>> {
    let all = || list(tables.iter().map(Table::name), ", ");
    if named.is_empty() {
        let says_so = |table: &Table| {
            let name = source(table.name()).to_lowercase();
            ["encounter", "admission", "visit"].iter().any(|word| name.contains(word))
        };
        let is_published = |table: &Table| Schema::of(table).is_some();
        let signs: [&dyn Fn(&Table) -> bool; 2] = [&says_so, &is_published];
        let mut choices = signs.map(|sign| tables.iter().map(sign).collect::<Vec<_>>()).into_iter();
        let unclear = || {
            input!("cannot tell which of {} lists the admissions; name it with [admissions]", all())
        };
        return choices
            .find(|chosen| chosen.iter().filter(|&&is| is).count() == 1)
            .ok_or_else(unclear);
    }
    let mut chosen = vec![false; tables.len()];
    for name in named {
        let exact = tables.iter().any(|table| table.name() == name);
        let matches = |table: &Table| {
            table.name() == name
                || !exact && source(table.name()).eq_ignore_ascii_case(source(name))
        };
        if !tables.iter().any(matches) {
            return Err(usage!("[admissions {}] is not among the inputs, {}", quote(name), all()));
        }
        chosen.iter_mut().zip(tables).for_each(|(chosen, table)| *chosen |= matches(table));
    }
    Ok(chosen)
}

impl<'a> File<'a> {
    fn new(table: &'a Table, admissions: bool, options: &Options) -> Self {
        let is_mimic = has_all(table, &["subjectid", "hadmid"]);
        let first = |names: &[&str]| names.iter().find_map(|name| position(table, name));
        let find = |&role: &Role| {
            let given =
                role.given_names(&options.columns).iter().find_map(|name| position(table, name));
            Some((
                role,
                given.or_else(|| {
                    role.usual_names(is_mimic)
                        .filter_map(|name| position(table, name))
                        .find(|&at| can_play(role, table, at))
                })?,
            ))
        };
        let mut columns: BTreeMap<Role, usize> = Role::ALL.iter().filter_map(find).collect();
        let has = |roles: &[Role]| roles.iter().any(|role| columns.contains_key(role));
        let coded = has(&[Role::Date]) && has(&[Role::Code, Role::Description]);
        let details = [Role::Birth, Role::BirthYear, Role::AnchorAge, Role::Death, Role::Sex];
        // A table that explains codes lists each once, or twice for two versions of ICD.
        let is_key = |&code: &usize| table.columns()[code].distinct() * 2 >= table.rows();
        let listed = first(&LISTED_CODES).filter(is_key).zip(first(&LISTED_NAMES));
        let content = match listed {
            _ if admissions => Content::Admissions,
            _ if has(&[Role::PeriodEnd]) => Content::Periods,
            _ if has(&[Role::Ancestor]) && has(&[Role::Descendant]) => Content::Hierarchy,
            _ if !coded && has(&details) => Content::Patients,
            Some((code, name)) if !has(&[Role::Patient, Role::Admission, Role::Date]) => {
                columns.extend([(Role::Code, code), (Role::Description, name)]);
                Content::Names
            }
            _ => Content::Events,
        };
        columns.retain(|&role, _| content.uses(role));
        // Among events, `id` numbers the rows.
        match (content, position(table, "id")) {
            (Content::Patients, Some(id)) => _ = columns.entry(Role::Patient).or_insert(id),
            (Content::Admissions, Some(id)) => _ = columns.entry(Role::Admission).or_insert(id),
            _ => {}
        }
        if !columns.contains_key(&Role::Code)
            && let Some(description) = columns.remove(&Role::Description)
        {
            columns.insert(Role::Code, description);
        }
        let is_given = options.columns.value.iter().any(|name| position(table, name).is_some());
        if is_given || columns.get(&Role::ValueText) == columns.get(&Role::Value) {
            columns.remove(&Role::ValueText);
        }
        if columns.get(&Role::Time) == columns.get(&Role::Date) {
            columns.remove(&Role::Time);
        }
        if !columns.contains_key(&Role::Value) {
            columns.remove(&Role::Unit);
        }
        let marked = |(role, index): (Role, usize)| {
            (role, (index, folded(table.columns()[index].name()).ends_with("conceptid")))
        };
        let schema = Schema::of(table).filter(|_| admissions);
        Self { table, content, schema, columns: columns.into_iter().map(marked).collect() }
    }

    /// A role that the table needs and has no column for. If admissions have ids (`are_linked`), an
    /// event can take its patient and date from its admission.
    fn lacks(&self, are_linked: bool, options: &Options) -> Option<Role> {
        let needed: &[Role] = match self.content {
            Content::Admissions
                if options.admission_codes.is_empty() || self.index(Role::Class).is_some() =>
            {
                &[Role::Patient, Role::Date]
            }
            Content::Events if are_linked && self.index(Role::Admission).is_some() => &[Role::Code],
            Content::Admissions | Content::Events => &[Role::Patient, Role::Date, Role::Code],
            Content::Patients | Content::Periods => &[Role::Patient],
            Content::Names | Content::Hierarchy => &[],
        };
        needed.iter().copied().find(|&role| self.index(role).is_none())
    }

    pub fn index(&self, role: Role) -> Option<usize> {
        self.columns.get(&role).map(|&(index, _)| index)
    }

    pub fn column(&self, role: Role) -> Option<&'a Column> {
        Some(&self.table.columns()[self.index(role)?])
    }

    /// A cell, unless it is missing or the file has no such column.
    pub fn text(&self, role: Role, row: usize) -> Option<&'a str> {
        let &(index, is_concept) = self.columns.get(&role)?;
        let text = self.table.columns()[index].text(row);
        let text = text.strip_suffix(".0").filter(|_| is_concept).unwrap_or(text);
        let sodium = role == Role::Code && !is_concept && text.eq_ignore_ascii_case("na");
        // In OMOP, concept 0 means that no concept matched.
        let is_absent = is_missing(text, self.table.missing_tokens()) || is_concept && text == "0";
        (sodium || !is_absent).then_some(text)
    }

    pub fn code(&self, row: usize) -> Option<RawCode<'a>> {
        Some((self.text(Role::Code, row)?, self.text(Role::System, row)))
    }

    /// Whether a row was entered by mistake, or cancelled.
    pub fn is_void(&self, row: usize) -> bool {
        self.text(Role::Mistake, row) == Some("1")
            || self
                .text(Role::Status, row)
                .is_some_and(|text| text.eq_ignore_ascii_case("rewritten"))
    }

    /// Whether its rows are cultures, with what grew in them.
    pub fn has_cultures(&self) -> bool {
        folded(self.name(Role::ValueText)) == "orgname"
    }

    /// Whether this table explains the codes of `other`. ICD-9 uses the same digits for diagnoses
    /// and procedures, so those are told apart by the tables' names.
    pub fn names_codes_of(&self, other: &Self) -> bool {
        let own = folded(self.name(Role::Code));
        let is_procedures =
            |file: &Self| source(file.table.name()).to_lowercase().contains("procedure");
        match own.as_str() {
            "conceptid" => folded(other.name(Role::Code)).ends_with(&own),
            _ if folded(other.name(Role::Code)) != own => false,
            _ => own == "itemid" || is_procedures(self) == is_procedures(other),
        }
    }

    /// One date a row, all missing if the file has no such column.
    pub fn dates(
        &self,
        role: Role,
        options: &Options,
        notes: &mut Vec<Message>,
    ) -> Result<dates::Dates> {
        // `NA` is no date, even where the user's own list of missing values leaves it out.
        let is_date =
            |text: &&str| !DEFAULT_MISSING.iter().any(|token| token.eq_ignore_ascii_case(text));
        let cell = |row| (self.table.line(row), self.text(role, row).filter(is_date).unwrap_or(""));
        let declared = self.column(role).and_then(Column::date_order);
        let dates =
            dates::column((0..self.table.rows()).map(cell), options.date_order.or(declared))
                .map_err(|error| self.place(error, role))?;
        let (file, column) = (self.table.name(), self.name(role));
        notes.extend(
            dates.notes.iter().map(|note| message!("{}, column {}: {}", file, column, note)),
        );
        Ok(dates)
    }

    pub fn place(&self, error: Error, role: Role) -> Error {
        error.in_file(self.table.name()).at_column(self.name(role))
    }

    /// The name of the column that plays each role.
    pub fn roles(&self) -> BTreeMap<&'static str, String> {
        self.columns.keys().map(|&role| (role.word(), self.name(role).to_owned())).collect()
    }

    fn name(&self, role: Role) -> &str {
        self.column(role).map_or("", Column::name)
    }
}

/// Whether a column holds what its name suggests. `death` may be a flag, and `type` anything.
fn can_play(role: Role, table: &Table, index: usize) -> bool {
    let column = &table.columns()[index];
    let is_dated = |text: &str| dates::is_date(text) || dates::day(text, None).is_ok();
    match role {
        Role::Class => Classes::new(column).is_some(),
        Role::Death if ["death", "died", "deceased"].contains(&&*folded(column.name())) => {
            column.levels().any(|text| text.len() > 4 && is_dated(text))
        }
        _ => true,
    }
}

/// A file's name without folders or the endings of its format.
pub(super) fn source(name: &str) -> &str {
    const ENDINGS: [&str; 12] =
        ["csv", "tsv", "txt", "gz", "zip", "xlsx", "xlsb", "xls", "ods", "arff", "dat", "parquet"];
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
    let (names, wanted) = (|| table.columns().iter().map(Column::name), folded(name));
    names()
        .position(|found| found == name)
        .or_else(|| names().position(|found| folded(found) == wanted))
}

fn has_all(table: &Table, names: &[&str]) -> bool {
    names.iter().all(|name| position(table, name).is_some())
}
