//! Holding a machine of two classes to a risk that moves one way with some of its inputs.
//!
//! The slope of class 1's log-odds in input `i` is `sum_j W_ij (sigmoid(o_1j) - sigmoid(o_0j))`, and
//! each bracket has the sign of `U_1j - U_0j`. Even units keep that sign positive and odd ones
//! negative, so every term of the sum has a known sign once `W_ij` has.

use super::Trainer;
use crate::encode::Direction;
use crate::error::{Error, Result, expect_size};
use crate::kernel::{Kernel, PANEL};
use crate::layer::{padded, run_length};

/// 1 for a unit that favours class 1, and -1 for one that favours class 0.
fn side(unit: usize) -> f32 {
    if unit.is_multiple_of(2) { 1.0 } else { -1.0 }
}

impl Trainer<'_> {
    /// Makes the probability of class 1, of two, move with each of these inputs only in its
    /// direction, whatever the others are. Call it before the first step and after every step.
    pub fn keep_directions(&mut self, directions: &[(usize, Direction)]) -> Result<()> {
        if directions.is_empty() {
            return Ok(());
        }
        expect_size("classes", 2, self.class_shape.inputs)?;
        let shape = self.training.shape;
        if let Some(&(column, _)) = directions.iter().find(|&&(input, _)| input >= shape.inputs) {
            return Err(Error::Value { row: 0, column });
        }
        // Random first weights are turned round. Later ones go to the nearest that is allowed.
        let is_new = self.model().steps() == 0;
        self.keep_sides(is_new);
        for &(input, direction) in directions {
            let sign = if direction == Direction::Increasing { 1.0 } else { -1.0 };
            let centre = self.training.means().0[input];
            let (weights, biases) = self.training.parameters.split_at_mut(shape.weight_count());
            for (panel, biases) in biases[..padded(shape.units)].chunks_mut(PANEL).enumerate() {
                let weights = &mut weights[shape.position(input, panel * PANEL)..];
                let own = weights[..run_length(shape.units, panel)].iter_mut().zip(biases);
                for (unit, (weight, bias)) in own.enumerate() {
                    if sign * side(unit) * *weight < 0.0 {
                        let allowed = if is_new { -*weight } else { 0.0 };
                        // A centred step moved the bias with the weight, so it moves back with it.
                        *bias -= centre * (allowed - *weight);
                        *weight = allowed;
                    }
                }
            }
        }
        Ok(())
    }

    fn keep_sides(&mut self, is_new: bool) {
        let (shape, own) = (self.class_shape, self.training.own_parameters().values);
        for unit in 0..shape.units {
            let [first, second] = [0, 1].map(|class| shape.position(class, unit));
            if side(unit) * (own[second] - own[first]) >= 0.0 {
                continue;
            }
            if is_new {
                // The biases go on cancelling the random evidence.
                let mut evidence = [own[first], own[second]];
                Kernel::PORTABLE.softplus(&mut evidence);
                own[shape.weight_count()] += evidence[0] - evidence[1];
                own[shape.weight_count() + 1] += evidence[1] - evidence[0];
                own.swap(first, second);
            } else {
                let middle = 0.5 * (own[first] + own[second]);
                (own[first], own[second]) = (middle, middle);
            }
        }
    }
}
