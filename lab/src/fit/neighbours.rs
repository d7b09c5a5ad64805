//! One fold of cosine k-NN, on the encoded inputs or on a representation fitted to the fold.

use serde_json::{Map, Value};

use super::rbm::PREFERENCE;
use super::{Observer, Quiet, Recipe, encoding, fit};
use crate::base::{Message, Result, Runtime, input};
use crate::dataset::Dataset;
use crate::dataset::split::Split;
use crate::metrics::voting::{Neighbours, Votes};
use crate::model::{Binding, ModelKind, Source};

/// As in Nguyen et al.
const DEFAULT_NEIGHBOURS: usize = 4;
/// Rows are compared written out in full, which takes 2 GB at this many values.
const MOST_VALUES: usize = 1 << 29;

/// The test rows' votes, the settings used, and the warnings of the representation.
pub(crate) fn vote(
    data: &Dataset,
    tested: &Dataset,
    recipe: &Recipe,
    split: &Split,
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<(Votes, Map<String, Value>, Vec<Message>)> {
    super::signs::refuse_directions(data, recipe.kind)?;
    let (train, test, mut settings, warnings) =
        match ModelKind::of(recipe.kind.representation(), None) {
            Some(kind) => {
                let recipe = Recipe { kind, ..recipe.clone() };
                let (model, warnings) =
                    fit(data, &split.train, &recipe, runtime, &Quiet(observer))?.with_warnings()?;
                let warnings = warnings.into_iter().map(|warning| warning.within(kind)).collect();
                let train = model.transform(data, &split.train, runtime)?;
                let test = model.transform(tested, &split.test, runtime)?;
                (train, test, model.settings().clone(), warnings)
            }
            None => {
                let [train, test] = encoded(data, tested, recipe, split)?;
                (train, test, Map::new(), Vec::new())
            }
        };
    observer.go_on()?;
    let (labels, k) = (data.classes()?, recipe.neighbours.unwrap_or(DEFAULT_NEIGHBOURS));
    let classes: Vec<usize> =
        labels.labelled(&split.train).1.into_iter().map(|class| class as usize).collect();
    let width = train.len() / split.train.len().max(1);
    let search = Neighbours::new(&train, width, &classes, labels.classes().len())?;
    let votes = search.classify(&test, k, runtime.threads())?;
    settings.insert("neighbours".to_owned(), k.into());
    Ok((votes, settings, warnings))
}

/// The training and test rows as an RBM would be given them.
fn encoded(
    data: &Dataset,
    tested: &Dataset,
    recipe: &Recipe,
    split: &Split,
) -> Result<[Vec<f32>; 2]> {
    let fitted = encoding::fit(data, &split.train, &recipe.encoding, PREFERENCE)?;
    let width = fitted.encoder().inputs();
    if width.saturating_mul(split.train.len() + split.test.len()) > MOST_VALUES {
        return Err(input!(
            "{} inputs are too many to compare over so many rows; keep fewer with [words], or use nrbm+knn",
            width
        ));
    }
    let in_full = |source: &Dataset, rows: &[u32]| -> Result<Vec<f32>> {
        let inputs = Binding::new(fitted.encoder(), &Source::of(data), source)?.encode(rows)?;
        let (inputs, mut values) = (inputs.rows()?, vec![0.0; rows.len() * width]);
        values.chunks_exact_mut(width).zip(0..).for_each(|(row, at)| inputs.copy_row(at, row));
        Ok(values)
    };
    Ok([in_full(data, &split.train)?, in_full(tested, &split.test)?])
}
