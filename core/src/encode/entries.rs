//! Encoding a group of rows as lists of their non-zero inputs. It goes a column at a time, so what
//! a column is gets looked up once, and hardly a branch depends on a value.

use super::record::{LARGEST, NO_INPUT, RAMPS, Record};
use super::{Column, Encoder, Flags, Value};
use crate::kernel::{GROUP, Kernel, Lists, OpenLists};
use crate::slices::part;

/// The most rows in a group.
pub(crate) const GROUP_ROWS: usize = GROUP;
/// With their indices, they take 24 KiB.
const MOST_ENTRIES: usize = 3072;
/// A row has room for at least this many codes or words from each cell.
const USUAL_CODES: usize = 32;

/// A value in a caller's own form. The two common kinds can be asked for without making a [`Value`].
pub trait AsValue {
    /// The value.
    fn value(&self) -> Value<'_>;

    /// The level, if it is [`Value::Level`].
    #[inline]
    fn level(&self) -> Option<usize> {
        if let Value::Level(level) = self.value() { Some(level) } else { None }
    }

    /// The number, if it is [`Value::Number`]. One that is not a finite `f32` may be given as well.
    #[inline]
    fn number(&self) -> Option<f64> {
        if let Value::Number(number) = self.value() { Some(number) } else { None }
    }
}

impl AsValue for Value<'_> {
    #[inline]
    fn value(&self) -> Value<'_> {
        *self
    }
}

/// One column of row-major values: every `columns`th one, from the first.
struct Cells<'a, V> {
    values: &'a [V],
    columns: usize,
}

/// The non-zero inputs of some rows, in order within each.
pub(crate) struct Entries {
    indices: [u32; MOST_ENTRIES],
    /// Most inputs are 1, so these are filled with ones first.
    values: [f32; MOST_ENTRIES],
    /// The room that each row has, and how much of that it has used.
    room: usize,
    counts: [usize; GROUP_ROWS],
    starts: [u32; GROUP_ROWS + 1],
    pub(crate) flags: [Flags; GROUP_ROWS],
    /// A row is left out if it is refused or unwanted, or does not fit.
    pub(crate) is_left_out: [bool; GROUP_ROWS],
}

impl Entries {
    #[inline]
    pub(crate) fn new(encoder: &Encoder<'_>) -> Self {
        let most = |column: Column<'_>| match column.categorical() {
            Some(record) if record.separator().is_none() => 2,
            Some(_) => column.inputs().len().min(USUAL_CODES),
            None => column.inputs().len(),
        };
        // Ramps are written a group at a time.
        let room =
            GROUP + (0..encoder.columns()).map(|at| most(encoder.column_at(at))).sum::<usize>();
        Self {
            indices: [0; _],
            values: [0.0; _],
            room: room.min(MOST_ENTRIES),
            counts: [0; _],
            starts: [0; _],
            flags: [Flags::NONE; _],
            is_left_out: [false; _],
        }
    }

    /// The most rows that there is room for.
    pub(crate) fn rows(&self) -> usize {
        (MOST_ENTRIES / self.room).min(GROUP_ROWS)
    }

    /// Encodes whole rows of `values`, leaving out any with a column whose flags are `unwanted`.
    #[inline]
    pub(crate) fn encode<V: AsValue>(
        &mut self,
        kernel: Kernel,
        encoder: &Encoder<'_>,
        values: &[V],
        unwanted: &dyn Fn(usize, Flags) -> bool,
    ) {
        let (columns, rows) = (encoder.columns(), values.len() / encoder.columns());
        self.values[..rows * self.room].fill(1.0);
        (self.counts, self.flags, self.is_left_out) = ([0; _], [Flags::NONE; _], [false; _]);
        for index in 0..columns {
            // Prefetch the next group of rows. The CPU would not, because this one is read by
            // column.
            let ahead = values.as_ptr().wrapping_add(values.len() + index * rows);
            kernel.prefetch_bytes(ahead.cast(), rows * size_of::<V>());
            let (column, cells) =
                (encoder.column_at(index), Cells { values: &values[index..], columns });
            let done = match column.record {
                Some(record) if !record.holds_numbers() && record.prefixes() == 0 => {
                    self.put_levels(record, encoder, cells)
                }
                Some(record)
                    if record.kind() == RAMPS
                        && column.knots().len() > 1
                        && (!encoder.meanings.has_entries()
                            || column.meaning().takes_any_number()) =>
                {
                    self.put_ramps(kernel, record, column.knots(), cells)
                }
                _ => 0,
            };
            let mut rest = !done & ((1 << rows) - 1);
            while rest != 0 {
                let row = rest.trailing_zeros() as usize;
                self.put(row, column, values[row * columns + index].value(), unwanted);
                rest &= rest - 1;
            }
        }
    }

    /// Encodes the cells that are levels given by position. Returns a bit for each row that is
    /// done.
    #[inline(never)]
    fn put_levels<V: AsValue>(
        &mut self,
        record: Record<'_>,
        encoder: &Encoder<'_>,
        cells: Cells<'_, V>,
    ) -> u32 {
        let (levels, mut missed) = (part(encoder.levels, record.pool().0, record.pool().1), 0);
        let (room, first) = (self.room, record.first_input() as u32);
        for (row, count) in self.counts.iter_mut().enumerate() {
            let Some(cell) = cells.values.get(row * cells.columns) else { break };
            match cell.level().and_then(|level| levels.get(level)) {
                Some(&[input, _]) if *count < room => {
                    self.indices[row * room + *count] = first.wrapping_add(input);
                    *count += usize::from(input != NO_INPUT);
                }
                _ => missed |= 1 << row,
            }
        }
        !missed
    }

    /// As `put_levels`.
    #[inline(never)]
    fn put_ramps<V: AsValue>(
        &mut self,
        kernel: Kernel,
        record: Record<'_>,
        knots: &[f32],
        cells: Cells<'_, V>,
    ) -> u32 {
        let mut numbers = [f32::NAN; GROUP_ROWS];
        for (row, number) in numbers.iter_mut().enumerate() {
            let Some(cell) = cells.values.get(row * cells.columns) else { break };
            *number = cell.number().map_or(f32::NAN, |number| number as f32);
        }
        // Larger ones must be clamped, and so go the slow way.
        let numbers = numbers.map(|number| if number.abs() <= LARGEST { number } else { f32::NAN });
        self.flags
            .iter_mut()
            .zip(&numbers)
            .for_each(|(flags, &number)| *flags |= record.flag_range(number));
        let Self { indices, values, counts, room, .. } = self;
        let lists = OpenLists { indices, values, counts, room: *room };
        kernel.list_ramps(&numbers, knots, record.first_input() as u32, lists)
    }

    #[inline(never)]
    fn put(
        &mut self,
        row: usize,
        column: Column<'_>,
        value: Value<'_>,
        unwanted: &dyn Fn(usize, Flags) -> bool,
    ) {
        let room = row * self.room..(row + 1) * self.room;
        let (indices, values) = (&mut self.indices[room.clone()], &mut self.values[room]);
        let (count, mut fits) = (&mut self.counts[row], true);
        // Several codes in a cell, or a code and its prefix, can come in any order, and twice.
        let insert = |input: usize, value: f32| {
            let before = indices[..*count].iter().rposition(|&other| other as usize <= input);
            if before.is_some_and(|at| indices[at] as usize == input) {
                return;
            }
            fits &= *count < indices.len();
            if fits {
                let place = before.map_or(0, |at| at + 1);
                for at in (place..*count).rev() {
                    (indices[at + 1], values[at + 1]) = (indices[at], values[at]);
                }
                (indices[place], values[place]) = (input as u32, value);
                *count += 1;
            }
        };
        match column.encode(value, insert) {
            Ok(flags) if fits && (flags == Flags::NONE || !unwanted(column.index, flags)) => {
                self.flags[row] |= flags
            }
            _ => self.is_left_out[row] = true,
        }
    }

    /// Packs the first `rows` lists together. Those that are left out become empty.
    pub(crate) fn lists(&mut self, rows: usize) -> Lists<'_> {
        for row in 0..rows {
            let (start, count) =
                (self.starts[row], if self.is_left_out[row] { 0 } else { self.counts[row] });
            let own = row * self.room..row * self.room + count;
            self.indices.copy_within(own.clone(), start as usize);
            self.values.copy_within(own, start as usize);
            self.starts[row + 1] = start + count as u32;
        }
        Lists { starts: &self.starts[..=rows], indices: &self.indices, values: &self.values }
    }
}
