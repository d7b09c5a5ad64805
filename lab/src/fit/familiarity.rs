//! Choosing how unlike the mixture a row must be to be flagged, from rows that it never saw.

use nrbm_core::encode::Encoder;
use nrbm_core::mixture::{Lanes, Mixture};
use nrbm_core::{Kernel, Rows};

use crate::base::{LEAST_PATIENTS, Random, Result};
use crate::model::inputs::columns;

/// The share of new rows from the same source that are unfamiliar.
const UNFAMILIAR: f32 = 0.01;
/// The threshold is drawn from the least familiar of the held-out rows: this share, or this many.
const TAIL: (f32, usize) = (0.04, 10);
/// The most rows of one fold that are scrambled.
const SCRAMBLED_ROWS: usize = 400;
/// Real rows must be more familiar than scrambled ones by so many standard errors.
const LEAST_GAP: f64 = 2.0;

/// How familiar some rows are to a mixture that was not fitted to them.
pub(super) struct HeldOut {
    /// Each row's familiarity and patient.
    real: Vec<(f32, usize)>,
    /// The familiarity of rows that take each column from a different one of those.
    scrambled: Vec<f32>,
}

impl HeldOut {
    pub(super) fn judge(
        kernel: Kernel,
        encoder: &Encoder<'_>,
        mixture: &Mixture<'_>,
        rows: Rows<'_>,
        patients: impl Iterator<Item = usize>,
    ) -> Result<Self> {
        let judge = |rows: &Rows<'_>| {
            let (mut shares, mut found) =
                (vec![Lanes::default(); rows.len()], vec![0.0; rows.len()]);
            mixture.assign(kernel, rows, &mut shares, &mut found).map(|()| found)
        };
        let (starts, indices, values) = scramble(encoder, rows.slice(0..SCRAMBLED_ROWS));
        Ok(Self {
            real: judge(&rows)?.into_iter().zip(patients).collect(),
            scrambled: judge(&Rows::sparse(&starts, &indices, &values, rows.width())?)?,
        })
    }
}

/// The same values as sparse rows, with each column moved down by a random number of rows.
fn scramble(encoder: &Encoder<'_>, rows: Rows<'_>) -> (Vec<usize>, Vec<u32>, Vec<f32>) {
    let mut random = Random::new(0, 0);
    let shifts: Vec<usize> = columns(encoder)
        .flat_map(|column| {
            std::iter::repeat_n(random.below(rows.len().max(1)), column.inputs().len())
        })
        .collect();
    let mut moved = vec![Vec::new(); rows.len()];
    for position in 0..rows.len() {
        rows.for_each_nonzero(position, |input, value| {
            moved[(position + shifts[input]) % rows.len()].push((input as u32, value));
        });
    }
    let mut starts = vec![0];
    for row in &mut moved {
        row.sort_unstable_by_key(|&(input, _)| input);
        starts.push(starts[starts.len() - 1] + row.len());
    }
    let (indices, values) = moved.into_iter().flatten().unzip();
    (starts, indices, values)
}

/// The familiarity below which the wanted share of new rows lies. Few rows are that low, so an
/// exponential tail is fitted to more of them: it is steadier, and is no one patient's value.
///
/// If the columns show no sign of going together, a flag could only be noise, and there is none.
pub(super) fn threshold<'a>(folds: impl Iterator<Item = &'a HeldOut> + Clone) -> f32 {
    let mut real: Vec<(f32, usize)> = folds.clone().flat_map(|fold| &fold.real).copied().collect();
    let [mean, noise] = mean_and_its_variance(real.iter().map(|&(found, _)| found));
    let [other_mean, other_noise] =
        mean_and_its_variance(folds.flat_map(|fold| &fold.scrambled).copied());
    let go_together = mean - other_mean > LEAST_GAP * (noise + other_noise).sqrt();

    real.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut patients = std::collections::HashSet::new();
    let enough = real.iter().position(|&(_, patient)| {
        patients.insert(patient);
        patients.len() == LEAST_PATIENTS
    });
    let usual = TAIL.1.max((TAIL.0 * real.len() as f32) as usize);
    let length = enough.filter(|_| go_together).map_or(usize::MAX, |at| usual.max(at + 1));
    let Some(&(edge, _)) = real.get(length) else { return f32::NEG_INFINITY };
    let depth = real[..length].iter().map(|(low, _)| edge - low).sum::<f32>() / length as f32;
    let share = (length + 1) as f32 / (real.len() + 1) as f32;
    edge - depth * libm::logf(share / UNFAMILIAR)
}

fn mean_and_its_variance(values: impl Iterator<Item = f32>) -> [f64; 2] {
    let values: Vec<f64> = values.map(f64::from).collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    [mean, squares / (count * count)]
}
