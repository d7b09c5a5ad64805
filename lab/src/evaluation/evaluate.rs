//! Estimating how a recipe will do on patients that it has not seen.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::questions::{Questions, describe};
use super::refits::{self, Probe, Refits};
use super::tested::{Differences, Tested};
use super::{Design, Evaluation, FoldPredictions, ModelResult};
use crate::base::{Error, Message, Rank, Result, Runtime, caution, input, message, quote, usage};
use crate::dataset::split::{self, Split};
use crate::dataset::{Dataset, Horizons};
use crate::dates::{self, DateOrder};
use crate::fit::{Observer, Quiet, Recipe, fit, neighbours};
use crate::guess::Identity;
use crate::model::{ClassifierKind, Model, ModelKind};
use crate::table::is_missing;

/// How rows are divided into those trained on and those tested.
#[derive(Clone, Copy, Debug)]
pub enum Validation<'a> {
    /// Repeated stratified folds. A patient's rows stay together.
    Folds {
        /// The folds in one pass over the rows.
        folds: usize,
        /// The passes.
        repeats: usize,
    },
    /// Each site in turn, by the column that the data's roles name.
    Sites,
    /// Train on all the rows, and test on these, from [`Dataset::open_alike`].
    Test(&'a Dataset),
    /// Train before a day, and test from then on, without the patients seen in training.
    Temporal {
        /// The first day tested, counted from 1970.
        cutoff: i32,
        /// The order of day, month and year in the date column, if it does not show.
        order: Option<DateOrder>,
    },
}

/// Training and test rows, all labelled, by their numbers in the data.
pub(crate) struct Division<'a> {
    pub(crate) splits: Vec<Split>,
    /// The data that the test rows belong to.
    pub(crate) tested: &'a Dataset,
    pub(crate) design: Design,
    /// For the time to an event, those that the models are measured at.
    horizons: Option<Horizons>,
    pub(crate) warnings: Vec<Message>,
}

impl<'a> Validation<'a> {
    pub(crate) fn divide(self, data: &'a Dataset, recipe: &Recipe) -> Result<Division<'a>> {
        let (labels, seed) = (data.classes()?, recipe.seed.unwrap_or(0));
        let horizons = data.times().map(|times| times.horizons(recipe.horizon.as_ref()));
        let horizons = horizons.transpose().map_err(|error| error.in_file(data.name()))?;
        let (rows, mut classes) = labels.labelled(&data.all_rows());
        if matches!(self, Self::Folds { folds, .. } if horizons.is_some() && labels.counts()[0] < folds)
        {
            classes = split::alternating(rows.len());
        }
        let of_rows = |all: &[u32]| Vec::from_iter(rows.iter().map(|&row| all[row as usize]));
        let [groups, joined] = [data.groups(), data.inseparable()].map(|all| all.map(of_rows));
        let (groups, joined) = (groups.as_deref(), joined.as_deref());
        let (mut splits, design) = match self {
            Self::Folds { folds, repeats } => {
                let name_rarest = |error: Error| {
                    let rarest = labels.counts().into_iter().zip(labels.classes()).min();
                    let rarest = rarest.filter(|&(count, _)| count < folds);
                    rarest.map_or(error.clone(), |(_, name)| {
                        error.with_remedy(message!(
                            "that class is {}, and [positive] can merge classes",
                            quote(name)
                        ))
                    })
                };
                let splits = split::folds_keeping(&classes, [groups, joined], folds, repeats, seed)
                    .map_err(name_rarest)?;
                (splits, Design::Folds { folds, repeats, by_patient: data.groups().is_some() })
            }
            Self::Temporal { cutoff, order } => {
                let (split, counts) =
                    split::temporal(&days(data, &rows, order)?, groups.or(joined), cutoff)?;
                (vec![split], Design::Temporal { cutoff: dates::iso(cutoff), counts })
            }
            Self::Sites => {
                let (splits, warnings) = super::sites::splits(data, &rows)?;
                let design = Design::Sites { sites: splits.len() };
                return Ok(Division { splits, tested: data, design, horizons, warnings });
            }
            Self::Test(tested) => {
                let Some(own) = tested
                    .labels()
                    .filter(|own| own.classes() == labels.classes() || tested.times().is_some())
                    .filter(|_| tested.times().is_some() == horizons.is_some())
                else {
                    return Err(usage!(
                        "the test data needs labels, read with the training data's classes"
                    ));
                };
                let (mut test, _) = own.labelled(&tested.all_rows());
                if test.is_empty() {
                    return Err(Error::input("no row has a label").in_file(tested.name()));
                }
                let warnings = data.drop_from_test(&rows, tested, &mut test)?;
                let design =
                    Design::TestFile { name: tested.short_name().to_owned(), rows: test.len() };
                return Ok(Division {
                    splits: vec![Split { repeat: 0, train: rows, test }],
                    tested,
                    design,
                    horizons,
                    warnings,
                });
            }
        };
        splits
            .iter_mut()
            .flat_map(|split| split.train.iter_mut().chain(&mut split.test))
            .for_each(|row| *row = rows[*row as usize]);
        let is_unchecked = matches!(self, Self::Temporal { .. })
            && data.groups().is_none()
            && !data.profile(&data.all_rows())?.iter().any(|own| own.identity == Identity::Patient);
        let warning = is_unchecked.then(|| caution!("no column names the patient, so test rows of patients seen in training were not dropped; if one does, pass it as [group]"));
        Ok(Division {
            splits,
            tested: data,
            design,
            horizons,
            warnings: warning.into_iter().collect(),
        })
    }
}

fn days(data: &Dataset, rows: &[u32], order: Option<DateOrder>) -> Result<Vec<i32>> {
    let (Some(table), Some(name)) = (data.table(), &data.roles().date) else {
        return Err(usage!("a split at a date needs [date COLUMN]"));
    };
    let column = &table.columns()[table.find(name)?];
    let cells = || rows.iter().map(|&row| (table.line(row as usize), column.text(row as usize)));
    let place = |error: Error| error.in_file(data.name()).at_column(quote(column.name()));
    let undated = input!("the date is missing, so the row belongs on neither side of the split");
    let known =
        |(line, cell)| (line, if is_missing(cell, table.missing_tokens()) { "" } else { cell });
    let days = dates::column(cells().map(known), order.or(column.date_order())).map_err(place)?;
    let days = days.days.into_iter().zip(cells());
    days.map(|(day, (line, _))| day.ok_or_else(|| place(undated.clone().at_line(line)))).collect()
}

/// An evaluation, and the predictions that it summarises.
#[derive(Clone, Debug)]
pub struct Validated {
    /// The measures.
    pub evaluation: Evaluation,
    /// For each recipe, its predictions in each fold.
    pub predictions: Vec<Vec<FoldPredictions>>,
    /// The first recipe's model of all the training data, if the evaluation had need to fit it.
    pub model: Option<Arc<Model>>,
}

/// Fits each recipe on the same training rows and measures it on the same test rows. The encoder,
/// settings, calibration and threshold are all fitted afresh in each fold. The first recipe's seed
/// divides the rows.
pub fn evaluate(
    data: &Dataset,
    recipes: &[Recipe],
    validation: Validation<'_>,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Validated> {
    FoldJobs::new(data, recipes, validation, Questions::default())?.run_all(runtime, observer)
}

/// An evaluation as independent jobs, one for each recipe and fold. Wherever the same plan is made
/// from the same data, a job gives the same outcome.
pub struct FoldJobs<'a> {
    data: &'a Dataset,
    recipes: Vec<Recipe>,
    questions: Questions,
    division: Division<'a>,
    seed: u64,
    /// What the planner has to tell the user.
    pub(super) warnings: Vec<Message>,
}

/// What one of [`FoldJobs`] found. It serialises, so that it can come from another machine.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct FoldJobResult(usize, FoldFit);

impl<'a> FoldJobs<'a> {
    pub(super) fn new(
        data: &'a Dataset,
        recipes: &[Recipe],
        validation: Validation<'a>,
        questions: Questions,
    ) -> Result<Self> {
        recipes.iter().try_for_each(Recipe::check)?;
        if let Some(recipe) = recipes.iter().find(|recipe| !recipe.kind.is_classifier()) {
            let kind = recipe.kind;
            return Err(Error::usage(format!(
                "{kind} does not predict; evaluate {kind}+lasso or {kind}+knn"
            )));
        }
        let seed = recipes.first().and_then(|recipe| recipe.seed).unwrap_or(0);
        let division = validation.divide(data, recipes.first().unwrap_or(&Recipe::default()))?;
        questions.prepare(&division.tested()?)?;
        let recipes = recipes.to_vec();
        Ok(Self { data, recipes, questions, division, seed, warnings: Vec::new() })
    }

    /// The number of jobs.
    pub fn count(&self) -> usize {
        self.recipes.len() * self.division.splits.len()
    }

    pub(super) fn run_all(self, runtime: &Runtime, observer: &dyn Observer) -> Result<Validated> {
        let outcomes = self.run(0..self.count(), runtime, observer)?;
        self.finish(outcomes, runtime, observer)
    }

    /// Runs some of the jobs, side by side.
    pub fn run(
        &self,
        jobs: std::ops::Range<usize>,
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<Vec<FoldJobResult>> {
        if jobs.end > self.count() {
            return Err(usage!("the evaluation has only {} jobs", self.count()));
        }
        let (splits, tested) = (&self.division.splits, self.division.tested()?);
        let (total, done) = (jobs.len(), AtomicUsize::new(0));
        observer.count("fits", 0, total);
        runtime.map(jobs, |job, runtime| {
            let pair = (&self.recipes[job / splits.len()], &splits[job % splits.len()]);
            let is_described = job == 0 && splits.len() == 1;
            let is_first = job < splits.len();
            let outcome = predict_fold(
                self.data,
                &tested,
                pair,
                [is_first, is_described],
                runtime,
                observer,
            )?;
            observer.count("fits", done.fetch_add(1, Ordering::Relaxed) + 1, total);
            Ok(FoldJobResult(job, outcome))
        })
    }

    /// Measures the outcomes of all the jobs, which may come in any order.
    pub fn finish(
        self,
        mut outcomes: Vec<FoldJobResult>,
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<Validated> {
        outcomes.sort_by_key(|outcome| outcome.0);
        if !outcomes.iter().map(|outcome| outcome.0).eq(0..self.count()) {
            return Err(usage!(
                "the evaluation needs one outcome of each of its {} jobs",
                self.count()
            ));
        }
        // A model does not travel with its outcome, so the one to be described is fitted again.
        let has_model =
            self.recipes.first().is_some_and(|recipe| !recipe.kind.has(ClassifierKind::Neighbours));
        if has_model && self.division.splits.len() == 1 && outcomes[0].1.model.is_none() {
            outcomes.splice(..1, self.run(0..1, runtime, observer)?);
        }
        let mut outcomes = Vec::from_iter(outcomes.into_iter().map(|outcome| outcome.1));
        let Self { data, recipes, questions, division, seed, warnings } = self;
        let tested = division.tested()?;
        let prepared = questions.prepare(&tested)?;
        let held_out = outcomes.first_mut().and_then(|outcome| outcome.model.take());
        let mut probes = Vec::from_iter(outcomes.iter_mut().filter_map(|own| own.probe.take()));
        let (folds, fit_warnings): (Vec<FoldPredictions>, Vec<Vec<Message>>) =
            outcomes.into_iter().map(|outcome| (outcome.fold, outcome.warnings)).unzip();
        let predictions: Vec<Vec<FoldPredictions>> =
            folds.chunks(division.splits.len()).map(<[_]>::to_vec).collect();

        let models = recipes
            .iter()
            .zip(&predictions)
            .map(|(recipe, folds)| tested.measure(recipe.kind.name(), folds.clone()))
            .collect::<Result<_>>()?;
        let mut evaluation =
            Evaluation::new(data.cohort()?, division.design.clone(), seed, models)?;
        evaluation.warn(division.warnings_of_hold_out(&tested));
        evaluation.warn(tested.warning_of_horizons(division.horizons.as_ref()));
        let (trained, split) = (
            Tested::new(data, data.classes()?).at(division.horizons.as_ref())?,
            &division.splits[0],
        );
        if let Design::TestFile { rows, .. } = division.design {
            let labelled = tested.labels.values().iter().flatten().count();
            (evaluation.unlabelled_test_rows, evaluation.dropped_test_rows) =
                (division.tested.rows() - labelled, labelled - rows);
        }
        let is_single = division.splits.len() == 1;
        let rows = if is_single {
            split.train.clone()
        } else {
            trained.labels.labelled(&data.all_rows()).0
        };
        evaluation.sample_size =
            (probes.iter().map(|probe| probe.parameters).max()).and_then(|parameters| {
                trained.sample_size(&rows, parameters, evaluation.models[0].mean.auc)
            });
        // Models of different sites differ by more than the luck of a sample.
        let has_folds = matches!(division.design, Design::Folds { .. });
        if !has_folds && !std::mem::take(&mut probes).is_empty() && questions.describe {
            probes = refits::of_folds(data, &rows, &recipes[0], runtime, observer)?;
        }
        evaluation.refits = Refits::new(&probes);
        let can_be_saved = !recipes[0].kind.has(ClassifierKind::Neighbours);
        let model = match held_out {
            Some((model, differences)) => {
                evaluation.add_differences(differences);
                if questions.describe {
                    let parts = [
                        ("training", &trained, &split.train[..]),
                        ("test", &tested, &split.test[..]),
                    ];
                    describe(&mut evaluation, &model, &parts, runtime)?;
                }
                (split.train.len() == data.rows()).then_some(model)
            }
            None if questions.describe && can_be_saved => {
                let model = fit(data, &data.all_rows(), &recipes[0], runtime, &Quiet(observer))?
                    .finished()?;
                describe(&mut evaluation, &model, &[("all", &trained, &rows)], runtime)?;
                Some(model)
            }
            None => None,
        };
        evaluation.warn([data.messages()?, division.warnings.clone()].concat());
        for (recipe, folds) in recipes.iter().zip(fit_warnings.chunks(division.splits.len())) {
            evaluation.warn(warnings_of_folds(recipe.kind, data.times().is_some(), folds));
        }
        evaluation.warn(questions.notes(data)?);
        prepared.answer(&mut evaluation, &tested, &predictions[0])?;
        evaluation.warn(warnings);
        evaluation.warnings = data.shareable(evaluation.warnings, &[]);
        Ok(Validated { evaluation, predictions, model: model.map(Arc::new) })
    }
}

impl Division<'_> {
    /// Measures one model on the only set of test rows.
    pub(crate) fn measure(
        &self,
        name: &str,
        model: &Model,
        runtime: &Runtime,
    ) -> Result<ModelResult> {
        let tested = self.tested()?;
        tested.measure(name, vec![fold_predictions(model, &tested, &self.splits[0], runtime)?])
    }

    fn tested(&self) -> Result<Tested<'_>> {
        let labels =
            self.tested.labels().ok_or_else(|| Error::usage("the test data has no labels"))?;
        let tested = Tested::new(self.tested, labels).at(self.horizons.as_ref())?;
        Ok(if matches!(self.design, Design::Folds { .. }) { tested.in_folds() } else { tested })
    }

    /// What should be said of the test rows, whatever the model.
    fn warnings_of_hold_out(&self, tested: &Tested<'_>) -> Vec<Message> {
        let [split] = &self.splits[..] else {
            // Few are left at a late horizon, however large the cohort.
            let few = self
                .horizons
                .as_ref()
                .and_then(|_| tested.warning_of_few_events(&self.tested.all_rows()));
            return Vec::from_iter(few);
        };
        let is_file = matches!(self.design, Design::TestFile { .. });
        let unlabelled = tested.labels.warning_of_unlabelled().filter(|_| is_file);
        let warnings = [
            unlabelled.map(|warning| warning.within(self.tested.short_name())),
            tested.warning_of_few_events(&split.test),
        ];
        warnings.into_iter().flatten().collect()
    }
}

/// One recipe's work on one split.
#[derive(serde::Serialize, serde::Deserialize)]
struct FoldFit {
    fold: FoldPredictions,
    warnings: Vec<Message>,
    /// The first recipe's, if it gives risks of two classes.
    probe: Option<Probe>,
    /// The model, and how the test rows differ from its own, if it is the one to be described.
    #[serde(skip)]
    model: Option<(Model, Differences)>,
}

fn predict_fold(
    data: &Dataset,
    tested: &Tested<'_>,
    (recipe, split): (&Recipe, &Split),
    [is_first, is_described]: [bool; 2],
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<FoldFit> {
    if recipe.kind.has(ClassifierKind::Neighbours) {
        let (votes, settings, warnings) =
            neighbours::vote(data, tested.data, recipe, split, runtime, observer)?;
        let fold = FoldPredictions {
            repeat: split.repeat,
            rows: split.test.clone(),
            probabilities: votes.shares,
            predicted: votes.predicted.into_iter().map(|class| class as u32).collect(),
            threshold: None,
            settings: settings.into(),
            ..FoldPredictions::default()
        };
        return Ok(FoldFit { fold, warnings, probe: None, model: None });
    }
    let (model, warnings) =
        fit(data, &split.train, recipe, runtime, &Quiet(observer))?.with_warnings()?;
    let probe = if is_first { Probe::new(&model, data, split.repeat, runtime)? } else { None };
    if !is_described {
        let fold = fold_predictions(&model, tested, split, runtime)?;
        return Ok(FoldFit { fold, warnings, probe, model: None });
    }
    let (predictions, differences) = tested.predict(&model, &split.test, runtime)?;
    let fold = tested.fold(&model, (split.repeat, &split.test), &predictions, runtime)?;
    Ok(FoldFit { fold, warnings, probe, model: Some((model, differences)) })
}

/// What one recipe's fits warned of. A warning that only some of them gave says how many.
pub(super) fn warnings_of_folds(
    kind: ModelKind,
    has_times: bool,
    folds: &[Vec<Message>],
) -> Vec<Message> {
    let named = |warning: &Message| {
        let (warning, all) = (warning.clone(), folds.len());
        match folds.iter().filter(|fold| fold.contains(&warning)).count() {
            _ if warning.rank() == Rank::Note && has_times => warning,
            some if some < all => warning.within(format!("{kind} in {some} of {all} folds")),
            _ => warning.within(kind),
        }
    };
    folds.iter().flatten().map(named).collect()
}

/// A model's predictions of a split's test rows.
fn fold_predictions(
    model: &Model,
    tested: &Tested<'_>,
    split: &Split,
    runtime: &Runtime,
) -> Result<FoldPredictions> {
    let predictions = model.predict(tested.data, &split.test, runtime)?;
    tested.fold(model, (split.repeat, &split.test), &predictions, runtime)
}
