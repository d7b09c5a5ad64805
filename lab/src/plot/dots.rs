//! A value for each name, as a dot with its interval, or as a bar.

use plotters::prelude::*;

use super::distributions::{AXIS_HEIGHT, checked_count};
use super::{Axes, canvas, style};
use crate::base::Result;

/// A name, its value and perhaps an interval. A value that is not finite is left out.
pub(crate) type Dot<'a> = (&'a str, f64, Option<[f64; 2]>);

const ROW_HEIGHT: i32 = 54;

/// A dot for each name, beside an upright line at a `reference` value. Only the horizontal axis of `axes` is used.
pub(crate) fn dots(axes: &Axes, rows: &[Dot], reference: Option<f64>) -> Result<String> {
    draw(axes, rows, reference, false)
}

/// As [`dots`], with a bar from zero for each name.
pub(crate) fn bars(axes: &Axes, rows: &[Dot]) -> Result<String> {
    draw(axes, rows, None, true)
}

fn draw(axes: &Axes, rows: &[Dot], reference: Option<f64>, as_bars: bool) -> Result<String> {
    let height = AXIS_HEIGHT + ROW_HEIGHT * checked_count(rows.len(), "names")?.max(4);
    let values = rows.iter().flat_map(|row| row.2.into_iter().flatten().chain([row.1]));
    let x = axes.x.range(values.chain(reference), 0.05)?;
    let names: Vec<&str> = rows.iter().map(|row| row.0).collect();
    canvas::render(axes, height, &[], |area| {
        let chart = canvas::named_rows(area, axes, &x, &names)?;
        let (plot, colour) = (chart.plotting_area(), style::colour(0));
        let inside = |value: f64| value.clamp(x.start, x.end);
        if let Some(at) = reference.map(inside) {
            let pen = style::REFERENCES[1].0.stroke_width(3);
            plot.draw(&PathElement::new([(at, 0.5), (at, 0.5 - rows.len() as f64)], pen))?;
        }
        for (row, &(_, value, interval)) in
            rows.iter().enumerate().filter(|(_, row)| row.1.is_finite())
        {
            let middle = -(row as f64);
            if let Some(ends) = interval {
                let ends = ends.map(|end| (inside(end), middle));
                plot.draw(&PathElement::new(ends, colour.stroke_width(4)))?;
            }
            if as_bars {
                let corners = [(inside(0.0), middle + 0.3), (inside(value), middle - 0.3)];
                plot.draw(&Rectangle::new(corners, colour.filled()))?;
            } else {
                plot.draw(&Circle::new((inside(value), middle), 10, colour.filled()))?;
            }
        }
        Ok(())
    })
}
