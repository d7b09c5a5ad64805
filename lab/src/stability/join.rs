//! Joining the bootstraps' models into one whose log-odds are the mean of theirs.

use nrbm_core::lasso::Linear;
use nrbm_core::rbm::Rbm;
use nrbm_core::{Classifier, Representation};

use super::average::{Score, mean_row};
use super::left_out::OutOfBag;
use super::member::Candidate;
use crate::base::Result;
use crate::fit::basis::Basis;
use crate::fit::decision::Stages;
use crate::fit::lasso::Problem;
use crate::fit::stacked::Timed;
use crate::metrics::sigmoid;
use crate::model::{Model, Notes};

/// Each part is a representation, if any, and a lasso on it. RBMs may differ, and the hidden units
/// that are used go side by side. Anything else must be the same in every part.
///
/// It also returns the risk of each row that was left out of some bootstrap.
pub(super) fn join(
    pipeline: &Candidate<'_>,
    parts: &[(Option<Representation<'_>>, &Score)],
    (basis, out_of_bag): (&Basis, &OutOfBag),
    notes: &mut Notes,
) -> Result<(Model, Vec<f32>)> {
    let (count, mut storage, mut units) = (parts.len() as f32, Vec::new(), Vec::new());
    for (representation, score) in parts {
        if let Some(Representation::Rbm(rbm)) = representation {
            let all =
                score.weights.iter().enumerate().map(|(unit, weight)| (rbm, unit, weight / count));
            // A machine needs one unit, even if no lasso uses any.
            let needed = usize::from(units.is_empty());
            units.extend(all.filter(|&(_, unit, weight)| weight != 0.0 || unit < needed));
        }
    }
    let (representation, weights) = match units.first() {
        None => (parts[0].0, mean_row(parts.iter().map(|part| &part.1.weights))),
        Some((first, ..)) => {
            let weight = |input, at: usize| units[at].0.weight(input, units[at].1);
            let weights = crate::model::parameters::table(first.visible(), units.len(), weight);
            let biases: Vec<f32> =
                units.iter().map(|&(rbm, unit, _)| rbm.hidden_bias()[unit]).collect();
            storage.resize(Rbm::packed_len(first.visible(), units.len())?, 0.0);
            let rbm = Rbm::pack(&weights, first.visible_bias(), &biases, &mut storage)?;
            (Some(Representation::Rbm(rbm)), units.iter().map(|unit| unit.2).collect())
        }
    };
    let intercept = parts.iter().map(|part| part.1.intercept).sum::<f32>() / count;
    let (features, study) = (weights.len(), pipeline.study);
    let (real, score) = (&study.labellings[0], Score { weights, intercept });
    let (mut parameters, (positions, scores)) =
        (score.parameters(study.positive), out_of_bag.scores());
    let (mut words, mut classes, mut hazards) = (Vec::new(), 2, None);
    let risks = if real.timing.is_some() {
        let own = real
            .positions()
            .into_iter()
            .map(|at| score.log_odds(&pipeline.inputs, at as usize) as f32)
            .collect();
        let (features, signs) =
            (basis.features(&pipeline.job, pipeline.inputs)?, basis.signs(&pipeline.encoded.signs));
        let problem = Problem {
            settings: pipeline.settings(None),
            features: features.rows()?,
            signs: &signs,
        };
        let mut timed = Timed::new(&pipeline.job, real, (problem, basis), own, &mut words)?;
        (classes, hazards) = (timed.add_competing(&mut parameters), Some(timed.hazards));
        timed.risks(
            &pipeline.job,
            &positions,
            &Vec::from_iter(scores.iter().map(|&score| score as f32)),
        )
    } else {
        scores.into_iter().map(|score| sigmoid(score) as f32).collect()
    };
    let threshold = real.threshold(&pipeline.job, &positions, &risks)?;
    let stages = Stages {
        encoder: *pipeline.encoded.fitted.encoder(),
        representation,
        classifier: Classifier::Linear(Linear::new(features, classes, &parameters)?),
        input_means: &crate::model::inputs::means(&pipeline.inputs),
        hazards,
    };
    notes.set("bootstraps", parts.len());
    let model = real.assemble(&pipeline.job, stages, threshold, notes)?;
    crate::fit::integer::check_change(&model).map(|()| (model, risks))
}
