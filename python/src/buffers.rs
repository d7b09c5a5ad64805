//! NumPy's memory, lent to the library, and results for NumPy to wrap.
#![allow(unsafe_code)]

use std::panic::AssertUnwindSafe;
use std::ptr::NonNull;

use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// A contiguous array of `float32`, which is kept alive and never written to.
pub(crate) struct Borrowed(AssertUnwindSafe<PyBuffer<f32>>);

impl Borrowed {
    pub(crate) fn new(buffer: PyBuffer<f32>) -> PyResult<Self> {
        match buffer.is_c_contiguous() {
            true => Ok(Self(AssertUnwindSafe(buffer))),
            false => Err(PyValueError::new_err("the array must be contiguous")),
        }
    }
}

impl AsRef<[f32]> for Borrowed {
    fn as_ref(&self) -> &[f32] {
        let values: Option<NonNull<[f32]>> = self.0.as_slice_ptr();
        // SAFETY: `PyBuffer` checked the type and the alignment, and its export stops the memory
        // from being freed or resized. As with NumPy's own functions, the caller must not write to
        // an array from another thread during a call, which docs/python.md says.
        values.map_or(&[], |values| unsafe { values.as_ref() })
    }
}

/// The bytes of some numbers, for `numpy.frombuffer`. A lack of memory raises `MemoryError`.
pub(crate) fn bytes_of<'py>(
    py: Python<'py>,
    values: &[impl bytemuck::Pod],
) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, size_of_val(values), |out| {
        out.copy_from_slice(bytemuck::cast_slice(values));
        Ok(())
    })
}
