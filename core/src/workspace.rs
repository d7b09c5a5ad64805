//! Carving: cutting the caller's buffer into a trainer's arrays. The size to ask for comes from
//! running the same code on no buffer, so the two cannot disagree.

use crate::error::{Error, Result};
use crate::slices::{Pod, cast_mut};

/// Every piece starts on a cache line, so that no vector load straddles two.
const ALIGNMENT: usize = 64;

/// Hands out consecutive pieces of a buffer. Without a buffer it hands out empty ones and counts.
pub(crate) struct Arena<'a> {
    rest: &'a mut [u8],
    wanted: usize,
    exhausted: bool,
}

impl<'a> Arena<'a> {
    pub(crate) fn new(buffer: &'a mut [u8]) -> Self {
        let skip = buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        Self { rest: buffer.get_mut(skip..).unwrap_or_default(), wanted: 0, exhausted: false }
    }

    /// The bytes that `carve` needs, from a buffer of any alignment.
    pub(crate) fn measure<T>(carve: impl FnOnce(&mut Arena<'static>) -> T) -> Result<usize> {
        let mut arena = Arena::new(&mut []);
        carve(&mut arena);
        arena.needed()
    }

    /// Runs `carve` on `buffer`, which must be as long as [`Arena::measure`] says.
    pub(crate) fn carve<T>(buffer: &'a mut [u8], carve: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let length = buffer.len();
        let mut arena = Self::new(buffer);
        let carved = carve(&mut arena);
        let needed = arena.needed()?;
        if arena.exhausted || length < needed {
            Err(Error::BufferTooSmall { needed })
        } else {
            Ok(carved)
        }
    }

    /// A piece holding the product of `dimensions` elements, with whatever the buffer held.
    pub(crate) fn take<T: Pod>(&mut self, dimensions: &[usize]) -> &'a mut [T] {
        let bytes =
            dimensions.iter().fold(size_of::<T>(), |bytes, &count| bytes.saturating_mul(count));
        let stride = bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX);
        self.wanted = self.wanted.saturating_add(stride);
        let Some((piece, rest)) = core::mem::take(&mut self.rest).split_at_mut_checked(stride)
        else {
            self.exhausted = true;
            return &mut [];
        };
        self.rest = rest;
        cast_mut(&mut piece[..bytes])
    }

    /// As [`Arena::take`], filled with zeros.
    pub(crate) fn zeros<T: Pod + Default>(&mut self, dimensions: &[usize]) -> &'a mut [T] {
        let piece = self.take(dimensions);
        piece.fill(T::default());
        piece
    }

    /// Room for `count` equal regions, each to be carved by `carve`, and the size of one.
    pub(crate) fn regions<T>(
        &mut self,
        count: usize,
        carve: impl FnOnce(&mut Arena<'static>) -> T,
    ) -> (&'a mut [u8], usize) {
        let mut one = Arena::new(&mut []);
        carve(&mut one);
        (self.take(&[count, one.wanted]), one.wanted)
    }

    fn needed(&self) -> Result<usize> {
        let bytes = self.wanted.saturating_add(ALIGNMENT);
        if bytes > isize::MAX as usize { Err(Error::TooLarge) } else { Ok(bytes) }
    }
}

/// What a trainer's workspace must have room for, besides the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capacity {
    /// The width of each row.
    pub inputs: usize,
    /// The most non-zero values in one row. Lower it for wide, sparse data.
    pub row_nonzeros: usize,
    /// The most threads that a step will use.
    pub threads: usize,
}

impl Capacity {
    /// The most inputs that any model has.
    pub const MAX_INPUTS: usize = 1 << 24;

    /// Room for one thread and rows of any density.
    pub fn new(inputs: usize) -> Self {
        Self { inputs, row_nonzeros: inputs, threads: 1 }
    }

    /// Refuses a width that is out of range, and clamps `row_nonzeros` and `threads`.
    pub(crate) fn checked(self) -> Result<Self> {
        let inputs = self.inputs;
        crate::error::accept(
            (1..=Self::MAX_INPUTS).contains(&inputs),
            "inputs",
            inputs as f32,
            "from 1 to 16777216",
        )?;
        let threads = self.threads.clamp(1, crate::compute::MAX_THREADS);
        Ok(Self { inputs, row_nonzeros: self.row_nonzeros.min(inputs), threads })
    }
}
