//! Raw values -> encoder -> optional representation -> optional classifier.

mod adjust;
mod arrays;
mod batch;
mod blanks;
mod explain;
mod fill;
mod integers;
mod nearby;
mod range;
mod times;

pub use arrays::Array;
pub use blanks::{LEAST_SHARE, Marker};
pub use explain::Explanation;
pub use range::RiskRange;

use crate::class_rbm::ClassRbm;
use crate::encode::{Encoder, Label, Names};
use crate::error::{Error, Result, accept, expect_size, well_formed};
use crate::hazards::{Hazards, log_odds};
use crate::kernel::Kernel;
use crate::lasso::Linear;
use crate::nmf::Nmf;
use crate::rbm::{Rbm, expect_inputs};
use crate::slices::{at, front, split};

/// Features learned without labels.
#[derive(Clone, Copy, Debug)]
pub enum Representation<'a> {
    /// The hidden posteriors of an RBM or NRBM.
    Rbm(Rbm<'a>),
    /// The factors of an NMF.
    Nmf(Nmf<'a>),
}

impl Representation<'_> {
    /// The weight between an input and a hidden unit or factor.
    ///
    /// # Panics
    /// If either is out of range.
    pub fn weight(&self, input: usize, feature: usize) -> f32 {
        match self {
            Self::Rbm(rbm) => rbm.weight(input, feature),
            Self::Nmf(nmf) => nmf.weight(input, feature),
        }
    }
}

/// What turns inputs or features into class probabilities.
#[derive(Clone, Copy, Debug)]
pub enum Classifier<'a> {
    /// A classification RBM, which reads the inputs directly.
    ClassRbm(ClassRbm<'a>),
    /// Logistic regression.
    Linear(Linear<'a>),
}

impl Classifier<'_> {
    /// The classes that it scores.
    pub fn classes(&self) -> usize {
        match self {
            Self::ClassRbm(model) => model.classes,
            Self::Linear(model) => model.classes,
        }
    }
}

/// The classes, and how one of them is chosen.
#[derive(Clone, Copy, Debug)]
pub struct Decision<'a> {
    /// The name of each class.
    pub classes: Names<'a>,
    /// Of two classes, the one that the threshold and the log-odds are about.
    pub positive: usize,
    /// Of two classes, the positive one is predicted from this probability up. Of more, the likeliest is.
    pub threshold: f32,
}

impl<'a> Decision<'a> {
    /// Class 1 is positive, at a threshold of one half.
    pub fn new(classes: Names<'a>) -> Self {
        Self { classes, positive: 1, threshold: 0.5 }
    }

    /// The two classes that are compared, and their log-odds. Two logits become each class's own
    /// log-odds, which a sigmoid turns into its probability.
    #[inline]
    fn contrast_logits(&self, logits: &mut [f32]) -> ([usize; 2], f32) {
        let pair @ [class, versus] = contrast(self, logits);
        let log_odds = at(logits, class) - at(logits, versus);
        if let [first, second] = logits {
            (*first, *second) =
                if class == 0 { (log_odds, -log_odds) } else { (-log_odds, log_odds) };
        }
        (pair, log_odds)
    }

    /// Which of the two that are compared is predicted.
    #[inline]
    fn choose(&self, [class, versus]: [usize; 2], probabilities: &[f32]) -> usize {
        let is_chosen = probabilities.len() > 2 || at(probabilities, class) >= self.threshold;
        if is_chosen { class } else { versus }
    }
}

/// The outcome for one row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The predicted class.
    pub class: usize,
    /// The log-odds of the positive class of two. Of more, those of the likeliest against the next.
    pub log_odds: f32,
    /// Whether the row's values are unlikely together, as about 1 in 100 from the training source
    /// are. It is false for a model with no mixture.
    pub unfamiliar: bool,
}

/// The stages of a model, checked to fit together.
#[derive(Clone, Copy, Debug)]
pub struct Pipeline<'a> {
    encoder: Encoder<'a>,
    representation: Option<Representation<'a>>,
    classifier: Option<(Classifier<'a>, Decision<'a>)>,
    input_means: &'a [f32],
    notes: &'a [u8],
    /// The words of a mixture, or none.
    mixture: &'a [u32],
    /// The words of a baseline hazard, or none.
    pub(crate) hazards: &'a [u32],
    /// The words of its tables in whole numbers, or none.
    pub(crate) integers: &'a [u32],
    /// Models from before 0.2.0 do not, and keep their answers.
    pub(crate) flags_empty_rows: bool,
}

impl<'a> Pipeline<'a> {
    /// Joins the stages. There must be a representation, a classifier or both.
    pub fn new(
        encoder: Encoder<'a>,
        representation: Option<Representation<'a>>,
        classifier: Option<(Classifier<'a>, Decision<'a>)>,
    ) -> Result<Self> {
        Self::with_stages(encoder, representation, classifier, None)
    }

    /// The same, or with `hazards`, a model of the time to an event. Its classifier's log-odds against class 0
    /// are then log hazards: of the event for class 1, and of what competes with it for any class 2. The
    /// decision has two classes, of which the second is the event by the first horizon.
    pub fn with_stages(
        mut encoder: Encoder<'a>,
        representation: Option<Representation<'a>>,
        classifier: Option<(Classifier<'a>, Decision<'a>)>,
        hazards: Option<Hazards<'a>>,
    ) -> Result<Self> {
        if let Some(hazards) = hazards {
            let fits = |(own, decision): &(Classifier<'_>, Decision<'_>)| {
                own.classes() <= 3 && decision.positive == 1
            };
            well_formed(
                classifier.as_ref().is_some_and(fits),
                "the baseline hazard does not fit the classifier",
            )?;
            hazards.check()?;
        }
        well_formed(
            representation.is_some() || classifier.is_some(),
            "it has neither a representation nor a classifier",
        )?;
        let shape = representation.map(|representation| representation.shape());
        shape.map_or(Ok(()), |shape| {
            expect_size("inputs to the representation", encoder.inputs(), shape.inputs)
        })?;
        if let Some((classifier, decision)) = classifier {
            let (inputs, classes) = match classifier {
                Classifier::ClassRbm(model) => {
                    well_formed(
                        shape.is_none(),
                        "a classification RBM cannot follow a representation",
                    )?;
                    (model.shape.inputs, model.classes)
                }
                Classifier::Linear(model) => (model.inputs, model.classes),
            };
            let features = shape.map_or(encoder.inputs(), |shape| shape.units);
            expect_size("inputs to the classifier", features, inputs)?;
            let Decision { classes: names, positive, threshold } = decision;
            let classes = hazards.map_or(classes, |_| 2);
            expect_size("class names", classes, names.len())?;
            accept(positive < classes, "positive", positive as f32, "one of the classes")?;
            accept((0.0..=1.0).contains(&threshold), "threshold", threshold, "from 0 to 1")?;
        }
        encoder.is_integer = false;
        Ok(Self {
            encoder,
            representation,
            classifier,
            input_means: &[],
            notes: &[],
            mixture: &[],
            integers: &[],
            hazards: hazards.map_or(&[], |own| own.0),
            // With one column, an empty row is just that value's blank, which has its own flag and meaning.
            flags_empty_rows: classifier.is_some() && encoder.columns() > 1,
        })
    }

    /// Adds each input's mean over the training rows, which is the baseline of explanations.
    /// Without them, the baseline is a row of zeros.
    pub fn with_input_means(self, input_means: &'a [f32]) -> Result<Self> {
        expect_inputs(input_means, self.encoder.inputs())?;
        Ok(Self { input_means, ..self })
    }

    /// Adds bytes that are saved with the model and never interpreted here.
    #[must_use]
    pub fn with_notes(self, notes: &'a [u8]) -> Self {
        Self { notes, ..self }
    }

    /// Adds what a screen needs to know of the columns, packed in `storage`.
    pub fn with_labels(self, labels: &[Label<'_>], storage: &'a mut [u32]) -> Result<Self> {
        Ok(Self { encoder: self.encoder.pack_labels(labels, storage)?, ..self })
    }

    /// The encoder.
    pub fn encoder(&self) -> &Encoder<'a> {
        &self.encoder
    }

    /// The representation, if there is one.
    pub fn representation(&self) -> Option<Representation<'a>> {
        self.representation
    }

    /// The classifier, if there is one.
    pub fn classifier(&self) -> Option<Classifier<'a>> {
        self.classifier.map(|(classifier, _)| classifier)
    }

    /// The classes and threshold, if there is a classifier.
    pub fn decision(&self) -> Option<Decision<'a>> {
        self.classifier.map(|(_, decision)| decision)
    }

    /// The means given to [`Pipeline::with_input_means`], or none.
    pub fn input_means(&self) -> &'a [f32] {
        self.input_means
    }

    /// The bytes given to [`Pipeline::with_notes`], or none.
    pub fn notes(&self) -> &'a [u8] {
        self.notes
    }

    /// The representation, if it fills a row's blanks. It does in a model of a matrix that has no classifier.
    pub fn filler(&self) -> Option<Representation<'a>> {
        self.representation
            .filter(|_| self.classifier.is_none() && self.encoder.scaling().is_some())
    }

    /// The number of classes, or 0 without a classifier.
    pub fn classes(&self) -> usize {
        self.classifier.as_ref().map_or(0, |(_, decision)| decision.classes.len())
    }

    /// The number of values that [`Pipeline::transform`] gives, or 0 for a plain linear model.
    pub fn features(&self) -> usize {
        match (&self.representation, &self.classifier) {
            (Some(Representation::Rbm(rbm)), _) => rbm.hidden(),
            (Some(Representation::Nmf(nmf)), _) => nmf.factors(),
            (None, Some((Classifier::ClassRbm(model), _))) => model.shape.units,
            _ => 0,
        }
    }

    /// The length of the scratch that [`Pipeline::predict`] and [`Pipeline::transform`] need.
    pub fn scratch_len(&self) -> usize {
        let to_average = self.mixture().map_or(0, |_| self.encoder.inputs() + self.classes());
        (to_average + self.stage_scratch_len())
            .max(self.integers().map_or(0, |own| own.scratch_len()))
    }

    /// The part of the scratch that a row with no unknown input needs.
    fn stage_scratch_len(&self) -> usize {
        let scored = self.classifier.as_ref().map_or(0, |(own, _)| own.classes());
        self.representation.as_ref().map_or(scored, Representation::scratch_len)
    }

    /// The features of one encoded row: hidden posteriors, or factors. For a classification RBM
    /// they are the posteriors with the class summed out.
    pub fn transform(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        features: &mut [f32],
    ) -> Result<()> {
        let scratch = front(scratch, self.stage_scratch_len())?;
        match (&self.representation, &self.classifier) {
            (Some(Representation::Rbm(rbm)), _) => rbm.transform_row(kernel, inputs, features),
            (Some(Representation::Nmf(nmf)), _) => {
                nmf.transform_row(kernel, inputs, scratch, features)
            }
            (None, Some((Classifier::ClassRbm(model), _))) => {
                model.transform_row(kernel, inputs, scratch, features)
            }
            _ => Err(Error::Unsupported("a plain lasso has no features")),
        }
    }

    /// Each class's probability for one row from [`Pipeline::encode`]. With a mixture, an input
    /// that is NaN is unknown, and is averaged over. After an error, `probabilities` is untouched.
    #[inline]
    pub fn predict(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        probabilities: &mut [f32],
    ) -> Result<Prediction> {
        if self.encoder.is_integer() {
            return self.predict_in_integers(kernel, inputs, scratch, probabilities);
        }
        // The stages refuse NaN, so a complete row needs no search for it.
        match (self.predict_known(kernel, inputs, scratch, probabilities), self.mixture()) {
            (Ok(prediction), Some(mixture)) => {
                let unfamiliar = mixture.is_unfamiliar(&mixture.evidence(kernel, inputs));
                Ok(Prediction { unfamiliar, ..prediction })
            }
            (Err(Error::Value { .. }), Some(mixture)) => {
                Ok(self.average(kernel, mixture, inputs, scratch, probabilities)?.prediction)
            }
            (outcome, _) => outcome,
        }
    }

    #[inline]
    fn predict_known(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        probabilities: &mut [f32],
    ) -> Result<Prediction> {
        if let Some(hazards) = self.hazards() {
            let decision = self.decision_for(probabilities)?;
            let risk = hazards.risk(kernel, self.known_scores(kernel, inputs, scratch)?);
            crate::slices::copy(&[1.0 - risk, risk], probabilities);
            return Ok(Prediction {
                class: decision.choose([1, 0], probabilities),
                log_odds: log_odds(risk),
                unfamiliar: false,
            });
        }
        let decision = self.logits(kernel, inputs, scratch, probabilities)?;
        let (pair, log_odds) = decision.contrast_logits(probabilities);
        if probabilities.len() == 2 {
            kernel.sigmoid(probabilities)
        } else {
            kernel.softmax(probabilities)
        }
        Ok(Prediction { class: decision.choose(pair, probabilities), log_odds, unfamiliar: false })
    }

    /// The decision, if there is a classifier and `outputs` has a place for each class.
    fn decision_for(&self, outputs: &[f32]) -> Result<&Decision<'a>> {
        let (_, decision) =
            self.classifier.as_ref().ok_or(Error::Unsupported("the model has no classifier"))?;
        expect_size("classes", decision.classes.len(), outputs.len()).map(|()| decision)
    }

    /// The logit of each class of the decision, for a row with no unknown input.
    #[inline(always)]
    fn logits(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        logits: &mut [f32],
    ) -> Result<&Decision<'a>> {
        let decision = self.decision_for(logits)?;
        match self.hazards() {
            Some(hazards) => {
                let risk = hazards.risk(kernel, self.known_scores(kernel, inputs, scratch)?);
                crate::slices::copy(&[0.0, log_odds(risk)], logits);
            }
            None => self.learner_logits(kernel, inputs, scratch, logits)?,
        }
        Ok(decision)
    }

    fn learner_logits(
        &self,
        kernel: Kernel,
        inputs: &[f32],
        scratch: &mut [f32],
        logits: &mut [f32],
    ) -> Result<()> {
        let (classifier, _) =
            self.classifier.as_ref().ok_or(Error::Unsupported("the model has no classifier"))?;
        let scratch = front(scratch, self.stage_scratch_len())?;
        match (classifier, &self.representation) {
            (Classifier::ClassRbm(model), _) => model.logits(kernel, inputs, logits)?,
            (Classifier::Linear(model), None) => {
                expect_inputs(inputs, model.inputs)?;
                model.logits(kernel, inputs, logits)?;
            }
            (Classifier::Linear(model), Some(representation)) => {
                let (features, scratch) = split(scratch, model.inputs)?;
                match representation {
                    Representation::Rbm(rbm) => rbm.transform_row(kernel, inputs, features)?,
                    Representation::Nmf(nmf) => {
                        nmf.transform_row(kernel, inputs, scratch, features)?
                    }
                }
                model.logits(kernel, features, logits)?;
            }
        }
        Ok(())
    }
}

/// The two classes that log-odds compare.
fn contrast(decision: &Decision<'_>, logits: &[f32]) -> [usize; 2] {
    if logits.len() == 2 {
        return [decision.positive, 1 - decision.positive];
    }
    let best_except = |except: Option<usize>| {
        let candidates = (0..logits.len()).filter(|&class| Some(class) != except);
        candidates
            .reduce(|best, class| if at(logits, class) > at(logits, best) { class } else { best })
            .unwrap_or(0)
    };
    let best = best_except(None);
    [best, best_except(Some(best))]
}
