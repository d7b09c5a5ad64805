//! Where a fit is saved, so that stopping it never costs an earlier model.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::atomically;
use super::file::replaced_file;
use crate::base::{Error, ErrorKind, Result, message};
use crate::fit::Fit;
use crate::model::Model;

/// The file that a fit is meant for.
///
/// A finished model replaces that file. An unfinished one replaces only the model that it
/// continues: the one that was resumed, or this fit's last checkpoint. If the file holds anything
/// else, `risk.nrbm` stays, and the model goes to `risk.unfinished.nrbm`, or else
/// `risk.unfinished-2.nrbm` and so on.
#[derive(Debug)]
pub struct Destination {
    path: PathBuf,
    /// The model that the fit has come from.
    continued: Option<Header>,
    /// A checkpoint that this fit made beside the file, which the finished model makes needless.
    beside: Option<PathBuf>,
}

impl Destination {
    /// For a new fit, or one that resumes `earlier`.
    pub fn new(path: &Path, earlier: Option<&Model>) -> Self {
        let continued = earlier.and_then(|model| header(model.bytes()));
        Self { path: path.to_owned(), continued, beside: None }
    }

    /// Saves an unfinished model, and returns where.
    pub fn checkpoint(&mut self, model: &Model) -> Result<PathBuf> {
        let is_free = |path: &PathBuf| is_vacant(path) || self.continues(path);
        // Nothing is replaced in a device or a pipe.
        let taken = replaced_file(&self.path).filter(|file| !is_free(file));
        let beside =
            taken.and_then(|file| (1..).map(|number| numbered_beside(&file, number)).find(is_free));
        let is_new = beside.as_ref().is_some_and(|path| !path.exists());
        let path = beside.unwrap_or_else(|| self.path.clone());
        write(model, &path)?;
        self.continued = header(model.bytes());
        if is_new {
            self.beside = Some(path.clone());
        }
        Ok(path)
    }

    /// Saves a fit's model. If the fit was interrupted, the result is then an
    /// [`ErrorKind::Cancelled`] error that says where the model is.
    pub fn save(&mut self, fit: &Fit) -> Result<()> {
        if !fit.interrupted {
            write(&fit.model, &self.path)?;
            if let Some(needless) = self.beside.take().filter(|path| self.continues(path)) {
                let _ = fs::remove_file(needless);
            }
            return Ok(());
        }
        let path = self.checkpoint(&fit.model)?;
        let kept = match path == self.path {
            true => String::new(),
            false => format!(", and {} is unchanged", self.path.display()),
        };
        let saved =
            message!("interrupted, so the model so far is saved in {}{}", path.display(), kept);
        let error = Error::of(ErrorKind::Cancelled, saved);
        Err(match fit.model.kind().can_be_resumed() {
            true => error.with_remedy(message!("add [resume {}] to carry on", path.display())),
            false => error,
        })
    }

    fn continues(&self, path: &Path) -> bool {
        let found = || File::open(path).ok().and_then(header);
        self.continued.is_some() && path.is_file() && found() == self.continued
    }
}

fn write(model: &Model, path: &Path) -> Result<()> {
    atomically(path, |out| Ok(out.write_all(model.bytes())?))
}

/// Whether there is no file, or an empty one.
fn is_vacant(path: &Path) -> bool {
    path.metadata().map_or(true, |file| file.is_file() && file.len() == 0)
}

fn numbered_beside(path: &Path, number: usize) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(if number == 1 { ".unfinished".to_owned() } else { format!(".unfinished-{number}") });
    if let Some(ending) = path.extension() {
        name.push(".");
        name.push(ending);
    }
    path.with_file_name(name)
}

/// The start of a model's file. It holds the length and the checksum, and so identifies the model.
type Header = [u8; 32];

fn header(mut file: impl Read) -> Option<Header> {
    let mut header = Header::default();
    file.read_exact(&mut header).ok().map(|()| header)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Runtime;
    use crate::dataset::{Dataset, Roles};
    use crate::fit::{Recipe, fit};
    use crate::model::ModelKind;
    use crate::table::Column;

    /// A different model for each seed.
    fn fitted(kind: ModelKind, seed: u64, interrupted: bool) -> Fit {
        let columns = [Column::new("a", 0..4), Column::new("b", [1, 0, 0, 1])];
        let data = Dataset::from_columns(columns, &Roles::default()).unwrap();
        let recipe = Recipe { seed: Some(seed), epochs: Some(1), ..Recipe::new(kind) };
        let fit = fit(&data, &data.all_rows(), &recipe, &Runtime::default(), &()).unwrap();
        Fit { interrupted, ..fit }
    }

    fn holds(path: &Path, fit: &Fit) -> bool {
        std::fs::read(path).is_ok_and(|bytes| bytes == fit.model.bytes())
    }

    #[test]
    fn an_unfinished_model_replaces_only_the_one_that_it_continues() {
        let folder = tempfile::tempdir().unwrap();
        let [path, beside, further] = ["m.nrbm", "m.unfinished.nrbm", "m.unfinished-2.nrbm"]
            .map(|name| folder.path().join(name));
        let fits = [0, 1, 2, 3, 4].map(|seed| fitted(ModelKind::Nrbm, seed, true));
        let stop = |earlier: Option<usize>, fit: usize| {
            let mut destination = Destination::new(&path, earlier.map(|at| &fits[at].model));
            destination.save(&fits[fit]).unwrap_err()
        };
        // An empty file, such as `mktemp` makes, is nothing to keep.
        std::fs::write(&path, "").unwrap();
        assert!(stop(None, 0).kind() == ErrorKind::Cancelled && holds(&path, &fits[0]));
        assert!(stop(Some(0), 1).to_string().contains("resume") && holds(&path, &fits[1]));
        assert!(stop(None, 2).to_string().contains("m.unfinished.nrbm, and "));
        assert!(stop(None, 3).to_string().contains("m.unfinished-2.nrbm, and "));
        assert!(holds(&beside, &fits[2]));
        stop(Some(2), 4);
        assert!(holds(&path, &fits[1]) && holds(&beside, &fits[4]) && holds(&further, &fits[3]));
    }

    #[test]
    fn only_what_can_be_resumed_says_so() {
        let folder = tempfile::tempdir().unwrap();
        let mut destination = Destination::new(&folder.path().join("m"), None);
        let error = destination.save(&fitted(ModelKind::Nmf, 0, true)).unwrap_err();
        assert!(error.message().remedies(&()).is_empty());
    }

    #[test]
    fn checkpoints_beside_an_earlier_model_go_when_the_fit_is_finished() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("m");
        let fits = [0, 1, 2, 3].map(|seed| fitted(ModelKind::Rbm, seed, false));
        fits[0].model.save(&path).unwrap();
        let mut destination = Destination::new(&path, None);
        for fit in &fits[1..3] {
            let beside = destination.checkpoint(&fit.model).unwrap();
            assert!(beside.ends_with("m.unfinished") && holds(&beside, fit));
            assert!(holds(&path, &fits[0]));
        }
        destination.save(&fits[3]).unwrap();
        assert!(holds(&path, &fits[3]) && folder.path().read_dir().unwrap().count() == 1);
    }
}
