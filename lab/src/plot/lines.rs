//! Line charts.

use std::ops::Range;

use plotters::prelude::*;

use super::canvas::{self, Key};
use super::{Axes, style};
use crate::base::Result;

const HEIGHT: i32 = 760;

/// One line of a chart. A point that is not finite leaves a gap.
#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    name: String,
    points: Vec<[f64; 2]>,
    markers: bool,
    reference: bool,
    /// `[x, low, high]` along a shaded band.
    band: Vec<[f64; 3]>,
    /// `[x, y, low, high]` of dots with whiskers.
    estimates: Vec<[f64; 4]>,
}

impl Line {
    /// A series through `[x, y]` points. One with an empty name stays out of the legend.
    pub fn new(name: &str, points: impl Into<Vec<[f64; 2]>>) -> Self {
        Self { name: name.into(), points: points.into(), ..Self::default() }
    }

    /// A thin grey line to judge the series by.
    pub fn reference(name: &str, points: impl Into<Vec<[f64; 2]>>) -> Self {
        Self { reference: true, ..Self::new(name, points) }
    }

    /// The reference line from (0, 0) to (1, 1).
    pub(crate) fn diagonal(name: &str) -> Self {
        Self::reference(name, [[0.0, 0.0], [1.0, 1.0]])
    }

    /// Shades between the `[x, low, high]` of an interval.
    #[must_use]
    pub(crate) fn with_band(self, band: Vec<[f64; 3]>) -> Self {
        Self { band, ..self }
    }

    /// Adds a dot with whiskers at each `[x, y, low, high]`.
    #[must_use]
    pub(crate) fn with_estimates(self, estimates: Vec<[f64; 4]>) -> Self {
        Self { estimates, ..self }
    }

    /// Marks each point.
    #[must_use]
    pub(crate) fn with_markers(self) -> Self {
        Self { markers: true, ..self }
    }
}

/// Draws lines and their legend. Seven series have a colour and dash pattern each; later ones
/// reuse them with markers.
pub(crate) fn lines(axes: &Axes, lines: &[Line]) -> Result<String> {
    let points = || lines.iter().flat_map(|line| line.points.iter().copied());
    let x = axes.x.range(points().map(|point| point[0]), 0.03)?;
    let y = axes.y.range(points().map(|point| point[1]), 0.05)?;

    let series = lines.iter().filter(|line| !line.reference).enumerate().map(|(index, line)| {
        let marked = line.markers || line.points.len() == 1 || index >= style::SERIES.len();
        (line, style::colour(index).stroke_width(5), marked.then_some(index))
    });
    let references =
        lines.iter().filter(|line| line.reference).zip(style::REFERENCES.iter().cycle());
    let styled: Vec<_> =
        series.chain(references.map(|(line, pen)| (line, pen.0.stroke_width(3), None))).collect();
    let legend: Vec<Key> = styled
        .iter()
        .filter(|(line, ..)| !line.name.is_empty())
        .map(|&(line, stroke, marker)| Key { name: &line.name, stroke: Some(stroke), marker })
        .collect();

    canvas::render(axes, HEIGHT, &legend, |area| {
        let chart = canvas::numeric(area, axes, &x, &y)?;
        let plot = chart.plotting_area();
        let inside =
            |point: [f64; 2]| (point[0].clamp(x.start, x.end), point[1].clamp(y.start, y.end));
        // Last first, so that the first series lies on top.
        for &(line, stroke, marker) in styled.iter().rev() {
            if !line.band.is_empty() {
                let edge = |side: usize| line.band.iter().map(move |at| inside([at[0], at[side]]));
                let outline = Vec::from_iter(edge(1).chain(edge(2).rev()));
                plot.draw(&Polygon::new(outline, stroke.color.mix(0.15)))?;
            }
            for &[at, value, low, high] in &line.estimates {
                if inside([at, value]) == (at, value) {
                    let whisker = [inside([at, low]), inside([at, high])];
                    plot.draw(&PathElement::new(whisker, stroke.color.mix(0.6).stroke_width(2)))?;
                    plot.draw(&Circle::new((at, value), 7, stroke.color.filled()))?;
                }
            }
            for run in visible_runs(&line.points, [&x, &y]) {
                plot.draw(&PathElement::new(Vec::from_iter(run.into_iter().map(inside)), stroke))?;
            }
            let Some(series) = marker else { continue };
            let spaced = line.points.iter().step_by(line.points.len() / 25 + 1);
            for &point in spaced.filter(|&&point| inside(point) == (point[0], point[1])) {
                let shape = Polygon::new(style::marker(series, 9.0), stroke.color);
                plot.draw(&(EmptyElement::at(inside(point)) + shape))?;
            }
        }
        Ok(())
    })
}

/// The stretches of a line within the ranges. Plotters would draw the rest along the border.
pub(super) fn visible_runs(points: &[[f64; 2]], ranges: [&Range<f64>; 2]) -> Vec<Vec<[f64; 2]>> {
    let mut runs: Vec<Vec<[f64; 2]>> = Vec::new();
    for [from, to] in points.windows(2).filter_map(|pair| clipped(pair[0], pair[1], ranges)) {
        match runs.last_mut() {
            Some(run) if run.last() == Some(&from) => run.push(to),
            _ => runs.push(vec![from, to]),
        }
    }
    runs
}

fn clipped(from: [f64; 2], to: [f64; 2], ranges: [&Range<f64>; 2]) -> Option<[[f64; 2]; 2]> {
    let (mut enter, mut leave) = (0f64, 1f64);
    for (axis, range) in ranges.into_iter().enumerate() {
        let (start, step) = (from[axis], to[axis] - from[axis]);
        if !step.is_finite() || step == 0.0 && !(range.start..=range.end).contains(&start) {
            return None;
        }
        if step != 0.0 {
            let (low, high) = ((range.start - start) / step, (range.end - start) / step);
            (enter, leave) = (enter.max(low.min(high)), leave.min(low.max(high)));
        }
    }
    let at = |share: f64| [0, 1].map(|axis| from[axis] * (1.0 - share) + to[axis] * share);
    (enter < leave).then(|| [at(enter), at(leave)])
}
