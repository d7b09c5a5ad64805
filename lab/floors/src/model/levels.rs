//! A column's distinct cells, each encoded once for all the rows that have it.

use nrbm_core::encode::{Column, Flags, Value};

/// Entries are copied so many at a time, whatever a cell has, since a loop of varying length would
/// end unpredictably.
const PIECE: usize = 8;

pub(super) struct EncodedLevels {
    /// For each level, where its entries start, how many it has, and its flags.
    levels: Vec<(u32, u32, Flags)>,
    /// These two end with a spare piece.
    indices: Vec<u32>,
    values: Vec<f32>,
}

impl EncodedLevels {
    /// Gives nothing if a level is refused, which is an error only in a row that is asked for.
    pub(super) fn new<'a>(
        column: &Column<'_>,
        cells: impl Iterator<Item = Value<'a>>,
    ) -> Option<Self> {
        let (mut levels, mut entries, mut own) = (Vec::new(), Vec::new(), Vec::new());
        for cell in cells {
            let flags = column.encode(cell, |input, value| own.push((input as u32, value))).ok()?;
            put_in_order(&mut own);
            levels.push((u32::try_from(entries.len()).ok()?, own.len() as u32, flags));
            entries.append(&mut own);
        }
        let (indices, values) = entries.into_iter().chain([(0, 0.0); PIECE]).unzip();
        Some(Self { levels, indices, values })
    }

    /// Adds a level's entries, in order, and returns its flags.
    #[inline]
    pub(super) fn append(&self, code: u32, indices: &mut Vec<u32>, values: &mut Vec<f32>) -> Flags {
        let (start, count, flags) = self.levels[code as usize];
        let (mut at, end) = (start as usize, indices.len() + count as usize);
        loop {
            indices.extend_from_slice(&self.indices[at..][..PIECE]);
            values.extend_from_slice(&self.values[at..][..PIECE]);
            at += PIECE;
            if indices.len() >= end {
                break;
            }
        }
        indices.truncate(end);
        values.truncate(end);
        flags
    }
}

/// The encoder sets inputs in any order, and may set one twice.
pub(super) fn put_in_order(entries: &mut Vec<(u32, f32)>) {
    entries.sort_unstable_by_key(|&(input, _)| input);
    entries.dedup_by_key(|&mut (input, _)| input);
}
