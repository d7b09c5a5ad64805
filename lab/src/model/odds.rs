//! A linear model's weights as odds ratios, in each column's own values.

use nrbm_core::Classifier;
use nrbm_core::encode::{Column, ColumnKind, Value};
use serde::Serialize;

use super::inputs::columns;
use super::{Model, short};

/// How a linear model's odds of the positive class change between two values of a column, if no other changes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OddsRatio {
    /// The column's name.
    pub column: String,
    /// Such as `72 vs 55 years`, `M vs F` or `I50 vs absent`.
    pub contrast: String,
    /// The penalty shrinks it toward 1.
    pub odds_ratio: f64,
}

impl Model {
    /// For a lasso or net of two classes, with no hidden units. A number is compared at about its
    /// quartiles, a level with the commonest, and a code or word with its absence.
    /// For the time to an event, they are ratios of its hazard.
    pub fn odds_ratios(&self) -> Vec<OddsRatio> {
        let (pipeline, encoder) = (self.pipeline(), self.pipeline().encoder());
        let (Some(Classifier::Linear(linear)), Some(decision), 2, 0) =
            (pipeline.classifier(), pipeline.decision(), pipeline.classes(), pipeline.features())
        else {
            return Vec::new();
        };
        // A count's input depends on the rest of its row.
        let Some((weights, _)) = linear.score(1).filter(|_| encoder.usual_depth().is_none()) else {
            return Vec::new();
        };
        let slope = pipeline.hazards().map_or(1.0, |hazards| f64::from(hazards.pieces()[0][2]));
        let (summary, mut all) = (self.summary().unwrap_or_default(), Vec::new());
        for (at, (column, name)) in columns(encoder).zip(self.column_names()).enumerate() {
            let score = |value: Option<Value<'_>>| {
                let mut sum = 0.0;
                let add = |input: usize, height: f32| sum += f64::from(weights[input] * height);
                value.and_then(|value| column.encode(value, add).ok());
                if decision.positive == 1 { sum } else { -sum }
            };
            let slices = summary.columns.get(at).map_or(&[][..], |facts| &facts.slices);
            for (contrast, own, other) in contrasts(&column, slices, pipeline.input_means()) {
                let odds_ratio = short(libm::exp(slope * (score(Some(own)) - score(other))) as f32);
                all.push(OddsRatio { column: name.clone(), contrast, odds_ratio });
            }
        }
        all
    }
}

/// Each contrast in words, its value, and the one that it is against, unless that is absence.
fn contrasts(
    column: &Column<'_>,
    slices: &[f32],
    means: &[f32],
) -> Vec<(String, Value<'static>, Option<Value<'static>>)> {
    if let Some(range) = column.range() {
        let quartiles =
            slices.len().checked_sub(1).map(|last| [slices[last / 4], slices[last - last / 4]]);
        let is_flag = range[1] - range[0] == 1.0 && column.knots().len() <= 2;
        let ends = quartiles.filter(|[low, high]| low < high && !is_flag).unwrap_or(range);
        let [low, high] = readable(ends.map(short));
        let words = format!("{high} vs {low} {}", column.meaning().unit()).trim_end().to_owned();
        return vec![(words, Value::Number(high), Some(Value::Number(low)))];
    }
    let levels = column.levels();
    let name = |level| column.level_label(level).or(levels.get(level)).unwrap_or_default();
    let is_own = |&level: &usize| {
        column.level_input(level).is_some_and(|at| Some(at) != column.pool_input())
    };
    let own = (0..levels.len()).filter(is_own);
    let share = |&level: &usize| {
        column.level_input(level).and_then(|at| means.get(at)).map(|mean| mean.to_bits())
    };
    let takes_several = column.kind() == ColumnKind::Words || column.separator().is_some();
    let commonest = own.clone().max_by_key(share).filter(|_| !takes_several);
    let contrast = |level| {
        let words = format!("{} vs {}", name(level), commonest.map_or("absent", name));
        (words, Value::Level(level), commonest.map(Value::Level))
    };
    own.filter(|&level| Some(level) != commonest).map(contrast).collect()
}

/// Two values to three significant digits, or as many as keep them within 1% of their distance.
pub(crate) fn readable(values: [f64; 2]) -> [f64; 2] {
    let slack = 0.01 * (values[1] - values[0]);
    let round =
        |value: f64, decimals: usize| format!("{value:.decimals$e}").parse().unwrap_or(value);
    values.map(|value| {
        // What is left of a zero after the encoder's rounding.
        let value = if value.abs() < 1e-3 * slack { 0.0 } else { value };
        let mut attempts = (2..8).map(|decimals| round(value, decimals));
        attempts.find(|near| (near - value).abs() <= slack).unwrap_or(value)
    })
}

#[test]
fn the_ends_of_a_contrast_read_easily() {
    assert_eq!(readable([0.5, 0.666_666_7]), [0.5, 0.667]);
    assert_eq!(readable([2_011.000_02, 2_013.999_9]), [2011.0, 2014.0]);
    assert_eq!(readable([-3e-8, 54.999_99]), [0.0, 55.0]);
}
