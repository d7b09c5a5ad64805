//! Parts as grey tiles. As in the paper, darker means a larger weight.

use std::io::Write;

use super::{Parts, Unit};
use crate::base::{Error, ImageShape, Result, Runtime, spread, usage};
use crate::dataset::Dataset;
use crate::plot::{self, Axes};

/// Small tiles are enlarged by a whole factor, to at most this many pixels a side.
const TILE_SIDE: usize = 64;
const MOST_PIXELS: usize = 1 << 28;
const GAP: usize = 2;
const GAP_GREY: u8 = 176;
const WHITE: u8 = 255;
/// The parts drawn beside each reconstruction.
const SHOWN_PARTS: usize = 10;
const USUAL_ROWS: usize = 8;

/// A grid of grey tiles.
#[derive(Clone, Debug)]
pub struct Picture {
    pub(super) shape: ImageShape,
    pub(super) pixels: Vec<u8>,
}

impl Picture {
    /// Rows of values in [0, 1] as pictures, 1 being white, in a grid as near square as can be.
    pub fn of_rows(values: &[f32], tile: ImageShape) -> Result<Self> {
        let size = tile.width.saturating_mul(tile.height);
        if size == 0 || values.is_empty() || !values.len().is_multiple_of(size) {
            return Err(Error::usage("the values do not make a whole number of pictures"));
        }
        let tiles: Vec<Vec<u8>> = values.chunks_exact(size).map(brightness).collect();
        Self::grid(&tiles, tile, square_columns(tiles.len()))
    }

    fn grid(tiles: &[Vec<u8>], tile: ImageShape, columns: usize) -> Result<Self> {
        let zoom = (TILE_SIDE / tile.width.max(tile.height)).max(1);
        let (across, down) = (tile.width * zoom + GAP, tile.height * zoom + GAP);
        let (width, height) = (columns * across + GAP, tiles.len().div_ceil(columns) * down + GAP);
        if width.saturating_mul(height) > MOST_PIXELS {
            return Err(usage!("a {}x{} picture is too large; draw fewer tiles", width, height));
        }
        let mut pixels = vec![GAP_GREY; width * height];
        for (index, greys) in tiles.iter().enumerate() {
            let (left, top) = (index % columns * across + GAP, index / columns * down + GAP);
            for y in 0..tile.height * zoom {
                let line = &mut pixels[(top + y) * width + left..][..tile.width * zoom];
                for (run, &grey) in line.chunks_mut(zoom).zip(&greys[y / zoom * tile.width..]) {
                    run.fill(grey);
                }
            }
        }
        Ok(Self { shape: ImageShape { width, height }, pixels })
    }

    /// Writes it as a PNG.
    pub fn write_png(&self, out: &mut dyn Write) -> Result<()> {
        crate::write::grey_png(out, self.shape, &self.pixels)
    }
}

fn square_columns(tiles: usize) -> usize {
    tiles.saturating_sub(1).isqrt() + 1
}

fn grey(brightness: f32) -> u8 {
    (brightness.clamp(0.0, 1.0) * 255.0).round() as u8
}

fn brightness(values: &[f32]) -> Vec<u8> {
    values.iter().map(|&value| grey(value)).collect()
}

impl Parts<'_> {
    /// White is the lowest weight or zero, and black the highest. A dead unit would be scaled up
    /// into noise, so it is left blank.
    fn tile(&self, unit: &Unit) -> Vec<u8> {
        let weights = self.weights(unit);
        let (low, high) = weights
            .iter()
            .fold((0f32, 0f32), |(low, high), &weight| (low.min(weight), high.max(weight)));
        let shade =
            |&weight: &f32| if unit.live { grey((high - weight) / (high - low)) } else { WHITE };
        weights.iter().map(shade).collect()
    }

    /// Draws the `most` strongest units, each on its own scale.
    pub fn tiles(&self, shape: ImageShape, most: usize) -> Result<Picture> {
        super::image_shape(self.model, Some(shape))?;
        let tiles: Vec<Vec<u8>> =
            self.units.iter().take(most.max(1)).map(|unit| self.tile(unit)).collect();
        Picture::grid(&tiles, shape, square_columns(tiles.len()))
    }

    /// Draws one unit.
    pub(crate) fn picture(&self, unit: &Unit, shape: ImageShape) -> Result<Picture> {
        Picture::grid(&[self.tile(unit)], shape, 1)
    }

    /// Draws the mean of some rows.
    pub(crate) fn mean_picture(
        &self,
        shape: ImageShape,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<Picture> {
        let inputs = self.model.encode(&self.model.bind(data, rows)?, rows, runtime.kernel())?;
        Picture::of_rows(&crate::model::inputs::means(&inputs.rows()?), shape)
    }

    /// Draws a line for each row: its picture, its reconstruction, and the parts that add most to
    /// that, by activity times strength. A part is as faint as its unit is inactive.
    /// Without `rows`, a few are taken from all through the data.
    pub fn decomposition(
        &self,
        shape: ImageShape,
        data: &Dataset,
        rows: &[u32],
        runtime: &Runtime,
    ) -> Result<Picture> {
        self.expect_reconstructions()?;
        super::image_shape(self.model, Some(shape))?;
        let rows = if rows.is_empty() { &spread(data.rows(), USUAL_ROWS) } else { rows };
        let inputs = self.model.encode(&self.model.bind(data, rows)?, rows, runtime.kernel())?;
        let (inputs, hidden) = (inputs.rows()?, self.model.transform(data, rows, runtime)?);
        let rebuilt = self.decode(&self.by_input(), &hidden, runtime);
        let (mut tiles, mut row) = (Vec::new(), vec![0.0; self.inputs]);
        let lines = hidden.chunks_exact(self.units.len()).zip(rebuilt.chunks_exact(self.inputs));
        for (position, (hidden, rebuilt)) in lines.enumerate() {
            inputs.copy_row(position, &mut row);
            tiles.extend([brightness(&row), brightness(rebuilt)]);
            let share = |unit: &Unit| f64::from(hidden[unit.index]) * unit.strength;
            let mut parts = self.live().to_vec();
            parts.sort_by(|a, b| share(b).total_cmp(&share(a)));
            let full = match self.model.pipeline().hidden_layer() {
                Some(nrbm_core::Representation::Rbm(_)) => 1.0,
                _ => hidden.iter().copied().fold(f32::MIN_POSITIVE, f32::max),
            };
            tiles.extend(parts.iter().take(SHOWN_PARTS).map(|unit| {
                let fade =
                    |shade| WHITE - (f32::from(WHITE - shade) * hidden[unit.index] / full) as u8;
                self.tile(unit).into_iter().map(fade).collect()
            }));
        }
        Picture::grid(&tiles, shape, 2 + self.live().len().min(SHOWN_PARTS))
    }

    /// A histogram of all the weights, as SVG.
    pub fn histogram(&self) -> Result<String> {
        let weights: Vec<f64> = self.weights.iter().copied().map(f64::from).collect();
        let title = format!("Weights of the {} model", self.model.kind());
        plot::histogram(&Axes::new(&title, "Weight", "Count"), &weights, 80)
    }
}
