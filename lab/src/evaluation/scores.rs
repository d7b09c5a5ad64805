//! Existing scores, measured on the same rows as a model.

use crate::base::{caution, note};
use nrbm_core::encode::spelling::truth;

use super::model::Scale;
use super::subgroups::named_columns;
use super::tested::Tested;
use super::{FoldPredictions, ModelResult};
use crate::base::{Message, Result, input, message, quote, usage};
use crate::dataset::Dataset;
use crate::table::{Parsed, Table};

/// A column in which higher means that the positive class is likelier.
pub(crate) struct ExistingScore {
    name: String,
    scale: Scale,
    /// Each row's number, from 0 to 1. Points are replaced by their ranks.
    scores: Vec<Option<f32>>,
}

impl ExistingScore {
    pub(crate) fn all(tested: &Tested<'_>, names: &[String]) -> Result<Vec<Self>> {
        if !names.is_empty() && tested.labels.positive().is_none() {
            return Err(usage!(
                "[compare] needs two classes, and there are {}",
                tested.labels.classes().len()
            ));
        }
        let columns = named_columns(tested.data, names)?.into_iter();
        columns.map(|(table, at)| Self::new(tested.data, table, at)).collect()
    }

    fn new(data: &Dataset, table: &Table, at: usize) -> Result<Self> {
        let column = &table.columns()[at];
        let refuse =
            |error: crate::base::Error| error.in_file(data.name()).at_column(quote(column.name()));
        let number = |(parsed, text): (Parsed, &str)| match (parsed, truth(text)) {
            (Parsed::Text, Some(answer)) => Ok(Some(f64::from(answer))),
            (Parsed::Text, None) => Err(refuse(input!(
                "[compare] takes a score of numbers, and this holds {}; list that in [missing] if it means no score",
                quote(text)
            ))),
            _ => Ok(parsed
                .value()
                .map(|value| if text.ends_with('%') { value / 100.0 } else { value })),
        };
        let levels = table.parse_column(at).into_iter().zip(column.levels()).map(number);
        let levels = levels.collect::<Result<Vec<_>>>()?;
        let mut sorted: Vec<f64> = levels.iter().flatten().copied().collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let scale = match () {
            () if sorted.iter().all(|value| [0.0, 1.0].contains(value)) => Scale::Call,
            () if sorted.iter().all(|value| (0.0..=1.0).contains(value)) => Scale::Probability,
            () => Scale::Points,
        };
        let rank = |value: f64| {
            sorted.partition_point(|&other| other < value) as f64 / sorted.len() as f64
        };
        let scaled = |value: f64| (if scale == Scale::Points { rank(value) } else { value }) as f32;
        let scores = (0..table.rows()).map(|row| levels[column.code(row) as usize].map(scaled));
        Ok(Self { name: column.name().to_owned(), scale, scores: scores.collect() })
    }

    /// Its measures, and their differences from those of the `model` on the rows that have a score.
    /// A probability is cut where the model's was.
    pub(crate) fn measure(
        &self,
        tested: &Tested<'_>,
        (model, folds): (&ModelResult, &[FoldPredictions]),
    ) -> Result<(ModelResult, Vec<Message>)> {
        let positive = tested.labels.positive().unwrap_or(1);
        let has_score = |row: u32| self.scores[row as usize].is_some();
        let mut theirs: Vec<_> =
            folds.chunks(1).map(|fold| FoldPredictions::joined(fold, has_score)).collect();
        theirs.retain(|fold| !fold.rows.is_empty());
        if theirs.is_empty() {
            return Err(input!("no tested row has a score")
                .in_file(tested.data.name())
                .at_column(quote(&self.name)));
        }
        let own = |fold: &FoldPredictions| {
            let threshold =
                fold.threshold.filter(|_| self.scale == Scale::Probability).unwrap_or(0.5);
            let scores =
                Vec::from_iter(fold.rows.iter().filter_map(|&row| self.scores[row as usize]));
            let FoldPredictions { probabilities, predicted, threshold, .. } =
                FoldPredictions::of_risks(&scores, positive, threshold);
            let threshold = threshold.filter(|_| self.scale == Scale::Probability);
            FoldPredictions {
                probabilities,
                predicted,
                threshold,
                risks: Vec::new(),
                ..fold.clone()
            }
        };
        let mut result =
            tested.measure(&self.name, theirs.iter().map(own).collect())?.on_scale(self.scale)?;
        result.difference = Some(result.compare_with(&tested.measure(&model.name, theirs)?)?);

        // Their log-odds are infinite, so they alone would decide the line.
        let is_certain = |&row: &u32| {
            self.scores[row as usize].is_some_and(|score| score == 0.0 || score == 1.0)
        };
        let has_certain = self.scale == Scale::Probability
            && folds.iter().flat_map(|fold| &fold.rows).any(is_certain);
        if has_certain {
            let own = &mut result.calibration;
            (own.slope, own.slope_interval, own.intercept, own.intercept_interval, own.curve) =
                Default::default();
        }
        let messages = [ has_certain.then(|| note!("gives some rows a risk of exactly 0 or 1, so it has no calibration slope or intercept")),
            (result.rows < model.rows).then(|| {
                message!("has a score in {} of the {} tested rows, and is compared with the model on those alone", result.rows, model.rows)
            }),
            result.auc_interval.is_some_and(|[_, high]| high < 0.5).then(|| {
                caution!("is lower in the positive rows, so its AUC is below 0.5 and it looks reversed; if a low score means a high risk, reverse it")
            }),
        ];
        let about = |message: Message| message.about_column(&self.name);
        Ok((result, messages.into_iter().flatten().map(about).collect()))
    }
}
