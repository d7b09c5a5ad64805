//! A model that owns its file's bytes.

use nrbm_core::{Annex, Classifier, Kernel, Model as Borrowed, Pipeline, Representation};

use super::{ModelKind, Notes};
use crate::base::{Error, Message, Result, message};

/// The key, among the settings, of a fit that was stopped early.
const UNFINISHED: &str = "unfinished";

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
        let json = serde_json::to_vec(notes).map_err(|error| Error::input(error.to_string()))?;
        Self::from_pipeline(&pipeline.with_notes(&json))
    }

    /// The same new model, recording whether its fit was stopped early.
    pub(crate) fn marked(self, is_unfinished: bool) -> Result<Self> {
        if !is_unfinished {
            return Ok(self);
        }
        let mut notes = self.notes.clone();
        let json = serde_json::to_vec(notes.set(UNFINISHED, true))
            .map_err(|error| Error::input(error.to_string()))?;
        Self::annexed(
            &self.pipeline().with_notes(&json),
            &[(Annex::Summary, self.file().annex(Annex::Summary))],
        )
    }

    /// A warning, if its fit was stopped early and cannot be resumed.
    pub fn unfinished_warning(&self) -> Option<Message> {
        self.notes.settings.contains_key(UNFINISHED).then(|| message!("the model's training was stopped before the end; train it again before relying on it"))
    }

    fn open(bytes: Aligned) -> Result<Self> {
        let opened =
            Opened::try_new(bytes, |bytes| Borrowed::open(&bytes.buffer[bytes.span.clone()]))?;
        // A model from C has no notes, or notes of the caller's own.
        let notes = serde_json::from_slice(opened.borrow_dependent().pipeline().notes())
            .unwrap_or_default();
        Ok(Self { opened, notes })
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
        let stacked = self.pipeline().classifier().is_some();
        let plain = |rbm: nrbm_core::rbm::Rbm<'_>| {
            rbm.settings()
                .map_or(self.notes.plain_rbm, |settings| settings.alpha == 0.0 && !settings.project)
        };
        match (self.pipeline().representation(), self.pipeline().classifier()) {
            (Some(Representation::Rbm(rbm)), _) if plain(rbm) => {
                if stacked {
                    ModelKind::RbmLasso
                } else {
                    ModelKind::Rbm
                }
            }
            (Some(Representation::Rbm(_)), _) => {
                if stacked {
                    ModelKind::NrbmLasso
                } else {
                    ModelKind::Nrbm
                }
            }
            (Some(_), _) => {
                if stacked {
                    ModelKind::NmfLasso
                } else {
                    ModelKind::Nmf
                }
            }
            (None, Some(Classifier::ClassRbm(_))) => ModelKind::ClassRbm,
            (None, _) => {
                let noted = self.notes.linear_kind.as_ref().and_then(|name| name.parse().ok());
                noted.filter(|kind: &ModelKind| kind.is_linear()).unwrap_or(ModelKind::Lasso)
            }
        }
    }

    /// The settings that it was trained with, including those chosen from the data.
    pub fn settings(&self) -> &serde_json::Map<String, serde_json::Value> {
        &self.notes.settings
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
