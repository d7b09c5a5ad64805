//! Starting an NRBM from an NMF. From random weights its units settle on mixtures of parts. From an
//! NMF's parts it keeps them, and improves them.

use nrbm_core::encode::{Encoder, Scaling};
use nrbm_core::nmf::{Settings, Trainer};
use nrbm_core::rbm::Rbm;
use nrbm_core::{Compute, Rows};

use super::merging::Factors;
use super::{Job, Preset, Start};
use crate::base::{Random, Result, Storage, memory};
use crate::metrics::moments::Moments;
use crate::model::ModelKind;

/// The NMF sees at most so many rows, or fewer that hold about so many values.
const ROWS: [usize; 2] = [1000, 5000];
const VALUES: usize = 1 << 20;
/// It leaves out an input that is set in under one row in so many.
const RAREST: usize = 500;
/// An input is divided by its SD, or by the SD that it would have if so many rows set it.
const FEW_ROWS: f64 = 20.0;
/// It has half as many factors again as there are units, and so many more. The spare ones stop at so many.
const SPARE: [usize; 2] = [8, 24];
/// It need not converge, since training goes on from it.
const MOST_STEPS: usize = 40;
const TOLERANCE: f32 = 1e-3;
/// A factor with less variance than so many inputs have is no part.
const LEAST_VARIANCE: f64 = 1.3;
/// A unit's largest weight at the start, unless its input would then have more than this SD.
const TOP_WEIGHT: f32 = 3.0;
const MOST_SD: f32 = 6.0;
/// Units that get no part start below this, as all do at random.
const SMALL_WEIGHT: f64 = 0.01;
/// Pictures with shades start at random if there are more units than this. That is quicker, and as good.
const MOST_FOR_PICTURES: usize = 32;
/// So does any model with more than this.
const MOST_UNITS: usize = 256;
/// An input's mean is kept this far from 0 and 1.
const MARGIN: f32 = 1e-3;

/// The weights that units begin with.
pub(crate) struct Parts {
    /// One row for each input.
    weights: Vec<f32>,
    hidden: usize,
    /// The units that got a part. The rest were more than the rows have use for.
    pub(super) started: usize,
}

/// The positions of the rows that a start is made from, out of so many with so many values each.
pub(super) fn sample(rows: usize, values: usize) -> Vec<u32> {
    let mut positions = Vec::from_iter(0..rows as u32);
    Random::new(0, 0).shuffle(&mut positions);
    positions.truncate((VALUES / values.max(1)).clamp(ROWS[0], ROWS[1]));
    positions.sort_unstable();
    positions
}

/// Whether rows are pictures with shades of grey. An NMF's parts of those are less local than an NRBM's.
pub(super) fn is_shaded_picture(encoder: &Encoder<'_>, rows: &Rows<'_>) -> bool {
    let mut has_shades = false;
    (0..rows.len().min(16))
        .for_each(|row| rows.for_each_nonzero(row, |_, value| has_shades |= value < 1.0));
    has_shades && (encoder.image().is_some() || encoder.scaling() == Some(Scaling::Pixels))
}

/// Whether a job's so many `hidden` units start from an NMF of rows like these.
pub(super) fn is_wanted(
    job: Job<'_>,
    encoder: &Encoder<'_>,
    rows: &Rows<'_>,
    hidden: usize,
) -> bool {
    let most = if is_shaded_picture(encoder, rows) { MOST_FOR_PICTURES } else { MOST_UNITS };
    let usual =
        job.recipe.kind == ModelKind::Nrbm && job.recipe.preset == Preset::Auto && hidden <= most;
    job.recipe.start.map_or(usual, |start| start == Start::Nmf)
}

/// The inputs that the NMF sees, and what each is multiplied by.
struct Weighting {
    inputs: Vec<usize>,
    factors: Vec<f32>,
    /// The factor of an input whose SD is 1.
    unit: f32,
}

impl Weighting {
    fn new(rows: &Rows<'_>) -> Self {
        let (moments, mut counts) = (Moments::of(rows), vec![0; rows.width()]);
        (0..rows.len()).for_each(|row| rows.for_each_nonzero(row, |input, _| counts[input] += 1));
        let is_used =
            |&input: &usize| moments.spreads[input] > 0.0 && counts[input] * RAREST >= rows.len();
        let inputs = Vec::from_iter((0..rows.width()).filter(is_used));
        let usual = inputs.iter().map(|&input| moments.means[input]).sum::<f64>()
            * rows.len() as f64
            / inputs.iter().map(|&input| counts[input]).sum::<usize>() as f64;
        let floor = usual * (FEW_ROWS / rows.len() as f64).min(0.01).sqrt();
        let spreads =
            Vec::from_iter(inputs.iter().map(|&input| moments.spreads[input].max(floor) as f32));
        // The NMF takes values up to 1.
        let unit = spreads.iter().copied().fold(1.0, f32::min);
        Self { factors: spreads.iter().map(|spread| unit / spread).collect(), inputs, unit }
    }

    fn apply(&self, rows: &Rows<'_>) -> Storage {
        let mut places = vec![None; rows.width()];
        self.inputs.iter().zip(0..).for_each(|(&input, place)| places[input] = Some(place));
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in 0..rows.len() {
            rows.for_each_nonzero(row, |input, value| {
                indices.extend(places[input]);
                values.extend(places[input].map(|place: u32| value * self.factors[place as usize]));
            });
            starts.push(values.len());
        }
        Storage::Sparse { starts, indices, values }
    }
}

impl Parts {
    /// Finds them in a sample of the rows. There are none if that would take more than `room` bytes.
    /// They depend on the `draw`, and not on the job's seed.
    pub(super) fn find(
        job: Job<'_>,
        rows: &Rows<'_>,
        [hidden, room]: [usize; 2],
        draw: u64,
    ) -> Result<Option<Self>> {
        let weighting = Weighting::new(rows);
        let width = weighting.inputs.len();
        if width < 2 {
            return Ok(None);
        }
        let weighted = weighting.apply(rows);
        let seen = weighted.view(width)?;
        let spare = (hidden / 2 + SPARE[0]).min(SPARE[1]);
        let mut settings = Settings::new(
            (hidden + spare).min(width.min(rows.len()).div_ceil(2).max(hidden.min(width))),
        );
        (settings.seed, settings.tolerance) = (draw, TOLERANCE);
        let size = Trainer::workspace_size(&settings, &seen)?;
        if size + weighted.bytes() + 8 * hidden * rows.width() > room {
            return Ok(None);
        }
        let mut workspace = memory::workspace(size)?;
        let mut trainer = Trainer::new(&settings, seen, &mut workspace)?;
        // Another dense product would give other bits.
        let compute = Compute {
            gemm: None,
            ..job.runtime.compute_for(rows.len() * width * settings.factors)
        };
        for _ in 0..MOST_STEPS {
            job.observer.go_on()?;
            if trainer.step(&compute)?.converged {
                break;
            }
        }
        let mut factors = factors_of(&trainer, rows.len());
        while let Some((_, pair)) = factors.cheapest().filter(|_| factors.parts.len() > hidden) {
            factors.merge(pair);
        }
        // Unrelated inputs give a factor a variance of 1, or by chance up to this edge (Marchenko and
        // Pastur). Nonnegative weights get only about halfway there.
        let edge = (1.0 + (width as f64 / rows.len() as f64).sqrt()).powi(2);
        let chance =
            f64::midpoint(1.0, edge).max(LEAST_VARIANCE) * f64::from(weighting.unit).powi(2);
        let mut parts = factors.parts.clone();
        while let Some((_, pair)) = factors.cheapest().filter(|cheapest| cheapest.0 < chance) {
            factors.merge(pair);
        }
        // With far more units than parts, the rest would be pieces and noise.
        if 2 * factors.parts.len() <= hidden {
            parts = factors.parts;
        }
        Ok(Some(Self::of(&parts, &weighting, rows, [hidden, draw as usize])))
    }

    fn of(
        parts: &[Vec<f32>],
        weighting: &Weighting,
        rows: &Rows<'_>,
        [hidden, draw]: [usize; 2],
    ) -> Self {
        let (mut weights, mut random) =
            (vec![0.0; rows.width() * hidden], Random::new(draw as u64, 1));
        for row in weights.chunks_exact_mut(hidden) {
            row[parts.len()..].fill_with(|| (SMALL_WEIGHT * random.uniform()) as f32);
        }
        for (unit, part) in parts.iter().enumerate() {
            let own =
                || part.iter().zip(&weighting.factors).map(|(weight, factor)| weight / factor);
            let scale = TOP_WEIGHT / own().fold(f32::MIN_POSITIVE, f32::max);
            own()
                .zip(&weighting.inputs)
                .for_each(|(weight, input)| weights[input * hidden + unit] = weight * scale);
        }
        let mut sums = vec![0.0; rows.len() * hidden];
        for (row, sums) in sums.chunks_exact_mut(hidden).enumerate() {
            rows.for_each_nonzero(row, |input, value| {
                sums.iter_mut()
                    .zip(&weights[input * hidden..])
                    .for_each(|(sum, weight)| *sum += value * weight)
            });
        }
        if let Ok(sums) = Rows::dense(&sums, hidden) {
            let scales = Vec::from_iter(
                Moments::of(&sums)
                    .spreads
                    .into_iter()
                    .map(|spread| (MOST_SD / spread as f32).min(1.0)),
            );
            weights
                .iter_mut()
                .zip(scales.iter().cycle())
                .for_each(|(weight, scale)| *weight *= scale);
        }
        Self { weights, hidden, started: parts.len() }
    }

    /// Packs them as a machine. An average row gives each unit the input `hidden_bias`, and the units'
    /// activities on some `rows` give each input its mean.
    pub(super) fn machine<'a>(
        self,
        job: Job<'_>,
        rows: Rows<'_>,
        (means, hidden_bias): (&[f32], f32),
        storage: &'a mut Vec<f32>,
    ) -> Result<Rbm<'a>> {
        let Self { weights, hidden, .. } = self;
        let mut hidden_biases = vec![hidden_bias; hidden];
        for (row, mean) in weights.chunks_exact(hidden).zip(means) {
            hidden_biases.iter_mut().zip(row).for_each(|(bias, weight)| *bias -= mean * weight);
        }
        storage.resize(Rbm::packed_len(means.len(), hidden)?, 0.0);
        let mut activities = vec![0.0; rows.len() * hidden];
        let mut workspace = memory::workspace(Rbm::transform_workspace_size(&rows)?)?;
        Rbm::pack(&weights, means, &hidden_biases, storage)?.transform(
            &Compute::new(job.runtime.kernel()),
            rows,
            &mut workspace,
            &mut activities,
        )?;
        let activities = crate::model::inputs::means(&Rows::dense(&activities, hidden)?);
        let visible_bias = |(row, mean): (&[f32], &f32)| {
            let mean = mean.clamp(MARGIN, 1.0 - MARGIN);
            row.iter()
                .zip(&activities)
                .fold(libm::logf(mean / (1.0 - mean)), |bias, (weight, activity)| {
                    bias - weight * activity
                })
        };
        let visible_biases =
            Vec::from_iter(weights.chunks_exact(hidden).zip(means).map(visible_bias));
        Ok(Rbm::pack(&weights, &visible_biases, &hidden_biases, storage)?)
    }
}

fn factors_of(trainer: &Trainer<'_>, rows: usize) -> Factors {
    let (model, count) = (trainer.model(), trainer.model().factors());
    let (mut sums, mut covariances) = (vec![0.0; count], vec![vec![0.0; count]; count]);
    for row in 0..rows {
        let own = Vec::from_iter((0..count).map(|factor| f64::from(trainer.activity(row, factor))));
        for ((sum, products), &one) in
            sums.iter_mut().zip(&mut covariances).zip(&own).filter(|own| *own.1 > 0.0)
        {
            *sum += one;
            products.iter_mut().zip(&own).for_each(|(product, other)| *product += one * other);
        }
    }
    for (products, one) in covariances.iter_mut().zip(&sums) {
        products.iter_mut().zip(&sums).for_each(|(product, other)| {
            *product = (*product - one * other / rows as f64) / rows as f64
        });
    }
    let part = |factor| (0..model.inputs()).map(|input| model.weight(input, factor)).collect();
    let overlaps = model.gram().map(|row| row.iter().copied().map(f64::from).collect()).collect();
    Factors { parts: (0..count).map(part).collect(), overlaps, covariances }
}
