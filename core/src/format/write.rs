//! Writing a file. Its length is found by the same code with an empty buffer, so the two agree.

use super::*;
use crate::class_rbm::ClassRbm;
use crate::error::Error;
use crate::lasso::Linear;
use crate::pipeline::{Classifier, Representation};
use crate::slices::{cast, front};

impl Pipeline<'_> {
    /// The length in bytes of this pipeline's model file.
    pub fn file_len(&self) -> Result<usize> {
        self.annexed_len(&[])
    }

    /// As [`Pipeline::file_len`], with these optional sections.
    pub fn annexed_len(&self, annexes: &[(Annex, &[u8])]) -> Result<usize> {
        Ok(self.measure(annexes)?.0)
    }

    /// Writes the model file at the front of `out`, and returns its length. `scratch` is
    /// [`Pipeline::file_scratch_len`] long. After an error, `out` is untouched.
    pub fn write(&self, kernel: Kernel, scratch: &mut [f32], out: &mut [u8]) -> Result<usize> {
        self.write_annexed(&[], kernel, scratch, out)
    }

    /// As [`Pipeline::write`], with these optional sections. One that is empty is left out.
    pub fn write_annexed(
        &self,
        annexes: &[(Annex, &[u8])],
        kernel: Kernel,
        scratch: &mut [f32],
        out: &mut [u8],
    ) -> Result<usize> {
        let (length, sections) = self.measure(annexes)?;
        let out = front(out, length)?;
        self.check_parameters()?;
        let test_value = |column| known_answer::test_value(self, column);
        let answer = known_answer::answer(self, &test_value, kernel, scratch)?;
        out.fill(0);
        let mut writer = Writer { out, at: table_end(sections), sections: 0 };
        self.emit(&mut writer, answer)?;
        writer.annexes(annexes);
        let out = writer.out;
        out[..MAGIC.len()].copy_from_slice(&MAGIC);
        for (word, value) in [
            (VERSION, FORMAT_VERSION),
            (LENGTH, length as u32),
            (SECTION_COUNT, sections as u32),
            (WRITER, RELEASE),
        ] {
            out[4 * word..][..4].copy_from_slice(&value.to_le_bytes());
        }
        let checksum = checksum::of_file(out);
        out[4 * CHECKSUM..][..4].copy_from_slice(&checksum.to_le_bytes());
        Ok(length)
    }

    /// The file's length and its number of sections.
    fn measure(&self, annexes: &[(Annex, &[u8])]) -> Result<(usize, usize)> {
        let mut writer = Writer { out: &mut [], at: 0, sections: 0 };
        self.emit(&mut writer, &[])?;
        writer.annexes(annexes);
        let length = writer.at.saturating_add(table_end(writer.sections));
        u32::try_from(length).map(|_| (length, writer.sections)).map_err(|_| Error::TooLarge)
    }

    /// Refuses unusable parameters. `Trainer::model` still gives them after training has diverged.
    fn check_parameters(&self) -> Result<()> {
        if let Some(representation) = self.representation() {
            check_learner(&representation_parts, representation)?;
        }
        self.classifier().map_or(Ok(()), |classifier| check_learner(&classifier_parts, classifier))
    }

    fn emit(&self, writer: &mut Writer<'_>, answer: &[f32]) -> Result<()> {
        let (header, body) = self.encoder().words();
        writer.section(ENCODER, REQUIRED, &[cast(&header), cast(body)]);
        let (meanings, matter) = self.encoder().meaning_words();
        writer.section(MEANINGS, if matter { REQUIRED } else { 0 }, &[cast(meanings)]);
        writer.section(DECIMAL_COMMAS, REQUIRED, &[cast(self.encoder().decimal_commas)]);
        writer.section(LABELS, 0, &[cast(self.encoder().labels)]);
        if let Some(representation) = self.representation() {
            writer.learner(&representation_parts(representation), REPRESENTATION_HISTORY);
        }
        if let (Some(classifier), Some(decision)) = (self.classifier(), self.decision()) {
            writer.learner(&classifier_parts(classifier), CLASSIFIER_HISTORY);
            let (ends, text) = decision
                .classes
                .parts()
                .ok_or(Error::Unsupported("class names must come from `Names::pack`"))?;
            let header =
                [ends.len() as u32, decision.positive as u32, decision.threshold.to_bits()];
            let padding = &[0; 3][..text.len().wrapping_neg() % 4];
            writer.section(DECISION, REQUIRED, &[cast(&header), cast(ends), text, padding]);
        }
        writer.section(HAZARDS, REQUIRED, &[cast(self.hazards)]);
        if let Some(mixture) = self.mixture() {
            let tag = if mixture.keeps_directions() { DIRECTED_MIXTURE } else { MIXTURE };
            writer.section(tag, REQUIRED, &[cast(mixture.0)]);
        }
        writer.section(INTEGERS, REQUIRED, &[cast(self.integers)]);
        writer.section(INPUT_MEANS, 0, &[cast(self.input_means())]);
        writer.section(NOTES, 0, &[self.notes()]);

        let start = writer.at;
        (0..self.encoder().columns())
            .for_each(|column| writer.put(&known_answer::test_value(self, column).to_le_bytes()));
        (0..known_answer::outputs(self))
            .for_each(|output| writer.put(&answer.get(output).unwrap_or(&0.0).to_le_bytes()));
        writer.close(KNOWN_ANSWER, REQUIRED, start);
        Ok(())
    }
}

fn representation_parts(representation: Representation<'_>) -> Learner<'_> {
    let (tag, shape, parameters, history) = match representation {
        Representation::Rbm(rbm) => (RBM, rbm.shape, rbm.parameters, rbm.history),
        Representation::Nmf(nmf) => (NMF, nmf.shape, nmf.parameters, nmf.history),
    };
    Learner { tag, sizes: [shape.inputs, shape.units, 0], scale: 0.0, parameters, history }
}

fn classifier_parts(classifier: Classifier<'_>) -> Learner<'_> {
    match classifier {
        Classifier::ClassRbm(ClassRbm { shape, classes, scale, parameters, history, .. }) => {
            let sizes = [shape.inputs, shape.units, classes];
            Learner { tag: CLASS_RBM, sizes, scale, parameters, history }
        }
        Classifier::Linear(Linear { inputs, classes, parameters, history, .. }) => {
            Learner { tag: LINEAR, sizes: [inputs, 0, classes], scale: 0.0, parameters, history }
        }
    }
}

/// Not inlined, or the compiler loads a stage's uninitialised bytes before testing whether it is
/// present. That is harmless, but valgrind reports it in users' programs.
#[inline(never)]
fn check_learner<'a, T>(parts: &dyn Fn(T) -> Learner<'a>, stage: T) -> Result<()> {
    crate::layer::check_parameters(parts(stage).parameters).map_err(|_| Error::Diverged)
}

fn table_end(sections: usize) -> usize {
    (4 * (HEADER + 4 * sections)).next_multiple_of(ALIGNMENT)
}

/// Writes what fits in `out`, and counts everything.
struct Writer<'a> {
    out: &'a mut [u8],
    at: usize,
    sections: usize,
}

impl Writer<'_> {
    fn put(&mut self, bytes: &[u8]) {
        let end = self.at.saturating_add(bytes.len());
        if let Some(out) = self.out.get_mut(self.at..end) {
            out.copy_from_slice(bytes);
        }
        self.at = end;
    }

    /// Enters the bytes since `start` in the table of sections, unless there are none.
    fn close(&mut self, tag: Tag, flags: u32, start: usize) {
        if self.at == start {
            return;
        }
        let (end, entry) =
            (self.at, [u32::from_le_bytes(tag), flags, start as u32, (self.at - start) as u32]);
        self.at = 4 * (HEADER + 4 * self.sections);
        self.put(cast(&entry));
        self.sections += 1;
        self.at = end.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX);
    }

    fn section(&mut self, tag: Tag, flags: u32, parts: &[&[u8]]) {
        let start = self.at;
        parts.iter().for_each(|part| self.put(part));
        self.close(tag, flags, start);
    }

    fn annexes(&mut self, annexes: &[(Annex, &[u8])]) {
        annexes.iter().for_each(|(annex, bytes)| self.section(annex.tag(), 0, &[bytes]));
    }

    fn learner(&mut self, learner: &Learner<'_>, history_tag: Tag) {
        let mut header = [0; LEARNER_HEADER];
        header[..3].copy_from_slice(&learner.sizes.map(|size| size as u32));
        header[3] = learner.scale.to_bits();
        self.section(learner.tag, REQUIRED, &[cast(&header), cast(learner.parameters)]);
        self.section(history_tag, 0, &[cast(learner.history)]);
    }
}
