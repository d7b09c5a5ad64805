//! Visiting the files of a folder, tar or zip. Nothing is unpacked to disk.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::names;
use crate::base::{Error, Result, input, limits};
use crate::read::source::{Source, failure};
use crate::read::zipped::{self, Zipped};

const MAX_FILES: usize = 1 << 22;

/// Something that holds files.
pub(in crate::read) enum Container<'a> {
    Folder(&'a Path),
    Tar(Source<'a>),
    Zip(Zipped),
}

/// What a path leads to.
pub(super) enum Entry<'a> {
    /// A regular file, and the bytes read from disk so far, which bound what images may unpack to.
    File(&'a mut dyn Read, &'a dyn Fn() -> u64),
    /// A hard link in a tar: the same content as this earlier path.
    SameAs(String),
    /// A symbolic link in an archive, a device or a hidden file.
    Unread,
}

type Visit<'v> = &'v mut dyn FnMut(String, Entry) -> Result<()>;

/// Whether these first 512 bytes are the header of a tar archive.
pub(in crate::read) fn is_tar(start: &[u8]) -> bool {
    let Some(block) = start.get(..size_of::<tar::Header>()) else { return false };
    let header = tar::Header::from_byte_slice(block);
    // The oldest tar headers have no signature, so a correct checksum is accepted instead.
    let mut summed = header.clone();
    summed.set_cksum();
    header.as_ustar().is_some()
        || header.as_gnu().is_some()
        || block.contains(&0) && header.cksum().ok() == summed.cksum().ok()
}

impl Container<'_> {
    pub(super) fn name(&self) -> String {
        match self {
            Self::Folder(path) => path.components().as_path().display().to_string(),
            Self::Tar(source) => source.name().to_owned(),
            Self::Zip(zipped) => zipped.name.clone(),
        }
    }

    pub(super) fn walk(self, visit: Visit) -> Result<()> {
        let mut files = 0;
        let mut counted = |path: String, entry: Entry| {
            files += 1;
            if files > MAX_FILES {
                return Err(input!("it holds more than {} files, the limit; split it", MAX_FILES));
            }
            visit(names::plain(&path), entry)
        };
        match self {
            Self::Folder(path) => walk_folder(path, &mut counted),
            Self::Tar(source) => walk_tar(source, &mut counted),
            Self::Zip(zipped) => walk_zip(zipped, &mut counted),
        }
    }
}

fn walk_folder(root: &Path, visit: Visit) -> Result<()> {
    let at = |path: &Path| {
        let path = path.display().to_string();
        move |error: io::Error| Error::from(error).in_file(path)
    };
    let mut packed = 0;
    let mut pending: Vec<(PathBuf, Vec<PathBuf>)> = vec![(root.to_owned(), Vec::new())];
    while let Some((folder, mut ancestors)) = pending.pop() {
        let real = fs::canonicalize(&folder).map_err(at(&folder))?;
        if ancestors.iter().any(|ancestor| ancestor.starts_with(&real)) {
            return Err(input!("this link leads back to a folder above it; remove it")
                .in_file(folder.display()));
        }
        ancestors.push(real);
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(at(&folder))?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let path = entry.path();
            let name = decode_path(
                path.strip_prefix(root).unwrap_or(&path).as_os_str().as_encoded_bytes(),
            );
            if names::is_hidden(&entry.file_name().to_string_lossy()) {
                visit(name, Entry::Unread)?;
                continue;
            }
            let found = fs::metadata(&path).map_err(at(&path))?;
            if found.is_dir() {
                pending.push((path, ancestors.clone()));
            } else if found.is_file() {
                packed += found.len();
                let mut reader = fs::File::open(&path).map_err(at(&path))?;
                visit(name, Entry::File(&mut reader, &|| packed))?;
            } else {
                visit(name, Entry::Unread)?;
            }
        }
    }
    Ok(())
}

fn walk_tar(source: Source, visit: Visit) -> Result<()> {
    let packed = Rc::clone(&source.packed);
    let mut archive = tar::Archive::new(source);
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let (name, kind) = (decode_path(&entry.path_bytes()), entry.header().entry_type());
        // The oldest archives mark a folder only by the end of its name.
        if kind.is_dir() || name.ends_with('/') || kind.is_pax_global_extensions() {
            continue;
        } else if let Some(first) = entry.link_name_bytes().filter(|_| kind.is_hard_link()) {
            visit(name, Entry::SameAs(names::plain(&decode_path(&first))))?;
        } else if kind.is_file() || kind.is_contiguous() {
            visit(name, Entry::File(&mut entry, &|| packed.get()))?;
        } else {
            visit(name, Entry::Unread)?;
        }
    }
    // Reading to the end checks any gzip checksum. A whole tar ends in two empty blocks and only
    // one has been read, so finding nothing more means that it is cut short.
    if io::copy(&mut archive.into_inner(), &mut io::sink()).map_err(failure)? == 0 {
        return Err(damaged(io::ErrorKind::UnexpectedEof.into()));
    }
    Ok(())
}

fn walk_zip(Zipped { mut archive, packed, members, .. }: Zipped, visit: Visit) -> Result<()> {
    let mut allowance = limits::inflated(packed);
    let read =
        members.iter().filter(|member| names::kind(&names::plain(&member.path)).is_example());
    zipped::check_stated(read.map(|member| member.size), allowance)?;
    for index in 0..archive.len() {
        let decoded = archive.name_for_index(index).transpose().map_err(zipped::damaged)?;
        let decoded = decoded.unwrap_or_default().into_owned();
        let member = zipped::unpack(&mut archive, index)?;
        // The format's own encoding is code page 437, but many programs write UTF-8 unmarked.
        let name = str::from_utf8(member.name_raw()).map_or(decoded, str::to_owned);
        if member.is_symlink() {
            visit(name, Entry::Unread)?;
        } else if !member.is_dir() {
            let mut reader = member.take(allowance);
            let visited = visit(name, Entry::File(&mut reader, &|| packed));
            allowance = reader.limit();
            if allowance == 0 {
                return Err(input!(
                    "it unpacks to more than the limit for a file of its size; unpack it first"
                ));
            }
            visited?;
        }
    }
    Ok(())
}

/// Decodes each part of a path apart, so that a folder has the same name for all its files.
fn decode_path(path: &[u8]) -> String {
    path.split(|&byte| byte == b'/').map(crate::read::decode).collect::<Vec<_>>().join("/")
}

fn damaged(error: io::Error) -> Error {
    match error.downcast::<Error>() {
        Ok(ours) => ours,
        Err(error) if error.raw_os_error().is_some() => error.into(),
        Err(_) => input!("the archive is damaged or cut short; copy it again"),
    }
}
