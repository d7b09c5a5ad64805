//! Colours, dashes, markers and lettering.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub(super) const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
pub(super) const GRID: RGBColor = RGBColor(0xE4, 0xE4, 0xE4);

/// A colour, and the SVG dash pattern of lines in that colour.
pub(super) type Pen = (RGBColor, &'static str);

/// From Okabe and Ito's palette for colour-blind readers, less its yellow, which is lost on white.
pub(super) const SERIES: [Pen; 7] = [
    (RGBColor(0x00, 0x72, 0xB2), "none"),
    (RGBColor(0xD5, 0x5E, 0x00), "20 9"),
    (RGBColor(0x00, 0x9E, 0x73), "6 7"),
    (RGBColor(0xCC, 0x79, 0xA7), "24 7 6 7"),
    (RGBColor(0xE6, 0x9F, 0x00), "38 10"),
    (RGBColor(0x56, 0xB4, 0xE9), "12 12"),
    (RGBColor(0x00, 0x00, 0x00), "18 6 5 6 5 6"),
];

pub(super) const REFERENCES: [Pen; 2] =
    [(RGBColor(0x70, 0x70, 0x70), "none"), (RGBColor(0x71, 0x71, 0x71), "4 8")];

pub(super) fn colour(series: usize) -> RGBColor {
    SERIES[series % SERIES.len()].0
}

/// The outline of a series' marker about the origin. Six shapes and seven colours give 42 pairs.
pub(super) fn marker(series: usize, radius: f64) -> Vec<(i32, i32)> {
    let (corners, turn, scale) = match series % 6 {
        0 => (12, 0.0, 1.0),
        1 => (4, 0.5, 1.2),
        2 => (3, 0.0, 1.4),
        3 => (4, 0.0, 1.25),
        4 => (3, 0.5, 1.4),
        _ => (8, 0.0, 1.6),
    };
    let corner = |index: i32| {
        let star_notch = corners == 8 && index % 2 == 1;
        let reach = radius * scale * if star_notch { 0.4 } else { 1.0 };
        let angle = std::f64::consts::TAU * (f64::from(index) + turn) / f64::from(corners);
        ((reach * libm::sin(angle)).round() as i32, (-reach * libm::cos(angle)).round() as i32)
    };
    (0..corners).map(corner).collect()
}

pub(super) fn lettering(align: HPos) -> TextStyle<'static> {
    ("sans-serif", 36).into_font().color(&INK).pos(Pos::new(align, VPos::Center))
}

/// A generous width for a character of [`lettering`]; the reader's font is unknown.
pub(super) const CHARACTER_WIDTH: i32 = 16;

/// One line of at most `limit` characters, none of which XML forbids.
pub(super) fn shortened(text: &str, limit: usize) -> String {
    let plain = text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ");
    if plain.chars().count() <= limit {
        return plain;
    }
    plain.chars().take(limit - 1).chain(['…']).collect()
}
