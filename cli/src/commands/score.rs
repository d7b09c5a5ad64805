//! `nrbm score`.

use nrbm::core::Representation;
use nrbm::core::encode::Flags;
use nrbm::generative::{self, Annealing, Partition};
use nrbm::model::FlagTally;
use nrbm::parts::Parts;
use nrbm::write::CsvWriter;
use nrbm::{Dataset, Model, Result, Runtime};
use serde_json::{Map, Value, json};

use super::rows::RowFlags;
use crate::flags::{self, MemoryFlag};
use crate::output;
use crate::watch::Watch;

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
    #[command(flatten)]
    budget: MemoryFlag,
}

/// What has been added up over the blocks.
#[derive(Default)]
struct Totals {
    sums: Vec<(&'static str, f64)>,
    rounded: usize,
    flags: FlagTally,
    partition: Option<Partition>,
}

impl Score {
    pub fn run(self) -> Result<()> {
        let (model, data, runtime) = self.rows.feed(self.budget.memory)?;
        let (parts, mut totals) = (Parts::of(&model)?, Totals::default());
        output::write(self.rows.output(), |out| {
            let mut csv = CsvWriter::new(out);
            data.for_each_block(&model, |first, block| {
                let ids = self.rows.id_columns(block)?;
                let columns =
                    self.measure((&model, &parts), (first, block), &runtime, &mut totals)?;
                if self.json && self.rows.output().is_none() {
                    return Ok(());
                } else if first == 0 {
                    let names = ids.iter().map(|column| column.name());
                    csv.row(names.chain(totals.sums.iter().map(|sum| sum.0)))?;
                }
                (0..block.rows()).try_for_each(|row| {
                    ids.iter().for_each(|column| csv.text(column.text(row)));
                    columns.iter().for_each(|values| csv.number(values[row] as f32));
                    csv.end_row()
                })
            })
        })?;
        let Totals { sums, rounded, flags, partition } = totals;
        output::warn(&flags.warnings(&model.column_names(), Flags::NONE));
        if rounded > 0 {
            output::warn(&[format!(
                "likelihoods are of zeros and ones, so {rounded} inputs were rounded for them"
            )
            .into()]);
        }
        let means = sums.into_iter().map(|(name, sum)| (name, sum / data.rows() as f64));
        if self.json {
            let mut summary = Map::from_iter([("rows".to_owned(), data.rows().into())]);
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

    /// Each measure of each row of a block.
    fn measure(
        &self,
        (model, parts): (&Model, &Parts<'_>),
        (first, block): (usize, &Dataset),
        runtime: &Runtime,
        totals: &mut Totals,
    ) -> Result<Vec<Vec<f64>>> {
        let rows = block.all_rows();
        let errors = parts.reconstruction_errors(block, &rows, runtime)?;
        let mut columns = vec![("reconstruction_error", errors)];
        if let Some(Representation::Rbm(_)) = model.pipeline().representation() {
            let scores = generative::score(model, block, &rows, runtime, &Watch::new())?;
            totals.flags.add(first, &scores.flagged);
            totals.rounded += scores.rounded;
            columns.push(("pseudo_log_likelihood", scores.pseudo_log_likelihoods));
            if first == 0 && !self.no_likelihood {
                totals.partition = Some(self.partition(model, runtime)?);
            }
            if let Some(Partition { log_partition, .. }) = totals.partition {
                let likelihoods = scores.free_energies.iter().map(|energy| -energy - log_partition);
                columns.push(("log_likelihood", likelihoods.collect()));
            }
        }
        totals.sums.resize(columns.len(), ("", 0.0));
        for (total, (name, values)) in totals.sums.iter_mut().zip(&columns) {
            *total = (name, total.1 + values.iter().sum::<f64>());
        }
        Ok(columns.into_iter().map(|(_, values)| values).collect())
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
        output::warn(estimate.warning().as_slice());
        Ok(estimate)
    }
}
