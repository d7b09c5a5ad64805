//! What every job of a study shares.

use super::encoded::Encoded;
use super::{ALL_PIPELINES, Options, control};
use crate::base::{Error, LEAST_PATIENTS, Message, Result, input, message, note, quote, usage};
use crate::dataset::Dataset;
use crate::dataset::split::{self, Split};
use crate::evaluation::evaluate::{Division, Validation};
use crate::fit::decision::Labelled;
use crate::fit::{Recipe, signs};
use crate::model::{ClassifierKind, ModelKind};

const DEFAULT_TOP: usize = 25;
const USUAL_SIZES: [usize; 10] = [2, 5, 10, 15, 25, 50, 75, 100, 150, 200];

/// A study of stability, divided into numbered jobs that other processes can run.
///
/// Each process makes its own from the same arguments, which trains nothing. The jobs' outcomes
/// can be serialised, and give the same results as [`stability`](super::stability), wherever and
/// in whatever order they were run.
///
/// ```
/// # use nrbm::stability::{Options, Stability, Study};
/// # use nrbm::{Dataset, Recipe, Result, Runtime};
/// fn by_jobs(data: &Dataset, runtime: &Runtime) -> Result<Stability> {
///     let study = Study::new(data, &Recipe::default(), &Options::default(), None)?;
///     let mut outcomes = Vec::new();
///     for round in study.rounds() {
///         // The jobs of a round can run side by side.
///         let run = |job| study.run(job, &outcomes, runtime, &());
///         let done = round.map(run).collect::<Result<Vec<_>>>()?;
///         outcomes.extend(done);
///     }
///     study.finish(&outcomes, runtime, &())
/// }
/// ```
pub struct Study<'a> {
    pub(super) data: &'a Dataset,
    pub(super) recipe: Recipe,
    pub(super) options: Options,
    pub(super) division: Option<Division<'a>>,
    pub(super) positive: u32,
    /// The real labels, then each shuffle. A shuffle is made once and serves every bootstrap, so
    /// that its chance patterns recur between bootstraps just as the real labels' do. Everywhere,
    /// rows are numbered by their position among these.
    pub(super) labellings: Vec<Labelled<'a>>,
    pub(super) groups: Option<Vec<u32>>,
    encodings: Vec<Encoded<'a>>,
    pub(super) top: usize,
    /// The subset sizes, rising.
    pub(super) sizes: Vec<usize>,
    pub(super) warnings: Vec<Message>,
}

impl<'a> Study<'a> {
    /// Checks and encodes the rows. The arguments are those of [`stability`](super::stability).
    pub fn new(
        data: &'a Dataset,
        recipe: &Recipe,
        options: &Options,
        validation: Option<Validation<'a>>,
    ) -> Result<Self> {
        options.check()?;
        recipe.check()?;
        if let Some(Validation::Folds { .. }) = validation {
            return Err(Error::usage("stability tests on a file or from a date on, not on folds"));
        }
        let seed = recipe.seed.unwrap_or(0);
        let mut division =
            validation.map(|validation| validation.divide(data, recipe)).transpose()?;
        let rows =
            division.as_ref().map_or_else(|| data.all_rows(), |held| held.splits[0].train.clone());
        let real = Labelled::of(data, &rows, recipe)?;
        let groups: Option<Vec<u32>> =
            data.inseparable().map(|all| real.rows.iter().map(|&row| all[row as usize]).collect());
        let patients = control::patients(real.rows.len(), groups.as_deref());
        let positive =
            check_classes(&real, &patients).map_err(|error| error.in_file(data.name()))?;
        let shuffle = |index| control::shuffled(&patients, seed, index);
        let labellings = std::iter::once((0..real.rows.len() as u32).collect())
            .chain((0..options.shuffles).map(shuffle));
        let labellings: Vec<Labelled<'a>> =
            labellings.map(|donors: Vec<u32>| real.relabelled(&donors)).collect();

        let (mut options, mut warnings) = (options.clone(), data.messages()?);
        warnings.extend(division.iter_mut().flat_map(|held| held.warnings.drain(..)));
        let is_whole_list = options.models == ALL_PIPELINES;
        warnings.extend(keep_directions(data, &mut options.models)?);
        if real.timing.is_some() {
            let has_ratios =
                |kind: &ModelKind| kind.is_linear() && !kind.has(ClassifierKind::Univariate);
            if !options.models.iter().all(has_ratios) && !is_whole_list {
                return Err(usage!(
                    "the time to an event is studied with [model] nrbm+net, net or lasso, which give hazard ratios"
                ));
            }
            options.models.retain(has_ratios);
        }
        let is_univariate = |kind: &ModelKind| kind.has(ClassifierKind::Univariate);
        if real.weights.is_some() && options.models.iter().any(is_univariate) {
            options.models.retain(|kind| !is_univariate(kind));
            if options.models.is_empty() {
                return Err(usage!("univariate takes no row weights; name another [model]"));
            }
            warnings.push(note!("univariate takes no row weights, and is left out"));
        }
        let mut encodings: Vec<Encoded<'a>> = Vec::new();
        for &kind in &options.models {
            if encodings.iter().all(|made| made.is_ranked != kind.takes_ranks()) {
                let recipe = Recipe { kind, ..recipe.clone() };
                encodings.push(Encoded::new(data, &recipe, &labellings, positive)?);
            }
        }

        let columns = encodings[0].columns.all.len();
        let inputs = encodings.iter().map(|made| made.fitted.encoder().inputs()).max().unwrap_or(0);
        let top = options.top.first().copied().unwrap_or((columns / 2).clamp(1, DEFAULT_TOP));
        let usual = USUAL_SIZES.into_iter().filter(|&size| size < inputs);
        let mut sizes: Vec<usize> = usual.chain([top]).chain(options.top.iter().copied()).collect();
        sizes.sort_unstable();
        sizes.dedup();
        warnings.extend(options.top.iter().find(|&&size| size >= columns).map(|size| {
            message!("There are only {} columns, so agreement on the top {} says little; give a smaller [top].", columns, size)
        }));
        let recipe = recipe.clone();
        Ok(Self {
            data,
            recipe,
            options,
            division,
            positive,
            labellings,
            groups,
            encodings,
            top,
            sizes,
            warnings,
        })
    }

    pub(super) fn seed(&self) -> u64 {
        self.recipe.seed.unwrap_or(0)
    }

    pub(super) fn encoded(&self, kind: ModelKind) -> &Encoded<'a> {
        &self.encodings[usize::from(self.encodings[0].is_ranked != kind.takes_ranks())]
    }

    pub(super) fn bootstrap(&self, index: usize) -> Result<Split> {
        split::bootstrap(self.labellings[0].rows.len(), self.groups.as_deref(), self.seed(), index)
    }

    /// The bootstraps that a pipeline has with the real labels.
    pub(super) fn draws(&self, kind: ModelKind) -> usize {
        let Options { bootstraps, interval_bootstraps, .. } = self.options;
        if kind.is_net() { bootstraps.max(interval_bootstraps) } else { bootstraps }
    }
}

/// The positive class, if there are two and each has enough patients.
fn check_classes(labelled: &Labelled<'_>, patients: &[Vec<usize>]) -> Result<u32> {
    let positive = labelled.labels.positive().ok_or_else(|| {
        input!(
            "stability needs two classes, and there are {}; make two with [positive]",
            labelled.counts.len()
        )
    })?;
    for (class, name) in
        (0..).zip(labelled.labels.classes()).skip(usize::from(labelled.timing.is_some()))
    {
        let has_class = |rows: &&Vec<usize>| rows.iter().any(|&row| labelled.classes[row] == class);
        let count = patients.iter().filter(has_class).count();
        if count < LEAST_PATIENTS {
            return Err(input!(
                "class {} has {} training patient(s); resampling needs at least {}",
                quote(name),
                count,
                LEAST_PATIENTS
            ));
        }
    }
    Ok(positive)
}

/// Pipelines that could break a column's direction drop out of the full list, and are refused in any other.
fn keep_directions(data: &Dataset, models: &mut Vec<ModelKind>) -> Result<Option<Message>> {
    let (linear, others): (Vec<_>, Vec<ModelKind>) =
        models.iter().partition(|kind| kind.is_linear());
    let Some(name) = signs::directed_column(data)? else { return Ok(None) };
    if models != ALL_PIPELINES {
        others.iter().try_for_each(|&kind| signs::refuse_directions(data, kind))?;
        return Ok(None);
    }
    *models = linear;
    Ok(Some(message!(
        "{} are left out, since they cannot promise that the risk follows the direction of {}",
        Vec::from_iter(others.iter().map(|kind| kind.name())).join(" and "),
        quote(name)
    )))
}
