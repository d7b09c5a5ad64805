//! The codes of a column's recent short cells. Most cells of a long table are one of those, and
//! are then known by comparing one word.

const SLOTS: usize = 128;
/// The slots are made only after so many cells, when they are small beside the column.
const FIRST_CELLS: u32 = 1024;

#[derive(Debug, Default)]
pub(super) struct Recent {
    slots: Option<Box<[(u64, u32); SLOTS]>>,
    cells: u32,
}

/// A text of 1 to 7 bytes as a word that no other text has.
#[inline]
fn key(text: &str) -> Option<u64> {
    let (bytes, length) = (text.as_bytes(), text.len() as u64);
    let word = |four: &[u8; 4]| u64::from(u32::from_le_bytes(*four));
    let content = match length {
        1..=3 => word(&[bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1], 0]),
        4..=7 => word(bytes.first_chunk()?) | word(bytes.last_chunk()?) << (8 * (length - 4)),
        _ => return None,
    };
    Some(content | length << 56)
}

#[inline]
fn slot(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS.ilog2())) as usize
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
        // Each text of `a` and zero bytes, up to eight long, many times over.
        let text = |number: u32| -> String {
            (0..number.ilog2()).map(|bit| if number >> bit & 1 == 1 { 'a' } else { '\0' }).collect()
        };
        let texts: Vec<String> = (0..20_000).map(|row| text(1 + row / 3 % 511)).collect();
        let column = Column::new("x", &texts);
        assert_eq!(column.distinct(), 511);
        assert!(texts.iter().enumerate().all(|(row, text)| column.text(row) == text));
    }
}
