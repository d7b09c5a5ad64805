//! `nrbm score`.

use nrbm::core::Representation;
use nrbm::core::encode::Flags;
use nrbm::generative::{self, Annealing, Partition};
use nrbm::parts::Parts;
use nrbm::write::CsvWriter;
use nrbm::{Model, Result, Runtime};
use serde_json::{Map, Value, json};

use super::rows::RowFlags;
use crate::watch::Watch;
use crate::{flags, output};

/// An estimate that rests on fewer chains than this has an error bar that cannot be trusted.
const FEWEST_EFFECTIVE: f64 = 10.0;

/// Score each row: reconstruction error, pseudo-log-likelihood and log-likelihood
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nrbm score digits.nrbm t10k-images-idx3-ubyte.gz -o scores.csv
  nrbm score records.nrbm new.csv --id patient --no-likelihood

The log-likelihood is exact for small models, and otherwise estimated by annealed importance
sampling (AIS). An NMF has only a reconstruction error.")]
pub struct Score {
    /// Leave out the log-likelihood, which is slow to estimate
    #[arg(long, conflicts_with_all = ["ais", "chains", "steps"])]
    no_likelihood: bool,
    /// Use AIS even if the model is small enough for the exact sum
    #[arg(long)]
    ais: bool,
    /// The chains of AIS
    #[arg(long, value_name = "N", default_value_t = Annealing::default().chains, value_parser = flags::count)]
    chains: usize,
    /// The temperatures of each chain
    #[arg(long, value_name = "N", default_value_t = Annealing::default().steps, value_parser = flags::count)]
    steps: usize,
    /// The seed of AIS
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the means as JSON; the rows are then written only with -o
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rows: RowFlags,
}

impl Score {
    pub fn run(self) -> Result<()> {
        let (model, data, runtime) = self.rows.open()?;
        let (ids, rows) = (self.rows.id_columns(&data)?, data.all_rows());
        let errors = Parts::of(&model)?.reconstruction_errors(&data, &rows, &runtime)?;
        let (mut columns, mut partition) = (vec![("reconstruction_error", errors)], None);
        if let Some(Representation::Rbm(_)) = model.pipeline().representation() {
            let scores = generative::score(&model, &data, &rows, &runtime, &Watch::new())?;
            let unusual = [Flags::MISSING, Flags::UNSEEN, Flags::OUT_OF_RANGE];
            output::warn_of_flags(&scores.flagged, &model.column_names(), &unusual);
            if scores.rounded > 0 {
                output::warn(&[format!(
                    "likelihoods are of zeros and ones, so {} inputs were rounded for them",
                    scores.rounded
                )]);
            }
            columns.push(("pseudo_log_likelihood", scores.pseudo_log_likelihoods));
            partition =
                (!self.no_likelihood).then(|| self.partition(&model, &runtime)).transpose()?;
            if let Some(Partition { log_partition, .. }) = partition {
                let likelihoods = scores.free_energies.iter().map(|energy| -energy - log_partition);
                columns.push(("log_likelihood", likelihoods.collect()));
            }
        }

        if !self.json || self.rows.output().is_some() {
            output::write(self.rows.output(), |out| {
                let mut csv = CsvWriter::new(out);
                csv.row(
                    ids.iter()
                        .map(|column| column.name())
                        .chain(columns.iter().map(|column| column.0)),
                )?;
                (0..rows.len()).try_for_each(|row| {
                    ids.iter().for_each(|column| csv.text(column.text(row)));
                    columns.iter().for_each(|(_, values)| csv.number(values[row] as f32));
                    csv.end_row()
                })
            })?;
        }
        let means = columns
            .iter()
            .map(|(name, values)| (*name, values.iter().sum::<f64>() / rows.len() as f64));
        if self.json {
            let mut summary = Map::from_iter([("rows".to_owned(), rows.len().into())]);
            summary.extend(means.map(|(name, mean)| (name.to_owned(), mean.into())));
            if let Value::Object(facts) = json!(partition) {
                summary.extend(facts);
            }
            return output::json(&summary);
        }
        for (name, mean) in means {
            let method = match partition
                .filter(|_| name == "log_likelihood")
                .map(|found| found.standard_error)
            {
                Some(Some(error)) => format!(" (AIS, standard error {error:.3})"),
                Some(None) => " (exact)".to_owned(),
                None => String::new(),
            };
            output::tell(format_args!("mean {} {mean:.5}{method}", name.replace('_', " ")));
        }
        Ok(())
    }

    fn partition(&self, model: &Model, runtime: &Runtime) -> Result<Partition> {
        if !self.ais
            && let Some(exact) = generative::enumerate(model)?
        {
            return Ok(exact);
        }
        let mut annealing = Annealing::default();
        (annealing.chains, annealing.steps, annealing.seed) = (self.chains, self.steps, self.seed);
        let estimate = generative::anneal(model, annealing, runtime, &Watch::new())?;
        if let Some(effective) =
            estimate.effective_chains.filter(|&chains| chains < FEWEST_EFFECTIVE)
        {
            output::warn(&[format!(
                "AIS rests on {effective:.1} effective chains, so the log-likelihood may be too high by more than its error bar; raise --steps or --chains"
            )]);
        }
        Ok(estimate)
    }
}
