//! Whole training steps and the transform, on synthetic rows. Throughput counts rows.

use criterion::{Criterion, Throughput};
use nrbm::core::{Capacity, Compute, Kernel, Rows, Targets, class_rbm, rbm};
use nrbm_benches::synthetic;

const BATCH: usize = 100;
/// Enough batches that the branch predictor cannot learn them.
const BATCHES: usize = 50;

fn batches<'a>(rows: Rows<'a>) -> impl FnMut() -> Rows<'a> {
    let mut next = 0;
    move || {
        next = (next + 1) % BATCHES;
        rows.slice(next * BATCH..(next + 1) * BATCH)
    }
}

fn rbm_steps(criterion: &mut Criterion) {
    for (inputs, hidden, density) in
        [(784, 500, 0.19), (784, 500, 0.35), (784, 500, 0.45), (784, 500, 1.0), (1000, 100, 0.06)]
    {
        let data = synthetic(BATCHES * BATCH * inputs, density);
        let mut next = batches(Rows::dense(&data, inputs).unwrap());
        let (mut settings, capacity) = (rbm::Settings::new(hidden), Capacity::new(inputs));
        // This needs the larger workspace.
        settings.arithmetic = rbm::Arithmetic::Int16;
        let mut workspace = vec![0; rbm::Trainer::workspace_size(&settings, capacity).unwrap()];
        let mut group =
            criterion.benchmark_group(format!("nrbm {inputs}x{hidden} density {density}"));
        group.throughput(Throughput::Elements(BATCH as u64));
        let both =
            |kernel| [rbm::Arithmetic::F32, rbm::Arithmetic::Int16].map(|each| (kernel, each));
        for (kernel, arithmetic) in Kernel::available().flat_map(both) {
            let compute = Compute::new(kernel);
            settings.arithmetic = arithmetic;
            let mut trainer = rbm::Trainer::new(
                &settings,
                capacity,
                &vec![density / 2.0; inputs],
                &mut workspace,
            )
            .unwrap();
            group.bench_function(format!("step {} {arithmetic:?}", kernel.name()), |bencher| {
                bencher.iter(|| trainer.step(&compute, next()).unwrap())
            });
            if arithmetic != rbm::Arithmetic::F32 {
                continue;
            }
            let mut scratch = vec![0; rbm::Rbm::transform_workspace_size(&next()).unwrap()];
            let mut features = vec![0.0; BATCH * hidden];
            group.bench_function(format!("transform {}", compute.kernel.name()), |bencher| {
                bencher.iter(|| {
                    trainer
                        .model()
                        .transform(&compute, next(), &mut scratch, &mut features)
                        .unwrap()
                })
            });
        }
    }
}

fn class_rbm_steps(criterion: &mut Criterion) {
    for (inputs, hidden, classes, generative) in
        [(57, 100, 2, 0.0), (784, 500, 10, 0.0), (784, 500, 10, 0.01)]
    {
        let data = synthetic(BATCHES * BATCH * inputs, 0.19);
        let labels: Vec<u32> = (0..BATCHES * BATCH).map(|row| (row % classes) as u32).collect();
        let mut next = batches(Rows::dense(&data, inputs).unwrap());
        let (mut settings, capacity) = (class_rbm::Settings::new(hidden), Capacity::new(inputs));
        (settings.batch, settings.generative) = (BATCH, generative);
        let mut workspace =
            vec![0; class_rbm::Trainer::workspace_size(&settings, capacity, classes).unwrap()];
        let mut group = criterion.benchmark_group(format!(
            "classrbm {inputs}x{hidden}x{classes} generative {generative}"
        ));
        group.throughput(Throughput::Elements(BATCH as u64));
        for compute in Kernel::available().map(Compute::new) {
            let mut trainer = class_rbm::Trainer::new(
                &settings,
                capacity,
                &vec![0.1; inputs],
                &vec![1.0; classes],
                &mut workspace,
            )
            .unwrap();
            group.bench_function(compute.kernel.name(), |bencher| {
                bencher.iter(|| trainer.step(&compute, next(), Targets::classes(&labels)).unwrap())
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    rbm_steps(&mut criterion);
    class_rbm_steps(&mut criterion);
    criterion.final_summary();
}
