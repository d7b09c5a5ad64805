//! A picture in grey, and how it is turned and resized.

use crate::base::{ImageShape, limits};

#[derive(Clone)]
pub(in crate::read) struct Picture {
    pub shape: ImageShape,
    /// Line by line from the top.
    pub pixels: Vec<u16>,
    /// Whether white is 65,535, and not 255.
    pub is_deep: bool,
}

/// The EXIF orientation that swaps rows and columns.
const TRANSPOSED: usize = 5;

impl Picture {
    /// Turns the picture upright, given its EXIF orientation from 1 to 8.
    pub(super) fn turned(self, orientation: usize) -> Self {
        if !(2..=8).contains(&orientation) {
            return self;
        }
        let ImageShape { width, height } = self.shape;
        let (mut xs, mut ys) =
            (Vec::from_iter(0..width), Vec::from_iter((0..height).map(|y| y * width)));
        if matches!(orientation, 2 | 3 | 7 | 8) {
            xs.reverse();
        }
        if matches!(orientation, 3 | 4 | 6 | 7) {
            ys.reverse();
        }
        let (across, down) = if orientation < TRANSPOSED { (xs, ys) } else { (ys, xs) };
        let mut pixels = Vec::with_capacity(width * height);
        down.iter().for_each(|line| pixels.extend(across.iter().map(|at| self.pixels[line + at])));
        Self { shape: ImageShape { width: across.len(), height: down.len() }, pixels, ..self }
    }

    /// Averages when shrinking and interpolates when enlarging.
    pub(super) fn resized(self, shape: ImageShape) -> Self {
        let (old, ImageShape { width, height }) = (self.shape, shape);
        let area = |width: usize, height: usize| width as u64 * height as u64;
        if old == shape {
            return self;
        } else if area(old.width, height)
            > area(width, old.height).max(limits::MATRIX_COLUMNS as u64)
        {
            // Changing the height of a very wide strip first would take too much memory.
            let swapped = ImageShape { width: height, height: width };
            return self.turned(TRANSPOSED).resized(swapped).turned(TRANSPOSED);
        }
        let values = resample(&resample(&self.pixels, old.width, height), height, width);
        Self {
            shape,
            pixels: values.into_iter().map(|value| value.round() as u16).collect(),
            ..self
        }
    }
}

/// Brings lines of `width` values to a new `height` with a triangle filter. The result is
/// transposed, so a second call resizes the other side and restores the order.
fn resample<T: Copy + Into<f32>>(values: &[T], width: usize, height: usize) -> Vec<f32> {
    let old_height = values.len() / width;
    let ratio = old_height as f32 / height as f32;
    let reach = ratio.max(1.0);
    let (mut result, mut sums) = (vec![0.0; width * height], vec![0.0; width]);
    for y in 0..height {
        let centre = (y as f32 + 0.5) * ratio;
        let first = ((centre - reach) as usize).min(old_height - 1);
        let lines = first..((centre + reach).ceil() as usize).clamp(first + 1, old_height);
        let weight = |line: usize| (1.0 - ((line as f32 - (centre - 0.5)) / reach).abs()).max(0.0);
        let total: f32 = lines.clone().map(weight).sum();
        sums.fill(0.0);
        for line in lines {
            let (share, values) = (weight(line) / total, &values[line * width..]);
            sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value.into() * share);
        }
        result[y..].iter_mut().step_by(height).zip(&sums).for_each(|(out, &sum)| *out = sum);
    }
    result
}
