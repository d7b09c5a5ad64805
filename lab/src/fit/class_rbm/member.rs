//! One machine, trained on one inner fold.

use crate::fit::course::fallen;
use std::ops::ControlFlow;

use nrbm_core::class_rbm::{ClassRbm, Settings, Trainer};
use nrbm_core::{Rows, Targets};

use super::task::Task;
use crate::base::{Result, Runtime};
use crate::fit::step_error;

/// From a stream, members are trained one at a time, beside the best so far.
const KEPT_MEMBERS: usize = 2;

/// A trained machine's parameters, and its logits on the rows held out from it.
pub(super) struct Member {
    /// One row for each input.
    pub(super) weights: Vec<f32>,
    pub(super) visible_bias: Vec<f32>,
    pub(super) hidden_bias: Vec<f32>,
    /// One row for each class.
    pub(super) class_weights: Vec<f32>,
    /// With the shift that weighting the classes caused taken out.
    pub(super) class_bias: Vec<f32>,
    pub(super) held_out_logits: Vec<f32>,
}

/// How one member is trained.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub(super) settings: Settings,
    pub(super) epochs: usize,
    /// Whether the rate falls in a straight line to zero, which removes the noise of small batches.
    pub(super) anneal: bool,
}

/// The memory of the members that are kept beside the trainer.
pub(super) fn kept_bytes(settings: &Settings, width: usize) -> usize {
    (4 * KEPT_MEMBERS * width).saturating_mul(settings.hidden)
}

/// Trains on the rows at `train`. If the observer stops it, the member is as far as it got.
pub(super) fn train(
    task: Task<'_>,
    course: Course,
    [train, held_out]: [&[u32]; 2],
    runtime: &Runtime,
    on_epoch: &(dyn Fn() + Sync),
) -> Result<Member> {
    let Course { mut settings, epochs, anneal } = course;
    let (examples, classes) = (task.examples, task.class_weights.len());
    settings.batch = settings.batch.min(examples.rows());
    let size = |capacity| Trainer::workspace_size(&settings, capacity, classes);
    let kept_bytes = kept_bytes(&settings, examples.width());
    let capacity = examples.capacity(runtime.threads(), kept_bytes, size)?;
    let mut workspace = crate::base::memory::workspace(size(capacity)?)?;
    let mut trainer =
        Trainer::new(&settings, capacity, task.means, task.class_shares, &mut workspace)?;
    trainer.set_class_weights(task.class_weights)?;
    trainer.keep_directions(task.directions)?;

    let compute = runtime.compute_for(settings.batch * examples.width() * settings.hidden);
    let rows = if examples.spill.is_some() { examples.rows() } else { train.len() };
    let steps = epochs * rows.div_ceil(settings.batch);
    task.job.observer.learning();
    let (timeline, mut expected) = (task.labelled.timeline(train), None);
    for epoch in 0..epochs {
        // The baseline hazard depends on the scores, so it is fitted again as they take shape.
        if let Some((timeline, cause)) =
            timeline.as_ref().filter(|_| [epochs / 4, epochs / 2].contains(&epoch) && epoch > 0)
        {
            expected =
                Some(timeline.expected(*cause, &scores(task, &trainer.model(), train, runtime)?));
        }
        let step = |batch: Rows<'_>, targets: Targets<'_>| {
            if task.job.observer.should_stop() {
                return Ok(ControlFlow::Break(()));
            }
            if anneal {
                trainer.set_rate(fallen(settings.rate, trainer.model().steps() as usize, steps))?;
            }
            trainer
                .step(&compute, batch, targets)
                .map_err(|error| step_error(error, epoch, settings.rate))?;
            trainer.keep_directions(task.directions)?;
            Ok(ControlFlow::Continue(()))
        };
        let in_memory = (
            train,
            expected
                .as_deref()
                .map_or(task.labelled.targets(), |own| task.labelled.targets_expecting(Some(own))),
        );
        let order = (settings.seed, epoch);
        if examples.epoch(in_memory, order, settings.batch, task.job.observer, step)?.is_break() {
            break;
        }
        on_epoch();
    }
    Member::new(task, &trainer.model(), settings.discriminative > 0.0, held_out, runtime)
}

/// Of two classes, each row's log-odds, or 0 where it is not at these positions.
pub(super) fn scores(
    task: Task<'_>,
    model: &ClassRbm<'_>,
    positions: &[u32],
    runtime: &Runtime,
) -> Result<Vec<f32>> {
    let (rows, mut logits) = (&task.examples.at_hand, [0.0; 2]);
    let (mut row, mut all) = (vec![0.0; rows.width()], vec![0.0; rows.len()]);
    for &at in positions {
        model.logits_at(runtime.kernel(), rows, at as usize, &mut row, &mut logits)?;
        all[at as usize] = logits[1] - logits[0];
    }
    Ok(all)
}

impl Member {
    fn new(
        task: Task<'_>,
        model: &ClassRbm<'_>,
        weighted: bool,
        held_out: &[u32],
        runtime: &Runtime,
    ) -> Result<Self> {
        let (rbm, classes) = (model.rbm(), model.classes());
        let shift = |&weight: &f32| if weighted { libm::logf(weight) } else { 0.0 };
        let shifts: Vec<f32> = task.class_weights.iter().map(shift).collect();
        let unshift = |values: &mut [f32]| {
            values.iter_mut().zip(&shifts).for_each(|(value, shift)| *value -= shift)
        };
        let (rows, mut class_bias) = (&task.examples.at_hand, model.class_bias().to_vec());
        unshift(&mut class_bias);
        let (mut row, mut held_out_logits) =
            (vec![0.0; rbm.visible()], vec![0.0; held_out.len() * classes]);
        for (&position, logits) in held_out.iter().zip(held_out_logits.chunks_exact_mut(classes)) {
            model.logits_at(runtime.kernel(), rows, position as usize, &mut row, logits)?;
            unshift(logits);
        }
        Ok(Self {
            weights: crate::model::parameters::weights(&rbm),
            visible_bias: rbm.visible_bias().to_vec(),
            hidden_bias: rbm.hidden_bias().to_vec(),
            class_weights: crate::model::parameters::class_weights(model),
            class_bias,
            held_out_logits,
        })
    }
}
