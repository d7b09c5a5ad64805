//! What a data set works out about itself when it is first asked, and then keeps.

use std::sync::Arc;

use crate::base::Message;
use crate::guess::Profile;
use crate::table::Kind;

/// What no model may learn from.
#[derive(Clone, Debug, Default)]
pub(super) struct Screening {
    /// The verdicts from all the rows, which most jobs ask for more than once.
    pub(super) profiles: Arc<[Profile]>,
    /// The columns that are left out, with the kind and the note that each then has.
    pub(super) left_out: Vec<(usize, Kind, Message)>,
    /// The columns that could name the patient. If there is just one, it does.
    pub(super) candidates: Vec<usize>,
    pub(super) patients: Option<(Vec<u32>, Vec<Message>)>,
}

/// The rows that belong together, if some are copies.
#[derive(Clone, Debug)]
pub(super) struct Copies {
    pub(super) groups: Vec<u32>,
    /// The rows that repeat one of another patient.
    pub(super) count: usize,
}
