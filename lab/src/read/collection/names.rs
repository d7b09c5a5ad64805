//! What the paths in a collection tell about its files: their kinds and their order.

use crate::read::decode::composed;

const TABLE_ENDINGS: [&str; 6] = [".csv", ".tsv", ".arff", ".xlsx", ".data", ".parquet"];
/// Up to this many images or texts beside a table are taken for its figures and notes.
const MOST_ATTACHMENTS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Image,
    Text,
    /// No ending, or a number for one: the content must tell.
    Unmarked,
    /// Hidden files, and notes about the collection itself.
    Ignored,
    Other,
}

impl Kind {
    /// Whether such a file is read.
    pub(super) fn is_example(self) -> bool {
        matches!(self, Self::Image | Self::Text | Self::Unmarked)
    }
}

/// A path with `/` between its parts, and with accents in one form whichever system wrote it.
pub(super) fn plain(path: &str) -> String {
    let parts: Vec<&str> =
        path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
    composed(&parts.join("/"))
}

pub(in crate::read) fn is_hidden(part: &str) -> bool {
    let names = ["__MACOSX", "Thumbs.db", "desktop.ini"];
    part.starts_with('.') || names.iter().any(|name| part.eq_ignore_ascii_case(name))
}

pub(super) fn kind(path: &str) -> Kind {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    match ending {
        _ if path.split('/').any(is_hidden) => Kind::Ignored,
        "pgm" | "ppm" | "pbm" | "pnm" | "png" | "jpg" | "jpeg" | "jpe" | "jfif" => Kind::Image,
        _ if matches!(stem, "readme" | "license" | "licence" | "copying") => Kind::Ignored,
        "txt" | "text" | "md" => Kind::Text,
        _ if ending.bytes().all(|byte| byte.is_ascii_digit()) => Kind::Unmarked,
        _ => Kind::Other,
    }
}

/// Whether a zip archive is a collection of images or documents, and not a table with its attachments.
pub(in crate::read) fn holds_examples(paths: &[&str]) -> bool {
    let by_name = |path: &str| match kind(&plain(path)) {
        // Mail and news messages often have only a number for a name. Other names without an
        // ending, such as MNIST's, are data files.
        Kind::Unmarked if path.ends_with(|c: char| c.is_ascii_digit()) => Kind::Text,
        Kind::Unmarked => Kind::Other,
        kind => kind,
    };
    let is_table = |path: &&str| TABLE_ENDINGS.iter().any(|end| path.to_lowercase().ends_with(end));
    let kinds = Vec::from_iter(paths.iter().map(|path| by_name(path)));
    let count = |wanted: Kind| kinds.iter().filter(|&&kind| kind == wanted).count();
    let (images, texts, others) = (count(Kind::Image), count(Kind::Text), count(Kind::Other));
    let are_attachments = paths.iter().any(is_table) && images.max(texts) <= MOST_ATTACHMENTS;
    !are_attachments && ((images > others && images >= texts) || texts > others.max(1))
}

/// Sorts `s2` before `s10`, ignoring case; the path itself breaks ties.
pub(in crate::read) fn natural_key(path: &str) -> (Vec<u8>, String) {
    let (mut key, lower) = (Vec::new(), path.to_lowercase());
    for run in lower.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', digits.len().min(255) as u8]);
            key.extend(digits);
        } else {
            key.extend(run.iter().map(|&byte| if byte == b'/' { 0 } else { byte }));
        }
    }
    (key, path.to_owned())
}

/// The folders that all the paths begin with, up to and including a `/`.
pub(super) fn shared_folder<'a>(mut paths: impl Iterator<Item = &'a str>) -> &'a str {
    let folder = |path: &'a str| &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    let mut shared = folder(paths.next().unwrap_or(""));
    for path in paths {
        while !path.starts_with(shared) {
            shared = folder(&shared[..shared.len() - 1]);
        }
    }
    shared
}
