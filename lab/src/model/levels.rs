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
/// About so many cells are encoded, a column at a time, before they are copied a row at a time.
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
pub(crate) type Recode<'a> = &'a (dyn Fn(usize, &mut Vec<(u32, f32)>) + Sync);

/// An encoded cell.
#[derive(Clone, Copy, Default)]
struct Encoded {
    /// Where its entries are in a pool.
    start: usize,
    /// The first of them, if it has any.
    first: (u32, f32),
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
        let (first, count) = (self.own.first().copied().unwrap_or_default(), self.own.len() as u32);
        let encoded = Encoded { start: self.inputs.len(), first, count, flags };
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
    /// The most entries that one of those has.
    most: usize,
}

fn most_entries(cells: &[Encoded]) -> usize {
    cells.iter().map(|cell| cell.count as usize).max().unwrap_or(0)
}

/// One column in some rows.
struct Run<'a> {
    /// Each row's place among the `cells`.
    codes: &'a [u32],
    cells: &'a [Encoded],
    pool: &'a Pool,
    /// The most entries that a cell has.
    most: usize,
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
        let encoded: Option<Vec<_>> = (ROWS_PER_LEVEL * cells.len() <= rows).then(encode).flatten();
        self.pool.close();
        let most = most_entries(encoded.as_deref().unwrap_or_default());
        self.columns.push(Bound { column, source, cells, encoded, most });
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
            bound.most = most_entries(bound.encoded.as_deref().unwrap_or_default());
        }
        self.pool.close();
    }

    /// `recode` changes the cells that were not encoded in advance.
    pub(super) fn encode(&self, rows: &[u32], out: &mut Builder, recode: Recode<'_>) -> Result<()> {
        let (width, mut fresh) = (self.columns.len().max(1), Pool::default());
        let unencoded = self.columns.iter().filter(|bound| bound.encoded.is_none()).count();
        let (mut codes, mut found, height) =
            (Vec::new(), Vec::new(), CELLS_AT_ONCE.div_ceil(unencoded.max(1)));
        let in_order = Vec::from_iter(0..height.min(rows.len()) as u32);
        for rows in rows.chunks(CODES_AT_ONCE.div_ceil(width)) {
            codes.clear();
            self.columns.iter().for_each(|column| column.source.add_codes(rows, &mut codes));
            for first in (0..rows.len()).step_by(height) {
                let span = first..rows.len().min(first + height);
                let columns = self
                    .columns
                    .iter()
                    .zip(codes.chunks_exact(rows.len()).map(|own| &own[span.clone()]));
                fresh.inputs.clear();
                fresh.values.clear();
                found.clear();
                for (index, (bound, codes)) in columns.clone().enumerate() {
                    for &code in if bound.encoded.is_none() { codes } else { &[] } {
                        let flags = fresh.encode(&bound.column, &bound.cells[code as usize])?;
                        recode(index, &mut fresh.own);
                        found.push(fresh.keep(flags));
                    }
                }
                fresh.close();
                let mut found = found.chunks_exact(span.len());
                let runs = columns.map(|(bound, codes)| match &bound.encoded {
                    Some(cells) => Run { codes, cells, pool: &self.pool, most: bound.most },
                    None => {
                        let cells = found.next().unwrap_or_default();
                        Run { codes: &in_order, cells, pool: &fresh, most: most_entries(cells) }
                    }
                });
                copy_rows(&Vec::from_iter(runs), span.len(), out);
            }
        }
        Ok(())
    }
}

/// Adds so many whole rows.
#[inline(never)]
fn copy_rows(runs: &[Run<'_>], rows: usize, out: &mut Builder) {
    let room = runs.iter().map(|run| run.most).sum::<usize>() + PIECE;
    let (mut indices, mut values) = (vec![0; room], vec![0.0; room]);
    // Room for two entries a cell spares most tables the copying that growth takes.
    out.indices.reserve(rows * room.min(2 * runs.len()));
    out.values.reserve(rows * room.min(2 * runs.len()));
    for row in 0..rows {
        let mut end = 0;
        for (index, run) in runs.iter().enumerate() {
            let Encoded { start, first, count, flags } = run.cells[run.codes[row] as usize];
            if run.most <= 1 {
                (indices[end], values[end]) = first;
            } else {
                let mut piece = |at: usize| {
                    let (from, to) = (start + at..start + at + PIECE, end + at..end + at + PIECE);
                    indices[to.clone()].copy_from_slice(&run.pool.inputs[from.clone()]);
                    values[to].copy_from_slice(&run.pool.values[from]);
                };
                piece(0);
                if count as usize > PIECE {
                    (PIECE..count as usize).step_by(PIECE).for_each(piece);
                }
            }
            end += count as usize;
            if flags != Flags::NONE {
                out.flags.push((out.ends.len() as u32, index as u32, flags));
            }
        }
        out.indices.extend_from_slice(&indices[..end]);
        out.values.extend_from_slice(&values[..end]);
        out.ends.push(out.values.len());
    }
}
