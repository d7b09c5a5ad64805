//! The codes of a column's recent short cells. Most cells of a long table are one of those, and
//! are then known by comparing one number.

const SLOTS: usize = 256;
/// The slots are made only after so many cells, when they are small beside the column.
const FIRST_CELLS: u32 = 4096;

#[derive(Debug, Default)]
pub(super) struct Recent {
    slots: Option<Box<[(u128, u32); SLOTS]>>,
    cells: u32,
}

/// A text of 1 to 15 bytes as a number that no other text has. Its two ends, which may overlap,
/// hold all of it.
#[inline]
fn key(text: &str) -> Option<u128> {
    let (bytes, length) = (text.as_bytes(), text.len() as u64);
    let four = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
    let (start, end) = match length {
        1..=3 => (four(&[bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1], 0]), 0),
        4..=7 => (four(bytes.first_chunk()?) | four(bytes.last_chunk()?) << 32, 0),
        8..=15 => (
            u64::from_le_bytes(*bytes.first_chunk()?),
            u64::from_le_bytes(*bytes.last_chunk()?) >> 8,
        ),
        _ => return None,
    };
    Some(u128::from(start) << 64 | u128::from(end | length << 56))
}

#[inline]
fn slot(key: u128) -> usize {
    let folded = (key >> 64) as u64 ^ (key as u64).rotate_left(13);
    (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS.ilog2())) as usize
}

impl Recent {
    #[inline]
    pub(super) fn code(&self, text: &str) -> Option<u32> {
        let key = key(text)?;
        let (held, code) = self.slots.as_ref()?[slot(key)];
        (held == key).then_some(code)
    }

    pub(super) fn remember(&mut self, text: &str, code: u32) {
        self.cells = self.cells.saturating_add(1);
        if let Some(key) = key(text).filter(|_| self.cells > FIRST_CELLS) {
            self.slots.get_or_insert_with(|| Box::new([(0, 0); SLOTS]))[slot(key)] = (key, code);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::data::table::Column;

    #[test]
    fn every_short_text_keeps_a_code_of_its_own() {
        // Each text of `a` and zero bytes, up to sixteen long, twice over.
        let text = |number: u32| -> String {
            (0..number.ilog2()).map(|bit| if number >> bit & 1 == 1 { 'a' } else { '\0' }).collect()
        };
        let texts: Vec<String> = (2..1 << 18).map(|row| text(row / 2)).collect();
        let column = Column::new("x", &texts);
        assert_eq!(column.distinct(), (1 << 17) - 1);
        assert!(texts.iter().enumerate().all(|(row, text)| column.text(row) == text));
    }
}
