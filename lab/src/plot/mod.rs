//! Charts as SVG text, which needs no fonts or other files.
//!
//! Series differ in dashes or marker shape as well as in colour, so they survive colour blindness
//! and black-and-white print. Names stay text, and values that are not finite are left out.

mod axes;
mod canvas;
mod distributions;
mod dots;
mod lines;
mod scatter;
mod style;
#[cfg(test)]
mod tests;

pub(crate) use axes::Axes;
pub(crate) use distributions::{box_plots, histogram};
pub(crate) use dots::{Dot, bars, dots};
pub(crate) use lines::{Line, lines};
pub use scatter::MAX_CLASSES;
pub(crate) use scatter::scatter;
