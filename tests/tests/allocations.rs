//! Training and prediction allocate nothing. The count covers every thread, so this runs without
//! the test harness, which allocates on a thread of its own.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};

use nrbm_core::{Capacity, Compute, Kernel, Model, Rows, Targets, class_rbm, rbm};
use nrbm_tests::Random;
use nrbm_tests::pipelines::{ROW, every_kind, with_mixture};

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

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
    let mut files = every_kind(3, 70);
    files.push(("mixture", with_mixture(&files[0].1)));
    assert_eq!(allocations(|| drop(black_box(Box::new(1)))), 1, "the counter must work");
    for kernel in Kernel::available() {
        training_allocates_nothing(&Compute::new(kernel));
        files.iter().for_each(|(_, file)| using_a_model_allocates_nothing(kernel, file.bytes()));
    }
    let runtime = nrbm::Runtime::new(Kernel::detect(), nrbm::base::Backend::Builtin, 3).unwrap();
    let compute = runtime.compute();
    // Starting the threads allocates, once. The barrier waits until each of them is running.
    let started = std::sync::Barrier::new(3);
    compute.threads.unwrap().run(3, &|_| _ = started.wait());
    training_allocates_nothing(&compute);
    println!("allocations: none");
}

fn training_allocates_nothing(compute: &Compute<'_>) {
    const INPUTS: usize = 150;
    const HIDDEN: usize = 135;
    let (mut random, mut capacity) = (Random::new(1), Capacity::new(INPUTS));
    capacity.threads = compute.threads.map_or(1, |threads| threads.count());
    let data = [random.sparse(16 * INPUTS, 0.1), random.sparse(16 * INPUTS, 0.9)].concat();
    let (rows, means, labels) =
        (Rows::dense(&data, INPUTS).unwrap(), [0.5; INPUTS], [0, 1].repeat(16));
    let batches = [rows.slice(0..16), rows.slice(16..32)];
    for variant in [false, true] {
        let mut settings = rbm::Settings::new(HIDDEN);
        if variant {
            (
                settings.persistent,
                settings.sample_visible,
                settings.momentum,
                settings.gibbs_steps,
            ) = (true, false, 0.5, 2);
        }
        for arithmetic in [rbm::Arithmetic::F32, rbm::Arithmetic::Int16] {
            settings.arithmetic = arithmetic;
            let mut workspace = vec![0; rbm::Trainer::workspace_size(&settings, capacity).unwrap()];
            let mut scratch = vec![0; rbm::Rbm::transform_workspace_size(&rows).unwrap()];
            let mut hidden = vec![0.0; rows.len() * HIDDEN];
            let count = allocations(|| {
                let mut trainer =
                    rbm::Trainer::new(&settings, capacity, &means, &mut workspace).unwrap();
                batches.iter().for_each(|&batch| trainer.step(compute, batch).unwrap());
                trainer.model().transform(compute, rows, &mut scratch, &mut hidden).unwrap();
            });
            assert_eq!(count, 0, "{settings:?}");
        }

        let mut settings = class_rbm::Settings::new(HIDDEN);
        settings.generative = f32::from(variant);
        let mut workspace =
            vec![0; class_rbm::Trainer::workspace_size(&settings, capacity, 2).unwrap()];
        let count = allocations(|| {
            let mut trainer =
                class_rbm::Trainer::new(&settings, capacity, &means, &[1.0; 2], &mut workspace)
                    .unwrap();
            batches.iter().for_each(|&batch| {
                _ = trainer.step(compute, batch, Targets::classes(&labels)).unwrap()
            });
        });
        assert_eq!(count, 0, "{settings:?}");
    }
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
    });
    assert_eq!(count, 0);
}
