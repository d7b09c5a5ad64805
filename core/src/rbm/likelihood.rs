//! How likely an RBM finds a row.

use core::f64::consts::LN_2;

use super::{Rbm, expect_inputs};
use crate::error::{Result, expect_size};
use crate::kernel::{GROUP, Kernel, PANEL, Product};
use crate::slices::front;

/// A running product is turned into its logarithm once it passes two to this power.
const LARGEST_POWER: i32 = 400;

/// How likely a row is. The model is a distribution over zeros and ones, so each input is first
/// rounded, one half going up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Likelihood {
    /// The row's log-likelihood is minus the sum of this and the log-partition function.
    pub free_energy: f64,
    /// The sum, over every input, of the log-probability of its value given the others.
    pub pseudo_log_likelihood: f64,
}

impl Rbm<'_> {
    /// How likely a row of inputs in [0, 1] is. `scratch` is [`Rbm::hidden`] long. In the
    /// pseudo-likelihood, a weight beyond 40 either way is read as 40.
    pub fn likelihood(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
    ) -> Result<Likelihood> {
        self.likelihoods(kernel, [inputs], scratch).map(|[one]| one)
    }

    /// As [`Rbm::likelihood`] for several rows, with the same bits, but faster. `scratch` is `N` times as long.
    pub fn likelihoods<const N: usize>(
        &self,
        kernel: Kernel,
        rows: [&[f32]; N],
        scratch: &mut [f32],
    ) -> Result<[Likelihood; N]> {
        expect_size("row at least", N.max(1), N)?;
        rows.iter().try_for_each(|row| expect_inputs(row, self.visible()))?;
        // The scratch has no room for padding, so a last short group of units lies on the stack.
        let (layer, whole) = (self.layer(), self.hidden() / GROUP);
        let chances = front(scratch, N * self.hidden())?.as_chunks_mut::<GROUP>().0;
        let (chances, mut last) = (&mut chances[..N * whole], [[0.0; GROUP]; N]);
        let free_energies: [f64; N] = core::array::from_fn(|row| {
            self.free_energy(kernel, rows[row], |group, own| {
                *chances.get_mut(group * N + row).unwrap_or(&mut last[row]) = own
            })
        });

        // A row's terms are `-ln(1 + odds of the flip)`. To save logarithms, they are multiplied.
        let (mut sums, mut running) = ([0.0; N], [1.0; N]);
        for (input, &bias) in self.visible_bias().iter().enumerate() {
            let (are_on, mut products) = (rows.map(|row| row[input] >= 0.5), [Product::ONE; N]);
            for panel in 0..self.shape.panels() {
                let width = self.shape.panel_width(panel);
                let weights = &layer.panel(panel)[input * width..][..width];
                let own = &chances[N * whole.min(panel * PANEL / GROUP)..];
                kernel.multiply_flips(weights, own, &are_on, &mut products);
                if let Some(rest @ [_, ..]) = weights.get(own.len() / N * GROUP..) {
                    kernel.multiply_flips(rest, &last, &are_on, &mut products);
                }
            }
            let biases = [1.0, -1.0].map(|flip| flip * f64::from(bias));
            let of_biases = biases.map(libm::exp);
            for row in 0..N {
                let ((fraction, power), flip) = (products[row].parts(), usize::from(are_on[row]));
                if power.abs() > LARGEST_POWER || bias.abs() > 100.0 {
                    let of_units = libm::log(fraction.into()) + f64::from(power) * LN_2;
                    sums[row] += softplus(biases[flip] + of_units);
                    continue;
                }
                running[row] *= 1.0 + of_biases[flip] * f64::from(fraction) * two_to(power);
                if running[row] > two_to(LARGEST_POWER) {
                    sums[row] += libm::log(core::mem::replace(&mut running[row], 1.0));
                }
            }
        }
        Ok(core::array::from_fn(|row| Likelihood {
            free_energy: free_energies[row],
            pseudo_log_likelihood: -sums[row] - libm::log(running[row]),
        }))
    }

    /// That of the rounded row. `receive` gets each group of units, as `multiply_flips` takes them.
    fn free_energy(
        &self,
        kernel: Kernel,
        row: &[f32],
        mut receive: impl FnMut(usize, [f32; GROUP]),
    ) -> f64 {
        let on = || (0..row.len()).filter(|&input| row[input] >= 0.5);
        let (layer, mut evidence) = (self.layer(), 0.0);
        for panel in 0..self.shape.panels() {
            let (width, mut sums) = (self.shape.panel_width(panel), [0.0; PANEL]);
            kernel.wide_add(1.0, layer.panel_bias(panel), &mut sums);
            for input in on() {
                kernel.wide_add(1.0, &layer.panel(panel)[input * width..][..width], &mut sums);
            }
            let units = crate::layer::run_length(self.hidden(), panel);
            evidence = sums[..units].iter().fold(evidence, |all, &sum| all + softplus(sum));
            for (group, sums) in sums[..width].as_chunks::<GROUP>().0.iter().enumerate() {
                let mut chances = sums.map(|sum| -sum.abs() as f32);
                kernel.sigmoid(&mut chances);
                let signed = |at: usize| if sums[at] > 0.0 { -chances[at] } else { chances[at] };
                receive(panel * PANEL / GROUP + group, core::array::from_fn(signed));
            }
        }
        -on().map(|input| f64::from(self.visible_bias()[input])).sum::<f64>() - evidence
    }
}

fn two_to(power: i32) -> f64 {
    f64::from_bits(((1023 + power) as u64) << 52)
}

fn softplus(x: f64) -> f64 {
    x.max(0.0) + libm::log1p(libm::exp(-x.abs()))
}
