//! How a classification RBM is trained.

use core::iter::zip;

use crate::error::{
    Result, accept, accept_count, accept_fraction, accept_nonnegative, accept_positive,
};
use crate::kernel::{Method, Rule};
use crate::layer::history;

/// The decay of Adam's second moment. That of the first is [`Settings::momentum`].
const ADAM_SQUARE_DECAY: f32 = 0.999;

/// How a gradient becomes a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimiser {
    /// Kingma and Ba's Adam.
    Adam,
    /// Gradient ascent with Nesterov's momentum, which may be 0.
    Nesterov,
}

/// The settings of a classification RBM [`Trainer`](super::Trainer).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The number of hidden units.
    pub hidden: usize,
    /// The most rows in a batch.
    pub batch: usize,
    /// The learning rate.
    pub rate: f32,
    /// How a gradient becomes a step.
    pub optimiser: Optimiser,
    /// Nesterov's momentum, or the decay of Adam's first moment.
    pub momentum: f32,
    /// Whether the rows' gradients are summed over a batch, rather than averaged.
    pub sum_gradient: bool,
    /// The weight of `ln p(y | x)`.
    pub discriminative: f32,
    /// The weight of `ln p(x, y)`. With both weights above zero, the objective is the hybrid.
    pub generative: f32,
    /// The weight of Tomczak's sparse term.
    pub sparsity: f32,
    /// The activity that the sparse term pulls each unit towards.
    pub sparsity_target: f32,
    /// The cost of negative input weights.
    pub alpha: f32,
    /// The cost of `w^2 / 2`, for input and class weights.
    pub decay: f32,
    /// The cost of `|w|`, for input weights.
    pub l1: f32,
    /// The chance that an input is zeroed in a step. The rest are scaled up to keep their mean.
    pub dropout: f32,
    /// Whether to centre the inputs' gradient on their means.
    pub centred: bool,
    /// Input weights start uniform within this of zero.
    pub initial_weight: f32,
    /// Class weights start uniform within this of zero.
    pub initial_class_weight: f32,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Settings {
    /// Discriminative training with Adam on centred inputs, with a little weight decay.
    pub fn new(hidden: usize) -> Self {
        Self {
            batch: 32,
            rate: 0.01,
            optimiser: Optimiser::Adam,
            momentum: 0.9,
            sum_gradient: false,
            decay: 1e-3,
            centred: true,
            initial_weight: 0.1,
            initial_class_weight: 0.5,
            ..Self::paper(hidden)
        }
    }

    /// Tomczak's set-up: rate 0.001 on the summed gradient, Nesterov 0.5 and batch 100.
    pub fn paper(hidden: usize) -> Self {
        Self {
            hidden,
            batch: 100,
            rate: 0.001,
            optimiser: Optimiser::Nesterov,
            momentum: 0.5,
            sum_gradient: true,
            discriminative: 1.0,
            generative: 0.0,
            sparsity: 0.0,
            sparsity_target: 0.1,
            alpha: 0.0,
            decay: 0.0,
            l1: 0.0,
            dropout: 0.0,
            centred: false,
            initial_weight: 0.1,
            initial_class_weight: 0.1,
            seed: 0,
        }
    }

    /// Refuses the first setting that is out of range.
    pub fn check(&self) -> Result<()> {
        accept_count("hidden", self.hidden)?;
        accept_count("batch", self.batch)?;
        accept_positive("rate", self.rate)?;
        accept_fraction("momentum", self.momentum)?;
        accept_fraction("dropout", self.dropout)?;
        accept_fraction("sparsity_target", self.sparsity_target)?;
        for (name, value) in [
            ("discriminative", self.discriminative),
            ("generative", self.generative),
            ("sparsity", self.sparsity),
            ("alpha", self.alpha),
            ("decay", self.decay),
            ("l1", self.l1),
        ] {
            accept_nonnegative(name, value)?;
        }
        for (name, value) in [
            ("initial_weight", self.initial_weight),
            ("initial_class_weight", self.initial_class_weight),
        ] {
            accept((0.0..=100.0).contains(&value), name, value, "from 0 to 100")?;
        }
        let has_objective = self.discriminative + self.generative > 0.0;
        accept(has_objective, "generative", self.generative, "above 0 when discriminative is 0")
    }

    pub(super) fn moments(&self) -> usize {
        if self.optimiser == Optimiser::Adam { 2 } else { usize::from(self.momentum != 0.0) }
    }

    /// The update rule, with Adam's bias correction for the step after `warm_steps` earlier ones.
    pub(super) fn rule(&self, warm_steps: u64) -> Rule {
        let (method, correction) = match self.optimiser {
            Optimiser::Adam => {
                let filled = |keep: f32| 1.0 - libm::powf(keep, warm_steps as f32 + 1.0);
                (
                    Method::Adam(self.momentum, ADAM_SQUARE_DECAY),
                    libm::sqrtf(filled(ADAM_SQUARE_DECAY)) / filled(self.momentum),
                )
            }
            Optimiser::Nesterov if self.momentum == 0.0 => (Method::Plain, 1.0),
            Optimiser::Nesterov => (Method::Nesterov(self.momentum), 1.0),
        };
        Rule::new(method, self.rate * correction, self.alpha, self.decay, self.l1, false)
    }

    pub(super) fn record(mut self, history: &mut [u32]) {
        let mut words = [0; 16];
        words[..2].copy_from_slice(&[self.batch as u32, self.optimiser as u32]);
        words[2..4].copy_from_slice(&[self.sum_gradient, self.centred].map(u32::from));
        words[4..].copy_from_slice(&self.numbers().map(|number| number.to_bits()));
        history::set_settings(history, self.seed, words);
    }

    pub(super) fn recorded(history: &[u32], hidden: usize) -> Option<Self> {
        let (seed, words) = history::settings::<16>(history)?;
        let optimiser = *[Optimiser::Adam, Optimiser::Nesterov].get(words[1] as usize)?;
        let (batch, sum_gradient, centred) = (words[0] as usize, words[2] != 0, words[3] != 0);
        let mut settings =
            Self { batch, optimiser, sum_gradient, centred, seed, ..Self::new(hidden) };
        zip(settings.numbers(), &words[4..]).for_each(|(to, &word)| *to = f32::from_bits(word));
        settings.check().ok().map(|()| settings)
    }

    /// In the order that a model file keeps them.
    fn numbers(&mut self) -> [&mut f32; 12] {
        [
            &mut self.rate,
            &mut self.momentum,
            &mut self.discriminative,
            &mut self.generative,
            &mut self.sparsity,
            &mut self.sparsity_target,
            &mut self.alpha,
            &mut self.decay,
            &mut self.l1,
            &mut self.initial_weight,
            &mut self.initial_class_weight,
            &mut self.dropout,
        ]
    }
}
