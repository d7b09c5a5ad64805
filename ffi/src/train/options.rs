//! A trainer's options, checked and resolved.

use core::ffi::c_char;
use core::fmt;

use nrbm_core::class_rbm::MAX_CLASSES;
use nrbm_core::encode::{Encoder, Names};
use nrbm_core::mixture::Mixture;
use nrbm_core::{Capacity, Decision, Error, Kernel, Pipeline, Representation};

use super::batch::{Batch, nrbm_batch};
use super::choice::Choice;
use super::settings::{Given, nrbm_setting};
use crate::arguments::{self, array, sized, text};
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;

/// What to train. Zero it, set `size`, then set what applies.
#[repr(C)]
pub struct nrbm_trainer_options {
    /// `sizeof(nrbm_trainer_options)`.
    pub size: usize,
    /// "nrbm", "rbm", "classrbm", "nmf" or "lasso".
    pub learner: *const c_char,
    /// An instruction set, or null for the fastest. All give the same model.
    pub kernel: *const c_char,
    /// A model to build on, or null. It lends its encoder, classes and threshold. If it holds
    /// this learner, training carries on from its parameters, and its settings are the defaults.
    /// A "lasso" keeps the model's representation, if it has one, and learns from its features.
    /// Any other stage of the model is left out of what is saved.
    pub model: *const nrbm_model,
    /// The width of a training row. With `model`, it may be left 0.
    pub inputs: usize,
    /// The most values that one row stores, or 0 for `inputs`. Set it for wide, sparse rows.
    pub row_nonzeros: usize,
    /// For "nmf" and "lasso", which learn from every row at each step: all the rows, which are
    /// copied into the trainer. Null for the Boltzmann machines, which take a batch at each step.
    pub rows: *const nrbm_batch,
    /// The settings that differ from the defaults. A new Boltzmann machine needs "hidden", and a
    /// new "nmf" needs "factors".
    pub settings: *const nrbm_setting,
    /// How many there are.
    pub settings_len: usize,
    /// Each input's mean over the training rows, or an estimate. It centres the gradient and is
    /// the baseline of explanations. With `model`, it may be left out.
    pub input_means: *const f32,
    /// The number of inputs (before any representation), or 0.
    pub input_means_len: usize,
    /// A classifier's classes, unless `model` has them. Of two, the second is the positive one.
    pub class_names: *const *const c_char,
    /// The number of classes, or 0.
    pub class_names_len: usize,
    /// For a new "classrbm": each class's count or share of the training rows.
    pub class_shares: *const f32,
    /// The number of classes, or 0.
    pub class_shares_len: usize,
}

/// A refusal that can be put into words.
pub(crate) enum Fault<'a> {
    Core(Error),
    UnknownSetting(&'a str),
    KindOfSetting(&'a str),
    Other(nrbm_status, &'static str),
    Plain(Refusal),
}

impl From<Error> for Fault<'_> {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

impl From<Refusal> for Fault<'_> {
    fn from(refusal: Refusal) -> Self {
        Self::Plain(refusal)
    }
}

impl From<Fault<'_>> for Refusal {
    fn from(fault: Fault<'_>) -> Self {
        match fault {
            Fault::Core(error) => error.into(),
            Fault::UnknownSetting(_) | Fault::KindOfSetting(_) => Self(NRBM_ERROR_SETTING),
            Fault::Other(status, _) => Self(status),
            Fault::Plain(refusal) => refusal,
        }
    }
}

impl fmt::Display for Fault<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Core(error) => error.fmt(f),
            Self::UnknownSetting(name) => write!(f, "this learner has no setting \"{name}\""),
            Self::KindOfSetting(name) => {
                write!(
                    f,
                    "{name} must be finite: a whole number if it is a count, 0 or 1 if a switch"
                )
            }
            Self::Other(_, words) => f.write_str(words),
            Self::Plain(Refusal(status)) => f.write_str(message(*status).to_str().unwrap_or("")),
        }
    }
}

pub(super) type Checked<T> = core::result::Result<T, Fault<'static>>;

/// Everything that a trainer is made from. Nothing here is really `'static`. What comes from the
/// base model outlasts the trainer, by the Ownership line of `nrbm_trainer_init`. The rest lasts
/// only for the C call, so a trainer must copy it.
pub(super) struct Plan {
    pub(super) kernel: Kernel,
    pub(super) choice: Choice,
    pub(super) capacity: Capacity,
    pub(super) base: Option<&'static Pipeline<'static>>,
    pub(super) encoder: Encoder<'static>,
    /// The base model's representation, if the learner is a lasso on its features.
    pub(super) representation: Option<Representation<'static>>,
    pub(super) rows: Option<Batch<'static>>,
    /// The mean of each of the encoder's inputs, even when the learner sees features instead.
    pub(super) input_means: &'static [f32],
    pub(super) class_shares: &'static [f32],
    class_names: &'static [*const c_char],
    threshold: Option<f32>,
}

impl Plan {
    /// # Safety
    /// Structs: `options` is as long as its `size` says. Lengths, Strings and Handles hold for the
    /// arrays, names and model in it. Pointers: they stay unchanged only until the C call returns,
    /// so the plan must not outlive it.
    pub(super) unsafe fn new(options: *const nrbm_trainer_options) -> Checked<Self> {
        // SAFETY: Structs: `options` is as long as its `size` says.
        let options = unsafe { sized(options) }?;
        // SAFETY: Strings: `learner` and any `kernel` are terminated. Handles: any `model` is live.
        // Lengths: each array is as long as stated.
        let (learner, kernel, model, settings, input_means, class_names, class_shares) = unsafe {
            (
                text(options.learner)?,
                arguments::kernel(options.kernel)?,
                (!options.model.is_null()).then(|| ModelHandle::get(options.model)).transpose()?,
                array(options.settings, options.settings_len)?,
                array(options.input_means, options.input_means_len)?,
                array(options.class_names, options.class_names_len)?,
                array(options.class_shares, options.class_shares_len)?,
            )
        };
        // SAFETY: Strings: each name is terminated.
        class_names.iter().try_for_each(|&name| unsafe { text(name) }.map(drop))?;

        let base = model.map(ModelHandle::pipeline);
        // A step takes classes, so it would undo what a model of times has learned.
        require(base.is_none_or(|base| base.hazards().is_none()), NRBM_ERROR_UNSUPPORTED)?;
        let encoder =
            base.map_or_else(|| Encoder::unit(options.inputs), |base| Ok(*base.encoder()))?;
        let mut given = Given::new(settings)?;
        let lent = base.and_then(Pipeline::decision);
        let classes = lent.map_or(class_names.len(), |decision| decision.classes.len());
        let choice = Choice::new(learner, base, [encoder.inputs(), classes], &mut given)?;
        let mut threshold = None;
        if choice.classifies() {
            given.take(&mut [("threshold", &mut threshold)])?;
        }
        given.finish()?;

        let followed = base
            .filter(|base| base.representation().is_some() && choice.can_follow_a_representation());
        let mut capacity = Capacity::new(followed.map_or(encoder.inputs(), Pipeline::features));
        if options.inputs != 0 && options.inputs != capacity.inputs {
            let (expected, found) = (capacity.inputs, options.inputs);
            return Err(Error::Size { what: "inputs", expected, found }.into());
        }
        if options.row_nonzeros != 0 {
            capacity.row_nonzeros = options.row_nonzeros;
        }
        let input_means = match base {
            Some(base) if input_means.is_empty() => base.input_means(),
            _ => input_means,
        };
        let mut plan = Self {
            kernel,
            choice,
            capacity,
            base,
            encoder,
            representation: followed.and_then(Pipeline::representation),
            rows: None,
            input_means,
            class_shares,
            class_names,
            threshold,
        };
        plan.check()?;
        // SAFETY: Structs and Lengths: `rows` and its arrays are as long as stated.
        plan.rows = unsafe { Batch::new(options.rows, capacity.inputs, plan.classes()) }?;
        plan.check_rows()?;
        plan.choice.workspace_size(&plan)?;
        Ok(plan)
    }

    fn check(&self) -> Checked<()> {
        let expect = |what, expected, found| {
            (expected == found).then_some(()).ok_or(Error::Size { what, expected, found })
        };
        expect("input means", self.encoder.inputs(), self.input_means.len())?;
        if !self.input_means.iter().all(|mean| (0.0..=1.0).contains(mean)) {
            return Err(Fault::Other(NRBM_ERROR_VALUE, "each input mean must be from 0 to 1"));
        }
        let mut columns = self.encoder.each_column();
        if self.choice.classifies() && columns.any(|column| column.meaning().direction().is_some())
        {
            let why = "training step by step would not keep the model's directions; use nrbm_fit";
            return Err(Fault::Other(NRBM_ERROR_UNSUPPORTED, why));
        }
        if !self.threshold.is_none_or(|threshold| (0.0..=1.0).contains(&threshold)) {
            return Err(Fault::Other(NRBM_ERROR_SETTING, "threshold must be from 0 to 1"));
        }
        if self.lent_decision().is_some() || !self.choice.classifies() {
            expect("class names", 0, self.class_names.len())?;
        } else if !(2..=MAX_CLASSES).contains(&self.class_names.len()) {
            let why = "a classifier needs 2 to 4096 class names";
            return Err(Fault::Other(NRBM_ERROR_LENGTH, why));
        }
        if self.choice.needs_class_shares() || !self.class_shares.is_empty() {
            expect("class shares", self.classes(), self.class_shares.len())?;
        }
        let mut earlier = self.class_names().enumerate();
        if earlier.any(|(index, name)| self.class_names().take(index).any(|other| other == name)) {
            return Err(Fault::Other(NRBM_ERROR_LABEL, "two classes have the same name"));
        }
        Ok(())
    }

    /// Refuses values that the saved model's encoder or representation could never produce. The
    /// lasso's own trainer accepts any numbers, so it would not notice.
    fn check_rows(&self) -> Checked<()> {
        let unbounded = matches!(self.representation, Some(Representation::Nmf(_)));
        let possible = 0.0..=if unbounded { f32::MAX } else { 1.0 };
        if self.rows.is_none_or(|all| all.values.iter().all(|value| possible.contains(value))) {
            return Ok(());
        }
        Err(Fault::Other(NRBM_ERROR_VALUE, "each input must be from 0 to 1"))
    }

    /// The base model's classes and threshold, which a new classifier takes over.
    fn lent_decision(&self) -> Option<Decision<'static>> {
        self.base.filter(|_| self.choice.classifies()).and_then(Pipeline::decision)
    }

    /// The base model's mixture, which a classifier takes over with the encoder.
    pub(super) fn mixture(&self) -> Option<Mixture<'static>> {
        self.base.filter(|_| self.choice.classifies()).and_then(Pipeline::mixture)
    }

    pub(super) fn classes(&self) -> usize {
        self.lent_decision().map_or(self.class_names.len(), |decision| decision.classes.len())
    }

    fn class_names(&self) -> impl Iterator<Item = &'static str> + Clone {
        // SAFETY: Strings: each name is terminated. Pointers: it is unchanged since `new` read it.
        self.class_names.iter().map(|&name| unsafe { text(name) }.unwrap_or_default())
    }

    /// The words of storage that [`Plan::decision`] needs.
    pub(super) fn names_len(&self) -> usize {
        Names::packed_len(self.class_names())
    }

    pub(super) fn decision(&self, storage: &'static mut [u32]) -> Result<Decision<'static>> {
        let own = Decision::new(Names::pack(self.class_names(), storage)?);
        let mut decision = self.lent_decision().unwrap_or(own);
        decision.threshold = self.threshold.unwrap_or(decision.threshold);
        Ok(decision)
    }
}
