//! The papers' equations, as loops over `f64`.
//!
//! The energy is `-a.v - b.h - d_y - v^T W h - U_y.h`. A machine with no classes is an RBM.

use crate::Random;

/// `1 / (1 + exp(-x))`.
pub fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// `ln(1 + exp(x))`.
pub fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Probabilities in proportion to `exp(logit)`.
pub fn softmax(logits: &[f64]) -> Vec<f64> {
    let largest = logits.iter().copied().fold(f64::MIN, f64::max);
    let total: f64 = logits.iter().map(|logit| (logit - largest).exp()).sum();
    logits.iter().map(|logit| (logit - largest).exp() / total).collect()
}

/// Every vector of `length` zeros and ones.
pub fn states(length: usize) -> Vec<Vec<f64>> {
    (0..1u32 << length)
        .map(|state| (0..length).map(|bit| f64::from(state >> bit & 1)).collect())
        .collect()
}

/// The probability of `state` when each unit is on with its own probability.
pub fn bernoulli(probabilities: &[f64], state: &[f64]) -> f64 {
    probabilities.iter().zip(state).map(|(p, on)| on * p + (1.0 - on) * (1.0 - p)).product()
}

/// The parameters of a Boltzmann machine, or a gradient with respect to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    /// The number of visible units.
    pub visible: usize,
    /// The number of hidden units.
    pub hidden: usize,
    /// The number of classes, or 0.
    pub classes: usize,
    /// The factor on the hidden units' evidence for a class.
    pub scale: f64,
    /// `W` by visible unit, `U` by class, then `a`, `b` and `d`.
    pub values: Vec<f64>,
}

impl Machine {
    /// All zeros.
    pub fn new(visible: usize, hidden: usize, classes: usize) -> Self {
        let values = vec![0.0; (visible + classes) * (hidden + 1) + hidden];
        Self { visible, hidden, classes, scale: 1.0, values }
    }

    /// Parameters within `limit` of zero, each exactly an `f32`.
    pub fn random(visible: usize, hidden: usize, classes: usize, limit: f32, seed: u64) -> Self {
        let machine = Self::new(visible, hidden, classes);
        let values = Random::new(seed).uniform(machine.values.len(), -limit, limit);
        Self { values: crate::widen(&values), ..machine }
    }

    /// Zeros of the same shape.
    pub fn zeros(&self) -> Self {
        Self::new(self.visible, self.hidden, self.classes)
    }

    /// The position of `W_ij`.
    pub fn w(&self, i: usize, j: usize) -> usize {
        i * self.hidden + j
    }

    /// The position of `U_yj`.
    pub fn u(&self, y: usize, j: usize) -> usize {
        self.w(self.visible + y, j)
    }

    /// The position of the visible bias `a_i`.
    pub fn a(&self, i: usize) -> usize {
        self.u(self.classes, 0) + i
    }

    /// The position of the hidden bias `b_j`.
    pub fn b(&self, j: usize) -> usize {
        self.a(self.visible) + j
    }

    /// The position of the class bias `d_y`.
    pub fn d(&self, y: usize) -> usize {
        self.b(self.hidden) + y
    }

    /// Adds `factor * other`.
    pub fn add(&mut self, factor: f64, other: &Self) {
        for (value, other) in self.values.iter_mut().zip(&other.values) {
            *value += factor * other;
        }
    }

    /// Each hidden unit's input, `b + v W + U_y`.
    pub fn hidden_inputs(&self, v: &[f64], y: Option<usize>) -> Vec<f64> {
        let input = |j| {
            let weighed: f64 = (0..self.visible).map(|i| v[i] * self.values[self.w(i, j)]).sum();
            self.values[self.b(j)] + weighed + y.map_or(0.0, |y| self.values[self.u(y, j)])
        };
        (0..self.hidden).map(input).collect()
    }

    /// `p(h_j = 1 | v, y)`.
    pub fn up(&self, v: &[f64], y: Option<usize>) -> Vec<f64> {
        self.hidden_inputs(v, y).into_iter().map(sigmoid).collect()
    }

    /// `p(v_i = 1 | h)`.
    pub fn down(&self, h: &[f64]) -> Vec<f64> {
        let weighed = |i| (0..self.hidden).map(|j| self.values[self.w(i, j)] * h[j]).sum::<f64>();
        (0..self.visible).map(|i| sigmoid(self.values[self.a(i)] + weighed(i))).collect()
    }

    /// `p(y | h)`.
    pub fn classes_given_hidden(&self, h: &[f64]) -> Vec<f64> {
        let weighed = |y| (0..self.hidden).map(|j| self.values[self.u(y, j)] * h[j]).sum::<f64>();
        softmax(&(0..self.classes).map(|y| self.values[self.d(y)] + weighed(y)).collect::<Vec<_>>())
    }

    /// The logits of `p(y | v)`, in closed form.
    pub fn logits(&self, v: &[f64]) -> Vec<f64> {
        let evidence = |y| self.hidden_inputs(v, Some(y)).into_iter().map(softplus).sum::<f64>();
        (0..self.classes).map(|y| self.values[self.d(y)] + self.scale * evidence(y)).collect()
    }

    /// The gradient of minus the energy, which is linear in the parameters.
    pub fn statistics(&self, v: &[f64], y: Option<usize>, h: &[f64]) -> Self {
        let mut out = self.zeros();
        for (j, &h) in h.iter().enumerate() {
            out.values[self.b(j)] = h;
            for (i, &v) in v.iter().enumerate() {
                out.values[self.a(i)] = v;
                out.values[self.w(i, j)] = v * h;
            }
            if let Some(y) = y {
                out.values[self.d(y)] = 1.0;
                out.values[self.u(y, j)] = h;
            }
        }
        out
    }

    /// The sum of `exp(-energy)` over every hidden state.
    pub fn weight_of(&self, v: &[f64], y: Option<usize>) -> f64 {
        let term = |h: &Vec<f64>| {
            let statistics = self.statistics(v, y, h).values;
            statistics.iter().zip(&self.values).map(|(s, value)| s * value).sum::<f64>().exp()
        };
        states(self.hidden).iter().map(term).sum()
    }

    /// The exact expectation of `statistics` under the model.
    pub fn model_statistics(&self) -> Self {
        let outcomes = self.outcomes(&vec![0.0; self.hidden]);
        let total: f64 = outcomes.iter().map(|(v, y, _)| self.weight_of(v, *y)).sum();
        let mut out = self.zeros();
        for (v, y, _) in outcomes {
            out.add(self.weight_of(&v, y) / total, &self.statistics(&v, y, &self.up(&v, y)));
        }
        out
    }

    /// Every visible state and class, with its probability given `h`.
    fn outcomes(&self, h: &[f64]) -> Vec<(Vec<f64>, Option<usize>, f64)> {
        let mut classes: Vec<_> = (0..).map(Some).zip(self.classes_given_hidden(h)).collect();
        if classes.is_empty() {
            classes.push((None, 1.0));
        }
        let mut outcomes = Vec::new();
        for v in states(self.visible) {
            let chance = bernoulli(&self.down(h), &v);
            outcomes.extend(classes.iter().map(|&(y, share)| (v.clone(), y, chance * share)));
        }
        outcomes
    }

    /// The exact expectation of `statistics` after `steps` Gibbs steps from a row. Unless
    /// `sampled`, an RBM's visible units keep their probabilities.
    pub fn chain_statistics(
        &self,
        v: &[f64],
        y: Option<usize>,
        steps: usize,
        sampled: bool,
    ) -> Self {
        let mut now = vec![(v.to_vec(), y, 1.0)];
        for _ in 0..steps {
            let mut next = Vec::new();
            for h in states(self.hidden) {
                let chance: f64 =
                    now.iter().map(|(v, y, p)| p * bernoulli(&self.up(v, *y), &h)).sum();
                let outcomes =
                    if sampled { self.outcomes(&h) } else { vec![(self.down(&h), None, 1.0)] };
                next.extend(outcomes.into_iter().map(|(v, y, p)| (v, y, chance * p)));
            }
            now = next;
        }
        let mut out = self.zeros();
        now.iter().for_each(|(v, y, p)| out.add(*p, &self.statistics(v, *y, &self.up(v, *y))));
        out
    }

    /// The gradient of `objective`, by central differences.
    pub fn finite_differences(&self, objective: impl Fn(&Self) -> f64) -> Self {
        const STEP: f64 = 1e-5;
        let slope = |at: usize| {
            let [above, below] = [STEP, -STEP].map(|step| {
                let mut moved = self.clone();
                moved.values[at] += step;
                objective(&moved)
            });
            (above - below) / (2.0 * STEP)
        };
        Self { values: (0..self.values.len()).map(slope).collect(), ..self.zeros() }
    }

    /// Turns a gradient into the one for `(v - mu)^T W (h - lambda)`.
    pub fn centre(&mut self, mu: &[f64], lambda: &[f64]) {
        for (i, mu) in mu.iter().enumerate() {
            for (j, lambda) in lambda.iter().enumerate() {
                let (at, term) =
                    (self.w(i, j), mu * self.values[self.b(j)] + self.values[self.a(i)] * lambda);
                self.values[at] -= term;
            }
        }
    }

    /// Turns a step in the centred parameters into one in the plain ones.
    pub fn uncentre(&mut self, mu: &[f64], lambda: &[f64]) {
        for (i, mu) in mu.iter().enumerate() {
            for (j, lambda) in lambda.iter().enumerate() {
                let (a, b, change) = (self.a(i), self.b(j), self.values[self.w(i, j)]);
                self.values[a] -= change * lambda;
                self.values[b] -= mu * change;
            }
        }
    }
}
