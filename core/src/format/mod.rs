//! The `.nrbm` file: checked once, then borrowed in place. `docs/format.md` is its specification.

mod annex;
mod checksum;
mod known_answer;
mod read;
mod sha256;
mod summary;
mod write;

pub use annex::{Annex, Card};
pub use summary::{ColumnSummary, Summary};

use crate::error::Result;
use crate::kernel::Kernel;
use crate::pipeline::Pipeline;

/// The version of the files that this release writes, and the latest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// This release, as `major * 1000000 + minor * 1000 + patch`.
pub const RELEASE: u32 = 1_000_000 * whole(env!("CARGO_PKG_VERSION_MAJOR"))
    + 1000 * whole(env!("CARGO_PKG_VERSION_MINOR"))
    + whole(env!("CARGO_PKG_VERSION_PATCH"));

const fn whole(digits: &str) -> u32 {
    let Ok(number) = u32::from_str_radix(digits, 10) else { panic!("a version has whole numbers") };
    number
}

/// As in PNG, the high byte, CR LF and Ctrl-Z are there to be damaged by a transfer in text mode.
const MAGIC: [u8; 8] = *b"\x89NRBM\r\n\x1a";

// The header's words after the magic, and its length in words.
const VERSION: usize = 2;
const LENGTH: usize = 3;
const CHECKSUM: usize = 4;
const SECTION_COUNT: usize = 5;
const WRITER: usize = 6;
const HEADER: usize = 8;

/// Sections start on multiples of this many bytes, so that weights lie on cache lines.
const ALIGNMENT: usize = 64;
/// The words before a learner's parameters: inputs, units, classes, scale, then zeros.
const LEARNER_HEADER: usize = ALIGNMENT / 4;
/// The section flag that says a reader must understand it.
const REQUIRED: u32 = 1;

type Tag = [u8; 4];
const ENCODER: Tag = *b"ENCO";
const MEANINGS: Tag = *b"COLS";
const DECIMAL_COMMAS: Tag = *b"MARK";
const LABELS: Tag = *b"LABL";
const RBM: Tag = *b"RBM ";
const NMF: Tag = *b"NMF ";
const CLASS_RBM: Tag = *b"CRBM";
const LINEAR: Tag = *b"LINR";
const DECISION: Tag = *b"DECI";
const HAZARDS: Tag = *b"HAZD";
const INTEGERS: Tag = *b"INTS";
const MIXTURE: Tag = *b"MIXT";
/// A mixture that [`keeps_directions`](crate::mixture::Mixture::keeps_directions).
const DIRECTED_MIXTURE: Tag = *b"MIXD";
const INPUT_MEANS: Tag = *b"MEAN";
const REPRESENTATION_HISTORY: Tag = *b"RHIS";
const CLASSIFIER_HISTORY: Tag = *b"CHIS";
const NOTES: Tag = *b"NOTE";
const KNOWN_ANSWER: Tag = *b"TEST";
const KNOWN: [Tag; 18] = [
    ENCODER,
    MEANINGS,
    DECIMAL_COMMAS,
    LABELS,
    RBM,
    NMF,
    CLASS_RBM,
    LINEAR,
    DECISION,
    HAZARDS,
    INTEGERS,
    MIXTURE,
    DIRECTED_MIXTURE,
    INPUT_MEANS,
    REPRESENTATION_HISTORY,
    CLASSIFIER_HISTORY,
    NOTES,
    KNOWN_ANSWER,
];

/// A checked model file. It is immutable, so threads can share it.
#[derive(Clone, Copy, Debug)]
pub struct Model<'a> {
    words: &'a [u32],
    pipeline: Pipeline<'a>,
}

impl<'a> Model<'a> {
    /// The stages of the model.
    pub fn pipeline(&self) -> &Pipeline<'a> {
        &self.pipeline
    }

    /// The file, without any bytes that followed it.
    pub fn bytes(&self) -> &'a [u8] {
        crate::slices::cast(self.words)
    }

    /// The file's format version.
    pub fn version(&self) -> u32 {
        self.words[VERSION]
    }

    /// The [`RELEASE`] that wrote the file. Those before 0.2.0 did not say.
    pub fn release(&self) -> Option<u32> {
        self.words.get(WRITER).copied().filter(|&release| release != 0)
    }

    /// The file's CRC-32, a short stand-in for [`Model::identity`]. It guards against accidents, not forgery.
    pub fn checksum(&self) -> u32 {
        self.words[CHECKSUM]
    }

    /// Runs the file's synthetic row through every stage, and checks the answer bit for bit.
    /// `scratch` is [`Pipeline::file_scratch_len`] long.
    pub fn self_test(&self, kernel: Kernel, scratch: &mut [f32]) -> Result<()> {
        known_answer::check(
            &self.pipeline,
            crate::slices::cast(self.section(KNOWN_ANSWER)),
            kernel,
            scratch,
        )
    }
}

/// A section of parameters, with the history of their training.
struct Learner<'a> {
    tag: Tag,
    /// Inputs, units and classes.
    sizes: [usize; 3],
    scale: f32,
    parameters: &'a [f32],
    history: &'a [u32],
}
