//! Reading Apache Parquet. A file stores each group of rows column by column, and an open column
//! takes about 2 MB. So the columns are decoded one at a time into a `Spool`, from which rows are
//! then read.

mod cells;
mod damage;
mod schema;
mod spool;
mod times;

use std::fs::File;
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::column::reader::get_column_reader;
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::SchemaDescriptor;

use super::ReadOptions;
use super::blocks::Blocks;
use super::source::Source;
use crate::base::{Result, input, limits, list, message, quote};
use crate::read::temporary;
use crate::table::{Cell, Declared, Table, TableBuilder};
use cells::Logical;
use damage::{damaged, guarded};
use schema::Schema;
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
    let footer = guarded(|| ParquetMetaDataReader::new().parse_and_finish(&file).map_err(damaged))?;
    let (file, recorded) = (Arc::new(file), guarded(|| Schema::of(footer.file_metadata()))?);
    let (columns, nested) = flat_columns(footer.file_metadata().schema_descr(), &recorded)?;
    if columns.is_empty() {
        return Err(input!("it has no column of plain values; flatten it, or export it as CSV"));
    }
    check_groups(&footer, columns.len(), most_bytes)?;

    let counter = recorded.counter.filter(|index| columns.iter().all(|own| own.name != index.name));
    let names = columns.iter().map(|column| &column.name);
    let mut builder =
        TableBuilder::new(&name, names.chain(counter.iter().map(|index| &index.name)))?;
    let types = columns.iter().map(|column| column.declared.clone());
    for (at, declared) in types.chain(counter.iter().map(|_| Some(Declared::Index))).enumerate() {
        declared.into_iter().for_each(|declared| builder.declare(at, declared));
    }
    if let Some(tokens) = &options.missing {
        builder.set_missing_tokens(tokens);
    }
    builder.table.decimal.asked = options.decimal;
    let mut rows = 0;
    let mut spool = Spool::new((blocks.bytes() / 2).min(SPOOL_BYTES), most_bytes);
    for group in footer.row_groups() {
        let height = guarded(|| decode(&file, group, &columns, &mut spool))?;
        let mut cursors = spool.cursors();
        for _ in 0..height {
            rows += 1;
            cursors.iter_mut().try_for_each(Cursor::advance).map_err(temporary::failure)?;
            blocks.make_room(&mut builder)?;
            let cells = cursors.iter().map(Cursor::cell);
            match &counter {
                None => builder.push_line(rows, cells)?,
                Some(index) => {
                    let count = index.start as f64 + index.step as f64 * (rows - 1) as f64;
                    builder.push_line(rows, cells.chain([Cell::Number(count)]))?
                }
            }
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

/// A column that a table can hold.
struct Flat {
    position: usize,
    name: String,
    logical: Logical,
    declared: Option<Declared>,
}

/// Those columns, and the names of the others.
fn flat_columns<'a>(
    schema: &'a SchemaDescriptor,
    recorded: &Schema,
) -> Result<(Vec<Flat>, Vec<&'a str>)> {
    let (mut flat, mut nested) = (Vec::new(), Vec::new());
    let root_of = |at: usize| (at < schema.num_columns()).then(|| schema.get_column_root_idx(at));
    for (at, column) in schema.columns().iter().enumerate() {
        let root = schema.get_column_root(at).name();
        let is_alone = ![at.wrapping_sub(1), at + 1].map(root_of).contains(&root_of(at));
        let name = match column.max_rep_level() {
            // pandas and Dask save an unnamed index under these names.
            _ if root.starts_with("__index_level_") || root == "__null_dask_index__" => continue,
            0 => super::decode::composed(&column.path().string()),
            1 if is_alone => super::decode::composed(root),
            _ => {
                nested.push(root);
                continue;
            }
        };
        let recorded = recorded.columns.get(&name).cloned().unwrap_or_default();
        let logical =
            Logical::of(column, &recorded).map_err(|error| error.at_column(quote(&name)))?;
        flat.push(Flat { position: at, name, declared: logical.declared(&recorded), logical });
    }
    nested.dedup();
    Ok((flat, nested))
}

/// Refuses what the footer already shows to be unreadable or past a limit.
fn check_groups(footer: &ParquetMetaData, columns: usize, most_bytes: u64) -> Result<()> {
    let mut rows = 0_u64;
    for group in footer.row_groups() {
        rows = rows.saturating_add(u64::try_from(group.num_rows()).map_err(damaged)?);
        for chunk in group.columns() {
            if matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO) {
                return Err(input!(
                    "it is compressed with Brotli or LZO; write it with snappy, zstd, gzip or lz4"
                ));
            }
        }
    }
    limits::check_shape(rows, columns as u64)?;
    spool::check_size(rows * columns as u64, most_bytes)
}

/// Fills the spool with a group's columns, and returns the number of its rows.
fn decode(
    file: &Arc<File>,
    group: &RowGroupMetaData,
    columns: &[Flat],
    spool: &mut Spool,
) -> Result<u64> {
    let height = group.num_rows() as u64;
    spool.clear()?;
    for Flat { position, name, logical, .. } in columns {
        // Java's writer gives the offset 0 to mean that there is none.
        let chunk = group.column(*position);
        let offset = chunk.dictionary_page_offset().filter(|&offset| offset > 0);
        let chunk = chunk
            .clone()
            .into_builder()
            .set_dictionary_page_offset(offset)
            .build()
            .map_err(damaged)?;
        let pages = SerializedPageReader::new(Arc::clone(file), &chunk, height as usize, None);
        let reader = get_column_reader(chunk.column_descr_ptr(), Box::new(pages.map_err(damaged)?));
        let found = spool
            .add_column(|push| cells::read(reader, chunk.column_descr(), logical, height, push));
        match found.map_err(|error| error.at_column(quote(name)))? {
            found if found == height => {}
            found => return Err(damaged(format_args!("{name} has {found} of {height} rows"))),
        }
    }
    Ok(height)
}
