//! Reading several related tables, given as files or as a folder.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Input, Parts, ReadOptions, read};
use crate::base::{Error, Result, input};
use crate::table::Table;

/// The endings of table files, before any `.gz`. `.txt` is left out: licences and checksums use it.
const ENDINGS: [&str; 8] = [".csv", ".tsv", ".parquet", ".xlsx", ".xlsb", ".xls", ".ods", ".arff"];

/// Reads files that must be tables, and may have no rows. A folder stands for the tables in it
/// and in the folders directly below it, unless it holds the parts of one table.
pub fn tables(paths: &[&Path], options: &ReadOptions) -> Result<Vec<Table>> {
    let options = ReadOptions { may_be_empty: true, ..options.clone() };
    let mut files: Vec<PathBuf> = Vec::new();
    for &path in paths {
        let found = if path.is_dir() { tables_in(path, 1)? } else { vec![path.to_owned()] };
        if found.is_empty() {
            return Err(input!("it holds no table; name the files").in_file(path.display()));
        }
        for file in found {
            if !files.contains(&file) {
                files.push(file);
            }
        }
    }
    let table = |file: &PathBuf| match read(file, &options)? {
        Input::Table(table) => Ok(table),
        Input::Matrix(_) => {
            Err(input!("it is a matrix of numbers; events need a table with named columns")
                .in_file(file.display()))
        }
    };
    files.iter().map(table).collect()
}

fn tables_in(folder: &Path, depth: isize) -> Result<Vec<PathBuf>> {
    if Parts::find(folder)?.is_some_and(|parts| parts.are_named_as_parts()) {
        return Ok(vec![folder.to_owned()]);
    } else if depth < 0 {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| Error::from(error).in_file(folder.display()))?;
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let mut found = Vec::new();
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        let is_table = ENDINGS.iter().any(|end| name.trim_end_matches(".gz").ends_with(end));
        match fs::metadata(&path) {
            _ if name.starts_with(['.', '~']) => {}
            Ok(about) if about.is_dir() => found.extend(tables_in(&path, depth - 1)?),
            // Some exports leave an unused table without even a header.
            Ok(about) if about.len() == 0 => {}
            _ => found.extend(is_table.then_some(path)),
        }
    }
    Ok(found)
}
