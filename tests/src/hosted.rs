//! Small models and data sets for tests of the hosted library.

use nrbm::base::{Matrix, Storage};
use nrbm::read::Input;
use nrbm::{Dataset, Model, Roles, Runtime};
use nrbm_core::Kernel;
use nrbm_core::rbm::Rbm;

use crate::Stored;

/// One thread, on the fastest kernel.
pub fn runtime() -> Runtime {
    Runtime::serial(Kernel::detect())
}

/// Rows of `width` values.
pub fn dataset(values: Vec<f32>, width: usize, labels: Option<Vec<String>>) -> Dataset {
    let mut matrix = Matrix::new(values.len() / width, width, Storage::Floats(values));
    matrix.labels = labels;
    Dataset::new("synthetic", Input::Matrix(matrix), &Roles::default()).unwrap()
}

/// An RBM with these parameters; the weights have one row for each input.
pub fn rbm_model(weights: &[f32], visible_bias: &[f32], hidden_bias: &[f32]) -> Model {
    let mut storage = vec![0.0; Rbm::packed_len(visible_bias.len(), hidden_bias.len()).unwrap()];
    let rbm = Rbm::pack(weights, visible_bias, hidden_bias, &mut storage).unwrap();
    Model::from_bytes(Stored::of_rbm(rbm).bytes()).unwrap()
}
