//! Rounding a classifier to whole numbers, and measuring what that does to its risks.

mod lanes;
mod tables;

use nrbm_core::encode::Scaling;
use nrbm_core::integer::MAX_CLASSES;
use nrbm_core::{Kernel, Pipeline, Representation};

use crate::base::{Result, Runtime, input, rounded, usage};
use crate::dataset::Dataset;
use crate::model::Model;
use crate::model::plain::test_values;
use tables::Rounded;

/// A model is refused if any probability moves by more than this.
const LARGEST_CHANGE: f32 = 0.01;
/// What the budget for blanks is multiplied by, in turn, until the change is small enough.
const BUDGET_FACTORS: [u32; 3] = [1, 4, u32::MAX];
const SYNTHETIC_ROWS: usize = 256;

/// The rows that a change is measured on. Without any, they are made from the columns' ranges and levels.
pub(super) type Sample<'a> = Option<(&'a Dataset, &'a [u32])>;

/// The same classifier in whole numbers, with no annexes.
pub(super) fn round(
    pipeline: &Pipeline<'_>,
    sample: Sample<'_>,
    runtime: &Runtime,
) -> Result<Model> {
    let floats = pipeline.in_floats();
    check(&floats)?;
    let exact = answers(&Model::from_pipeline(&floats)?, sample, runtime)?;
    let mut tables = Rounded::of(&floats)?;
    let budget = tables.header.budget;
    for factor in BUDGET_FACTORS {
        tables.header.budget = budget.saturating_mul(factor);
        let found = answers(&tables.model(floats)?, sample, runtime)?;
        let changes = found.iter().zip(&exact).map(|(found, exact)| (found - exact).abs());
        tables.header.largest_change = changes.fold(0.0, f32::max);
        tables.header.measured_rows = sample.map_or(0, |(_, rows)| rows.len() as u32);
        if tables.header.largest_change <= LARGEST_CHANGE {
            return tables.model(floats);
        }
    }
    Err(input!(
        "in whole numbers a risk would move by {}, and the limit is {}; train with a larger [decay] or [beta], for smaller weights; or leave out [integer]",
        rounded(tables.header.largest_change.into()),
        LARGEST_CHANGE
    ))
}

fn check(pipeline: &Pipeline<'_>) -> Result<()> {
    match pipeline.classes() {
        0 => Err(usage!("[integer] is for classifiers, and this model is not one")),
        classes if classes > MAX_CLASSES => {
            Err(usage!("[integer] takes up to {} classes, and there are {}", MAX_CLASSES, classes))
        }
        _ if matches!(pipeline.representation(), Some(Representation::Nmf(_))) => Err(usage!(
            "an NMF solves for each row's factors, which [integer] cannot do; use [model nrbm+lasso]"
        )),
        _ if pipeline.encoder().scaling() == Some(Scaling::Counts) => Err(usage!(
            "[integer] cannot correct counts for their depth; train with [scale saturating]"
        )),
        _ => Ok(()),
    }
}

/// Every probability that the model gives for the rows.
fn answers(model: &Model, sample: Sample<'_>, runtime: &Runtime) -> Result<Vec<f32>> {
    if let Some((data, rows)) = sample {
        return model
            .predict(data, rows, runtime)
            .map(|own| [own.probabilities, own.risks].concat());
    }
    let (pipeline, classes) = (model.pipeline(), model.pipeline().classes());
    let (mut inputs, mut scratch) =
        (vec![0.0; pipeline.encoder().inputs()], vec![0.0; pipeline.scratch_len()]);
    let mut all = vec![0.0; SYNTHETIC_ROWS * classes];
    for (row, own) in all.chunks_mut(classes).enumerate() {
        pipeline.encode(test_values(pipeline.encoder(), row, false).into_iter(), &mut inputs)?;
        pipeline.predict(Kernel::detect(), &inputs, &mut scratch, own)?;
    }
    Ok(all)
}
