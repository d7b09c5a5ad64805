//! Encoding a table's rows. A cell that many rows share is encoded once, and then copied.

use nrbm_core::encode::{Column, Flags, Value};

use super::inputs::{Builder, put_in_order};
use crate::base::Result;
use crate::table;

/// Entries are copied this many at a time, even past a cell's end. A loop of the exact length would
/// be slower, because the CPU could not predict where it stops.
const PIECE: usize = 4;
/// A column's levels are encoded in advance if it has at least so many rows for each.
const ROWS_PER_LEVEL: usize = 16;
/// About so many codes are read at once, a column at a time, so that shuffled rows share cache lines.
const CODES_AT_ONCE: usize = 1 << 18;
/// About so many cells are looked up, a column at a time, before they are copied a row at a time.
const CELLS_AT_ONCE: usize = 2048;

/// What each distinct cell of a column is handed to the encoder as.
pub(super) enum Cell<'a> {
    Value(Value<'a>),
    /// A text, by the levels of its known words.
    Words(Vec<usize>),
}

impl Cell<'_> {
    pub(super) fn value(&self) -> Value<'_> {
        match self {
            Self::Value(value) => *value,
            Self::Words(_) => Value::Unreadable,
        }
    }
}

/// Where an encoded cell's entries are.
#[derive(Clone, Copy, Default)]
struct Encoded {
    start: usize,
    count: u32,
    flags: Flags,
}

/// The entries of encoded cells, each cell's in order.
#[derive(Default)]
struct Pool {
    entries: Vec<(u32, f32)>,
    own: Vec<(u32, f32)>,
}

impl Pool {
    fn add(&mut self, column: &Column<'_>, cell: &Cell<'_>) -> Result<Encoded> {
        self.own.clear();
        let mut encode =
            |value| column.encode(value, |input, value| self.own.push((input as u32, value)));
        let flags = match cell {
            Cell::Value(value) => encode(*value)?,
            Cell::Words(levels) => {
                levels.iter().try_fold(Flags::NONE, |_, &level| encode(Value::Level(level)))?
            }
        };
        put_in_order(&mut self.own);
        let encoded = Encoded { start: self.entries.len(), count: self.own.len() as u32, flags };
        self.entries.extend_from_slice(&self.own);
        Ok(encoded)
    }

    /// Makes room for the last cell to be read in whole pieces.
    fn close(&mut self) {
        self.entries.extend([(0, 0.0); PIECE]);
    }
}

/// A table's column, joined to an encoder's.
pub(super) struct Bound<'e, 'a> {
    column: Column<'e>,
    pub(super) source: &'a table::Column,
    pub(super) cells: Vec<Cell<'a>>,
    /// For each of those, if they were encoded in advance.
    encoded: Option<Vec<Encoded>>,
}

#[derive(Default)]
pub(super) struct BoundTable<'e, 'a> {
    pub(super) columns: Vec<Bound<'e, 'a>>,
    pool: Pool,
}

impl<'e, 'a> BoundTable<'e, 'a> {
    pub(super) fn add(
        &mut self,
        column: Column<'e>,
        source: &'a table::Column,
        cells: Vec<Cell<'a>>,
        rows: usize,
    ) {
        // A level that is refused is an error only in a row that is asked for.
        let encode = || cells.iter().map(|cell| self.pool.add(&column, cell).ok()).collect();
        let encoded = (ROWS_PER_LEVEL * cells.len() <= rows).then(encode).flatten();
        self.pool.close();
        self.columns.push(Bound { column, source, cells, encoded });
    }

    pub(super) fn encode(&self, rows: &[u32], out: &mut Builder) -> Result<()> {
        let (width, mut fresh) = (self.columns.len().max(1), Pool::default());
        let (mut codes, mut found, height) =
            (Vec::new(), Vec::new(), CELLS_AT_ONCE.div_ceil(width));
        for rows in rows.chunks(CODES_AT_ONCE.div_ceil(width)) {
            codes.clear();
            self.columns.iter().for_each(|column| column.source.add_codes(rows, &mut codes));
            for first in (0..rows.len()).step_by(height) {
                let span = first..rows.len().min(first + height);
                fresh.entries.clear();
                found.resize(span.len() * width, Encoded::default());
                for (index, (bound, codes)) in
                    self.columns.iter().zip(codes.chunks_exact(rows.len())).enumerate()
                {
                    let places = found[index..].chunks_mut(width).zip(&codes[span.clone()]);
                    if let Some(levels) = &bound.encoded {
                        places.for_each(|(row, &code)| row[0] = levels[code as usize]);
                        continue;
                    }
                    for (row, &code) in places {
                        row[0] = fresh.add(&bound.column, &bound.cells[code as usize])?;
                    }
                }
                fresh.close();
                self.copy(&found, &fresh, out);
            }
        }
        Ok(())
    }

    /// Adds whole rows of cells.
    fn copy(&self, found: &[Encoded], fresh: &Pool, out: &mut Builder) {
        let mut end = out.values.len();
        let room = end + found.iter().map(|cell| cell.count as usize).sum::<usize>() + PIECE;
        out.indices.resize(room, 0);
        out.values.resize(room, 0.0);
        let (indices, values) = (&mut out.indices[..room], &mut out.values[..room]);
        for row in found.chunks_exact(self.columns.len().max(1)) {
            for (index, (cell, column)) in row.iter().zip(&self.columns).enumerate() {
                let pool = if column.encoded.is_some() { &self.pool } else { fresh };
                for at in (0..cell.count.max(1) as usize).step_by(PIECE) {
                    let piece = &pool.entries[cell.start + at..][..PIECE];
                    let places = indices[end + at..][..PIECE]
                        .iter_mut()
                        .zip(&mut values[end + at..][..PIECE]);
                    places.zip(piece).for_each(|((index, value), &entry)| (*index, *value) = entry);
                }
                end += cell.count as usize;
                if cell.flags != Flags::NONE {
                    out.flags.push((out.ends.len() as u32, index as u32, cell.flags));
                }
            }
            out.ends.push(end);
        }
        out.indices.truncate(end);
        out.values.truncate(end);
    }
}
