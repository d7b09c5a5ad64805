//! Reading a table that is saved as a folder of parts, as Spark, Dask and Arrow write one.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::blocks::Blocks;
use super::collection::{is_hidden, natural_key};
use super::source::Source;
use super::{Input, ReadOptions};
use crate::base::{Error, Message, Result, input, quote};
use crate::dataset::Reading;
use crate::table::{Cell, Guess, Table, TableBuilder};

/// The words that writers put in the names of parts, besides numbers and the table's own name.
const WORDS: &str = "part parts data chunk shard file batch parquet pq parq csv tsv \
    snappy zstd gz gzip lz4 uncompressed";
const ENDINGS: [&str; 5] = [".parquet", ".pq", ".parq", ".csv", ".tsv"];
/// The name that Hive gives the partition of missing values.
const NO_VALUE: &str = "__HIVE_DEFAULT_PARTITION__";
/// Folders are followed this deep, which also ends a circle of links.
const DEEPEST: usize = 12;
/// The memory that one block of a part takes on its way into the table.
const BLOCK_BYTES: usize = 8 << 20;

/// Reads one file, which may hand over its rows in blocks.
pub(super) type ReadFile = fn(Source, &ReadOptions, &mut Blocks) -> Result<Reading>;

/// The files of a folder that holds nothing but tables.
pub(crate) struct Parts {
    folder: PathBuf,
    /// Each file's path within the folder, in natural order.
    files: Vec<PathBuf>,
}

impl Parts {
    /// `None` if the folder holds no table, or holds other files than tables and notes about them.
    pub(crate) fn find(folder: &Path) -> Result<Option<Self>> {
        let (mut files, mut pending) = (Vec::new(), vec![PathBuf::new()]);
        while let Some(within) = pending.pop() {
            let here = folder.join(&within);
            let failure = |error| Error::from(error).in_file(here.display());
            for entry in fs::read_dir(&here).map_err(failure)? {
                let name = entry.map_err(failure)?.file_name();
                let (path, lower) = (within.join(&name), name.to_string_lossy().to_lowercase());
                let Ok(about) = fs::metadata(folder.join(&path)) else { return Ok(None) };
                if is_hidden(&lower)
                    || lower.starts_with('_') && !lower.contains('=')
                    || lower.starts_with("readme")
                {
                    continue;
                } else if about.is_dir() && path.components().count() < DEEPEST {
                    pending.push(path);
                } else if about.is_file() && about.len() == 0 {
                    continue;
                } else if about.is_file() && is_table(&folder.join(&path), &lower) {
                    files.push(path);
                } else {
                    return Ok(None);
                }
            }
        }
        files.sort_by_cached_key(|path| natural_key(&path.to_string_lossy()));
        Ok((!files.is_empty()).then(|| Self { folder: folder.components().collect(), files }))
    }

    /// Whether their names show that they are one table, and not a table each.
    pub(super) fn are_named_as_parts(&self) -> bool {
        let own = self.folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let own = own.split('.').next().unwrap_or_default();
        let is_usual = |word: &str| {
            let is_number = word.contains(|c: char| c.is_ascii_digit())
                && !word.contains(|c: char| !c.is_ascii_hexdigit());
            let word = word.trim_end_matches(|c: char| c.is_ascii_digit());
            // Part of a random id may have only letters.
            let is_id = word.len() == 4 && word.chars().all(|c| c.is_ascii_hexdigit());
            is_number || is_id || words(WORDS).any(|known| known == word)
        };
        self.files.iter().all(|path| {
            let mut names = path.iter().map(|name| name.to_string_lossy().to_lowercase()).rev();
            let (file, mut folders) = (names.next().unwrap_or_default(), names.peekable());
            match folders.peek() {
                Some(_) => folders.all(|folder| folder.contains('=')),
                None => words(&file.replacen(own, "", 1)).all(is_usual),
            }
        })
    }

    /// Joins the parts, each of which is read by `read`. A folder such as `ward=north` gives its
    /// rows that column.
    pub(super) fn read(
        &self,
        options: &ReadOptions,
        blocks: &mut Blocks,
        read: ReadFile,
    ) -> Result<Reading> {
        let name = self.folder.display().to_string();
        super::transposed::refuse("a folder of parts", options)?;
        if ["_delta_log", ".hoodie"].iter().any(|log| self.folder.join(log).exists()) {
            return Err(input!("it is a table with a log of changes, and may hold rows that were deleted; export its present rows as Parquet").in_file(name));
        }
        let inner = ReadOptions { may_be_empty: true, ..options.clone() };
        let (mut joined, mut notes, mut dialect) = (None, Vec::new(), Vec::new());
        for path in &self.files {
            let (file, keys, bytes) = (self.folder.join(path), partition(path), blocks.bytes() / 2);
            let mut add = |block: Input| {
                let Input::Table(block) = block else { return Err(input!("it is not a table")) };
                joined
                    .get_or_insert_with(|| Joined::new(&name, &block, &keys))
                    .add(&block, &keys, blocks)
            };
            let last = read(
                Source::open(&file)?,
                &inner,
                &mut Blocks::new(bytes.min(BLOCK_BYTES), 0, &mut add),
            )?;
            add(last.input).map_err(|error| error.in_file(file.display()))?;
            let is_new = |note: &Message| {
                notes.iter().all(|known: &Message| known.cause(&()) != note.cause(&()))
            };
            let new = Vec::from_iter(last.notes.into_iter().filter(is_new));
            notes.extend(new.into_iter().map(|note| note.within(file.display())));
            dialect = last.dialect;
        }
        let Some(Joined { mut builder, .. }) =
            joined.filter(|joined| joined.rows > 0 || options.may_be_empty)
        else {
            return Err(
                input!("its parts have no rows; check the step that wrote it").in_file(name)
            );
        };
        dialect.insert(0, Guess::new("parts", self.files.len(), "the folder holds only tables"));
        (builder.table.dialect, builder.table.notes) = (dialect, notes);
        Ok(Reading::new(Input::Table(blocks.last(builder))))
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Hive and Athena give their parts no ending.
fn is_table(path: &Path, name: &str) -> bool {
    ENDINGS.iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending))
        || !name.contains('.')
            && Source::open(path)
                .is_ok_and(|mut file| file.peek(4).is_ok_and(|start| start == b"PAR1"))
}

/// The columns and values that a part's folders name.
fn partition(path: &Path) -> Vec<(String, String)> {
    let plain = |text: &str| {
        let bytes = Vec::from_iter(percent_encoding::percent_decode_str(text));
        super::decode::composed(&super::decode(&bytes))
    };
    let key = |folder: &std::ffi::OsStr| {
        let (name, value) = folder.to_str()?.split_once('=')?;
        Some((plain(name), if value == NO_VALUE { String::new() } else { plain(value) }))
    };
    path.parent().into_iter().flatten().filter_map(key).collect()
}

/// The table so far.
struct Joined {
    builder: TableBuilder,
    names: Vec<String>,
    rows: u64,
}

impl Joined {
    fn new(name: &str, first: &Table, keys: &[(String, String)]) -> Self {
        let (mut builder, names) = (TableBuilder::like(first), Self::names(first, keys));
        builder.rename(name);
        names[first.columns().len()..].iter().for_each(|name| builder.add_column(name));
        Self { builder, names: names.into_iter().map(str::to_owned).collect(), rows: 0 }
    }

    /// A part's own columns, and then those that only its folders name.
    fn names<'a>(part: &'a Table, keys: &'a [(String, String)]) -> Vec<&'a str> {
        let mut names = Vec::from_iter(part.columns().iter().map(|column| column.name()));
        for (key, _) in keys {
            names.extend((!names.contains(&&**key)).then_some(&**key));
        }
        names
    }

    fn add(&mut self, block: &Table, keys: &[(String, String)], blocks: &mut Blocks) -> Result<()> {
        let own: HashMap<&str, usize> = Self::names(block, keys).into_iter().zip(0..).collect();
        let lacking = self.names.iter().map(String::as_str).find(|name| !own.contains_key(name));
        let extra = || {
            own.keys().copied().filter(|&name| !self.names.iter().any(|known| known == name)).min()
        };
        if let Some(name) = lacking.or_else(|| (own.len() != self.names.len()).then(extra)?) {
            return Err(input!(
                "only some files of its folder have the column {}, so they are not one table; name one file",
                quote(name)
            ));
        }
        let key = |name: &str| keys.iter().find(|key| key.0 == name).map_or("", |key| &key.1);
        let sources = Vec::from_iter(
            self.names
                .iter()
                .map(|name| block.columns().get(own[&**name]).ok_or_else(|| key(name))),
        );
        for row in 0..block.rows() {
            self.rows += 1;
            blocks.make_room(&mut self.builder)?;
            let cells = sources.iter().map(|source| {
                source.map_or_else(Cell::Text, |column| column.cell(column.code(row)))
            });
            self.builder.push_line(self.rows, cells)?;
        }
        Ok(())
    }
}
