//! A trainer in one piece of memory: the handle, its own arrays, then the learner's workspace.

use core::ffi::c_void;

use nrbm_core::encode::Encoder;
use nrbm_core::{Decision, Kernel, Pipeline, Representation};

use super::learner::{Learner, Progress};
use super::nrbm_trainer;
use super::options::Plan;
use crate::arguments::{array_mut, check_handle, place};
use crate::status::*;

const OPEN: u32 = u32::from_le_bytes(*b"trnr");

#[repr(C)]
pub(crate) struct TrainerHandle {
    tag: u32,
    /// The bytes of the library's allocation that start here, or 0 in the caller's memory.
    pub(crate) allocated: usize,
    pub(super) kernel: Kernel,
    pub(super) width: usize,
    pub(super) batch: usize,
    pub(super) progress: Progress,
    pub(super) stages: Stages,
    /// For working out a saved model's known answer.
    pub(super) scratch: &'static mut [f32],
}

/// What a saved model is made of.
pub(super) struct Stages {
    pub(super) learner: Learner,
    pub(super) decision: Decision<'static>,
    encoder: Encoder<'static>,
    followed: Option<Representation<'static>>,
    input_means: &'static [f32],
}

impl Stages {
    pub(super) fn pipeline(&self, checkpoint: bool) -> Result<Pipeline<'_>> {
        let (representation, classifier) = self.learner.stages(checkpoint);
        let classifier = classifier.map(|classifier| (classifier, self.decision));
        let pipeline = Pipeline::new(self.encoder, representation.or(self.followed), classifier)?;
        Ok(pipeline.with_input_means(self.input_means)?)
    }
}

/// The lengths of the means, the scratch and the class names, whose elements are four bytes each.
fn array_lens(plan: &Plan) -> [usize; 3] {
    // No less than `Pipeline::file_scratch_len`, which cannot be asked before there is a pipeline.
    let features = plan.choice.features().max(plan.base.map_or(0, Pipeline::features));
    let outputs = features.next_multiple_of(16).max(plan.classes());
    let inputs = plan.encoder.inputs();
    [inputs, inputs + 3 * outputs, plan.names_len()]
}

/// Splits `len` numbers off the front of `rest`.
///
/// # Safety
/// Any four bytes are a valid `T`.
unsafe fn take<T>(rest: &mut &'static mut [u8], len: usize) -> Result<&'static mut [T]> {
    let bytes = rest.split_off_mut(..len * size_of::<T>()).ok_or(Refusal(NRBM_ERROR_TOO_SMALL))?;
    // SAFETY: `bytes` is exclusive and just long enough, and `array_mut` checks its alignment.
    unsafe { array_mut(bytes.as_mut_ptr().cast(), len) }
}

impl TrainerHandle {
    pub(super) fn size(plan: &Plan) -> Result<usize> {
        let own = size_of::<Self>() + 4 * array_lens(plan).iter().sum::<usize>();
        own.checked_add(plan.choice.workspace_size(plan)?).ok_or(Refusal(NRBM_ERROR_TOO_LARGE))
    }

    /// # Safety
    /// The crate's contract, under which `memory` lasts as long as the trainer.
    pub(super) unsafe fn init(plan: &Plan, memory: *mut c_void, len: usize) -> Result<()> {
        // SAFETY: the same contract.
        let (handle, mut rest) = unsafe { place::<Self>(memory, len, Self::size(plan)?) }?;
        // A trainer that was here before is overwritten, even if this one then fails to start.
        // SAFETY: the tag is the handle's first member.
        unsafe { handle.as_mut_ptr().cast::<u32>().write(0) };
        let [means, scratch, names] = array_lens(plan);
        // SAFETY: any four bytes are a valid `f32` or `u32`.
        let (input_means, scratch, names) = unsafe {
            (take::<f32>(&mut rest, means)?, take(&mut rest, scratch)?, take(&mut rest, names)?)
        };
        input_means.copy_from_slice(plan.input_means);
        let stages = Stages {
            learner: plan.choice.start(plan, rest)?,
            decision: plan.decision(names)?,
            encoder: plan.encoder,
            followed: plan.representation,
            input_means,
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
            scratch,
        });
        Ok(())
    }

    /// # Safety
    /// The crate's contract.
    pub(crate) unsafe fn get<'a>(trainer: *const nrbm_trainer) -> Result<&'a Self> {
        let handle = trainer.cast::<Self>();
        // SAFETY: only a whole handle has the tag.
        unsafe { check_handle(handle, OPEN).map(|()| &*handle) }
    }

    /// # Safety
    /// The crate's contract, under which one thread at a time uses a trainer.
    pub(super) unsafe fn get_mut<'a>(trainer: *mut nrbm_trainer) -> Result<&'a mut Self> {
        let handle = trainer.cast::<Self>();
        // SAFETY: only a whole handle has the tag.
        unsafe { check_handle(handle, OPEN).map(|()| &mut *handle) }
    }
}
