//! Encoding a table's rows. A cell that many rows share is encoded once, and then copied.

use nrbm_core::encode::{Column, Flags, Value};

use super::inputs::{Builder, put_in_order};
use crate::base::Result;
use crate::table;

/// Entries are copied this many at a time, even past a cell's end. A loop of the exact length would
/// be slower, because the CPU could not predict where it stops.
const PIECE: usize = 8;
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

/// Changes the entries of a cell of the column with this number.
pub(crate) type Recode<'a> = &'a dyn Fn(usize, &mut Vec<(u32, f32)>);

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
    inputs: Vec<u32>,
    values: Vec<f32>,
    own: Vec<(u32, f32)>,
}

impl Pool {
    /// Encodes a cell into `own`.
    fn encode(&mut self, column: &Column<'_>, cell: &Cell<'_>) -> Result<Flags> {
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
        Ok(flags)
    }

    /// Keeps the entries in `own`.
    fn keep(&mut self, flags: Flags) -> Encoded {
        let encoded = Encoded { start: self.inputs.len(), count: self.own.len() as u32, flags };
        self.inputs.extend(self.own.iter().map(|entry| entry.0));
        self.values.extend(self.own.iter().map(|entry| entry.1));
        encoded
    }

    /// Makes room for the last cell to be read in whole pieces.
    fn close(&mut self) {
        self.inputs.extend([0; PIECE]);
        self.values.extend([0.0; PIECE]);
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
        let encode = || {
            cells
                .iter()
                .map(|cell| self.pool.encode(&column, cell).ok().map(|flags| self.pool.keep(flags)))
                .collect()
        };
        let encoded = (ROWS_PER_LEVEL * cells.len() <= rows).then(encode).flatten();
        self.pool.close();
        self.columns.push(Bound { column, source, cells, encoded });
    }

    /// Changes the cells that were encoded in advance.
    pub(super) fn recode(&mut self, recode: Recode<'_>) {
        let old = std::mem::take(&mut self.pool);
        for (index, bound) in self.columns.iter_mut().enumerate() {
            for cell in bound.encoded.iter_mut().flatten() {
                let span = cell.start..cell.start + cell.count as usize;
                self.pool.own = span.map(|at| (old.inputs[at], old.values[at])).collect();
                recode(index, &mut self.pool.own);
                *cell = self.pool.keep(cell.flags);
            }
        }
        self.pool.close();
    }

    /// `recode` changes the cells that were not encoded in advance.
    pub(super) fn encode(&self, rows: &[u32], out: &mut Builder, recode: Recode<'_>) -> Result<()> {
        let (width, mut fresh) = (self.columns.len().max(1), Pool::default());
        let (mut codes, mut found, height) =
            (Vec::new(), Vec::new(), CELLS_AT_ONCE.div_ceil(width));
        for rows in rows.chunks(CODES_AT_ONCE.div_ceil(width)) {
            codes.clear();
            self.columns.iter().for_each(|column| column.source.add_codes(rows, &mut codes));
            for first in (0..rows.len()).step_by(height) {
                let span = first..rows.len().min(first + height);
                fresh.inputs.clear();
                fresh.values.clear();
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
                        let flags = fresh.encode(&bound.column, &bound.cells[code as usize])?;
                        recode(index, &mut fresh.own);
                        row[0] = fresh.keep(flags);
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
                let mut piece = |at: usize| {
                    indices[end + at..][..PIECE]
                        .copy_from_slice(&pool.inputs[cell.start + at..][..PIECE]);
                    values[end + at..][..PIECE]
                        .copy_from_slice(&pool.values[cell.start + at..][..PIECE]);
                };
                piece(0);
                if cell.count as usize > PIECE {
                    (PIECE..cell.count as usize).step_by(PIECE).for_each(piece);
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
