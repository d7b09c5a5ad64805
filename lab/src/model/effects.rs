//! A linear model's weights as one number for each column of its training data.

use std::collections::HashMap;

use nrbm_core::Classifier;
use nrbm_core::encode::{Column, Value};

use super::Model;
use super::inputs::columns;
use super::matching::source_name;
use super::summary::ColumnFacts;

/// Without a summary of the training values, so many evenly spaced ones stand for them.
const POINTS: usize = 10;

impl Model {
    /// For each of its columns, the position of the training data's column that it reads.
    pub fn source_positions(&self) -> Vec<usize> {
        let names = self.notes().source.columns.iter().map(String::as_str);
        let names: HashMap<&str, usize> = names.zip(0..).collect();
        let position = |(at, column)| {
            source_name(&column).and_then(|name| names.get(name)).map_or(at, |&own| own)
        };
        columns(self.pipeline().encoder()).enumerate().map(position).collect()
    }

    /// The position of the label among the columns of the training table.
    pub fn label_position(&self) -> Option<usize> {
        self.notes().source.columns.iter().position(|name| Some(&**name) == self.label())
    }

    /// For each score of a linear model, how far each of its columns moves that score: the standard
    /// deviation of its part among the training rows. It is negative if the score falls as a number
    /// rises, or from the first of two levels to the second. A matrix's column has its one weight.
    pub fn column_effects(&self) -> Vec<Vec<f32>> {
        let pipeline = self.pipeline();
        let (Some(Classifier::Linear(linear)), None) =
            (pipeline.classifier(), pipeline.representation())
        else {
            return Vec::new();
        };
        let (encoder, summary) = (pipeline.encoder(), self.summary().unwrap_or_default());
        let effects = |(weights, _): (&[f32], f32)| {
            let effect = |(at, column): (usize, Column<'_>)| match column.range() {
                _ if encoder.scaling().is_some() => weights[column.inputs()].iter().sum(),
                Some(range) => {
                    of_numbers(&column, weights, range, summary.columns.get(at), summary.rows)
                }
                None => of_levels(&column, weights, pipeline.input_means()),
            };
            columns(encoder).enumerate().map(effect).collect()
        };
        (0..linear.classes()).filter_map(|class| linear.score(class)).map(effects).collect()
    }
}

fn of_numbers(
    column: &Column<'_>,
    weights: &[f32],
    [low, high]: [f32; 2],
    facts: Option<&ColumnFacts>,
    rows: u32,
) -> f32 {
    let part = |value| {
        let mut sum = 0.0;
        column.encode(value, |input, value| sum += weights[input] * value).map_or(0.0, |_| sum)
    };
    let even =
        || (0..POINTS).map(|at| low + (high - low) * (at as f32 + 0.5) / POINTS as f32).collect();
    let points = facts
        .map(|facts| facts.slices.clone())
        .filter(|slices| slices.len() > 2)
        .unwrap_or_else(even);
    let present = facts.map_or(1.0, |facts| facts.values as f32 / rows.max(1) as f32);
    let parts = Vec::from_iter(points.iter().map(|&point| part(Value::Number(point.into()))));
    let shares = parts.iter().map(|&part| (part, present / parts.len() as f32));
    let shares = shares.chain([(part(Value::Missing), 1.0 - present)]);
    let mean: f32 = shares.clone().map(|(part, share)| part * share).sum();
    let variance: f32 = shares.map(|(part, share)| (part - mean).powi(2) * share).sum();
    let trend: f32 = parts
        .iter()
        .zip(parts.iter().rev())
        .take(parts.len() / 2)
        .map(|(low, high)| high - low)
        .sum();
    if trend < 0.0 { -variance.sqrt() } else { variance.sqrt() }
}

/// A row has one level, but any number of codes or words, which are taken to be independent.
fn of_levels(column: &Column<'_>, weights: &[f32], means: &[f32]) -> f32 {
    let share =
        |input: usize| means.get(input).copied().unwrap_or(1.0 / column.inputs().len() as f32);
    let sum = |term: &dyn Fn(f32, f32) -> f32| {
        column.inputs().map(|input| term(weights[input], share(input))).sum::<f32>()
    };
    let overlap = match column.separator() {
        None => sum(&|weight, share| weight * share).powi(2),
        Some(_) => sum(&|weight, share| (weight * share).powi(2)),
    };
    let size = (sum(&|weight, share| weight * weight * share) - overlap).max(0.0).sqrt();
    let weight = |level| column.level_input(level).map_or(0.0, |input| weights[input]);
    if column.levels().len() == 2 && weight(1) < weight(0) { -size } else { size }
}
