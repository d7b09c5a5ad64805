//! Dividing packed weights by input. Each thread's rows are then spread over all the panels.
#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::ops::Range;

use crate::compute::Divisible;
use crate::layer::Shape;

/// Exclusive access to some inputs' rows of the packed weights, or of their velocity.
pub(super) struct InputRows<'a> {
    weights: *mut [f32],
    shape: Shape,
    inputs: Range<usize>,
    /// The inputs in one tile.
    height: usize,
    borrow: PhantomData<&'a mut [f32]>,
}

// SAFETY: this stands for exclusive borrows of floats, which may move between threads.
unsafe impl Send for InputRows<'_> {}

impl<'a> InputRows<'a> {
    /// `weights` may be empty, as the velocity is without momentum. Every part of it is then empty.
    pub(super) fn new(weights: &'a mut [f32], shape: Shape, height: usize) -> Self {
        assert!(weights.is_empty() || weights.len() == shape.weight_count());
        Self { weights, shape, inputs: 0..shape.inputs, height, borrow: PhantomData }
    }

    /// The address of a panel's rows for some inputs. It gives no access, so they may belong to
    /// another thread.
    pub(super) fn place(&self, panel: usize, inputs: Range<usize>) -> *mut [f32] {
        let (start, length) = match self.weights.len() {
            0 => (0, 0),
            _ => (
                self.shape.position(inputs.start, panel * crate::kernel::PANEL),
                inputs.len() * self.shape.panel_width(panel),
            ),
        };
        core::ptr::slice_from_raw_parts_mut(self.weights.cast::<f32>().wrapping_add(start), length)
    }

    pub(super) fn of(&mut self, panel: usize, inputs: Range<usize>) -> &mut [f32] {
        assert!(self.inputs.start <= inputs.start && inputs.end <= self.inputs.end);
        // SAFETY: `position` checks the panel, and the inputs lie within the shape, so the rows are
        // in the borrowed weights. No other value has these inputs, and this one is now borrowed.
        unsafe { &mut *self.place(panel, inputs) }
    }
}

impl Divisible for InputRows<'_> {
    fn split_front(&mut self, tiles: usize) -> Self {
        let start = self.inputs.start;
        self.inputs.start =
            self.inputs.end.min(start.saturating_add(tiles.saturating_mul(self.height)));
        Self { inputs: start..self.inputs.start, ..*self }
    }
}
