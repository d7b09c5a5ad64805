//! How well the parts account for some rows.

use crate::fit::reconstruction::reconstruction_errors;
use nrbm_core::Representation;
use nrbm_core::Rows;
use serde::Serialize;

use super::Parts;
use crate::base::{Error, Result, Runtime};
use crate::dataset::Dataset;
use crate::metrics::mean;
use crate::metrics::voting::dot_products;
use crate::model::features;
use crate::text;

/// Rows are reconstructed this many values at a time, which bounds the memory for wide ones.
const BLOCK_VALUES: usize = 1 << 20;

/// How far rows are from their reconstructions.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Fitness {
    /// The mean squared difference between an input and its reconstruction.
    pub reconstruction_error: f64,
    /// That error as a share of the inputs' variance, if they vary.
    pub variance_unexplained: Option<f64>,
}

/// The quality of the live units' top words.
#[derive(Clone, Debug, Serialize)]
pub struct Topics {
    /// The mean normalised pointwise mutual information of pairs of top words.
    pub coherence: Option<f64>,
    /// The coherence of each live unit, strongest first.
    #[serde(skip)]
    pub coherences: Vec<Option<f64>>,
}

impl Parts<'_> {
    /// Refuses a classification RBM, whose weights are fitted to the label.
    pub(super) fn expect_reconstructions(&self) -> Result<()> {
        let refusal =
            || Error::input("a classrbm predicts its label, and does not reconstruct rows");
        self.model.pipeline().representation().map(drop).ok_or_else(refusal)
    }

    /// The weights with one row for each input.
    pub(crate) fn by_input(&self) -> Vec<f32> {
        let column = |input| self.weights[input..].iter().step_by(self.inputs).copied();
        (0..self.inputs).flat_map(column).collect()
    }

    /// The inputs that rows of features stand for: `sigmoid(a + h W')`, or `h W'` for an NMF.
    pub(crate) fn decode(&self, by_input: &[f32], hidden: &[f32], runtime: &Runtime) -> Vec<f32> {
        let mut rows = Vec::new();
        dot_products(hidden, by_input, self.units.len(), &mut rows);
        if let Some(Representation::Rbm(rbm)) = self.model.pipeline().hidden_layer() {
            for row in rows.chunks_exact_mut(self.inputs) {
                row.iter_mut().zip(rbm.visible_bias()).for_each(|(value, bias)| *value += bias);
            }
            runtime.kernel().sigmoid(&mut rows);
        }
        rows
    }

    /// Each row's mean squared difference from its reconstruction.
    fn errors(&self, by_input: &[f32], inputs: Rows<'_>, runtime: &Runtime) -> Result<Vec<f64>> {
        if let Some(Representation::Rbm(rbm)) = self.model.pipeline().hidden_layer() {
            return reconstruction_errors(&rbm, &inputs, runtime.kernel());
        }
        let hidden = features(self.model.pipeline(), inputs, runtime)?;
        let mut errors = Vec::with_capacity(inputs.len());
        for hidden in hidden.chunks((BLOCK_VALUES / self.inputs).max(1) * self.units.len()) {
            for row in self.decode(by_input, hidden, runtime).chunks_exact_mut(self.inputs) {
                inputs.for_each_nonzero(errors.len(), |input, value| row[input] -= value);
                let squares: f64 = row.iter().map(|&error| f64::from(error * error)).sum();
                errors.push(squares / self.inputs as f64);
            }
        }
        Ok(errors)
    }

    /// Each row's mean squared difference from its reconstruction.
    pub(crate) fn reconstruction_errors(
        &self,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<Vec<f64>> {
        self.expect_reconstructions()?;
        let (by_input, mut all) = (self.by_input(), Vec::new());
        let block = |inputs: Rows<'_>, runtime: &Runtime| self.errors(&by_input, inputs, runtime);
        self.model.for_each_block(data, rows, runtime, block, |errors| {
            all.extend(errors);
            Ok(())
        })?;
        Ok(all)
    }

    /// Reconstructs these rows from their features, without sampling.
    pub fn fitness(&self, data: &Dataset, rows: &[u32], runtime: &Runtime) -> Result<Fitness> {
        let error = mean(self.reconstruction_errors(data, rows, runtime)?)
            .ok_or_else(|| Error::input("there are no rows to reconstruct"))?;
        let block = |inputs: Rows<'_>, _: &Runtime| {
            let [mut sums, mut squares] = [(); 2].map(|()| vec![0.0; self.inputs]);
            let mut row = vec![0.0; self.inputs];
            for position in 0..inputs.len() {
                inputs.copy_row(position, &mut row);
                for ((sum, squares), &value) in sums.iter_mut().zip(&mut squares).zip(&row) {
                    *sum += f64::from(value);
                    *squares += f64::from(value).powi(2);
                }
            }
            Ok((sums, squares.iter().sum()))
        };
        let (mut sums, mut squares) = (vec![0.0; self.inputs], 0.0);
        self.model.for_each_block(data, rows, runtime, block, |block: (Vec<f64>, f64)| {
            sums.iter_mut().zip(block.0).for_each(|(sum, more)| *sum += more);
            squares += block.1;
            Ok(())
        })?;
        let count = rows.len() as f64;
        let of_means: f64 = sums.iter().map(|sum| (sum / count).powi(2)).sum();
        let variance = (squares / count - of_means) / self.inputs as f64;
        Ok(Fitness {
            reconstruction_error: error,
            // Less than this is the rounding of identical rows.
            variance_unexplained: (variance > 1e-12).then(|| error / variance),
        })
    }

    fn top_lists(&self, most: usize) -> Vec<Vec<u32>> {
        let list = |unit| self.top(unit, most).iter().map(|input| input.0 as u32).collect();
        self.live().iter().map(list).collect()
    }

    /// The share of distinct inputs among the `most` top inputs of the live units.
    pub fn diversity(&self, most: usize) -> Option<f64> {
        text::diversity(&self.top_lists(most))
    }

    /// Judges each live unit's `most` top inputs by how often they meet in these rows. An input
    /// is present from one half up, and a count from one.
    pub fn topics(
        &self,
        most: usize,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<Topics> {
        let least = if self.model.pipeline().encoder().scaling().is_some_and(|own| own.saturates())
        {
            0.0
        } else {
            0.5
        };
        let block = |inputs: Rows<'_>, _: &Runtime| {
            let mut documents = vec![Vec::new(); inputs.len()];
            for (position, words) in documents.iter_mut().enumerate() {
                inputs.for_each_nonzero(position, |input, value| {
                    words.extend((value >= least).then_some(input as u32))
                });
            }
            Ok(documents)
        };
        let mut documents: Vec<Vec<u32>> = Vec::new();
        self.model.for_each_block(data, rows, runtime, block, |block| {
            documents.extend(block);
            Ok(())
        })?;
        let coherences = text::coherence(&self.top_lists(most), documents);
        Ok(Topics { coherence: mean(coherences.iter().flatten().copied()), coherences })
    }
}
