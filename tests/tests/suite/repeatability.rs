//! Nothing but the data, the settings and the seed decides the bytes of a model.

use std::ops::Range;

use nrbm_core::{Capacity, Compute, Kernel, Rows, Targets, Threads, class_rbm, rbm};
use nrbm_tests::reference::Machine;
use nrbm_tests::{Random, ScopedThreads, Stored, assert_close, widen};

const INPUTS: usize = 150;
const HIDDEN: usize = 135;
const BATCH: usize = 66;
/// A sparse batch, a dense one and a short one.
const ROWS: usize = 2 * BATCH + 5;

struct Data {
    pixels: Vec<u8>,
    floats: Vec<f32>,
    sparse: (Vec<usize>, Vec<u32>, Vec<f32>),
}

impl Data {
    fn new() -> Self {
        let mut random = Random::new(1);
        let values =
            [random.sparse(BATCH * INPUTS, 0.1), random.sparse((ROWS - BATCH) * INPUTS, 0.7)]
                .concat();
        let mut pixels: Vec<_> = values.iter().map(|value| (value * 255.0) as u8).collect();
        pixels[INPUTS..2 * INPUTS].fill(0);
        let floats: Vec<_> = pixels.iter().map(|&pixel| f32::from(pixel) / 255.0).collect();
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for row in floats.chunks(INPUTS) {
            // A few zeros are stored too.
            for column in (0..INPUTS).filter(|&column| row[column] != 0.0 || column == 9) {
                indices.push(column as u32);
                values.push(row[column]);
            }
            starts.push(indices.len());
        }
        Self { pixels, floats, sparse: (starts, indices, values) }
    }

    fn forms(&self) -> [Rows<'_>; 3] {
        let (starts, indices, values) = &self.sparse;
        [
            Rows::dense(&self.floats, INPUTS),
            Rows::pixels(&self.pixels, INPUTS),
            Rows::sparse(starts, indices, values, INPUTS),
        ]
        .map(Result::unwrap)
    }
}

#[derive(Clone, Copy, Debug)]
enum Learner {
    Rbm(rbm::Settings),
    Class(class_rbm::Settings, usize),
}

fn learners() -> Vec<Learner> {
    let mut rbms =
        [rbm::Settings::paper(HIDDEN), rbm::Settings::new(HIDDEN), rbm::Settings::new(HIDDEN)];
    (rbms[1].persistent, rbms[1].momentum) = (true, 0.5);
    (rbms[2].sample_visible, rbms[2].gibbs_steps, rbms[2].project) = (false, 2, true);
    rbms.iter_mut().for_each(|settings| settings.batch = BATCH);
    let mut integers = rbms;
    integers.iter_mut().for_each(|settings| settings.arithmetic = rbm::Arithmetic::Int16);
    let mut classifiers = [class_rbm::Settings::paper(HIDDEN), class_rbm::Settings::new(HIDDEN)];
    (classifiers[1].optimiser, classifiers[1].generative, classifiers[1].sparsity) =
        (class_rbm::Optimiser::Adam, 0.1, 0.1);
    classifiers[1].dropout = 0.2;
    classifiers.iter_mut().for_each(|settings| settings.batch = BATCH);
    let classifiers = [Learner::Class(classifiers[0], 2), Learner::Class(classifiers[1], 67)];
    rbms.into_iter().chain(integers).map(Learner::Rbm).chain(classifiers).collect()
}

#[derive(Clone)]
struct Run<'a> {
    learner: Learner,
    rows: Rows<'a>,
    compute: Compute<'a>,
    capacity: Capacity,
    from: Option<&'a Stored>,
    steps: Range<usize>,
    /// What the workspace holds at first, and how far into its buffer it starts.
    workspace: (u8, usize),
}

impl Run<'_> {
    fn file(&self) -> Stored {
        let Self { capacity, compute, workspace: (garbage, offset), .. } = *self;
        let batch = |step: usize| self.rows.slice(step % 3 * BATCH..(step % 3 + 1) * BATCH);
        let workspace =
            |size: Result<usize, _>| &mut vec![garbage; offset + size.unwrap()].leak()[offset..];
        // An exact resume takes its means from the file.
        let means = [if self.from.is_some() { 0.9 } else { 0.2 }; INPUTS];
        match self.learner {
            Learner::Rbm(settings) => {
                use rbm::Trainer;
                let room = workspace(Trainer::workspace_size(&settings, capacity));
                let trainer = match self.from.map(Stored::rbm) {
                    Some(old) => {
                        Trainer::resume(&old.settings().unwrap(), capacity, &old, &means, room)
                    }
                    None => Trainer::new(&settings, capacity, &means, room),
                };
                let mut trainer = trainer.unwrap();
                self.steps.clone().for_each(|step| trainer.step(&compute, batch(step)).unwrap());
                assert_eq!(trainer.model().settings(), Some(settings));
                assert_eq!(trainer.model().steps(), self.steps.end as u64);
                Stored::of_rbm(trainer.model())
            }
            Learner::Class(settings, classes) => {
                use class_rbm::Trainer;
                let labels: Vec<_> = (0..ROWS).map(|row| (row % classes) as u32).collect();
                let room = workspace(Trainer::workspace_size(&settings, capacity, classes));
                let trainer = match self.from.map(Stored::class_rbm) {
                    Some(old) => {
                        Trainer::resume(&old.settings().unwrap(), capacity, &old, &means, room)
                    }
                    None => Trainer::new(&settings, capacity, &means, &vec![1.0; classes], room),
                };
                let (mut trainer, targets) = (trainer.unwrap(), Targets::classes(&labels));
                for step in self.steps.clone() {
                    assert!(trainer.step(&compute, batch(step), targets).unwrap().is_finite());
                }
                assert_eq!(trainer.model().settings(), Some(settings));
                assert_eq!(trainer.model().steps(), self.steps.end as u64);
                Stored::of_class_rbm(trainer.model())
            }
        }
    }
}

/// Calls `vary` with each learner's plain run, and a check that another run gives the same file.
fn for_each_learner(vary: impl Fn(&Data, &Run<'_>, &dyn Fn(Run<'_>))) {
    let data = Data::new();
    for learner in learners() {
        let (compute, capacity) = (Compute::new(Kernel::detect()), Capacity::new(INPUTS));
        let (rows, steps, workspace) = (data.forms()[0], 0..6, (0, 0));
        let run = Run { learner, rows, compute, capacity, from: None, steps, workspace };
        let expected = run.file();
        vary(&data, &run, &|other| {
            assert!(other.file().bytes() == expected.bytes(), "{learner:?}")
        });
    }
}

#[test]
fn dense_pixel_and_sparse_rows_give_the_same_model() {
    for_each_learner(|data, run, same| {
        let [_, pixels, sparse] = data.forms();
        same(Run { rows: pixels, ..run.clone() });
        let mut tight = Run { rows: sparse, ..run.clone() };
        tight.capacity.row_nonzeros = sparse.longest_row();
        same(tight);
    });
}

#[test]
fn every_kernel_and_the_dense_path_give_the_same_model() {
    for_each_learner(|_, run, same| {
        for kernel in Kernel::available().skip(1) {
            same(Run { compute: Compute::new(kernel), ..run.clone() });
        }
        let (mut dense, product) = (run.clone(), Kernel::detect());
        dense.compute.gemm = Some(&product);
        same(dense);
    });
}

#[test]
fn a_checkpoint_resumes_exactly() {
    for_each_learner(|_, run, same| {
        for pause in [0, 1, 3] {
            let checkpoint = Run { steps: 0..pause, ..run.clone() }.file();
            let from = Some(&checkpoint);
            same(Run { from, steps: pause..6, workspace: (0xff, 1), ..run.clone() });
        }
    });
}

/// A host that forgets every other job, and runs the rest twice.
struct Careless;

impl Threads for Careless {
    fn count(&self) -> usize {
        3
    }

    fn run(&self, jobs: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..jobs).for_each(|index| job(index & !1));
    }
}

#[test]
fn any_number_of_threads_gives_the_same_model() {
    for_each_learner(|_, run, same| {
        let hosts: [(&dyn Threads, usize); 6] = [
            (&ScopedThreads(0), 4),
            (&ScopedThreads(2), 2),
            (&ScopedThreads(3), 3),
            (&ScopedThreads(8), 2),
            (&ScopedThreads(100), 100),
            (&Careless, 3),
        ];
        for (threads, room) in hosts {
            let mut threaded = Run { workspace: (0xff, 0), ..run.clone() };
            (threaded.compute.threads, threaded.capacity.threads) = (Some(threads), room);
            same(threaded);
        }
    });
}

#[test]
fn what_the_workspace_held_and_where_it_starts_do_not_matter() {
    for_each_learner(|_, run, same| {
        for workspace in [(0xff, 1), (0x7f, 17), (0x3f, 33), (0x01, 63)] {
            same(Run { workspace, ..run.clone() });
        }
    });
}

#[test]
fn another_seed_gives_other_weights() {
    for_each_learner(|_, run, _| {
        let mut other = run.clone();
        let weights = |run: &Run<'_>| match run.learner {
            Learner::Rbm(_) => Machine::from(run.file().rbm()),
            Learner::Class(..) => Machine::from(run.file().class_rbm()),
        };
        match &mut other.learner {
            Learner::Rbm(settings) => settings.seed = 1 << 40,
            Learner::Class(settings, _) => settings.seed = 1 << 40,
        }
        assert!(weights(&other) != weights(run));
    });
}

#[test]
fn transforming_many_rows_equals_transforming_each() {
    let (data, machine) = (Data::new(), Machine::random(INPUTS, HIDDEN, 0, 0.5, 2));
    let file = Stored::of_machine(&machine);
    let (rbm, mut each) = (file.rbm(), vec![0.0; ROWS * HIDDEN]);
    for (row, hidden) in data.floats.chunks(INPUTS).zip(each.chunks_mut(HIDDEN)) {
        rbm.transform_row(Kernel::detect(), row, hidden).unwrap();
        assert_close(&widen(hidden), &machine.up(&widen(row), None), 2e-6, "posteriors");
    }
    // Sparse rows fill the first pass, and dense ones most of the second.
    let order: Vec<_> =
        (0..256).map(|at| at % BATCH as u32).chain((0..ROWS as u32).rev()).collect();
    let counts = |rows| [0, 1, 257, order.len()].map(|count| (rows, count));
    for (rows, count) in data.forms().into_iter().flat_map(counts) {
        let (rows, mut found) =
            (rows.select(&order[..count]).unwrap(), vec![f32::NAN; count * HIDDEN]);
        let mut workspace = vec![0xff; 1 + rbm::Rbm::transform_workspace_size(&rows).unwrap()];
        rbm.transform(&nrbm_tests::compute(), rows, &mut workspace[1..], &mut found).unwrap();
        let alone = order[..count].iter().map(|&row| &each[row as usize * HIDDEN..][..HIDDEN]);
        assert!(found.chunks(HIDDEN).eq(alone));
    }
}

#[test]
fn long_lists_taken_in_blocks_give_the_bits_of_single_rows() {
    const ROWS: usize = 131;
    let mut random = nrbm_tests::Random::new(9);
    for inputs in [256, 257, 384, 385, 784] {
        let (data, weights) = (random.sparse(ROWS * inputs, 0.25), random.sparse(inputs * 70, 1.0));
        let weights: Vec<f32> = weights.iter().map(|weight| 0.2 * weight - 0.1).collect();
        let mut storage = vec![0.0; rbm::Rbm::packed_len(inputs, 70).unwrap()];
        let model = rbm::Rbm::pack(&weights, &vec![0.0; inputs], &[0.5; 70], &mut storage).unwrap();
        let rows = Rows::dense(&data, inputs).unwrap();
        let mut workspace = vec![0; rbm::Rbm::transform_workspace_size(&rows).unwrap()];
        for kernel in Kernel::available() {
            let (mut together, mut alone) = (vec![0.0; ROWS * 70], [0.0; 70]);
            model.transform(&Compute::new(kernel), rows, &mut workspace, &mut together).unwrap();
            for (row, found) in data.chunks(inputs).zip(together.chunks(70)) {
                model.transform_row(kernel, row, &mut alone).unwrap();
                assert!(found == alone, "{inputs} inputs on {}", kernel.name());
            }
        }
    }
}
