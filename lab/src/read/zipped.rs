//! Opening a zip archive, and choosing the member that holds the data.

use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};

use zip::read::ZipFile;
use zip::{CompressionMethod, ZipArchive};

use super::source::Source;
use crate::base::{Error, Message, Result, input, limits, list, message, quote};
use crate::table::{GIVEN, Guess};

/// Endings that mark a member as data when other files are beside it.
const DATA_ENDINGS: &[&str] = &[
    "csv", "tsv", "tab", "arff", "data", "dat", "xlsx", "xlsb", "xls", "ods", "npy", "npz", "svm",
    "libsvm", "gz", "parquet",
];

const METHODS: [CompressionMethod; 3] =
    [CompressionMethod::STORE, CompressionMethod::DEFLATE, CompressionMethod::DEFLATE64];

type Archive = ZipArchive<Box<dyn Seekable>>;

pub(super) trait Seekable: Read + Seek {}
impl<T: Read + Seek> Seekable for T {}

/// A zip archive, read in place if it is a file and otherwise held in memory.
pub(super) struct Zipped {
    pub(super) archive: Archive,
    pub(super) packed: u64,
    /// The archive's name, and the layers of compression around it.
    pub(super) name: String,
    depth: usize,
    /// The files, without folders or what operating systems leave behind.
    pub(super) members: Vec<Member>,
}

pub(super) struct Member {
    pub(super) path: String,
    index: usize,
    pub(super) size: u64,
}

impl Member {
    fn file_name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    fn is_system_file(&self) -> bool {
        let name = self.file_name();
        name.is_empty()
            || name.starts_with(['.', '~'])
            || self.path.split('/').any(|part| part == "__MACOSX")
            || ["thumbs.db", "desktop.ini"].iter().any(|known| name.eq_ignore_ascii_case(known))
    }

    fn looks_like_data(&self) -> bool {
        let ending = self.path.rsplit('.').next().unwrap_or_default();
        DATA_ENDINGS.iter().any(|data| data.eq_ignore_ascii_case(ending))
    }
}

impl Zipped {
    pub(super) fn new(mut source: Source) -> Result<Self> {
        let mut reader: Box<dyn Seekable> = match source.file.take() {
            Some(file) => Box::new(BufReader::new(file)),
            None => Box::new(Cursor::new(source.read_all()?)),
        };
        let packed = reader.seek(SeekFrom::End(0))?;
        let mut archive = ZipArchive::new(reader).map_err(damaged)?;
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let path = archive.name_for_index(index).transpose().map_err(damaged)?;
            let path = path.unwrap_or_default().into_owned();
            let size = archive.by_index_raw(index).map_err(damaged)?.size();
            members.push(Member { path, index, size });
        }
        members.retain(|member| !member.is_system_file());
        Ok(Self { archive, packed, name: source.name().to_owned(), depth: source.depth, members })
    }

    /// The whole archive, for a reader of workbooks.
    pub(super) fn into_bytes(self) -> Result<Vec<u8>> {
        let mut reader = self.archive.into_inner();
        reader.rewind()?;
        Source::new(&self.name, reader)?.read_all()
    }

    pub(super) fn is_spreadsheet(&self) -> bool {
        let has = |path: &str| self.members.iter().any(|m| m.path.eq_ignore_ascii_case(path));
        has("xl/workbook.xml") || has("xl/workbook.bin") || has("content.xml") && has("mimetype")
    }

    /// Checks the unpacked size by inflating every member. The reader of workbooks has no limit of
    /// its own.
    pub(super) fn check_inflation(&mut self) -> Result<()> {
        let limit = limits::inflated(self.packed).min(2 * limits::IN_MEMORY_BYTES);
        check_stated(self.members.iter().map(|member| member.size), limit)?;
        let mut total = 0;
        for index in 0..self.archive.len() {
            let file = unpack(&mut self.archive, index)?;
            total +=
                io::copy(&mut file.take(limit + 1 - total), &mut io::sink()).map_err(damaged)?;
            if total > limit {
                let limit = limit >> 20;
                return Err(input!("it unpacks to more than the limit of {} MiB; use CSV", limit));
            }
        }
        Ok(())
    }

    /// The place in `members` of the one asked for, or else of the largest table.
    pub(super) fn choose(&self, wanted: Option<&str>) -> Result<(usize, Guess, Option<Message>)> {
        let all = || self.members.iter().enumerate();
        let paths = list(all().take(20).map(|(_, member)| member.path.as_str()), ", ");
        if let Some(wanted) = wanted {
            let mut found: Vec<_> = all().filter(|(_, m)| m.path == wanted).collect();
            if found.is_empty() {
                found.extend(all().filter(|(_, m)| m.path.strip_suffix(".npy") == Some(wanted)));
            }
            if found.is_empty() {
                found.extend(all().filter(|(_, m)| m.file_name().eq_ignore_ascii_case(wanted)));
            }
            let [(at, member)] = found[..] else {
                let found = format!("{} members are named {}", found.len(), quote(wanted));
                return Err(input!("{}; [member] takes {}", found, paths));
            };
            return Ok((at, Guess::new("member", &member.path, GIVEN), None));
        }
        let is_part = |(_, member): &(usize, &Member)| {
            member.looks_like_data()
                && (member.file_name().starts_with("part-")
                    || member.path.contains('=') && member.path.ends_with(".parquet"))
        };
        if all().filter(is_part).count() > 1 {
            return Err(input!(
                "it holds a table in several parts; unpack it, and name the folder; or name one part with [member]"
            ));
        }
        let largest = all().rev().max_by_key(|(_, m)| (m.looks_like_data(), m.size));
        let empty = || input!("the zip archive holds no file; check that it is the right one");
        let (at, member) = largest.ok_or_else(empty)?;
        if self.members.len() == 1 {
            return Ok((at, Guess::new("member", &member.path, "it is the only file"), None));
        }
        let path = quote(&member.path);
        let note =
            message!("read {}, the largest table of {}; pass [member] for another", path, paths);
        Ok((at, Guess::new("member", &member.path, "it is the largest table"), Some(note)))
    }

    /// The bytes of one of `members`.
    pub(super) fn open(&mut self, at: usize) -> Result<Source<'_>> {
        let member = &self.members[at];
        check_stated([member.size], limits::inflated(self.packed))?;
        let file = unpack(&mut self.archive, member.index)?;
        let path = member.path.replace(char::is_control, " ");
        let packed = std::rc::Rc::new(self.packed.into());
        Source::inflating(format!("{} ({path})", self.name), file, packed, self.depth)
    }
}

/// Refuses members whose headers already show them to be past the limit. A header may understate
/// the size, so what is unpacked is counted too.
pub(super) fn check_stated(sizes: impl IntoIterator<Item = u64>, limit: u64) -> Result<()> {
    if sizes.into_iter().fold(0, u64::saturating_add) > limit {
        return Err(input!(
            "it unpacks to more than {} MiB, the limit for a file of its size; unpack it first, or use CSV",
            limit >> 20
        ));
    }
    Ok(())
}

/// Starts to unpack a member. A password or an unsupported method gets its own message.
pub(super) fn unpack(
    archive: &mut Archive,
    index: usize,
) -> Result<ZipFile<'_, Box<dyn Seekable>>> {
    let packed = archive.by_index_raw(index).map_err(damaged)?;
    let (method, encrypted) = (packed.compression(), packed.encrypted());
    drop(packed);
    if encrypted {
        return Err(input!("the zip archive has a password; unpack it first"));
    } else if !METHODS.contains(&method) {
        return Err(input!("the zip archive is compressed with {}; unpack it first", method));
    }
    archive.by_index(index).map_err(damaged)
}

pub(super) fn damaged(why: impl std::fmt::Display) -> Error {
    input!("the zip archive cannot be read ({}); copy it again, or unpack it first", why)
}
