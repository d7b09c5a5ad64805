//! Fitting a lasso, one pass over the training set at a time.

use super::columns::{Columns, Extent};
use super::newton::{Class, Newton};
use super::{Linear, Settings, Sign, weight_rows};
use crate::compute::Compute;
use crate::error::{Error, Result, expect_size};
use crate::kernel::Kernel;
use crate::layer::{check_parameters, history, padded};
use crate::matrix::Rows;
use crate::targets::Targets;
use crate::workspace::Arena;

/// Newton steps on the working set between passes over every input, for two classes. With more
/// classes each takes one step, because updating the others changes its problem.
const NEWTON_STEPS: usize = 8;

/// How near a lasso was to its minimum when a step began.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Whether the violation was within the tolerance, so that the step changed nothing.
    pub converged: bool,
    /// The steepest descent left along any one parameter, per standard deviation of its input.
    pub violation: f32,
}

/// Trains a lasso in the caller's memory, which also holds a copy of the training set.
pub struct Trainer<'w> {
    settings: Settings,
    /// The beta of the last step, for choosing the working set when beta changes.
    last_beta: f32,
    newton: Newton<'w>,
    /// Laid out as `parameters`, in the scale of the stored columns.
    weights: &'w mut [f64],
    /// For each row of weights, every training row's score.
    scores: &'w mut [f64],
    /// With more than two classes: for each class and row, `ln(sum(exp(score)))` over the others. A
    /// score less this is the log-odds against them, which makes each class a two-class problem.
    others: &'w mut [f64],
    /// The same, over the classes that this step has already updated.
    earlier: &'w mut [f64],
    counts: &'w mut [f64],
    parameters: &'w mut [f32],
    history: &'w mut [u32],
}

impl<'w> Trainer<'w> {
    /// The bytes of workspace that a trainer needs for these rows, at any alignment.
    pub fn workspace_size(settings: &Settings, rows: &Rows<'_>) -> Result<usize> {
        settings.check()?;
        let extent = Extent::of(rows)?;
        Arena::measure(|arena| Trainer::carve(arena, settings, extent))
    }

    /// Copies the rows, whose values may be of any size, and starts from zero weights.
    pub fn new(
        settings: &Settings,
        rows: Rows<'_>,
        targets: Targets<'_>,
        workspace: &'w mut [u8],
    ) -> Result<Self> {
        settings.check()?;
        let extent = Extent::of(&rows)?;
        let mut trainer = Arena::carve(workspace, |arena| Self::carve(arena, settings, extent))?;
        trainer.newton.load(&rows);
        if settings.ridge == 0.0 {
            trainer.newton.drop_duplicates();
        }
        trainer.restart(&rows, targets)?;
        Ok(trainer)
    }

    /// Starts again from zero weights with other targets, which saves copying the rows again. `rows`
    /// must be those that it was made with. Beta and the signs stay as they are.
    pub fn restart(&mut self, rows: &Rows<'_>, targets: Targets<'_>) -> Result<()> {
        self.set_targets(rows, targets)?;
        // Intercepts start at the classes' log counts. An empty class counts 0.5, to stay finite.
        let (inputs, is_pair) = (self.inputs(), self.settings.classes == 2);
        let log_count = |class: usize| {
            libm::log(if self.counts[class] > 0.0 { self.counts[class] } else { 0.5 })
        };
        self.weights.fill(0.0);
        for (class, row) in self.weights.chunks_exact_mut(inputs + 1).enumerate() {
            row[inputs] = if is_pair { log_count(1) - log_count(0) } else { log_count(class) };
        }
        self.last_beta = self.settings.beta;
        self.settings.record(self.history);
        history::set_long(self.history, history::STEPS, 0);
        self.start()
    }

    /// As [`Trainer::restart`], but goes on from the weights so far. With each row weighted by the
    /// times that it was drawn, this fits a bootstrap in a few steps.
    pub fn set_targets(&mut self, rows: &Rows<'_>, targets: Targets<'_>) -> Result<()> {
        expect_size("rows", self.newton.columns.rows, rows.len())?;
        self.newton.targets.load(targets, rows, self.settings.classes)?;
        self.newton.targets.count(self.counts);
        Ok(())
    }

    /// Keeps each input's weight in the log-odds of class 1 to a sign, after every step. A weight
    /// that breaks its sign now becomes zero. There must be two classes.
    pub fn set_signs(&mut self, signs: &[Sign]) -> Result<()> {
        expect_size("classes, for weights with signs", 2, self.settings.classes)?;
        expect_size("signs", self.inputs(), signs.len())?;
        for ((side, weight), sign) in
            self.newton.sides.iter_mut().zip(&mut *self.weights).zip(signs)
        {
            *side = sign.side();
            if *weight * f64::from(*side) < 0.0 {
                *weight = 0.0;
            }
        }
        self.start()
    }

    /// Starts from a model's weights, on the same rows or others. The minimum is the same from
    /// any start, to within the tolerance.
    pub fn resume(
        settings: &Settings,
        model: &Linear<'_>,
        rows: Rows<'_>,
        targets: Targets<'_>,
        workspace: &'w mut [u8],
    ) -> Result<Self> {
        expect_size("inputs", model.inputs, rows.width())?;
        expect_size("classes", model.classes, settings.classes)?;
        let mut trainer = Self::new(settings, rows, targets, workspace)?;
        let (columns, inputs) = (&trainer.newton.columns, model.inputs);
        let saved = model.parameters.chunks_exact(inputs + 1);
        for (row, saved) in trainer.weights.chunks_exact_mut(inputs + 1).zip(saved) {
            row[inputs] = f64::from(saved[inputs]);
            for input in 0..inputs {
                let weight = f64::from(saved[input]) / columns.scales[input];
                row[inputs] += f64::from(saved[input]) * columns.offsets[input];
                if columns.spreads[input] > 0.0 {
                    row[input] = weight;
                } else {
                    row[inputs] += weight * columns.means[input];
                }
            }
        }
        history::set_long(trainer.history, history::STEPS, model.steps());
        trainer.start()?;
        Ok(trainer)
    }

    fn carve(arena: &mut Arena<'w>, settings: &Settings, extent: Extent) -> Self {
        let (lines, height) = (weight_rows(settings.classes), padded(extent.rows));
        let shared = usize::from(lines > 1);
        Self {
            settings: *settings,
            last_beta: settings.beta,
            newton: Newton::carve(arena, extent, lines == 1),
            weights: arena.zeros(&[lines, extent.inputs + 1]),
            scores: arena.take(&[lines, height]),
            others: arena.take(&[shared, lines, height]),
            earlier: arena.take(&[shared, height]),
            counts: arena.zeros(&[settings.classes]),
            parameters: arena.take(&[lines, extent.inputs + 1]),
            history: arena.zeros(&[history::HEADER]),
        }
    }

    /// Works out the scores and the model from the weights.
    fn start(&mut self) -> Result<()> {
        let (columns, inputs) = (&self.newton.columns, self.inputs());
        let scores = self.scores.chunks_exact_mut(columns.height);
        for (row, scores) in self.weights.chunks_exact(inputs + 1).zip(scores) {
            scores.fill(row[inputs]);
            for input in (0..inputs).filter(|&input| row[input] != 0.0) {
                columns.add(Kernel::PORTABLE, input, row[input], scores);
            }
        }
        self.publish()
    }

    fn inputs(&self) -> usize {
        self.newton.columns.scales.len()
    }

    /// The model so far.
    pub fn model(&self) -> Linear<'_> {
        Linear {
            inputs: self.inputs(),
            classes: self.settings.classes,
            parameters: self.parameters,
            history: self.history,
        }
    }

    /// Of two classes, each training row's log-odds under the model so far.
    pub fn scores(&self) -> &[f64] {
        &self.scores[..self.newton.columns.rows]
    }

    /// The least beta at which every weight is zero, where a path of betas starts.
    pub fn largest_beta(&mut self, compute: &Compute<'_>) -> f32 {
        let rows = self.newton.columns.rows as f64;
        let betas =
            self.counts.iter().zip(0..).map(|(&count, class)| {
                self.newton.largest_beta(compute.kernel, class, count / rows)
            });
        (betas.fold(0.0, f64::max) as f32).next_up().min(f32::MAX)
    }

    /// Changes beta and keeps the weights. Along a falling path, each fit then takes few steps.
    pub fn set_beta(&mut self, beta: f32) -> Result<()> {
        let settings = Settings { beta, ..self.settings };
        settings.check()?;
        settings.record(self.history);
        self.settings = settings;
        Ok(())
    }

    /// Checks every input, then improves the weights of those that matter. Call it until it has
    /// converged. It runs on the caller's thread, and only `compute`'s kernel is used.
    pub fn step(&mut self, compute: &Compute<'_>) -> Result<Progress> {
        let (kernel, settings, inputs) = (compute.kernel, self.settings, self.inputs());
        let (beta, height) = (f64::from(settings.beta), self.newton.columns.height);
        // glmnet's strong rule: a slope seldom changes faster than beta does, so only inputs whose
        // slope exceeds `2 beta - last_beta` are likely to gain a weight.
        let entry = beta.min(2.0 * beta - f64::from(self.last_beta));
        self.last_beta = settings.beta;
        self.sum_later_classes();
        let (several, mut worst) = (settings.classes > 2, 0.0f64);
        let lines =
            self.weights.chunks_exact_mut(inputs + 1).zip(self.scores.chunks_exact_mut(height));
        for (line, (row, margins)) in lines.enumerate() {
            let others = &mut self.others[line * height..][..self.earlier.len()];
            for ((other, &earlier), margin) in
                others.iter_mut().zip(self.earlier.iter()).zip(margins.iter_mut())
            {
                *other = log_sum(*other, earlier);
                *margin -= *other;
            }
            let (weights, intercept) = row.split_at_mut(inputs);
            let label = if several { line as u32 } else { 1 };
            let mut class = Class { label, weights, intercept: &mut intercept[0], margins };
            let violation = self.newton.screen(kernel, &settings, &class, entry);
            if violation > f64::from(settings.tolerance) {
                let steps = if several { 1 } else { NEWTON_STEPS };
                self.newton.descend(kernel, &settings, &mut class, violation, steps);
            }
            worst = worst.max(violation);
            for ((&other, earlier), score) in
                others.iter().zip(self.earlier.iter_mut()).zip(class.margins)
            {
                *score += other;
                *earlier = log_sum(*earlier, *score);
            }
        }
        let steps = history::steps(self.history).saturating_add(1);
        history::set_long(self.history, history::STEPS, steps);
        self.publish()?;
        Ok(Progress { converged: worst <= f64::from(settings.tolerance), violation: worst as f32 })
    }

    /// Sets each class's part of `others` to the sum over the classes after it, and empties
    /// `earlier`.
    fn sum_later_classes(&mut self) {
        let height = self.earlier.len();
        self.earlier.fill(f64::NEG_INFINITY);
        for at in (0..self.others.len()).rev() {
            self.others[at] = match self.others.get(at + height) {
                Some(&later) => log_sum(later, self.scores[at + height]),
                None => f64::NEG_INFINITY,
            };
        }
    }

    /// Rounds the weights into the model. Intercepts of several classes are made to sum to zero.
    fn publish(&mut self) -> Result<()> {
        let (inputs, Columns { scales, offsets, .. }) = (self.inputs(), &self.newton.columns);
        let rows = self.weights.chunks_exact(inputs + 1);
        let intercept = |row: &[f64]| {
            let terms = row.iter().zip(scales.iter()).zip(offsets.iter());
            terms.fold(row[inputs], |sum, ((weight, scale), offset)| sum - weight * scale * offset)
        };
        let common = match self.settings.classes {
            2 => 0.0,
            classes => rows.clone().map(intercept).sum::<f64>() / classes as f64,
        };
        for (out, row) in self.parameters.chunks_exact_mut(inputs + 1).zip(rows) {
            for ((out, weight), scale) in out.iter_mut().zip(row).zip(scales.iter()) {
                *out = (weight * scale) as f32;
            }
            out[inputs] = (intercept(row) - common) as f32;
        }
        check_parameters(self.parameters).map_err(|_| Error::Diverged)
    }
}

/// `ln(exp(a) + exp(b))`, where at most one is minus infinity.
fn log_sum(a: f64, b: f64) -> f64 {
    a.max(b) + libm::log1p(libm::exp(-(a - b).abs()))
}
