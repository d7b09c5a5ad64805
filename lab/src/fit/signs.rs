//! The signs of a linear model's weights that make its risk follow each column's direction.

use nrbm_core::encode::{Direction, Encoder};
use nrbm_core::lasso::Sign;

use crate::base::{Result, quote, usage};
use crate::dataset::Dataset;
use crate::model::ModelKind;

/// The name of a column that has a direction, if any has.
pub(crate) fn directed_column(data: &Dataset) -> Result<Option<&str>> {
    let (ignored, columns) =
        (data.ignored()?, data.table().map_or(&[][..], |table| table.columns()));
    let is_feature = |index: &usize| !data.is_reserved(*index) && !ignored.contains(index);
    let mut features = (0..columns.len()).filter(is_feature).map(|index| &columns[index]);
    Ok(features.find(|column| column.meaning.direction.is_some()).map(|column| column.name()))
}

/// Refuses a direction, for a kind of model that could break it.
pub(crate) fn refuse_directions(data: &Dataset, kind: ModelKind) -> Result<()> {
    directed_column(data)?.map_or(Ok(()), |name| {
        Err(usage!(
            "{} cannot promise that the risk follows the direction of {}; \
             use [model nrbm+net], net, lasso or classrbm, or leave the direction out",
            kind,
            quote(name)
        ))
    })
}

/// The sign of each input's weight in the log-odds of class 1, or none if no column has a direction.
pub(crate) fn of_inputs(encoder: &Encoder<'_>, positive: Option<u32>) -> Result<Vec<Sign>> {
    let mut signs = Vec::new();
    for (input, direction) in super::directions::of_inputs(encoder, positive)? {
        signs.resize(encoder.inputs(), Sign::Any);
        let rises = direction == Direction::Increasing;
        signs[input] = if rises { Sign::Nonnegative } else { Sign::Nonpositive };
    }
    Ok(signs)
}
