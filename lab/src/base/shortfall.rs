//! What a refusal for lack of a budget knows, so that a caller who knows more can name a better one.

/// A part of a job that did not fit.
#[derive(Clone, Debug)]
pub(crate) struct Shortfall {
    pub(super) what: String,
    /// The bytes to spare that this part alone needs.
    pub(super) spare: usize,
}
