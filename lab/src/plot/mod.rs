//! Charts as SVG text, which needs no fonts or other files.
//!
//! Series differ in dashes or marker shape as well as in colour, so they survive colour blindness
//! and black-and-white print. Names stay text, and values that are not finite are left out.
//!
//! ```
//! use nrbm::plot::{Axes, Line, lines};
//!
//! let axes = Axes::new("Stability", "Subset size", "Consistency").y_range(0.0, 1.0);
//! let svg = lines(&axes, &[Line::new("lasso", [[10.0, 0.3], [25.0, 0.2]]).with_markers()])?;
//! assert!(svg.starts_with("<svg"));
//! # Ok::<(), nrbm::Error>(())
//! ```

mod axes;
mod canvas;
mod distributions;
mod lines;
mod scatter;
mod style;
#[cfg(test)]
mod tests;

pub use axes::Axes;
pub use distributions::{bars, box_plots, histogram};
pub use lines::{Line, lines};
pub use scatter::{MAX_CLASSES, scatter};
