//! The words that record how a model was trained. They are saved with it, as they are.
//!
//! A header of step counts and settings comes first. What follows, the running state, is needed
//! only to resume exactly, and may be left out of a file.

/// The length of the header.
pub(crate) const HEADER: usize = 32;
/// Steps taken in all, which positions the random streams.
pub(crate) const STEPS: usize = 0;
/// Steps since the running state was last started afresh.
pub(crate) const WARM_STEPS: usize = 2;
pub(crate) const SEED: usize = 4;
/// The learner's own settings start here.
const SETTINGS: usize = 6;

/// The scale that 16-bit training has rounded the weights at.
pub(crate) const SHIFT: usize = HEADER - 1;

/// The `u64` in the two words from `at`, low word first.
pub(crate) fn long(history: &[u32], at: usize) -> u64 {
    u64::from(history[at]) | u64::from(history[at + 1]) << 32
}

pub(crate) fn set_long(history: &mut [u32], at: usize, value: u64) {
    (history[at], history[at + 1]) = (value as u32, (value >> 32) as u32);
}

pub(crate) fn set_settings<const N: usize>(history: &mut [u32], seed: u64, settings: [u32; N]) {
    set_long(history, SEED, seed);
    history[SETTINGS..HEADER][..N].copy_from_slice(&settings);
}

/// The seed and settings, if there is a header.
pub(crate) fn settings<const N: usize>(history: &[u32]) -> Option<(u64, [u32; N])> {
    let settings = *history.get(SETTINGS..HEADER)?.first_chunk()?;
    Some((long(history, SEED), settings))
}

pub(crate) fn steps(history: &[u32]) -> u64 {
    if history.len() < HEADER { 0 } else { long(history, STEPS) }
}

pub(crate) fn header_only(history: &[u32]) -> &[u32] {
    &history[..history.len().min(HEADER)]
}
