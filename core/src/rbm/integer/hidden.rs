//! The phases that go panel by panel: from the threads' sums to hidden probabilities and samples.

use super::memory::{IN_BYTES, Layout, SUMS, WORDS};
use super::{Integer, Step};
use crate::compute::{MAX_THREADS, Tiles};
use crate::kernel::integer::{Draw, ONE, Partial, Phases, TileOutput, WIDE};
use crate::layer::{Layer, Training, padded};
use crate::rng::Key;
use crate::workspace::Arena;

/// What every wide panel's activation reads.
struct Activation<'a> {
    step: Step<'a>,
    layout: Layout,
    /// The first `threads` of these took part.
    partials: [Partial<'a>; MAX_THREADS],
    threads: usize,
    bias: &'a [f32],
    /// Set if samples are wanted.
    draws: Option<Key>,
}

impl<'a> Activation<'a> {
    fn new(
        step: Step<'a>,
        layout: Layout,
        (scratch, size): &'a mut (&mut [u8], usize),
        bias: &'a [f32],
        draws: Option<Key>,
    ) -> Self {
        let threads = step.compute.shares(layout.blocks(), scratch.len() / *size);
        let mut partials = [Partial::default(); MAX_THREADS];
        for (partial, region) in partials[..threads].iter_mut().zip(scratch.chunks_exact_mut(*size))
        {
            let up = layout.scratch(&mut Arena::new(region)).up;
            partial.sums = if up.holds[SUMS] != 0 { up.sums } else { &[] };
            partial.words = if up.holds[WORDS] != 0 { up.words } else { &[] };
        }
        Self { step, layout, partials, threads, bias, draws }
    }

    fn run(&self, panel: usize, tile: &mut [i16], samples: &mut [u64]) {
        let (kernel, layout, shift) = (self.step.compute.kernel, self.layout, self.step.shift);
        let (units, width, mut bias) =
            (layout.units_of(panel), layout.panel_width(panel), [0; WIDE]);
        kernel.round_biases(
            &self.bias[units.start..padded(units.end)],
            self.step.scale(),
            &mut bias,
        );
        // Padding units are never on.
        bias[units.len()..].fill(i16::MIN.into());
        let first = layout.panel_rows(panel, 0, layout.batch).start;
        kernel.total_sums(&self.partials[..self.threads], first, &bias[..width], tile);
        match self.draws {
            Some(key) => {
                let draw = Draw {
                    key: key.at(panel as u64),
                    samples,
                    stride: layout.batch,
                    output: TileOutput::Probabilities,
                };
                kernel.draw_words(tile, width, shift, draw);
            }
            None => kernel.sigmoid_words(tile, shift),
        }
    }
}

impl Integer<'_> {
    /// The hidden probabilities of the data, and with `draws`, the start of the chains.
    pub(super) fn positive_phase(
        &mut self,
        step: Step<'_>,
        training: &Training<'_>,
        samples: &mut [u64],
        draws: Option<Key>,
    ) {
        let (layout, batch, rows) = (self.layout, self.layout.batch, step.rows);
        let bias = Layer::new(layout.shape, training.parameters).bias;
        let activation = Activation::new(step, layout, &mut self.scratch, bias, draws);
        let buffers = (
            Tiles::new(self.hidden.probabilities[0], WIDE * batch),
            Tiles::new(samples, 2 * batch),
        );
        let no_scratch = &mut [0; MAX_THREADS];
        step.compute.divide(
            layout.panels(),
            buffers,
            Tiles::new(no_scratch, 1),
            |panels, (mut tiles, mut samples), _| {
                for panel in panels {
                    let samples = samples.next_tile();
                    activation.run(
                        panel,
                        &mut tiles.next_tile()[..rows * layout.panel_width(panel)],
                        samples,
                    );
                    // Persistent chains can outnumber a short first batch.
                    for samples in samples.chunks_mut(batch).filter(|_| draws.is_some()) {
                        (rows..step.chains)
                            .for_each(|chain| samples[chain] = samples[chain - rows]);
                    }
                }
            },
        );
    }

    /// The hidden probabilities of the chains, and with `draws`, their samples. With `dither`, both
    /// phases' probabilities are then rounded for the gradient.
    pub(super) fn negative_phase(
        &mut self,
        step: Step<'_>,
        training: &mut Training<'_>,
        samples: &mut [u64],
        draws: Option<Key>,
        dither: Option<Key>,
    ) {
        let (layout, batch, kernel) = (self.layout, self.layout.batch, step.compute.kernel);
        // Whether some block's gradient takes words, and whether some block's takes bytes.
        let mut wanted = [false; 2];
        for region in self.blocks.0.chunks_exact_mut(self.blocks.1) {
            wanted[usize::from(layout.block(&mut Arena::new(region)).summary[IN_BYTES] != 0)] =
                true;
        }
        let (_, hidden_means, all) = training.parts();
        let (hidden_means, bias) = (&*hidden_means, Layer::new(layout.shape, all.values).bias);
        let activation = Activation::new(step, layout, &mut self.scratch, bias, draws);
        let [positive, negative] = &mut self.hidden.probabilities;
        let buffers = (
            (Tiles::new(negative, WIDE * batch), Tiles::new(samples, 2 * batch)),
            (
                Tiles::new(self.hidden.words, 2 * WIDE * batch),
                Tiles::new(self.hidden.bytes, WIDE * batch),
            ),
            (Tiles::new(self.hidden.scales, layout.parts()), Tiles::new(self.hidden.excess, 1)),
        );
        let (positive, no_scratch) = (&**positive, &mut [0; MAX_THREADS]);
        step.compute.divide(
            layout.panels(),
            buffers,
            Tiles::new(no_scratch, 1),
            |panels, mut buffers, _| {
                let ((negative, samples), (words, bytes), (scales, excess)) = &mut buffers;
                for panel in panels {
                    let (units, width) = (layout.units_of(panel), layout.panel_width(panel));
                    let negative = &mut negative.next_tile()[..step.chains * width];
                    activation.run(panel, negative, samples.next_tile());
                    let Some(dither) = dither else { continue };

                    let mut means = [0.0; WIDE];
                    means
                        .iter_mut()
                        .zip(&hidden_means[units])
                        .for_each(|(to, mean)| *to = mean * f32::from(ONE));
                    let (excess, part) = (&mut excess.next_tile()[0], WIDE * width);
                    *excess = [[0.0; WIDE]; 2];
                    let mut positive =
                        positive[layout.panel_rows(panel, step.rows, batch)].chunks(part);
                    let rounded = words
                        .next_tile()
                        .chunks_mut(2 * part)
                        .zip(bytes.next_tile().chunks_mut(part));
                    for (index, ((negative, (words, bytes)), scales)) in
                        negative.chunks(part).zip(rounded).zip(scales.next_tile()).enumerate()
                    {
                        let phases = Phases {
                            tiles: [positive.next().unwrap_or_default(), negative],
                            shares: [1.0 / step.rows as f32, 1.0 / step.chains as f32],
                            means: &means[..width],
                        };
                        let (mut sizes, dither) =
                            ([[0.0; WIDE]; 4], dither.at(panel as u64).word(index as u32));
                        kernel.measure_hidden(phases, &mut sizes);
                        excess
                            .as_flattened_mut()
                            .iter_mut()
                            .zip(sizes.as_flattened())
                            .for_each(|(all, part)| *all += part);
                        if wanted[0] {
                            kernel.hidden_words(phases, &sizes, dither, words, &mut scales[0]);
                        }
                        if wanted[1] {
                            kernel.hidden_bytes(phases, &sizes, dither, bytes, &mut scales[1]);
                        }
                    }
                }
            },
        );
    }
}
