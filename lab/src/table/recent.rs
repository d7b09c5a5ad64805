//! The codes of a column's recent short cells. Most cells of a long table are one of those, and
//! are then known by comparing three numbers.

/// The bytes of a key. The last holds the text's length.
pub(crate) const KEY_BYTES: usize = 24;
/// There is a slot for every so many repeated cells that had to be looked up, so that the slots
/// stay small beside the column.
const CELLS_PER_SLOT: usize = 16;
const SLOTS: [usize; 4] = [64, 256, 1024, 4096];

/// A short text as numbers that no other text has.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub(super) struct Key([u64; KEY_BYTES / 8]);

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |all, (a, b)| all | a ^ b) == 0
    }
}

impl Key {
    /// Of the first `length` bytes. It is quickest if [`KEY_BYTES`] can be read.
    #[inline(always)]
    pub(super) fn new(bytes: &[u8], length: usize) -> Option<Self> {
        const KEPT: [[u8; KEY_BYTES]; 2] = [[0xff; KEY_BYTES], [0; KEY_BYTES]];
        if length >= KEY_BYTES {
            return None;
        }
        let mut padded = [0; KEY_BYTES];
        let bytes = bytes.first_chunk().unwrap_or_else(|| {
            padded[..length].copy_from_slice(&bytes[..length]);
            &padded
        });
        let word = |bytes: &[u8], at: usize| u64::from_le_bytes(bytes.as_chunks().0[at]);
        let kept = &KEPT.as_flattened()[KEY_BYTES - length..][..KEY_BYTES];
        let part = |at| word(bytes, at) & word(kept, at);
        // An empty slot holds zeros, which this keeps the empty text from matching.
        Some(Self([part(0), part(1), part(2) | (length as u64 + 1) << 56]))
    }

    /// `slots` is a power of two, or zero.
    #[inline]
    fn slot(self, slots: usize) -> usize {
        let folded = self.0[0] ^ self.0[1].rotate_left(13) ^ self.0[2].rotate_left(29);
        let spread = folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS[3].ilog2());
        spread as usize & slots.wrapping_sub(1)
    }
}

#[derive(Debug, Default)]
pub(super) struct Recent {
    slots: Box<[(Key, u32)]>,
    repeats: usize,
}

impl Recent {
    #[inline]
    pub(super) fn code(&self, key: Key) -> Option<u32> {
        self.slots.get(key.slot(self.slots.len())).filter(|held| held.0 == key).map(|held| held.1)
    }

    /// Takes a cell that the column had before. A column of ids thus gets no slots.
    pub(super) fn remember(&mut self, key: Key, code: u32) {
        self.repeats = self.repeats.saturating_add(1);
        if SLOTS.iter().any(|slots| slots * CELLS_PER_SLOT == self.repeats) {
            self.slots = vec![Default::default(); self.repeats / CELLS_PER_SLOT].into();
        }
        if let Some(held) = self.slots.get_mut(key.slot(self.slots.len())) {
            *held = (key, code);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::table::Column;

    #[test]
    fn every_short_text_keeps_a_code_of_its_own() {
        // Texts of `a` and zero bytes, from empty to longer than a key, three times each.
        let text = |number: u32| -> String {
            let tail =
                (0..number.ilog2()).map(|bit| if number >> bit & 1 == 1 { 'a' } else { '\0' });
            "b".repeat(number as usize % 16 / 2 * 2).chars().chain(tail).collect()
        };
        let texts: Vec<String> = (3..3 << 17).map(|row| text(row / 3)).collect();
        let column = Column::new("x", &texts);
        assert_eq!(column.distinct(), (1 << 17) - 1);
        assert!(texts.iter().enumerate().all(|(row, text)| column.text(row) == text));
    }
}
