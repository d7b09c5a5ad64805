//! The training rows as one encoder gives them, and what is known of them before any fit.

use nrbm_core::lasso::Sign;

use super::columns::Columns;
use super::control::Chance;
use crate::base::Result;
use crate::dataset::Dataset;
use crate::fit::decision::Labelled;
use crate::fit::encoding::Fitted;
use crate::fit::{Recipe, signs, stacked};
use crate::metrics::moments::Moments;
use crate::model::Inputs;

pub(super) struct Encoded<'a> {
    /// Which pipelines it serves: see `ModelKind::takes_ranks`.
    pub(super) is_ranked: bool,
    pub(super) fitted: Fitted,
    pub(super) inputs: Inputs<'a>,
    pub(super) signs: Vec<Sign>,
    pub(super) moments: Moments,
    pub(super) columns: Columns,
    /// How far any input is correlated with each shuffle of the labels.
    pub(super) chance_correlation: Chance,
}

impl<'a> Encoded<'a> {
    /// `labellings` are the real one and then the shuffles.
    pub(super) fn new(
        data: &'a Dataset,
        recipe: &Recipe,
        labellings: &[Labelled<'_>],
        positive: u32,
    ) -> Result<Self> {
        let fitted = stacked::encoder(data, recipe, &labellings[0].rows)?;
        let inputs = fitted.encode(data, &labellings[0].rows)?;
        let rows = inputs.rows()?;
        let (moments, all) = (Moments::of(&rows), Vec::from_iter(0..rows.len() as u32));
        let correlate =
            |each: &Labelled<'_>| moments.correlations(&rows, &all, &each.classes, positive);
        let correlations = labellings[1..].iter().map(correlate).collect::<Result<Vec<_>>>()?;
        Ok(Self {
            is_ranked: recipe.kind.takes_ranks(),
            signs: signs::of_inputs(fitted.encoder(), Some(positive))?,
            columns: Columns::new(fitted.encoder(), &rows, &moments),
            chance_correlation: Chance::new(correlations.into_iter()),
            moments,
            fitted,
            inputs,
        })
    }
}
