//! How a model does at each site, and what to expect at a new one.

use std::collections::HashSet;

use serde::Serialize;

use super::subgroups::Grouping;
use super::tested::Tested;
use super::{FoldPredictions, ModelResult, Subgroup};
use crate::base::{LEAST_PATIENTS, Message, Result, input, message, quote, usage};
use crate::dataset::Dataset;
use crate::dataset::split::Split;
use crate::metrics::Pooled;
use crate::metrics::influence::Link;

/// What a site with no events counts as having, so that the worst site is not the one left out.
const HALF_AN_EVENT: f64 = 0.5;

/// The first model at each site, and its measures pooled over them.
#[derive(Clone, Debug, Serialize)]
pub struct Sites {
    /// The sites that have at least five patients.
    pub each: Vec<Subgroup>,
    /// The AUC, pooled as log-odds.
    pub auc: Option<Pooled>,
    /// The calibration slope.
    pub slope: Option<Pooled>,
    /// The calibration intercept.
    pub intercept: Option<Pooled>,
    /// Observed over expected events, pooled as logarithms.
    pub observed_expected: Option<Pooled>,
}

impl Sites {
    pub(super) fn new(
        sites: &Grouping,
        tested: &Tested<'_>,
        model: &str,
        folds: &[FoldPredictions],
    ) -> Result<Self> {
        let mut each = sites.measure(tested, model, folds)?;
        each.retain(Subgroup::has_one_value);
        let pool = |link, measure: fn(&ModelResult) -> Option<(f64, f64)>| {
            Pooled::new(each.iter().filter_map(|site| measure(&site.result)), link)
        };
        Ok(Self {
            auc: pool(Link::Logit, |own| own.mean.auc.zip(own.auc_variance())),
            slope: pool(Link::Identity, |own| {
                Some((own.calibration.slope?, own.calibration.variances[0]?.value))
            }),
            intercept: pool(Link::Identity, |own| {
                let of_none = || Some((libm::log(ratio_without_events(own)?), 1.0 / HALF_AN_EVENT));
                of_none().or_else(|| {
                    Some((own.calibration.intercept?, own.calibration.variances[1]?.value))
                })
            }),
            observed_expected: pool(Link::Log, |own| {
                let of_none =
                    ratio_without_events(own).map(|ratio| (ratio, ratio * ratio / HALF_AN_EVENT));
                of_none.or_else(|| {
                    Some((own.calibration.observed_expected?, own.calibration.variances[2]?.value))
                })
            }),
            each,
        })
    }

    /// Each pooled measure, with its title.
    pub(crate) fn pooled(&self) -> impl Iterator<Item = (&'static str, Pooled)> {
        let all = [
            ("AUC", self.auc),
            ("Observed / expected", self.observed_expected),
            ("Calibration intercept", self.intercept),
            ("Calibration slope", self.slope),
        ];
        all.into_iter().filter_map(|(title, own)| Some((title, own?)))
    }
}

/// Observed over expected, if a site has no events and more than half of one was expected.
fn ratio_without_events(site: &ModelResult) -> Option<f64> {
    let expected = site.calibration.predicted? * site.rows as f64;
    (site.events == Some(0) && expected > HALF_AN_EVENT).then(|| HALF_AN_EVENT / expected)
}

/// One split of these labelled `rows` for each site, and what the user should know. A patient of
/// the site that is held out is not trained on, wherever else they were seen.
pub(super) fn splits(data: &Dataset, rows: &[u32]) -> Result<(Vec<Split>, Vec<Message>)> {
    let sites =
        Grouping::of_sites(data)?.ok_or_else(|| usage!("holding out sites needs [site COLUMN]"))?;
    let (patients, mut splits, mut has_movers) = (data.patients_of(rows), Vec::new(), false);
    for test in sites.members(data, rows) {
        let seen = HashSet::<u32>::from_iter(data.patients_of(&test));
        let others = rows.iter().zip(&patients).filter(|(_, patient)| !seen.contains(patient));
        let train = Vec::from_iter(others.map(|(&row, _)| row));
        has_movers |= train.len() + test.len() < rows.len();
        splits.push(Split { repeat: 0, train, test });
    }
    if splits.len() < 2 {
        let error = input!(
            "it names {} site(s) of at least {} patients, and holding one out needs 2",
            splits.len(),
            LEAST_PATIENTS
        );
        return Err(error.in_file(data.name()).at_column(quote(sites.column())));
    }
    let untested = rows.len() - splits.iter().map(|split| split.test.len()).sum::<usize>();
    let notes = [
        (untested > 0).then(|| message!("is blank, or a site of under {} patients, in {} row(s), which are trained on but never tested", LEAST_PATIENTS, untested)),
        has_movers.then(|| crate::base::note!("has patients at several sites; while one of those is held out, none of their rows is trained on")),
    ];
    Ok((
        splits,
        notes.into_iter().flatten().map(|note| note.about_column(sites.column())).collect(),
    ))
}
