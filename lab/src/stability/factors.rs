//! From the bootstraps' weights to tested lists of factors and groups.

use super::average::mean_row;
use super::contrast::contrasts;
use super::control::Chance;
use super::groups::Cluster;
use super::member::{Candidate, Member};
use super::options::INTERVAL_BOOTSTRAPS;
use super::ranking::{Ranking, frequencies};
use super::{Direction, Factor, Group};
use crate::base::Result;
use crate::metrics::quantile;
use crate::model::{ClassifierKind, column_name};

/// A factor stands out when its p-value, which allows for all the inputs tested, is at most this.
const LEVEL: f64 = 0.05;
const MOST_GROUPS: usize = 10;
const MOST_MEMBERS: usize = 12;

/// Each listed column, with its number.
pub(super) fn factors(pipeline: &Candidate<'_>, members: &[&Member]) -> Result<Vec<(u32, Factor)>> {
    let (Candidate { study, encoded, .. }, kind) = (pipeline, pipeline.kind());
    let (columns, count) = (&encoded.columns, encoded.columns.all.len());
    // Every bootstrap with the real labels. Only a net has more than the control has.
    let draws: Vec<&Vec<f32>> = match kind.is_net() {
        true => {
            members.iter().flat_map(|member| &member.scores).map(|score| &score.weights).collect()
        }
        false => members.iter().map(|member| &member.weights[0]).collect(),
    };
    let weights = mean_row(draws.iter().copied());
    let effects = columns.effects(&weights);
    let ranking = Ranking::new(&effects, count);
    // A ridge spreads a strong signal over all the columns that carry it. Each can then have less
    // effect than the one column that a shuffle favours by chance. So a net's top columns are not
    // tested by the size of their effect.
    let trusted = if kind.is_net() { ranking.top(study.top) } else { &[] };
    let p_value = p_values(pipeline, members, &weights, trusted);
    let (top, mut listed) = (ranking.top(study.top).len(), Vec::new());
    for (place, &column) in ranking.top(count).iter().enumerate() {
        listed
            .extend((place < top || p_value[column as usize] <= LEVEL).then_some(column as usize));
    }

    let rankings: Vec<Ranking> =
        draws.iter().map(|weights| Ranking::new(&columns.effects(weights), study.top)).collect();
    let frequency = frequencies(&rankings, study.top, count);
    let shuffled =
        frequencies(members.iter().flat_map(|member| &member.columns[1..]), study.top, count);
    let [paper, slope] = match kind.is_net() {
        true => [weights.clone(), weights.clone()],
        false => {
            [mean_row(members.iter().map(|x| &x.paper)), mean_row(members.iter().map(|x| &x.slope))]
        }
    };
    let has_odds = kind.is_linear() && !kind.has(ClassifierKind::Univariate);
    let factor = |(&index, contrast): (&usize, super::contrast::Contrast)| {
        let column = &columns.all[index];
        let interval = (has_odds && draws.len() >= INTERVAL_BOOTSTRAPS).then(|| {
            let mut ratios: Vec<f64> = draws.iter().map(|each| contrast.odds_ratio(each)).collect();
            ratios.sort_unstable_by(f64::total_cmp);
            [0.025, 0.975].map(|share| quantile(&ratios, share))
        });
        let factor = Factor {
            name: column.name.clone(),
            column: column_name(encoded.fitted.encoder(), column.source),
            direction: Direction::of(effects[index].into()),
            effect: effects[index],
            weight: column.span(&paper),
            slope: column.span(&slope),
            odds_ratio: has_odds.then(|| contrast.odds_ratio(&weights)),
            odds_ratio_interval: interval,
            contrast: contrast.words,
            contrast_values: contrast.values,
            frequency: frequency[index],
            shuffled_frequency: shuffled[index],
            p_value: p_value[index],
            stands_out: p_value[index] <= LEVEL,
        };
        (index as u32, factor)
    };
    Ok(listed.iter().zip(contrasts(encoded, &listed)?).map(factor).collect())
}

/// Tests each column against the shuffles. `weights` are those that the list reports. The
/// `trusted` columns are tested by their correlation alone.
fn p_values(
    pipeline: &Candidate<'_>,
    members: &[&Member],
    weights: &[f32],
    trusted: &[u32],
) -> Vec<f64> {
    let encoded = pipeline.encoded;
    let effects = |labelling: usize| -> Vec<f64> {
        let weights = mean_row(members.iter().map(|member| &member.weights[labelling]));
        encoded.columns.effects(&weights).into_iter().map(f64::from).collect()
    };
    let chance = Chance::new((1..pipeline.study.labellings.len()).map(effects));
    // A hidden unit passes some of a real effect on to unrelated inputs that share it, which no
    // shuffle imitates. So a column must also be correlated with the label itself, in the same
    // direction.
    let own = |input: usize| encoded.correlations[input] * f64::from(weights[input].signum());
    let p_value = |((column, effect), index): ((&super::columns::Column, f64), u32)| {
        let used = column.inputs.clone().filter(|&input| weights[input] != 0.0);
        let of_correlation = encoded.chance_correlation.p_value(used.map(own).fold(0.0, f64::max));
        if trusted.contains(&index) {
            of_correlation
        } else {
            of_correlation.max(chance.p_value(effect))
        }
    };
    encoded.columns.all.iter().zip(effects(0)).zip(0..).map(p_value).collect()
}

/// The groups in use, and the names in those that are not. `clusters` are those of the pipeline
/// trained on all the training rows.
pub(super) fn groups(
    pipeline: &Candidate<'_>,
    members: &[&Member],
    clusters: &[Cluster],
    factors: &[(u32, Factor)],
) -> (Vec<Group>, Vec<Vec<String>>) {
    let names = |cluster: &Cluster| -> Vec<String> {
        let shown = cluster.columns.iter().take(MOST_MEMBERS);
        shown.map(|&column| pipeline.encoded.columns.all[column as usize].name.clone()).collect()
    };
    let group = |cluster: &Cluster| {
        let direction = Direction::of(cluster.effect);
        let matches =
            |other: &Cluster| other.effect * cluster.effect > 0.0 && other.is_like(cluster);
        let found = members.iter().filter(|member| member.clusters.iter().any(matches)).count();
        let standing = factors.iter().filter(|(column, factor)| {
            factor.stands_out && factor.direction == direction && cluster.columns.contains(column)
        });
        Group {
            members: names(cluster),
            size: cluster.columns.len(),
            direction,
            strength: cluster.effect.abs() as f32,
            frequency: found as f64 / members.len() as f64,
            standing_out: standing.map(|(_, factor)| factor.name.clone()).collect(),
        }
    };
    let (used, unused) =
        clusters.split_at(clusters.partition_point(|cluster| cluster.effect != 0.0));
    let unused = unused.iter().take(MOST_GROUPS).map(names).collect();
    (used.iter().take(MOST_GROUPS).map(group).collect(), unused)
}
