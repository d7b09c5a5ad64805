//! Reading Apache Parquet. A file stores each group of rows column by column, and an open column
//! takes about 2 MB. So the columns are decoded one at a time into a `Spool`, from which rows are
//! then read.

mod cells;
mod damage;
mod spool;

use std::fs::File;

use parquet::basic::Compression;
use parquet::file::reader::{FileReader, RowGroupReader, SerializedFileReader};
use parquet::schema::types::SchemaDescriptor;

use super::ReadOptions;
use super::blocks::Blocks;
use super::source::Source;
use crate::base::{Result, input, limits, list, message, quote};
use crate::read::temporary;
use crate::table::{Table, TableBuilder};
use damage::{damaged, guarded};
use spool::{Cursor, Spool};

/// A spool moves to disk past this size, or past half a block if that is less.
const SPOOL_BYTES: usize = 256 << 20;

pub(super) fn read(
    mut source: Source,
    options: &ReadOptions,
    blocks: &mut Blocks,
) -> Result<Table> {
    let name = source.name().to_owned();
    let file = source.file.take().map_or_else(|| temporary::copy_of(source), Ok)?;
    let most_bytes = limits::inflated(file.metadata()?.len());
    let reader = guarded(|| SerializedFileReader::new(file).map_err(damaged))?;
    let schema = reader.metadata().file_metadata().schema_descr();
    let (columns, nested) = flat_columns(schema);
    if columns.is_empty() {
        return Err(input!("it has no column of plain values; flatten it, or export it as CSV"));
    }
    check_groups(&reader, &columns, most_bytes)?;

    let mut builder = TableBuilder::new(&name, columns.iter().map(|(_, name)| name))?;
    if let Some(tokens) = &options.missing {
        builder.set_missing_tokens(tokens);
    }
    builder.table.decimal.asked = options.decimal;
    let mut rows = 0;
    let mut spool = Spool::new((blocks.bytes() / 2).min(SPOOL_BYTES), most_bytes);
    for index in 0..reader.num_row_groups() {
        let height = guarded(|| {
            decode(&*reader.get_row_group(index).map_err(damaged)?, &columns, &mut spool)
        })?;
        let mut cursors = spool.cursors();
        for _ in 0..height {
            rows += 1;
            cursors.iter_mut().try_for_each(Cursor::advance).map_err(temporary::failure)?;
            blocks.make_room(&mut builder)?;
            builder.push_line(rows, cursors.iter().map(Cursor::cell))?;
        }
    }
    if rows == 0 && !options.may_be_empty {
        return Err(input!("it has columns but no rows; check the step that wrote it"));
    }
    let mut table = blocks.last(builder);
    let names = list(nested.iter().take(8).copied(), ", ");
    let note = message!("left out {}, whose cells are maps or nested lists", names);
    table.notes.extend((!nested.is_empty()).then_some(note));
    Ok(table)
}

/// The position and name of each column that a table can hold, and the names of the others.
fn flat_columns(schema: &SchemaDescriptor) -> (Vec<(usize, String)>, Vec<&str>) {
    let (mut flat, mut nested) = (Vec::new(), Vec::new());
    let root_of = |at: usize| (at < schema.num_columns()).then(|| schema.get_column_root_idx(at));
    for (at, column) in schema.columns().iter().enumerate() {
        let root = schema.get_column_root(at).name();
        let is_alone = ![at.wrapping_sub(1), at + 1].map(root_of).contains(&root_of(at));
        match column.max_rep_level() {
            // pandas saves an unnamed index under this name.
            _ if root.starts_with("__index_level_") => {}
            0 => flat.push((at, super::decode::composed(&column.path().string()))),
            1 if is_alone => flat.push((at, super::decode::composed(root))),
            _ => nested.push(root),
        }
    }
    nested.dedup();
    (flat, nested)
}

/// Refuses what the footer already shows to be unreadable or past a limit.
fn check_groups(
    reader: &SerializedFileReader<File>,
    columns: &[(usize, String)],
    most_bytes: u64,
) -> Result<()> {
    let mut rows = 0_u64;
    for group in reader.metadata().row_groups() {
        rows = rows.saturating_add(u64::try_from(group.num_rows()).map_err(damaged)?);
        for chunk in group.columns() {
            if matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO) {
                return Err(input!(
                    "it is compressed with Brotli or LZO; write it with snappy, zstd, gzip or lz4"
                ));
            }
        }
    }
    limits::check_shape(rows, columns.len() as u64)?;
    spool::check_size(rows * columns.len() as u64, most_bytes)
}

/// Fills the spool with a group's columns, and returns the number of its rows.
fn decode(
    group: &dyn RowGroupReader,
    columns: &[(usize, String)],
    spool: &mut Spool,
) -> Result<u64> {
    let height = group.metadata().num_rows() as u64;
    spool.clear()?;
    for (at, name) in columns {
        let reader = group.get_column_reader(*at).map_err(damaged)?;
        let column = group.metadata().column(*at).column_descr();
        let found = spool.add_column(|push| cells::read(reader, column, height, push));
        match found.map_err(|error| error.at_column(quote(name)))? {
            found if found == height => {}
            found => return Err(damaged(format_args!("{name} has {found} of {height} rows"))),
        }
    }
    Ok(height)
}
