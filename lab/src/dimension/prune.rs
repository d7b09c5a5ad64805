//! Removing dead units.

use nrbm_core::rbm::Rbm;
use nrbm_core::{Representation, Rows};

use crate::base::{Error, Result, Runtime, input};
use crate::dataset::Dataset;
use crate::model::parameters::table;
use crate::model::{Model, features};
use crate::parts::Parts;

/// A model without its dead units. The features that remain are the same, bit for bit.
#[derive(Debug)]
pub struct Pruned {
    /// The smaller model.
    pub model: Model,
    /// The position that each remaining unit had, from 0 and rising.
    pub kept: Vec<usize>,
    /// The mean absolute change of a reconstructed input.
    pub mean_change: f64,
    /// The largest change of any reconstructed input.
    pub largest_change: f64,
}

/// Removes an RBM's or NRBM's dead units. What they added to the inputs on average, over these
/// rows, moves into the visible biases.
pub fn prune(model: &Model, data: &Dataset, rows: &[u32], runtime: &Runtime) -> Result<Pruned> {
    let pipeline = model.pipeline();
    let (Some(Representation::Rbm(rbm)), None) = (pipeline.representation(), pipeline.classifier())
    else {
        return Err(input!("only an rbm or nrbm can be pruned, and this is a {}", model.kind()));
    };
    let parts = Parts::of(model)?;
    let mut kept: Vec<usize> = parts.live().iter().map(|unit| unit.index).collect();
    kept.sort_unstable();
    if kept.is_empty() || rows.is_empty() {
        return Err(Error::input("pruning needs at least one live unit and one row"));
    }

    let mut sums = vec![0.0; rbm.hidden()];
    model.transform_blocks(data, rows, runtime, |block| {
        for row in block.chunks_exact(rbm.hidden()) {
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        Ok(())
    })?;
    let mut visible_bias = rbm.visible_bias().to_vec();
    for unit in &parts.units()[kept.len()..] {
        let activity = (sums[unit.index] / rows.len() as f64) as f32;
        let pairs = visible_bias.iter_mut().zip(parts.weights(unit));
        pairs.for_each(|(bias, weight)| *bias += activity * weight);
    }
    let hidden_bias: Vec<f32> = kept.iter().map(|&unit| rbm.hidden_bias()[unit]).collect();
    let weights = table(rbm.visible(), kept.len(), |input, at| rbm.weight(input, kept[at]));
    let mut storage = vec![0.0; Rbm::packed_len(rbm.visible(), kept.len())?];
    let smaller = Rbm::pack(&weights, &visible_bias, &hidden_bias, &mut storage)?;
    let (smaller, means) = (Representation::Rbm(smaller), pipeline.input_means());
    let mut notes = model.notes().clone();
    (notes.kind, notes.course.first_step) = (Some(model.kind()), 0);
    notes.set("hidden", kept.len()).set("pruned_from", rbm.hidden());
    let smaller = Model::of_representation(pipeline.encoder(), smaller, means, &notes)?;

    let [mean_change, largest_change] = change([model, &smaller], data, rows, runtime)?;
    Ok(Pruned { model: smaller, kept, mean_change, largest_change })
}

/// The mean and the largest difference between two models' reconstructions.
fn change(
    models: [&Model; 2],
    data: &Dataset,
    rows: &[u32],
    runtime: &Runtime,
) -> Result<[f64; 2]> {
    let parts = [Parts::of(models[0])?, Parts::of(models[1])?];
    let by_input = parts.each_ref().map(Parts::by_input);
    let block = |inputs: Rows<'_>, runtime: &Runtime| {
        let (mut sum, mut largest) = (0.0, 0f64);
        for first in (0..inputs.len()).step_by(64) {
            let inputs = inputs.slice(first..inputs.len().min(first + 64));
            let rebuild = |side: usize| {
                features(models[side].pipeline(), inputs, runtime)
                    .map(|hidden| parts[side].decode(&by_input[side], &hidden, runtime))
            };
            for (before, after) in rebuild(0)?.into_iter().zip(rebuild(1)?) {
                let change = f64::from((before - after).abs());
                (sum, largest) = (sum + change, largest.max(change));
            }
        }
        Ok((sum, largest))
    };
    let (mut sum, mut largest) = (0.0, 0f64);
    models[0].for_each_block(data, rows, runtime, block, |block| {
        (sum, largest) = (sum + block.0, largest.max(block.1));
        Ok(())
    })?;
    Ok([sum / (rows.len() * models[0].pipeline().encoder().inputs()) as f64, largest])
}
