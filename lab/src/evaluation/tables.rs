//! The tables that the validation of a saved model prints, and that of subgroups.

use std::fmt;

use super::{Evaluation, ModelFacts, ModelResult, Sites};
use crate::base::figures::{aligned, count, figure, printable, signed, span};
use crate::base::{rounded, share};
use crate::metrics::Pooled;
use crate::model::ColumnShift;

/// Of a wider table, only the columns that have shifted are listed.
const MOST_COLUMNS: usize = 40;
/// With more than this share of their variation beyond chance, sites differ in earnest.
const UNLIKE_SITES: f64 = 0.75;

/// Picks a measure and its interval.
pub(crate) type Measure = fn(&ModelResult) -> (Option<f64>, Option<[f64; 2]>);

pub(crate) const AUC: Measure = |m| (m.mean.auc, m.auc_interval);
pub(crate) const INTERCEPT: Measure =
    |m| (m.calibration.intercept, m.calibration.intercept_interval);
const OBSERVED_EXPECTED: Measure =
    |m| (m.calibration.observed_expected, m.calibration.observed_expected_interval);
pub(crate) const SLOPE: Measure = |m| (m.calibration.slope, m.calibration.slope_interval);
const SENSITIVITY: Measure = |m| (m.mean.sensitivity, m.intervals.sensitivity_interval);
const SPECIFICITY: Measure = |m| (m.mean.specificity, m.intervals.specificity_interval);

pub(super) const CONCORDANCE: Measure = |m| {
    m.over_time.as_ref().map_or((None, None), |own| (own.concordance, own.concordance_interval))
};

const MEASURES: [(&str, Measure); 14] = [
    ("Concordance", CONCORDANCE),
    ("AUC", AUC),
    ("Average precision", |m| (m.mean.average_precision, m.intervals.average_precision_interval)),
    ("Brier score", |m| (m.mean.brier, m.intervals.brier_interval)),
    ("Observed / expected", OBSERVED_EXPECTED),
    ("Calibration intercept", INTERCEPT),
    ("Calibration slope", SLOPE),
    ("Threshold", |m| (m.threshold, None)),
    ("Sensitivity", SENSITIVITY),
    ("Specificity", SPECIFICITY),
    ("PPV", |m| (m.mean.precision, m.intervals.precision_interval)),
    ("NPV", |m| (m.mean.npv, m.intervals.npv_interval)),
    ("Accuracy", |m| (m.mean.accuracy, m.intervals.accuracy_interval)),
    ("Kappa", |m| (m.mean.kappa, m.kappa_interval)),
];

fn with_interval((value, interval): (Option<f64>, Option<[f64; 2]>)) -> String {
    let ends = interval.map(|_| format!(" ({})", span(interval, figure)));
    figure(value) + &ends.unwrap_or_default()
}

fn briefly((value, interval): (Option<f64>, Option<[f64; 2]>)) -> String {
    match (value, interval) {
        (Some(value), Some([low, high])) => format!("{value:.2} ({low:.2}, {high:.2})"),
        _ => value.map_or_else(|| figure(None), |value| format!("{value:.2}")),
    }
}

/// A blank line, then the header and the rows, if there are any.
fn table(
    f: &mut fmt::Formatter<'_>,
    header: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) -> fmt::Result {
    let header = header.iter().map(|&title| title.to_owned()).collect();
    let tidy = |row: Vec<String>| row.iter().map(|cell| printable(cell)).collect();
    let lines: Vec<Vec<String>> = [header].into_iter().chain(rows).map(tidy).collect();
    if lines.len() > 1 { write!(f, "\n\n{}", aligned(&lines)) } else { Ok(()) }
}

impl Evaluation {
    pub(super) fn write_validation(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(first) = self.models.first() else { return Ok(()) };
        f.write_str(&printable(&self.cohort.heading()))?;
        if let Some(model) = &self.model {
            let card = model.card.iter().flat_map(|card| card.fields().take(2));
            let card = card.filter(|(_, text)| !text.is_empty());
            let name = printable(&String::from_iter(card.map(|(_, text)| format!("{text}, "))));
            let ModelFacts { kind, sha256, .. } = model;
            write!(f, "\n{name}{kind}, sha256 {sha256:.16}; 95% intervals in brackets")?;
        }
        let names: Vec<&str> =
            [""].into_iter().chain(self.models.iter().map(|model| &*model.name)).collect();
        let line = |(title, measure): (&str, Measure)| {
            let cells = self.models.iter().map(|model| with_interval(measure(model)));
            [title.to_owned()].into_iter().chain(cells).collect()
        };
        let defined = MEASURES.into_iter().filter(|(_, measure)| measure(first).0.is_some());
        table(f, &names, defined.map(line))?;
        let horizon = first.over_time.iter().flat_map(|own| own.horizons.first());
        let mut notes = Vec::from_iter(horizon.map(|own| {
            format!(
                "All but the concordance are of the risk by {}, and weighted for censoring.",
                own.time
            )
        }));
        notes.extend(self.calibration_verdict());
        notes.extend(self.models.iter().filter_map(|model| {
            let own = model.difference.as_ref()?;
            let (by, interval) = (signed(own.auc), span(own.auc_interval, signed));
            Some(printable(&format!("{} less {}: AUC {by} ({interval})", model.name, own.against)))
        }));
        if !notes.is_empty() {
            write!(f, "\n\n{}", notes.join("\n"))?;
        }
        let points = first.thresholds.iter().map(|at| {
            let shares = [
                (at.sensitivity, at.sensitivity_interval),
                (at.specificity, at.specificity_interval),
                (at.ppv, at.ppv_interval),
                (at.npv, at.npv_interval),
            ];
            let benefit = with_interval((at.net_benefit, at.net_benefit_interval));
            let benefits = [benefit, figure(at.net_benefit_of_all)];
            [&[figure(Some(at.threshold))][..], &shares.map(briefly), &benefits].concat()
        });
        let header =
            ["Threshold", "Sensitivity", "Specificity", "PPV", "NPV", "Net benefit", "Of all"];
        table(f, &header, points)?;
        self.write_horizons(f)?;
        self.write_subgroups(f)?;
        let listed =
            self.shift.iter().filter(|own| own.shifted || self.shift.len() <= MOST_COLUMNS);
        let shifts = listed.take(MOST_COLUMNS).map(|own| {
            let missing =
                [share(own.missing), own.training_missing.map_or_else(|| figure(None), share)];
            let mark = if own.shifted { "shifted" } else { "" }.to_owned();
            [&[own.column.clone()][..], &missing, &shift_values(own), &[mark]].concat()
        });
        table(f, &["Column", "Missing", "In training", "Values", "In training", ""], shifts)
    }

    /// Each model at each horizon.
    pub(super) fn write_horizons(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self
            .models
            .iter()
            .filter_map(|model| model.over_time.as_ref())
            .flat_map(|own| &own.horizons);
        let lines = all.map(|own| {
            let (result, events) =
                (&own.result, own.result.events.map_or_else(|| figure(None), count));
            let [auc, ratio, slope] =
                [AUC, OBSERVED_EXPECTED, SLOPE].map(|measure| briefly(measure(result)));
            let observed = result.calibration.observed.map_or_else(|| figure(None), share);
            vec![
                result.name.clone(),
                own.time.to_string(),
                events,
                observed,
                auc,
                figure(result.mean.brier),
                ratio,
                slope,
            ]
        });
        table(
            f,
            &["", "By", "Events", "Observed", "AUC", "Brier score", "Observed / expected", "Slope"],
            lines,
        )
    }

    /// Each site, then the pooled measures.
    fn write_sites(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(sites) = &self.sites else { return Ok(()) };
        let lines = sites.each.iter().map(|own| {
            let events = own.result.events.map_or_else(|| figure(None), count);
            let measures = [AUC, OBSERVED_EXPECTED, INTERCEPT, SLOPE]
                .map(|measure| briefly(measure(&own.result)));
            [&[own.value.clone(), count(own.result.rows), events][..], &measures].concat()
        });
        table(
            f,
            &["Site", "Rows", "Events", "AUC", "Observed / expected", "Intercept", "Slope"],
            lines,
        )?;
        let pooled = sites.pooled().map(|(title, own)| {
            let value = with_interval((Some(own.value), Some(own.value_interval)));
            vec![title.to_owned(), count(own.sites), value, span(own.new_site, figure)]
        });
        table(f, &["", "Sites", "Pooled (95% interval)", "At a new site (95%)"], pooled)
    }

    /// The tables of the sites and subgroups.
    pub(super) fn write_subgroups(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_sites(f)?;
        let lines = self.subgroups.iter().map(|own| {
            let events = own.result.events.map_or_else(|| figure(None), count);
            let measures = [AUC, INTERCEPT, SLOPE, SENSITIVITY, SPECIFICITY]
                .map(|measure| briefly(measure(&own.result)));
            let name = format!("{} = {}", own.column, own.value);
            [&[name, count(own.result.rows), events][..], &measures].concat()
        });
        let header = [
            "Subgroup",
            "Rows",
            "Events",
            "AUC",
            "Intercept",
            "Slope",
            "Sensitivity",
            "Specificity",
        ];
        table(f, &header, lines)
    }

    /// What the first model's calibration intervals do and do not show, in plain words.
    pub(crate) fn calibration_verdict(&self) -> Option<String> {
        let own = &self.models.first().filter(|_| self.cohort.positive.is_some())?.calibration;
        let (stated, observed) = (100.0 * own.predicted?, 100.0 * own.observed?);
        let side = |ends: Option<[f64; 2]>, ideal: f64, [below, above]: [&'static str; 2]| {
            ends.and_then(|[low, high]| {
                (high < ideal).then_some(below).or((low > ideal).then_some(above))
            })
        };
        // Sites that differ in their base rates would flatten the slope of all the rows together.
        let pooled = |pick: fn(&Sites) -> Option<Pooled>| self.sites.as_ref().and_then(pick);
        let [intercept, slope] = [pooled(|sites| sites.intercept), pooled(|sites| sites.slope)];
        let ends = |pooled: Option<Pooled>| pooled.map(|own| own.value_interval);
        let faults = [
            side(
                ends(intercept).or(own.intercept_interval),
                0.0,
                ["too high overall", "too low overall"],
            ),
            side(
                ends(slope).or(own.slope_interval),
                1.0,
                ["too extreme", "not spread widely enough"],
            ),
        ];
        let faults: Vec<&str> = faults.into_iter().flatten().collect();
        let verdict = match (faults.is_empty(), own.intercept_interval.and(own.slope_interval)) {
            _ if self.models[0].looks_reversed() => {
                "The positive rows have the lower risks, so the outcome looks reversed.".to_owned()
            }
            _ if intercept.is_some_and(|own| own.i_squared > UNLIKE_SITES) => {
                let usual =
                    faults.iter().map(|fault| format!(" At the average site, they are {fault}."));
                "The risks are calibrated differently from site to site, so recalibrate at each."
                    .to_owned()
                    + &String::from_iter(usual)
            }
            (false, _) => format!("The risks are {}.", faults.join(", and ")),
            (true, Some(_)) => {
                "Neither the intercept nor the slope shows a fault in calibration.".to_owned()
            }
            (true, None) => "These rows cannot show how well it is calibrated.".to_owned(),
        };
        Some(format!("The mean risk was {stated:.1}%, and {observed:.1}% were positive. {verdict}"))
    }
}

/// A few words on a column's values here, and in training.
pub(crate) fn shift_values(shift: &ColumnShift) -> [String; 2] {
    let moments = |mean: Option<f64>, sd: Option<f64>| {
        let spread = sd.map(|sd| format!(" (SD {})", rounded(sd)));
        mean.map(|mean| format!("mean {}{}", rounded(mean), spread.unwrap_or_default()))
    };
    let [here, then] = match (shift.training_range, &shift.input) {
        (Some([low, high]), _) => [
            moments(shift.mean, shift.sd),
            moments(shift.training_mean, shift.training_sd)
                .or_else(|| Some(format!("from {low} to {high}"))),
        ],
        (None, input) => [
            input
                .as_ref()
                .zip(shift.input_mean)
                .map(|(input, mean)| format!("{input} in {}", share(mean))),
            shift.training_input_mean.map(share),
        ],
    };
    [here, then].map(|text| text.unwrap_or_else(|| figure(None)))
}
