//! The kernels, on each instruction set and back end. Throughput counts values, or multiply-adds.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use nrbm::Runtime;
use nrbm::base::Backend;
use nrbm::core::{Gemm, Kernel, Strided};
use nrbm_benches::synthetic;

fn activations(criterion: &mut Criterion) {
    let inputs: Vec<f32> = synthetic(4096, 1.0).iter().map(|value| 16.0 * value - 8.0).collect();
    let mut values = inputs.clone();
    for (name, apply) in
        [("sigmoid", Kernel::sigmoid as fn(Kernel, &mut [f32])), ("softplus", Kernel::softplus)]
    {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(inputs.len() as u64));
        for kernel in Kernel::available() {
            group.bench_function(kernel.name(), |bencher| {
                bencher.iter(|| {
                    values.copy_from_slice(&inputs);
                    apply(kernel, black_box(&mut values));
                })
            });
        }
    }
}

/// A buffer's first `length` values that start on a cache line, as a trainer's tiles do.
fn aligned(buffer: &mut [f32], length: usize) -> &mut [f32] {
    let start = buffer.as_ptr().align_offset(64);
    &mut buffer[start..start + length]
}

/// The two shapes that a step of batch 100 multiplies: a block of rows, and its transpose.
fn dense_products(criterion: &mut Criterion) {
    let block = synthetic(100 * 64, 1.0);
    let rows = Strided::row_major(&block, 100, 64, 64);
    let others = Backend::ALL.iter().filter(|&&backend| backend != Backend::Builtin);
    let runtimes: Vec<Runtime> =
        others.filter_map(|&backend| Runtime::new(Kernel::detect(), backend, 1).ok()).collect();
    let kernels: Vec<Kernel> = Kernel::available().collect();
    let builtin = kernels.iter().map(|kernel| (kernel.name(), kernel as &dyn Gemm));
    let products: Vec<_> = builtin
        .chain(
            runtimes
                .iter()
                .filter_map(|runtime| Some((runtime.backend().name(), runtime.compute().gemm?))),
        )
        .collect();
    for (name, left) in
        [("dense 100x64x64", rows), ("dense 64x100x64 transposed", rows.transposed())]
    {
        let (mut right, mut out) = (synthetic(101 * 64, 1.0), vec![0.0; 101 * 64]);
        let (right, out) =
            (aligned(&mut right, left.columns() * 64), aligned(&mut out, left.rows() * 64));
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(100 * 64 * 64));
        for &(name, product) in &products {
            group.bench_function(name, |bencher| {
                bencher.iter(|| product.multiply_add(left, right, 64, black_box(out)))
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    activations(&mut criterion);
    dense_products(&mut criterion);
    criterion.final_summary();
}
