//! Numbers in, statistics out.

pub mod metrics;
pub(crate) mod voting;
