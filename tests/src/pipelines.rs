//! Small synthetic models of every kind, over a table with every kind of column.

use nrbm_core::encode::{
    Categories, Coding, ColumnSpec, Encoder, Level, MatrixSpec, Names, Numbers, Scaling, Value,
};
use nrbm_core::lasso::Linear;
use nrbm_core::mixture::{ColumnRule, Lanes, Mixture, Spec};
use nrbm_core::nmf::Nmf;
use nrbm_core::{
    Classifier, Decision, Kernel, Pipeline, Representation, Rows, Targets, class_rbm, rbm,
};

use crate::{Random, Stored, class_trainer, compute, file_of, rbm_trainer};

const fn level(name: &str, number: Option<f32>, input: Option<u32>) -> Level<'_> {
    Level { name, number, input }
}

const fn plain<'a>(levels: &'a [Level<'a>]) -> Categories<'a> {
    Categories { levels, prefixes: &[], prefix_length: 0, separator: None }
}

const AGE: Numbers<'_> = Numbers { knots: &[20.0, 40.0, 80.0], range: [20.0, 80.0], fill: 50.0 };
const GLUCOSE: Numbers<'_> = Numbers { knots: &[0.0, 6.1], range: [-1.0, 20.0], fill: 5.0 };
const WARDS: &[Level<'_>] = &[
    level("A", None, Some(0)),
    level("B", None, Some(1)),
    level("Na", None, Some(2)),
    level("None", None, Some(2)),
    level("rare", None, None),
];
const GRADES: &[Level<'_>] = &[level("0", Some(0.0), Some(0)), level("1", Some(1.0), Some(1))];
const CODES: Categories<'_> = Categories {
    levels: &[
        level("E11.9", None, Some(0)),
        level("I50.1", None, Some(1)),
        level("I50.9", None, None),
    ],
    prefixes: &[
        level("E11", None, Some(2)),
        level("I50", None, Some(3)),
        level("Äö1", None, Some(4)),
    ],
    prefix_length: 3,
    separator: Some(';'),
};
const WORDS: &[Level<'_>] = &[level("cough", None, Some(0)), level("na", None, Some(1))];

/// The table's columns.
pub const COLUMNS: [ColumnSpec<'_>; 6] = [
    ColumnSpec { name: "age", coding: Coding::Ramps(AGE), missing_input: true },
    ColumnSpec { name: "glucose", coding: Coding::Bins(GLUCOSE), missing_input: false },
    ColumnSpec { name: "ward", coding: Coding::Category(plain(WARDS)), missing_input: true },
    ColumnSpec { name: "grade", coding: Coding::Category(plain(GRADES)), missing_input: false },
    ColumnSpec { name: "codes", coding: Coding::Category(CODES), missing_input: false },
    ColumnSpec { name: "note", coding: Coding::Words(WORDS), missing_input: false },
];

/// A row of the table.
pub const ROW: [Value<'_>; 6] = [
    Value::Number(61.0),
    Value::Number(7.0),
    Value::Missing,
    Value::Text("1.0"),
    Value::Text("I50.1;E11.2"),
    Value::Text("dry cough"),
];

/// Packs a table's encoder, with `?` and `NA` as its missing-value tokens.
pub fn table_encoder<'a>(
    columns: &[ColumnSpec<'_>],
    storage: &'a mut Vec<u32>,
) -> nrbm_core::Result<Encoder<'a>> {
    *storage = vec![u32::MAX; Encoder::packed_table_len(columns, &["?", "NA"])];
    Encoder::pack_table(columns, &["?", "NA"], storage)
}

/// The same classifier with a mixture of three components, fitted to random rows. It averages over
/// every column but `ward`.
pub fn with_mixture(file: &Stored) -> Stored {
    let (pipeline, mut random) = (file.pipeline(), Random::new(2));
    let (encoder, rows) = (pipeline.encoder(), 30);
    let data = random.sparse(rows * encoder.inputs(), 0.5);
    let shares: Vec<Lanes> =
        (0..rows).map(|row| std::array::from_fn(|lane| f32::from(lane == row % 5 / 2))).collect();
    let rules: [_; COLUMNS.len()] = std::array::from_fn(|at| ColumnRule {
        weight: 0.4 + 0.2 * at as f32,
        is_averaged: at != 2,
    });
    let (mut spec, mut words) =
        (Spec::new(3, &rules), vec![u32::MAX; Mixture::packed_len(encoder)]);
    spec.threshold = -0.5;
    let rows = Rows::dense(&data, encoder.inputs()).unwrap();
    let mixture = Mixture::fit(Kernel::detect(), encoder, &spec, &rows, &shares, &mut words);
    file_of(&pipeline.with_mixture(mixture.unwrap()).unwrap())
}

/// A checkpoint of each kind of pipeline, with its name.
pub fn every_kind(classes: usize, hidden: usize) -> Vec<(&'static str, Stored)> {
    let (mut random, mut words, mut names) = (Random::new(1), Vec::new(), [0; 16]);
    let encoder = table_encoder(&COLUMNS, &mut words).unwrap();
    let (inputs, compute) = (encoder.inputs(), compute());
    let (means, data) = (random.uniform(inputs, 0.1, 0.6), random.sparse(4 * inputs, 0.5));
    let rows = Rows::dense(&data, inputs).unwrap();
    let classes_named = ["no", "yes", "später"].into_iter().take(classes);
    let decision = Decision::new(Names::pack(classes_named, &mut names).unwrap());

    let mut settings = rbm::Settings::new(hidden);
    (settings.batch, settings.rate, settings.persistent, settings.momentum) = (4, 1.0, true, 0.5);
    let mut rbm = rbm_trainer(&settings, None, &means);

    let mut settings = class_rbm::Settings::new(hidden);
    (settings.batch, settings.generative, settings.initial_weight) = (4, 0.1, 1.0);
    let mut class_rbm = class_trainer(&settings, None, &means, &vec![1.0; classes]);
    for _ in 0..3 {
        rbm.step(&compute, rows).unwrap();
        class_rbm.step(&compute, rows, Targets::classes(&[0, 1, 1, 0])).unwrap();
    }

    let mut storage = vec![0.0; Nmf::packed_len(inputs, hidden).unwrap()];
    let nmf =
        Nmf::pack(&random.sparse(inputs * hidden, 0.4), inputs, hidden, &mut storage).unwrap();
    let scores = if classes == 2 { 1 } else { classes };
    let [direct, stacked] =
        [inputs, hidden].map(|width| random.uniform(scores * (width + 1), -1.0, 1.0));
    let direct = Classifier::Linear(Linear::new(inputs, classes, &direct).unwrap());
    let stacked = Classifier::Linear(Linear::new(hidden, classes, &stacked).unwrap());

    let (kept, ranges): (Vec<_>, _) = ((1..=inputs as u32).collect(), vec![[-1.0, 9.0]; inputs]);
    let mut spec = MatrixSpec::new(inputs + 2, Scaling::Range);
    (spec.kept, spec.ranges, spec.image) = (&kept, &ranges, Some((inputs, 1)));
    let mut words = vec![0; Encoder::packed_matrix_len(&spec)];
    let matrix = Encoder::pack_matrix(&spec, &mut words).unwrap();

    let (rbm, nmf) = (Some(Representation::Rbm(rbm.model())), Some(Representation::Nmf(nmf)));
    let kinds = [
        ("class-rbm", encoder, None, Some(Classifier::ClassRbm(class_rbm.model()))),
        ("lasso", encoder, None, Some(direct)),
        ("rbm-lasso", encoder, rbm, Some(stacked)),
        ("nmf-lasso", encoder, nmf, Some(stacked)),
        ("rbm", matrix, rbm, None),
        ("nmf", matrix, nmf, None),
    ];
    let files = kinds.map(|(name, encoder, representation, classifier)| {
        let classifier = classifier.map(|model| (model, decision));
        let pipeline = Pipeline::new(encoder, representation, classifier).unwrap();
        (name, file_of(&pipeline.with_input_means(&means).unwrap().with_notes(b"notes")))
    });
    files.into()
}
