//! The settings of the learners and of the encoder.

use std::path::PathBuf;

use nrbm::StopWords;
use nrbm::core::class_rbm::Optimiser;
use nrbm::core::encode::Scaling;
use nrbm::{ClassWeights, Error, ModelKind, Numbers, Objective, Preset, Recipe, Result, Threshold};

use super::one_of;

#[derive(clap::Args)]
pub struct LearningFlags {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    rbm: RbmFlags,
    #[command(flatten)]
    classifier: ClassifierFlags,
    #[command(flatten)]
    encoder: EncoderFlags,
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Learning (each is chosen from the training rows unless given; --help lists more)"
)]
struct Common {
    /// Take the unset settings from the model's paper
    #[arg(long, value_name = "NAME", value_parser = one_of(&[("auto", Preset::Auto), ("paper", Preset::Paper)]))]
    preset: Option<Preset>,
    /// Hidden units, or factors
    #[arg(long, value_name = "N")]
    hidden: Option<usize>,
    /// The cost of negative weights; higher gives sparser parts
    #[arg(long, allow_negative_numbers = true)]
    alpha: Option<f32>,
    /// The lasso's penalty [default: by cross-validation]
    #[arg(long, allow_negative_numbers = true)]
    beta: Option<f32>,
    /// The lasso's cost of squared weights, for an elastic net
    #[arg(long, allow_negative_numbers = true, hide_short_help = true)]
    ridge: Option<f32>,
    /// Passes over the rows
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Rows in a batch
    #[arg(long, value_name = "N")]
    batch: Option<usize>,
    /// Learning rate
    #[arg(long, allow_negative_numbers = true)]
    rate: Option<f32>,
    /// Seed of every random choice [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The share of each step that is carried into the next
    #[arg(long, allow_negative_numbers = true, hide_short_help = true)]
    momentum: Option<f32>,
    /// Weight decay
    #[arg(long, alias = "weight-decay", allow_negative_numbers = true, hide_short_help = true)]
    decay: Option<f32>,
    /// Whether the gradient is centred on the mean activities
    #[arg(long, value_name = "KIND", value_parser = one_of(&[("centred", true), ("plain", false)]), hide_short_help = true)]
    gradient: Option<bool>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "RBM and NRBM")]
struct RbmFlags {
    /// Gibbs steps for each gradient: the k of CD-k
    #[arg(long, value_name = "K", hide_short_help = true)]
    gibbs_steps: Option<usize>,
    /// Keep the Gibbs chains between batches (PCD)
    #[arg(long, alias = "pcd", hide_short_help = true)]
    persistent: bool,
    /// Set negative weights to zero after each step
    #[arg(long, hide_short_help = true)]
    project: bool,
    /// Whether the chains sample the visible units or keep their means
    #[arg(long, value_name = "KIND", value_parser = one_of(&[("sampled", true), ("mean", false)]), hide_short_help = true)]
    visibles: Option<bool>,
    /// The input of each hidden unit at the start
    #[arg(long, value_name = "BIAS", allow_negative_numbers = true, hide_short_help = true)]
    hidden_bias: Option<f32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Classifiers")]
struct ClassifierFlags {
    /// Choose the threshold that finds this share of the positives, such as 0.9 [default: the best Kappa]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    sensitivity: Option<f64>,
    /// Predict the positive class from this probability up; `kappa` chooses it by Kappa
    #[arg(long, value_name = "P", value_parser = threshold, conflicts_with = "sensitivity", allow_negative_numbers = true)]
    threshold: Option<Threshold>,
    /// The nearest neighbours that vote, for `evaluate --model knn` and the like [default: 4]
    #[arg(long, alias = "neighbors", value_name = "K", hide_short_help = true)]
    neighbours: Option<usize>,
    /// What the classification RBM maximises
    #[arg(long, value_name = "NAME", value_parser = one_of(&[("discriminative", Objective::Discriminative), ("generative", Objective::Generative), ("hybrid", Objective::Hybrid)]))]
    objective: Option<Objective>,
    /// The weight of the generative term in the hybrid
    #[arg(long, value_name = "WEIGHT", allow_negative_numbers = true, hide_short_help = true)]
    generative_weight: Option<f32>,
    /// The weight of Tomczak's sparse term
    #[arg(long, value_name = "WEIGHT", allow_negative_numbers = true, hide_short_help = true)]
    sparsity: Option<f32>,
    /// The hidden activity that the sparse term aims at
    #[arg(long, value_name = "P", allow_negative_numbers = true, hide_short_help = true)]
    sparsity_target: Option<f32>,
    /// How the classification RBM's gradient becomes a step
    #[arg(long, alias = "optimizer", value_name = "NAME", value_parser = one_of(&[("adam", Optimiser::Adam), ("nesterov", Optimiser::Nesterov)]), hide_short_help = true)]
    optimiser: Option<Optimiser>,
    /// The cost of each input weight's magnitude in the classification RBM
    #[arg(long, value_name = "WEIGHT", allow_negative_numbers = true, hide_short_help = true)]
    l1: Option<f32>,
    /// The chance that an input is left out of a step of the classification RBM
    #[arg(long, value_name = "P", allow_negative_numbers = true, hide_short_help = true)]
    dropout: Option<f32>,
    /// Machines, each trained on a fold, that share the classification RBM's hidden units
    #[arg(long, value_name = "N", hide_short_help = true)]
    members: Option<usize>,
    /// `balanced`, or weights such as sick=5,negative=1; probabilities stay calibrated
    #[arg(long, value_name = "WEIGHTS", value_parser = class_weights, hide_short_help = true)]
    class_weights: Option<ClassWeights>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Encoder")]
struct EncoderFlags {
    /// How a table's numbers become inputs
    #[arg(long, value_name = "KIND", value_parser = one_of(&[("ramps", Numbers::Ramps), ("bins", Numbers::Bins), ("scaled", Numbers::Scaled)]), hide_short_help = true)]
    numbers: Option<Numbers>,
    /// Ramps or bins for each number
    #[arg(long, value_name = "N", hide_short_help = true)]
    knots: Option<usize>,
    /// Categories with fewer rows share one input
    #[arg(long, value_name = "N", hide_short_help = true)]
    min_count: Option<usize>,
    /// Also roll codes up to their first N characters, such as 3 for ICD
    #[arg(long, value_name = "N", hide_short_help = true)]
    code_prefix: Option<usize>,
    /// How a matrix reaches [0, 1]
    #[arg(long, value_name = "KIND", value_parser = one_of(&[("unit", Scaling::Unit), ("pixels", Scaling::Pixels), ("range", Scaling::Range), ("presence", Scaling::Presence)]), hide_short_help = true)]
    scale: Option<Scaling>,
    /// Keep the N most frequent words of a text, or columns of a matrix [default: 1000 words; all columns]
    #[arg(long, value_name = "N", hide_short_help = true)]
    words: Option<usize>,
    /// A file of words to leave out, or `none` [default: English]
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    stop_words: Option<PathBuf>,
}

fn threshold(text: &str) -> std::result::Result<Threshold, &'static str> {
    if text == "kappa" {
        Ok(Threshold::BestKappa)
    } else {
        text.parse().map(Threshold::Fixed).map_err(|_| "give a probability, or `kappa`")
    }
}

fn class_weights(text: &str) -> std::result::Result<ClassWeights, &'static str> {
    let named = |pair: &str| {
        pair.rsplit_once('=').and_then(|(class, weight)| {
            Some((class.trim().to_owned(), weight.trim().parse().ok()?))
        })
    };
    match text {
        "balanced" => Ok(ClassWeights::Balanced),
        "equal" => Ok(ClassWeights::Equal),
        _ => text
            .split(',')
            .map(named)
            .collect::<Option<_>>()
            .map(ClassWeights::Named)
            .ok_or("give `balanced`, or CLASS=WEIGHT with commas between"),
    }
}

impl LearningFlags {
    /// A checked recipe for each kind. A flag that none of them uses is refused, not ignored.
    pub fn recipes(&self, kinds: &[ModelKind]) -> Result<Vec<Recipe>> {
        let shared = self.shared()?;
        let recipes: Vec<Recipe> = kinds
            .iter()
            .map(|&kind| {
                let mut recipe = shared.clone();
                recipe.kind = kind;
                recipe
            })
            .collect();
        recipes.iter().try_for_each(Recipe::check)?;
        let unused: Vec<Vec<&str>> = recipes.iter().map(Recipe::unused_settings).collect();
        if let Some(flag) =
            unused.iter().flatten().find(|flag| unused.iter().all(|names| names.contains(flag)))
        {
            let flag = if *flag == "threshold" && self.classifier.sensitivity.is_some() {
                "sensitivity"
            } else {
                flag
            };
            let names: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
            return Err(Error::usage(format!("--{flag} does not apply to {}", names.join(" or "))));
        }
        Ok(recipes)
    }

    pub fn recipe(&self, kind: ModelKind) -> Result<Recipe> {
        Ok(self.recipes(&[kind])?.swap_remove(0))
    }

    fn shared(&self) -> Result<Recipe> {
        let (Self { common, rbm, classifier, encoder }, mut recipe) = (self, Recipe::default());
        macro_rules! copy {
            ($to:expr, $from:expr, $($field:ident),+) => {$($to.$field = $from.$field;)+};
        }
        copy!(
            recipe, common, hidden, alpha, beta, ridge, epochs, batch, rate, seed, momentum, decay
        );
        copy!(recipe, rbm, gibbs_steps, hidden_bias);
        copy!(
            recipe,
            classifier,
            objective,
            generative_weight,
            sparsity,
            sparsity_target,
            optimiser,
            l1,
            dropout,
            members
        );
        copy!(recipe.encoding, encoder, numbers, knots, min_count, code_prefix, words);
        recipe.preset = common.preset.unwrap_or_default();
        recipe.neighbours = classifier.neighbours;
        recipe.centred = common.gradient;
        recipe.persistent = rbm.persistent.then_some(true);
        recipe.project = rbm.project.then_some(true);
        recipe.sample_visible = rbm.visibles;
        recipe.threshold =
            classifier.sensitivity.map(Threshold::Sensitivity).or(classifier.threshold);
        recipe.class_weights = classifier.class_weights.clone().unwrap_or_default();
        recipe.encoding.scaling = encoder.scale;
        recipe.encoding.stop_words = match &encoder.stop_words {
            Some(path) if path.as_os_str() == "none" => Some(StopWords::none()),
            Some(path) => Some(StopWords::from_text(&nrbm::read::text(path)?)),
            None => None,
        };
        Ok(recipe)
    }
}
