//! The models that an evaluation compares, when the user leaves that open.

use super::Questions;
use super::evaluate::{FoldJobs, Validated, Validation};
use crate::base::{Result, Runtime, message, usage};
use crate::dataset::Dataset;
use crate::dates::{self, DateOrder};
use crate::fit::{Observer, Recipe};
use crate::model::ModelKind;

/// Past this many rows times classes, a multinomial lasso takes far longer than the model beside it.
const MOST_SCORES_FOR_YARDSTICK: usize = 50_000;
/// Past this many rows times columns, a second yardstick is not worth its time.
const MOST_CELLS_FOR_NET: usize = 1_000_000;
/// With more rows, one pass over the folds already leaves little to the luck of the split.
const MOST_ROWS_REPEATED: usize = 5_000;

/// Some models to evaluate, and yardsticks to set them against.
#[derive(Clone, Debug)]
pub struct Comparison {
    recipes: Vec<Recipe>,
    /// How many were asked for. The rest are yardsticks.
    asked: usize,
    questions: Questions,
}

impl Comparison {
    /// These kinds, or else the ClassRBM, with the settings of one recipe. With `yardstick`, plain
    /// lasso follows, and `net` if there are two classes.
    pub fn new(settings: &Recipe, kinds: &[ModelKind], yardstick: bool) -> Result<Self> {
        let mut all = Vec::new();
        let mut add = |kind: &ModelKind| {
            if !all.contains(kind) {
                all.push(*kind);
            }
            all.len()
        };
        let asked = kinds.iter().map(&mut add).last().unwrap_or_else(|| add(&ModelKind::ClassRbm));
        if yardstick {
            add(&ModelKind::Lasso);
            add(&ModelKind::Net);
        }
        let mut recipes = settings.for_kinds(&all)?;
        // A yardstick is not shipped, so it is not rounded.
        recipes[asked..].iter_mut().for_each(|own| own.integer = None);
        Ok(Self { recipes, asked, questions: Questions::default() })
    }

    /// Also answers these questions about the first model.
    #[must_use]
    pub fn asking(self, questions: Questions) -> Self {
        Self { questions, ..self }
    }

    /// The model that the others are compared with.
    pub fn first(&self) -> &Recipe {
        &self.recipes[0]
    }

    /// As [`evaluate`](super::evaluate), without a yardstick that would take far longer than the rest.
    pub fn run(
        &self,
        data: &Dataset,
        validation: Validation<'_>,
        runtime: &Runtime,
        observer: &dyn Observer,
    ) -> Result<Validated> {
        self.plan(data, validation)?.run_all(runtime, observer)
    }

    /// What [`Comparison::run`] does, as jobs that can run anywhere.
    pub fn plan<'a>(&self, data: &'a Dataset, validation: Validation<'a>) -> Result<FoldJobs<'a>> {
        let classes = data.labels().map_or(0, |labels| labels.classes().len());
        let is_slow = classes > 2
            && classes * data.rows() > MOST_SCORES_FOR_YARDSTICK
            && self.first().beta.is_none();
        let columns = data.matrix().map(|matrix| matrix.columns);
        let columns = columns.or(data.table().map(|table| table.columns().len())).unwrap_or(0);
        let net_is_quick =
            classes == 2 && data.rows().saturating_mul(columns) <= MOST_CELLS_FOR_NET;
        let (asked, yardsticks) = self.recipes.split_at(self.asked);
        let is_quick =
            |recipe: &&Recipe| if recipe.kind.is_net() { net_is_quick } else { !is_slow };
        let recipes =
            Vec::from_iter(asked.iter().chain(yardsticks.iter().filter(is_quick)).cloned());
        let mut plan = FoldJobs::new(data, &recipes, validation, self.questions.clone())?;
        let left_out = message!(
            "lasso is slow on so many rows and classes, and was not added; name it in [model] to include it"
        );
        let has_lasso = recipes.iter().any(|recipe| recipe.kind == ModelKind::Lasso);
        plan.warnings.extend((!yardsticks.is_empty() && !has_lasso).then_some(left_out));
        Ok(plan)
    }
}

impl<'a> Validation<'a> {
    /// A test on other rows, or else from a date on, if either is given.
    pub fn held_out(
        test: Option<&'a Dataset>,
        split_date: Option<&str>,
        order: Option<DateOrder>,
    ) -> Result<Option<Self>> {
        match (test, split_date) {
            (Some(_), Some(_)) => Err(usage!("give [test] or [split_date], not both")),
            (None, Some(date)) => {
                Ok(Some(Self::Temporal { cutoff: dates::day(date, order)?, order }))
            }
            (test, None) => Ok(test.map(Self::Test)),
        }
    }

    /// The rows that are `held_out`, or else each site of this data, or else its folds: five unless
    /// given, and repeated four times unless there are many rows.
    pub fn choose(
        held_out: Option<Self>,
        data: &Dataset,
        folds: Option<usize>,
        repeats: Option<usize>,
    ) -> Result<Self> {
        if held_out.is_some() && folds.or(repeats).is_some() {
            return Err(usage!("[folds] and [repeats] do not apply with [test] or [split_date]"));
        }
        if held_out.is_none() && data.site_column().is_some() {
            let refusal = usage!(
                "[folds] and [repeats] do not apply with [site], which holds out one site at a time"
            );
            return folds.or(repeats).map_or(Ok(Self::Sites), |_| Err(refusal));
        }
        let usual = if data.rows() <= MOST_ROWS_REPEATED { 4 } else { 1 };
        Ok(held_out.unwrap_or(Self::Folds {
            folds: folds.unwrap_or(5),
            repeats: repeats.unwrap_or(usual),
        }))
    }
}
