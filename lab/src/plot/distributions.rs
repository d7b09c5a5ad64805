//! Box plots and histograms.

use plotters::prelude::*;

use super::style::{self, INK};
use super::{Axes, canvas};
use crate::base::{Random, Result, usage};
use crate::metrics::quantile;

const MAX_ROWS: usize = 1000;
pub(super) const AXIS_HEIGHT: i32 = 136;

pub(super) fn checked_count(count: usize, what: &str) -> Result<i32> {
    if (1..=MAX_ROWS).contains(&count) {
        return Ok(count as i32);
    }
    Err(usage!("cannot draw {} {}; give 1 to {}", count, what, MAX_ROWS))
}

/// A horizontal box for each name: the quartiles and median, with whiskers to the extremes and a
/// dot for each value, up to 100 of them. Only the horizontal axis of `axes` is used.
pub(crate) fn box_plots(axes: &Axes, groups: &[(&str, &[f64])]) -> Result<String> {
    let height = AXIS_HEIGHT + 110 * checked_count(groups.len(), "boxes")?;
    let x = axes.x.range(groups.iter().flat_map(|group| group.1).copied(), 0.1)?;
    let names: Vec<&str> = groups.iter().map(|group| group.0).collect();
    canvas::render(axes, height, &[], |area| {
        let chart = canvas::named_rows(area, axes, &x, &names)?;
        let plot = chart.plotting_area();
        for (row, (_, values)) in groups.iter().enumerate() {
            let mut sorted: Vec<f64> = values.iter().copied().filter(|v| v.is_finite()).collect();
            if sorted.is_empty() {
                continue;
            }
            sorted.sort_unstable_by(f64::total_cmp);
            let [least, lower, median, upper, most] =
                [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(&sorted, share));
            let (middle, pen) = (-(row as f64), INK.stroke_width(2));
            let (top, bottom) = (middle + 0.28, middle - 0.28);
            let corners = [(lower, top), (upper, bottom)];
            plot.draw(&Rectangle::new(corners, style::colour(row).mix(0.3).filled()))?;
            plot.draw(&Rectangle::new(corners, pen))?;
            plot.draw(&PathElement::new([(least, middle), (lower, middle)], pen))?;
            plot.draw(&PathElement::new([(upper, middle), (most, middle)], pen))?;
            plot.draw(&PathElement::new([(median, top), (median, bottom)], INK.stroke_width(6)))?;
            let mut random = Random::new(0, row as u64);
            for &value in sorted.iter().filter(|_| sorted.len() <= 100) {
                let stagger = 0.4 * (random.uniform() - 0.5);
                plot.draw(&Circle::new((value, middle + stagger), 5, INK.mix(0.6).filled()))?;
            }
        }
        Ok(())
    })
}

/// Counts the values in `bins` equal bins across the horizontal axis.
pub(crate) fn histogram(axes: &Axes, values: &[f64], bins: usize) -> Result<String> {
    let x = axes.x.range(values.iter().copied(), 0.0)?;
    let width = (x.end - x.start) / f64::from(checked_count(bins, "bins")?);
    let mut counts = vec![0.0; bins];
    for value in values.iter().filter(|value| (x.start..=x.end).contains(*value)) {
        counts[(((value - x.start) / width) as usize).min(bins - 1)] += 1.0;
    }
    let y = axes.y.range(counts.iter().map(|count| count * 1.05).chain([0.0, 1.0]), 0.0)?;
    canvas::render(axes, 600, &[], |area| {
        let chart = canvas::numeric(area, axes, &x, &y)?;
        for (bin, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            let left = x.start + width * bin as f64;
            let corners = [(left + 0.04 * width, count), (left + 0.96 * width, 0.0)];
            chart.plotting_area().draw(&Rectangle::new(corners, style::colour(0).filled()))?;
        }
        Ok(())
    })
}
