//! The best classifier whose plain C tables fit in so many bytes.
//!
//! Bytes go to the inputs times the hidden units and the mixture's components. For each of a few
//! encodings, from fine to coarse, as many units are taken as fit. Cross-validation picks among those.

use super::decision::Labelled;
use super::{Fit, Job, Numbers, Preset, Quiet, Recipe, Shrinking};
use crate::base::{Result, input};
use crate::dataset::split::Split;
use crate::metrics::Scores;
use crate::model::plain::Plain;
use crate::model::{Model, ModelKind};

const FOLDS: usize = 3;
/// With so many rows, one of the folds is enough to judge on.
const AMPLE_ROWS: usize = 15_000;
/// The encodings that are tried, from the finest that fits.
const MOST_ENCODINGS: usize = 4;
/// Beside hidden units, the mixture takes at most one part in so many of the room.
const MIXTURE_PARTS: usize = 4;
/// Members with fewer units each learn too little, so fewer of them are joined.
const MEMBER_UNITS: usize = 3;

/// Fits a job that has no limit.
type Learner = fn(Job<'_>) -> Result<Fit>;

pub(super) fn fit(job: Job<'_>, limit: usize, learn: Learner) -> Result<Fit> {
    let quiet = Quiet(job.observer);
    let search = Search { job: Job { observer: &quiet, ..job }, learn };
    let unlimited = learn(search.job)?;
    job.observer.go_on()?;
    let unlimited_table_bytes = Plain::of(unlimited.model.pipeline())?.bytes();
    let with_outcome = |fit: Fit, held_out_aucs| {
        let table_bytes = Plain::of(fit.model.pipeline())?.bytes();
        if table_bytes > limit {
            return Err(too_small(table_bytes, limit));
        }
        let shrinking = Shrinking { table_bytes, unlimited_table_bytes, held_out_aucs };
        Ok(Fit { shrinking: Some(shrinking), ..fit })
    };
    if unlimited_table_bytes <= limit {
        return with_outcome(unlimited, None);
    }

    let candidates = search.candidates(&unlimited.model, limit)?;
    let labelled = Labelled::new(&job)?;
    let mut folds = labelled.folds(FOLDS, job.seed());
    folds.truncate(if labelled.total() >= AMPLE_ROWS { 1 } else { FOLDS });
    let mut scores = Vec::new();
    for recipe in candidates.iter().chain([job.recipe]) {
        job.observer.count("sizes", scores.len(), candidates.len() + 1);
        scores.push(search.judge(recipe, &labelled, &folds)?);
    }
    let by_loss = |&a: &usize, &b: &usize| scores[a].loss.total_cmp(&scores[b].loss);
    let best = (0..candidates.len()).min_by(by_loss).unwrap_or(0);
    let aucs = scores[best].auc.zip(scores[candidates.len()].auc);
    with_outcome(learn(Job { recipe: &candidates[best], ..job })?, aucs.map(Into::into))
}

fn too_small(least: usize, limit: usize) -> crate::base::Error {
    input!(
        "the smallest model of these columns and settings takes {} bytes, and the limit is {}; \
         raise [max_bytes], or leave columns out with [ignore]",
        least,
        limit
    )
}

struct Search<'a> {
    job: Job<'a>,
    learn: Learner,
}

/// On rows that were held out.
struct Score {
    loss: f64,
    auc: Option<f64>,
}

impl Search<'_> {
    /// At least one recipe that fits. A setting that the user gave is never changed.
    fn candidates(&self, unlimited: &Model, limit: usize) -> Result<Vec<Recipe>> {
        let (mut candidates, mut sizes, mut least) = (Vec::new(), Vec::new(), usize::MAX);
        let (given, pipeline) = (self.job.recipe, unlimited.pipeline());
        let units = given.hidden.map_or(1..=pipeline.features().max(1), |units| units..=units);
        let components = pipeline.mixture().map_or(0, |mixture| mixture.components());
        // One component alone finds no row unfamiliar.
        let flags = pipeline.mixture().is_some_and(|mixture| mixture.threshold().is_finite());
        let needed = components.min(1 + usize::from(flags));
        let fewest = if given.components.is_some() { components } else { needed };
        for mut recipe in
            encodings(given, self.job.rows.len(), pipeline.encoder().scaling().is_none())
        {
            let plain = Plain::of(self.probe(&recipe)?.pipeline())?;
            let smallest = plain.bytes_with(*units.start(), fewest);
            least = least.min(smallest);
            if smallest > limit || sizes.contains(&smallest) {
                continue;
            }
            let share = if pipeline.features() > 0 { MIXTURE_PARTS } else { 1 };
            let room = smallest + (limit - smallest) / share;
            let fits = |&count: &usize| plain.bytes_with(*units.start(), count) <= room;
            let components = (fewest..=components).rev().find(fits).unwrap_or(fewest);
            let fits = |&count: &usize| plain.bytes_with(count, components) <= limit;
            let units = units.clone().rev().find(fits).unwrap_or(*units.start());
            recipe.components = Some(components);
            recipe.hidden = if pipeline.features() > 0 { Some(units) } else { given.hidden };
            candidates.extend(by_members(recipe, units));
            sizes.push(smallest);
            if sizes.len() == MOST_ENCODINGS {
                break;
            }
        }
        if candidates.is_empty() { Err(too_small(least, limit)) } else { Ok(candidates) }
    }

    /// A model with the recipe's encoder, which has barely learned.
    fn probe(&self, recipe: &Recipe) -> Result<Model> {
        let recipe = Recipe {
            hidden: Some(1),
            epochs: Some(1),
            beta: Some(1.0),
            threshold: None,
            components: Some(recipe.components.map_or(1, |given| given.min(1))),
            ..recipe.clone()
        };
        (self.learn)(Job { recipe: &recipe, ..self.job })?.finished()
    }

    fn judge(&self, recipe: &Recipe, labelled: &Labelled<'_>, folds: &[Split]) -> Result<Score> {
        // Neither measure depends on the threshold, and a fold may be too small to find one.
        let recipe = &Recipe { threshold: None, ..recipe.clone() };
        let classes = labelled.counts.len();
        let (mut loss, mut aucs) = (0.0, Vec::new());
        for Split { train, test, .. } in folds {
            let [rows, held_out] = [train, test].map(|positions| {
                Vec::from_iter(positions.iter().map(|&at| labelled.rows[at as usize]))
            });
            let model = (self.learn)(Job { rows: &rows, recipe, ..self.job })?.finished()?;
            let answers = model.predict(self.job.data, &held_out, self.job.runtime)?.probabilities;
            for class in usize::from(classes == 2)..classes {
                let (places, truths, weights) = labelled.known(test, class as u32);
                let own =
                    Vec::from_iter(places.into_iter().map(|at| answers[at * classes + class]));
                let scores =
                    Scores::weighted(&own, &truths, crate::metrics::Weights(weights.as_deref()))?;
                loss += scores.log_loss().unwrap_or(0.0);
                aucs.extend(scores.auc());
            }
        }
        let auc = (!aucs.is_empty()).then(|| aucs.iter().sum::<f64>() / aucs.len() as f64);
        Ok(Score { loss, auc })
    }
}

/// The recipe, then with fewer and fewer inputs for each number, and for rare levels.
fn encodings(given: &Recipe, rows: usize, is_table: bool) -> Vec<Recipe> {
    let coarser = |(numbers, knots, rarest): (Option<Numbers>, usize, usize)| {
        let (mut recipe, own) = (given.clone(), &given.encoding);
        recipe.encoding.numbers = own.numbers.or(numbers);
        recipe.encoding.knots = own.knots.or(Some(knots));
        recipe.encoding.min_count =
            own.min_count.or(Some(rows / rarest).filter(|&count| count > 10));
        recipe
    };
    let ladder = [
        (None, 5, 200),
        (None, 3, 200),
        (Some(Numbers::Ranks), 16, 50),
        (Some(Numbers::Ranks), 1, 10),
    ];
    let ladder = ladder.into_iter().filter(|_| is_table).map(coarser);
    [given.clone()].into_iter().chain(ladder).collect()
}

/// A ClassRBM's units can be one machine, or be shared among several.
fn by_members(recipe: Recipe, units: usize) -> Vec<Recipe> {
    let is_open = recipe.kind == ModelKind::ClassRbm
        && recipe.preset == Preset::Auto
        && recipe.members.is_none();
    let with = |members| Recipe { members: Some(members), ..recipe.clone() };
    match (units / MEMBER_UNITS).min(5) {
        _ if !is_open => vec![recipe],
        // Each of two members would see only half of the rows.
        ..=2 => vec![with(1)],
        members => vec![with(members), with(1)],
    }
}
