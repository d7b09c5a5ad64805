//! The codes of a column's recent short cells. Most cells of a long table are one of those, and
//! are then known by comparing one number, or three.

/// The bytes of the longer key. The last holds the text's length.
pub(crate) const KEY_BYTES: usize = 24;
/// There is a slot for every so many repeated cells that had to be looked up, so that the slots
/// stay small beside the column.
const CELLS_PER_SLOT: usize = 8;
const SLOTS: [usize; 4] = [64, 256, 1024, 4096];

#[derive(Debug, Default)]
pub(super) struct Recent {
    short: Slots<1>,
    long: Slots<{ KEY_BYTES / 8 }>,
}

impl Recent {
    /// The code of the text in the first `length` bytes. It is quickest if [`KEY_BYTES`] can be read.
    #[inline(always)]
    pub(super) fn code(&self, bytes: &[u8], length: usize) -> Option<u32> {
        match length {
            ..8 => self.short.code(key(bytes, length)),
            8..KEY_BYTES => self.long.code(key(bytes, length)),
            _ => None,
        }
    }

    /// Takes a cell that the column had before. A column of ids thus gets no slots.
    pub(super) fn remember(&mut self, text: &[u8], code: u32) {
        match text.len() {
            ..8 => self.short.remember(key(text, text.len()), code),
            8..KEY_BYTES => self.long.remember(key(text, text.len()), code),
            _ => {}
        }
    }
}

/// The first `length` bytes, which are fewer than `8 * N`, as numbers that no other text has.
#[inline(always)]
fn key<const N: usize>(bytes: &[u8], length: usize) -> [u64; N] {
    const KEPT: [[u8; KEY_BYTES]; 2] = [[0xff; KEY_BYTES], [0; KEY_BYTES]];
    let of = |bytes: &[u8]| {
        let word = |bytes: &[u8], at: usize| u64::from_le_bytes(bytes.as_chunks().0[at]);
        let kept = &KEPT.as_flattened()[KEY_BYTES - length..][..8 * N];
        let mut key = std::array::from_fn(|at| word(bytes, at) & word(kept, at));
        // An empty slot holds zeros, which this keeps the empty text from matching.
        key[N - 1] |= (length as u64 + 1) << 56;
        key
    };
    bytes.get(..8 * N).map_or_else(|| of(&padded(&bytes[..length])), of)
}

#[inline(never)]
fn padded(text: &[u8]) -> [u8; KEY_BYTES] {
    let mut padded = [0; KEY_BYTES];
    padded[..text.len()].copy_from_slice(text);
    padded
}

/// Codes by keys of `N` numbers. A key has one place, which it takes from any other.
#[derive(Debug, Default)]
struct Slots<const N: usize> {
    /// None, or a power of two of them.
    slots: Box<[([u64; N], u32)]>,
    repeats: usize,
}

impl<const N: usize> Slots<N> {
    #[inline(always)]
    fn place(&self, key: [u64; N]) -> usize {
        let folded = key.iter().fold(0_u64, |all, word| all.rotate_left(13) ^ word);
        let spread = folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS[3].ilog2());
        spread as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    fn code(&self, key: [u64; N]) -> Option<u32> {
        let (held, code) = self.slots.get(self.place(key))?;
        (held.iter().zip(key).fold(0, |all, (a, b)| all | a ^ b) == 0).then_some(*code)
    }

    fn remember(&mut self, key: [u64; N], code: u32) {
        self.repeats = self.repeats.saturating_add(1);
        if SLOTS.iter().any(|slots| slots * CELLS_PER_SLOT == self.repeats) {
            self.slots = vec![([0; N], 0); self.repeats / CELLS_PER_SLOT].into();
        }
        if let Some(held) = self.slots.get_mut(self.place(key)) {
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
