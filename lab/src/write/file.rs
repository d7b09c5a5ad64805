//! Replacing a file so that a failure never costs the earlier one.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::pending::Pending;
use crate::base::{Error, ErrorKind, Result, usage};

const MAX_LINKS: usize = 40;

enum Target {
    /// A regular file, present or not, with symbolic links followed.
    File(PathBuf),
    /// A device, pipe or inherited descriptor, which renaming would destroy or miss.
    Stream,
    /// Opening these again by name would give a second position in a redirected file.
    StandardOutput,
    StandardError,
}

/// Writes `path` through `fill`, replacing an earlier file only once the new one is whole and on disk.
///
/// A symbolic link is followed, and a replaced file keeps its permissions, and its owner and group
/// as far as the system lets this user give them.
/// Devices and pipes, such as `/dev/null` and `/dev/stdout`, are written directly.
pub(crate) fn atomically(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let written = resolve(path).and_then(|target| match target {
        Target::File(target) => replace(&target, fill),
        // Appending keeps what the shell's `>>` meant.
        Target::Stream => fill_buffered(OpenOptions::new().append(true).open(path)?, fill),
        Target::StandardOutput => fill_buffered(io::stdout(), fill),
        Target::StandardError => fill_buffered(io::stderr(), fill),
    });
    written.map_err(|error| {
        if error.kind() == ErrorKind::Io { error.in_file(path.display()) } else { error }
    })
}

/// Fails now, rather than after a long job, if `path` cannot be written. Returns the file that
/// writing would replace, unless it is a device or a pipe.
pub(super) fn check_writable(path: &Path) -> Result<Option<PathBuf>> {
    let Target::File(target) = resolve(path)? else { return Ok(None) };
    temporary_beside(&target).map(|_| Some(target))
}

/// What all the names of one file share, whether or not it exists yet.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Identity {
    /// Its device and its number there, which hard links share too.
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

impl Identity {
    pub(super) fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        if let Ok(file) = path.metadata() {
            use std::os::unix::fs::MetadataExt;
            return Some(Self::Inode(file.dev(), file.ino()));
        }
        let unborn = || Some(fs::canonicalize(folder_of(path)).ok()?.join(path.file_name()?));
        fs::canonicalize(path).ok().or_else(unborn).map(Self::Path)
    }
}

/// The file that writing to `path` would replace, unless it is written directly.
pub(crate) fn replaced_file(path: &Path) -> Option<PathBuf> {
    if let Ok(Target::File(target)) = resolve(path) { Some(target) } else { None }
}

fn resolve(path: &Path) -> Result<Target> {
    let mut target = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        let name = target.as_os_str().to_string_lossy();
        if name.is_empty() {
            return Err(usage!("the output name is empty; give a file name"));
        }
        if target.is_dir() || name.ends_with(std::path::is_separator) {
            return Err(Error::new(ErrorKind::Io, "this names a folder; give a file name"));
        }
        if is_descriptor(&target) {
            return Ok(match target.file_name().and_then(|number| number.to_str()) {
                Some("1") => Target::StandardOutput,
                Some("2") => Target::StandardError,
                _ => Target::Stream,
            });
        }
        match fs::read_link(&target) {
            Ok(next) => target = folder_of(&target).join(next),
            Err(_) if target.exists() && !target.is_file() => return Ok(Target::Stream),
            Err(_) => return Ok(Target::File(target)),
        }
    }
    Err(Error::new(ErrorKind::Io, "its symbolic links form a loop; choose another output name"))
}

/// `/dev/stdout` leads here, and looks like a regular file when the shell has redirected it to one.
fn is_descriptor(path: &Path) -> bool {
    same_file(folder_of(path), Path::new("/dev/fd"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}

fn temporary_beside(target: &Path) -> Result<Pending> {
    let folder = folder_of(target);
    if !folder.is_dir() {
        let message =
            format!("the folder {} does not exist; create it or choose another", folder.display());
        return Err(Error::new(ErrorKind::Io, message));
    }
    // Renaming would succeed over a write-protected file, so ask the system first.
    let earlier = match OpenOptions::new().write(true).open(target) {
        Ok(file) => Some(file.metadata()?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => {
            return Err(Error::new(
                ErrorKind::Io,
                format!("cannot be written ({error}); choose another output name"),
            ));
        }
    };
    #[cfg_attr(not(unix), allow(unused_mut))]
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    if earlier.is_some() {
        // Nobody else may open it before it has the earlier file's permissions.
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let temporary = Pending::create(folder, &options).map_err(|error| {
        let message = format!(
            "cannot write in the folder {} ({}); choose another",
            folder.display(),
            error.kind()
        );
        Error::new(ErrorKind::Io, message)
    })?;
    if let Some(earlier) = earlier {
        inherit(temporary.file.as_file(), &earlier);
    }
    Ok(temporary)
}

/// What the system refuses stays as it is: this user's own, and private.
fn inherit(file: &File, earlier: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but any member of a group may keep the group.
        let _ = fchown(file, Some(earlier.uid()), Some(earlier.gid()))
            .or_else(|_| fchown(file, None, Some(earlier.gid())));
    }
    let _ = file.set_permissions(earlier.permissions());
}

fn replace(target: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let temporary = temporary_beside(target)?;
    fill_buffered(temporary.file.as_file(), fill)?;
    temporary.file.as_file().sync_all()?;
    if let Err(mut failure) = temporary.file.persist(target) {
        if failure.error.kind() != io::ErrorKind::ResourceBusy {
            return Err(failure.error.into());
        }
        // Nothing can be renamed over a file that is mounted into a container, so the result is kept beside it.
        failure.file.disable_cleanup(true);
        return Err(Error::new(
            ErrorKind::Io,
            format!(
                "it is a mount point, which cannot be replaced safely, so the result is in {}; mount its folder instead",
                failure.file.path().display()
            ),
        ));
    }
    // Makes the rename durable where folders can be synced; the file is whole either way.
    let _ = File::open(folder_of(target)).and_then(|folder| folder.sync_all());
    Ok(())
}

fn fill_buffered(file: impl Write, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    fill(&mut out)?;
    Ok(out.flush()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn put(path: &Path, text: &str) -> Result<()> {
        atomically(path, |out| Ok(out.write_all(text.as_bytes())?))
    }

    #[test]
    fn a_full_disk_leaves_the_earlier_file_and_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        put(&path, "earlier").unwrap();
        let error = atomically(&path, |out| {
            out.write_all(&[0; 200_000])?;
            Err(io::Error::from(io::ErrorKind::StorageFull).into())
        });
        assert!(error.unwrap_err().to_string().contains("model"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn bad_targets_fail_early() {
        let folder = tempfile::tempdir().unwrap();
        let input = folder.path().join("in.csv");
        put(&input, "a").unwrap();
        let check_target = |path: &Path| {
            let mut guard = crate::write::Guard::default();
            guard.reads(&input);
            guard.file(path, crate::write::Content::Model)
        };
        let refusal = |path: &Path| check_target(path).unwrap_err().to_string();
        assert!(refusal(folder.path()).contains("names a folder"));
        assert!(refusal(&folder.path().join("new/")).contains("names a folder"));
        assert!(refusal(&folder.path().join("no/out")).contains("does not exist"));
        assert!(refusal(&folder.path().join("./in.csv")).contains("also an input"));
        check_target(&folder.path().join("out")).unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_and_permissions_kept() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [real, link, plain] = ["real", "link", "plain"].map(|name| folder.path().join(name));
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        symlink("real", &link).unwrap();
        put(&link, "one").unwrap();
        fs::write(&plain, "").unwrap();
        assert_eq!(mode(&real), mode(&plain));
        fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
        put(&link, "two").unwrap();
        assert!(link.is_symlink());
        assert_eq!((fs::read_to_string(&real).unwrap().as_str(), mode(&real)), ("two", 0o640));
    }

    #[cfg(unix)]
    #[test]
    fn the_owner_and_group_are_kept() {
        use std::os::unix::fs::{MetadataExt, chown};
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        let owners = || fs::metadata(&path).map(|file| (file.uid(), file.gid())).unwrap();
        put(&path, "one").unwrap();
        // Root can give the file to anyone. Another user can give it only to a group of theirs.
        if chown(&path, Some(1), Some(2)).is_err() {
            let groups = std::process::Command::new("id").arg("-G").output().unwrap().stdout;
            let last =
                String::from_utf8(groups).unwrap().split_whitespace().last().unwrap().parse();
            chown(&path, None, last.ok()).unwrap();
        }
        let earlier = owners();
        put(&path, "two").unwrap();
        assert_eq!((fs::read_to_string(&path).unwrap().as_str(), owners()), ("two", earlier));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn pipes_and_descriptors_are_written_in_place() {
        use std::os::fd::AsRawFd;
        let path_of = |descriptor: i32| PathBuf::from(format!("/dev/fd/{descriptor}"));
        assert!(matches!(resolve(Path::new("/dev/null")), Ok(Target::Stream)));
        assert!(matches!(resolve(Path::new("/dev/stdout")), Ok(Target::StandardOutput)));

        let (reader, writer) = io::pipe().unwrap();
        put(&path_of(writer.as_raw_fd()), "piped").unwrap();
        drop(writer);
        assert_eq!(io::read_to_string(reader).unwrap(), "piped");

        let mut log = tempfile::NamedTempFile::new().unwrap();
        log.write_all(b"one ").unwrap();
        put(&path_of(log.as_raw_fd()), "two").unwrap();
        assert_eq!(fs::read_to_string(log.path()).unwrap(), "one two");
    }
}
