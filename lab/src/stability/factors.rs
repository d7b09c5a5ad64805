//! From the bootstraps' weights to tested lists of factors and groups.

use super::adjusted::Adjusted;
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
/// So many of the strongest columns are tested, or as many as are listed.
const MOST_TESTED: usize = 80;
/// An interval whose ends differ by more than this factor says only that other columns hide this one.
const WIDEST_INTERVAL: f64 = 1e4;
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
    let tested = Vec::from_iter(
        ranking.top(MOST_TESTED.max(study.top)).iter().map(|&column| column as usize),
    );
    let adjusted = Adjusted::new(pipeline, &weights, &tested)?;
    let p_value = p_values(pipeline, members, (&adjusted, &tested), trusted);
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
        // The bootstraps show how the model's own ratio varies. The penalty pulls that toward 1, so
        // the interval also takes in that of the ratio without one.
        let interval = (has_odds && draws.len() >= INTERVAL_BOOTSTRAPS).then(|| {
            let mut ratios: Vec<f64> = draws.iter().map(|each| contrast.odds_ratio(each)).collect();
            ratios.sort_unstable_by(f64::total_cmp);
            let term = tested.iter().position(|&column| column == index)?;
            let powers = adjusted.interval(&adjusted.coefficient(term, |_| true)?)?;
            let [one, other] = powers.map(|power| libm::pow(contrast.odds_ratio(&weights), power));
            let [low, high] = [0.025, 0.975].map(|share| quantile(&ratios, share));
            Some([low.min(one).min(other), high.max(one).max(other)])
                .filter(|ends| ends[1] < WIDEST_INTERVAL * ends[0])
        });
        let factor = Factor {
            name: column.name.clone(),
            column: column_name(encoded.fitted.encoder(), column.source),
            direction: Direction::of(effects[index].into()),
            effect: effects[index],
            weight: column.span(&paper),
            slope: column.span(&slope),
            odds_ratio: has_odds.then(|| contrast.odds_ratio(&weights)),
            odds_ratio_interval: interval.flatten(),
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

/// Tests each column against the shuffles, by its effect in the model and by what it adds to the
/// other columns. The `trusted` ones are tested by the second alone.
fn p_values(
    pipeline: &Candidate<'_>,
    members: &[&Member],
    (adjusted, tested): (&Adjusted, &[usize]),
    trusted: &[u32],
) -> Vec<f64> {
    let encoded = pipeline.encoded;
    let effects = |labelling: usize| -> Vec<f64> {
        let weights = mean_row(members.iter().map(|member| &member.weights[labelling]));
        encoded.columns.effects(&weights).into_iter().map(f64::from).collect()
    };
    let chance = Chance::new((1..pipeline.study.labellings.len()).map(effects));
    let test = |term: usize, is_used: &dyn Fn(usize) -> bool| {
        let own = adjusted.coefficient(term, is_used).map_or(0.0, |own| adjusted.correlation(&own));
        encoded.chance_correlation.p_value(own)
    };
    let beside_all = Vec::from_iter((0..tested.len()).map(|term| test(term, &|_| true)));
    let (mut p_values, effects) = (vec![1.0; encoded.columns.all.len()], effects(0));
    for (term, &column) in tested.iter().enumerate() {
        // Several measures of one thing each add little to the rest, and would hide each other. So
        // a column need not be adjusted for an alike one, unless that stands out beside all the others.
        let is_used = |other: usize| beside_all[other] <= LEVEL || !adjusted.are_alike(term, other);
        let of_effect =
            if trusted.contains(&(column as u32)) { 0.0 } else { chance.p_value(effects[column]) };
        p_values[column] = test(term, &is_used).min(beside_all[term]).max(of_effect);
    }
    p_values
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
