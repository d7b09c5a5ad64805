//! A command's rows: all at once, or in blocks under `--memory`.

use nrbm::{Dataset, Fit, Model, Observer, Recipe, Result, Runtime, Stream};

pub enum Feed {
    Whole(Box<Dataset>),
    Blocks(Box<Stream>),
}

impl Feed {
    /// Rows with the file's columns, classes and notes.
    pub fn sample(&self) -> &Dataset {
        match self {
            Self::Whole(data) => data,
            Self::Blocks(stream) => stream.sample(),
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Whole(data) => data.rows(),
            Self::Blocks(stream) => stream.rows(),
        }
    }

    /// Calls `visit` with each block, and the number of its first row.
    pub fn for_each_block(
        &self,
        model: &Model,
        mut visit: impl FnMut(usize, &Dataset) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Whole(data) => visit(0, data),
            Self::Blocks(stream) => stream.for_each_block(model, visit),
        }
    }

    /// Trains a new model, or carries on from an earlier one.
    pub fn fit(
        &self,
        earlier: Option<&Model>,
        recipe: &Recipe,
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<Fit> {
        match (self, earlier) {
            (Self::Whole(data), None) => {
                nrbm::fit(data, &data.all_rows(), recipe, runtime, observer)
            }
            (Self::Whole(data), Some(model)) => {
                nrbm::resume(model, data, &data.all_rows(), recipe, runtime, observer)
            }
            (Self::Blocks(stream), None) => stream.fit(recipe, runtime, observer),
            (Self::Blocks(stream), Some(model)) => stream.resume(model, recipe, runtime, observer),
        }
    }
}
