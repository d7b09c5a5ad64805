//! A study as text for a terminal, and as CSV.

use std::fmt;
use std::io::Write;

use super::{BySize, ModelStability, Stability};
use crate::base::Result;
use crate::files::write::CsvWriter;
use crate::study::evaluation::text::{counted, figure, printable, span};

type Cell = fn(&ModelStability, usize) -> String;

fn at(curve: &BySize, size: usize) -> String {
    figure(curve.get(&size).copied().flatten())
}

const ROWS: [(&str, Cell); 14] = [
    ("", |m, _| m.measures.name.clone()),
    ("Consistency", |m, top| at(&m.consistency, top)),
    ("  labels shuffled", |m, top| at(&m.shuffled_consistency, top)),
    ("Jaccard", |m, top| at(&m.jaccard, top)),
    ("  labels shuffled", |m, top| at(&m.shuffled_jaccard, top)),
    ("Nogueira", |m, top| at(&m.nogueira, top)),
    ("  labels shuffled", |m, top| at(&m.shuffled_nogueira, top)),
    ("Factors standing out", |m, _| m.standing_out().to_string()),
    ("AUC", |m, _| figure(m.measures.mean.auc)),
    ("  95% interval", |m, _| span(m.measures.auc_interval, figure)),
    ("Sensitivity", |m, _| figure(m.measures.mean.sensitivity)),
    ("Specificity", |m, _| figure(m.measures.mean.specificity)),
    ("Precision", |m, _| figure(m.measures.mean.precision)),
    ("F-measure", |m, _| figure(m.measures.mean.f_measure)),
];

impl ModelStability {
    /// The number of factors that stand out from the control.
    pub fn standing_out(&self) -> usize {
        self.factors.iter().filter(|factor| factor.stands_out).count()
    }
}

impl Stability {
    /// Writes one row for each listed factor of each pipeline.
    pub fn write_csv(&self, out: &mut dyn Write) -> Result<()> {
        let mut csv = CsvWriter::new(out);
        csv.row("model,rank,factor,column,direction,weight,slope,frequency,shuffled_frequency,p_value,stands_out".split(','))?;
        for model in &self.models {
            for (rank, factor) in (1..).zip(&model.factors) {
                let (name, rank) = (&model.measures.name, &format!("{rank}"));
                [name, rank, &factor.name, &factor.column, factor.direction.name()]
                    .into_iter()
                    .for_each(|cell| csv.text(cell));
                let shares =
                    [factor.frequency, factor.shuffled_frequency, factor.p_value].map(|x| x as f32);
                [factor.weight, factor.slope].into_iter().chain(shares).for_each(|x| csv.number(x));
                csv.row([if factor.stands_out { "yes" } else { "no" }])?;
            }
        }
        Ok(())
    }

    fn write_factors(&self, f: &mut fmt::Formatter<'_>, model: &ModelStability) -> fmt::Result {
        let name = &model.measures.name;
        if model.standing_out() == 0 {
            return write!(f, "With {name}, nothing stands out from the shuffled labels.");
        }
        write!(f, "Factors that stand out from the shuffled labels, with {name}:")?;
        write!(f, "\n  Risk    In top {:<5} Shuffled  p      Factor", self.top)?;
        for factor in model.factors.iter().filter(|factor| factor.stands_out).take(self.top) {
            let [real, shuffled] = [factor.frequency, factor.shuffled_frequency]
                .map(|share| format!("{:.0}%", 100.0 * share));
            let (risk, name) = (factor.direction.name(), printable(&factor.name));
            write!(f, "\n  {risk:8}{real:13}{shuffled:10}{:.3}  {name}", factor.p_value)?;
        }
        if model.standing_out() > self.top {
            write!(
                f,
                "\n  ... and {} more, which the CSV and JSON list",
                model.standing_out() - self.top
            )?;
        }
        Ok(())
    }
}

/// The pipelines side by side, then the first one's factors. Warnings are left to the caller.
impl fmt::Display for Stability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", printable(&self.cohort.heading()))?;
        writeln!(f, "{}; seed {}", printable(&self.design.to_string()), self.seed)?;
        let (inputs, Self { top, bootstraps, shuffles, .. }) =
            (counted(self.inputs, "input"), self);
        writeln!(
            f,
            "top {top} of {inputs}, in {bootstraps} bootstraps and with {shuffles} shuffles\n"
        )?;
        for (title, cell) in ROWS {
            let cells: String =
                self.models.iter().map(|model| format!("{:17}", cell(model, *top))).collect();
            writeln!(f, "{}", format!("{title:23}{cells}").trim_end())?;
        }
        writeln!(f)?;
        self.models.first().map_or(Ok(()), |model| self.write_factors(f, model))
    }
}
