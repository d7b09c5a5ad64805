//! How an RBM is trained.

use core::iter::zip;

use crate::error::{
    Result, accept, accept_count, accept_fraction, accept_nonnegative, accept_positive,
};
use crate::kernel::{Method, Rule};
use crate::layer::history;

/// The numbers that training multiplies and adds. The model is kept in floats either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arithmetic {
    /// Single-precision floats.
    F32,
    /// Weights rounded to 16 bits, which is faster. It uses no [`Gemm`](crate::Gemm). If the
    /// weights grow too large to round finely, training goes on in floats, and the model's
    /// settings then say [`Arithmetic::F32`].
    Int16,
}

/// The settings of an RBM [`Trainer`](super::Trainer).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The number of hidden units.
    pub hidden: usize,
    /// The most rows in a batch, and the number of persistent chains.
    pub batch: usize,
    /// The learning rate, on the mean gradient of a batch.
    pub rate: f32,
    /// The cost of negative weights. 0 gives the plain RBM.
    pub alpha: f32,
    /// Whether to set negative weights to zero after each step.
    pub project: bool,
    /// The Gibbs steps in each estimate of the gradient: the k of CD-k.
    pub gibbs_steps: usize,
    /// Whether the chains carry on between batches (PCD), rather than restart at the data.
    pub persistent: bool,
    /// Whether the chains sample the visible units, rather than keep their probabilities.
    /// Sparse and binary data want samples; grey images do not.
    pub sample_visible: bool,
    /// Whether to centre the gradient.
    pub centred: bool,
    /// The share of the last step that is added to the next.
    pub momentum: f32,
    /// Weight decay: the cost of `w^2 / 2`.
    pub decay: f32,
    /// The input of each hidden unit at the start.
    pub hidden_bias: f32,
    /// The seed of every random choice.
    pub seed: u64,
    /// The numbers that training works in.
    pub arithmetic: Arithmetic,
}

impl Settings {
    /// Centred CD-1 with sampled visibles, batch 100, rate 0.1 and alpha 0.1.
    pub fn new(hidden: usize) -> Self {
        Self { centred: true, ..Self::paper(hidden) }
    }

    /// The recipe of Nguyen et al. They give no alpha or hidden bias: these are 0.1 and -2.
    pub fn paper(hidden: usize) -> Self {
        Self {
            hidden,
            batch: 100,
            rate: 0.1,
            alpha: 0.1,
            project: false,
            gibbs_steps: 1,
            persistent: false,
            sample_visible: true,
            centred: false,
            momentum: 0.0,
            decay: 0.0,
            hidden_bias: -2.0,
            seed: 0,
            arithmetic: Arithmetic::F32,
        }
    }

    /// Refuses the first setting that is out of range.
    pub fn check(&self) -> Result<()> {
        accept_count("hidden", self.hidden)?;
        accept_count("batch", self.batch)?;
        accept_count("gibbs_steps", self.gibbs_steps)?;
        accept_positive("rate", self.rate)?;
        accept_nonnegative("alpha", self.alpha)?;
        accept_fraction("momentum", self.momentum)?;
        accept_nonnegative("decay", self.decay)?;
        accept(self.hidden_bias.abs() <= 100.0, "hidden_bias", self.hidden_bias, "from -100 to 100")
    }

    pub(super) fn rule(&self) -> Rule {
        let method =
            if self.momentum == 0.0 { Method::Plain } else { Method::Momentum(self.momentum) };
        Rule::new(method, self.rate, self.alpha, self.decay, 0.0, self.project)
    }

    pub(super) fn record(mut self, history: &mut [u32]) {
        let mut words = [0; 12];
        words[..2].copy_from_slice(&[self.batch as u32, self.gibbs_steps as u32]);
        words[2..7].copy_from_slice(&self.numbers().map(|number| number.to_bits()));
        words[7..11].copy_from_slice(&self.switches().map(|switch| u32::from(*switch)));
        words[11] = u32::from(self.arithmetic == Arithmetic::Int16);
        history::set_settings(history, self.seed, words);
    }

    pub(super) fn recorded(history: &[u32], hidden: usize) -> Option<Self> {
        let (seed, words) = history::settings::<12>(history)?;
        let (batch, gibbs_steps) = (words[0] as usize, words[1] as usize);
        let arithmetic = if words[11] == 1 { Arithmetic::Int16 } else { Arithmetic::F32 };
        let mut settings = Self { batch, gibbs_steps, seed, arithmetic, ..Self::new(hidden) };
        zip(settings.numbers(), &words[2..]).for_each(|(to, &word)| *to = f32::from_bits(word));
        zip(settings.switches(), &words[7..]).for_each(|(to, &word)| *to = word != 0);
        settings.check().ok().map(|()| settings)
    }

    /// In the order that a model file keeps them.
    fn numbers(&mut self) -> [&mut f32; 5] {
        let Self { rate, alpha, momentum, decay, hidden_bias, .. } = self;
        [rate, alpha, momentum, decay, hidden_bias]
    }

    /// In the order that a model file keeps them.
    fn switches(&mut self) -> [&mut bool; 4] {
        [&mut self.project, &mut self.persistent, &mut self.sample_visible, &mut self.centred]
    }
}
