//! The signs of a linear model's weights that make its risk follow each column's direction.

use nrbm_core::encode::{ColumnKind, Direction, Encoder};
use nrbm_core::lasso::Sign;

use crate::base::{Result, quote, usage};
use crate::data::Dataset;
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
/// Each of a number's ramps rises with it, so weights of one sign make the risk monotone.
pub(crate) fn of_inputs(encoder: &Encoder<'_>, positive: Option<u32>) -> Result<Vec<Sign>> {
    let mut signs = Vec::new();
    for column in (0..encoder.columns()).filter_map(|index| encoder.column(index)) {
        let Some(direction) = column.meaning().direction() else { continue };
        let name = quote(column.name().unwrap_or_default());
        let rises = match (positive, column.kind()) {
            (None, _) => {
                Err(usage!("the direction of {} needs two classes; make two with [positive]", name))
            }
            (Some(class), ColumnKind::Ramps | ColumnKind::Curve) => {
                Ok((direction == Direction::Increasing) == (class == 1))
            }
            (_, ColumnKind::Bins) => {
                Err(usage!("bins cannot follow the direction of {}; use [numbers ramps]", name))
            }
            _ => Err(usage!("{} has a direction, but is not read as numbers", name)),
        }?;
        signs.resize(encoder.inputs(), Sign::Any);
        for input in column.inputs().filter(|&input| Some(input) != column.missing_input()) {
            signs[input] = if rises { Sign::Nonnegative } else { Sign::Nonpositive };
        }
    }
    Ok(signs)
}
