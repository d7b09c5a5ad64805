//! Changing a trained classifier's calibration or threshold.

use super::{Classifier, Decision, Pipeline};
use crate::class_rbm::ClassRbm;
use crate::error::{Error, Result, accept};
use crate::lasso::Linear;
use crate::layer::{check_parameters, padded};
use crate::slices::front;

impl<'a> Pipeline<'a> {
    /// The length of the storage that [`Pipeline::recalibrated`] needs.
    pub fn recalibrated_len(&self) -> usize {
        match self.classifier() {
            Some(Classifier::ClassRbm(model)) => model.parameters.len(),
            Some(Classifier::Linear(model)) => model.parameters.len(),
            None => 0,
        }
    }

    /// The model of two classes whose log-odds for a complete row are `slope` times this one's, plus
    /// `intercept`. They go into the classifier's own parameters, so the file needs no new section.
    /// It predicts in floats.
    pub fn recalibrated(self, slope: f32, intercept: f32, storage: &'a mut [f32]) -> Result<Self> {
        let (classifier, decision) = self.of_two_classes()?;
        if self.hazards().is_some() {
            return Err(Error::Unsupported(
                "a model of the time to an event takes a new baseline, and no line",
            ));
        }
        accept(slope > 0.0 && slope.is_finite(), "slope", slope, "a finite number above 0")?;
        let parameters = front(storage, self.recalibrated_len())?;
        let classifier = match classifier {
            Classifier::ClassRbm(model) => {
                parameters.copy_from_slice(model.parameters);
                let biases = &mut parameters[model.parameters.len() - padded(2)..][..2];
                biases.iter_mut().for_each(|bias| *bias *= slope);
                biases[decision.positive] += intercept;
                let (scale, history) = (model.scale * slope, model.history);
                Classifier::ClassRbm(ClassRbm::checked(model.shape, 2, scale, parameters, history)?)
            }
            Classifier::Linear(model) => {
                parameters
                    .iter_mut()
                    .zip(model.parameters)
                    .for_each(|(new, old)| *new = old * slope);
                // Its one row scores class 1, whichever class is positive.
                parameters[model.inputs] +=
                    if decision.positive == 1 { intercept } else { -intercept };
                check_parameters(parameters)?;
                Classifier::Linear(Linear { parameters, ..model })
            }
        };
        Ok(Self { classifier: Some((classifier, decision)), ..self.in_floats() })
    }

    /// The same model of two classes, deciding at another probability.
    pub fn with_threshold(self, threshold: f32) -> Result<Self> {
        let (classifier, decision) = self.of_two_classes()?;
        accept((0.0..=1.0).contains(&threshold), "threshold", threshold, "from 0 to 1")?;
        Ok(Self { classifier: Some((classifier, Decision { threshold, ..decision })), ..self })
    }

    fn of_two_classes(&self) -> Result<(Classifier<'a>, Decision<'a>)> {
        let classifier = self.classifier.filter(|_| self.classes() == 2);
        classifier.ok_or(Error::Unsupported("the model does not have two classes"))
    }
}
