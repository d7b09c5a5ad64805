//! A model that owns its file's bytes.

use nrbm_core::encode::Encoder;
use nrbm_core::nmf::Nmf;
use nrbm_core::rbm::Rbm;
use nrbm_core::{Annex, Classifier, Kernel, Model as Borrowed, Pipeline, Representation};

use super::{ClassifierKind, ModelKind, Notes, RepresentationKind};
use crate::base::{Message, Result, message, usage};
use crate::dataset::Horizons;

/// Weights are read fastest from whole cache lines.
const ALIGNMENT: usize = 64;

/// Bytes with room to start on a cache line.
struct Aligned {
    buffer: Vec<u8>,
    span: std::ops::Range<usize>,
}

impl Aligned {
    fn filled(length: usize, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<Self> {
        let mut buffer = crate::base::memory::workspace(length + ALIGNMENT)?;
        let start = buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        fill(&mut buffer[start..start + length])?;
        Ok(Self { buffer, span: start..start + length })
    }
}

self_cell::self_cell! {
    struct Opened {
        owner: Aligned,
        #[covariant]
        dependent: Borrowed,
    }
}

/// A trained model: its encoder, parameters, classes, threshold and settings.
pub struct Model {
    opened: Opened,
    notes: Notes,
    /// For the time to an event, those that it is asked about.
    pub(super) horizons: Option<Horizons>,
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Model({}, {:08x})", self.kind(), self.file().checksum())
    }
}

impl Model {
    /// Copies a model file's bytes, checks them, and runs the self-test.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let model = Self::open(Aligned::filled(bytes.len(), |out| {
            out.copy_from_slice(bytes);
            Ok(())
        })?)?;
        model
            .file()
            .self_test(Kernel::detect(), &mut vec![0.0; model.pipeline().file_scratch_len()])?;
        Ok(model)
    }

    /// The model of a pipeline, such as one that was trained step by step.
    pub fn from_pipeline(pipeline: &Pipeline<'_>) -> Result<Self> {
        Self::annexed(pipeline, &[])
    }

    pub(crate) fn annexed(pipeline: &Pipeline<'_>, annexes: &[(Annex, &[u8])]) -> Result<Self> {
        let mut scratch = vec![0.0; pipeline.file_scratch_len()];
        Self::open(Aligned::filled(pipeline.annexed_len(annexes)?, |out| {
            Ok(pipeline.write_annexed(annexes, Kernel::detect(), &mut scratch, out).map(drop)?)
        })?)
    }

    pub(crate) fn with_notes(pipeline: Pipeline<'_>, notes: &Notes) -> Result<Self> {
        let (encoder, json) = (*pipeline.encoder(), notes.to_json());
        if encoder.has_labels() {
            return Self::from_pipeline(&pipeline.with_notes(&json));
        }
        let labels = super::labels::of(&encoder, notes);
        let mut storage = vec![0; Encoder::packed_labels_len(&labels)];
        Self::from_pipeline(&pipeline.with_labels(&labels, &mut storage)?.with_notes(&json))
    }

    /// A model with no classifier. The inputs' `means` may be empty, if they are not known.
    pub(crate) fn of_representation(
        encoder: &Encoder<'_>,
        learned: Representation<'_>,
        means: &[f32],
        notes: &Notes,
    ) -> Result<Self> {
        let bare = Pipeline::new(*encoder, Some(learned), None)?;
        Self::with_notes(if means.is_empty() { bare } else { bare.with_input_means(means)? }, notes)
    }

    /// An RBM or NMF with these weights, given as one row for each input. Only an RBM has the
    /// `biases`, of its inputs and of its units. It reads its rows as `like` does, or else takes
    /// values from 0 to 1 as they are.
    pub fn of_weights(
        kind: ModelKind,
        weights: &[f32],
        biases: [&[f32]; 2],
        like: Option<&Self>,
    ) -> Result<Self> {
        let [inputs, units] = biases.map(<[f32]>::len);
        let encoder =
            like.map_or_else(|| Encoder::unit(inputs), |like| Ok(*like.pipeline().encoder()))?;
        let mut notes = like.map(|like| like.notes.clone()).unwrap_or_default();
        (notes.kind, notes.course) = (Some(kind), Default::default());
        notes.set("hidden", units);
        let length = if kind == ModelKind::Nmf { Nmf::packed_len } else { Rbm::packed_len };
        let mut storage = vec![0.0; length(inputs, units)?];
        let learned = match kind {
            ModelKind::Nmf => Representation::Nmf(Nmf::pack(weights, inputs, units, &mut storage)?),
            ModelKind::Rbm | ModelKind::Nrbm => {
                Representation::Rbm(Rbm::pack(weights, biases[0], biases[1], &mut storage)?)
            }
            _ => return Err(usage!("only the weights of an RBM or NMF can be set")),
        };
        Self::of_representation(
            &encoder,
            learned,
            like.map_or(&[], |like| like.pipeline().input_means()),
            &notes,
        )
    }

    /// The same new model, recording whether its fit was stopped early.
    pub(crate) fn marked(self, is_unfinished: bool) -> Result<Self> {
        if !is_unfinished {
            return Ok(self);
        }
        let mut notes = self.notes.clone();
        notes.course.is_unfinished = true;
        let summary = (Annex::Summary, self.file().annex(Annex::Summary));
        Self::annexed(&self.pipeline().with_notes(&notes.to_json()), &[summary])
    }

    /// A warning, if its fit was stopped early and cannot be resumed.
    pub fn unfinished_warning(&self) -> Option<Message> {
        self.notes.course.is_unfinished.then(|| message!("the model's training was stopped before the end; train it again before relying on it"))
    }

    fn open(bytes: Aligned) -> Result<Self> {
        let opened =
            Opened::try_new(bytes, |bytes| Borrowed::open(&bytes.buffer[bytes.span.clone()]))?;
        let notes = Notes::from_json(opened.borrow_dependent().pipeline().notes())?;
        let spelt = |times: &[f32]| {
            let name = |&time: &f32| {
                let own = notes.horizons.as_ref().and_then(|own| {
                    Some(own.names[own.times.iter().position(|&own| own == time)?].clone())
                });
                own.unwrap_or_else(|| time.to_string())
            };
            Horizons { names: times.iter().map(name).collect(), times: times.to_vec() }
        };
        let horizons =
            opened.borrow_dependent().pipeline().hazards().map(|own| spelt(own.horizons()));
        Ok(Self { opened, notes, horizons })
    }

    /// The model file.
    pub fn bytes(&self) -> &[u8] {
        self.file().bytes()
    }

    /// The checked view of the file, with its version and checksum.
    pub fn file(&self) -> &Borrowed<'_> {
        self.opened.borrow_dependent()
    }

    /// The stages of the model.
    pub fn pipeline(&self) -> &Pipeline<'_> {
        self.file().pipeline()
    }

    /// What kind of model it is.
    pub fn kind(&self) -> ModelKind {
        // Weights alone do not tell an RBM from an NRBM, or a net from a lasso, so the notes do.
        let noted = self.notes.kind;
        let representation = self.pipeline().representation().map(|stage| match stage {
            Representation::Rbm(rbm) => {
                let is_plain = rbm.settings().map(|used| used.alpha == 0.0 && !used.project);
                match is_plain.unwrap_or(noted.is_some_and(ModelKind::has_plain_machine)) {
                    true => RepresentationKind::Rbm,
                    false => RepresentationKind::Nrbm,
                }
            }
            _ => RepresentationKind::Nmf,
        });
        let classifier = self.pipeline().classifier().map(|stage| match stage {
            Classifier::ClassRbm(_) => ClassifierKind::ClassRbm,
            _ => ClassifierKind::Lasso,
        });
        match ModelKind::of(representation, classifier).unwrap_or(ModelKind::Lasso) {
            kind if kind.is_linear() => noted.filter(|noted| noted.is_linear()).unwrap_or(kind),
            kind => kind,
        }
    }

    /// The settings that it was trained with, including those chosen from the data.
    pub fn settings(&self) -> &serde_json::Map<String, serde_json::Value> {
        &self.notes.settings
    }

    /// The version of the release that wrote it. Those before 0.2.0 did not say.
    pub fn made_by(&self) -> Option<String> {
        let dotted = |own| format!("{}.{}.{}", own / 1_000_000, own / 1000 % 1000, own % 1000);
        self.file().release().map(dotted)
    }

    /// The number of rows that it was trained on, if known.
    pub fn training_rows(&self) -> Option<usize> {
        self.notes.rows
    }

    /// The name of the column that it predicts, if known.
    pub fn label(&self) -> Option<&str> {
        self.notes.source.label.as_deref().filter(|_| self.pipeline().classes() > 0)
    }

    pub(crate) fn notes(&self) -> &Notes {
        &self.notes
    }
}
