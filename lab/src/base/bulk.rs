//! What most of a matrix's values are like. A few wild cells or rows do not change it.

use super::Matrix;
use crate::base::spread;

/// It is judged on so many rows, or on fewer that hold about so many values.
const ROWS: usize = 256;
const VALUES: usize = 1 << 15;
const FEWEST_ROWS: usize = 32;

/// Each size is a quantile of a row's non-zeros, and then a quantile of that over the rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bulk {
    /// The size of a usual non-zero.
    pub(crate) middle: f32,
    /// The size that a tenth of the non-zeros reach, in the tenth of the rows with the largest.
    pub(crate) bright: f32,
    /// The size of a row's largest value, in the twentieth of the rows with the largest.
    pub(crate) peak: f32,
    /// The value that a tenth of the non-zeros are below, in a usual row.
    pub(crate) dim: f32,
    /// Whether nearly every row holds only whole numbers.
    pub(crate) is_whole: bool,
    /// The share of the values that are not zero.
    pub(crate) density: f32,
}

impl Bulk {
    /// Of some `rows`, or of all.
    pub(crate) fn of(matrix: &Matrix, rows: Option<&[u32]>) -> Self {
        let (count, mut own) = (rows.map_or(matrix.rows, <[u32]>::len), Vec::new());
        let [mut middles, mut brights, mut peaks, mut dims] = [(); 4].map(|()| Vec::new());
        let (mut fractional, mut nonzeros, mut seen) = (0, 0, 0);
        let places = spread(count, ROWS);
        // In this order, the rows so far are evenly spread wherever it stops.
        for place in (0..=u8::MAX).filter_map(|turn| places.get(usize::from(turn.reverse_bits()))) {
            if nonzeros > VALUES && seen >= FEWEST_ROWS {
                break;
            }
            own.clear();
            let row = rows.map_or(*place, |rows| rows[*place as usize]);
            matrix.for_each_stored(row as usize, |_, value| {
                own.extend((value.abs() > 0.0).then_some(value))
            });
            (nonzeros, seen) = (nonzeros + own.len(), seen + 1);
            if own.is_empty() {
                continue;
            }
            fractional += usize::from(own.iter().any(|&value| value as i64 as f32 != value));
            dims.push(quantile(&mut own, 10));
            own.iter_mut().for_each(|value| *value = value.abs());
            middles.push(quantile(&mut own, 50));
            brights.push(quantile(&mut own, 90));
            peaks.push(quantile(&mut own, 100));
        }
        Self {
            is_whole: 20 * fractional <= middles.len(),
            middle: quantile(&mut middles, 50),
            bright: quantile(&mut brights, 90),
            peak: quantile(&mut peaks, 95),
            dim: quantile(&mut dims, 50),
            density: nonzeros as f32 / (seen * matrix.columns).max(1) as f32,
        }
    }

    /// Whether they are the levels of 8-bit pictures of ordinary brightness.
    pub(crate) fn is_pixels(self) -> bool {
        self.is_whole && self.dim >= 0.0 && self.bright >= 128.0 && self.peak <= 255.0
    }
}

fn quantile(values: &mut [f32], percent: usize) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by(last * percent / 100, f32::total_cmp).1
}
