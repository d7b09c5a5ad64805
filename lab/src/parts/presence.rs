//! How much of some rows each part makes up, and which rows show it most.

use serde::Serialize;

use super::Parts;
use crate::base::{Result, Runtime};
use crate::dataset::Dataset;

/// The rows that are named for each part.
const TOP_ROWS: usize = 10;

/// One part, in some rows.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Presence {
    /// Its mean activity times the sum of its positive weights, as a share of that of all live parts.
    pub share: f64,
    /// The rows that show it most, counted from 0. Ties go to the earlier.
    #[serde(skip)]
    pub rows: Vec<u32>,
}

impl Parts<'_> {
    /// That of each live part, strongest first.
    pub fn presence(&self, data: &Dataset, runtime: &Runtime) -> Result<Vec<Presence>> {
        let (live, mut row) = (self.live(), 0);
        let (mut sums, mut tops) =
            (vec![0.0; live.len()], vec![Vec::<(f32, u32)>::new(); live.len()]);
        self.model.transform_blocks(data, &data.all_rows(), runtime, |block| {
            for features in block.chunks_exact(self.units.len()) {
                for ((unit, sum), top) in live.iter().zip(&mut sums).zip(&mut tops) {
                    let activity = features[unit.index];
                    *sum += f64::from(activity);
                    if top.get(TOP_ROWS - 1).is_none_or(|last| activity > last.0) {
                        top.truncate(TOP_ROWS - 1);
                        top.insert(
                            top.partition_point(|other| other.0 >= activity),
                            (activity, row),
                        );
                    }
                }
                row += 1;
            }
            Ok(())
        })?;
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
