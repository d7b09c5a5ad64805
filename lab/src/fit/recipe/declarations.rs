//! Every setting of a fit. Its flag, its name in C and JSON, and its line in docs/settings.md all
//! come from its entry here.

use super::choices::Start;
use nrbm_core::class_rbm::Optimiser;
use nrbm_core::encode::Scaling;
use nrbm_core::rbm::Arithmetic;

use super::field::{Field, Form};
use super::{Bytes, ClassWeights, Numbers, Objective, Preset};
use crate::dataset::Horizons;
use crate::metrics::Threshold;
use crate::model::{ClassifierKind, ModelKind};
use crate::text::StopWords;

/// The values that a setting takes, in words and as a test.
type Range = (&'static str, fn(f64) -> bool);

/// Whether a recipe's learner uses a setting.
type Learners = fn(&Recipe) -> bool;

/// One setting of a [`Recipe`], from which a front end makes its flag, name or keyword.
#[derive(Clone, Copy)]
pub struct Setting {
    /// Its name, with hyphens between the words.
    pub name: &'static str,
    /// Other names that it answers to.
    pub aliases: &'static [&'static str],
    /// What it does, as a sentence.
    pub help: &'static str,
    /// What holds when it is not given, in words.
    pub default: &'static str,
    /// The heading that it is listed under.
    pub heading: &'static str,
    /// Whether a short list of the settings shows it.
    pub is_basic: bool,
    pub(super) form: Option<Form>,
    pub(super) range: Option<Range>,
    pub(super) learners: Learners,
    pub(super) field: fn(&Recipe) -> &dyn Field,
    pub(super) field_mut: fn(&mut Recipe) -> &mut dyn Field,
}

const SIZE: Option<Range> = Some(("from 1 to 65536", |value| (1.0..=65_536.0).contains(&value)));
const COUNT: Option<Range> = Some(("from 1 up", |value| value >= 1.0));
const POSITIVE: Option<Range> = Some(("a finite number above 0", |value| value > 0.0));
const COST: Option<Range> = Some(("a finite number, 0 or more", |value| value >= 0.0));
const FRACTION: Option<Range> =
    Some(("at least 0 and below 1", |value| (0.0..1.0).contains(&value)));

macro_rules! within {
    ($low:literal, $high:literal) => {
        Some((concat!("from ", $low, " to ", $high), |value| {
            ($low as f64..=$high as f64).contains(&value)
        }))
    };
}

const ALL: Learners = |_| true;
const CLASS_RBM: Learners = |recipe| recipe.kind.has(ClassifierKind::ClassRbm);
const HAS_UNITS: Learners = |recipe| recipe.kind.representation().is_some() || CLASS_RBM(recipe);
const RBM: Learners = |recipe| recipe.kind.has_machine();
const NRBM: Learners = |recipe| RBM(recipe) && !recipe.kind.has_plain_machine();
const BOLTZMANN: Learners = |recipe| RBM(recipe) || CLASS_RBM(recipe);
const LASSO: Learners = |recipe| recipe.kind.has(ClassifierKind::Lasso) || recipe.kind.is_net();
const NEIGHBOURS: Learners = |recipe| recipe.kind.has(ClassifierKind::Neighbours);
const DECIDES: Learners = |recipe| recipe.kind.is_classifier() && !NEIGHBOURS(recipe);

/// What an entry has unless it says otherwise.
const USUAL: Setting = Setting {
    name: "",
    aliases: &[],
    help: "",
    default: "",
    heading: "",
    is_basic: false,
    form: None,
    range: None,
    learners: ALL,
    field: |recipe| &recipe.seed,
    field_mut: |recipe| &mut recipe.seed,
};

/// Declares a struct, and a list with a [`Setting`] for each field under a heading.
macro_rules! settings {
    ($(#[$doc:meta])* $holder:ident $(at $path:ident)?, $list:ident { $($other:tt)* } $($heading:literal { $(
        #[doc = $help:literal] $field:ident: $type:ty = $name:literal, $default:literal $(, $key:ident: $value:expr)*;
    )+ })+) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct $holder { $($other)* $($(#[doc = $help] pub $field: $type,)+)+ }

        const $list: &[Setting] = {
            const HOLDER: (fn(&Recipe) -> &$holder, fn(&mut Recipe) -> &mut $holder) =
                (|recipe| &(*recipe)$(.$path)?, |recipe| &mut (*recipe)$(.$path)?);
            &[$($(Setting {
                name: $name, help: $help.trim_ascii(), default: $default, heading: $heading, $($key: $value,)*
                field: |recipe| &HOLDER.0(recipe).$field, field_mut: |recipe| &mut HOLDER.1(recipe).$field, ..USUAL
            },)+)+]
        };
    };
}

pub(super) const SETTINGS: &[&[Setting]] = &[OF_LEARNERS, &[SENSITIVITY], OF_ENCODER];

settings! {
    /// Everything that decides a model, besides the rows. Whatever is `None` comes from the preset.
    Recipe, OF_LEARNERS {
        /// The kind of model.
        pub kind: ModelKind,
        /// How raw values become inputs.
        pub encoding: Encoding,
    }
    "Learning" {
        /// Where the settings that are not given come from: the rows, or the model's paper.
        preset: Preset = "preset", "auto", aliases: &["paper"], is_basic: true;
        /// Hidden units, or factors.
        hidden: Option<usize> = "hidden", "from the rows",
            aliases: &["factors"], range: SIZE, learners: HAS_UNITS, is_basic: true;
        /// Passes over the rows.
        epochs: Option<usize> = "epochs", "from the rows",
            range: within!(1, 1000000), learners: HAS_UNITS, is_basic: true;
        /// Rows in a batch.
        batch: Option<usize> = "batch", "from the rows", range: SIZE, learners: BOLTZMANN, is_basic: true;
        /// The learning rate. An RBM or NRBM keeps one that is given, where its own would fall.
        rate: Option<f32> = "rate", "from the rows", range: POSITIVE, learners: BOLTZMANN, is_basic: true;
        /// The cost of negative weights; higher gives sparser parts.
        alpha: Option<f32> = "alpha", "from the rows; 0 for classrbm", range: COST, is_basic: true,
            learners: |recipe| NRBM(recipe) || CLASS_RBM(recipe) || recipe.alpha == Some(0.0);
        /// The cost of each weight's size in a lasso or net.
        beta: Option<f32> = "beta", "by cross-validation", range: COST, learners: LASSO, is_basic: true;
        /// The cost of squared weights in a lasso or net.
        ridge: Option<f32> = "ridge", "0; from the rows for a net", range: COST, learners: LASSO;
        /// The seed of every random choice.
        seed: Option<u64> = "seed", "0", is_basic: true;
        /// The share of each step that is carried into the next.
        momentum: Option<f32> = "momentum", "0.9; 0 for an RBM or NRBM at a steady rate", range: FRACTION, learners: BOLTZMANN;
        /// Weight decay.
        decay: Option<f32> = "decay", "from the rows", aliases: &["weight-decay"], range: COST, learners: BOLTZMANN;
        /// Whether the gradient is centred on the mean activities.
        centred: Option<bool> = "gradient", "from the rows",
            aliases: &["centred"], form: Some(Form::Choice(&["plain", "centred"])), learners: BOLTZMANN;
        /// The numbers that training works in. The model is kept in floats either way.
        arithmetic: Option<Arithmetic> = "arithmetic", "int16; f32 for classrbm",
            learners: |recipe| BOLTZMANN(recipe) || recipe.arithmetic == Some(Arithmetic::F32);
    }

    "RBM and NRBM" {
        /// Gibbs steps for each gradient: the k of CD-k.
        gibbs_steps: Option<usize> = "gibbs-steps", "1", range: SIZE, learners: RBM;
        /// Keep the Gibbs chains between batches (PCD).
        persistent: Option<bool> = "persistent", "off", aliases: &["pcd"], learners: RBM;
        /// Set negative weights to zero after each step.
        project: Option<bool> = "project", "off", learners: |recipe| NRBM(recipe) || recipe.project == Some(false);
        /// Whether the chains sample the visible units or keep their means.
        sample_visible: Option<bool> = "visibles", "from the rows",
            aliases: &["sample-visible"], form: Some(Form::Choice(&["mean", "sampled"])), learners: RBM;
        /// Whether an NRBM's weights begin at random, or as the parts of an NMF.
        start: Option<Start> = "start", "from the rows", learners: |recipe| recipe.kind == ModelKind::Nrbm;
        /// The input of each hidden unit at the start.
        hidden_bias: Option<f32> = "hidden-bias", "-2", range: within!(-100, 100), learners: RBM;
    }
    "Classifiers" {
        /// What the classification RBM maximises: `p(y | x)`, `p(x, y)`, or both.
        objective: Option<Objective> = "objective", "discriminative", learners: CLASS_RBM, is_basic: true;
        /// The weight of the generative term in the hybrid objective.
        generative_weight: Option<f32> = "generative-weight", "0.03", aliases: &["generative"], range: COST,
            learners: |recipe| CLASS_RBM(recipe) && matches!(recipe.objective, None | Some(Objective::Hybrid));
        /// The weight of Tomczak's term: the squared distance of each hidden activity from its target.
        sparsity: Option<f32> = "sparsity", "0", range: COST, learners: CLASS_RBM;
        /// The hidden activity that the sparse term aims at.
        sparsity_target: Option<f32> = "sparsity-target", "0.1", range: FRACTION, learners: CLASS_RBM;
        /// How the classification RBM's gradient becomes a step.
        optimiser: Option<Optimiser> = "optimiser", "adam", aliases: &["optimizer"], learners: CLASS_RBM;
        /// The cost of each input weight's magnitude in the classification RBM.
        l1: Option<f32> = "l1", "from the rows", range: COST, learners: CLASS_RBM;
        /// The chance that an input is left out of a step of the classification RBM.
        dropout: Option<f32> = "dropout", "from the rows", range: FRACTION, learners: CLASS_RBM;
        /// Machines, each trained on a fold, that share the classification RBM's hidden units.
        members: Option<usize> = "members", "5; 1 for a large matrix", range: within!(1, 20),
            learners: |recipe| CLASS_RBM(recipe) && recipe.preset == Preset::Auto;
        /// How much each class counts. Probabilities stay calibrated.
        class_weights: ClassWeights = "class-weights", "equal", learners: CLASS_RBM,
            range: Some(("`equal`, `balanced`, or weights such as sick=5,negative=1", |_| true));
        /// The most kinds of patient in the model of a table's inputs, which fills blanks; 0 stores none.
        components: Option<usize> = "components", "15", range: within!(0, 15), learners: DECIDES;
        /// Find the best model whose tables in plain C fit in this much flash, such as 12K.
        max_bytes: Option<Bytes> = "max-bytes", "no limit", learners: DECIDES,
            range: Some(("a size such as 12000, 12K or 16KiB", |value| value >= 1.0));
        /// Predict in whole numbers, for a processor with no floating-point unit. Every route then gives the same bits.
        integer: Option<bool> = "integer", "off", learners: DECIDES;
        /// With a time: the times by which to give the risk, in its unit. The prediction and the threshold are about the first.
        horizon: Option<Horizons> = "horizon", "near the median follow-up", learners: DECIDES, is_basic: true,
            range: Some(("different times above 0, such as 365,1825", |value| value > 0.0));
        /// The nearest neighbours that vote.
        neighbours: Option<usize> = "neighbours", "4", aliases: &["neighbors"], range: COUNT,
            learners: NEIGHBOURS;
        /// Predict the positive class from this probability up; `kappa` chooses it by Kappa.
        threshold: Option<Threshold> = "threshold", "kappa", learners: DECIDES, is_basic: true,
            range: Some(("from 0 to 1, or `kappa`", |value| (0.0..=1.0).contains(&value)));
    }
}

/// It has no field of its own, since it is another way to set the threshold.
const SENSITIVITY: Setting = Setting {
    name: "sensitivity",
    help: "Choose the threshold that finds this share of the positives, such as 0.9.",
    default: "none",
    heading: "Classifiers",
    is_basic: true,
    form: Some(Form::Number),
    range: Some(("above 0 and at most 1", |value| value > 0.0 && value <= 1.0)),
    learners: DECIDES,
    ..USUAL
};

settings! {
    /// How raw values become inputs. Whatever is `None` is chosen from the training rows.
    Encoding at encoding, OF_ENCODER {}
    "Encoder" {
        /// How a table's numbers become inputs.
        numbers: Option<Numbers> = "numbers", "ramps; the rank and value together for a net; bins without labels";
        /// Ramps or bins for each number.
        knots: Option<usize> = "knots", "from the rows", range: within!(1, 1024);
        /// Categories with fewer rows than this share one input. Below 5, a model also stores levels and words that so few patients have.
        min_count: Option<usize> = "min-count", "from the rows", range: COUNT;
        /// Also roll codes up to this many first characters, such as 3 for ICD.
        code_prefix: Option<usize> = "code-prefix", "none", range: within!(1, 64);
        /// How a matrix reaches 0 to 1.
        scaling: Option<Scaling> = "scale", "from the rows";
        /// Keep this many of the most frequent words of a text, or columns of a matrix.
        words: Option<usize> = "words", "1000 words; all columns", range: within!(1, 16777216);
        /// Words to leave out of a text.
        stop_words: Option<StopWords> = "stop-words", "English", range: Some(("a list of words, or `none`", |_| true));
    }
}
