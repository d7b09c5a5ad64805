//! The files that are half written, listed so that a process that must end at once can remove them.

use std::collections::LinkedList;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

/// A linked list can take an entry that was made beforehand, so nothing is allocated under the
/// lock, and a thread that runs out of memory can still call [`abandon`].
static PENDING: Mutex<LinkedList<PathBuf>> = Mutex::new(LinkedList::new());

fn listed() -> MutexGuard<'static, LinkedList<PathBuf>> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary file of every write in progress. The files that they were to replace stay.
///
/// It is for a process that is about to end without unwinding, on a signal or for lack of memory.
/// From then on, any thread that writes a file, or calls this again, waits for that end.
pub fn abandon() {
    let paths = listed();
    for path in paths.iter() {
        let _ = fs::remove_file(path);
    }
    std::mem::forget(paths);
}

/// A temporary file's place in the list, which must outlive the file.
struct Entry(PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        listed().extract_if(|path| *path == self.0).for_each(drop);
    }
}

/// A new file in a folder. It is removed when it is dropped, unless it has been given a name.
pub(super) struct Pending {
    pub(super) file: NamedTempFile,
    _entry: Entry,
}

impl Pending {
    pub(super) fn create(folder: &Path, options: &OpenOptions) -> io::Result<Self> {
        let open = |path: &Path| -> io::Result<File> {
            let mut entry = LinkedList::from([path.to_owned()]);
            let mut paths = listed();
            let file = options.clone().write(true).create_new(true).open(path)?;
            paths.append(&mut entry);
            Ok(file)
        };
        let file =
            tempfile::Builder::new().prefix(".nrbm-").suffix(".tmp").make_in(folder, open)?;
        Ok(Self { _entry: Entry(file.path().to_owned()), file })
    }
}
