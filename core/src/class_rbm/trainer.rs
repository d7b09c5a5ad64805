//! The exact discriminative gradient, and contrastive divergence for the generative one.

use super::{ClassRbm, Settings, class_shape, own_count};
use crate::compute::{Compute, Tiles};
use crate::error::{Result, accept, accept_nonnegative, expect_size};
use crate::kernel::{Kernel, PANEL, RowGradient, Rule};
use crate::layer::{
    BatchBuffer, Chain, Extras, Shape, Training, padded, run_length, visible_logits,
};
use crate::matrix::Rows;
use crate::rng::Key;
use crate::targets::{TargetBuffer, Targets, softmax_slope};
use crate::workspace::{Arena, Capacity};

/// Trains a classification RBM in the caller's memory.
pub struct Trainer<'w> {
    settings: Settings,
    pub(super) class_shape: Shape,
    scale: f32,
    pub(super) training: Training<'w>,
    chain: Chain<'w>,
    /// The weight of each class's rows in the discriminative term.
    class_loss_weights: &'w mut [f32],
    targets: TargetBuffer<'w>,
    /// For each panel, its evidence for each row and class.
    evidence: &'w mut [f32],
    /// For each row and class, the gradient with respect to that class's evidence.
    factors: &'w mut [f32],
    class_gradients: &'w mut [f32],
    bias_gradient: &'w mut [f32],
    /// The chains' labels, and the logits that they are drawn from.
    drawn_labels: &'w mut [u32],
    drawn_logits: &'w mut [f32],
}

impl<'w> Trainer<'w> {
    /// The bytes of workspace that a trainer needs, at any alignment.
    pub fn workspace_size(
        settings: &Settings,
        capacity: Capacity,
        classes: usize,
    ) -> Result<usize> {
        let sizes = Sizes::checked(settings, capacity, classes)?;
        Arena::measure(|arena| Trainer::carve(arena, settings, sizes))
    }

    /// Starts from random weights. `input_means` is each input's mean over the training rows, and
    /// `class_shares` each class's count or share of them.
    pub fn new(
        settings: &Settings,
        capacity: Capacity,
        input_means: &[f32],
        class_shares: &[f32],
        workspace: &'w mut [u8],
    ) -> Result<Self> {
        let sizes = Sizes::checked(settings, capacity, class_shares.len())?;
        class_shares.iter().try_for_each(|&share| accept_nonnegative("a class's share", share))?;
        let total: f32 = class_shares.iter().sum();
        accept(
            total > 0.0 && total.is_finite(),
            "the sum of the class shares",
            total,
            "a finite number above 0",
        )?;
        let mut trainer = Self::started(settings, sizes, input_means, workspace)?;

        let mut random = Key::new(settings.seed).at(0).at(1).stream();
        let (class_shape, own) = (sizes.class_shape, trainer.training.own_parameters().values);
        for (class, &share) in class_shares.iter().enumerate() {
            // The bias cancels the random evidence, so that training starts at the class shares.
            let mut bias = libm::logf((share / total).max(1e-6));
            for unit in 0..settings.hidden {
                let weight = settings.initial_class_weight * random.symmetric();
                own[class_shape.position(class, unit)] = weight;
                let mut evidence = [weight, 0.0];
                Kernel::PORTABLE.softplus(&mut evidence);
                bias -= evidence[0] - evidence[1];
            }
            own[class_shape.weight_count() + class] = bias;
        }
        Ok(trainer)
    }

    /// Carries on from a model. With its own settings, class weights and running state, the
    /// result is the same, bit for bit, as if training had never stopped. Otherwise the optimiser
    /// starts afresh, and `input_means` is used for centring.
    pub fn resume(
        settings: &Settings,
        capacity: Capacity,
        model: &ClassRbm<'_>,
        input_means: &[f32],
        workspace: &'w mut [u8],
    ) -> Result<Self> {
        expect_size("inputs", model.shape.inputs, capacity.inputs)?;
        expect_size("hidden units", model.shape.units, settings.hidden)?;
        let mut trainer = Self::started(
            settings,
            Sizes::checked(settings, capacity, model.classes)?,
            input_means,
            workspace,
        )?;
        let state_of = |settings: &Settings| (settings.centred, settings.moments());
        let compatible =
            model.settings().is_some_and(|saved| state_of(&saved) == state_of(settings));
        trainer.training.restore(
            model.parameters,
            model.history,
            compatible,
            Some(trainer.class_shape),
        )?;
        trainer.scale = model.scale;
        settings.record(trainer.training.history);
        Ok(trainer)
    }

    fn started(
        settings: &Settings,
        sizes: Sizes,
        input_means: &[f32],
        workspace: &'w mut [u8],
    ) -> Result<Self> {
        let mut trainer = Arena::carve(workspace, |arena| Self::carve(arena, settings, sizes))?;
        let mut random = Key::new(settings.seed).at(0).at(0).stream();
        trainer.training.start(input_means, settings.centred.then_some(0.0), 0.0, || {
            settings.initial_weight * random.symmetric()
        })?;
        trainer.class_loss_weights.fill(1.0);
        settings.record(trainer.training.history);
        Ok(trainer)
    }

    fn carve(
        arena: &mut Arena<'w>,
        settings: &Settings,
        Sizes { shape, class_shape, capacity }: Sizes,
    ) -> Self {
        let (batch, classes) = (settings.batch, class_shape.inputs);
        let chains = if settings.generative > 0.0 { batch } else { 0 };
        let extras = Extras {
            parameters: own_count(class_shape),
            moments: settings.moments(),
            history: 0,
            rows: classes,
        };
        Self {
            settings: *settings,
            class_shape,
            scale: 1.0,
            training: Training::carve(arena, shape, capacity, batch, extras),
            chain: Chain::carve(arena, shape, chains, true),
            class_loss_weights: arena.take(&[classes]),
            targets: TargetBuffer::carve(arena, batch),
            evidence: arena.take(&[shape.panels(), batch, classes]),
            factors: arena.take(&[batch, classes]),
            class_gradients: arena.take(&[class_shape.weight_count()]),
            bias_gradient: arena.take(&[padded(classes)]),
            drawn_labels: arena.take(&[chains]),
            drawn_logits: arena.take(&[chains, classes]),
        }
    }

    /// The model so far, with the running state that makes it a checkpoint.
    pub fn model(&self) -> ClassRbm<'_> {
        let Training { shape, parameters, history, .. } = &self.training;
        ClassRbm {
            shape: *shape,
            classes: self.class_shape.inputs,
            scale: self.scale,
            parameters,
            history,
        }
    }

    /// Changes the learning rate of later steps.
    pub fn set_rate(&mut self, rate: f32) -> Result<()> {
        let settings = Settings { rate, ..self.settings };
        settings.check()?;
        settings.record(self.training.history);
        self.settings = settings;
        Ok(())
    }

    /// Weighs each class's rows in the discriminative term. All start at 1. Unequal weights shift
    /// the log-odds by the log of their ratio, so the probabilities then need calibrating.
    pub fn set_class_weights(&mut self, weights: &[f32]) -> Result<()> {
        expect_size("class weights", self.class_loss_weights.len(), weights.len())?;
        weights.iter().try_for_each(|&weight| accept_nonnegative("a class weight", weight))?;
        self.class_loss_weights.copy_from_slice(weights);
        Ok(())
    }

    /// Learns from one batch of inputs in [0, 1], and returns its mean `-ln p(y | x)` before the
    /// step. A refused batch changes nothing.
    pub fn step(
        &mut self,
        compute: &Compute<'_>,
        batch: Rows<'_>,
        targets: Targets<'_>,
    ) -> Result<f32> {
        BatchBuffer::admit(self.training.layout.capacity, self.settings.batch, &batch)?;
        self.targets.load(targets, &batch, self.class_shape.inputs)?;
        let (rows, kernel, key) = (batch.len(), compute.kernel, self.training.step_key());
        let row_share = if self.settings.sum_gradient { 1.0 } else { 1.0 / rows as f32 };
        let (generative, rule) =
            (self.settings.generative * row_share, self.settings.rule(self.training.warm_steps()));

        self.compute_evidence(compute, &batch, key.at(0));
        let loss = self.loss_and_factors(kernel, rows, row_share);
        if self.settings.generative > 0.0 {
            self.chain.hidden_to_visible(compute, &mut self.training, rows, key.at(1));
            self.draw_labels(kernel, rows, generative, key.at(2));
        }
        self.learn(compute, &rule, rows, row_share);

        let mut own = self.training.own_parameters();
        own.take(self.class_shape.weight_count());
        let mut magnitude = own.step_along(kernel, &rule.unpenalised(), self.bias_gradient);
        if self.settings.generative > 0.0 {
            magnitude += self.training.update_visible_bias(
                kernel,
                &rule,
                rows,
                [generative; 2],
                self.chain.visible_sums,
            );
        }
        self.training.finish_step(magnitude).map(|()| loss)
    }

    /// Computes `c + x W` once for all classes, each class's evidence, and the chains' start.
    fn compute_evidence(&mut self, compute: &Compute<'_>, batch: &Rows<'_>, key: Key) {
        let (kernel, rows, class_shape, labels) =
            (compute.kernel, batch.len(), self.class_shape, self.targets.labels());
        let dropout = self.settings.dropout;
        let buffers = (
            Tiles::new(self.evidence, rows * class_shape.inputs),
            Tiles::new(self.chain.hidden, self.chain.capacity),
        );
        self.training.for_each_panel(
            compute,
            rows,
            buffers,
            |scratch| {
                scratch.batch.load(compute, batch);
                if dropout > 0.0 {
                    scratch.batch.drop_out(rows, dropout, key.at(u64::MAX));
                }
            },
            |layer, own, panel, inputs, (evidence, hidden), scratch| {
                let (width, class_weights) =
                    (layer.shape.panel_width(panel), class_shape.panel(own, panel));
                let (data, bias) = (scratch.batch.operand(), layer.panel_bias(panel));
                data.multiply(compute, layer.panel(panel), bias, inputs);
                let (evidence, samples) = (evidence.next_tile(), hidden.next_tile());
                evidence.fill(0.0);
                kernel.add_class_evidence(inputs, width, class_weights, evidence);
                if !samples.is_empty() {
                    let tile = &mut scratch.tile[..inputs.len()];
                    tile.copy_from_slice(inputs);
                    for (row, &label) in tile.chunks_exact_mut(width).zip(labels) {
                        let of_label = &class_weights[label as usize * width..][..width];
                        kernel.add_scaled(1.0, of_label, row);
                    }
                    let units = run_length(layer.shape.units, panel);
                    let lanes = key.at(panel as u64).lanes();
                    kernel.sigmoid_and_draw(tile, width, units, &lanes, &mut samples[..rows]);
                }
            },
        );
    }

    /// Turns the evidence into `factors` and the class biases' gradient, and returns the mean loss.
    fn loss_and_factors(&mut self, kernel: Kernel, rows: usize, row_share: f32) -> f32 {
        let classes = self.class_shape.inputs;
        let bias = &self.training.own_parameters().values[self.class_shape.weight_count()..];
        let (factors, generative) =
            (&mut self.factors[..rows * classes], self.settings.generative * row_share);
        factors.fill(0.0);
        for evidence in self.evidence.chunks_exact(rows * classes).take(self.class_shape.panels()) {
            factors.iter_mut().zip(evidence).for_each(|(total, part)| *total += part);
        }
        self.bias_gradient.fill(0.0);
        for row in factors.chunks_exact_mut(classes) {
            row.iter_mut().zip(bias).for_each(|(logit, bias)| *logit = self.scale * *logit + bias);
        }
        let (scale, discriminative) = (self.scale, self.settings.discriminative * row_share);
        let (weights, bias_gradient) = (&*self.class_loss_weights, &mut *self.bias_gradient);
        self.targets.softmax_loss(kernel, factors, classes, |label, of_row, row| {
            let weight = discriminative * weights[label] * of_row;
            for (class, (factor, bias_gradient)) in
                row.iter_mut().zip(bias_gradient.iter_mut()).enumerate()
            {
                let error = weight * softmax_slope(label, class, *factor);
                let of_data = generative * f32::from(class == label);
                *bias_gradient += error + of_data;
                *factor = scale * error + of_data;
            }
        })
    }

    /// Draws each chain's label from `softmax(d + U h)`.
    fn draw_labels(&mut self, kernel: Kernel, rows: usize, generative: f32, key: Key) {
        let (class_shape, classes) = (self.class_shape, self.class_shape.inputs);
        let own = &self.training.parameters[crate::rbm::parameter_count(self.training.shape)..];
        let scratch = self.training.layout.carve(&mut Arena::new(self.training.scratch));
        for (block, bias) in own[class_shape.weight_count()..].chunks(PANEL).enumerate() {
            let (tile, count) =
                (&mut scratch.tile[..rows * bias.len()], run_length(classes, block));
            let hidden = (&*self.chain.hidden, self.chain.capacity);
            visible_logits(kernel, (class_shape, own), block, hidden, bias, scratch.square, tile);
            for (logits, part) in
                self.drawn_logits.chunks_exact_mut(classes).zip(tile.chunks_exact(bias.len()))
            {
                logits[block * PANEL..][..count].copy_from_slice(&part[..count]);
            }
        }
        let mut random = key.stream();
        for (logits, label) in
            self.drawn_logits.chunks_exact_mut(classes).zip(&mut self.drawn_labels[..rows])
        {
            kernel.softmax(logits);
            let mut left = random.uniform();
            let drawn = logits.iter().position(|probability| {
                left -= probability;
                left < 0.0
            });
            *label = drawn.unwrap_or(classes - 1) as u32;
            self.bias_gradient[*label as usize] -= generative;
        }
    }

    fn learn(&mut self, compute: &Compute<'_>, rule: &Rule, rows: usize, row_share: f32) {
        let (kernel, settings, classes) = (compute.kernel, self.settings, self.class_shape.inputs);
        let (factors, labels, drawn_labels) =
            (&*self.factors, self.targets.labels(), &*self.drawn_labels);
        let (visible, _) = self.chain.states(self.training.shape.inputs);
        let class_rule = Rule { decay: rule.decay, ..rule.unpenalised() };
        let class_gradients = Tiles::new(self.class_gradients, PANEL * classes);
        self.training.update_panels(
            compute,
            rows,
            classes,
            class_gradients,
            |mut panel, class_gradients, scratch| {
                let (width, class_gradients) =
                    (panel.hidden_means.len(), class_gradients.next_tile());
                class_gradients.fill(0.0);
                for ((inputs, factors), &label) in panel
                    .positive
                    .chunks_exact_mut(width)
                    .zip(factors.chunks_exact(classes))
                    .zip(labels)
                {
                    let row = RowGradient {
                        factors,
                        label: label as usize,
                        sparsity: settings.sparsity * row_share,
                        target: settings.sparsity_target,
                    };
                    kernel.class_gradient(inputs, panel.own.values, &row, class_gradients);
                }
                let negative =
                    &mut scratch.tile[..if settings.generative > 0.0 { rows * width } else { 0 }];
                if !negative.is_empty() {
                    visible.multiply(compute, panel.weights.values, panel.bias.values, negative);
                    let row = RowGradient {
                        factors: &[-settings.generative * row_share],
                        label: 0,
                        sparsity: 0.0,
                        target: 0.0,
                    };
                    for (inputs, &label) in negative.chunks_exact_mut(width).zip(drawn_labels) {
                        let class = label as usize * width..(label as usize + 1) * width;
                        let weights = &panel.own.values[class.clone()];
                        kernel.class_gradient(inputs, weights, &row, &mut class_gradients[class]);
                    }
                }
                // `centre_rows` only masks and sums here. It zeroes the gradient of the padding
                // units, whose rounding errors Adam would otherwise scale up into full steps.
                let [mut real, mut sums, mut unused] = [[0.0; PANEL]; 3];
                real[..panel.units].fill(1.0);
                kernel.centre_rows(class_gradients, &[0.0; PANEL], &real, &mut unused[..width]);
                kernel.centre_rows(panel.positive, &[0.0; PANEL], &real, &mut sums[..width]);
                kernel.centre_rows(negative, &[0.0; PANEL], &real, &mut sums[..width]);
                let model = (!negative.is_empty()).then_some((visible, &*negative));
                let data = scratch.batch.operand();
                panel.learn(compute, rule, data, model, &sums[..width], scratch.square);
                let magnitude = panel.own.step_along(kernel, &class_rule, class_gradients);
                panel.add_magnitude(magnitude);
            },
        );
    }
}

#[derive(Clone, Copy)]
struct Sizes {
    shape: Shape,
    class_shape: Shape,
    capacity: Capacity,
}

impl Sizes {
    fn checked(settings: &Settings, capacity: Capacity, classes: usize) -> Result<Self> {
        settings.check()?;
        Ok(Self {
            shape: Shape::new(capacity.inputs, settings.hidden)?,
            class_shape: class_shape(classes, settings.hidden)?,
            capacity: capacity.checked()?,
        })
    }
}
