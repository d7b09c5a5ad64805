//! What every pipeline of a study shares, and the running of one.

use std::sync::atomic::{AtomicUsize, Ordering};

use nrbm_core::lasso::Settings;
use nrbm_core::{Representation, Rows};

use super::control::{self, Chance, Moments};
use super::member::{Learned, Member, Score};
use super::{ModelStability, Options, average, factors, groups};
use crate::base::{Message, Result, input, message, quote};
use crate::data::split::{self, Split};
use crate::fit::decision::Labelled;
use crate::fit::encoding::Fitted;
use crate::fit::stacked::{self, Features};
use crate::fit::{Job, Progress, Quiet, Recipe, cancelled, lasso};
use crate::model::{Model, ModelKind};
use crate::study::evaluation::{Design, FoldPredictions, ModelResult};
use crate::study::validation::{Division, fold_predictions};

const DEFAULT_TOP: usize = 25;
const USUAL_SIZES: [usize; 10] = [2, 5, 10, 15, 25, 50, 75, 100, 150, 200];
/// With fewer patients in a class, some bootstraps would have next to none.
const LEAST_PATIENTS: usize = 5;

/// Rows are numbered by their position among the labelled training rows.
pub(super) struct Study<'a> {
    job: Job<'a>,
    pub(super) options: &'a Options,
    pub(super) fitted: &'a Fitted,
    pub(super) inputs: Rows<'a>,
    pub(super) positive: u32,
    /// The real labels, then each shuffle. A shuffle is made once and serves every bootstrap, so
    /// that its chance patterns recur between bootstraps just as the real labels' do.
    pub(super) labellings: Vec<Labelled<'a>>,
    pub(super) bootstraps: Vec<Split>,
    groups: Option<Vec<u32>>,
    pub(super) top: usize,
    /// The subset sizes, rising.
    pub(super) sizes: Vec<usize>,
    pub(super) moments: Moments,
    /// Each input's correlation with the real labels.
    pub(super) correlations: Vec<f64>,
    pub(super) chance_correlation: Chance,
    done: AtomicUsize,
}

impl<'a> Study<'a> {
    pub(super) fn new(
        job: Job<'a>,
        options: &'a Options,
        labelled: &Labelled<'a>,
        fitted: &'a Fitted,
        inputs: Rows<'a>,
    ) -> Result<Self> {
        let positive = labelled.labels.positive().ok_or_else(|| {
            input!(
                "stability needs two classes, and there are {}; make two with [positive]",
                labelled.counts.len()
            )
            .in_file(job.data.name())
        })?;
        let groups: Option<Vec<u32>> = job
            .data
            .inseparable()
            .map(|all| labelled.rows.iter().map(|&row| all[row as usize]).collect());
        let patients = control::patients(inputs.len(), groups.as_deref());
        for (class, name) in (0..).zip(labelled.labels.classes()) {
            let count = patients
                .iter()
                .filter(|rows| rows.iter().any(|&row| labelled.classes[row] == class))
                .count();
            if count < LEAST_PATIENTS {
                return Err(input!(
                    "class {} has {} training patient(s); resampling needs at least {}",
                    quote(name),
                    count,
                    LEAST_PATIENTS
                )
                .in_file(job.data.name()));
            }
        }
        let shuffle = |index| control::shuffled(&labelled.classes, &patients, job.seed(), index);
        let labellings =
            std::iter::once(labelled.classes.clone()).chain((0..options.shuffles).map(shuffle));
        let labellings: Vec<Labelled<'a>> =
            labellings.map(|classes| labelled.relabelled(classes)).collect();
        let bootstrap =
            |index| split::bootstrap(inputs.len(), groups.as_deref(), job.seed(), index);

        let top =
            options.top.first().copied().unwrap_or((inputs.width() / 2).clamp(1, DEFAULT_TOP));
        let usual = USUAL_SIZES.into_iter().filter(|&size| size < inputs.width());
        let mut sizes: Vec<usize> = usual.chain([top]).chain(options.top.iter().copied()).collect();
        sizes.sort_unstable();
        sizes.dedup();
        let moments = Moments::of(&inputs);
        let correlations =
            |labelling: &Labelled<'_>| moments.correlations(&inputs, &labelling.classes, positive);
        Ok(Self {
            job,
            options,
            fitted,
            inputs,
            positive,
            correlations: correlations(labelled),
            chance_correlation: Chance::new(labellings[1..].iter().map(correlations)),
            labellings,
            bootstraps: (0..options.bootstraps).map(bootstrap).collect::<Result<_>>()?,
            groups,
            top,
            sizes,
            moments,
            done: AtomicUsize::new(0),
        })
    }

    pub(super) fn warnings(&self) -> Option<Message> {
        let inputs = self.inputs.width();
        self.options.top.iter().find(|&&size| size >= inputs).map(|size| {
            message!("There are only {} inputs, so agreement on the top {} says little; give a smaller [top].", inputs, size)
        })
    }

    fn advance(&self, steps: usize) {
        let total = self.options.models.len() * (self.bootstraps.len() + 1);
        let done = self.done.fetch_add(steps, Ordering::Relaxed) + steps;
        self.job.observer.progress(Progress { unit: "fits", done, total, measure: None });
    }

    /// One pipeline's results, its measures again for comparing with the others', and its warnings.
    pub(super) fn run(
        &self,
        kind: ModelKind,
        division: Option<&Division<'_>>,
    ) -> Result<(ModelStability, ModelResult, Vec<Message>)> {
        let (recipe, quiet) =
            (Recipe { kind, ..self.job.recipe.clone() }, Quiet(self.job.observer));
        let (job, real) =
            (Job { recipe: &recipe, observer: &quiet, ..self.job }, &self.labellings[0]);
        self.advance(0);
        let whole = Learned::new(self, job, self.inputs)?;
        let features = Features::new(&job, whole.model.as_ref(), self.inputs)?;
        let features = features.rows()?;
        let settings = self.settings(&job, features)?;
        let score = Score::fit(self, &job, &settings[0], features, &real.classes)?;
        let clusters = whole.loadings(&features).map(|loadings| {
            groups::clusters(&loadings, &score.weights, &Moments::of(&features).spreads)
        });
        self.advance(1);
        let members = job.runtime.map(0..self.bootstraps.len(), |index, runtime| {
            Member::fit(self, Job { runtime, ..job }, index, &settings).inspect(|_| self.advance(1))
        })?;

        let (mut parts, mut left_out) = (Vec::new(), Vec::new());
        for (member, split) in members.iter().zip(&self.bootstraps) {
            // Folding in mixes all the factors, so factorisations cannot be put side by side. The
            // averaged model has the one of all the rows, and the mean of lassos refitted on it.
            if let shared @ Some(Representation::Nmf(_)) = whole.representation() {
                let score = Score::fit(
                    self,
                    &job,
                    &settings[0],
                    features.select(&split.train)?,
                    &real.classes,
                )?;
                left_out.push(score.log_odds(&features.select(&split.test)?));
                parts.push((shared, score));
            } else {
                left_out.push(member.left_out.clone());
                parts.push((member.learned.representation(), member.score.clone()));
            }
        }
        let (positions, probabilities) = self.out_of_bag(&left_out);
        let threshold = real.threshold(&job, &positions, &probabilities)?;
        let mut notes = stacked::notes(&job, whole.model.as_ref(), self.inputs.len(), &settings[0]);
        let model = average::join(self, &job, &parts, threshold, &mut notes)?;
        let measures = match division {
            Some(held) => held.measure(
                kind.name(),
                vec![fold_predictions(&model, held.tested, &held.splits[0], job.runtime)?],
            ),
            None => self.measure_out_of_bag(&model, positions, &probabilities, threshold),
        }?;
        if job.observer.should_stop() {
            return Err(cancelled());
        }
        let mut warnings: Vec<Message> = members
            .iter()
            .flat_map(|member| member.learned.warnings.clone())
            .chain(whole.warnings)
            .collect();
        warnings.sort_unstable();
        warnings.dedup();
        let summary = factors::summarise(
            self,
            &members,
            &clusters.unwrap_or_default(),
            model,
            measures.clone(),
        );
        Ok((summary, measures, warnings))
    }

    /// The lasso's settings for each labelling. A shuffle chooses its beta as the real labels do.
    fn settings(&self, job: &Job<'_>, features: Rows<'_>) -> Result<Vec<Settings>> {
        job.runtime.map(&self.labellings, |labelling, runtime| match lasso::is_tuned(job.recipe) {
            true if job.observer.should_stop() => Err(cancelled()),
            true => Ok(lasso::choose(&Job { runtime, ..*job }, labelling, features)?.settings),
            false => Ok(lasso::settings(job.recipe, 2)),
        })
    }

    /// The rows that some bootstrap left out, and the probability of their mean log-odds in those.
    fn out_of_bag(&self, left_out: &[Vec<f64>]) -> (Vec<u32>, Vec<f32>) {
        let mut totals = vec![(0.0, 0.0); self.inputs.len()];
        for (split, log_odds) in self.bootstraps.iter().zip(left_out) {
            for (&row, value) in split.test.iter().zip(log_odds) {
                let (sum, count) = &mut totals[row as usize];
                (*sum, *count) = (*sum + value, *count + 1.0);
            }
        }
        let seen = (0u32..).zip(totals).filter(|(_, (_, count))| *count > 0.0);
        seen.map(|(row, (sum, count))| (row, (1.0 / (1.0 + libm::exp(-sum / count))) as f32))
            .unzip()
    }

    fn measure_out_of_bag(
        &self,
        model: &Model,
        rows: Vec<u32>,
        probabilities: &[f32],
        threshold: f32,
    ) -> Result<ModelResult> {
        let both = |&p: &f32| if self.positive == 1 { [1.0 - p, p] } else { [p, 1.0 - p] };
        let called = |&p: &f32| if p >= threshold { self.positive } else { 1 - self.positive };
        let fold = FoldPredictions {
            repeat: 0,
            rows,
            probabilities: probabilities.iter().flat_map(both).collect(),
            predicted: probabilities.iter().map(called).collect(),
            threshold: Some(threshold),
            settings: model.settings().clone().into(),
        };
        let (classes, groups) = (&self.labellings[0].classes, self.groups.as_deref());
        ModelResult::from_folds(
            model.kind().name(),
            classes,
            groups,
            2,
            Some(self.positive),
            vec![fold],
        )
    }

    pub(super) fn out_of_bag_design(&self) -> Design {
        let rows: std::collections::HashSet<&u32> =
            self.bootstraps.iter().flat_map(|split| &split.test).collect();
        Design::OutOfBag { rows: rows.len() }
    }
}
