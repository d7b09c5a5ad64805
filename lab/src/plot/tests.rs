use std::collections::HashSet;

use super::*;

fn every_chart(name: &str, values: &[f64]) -> [String; 4] {
    let axes = Axes::new(name, name, name);
    let points: Vec<[f64; 2]> = values.iter().map(|&value| [value, -value]).collect();
    [
        lines(&axes, &[Line::new(name, points.clone()).with_markers()]),
        box_plots(&axes, &[(name, values)]),
        histogram(&axes, values, 5),
        scatter(&axes, &points, &vec![0; values.len()], &[name]),
    ]
    .map(Result::unwrap)
}

#[test]
fn names_stay_text() {
    for svg in every_chart("</svg><script>&\"\0", &[0.2, 0.5]) {
        assert!(!svg.contains("<script") && !svg.contains('\0'));
        assert!(svg.matches("&lt;script&gt;&amp;&quot;").count() >= 2);
        assert_eq!(svg.matches("</svg>").count(), 1);
    }
}

#[test]
fn empty_constant_and_missing_values_are_drawn_on_a_finite_axis() {
    let cases: [&[f64]; 5] =
        [&[], &[3.0, 3.0], &[f64::NAN, f64::INFINITY, 1.0], &[1e-300, 0.0], &[1e30, -1e30]];
    for svg in cases.iter().flat_map(|values| every_chart("x", values)) {
        assert!(!svg.contains("NaN") && !svg.contains("inf") && svg.len() < 20_000, "{svg}");
    }
    for (low, high) in [(1.0, 1.0), (0.0, f64::NAN), (0.0, f64::INFINITY)] {
        assert!(lines(&Axes::new("", "", "").x_range(low, high), &[]).is_err());
    }
}

#[test]
fn series_differ_without_colour() {
    let series: Vec<Line> =
        (0..7).map(|i| Line::new("s", [[0.0, 0.0], [1.0, f64::from(i)]])).collect();
    let svg = lines(&Axes::new("", "", ""), &series).unwrap();
    let patterns = svg.split("stroke-dasharray=").skip(1).map(|rest| rest.split('"').nth(1));
    assert_eq!(patterns.collect::<HashSet<_>>().len(), 7);
}

#[test]
fn every_class_has_its_own_mark() {
    let marks = (0..MAX_CLASSES).map(|class| (style::marker(class, 3.0), style::colour(class)));
    assert_eq!(marks.collect::<HashSet<_>>().len(), MAX_CLASSES);
    let axes = Axes::new("", "", "");
    assert!(scatter(&axes, &[], &[], &["c"; MAX_CLASSES + 1]).is_err());
    assert!(scatter(&axes, &[[0.0, 0.0]], &[1], &["c"]).is_err());
}

#[test]
fn a_line_is_cut_where_it_leaves_the_chart() {
    let points = [[0.0, 1.0], [1.0, -1.0], [2.0, -1.0], [3.0, 1.0], [3.5, f64::NAN], [4.0, 1.0]];
    let runs = lines::visible_runs(&points, [&(0.0..4.0), &(0.0..1.0)]);
    assert_eq!(runs, [[[0.0, 1.0], [0.5, 0.0]], [[2.5, 0.0], [3.0, 1.0]]]);
}

#[test]
fn ticks_are_round_numbers() {
    assert_eq!(axes::tick_label(0.1 + 0.2, &(0.0..1.0)), "0.3");
    assert_eq!(axes::tick_label(-1e-17, &(-1.0..1.0)), "0");
    assert_eq!(axes::tick_label(200.0, &(0.0..5000.0)), "200");
}
