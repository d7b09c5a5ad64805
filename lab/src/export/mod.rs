//! A model's parameters, for other tools.

mod c;
mod c99;
mod identifiers;

use std::io::Write;

use nrbm_core::rbm::Rbm;
use nrbm_core::{Classifier, Representation};

use crate::base::Result;
use crate::model::Model;
use crate::model::parameters::{class_weights, table, weights};
use crate::write;

pub use c::c;
pub use c99::{PlainC, c99, c99_files};

/// Writes the parameters as NumPy's `.npz`.
///
/// | Model | Arrays |
/// | --- | --- |
/// | RBM | `weights` (visible x hidden), `visible_bias`, `hidden_bias` |
/// | Classification RBM | those, `class_weights` (classes x hidden), `class_bias`, `scale` |
/// | NMF | `weights` (inputs x factors) |
/// | Lasso | `coefficients` (one row for two classes, else one for each), `intercept` |
pub fn npz(model: &Model, out: &mut dyn Write) -> Result<()> {
    let mut arrays: Vec<(&str, Vec<usize>, Vec<f32>)> = Vec::new();
    let vector = |name, values: &[f32]| (name, vec![values.len()], values.to_vec());
    let machine = |rbm: &Rbm<'_>| {
        [
            ("weights", vec![rbm.visible(), rbm.hidden()], weights(rbm)),
            vector("visible_bias", rbm.visible_bias()),
            vector("hidden_bias", rbm.hidden_bias()),
        ]
    };
    match model.pipeline().representation() {
        Some(Representation::Rbm(rbm)) => arrays.extend(machine(&rbm)),
        Some(Representation::Nmf(nmf)) => {
            arrays.push((
                "weights",
                vec![nmf.inputs(), nmf.factors()],
                table(nmf.inputs(), nmf.factors(), |input, factor| nmf.weight(input, factor)),
            ));
        }
        _ => {}
    }
    match model.pipeline().classifier() {
        Some(Classifier::ClassRbm(classifier)) => {
            arrays.extend(machine(&classifier.rbm()));
            arrays.push((
                "class_weights",
                vec![classifier.classes(), classifier.rbm().hidden()],
                class_weights(&classifier),
            ));
            arrays.extend([
                vector("class_bias", classifier.class_bias()),
                vector("scale", &[classifier.scale()]),
            ]);
        }
        Some(Classifier::Linear(linear)) => {
            let (rows, intercepts): (Vec<&[f32]>, Vec<f32>) =
                (0..linear.classes()).filter_map(|class| linear.score(class)).unzip();
            arrays.extend([
                ("coefficients", vec![rows.len(), linear.inputs()], rows.concat()),
                vector("intercept", &intercepts),
            ]);
        }
        _ => {}
    }
    write::npz(
        out,
        &arrays
            .iter()
            .map(|(name, shape, values)| (*name, &shape[..], &values[..]))
            .collect::<Vec<_>>(),
    )
}
