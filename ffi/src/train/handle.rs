//! A trainer in one piece of memory: the handle, its own arrays, then the learner's workspace.

use core::ffi::c_void;

use nrbm_core::encode::Encoder;
use nrbm_core::mixture::Mixture;
use nrbm_core::{Classifier, Decision, Kernel, Pipeline, Representation};

use super::learner::{Learner, Progress};
use super::nrbm_trainer;
use super::options::Plan;
use crate::arguments::{check_handle, place, take};
use crate::status::*;

/// The first word of a live trainer, which tells it from a model or from other memory.
const OPEN: u32 = u32::from_le_bytes(*b"trnr");

#[repr(C)]
pub(crate) struct TrainerHandle {
    tag: u32,
    /// The length of the heap block that starts with this handle, or 0 in the caller's memory.
    pub(crate) allocated: usize,
    pub(super) kernel: Kernel,
    pub(super) width: usize,
    pub(super) batch: usize,
    pub(super) progress: Progress,
    pub(super) stages: Stages,
    /// A few rows of an RBM's last batch, for its loss.
    pub(super) kept: &'static mut [f32],
    /// Scratch for saving, which runs the model once for the file's self-test.
    pub(super) scratch: &'static mut [f32],
}

/// What a saved model is made of.
pub(super) struct Stages {
    pub(super) learner: Learner,
    pub(super) decision: Decision<'static>,
    encoder: Encoder<'static>,
    /// The base model's representation, if the learner is a lasso on its features.
    followed: Option<Representation<'static>>,
    input_means: &'static [f32],
    mixture: Option<Mixture<'static>>,
    base: Option<&'static Pipeline<'static>>,
}

impl Stages {
    pub(super) fn pipeline(&self, checkpoint: bool) -> Result<Pipeline<'_>> {
        let (representation, classifier) = self.learner.stages(checkpoint);
        let classifier = classifier.map(|classifier| (classifier, self.decision));
        let pipeline = Pipeline::new(self.encoder, representation.or(self.followed), classifier)?;
        let pipeline = self.mixture.map_or(Ok(pipeline), |own| pipeline.with_mixture(own))?;
        // The notes describe the base's stages, so a model with other ones starts without them.
        let continued = self.base.filter(|base| kinds(base) == kinds(&pipeline));
        Ok(pipeline
            .with_notes(continued.map_or(&[], Pipeline::notes))
            .with_input_means(self.input_means)?)
    }
}

fn kinds(pipeline: &Pipeline<'_>) -> [Option<bool>; 2] {
    [
        pipeline.representation().map(|stage| matches!(stage, Representation::Rbm(_))),
        pipeline.classifier().map(|stage| matches!(stage, Classifier::ClassRbm(_))),
    ]
}

/// The lengths of the means, the scratch, the kept rows and the class names, whose elements are four bytes each.
fn array_lens(plan: &Plan) -> [usize; 4] {
    // The scratch must cover `Pipeline::file_scratch_len`, but there is no pipeline to ask yet.
    // That is the inputs, up to two rows of features (for an NMF) and one row of outputs.
    let features = plan.choice.features().max(plan.base.map_or(0, Pipeline::features));
    let outputs = features.next_multiple_of(16).max(plan.classes());
    let inputs = plan.encoder.inputs();
    let to_average = plan.mixture().map_or(0, |_| inputs + plan.classes());
    [inputs, inputs + to_average + 3 * outputs, plan.choice.kept_len(inputs), plan.names_len()]
}

impl TrainerHandle {
    pub(super) fn size(plan: &Plan) -> Result<usize> {
        let own = size_of::<Self>() + 4 * array_lens(plan).iter().sum::<usize>();
        own.checked_add(plan.choice.workspace_size(plan)?).ok_or(Refusal(NRBM_ERROR_TOO_LARGE))
    }

    /// # Safety
    /// Lengths: `memory` leads to `len` writable bytes. Ownership, of `nrbm_trainer_init`: it and
    /// the plan's model outlast the trainer, which borrows them as `'static`.
    pub(super) unsafe fn init(plan: &Plan, memory: *mut c_void, len: usize) -> Result<()> {
        // SAFETY: Lengths gives the `len` bytes, and Handles leaves them to the trainer.
        let (handle, mut rest) = unsafe { place::<Self>(memory, len, Self::size(plan)?) }?;
        // Clear the tag first, so that if this trainer fails to start, an earlier one in the same
        // memory is refused, and not used half overwritten.
        // SAFETY: Lengths, through `place`, gave room for a handle, whose first member is the tag.
        unsafe { handle.as_mut_ptr().cast::<u32>().write(0) };
        let [means, scratch, kept, names] = array_lens(plan);
        // SAFETY: any four bytes are a valid `f32` or `u32`. This needs no promise from C.
        let (input_means, scratch, kept, names) = unsafe {
            (
                take::<f32>(&mut rest, means)?,
                take(&mut rest, scratch)?,
                take(&mut rest, kept)?,
                take(&mut rest, names)?,
            )
        };
        input_means.copy_from_slice(plan.input_means);
        let stages = Stages {
            learner: plan.choice.start(plan, rest)?,
            decision: plan.decision(names)?,
            encoder: plan.encoder,
            followed: plan.representation,
            input_means,
            mixture: plan.mixture(),
            base: plan.base,
        };
        let (kernel, width) = (plan.kernel, plan.capacity.inputs);
        handle.write(Self {
            tag: OPEN,
            allocated: 0,
            kernel,
            width,
            batch: plan.choice.batch(),
            progress: Progress::NONE,
            stages,
            kept,
            scratch,
        });
        Ok(())
    }

    /// # Safety
    /// Handles: `trainer` is live for `'a`. Threads: no other call is changing it.
    pub(crate) unsafe fn get<'a>(trainer: *const nrbm_trainer) -> Result<&'a Self> {
        let handle = trainer.cast::<Self>();
        // SAFETY: Handles: it is live, and the tag shows that it is a trainer. Threads: no other
        // call is changing it.
        unsafe { check_handle(handle, OPEN).map(|()| &*handle) }
    }

    /// # Safety
    /// Handles: `trainer` is live for `'a`. Threads: no other call is using it.
    pub(super) unsafe fn get_mut<'a>(trainer: *mut nrbm_trainer) -> Result<&'a mut Self> {
        let handle = trainer.cast::<Self>();
        // SAFETY: Handles: it is live, and the tag shows that it is a trainer. Threads: this is the
        // only reference to it.
        unsafe { check_handle(handle, OPEN).map(|()| &mut *handle) }
    }
}
