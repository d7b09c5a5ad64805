//! From the jobs' outcomes to a study's results.

use super::join::join;
use super::left_out::OutOfBag;
use super::member::{Candidate, Member, Whole};
use super::ranking::{Ranking, top_sets};
use super::{BySize, ModelStability, Stability, Study, factors};
use crate::base::{Message, Result};
use crate::evaluation::model::Sampling;
use crate::evaluation::tested::Tested;
use crate::evaluation::{Design, Evaluation, FoldPredictions, ModelResult};
use crate::fit::stacked;
use crate::metrics::{consistency, jaccard, mean, nogueira};
use crate::model::Model;

/// One pipeline's results.
pub(super) struct Findings {
    results: ModelStability,
    warnings: Vec<Message>,
}

type Index<'a> = &'a dyn Fn(&[Vec<u32>]) -> Option<f64>;

impl Candidate<'_> {
    pub(super) fn summarise(&self, whole: &Whole, members: &[&Member]) -> Result<Findings> {
        let (model, measures) = self.average(whole, members)?;
        let (inputs, columns) = (self.inputs.width(), self.encoded.columns.all.len());
        let of_inputs = |index: Index<'_>| self.curves(members, |member| &member.inputs, index);
        let of_columns = |index: Index<'_>| self.curves(members, |member| &member.columns, index);
        let (column_consistency, shuffled_column_consistency) =
            of_columns(&|sets| consistency(sets, columns));
        let (consistency, shuffled_consistency) = of_inputs(&|sets| consistency(sets, inputs));
        let (jaccard, shuffled_jaccard) = of_inputs(&jaccard);
        let (nogueira, shuffled_nogueira) = of_inputs(&|sets| nogueira(sets, inputs));
        let (selected, shuffled_selected) =
            of_inputs(&|sets| mean(sets.iter().map(|set| set.len() as f64)));
        let beyond = |((&size, real), shuffled): ((&usize, &Option<f64>), &Option<f64>)| {
            (size, real.zip(*shuffled).map(|(real, shuffled)| real - shuffled))
        };
        let factors = factors::factors(self, members)?;
        let (groups, unused_groups) = factors::groups(self, members, &whole.clusters, &factors);
        let results = ModelStability {
            measures,
            inputs,
            columns,
            bootstraps: self.study.draws(self.kind()),
            column_consistency_less_shuffled: (column_consistency.iter())
                .zip(shuffled_column_consistency.values())
                .map(beyond)
                .collect(),
            column_consistency,
            shuffled_column_consistency,
            consistency,
            jaccard,
            nogueira,
            shuffled_consistency,
            shuffled_jaccard,
            shuffled_nogueira,
            selected,
            shuffled_selected,
            factors: factors.into_iter().map(|(_, factor)| factor).collect(),
            groups,
            unused_groups,
            model,
        };
        let learned = members.iter().map(|member| &member.learned).chain([&whole.learned]);
        let mut warnings: Vec<Message> = learned.flat_map(|each| each.warnings.clone()).collect();
        warnings.sort_unstable();
        warnings.dedup();
        let warnings = warnings.into_iter().map(|warning| warning.within(self.kind())).collect();
        Ok(Findings { results, warnings })
    }

    /// An index at each subset size, with the real labels and as a mean over the shuffles.
    fn curves(
        &self,
        members: &[&Member],
        rankings: fn(&Member) -> &[Ranking],
        index: Index<'_>,
    ) -> (BySize, BySize) {
        let at = |&size: &usize| {
            let of = |labelling: usize| {
                let rankings: Vec<&Ranking> =
                    members.iter().map(|member| &rankings(member)[labelling]).collect();
                index(&top_sets(&rankings, size))
            };
            let shuffled =
                (1..self.study.labellings.len()).map(|labelling| of(labelling).unwrap_or(0.0));
            ((size, of(0)), (size, mean(shuffled)))
        };
        self.study.sizes.iter().map(at).unzip()
    }

    /// The averaged model, and its measures.
    fn average(&self, whole: &Whole, members: &[&Member]) -> Result<(Model, ModelResult)> {
        let (mut parts, mut left_out) = (Vec::new(), Vec::new());
        for (score, own) in &whole.on_factors {
            parts.push((whole.learned.basis.representation(), score));
            left_out.push(own);
        }
        for member in members.iter().filter(|_| whole.on_factors.is_empty()) {
            parts.extend(
                member.scores.iter().map(|score| (member.learned.basis.representation(), score)),
            );
            left_out.push(&member.left_out);
        }
        let out_of_bag = OutOfBag::new(&left_out);
        let settings = self.settings(Some(self.bootstrap_beta(whole.beta)));
        let mut notes = stacked::notes(&self.job, &whole.learned, self.inputs.len(), &settings);
        let (model, risks) = join(self, &parts, (&whole.learned.basis, &out_of_bag), &mut notes)?;
        let measures = match &self.study.division {
            Some(held) => held.measure(self.kind().name(), &model, self.job.runtime),
            None => self.measure_out_of_bag(&model, &out_of_bag, risks),
        }?;
        Ok((model, measures))
    }

    /// Every pipeline is measured on the same rows: those left out by the bootstraps that all have.
    fn measure_out_of_bag(
        &self,
        model: &Model,
        out_of_bag: &OutOfBag,
        risks: Vec<f32>,
    ) -> Result<ModelResult> {
        let (study, positive) = (self.study, self.study.positive);
        let (shared, (rows, _)) = (study.out_of_bag()?, out_of_bag.scores());
        let threshold = model.pipeline().decision().map_or(0.5, |own| own.threshold);
        let pairs = rows.into_iter().zip(risks).filter(|(row, _)| shared[*row as usize]);
        let (rows, probabilities): (Vec<u32>, Vec<f32>) = pairs.unzip();
        let real = &study.labellings[0];
        if let Some(timing) = &real.timing {
            let rows = rows.iter().map(|&at| real.rows[at as usize]).collect();
            let fold = FoldPredictions {
                rows,
                settings: model.settings().clone().into(),
                ..FoldPredictions::of_risks(&probabilities, positive, threshold)
            };
            return Tested::new(study.data, real.labels)
                .at(Some(&timing.horizons))?
                .in_folds()
                .measure(model.kind().name(), vec![fold]);
        }
        let truths = real.truths(&rows).unwrap_or_default();
        let fold = FoldPredictions {
            ranks: Some(out_of_bag.ranks(&rows, &probabilities, &truths, real.weights())),
            rows,
            settings: model.settings().clone().into(),
            ..FoldPredictions::of_risks(&probabilities, positive, threshold)
        };
        let sampling = Sampling {
            groups: study.groups.as_deref(),
            weights: real.weights(),
            training_events: real.counts.iter().copied().min(),
        };
        ModelResult::from_folds(
            model.kind().name(),
            &real.classes,
            sampling,
            2,
            Some(positive),
            vec![fold],
        )
    }
}

impl Study<'_> {
    /// Whether each training row is left out by one of the bootstraps that every pipeline has.
    fn out_of_bag(&self) -> Result<Vec<bool>> {
        let mut left_out = vec![false; self.labellings[0].rows.len()];
        for index in 0..self.options.bootstraps {
            self.bootstrap(index)?.test.iter().for_each(|&row| left_out[row as usize] = true);
        }
        Ok(left_out)
    }

    pub(super) fn conclude(&self, summaries: Vec<Findings>) -> Result<Stability> {
        let (mut models, mut warnings) = (Vec::new(), self.warnings.clone());
        for summary in summaries {
            models.push(summary.results);
            warnings.extend(summary.warnings);
        }
        let design = match &self.division {
            Some(held) => held.design.clone(),
            None => {
                Design::OutOfBag { rows: self.out_of_bag()?.iter().filter(|&&out| out).count() }
            }
        };
        let measured = models.iter().map(|model| model.measures.clone()).collect();
        let evaluation = Evaluation::new(self.data.cohort()?, design, self.seed(), measured)?;
        warnings.extend(evaluation.warnings);
        let warnings = self.data.shareable(warnings, &[]);
        for (model, measures) in models.iter_mut().zip(evaluation.models) {
            model.measures = measures;
        }
        Ok(Stability {
            cohort: evaluation.cohort,
            design: evaluation.design,
            seed: self.seed(),
            bootstraps: self.options.bootstraps,
            shuffles: self.options.shuffles,
            inputs: models[0].inputs,
            top: self.top,
            weights: self.options.weights,
            warnings,
            version: evaluation.version,
            models,
        })
    }
}
