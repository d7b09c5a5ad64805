//! How some models did on the same test rows, and the warnings that their figures call for.

use crate::base::{caution, message};
use serde::Serialize;

use super::tested::Differences;
use super::{
    Characteristics, Cohort, Design, ModelFacts, ModelResult, Refits, SampleSize, Sites, Subgroup,
};
use crate::base::{Error, Message, Result, figures};
use crate::explain::Overall;
use crate::model::ColumnShift;

/// With fewer test rows than this in a class, estimates are loose.
const FEW_ROWS: u64 = 30;

/// How one or more models did on the same test rows.
#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    /// The models, in the order given. The others are compared with the first.
    pub models: Vec<ModelResult>,
    /// The data.
    pub cohort: Cohort,
    /// How rows were divided into training and test sets.
    pub design: Design,
    /// Rows of a test file that were left out because their label is missing.
    pub unlabelled_test_rows: usize,
    /// Rows of a test file that were left out because they, or their patients, were trained on.
    pub dropped_test_rows: usize,
    /// The first model within each subgroup that was asked for.
    pub subgroups: Vec<Subgroup>,
    /// The first model at each site, if a column names them.
    pub sites: Option<Sites>,
    /// Whether there were enough patients to train a model of two classes.
    pub sample_size: Option<SampleSize>,
    /// How far the first model's risks move when it is trained on other rows.
    pub refits: Option<Refits>,
    /// How each column of the test rows differs from training. Folds have none.
    pub shift: Vec<ColumnShift>,
    /// The saved model, or the one that `overall` describes.
    pub model: Option<ModelFacts>,
    /// The patients by outcome, if a description was asked for.
    pub characteristics: Vec<Characteristics>,
    /// The columns' importance and risk curves, likewise.
    pub overall: Option<Overall>,
    /// The seed of every random choice.
    pub seed: u64,
    /// What a reader should know before trusting the figures.
    #[serde(skip)]
    pub warnings: Vec<Message>,
    /// The version of this library.
    pub version: &'static str,
}

impl Evaluation {
    /// Gathers the results, compares each later model with the first, and adds the warnings that
    /// the figures call for. Fails unless every model was tested on the same folds.
    pub(crate) fn new(
        cohort: Cohort,
        design: Design,
        seed: u64,
        mut models: Vec<ModelResult>,
    ) -> Result<Self> {
        let Some((first, others)) = models.split_first_mut() else {
            return Err(Error::usage("an evaluation needs at least one model"));
        };
        for other in others {
            other.difference = Some(other.compare_with(first)?);
        }
        let mut warnings =
            Vec::from_iter(scarce_classes(&cohort, first).into_iter().map(Message::from));
        warnings.extend(models.iter().flat_map(model_warnings));
        Ok(Self {
            models,
            cohort,
            design,
            unlabelled_test_rows: 0,
            dropped_test_rows: 0,
            subgroups: Vec::new(),
            sites: None,
            sample_size: None,
            refits: None,
            shift: Vec::new(),
            model: None,
            characteristics: Vec::new(),
            overall: None,
            seed,
            warnings,
            version: env!("CARGO_PKG_VERSION"),
        })
    }

    pub(super) fn add_differences(&mut self, differences: Differences) {
        self.shift = differences.shift;
        self.warn(differences.warnings);
    }

    /// Adds those warnings that it does not have yet.
    pub(crate) fn warn(&mut self, messages: impl IntoIterator<Item = Message>) {
        for message in messages {
            if !self.warnings.contains(&message) {
                self.warnings.push(message);
            }
        }
    }
}

fn scarce_classes(cohort: &Cohort, model: &ModelResult) -> Vec<String> {
    let tested = model.confusion.counts().iter().map(|row| row.iter().sum::<u64>());
    let scarce: Vec<_> = cohort.classes.iter().zip(tested).filter(|x| x.1 < FEW_ROWS).collect();
    let Some((class, rows)) = scarce.iter().min_by_key(|x| x.1) else { return Vec::new() };
    let others = match scarce.len() - 1 {
        0 => String::new(),
        1 => format!(", and 1 other class has fewer than {FEW_ROWS}"),
        more => format!(", and {more} other classes have fewer than {FEW_ROWS}"),
    };
    vec![format!(
        "Class \"{}\" has {}{others}. Figures from so few are rough.",
        class.name,
        figures::counted(*rows as usize, "test row"),
    )]
}

fn model_warnings(model: &ModelResult) -> Vec<Message> {
    let (name, folds) = (&model.name, model.folds.len());
    let undefined = model.folds.iter().filter(|fold| fold.measures.precision.is_none()).count();
    let precision = match undefined {
        0 => None,
        _ if undefined == folds => {
            Some(message!("{} called no row positive, so it has no precision.", name))
        }
        _ => Some(message!(
            "{} called no row positive in {} of {} folds; its precision is the mean of the others.",
            name,
            undefined,
            folds
        )),
    };
    let ranking = match model.auc_interval {
        _ if model.looks_reversed() => Some(caution!(
            "{} gives the positive rows the lower risks, so the outcome looks reversed here; check its coding, and name the event with [positive]",
            name
        )),
        Some([low, _]) if low <= 0.5 => Some(caution!(
            "{} has not been shown to beat chance: the interval for its AUC reaches 0.5 or below.",
            name
        )),
        _ => (model.mean.auc == Some(1.0)).then(|| {
            caution!(
                "{} separates the classes perfectly. Check that no column gives the label away.",
                name
            )
        }),
    };
    ranking.into_iter().chain(precision).collect()
}
