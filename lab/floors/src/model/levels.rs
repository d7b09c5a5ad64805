//! A column's distinct cells, each encoded once for all the rows that have it.

use nrbm_core::encode::{Column, Flags, Value};

pub(super) struct EncodedLevels {
    /// For each level, where its entries lie, and its flags.
    levels: Vec<([u32; 2], Flags)>,
    entries: Vec<(u32, f32)>,
}

impl EncodedLevels {
    /// Gives nothing if a level is refused, which is an error only in a row that is asked for.
    pub(super) fn new<'a>(
        column: &Column<'_>,
        values: impl Iterator<Item = Value<'a>>,
    ) -> Option<Self> {
        let (mut levels, mut entries, mut own) = (Vec::new(), Vec::new(), Vec::new());
        for value in values {
            let flags =
                column.encode(value, |input, value| own.push((input as u32, value))).ok()?;
            put_in_order(&mut own);
            let start = u32::try_from(entries.len()).ok()?;
            entries.append(&mut own);
            levels.push(([start, u32::try_from(entries.len()).ok()?], flags));
        }
        Some(Self { levels, entries })
    }

    /// A level's inputs in order, with their values, and its flags.
    #[inline]
    pub(super) fn get(&self, code: u32) -> (&[(u32, f32)], Flags) {
        let ([start, end], flags) = self.levels[code as usize];
        (&self.entries[start as usize..end as usize], flags)
    }
}

/// The encoder sets inputs in any order, and may set one twice.
pub(super) fn put_in_order(entries: &mut Vec<(u32, f32)>) {
    entries.sort_unstable_by_key(|&(input, _)| input);
    entries.dedup_by_key(|&mut (input, _)| input);
}
