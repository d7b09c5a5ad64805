//! How much of some rows each part makes up, and which rows show it most.

use nrbm_core::Rows;
use serde::Serialize;

use super::Parts;
use crate::base::{Result, Runtime};
use crate::dataset::Dataset;
use crate::model::features;
use crate::model::parameters::table;

/// The rows that are named for each part.
const TOP_ROWS: usize = 10;

/// One part, in some rows.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Presence {
    /// Its mean activity times the sum of its positive weights, as a share of that of all live parts.
    pub share: f64,
    /// The rows that are most like it, by cosine, counted from 0. Ties go to the earlier.
    #[serde(skip)]
    pub rows: Vec<u32>,
}

impl Parts<'_> {
    /// That of each live part, strongest first.
    pub fn presence(&self, data: &Dataset, runtime: &Runtime) -> Result<Vec<Presence>> {
        let (live, mut row) = (self.live(), 0);
        let (mut sums, mut tops) =
            (vec![0.0; live.len()], vec![Vec::<(f32, u32)>::new(); live.len()]);
        let positive = Vec::from_iter(live.iter().map(|unit| self.weights(unit)));
        let positive = table(self.inputs, live.len(), |input, part| positive[part][input].max(0.0));
        let block = |inputs: Rows<'_>, runtime: &Runtime| {
            let features = features(self.model.pipeline(), inputs, runtime)?;
            Ok((features, likenesses(&inputs, &positive, live.len())))
        };
        self.model.for_each_block(
            data,
            &data.all_rows(),
            runtime,
            block,
            |(features, likenesses)| {
                for (features, likenesses) in features
                    .chunks_exact(self.units.len())
                    .zip(likenesses.chunks_exact(live.len().max(1)))
                {
                    for (((unit, sum), top), &likeness) in
                        live.iter().zip(&mut sums).zip(&mut tops).zip(likenesses)
                    {
                        *sum += f64::from(features[unit.index]);
                        if top.get(TOP_ROWS - 1).is_none_or(|last| likeness > last.0) {
                            top.truncate(TOP_ROWS - 1);
                            top.insert(
                                top.partition_point(|other| other.0 >= likeness),
                                (likeness, row),
                            );
                        }
                    }
                    row += 1;
                }
                Ok(())
            },
        )?;
        for (sum, unit) in sums.iter_mut().zip(live) {
            *sum *=
                self.weights(unit).iter().map(|&weight| f64::from(weight.max(0.0))).sum::<f64>();
        }
        let total = sums.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let presence = |(sum, top): (f64, Vec<(f32, u32)>)| Presence {
            share: sum / total,
            rows: top.into_iter().map(|own| own.1).collect(),
        };
        Ok(sums.into_iter().zip(tops).map(presence).collect())
    }
}

/// Each row's product with each of some `parts`, over the row's length. Activities would not do to
/// rank rows: they stop at 1, and a long document reaches that for many topics.
fn likenesses(rows: &Rows<'_>, by_input: &[f32], parts: usize) -> Vec<f32> {
    let mut all = vec![0.0; rows.len() * parts];
    for (row, sums) in all.chunks_exact_mut(parts.max(1)).enumerate() {
        let mut square = f32::MIN_POSITIVE;
        rows.for_each_nonzero(row, |input, value| {
            square += value * value;
            sums.iter_mut()
                .zip(&by_input[input * parts..])
                .for_each(|(sum, weight)| *sum += value * weight);
        });
        sums.iter_mut().for_each(|sum| *sum /= square.sqrt());
    }
    all
}
