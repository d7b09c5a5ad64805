//! Which blanks a model cannot have learned from, and what to tell the user of them.

use nrbm_core::encode::{Column, ColumnKind, Encoder, Flags};

use super::inputs::columns;
use super::{FlagTally, Model};
use crate::base::{Message, list, message};

/// The columns that a warning names.
const MOST_NAMED: usize = 8;

/// Whether it takes a table's cells, and not a matrix or a text.
pub(crate) fn can_be_blank(encoder: &Encoder<'_>) -> bool {
    encoder.scaling().is_none() && columns(encoder).all(|column| column.kind() != ColumnKind::Words)
}

/// Whether so many training rows, whose inputs had these means, had too few blanks in a column to
/// show what one means.
pub(crate) fn is_rarely_blank(column: &Column<'_>, means: &[f32], rows: usize) -> bool {
    let share = column.missing_input().and_then(|input| means.get(input)).map_or(0.0, |&mean| mean);
    let enough = (rows / 20).clamp(5, 20).max(rows / 200);
    f64::from(share) * rows as f64 + 0.5 < enough as f64
}

impl Model {
    /// A warning if these values include blanks that a classifier can neither average over nor has
    /// learned from, as happens with a model that holds no mixture.
    pub(crate) fn blank_warning(&self, tally: &FlagTally) -> Option<Message> {
        let (pipeline, encoder) = (self.pipeline(), self.pipeline().encoder());
        if pipeline.mixture().is_some() || pipeline.classes() == 0 || !can_be_blank(encoder) {
            return None;
        }
        let is_guessed = |(index, column): &(usize, Column<'_>)| {
            let is_rare = self.training_rows().map_or(column.missing_input().is_none(), |rows| {
                is_rarely_blank(column, pipeline.input_means(), rows)
            });
            is_rare && (tally.has(Flags::MISSING, *index) || tally.has(Flags::INVALID, *index))
        };
        let guessed = columns(encoder).enumerate().filter(is_guessed);
        let names: Vec<&str> = guessed.filter_map(|(_, column)| column.name()).collect();
        (!names.is_empty()).then(|| {
            message!(
                "this model reads a blank in {}{} as a typical number or as no category, which can \
                 bias the risk; retraining would help, as a new model averages over what is unknown",
                list(names.iter().copied().take(MOST_NAMED), ", "),
                if names.len() > MOST_NAMED { ", ..." } else { "" }
            )
        })
    }
}

/// For a row with nothing known: its risk by each of some `times`, or with none, the probability of each class but
/// the first. It also says whether that row is unfamiliar.
pub(crate) fn of_empty_row(
    pipeline: &nrbm_core::Pipeline<'_>,
    times: &[f32],
) -> crate::base::Result<(Vec<f32>, bool)> {
    let (inputs, kernel) =
        (vec![f32::NAN; pipeline.encoder().inputs()], nrbm_core::Kernel::detect());
    let (mut scratch, mut chances) =
        (vec![0.0; pipeline.scratch_len() + times.len()], vec![0.0; pipeline.classes()]);
    let is_unfamiliar = pipeline.predict(kernel, &inputs, &mut scratch, &mut chances)?.unfamiliar;
    chances.remove(0);
    if !times.is_empty() {
        chances.resize(times.len(), 0.0);
        pipeline.risks(kernel, &inputs, times, &mut scratch, &mut chances)?;
    }
    Ok((chances, is_unfamiliar))
}
