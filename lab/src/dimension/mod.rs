//! How many hidden units the data needs. Nguyen et al. count the units that an NRBM leaves alive,
//! but a spare unit can copy another or follow noise. So their counts are shown beside an estimate
//! that is tested against a shuffled control.

mod distinct;
mod prune;
mod spectrum;

use crate::fit::encoding::{self, Preference};
use crate::model::filling::filled;
use crate::model::inputs::Totals;
use crate::model::inputs::columns;
use nrbm_core::Rows;
use nrbm_core::encode::Column;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;

use crate::base::{Message, Result, Runtime, message, spread, usage};
use crate::dataset::Dataset;
use crate::fit::{Observer, Quiet, Recipe, fit};
use crate::model::ModelKind;
use crate::parts::{Fitness, Parts, Usage};
use crate::plot::{self, Axes, Line};

pub use prune::{Pruned, prune};

const USUAL_SIZES: [usize; 4] = [25, 50, 100, 200];
/// The most rows that a trained model is measured on.
const MEASURED_ROWS: usize = 5_000;

/// A model that leaves more of the variance unexplained has learned next to nothing.
const UNLEARNED: f64 = 0.95;

/// One trained model, measured on at most 5,000 evenly spread training rows.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Trial {
    /// The kind of model, by name.
    pub model: &'static str,
    /// The cost of negative weights that it was trained with.
    pub alpha: Option<f64>,
    /// The units offered and used.
    #[serde(flatten)]
    pub usage: Usage,
    /// The live units whose activity is more than a linear mix of stronger ones, and noise.
    pub distinct: usize,
    /// How well it reconstructs the rows.
    #[serde(flatten)]
    pub fitness: Fitness,
}

/// The number of factors of variation in the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Estimate {
    /// The causes that stand out from a shuffled control.
    pub dimension: usize,
    /// Whether it is below the largest size, past which no cause is looked for.
    pub levelled_off: bool,
}

/// The recipes that offer each of these sizes to each of these kinds. Either list has its usual entries if it is empty.
pub fn by_size(settings: &Recipe, kinds: &[ModelKind], sizes: &[usize]) -> Result<Vec<Recipe>> {
    if settings.hidden.is_some() {
        return Err(usage!(
            "[hidden] goes with [alphas]; give the sizes to compare as [sizes A,B]"
        ));
    }
    let kinds = if kinds.is_empty() { &[ModelKind::Nrbm, ModelKind::Rbm] } else { kinds };
    let sizes =
        std::collections::BTreeSet::from_iter(if sizes.is_empty() { &USUAL_SIZES } else { sizes });
    let sized = |recipe: &Recipe| {
        Vec::from_iter(sizes.iter().map(|&&size| Recipe { hidden: Some(size), ..recipe.clone() }))
    };
    Ok(settings.for_kinds(kinds)?.iter().flat_map(sized).collect())
}

/// The recipes of an NRBM of one size, with each of these alphas.
pub fn by_alpha(settings: &Recipe, alphas: &[f32]) -> Result<Vec<Recipe>> {
    let mut alphas = alphas.to_vec();
    alphas.sort_by(f32::total_cmp);
    alphas.dedup();
    let with = |alpha| Recipe { alpha: Some(alpha), ..settings.clone() }.for_kind(ModelKind::Nrbm);
    alphas.into_iter().map(with).collect()
}

/// Trains and measures an RBM, NRBM or NMF for each recipe.
pub fn trials(
    data: &Dataset,
    recipes: &[Recipe],
    runtime: &Runtime,
    observer: &dyn Observer,
) -> Result<Vec<Trial>> {
    recipes.iter().try_for_each(Recipe::check)?;
    if let Some(recipe) = recipes.iter().find(|recipe| recipe.kind.is_classifier()) {
        return Err(usage!("units are counted in an nrbm, rbm or nmf, not a {}", recipe.kind));
    }
    let (rows, measured, done) =
        (data.all_rows(), spread(data.rows(), MEASURED_ROWS), AtomicUsize::new(0));
    observer.count("fits", 0, recipes.len());
    runtime.map(recipes, |recipe, runtime| {
        let model = fit(data, &rows, recipe, runtime, &Quiet(observer))?.finished()?;
        let parts = Parts::of(&model)?;
        let trial = Trial {
            model: recipe.kind.name(),
            alpha: model.settings().get("alpha").and_then(serde_json::Value::as_f64),
            usage: parts.usage(),
            distinct: distinct::count(&parts, &model.transform(data, &measured, runtime)?),
            fitness: parts.fitness(data, &measured, runtime)?,
        };
        observer.count("fits", done.fetch_add(1, Ordering::Relaxed) + 1, recipes.len());
        Ok(trial)
    })
}

/// Counts the causes of the rows as these recipes encode them, up to their largest size.
pub fn estimate(data: &Dataset, recipes: &[Recipe], runtime: &Runtime) -> Result<Option<Estimate>> {
    let Some((most, recipe)) =
        recipes.iter().filter_map(|own| Some((own.hidden?, own))).max_by_key(|own| own.0)
    else {
        return Ok(None);
    };
    let fitted = encoding::fit(
        data,
        &data.all_rows(),
        &recipe.encoding,
        Preference::MACHINE.or_papers(recipe),
    )?;
    let inputs = fitted.bind(data)?.encode_with_blanks(&spread(data.rows(), MEASURED_ROWS))?;
    let (mut rows, values) = (inputs.rows()?, &mut Vec::new());
    if inputs.has_blanks {
        *values = filled(
            &rows,
            None,
            &Totals::new(rows.width()).add(&rows, true).means(),
            runtime.kernel(),
        )?;
        rows = Rows::dense(values, rows.width())?;
    }
    // The levels of one column exclude each other, which is no cause. Its words or codes do not.
    let group = |column: Column<'_>| {
        let (inputs, is_list) = (column.inputs(), column.separator().is_some());
        inputs.clone().map(move |input| if is_list { input } else { inputs.start })
    };
    let dimension =
        spectrum::count(&rows, &Vec::from_iter(columns(fitted.encoder()).flat_map(group)), most);
    Ok(Some(Estimate { dimension, levelled_off: dimension < most }))
}

/// Why the counts of these trials should not be trusted, if the data has causes to find.
pub fn warnings(trials: &[Trial], estimate: Option<Estimate>) -> Vec<Message> {
    let is_unlearned =
        |trial: &Trial| trial.fitness.variance_unexplained.is_none_or(|share| share > UNLEARNED);
    let is_doubtful =
        estimate.is_none_or(|own| own.dimension > 0) && trials.iter().any(is_unlearned);
    Vec::from_iter(is_doubtful.then(|| message!("a model explains under 5% of the variance, so its counts mean little; try more [epochs]")))
}

/// Used against offered units, as SVG.
pub fn usage_chart(trials: &[Trial]) -> Result<String> {
    let mut lines = Vec::new();
    for trials in trials.chunk_by(|a, b| a.model == b.model) {
        let mut add = |rule: &str, count: fn(&Trial) -> f64| {
            let points: Vec<_> =
                trials.iter().map(|trial| [trial.usage.hidden as f64, count(trial)]).collect();
            lines.push(Line::new(&format!("{}, {rule}", trials[0].model), points).with_markers());
        };
        add("paper's rule", |trial| trial.usage.used_by_paper_rule);
        add("scale-free", |trial| trial.usage.used as f64);
        add("distinct", |trial| trial.distinct as f64);
    }
    let most = trials.iter().map(|trial| trial.usage.hidden).max().unwrap_or(1) as f64;
    lines.push(Line::reference("all", [[0.0, 0.0], [most, most]]));
    plot::lines(&Axes::new("Hidden units in use", "Units offered", "Units used"), &lines)
}

/// Sparseness and variance unexplained against alpha, as SVG. The axis is logarithmic, so an alpha
/// of zero is left out.
pub fn alpha_chart(trials: &[Trial]) -> Result<String> {
    let line = |name, measure: fn(&Trial) -> Option<f64>| {
        let point = |trial: &Trial| {
            Some([trial.alpha.filter(|&alpha| alpha > 0.0)?.log10(), measure(trial)?])
        };
        Line::new(name, trials.iter().filter_map(point).collect::<Vec<_>>()).with_markers()
    };
    let lines = [
        line("sparseness", |trial| trial.usage.sparseness),
        line("variance unexplained", |trial| trial.fitness.variance_unexplained),
    ];
    plot::lines(&Axes::new("What alpha trades", "log10 of alpha", "Share"), &lines)
}
