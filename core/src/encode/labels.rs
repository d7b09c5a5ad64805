//! What a screen needs to know of the columns. No risk depends on it.
//!
//! As words, it is the number of entries, the entries in rising order, and their texts. An entry is
//! a column, a subject, and where its text starts. Each is checked only when it is looked up.

use core::ffi::CStr;

use super::spelling::same_name;
use super::{Column, Encoder};
use crate::error::{Error, Result};
use crate::slices::{cast, cast_mut, front};

/// The subjects that are not levels.
const NAME: u32 = u32::MAX;
const NO_TEST: u32 = u32::MAX - 1;
/// The column of a name that the model does not take.
const UNUSED: u32 = u32::MAX;

/// One fact for [`Encoder::pack_labels`].
#[derive(Clone, Copy, Debug)]
pub enum Label<'a> {
    /// What to call the column at a position.
    Column(usize, &'a str),
    /// What to call a level, given its column's position and its own.
    Level(usize, usize, &'a str),
    /// No test can measure the column at this position.
    Unmeasurable(usize),
    /// The name of a column that training left out.
    Unused(&'a str),
}

impl<'a> Label<'a> {
    fn parts(self) -> ([u32; 2], &'a str) {
        match self {
            Self::Column(column, text) => ([column as u32, NAME], text),
            Self::Level(column, level, text) => ([column as u32, level as u32], text),
            Self::Unmeasurable(column) => ([column as u32, NO_TEST], ""),
            Self::Unused(name) => ([UNUSED, NAME], name),
        }
    }
}

impl<'a> Encoder<'a> {
    /// The length of the storage that [`Encoder::pack_labels`] needs.
    pub fn packed_labels_len(labels: &[Label<'_>]) -> usize {
        let bytes: usize = labels.iter().map(|label| label.parts().1.len() + 1).sum();
        if labels.is_empty() { 0 } else { 1 + 3 * labels.len() + bytes.div_ceil(4) }
    }

    /// The same encoder with these labels, packed in `storage`.
    pub fn pack_labels(self, labels: &[Label<'_>], storage: &'a mut [u32]) -> Result<Self> {
        let storage = front(storage, Self::packed_labels_len(labels))?;
        storage.fill(0);
        if let Some((count, rest)) = storage.split_first_mut() {
            *count = u32::try_from(labels.len()).map_err(|_| Error::TooLarge)?;
            let (entries, texts) = rest.split_at_mut(3 * labels.len());
            let (entries, mut at) = (entries.as_chunks_mut().0, 0);
            for (entry, label) in entries.iter_mut().zip(labels) {
                let ([column, subject], text) = label.parts();
                *entry = [column, subject, at as u32];
                cast_mut::<u32, u8>(texts)[at..][..text.len()].copy_from_slice(text.as_bytes());
                at += text.len() + 1;
            }
            entries.sort_unstable();
        }
        Ok(Self { labels: storage, ..self })
    }

    /// Whether it has any label.
    pub fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    /// The names of the training table's columns that it does not take, such as ids and the outcome.
    pub fn unused_columns(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (entries, texts) = self.label_parts().unwrap_or_default();
        let unused = entries.iter().filter(|entry| entry[0] == UNUSED);
        unused.filter_map(|entry| text_at(texts, entry[2]))
    }

    /// Whether one of those has this name, whatever its case, punctuation and spacing.
    pub fn is_unused(&self, name: &str) -> bool {
        self.unused_columns().any(|own| own == name || same_name(own, name))
    }

    fn label_parts(&self) -> Option<(&'a [[u32; 3]], &'a [u8])> {
        let (&count, rest) = self.labels.split_first()?;
        let (entries, texts) = rest.split_at_checked((count as usize).checked_mul(3)?)?;
        Some((entries.as_chunks().0, cast(texts)))
    }
}

fn text_at(texts: &[u8], start: u32) -> Option<&str> {
    CStr::from_bytes_until_nul(texts.get(start as usize..)?).ok()?.to_str().ok()
}

impl<'a> Column<'a> {
    /// What a dictionary calls it. A zero byte follows the text.
    pub fn label(&self) -> Option<&'a str> {
        self.labelled(NAME)
    }

    /// What a dictionary calls one of its levels. A zero byte follows the text.
    pub fn level_label(&self, level: usize) -> Option<&'a str> {
        self.labelled((level < self.levels().len()).then_some(level as u32)?)
    }

    /// Whether a test can measure it, as none can a patient's sex or ward.
    pub fn is_measurable(&self) -> bool {
        self.labelled(NO_TEST).is_none()
    }

    fn labelled(&self, subject: u32) -> Option<&'a str> {
        let (entries, texts) = self.encoder.label_parts()?;
        let wanted = [self.index as u32, subject];
        let at = entries.binary_search_by_key(&wanted, |entry| [entry[0], entry[1]]).ok()?;
        text_at(texts, entries.get(at)?[2])
    }
}
