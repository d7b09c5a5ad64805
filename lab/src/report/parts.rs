//! What a model's hidden units have learned, how many the data needs, and what pruning changed.

use super::learned::unit_name;
use super::page::render;
use crate::base::{ImageShape, Support};
use crate::dimension::Estimate;
use crate::fit::Observer;
use crate::parts::{LIKENESS, Picture, Presence};
use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::context;

use super::Report;
use super::frame::{Datum, Records};
use crate::base::figures::{aligned, figure};
use crate::base::{Result, Runtime, message};
use crate::dataset::Dataset;
use crate::dimension::{self, Pruned, Trial};
use crate::model::{Model, short};
use crate::parts::{Parts, Unit};

/// A part is stable if this share of the bootstraps find it.
const STABLE: f64 = 0.8;

/// Which of a model's parts to list.
#[derive(Clone, Copy, Debug)]
pub struct Listing {
    /// The strongest units to list.
    pub units: usize,
    /// The inputs to list for each.
    pub top: usize,
    /// Whether the text lists them too, and not only the table and the JSON.
    pub is_shown: bool,
    /// The size of the pictures, if the inputs are pixels, whose names say nothing.
    pub shape: Option<ImageShape>,
    /// The fits to other draws of the rows, in which each part is looked for again.
    pub bootstraps: usize,
}

/// A unit, and its top inputs with their weights.
type Listed<'a> = (&'a Unit, Vec<(usize, f32)>);

impl<'a> Report<'a> {
    /// How many units are in use, and with `data`, how well they account for it. The table `units`
    /// has each one's top inputs. With `data`, it has a page.
    pub fn of_parts(
        parts: &'a Parts<'a>,
        listing: Listing,
        data: Option<&'a Dataset>,
        runtime: &'a Runtime,
        observer: &dyn Observer,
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
        if listing.shape.is_none() {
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

        let presence =
            data.map(|data| parts.presence(data, runtime)).transpose()?.unwrap_or_default();
        let stability = data
            .filter(|_| listing.bootstraps > 0)
            .map(|data| parts.stability(data, listing.bootstraps, runtime, observer));
        let stability = stability.transpose()?.unwrap_or_default();
        if listing.bootstraps > 0 {
            let stable = stability.iter().filter(|&&share| share >= STABLE).count();
            report.state("bootstraps", listing.bootstraps);
            report.add(
                "stable",
                stable,
                format!(
                    "{stable} parts are found again in at least {:.0}% of them",
                    100.0 * STABLE
                ),
            );
        }

        let names = model.input_names();
        let top = |unit: &Unit| parts.top(unit, if unit.live { listing.top } else { 0 });
        let listed =
            Vec::from_iter(parts.units().iter().take(listing.units).map(|unit| (unit, top(unit))));
        let describe = |(rank, (unit, top)): (usize, &Listed<'_>)| {
            let mut facts = super::learned::unit_facts(unit, top, &names);
            coherences.get(rank).inspect(|&&coherence| facts["coherence"] = coherence.into());
            stability.get(rank).inspect(|&&share| facts["stability"] = share.into());
            if let Some(own) = presence.get(rank) {
                facts["share"] = own.share.into();
                facts["rows"] = own.rows.iter().map(|row| row + 1).collect();
            }
            facts
        };
        let units = Vec::from_iter(listed.iter().enumerate().map(describe));
        report.put("units", &units);
        if let Some(data) = data {
            let (summary, presence) = (report.json(&()), presence.clone());
            report.page = Some(Box::new(move |notices, command| {
                let pictures = pictures(parts, listing, data, &presence, runtime)?;
                let facts = context! { notices, command, pictures, name => data.short_name(), rows => data.rows(), likeness => short(LIKENESS), least_stable => STABLE, ..minijinja::Value::from_serialize(&summary) };
                render("parts.html", facts)
            }));
        }
        let lines = listed.iter().flat_map(|(unit, top)| {
            top.iter().map(|&(input, weight)| (unit.index, names[input].clone(), weight))
        });
        let table = Records::new(lines)
            .column("unit", |line| Datum::text(unit_name(line.0)))
            .column("input", |line| Datum::text(line.1.clone()))
            .column("weight", |line| Datum::Number(line.2));
        report.tables.push(("units", table.frame));
        if listing.is_shown {
            let line = |(rank, (unit, top)): (usize, &Listed<'_>)| {
                let inputs =
                    top.iter().map(|&(input, weight)| format!("{} ({weight:.2})", names[input]));
                let found =
                    stability.get(rank).map(|share| format!("found in {:.0}%", 100.0 * share));
                let inputs = listing.shape.is_none().then(|| Vec::from_iter(inputs).join(", "));
                [unit_name(unit.index)].into_iter().chain(found).chain(inputs).collect()
            };
            report.say(aligned(&Vec::from_iter(
                listed.iter().filter(|(unit, _)| unit.live).enumerate().map(line),
            )));
        }
        Ok(report)
    }

    /// The trials of a sweep, and any estimate of the dimension.
    pub fn of_trials(trials: &[Trial], estimate: Option<Estimate>) -> Self {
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
                _ if estimate.dimension == 0 => message!("The dimension is 0: the columns have no more in common than when each is shuffled."),
 true => message!("The dimension is about {}.", estimate.dimension),
                false => message!(
                    "The dimension is at least {}, the largest size; add larger [sizes].",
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

/// Each listed part's picture as the address of an image, and the mean of the rows that show it most.
/// A page holds no single row, so that is left out unless they are enough patients'.
fn pictures(
    parts: &Parts<'_>,
    listing: Listing,
    data: &Dataset,
    presence: &[Presence],
    runtime: &Runtime,
) -> Result<Vec<Vec<String>>> {
    let Some(shape) = listing.shape else { return Ok(Vec::new()) };
    let address = |picture: Result<Picture>| {
        let mut png = Vec::new();
        picture?.write_png(&mut png)?;
        Ok(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png)))
    };
    let both = |(unit, own): (&Unit, &Presence)| {
        let mean = Support::suffices(data.patients_of(&own.rows))
            .then(|| parts.mean_picture(shape, data, &own.rows, runtime));
        [parts.picture(unit, shape)].into_iter().chain(mean).map(address).collect()
    };
    parts.live().iter().zip(presence).take(listing.units).map(both).collect()
}
