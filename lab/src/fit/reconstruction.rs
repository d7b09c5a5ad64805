//! How well a machine rebuilds rows.

use nrbm_core::rbm::Rbm;
use nrbm_core::{Compute, Kernel, Rows};

use crate::base::{Result, input, memory};

/// Each row's mean squared difference from its reconstruction, as `core` gives it to firmware.
pub(crate) fn reconstruction_errors(
    rbm: &Rbm<'_>,
    rows: &Rows<'_>,
    kernel: Kernel,
) -> Result<Vec<f64>> {
    let (mut hidden, mut errors) = (vec![0.0; rows.len() * rbm.hidden()], vec![0.0; rows.len()]);
    let size = Rbm::transform_workspace_size(rows)?.max(rbm.errors_workspace_size()?);
    let mut workspace = memory::workspace(size)?;
    rbm.transform(&Compute::new(kernel), *rows, &mut workspace, &mut hidden)?;
    rbm.reconstruction_errors(kernel, rows, &hidden, &mut workspace, &mut errors)?;
    Ok(errors)
}

/// Each row's squared distance from the `means`, over its width: the error of a model that knows only those.
pub(super) fn variances<'a>(rows: &'a Rows<'_>, means: &'a [f32]) -> impl Iterator<Item = f64> {
    let of_zeros: f64 = means.iter().map(|&mean| f64::from(mean * mean)).sum();
    (0..rows.len()).map(move |row| {
        let mut sum = of_zeros;
        rows.for_each_nonzero(row, |input, value| {
            sum += f64::from(value * (value - 2.0 * means[input]))
        });
        sum / means.len() as f64
    })
}

/// Refuses rows that are all the same, from which no part can be learned.
pub(super) fn expect_variety(rows: &Rows<'_>) -> Result<()> {
    let [mut first, mut other] = [(); 2].map(|()| vec![0.0; rows.width()]);
    rows.copy_row(0, &mut first);
    let differs = |position| {
        rows.copy_row(position, &mut other);
        other != first
    };
    match rows.len() {
        1 => Err(input!("it has 1 sample, or row, and parts are learned from how rows differ")),
        count if !(1..count).any(differs) => Err(input!(
            "all its {} rows give the same inputs, so there is nothing to learn; [:inspect] shows how it is read",
            count
        )),
        _ => Ok(()),
    }
}
