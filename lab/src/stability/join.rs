//! Joining the bootstraps' models into one whose log-odds are the mean of theirs.

use nrbm_core::lasso::Linear;
use nrbm_core::rbm::Rbm;
use nrbm_core::{Classifier, Representation};

use super::average::{Score, mean_row};
use super::member::Candidate;
use crate::base::Result;
use crate::fit::decision::Stages;
use crate::model::{Model, Notes};

/// Each part is a representation, if any, and a lasso on it. RBMs may differ, and the hidden units
/// that are used go side by side. Anything else must be the same in every part.
pub(super) fn join(
    pipeline: &Candidate<'_>,
    parts: &[(Option<Representation<'_>>, &Score)],
    threshold: f32,
    notes: &mut Notes,
) -> Result<Model> {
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
    let parameters = Score { weights, intercept }.parameters(study.positive);
    let stages = Stages {
        encoder: *pipeline.encoded.fitted.encoder(),
        representation,
        classifier: Classifier::Linear(Linear::new(features, 2, &parameters)?),
        input_means: &crate::model::inputs::means(&pipeline.inputs),
    };
    notes.set("bootstraps", parts.len());
    study.labellings[0].assemble(&pipeline.job, stages, threshold, notes)
}
