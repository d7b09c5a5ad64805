//! Fetching memory before it is needed.

use crate::kernel::register::Register;

/// Memory that is needed next, and is fetched a few cache lines at a time between other sums.
#[derive(Clone, Copy)]
pub(crate) struct Prefetch {
    next: *const u8,
    lines: usize,
}

impl Prefetch {
    /// The memory is never read, so it need not be borrowed.
    pub(crate) fn of<T>(memory: *const [T]) -> Self {
        Self { next: memory.cast(), lines: memory.len() * size_of::<T>() / 64 }
    }

    pub(crate) fn halves(self) -> [Self; 2] {
        let lines = self.lines / 2;
        [
            Self { lines, ..self },
            Self { next: self.next.wrapping_add(64 * lines), lines: self.lines - lines },
        ]
    }

    /// Divides the prefetching evenly among `turns` calls of [`Prefetcher::fetch`].
    #[inline(always)]
    pub(super) fn spread(self, turns: usize) -> Prefetcher {
        Prefetcher {
            next: self.next,
            bursts: self.lines.div_ceil(BURST * turns.max(1)).min(MOST_BURSTS),
        }
    }
}

/// The cache lines that are fetched together.
const BURST: usize = 4;
/// The most bursts in one call. More would only wait in the queue for memory.
const MOST_BURSTS: usize = 4;

/// A prefetch in progress. It may run a little past the end of its memory, which is harmless.
#[derive(Clone, Copy)]
pub(super) struct Prefetcher {
    next: *const u8,
    bursts: usize,
}

impl Prefetcher {
    /// Prefetches the next few cache lines.
    #[inline(always)]
    pub(super) fn fetch<R: Register>(&mut self) {
        for burst in 0..MOST_BURSTS {
            if burst == self.bursts {
                break;
            }
            for line in 0..BURST {
                R::prefetch(self.next.wrapping_add(64 * line));
            }
            self.next = self.next.wrapping_add(64 * BURST);
        }
    }
}
