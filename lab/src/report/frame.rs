//! A table of results. Its columns are named and typed once, for CSV, JSON and data frames alike.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Write;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::base::{Result, Runtime};
use crate::model::short;
use crate::write::CsvWriter;

/// One cell. All the cells of a column are of one variant.
pub enum Datum<'a> {
    /// A number, or NaN where there is none.
    Number(f32),
    /// A place among rows or folds, counted from 0. CSV and JSON count from 1.
    Position(usize),
    /// A class, by its position and its name.
    Class(u32, &'a str),
    /// A text.
    Text(Cow<'a, str>),
    /// A number in full, a text, or null.
    Value(Value),
}

impl<'a> Datum<'a> {
    pub(super) fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Text(text.into())
    }

    pub(super) fn class(names: &'a [String], class: u32) -> Self {
        Self::Class(class, &names[class as usize])
    }

    pub(super) fn json(self) -> Value {
        match self {
            Self::Number(number) => short(number).into(),
            Self::Position(position) => (position + 1).into(),
            Self::Class(_, name) => name.into(),
            Self::Text(text) => text.into(),
            Self::Value(value) => value,
        }
    }

    fn write(self, csv: &mut CsvWriter<'_>) {
        match self {
            Self::Number(number) => csv.number(number),
            Self::Class(_, name) => csv.text(name),
            Self::Text(text) => csv.text(&text),
            other => csv.text(&plain(&other.json())),
        }
    }
}

/// A number or a text as a reader is shown it. Null is empty.
pub(super) fn plain(value: &Value) -> String {
    let number = || value.as_f64().map(|number| number.to_string()).unwrap_or_default();
    value.as_str().map_or_else(number, str::to_owned)
}

/// Columns that are named after the user's own classes or columns.
#[derive(Clone, Copy)]
pub(super) struct Family {
    /// The key under which JSON gathers them.
    pub(super) key: &'static str,
    /// Each one's header, with `{}` for the user's name; and another, in case that is taken.
    pub(super) headers: [&'static str; 2],
    /// Whether JSON lists them in order, and not by name.
    pub(super) is_list: bool,
}

impl Family {
    pub(super) const IDS: Self = Self { key: "id", headers: ["{}", "{}_id"], is_list: false };
    pub(super) const RISKS: Self =
        Self { key: "risks", headers: ["risk_{}", "risk_by_{}"], is_list: false };
    pub(super) const PROBABILITIES: Self =
        Self { key: "probabilities", headers: ["p_{}", "p_class_{}"], is_list: true };
}

#[derive(Clone)]
enum Names<'a> {
    Own(&'static str),
    /// A column that only JSON has.
    Key(&'static str),
    /// So many cells that only CSV has, under another frame's header.
    Filler(usize),
    Each(Family, Cow<'a, [String]>),
}

/// The cell at a row, and at a place among a family's columns.
type Cells<'a> = Box<dyn Fn(usize, usize) -> Datum<'a> + Sync + 'a>;

/// Rows of results, whose cells are worked out as they are asked for.
pub struct Frame<'a> {
    rows: usize,
    fields: Vec<(Names<'a>, Cells<'a>)>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(rows: usize) -> Self {
        Self { rows, fields: Vec::new() }
    }

    pub(super) fn column(
        &mut self,
        name: &'static str,
        cell: impl Fn(usize) -> Datum<'a> + Sync + 'a,
    ) -> &mut Self {
        self.fields.push((Names::Own(name), Box::new(move |row, _| cell(row))));
        self
    }

    /// As `column`, for JSON alone.
    pub(super) fn key(
        &mut self,
        name: &'static str,
        cell: impl Fn(usize) -> Datum<'a> + Sync + 'a,
    ) -> &mut Self {
        self.fields.push((Names::Key(name), Box::new(move |row, _| cell(row))));
        self
    }

    pub(super) fn family(
        &mut self,
        family: Family,
        names: impl Into<Cow<'a, [String]>>,
        cell: impl Fn(usize, usize) -> Datum<'a> + Sync + 'a,
    ) -> &mut Self {
        self.fields.push((Names::Each(family, names.into()), Box::new(cell)));
        self
    }

    /// A family of numbers, from their values row after row.
    pub(super) fn numbers(
        &mut self,
        family: Family,
        names: &'a [String],
        values: &'a [f32],
    ) -> &mut Self {
        self.family(family, names, move |row, at| Datum::Number(values[row * names.len() + at]))
    }

    /// Fills a row up to so many cells of CSV, which are empty but for the `last`.
    pub(super) fn fill(&mut self, width: usize, last: String) -> &mut Self {
        let count = width - self.header().len();
        let cell =
            move |_, at| Datum::text(if at + 1 == count { last.clone() } else { String::new() });
        self.fields.push((Names::Filler(count), Box::new(cell)));
        self
    }

    /// The same columns, with no rows.
    pub(super) fn emptied(&self) -> Self {
        let field = |own: &(Names<'a>, _)| -> (_, Cells<'a>) {
            (own.0.clone(), Box::new(|_, _| Datum::text("")))
        };
        Self { rows: 0, fields: self.fields.iter().map(field).collect() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns' names. No two are alike: ours stay as they are, and the user's give way.
    pub fn header(&self) -> Vec<String> {
        let own = |names: &Names<'_>| {
            if let Names::Own(name) = names { Some((*name).to_owned()) } else { None }
        };
        let mut taken: HashSet<String> =
            self.fields.iter().filter_map(|field| own(&field.0)).collect();
        let mut header = Vec::new();
        for (names, _) in &self.fields {
            header.extend(own(names));
            let Names::Each(family, names) = names else { continue };
            for name in names.iter() {
                let [usual, other] = family.headers.map(|pattern| pattern.replace("{}", name));
                let longer = std::iter::successors(Some(other), |name| Some(format!("{name}_")));
                header.extend(
                    [usual].into_iter().chain(longer).find(|name| taken.insert(name.clone())),
                );
            }
        }
        header
    }

    /// Calls `visit` with each of a row's cells, in the order of the header.
    pub fn for_each_cell(&self, row: usize, mut visit: impl FnMut(Datum<'a>)) {
        for (names, cell) in &self.fields {
            match names {
                Names::Own(_) => visit(cell(row, 0)),
                Names::Key(_) => {}
                Names::Filler(count) => (0..*count).for_each(|at| visit(cell(row, at))),
                Names::Each(_, names) => (0..names.len()).for_each(|at| visit(cell(row, at))),
            }
        }
    }

    /// One row as a JSON object.
    pub fn json(&self, row: usize) -> Value {
        let entry = |(names, cell): &(Names<'a>, Cells<'a>)| match names {
            Names::Own(name) | Names::Key(name) => Some(((*name).to_owned(), cell(row, 0).json())),
            Names::Filler(_) => None,
            Names::Each(family, names) => {
                let cells = (0..names.len()).map(|at| cell(row, at).json());
                let gathered = if family.is_list {
                    cells.collect()
                } else {
                    names.iter().cloned().zip(cells).collect()
                };
                Some((family.key.to_owned(), gathered))
            }
        };
        Map::from_iter(self.fields.iter().filter_map(entry)).into()
    }

    /// Writes the header and the rows as CSV.
    pub fn write_csv(&self, out: &mut dyn Write, runtime: &Runtime) -> Result<()> {
        CsvWriter::new(out).row(self.header())?;
        self.append_csv(out, runtime)
    }

    /// Writes the rows alone, for a block that is not the first.
    pub fn append_csv(&self, out: &mut dyn Write, runtime: &Runtime) -> Result<()> {
        CsvWriter::new(out).rows(self.rows, runtime, |csv, row| {
            self.for_each_cell(row, |cell| cell.write(csv));
            csv.end_row()
        })
    }
}

/// A frame with a row for each of these records, which its columns then read.
pub(super) struct Records<'a, T> {
    records: Arc<[T]>,
    pub(super) frame: Frame<'a>,
}

impl<'a, T: Send + Sync + 'a> Records<'a, T> {
    pub(super) fn new(records: impl IntoIterator<Item = T>) -> Self {
        let records: Arc<[T]> = records.into_iter().collect();
        Self { frame: Frame::new(records.len()), records }
    }

    pub(super) fn column(
        mut self,
        name: &'static str,
        cell: impl Fn(&T) -> Datum<'a> + Sync + 'a,
    ) -> Self {
        let records = self.records.clone();
        self.frame.column(name, move |row| cell(&records[row]));
        self
    }

    pub(super) fn number(
        self,
        name: &'static str,
        value: impl Fn(&T) -> Option<f64> + Sync + 'a,
    ) -> Self {
        self.column(name, move |record| Datum::Number(value(record).unwrap_or(f64::NAN) as f32))
    }

    pub(super) fn probabilities(
        self,
        classes: Vec<String>,
        value: impl Fn(&T, usize) -> f32 + Sync + 'a,
    ) -> Self {
        self.family(Family::PROBABILITIES, classes, value)
    }

    pub(super) fn family(
        mut self,
        family: Family,
        names: Vec<String>,
        value: impl Fn(&T, usize) -> f32 + Sync + 'a,
    ) -> Self {
        let records = self.records.clone();
        self.frame
            .family(family, names, move |row, class| Datum::Number(value(&records[row], class)));
        self
    }
}

#[test]
fn a_users_names_give_way_to_ours() {
    let (ids, classes) =
        (["flags", "flags_id"].map(String::from), ["low", "mid"].map(String::from));
    let mut frame = Frame::new(1);
    frame.numbers(Family::IDS, &ids, &[1.0, 2.0]).numbers(
        Family::PROBABILITIES,
        &classes,
        &[0.25, 0.75],
    );
    frame.column("p_low", |_| Datum::Number(0.1)).column("flags", |_| Datum::text(""));
    assert_eq!(
        frame.header(),
        ["flags_id", "flags_id_id", "p_class_low", "p_mid", "p_low", "flags"]
    );
    assert_eq!(frame.json(0)["probabilities"], serde_json::json!([0.25, 0.75]));
}
