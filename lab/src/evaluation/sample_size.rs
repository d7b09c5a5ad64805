//! The patients that a model of two classes needs, by the criteria of Riley et al. (BMJ, 2020).

use nrbm_core::encode::{ColumnKind, Encoder};
use serde::Serialize;
use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use crate::metrics::softplus;
use crate::model::inputs::columns;

/// The least calibration slope to expect of a model that is fitted without a penalty.
const SHRINKAGE: f64 = 0.9;
/// The most optimism in Nagelkerke's R², and the most error in the overall risk.
const MARGIN: f64 = 0.05;
/// The share of the greatest possible R² that Riley et al. assume when nothing better is known.
const ASSUMED_SHARE: f64 = 0.15;

/// The size of the training data, beside the size that Riley's criteria ask for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SampleSize {
    /// The patients that there are to train on.
    pub patients: usize,
    /// The share of their rows that are positive, without weights.
    pub event_share: f64,
    /// One for each number, and one for each further level of a category, code, word or blank.
    pub parameters: usize,
    /// The Cox-Snell R² that goes with the held-out AUC.
    pub r_squared: f64,
    /// Whether that was assumed, because the AUC shows none.
    pub is_assumed: bool,
    /// The patients needed for a shrinkage of 0.9, an optimism of 0.05, and an overall risk within 0.05.
    pub criteria: [usize; 3],
    /// The most of those.
    pub needed: usize,
}

impl SampleSize {
    /// `event_share` lies between 0 and 1.
    pub(super) fn new(
        patients: usize,
        event_share: f64,
        parameters: usize,
        auc: Option<f64>,
    ) -> Self {
        let greatest = r_squared(event_share, 0.0);
        let known = auc.filter(|&auc| 0.5 < auc && auc < 1.0);
        let explained = known.map_or(ASSUMED_SHARE * greatest, |auc| {
            r_squared(event_share, binormal_loss(event_share, auc))
        });
        let for_shrinkage = |shrinkage: f64| {
            parameters as f64 / ((shrinkage - 1.0) * libm::log(1.0 - explained / shrinkage))
        };
        let criteria = [
            for_shrinkage(SHRINKAGE),
            for_shrinkage(explained / (explained + MARGIN * greatest)),
            (1.96 / MARGIN).powi(2) * event_share * (1.0 - event_share),
        ]
        .map(|size| size.ceil() as usize);
        let (is_assumed, needed) = (known.is_none(), criteria.into_iter().max().unwrap_or(0));
        Self {
            patients,
            event_share,
            parameters,
            r_squared: explained,
            is_assumed,
            criteria,
            needed,
        }
    }
}

/// Cox and Snell's R² for this mean log loss.
fn r_squared(share: f64, loss: f64) -> f64 {
    let of_chance = -share * libm::log(share) - (1.0 - share) * libm::log(1.0 - share);
    1.0 - libm::exp(2.0 * (loss - of_chance))
}

/// The mean log loss of true risks that have this AUC, if their log-odds are normal in each class.
fn binormal_loss(share: f64, auc: f64) -> f64 {
    const STEP: f64 = 0.05;
    let normal = Normal::standard();
    let (gap, prior) = (2f64.sqrt() * normal.inverse_cdf(auc), libm::log(share / (1.0 - share)));
    let at = |step: i32| {
        let place = STEP * f64::from(step);
        let [case, other] = [0.5, -0.5].map(|side| prior + gap * (place + side * gap));
        STEP * normal.pdf(place) * (share * softplus(-case) + (1.0 - share) * softplus(other))
    };
    (-160..=160).map(at).sum()
}

/// The parameters that a logistic regression on these columns would have, with straight lines for numbers.
pub(super) fn parameters(encoder: &Encoder<'_>) -> usize {
    let of_column = |column: nrbm_core::encode::Column<'_>| {
        let blank = usize::from(column.missing_input().is_some());
        match column.kind() {
            ColumnKind::Category if column.separator().is_none() => {
                column.inputs().len().saturating_sub(1)
            }
            ColumnKind::Category | ColumnKind::Words => column.inputs().len(),
            _ => (column.inputs().len() - blank).min(1) + blank,
        }
    };
    match encoder.scaling() {
        Some(_) => encoder.inputs(),
        None => columns(encoder).map(of_column).sum(),
    }
}
