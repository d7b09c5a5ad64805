//! Figures as text, and the table that an evaluation prints in a terminal.

use std::fmt;

use super::{Cohort, Design, Evaluation, ModelResult};
use crate::base::figures::{count, counted, figure, printable, signed, span};

type Cell = fn(&ModelResult) -> String;

const ROWS: [(&str, Cell); 13] = [
    ("Kappa", |m| with_spread(m.mean.kappa, m.sd.kappa)),
    ("  95% interval", |m| span(m.kappa_interval, figure)),
    ("AUC", |m| with_spread(m.mean.auc, m.sd.auc)),
    ("  95% interval", |m| span(m.auc_interval, figure)),
    ("Sensitivity", |m| with_spread(m.mean.sensitivity, m.sd.sensitivity)),
    ("Specificity", |m| with_spread(m.mean.specificity, m.sd.specificity)),
    ("Precision", |m| with_spread(m.mean.precision, m.sd.precision)),
    ("F-measure", |m| with_spread(m.mean.f_measure, m.sd.f_measure)),
    ("Accuracy", |m| with_spread(m.mean.accuracy, m.sd.accuracy)),
    ("Average precision", |m| with_spread(m.mean.average_precision, m.sd.average_precision)),
    ("Brier score", |m| with_spread(m.mean.brier, m.sd.brier)),
    ("Calibration slope", |m| figure(m.calibration.slope)),
    ("Calibration error", |m| figure(m.calibration.expected_error)),
];

const CONCORDANCE: [(&str, Cell); 2] = [
    ("Concordance", |m| figure(super::tables::CONCORDANCE(m).0)),
    ("  95% interval", |m| span(super::tables::CONCORDANCE(m).1, figure)),
];

fn with_spread(mean: Option<f64>, sd: Option<f64>) -> String {
    sd.map_or_else(|| figure(mean), |sd| format!("{} ({sd:.3})", figure(mean)))
}

/// The measures of each model, side by side. Warnings are left to the caller.
impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if matches!(self.design, Design::SavedModel { .. }) {
            return self.write_validation(f);
        }
        writeln!(f, "{}", printable(&self.cohort.heading()))?;
        writeln!(f, "{}; seed {}", printable(&self.design.to_string()), self.seed)?;
        let name: (&str, Cell) = ("", |model| printable(&model.name));
        let horizon = self
            .models
            .first()
            .and_then(|first| Some(first.over_time.as_ref()?.horizons.first()?.time));
        let rows = || {
            std::iter::once(name)
                .chain(CONCORDANCE.into_iter().filter(|_| horizon.is_some()))
                .chain(ROWS)
        };
        let width = |model| rows().map(|row| row.1(model).chars().count()).max().unwrap_or(0);
        for (title, cell) in rows() {
            let cells = self.models.iter().map(|model| format!("{:1$}", cell(model), width(model)));
            let line = format!("{title:20}{}", cells.collect::<Vec<_>>().join("   "));
            write!(f, "\n{}", line.trim_end())?;
        }
        let mut notes = Vec::new();
        if self.models.iter().any(|model| model.folds.len() > 1) {
            notes.push("Means over folds, with standard deviations in brackets.".to_string());
        }
        notes.extend(horizon.map(|time| {
            format!(
                "All but the concordance are of the risk by {time}, and weighted for censoring."
            )
        }));
        if horizon.is_some()
            && self.models.iter().any(|model| ["lasso", "net"].contains(&&*model.name))
        {
            notes.push("A lasso or net is Cox's model, with a penalty.".into());
        }
        if self.cohort.classes.len() > 2 {
            notes.push("Each class is taken against the rest, and the classes averaged.".into());
        }
        for model in &self.models {
            let Some(difference) = &model.difference else { continue };
            notes.push(printable(&format!(
                "{} less {}: Kappa {} ({}), AUC {} ({})",
                model.name,
                difference.against,
                signed(difference.kappa),
                span(difference.kappa_interval, signed),
                signed(difference.auc),
                span(difference.auc_interval, signed),
            )));
        }
        notes.extend(self.sample_size.map(|own| {
            let (needed, parameters) = (count(own.needed), counted(own.parameters, "parameter"));
            format!(
                "Riley's criteria ask for {needed} patients for {parameters}; there are {}.",
                count(own.patients)
            )
        }));
        notes.extend(self.refits.map(|own| {
            let [usual, large] = [own.mean_change, own.large_change].map(|change| 100.0 * change);
            format!("Between refits, a risk moves by {usual:.1} points on average, and 1 in 20 by over {large:.1}.")
        }));
        if !notes.is_empty() {
            write!(f, "\n\n{}", notes.join("\n"))?;
        }
        self.write_horizons(f)?;
        self.write_subgroups(f)
    }
}

impl Cohort {
    /// One line on the rows and their label.
    pub(crate) fn heading(&self) -> String {
        let patients = self.patients.map(|n| format!(" of {}", counted(n, "patient")));
        let positive = self.classes.iter().find(|c| Some(&c.name) == self.positive.as_ref());
        let classes = match positive {
            Some(class) => format!("is \"{}\" (positive) in {}", class.name, count(class.rows)),
            None => format!("has {} classes", self.classes.len()),
        };
        let classes =
            self.follow_up.as_ref().zip(self.positive.as_ref()).map_or(classes, |(own, event)| {
                let competing = if own.competing > 0 {
                    format!(", competes in {}", count(own.competing))
                } else {
                    String::new()
                };
                format!(
                    "is \"{event}\" (the event) in {}{competing}, and is censored in {}, at {}",
                    count(own.events),
                    count(own.censored),
                    own.column
                )
            });
        let (rows, patients) = (counted(self.rows, "row"), patients.unwrap_or_default());
        let weighted = if self.is_weighted { "; measures are weighted" } else { "" };
        format!("{}: {rows}{patients}; {} {classes}{weighted}", self.name, self.label)
    }
}
