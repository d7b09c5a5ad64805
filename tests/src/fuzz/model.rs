//! A model file is refused, or else is safe to use.

use nrbm_core::encode::Value;
use nrbm_core::{
    Capacity, Classifier, Compute, Error, Kernel, Model, Pipeline, Representation, Rows, Targets,
    class_rbm, rbm,
};

use crate::pipelines::ROW;
use crate::{Stored, file_of, predict, transform};

/// The same bytes, with the checksum that they should have.
pub fn repaired(mut bytes: Vec<u8>) -> Stored {
    if bytes.len() >= 20 {
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(&bytes[..16]);
        checksum.update(&bytes[20..]);
        bytes[16..20].copy_from_slice(&checksum.finalize().to_le_bytes());
    }
    Stored::new(&bytes)
}

/// Repairs the checksum, and uses the model if it opens. Returns whether it did.
pub fn model_file(bytes: &[u8]) -> bool {
    let file = repaired(bytes.to_vec());
    let Ok(model) = Model::open(file.bytes()) else { return false };
    let pipeline = model.pipeline();
    let verdict = model.self_test(Kernel::detect(), &mut vec![0.0; pipeline.file_scratch_len()]);
    assert!(matches!(verdict, Ok(()) | Err(Error::SelfTest)), "{verdict:?}");
    exercise(pipeline);
    // Written afresh, it passes the self-test and so reaches the hosted library.
    let hosted = nrbm::Model::from_pipeline(pipeline).unwrap();
    assert!(hosted.meanings().len() <= pipeline.encoder().columns());
    assert_eq!(hosted.input_names().len(), pipeline.encoder().inputs());
    if let Ok(parts) = nrbm::parts::Parts::of(&hosted) {
        assert!(parts.live().len() <= parts.units().len());
    }
    true
}

/// Does all that a host can with a pipeline. Refusals are fine; panics and wrong numbers are not.
fn exercise(pipeline: &Pipeline<'_>) {
    let (encoder, kernel) = (pipeline.encoder(), Kernel::detect());
    let columns: Vec<_> =
        (0..encoder.columns()).map(|index| encoder.column(index).unwrap()).collect();
    let [mut inputs, mut scratch, mut contributions] =
        [encoder.inputs(), pipeline.explain_scratch_len(), columns.len()]
            .map(|length| vec![0.0; length]);
    for column in &columns {
        assert!(column.inputs().end <= inputs.len());
        assert!(column.knots().iter().all(|knot| knot.is_finite()));
        let mut names = column.levels().iter().chain(column.prefixes().iter()).chain(column.name());
        assert!(names.all(|name| !name.contains('\0')));
    }
    let synthetic: Vec<_> = columns.iter().map(|column| column.synthetic_value(1)).collect();
    let same = [Value::Missing, Value::Number(1e300)].map(|value| vec![value; columns.len()]);
    for row in [synthetic, ROW.to_vec()].into_iter().chain(same) {
        if encoder.encode(row.iter().copied(), &mut inputs).is_err() {
            continue;
        }
        assert!(inputs.iter().all(|input| (0.0..=1.0).contains(input)));
        if pipeline.features() > 0 {
            assert!(transform(pipeline, kernel, &inputs).iter().all(|feature| feature.is_finite()));
        }
        if pipeline.classes() > 0 {
            pipeline.encode(row.into_iter(), &mut inputs).unwrap();
            let (prediction, probabilities) = predict(pipeline, kernel, &inputs);
            assert!(prediction.log_odds.is_finite() && prediction.class < probabilities.len());
            assert!((probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-5, "{probabilities:?}");
            pipeline.explain(kernel, &inputs, &mut scratch, &mut contributions).unwrap();
            assert!(contributions.iter().all(|contribution| contribution.is_finite()));
        }
        if pipeline.mixture().is_some() {
            let range = pipeline.range(kernel, &inputs, &mut scratch).unwrap();
            assert!([0.0, range.low, range.risk, range.high, 1.0].is_sorted(), "{range:?}");
        }
    }
    file_of(pipeline);
    resume(pipeline);
}

fn unless_malformed<T>(outcome: Result<T, Error>) -> Option<T> {
    outcome.inspect_err(|error| assert!(matches!(error, Error::Malformed(_)), "{error:?}")).ok()
}

fn resume(pipeline: &Pipeline<'_>) {
    let (capacity, compute) =
        (Capacity::new(pipeline.encoder().inputs()), Compute::new(Kernel::detect()));
    let row = vec![0.5; capacity.inputs];
    let rows = Rows::dense(&row, row.len()).unwrap();
    // A valid but vast batch or chain would only make the test slow.
    if let Some(Representation::Rbm(model)) = pipeline.representation() {
        let mut settings = model.settings().unwrap_or(rbm::Settings::new(model.hidden()));
        (settings.batch, settings.gibbs_steps) =
            (settings.batch.min(100), settings.gibbs_steps.min(3));
        let mut workspace = vec![0; rbm::Trainer::workspace_size(&settings, capacity).unwrap()];
        let trainer = rbm::Trainer::resume(&settings, capacity, &model, &row, &mut workspace);
        let Some(mut trainer) = unless_malformed(trainer) else { return };
        match trainer.step(&compute, rows) {
            Ok(()) => assert!(Model::open(Stored::of_rbm(trainer.model()).bytes()).is_ok()),
            Err(error) => assert_eq!(error, Error::Diverged),
        }
    }
    if let Some(Classifier::ClassRbm(model)) = pipeline.classifier() {
        let mut settings =
            model.settings().unwrap_or(class_rbm::Settings::new(model.rbm().hidden()));
        settings.batch = settings.batch.min(100);
        let size = class_rbm::Trainer::workspace_size(&settings, capacity, model.classes());
        let mut workspace = vec![0; size.unwrap()];
        let trainer = class_rbm::Trainer::resume(&settings, capacity, &model, &row, &mut workspace);
        let Some(mut trainer) = unless_malformed(trainer) else { return };
        match trainer.step(&compute, rows, Targets::classes(&[1])) {
            Ok(loss) => {
                assert!(loss.is_finite());
                assert!(Model::open(Stored::of_class_rbm(trainer.model()).bytes()).is_ok());
            }
            Err(error) => assert_eq!(error, Error::Diverged),
        }
    }
}
