//! Data with its columns' roles: which is the label, which names the patient, and which are features.

mod block;
mod by_key;
mod cell_texts;
mod copies;
mod endings;
mod file_cells;
mod findings;
mod giveaway;
mod horizons;
mod input;
mod known_classes;
mod labels;
mod leaks;
mod likeness;
mod outcome;
mod overlap;
mod patient_column;
mod patients;
mod polarity;
mod roles;
mod screening;
#[cfg(feature = "analysis")]
mod shareable;
pub(crate) mod split;
mod summary;
mod times;
mod weighting;
mod weights;

use std::sync::{Arc, OnceLock};

use crate::base::{
    Error, Extent, Matrix, Message, Result, caution, file_name, input, quote, usage,
};
use crate::table::{Column, Guess, Kind, Meaning, Table};

pub(crate) use cell_texts::CellTexts;
pub(crate) use endings::Endings;
pub(crate) use file_cells::{FileCell, FileCells};
pub use horizons::Horizons;
pub use input::Input;
pub(crate) use input::{Reading, is_zero_based};
pub(crate) use known_classes::KnownClasses;
pub use labels::Labels;
pub(crate) use labels::{MOST_CLASSES, find_class};
pub use outcome::Outcome;
pub use roles::{Role, RoleForm, Roles};
pub use summary::ColumnReading;
pub use times::Times;

/// Rows to learn from or to ask about.
#[derive(Clone, Debug)]
pub struct Dataset {
    name: String,
    input: Input,
    roles: Roles,
    outcome: Option<Outcome>,
    /// The patients, if the user named them.
    groups: Option<(Vec<u32>, Vec<Message>)>,
    weights: Option<weights::RowWeights>,
    copies: OnceLock<Option<findings::Copies>>,
    screening: OnceLock<findings::Screening>,
    /// The table's columns that have a role of their own, such as the label, and are never features.
    reserved: Vec<usize>,
    text_column: Option<usize>,
    site_column: Option<usize>,
    weight_column: Option<usize>,
    time_column: Option<usize>,
    /// For a matrix with named rows, a table whose one column is `file` or `cell`.
    files: Option<Table>,
    dialect: Vec<Guess>,
    notes: Vec<Message>,
    /// A fault in what was said of the columns. It only matters to what has to judge them.
    misdeclared: Option<Error>,
    /// For a stream's sample and its blocks, the extent of each column in the whole file.
    file_extents: Option<Arc<[Extent]>>,
    /// For a block, what its file's values are multiplied by to be on the model's scale.
    pub(crate) factor: Option<f64>,
    /// For a stream's sample, once a fit has asked for them.
    pub(crate) file_cells: OnceLock<FileCells>,
}

impl Dataset {
    /// Gives roles to named columns in memory.
    ///
    /// ```
    /// use nrbm::{Dataset, Roles, table::Column};
    ///
    /// let age = Column::new("age", [Some(81), None, Some(45)]);
    /// let outcome = Column::new("outcome", ["yes", "no", "no"]);
    /// let data = Dataset::from_columns([age, outcome], &Roles::predicting("outcome"))?;
    /// assert_eq!(data.labels().unwrap().counts(), [2, 1]);
    /// # Ok::<(), nrbm::Error>(())
    /// ```
    pub fn from_columns(columns: impl IntoIterator<Item = Column>, roles: &Roles) -> Result<Self> {
        Self::from_table(Table::from_columns("the table", columns)?, roles)
    }

    /// Gives roles to a table whose labels, if any, are one of its columns.
    pub fn from_table(table: Table, roles: &Roles) -> Result<Self> {
        if roles.labels_file.is_some() {
            return Err(usage!("this table takes no file of labels; name its column with [label]"));
        }
        let name = table.name().to_owned();
        Self::with_classes(&name, Input::Table(table), roles, None, None)
    }

    /// Gives roles to a matrix, which holds its own labels, if any.
    pub fn from_matrix(matrix: Matrix, roles: &Roles) -> Result<Self> {
        Self::with_classes("the matrix", Input::Matrix(matrix), roles, None, None)
    }

    /// `listed` are the rows' labels if they come from elsewhere, and `classes` those of the training rows.
    pub(crate) fn with_classes(
        name: &str,
        input: Input,
        roles: &Roles,
        classes: Option<&Labels>,
        listed: Option<Vec<String>>,
    ) -> Result<Self> {
        let mut data = Self {
            name: name.to_owned(),
            input,
            roles: roles.clone(),
            outcome: None,
            groups: None,
            reserved: vec![],
            text_column: None,
            site_column: None,
            weight_column: None,
            time_column: None,
            weights: None,
            files: None,
            dialect: vec![],
            notes: Vec::new(),
            misdeclared: None,
            copies: OnceLock::new(),
            screening: OnceLock::new(),
            file_extents: None,
            factor: None,
            file_cells: OnceLock::new(),
        };
        data.assign_roles(classes, listed).map_err(|error| error.in_file(name))?;
        Ok(data)
    }

    fn assign_roles(
        &mut self,
        classes: Option<&Labels>,
        listed: Option<Vec<String>>,
    ) -> Result<()> {
        if self.rows() == 0 || u32::try_from(self.rows()).is_err() {
            return Err(input!("it has {} rows; it needs from 1 to 4 billion", self.rows()));
        }
        let roles = &self.roles;
        if let Input::Table(table) = &mut self.input {
            // What a dictionary says comes first, since its aliases may be used to name columns.
            let mut faults: Vec<Error> =
                roles.columns.iter().filter_map(|said| table.declare(said).err()).collect();
            for (names, said) in roles.lists() {
                let declared = table.find_all(names).and_then(|found| {
                    found.into_iter().try_for_each(|at| {
                        let name = table.columns()[at].name().to_owned();
                        table.declare(&Meaning { name, ..said.clone() })
                    })
                });
                faults.extend(declared.err());
            }
            self.misdeclared = faults.into_iter().next();
        }
        let build = |texts: &[String]| {
            Labels::new(
                "label",
                &CellTexts::of_list(texts),
                roles.positive.as_deref(),
                classes,
                None,
            )
        };
        let labels = match &self.input {
            Input::Matrix(matrix) => {
                matrix.check()?;
                self.files = matrix
                    .files
                    .as_ref()
                    .map(|files| {
                        Table::from_rows(
                            &self.name,
                            [if matrix.image.is_some() { "file" } else { "cell" }],
                            files.iter().map(|file| [file]),
                        )
                    })
                    .transpose()?;
                if let Some(name) =
                    roles.of_a_table().find(|&name| name != "label" || matrix.labels.is_none())
                {
                    return Err(usage!(
                        "a matrix has no column `{}`; labels come from the file itself or from [labels FILE]",
                        name
                    ));
                }
                listed.as_ref().or(matrix.labels.as_ref()).map(|texts| build(texts)).transpose()?
            }
            Input::Table(table) => {
                let find = |name: &Option<String>, in_corpus: &str| {
                    name.as_deref()
                        .or(Some(in_corpus).filter(|name| table.is_corpus() && !name.is_empty()))
                        .map(|name| table.find(name))
                        .transpose()
                };
                let (label, group, date) =
                    (find(&roles.label, "label")?, find(&roles.group, "")?, find(&roles.date, "")?);
                self.text_column = find(&roles.text, "text")?;
                let (site, weight) = (find(&roles.site, "")?, find(&roles.row_weights, "")?);
                (self.site_column, self.weight_column) = (site, weight);
                self.time_column = find(&roles.time, "")?;
                self.reserved = [label, group, date, site, weight, self.time_column]
                    .into_iter()
                    .flatten()
                    .collect();
                let is_shared =
                    |own: usize| self.reserved.iter().filter(|&&other| other == own).count() > 1;
                if site.into_iter().chain(weight).chain(self.time_column).any(is_shared) {
                    return Err(usage!(
                        "the column of [site], [time] or [row_weights] cannot have another role too"
                    ));
                }
                if label.is_some() && [group, date, self.text_column].contains(&label) {
                    return Err(Error::usage(
                        "the label column cannot also be the group, date or text",
                    ));
                }
                self.groups = group.map(|column| patients::patients(table, column));
                match (listed, label) {
                    (None, Some(at)) if self.time_column.is_some() => {
                        let column = &table.columns()[at];
                        Some(Labels::new(
                            column.name(),
                            &CellTexts::of_column(table, at),
                            None,
                            None,
                            Some(column),
                        )?)
                    }
                    _ if self.time_column.is_some() => {
                        return Err(usage!(
                            "[time] needs the column that says what ended each follow-up; give it as [label]"
                        ));
                    }
                    (Some(texts), _) => Some(build(&texts)?),
                    (None, Some(at)) => {
                        let (column, positive) = (&table.columns()[at], roles.positive.as_deref());
                        let read = |cells: &CellTexts| {
                            Labels::new(column.name(), cells, positive, classes, Some(column))
                        };
                        let mut cells = CellTexts::of_column(table, at);
                        let labels = read(&cells)?;
                        // A sample holds one row of a class that the file may have many of.
                        let strays = if classes.is_none() && table.sampled.is_none() {
                            labels.strays()
                        } else {
                            Vec::new()
                        };
                        let note = strays.first().map(|&row| {
    caution!("has {} value(s) that no other row has, such as {}, whose rows are left out; correct them if they are slips", strays.len(), quote(column.text(row)))});
                        strays.iter().for_each(|&row| cells.clear(row));
                        Some(if strays.is_empty() { labels } else { read(&cells)?.noting(note) })
                    }
                    (None, None) => None,
                }
            }
        };
        let outcome = |labels| match self.table().zip(self.time_column) {
            Some((table, at)) => Times::read(table, at, &labels, roles).map(Outcome::Times),
            None => Ok(Outcome::Classes(labels)),
        };
        self.outcome = labels.map(outcome).transpose()?;
        if roles.time.is_none() && roles.censored.as_ref().or(roles.competing.as_ref()).is_some() {
            return Err(usage!(
                "[censored] and [competing] are for the time to an event; name the follow-up with [time]"
            ));
        }
        if roles.positive.is_some() && self.outcome.is_none() {
            return Err(usage!("[positive] needs labels; give [label]; or give [labels]"));
        }
        // Test rows and later blocks are read by these roles, and may lack some of the values.
        self.roles.endings = self.times().map(|times| times.endings.clone());
        self.weight_column.map_or(Ok(()), |column| self.weigh_by(column))
    }

    /// The same data, with the account of how its file was read.
    pub(crate) fn with_reading(self, dialect: Vec<Guess>, notes: Vec<Message>) -> Self {
        Self { dialect, notes, ..self }
    }

    /// The name used in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.input.rows()
    }

    /// The number of every row, in order.
    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.rows() as u32).collect()
    }

    /// The table, if the data is one.
    pub fn table(&self) -> Option<&Table> {
        if let Input::Table(table) = &self.input { Some(table) } else { None }
    }

    /// The matrix, if the data is one.
    pub fn matrix(&self) -> Option<&Matrix> {
        if let Input::Matrix(matrix) = &self.input { Some(matrix) } else { None }
    }

    /// A column that can identify rows in a result: any of a table's, or `file` for images.
    pub(crate) fn id_column(&self, name: &str) -> Result<&Column> {
        let table = self.table().or(self.files.as_ref()).ok_or_else(|| {
            usage!("[id] needs a table or a collection of files, and this is a matrix")
        })?;
        Ok(&table.columns()[table.find(name)?])
    }

    /// As [`Dataset::id_column`] for a list with commas in it. A whole name is tried before it is split.
    pub(crate) fn id_columns(&self, names: &str) -> Result<Vec<&Column>> {
        let Some(table) = self.table() else { return Ok(vec![self.id_column(names)?]) };
        Ok(table.find_all(names)?.into_iter().map(|at| &table.columns()[at]).collect())
    }

    /// What is to be predicted, if anything is.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    /// Gives the classes the order in which a program sorts their names. It differs from the usual
    /// one if numbers `are_text`, as `"10"` comes before `"2"`, or if values were merged into two classes.
    pub fn sort_classes(&mut self, are_text: bool) {
        if let Some(Outcome::Classes(labels)) = &mut self.outcome {
            labels.sort_as_text(are_text);
        }
    }

    /// The follow-ups, if the outcome is the time to an event.
    pub fn times(&self) -> Option<&Times> {
        if let Some(Outcome::Times(times)) = &self.outcome { Some(times) } else { None }
    }

    /// The labels. For the time to an event, they say whether each row's follow-up ended in it.
    pub fn labels(&self) -> Option<&Labels> {
        self.outcome()?.labels()
    }

    /// A number for each row's patient, if a column names them. Unless the roles say which, it is looked for.
    pub fn groups(&self) -> Option<&[u32]> {
        self.patients().map(|(patients, _)| &patients[..])
    }

    /// The roles that it was given.
    pub fn roles(&self) -> &Roles {
        &self.roles
    }

    /// Each choice made while reading the file, with its reason.
    pub(crate) fn dialect(&self) -> &[Guess] {
        &self.dialect
    }

    /// What the user should be told about how the file was read.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// The labels, checked to be something that a classifier can learn.
    pub(crate) fn classes(&self) -> Result<&Labels> {
        let labels = self.labels().ok_or_else(|| {
            usage!("this needs labels; give [label COLUMN]; or give [labels FILE]")
        })?;
        let checked = self.times().map_or_else(|| labels.check_learnable(), Times::check_learnable);
        checked.map_err(|error| error.in_file(&self.name)).map(|()| labels)
    }

    pub(crate) fn check_rows(&self, rows: &[u32]) -> Result<()> {
        let past = rows.iter().find(|&&row| row as usize >= self.rows());
        past.map_or(Ok(()), |row| {
            Err(Error::usage(format!(
                "there is no row {}: it has {}",
                u64::from(*row) + 1,
                self.rows()
            ))
            .in_file(&self.name))
        })
    }

    /// The name without its folders, which a shared report should not show.
    pub(crate) fn short_name(&self) -> &str {
        file_name(&self.name)
    }

    pub(crate) fn input(&self) -> &Input {
        &self.input
    }

    /// The columns that the user leaves out, each of which must exist.
    pub(crate) fn ignored(&self) -> Result<Vec<usize>> {
        let Some(table) = self.table() else { return Ok(Vec::new()) };
        self.roles.ignore.iter().try_for_each(|names| table.find_all(names).map(drop))?;
        let is_left_out =
            |&at: &usize| table.columns()[at].meaning.kind.is_some_and(|kind| !kind.is_feature());
        Ok((0..table.columns().len()).filter(is_left_out).collect())
    }

    /// Makes one of a table's columns no feature.
    pub(crate) fn leave_out(&mut self, column: usize) -> Result<()> {
        let Input::Table(table) = &mut self.input else { return Ok(()) };
        (self.copies, self.screening) = Default::default();
        table.declare(&Meaning::of_kind(table.columns()[column].name(), Kind::Ignore))
    }

    pub(crate) fn is_reserved(&self, column: usize) -> bool {
        self.reserved.contains(&column)
    }

    pub(crate) fn site_column(&self) -> Option<usize> {
        self.site_column
    }

    pub(crate) fn text_column(&self) -> Option<usize> {
        self.text_column
    }

    /// Whether an svmlight file's indices were read as starting at 0.
    pub(crate) fn zero_based(&self) -> Option<bool> {
        crate::dataset::is_zero_based(&self.dialect)
    }
}
