//! A study as text for a terminal.

use std::fmt;

use super::{BySize, Factor, ModelStability, Stability};
use crate::base::figures::{counted, figure, printable};

type Cell = fn(&ModelStability, usize) -> String;

fn at(curve: &BySize, size: usize) -> String {
    figure(curve.get(&size).copied().flatten())
}

const ROWS: [(&str, Cell); 16] = [
    ("", |m, _| m.measures.name.clone()),
    ("Stability beyond chance", |m, top| at(&m.column_consistency_less_shuffled, top)),
    ("  Column consistency", |m, top| at(&m.column_consistency, top)),
    ("  labels shuffled", |m, top| at(&m.shuffled_column_consistency, top)),
    ("Consistency of inputs", |m, top| at(&m.consistency, top)),
    ("  labels shuffled", |m, top| at(&m.shuffled_consistency, top)),
    ("Jaccard of inputs", |m, top| at(&m.jaccard, top)),
    ("  labels shuffled", |m, top| at(&m.shuffled_jaccard, top)),
    ("Factors standing out", |m, _| m.standing_out().to_string()),
    ("AUC", |m, _| figure(m.measures.mean.auc)),
    ("  95% interval from", |m, _| figure(m.measures.auc_interval.map(|ends| ends[0]))),
    ("  to", |m, _| figure(m.measures.auc_interval.map(|ends| ends[1]))),
    ("Sensitivity", |m, _| figure(m.measures.mean.sensitivity)),
    ("Specificity", |m, _| figure(m.measures.mean.specificity)),
    ("Precision", |m, _| figure(m.measures.mean.precision)),
    ("F-measure", |m, _| figure(m.measures.mean.f_measure)),
];

/// An odds ratio to two decimals, or to as many as show that it is not 1.
pub(crate) fn ratio(value: f64) -> String {
    let is_near = value != 1.0 && (value - 1.0).abs() < 0.005;
    format!("{value:.*}", if is_near || value < 0.1 { 3 } else { 2 })
}

impl Factor {
    /// Such as `1.52 (1.20 to 1.91)`, or nothing if it has no odds ratio.
    fn odds_text(&self) -> String {
        let interval = self
            .odds_ratio_interval
            .map(|[low, high]| format!(" ({} to {})", ratio(low), ratio(high)));
        self.odds_ratio.map(ratio).unwrap_or_default() + &interval.unwrap_or_default()
    }
}

impl ModelStability {
    /// The number of factors that stand out from the control.
    pub(crate) fn standing_out(&self) -> usize {
        self.factors.iter().filter(|factor| factor.stands_out).count()
    }
}

impl Stability {
    fn write_factors(&self, f: &mut fmt::Formatter<'_>, model: &ModelStability) -> fmt::Result {
        let name = &model.measures.name;
        if model.standing_out() == 0 {
            return write!(f, "With {name}, nothing stands out from the shuffled labels.");
        }
        write!(f, "Factors that stand out from the shuffled labels, with {name}:")?;
        let has_odds = model.factors.iter().any(|factor| factor.odds_ratio.is_some());
        let (title, width) = if has_odds {
            (if self.cohort.follow_up.is_some() { "Hazard ratio" } else { "Odds ratio" }, 25)
        } else {
            ("", 0)
        };
        write!(f, "\n  Risk    In top {:<5} Shuffled  p      {title:width$}Factor", self.top)?;
        for factor in model.factors.iter().filter(|factor| factor.stands_out).take(self.top) {
            let [real, shuffled] = [factor.frequency, factor.shuffled_frequency]
                .map(|share| format!("{:.0}%", 100.0 * share));
            let (risk, name, odds) =
                (factor.direction.name(), printable(&factor.name), factor.odds_text());
            let p = factor.p_value;
            write!(f, "\n  {risk:8}{real:13}{shuffled:10}{p:.3}  {odds:width$}{name}")?;
            if has_odds {
                write!(f, " ({})", printable(&factor.contrast))?;
            }
        }
        if let more @ 1.. = model.standing_out().saturating_sub(self.top) {
            write!(f, "\n  ... and {more} more, which the CSV and JSON list")?;
        }
        Ok(())
    }
}

/// The pipelines side by side, then the first one's factors. Warnings are left to the caller.
impl fmt::Display for Stability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", printable(&self.cohort.heading()))?;
        writeln!(f, "{}; seed {}", printable(&self.design.to_string()), self.seed)?;
        let (columns, Self { top, bootstraps, shuffles, .. }) =
            (counted(self.models.first().map_or(0, |model| model.columns), "column"), self);
        writeln!(
            f,
            "top {top} of {columns}, in {bootstraps} bootstraps and with {shuffles} shuffles\n"
        )?;
        for (title, cell) in ROWS {
            let cells: String =
                self.models.iter().map(|model| format!("{:12}", cell(model, *top))).collect();
            writeln!(f, "{}", format!("{title:25}{cells}").trim_end())?;
        }
        writeln!(f)?;
        self.models.first().map_or(Ok(()), |model| self.write_factors(f, model))
    }
}
