//! Results as the user gets them. A [`Report`] renders as text, JSON or a page, and its tables, each
//! a [`Frame`], as CSV, JSON or a data frame. The front ends choose no column and no message.
//!
//! Without the feature `analysis`, it only describes models and data.

mod description;
mod learned;
mod result;

pub use result::Report;

#[cfg(feature = "analysis")]
mod answers;
#[cfg(feature = "analysis")]
mod charts;
#[cfg(feature = "analysis")]
mod effects;
#[cfg(feature = "analysis")]
mod evaluation;
#[cfg(feature = "analysis")]
mod events;
#[cfg(feature = "analysis")]
mod explanations;
#[cfg(feature = "analysis")]
mod frame;
#[cfg(feature = "analysis")]
mod page;
#[cfg(feature = "analysis")]
mod parts;
#[cfg(feature = "analysis")]
mod rows;
#[cfg(feature = "analysis")]
mod stability;
#[cfg(test)]
mod tests;

#[cfg(feature = "analysis")]
pub use {
    answers::Question,
    evaluation::evaluation_html,
    explanations::largest_contributions,
    frame::{Datum, Frame},
    parts::Listing,
    rows::{Receiver, RowJob},
    stability::stability_html,
};
