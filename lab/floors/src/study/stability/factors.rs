//! From the bootstraps' weights to indices of stability, and tested lists of factors and groups.

use super::average::mean_row;
use super::control::Chance;
use super::groups::Cluster;
use super::member::Member;
use super::ranking::{Ranking, frequencies, top_sets};
use super::study::Study;
use super::{BySize, Direction, Factor, Group, LEVEL, ModelStability};
use crate::measure::metrics::{consistency, jaccard, mean, nogueira};
use crate::model::Model;
use crate::study::evaluation::ModelResult;

const MOST_GROUPS: usize = 10;

/// `clusters` are those of the pipeline trained on all the training rows.
pub(super) fn summarise(
    study: &Study<'_>,
    members: &[Member],
    clusters: &[Cluster],
    model: Model,
    measures: ModelResult,
) -> ModelStability {
    let (inputs, largest) = (study.inputs.width(), study.sizes.last().copied().unwrap_or(0));
    let rank = |labelling: usize| {
        members.iter().map(|member| Ranking::new(&member.weights[labelling], largest)).collect()
    };
    let rankings: Vec<Vec<Ranking>> = (0..study.labellings.len()).map(rank).collect();
    let curves = |index: &dyn Fn(&[Vec<u32>]) -> Option<f64>| -> (BySize, BySize) {
        let at = |&size: &usize| {
            let shuffled =
                rankings[1..].iter().map(|each| index(&top_sets(each, size)).unwrap_or(0.0));
            ((size, index(&top_sets(&rankings[0], size))), (size, mean(shuffled)))
        };
        study.sizes.iter().map(at).unzip()
    };
    let (consistency, shuffled_consistency) = curves(&|sets| consistency(sets, inputs));
    let (jaccard, shuffled_jaccard) = curves(&jaccard);
    let (nogueira, shuffled_nogueira) = curves(&|sets| nogueira(sets, inputs));
    let (selected, shuffled_selected) =
        curves(&|sets| mean(sets.iter().map(|set| set.len() as f64)));

    let (names, factors) = (model.input_names(), factors(study, members, &rankings, &model));
    let group = |cluster: &Cluster| {
        let direction = Direction::of(cluster.effect);
        let matches =
            |other: &Cluster| other.is_like(cluster) && Direction::of(other.effect) == direction;
        let found = members.iter().filter(|member| member.clusters.iter().any(matches)).count();
        let standing = factors.iter().filter(|(input, factor)| {
            factor.stands_out && factor.direction == direction && cluster.inputs.contains(input)
        });
        Group {
            members: cluster.inputs.iter().map(|&input| names[input].clone()).collect(),
            direction,
            strength: cluster.effect.abs() as f32,
            frequency: found as f64 / members.len() as f64,
            standing_out: standing.map(|(_, factor)| factor.name.clone()).collect(),
        }
    };
    ModelStability {
        measures,
        consistency,
        jaccard,
        nogueira,
        shuffled_consistency,
        shuffled_jaccard,
        shuffled_nogueira,
        selected,
        shuffled_selected,
        groups: clusters.iter().take(MOST_GROUPS).map(group).collect(),
        factors: factors.into_iter().map(|(_, factor)| factor).collect(),
        model,
    }
}

/// Each listed input, with its number.
fn factors(
    study: &Study<'_>,
    members: &[Member],
    rankings: &[Vec<Ranking>],
    model: &Model,
) -> Vec<(usize, Factor)> {
    let inputs = study.inputs.width();
    let weights =
        |labelling: usize| mean_row(members.iter().map(|member| &member.weights[labelling]));
    // A weight on a rare input moves few predictions, so effects are per standard deviation.
    let effects = |labelling: usize| -> Vec<f64> {
        weights(labelling)
            .iter()
            .zip(&study.moments.spreads)
            .map(|(&w, spread)| f64::from(w) * spread)
            .collect()
    };
    let (real, chance) = (effects(0), Chance::new((1..rankings.len()).map(effects)));
    // Real effects leak through shared units into unrelated inputs, by more than any shuffle gives
    // them. Asking for a correlation of the input's own as well keeps those out.
    let p_value = |input: usize| {
        let (effect, own) = (real[input], study.correlations[input]);
        if effect * own > 0.0 {
            chance.p_value(effect).max(study.chance_correlation.p_value(own))
        } else {
            1.0
        }
    };

    let (paper, slope) =
        (mean_row(members.iter().map(|x| &x.paper)), mean_row(members.iter().map(|x| &x.slope)));
    let frequency = frequencies(&rankings[0], study.top, inputs);
    let shuffled = frequencies(rankings[1..].iter().flatten(), study.top, inputs);
    let (names, columns, encoder) =
        (model.input_names(), model.column_names(), model.pipeline().encoder());
    let owns = |column: &usize, input| {
        encoder.column(*column).is_some_and(|x| x.inputs().contains(&input))
    };
    let (weights, mut listed) = (weights(0), Vec::new());
    let ranking = Ranking::new(&weights, inputs);
    let top = ranking.top(study.top).len();
    for (place, input) in ranking.top(inputs).iter().map(|&input| input as usize).enumerate() {
        let p_value = p_value(input);
        if place < top || p_value <= LEVEL {
            let column = (0..columns.len()).find(|column| owns(column, input)).unwrap_or(0);
            let factor = Factor {
                name: names[input].clone(),
                column: columns[column].clone(),
                direction: Direction::of(weights[input].into()),
                weight: paper[input],
                slope: slope[input],
                frequency: frequency[input],
                shuffled_frequency: shuffled[input],
                p_value,
                stands_out: p_value <= LEVEL,
            };
            listed.push((input, factor));
        }
    }
    listed
}
