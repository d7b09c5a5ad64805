//! Data sets from files.

use std::path::Path;

use super::ReadOptions;
use crate::base::{Result, usage};
use crate::dataset::{Dataset, Input, Labels, Roles};
use crate::model::Model;
use crate::read;
use crate::table::Table;

impl Dataset {
    /// Reads a file, a folder, or standard input for `-`.
    pub fn open(path: &Path, options: &ReadOptions, roles: &Roles) -> Result<Self> {
        Self::open_like(path, options, roles, None)
    }

    /// Reads rows to test on, with the roles and classes of this data.
    pub fn open_alike(
        &self,
        path: &Path,
        options: &ReadOptions,
        labels_file: Option<&Path>,
    ) -> Result<Self> {
        let mut options = options.clone();
        if let Some(matrix) = self.matrix() {
            options.width = Some(matrix.columns);
            options.zero_based = options.zero_based.or(self.zero_based());
        }
        if self.roles().labels_file.is_some() && labels_file.is_none() {
            return Err(usage!(
                "the training labels came from a file, so give the test labels with [test_labels]"
            ));
        }
        let label = self.roles().label.clone().filter(|_| labels_file.is_none());
        let roles = Roles {
            label,
            labels_file: labels_file.map(Path::to_owned),
            ..self.roles().without_lists()
        };
        Self::open_like(path, &options, &roles, Some(self))
    }

    /// Reads rows to validate or update a model on. Unless the roles name the label, it is the
    /// column that the model was trained to predict.
    pub fn open_for(
        model: &Model,
        path: &Path,
        options: &ReadOptions,
        roles: &Roles,
    ) -> Result<Self> {
        let reading = read::read_explained(path, &model.read_options(options))?;
        let roles = model.roles_for(&reading.input, roles);
        let data = Self::with_label_file(&read::name_of(path), reading.input, &roles, None)?;
        Ok(data.with_reading(reading.dialect, reading.notes))
    }

    fn open_like(
        path: &Path,
        options: &ReadOptions,
        roles: &Roles,
        training: Option<&Self>,
    ) -> Result<Self> {
        let reading = read::read_explained(path, options)?;
        let name = read::name_of(path);
        let mut roles = roles.clone();
        // A test file with no header has the training file's columns, in their order.
        if let (Input::Table(table), Some(named)) = (&reading.input, training.and_then(Self::table))
            && !table.has_header()
            && table.columns().len() == named.columns().len()
        {
            for name in [&mut roles.label, &mut roles.group, &mut roles.text, &mut roles.time]
                .into_iter()
                .flatten()
            {
                *name = (named.find(name)? + 1).to_string();
            }
        }
        let data =
            Self::with_label_file(&name, reading.input, &roles, training.and_then(Self::labels))?;
        Ok(data.with_reading(reading.dialect, reading.notes))
    }

    /// Reads a text file as one document, in the columns `file` and `text`.
    pub fn document(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let table = Table::from_rows(&name, ["file", "text"], [[&name, &read::text(path)?]])?;
        Self::new(
            &name,
            Input::Table(table),
            &Roles { text: Some("text".to_owned()), ..Roles::default() },
        )
    }

    /// Gives roles to data that is already in memory. The name is used in messages.
    pub fn new(name: &str, input: Input, roles: &Roles) -> Result<Self> {
        Self::with_label_file(name, input, roles, None)
    }

    /// As [`Dataset::new`], but the labels are read as the classes of this data.
    pub fn alike(&self, name: &str, input: Input, roles: &Roles) -> Result<Self> {
        let roles = Roles { endings: self.roles().endings.clone(), ..roles.clone() };
        Self::with_label_file(name, input, &roles, self.labels())
    }

    fn with_label_file(
        name: &str,
        input: Input,
        roles: &Roles,
        classes: Option<&Labels>,
    ) -> Result<Self> {
        let listed = roles.labels_file.as_deref().map(|path| read::labels_for(path, &input));
        Self::with_classes(name, input, roles, classes, listed.transpose()?)
    }
}
