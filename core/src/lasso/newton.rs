//! Proximal Newton steps for one class against the rest.
//!
//! A step changes only the *working set*: the inputs with a non-zero weight, and those likeliest to
//! gain one. A *violation* is how far a weight is from optimal: see `Coordinate::violation`.

use super::Settings;
use super::columns::{Columns, Extent};
use super::quadratic::{Coordinate, Quadratic, allowed};
use crate::kernel::Kernel;
use crate::layer::padded;
use crate::matrix::Rows;
use crate::targets::TargetBuffer;
use crate::workspace::Arena;

/// The working set grows by this many inputs at a time, or by its own size if that is more.
const LEAST_GROWTH: usize = 64;
/// Each inner problem is solved until its violations have shrunk to this share.
const INNER_SHARE: f64 = 0.03;
/// The costly second derivatives are reused while each step shrinks the violations to the first
/// share. Those that are kept for all the inputs cost more, and have the second.
const STALE_SHARES: [f64; 2] = [0.2, 0.7];
/// A floor on each row's second derivative, so that a step stays finite when the classes separate.
const LEAST_CURVATURE: f64 = 1e-9;
/// The most times that the line search halves a step before it gives up.
const HALVINGS: usize = 40;
/// The line search accepts a rise of the objective by up to this share, which may be rounding.
const ROUNDING: f64 = 1e-13;

/// One class's parameters, in the scale of the stored columns.
pub(super) struct Class<'a> {
    pub(super) label: u32,
    pub(super) weights: &'a mut [f64],
    pub(super) intercept: &'a mut f64,
    /// Each row's log-odds of this class against all the others.
    pub(super) margins: &'a mut [f64],
}

pub(super) struct Newton<'w> {
    pub(super) columns: Columns<'w>,
    pub(super) targets: TargetBuffer<'w>,
    /// For each input, 1 or -1 if its weight must keep that sign, or else 0.
    pub(super) sides: &'w mut [f32],
    quadratic: Quadratic<'w>,
    /// The slope of the mean loss in each row's margin, their sum, and the mean loss.
    residuals: &'w mut [f64],
    residual: f64,
    loss: f64,
    /// The change of each row's margin in a full step.
    changes: &'w mut [f64],
    /// The slope of the loss along each centred column, and its priority for the working set.
    slopes: &'w mut [f64],
    priorities: &'w mut [f64],
    inputs: &'w mut [u32],
    set: &'w mut [Coordinate],
    size: usize,
}

impl<'w> Newton<'w> {
    pub(super) fn carve(arena: &mut Arena<'w>, extent: Extent, is_one_problem: bool) -> Self {
        Self {
            columns: Columns::carve(arena, extent),
            targets: TargetBuffer::carve(arena, extent.rows),
            sides: arena.zeros(&[extent.inputs]),
            quadratic: Quadratic::carve(arena, extent, is_one_problem),
            residuals: arena.zeros(&[padded(extent.rows)]),
            residual: 0.0,
            loss: 0.0,
            changes: arena.zeros(&[padded(extent.rows)]),
            slopes: arena.take(&[extent.inputs]),
            priorities: arena.take(&[extent.inputs]),
            inputs: arena.take(&[extent.inputs]),
            set: arena.take(&[extent.inputs]),
            size: 0,
        }
    }

    pub(super) fn load(&mut self, rows: &Rows<'_>) {
        self.columns.load(rows, self.changes);
    }

    pub(super) fn drop_duplicates(&mut self) {
        let prints = [&mut *self.slopes, &mut *self.priorities];
        self.columns.drop_duplicates(Kernel::PORTABLE, self.changes, prints, self.inputs);
    }

    /// The least beta at which a class with `share` of the rows needs no weight.
    pub(super) fn largest_beta(&mut self, kernel: Kernel, class: u32, share: f64) -> f64 {
        self.targets.constant_slopes(class, share, self.residuals);
        let columns = &self.columns;
        let usable = (0..self.slopes.len()).filter(|&input| columns.spreads[input] > 0.0);
        let steepness = |input| self.steepness(input, columns.dot(kernel, input, self.residuals));
        usable.map(steepness).fold(0.0, f64::max)
    }

    /// How fast the loss falls as a zero weight moves a way that it may, in the input's own scale.
    fn steepness(&self, input: usize, slope: f64) -> f64 {
        allowed(-slope, f64::from(self.sides[input])) / self.columns.scales[input]
    }

    /// Sets the residuals and loss for the margins plus `share` of the changes.
    fn evaluate(&mut self, kernel: Kernel, class: &Class<'_>, share: f64) {
        let (margins, changes) = (&*class.margins, &*self.changes);
        let log_odds = |row: usize| margins[row] + share * changes[row];
        (self.loss, self.residual) =
            self.targets.logistic_loss(kernel, class.label, log_odds, self.residuals);
    }

    fn slope(&self, kernel: Kernel, input: usize) -> f64 {
        self.columns.dot(kernel, input, self.residuals) - self.columns.means[input] * self.residual
    }

    fn coordinate(&self, settings: &Settings, input: usize, weight: f64) -> Coordinate {
        let scale = self.columns.scales[input];
        let ridge = f64::from(settings.ridge) * scale * scale;
        Coordinate {
            weight,
            slope: self.slopes[input] + ridge * weight,
            beta: f64::from(settings.beta) * scale,
            ridge,
            spread: self.columns.spreads[input],
            side: f64::from(self.sides[input]),
            ..Coordinate::default()
        }
    }

    /// Looks at every input, chooses the working set, and returns the largest violation. Besides
    /// the non-zero weights, the set takes the steepest inputs whose slope exceeds `entry`.
    pub(super) fn screen(
        &mut self,
        kernel: Kernel,
        settings: &Settings,
        class: &Class<'_>,
        entry: f64,
    ) -> f64 {
        self.evaluate(kernel, class, 0.0);
        let (mut worst, mut active, mut count) = (self.residual.abs(), 0, 0);
        for (input, &weight) in class.weights.iter().enumerate() {
            if self.columns.spreads[input] == 0.0 {
                continue;
            }
            self.slopes[input] = self.slope(kernel, input);
            if weight != 0.0 || self.steepness(input, self.slopes[input]) > entry {
                let violation = self.coordinate(settings, input, weight).violation();
                self.priorities[input] = if weight == 0.0 { violation } else { f64::INFINITY };
                self.inputs[count] = input as u32;
                (worst, count) = (worst.max(violation), count + 1);
                active += usize::from(weight != 0.0);
            }
        }
        self.size = count.min(active + active.max(LEAST_GROWTH));
        if self.size < count {
            self.inputs[..count].select_nth_unstable_by(self.size, |&a, &b| {
                self.priorities[b as usize].total_cmp(&self.priorities[a as usize]).then(a.cmp(&b))
            });
            self.inputs[..self.size].sort_unstable();
        }
        worst
    }

    /// Takes up to `steps` Newton steps within the set that [`Newton::screen`] chose, whose
    /// largest violation is `worst`.
    pub(super) fn descend(
        &mut self,
        kernel: Kernel,
        settings: &Settings,
        class: &mut Class<'_>,
        mut worst: f64,
        steps: usize,
    ) {
        let (size, tolerance, mut stale) = (self.size, f64::from(settings.tolerance), true);
        for place in 0..size {
            let input = self.inputs[place] as usize;
            self.set[place] = self.coordinate(settings, input, class.weights[input]);
        }
        for _ in 0..steps {
            if stale {
                self.targets.logistic_curvatures(
                    self.residuals,
                    LEAST_CURVATURE,
                    self.quadratic.curvatures,
                );
                let (inputs, set) = (&self.inputs[..size], &mut self.set[..size]);
                self.quadratic.build(kernel, &self.columns, inputs, set);
            }
            let (inputs, set) = (&self.inputs[..size], &mut self.set[..size]);
            for (member, &input) in set.iter_mut().zip(inputs) {
                member.slope +=
                    (self.columns.means[input as usize] - member.centre) * self.residual;
            }
            let goal = (INNER_SHARE * worst).max(0.25 * tolerance);
            self.quadratic.solve(kernel, &self.columns, inputs, set, goal);
            if !self.search_line(kernel, class) {
                self.quadratic.forget();
                return;
            }
            let before = core::mem::replace(&mut worst, self.residual.abs());
            for place in 0..size {
                let input = self.inputs[place] as usize;
                let (slope, member) = (self.slope(kernel, input), &mut self.set[place]);
                member.weight = class.weights[input];
                member.slope = slope + member.ridge * member.weight;
                worst = worst.max(member.violation());
            }
            if worst <= tolerance {
                return;
            }
            stale = worst > STALE_SHARES[usize::from(self.quadratic.is_kept(size))] * before;
            if stale {
                self.quadratic.forget();
            }
        }
    }

    /// Moves as far towards the set's weights as lowers the objective, and returns whether it moved.
    fn search_line(&mut self, kernel: Kernel, class: &mut Class<'_>) -> bool {
        let mut shift = -self.residual / self.quadratic.total;
        self.changes.fill(0.0);
        for (member, &input) in self.set.iter().zip(&self.inputs[..self.size]) {
            let change = member.weight - class.weights[input as usize];
            if change != 0.0 {
                self.columns.add(kernel, input as usize, change, self.changes);
                shift -= change * member.centre;
            }
        }
        self.changes.iter_mut().for_each(|change| *change += shift);
        let (before, mut share) = (self.loss + self.penalty(class, 0.0), 1.0);
        for _ in 0..HALVINGS {
            self.evaluate(kernel, class, share);
            if self.loss + self.penalty(class, share) <= before + ROUNDING * (1.0 + before) {
                for (member, &input) in self.set.iter().zip(&self.inputs[..self.size]) {
                    let weight = &mut class.weights[input as usize];
                    *weight += share * (member.weight - *weight);
                    // Only rounding could have carried it past zero.
                    if *weight * member.side < 0.0 {
                        *weight = 0.0;
                    }
                }
                *class.intercept += share * shift;
                kernel.double_add(share, self.changes, class.margins);
                return true;
            }
            share *= 0.5;
        }
        self.changes.fill(0.0);
        false
    }

    fn penalty(&self, class: &Class<'_>, share: f64) -> f64 {
        let cost = |(member, &input): (&Coordinate, &u32)| {
            let old = class.weights[input as usize];
            let weight = old + share * (member.weight - old);
            member.beta * weight.abs() + 0.5 * member.ridge * weight * weight
        };
        self.set.iter().zip(&self.inputs[..self.size]).map(cost).sum()
    }
}
