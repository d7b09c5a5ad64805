//! Results as the user gets them. A [`Report`] renders as text, JSON or a page, and its tables, each
//! a [`Frame`], as CSV, JSON or a data frame. The front ends choose no column and no message.

mod charts;
mod description;
mod effects;
mod evaluation;
mod events;
mod explanations;
mod frame;
mod page;
mod parts;
mod result;
mod rows;
mod stability;
#[cfg(test)]
mod tests;

pub use evaluation::evaluation_html;
pub use explanations::largest_contributions;
pub use frame::{Datum, Frame};
pub use parts::Listing;
pub use result::Report;
pub use rows::{Receiver, RowJob};
pub use stability::stability_html;
