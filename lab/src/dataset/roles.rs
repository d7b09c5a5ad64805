//! What the user says about the columns. Each role is declared once here, and its flag, its keyword
//! in Python and its constant in C all come from that.

use std::ffi::OsStr;
use std::path::PathBuf;

use crate::base::{Result, quote, usage};
use crate::table::{Direction, Kind, Meaning};

/// What a role's value looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoleForm {
    /// One column, by name or by number from 1.
    Column,
    /// Any number of columns, with commas between them. It may be given several times.
    Columns,
    /// A text that the role's help describes.
    Value,
    /// The path of a file.
    File,
    /// Nothing: it is given or not.
    Switch,
}

/// One field of [`Roles`], from which a front end makes its flag, keyword or constant.
pub struct Role {
    /// Its name as a flag, a keyword and in messages.
    pub name: &'static str,
    /// What it does, as a sentence.
    pub help: &'static str,
    /// What its value looks like.
    pub form: RoleForm,
    /// The end of its `NRBM_ROLE_*` name in C, and that constant's value, which never changes.
    pub in_c: Option<(&'static str, u32)>,
    /// Whether it is about the labels, which only a classifier has.
    pub is_of_labels: bool,
    /// What it adds to the meaning of each column that it lists.
    declares: Option<fn(&mut Meaning)>,
    store: fn(&mut Roles, &OsStr),
    pub(crate) values: fn(&Roles) -> &[String],
}

/// A type that holds a role's value.
trait Holder {
    fn store(&mut self, value: &OsStr);
    fn values(&self) -> &[String] {
        &[]
    }
}

impl Holder for Option<String> {
    fn store(&mut self, value: &OsStr) {
        *self = Some(value.to_string_lossy().into());
    }
    fn values(&self) -> &[String] {
        self.as_slice()
    }
}

impl Holder for Vec<String> {
    fn store(&mut self, value: &OsStr) {
        self.push(value.to_string_lossy().into());
    }
    fn values(&self) -> &[String] {
        self
    }
}

impl Holder for Option<PathBuf> {
    fn store(&mut self, value: &OsStr) {
        *self = Some(value.into());
    }
}

impl Holder for bool {
    fn store(&mut self, _: &OsStr) {
        *self = true;
    }
}

/// What an entry has unless it says otherwise.
const USUAL: Role = Role {
    name: "",
    help: "",
    form: RoleForm::Switch,
    in_c: None,
    is_of_labels: false,
    declares: None,
    store: |_, _| (),
    values: |_| &[],
};

/// Declares [`Roles`], and a [`Role`] for each of these fields.
macro_rules! roles {
    ($(#[doc = $help:literal] $field:ident: $type:ty = $name:literal, $form:ident $(, $key:ident: $value:expr)*;)+) => {
        /// What the user says about the columns. Each is given by name, or by number from 1.
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct Roles {
            $(#[doc = $help] pub $field: $type,)+
            /// What columns mean, where it is not to be guessed: the entries of a data dictionary.
            pub columns: Vec<Meaning>,
            /// What the values of a status meant in the rows that came before.
            pub(crate) endings: Option<super::Endings>,
            /// Whether the label's column was added to a table that may hold the same values already.
            pub label_came_apart: bool,
        }

        const ROLES: &[Role] = &[$(Role {
            name: $name,
            help: $help.trim_ascii(),
            form: RoleForm::$form,
            $($key: $value,)*
            store: |roles, value| roles.$field.store(value),
            values: |roles| Holder::values(&roles.$field),
            ..USUAL
        },)+];
    };
}

roles! {
    /// The column to predict.
    label: Option<String> = "label", Column, in_c: Some(("LABEL", 1)), is_of_labels: true;
    /// A file with one label for each row, in place of a column.
    labels_file: Option<PathBuf> = "labels", File, is_of_labels: true;
    /// The positive class: a value, several as A,B, or a comparison such as '>0'. Without it: 1 against 0, a word such as yes or malignant, or else the rarer.
    positive: Option<String> = "positive", Value, is_of_labels: true;
    /// The column of follow-up times, for the risk of an event by a time. The label then says what ended each follow-up, and the positive value is the event.
    time: Option<String> = "time", Column, in_c: Some(("TIME", 12)), is_of_labels: true;
    /// With a time: the values of the label that mean no event yet, as A,B. Without it: 0, no, or a word such as censored or alive.
    censored: Option<String> = "censored", Value, is_of_labels: true;
    /// With a time: the values of the label that rule the event out, such as death, as A,B.
    competing: Option<String> = "competing", Value, is_of_labels: true;
    /// The column that names the patient; never a feature, and never split between training and test. Without it, an id that repeats is taken.
    group: Option<String> = "group", Column, in_c: Some(("GROUP", 3));
    /// A column of sampling weights: how many of the population each row stands for; never a feature. Only their ratios matter.
    row_weights: Option<String> = "row-weights", Column, in_c: Some(("WEIGHT", 8)), is_of_labels: true;
    /// The column that names the hospital; never a feature. An evaluation holds out one at a time, and pools their measures.
    site: Option<String> = "site", Column, in_c: Some(("SITE", 9)), is_of_labels: true;
    /// Columns whose values are categories, even if they are coded as numbers.
    categorical: Vec<String> = "categorical", Columns, in_c: Some(("CATEGORY", 5)),
        declares: Some(|said| said.kind = Some(Kind::Category));
    /// Columns whose values are numbers; other cells are then missing.
    numeric: Vec<String> = "numeric", Columns, in_c: Some(("NUMBER", 4)),
        declares: Some(|said| said.kind = Some(Kind::Number));
    /// Columns of diagnosis-like codes, one or several to a cell.
    codes: Vec<String> = "codes", Columns, in_c: Some(("CODES", 6)),
        declares: Some(|said| said.kind = Some(Kind::Codes));
    /// Columns to leave out.
    ignore: Vec<String> = "ignore", Columns, in_c: Some(("IGNORE", 2)),
        declares: Some(|said| said.kind = Some(Kind::Ignore));
    /// Columns to use as they stand: not left out as an id or a leak, with no number read as missing, and with their rare levels.
    keep: Vec<String> = "keep", Columns, in_c: Some(("KEEP", 7)), declares: Some(|said| said.is_kept = true);
    /// Numbers with which the risk must never fall.
    increasing: Vec<String> = "increasing", Columns,
        declares: Some(|said| said.direction = Some(Direction::Increasing));
    /// Numbers with which the risk must never rise.
    decreasing: Vec<String> = "decreasing", Columns,
        declares: Some(|said| said.direction = Some(Direction::Decreasing));
    /// A column of prose, whose words are then the only features.
    text: Option<String> = "text", Column, in_c: Some(("TEXT", 10));
    /// The column that dates each row; never a feature.
    date: Option<String> = "date", Column, in_c: Some(("DATE", 11));
    /// Read numbers column by column, with missing values, and never as a matrix.
    table: bool = "table", Switch;
}

impl Role {
    /// Every role, in the order of the help.
    pub fn all() -> &'static [Self] {
        ROLES
    }

    /// The role of this name.
    pub fn find(name: &str) -> Option<&'static Self> {
        ROLES.iter().find(|role| role.name == name.replace('_', "-"))
    }
}

impl Roles {
    /// Roles in which this column is the one to predict.
    pub fn predicting(label: &str) -> Self {
        Self { label: Some(label.to_owned()), ..Self::default() }
    }

    /// Gives a [`Role`] by its name. A list of columns is added to any earlier one.
    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> Result<()> {
        let role = Role::find(name).ok_or_else(|| usage!("there is no role {}", quote(name)))?;
        (role.store)(self, value.as_ref());
        Ok(())
    }

    /// Whether they say where the labels are.
    pub fn has_labels(&self) -> bool {
        self.label.is_some() || self.labels_file.is_some()
    }

    /// The same, without the lists of columns.
    pub fn without_lists(&self) -> Self {
        let mut own = Self { date: None, label_came_apart: false, ..self.clone() };
        let Self { categorical, numeric, codes, ignore, keep, increasing, decreasing, .. } =
            &mut own;
        [categorical, numeric, codes, ignore, keep, increasing, decreasing]
            .into_iter()
            .for_each(Vec::clear);
        own
    }

    /// The roles for rows that are only to be answered. The label and its like are then just left out.
    #[cfg(feature = "files")]
    pub(crate) fn for_answers(&self) -> Self {
        let mut roles = Self { positive: None, censored: None, competing: None, ..self.clone() };
        let Self { label, group, row_weights, site, date, time, .. } = &mut roles;
        let reserved = [label, group, row_weights, site, date, time].map(Option::take);
        roles.ignore.extend(reserved.into_iter().flatten());
        roles
    }

    /// Each list of columns, with what is said of them.
    pub(super) fn lists(&self) -> impl Iterator<Item = (&str, Meaning)> {
        ROLES.iter().filter_map(|role| Some((role, role.declares?))).flat_map(|(role, declare)| {
            let mut said = Meaning::default();
            declare(&mut said);
            (role.values)(self).iter().map(move |names| (&**names, said.clone()))
        })
    }

    /// The columns that are named in a way that a matrix cannot follow. All of its columns are numbers already.
    pub(crate) fn of_a_table(&self) -> impl Iterator<Item = &String> {
        let naming = ROLES.iter().filter(|role| {
            matches!(role.form, RoleForm::Column | RoleForm::Columns)
                && !["numeric", "keep"].contains(&role.name)
        });
        let directed = self.columns.iter().filter(|said| said.direction.is_some());
        naming.flat_map(|role| (role.values)(self)).chain(directed.map(|said| &said.name))
    }
}
