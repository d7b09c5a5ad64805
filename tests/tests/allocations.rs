//! Training and prediction allocate nothing. The count covers every thread, so this runs without
//! the test harness, which allocates on a thread of its own.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};

use nrbm_core::encode::Direction;
use nrbm_core::mixture::{ColumnRule, Lanes, Mixture, Spec};
use nrbm_core::{
    Capacity, Compute, Gemm, Kernel, Model, Rows, Strided, Targets, class_rbm, lasso, nmf, rbm,
};
use nrbm_tests::Random;
use nrbm_tests::pipelines::{COLUMNS, ROW, every_kind, table_encoder, with_mixture};

/// Neither fills its last block or panel, and both are enough for three threads.
const INPUTS: usize = 150;
const HIDDEN: usize = 135;
const ROWS: usize = 16;

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

/// The default `alloc_zeroed` and `realloc` call `alloc`, so they are counted too.
struct Counting;

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::SeqCst);
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` took the block from `System`.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(job: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.load(Ordering::SeqCst);
    job();
    ALLOCATIONS.load(Ordering::SeqCst) - before
}

fn main() {
    let mut random = Random::new(1);
    let data = [0.05, 0.9].map(|density| random.sparse(ROWS * INPUTS, density));
    let ones: Vec<f32> = data[0].iter().map(|value| value.ceil()).collect();
    // Each takes other products: listed, dense, and in 16 bits, marked.
    let batches = [&data[0], &data[1], &ones].map(|values| Rows::dense(values, INPUTS).unwrap());

    let runtime = nrbm::Runtime::new(Kernel::detect(), nrbm::base::Backend::Builtin, 3).unwrap();
    let threaded = runtime.compute();
    // Starting the threads allocates, once. The barrier waits until each of them is running.
    let started = std::sync::Barrier::new(3);
    threaded.threads.unwrap().run(3, &|_| _ = started.wait());
    the_counter_sees_allocations(&threaded, &batches);

    for compute in Kernel::available().map(Compute::new).chain([threaded]) {
        an_rbm_allocates_nothing(&compute, &batches);
        a_class_rbm_allocates_nothing(&compute, &batches);
        for rows in batches {
            an_nmf_allocates_nothing(&compute, rows);
            a_lasso_or_net_allocates_nothing(&compute, rows);
        }
    }
    let mut files = every_kind(3, 70);
    files.push(("mixture", with_mixture(&files[0].1)));
    for kernel in Kernel::available() {
        a_mixture_allocates_nothing(kernel);
        files.iter().for_each(|(_, file)| using_a_model_allocates_nothing(kernel, file.bytes()));
    }
    println!("allocations: none");
}

/// A dense product that allocates, as a careless one would.
struct AllocatingGemm;

impl Gemm for AllocatingGemm {
    fn multiply_add(&self, left: Strided<'_>, right: &[f32], columns: usize, out: &mut [f32]) {
        Kernel::PORTABLE.multiply_add(left, &black_box(right.to_vec()), columns, out);
    }
}

/// Shows that the other checks can fail: for each way to allocate, on another thread, and deep
/// inside a step.
fn the_counter_sees_allocations(threaded: &Compute<'_>, batches: &[Rows<'_>]) {
    assert_eq!(allocations(|| drop(black_box(Box::new(1)))), 1);
    assert_eq!(allocations(|| drop(black_box(vec![0_u8; 100]))), 1);
    let mut growing = vec![1];
    assert_eq!(allocations(|| black_box(&mut growing).reserve(100)), 1);

    let (threads, together) = (threaded.threads.unwrap(), std::sync::Barrier::new(3));
    let on_each_thread = |_| drop(black_box(Box::new(together.wait())));
    assert_eq!(allocations(|| threads.run(3, &on_each_thread)), 3);

    let careless = Compute { gemm: Some(&AllocatingGemm), ..*threaded };
    assert!(rbm_allocations(&careless, &rbm::Settings::new(HIDDEN), batches) > 0);
}

fn capacity(compute: &Compute<'_>) -> Capacity {
    let threads = compute.threads.map_or(1, |threads| threads.count());
    Capacity { threads, ..Capacity::new(INPUTS) }
}

fn labels(classes: usize) -> Vec<u32> {
    (0..ROWS).map(|row| (row % classes) as u32).collect()
}

fn rbm_allocations(compute: &Compute<'_>, settings: &rbm::Settings, batches: &[Rows<'_>]) -> usize {
    let capacity = capacity(compute);
    let mut workspace = vec![0; rbm::Trainer::workspace_size(settings, capacity).unwrap()];
    let mut scratch = vec![0; rbm::Rbm::transform_workspace_size(&batches[0]).unwrap()];
    let mut hidden = vec![0.0; ROWS * HIDDEN];
    allocations(|| {
        let mut trainer =
            rbm::Trainer::new(settings, capacity, &[0.5; INPUTS], &mut workspace).unwrap();
        for &batch in batches {
            trainer.step(compute, batch).unwrap();
            trainer.model().transform(compute, batch, &mut scratch, &mut hidden).unwrap();
        }
        // A trainer that had changed to floats would leave the 16-bit steps unchecked.
        assert_eq!(trainer.model().settings().unwrap().arithmetic, settings.arithmetic);
    })
}

fn an_rbm_allocates_nothing(compute: &Compute<'_>, batches: &[Rows<'_>]) {
    let variants: [fn(&mut rbm::Settings); 5] = [
        |_| (),
        |settings| *settings = rbm::Settings::paper(HIDDEN),
        |settings| (settings.alpha, settings.decay) = (0.0, 0.01),
        |settings| (settings.project, settings.gibbs_steps) = (true, 2),
        |settings| {
            (settings.persistent, settings.sample_visible) = (true, false);
            (settings.momentum, settings.gibbs_steps) = (0.5, 2);
        },
    ];
    for vary in variants {
        for arithmetic in [rbm::Arithmetic::F32, rbm::Arithmetic::Int16] {
            let mut settings = rbm::Settings::new(HIDDEN);
            vary(&mut settings);
            settings.arithmetic = arithmetic;
            assert_eq!(rbm_allocations(compute, &settings, batches), 0, "{settings:?}");
        }
    }
}

fn a_class_rbm_allocates_nothing(compute: &Compute<'_>, batches: &[Rows<'_>]) {
    let variants: [fn(&mut class_rbm::Settings); 4] = [
        |_| (),
        |settings| *settings = class_rbm::Settings::paper(HIDDEN),
        |settings| settings.generative = 1.0,
        |settings| (settings.sparsity, settings.dropout, settings.l1) = (0.01, 0.25, 0.001),
    ];
    for (vary, classes) in variants.into_iter().flat_map(|vary| [(vary, 2), (vary, 3)]) {
        let (mut settings, capacity) = (class_rbm::Settings::new(HIDDEN), capacity(compute));
        vary(&mut settings);
        let mut workspace =
            vec![0; class_rbm::Trainer::workspace_size(&settings, capacity, classes).unwrap()];
        let (labels, shares) = (labels(classes), vec![1.0; classes]);
        let directions: &[_] = if classes == 2 { &[(0, Direction::Increasing)] } else { &[] };
        let count = allocations(|| {
            let means = [0.5; INPUTS];
            let mut trainer =
                class_rbm::Trainer::new(&settings, capacity, &means, &shares, &mut workspace)
                    .unwrap();
            for &batch in batches {
                trainer.step(compute, batch, Targets::classes(&labels)).unwrap();
                trainer.keep_directions(directions).unwrap();
            }
        });
        assert_eq!(count, 0, "{classes} classes, {settings:?}");
    }
}

fn an_nmf_allocates_nothing(compute: &Compute<'_>, rows: Rows<'_>) {
    let settings = nmf::Settings::new(HIDDEN);
    let mut workspace = vec![0; nmf::Trainer::workspace_size(&settings, &rows).unwrap()];
    let count = allocations(|| {
        let mut trainer = nmf::Trainer::new(&settings, rows, &mut workspace).unwrap();
        (0..3).for_each(|_| _ = trainer.step(compute).unwrap());
    });
    assert_eq!(count, 0, "{settings:?}");
}

/// The lasso is solved on a Gram matrix here, and the net, with more inputs than rows, on its columns.
fn a_lasso_or_net_allocates_nothing(compute: &Compute<'_>, rows: Rows<'_>) {
    for (classes, ridge) in [(2, 0.0), (2, 0.1), (3, 0.0), (3, 0.1)] {
        let (mut settings, labels) = (lasso::Settings::new(classes), labels(classes));
        settings.ridge = ridge;
        let mut workspace = vec![0; lasso::Trainer::workspace_size(&settings, &rows).unwrap()];
        let count = allocations(|| {
            let targets = Targets::classes(&labels);
            let mut trainer =
                lasso::Trainer::new(&settings, rows, targets, &mut workspace).unwrap();
            let beta = 0.1 * trainer.largest_beta(compute);
            trainer.set_beta(beta).unwrap();
            assert!(!trainer.step(compute).unwrap().converged, "the step must have work to do");
            if classes == 2 {
                trainer.set_signs(&[lasso::Sign::Nonnegative; INPUTS]).unwrap();
            }
            trainer.restart(&rows, targets).unwrap();
            (0..3).for_each(|_| _ = trainer.step(compute).unwrap());
        });
        assert_eq!(count, 0, "{settings:?}");
    }
}

fn a_mixture_allocates_nothing(kernel: Kernel) {
    let mut words = Vec::new();
    let encoder = table_encoder(&COLUMNS, &mut words).unwrap();
    let data = Random::new(2).sparse(ROWS * encoder.inputs(), 0.5);
    let rows = Rows::dense(&data, encoder.inputs()).unwrap();
    let rules = [ColumnRule { weight: 0.5, is_averaged: true }; COLUMNS.len()];
    let (spec, mut storage) = (Spec::new(3, &rules), vec![0; Mixture::packed_len(&encoder)]);
    let mut shares: [Lanes; ROWS] =
        std::array::from_fn(|row| std::array::from_fn(|lane| f32::from(lane == row % 3)));
    let count = allocations(|| {
        for _ in 0..3 {
            let mixture = Mixture::fit(kernel, &encoder, &spec, &rows, &shares, &mut storage);
            mixture.unwrap().assign(kernel, &rows, &mut shares, &mut [0.0; ROWS]).unwrap();
        }
    });
    assert_eq!(count, 0, "the mixture");
}

fn using_a_model_allocates_nothing(kernel: Kernel, file: &[u8]) {
    let (mut scratch, mut inputs, mut out, mut copy) =
        ([0.0; 512], [0.0; 64], [0.0; 128], file.to_vec());
    let count = allocations(|| {
        let model = Model::open(file).unwrap();
        let (pipeline, encoder) = (model.pipeline(), model.pipeline().encoder());
        let inputs = &mut inputs[..encoder.inputs()];
        model.self_test(kernel, &mut scratch).unwrap();
        pipeline.write(kernel, &mut scratch, &mut copy).unwrap();
        if pipeline.classes() != 0 {
            let mut row = ROW;
            row[0] = nrbm_core::encode::Value::Missing;
            pipeline.encode(row.into_iter(), inputs).unwrap();
            assert_eq!(pipeline.range(kernel, inputs, &mut scratch).is_ok(), inputs[0].is_nan());
            pipeline.predict(kernel, inputs, &mut scratch, &mut out[..pipeline.classes()]).unwrap();
            pipeline.explain(kernel, inputs, &mut scratch, &mut out[..ROW.len()]).unwrap();
        }
        if pipeline.features() != 0 {
            inputs.fill(0.5);
            pipeline
                .transform(kernel, inputs, &mut scratch, &mut out[..pipeline.features()])
                .unwrap();
        }
        if let Some(representation) = pipeline.representation() {
            representation.fill(kernel, &[], 0..2, inputs, &mut scratch).unwrap();
        }
    });
    assert_eq!(count, 0);
}
