use std::sync::atomic::{AtomicUsize, Ordering};

use nrbm_core::{Capacity, Kernel, Rows, Strided, Threads, rbm};

use super::{Backend, Runtime};
use crate::base::{Error, Random};

fn runtime(backend: Backend, threads: usize) -> Runtime {
    Runtime::new(Kernel::detect(), backend, threads).unwrap()
}

fn available() -> Vec<Backend> {
    let backends: Vec<Backend> =
        Backend::ALL.iter().copied().filter(|backend| backend.is_available()).collect();
    let built = [true, cfg!(feature = "matrixmultiply"), cfg!(feature = "openblas")];
    assert_eq!(backends.len(), built.iter().filter(|&&is_built| is_built).count());
    backends
}

fn uniform(count: usize, stream: u64) -> Vec<f32> {
    let mut random = Random::new(1, stream);
    (0..count).map(|_| random.uniform() as f32).collect()
}

#[test]
fn every_back_end_agrees_with_plain_loops() {
    for backend in available() {
        let runtime = runtime(backend, 1);
        let compute = runtime.compute();
        for (rows, depth, columns) in
            [(1, 1, 1), (1, 5, 16), (5, 1, 16), (7, 33, 48), (100, 64, 64)]
        {
            for transposed in [false, true] {
                let (a, b) = (uniform(rows * depth, 0), uniform(depth * columns, 1));
                let left = if transposed {
                    Strided::row_major(&a, depth, rows, rows).transposed()
                } else {
                    Strided::row_major(&a, rows, depth, depth)
                };
                let mut out = vec![1.0; rows * columns];
                compute.gemm.unwrap_or(&compute.kernel).multiply_add(left, &b, columns, &mut out);
                let [row_stride, column_stride] = left.strides();
                for (at, &found) in out.iter().enumerate() {
                    let term = |k: usize| {
                        f64::from(a[at / columns * row_stride + k * column_stride])
                            * f64::from(b[k * columns + at % columns])
                    };
                    let expected = 1.0 + (0..depth).map(term).sum::<f64>();
                    let error = (f64::from(found) - expected).abs();
                    assert!(error < 1e-4, "{backend:?} {rows}x{depth}x{columns}");
                }
            }
        }
    }
}

fn weights_after_a_step(runtime: &Runtime) -> Vec<f32> {
    let data = uniform(40 * 150, 2);
    let mut settings = rbm::Settings::new(140);
    settings.sample_visible = false;
    let capacity = Capacity { threads: runtime.threads(), ..Capacity::new(150) };
    let mut workspace = vec![0; rbm::Trainer::workspace_size(&settings, capacity).unwrap()];
    let mut trainer = rbm::Trainer::new(&settings, capacity, &[0.5; 150], &mut workspace).unwrap();
    trainer.step(&runtime.compute(), Rows::dense(&data, 150).unwrap()).unwrap();
    (0..150 * 140).map(|at| trainer.model().weight(at / 140, at % 140)).collect()
}

#[test]
fn every_back_end_takes_nearly_the_same_step_and_threads_change_nothing() {
    let builtin = weights_after_a_step(&runtime(Backend::Builtin, 1));
    for backend in available() {
        let serial = weights_after_a_step(&runtime(backend, 1));
        assert!(serial.iter().zip(&builtin).all(|(a, b)| (a - b).abs() < 1e-5), "{backend:?}");
        assert!(serial == weights_after_a_step(&runtime(backend, 3)), "{backend:?}");
    }
}

#[test]
fn the_pool_runs_each_job_once_and_survives_a_panic() {
    let runtime = runtime(Backend::Builtin, 4);
    let failure = std::panic::catch_unwind(|| runtime.pool.run(4, &|job| assert_ne!(job, 2)));
    assert!(failure.is_err());
    for jobs in (0..7).cycle().take(700) {
        let counts: Vec<AtomicUsize> = (0..jobs).map(|_| AtomicUsize::new(0)).collect();
        runtime.pool.run(jobs, &|job| _ = counts[job].fetch_add(1, Ordering::Relaxed));
        assert!(counts.iter().all(|count| count.load(Ordering::Relaxed) == 1));
    }
}

#[test]
fn jobs_come_back_in_order_and_the_first_failure_wins() {
    let runtime = runtime(Backend::Builtin, 3);
    let doubled = runtime.map(0..50, |job, _| Ok(job * 2)).unwrap();
    assert!(doubled.into_iter().eq((0..100).step_by(2)));
    let failure = runtime
        .map(0..50, |job, _| if job < 7 { Ok(()) } else { Err(Error::input(job.to_string())) });
    assert_eq!(failure.unwrap_err().to_string(), "7");
}
