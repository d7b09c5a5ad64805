//! One fold of cosine k-NN, on the encoded inputs or on a representation fitted to the fold.

use crate::base::Storage;
use serde_json::{Map, Value};
use std::borrow::Cow;

use super::{Observer, Quiet, Recipe, encoding, fit};
use crate::base::{Message, Result, Runtime};
use crate::dataset::Dataset;
use crate::dataset::split::Split;
use crate::fit::encoding::Preference;
use crate::metrics::voting::{Neighbours, Votes};
use crate::model::{Binding, ModelKind, Source};

/// As in Nguyen et al.
const DEFAULT_NEIGHBOURS: usize = 4;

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
    if data.weights().0.is_some() || data.times().is_some() {
        return Err(crate::base::usage!("nearest neighbours take no row weights and no times"));
    }
    let ([train, test], width, mut settings, warnings) =
        match ModelKind::of(recipe.kind.representation(), None) {
            Some(kind) => {
                let recipe = Recipe { kind, ..recipe.clone() };
                let (model, warnings) =
                    fit(data, &split.train, &recipe, runtime, &Quiet(observer))?.with_warnings()?;
                let warnings = warnings.into_iter().map(|warning| warning.within(kind)).collect();
                let train = model.transform(data, &split.train, runtime)?;
                let test = model.transform(tested, &split.test, runtime)?;
                let features = [train, test].map(|values| Cow::Owned(Storage::Floats(values)));
                (features, model.pipeline().features(), model.settings().clone(), warnings)
            }
            None => {
                let fitted =
                    encoding::fit(data, &split.train, &recipe.encoding, Preference::NEIGHBOURS)?;
                let test = Binding::new(fitted.encoder(), &Source::of(data), tested)?
                    .encode(&split.test)?;
                (
                    [fitted.encode(data, &split.train)?.storage, test.storage],
                    fitted.encoder().inputs(),
                    Map::new(),
                    Vec::new(),
                )
            }
        };
    observer.go_on()?;
    let (labels, k) = (data.classes()?, recipe.neighbours.unwrap_or(DEFAULT_NEIGHBOURS));
    let classes: Vec<usize> =
        labels.labelled(&split.train).1.into_iter().map(|class| class as usize).collect();
    let search = Neighbours::new(train.view(width)?, &classes, labels.classes().len())?;
    let votes = search.classify(test.view(width)?, k, runtime.threads())?;
    settings.insert("neighbours".to_owned(), k.into());
    Ok((votes, settings, warnings))
}
