//! Synthetic tables for the tests of safe defaults.

use std::fmt::Display;

use crate::sandbox::{Sandbox, number, uniform};

pub const LASSO: &str = "--model lasso --beta 0.005 --threads 1";

/// A name and its cells.
type Column = (String, Vec<String>);
/// What a column holds in a row.
pub type Cells<T> = fn(usize) -> T;

/// Columns of one length, as text.
#[derive(Clone)]
pub struct Cohort {
    columns: Vec<Column>,
    pub ill: Vec<bool>,
}

impl Cohort {
    /// Patients whose outcome `ill` depends on `age` and `pulse`, and not on `sodium`.
    pub fn new(rows: usize, seed: u64) -> Self {
        let mut random = uniform(seed);
        let [age, pulse, sodium, luck] =
            [(); 4].map(|()| Vec::from_iter((0..rows).map(|_| random())));
        let risk = |row: usize| 1.0 / (1.0 + (3.5 - 4.0 * age[row] - 2.0 * pulse[row]).exp());
        let ill = Vec::from_iter((0..rows).map(|row| luck[row] < risk(row)));
        Self { columns: Vec::new(), ill }
            .with("age", |row, _| (20.0 + 70.0 * age[row]).round())
            .with("pulse", |row, _| format!("{:.1}", 50.0 + 60.0 * pulse[row]))
            .with("sodium", |row, _| format!("{:.2}", 130.0 + 15.0 * sodium[row]))
            .with("ill", |_, ill| u8::from(ill))
    }

    /// Five like visits of each patient, in a scattered order. The outcome is a toss of a coin.
    /// Row `r` is of patient `r % patients`.
    pub fn of_visits(patients: usize) -> Self {
        let mut random = uniform(9);
        let tosses = Vec::from_iter((0..patients).map(|_| random() < 0.5));
        let mut cohort = Self { columns: Vec::new(), ill: tosses.repeat(5) };
        for name in ["a", "b", "c", "d"] {
            let own = Vec::from_iter((0..patients).map(|_| random()));
            cohort =
                cohort.with(name, |row, _| format!("{:.4}", own[row % patients] + 0.02 * random()));
        }
        cohort.with("ill", |_, ill| u8::from(ill))
    }

    /// Sets a column, given each row's number and outcome.
    pub fn with<T: Display>(mut self, name: &str, mut cell: impl FnMut(usize, bool) -> T) -> Self {
        let cells =
            self.ill.iter().enumerate().map(|(row, &ill)| cell(row, ill).to_string()).collect();
        self.columns.retain(|column| column.0 != name);
        self.columns.push((name.to_owned(), cells));
        self
    }

    /// Changes the cells of a column for which `cell` gives something.
    pub fn changing(self, name: &str, cell: impl Fn(usize) -> Option<&'static str>) -> Self {
        let old = self.columns.iter().find(|column| column.0 == name).unwrap().1.clone();
        self.with(name, |row, _| cell(row).unwrap_or(&old[row]).to_owned())
    }

    pub fn without(mut self, name: &str) -> Self {
        self.columns.retain(|column| column.0 != name);
        self
    }

    pub fn rows(&self, rows: impl IntoIterator<Item = usize>) -> String {
        let line = |cell: &dyn Fn(&Column) -> String| {
            Vec::from_iter(self.columns.iter().map(cell)).join(",") + "\n"
        };
        line(&|own| own.0.clone())
            + &String::from_iter(rows.into_iter().map(|row| line(&|own| own.1[row].clone())))
    }

    pub fn csv(&self) -> String {
        self.rows(0..self.ill.len())
    }

    /// A folder that holds it as `p.csv`.
    pub fn saved(&self) -> Sandbox {
        Sandbox::with("p.csv", self.csv())
    }
}

impl Sandbox {
    /// How a column of `p.csv` is read under these flags.
    pub fn read_as(&self, column: &str, flags: &str) -> String {
        let result = self.json(&format!("inspect p.csv {flags}"));
        let own = result["columns"].as_array().unwrap().iter().find(|own| own["name"] == column);
        own.unwrap()["read_as"].as_str().unwrap().to_owned()
    }

    /// Fits a lasso to `p.csv` as `model.nrbm`, and returns the messages.
    pub fn lasso(&self, flags: &str) -> String {
        self.both(&format!("train p.csv {flags} {LASSO} -o model.nrbm")).1
    }

    pub fn auc(&self, flags: &str) -> f64 {
        number(
            &self.measures(&format!("evaluate p.csv {flags} --repeats 1 --no-lasso --threads 1"))["auc"],
        )
    }

    pub fn holds(&self, name: &str, text: &str) -> bool {
        String::from_utf8_lossy(&self.read(name)).to_lowercase().contains(&text.to_lowercase())
    }
}
