//! Scatter plots of labelled points.

use plotters::prelude::*;

use super::canvas::{self, Key};
use super::{Axes, style};
use crate::base::{Error, Result, input};

/// The most classes that a chart tells apart.
pub const MAX_CLASSES: usize = 42;

/// Draws `[x, y]` points, each class with its own pair of colour and shape. `labels` holds each
/// point's index into `classes`; leave both empty for points without classes.
pub(crate) fn scatter(
    axes: &Axes,
    points: &[[f64; 2]],
    labels: &[u32],
    classes: &[&str],
) -> Result<String> {
    if classes.len() > MAX_CLASSES {
        return Err(input!(
            "cannot tell {} classes apart in a picture; merge them into at most {}",
            classes.len(),
            MAX_CLASSES
        ));
    }
    let expected = if classes.is_empty() { 0 } else { points.len() };
    if labels.len() != expected || labels.iter().any(|&label| label as usize >= classes.len()) {
        return Err(Error::usage("give each point the index of one of the classes"));
    }
    let x = axes.x.range(points.iter().map(|point| point[0]), 0.04)?;
    let y = axes.y.range(points.iter().map(|point| point[1]), 0.04)?;
    let radius = (250.0 / (points.len() as f64).sqrt()).clamp(3.0, 8.0);
    let key = |(index, &name)| Key { name, stroke: None, marker: Some(index) };
    let legend: Vec<Key> = classes.iter().enumerate().map(key).collect();
    canvas::render(axes, 840, &legend, |area| {
        let chart = canvas::numeric(area, axes, &x, &y)?;
        for (index, &[across, up]) in points.iter().enumerate() {
            if (x.start..=x.end).contains(&across) && (y.start..=y.end).contains(&up) {
                let class = labels.get(index).map_or(0, |&label| label as usize);
                let shape =
                    Polygon::new(style::marker(class, radius), style::colour(class).mix(0.75));
                chart.plotting_area().draw(&(EmptyElement::at((across, up)) + shape))?;
            }
        }
        Ok(())
    })
}
