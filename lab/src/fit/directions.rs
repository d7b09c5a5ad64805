//! The inputs that the risk must follow one way, and the directions that no model could keep.

use nrbm_core::encode::{ColumnKind, Direction, Encoder};

use crate::base::{Result, quote, usage};
use crate::model::inputs::columns;

/// Each such input, with the way in which it may move the probability of class 1. A number's
/// ramps all rise with it, so the risk follows the number if it follows each of them.
pub(crate) fn of_inputs(
    encoder: &Encoder<'_>,
    positive: Option<u32>,
) -> Result<Vec<(usize, Direction)>> {
    let mut all = Vec::new();
    for column in columns(encoder) {
        let Some(direction) = column.meaning().direction() else { continue };
        let name = quote(column.name().unwrap_or_default());
        let Some(positive) = positive else {
            return Err(usage!(
                "the direction of {} needs two classes; make two with [positive]",
                name
            ));
        };
        if !matches!(column.kind(), ColumnKind::Ramps | ColumnKind::Curve) {
            return Err(usage!(
                "bins cannot follow the direction of {}; use [numbers ramps]",
                name
            ));
        }
        let rises = (direction == Direction::Increasing) == (positive == 1);
        let direction = if rises { Direction::Increasing } else { Direction::Decreasing };
        let values = column.inputs().filter(|&input| Some(input) != column.missing_input());
        all.extend(values.map(|input| (input, direction)));
    }
    Ok(all)
}
