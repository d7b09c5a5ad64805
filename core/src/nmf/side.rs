//! One of the two matrices of a factorisation. Each is improved in the same way, given the other.

use super::EMPTY_FACTOR;
use super::data::{Data, Lines, STRETCH};
use crate::compute::{Compute, Gemm, MAX_THREADS, Tiles};
use crate::kernel::{Kernel, PANEL, Strided};
use crate::layer::{Shape, padded, run_length};
use crate::workspace::Arena;

/// How many factors get their gradients from one product. The dense kernel takes six rows at once.
const BAND: usize = 6;

/// `h` or `W`: a nonnegative value for each factor and line (a row in `h`, an input in `W`).
pub(super) struct Side<'w> {
    way: Lines,
    /// Its `inputs` are this side's lines.
    pub(super) shape: Shape,
    /// Tiles of 64 lines, factor after factor, so that lines are solved side by side.
    tiles: &'w mut [f32],
    /// The tiles before they were extrapolated.
    previous: &'w mut [f32],
    /// The same values as `tiles`, packed as weights are.
    pub(super) panels: &'w mut [f32],
    /// The negated Gram matrix: minus the dot product of each pair of factors, as padded rows.
    pub(super) couplings: &'w mut [f32],
    /// Each tile's dot product with the data's projection on the other side.
    fits: &'w mut [f64],
}

/// Working memory, which each side uses in turn.
pub(super) struct Scratch<'w> {
    projections: &'w mut [f32],
    squares: &'w mut [f32],
}

impl<'w> Scratch<'w> {
    pub(super) fn carve(arena: &mut Arena<'w>, lines: usize, factors: usize) -> Self {
        let panels = factors.div_ceil(PANEL);
        Self {
            projections: arena.take(&[lines.div_ceil(PANEL), PANEL, padded(factors)]),
            squares: arena.take(&[panels, panels, PANEL, PANEL]),
        }
    }
}

impl<'w> Side<'w> {
    pub(super) fn carve(arena: &mut Arena<'w>, way: Lines, shape: Shape) -> Self {
        let tiles = [shape.blocks(), padded(shape.units), PANEL];
        Self {
            way,
            shape,
            tiles: arena.zeros(&tiles),
            previous: arena.zeros(&tiles),
            panels: arena.zeros(&[shape.inputs, padded(shape.units)]),
            couplings: arena.zeros(&[shape.units, padded(shape.units)]),
            fits: arena.take(&[shape.blocks()]),
        }
    }

    pub(super) fn value(&mut self, line: usize, factor: usize) -> &mut f32 {
        &mut self.tiles[(line / PANEL * padded(self.shape.units) + factor) * PANEL + line % PANEL]
    }

    /// The sum of each data value times its approximation, after [`Side::improve`].
    pub(super) fn fit(&self) -> f64 {
        self.fits.iter().sum()
    }

    /// Runs `sweeps` rounds of coordinate descent with `other` fixed, then extrapolates by
    /// `momentum` times the change since the last call.
    pub(super) fn improve(
        &mut self,
        compute: &Compute<'_>,
        data: &Data<'_>,
        other: &Side<'_>,
        (sweeps, momentum): (usize, f32),
        scratch: &mut Scratch<'_>,
    ) {
        let (kernel, way, shape) = (compute.kernel, self.way, self.shape);
        let size = padded(shape.units) * PANEL;
        let buffers = (
            Tiles::new(self.tiles, size),
            Tiles::new(self.previous, size),
            Tiles::new(self.fits, 1),
            Tiles::new(scratch.projections, size),
        );
        let mut shares = [0; MAX_THREADS];
        let shares = Tiles::new(&mut shares, 1);
        compute.divide(shape.blocks(), buffers, shares, |range, buffers, _| {
            let (mut tiles, mut previous, mut fits, projections) = buffers;
            let projections = projections.into_rest();
            projections.fill(0.0);
            for panel in 0..shape.panels() {
                let width = shape.panel_width(panel);
                let stretches = other.shape.panel(other.panels, panel).chunks(STRETCH * width);
                for stretch in stretches.enumerate() {
                    for (tile, out) in range.clone().zip(projections.chunks_exact_mut(size)) {
                        let lines = tile * PANEL..tile * PANEL + run_length(shape.inputs, tile);
                        let out = &mut out[panel * PANEL * PANEL..];
                        data.multiply_add(compute, (way, lines), stretch, width, out);
                    }
                }
            }
            let mut square = [0.0; PANEL * PANEL];
            for targets in projections.chunks_exact_mut(size) {
                for panel in targets.chunks_mut(PANEL * PANEL) {
                    let square = &mut square[..panel.len()];
                    square.copy_from_slice(panel);
                    kernel.transpose(square, PANEL, panel.len() / PANEL, panel, PANEL);
                }
                let tile = tiles.next_tile();
                (0..sweeps)
                    .for_each(|_| sweep(kernel, other.couplings, shape.units, targets, tile));
                kernel.extrapolate(momentum, tile, previous.next_tile());
                fits.next_tile()[0] = f64::from(kernel.dot(tile, targets));
            }
        });
        self.publish(compute, scratch);
    }

    /// Brings the panels and couplings up to date with the tiles.
    pub(super) fn publish(&mut self, compute: &Compute<'_>, scratch: &mut Scratch<'_>) {
        let (kernel, shape, stride) = (compute.kernel, self.shape, padded(self.shape.units));
        let (count, mut shares) = (shape.panels(), [0; MAX_THREADS]);
        let (tiles, panels) = (&*self.tiles, Tiles::new(self.panels, PANEL * shape.inputs));
        compute.divide(count, panels, Tiles::new(&mut shares, 1), |range, mut panels, _| {
            let mut square = [0.0; PANEL * PANEL];
            for panel in range {
                let width = shape.panel_width(panel);
                let blocks = panels.next_tile().chunks_mut(PANEL * width);
                for (block, tile) in blocks.zip(tiles.chunks_exact(stride * PANEL)) {
                    let from = &tile[panel * PANEL * PANEL..][..width * PANEL];
                    kernel.transpose(from, width, PANEL, &mut square[..from.len()], width);
                    block.copy_from_slice(&square[..block.len()]);
                }
            }
        });

        let pairs = || (0..count).flat_map(|a| (0..=a).map(move |b| (a, b)));
        let (panels, squares) = (&*self.panels, Tiles::new(scratch.squares, PANEL * PANEL));
        let shares = Tiles::new(&mut shares, 1);
        compute.divide(pairs().count(), squares, shares, |range, mut squares, _| {
            for (a, b) in pairs().take(range.end).skip(range.start) {
                let (square, height) = (squares.next_tile(), run_length(shape.units, a));
                let left = shape.panel(panels, a);
                let left = Strided::row_major(left, shape.inputs, height, shape.panel_width(a));
                square.fill(0.0);
                let (right, width) = (shape.panel(panels, b), shape.panel_width(b));
                kernel.multiply_add(left.transposed(), right, width, square);
            }
        });
        for ((a, b), square) in pairs().zip(scratch.squares.chunks_exact(PANEL * PANEL)) {
            for (i, row) in
                (a * PANEL..shape.units).zip(square.chunks(shape.panel_width(b))).take(PANEL)
            {
                for (j, &product) in (b * PANEL..shape.units).zip(row) {
                    self.couplings[i * stride + j] = -product;
                    self.couplings[j * stride + i] = -product;
                }
            }
        }
    }
}

/// Moves each factor of a tile in turn to its best nonnegative values.
fn sweep(kernel: Kernel, couplings: &[f32], factors: usize, targets: &[f32], tile: &mut [f32]) {
    let (stride, mut residuals) = (padded(factors), [0.0; BAND * PANEL]);
    for first in (0..factors).step_by(BAND) {
        let count = BAND.min(factors - first);
        let (band, couplings) =
            (first * PANEL..(first + count) * PANEL, &couplings[first * stride..]);
        let residuals = &mut residuals[..band.len()];
        residuals.copy_from_slice(&targets[band.clone()]);
        kernel.multiply_add(
            Strided::row_major(couplings, count, factors, stride),
            tile,
            PANEL,
            residuals,
        );
        kernel.update_factors(
            &couplings[first..],
            stride,
            EMPTY_FACTOR,
            residuals,
            &mut tile[band],
        );
    }
}
