//! Models from files and to them.

use std::io::Read;
use std::path::Path;

use nrbm_core::Model as Borrowed;

use super::ReadOptions;
use crate::base::Result;
use crate::dataset::{Role, Roles};
use crate::model::{Model, taken_names};
use crate::write::{Content, Guard};

impl Model {
    /// Reads a model file, checks it, and runs its self-test.
    pub fn load(path: &Path) -> Result<Self> {
        let read = || {
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            // The magic first, so that a large file of another kind is refused unread.
            file.by_ref().take(8).read_to_end(&mut bytes)?;
            if Borrowed::has_magic(&bytes) {
                file.take(u32::MAX.into()).read_to_end(&mut bytes)?;
            }
            Self::from_bytes(&bytes)
        };
        read().map_err(|error| error.in_file(path.display()))
    }

    /// Whether a path is a file that begins as a model does.
    pub fn is_model_file(path: &Path) -> bool {
        let mut start = [0; 8];
        path.is_file()
            && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && Borrowed::has_magic(&start)
    }

    /// Writes the file, whole or not at all. It replaces only another model: see [`Guard`].
    pub fn save(&self, path: &Path) -> Result<()> {
        Guard::default().file(path, Content::Model)?.save(self.bytes())
    }

    /// Fills in what the model knows about its data, so that a new file is read as the old one was.
    pub fn read_options(&self, options: &ReadOptions) -> ReadOptions {
        let (encoder, mut options) = (self.pipeline().encoder(), options.clone());
        options.width = Some(encoder.columns());
        // A classifier of a matrix takes no blanks.
        options.blank_rows = options
            .blank_rows
            .or(Some(encoder.scaling().is_none() || self.pipeline().filler().is_some()));
        options.resize = options.resize.or(self.notes().source.resize);
        options.zero_based = options.zero_based.or(self.notes().source.zero_based);
        let names = &self.notes().source.columns;
        options.column_hint = Some(names.clone())
            .filter(|_| names.iter().zip(1..).any(|(name, number)| *name != number.to_string()));
        options
    }

    /// Tells the reader that the rows are only to be answered, each with these `ids`. It need not
    /// then keep the whole numbers of any other column that the model does not take.
    pub fn read_to_answer(&self, options: &mut ReadOptions, (roles, ids): (&Roles, &[String])) {
        let named = Role::all().iter().flat_map(|role| (role.values)(roles)).chain(ids);
        let described = roles.columns.iter().map(|said| &said.name);
        options.needed = taken_names(self.pipeline().encoder()).map(|mut names| {
            names.extend(named.chain(described).cloned());
            names
        });
    }
}
