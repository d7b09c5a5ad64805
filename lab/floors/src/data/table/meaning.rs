//! What a column means, whoever said so: a guess, a flag, a dictionary or a program.

/// How a column is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A quantity. A limit such as `<0.1` is read as its number, and a stray word as missing.
    Number,
    /// One of several levels.
    Category,
    /// Codes such as `250.83`, `V57` or `I50.9`, one or several to a cell.
    Codes,
    /// It identifies rows or people. This and the kinds below are left out of a model.
    Id,
    /// Dates or times.
    Date,
    /// Sentences.
    Text,
    /// Anything else that is left out.
    Ignore,
}

impl Kind {
    /// Whether a model learns from it.
    pub fn is_feature(self) -> bool {
        matches!(self, Self::Number | Self::Category | Self::Codes)
    }
}

/// What one column means. Whatever is not said is guessed from the training rows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Meaning {
    /// The column's name, or its number from 1.
    pub name: String,
    /// How it is read.
    pub kind: Option<Kind>,
    /// Cells that mean "no value" in this column, besides those of the whole table.
    pub missing: Vec<String>,
}

impl Meaning {
    /// A column of which only the name is known.
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// A column of this kind.
    pub fn of_kind(name: &str, kind: Kind) -> Self {
        Self { kind: Some(kind), ..Self::new(name) }
    }
}
