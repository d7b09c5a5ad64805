//! Checking a file, so that nothing done with it afterwards can fail on its account.

use super::*;
use crate::class_rbm::ClassRbm;
use crate::encode::{Encoder, Names};
use crate::error::{Error, malformed, well_formed};
use crate::lasso::Linear;
use crate::layer::Shape;
use crate::mixture::Mixture;
use crate::nmf::Nmf;
use crate::pipeline::{Classifier, Decision, Representation};
use crate::rbm::Rbm;
use crate::slices::cast;

impl<'a> Model<'a> {
    /// Whether these first bytes of a file are those of a model.
    pub fn has_magic(start: &[u8]) -> bool {
        start.starts_with(&MAGIC)
    }

    /// Checks a file and borrows it. The bytes must start at a multiple of 4, and 64 is fastest.
    /// Bytes after the file's end, such as the rest of a flash page, are ignored.
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let words = envelope(bytes)?;
        let sections = Sections::checked(words)?;
        if crate::IS_LEAN && sections.bytes(HAZARDS).or(sections.bytes(INTEGERS)).is_some() {
            return Err(Error::Unsupported("a lean build has no times and no whole numbers"));
        }
        let read = || {
            let mut pipeline = read_pipeline(&sections)?;
            pipeline.flags_empty_rows &= words.get(WRITER) != Some(&0);
            let known_answer: &[f32] = cast(sections.words(KNOWN_ANSWER).unwrap_or_default());
            well_formed(
                known_answer.len()
                    == pipeline.encoder().columns() + known_answer::outputs(&pipeline),
                "the self-test is missing",
            )?;
            Ok(Self { words, pipeline })
        };
        // The constructors report a bad size or setting as the caller's mistake. Here it came from
        // the file, so report the file as malformed.
        read().map_err(|error| match error {
            Error::Malformed(_) => error,
            _ => malformed("its parts do not fit together"),
        })
    }
}

/// Checks the magic, version, length and checksum, and returns the file's words.
fn envelope(bytes: &[u8]) -> Result<&[u32]> {
    if bytes.is_empty() || !bytes.iter().zip(MAGIC).all(|(&found, expected)| found == expected) {
        return Err(Error::NotAModel);
    }
    if !bytes.as_ptr().addr().is_multiple_of(4) {
        return Err(Error::Misaligned);
    }
    let words: &[u32] = cast(bytes);
    let header = words.first_chunk::<HEADER>().ok_or(Error::Truncated)?;
    if header[VERSION] > FORMAT_VERSION {
        return Err(Error::FutureVersion);
    }
    let file = bytes.get(..header[LENGTH] as usize).ok_or(Error::Truncated)?;
    if file.len() < 4 * HEADER || checksum::of_file(file) != header[CHECKSUM] {
        return Err(Error::Checksum);
    }
    well_formed(header[VERSION] != 0 && file.len() % 4 == 0, "its header is not valid")?;
    Ok(cast(file))
}

struct Sections<'a> {
    file: &'a [u8],
    /// Each section's tag, flags, offset and length in bytes.
    table: &'a [[u32; 4]],
}

impl<'a> Sections<'a> {
    fn checked(words: &'a [u32]) -> Result<Self> {
        let (header, body) = words.split_first_chunk::<HEADER>().ok_or(Error::Truncated)?;
        let table = body.as_chunks().0.get(..header[SECTION_COUNT] as usize);
        let sections = Self {
            file: cast(words),
            table: table.ok_or(malformed("its table of sections is cut short"))?,
        };
        let mut seen = [false; KNOWN.len()];
        for &[tag, flags, offset, length] in sections.table {
            let inside = u64::from(offset) + u64::from(length) <= sections.file.len() as u64;
            well_formed(
                inside && (offset as usize).is_multiple_of(ALIGNMENT),
                "a section is out of place",
            )?;
            match KNOWN.iter().position(|known| *known == tag.to_le_bytes()) {
                Some(index) => well_formed(
                    !core::mem::replace(&mut seen[index % KNOWN.len()], true),
                    "a section occurs twice",
                )?,
                None if flags & REQUIRED != 0 => return Err(Error::FutureVersion),
                None => {}
            }
        }
        Ok(sections)
    }

    fn bytes(&self, tag: Tag) -> Option<&'a [u8]> {
        let &[_, _, offset, length] =
            self.table.iter().find(|entry| entry[0].to_le_bytes() == tag)?;
        self.file.get(offset as usize..offset as usize + length as usize)
    }

    fn words(&self, tag: Tag) -> Option<&'a [u32]> {
        self.bytes(tag).map(cast)
    }

    fn learner(&self, tag: Tag, history: Tag) -> Result<Option<Learner<'a>>> {
        let Some(words) = self.words(tag) else { return Ok(None) };
        let (header, parameters) = words
            .split_first_chunk::<LEARNER_HEADER>()
            .ok_or(malformed("a section is cut short"))?;
        let sizes = [header[0] as usize, header[1] as usize, header[2] as usize];
        let (scale, history) = (f32::from_bits(header[3]), self.words(history).unwrap_or_default());
        Ok(Some(Learner { tag, sizes, scale, parameters: cast(parameters), history }))
    }
}

fn read_pipeline<'a>(sections: &Sections<'a>) -> Result<Pipeline<'a>> {
    let encoder = Encoder::from_words(sections.words(ENCODER).unwrap_or_default())?;
    let encoder =
        sections.words(MEANINGS).map_or(Ok(encoder), |words| encoder.with_meaning_words(words))?;
    let mut encoder =
        encoder.with_decimal_commas(sections.words(DECIMAL_COMMAS).unwrap_or_default());
    encoder.labels = sections.words(LABELS).unwrap_or_default();
    let hazards = sections.words(HAZARDS).filter(|_| !crate::IS_LEAN).map(crate::hazards::Hazards);
    let pipeline = Pipeline::with_stages(
        encoder,
        read_representation(sections)?,
        read_classifier(sections)?,
        hazards,
    )?;
    let mut pipeline = match [MIXTURE, DIRECTED_MIXTURE].map(|tag| sections.words(tag).map(Mixture))
    {
        [None, None] => pipeline,
        [Some(mixture), None] | [None, Some(mixture)] => pipeline.with_mixture(mixture)?,
        _ => return Err(malformed("it has two mixtures")),
    };
    if let Some(words) = sections.words(INTEGERS).filter(|_| !crate::IS_LEAN) {
        pipeline.set_integers(words)?;
    }
    let pipeline = pipeline.with_notes(sections.bytes(NOTES).unwrap_or_default());
    sections.words(INPUT_MEANS).map_or(Ok(pipeline), |means| pipeline.with_input_means(cast(means)))
}

fn read_representation<'a>(sections: &Sections<'a>) -> Result<Option<Representation<'a>>> {
    let learner = |tag| sections.learner(tag, REPRESENTATION_HISTORY);
    Ok(match (learner(RBM)?, learner(NMF)?) {
        (None, None) => None,
        (Some(Learner { sizes: [inputs, units, _], parameters, history, .. }), None) => Some(
            Representation::Rbm(Rbm::checked(Shape::new(inputs, units)?, parameters, history)?),
        ),
        (None, Some(Learner { sizes: [inputs, units, _], parameters, history, .. })) => Some(
            Representation::Nmf(Nmf::checked(Shape::new(inputs, units)?, parameters, history)?),
        ),
        _ => return Err(malformed("it has two representations")),
    })
}

fn read_classifier<'a>(sections: &Sections<'a>) -> Result<Option<(Classifier<'a>, Decision<'a>)>> {
    let learner = |tag| sections.learner(tag, CLASSIFIER_HISTORY);
    let classifier = match (learner(CLASS_RBM)?, learner(LINEAR)?) {
        (None, None) => return Ok(None),
        (
            Some(Learner { sizes: [inputs, units, classes], scale, parameters, history, .. }),
            None,
        ) => {
            let shape = Shape::new(inputs, units)?;
            Classifier::ClassRbm(ClassRbm::checked(shape, classes, scale, parameters, history)?)
        }
        (None, Some(Learner { sizes: [inputs, _, classes], parameters, history, .. })) => {
            Classifier::Linear(Linear { history, ..Linear::new(inputs, classes, parameters)? })
        }
        _ => return Err(malformed("it has two classifiers")),
    };
    let words = sections.words(DECISION).and_then(|words| words.split_first_chunk());
    let (&[classes, positive, threshold], names) =
        words.ok_or(malformed("its classes are missing"))?;
    let decision = Decision {
        classes: Names::from_words(classes as usize, names)?,
        positive: positive as usize,
        threshold: f32::from_bits(threshold),
    };
    Ok(Some((classifier, decision)))
}
