//! What a step runs on: a kernel, a dense product and threads, all chosen by the caller.

use core::ops::Range;

use crate::kernel::{Kernel, Strided};

/// The most threads that one step is divided among.
pub(crate) const MAX_THREADS: usize = 32;

/// A dense matrix product to use in place of the built-in one.
pub trait Gemm: Sync {
    /// Adds `left * right` to `out`. Both `right` and `out` are row after row of `columns` values,
    /// with `left.columns()` and `left.rows()` rows.
    fn multiply_add(&self, left: Strided<'_>, right: &[f32], columns: usize, out: &mut [f32]);
}

/// Threads lent by the host.
pub trait Threads: Sync {
    /// How many jobs can usefully run at once. It must not change during a step.
    fn count(&self) -> usize;

    /// Calls `job` once with each number below `jobs`, and returns when all have finished.
    /// Giving a number to the same thread each time keeps its weights in that core's cache.
    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync));
}

/// The machinery for a training step. With the built-in product, none of it changes the result.
#[derive(Clone, Copy)]
pub struct Compute<'a> {
    /// The instruction set.
    pub kernel: Kernel,
    /// A replacement for the built-in dense product.
    pub gemm: Option<&'a dyn Gemm>,
    /// Threads to divide the work among.
    pub threads: Option<&'a dyn Threads>,
}

impl Compute<'_> {
    /// One thread and the built-in product.
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, gemm: None, threads: None }
    }

    /// How many parts [`Compute::divide`] makes of `tiles`, with scratch for `most`.
    pub(crate) fn shares(&self, tiles: usize, most: usize) -> usize {
        let threads = self.threads.filter(|_| cfg!(target_has_atomic = "8"));
        threads.map_or(1, |threads| threads.count()).min(tiles).min(most).max(1)
    }

    /// Divides `tiles` consecutive tiles among the threads. Each call of `job` gets a range of
    /// them, the matching front of `buffers`, and the next tile of `scratch` to itself.
    pub(crate) fn divide<B: Divisible + Send>(
        &self,
        tiles: usize,
        mut buffers: B,
        mut scratch: Tiles<'_, u8>,
        job: impl Fn(Range<usize>, B, &mut [u8]) + Sync,
    ) {
        #[cfg_attr(not(target_has_atomic = "8"), allow(unused_variables))]
        let shares = self.shares(tiles, scratch.count());
        match self.threads {
            #[cfg(target_has_atomic = "8")]
            Some(threads) if shares > 1 => {
                let share = |index: usize| {
                    // Rounding down gives any spare tile to the later shares, which evens out the
                    // work, since the last tile may be short.
                    let range = tiles * index / shares..tiles * (index + 1) / shares;
                    (range.clone(), buffers.split_front(range.len()), scratch.next_tile())
                };
                handover::run(threads, shares, share, &|(range, buffers, scratch)| {
                    job(range, buffers, scratch)
                });
            }
            _ => job(0..tiles, buffers.split_front(tiles), scratch.next_tile()),
        }
    }
}

/// A buffer seen as equal tiles. The last may be short, and past the end they are empty.
pub(crate) struct Tiles<'a, T> {
    rest: &'a mut [T],
    size: usize,
}

impl<'a, T> Tiles<'a, T> {
    pub(crate) fn new(buffer: &'a mut [T], size: usize) -> Self {
        Self { rest: buffer, size }
    }

    pub(crate) fn next_tile(&mut self) -> &'a mut [T] {
        self.split_front(1).rest
    }

    pub(crate) fn rest(&self) -> &[T] {
        self.rest
    }

    pub(crate) fn into_rest(self) -> &'a mut [T] {
        self.rest
    }

    fn count(&self) -> usize {
        self.rest.len().div_ceil(self.size.max(1))
    }
}

/// Buffers whose first tiles can be handed to another thread.
pub(crate) trait Divisible {
    fn split_front(&mut self, tiles: usize) -> Self;
}

impl<T> Divisible for Tiles<'_, T> {
    fn split_front(&mut self, tiles: usize) -> Self {
        let length = self.rest.len().min(tiles.saturating_mul(self.size));
        let (front, rest) = core::mem::take(&mut self.rest).split_at_mut(length);
        self.rest = rest;
        Self { rest: front, size: self.size }
    }
}

macro_rules! divisible_tuple {
    ($($part:ident $index:tt),+) => {
        impl<$($part: Divisible),+> Divisible for ($($part,)+) {
            fn split_front(&mut self, tiles: usize) -> Self {
                ($(self.$index.split_front(tiles),)+)
            }
        }
    };
}
divisible_tuple!(A 0, B 1);
divisible_tuple!(A 0, B 1, C 2);
divisible_tuple!(A 0, B 1, C 2, D 3);
divisible_tuple!(A 0, B 1, C 2, D 3, E 4);

#[cfg(target_has_atomic = "8")]
#[allow(unsafe_code)]
mod handover {
    use core::cell::UnsafeCell;
    use core::sync::atomic::{AtomicBool, Ordering};

    use super::{MAX_THREADS, Threads};

    /// A value that the first thread to ask for it receives.
    struct Slot<T> {
        taken: AtomicBool,
        value: UnsafeCell<Option<T>>,
    }

    // SAFETY: only the one caller that wins `taken` touches `value`, and `T` may move to its thread.
    unsafe impl<T: Send> Sync for Slot<T> {}

    impl<T> Slot<T> {
        fn take(&self) -> Option<T> {
            if self.taken.swap(true, Ordering::Acquire) {
                return None;
            }
            // SAFETY: the swap gave false, which it does once, so this is the only access.
            unsafe { (*self.value.get()).take() }
        }
    }

    /// Runs `job` on each share, on the host's threads. It is not inlined, so that the array of
    /// slots takes no stack in callers that use one thread.
    #[inline(never)]
    pub(super) fn run<T: Send>(
        threads: &dyn Threads,
        shares: usize,
        mut share: impl FnMut(usize) -> T,
        job: &(dyn Fn(T) + Sync),
    ) {
        let slots: [Slot<T>; MAX_THREADS] = core::array::from_fn(|index| Slot {
            taken: AtomicBool::new(false),
            value: UnsafeCell::new((index < shares).then(|| share(index))),
        });
        let run_share = |index: usize| slots.get(index).and_then(Slot::take).map_or((), job);
        threads.run(shares, &run_share);
        // Run any share that a faulty `Threads` skipped, or the result would be silently wrong.
        (0..shares).for_each(run_share);
    }
}
