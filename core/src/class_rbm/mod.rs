//! The classification RBM of Larochelle and Bengio, with Tomczak's sparse term.
//!
//! With `o_yj = c_j + U_yj + x . W_j`, the class probabilities are exactly
//! `softmax_y(d_y + scale * sum_j softplus(o_yj))`. A trainer starts `scale` at 1, which is the
//! model of the papers. Other values let one model hold a calibrated average of several.
//!
//! Training climbs, for each row with label `t`,
//! `discriminative * weight_t * ln p(t | x) + generative * ln p(x, t) - sparsity * sum_j (target - sigmoid(o_tj))^2`,
//! less the penalties on the weights. The generative gradient is estimated by CD-1.

mod monotone;
mod settings;
mod trainer;

pub use settings::{Optimiser, Settings};
pub use trainer::Trainer;

use crate::error::{Result, accept, expect_size, well_formed};
use crate::kernel::{Kernel, Lists, PANEL};
use crate::layer::{Shape, check_parameters, history, padded, run_length};
use crate::matrix::{Row, Rows};
use crate::rbm::{self, Rbm, expect_inputs};
use crate::slices::{copy, front, part, part_mut, rest};

/// The most classes that any classifier has.
pub const MAX_CLASSES: usize = 4096;

/// A borrowed classification RBM.
#[derive(Clone, Copy, Debug)]
pub struct ClassRbm<'a> {
    pub(crate) shape: Shape,
    pub(crate) classes: usize,
    pub(crate) scale: f32,
    /// An RBM's parameters, then packed class weights and class biases.
    pub(crate) parameters: &'a [f32],
    pub(crate) history: &'a [u32],
}

pub(crate) fn check_classes(classes: usize) -> Result<()> {
    accept((2..=MAX_CLASSES).contains(&classes), "classes", classes as f32, "from 2 to 4096")
}

/// The shape of the class weights, which are packed as if classes were inputs.
fn class_shape(classes: usize, hidden: usize) -> Result<Shape> {
    check_classes(classes)?;
    Shape::new(classes, hidden)
}

/// The parameters that a classifier has beyond an RBM's: class weights, then padded class biases.
fn own_count(class_shape: Shape) -> usize {
    class_shape.weight_count() + padded(class_shape.inputs)
}

impl<'a> ClassRbm<'a> {
    /// The length of the storage that [`ClassRbm::pack`] needs.
    pub fn packed_len(inputs: usize, hidden: usize, classes: usize) -> Result<usize> {
        Ok(Rbm::packed_len(inputs, hidden)? + own_count(class_shape(classes, hidden)?))
    }

    /// Builds a model in `storage` from an RBM over the inputs, and class weights given as one
    /// row for each class.
    pub fn pack(
        rbm: &Rbm<'_>,
        class_weights: &[f32],
        class_bias: &[f32],
        scale: f32,
        storage: &'a mut [f32],
    ) -> Result<Self> {
        let class_shape = class_shape(class_bias.len(), rbm.hidden())?;
        let needed = rbm.parameters.len() + own_count(class_shape);
        let parameters = front(storage, needed)?;
        let (shared, own) = parameters.split_at_mut(rbm.parameters.len());
        shared.copy_from_slice(rbm.parameters);
        own.fill(0.0);
        class_shape.pack(class_weights, own)?;
        own[class_shape.weight_count()..][..class_bias.len()].copy_from_slice(class_bias);
        Self::checked(rbm.shape, class_bias.len(), scale, parameters, &[])
    }

    pub(crate) fn checked(
        shape: Shape,
        classes: usize,
        scale: f32,
        parameters: &'a [f32],
        history: &'a [u32],
    ) -> Result<Self> {
        expect_size(
            "parameters",
            Self::packed_len(shape.inputs, shape.units, classes)?,
            parameters.len(),
        )?;
        well_formed(scale.abs() <= 1e6, "the scale of the evidence is out of range")?;
        check_parameters(parameters)?;
        let model = Self { shape, classes, scale, parameters, history };
        shape.check_padding(parameters)?;
        model.class_shape().check_padding(model.own())?;
        Ok(model)
    }

    /// The weights and biases between the inputs and the hidden units.
    pub fn rbm(&self) -> Rbm<'a> {
        Rbm {
            shape: self.shape,
            parameters: part(self.parameters, 0, rbm::parameter_count(self.shape)),
            history: &[],
        }
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// The weight between a class and a hidden unit.
    ///
    /// # Panics
    /// If either is out of range.
    pub fn class_weight(&self, class: usize, hidden: usize) -> f32 {
        self.own()[self.class_shape().position(class, hidden)]
    }

    /// The bias of each class.
    pub fn class_bias(&self) -> &'a [f32] {
        part(self.own(), self.class_shape().weight_count(), self.classes)
    }

    /// The factor on the hidden units' evidence.
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// The settings that it was last trained with, if it came from a trainer.
    pub fn settings(&self) -> Option<Settings> {
        Settings::recorded(self.history, self.shape.units)
    }

    /// The batches that it has been trained on.
    pub fn steps(&self) -> u64 {
        history::steps(self.history)
    }

    /// The same model without the running state that an exact resume needs, for a smaller file.
    #[must_use]
    pub fn without_state(self) -> Self {
        Self { history: history::header_only(self.history), ..self }
    }

    /// Each class's log-probability, up to a common constant, for one row of inputs in [0, 1].
    pub(crate) fn logits(&self, kernel: Kernel, inputs: &[f32], logits: &mut [f32]) -> Result<()> {
        expect_inputs(inputs, self.shape.inputs)?;
        expect_size("classes", self.classes, logits.len())?;
        let (layer, mut buffer) = (self.rbm().layer(), [0.0; PANEL]);
        logits.fill(0.0);
        for panel in 0..self.shape.panels() {
            let hidden_inputs = layer.panel_inputs(kernel, inputs, panel, &mut buffer);
            self.add_evidence(kernel, panel, hidden_inputs, logits);
        }
        self.weigh(logits);
        Ok(())
    }

    /// Adds one panel's evidence for each row of its hidden `sums`.
    #[inline]
    pub(crate) fn add_evidence(
        &self,
        kernel: Kernel,
        panel: usize,
        sums: &[f32],
        evidence: &mut [f32],
    ) {
        let class_weights = self.class_shape().panel(self.own(), panel);
        kernel.add_class_evidence(sums, self.shape.panel_width(panel), class_weights, evidence);
    }

    /// Turns one row's evidence into its logits.
    #[inline]
    pub(crate) fn weigh(&self, evidence: &mut [f32]) {
        for (logit, bias) in evidence.iter_mut().zip(self.class_bias()) {
            *logit = self.scale * *logit + bias;
        }
    }

    /// Each class's log-probability, up to a common constant, for the row at `position`. `scratch`
    /// is as long as a row.
    ///
    /// # Panics
    /// If there is no such row, or `scratch` has another length.
    pub fn logits_at(
        &self,
        kernel: Kernel,
        rows: &Rows<'_>,
        position: usize,
        scratch: &mut [f32],
        logits: &mut [f32],
    ) -> Result<()> {
        let Row::Sparse(indices, values) = rows.row(position) else {
            rows.copy_row(position, scratch);
            return self.logits(kernel, scratch, logits);
        };
        rows.expect_inputs(self.shape.inputs)?;
        expect_size("classes", self.classes, logits.len())?;
        let lists = Lists { starts: &[0, indices.len() as u32], indices, values };
        self.list_logits(kernel, lists, &mut [0.0; 2 * PANEL], logits);
        Ok(())
    }

    /// The logits of listed rows. `tile` has room for two panels of each.
    pub(crate) fn list_logits(
        &self,
        kernel: Kernel,
        lists: Lists<'_>,
        tile: &mut [f32],
        logits: &mut [f32],
    ) {
        let (layer, rows, panels) =
            (self.rbm().layer(), logits.len() / self.classes, self.shape.panels());
        logits.fill(0.0);
        for first in (0..panels).step_by(2) {
            let (width, start) = (self.shape.panel_width(first), &layer.bias[first * PANEL..]);
            let (upper, lower) = tile.split_at_mut(rows * width);
            let next = if first + 1 < panels { self.shape.panel_width(first + 1) } else { 0 };
            let lower = &mut lower[..rows * next];
            if next == 0 {
                kernel.list_product(lists, layer.panel(first), width, Some(start), upper);
            } else {
                let weights = [layer.panel(first), layer.panel(first + 1)];
                kernel.double_list_product(lists, weights, next, start, [upper, lower]);
            }
            for (panel, sums) in (first..panels).zip([upper, lower]) {
                self.add_evidence(kernel, panel, sums, logits);
            }
        }
        logits.chunks_exact_mut(self.classes).for_each(|row| self.weigh(row));
    }

    /// Sets `hidden` to `sum_y p(y | x) sigmoid(o_y)`. `probabilities` is scratch, one for each class.
    pub(crate) fn transform_row(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        probabilities: &mut [f32],
        hidden: &mut [f32],
    ) -> Result<()> {
        expect_size("hidden units", self.shape.units, hidden.len())?;
        self.logits(kernel, inputs, probabilities)?;
        kernel.softmax(probabilities);
        let (mut buffer, mut active) = ([0.0; PANEL], [0.0; PANEL]);
        for panel in 0..self.shape.panels() {
            let hidden = part_mut(hidden, panel * PANEL, run_length(self.shape.units, panel));
            let hidden_inputs = self.rbm().layer().panel_inputs(kernel, inputs, panel, &mut buffer);
            hidden.fill(0.0);
            for (class, probability) in probabilities.iter().enumerate() {
                let active = part_mut(&mut active, 0, hidden_inputs.len());
                copy(hidden_inputs, active);
                kernel.add_scaled(1.0, self.class_panel(class, panel), active);
                kernel.sigmoid(active);
                hidden
                    .iter_mut()
                    .zip(active)
                    .for_each(|(total, active)| *total = (*total + probability * *active).min(1.0));
            }
        }
        Ok(())
    }

    pub(crate) fn class_panel(&self, class: usize, panel: usize) -> &'a [f32] {
        let width = self.shape.panel_width(panel);
        part(self.class_shape().panel(self.own(), panel), class * width, width)
    }

    fn class_shape(&self) -> Shape {
        Shape { inputs: self.classes, units: self.shape.units }
    }

    fn own(&self) -> &'a [f32] {
        rest(self.parameters, rbm::parameter_count(self.shape))
    }
}
