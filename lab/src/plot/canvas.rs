//! The frame that every chart shares: the SVG document, the axes and the legend.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axes::{Axes, tick_label};
use super::style::{self, CHARACTER_WIDTH, GRID, INK, lettering, shortened};
use crate::base::{Error, Result};

/// Plotters rounds to whole units, so charts are drawn at twice the size they are shown at.
pub(super) const WIDTH: i32 = 900;
const LEGEND_ROW: i32 = 42;
const LEGEND_KEY: i32 = 70;
const LONGEST_NAME: usize = 44;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Chart<'a, 'b> =
    ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
pub(super) type Drawn<T = ()> = std::result::Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// How a series is shown in the legend.
pub(super) struct Key<'a> {
    pub(super) name: &'a str,
    pub(super) stroke: Option<ShapeStyle>,
    pub(super) marker: Option<usize>,
}

/// Draws a chart `height` tall, with the legend beneath it, where it hides no data.
pub(super) fn render(
    axes: &Axes,
    height: i32,
    legend: &[Key],
    draw: impl FnOnce(&Area) -> Drawn,
) -> Result<String> {
    let places = legend_places(legend);
    let full_height = height + places.last().map_or(0, |place| place.1 + LEGEND_ROW);
    let mut svg = String::new();
    let paint = |root: Area| {
        root.fill(&WHITE)?;
        let (chart, below) = root.split_vertically(height);
        draw(&chart)?;
        legend.iter().zip(places).try_for_each(|(key, place)| draw_key(&below, key, place))?;
        root.present()
    };
    paint(
        SVGBackend::with_string(&mut svg, (WIDTH as u32, full_height as u32)).into_drawing_area(),
    )
    .map_err(|error| Error::input(format!("cannot draw a chart: {error}")))?;

    let title = minijinja::HtmlEscape(&shortened(&axes.title, 400)).to_string();
    let body = with_dashes(svg.split_once('>').map_or("", |(_, body)| body));
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" \
         viewBox=\"0 0 {WIDTH} {full_height}\" role=\"img\" stroke-linejoin=\"round\">\
         <title>{title}</title>{body}",
        WIDTH / 2,
        full_height / 2,
    ))
}

/// Plotters has no dash attribute, and its own dashes break up on dense curves. Only series and
/// reference lines are stroked in a pen's colour, so the colour says which pattern to add.
fn with_dashes(svg: &str) -> String {
    let mut svg = svg.to_owned();
    for (RGBColor(red, green, blue), dashes) in style::SERIES.iter().chain(&style::REFERENCES) {
        let stroke = format!("stroke=\"#{red:02X}{green:02X}{blue:02X}\"");
        svg = svg.replace(&stroke, &format!("{stroke} stroke-dasharray=\"{dashes}\""));
    }
    svg
}

/// Columns as wide as the longest name.
fn legend_places(legend: &[Key]) -> Vec<(i32, i32)> {
    let longest = legend.iter().map(|key| key.name.chars().count().min(LONGEST_NAME)).max();
    let width = LEGEND_KEY + 30 + CHARACTER_WIDTH * longest.unwrap_or(0) as i32;
    let columns = ((WIDTH - 30) / width).clamp(1, legend.len().max(1) as i32);
    let left = (WIDTH - columns * width) / 2 + 15;
    let place =
        |index| (left + index % columns * width, LEGEND_ROW / 2 + index / columns * LEGEND_ROW);
    (0..legend.len() as i32).map(place).collect()
}

fn draw_key(area: &Area, key: &Key, (x, y): (i32, i32)) -> Drawn {
    if let Some(stroke) = key.stroke {
        area.draw(&PathElement::new([(x, y), (x + LEGEND_KEY - 10, y)], stroke))?;
    }
    if let Some(series) = key.marker {
        let centre = x + if key.stroke.is_some() { LEGEND_KEY / 2 - 5 } else { LEGEND_KEY - 22 };
        let shape = Polygon::new(style::marker(series, 9.0), style::colour(series));
        area.draw(&(EmptyElement::at((centre, y)) + shape))?;
    }
    area.draw_text(&shortened(key.name, LONGEST_NAME), &lettering(HPos::Left), (x + LEGEND_KEY, y))
}

/// Draws two numeric axes and their grid.
pub(super) fn numeric<'a, 'b>(
    area: &'a Area<'b>,
    axes: &Axes,
    x: &Range<f64>,
    y: &Range<f64>,
) -> Drawn<Chart<'a, 'b>> {
    frame(area, axes, x, y, None)
}

/// Draws a numeric horizontal axis, and names down the side. Row `i` is centred at height `-i`.
pub(super) fn named_rows<'a, 'b>(
    area: &'a Area<'b>,
    axes: &Axes,
    x: &Range<f64>,
    names: &[&str],
) -> Drawn<Chart<'a, 'b>> {
    let names: Vec<String> = names.iter().map(|name| shortened(name, 26)).collect();
    let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let rows = 0.5 - names.len().max(1) as f64..0.5;
    let chart = frame(area, axes, x, &rows, Some(20 + CHARACTER_WIDTH * longest as i32))?;
    for (row, name) in names.iter().enumerate() {
        let (left, height) = chart.backend_coord(&(x.start, -(row as f64)));
        area.draw_text(name, &lettering(HPos::Right), (left - 14, height))?;
    }
    Ok(chart)
}

fn frame<'a, 'b>(
    area: &'a Area<'b>,
    axes: &Axes,
    x: &Range<f64>,
    y: &Range<f64>,
    names_width: Option<i32>,
) -> Drawn<Chart<'a, 'b>> {
    let digits = [y.start, y.end].map(|end| tick_label(end, y).len() as i32);
    let ticks_width = 60 + CHARACTER_WIDTH * digits[0].max(digits[1]).clamp(4, 12);
    let mut chart = ChartBuilder::on(area)
        .margin(10)
        .margin_bottom(22)
        .margin_top(22)
        .margin_right(40)
        .x_label_area_size(90)
        .y_label_area_size(names_width.unwrap_or(ticks_width))
        .build_cartesian_2d(x.clone(), y.clone())?;
    let (x_tick, y_tick) = (|at: &f64| tick_label(*at, x), |at: &f64| tick_label(*at, y));
    let mut mesh = chart.configure_mesh();
    mesh.x_labels(8)
        .y_labels(8)
        .max_light_lines(0)
        .bold_line_style(GRID.stroke_width(2))
        .axis_style(INK.stroke_width(2))
        .set_all_tick_mark_size(8)
        .label_style(lettering(HPos::Center))
        .x_label_formatter(&x_tick)
        .y_label_formatter(&y_tick)
        .x_desc(shortened(&axes.x.label, 52));
    match names_width {
        Some(_) => mesh.disable_y_mesh().y_labels(0),
        None => mesh.y_desc(shortened(&axes.y.label, 40)),
    };
    mesh.draw()?;
    Ok(chart)
}
