//! Passing models between the reference and the product.

use nrbm_core::class_rbm::ClassRbm;
use nrbm_core::encode::{Encoder, Names};
use nrbm_core::rbm::Rbm;
use nrbm_core::{Classifier, Decision, Kernel, Model, Pipeline, Representation};

use crate::reference::Machine;

/// The same values as `f64`.
pub fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

/// Compares values, with a tolerance that is absolute up to 1 and relative beyond.
#[track_caller]
pub fn assert_close(
    found: &[f64],
    expected: &[f64],
    tolerance: f64,
    context: impl std::fmt::Debug,
) {
    assert_eq!(found.len(), expected.len(), "{context:?}");
    for (at, (found, wanted)) in found.iter().zip(expected).enumerate() {
        let close = (found - wanted).abs() <= tolerance * wanted.abs().max(1.0);
        assert!(close, "value {at} of {} is {found}, not {wanted}: {context:?}", expected.len());
    }
}

/// A pipeline's model file.
pub fn file_of(pipeline: &Pipeline<'_>) -> Stored {
    let mut bytes = vec![0xa5; pipeline.file_len().unwrap()];
    let mut scratch = vec![f32::NAN; pipeline.file_scratch_len()];
    assert_eq!(pipeline.write(Kernel::detect(), &mut scratch, &mut bytes), Ok(bytes.len()));
    Stored::new(&bytes)
}

/// The bytes of a model file, suitably aligned.
pub struct Stored {
    buffer: Vec<u8>,
    start: usize,
}

impl Stored {
    /// Copies any bytes.
    pub fn new(bytes: &[u8]) -> Self {
        let mut buffer: Vec<u8> = Vec::with_capacity(bytes.len() + 4);
        let start = buffer.as_ptr().addr().wrapping_neg() % 4;
        buffer.resize(start, 0);
        buffer.extend(bytes);
        Self { buffer, start }
    }

    /// An RBM, over inputs in [0, 1].
    pub fn of_rbm(rbm: Rbm<'_>) -> Self {
        let encoder = Encoder::unit(rbm.visible()).unwrap();
        file_of(&Pipeline::new(encoder, Some(Representation::Rbm(rbm)), None).unwrap())
    }

    /// A classification RBM, over inputs in [0, 1].
    pub fn of_class_rbm(model: ClassRbm<'_>) -> Self {
        Self::of_classifier(Encoder::unit(model.rbm().visible()).unwrap(), model)
    }

    /// A classification RBM behind any encoder. Its classes are named by their numbers.
    pub fn of_classifier(encoder: Encoder<'_>, model: ClassRbm<'_>) -> Self {
        let names: Vec<_> = (0..model.classes()).map(|class| class.to_string()).collect();
        let names = names.iter().map(String::as_str);
        let mut storage = vec![0; Names::packed_len(names.clone())];
        let decision = Decision::new(Names::pack(names, &mut storage).unwrap());
        let classifier = Some((Classifier::ClassRbm(model), decision));
        file_of(&Pipeline::new(encoder, None, classifier).unwrap())
    }

    /// The product's form of a reference machine.
    pub fn of_machine(machine: &Machine) -> Self {
        let Machine { visible, hidden, classes, scale, .. } = *machine;
        let values: Vec<_> = machine.values.iter().map(|&value| value as f32).collect();
        let [u, a, b, d] = [machine.u(0, 0), machine.a(0), machine.b(0), machine.d(0)];
        let mut storage = vec![f32::NAN; Rbm::packed_len(visible, hidden).unwrap()];
        let rbm = Rbm::pack(&values[..u], &values[a..b], &values[b..d], &mut storage).unwrap();
        if classes == 0 {
            return Self::of_rbm(rbm);
        }
        let mut storage = vec![f32::NAN; ClassRbm::packed_len(visible, hidden, classes).unwrap()];
        Self::of_class_rbm(
            ClassRbm::pack(&rbm, &values[u..a], &values[d..], scale as f32, &mut storage).unwrap(),
        )
    }

    /// The file.
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..]
    }

    /// The pipeline of a file that must be valid.
    pub fn pipeline(&self) -> Pipeline<'_> {
        *Model::open(self.bytes()).unwrap().pipeline()
    }

    /// The RBM that the file must hold.
    pub fn rbm(&self) -> Rbm<'_> {
        let Some(Representation::Rbm(rbm)) = self.pipeline().representation() else {
            panic!("no RBM")
        };
        rbm
    }

    /// The classification RBM that the file must hold.
    pub fn class_rbm(&self) -> ClassRbm<'_> {
        let Some(Classifier::ClassRbm(model)) = self.pipeline().classifier() else {
            panic!("no classification RBM")
        };
        model
    }
}

fn read(rbm: Rbm<'_>, classes: usize, class_weights: &[f32], class_bias: &[f32]) -> Machine {
    let (visible, hidden) = (rbm.visible(), rbm.hidden());
    let weights: Vec<_> =
        (0..visible * hidden).map(|at| rbm.weight(at / hidden, at % hidden)).collect();
    let values =
        [&weights, class_weights, rbm.visible_bias(), rbm.hidden_bias(), class_bias].concat();
    Machine { values: widen(&values), ..Machine::new(visible, hidden, classes) }
}

impl From<Rbm<'_>> for Machine {
    fn from(rbm: Rbm<'_>) -> Self {
        read(rbm, 0, &[], &[])
    }
}

impl From<ClassRbm<'_>> for Machine {
    fn from(model: ClassRbm<'_>) -> Self {
        let (classes, hidden) = (model.classes(), model.rbm().hidden());
        let weights: Vec<_> =
            (0..classes * hidden).map(|at| model.class_weight(at / hidden, at % hidden)).collect();
        Self {
            scale: model.scale().into(),
            ..read(model.rbm(), classes, &weights, model.class_bias())
        }
    }
}
