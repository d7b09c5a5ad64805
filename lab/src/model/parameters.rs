//! A learner's packed weights as plain rows.

use nrbm_core::class_rbm::ClassRbm;
use nrbm_core::rbm::Rbm;

/// An RBM's weights, one row for each visible unit.
pub(crate) fn weights(rbm: &Rbm<'_>) -> Vec<f32> {
    table(rbm.visible(), rbm.hidden(), |visible, hidden| rbm.weight(visible, hidden))
}

/// A classification RBM's class weights, one row for each class.
pub(crate) fn class_weights(model: &ClassRbm<'_>) -> Vec<f32> {
    table(model.classes(), model.rbm().hidden(), |class, hidden| model.class_weight(class, hidden))
}

pub(crate) fn table(rows: usize, columns: usize, cell: impl Fn(usize, usize) -> f32) -> Vec<f32> {
    let mut cells = Vec::with_capacity(rows * columns);
    (0..rows).for_each(|row| cells.extend((0..columns).map(|column| cell(row, column))));
    cells
}
