//! Rows before their columns have roles.

use crate::base::{Matrix, Message};
use crate::table::{Guess, Table};

/// What a file held.
#[derive(Clone, Debug)]
pub enum Input {
    /// Numbers: IDX, npy, svmlight or images.
    Matrix(Matrix),
    /// Named columns: CSV, ARFF, a spreadsheet or a corpus of text files.
    Table(Table),
}

impl Input {
    pub(crate) fn rows(&self) -> usize {
        match self {
            Self::Matrix(matrix) => matrix.rows,
            Self::Table(table) => table.rows(),
        }
    }
}

/// What a file held, and how it was read.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    /// The data.
    pub input: Input,
    /// Each choice made, with its reason. A table also keeps these.
    pub dialect: Vec<Guess>,
    /// What the user should be told. A table also keeps these.
    pub notes: Vec<Message>,
}

impl Reading {
    pub(crate) fn new(input: Input) -> Self {
        let (dialect, notes) = match &input {
            Input::Table(table) => (table.dialect.clone(), table.notes.clone()),
            Input::Matrix(_) => Default::default(),
        };
        Self { input, dialect, notes }
    }

    /// Records a choice that was made before those already recorded.
    pub(crate) fn after(mut self, guess: Guess, note: Option<Message>) -> Self {
        self.dialect.insert(0, guess);
        self.notes.splice(0..0, note);
        if let Input::Table(table) = &mut self.input {
            (table.dialect, table.notes) = (self.dialect.clone(), self.notes.clone());
        }
        self
    }
}

/// Whether an svmlight file's indices were read as starting at 0.
pub(crate) fn is_zero_based(dialect: &[Guess]) -> Option<bool> {
    dialect.iter().find(|guess| guess.setting == "zero-based").map(|guess| guess.value == "yes")
}
