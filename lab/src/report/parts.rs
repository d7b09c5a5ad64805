//! What a model's hidden units have learned, how many the data needs, and what pruning changed.

use serde_json::{Value, json};

use super::Report;
use super::frame::{Datum, Records};
use super::rows::unit_name;
use crate::base::figures::{aligned, figure};
use crate::base::{Result, Runtime, message};
use crate::dataset::Dataset;
use crate::dimension::{self, Pruned, Trial};
use crate::model::{Model, short};
use crate::parts::{Parts, Unit};

/// Which of a model's parts to list.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// The strongest units to list.
    pub units: usize,
    /// The inputs to list for each.
    pub top: usize,
    /// Whether the text lists them too, and not only the table and the JSON.
    pub is_shown: bool,
    /// Whether the inputs are pixels, whose names say nothing.
    pub is_picture: bool,
}

/// A unit, and its top inputs with their weights.
type Listed<'a> = (&'a Unit, Vec<(usize, f32)>);

impl<'a> Report<'a> {
    /// How many units are in use, and with `data`, how well they account for it. The table `units`
    /// has each one's top inputs.
    pub fn of_parts(
        parts: &Parts<'_>,
        listing: Listing,
        data: Option<&Dataset>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (model, usage, mut report) = (parts.model(), parts.usage(), Self::default());
        report.state("model", model.kind().name());
        report.state("hidden", usage.hidden);
        report.state("used", usage.used);
        report.add(
            "used_by_paper_rule",
            usage.used_by_paper_rule,
            format!("{:.1}", usage.used_by_paper_rule),
        );
        let mut add = |name, value: Option<f64>| report.add(name, value, figure(value));
        add("sparseness", usage.sparseness);
        let mut coherences = Vec::new();
        if !listing.is_picture {
            add("diversity", parts.diversity(listing.top));
            if let Some(data) = data {
                let topics = parts.topics(listing.top, data, &data.all_rows(), runtime)?;
                add("coherence", topics.coherence);
                coherences = topics.coherences;
            }
        }
        if let Some(data) = data.filter(|_| model.pipeline().representation().is_some()) {
            let fitness = parts.fitness(data, &data.all_rows(), runtime)?;
            add("variance_unexplained", fitness.variance_unexplained);
            add("reconstruction_error", Some(fitness.reconstruction_error));
        }

        let names = model.input_names();
        let top = |unit: &Unit| parts.top(unit, if unit.live { listing.top } else { 0 });
        let listed =
            Vec::from_iter(parts.units().iter().take(listing.units).map(|unit| (unit, top(unit))));
        let describe = |(rank, (unit, top)): (usize, &Listed<'_>)| {
            let mut facts = json!(unit);
            facts["name"] = unit_name(unit.index).into();
            coherences.get(rank).inspect(|&&coherence| facts["coherence"] = coherence.into());
            facts["top"] = top
                .iter()
                .map(|&(input, weight)| json!({"input": names[input], "weight": short(weight)}))
                .collect();
            facts
        };
        report.put("units", listed.iter().enumerate().map(describe).collect::<Value>());
        let lines = listed.iter().flat_map(|(unit, top)| {
            top.iter().map(|&(input, weight)| (unit.index, names[input].clone(), weight))
        });
        let table = Records::new(lines)
            .column("unit", |line| Datum::text(unit_name(line.0)))
            .column("input", |line| Datum::text(line.1.clone()))
            .column("weight", |line| Datum::Number(line.2));
        report.tables.push(("units", table.frame));
        if listing.is_shown {
            let line = |(unit, top): &Listed<'_>| {
                let inputs =
                    top.iter().map(|&(input, weight)| format!("{} ({weight:.2})", names[input]));
                vec![unit_name(unit.index), Vec::from_iter(inputs).join(", ")]
            };
            report.say(aligned(&Vec::from_iter(
                listed.iter().filter(|(unit, _)| unit.live).map(line),
            )));
        }
        Ok(report)
    }

    /// The trials of a sweep, and the dimension if they differ in size.
    pub fn of_trials(trials: &[Trial], by_size: bool) -> Self {
        let estimate = dimension::estimate(trials).filter(|_| by_size);
        let mut report = Self::warning(dimension::warnings(trials, estimate));
        report.put("dimension", estimate.map(|estimate| estimate.dimension));
        report.put("levelled_off", estimate.map(|estimate| estimate.levelled_off));
        report.put("trials", trials);
        let heading =
            ["model", "alpha", "offered", "used", "paper", "distinct", "sparseness", "unexplained"];
        let line = |trial: &Trial| {
            vec![
                trial.model.to_owned(),
                trial.alpha.map_or("-".to_owned(), |alpha| alpha.to_string()),
                trial.usage.hidden.to_string(),
                trial.usage.used.to_string(),
                format!("{:.1}", trial.usage.used_by_paper_rule),
                trial.distinct.to_string(),
                figure(trial.usage.sparseness),
                figure(trial.fitness.variance_unexplained),
            ]
        };
        report.facts = [heading.map(str::to_owned).to_vec()]
            .into_iter()
            .chain(trials.iter().map(line))
            .collect();
        if let Some(estimate) = estimate {
            report.say(match estimate.levelled_off {
                true => message!("The dimension is about {}.", estimate.dimension),
                false => message!(
                    "The count reached {} and was not seen to level off; add larger [sizes].",
                    estimate.dimension
                ),
            });
        }
        report
    }

    /// What pruning took from a model.
    pub fn of_pruning(before: &Model, pruned: &Pruned) -> Self {
        let mut report = Self::default();
        report.state("hidden_before", before.pipeline().features());
        report.state("hidden_after", pruned.kept.len());
        report.state("bytes_before", before.bytes().len());
        report.state("bytes_after", pruned.model.bytes().len());
        for (name, change) in
            [("mean_change", pruned.mean_change), ("largest_change", pruned.largest_change)]
        {
            report.add(name, change, format!("{change:.6} of a reconstructed input"));
        }
        report.put("kept", Vec::from_iter(pruned.kept.iter().copied().map(unit_name)));
        report
    }
}
