//! Hierarchical alternating least squares (Cichocki and Phan, 2009), with extrapolation after
//! Ang and Gillis (2019).

use super::data::{Data, Extent, Lines};
use super::side::{Scratch, Side};
use super::{EMPTY_FACTOR, Nmf, Settings};
use crate::compute::Compute;
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Kernel, PANEL};
use crate::layer::{Shape, check_parameters, history, padded};
use crate::matrix::Rows;
use crate::rng::Key;
use crate::workspace::Arena;

/// Each factor starts as the sum of this many random rows, and noise up to `INITIAL_NOISE`.
const INITIAL_ROWS: usize = 4;
const INITIAL_NOISE: f32 = 0.01;
/// The rows' factors start at zero, so their first fit takes more sweeps.
const FIRST_SWEEPS: usize = 4;
/// The side with fewer lines is cheap to sweep, so it gets up to this many sweeps in a step.
const MOST_SWEEPS: usize = 3;
/// The share of each move that is added to it: at first, and at most.
const FIRST_MOMENTUM: f32 = 0.5;
const MOST_MOMENTUM: f32 = 0.9;
/// What the momentum is multiplied by when the error falls, and when it rises.
const GROWTH: f32 = 1.05;
const SHRINKAGE: f32 = 0.6;
/// Training has converged after this many steps in a row that barely change the error.
const STEADY_STEPS: usize = 3;
/// Changes of the error below this share of the data's squared length are rounding.
const ROUNDING: f64 = 1e-6;

/// Where a step left a factorisation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Whether the error has stopped changing, to within the tolerance.
    pub converged: bool,
    /// The mean over the training rows of `|x - h W^T|^2`. It can rise a little in a single step.
    pub error: f32,
}

/// Trains a factorisation in the caller's memory, which also holds a copy of the training set.
pub struct Trainer<'w> {
    settings: Settings,
    data: Data<'w>,
    rows: Side<'w>,
    weights: Side<'w>,
    scratch: Scratch<'w>,
    /// The summed squared error after the last step, and whether that step lowered it.
    error: Option<f64>,
    falling: bool,
    momentum: f32,
    steady_steps: usize,
    /// What each factor's weights are multiplied by in the model.
    scales: &'w mut [f32],
    parameters: &'w mut [f32],
    history: &'w mut [u32],
}

impl<'w> Trainer<'w> {
    /// The bytes of workspace that a trainer needs for these rows, at any alignment and for any
    /// number of threads.
    pub fn workspace_size(settings: &Settings, rows: &Rows<'_>) -> Result<usize> {
        let extent = checked(settings, rows)?;
        Arena::measure(|arena| Trainer::carve(arena, settings, extent))
    }

    /// Copies the rows, whose values are in [0, 1], and starts from a few of them at random.
    pub fn new(settings: &Settings, rows: Rows<'_>, workspace: &'w mut [u8]) -> Result<Self> {
        let mut trainer = Self::loaded(settings, &rows, workspace)?;
        let mut random = Key::new(settings.seed).at(0).stream();
        for factor in 0..settings.factors {
            for input in 0..rows.width() {
                *trainer.weights.value(input, factor) = INITIAL_NOISE * random.uniform();
            }
            for _ in 0..INITIAL_ROWS {
                let row = (f64::from(random.uniform()) * rows.len() as f64) as usize;
                rows.for_each_nonzero(row, |input, value| {
                    *trainer.weights.value(input, factor) += value;
                });
            }
        }
        trainer.start()
    }

    /// Starts from a model's weights, on the same rows or others. A model keeps nothing about its
    /// rows, so their factors are fitted afresh: the result is close to that of an unbroken run,
    /// but not the same bit for bit.
    pub fn resume(
        settings: &Settings,
        model: &Nmf<'_>,
        rows: Rows<'_>,
        workspace: &'w mut [u8],
    ) -> Result<Self> {
        expect_size("inputs", model.inputs(), rows.width())?;
        expect_size("factors", model.factors(), settings.factors)?;
        let mut trainer = Self::loaded(settings, &rows, workspace)?;
        for input in 0..model.inputs() {
            for factor in 0..model.factors() {
                *trainer.weights.value(input, factor) = model.weight(input, factor);
            }
        }
        history::set_long(trainer.history, history::STEPS, model.steps());
        trainer.start()
    }

    fn loaded(settings: &Settings, rows: &Rows<'_>, workspace: &'w mut [u8]) -> Result<Self> {
        let extent = checked(settings, rows)?;
        let mut trainer = Arena::carve(workspace, |arena| Self::carve(arena, settings, extent))?;
        trainer.data.load(rows);
        settings.record(trainer.history);
        Ok(trainer)
    }

    fn start(mut self) -> Result<Self> {
        self.weights.publish(&Compute::new(Kernel::detect()), &mut self.scratch);
        self.publish()?;
        Ok(self)
    }

    fn carve(arena: &mut Arena<'w>, settings: &Settings, extent: Extent) -> Self {
        let units = settings.factors;
        Self {
            settings: *settings,
            data: Data::carve(arena, extent),
            rows: Side::carve(arena, Lines::Rows, Shape { inputs: extent.rows, units }),
            weights: Side::carve(arena, Lines::Inputs, Shape { inputs: extent.inputs, units }),
            scratch: Scratch::carve(arena, extent.rows.max(extent.inputs), units),
            error: None,
            falling: false,
            momentum: FIRST_MOMENTUM,
            steady_steps: 0,
            scales: arena.zeros(&[padded(units)]),
            parameters: arena.take(&[extent.inputs + units, padded(units)]),
            history: arena.zeros(&[history::HEADER]),
        }
    }

    /// The model so far. Each factor's weights have length 1, so that a row's factors are on the
    /// scale of its inputs, and a penalty or a distance treats them all alike.
    pub fn model(&self) -> Nmf<'_> {
        Nmf { shape: self.weights.shape, parameters: self.parameters, history: self.history }
    }

    /// How much of a factor a training row has, on the scale of [`Trainer::model`].
    ///
    /// # Panics
    /// If either is out of range.
    pub fn activity(&self, row: usize, factor: usize) -> f32 {
        let (value, scale) =
            (self.rows.panels[self.rows.shape.position(row, factor)], self.scales[factor]);
        if scale > 0.0 { value / scale } else { 0.0 }
    }

    /// Improves every row's factors, and then the weights. Call it until it has converged.
    pub fn step(&mut self, compute: &Compute<'_>) -> Result<Progress> {
        let (rows, inputs) = (self.rows.shape.inputs, self.weights.shape.inputs);
        let momentum = if self.falling { self.momentum } else { 0.0 };
        let sweeps = |lines: usize, others: usize| (others / lines).clamp(1, MOST_SWEEPS);
        let effort = (self.error.map_or(FIRST_SWEEPS, |_| sweeps(rows, inputs)), momentum);
        self.rows.improve(compute, &self.data, &self.weights, effort, &mut self.scratch);
        let effort = (sweeps(inputs, rows), momentum);
        self.weights.improve(compute, &self.data, &self.rows, effort, &mut self.scratch);

        let pairs = self.rows.couplings.iter().zip(self.weights.couplings.iter());
        let approximation: f64 = pairs.map(|(&a, &b)| f64::from(a) * f64::from(b)).sum();
        let error = self.data.energy - 2.0 * self.weights.fit() + approximation;
        if !error.is_finite() {
            return Err(Error::Diverged);
        }
        let before = self.error.replace(error).unwrap_or(f64::INFINITY);
        self.falling = error < before;
        self.momentum =
            (self.momentum * if self.falling { GROWTH } else { SHRINKAGE }).min(MOST_MOMENTUM);
        let slack = f64::from(self.settings.tolerance) * error.abs() + ROUNDING * self.data.energy;
        self.steady_steps = if (before - error).abs() <= slack { self.steady_steps + 1 } else { 0 };

        let steps = history::steps(self.history).saturating_add(1);
        history::set_long(self.history, history::STEPS, steps);
        self.publish()?;
        let error = (error.max(0.0) / rows as f64) as f32;
        Ok(Progress { converged: self.steady_steps >= STEADY_STEPS, error })
    }

    fn publish(&mut self) -> Result<()> {
        let (shape, stride) = (self.weights.shape, self.scales.len());
        for (factor, scale) in self.scales[..shape.units].iter_mut().enumerate() {
            let square = -self.weights.couplings[factor * stride + factor];
            *scale = if square > EMPTY_FACTOR { 1.0 / libm::sqrtf(square) } else { 0.0 };
        }
        let (weights, gram) = self.parameters.split_at_mut(shape.weight_count());
        weights.copy_from_slice(self.weights.panels);
        for (panel, scales) in
            weights.chunks_mut(PANEL * shape.inputs).zip(self.scales.chunks(PANEL))
        {
            for row in panel.chunks_exact_mut(scales.len()) {
                row.iter_mut().zip(scales).for_each(|(weight, scale)| *weight *= scale);
            }
        }
        let rows = gram.chunks_exact_mut(stride).zip(self.weights.couplings.chunks_exact(stride));
        for ((out, couplings), own) in rows.zip(self.scales.iter()) {
            for ((out, coupling), scale) in out.iter_mut().zip(couplings).zip(self.scales.iter()) {
                *out = coupling.abs() * (own * scale);
            }
        }
        check_parameters(self.parameters).map_err(|_| Error::Diverged)
    }
}

fn checked(settings: &Settings, rows: &Rows<'_>) -> Result<Extent> {
    settings.check()?;
    Nmf::packed_len(rows.width(), settings.factors)?;
    Extent::of(rows)
}
