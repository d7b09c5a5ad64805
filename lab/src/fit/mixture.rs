//! Fitting the model of a table's inputs that every classifier keeps, for blanks and unfamiliar rows.

use nrbm_core::Rows;
use nrbm_core::encode::{Column, ColumnKind, Encoder};
use nrbm_core::mixture::{ColumnRule, Lanes, MAX_COMPONENTS, Mixture, Spec};

use super::Job;
use super::familiarity::{self, HeldOut};
use crate::base::{LEAST_PATIENTS, Random, Result};
use crate::model::blanks::is_rarely_blank;
use crate::model::inputs::columns;
use crate::model::{Binding, Source};

/// There are at least so many patients for each component.
const PATIENTS_EACH: usize = 12;
const ROUNDS: usize = 12;
/// The sample has at most so many rows, and about so many non-zero inputs, unless that leaves
/// fewer than the least rows.
const SAMPLE_ROWS: [usize; 2] = [300, 4500];
const SAMPLE_VALUES: f32 = 400_000.0;
/// One patient in so many is held out at a time, to see how familiar new rows are.
const FOLDS: usize = 3;
/// With so many rows, the first fold's mixture is good enough to keep, and the others are skipped.
const AMPLE_ROWS: usize = 2400;
/// The random stream of the sample.
const STREAM: u64 = u64::from_be_bytes(*b"mixtures");

/// The mixture of a job's labelled rows, in `storage`. `means` is each input's over all `rows`
/// training rows. A matrix or a text has none, nor have too few patients.
pub(super) fn fit<'a>(
    job: &Job<'_>,
    encoder: &Encoder<'_>,
    (means, rows): (&[f32], usize),
    storage: &'a mut Vec<u32>,
) -> Result<Option<Mixture<'a>>> {
    let most = job.recipe.components.unwrap_or(MAX_COMPONENTS);
    if most == 0 || !crate::model::blanks::can_be_blank(encoder) {
        return Ok(None);
    }
    let mut random = Random::new(job.seed(), STREAM);
    let (sample, patients) = sample(job, means, &mut random)?;
    let count = patients.last().map_or(0, |last| last + 1);
    if count < LEAST_PATIENTS {
        return Ok(None);
    }
    let inputs = Binding::new(encoder, &Source::of(job.data), job.data)?.encode(&sample)?;
    let rule = |column: Column<'_>| ColumnRule {
        weight: weight(&column),
        is_averaged: is_rarely_blank(&column, means, rows),
    };
    let rules: Vec<ColumnRule> = columns(encoder).map(rule).collect();
    let components = (count / PATIENTS_EACH).clamp(1, most);
    let (rows, rules, patients) = (inputs.rows()?, &rules, &patients);
    let learner = Learner { job, encoder, rules, components, rows, patients };

    let all: Vec<u32> = (0..sample.len() as u32).collect();
    let fold = |fold: usize| -> (Vec<u32>, Vec<u32>) {
        all.iter().partition(|&&position| patients[position as usize] % FOLDS != fold)
    };
    let is_ample = sample.len() >= AMPLE_ROWS && count >= AMPLE_ROWS / 10;
    let mut splits: Vec<_> = match components {
        1 => Vec::new(),
        _ => (0..if is_ample { 1 } else { FOLDS }).map(fold).collect(),
    };
    if !is_ample || splits.is_empty() {
        splits.push((all.clone(), Vec::new()));
    }
    let fits = job.runtime.map(&splits, |(train, test), _| learner.run(train, test))?;
    let (kept, (train, _)) = (&fits[fits.len() - 1], &splits[splits.len() - 1]);
    let mut spec = Spec::new(kept.components, rules);
    if kept.components > 1 {
        spec.threshold = familiarity::threshold(fits.iter().map(|fit| &fit.held_out));
    }
    storage.resize(Mixture::packed_len(encoder), 0);
    let (kernel, rows) = (job.runtime.kernel(), learner.rows.select(train)?);
    Ok(Some(Mixture::fit(kernel, encoder, &spec, &rows, &kept.shares, storage)?))
}

/// Random labelled rows, each patient's together, and the number from 0 of each one's patient.
fn sample(job: &Job<'_>, means: &[f32], random: &mut Random) -> Result<(Vec<u32>, Vec<usize>)> {
    let mut rows = job.data.representative(&job.data.classes()?.labelled(job.rows).0);
    let affordable = (SAMPLE_VALUES / means.iter().sum::<f32>()) as usize;
    let count = affordable.clamp(SAMPLE_ROWS[0], SAMPLE_ROWS[1]).min(rows.len());
    for at in 0..count {
        let drawn = at + random.below(rows.len() - at);
        rows.swap(at, drawn);
    }
    let mut numbers = std::collections::HashMap::new();
    let mut number = |row: u32| {
        let (next, group) = (numbers.len(), job.data.inseparable().map(|all| all[row as usize]));
        *numbers.entry(group.unwrap_or(row)).or_insert(next)
    };
    let mut numbered: Vec<_> = rows[..count].iter().map(|&row| (row, number(row))).collect();
    numbered.sort_by_key(|&(_, patient)| patient);
    Ok(numbered.into_iter().unzip())
}

/// How much each of a column's inputs counts. A number's ramps carry much the same information, and
/// a category's inputs imply each other, so each counts for less than one.
fn weight(column: &Column<'_>) -> f32 {
    match column.kind() {
        ColumnKind::Ramps | ColumnKind::Curve => 1.0 / (column.inputs().len().max(1) as f32).sqrt(),
        _ => 0.5,
    }
}

struct Learner<'a> {
    job: &'a Job<'a>,
    encoder: &'a Encoder<'a>,
    rules: &'a [ColumnRule],
    components: usize,
    rows: Rows<'a>,
    patients: &'a [usize],
}

/// The components' shares of the rows that they were fitted to.
struct Learned {
    components: usize,
    shares: Vec<Lanes>,
    held_out: HeldOut,
}

impl Learner<'_> {
    /// Expectation-maximisation on the rows at `train`, from one row for each component.
    fn run(&self, train: &[u32], test: &[u32]) -> Result<Learned> {
        let (kernel, rows) = (self.job.runtime.kernel(), self.rows.select(train)?);
        let mut storage = vec![0; Mixture::packed_len(self.encoder)];
        let mut spec = Spec::new(self.components, self.rules);
        let (mut shares, mut familiarity) =
            (vec![Lanes::default(); train.len()], vec![0.0; train.len()]);
        for component in 0..self.components {
            shares[component * train.len() / self.components][component] = 1.0;
        }
        for round in 1.. {
            let mixture = Mixture::fit(kernel, self.encoder, &spec, &rows, &shares, &mut storage)?;
            mixture.assign(kernel, &rows, &mut shares, &mut familiarity)?;
            if round < ROUNDS {
                continue;
            }
            let kept = self.drop_small(train, spec.components, &mut shares);
            if std::mem::replace(&mut spec.components, kept) == kept {
                break;
            }
        }
        let mixture = Mixture::fit(kernel, self.encoder, &spec, &rows, &shares, &mut storage)?;
        let patients = test.iter().map(|&position| self.patients[position as usize]);
        let held_out =
            HeldOut::judge(kernel, self.encoder, &mixture, self.rows.select(test)?, patients)?;
        Ok(Learned { components: spec.components, shares, held_out })
    }

    /// Removes the components that hold too few patients, and returns how many are left. A patient
    /// counts once, by the largest share of their rows. A lone component holds everyone.
    fn drop_small(&self, train: &[u32], components: usize, shares: &mut [Lanes]) -> usize {
        let (mut support, mut rest) = (Lanes::default(), &*shares);
        for own in train.chunk_by(|&a, &b| self.patients[a as usize] == self.patients[b as usize]) {
            let own = rest.split_off(..own.len()).unwrap_or_default();
            for (lane, support) in support[..components].iter_mut().enumerate() {
                *support += own.iter().fold(0.0, |most, shares| shares[lane].max(most));
            }
        }
        let kept: Vec<usize> =
            (0..components).filter(|&lane| support[lane] >= LEAST_PATIENTS as f32).collect();
        if kept.len() < components {
            for shares in shares {
                *shares = std::array::from_fn(|at| kept.get(at).map_or(0.0, |&lane| shares[lane]));
            }
        }
        kept.len().max(1)
    }
}
