//! A job's rows: all at once, or in blocks under a budget.

use std::path::Path;
use std::sync::Arc;

use nrbm_core::encode::ColumnKind;

use super::Stream;
use crate::base::{Message, Result, Runtime, message};
use crate::dataset::{Dataset, Roles};
use crate::fit::{Fit, Observer, Recipe, fit, resume};
use crate::model::Model;
use crate::read::ReadOptions;

/// A file's rows, however they are held.
#[non_exhaustive]
pub enum Feed {
    /// In memory.
    Whole(Arc<Dataset>),
    /// Read a block at a time.
    Blocks(Box<Stream>),
}

impl Feed {
    /// Reads a file, in blocks if there is a `memory` budget, and as a model's training file was
    /// read if there is a model. To a model of text, a `.txt` file is one document.
    pub fn open(
        path: &Path,
        options: &ReadOptions,
        roles: &Roles,
        model: Option<&Model>,
        memory: Option<usize>,
    ) -> Result<Self> {
        let first = model.and_then(|model| model.pipeline().encoder().column(0));
        let is_document = first.is_some_and(|column| column.kind() == ColumnKind::Words)
            && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("txt"))
            && roles.text.is_none()
            && options.format.is_none();
        let options = &model.map_or_else(|| options.clone(), |model| model.read_options(options));
        Ok(match memory {
            _ if is_document => Self::Whole(Dataset::document(path)?.into()),
            None => Self::Whole(Dataset::open(path, options, roles)?.into()),
            Some(memory) => {
                Self::Blocks(Stream::open_for_job(path, options, roles, memory)?.into())
            }
        })
    }

    /// What the user should know before training on these rows, or before applying a model to them.
    pub fn messages(&self, model: Option<&Model>) -> Result<Vec<Message>> {
        let (sample, rows) = (self.sample(), self.rows());
        let mut messages =
            model.map_or_else(|| sample.messages(), |_| Ok(sample.notes().to_vec()))?;
        messages.extend(model.and_then(Model::unfinished_warning));
        let takes_table = model.is_some_and(|model| model.pipeline().encoder().scaling().is_none());
        if takes_table && sample.table().is_some_and(|table| !table.has_header()) {
            messages
                .push(message!("the file has no header, so its columns are matched by position"));
        } else if model.is_none() && !messages.is_empty() && sample.rows() < rows {
            messages.push(message!(
                "columns were judged on a sample of {} of the {} rows",
                sample.rows(),
                rows
            ));
        }
        Ok(messages)
    }

    /// Rows with the file's columns, classes and notes.
    pub fn sample(&self) -> &Dataset {
        match self {
            Self::Whole(data) => data,
            Self::Blocks(stream) => stream.sample(),
        }
    }

    /// The number of rows in the file.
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
            (Self::Whole(data), None) => fit(data, &data.all_rows(), recipe, runtime, observer),
            (Self::Whole(data), Some(model)) => {
                resume(model, data, &data.all_rows(), recipe, runtime, observer)
            }
            (Self::Blocks(stream), None) => stream.fit(recipe, runtime, observer),
            (Self::Blocks(stream), Some(model)) => stream.resume(model, recipe, runtime, observer),
        }
    }
}
