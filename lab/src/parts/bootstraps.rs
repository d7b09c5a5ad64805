//! Which parts are real: how often each is found again in a fit to another draw of the rows.

use std::sync::atomic::{AtomicUsize, Ordering};

use nrbm_core::Representation;

use super::Parts;
use crate::base::{Random, Result, Runtime, input};
use crate::dataset::Dataset;
use crate::fit::{Job, Observer, Quiet, Recipe, nmf, rbm};
use crate::metrics::voting::dot_products;
use crate::model::Model;

/// Two parts are the same if their positive weights correlate at least this well.
pub(crate) const LIKENESS: f32 = 0.8;

impl Parts<'_> {
    /// For each live part, strongest first, the share of so many `bootstraps` that find it. Each trains
    /// afresh, with the model's settings, on patients or rows that are drawn with replacement.
    pub fn stability(
        &self,
        data: &Dataset,
        bootstraps: usize,
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<Vec<f64>> {
        let patients = data.patients_of(&data.all_rows());
        let mut rows = data.all_rows();
        rows.sort_by_key(|&row| patients[row as usize]);
        let groups =
            Vec::from_iter(rows.chunk_by(|&a, &b| patients[a as usize] == patients[b as usize]));
        let (own, done) = (self.directions(), AtomicUsize::new(0));
        observer.count("fits", 0, bootstraps);
        let found = runtime.map(1..=bootstraps as u64, |draw, runtime| {
            let mut random = Random::new(draw, 0);
            let drawn = Vec::from_iter(
                groups.iter().flat_map(|_| groups[random.below(groups.len())]).copied(),
            );
            let recipe = Recipe { seed: Some(draw), ..Recipe::new(self.model.kind()) };
            let again =
                self.refit(Job::new(data, &drawn, &recipe, runtime, &Quiet(observer))?, draw)?;
            observer.count("fits", done.fetch_add(1, Ordering::Relaxed) + 1, bootstraps);
            Ok(matches(&own, &Parts::of(&again)?.directions(), self.inputs))
        })?;
        let share = |part: usize| {
            found.iter().filter(|found| found[part]).count() as f64 / bootstraps as f64
        };
        Ok((0..self.live().len()).map(share).collect())
    }

    fn refit(&self, job: Job<'_>, draw: u64) -> Result<Model> {
        let pipeline = self.model.pipeline();
        let fit = match pipeline.representation().filter(|_| pipeline.classes() == 0) {
            Some(Representation::Rbm(machine)) => match machine.settings() {
                Some(settings) => rbm::repeat(job, self.model, settings, draw)?,
                None => {
                    return Err(input!(
                        "[bootstraps] needs the settings of training, which a pruned or hand-made model has lost"
                    ));
                }
            },
            Some(_) => nmf::around_blanks(
                job,
                pipeline.encoder(),
                &self.model.bind(job.data, job.rows)?.encode_with_blanks(job.rows)?,
                self.units.len(),
            )?,
            None => {
                return Err(input!(
                    "[bootstraps] is for an nrbm, rbm or nmf; [:stability] does the same for a classifier"
                ));
            }
        };
        fit.finished()
    }

    /// Each live part's positive weights, with a mean of 0 and a length of 1.
    fn directions(&self) -> Vec<f32> {
        let mut all = Vec::from_iter(
            self.live().iter().flat_map(|unit| self.weights(unit)).map(|weight| weight.max(0.0)),
        );
        for weights in all.chunks_exact_mut(self.inputs) {
            let mean = weights.iter().sum::<f32>() / weights.len() as f32;
            let length = weights
                .iter()
                .map(|weight| (weight - mean).powi(2))
                .sum::<f32>()
                .sqrt()
                .max(f32::MIN_POSITIVE);
            weights.iter_mut().for_each(|weight| *weight = (*weight - mean) / length);
        }
        all
    }
}

/// Whether each of some parts has a like one among `others`. The most alike are paired first, each only once.
fn matches(own: &[f32], others: &[f32], inputs: usize) -> Vec<bool> {
    let (mut likeness, count) = (Vec::new(), others.len() / inputs);
    dot_products(own, others, inputs, &mut likeness);
    let mut pairs = Vec::from_iter((0..likeness.len()).filter(|&pair| likeness[pair] >= LIKENESS));
    pairs.sort_by(|&a, &b| likeness[b].total_cmp(&likeness[a]));
    let (mut is_found, mut is_taken) = (vec![false; own.len() / inputs], vec![false; count]);
    for (part, other) in pairs.into_iter().map(|pair| (pair / count, pair % count)) {
        if !is_found[part] && !is_taken[other] {
            (is_found[part], is_taken[other]) = (true, true);
        }
    }
    is_found
}
