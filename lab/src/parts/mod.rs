//! What a model's hidden units have learned: which are in use, and the inputs that each one joins.

#[cfg(feature = "analysis")]
mod bootstraps;
#[cfg(feature = "analysis")]
mod fitness;
#[cfg(feature = "analysis")]
mod pictures;
#[cfg(feature = "analysis")]
mod presence;
#[cfg(feature = "analysis")]
mod rebuilding;

#[cfg(feature = "analysis")]
pub(crate) use bootstraps::LIKENESS;
#[cfg(feature = "analysis")]
pub use {
    fitness::{Fitness, Topics},
    pictures::Picture,
    presence::Presence,
};

use serde::Serialize;

use crate::base::{Error, ImageShape, Result, input};
use crate::metrics::mean;
use crate::model::Model;
use crate::model::parameters::table;

/// The thresholds on a unit's mean absolute weight that Nguyen et al. average their count over.
const PAPER_THRESHOLDS: [f64; 6] = [0.01, 0.02, 0.03, 0.04, 0.05, 0.06];
/// A unit is dead when its weights are shorter than this share of a typical unit's.
const LIVE_SHARE: f64 = 0.15;
/// Narrower rows without names are not taken for pictures, even if their width is a square.
const SMALLEST_SIDE: usize = 8;

/// One hidden unit, or factor.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Unit {
    /// Its position among the model's features, from 0.
    pub index: usize,
    /// Whether it is in use by the scale-free rule: see [`Usage::used`].
    pub live: bool,
    /// The Euclidean length of its weights.
    pub strength: f64,
    /// The mean of its absolute weights, which the paper's rule looks at.
    pub mean_weight: f64,
    /// Hoyer's sparseness: 0 if all weights are of one size, 1 if only one is not zero.
    pub sparseness: Option<f64>,
}

/// How much of a model is in use.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Usage {
    /// The units offered.
    pub hidden: usize,
    /// The units whose strength is above 15% of the typical strength, which is the mean weighted
    /// by strength. It depends on neither the width of the rows nor the scale of the weights.
    pub used: usize,
    /// The units whose mean absolute weight is above a threshold, averaged over 0.01 to 0.06.
    pub used_by_paper_rule: f64,
    /// The mean Hoyer sparseness of the live units.
    pub sparseness: Option<f64>,
}

/// The weights between a model's inputs and its hidden units or factors.
#[derive(Debug)]
pub struct Parts<'a> {
    model: &'a Model,
    /// One row for each unit, in the model's order.
    weights: Vec<f32>,
    inputs: usize,
    units: Vec<Unit>,
}

impl<'a> Parts<'a> {
    /// Reads the parts of any model but a plain lasso.
    pub fn of(model: &'a Model) -> Result<Self> {
        let (inputs, hidden) = (model.pipeline().encoder().inputs(), model.pipeline().features());
        let layer = model.pipeline().hidden_layer();
        let layer = layer.ok_or_else(|| {
            input!("a plain lasso has no hidden units; use [:explain] or [:export]")
        })?;
        let weights = table(hidden, inputs, |unit, input| layer.weight(input, unit));
        let mut units: Vec<Unit> = weights.chunks_exact(inputs).enumerate().map(measure).collect();
        let total = |power| units.iter().map(|unit| unit.strength.powi(power)).sum::<f64>();
        let typical = total(2) / total(1).max(f64::MIN_POSITIVE);
        units.iter_mut().for_each(|unit| unit.live = unit.strength > LIVE_SHARE * typical);
        units.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        Ok(Self { model, weights, inputs, units })
    }

    pub(crate) fn model(&self) -> &'a Model {
        self.model
    }

    /// Every unit, strongest first.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// The units in use, strongest first.
    pub fn live(&self) -> &[Unit] {
        &self.units[..self.units.partition_point(|unit| unit.live)]
    }

    /// A unit's weight on each input.
    ///
    /// # Panics
    /// If the unit belongs to a larger model.
    pub fn weights(&self, unit: &Unit) -> &[f32] {
        &self.weights[unit.index * self.inputs..][..self.inputs]
    }

    /// At most `most` of a unit's inputs, with their weights: the largest first, and none of zero.
    /// Those of a classification RBM go by magnitude, since either sign is evidence.
    pub fn top(&self, unit: &Unit, most: usize) -> Vec<(usize, f32)> {
        let signed = self.model.pipeline().representation().is_none();
        let size = |weight: f32| if signed { weight.abs() } else { weight };
        let weights = self.weights(unit).iter().copied().enumerate();
        let mut top: Vec<(usize, f32)> = weights.filter(|input| size(input.1) > 0.0).collect();
        top.sort_by(|a, b| size(b.1).total_cmp(&size(a.1)));
        top.truncate(most);
        top
    }

    /// Counts the units in use.
    pub fn usage(&self) -> Usage {
        let above = |&tau: &f64| self.units.iter().filter(|unit| unit.mean_weight > tau).count();
        let counted: usize = PAPER_THRESHOLDS.iter().map(above).sum();
        Usage {
            hidden: self.units.len(),
            used: self.live().len(),
            used_by_paper_rule: counted as f64 / PAPER_THRESHOLDS.len() as f64,
            sparseness: mean(self.live().iter().filter_map(|unit| unit.sparseness)),
        }
    }
}

/// The size of a model's pictures: the one `given`, the one that it was trained on, or a square if
/// its inputs are nameless pixels or fractions that would fill one.
pub fn image_shape(model: &Model, given: Option<ImageShape>) -> Result<Option<ImageShape>> {
    use nrbm_core::encode::Scaling;
    let encoder = model.pipeline().encoder();
    let (inputs, side) = (encoder.inputs(), encoder.inputs().isqrt());
    if let Some(ImageShape { width, height }) = given
        && width.checked_mul(height) != Some(inputs)
    {
        return Err(Error::usage(format!(
            "the model has {inputs} inputs, which do not make a {width}x{height} picture"
        )));
    }
    let like_pixels = match encoder.scaling() {
        Some(Scaling::Pixels) => true,
        Some(Scaling::Unit | Scaling::Range) => !encoder.has_names(),
        _ => false,
    };
    let square = like_pixels
        && side >= SMALLEST_SIDE
        && side * side == inputs
        && inputs == encoder.columns();
    let known = encoder.image().or(square.then_some((side, side)));
    Ok(given.or(known.map(|(width, height)| ImageShape { width, height })))
}

fn measure((index, weights): (usize, &[f32])) -> Unit {
    let sizes = || weights.iter().map(|&weight| f64::from(weight).abs());
    let (sum, strength) =
        (sizes().sum::<f64>(), sizes().map(|size| size * size).sum::<f64>().sqrt());
    let root = (weights.len() as f64).sqrt();
    Unit {
        index,
        live: false,
        strength,
        mean_weight: sum / weights.len() as f64,
        sparseness: (strength > 0.0 && weights.len() > 1)
            .then(|| ((root - sum / strength) / (root - 1.0)).clamp(0.0, 1.0)),
    }
}
