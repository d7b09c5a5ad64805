//! What a chart's axes say and how far they reach.

use std::ops::Range;

use crate::base::{Result, usage};

/// Beyond these, ticks cannot be placed or told apart.
const LARGEST: f64 = 1e100;
const LEAST_RELATIVE_WIDTH: f64 = 1e-9;

/// A chart's description and axis labels. An axis fits the data unless it is given a range.
#[derive(Clone, Debug)]
pub(crate) struct Axes {
    pub(super) title: String,
    pub(super) x: Axis,
    pub(super) y: Axis,
}

#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub(super) label: String,
    limits: Option<Range<f64>>,
}

impl Axes {
    /// The title names the picture for screen readers and tooltips; it is not drawn.
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        let axis = |label: &str| Axis { label: label.into(), limits: None };
        Self { title: title.into(), x: axis(x_label), y: axis(y_label) }
    }

    /// Fixes the horizontal axis.
    #[must_use]
    pub(crate) fn x_range(mut self, low: f64, high: f64) -> Self {
        self.x.limits = Some(low..high);
        self
    }

    /// Fixes the vertical axis.
    #[must_use]
    pub(crate) fn y_range(mut self, low: f64, high: f64) -> Self {
        self.y.limits = Some(low..high);
        self
    }
}

impl Axis {
    /// The fixed range, or else one that holds the values, widened by `margin` of itself each way.
    pub(super) fn range(
        &self,
        values: impl Iterator<Item = f64>,
        margin: f64,
    ) -> Result<Range<f64>> {
        let range = self.limits.clone().unwrap_or_else(|| fitted(values, margin));
        if has_width(&range) && range.start.abs().max(range.end.abs()) < LARGEST {
            return Ok(range);
        }
        Err(usage!(
            "cannot draw an axis from {} to {}; give a finite, rising range",
            format_args!("{:e}", range.start),
            format_args!("{:e}", range.end)
        ))
    }
}

fn has_width(range: &Range<f64>) -> bool {
    range.end - range.start > LEAST_RELATIVE_WIDTH * range.end.abs().max(1.0)
}

fn fitted(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let finite = values.filter(|value| value.is_finite()).map(|value| value..value);
    let span = finite.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0.0..1.0);
    let margin = if has_width(&span) {
        margin * (span.end - span.start)
    } else {
        0.1 * span.end.abs().max(1.0)
    };
    span.start - margin..span.end + margin
}

/// A tick's value, without the rounding error of its computation.
pub(super) fn tick_label(value: f64, range: &Range<f64>) -> String {
    let decimals = (3.0 - (range.end - range.start).log10()).clamp(1.0, 14.0) as usize;
    let rounded = format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0;
    if value.abs() < 1e6 { rounded.to_string() } else { format!("{rounded:e}") }
}
