//! The detail of a refusal for lack of memory, from which a caller can work out a budget that would
//! do.

/// A part of a job that did not fit.
#[derive(Clone, Debug)]
pub(crate) struct Shortfall {
    pub(super) what: String,
    /// The bytes to spare that this part alone needs.
    pub(super) spare: usize,
}
