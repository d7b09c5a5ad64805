//! Choosing the member of a zip archive that holds the data.

use std::io::{self, Cursor, Read};

use zip::ZipArchive;

use super::limits;
use super::source::Source;
use crate::base::{Error, Message, Result, input, list, message, quote};
use crate::data::table::GIVEN;
use crate::data::table::Guess;

/// Endings that mark a member as data when other files are beside it.
const DATA_ENDINGS: &[&str] = &[
    "csv", "tsv", "tab", "arff", "data", "dat", "xlsx", "xlsb", "xls", "ods", "npy", "svm",
    "libsvm", "gz",
];

/// A zip archive held in memory.
pub(crate) struct Zipped<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    packed: u64,
    /// The files, without folders or what operating systems leave behind.
    pub(crate) members: Vec<Member>,
}

pub(crate) struct Member {
    pub(crate) path: String,
    index: usize,
    size: u64,
}

impl Member {
    fn file_name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    fn is_litter(&self) -> bool {
        let name = self.file_name();
        name.is_empty()
            || name.starts_with(['.', '~'])
            || self.path.split('/').any(|part| part == "__MACOSX")
            || ["thumbs.db", "desktop.ini"].iter().any(|litter| name.eq_ignore_ascii_case(litter))
    }

    fn looks_like_data(&self) -> bool {
        let ending = self.path.rsplit('.').next().unwrap_or_default();
        DATA_ENDINGS.iter().any(|data| data.eq_ignore_ascii_case(ending))
    }
}

impl<'a> Zipped<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Result<Self> {
        let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let path = archive.name_for_index(index).transpose().map_err(damaged)?;
            let path = path.unwrap_or_default().into_owned();
            let size = archive.by_index_raw(index).map_err(damaged)?.size();
            members.push(Member { path, index, size });
        }
        members.retain(|member| !member.is_litter());
        Ok(Self { archive, packed: bytes.len() as u64, members })
    }

    pub(super) fn is_spreadsheet(&self) -> bool {
        let has = |path: &str| self.members.iter().any(|m| m.path.eq_ignore_ascii_case(path));
        has("xl/workbook.xml") || has("xl/workbook.bin") || has("content.xml") && has("mimetype")
    }

    /// Inflates every member once, for a reader that would do so with no limit.
    pub(super) fn check_inflation(&mut self) -> Result<()> {
        let limit = limits::inflated(self.packed).min(2 * limits::IN_MEMORY_BYTES);
        let mut total = 0;
        for index in 0..self.archive.len() {
            let file = self.archive.by_index(index).map_err(damaged)?;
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
                found.extend(all().filter(|(_, m)| m.file_name().eq_ignore_ascii_case(wanted)));
            }
            let [(at, member)] = found[..] else {
                let (count, wanted) = (found.len(), quote(wanted));
                return Err(input!(
                    "{} members are named {}; [member] takes {}",
                    count,
                    wanted,
                    paths
                ));
            };
            return Ok((at, Guess::new("member", &member.path, GIVEN), None));
        }
        let Some((at, member)) = all().rev().max_by_key(|(_, m)| (m.looks_like_data(), m.size))
        else {
            return Err(input!("the zip archive holds no file; check that it is the right one"));
        };
        if self.members.len() == 1 {
            return Ok((at, Guess::new("member", &member.path, "it is the only file"), None));
        }
        let path = quote(&member.path);
        let note =
            message!("read {}, the largest table of {}; pass [member] for another", path, paths);
        Ok((at, Guess::new("member", &member.path, "it is the largest table"), Some(note)))
    }

    /// The bytes of one of `members`, in an archive of this name that was `depth` layers deep.
    pub(crate) fn open(&mut self, at: usize, name: &str, depth: usize) -> Result<Source<'_>> {
        let member = &self.members[at];
        let file = self.archive.by_index(member.index).map_err(damaged)?;
        let path = member.path.replace(char::is_control, " ");
        Source::member(format!("{name} ({path})"), file, self.packed, depth)
    }
}

fn damaged(why: impl std::fmt::Display) -> Error {
    input!("the zip archive cannot be read ({}); copy it again, or unpack it first", why)
}
