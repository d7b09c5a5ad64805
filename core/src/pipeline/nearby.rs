//! The risks of rows that differ from one row in a few inputs. A ClassRBM's hidden sums are made once,
//! and only the changes are added. The order of the sum differs, so a risk is right only to rounding.

use super::{Classifier, Pipeline};
use crate::class_rbm::ClassRbm;
use crate::kernel::{Kernel, PANEL};
use crate::layer::padded;

/// The sums lie on the stack, so a model with more units is predicted in full.
const MOST_UNITS: usize = 2 * PANEL;

pub(super) struct Nearby<'a> {
    model: ClassRbm<'a>,
    kernel: Kernel,
    /// The sums of the shared row, and those with the changes so far.
    shared: [f32; MOST_UNITS],
    sums: [f32; MOST_UNITS],
}

impl<'a> Nearby<'a> {
    pub(super) fn new(pipeline: &Pipeline<'a>, kernel: Kernel) -> Option<Self> {
        let Some(Classifier::ClassRbm(model)) = pipeline.classifier() else { return None };
        let zeros = [0.0; MOST_UNITS];
        (model.shape.units <= MOST_UNITS && pipeline.hazards().is_none()).then_some(Self {
            model,
            kernel,
            shared: zeros,
            sums: zeros,
        })
    }

    /// Sets the row that later ones are near to.
    pub(super) fn share(&mut self, row: &[f32]) {
        for (panel, sums) in
            self.shared.chunks_mut(PANEL).take(self.model.shape.panels()).enumerate()
        {
            self.model.rbm().layer().panel_inputs(self.kernel, row, panel, sums);
        }
        self.forget();
    }

    /// Goes back to the shared row.
    pub(super) fn forget(&mut self) {
        self.sums = self.shared;
    }

    /// Raises one input.
    pub(super) fn add(&mut self, input: usize, change: f32) {
        let (shape, weights) = (self.model.shape, self.model.parameters);
        for (panel, sums) in self.sums[..padded(shape.units)].chunks_mut(PANEL).enumerate() {
            let own = &shape.panel(weights, panel)[input * sums.len()..][..sums.len()];
            self.kernel.add_scaled(change, own, sums);
        }
    }

    /// The logits of the changed row.
    pub(super) fn logits(&self, logits: &mut [f32]) {
        logits.fill(0.0);
        for (panel, sums) in self.sums[..padded(self.model.shape.units)].chunks(PANEL).enumerate() {
            self.model.add_evidence(self.kernel, panel, sums, logits);
        }
        self.model.weigh(logits);
    }
}
