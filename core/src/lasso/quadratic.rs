//! The inner problem of a Newton step: a quadratic model of the loss over the working set, plus
//! the penalty. Columns are centred on their weighted means, which takes the intercept out of it.

use super::columns::{Columns, Extent};
use super::covariance::Covariance;
use super::gram::Gram;
use crate::kernel::Kernel;
use crate::layer::padded;
use crate::workspace::Arena;

/// Building the Gram matrix saves time while the set's size is at most this times its share of
/// stored values. Larger or sparser sets are solved on the columns.
const GRAM_BREAK_EVEN: u64 = 3200;
/// There is always room for the Gram matrix of a set of this size.
const USUAL_GRAM: usize = 768;
/// A smaller set is not worth the second derivatives among all the inputs, unless they are known.
const FEWEST_KEPT: usize = 100;
/// The most sweeps over the columns themselves in one solve.
const COLUMN_SWEEPS: usize = 200;
/// Rounds of a few sweeps over the Gram matrix and one exact solve on the non-zeros.
const GRAM_ROUNDS: usize = 20;
const SWEEPS_PER_ROUND: usize = 4;

/// One member of the working set.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Coordinate {
    pub(super) weight: f64,
    /// The slope of the loss and ridge, along the centred column.
    pub(super) slope: f64,
    pub(super) beta: f64,
    pub(super) ridge: f64,
    pub(super) spread: f64,
    pub(super) centre: f64,
    pub(super) curvature: f64,
    /// 1 or -1 if the weight must keep that sign, or else 0.
    pub(super) side: f64,
}

#[allow(unsafe_code)]
// SAFETY: it is `repr(C)` and holds only `f64`s, so it has no padding and no invalid bit pattern.
unsafe impl crate::slices::Pod for Coordinate {}

/// How steeply the loss falls as a weight moves `downhill`. It is negative if the weight must keep
/// to one `side` of zero, and the move is towards the other.
pub(super) fn allowed(downhill: f64, side: f64) -> f64 {
    if side == 0.0 { downhill.abs() } else { downhill * side }
}

impl Coordinate {
    /// How far this weight is from optimal, as a slope per standard deviation of its input.
    pub(super) fn violation(&self) -> f64 {
        let excess = if self.weight == 0.0 {
            (allowed(-self.slope, self.side) - self.beta).max(0.0)
        } else {
            (self.slope + self.beta.copysign(self.weight)).abs()
        };
        excess / self.spread
    }

    /// Moves to the minimum along this coordinate, and returns the change.
    fn descend(&mut self) -> f64 {
        let (old, downhill) = (self.weight, self.curvature * self.weight - self.slope);
        let excess = allowed(downhill, self.side) - self.beta;
        self.weight = if excess > 0.0 { excess.copysign(downhill) / self.curvature } else { 0.0 };
        self.weight - old
    }
}

pub(super) struct Quadratic<'w> {
    /// Each row's second derivative, and their sum.
    pub(super) curvatures: &'w mut [f64],
    pub(super) total: f64,
    /// Scratch, with a value for each row.
    per_row: &'w mut [f64],
    gram: Gram<'w>,
    uses_gram: bool,
    covariance: Option<Covariance<'w>>,
}

impl<'w> Quadratic<'w> {
    /// Only `is_one_problem` if there are two classes: more each have second derivatives of their own.
    pub(super) fn carve(arena: &mut Arena<'w>, extent: Extent, is_one_problem: bool) -> Self {
        Self {
            curvatures: arena.zeros(&[padded(extent.rows)]),
            total: 0.0,
            per_row: arena.take(&[padded(extent.rows)]),
            gram: Gram::carve(arena, extent.square_room(USUAL_GRAM).min(extent.inputs)),
            uses_gram: false,
            covariance: is_one_problem.then(|| Covariance::carve(arena, extent)).flatten(),
        }
    }

    /// Whether a set of this size takes second derivatives that are kept from fit to fit.
    pub(super) fn is_kept(&self, size: usize) -> bool {
        let is_worthwhile = |kept: &Covariance<'_>| kept.total > 0.0 || size >= FEWEST_KEPT;
        self.covariance.as_ref().is_some_and(is_worthwhile) && size <= self.gram.most()
    }

    /// Makes the next build start afresh.
    pub(super) fn forget(&mut self) {
        self.covariance.iter_mut().for_each(|kept| kept.total = 0.0);
    }

    /// Works out the set's centres and second derivatives from `curvatures`.
    pub(super) fn build(
        &mut self,
        kernel: Kernel,
        columns: &Columns<'_>,
        inputs: &[u32],
        set: &mut [Coordinate],
    ) {
        self.total = self.curvatures.iter().sum();
        if let (true, Some(kept)) = (self.is_kept(set.len()), &mut self.covariance) {
            if kept.total == 0.0 {
                kept.build(columns, self.curvatures);
            }
            set.iter_mut()
                .zip(inputs)
                .for_each(|(member, &input)| member.centre = kept.centres[input as usize]);
            self.uses_gram = true;
            return self.gram.fill(set, |a, b| {
                self.total * kept.between(inputs[a] as usize, inputs[b] as usize)
            });
        }
        let mut stored = 0;
        for (member, &input) in set.iter_mut().zip(inputs) {
            member.centre = columns.dot(kernel, input as usize, self.curvatures) / self.total;
            stored += columns.stored(input as usize) as u64;
        }
        // With a ridge, more inputs than rows can have weights, and the columns are then the smaller.
        let is_wide = set.len() > columns.rows && set[0].ridge > 0.0;
        self.uses_gram = !is_wide
            && set.len() <= self.gram.most()
            && columns.rows as u64 * (set.len() * set.len()) as u64 <= GRAM_BREAK_EVEN * stored;
        if self.uses_gram {
            for (root, &curvature) in self.per_row.iter_mut().zip(self.curvatures.iter()) {
                *root = libm::sqrt(curvature / self.total);
            }
            self.gram.build(kernel, columns, inputs, self.per_row, self.total, set);
        } else {
            for (member, &input) in set.iter_mut().zip(inputs) {
                member.curvature = member.ridge
                    + columns.squares(input as usize, member.centre, self.curvatures, self.total);
            }
        }
    }

    /// Moves the weights until no violation exceeds `goal`, or effort runs out.
    pub(super) fn solve(
        &mut self,
        kernel: Kernel,
        columns: &Columns<'_>,
        inputs: &[u32],
        set: &mut [Coordinate],
        goal: f64,
    ) {
        if !self.uses_gram {
            return self.solve_on_columns(kernel, columns, inputs, set, goal);
        }
        for _ in 0..GRAM_ROUNDS {
            for _ in 0..SWEEPS_PER_ROUND {
                if self.sweep_gram(kernel, set, goal) {
                    return;
                }
            }
            self.gram.solve_nonzeros(kernel, set);
        }
    }

    /// Returns whether every member was already within `goal`.
    fn sweep_gram(&mut self, kernel: Kernel, set: &mut [Coordinate], goal: f64) -> bool {
        let mut settled = true;
        self.gram.take_slopes(set);
        for (place, member) in set.iter_mut().enumerate() {
            member.slope = self.gram.slope(place);
            if member.violation() > goal {
                settled = false;
                self.gram.shift(kernel, place, member.descend());
            }
        }
        self.gram.give_slopes(set);
        settled
    }

    fn solve_on_columns(
        &mut self,
        kernel: Kernel,
        columns: &Columns<'_>,
        inputs: &[u32],
        set: &mut [Coordinate],
        goal: f64,
    ) {
        // `per_row` is each row's curvature times its change of score, and `drift` is their sum.
        self.per_row.fill(0.0);
        let (mut drift, mut everyone) = (0.0, true);
        for _ in 0..COLUMN_SWEEPS {
            let mut settled = true;
            for (member, &input) in set.iter_mut().zip(inputs) {
                if member.weight == 0.0 && !everyone {
                    continue;
                }
                let coupled = columns.dot(kernel, input as usize, self.per_row);
                let mut now =
                    Coordinate { slope: member.slope + coupled - member.centre * drift, ..*member };
                if now.violation() > goal {
                    let change = now.descend();
                    let sums = &mut *self.per_row;
                    columns.add_weighted(kernel, input as usize, change, self.curvatures, sums);
                    drift += change * member.centre * self.total;
                    member.slope += change * member.ridge;
                    (member.weight, settled) = (now.weight, false);
                }
            }
            if settled && everyone {
                return;
            }
            everyone = settled;
        }
    }
}
