//! Numbers in, statistics out.

pub mod metrics;
pub(crate) mod moments;
pub(crate) mod voting;
