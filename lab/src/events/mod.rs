//! Dated events to one row per admission.
