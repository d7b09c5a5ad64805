// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::{Debug, Display};
use std::ops::Range;

use nrbm_core::{Capacity, Compute, Error, Gemm, Kernel, Result, Rows, Strided, Threads};

use crate::Auto;

fn capacity(value: Capacity) {
    implements!(Capacity: Clone + Copy + Debug + Eq + PartialEq + Auto);
    let Capacity { inputs, row_nonzeros, threads, .. } = value;
    let _: usize = inputs;
    let _: usize = row_nonzeros;
    let _: usize = threads;
    let _: usize = Capacity::MAX_INPUTS;
    let _: fn(usize) -> Capacity = Capacity::new;
}

fn compute<'a>(value: Compute<'a>) {
    implements!(Compute<'a>: Clone + Copy + Send + Sync + Unpin);
    let Compute { kernel, gemm, threads, .. } = value;
    let _: Kernel = kernel;
    let _: Option<&'a dyn Gemm> = gemm;
    let _: Option<&'a dyn Threads> = threads;
    let _: fn(Compute<'static>) -> Compute<'a> = |longer| longer;
    let _: fn(Kernel) -> Compute<'a> = Compute::new;
}

fn error(value: Error) {
    implements!(Error: Clone + Copy + Debug + Display + std::error::Error + PartialEq + Auto);
    match value {
        Error::TooLarge
        | Error::Diverged
        | Error::Unsupported(_)
        | Error::Misaligned
        | Error::NotAModel
        | Error::Truncated
        | Error::Checksum
        | Error::FutureVersion
        | Error::Malformed(_)
        | Error::SelfTest => {}
        Error::Setting { name, value, accepted } => {
            let _: &'static str = name;
            let _: f32 = value;
            let _: &'static str = accepted;
        }
        Error::Size { what, expected, found } => {
            let _: &'static str = what;
            let _: usize = expected;
            let _: usize = found;
        }
        Error::BufferTooSmall { needed } => {
            let _: usize = needed;
        }
        Error::Value { row, column } => {
            let _: usize = row;
            let _: usize = column;
        }
        Error::Indices { row } => {
            let _: usize = row;
        }
        Error::Label { row } => {
            let _: usize = row;
        }
        _ => {}
    }
    let _: fn(&'static str) -> Error = Error::Unsupported;
    let _: fn(&'static str) -> Error = Error::Malformed;
}

struct OwnGemm;

impl Gemm for OwnGemm {
    fn multiply_add(&self, _: Strided<'_>, _: &[f32], _: usize, _: &mut [f32]) {
        unimplemented!()
    }
}

fn gemm<T: Gemm>(value: &T) {
    implements!(T: Sync);
    let _: &dyn Gemm = value;
    let _: fn(&T, Strided<'_>, &[f32], usize, &mut [f32]) = T::multiply_add;
}

fn kernel() {
    implements!(Kernel: Clone + Copy + Debug + Eq + Gemm + PartialEq + Auto);
    let _: Kernel = Kernel::PORTABLE;
    let _: &'static [&'static str] = Kernel::NAMES;
    let _: fn() -> Kernel = Kernel::detect;
    let _: fn(&str) -> Option<Kernel> = Kernel::named;
    let _: fn(Kernel) -> &'static str = Kernel::name;
    let _: fn(Kernel, &mut [f32]) = Kernel::sigmoid;
    let _: fn(Kernel, &mut [f32]) = Kernel::softplus;
}

fn kernel_available() -> impl Iterator<Item = Kernel> + Send + Sync {
    Kernel::available()
}

fn result<T>(value: Result<T>) -> std::result::Result<T, Error> {
    value
}

fn rows<'a>() {
    implements!(Rows<'a>: Clone + Copy + Debug + Auto);
    let _: fn(Rows<'static>) -> Rows<'a> = |longer| longer;
    let _: fn(&'a [f32], usize) -> Result<Rows<'a>> = Rows::dense;
    let _: fn(&'a [u8], usize) -> Result<Rows<'a>> = Rows::pixels;
    let _: fn(&'a [usize], &'a [u32], &'a [f32], usize) -> Result<Rows<'a>> = Rows::sparse;
    let _: fn(Rows<'a>, &'a [u32]) -> Result<Rows<'a>> = Rows::select;
    let _: fn(Rows<'a>, Range<usize>) -> Rows<'a> = Rows::slice;
    let _: fn(&Rows<'a>) -> usize = Rows::len;
    let _: fn(&Rows<'a>) -> bool = Rows::is_empty;
    let _: fn(&Rows<'a>) -> usize = Rows::width;
    let _: fn(&Rows<'a>) -> usize = Rows::longest_row;
    let _: fn(&Rows<'a>, usize, &mut [f32]) = Rows::copy_row;
    let _: fn(&Rows<'a>, &mut [f64]) = Rows::add_column_sums;
}

fn rows_for_each_nonzero<'a>(this: &Rows<'a>, position: usize, visit: impl FnMut(usize, f32)) {
    Rows::for_each_nonzero(this, position, visit)
}

fn strided<'a>() {
    implements!(Strided<'a>: Clone + Copy + Debug + Auto);
    let _: fn(Strided<'static>) -> Strided<'a> = |longer| longer;
    let _: fn(&'a [f32], usize, usize, usize) -> Strided<'a> = Strided::row_major;
    let _: fn(Strided<'a>) -> Strided<'a> = Strided::transposed;
    let _: fn(&Strided<'a>) -> &'a [f32] = Strided::values;
    let _: fn(&Strided<'a>) -> usize = Strided::rows;
    let _: fn(&Strided<'a>) -> usize = Strided::columns;
    let _: fn(&Strided<'a>) -> [usize; 2] = Strided::strides;
}

struct OwnThreads;

impl Threads for OwnThreads {
    fn count(&self) -> usize {
        unimplemented!()
    }
    fn run(&self, _: usize, _: &(dyn Fn(usize) + Sync)) {
        unimplemented!()
    }
}

fn threads<T: Threads>(value: &T) {
    implements!(T: Sync);
    let _: &dyn Threads = value;
    let _: fn(&T) -> usize = T::count;
    let _: fn(&T, usize, &(dyn Fn(usize) + Sync)) = T::run;
}
