//! A model's parameters as plain arrays, for other programs.

use super::{Classifier, Pipeline, Representation};

/// One array of parameters.
pub struct Array<'a> {
    /// Such as `weights`.
    pub name: &'static str,
    /// Its rows and columns, or only its length.
    pub shape: &'a [usize],
    /// The value at a row and column. A vector is one row.
    cell: &'a dyn Fn(usize, usize) -> f32,
}

impl Array<'_> {
    /// Its values, row after row.
    pub fn values(&self) -> impl ExactSizeIterator<Item = f32> {
        let width = self.shape.last().copied().unwrap_or(1);
        (0..self.shape.iter().product()).map(move |at| (self.cell)(at / width, at % width))
    }
}

impl Pipeline<'_> {
    /// Calls `visit` with each array of parameters.
    ///
    /// | Model | Arrays |
    /// | --- | --- |
    /// | RBM | `weights` (inputs x hidden), `visible_bias`, `hidden_bias` |
    /// | Classification RBM | those, `class_weights` (classes x hidden), `class_bias`, `scale` |
    /// | NMF | `weights` (inputs x factors) |
    /// | Lasso or net | `coefficients` (one row for two classes, else one for each), `intercept` |
    /// | Time to an event | also `horizons`, and `baseline` with a row for each [piece](crate::hazards::Piece) |
    pub fn for_each_array(&self, visit: &mut dyn FnMut(Array<'_>)) {
        let mut give = |name, shape: &[usize], cell: &dyn Fn(usize, usize) -> f32| {
            visit(Array { name, shape, cell })
        };
        let (inputs, units) = (self.encoder.inputs(), self.features());
        if let Some(layer) = self.hidden_layer() {
            give("weights", &[inputs, units], &|input, unit| layer.weight(input, unit));
        }
        if let Some(Representation::Rbm(rbm)) = self.hidden_layer() {
            give("visible_bias", &[inputs], &|_, at| rbm.visible_bias()[at]);
            give("hidden_bias", &[units], &|_, at| rbm.hidden_bias()[at]);
        }
        match self.classifier() {
            Some(Classifier::ClassRbm(model)) => {
                let classes = model.classes();
                give("class_weights", &[classes, units], &|class, at| {
                    model.class_weight(class, at)
                });
                give("class_bias", &[classes], &|_, at| model.class_bias()[at]);
                give("scale", &[1], &|_, _| model.scale());
            }
            Some(Classifier::Linear(model)) => {
                let scores = || (0..model.classes()).filter_map(|class| model.score(class));
                let (rows, skipped) = (scores().count(), model.classes() - scores().count());
                let score = |row| model.score(skipped + row).unwrap_or_default();
                give("coefficients", &[rows, model.inputs()], &|row, at| score(row).0[at]);
                give("intercept", &[rows], &|_, row| score(row).1);
            }
            None => {}
        }
        if let Some(hazards) = self.hazards() {
            give("horizons", &[hazards.horizons().len()], &|_, at| hazards.horizons()[at]);
            give("baseline", &[hazards.pieces().len(), 5], &|piece, at| {
                hazards.pieces()[piece][at]
            });
        }
    }

    /// The weights between the inputs and the hidden units or factors, if there are any.
    pub fn hidden_layer(&self) -> Option<Representation<'_>> {
        match self.classifier() {
            Some(Classifier::ClassRbm(model)) => Some(Representation::Rbm(model.rbm())),
            _ => self.representation,
        }
    }
}
