//! Rounding a classifier to whole numbers, and measuring what that does to its risks.

mod lanes;
mod tables;

use nrbm_core::encode::{Scaling, Value};
use nrbm_core::integer::MAX_CLASSES;
use nrbm_core::{Kernel, Pipeline, Representation};

use crate::base::{Error, Random, Result, Runtime, input, rounded, usage};
use crate::dataset::Dataset;
use crate::model::plain::test_values;
use crate::model::{Model, ModelKind};
use tables::Rounded;

/// A model is refused if any probability moves by more than this.
const LARGEST_CHANGE: f32 = 0.01;
/// Above this change, coarser inputs are tried, which allow finer weights.
const SMALL_CHANGE: f32 = 0.002;
const INPUT_SHIFTS: [u32; 2] = [2, 4];
/// With one pass over blanks, their spread would count for nothing.
const FEWEST_PASSES: u32 = 2;
/// The rows that are made up, or given blanks, and the shares of their values that are then blank.
const TRIAL_ROWS: usize = 256;
const BLANK_SHARES: [f64; 4] = [0.1, 0.3, 0.6, 0.85];

/// The rows that a change is measured on. Without any, they are made from the columns' ranges and levels.
pub(super) type Sample<'a> = Option<(&'a Dataset, &'a [u32])>;

/// The same classifier in whole numbers, with no annexes. It records its change, which [`check_change`] judges.
pub(super) fn round(
    pipeline: &Pipeline<'_>,
    sample: Sample<'_>,
    runtime: &Runtime,
) -> Result<Model> {
    let floats = pipeline.in_floats();
    check(&floats)?;
    let exact = answers(&Model::from_pipeline(&floats)?, sample, runtime)?;
    let measure = |tables: &mut Rounded| {
        tables.header.largest_change =
            largest_change(&answers(&tables.model(floats)?, sample, runtime)?, &exact);
        tables.header.measured_rows = sample.map_or(0, |(_, rows)| rows.len() as u32);
        Ok::<_, Error>(tables.header.largest_change)
    };
    let mut tables = Rounded::of(&floats, 0)?;
    measure(&mut tables)?;
    for input_shift in INPUT_SHIFTS {
        if tables.header.largest_change > SMALL_CHANGE {
            let mut other = Rounded::of(&floats, input_shift)?;
            if measure(&mut other)? < tables.header.largest_change {
                tables = other;
            }
        }
    }
    let with_every_pass = tables.header;
    if with_every_pass.passes > FEWEST_PASSES {
        save_passes(&mut tables, floats, sample)?;
        if measure(&mut tables)? > LARGEST_CHANGE {
            tables.header = with_every_pass;
        }
    }
    tables.model(floats)
}

/// Refuses a model that rounding moved too far.
pub(crate) fn check_change(model: &Model) -> Result<()> {
    let change = model.pipeline().integers().map_or(0.0, |own| own.header.largest_change);
    match change <= LARGEST_CHANGE {
        true => Ok(()),
        false if model.kind() == ModelKind::ClassRbm => Err(input!(
            "in whole numbers a risk would move by {}, and the limit is {}; train with a larger [decay], such as 0.01; or leave out [integer]",
            rounded(change.into()),
            LARGEST_CHANGE
        )),
        false => Err(input!(
            "in whole numbers a risk of the {} would move by {}, and the limit is {}; train with a larger [beta], such as 0.01; or leave out [integer]",
            model.kind(),
            rounded(change.into()),
            LARGEST_CHANGE
        )),
    }
}

fn largest_change(found: &[f32], exact: &[f32]) -> f32 {
    found.iter().zip(exact).fold(0.0, |most, (found, exact)| (found - exact).abs().max(most))
}

/// Training rows have few of the blanks that are averaged over. So blanks are made in some, and the passes
/// are the fewest that answer those rows nearly as a pass for every component does.
fn save_passes(tables: &mut Rounded, floats: Pipeline<'_>, sample: Sample<'_>) -> Result<()> {
    let unlimited = tables.model(floats)?;
    let mut choose = |rows: &[Vec<Value<'_>>]| {
        let (mut rows, mut random) =
            (rows.to_vec(), Random::new(0, u64::from_be_bytes(*b"integers")));
        for (row, share) in rows.iter_mut().zip(BLANK_SHARES.into_iter().cycle()) {
            row.iter_mut()
                .filter(|_| random.uniform() < share)
                .for_each(|value| *value = Value::Missing);
        }
        let wanted = probabilities(unlimited.pipeline(), &rows)?;
        for passes in FEWEST_PASSES..=tables.header.components {
            tables.header.passes = passes;
            let found = probabilities(tables.model(floats)?.pipeline(), &rows)?;
            if largest_change(&found, &wanted) <= LARGEST_CHANGE {
                break;
            }
        }
        Ok(())
    };
    match sample {
        Some((data, rows)) => {
            let spaced = rows.iter().copied().step_by(rows.len().div_ceil(TRIAL_ROWS).max(1));
            unlimited.with_values(data, &Vec::from_iter(spaced), choose)
        }
        None => choose(&synthetic_rows(&floats)),
    }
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
    probabilities(model.pipeline(), &synthetic_rows(model.pipeline()))
}

fn synthetic_rows<'a>(pipeline: &'a Pipeline<'a>) -> Vec<Vec<Value<'a>>> {
    (0..TRIAL_ROWS).map(|row| test_values(pipeline.encoder(), row, false)).collect()
}

fn probabilities(pipeline: &Pipeline<'_>, rows: &[Vec<Value<'_>>]) -> Result<Vec<f32>> {
    let (mut inputs, mut scratch) =
        (vec![0.0; pipeline.encoder().inputs()], vec![0.0; pipeline.scratch_len()]);
    let mut all = vec![0.0; rows.len() * pipeline.classes()];
    for (row, own) in rows.iter().zip(all.chunks_mut(pipeline.classes())) {
        pipeline.encode(row.iter().copied(), &mut inputs)?;
        pipeline.predict(Kernel::detect(), &inputs, &mut scratch, own)?;
    }
    Ok(all)
}
