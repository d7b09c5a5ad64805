//! The two steps of expectation-maximisation. The caller alternates them.

use super::{
    COMPONENTS, ColumnRule, DIRECTED, INPUTS, Lanes, MAX_COMPONENTS, Mixture, TABLE, THRESHOLD,
    has_direction,
};
use crate::encode::Encoder;
use crate::error::{Result, accept, expect_size};
use crate::kernel::{GROUP, Kernel, Lists};
use crate::matrix::{Row, Rows};
use crate::slices::{cast_mut, front};

/// No mean is nearer to 0 or 1, so that its log-odds are finite.
const LEAST_MEAN: f32 = 1e-5;
/// The prior: each component counts this many extra rows, at the overall mean.
const PRIOR_ROWS: f32 = 2.0;
/// For a rare input, the prior has enough rows to expect this many ones, so that a single unusual
/// value cannot dominate.
const PRIOR_COUNT: f32 = 0.25;

/// What a mixture holds besides what it learns from the rows.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec<'a> {
    /// From 1 to [`MAX_COMPONENTS`].
    pub components: usize,
    /// One for each column.
    pub rules: &'a [ColumnRule],
    /// See [`Mixture::threshold`].
    pub threshold: f32,
}

impl<'a> Spec<'a> {
    /// A mixture to which no row is unfamiliar.
    pub fn new(components: usize, rules: &'a [ColumnRule]) -> Self {
        Self { components, rules, threshold: f32::NEG_INFINITY }
    }
}

impl<'a> Mixture<'a> {
    /// Builds in `storage` the mixture whose components have these `shares` of each encoded row.
    pub fn fit(
        kernel: Kernel,
        encoder: &Encoder<'_>,
        spec: &Spec<'_>,
        rows: &Rows<'_>,
        shares: &[Lanes],
        storage: &'a mut [u32],
    ) -> Result<Self> {
        let (all, needed) = (spec.components, Self::packed_len(encoder));
        accept((1..=MAX_COMPONENTS).contains(&all), "components", all as f32, "from 1 to 15")?;
        expect_size("inputs", encoder.inputs(), rows.width())?;
        expect_size("rows of shares", rows.len(), shares.len())?;
        expect_size("column rules", encoder.columns(), spec.rules.len())?;
        let words = front(storage, needed)?;
        words.fill(0);
        (words[COMPONENTS], words[INPUTS]) = (all as u32, encoder.inputs() as u32);
        words[THRESHOLD] = spec.threshold.to_bits();
        words[DIRECTED] =
            (0..encoder.columns()).any(|column| has_direction(encoder, column)).into();
        let (lanes, rules) = words.split_at_mut(TABLE + GROUP * encoder.inputs());
        let (bias, table) = cast_mut::<_, Lanes>(&mut lanes[GROUP..]).split_at_mut(1);

        let (counts, bias) = (add_rows(kernel, rows, shares, all, table), &mut bias[0]);
        for (bias, count) in bias.iter_mut().zip(&counts[..all]) {
            *bias = libm::logf((count / counts[all]).max(LEAST_MEAN));
        }
        for (index, (rule, words)) in spec.rules.iter().zip(rules.as_chunks_mut().0).enumerate() {
            *words = [rule.is_averaged.into(), rule.weight.to_bits()];
            for sums in &mut table[encoder.inputs_of(index)] {
                let mut zero = log_odds(sums, &counts[..=all]);
                *sums = zero.map(|log_odds| rule.weight * log_odds);
                kernel.softplus(&mut zero);
                let lanes = bias.iter_mut().zip(&zero[..=all]);
                lanes.for_each(|(bias, zero)| *bias -= rule.weight * zero);
            }
        }
        let mixture = Self(words);
        mixture.check(encoder).map(|()| mixture)
    }

    /// Sets each encoded row's `shares` to its components' probabilities, and gives its
    /// `familiarity`: the number that [`Mixture::threshold`] is compared with.
    pub fn assign(
        &self,
        kernel: Kernel,
        rows: &Rows<'_>,
        shares: &mut [Lanes],
        familiarity: &mut [f32],
    ) -> Result<()> {
        let table = self.table();
        expect_size("inputs", table.len(), rows.width())?;
        expect_size("rows of shares", rows.len(), shares.len())?;
        expect_size("familiarities", rows.len(), familiarity.len())?;
        for (position, (shares, familiarity)) in shares.iter_mut().zip(familiarity).enumerate() {
            *shares = *self.bias();
            for_each_list(rows, position, |list| {
                kernel.list_product(list, table.as_flattened(), GROUP, None, shares)
            });
            *familiarity = self.familiarity(shares);
            shares[self.components()..].fill(f32::MIN);
        }
        kernel.softmax_rows(shares.as_flattened_mut(), GROUP);
        shares.iter_mut().for_each(|shares| shares[self.components()..].fill(0.0));
        Ok(())
    }
}

/// Calls `visit` with the non-zeros of a row: all at once if it is sparse, and otherwise one at a time.
fn for_each_list(rows: &Rows<'_>, position: usize, mut visit: impl FnMut(Lists<'_>)) {
    let mut of = |indices: &[u32], values: &[f32]| {
        visit(Lists { starts: &[0, values.len() as u32], indices, values })
    };
    match rows.row(position) {
        Row::Sparse(indices, values) => of(indices, values),
        _ => rows.for_each_nonzero(position, |input, value| of(&[input as u32], &[value])),
    }
}

/// Adds each lane's share of each input to `sums`, and returns its count of rows. Lane `all` has
/// the whole of every row.
fn add_rows(
    kernel: Kernel,
    rows: &Rows<'_>,
    shares: &[Lanes],
    all: usize,
    sums: &mut [Lanes],
) -> Lanes {
    let mut counts = [0.0; GROUP];
    for (position, mut shares) in shares.iter().copied().enumerate() {
        shares[all] = 1.0;
        counts.iter_mut().zip(shares).for_each(|(count, share)| *count += share);
        for_each_list(rows, position, |list| {
            kernel.scatter_product(list, &shares, GROUP, sums.as_flattened_mut())
        });
    }
    counts
}

/// The log-odds of one input's mean in each lane. The last of `counts` is that of all rows.
fn log_odds(sums: &Lanes, counts: &[f32]) -> Lanes {
    let within = |mean: f32| mean.clamp(LEAST_MEAN, 1.0 - LEAST_MEAN);
    let overall = within(sums[counts.len() - 1] / counts[counts.len() - 1]);
    let prior = PRIOR_ROWS.max(PRIOR_COUNT / overall.min(1.0 - overall));
    let mut log_odds = [0.0; GROUP];
    for ((log_odds, sum), count) in log_odds.iter_mut().zip(sums).zip(counts) {
        let mean = within((sum + prior * overall) / (count + prior));
        *log_odds = libm::logf(mean / (1.0 - mean));
    }
    log_odds
}
