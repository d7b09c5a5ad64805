//! `nrbm dimension`.

use std::path::PathBuf;

use nrbm::dimension::{self, Trial};
use nrbm::{Error, ModelKind, Recipe, Result};
use serde_json::json;

use crate::flags::{self, DataFlags, LearningFlags, MachineFlags};
use crate::output::{self, figure};
use crate::watch::Watch;

const SIZES: [usize; 4] = [25, 50, 100, 200];
/// Estimate how many hidden units the data needs, or see what alpha trades
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm dimension images.npy --sizes 100,200,500,1000 -o units.svg
  nrbm dimension faces/ --alphas 0.01,0.1,1,3 -o alpha.svg

`used` counts units with weights of some size, `paper` does so by the rule of Nguyen et al., and
`distinct` leaves out those that repeat stronger units. The estimate is the last NRBM's `distinct`.")]
pub struct Dimension {
    /// A table, matrix, or folder or archive of images or text; - is standard input
    data: PathBuf,
    /// The numbers of hidden units to offer [default: 25,50,100,200]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = flags::count, conflicts_with = "hidden")]
    sizes: Vec<usize>,
    /// Train an NRBM of one size with each of these alphas instead
    #[arg(long, value_name = "A,B", value_delimiter = ',', allow_negative_numbers = true, conflicts_with_all = ["sizes", "alpha", "model"])]
    alphas: Vec<f32>,
    /// The models to train at each size [default: nrbm,rbm]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = flags::one_of(&[("nrbm", ModelKind::Nrbm), ("rbm", ModelKind::Rbm), ("nmf", ModelKind::Nmf)]))]
    model: Vec<ModelKind>,
    /// Write a chart, as SVG
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: DataFlags,
    #[command(flatten)]
    learning: LearningFlags,
    #[command(flatten)]
    machine: MachineFlags,
}

impl Dimension {
    pub fn run(self) -> Result<()> {
        let (recipes, runtime) = (self.recipes()?, self.machine.runtime()?);
        output::check_each(&[&self.output], &self.flags.inputs(&[&self.data]))?;
        output::check_svg(self.output.as_deref())?;
        let data = self.flags.open(&self.data)?;
        output::warn(&data.messages()?);
        let watch = Watch::new();
        let trials = dimension::trials(&data, &recipes, &runtime, &watch)?;
        watch.clear();
        let by_size = self.alphas.is_empty();
        if let Some(path) = &self.output {
            let chart = if by_size {
                dimension::usage_chart(&trials)
            } else {
                dimension::alpha_chart(&trials)
            }?;
            output::write(Some(path), |out| Ok(out.write_all(chart.as_bytes())?))?;
        }
        let estimate = dimension::estimate(&trials).filter(|_| by_size);
        output::warn(&dimension::warnings(&trials, estimate));
        if self.json {
            return output::json(&json!({
                "dimension": estimate.map(|estimate| estimate.dimension),
                "levelled_off": estimate.map(|estimate| estimate.levelled_off),
                "trials": trials,
            }));
        }
        let heading =
            ["model", "alpha", "offered", "used", "paper", "distinct", "sparseness", "unexplained"];
        let lines =
            std::iter::once(heading.map(str::to_owned).to_vec()).chain(trials.iter().map(line));
        output::table(&lines.collect::<Vec<_>>())?;
        match estimate.map(|estimate| (estimate.dimension, estimate.levelled_off)) {
            Some((dimension, true)) => {
                output::say(format_args!("\nThe dimension is about {dimension}."))
            }
            Some((dimension, false)) => output::say(format_args!(
                "\nThe count reached {dimension} and was not seen to level off; add larger --sizes."
            )),
            None => Ok(()),
        }
    }

    fn recipes(&self) -> Result<Vec<Recipe>> {
        let mut recipes = Vec::new();
        if !self.alphas.is_empty() {
            let (mut recipe, mut alphas) =
                (self.learning.recipe(ModelKind::Nrbm)?, self.alphas.clone());
            alphas.sort_by(f32::total_cmp);
            alphas.dedup();
            for alpha in alphas {
                recipe.alpha = Some(alpha);
                recipe.check()?;
                recipes.push(recipe.clone());
            }
            return Ok(recipes);
        }
        let kinds = if self.model.is_empty() {
            &[ModelKind::Nrbm, ModelKind::Rbm][..]
        } else {
            &self.model
        };
        let mut sizes = if self.sizes.is_empty() { SIZES.to_vec() } else { self.sizes.clone() };
        sizes.sort_unstable();
        sizes.dedup();
        for mut recipe in self.learning.settings()?.for_kinds(kinds)? {
            if recipe.hidden.is_some() {
                return Err(Error::usage(
                    "--hidden goes with --alphas; give the sizes to compare as --sizes A,B",
                ));
            }
            for &size in &sizes {
                recipe.hidden = Some(size);
                recipes.push(recipe.clone());
            }
        }
        Ok(recipes)
    }
}

fn line(trial: &Trial) -> Vec<String> {
    vec![
        trial.model.to_owned(),
        trial.alpha.map_or("-".to_owned(), |alpha| alpha.to_string()),
        trial.usage.hidden.to_string(),
        trial.usage.used.to_string(),
        format!("{:.1}", trial.usage.used_by_paper_rule),
        trial.distinct.to_string(),
        figure(trial.usage.sparseness, 3),
        figure(trial.fitness.variance_unexplained, 3),
    ]
}
