//! A table of strings that is read in place.

use crate::error::{Error, Result, malformed, well_formed};
use crate::slices::{cast, cast_mut, front, part};

/// A list of names. In memory each is followed by a zero byte, so C can use it as it is.
///
/// As words, it is the offset at which each name ends, then the text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Names<'a> {
    start: u32,
    ends: &'a [u32],
    text: &'a str,
}

impl<'a> Names<'a> {
    /// The length of the storage that [`Names::pack`] needs.
    pub fn packed_len<'n>(names: impl Iterator<Item = &'n str>) -> usize {
        let (count, bytes) =
            names.fold((0, 0), |(count, bytes), name| (count + 1, bytes + name.len() + 1));
        count + usize::div_ceil(bytes, 4)
    }

    /// Builds a list in `storage`. Names cannot hold a zero byte.
    pub fn pack<'n>(
        names: impl Iterator<Item = &'n str> + Clone,
        storage: &'a mut [u32],
    ) -> Result<Self> {
        let (count, needed) = (names.clone().count(), Self::packed_len(names.clone()));
        let storage = front(storage, needed)?;
        storage.fill(0);
        let (ends, text) = storage.split_at_mut(count);
        let (text, mut at) = (cast_mut::<u32, u8>(text), 0);
        for (name, end) in names.zip(ends) {
            text[at..at + name.len()].copy_from_slice(name.as_bytes());
            at += name.len() + 1;
            *end = u32::try_from(at).map_err(|_| Error::TooLarge)?;
        }
        Self::from_words(count, storage)
    }

    pub(crate) fn from_words(count: usize, words: &'a [u32]) -> Result<Self> {
        let broken = malformed("a name is cut short, is not UTF-8 or holds a zero byte");
        let (ends, text) = words.split_at_checked(count).ok_or(broken)?;
        let text = cast::<u32, u8>(text)
            .get(..ends.last().map_or(0, |&end| end as usize))
            .ok_or(broken)?;
        let terminators =
            text.iter().enumerate().filter(|&(_, &byte)| byte == 0).map(|(at, _)| at + 1);
        well_formed(
            terminators.eq(ends.iter().map(|&end| end as usize)),
            "a name is cut short or holds a zero byte",
        )?;
        Ok(Self { start: 0, ends, text: core::str::from_utf8(text).map_err(|_| broken)? })
    }

    /// The two parts of a whole list, as a model file keeps them.
    pub(crate) fn parts(&self) -> Option<(&'a [u32], &'a [u8])> {
        (self.start == 0).then(|| {
            (self.ends, &self.text.as_bytes()[..self.ends.last().map_or(0, |&end| end as usize)])
        })
    }

    /// The number of names.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// A name by position.
    pub fn get(&self, index: usize) -> Option<&'a str> {
        let end = *self.ends.get(index)?;
        self.text.get(self.start_of(index) as usize..end as usize - 1)
    }

    /// The names in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a str> + Clone + use<'a> {
        let names = *self;
        (0..names.len()).map(move |index| names.get(index).unwrap_or_default())
    }

    pub(crate) fn slice(&self, first: usize, count: usize) -> Self {
        Self { start: self.start_of(first), ends: part(self.ends, first, count), text: self.text }
    }

    pub(crate) fn is_strictly_sorted(&self) -> bool {
        self.iter().is_sorted_by(|a, b| a < b)
    }

    /// Finds a name in a sorted list.
    pub(crate) fn search(&self, name: &str) -> Option<usize> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low + (high - low) / 2;
            match self.get(middle)?.cmp(name) {
                core::cmp::Ordering::Less => low = middle + 1,
                core::cmp::Ordering::Equal => return Some(middle),
                core::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }

    fn start_of(&self, index: usize) -> u32 {
        *self.ends.get(index.wrapping_sub(1)).unwrap_or(&self.start)
    }
}
