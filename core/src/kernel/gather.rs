//! Copying a batch out of the data set, as lists of non-zeros or as dense blocks.

use core::ops::Range;

use super::register::Register;
use super::{GROUP, PANEL};
use crate::matrix::{Row, Rows, WHITE, pixel_value};

/// Shuffled rows are far apart in memory, so each is prefetched this many rows before it is needed.
pub(super) const ROWS_AHEAD: usize = 8;
/// The most bytes of a row to prefetch. The CPU's own prefetcher takes over on longer ones.
const PREFETCH_BYTES: usize = 1024;

/// Fetches the row at `position`, if there is one. Of a dense row, only these `inputs`.
#[inline(always)]
pub(super) fn prefetch_row<R: Register>(rows: &Rows<'_>, position: usize, inputs: Range<usize>) {
    if position >= rows.len() {
        return;
    }
    let parts: [&[u8]; 2] = match rows.row(position) {
        Row::Floats(values) => [crate::slices::cast(&values[inputs]), &[]],
        Row::Pixels(pixels) => [&pixels[inputs], &[]],
        Row::Sparse(indices, values) => [crate::slices::cast(indices), crate::slices::cast(values)],
    };
    for part in parts {
        prefetch_bytes::<R>(part.as_ptr(), part.len().min(PREFETCH_BYTES));
    }
}

/// Fetches these inputs of the first few rows, and the start of every other. Finding a shuffled
/// row takes longer than reading it, and here those searches overlap.
#[inline(always)]
pub(super) fn prefetch_starts<R: Register>(rows: &Rows<'_>, inputs: Range<usize>) {
    for position in 0..rows.len() {
        match rows.row(position) {
            _ if position < ROWS_AHEAD => prefetch_row::<R>(rows, position, inputs.clone()),
            Row::Floats(values) => R::prefetch(values[inputs.start..].as_ptr().cast()),
            Row::Pixels(pixels) => R::prefetch(pixels[inputs.start..].as_ptr()),
            Row::Sparse(indices, values) => {
                R::prefetch(indices.as_ptr().cast());
                R::prefetch(values.as_ptr().cast());
            }
        }
    }
}

/// Writes a dense row's values from `first` on, then zeros. Pixels stay 0 to 255 unless `SCALED`.
#[inline(always)]
fn copy_part<const SCALED: bool>(row: Row<'_>, first: usize, out: &mut [f32]) {
    let copied = match row {
        Row::Floats(values) => {
            let count = out.len().min(values.len() - first);
            out[..count].copy_from_slice(&values[first..first + count]);
            count
        }
        Row::Pixels(pixels) => {
            let pixel_value = |pixel: u8| if SCALED { pixel_value(pixel) } else { pixel.into() };
            let (whole, rest) = pixels[first..].as_chunks::<GROUP>();
            for (out, pixels) in out.as_chunks_mut::<GROUP>().0.iter_mut().zip(whole) {
                for (out, &pixel) in out.iter_mut().zip(pixels) {
                    *out = pixel_value(pixel);
                }
            }
            for (out, &pixel) in out.iter_mut().skip(whole.len() * GROUP).zip(rest) {
                *out = pixel_value(pixel);
            }
            pixels.len() - first
        }
        Row::Sparse(..) => unreachable!("sparse rows are always listed"),
    };
    if copied < out.len() {
        out[copied..].fill(0.0);
    }
}

/// Lists the non-zeros of each row. Returns false as soon as dense rows average more than
/// `most_per_row` of them, when the dense product is the faster. `compress` writes whole registers,
/// so `indices` and `values` need 64 spare places at the end.
#[inline(always)]
fn list_rows<R: Register>(
    rows: &Rows<'_>,
    most_per_row: usize,
    starts: &mut [u32],
    indices: &mut [u32],
    values: &mut [f32],
) -> bool {
    let mut count = 0;
    let mut block = [0.0; PANEL];
    starts[0] = 0;
    prefetch_starts::<R>(rows, 0..rows.width());
    let mut has_pixels = false;
    for position in 0..rows.len() {
        prefetch_row::<R>(rows, position + ROWS_AHEAD, 0..rows.width());
        let row = rows.row(position);
        has_pixels = matches!(row, Row::Pixels(_));
        if let Row::Sparse(row_indices, row_values) = row {
            indices[count..][..row_indices.len()].copy_from_slice(row_indices);
            values[count..][..row_values.len()].copy_from_slice(row_values);
            count += row_indices.len();
        } else {
            for first in (0..rows.width()).step_by(PANEL) {
                let block = &mut block[..(rows.width() - first).next_multiple_of(GROUP).min(PANEL)];
                copy_part::<false>(row, first, block);
                for (index, lanes) in block.chunks_exact(R::LANES).enumerate() {
                    count += R::load(lanes).compress(
                        (first + index * R::LANES) as u32,
                        &mut indices[count..],
                        &mut values[count..],
                    );
                }
            }
            if count > most_per_row.saturating_mul((position + 1).max(ROWS_AHEAD)) {
                return false;
            }
        }
        starts[position + 1] = count as u32;
    }
    // Division is slow, so pixels are scaled last, when only the non-zeros are left.
    if has_pixels {
        values[..count].iter_mut().for_each(|value| *value /= WHITE);
    }
    true
}

/// Copies dense rows into blocks a panel wide and `rows.len()` high, padded with zeros.
#[inline(always)]
fn block_rows<R: Register>(rows: &Rows<'_>, blocks: &mut [f32]) {
    for position in 0..rows.len() {
        prefetch_row::<R>(rows, position + ROWS_AHEAD, 0..rows.width());
        let row = rows.row(position);
        for first in (0..rows.width()).step_by(PANEL) {
            let width = (rows.width() - first).next_multiple_of(GROUP).min(PANEL);
            copy_part::<true>(
                row,
                first,
                &mut blocks[first * rows.len() + position * width..][..width],
            );
        }
    }
}

/// Prefetches `bytes` bytes into the cache. They are never read, so any address will do.
#[inline(always)]
fn prefetch_bytes<R: Register>(start: *const u8, bytes: usize) {
    for line in 0..bytes.div_ceil(64) {
        R::prefetch(start.wrapping_add(64 * line));
    }
}

dispatch! {
    fn prefetch_bytes(start: *const u8, bytes: usize);
    fn list_rows(rows: &Rows<'_>, most_per_row: usize, starts: &mut [u32], indices: &mut [u32], values: &mut [f32]) -> bool;
    fn block_rows(rows: &Rows<'_>, blocks: &mut [f32]);
}
