//! What to find out about a model besides its measures.

use super::scores::ExistingScore;
use super::subgroups::{Grouping, warning_of_small};
use super::tested::Tested;
use super::{Characteristics, Evaluation, FoldPredictions, ModelFacts, Sites};
use crate::base::{Message, Result, Runtime, message};
use crate::dataset::Dataset;
use crate::explain::Overall;
use crate::model::Model;

/// A report has room for so many risk curves, and so many lines on the patients.
const CURVES: usize = 12;
const MOST_DESCRIBED: usize = 60;

/// What to find out about the first model of an evaluation. Columns are given by name, or by number
/// from 1, and an entry may list several with commas between them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Questions {
    /// Columns whose values are subgroups to measure it in.
    pub by: Vec<String>,
    /// Columns of existing scores to set beside it, in which higher means likelier to be positive.
    pub compare: Vec<String>,
    /// Whether to describe the patients and each column's effect, as a report does. With folds, this
    /// takes one more fit, on all the rows.
    pub describe: bool,
}

/// The questions, with their columns found and checked before any fit.
pub(super) struct Prepared {
    groupings: Vec<Grouping>,
    scores: Vec<ExistingScore>,
    sites: Option<Grouping>,
}

/// Some labelled rows, and what they were used for.
pub(super) type Part<'a> = (&'static str, &'a Tested<'a>, &'a [u32]);

impl Questions {
    /// Leaves the compared columns out of the features, unless the roles list them as numeric: a
    /// model that read a score would not be a fair rival to it.
    pub fn reserve(&self, data: &mut Dataset) -> Result<()> {
        let Some(table) = data.table() else { return Ok(()) };
        // A score may be in the test file alone.
        let found = |lists: &[String]| {
            Vec::from_iter(lists.iter().filter_map(|names| table.find_all(names).ok()).flatten())
        };
        let (inputs, compared) = (found(&data.roles().numeric), found(&self.compare));
        compared.into_iter().filter(|at| !inputs.contains(at)).try_for_each(|at| data.leave_out(at))
    }

    pub(super) fn prepare(&self, tested: &Tested<'_>) -> Result<Prepared> {
        Ok(Prepared {
            groupings: Grouping::all(tested.data, &self.by)?,
            scores: ExistingScore::all(tested, &self.compare)?,
            sites: Grouping::of_sites(tested.data)?,
        })
    }

    /// Says which of the compared columns the models did not read.
    pub(super) fn notes(&self, data: &Dataset) -> Result<Vec<Message>> {
        let Some(table) = data.table().filter(|_| !self.compare.is_empty()) else {
            return Ok(Vec::new());
        };
        let ignored = data.ignored()?;
        let compared = self.compare.iter().filter_map(|names| table.find_all(names).ok()).flatten();
        let note = |at: usize| {
            let name = table.columns()[at].name();
            message!("is compared with the models, and is not one of their inputs; [numeric {}] makes it both", name).about_column(name)
        };
        Ok(compared.filter(|at| ignored.contains(at)).map(note).collect())
    }
}

impl Prepared {
    /// Adds the subgroups and scores, given the first model's predictions.
    pub(super) fn answer(
        &self,
        evaluation: &mut Evaluation,
        tested: &Tested<'_>,
        folds: &[FoldPredictions],
    ) -> Result<()> {
        for grouping in &self.groupings {
            let groups = grouping.measure(tested, &evaluation.models[0].name, folds)?;
            evaluation.subgroups.extend(groups);
        }
        evaluation.warn(warning_of_small(&evaluation.subgroups));
        if let Some(sites) = &self.sites {
            let sites = Sites::new(sites, tested, &evaluation.models[0].name, folds)?;
            evaluation.warn(warning_of_small(&sites.each));
            evaluation.sites = Some(sites);
        }
        for score in &self.scores {
            let (result, messages) = score.measure(tested, (&evaluation.models[0], folds))?;
            evaluation.models.push(result);
            evaluation.warn(messages);
        }
        Ok(())
    }
}

/// Adds the model's facts, the patients of each part, and the columns' effects in the last.
pub(super) fn describe(
    evaluation: &mut Evaluation,
    model: &Model,
    parts: &[Part<'_>],
    runtime: &Runtime,
) -> Result<()> {
    evaluation.model = Some(ModelFacts::of(model));
    let Some(&(_, tested, rows)) = parts.last() else { return Ok(()) };
    let overall = Overall::new(model, tested.data, rows, Some(CURVES), runtime)?;
    let mut columns: Vec<usize> =
        overall.columns.iter().take(MOST_DESCRIBED).map(|own| own.index).collect();
    columns.sort_unstable();
    for &(part, own, rows) in parts {
        let described = Characteristics::new(part, (model, &columns), (own.data, own.labels), rows);
        evaluation.characteristics.push(described?);
    }
    evaluation.overall = Some(overall);
    Ok(())
}
