//! Parts, dimension, pruning, maps and nearest neighbours, on synthetic rows of known structure.

use nrbm::base::{Backend, ImageShape};
use nrbm::core::Kernel;
use nrbm::dimension::{self, Estimate};
use nrbm::map::Settings;
use nrbm::parts::{self, Parts};
use nrbm::{Dataset, Model, ModelKind, Recipe, Runtime, Validation};
use nrbm_tests::Random;
use nrbm_tests::hosted::{dataset, rbm_model, runtime};

/// Each of `causes` independent causes turns on its own 8 inputs, and 2% of the inputs are flipped.
/// The label is the first cause.
fn blocks(causes: usize, rows: usize) -> Dataset {
    let (mut random, mut values, mut labels) = (Random::new(causes as u64), Vec::new(), Vec::new());
    for cause in (0..causes).cycle().take(causes * rows) {
        let on = random.unit() < 0.3;
        labels.extend((cause == 0).then(|| u8::from(on).to_string()));
        values.extend((0..8).map(|_| f32::from(u8::from(on ^ (random.unit() < 0.02)))));
    }
    dataset(values, 8 * causes, Some(labels))
}

fn recipe(kind: ModelKind, hidden: usize) -> Recipe {
    let mut recipe = Recipe::new(kind);
    (recipe.hidden, recipe.epochs) = (Some(hidden), Some(60));
    recipe
}

/// Units 0 and 2 are live. Unit 1 is nearly, and unit 3 wholly, without weights.
fn worked(scale: f32) -> Model {
    let weights = [
        [2.0, 0.02, 0.0, 0.0],
        [2.0, 0.04, 0.0, 0.0],
        [2.0, 0.02, 0.0, 0.0],
        [2.0, 0.02, 5.0, 0.0],
    ];
    let weights: Vec<f32> = weights.as_flattened().iter().map(|weight| weight * scale).collect();
    rbm_model(&weights, &[-1.0, -2.0, 0.5, -3.0], &[-4.0, 1.0, -2.0, 0.0])
}

fn all_rows_of_four() -> Dataset {
    dataset((0..64).map(|at| ((at / 4) >> (at % 4) & 1) as f32).collect(), 4, None)
}

#[test]
fn usage_matches_worked_values_and_only_the_papers_rule_depends_on_scale() {
    let (model, small) = (worked(1.0), worked(0.001));
    let parts = Parts::of(&model).unwrap();
    assert_eq!(parts.units().iter().map(|unit| unit.index).collect::<Vec<_>>(), [2, 0, 1, 3]);
    let usage = parts.usage();
    assert_eq!(
        (usage.used, usage.used_by_paper_rule, usage.sparseness),
        (2, 14.0 / 6.0, Some(0.5))
    );
    assert_eq!(parts.top(&parts.units()[0], 3), [(3, 5.0)]);
    let usage = Parts::of(&small).unwrap().usage();
    assert_eq!((usage.used, usage.used_by_paper_rule), (2, 0.0));
    assert_eq!(Parts::of(&worked(0.0)).unwrap().usage().used, 0);
}

#[test]
fn a_model_of_the_means_explains_no_variance() {
    let (model, data) = (rbm_model(&[0.0; 4], &[0.0; 4], &[0.0]), all_rows_of_four());
    let fitness = Parts::of(&model).unwrap().fitness(&data, &data.all_rows(), &runtime()).unwrap();
    assert_eq!((fitness.reconstruction_error, fitness.variance_unexplained), (0.25, Some(1.0)));
}

#[test]
fn dead_units_are_drawn_blank_and_wrong_shapes_are_refused() {
    let png = |model: &Model| {
        let mut bytes = Vec::new();
        let tiles = Parts::of(model).unwrap().tiles(ImageShape { width: 2, height: 1 }, 9);
        tiles.unwrap().write_png(&mut bytes).unwrap();
        bytes
    };
    let with = |weight| png(&rbm_model(&[3.0, 0.0, 1.0, weight], &[0.0; 2], &[0.0; 2]));
    assert_eq!(with(0.0), with(0.01));
    assert_ne!(with(0.0), with(1.0));
    assert!(parts::image_shape(&worked(1.0), Some(ImageShape { width: 3, height: 2 })).is_err());
}

#[test]
fn pruning_keeps_live_features_and_reports_the_true_change() {
    let (model, data, runtime) = (worked(1.0), all_rows_of_four(), runtime());
    let rows = data.all_rows();
    let pruned = dimension::prune(&model, &data, &rows, &runtime).unwrap();
    assert_eq!(pruned.kept, [0, 2]);
    let before = model.transform(&data, &rows, &runtime).unwrap();
    let kept: Vec<f32> = before.into_iter().step_by(2).collect();
    assert_eq!(pruned.model.transform(&data, &rows, &runtime).unwrap(), kept);
    // Dropping unit 1 without moving its mean into the biases would change an input by 0.007.
    assert!(0.0 < pruned.mean_change && pruned.mean_change < pruned.largest_change);
    assert!(pruned.largest_change < 2e-4, "{}", pruned.largest_change);
}

#[test]
fn the_estimate_finds_a_known_dimension() {
    let estimate = |causes, sizes: [usize; 2]| {
        let recipes = sizes.map(|hidden| recipe(ModelKind::Nrbm, hidden));
        let Estimate { dimension, levelled_off, .. } =
            dimension::estimate(&blocks(causes, 1500), &recipes, &runtime()).unwrap().unwrap();
        (dimension, levelled_off)
    };
    for causes in [3, 8, 15] {
        assert_eq!(estimate(causes, [32, 64]), (causes, true));
    }
    assert_eq!(estimate(15, [4, 8]), (8, false));
}

#[test]
fn nearest_neighbours_are_evaluated_on_any_representation_and_never_saved() {
    let data = blocks(4, 400);
    let kinds = [ModelKind::Knn, ModelKind::NrbmKnn, ModelKind::RbmKnn, ModelKind::NmfKnn];
    let recipes = kinds.map(|kind| recipe(kind, 12));
    let folds = Validation::Folds { folds: 2, repeats: 1 };
    let validated = nrbm::evaluate(&data, &recipes, folds, &runtime(), &()).unwrap();
    let truth = data.labels().unwrap().values();
    for (kind, folds) in kinds.iter().zip(&validated.predictions) {
        let answers = folds.iter().flat_map(|fold| fold.rows.iter().zip(&fold.predicted));
        let right = answers.filter(|&(&row, &class)| truth[row as usize] == Some(class)).count();
        assert!(right > 360, "{kind}: {right} of 400");
    }
    assert!(nrbm::fit(&data, &data.all_rows(), &recipes[1], &runtime(), &()).is_err());
}

#[test]
fn a_map_keeps_classes_apart_and_repeats_for_its_seed() {
    let data = blocks(2, 120);
    let model = nrbm::fit(&data, &data.all_rows(), &recipe(ModelKind::Nrbm, 8), &runtime(), &());
    let model = model.unwrap().model;
    let points = |seed, threads| {
        let settings = Settings { seed, steps: 200, perplexity: 10.0, ..Settings::default() };
        let runtime = Runtime::new(Kernel::detect(), Backend::default(), threads).unwrap();
        nrbm::map::map(&model, &data, settings, &runtime).unwrap().points
    };
    let places = points(0, 1);
    assert_eq!(places, points(0, 3));
    assert_ne!(places, points(1, 1));
    let labels = data.labels().unwrap().values();
    let agrees = |&row: &usize| {
        let distance = |other: usize| {
            (places[row][0] - places[other][0]).hypot(places[row][1] - places[other][1])
        };
        let others = (0..120).filter(|&other| other != row);
        labels[others.min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap()] == labels[row]
    };
    assert!((0..120).filter(agrees).count() > 108);
}

#[test]
#[ignore = "needs NRBM_DATA"]
fn the_defaults_find_local_parts_of_faces() {
    let folder = std::path::PathBuf::from(std::env::var_os("NRBM_DATA").expect("set NRBM_DATA"));
    for file in ["faces/orl_faces.tar.gz", "faces/cbcl_train_faces.tar.gz"] {
        let data =
            Dataset::open(&folder.join(file), &Default::default(), &Default::default()).unwrap();
        let (rows, runtime) = (data.all_rows(), runtime());
        let model = nrbm::fit(&data, &rows, &Recipe::default(), &runtime, &()).unwrap().model;
        let parts = Parts::of(&model).unwrap();
        let (usage, fitness) = (parts.usage(), parts.fitness(&data, &rows, &runtime).unwrap());
        assert!(usage.sparseness >= Some(0.6), "{file}: {usage:?}");
        assert!(fitness.variance_unexplained.unwrap() <= 0.4, "{file}: {fitness:?}");
    }
}

#[test]
fn a_falling_rate_resumes_to_the_same_bytes() {
    struct Keeper(std::sync::Mutex<Vec<u8>>);
    impl nrbm::Observer for Keeper {
        fn wants_checkpoint(&self, epoch: usize) -> bool {
            epoch % 6 == 2
        }
        fn checkpoint(&self, model: &nrbm::Model) -> nrbm::Result<()> {
            *self.0.lock().unwrap() = model.bytes().to_vec();
            Ok(())
        }
    }
    let (data, keeper, mut asked) =
        (blocks(4, 200), Keeper(Default::default()), nrbm::Recipe::new(ModelKind::Nrbm));
    let (rows, as_planned) = (data.all_rows(), asked.clone());
    let resumed = || {
        let stopped = nrbm::Model::from_bytes(&keeper.0.lock().unwrap()).unwrap();
        nrbm::fit::resume(&stopped, &data, &rows, &as_planned, &runtime(), &()).unwrap().model
    };
    (asked.hidden, asked.epochs) = (Some(4), Some(6));
    let first = nrbm::fit(&data, &rows, &asked, &runtime(), &keeper).unwrap().model;
    assert!(first.settings()["falling_rate"] == true && resumed().bytes() == first.bytes());
    asked.epochs = Some(12);
    let further =
        nrbm::fit::resume(&first, &data, &rows, &asked, &runtime(), &keeper).unwrap().model;
    assert!(resumed().bytes() == further.bytes());
}
