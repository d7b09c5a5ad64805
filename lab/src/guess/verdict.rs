//! What a rule says of a column, and the limits that several rules share.

use crate::base::Message;
use crate::table::Kind;

/// In a column of numbers, one row in this many may hold something else, however few the values.
pub(super) const ROWS_PER_STRAY: usize = 20;

/// `0 / 1 / 2 / 3+` is a scale of levels. A measurement has more values than any such scale.
pub(super) const LONGEST_SCALE: usize = 10;

pub(super) struct Verdict {
    pub(super) kind: Kind,
    pub(super) reason: String,
    pub(super) separator: Option<char>,
    /// What the user must be told, if the column is left out for a fault that they can mend.
    pub(super) warning: Option<Message>,
}

pub(super) fn say(kind: Kind, reason: impl ToString) -> Option<Verdict> {
    Some(Verdict { kind, reason: reason.to_string(), separator: None, warning: None })
}

/// Leaves a column out, and says why.
pub(super) fn refuse(warning: Message) -> Option<Verdict> {
    let reason = format!("It {}.", warning.cause(&()));
    Some(Verdict { kind: Kind::Ignore, reason, separator: None, warning: Some(warning) })
}
