//! Giving rows their sampling weights, and drawing rows by them.

use super::weights::RowWeights;
use super::{Dataset, Outcome};
use crate::base::{Message, Result, caution, input, quote, usage};
use crate::metrics::{Weights, mean};
use crate::table::{Parsed, Table};

/// A lighter row than this, beside the mean, is given this weight, which an `f32` can hold.
const LIGHTEST: f64 = 1e-20;
const HEAVIEST_SHARE: f64 = 0.2;

impl Dataset {
    /// Gives each row a sampling weight, as the role `row-weights` does from a column.
    ///
    /// A row of weight 0 loses its label, so that nothing counts it. A row with no label needs no weight.
    pub fn set_weights(&mut self, weights: &[f64]) -> Result<()> {
        if weights.len() != self.rows() {
            return Err(usage!("there are {} row weights for {} rows", weights.len(), self.rows()));
        }
        let Some(labels) = self.outcome.as_mut().map(Outcome::labels_mut) else {
            return Err(usage!("row weights go with the labels of classifiers; give [label]"));
        };
        let (rows, _) = labels.labelled(&Vec::from_iter(0..weights.len() as u32));
        if let Some(&row) = rows.iter().find(|&&row| !is_weight(weights[row as usize])) {
            return Err(input!(
                "the weight of row {} is {}, but must be a number from 0 up",
                row + 1,
                weights[row as usize]
            ));
        }
        labels.leave_out(|row| weights[row] == 0.0);
        let used = || rows.iter().map(|&row| weights[row as usize]).filter(|&weight| weight > 0.0);
        let heaviest = used().fold(0.0, f64::max);
        let unit =
            mean(used().map(|weight| weight / heaviest)).map_or(1.0, |share| share * heaviest);
        let relative = weights.iter().map(|weight| (weight / unit).max(LIGHTEST) as f32).collect();
        let is_even = used().all(|weight| weight == heaviest);
        self.weights = Some(RowWeights { relative, unit, is_even });
        (self.copies, self.screening) = Default::default();
        Ok(())
    }

    /// Takes the weights from a column of the table.
    pub(super) fn weigh_by(&mut self, column: usize) -> Result<()> {
        let Some(table) = self.table() else { return Ok(()) };
        let (weights, labelled) = (numbers(table, column)?, self.labels().map(|own| own.values()));
        let is_faulty = |&row: &usize| {
            !is_weight(weights[row]) && labelled.is_some_and(|own| own[row].is_some())
        };
        let own = &table.columns()[column];
        if let Some(row) = (0..weights.len()).find(is_faulty) {
            let error = input!(
                "a row's weight must be a number from 0 up, and this is {}",
                if own.text(row).is_empty() { "blank".to_owned() } else { quote(own.text(row)) }
            );
            return Err(error.at_line(table.line(row)).at_column(quote(own.name())));
        }
        self.set_weights(&weights)
    }

    /// The name of the column of weights.
    pub(crate) fn weight_name(&self) -> Option<&str> {
        Some(self.table()?.columns()[self.weight_column?].name())
    }

    /// Refuses rows that have the column which weighted a model's training, unless the user said what it is here.
    pub(crate) fn check_weighted_by(&self, name: &str) -> Result<()> {
        let column = self.table().and_then(|table| table.find(name).ok());
        if self.weights.is_some()
            || column.is_none_or(|at| self.ignored().is_ok_and(|all| all.contains(&at)))
        {
            return Ok(());
        }
        let error = usage!(
            "this weighted the model's training rows; give [row_weights {}]; or give [ignore {}] if these rows are a random sample",
            name,
            name
        );
        Err(error.in_file(self.name()).at_column(quote(name)))
    }

    /// A warning if one row carries much of the weight.
    pub(super) fn warning_of_weights(&self) -> Option<Message> {
        let (rows, _) = self.labels()?.labelled(&self.all_rows());
        let weights = self.weights().of(&rows)?;
        let share = f64::from(weights.iter().copied().fold(0.0, f32::max))
            / Weights(Some(&weights)).total(0);
        (share > HEAVIEST_SHARE && share * rows.len() as f64 > 10.0).then(|| {
            caution!(
                "one row has {} of all the weight, so the results rest on it; check the weights",
                crate::base::share(share)
            )
        })
    }

    /// Each labelled row's weight, with a mean near 1, unless all are equal.
    pub(crate) fn weights(&self) -> Weights<'_> {
        Weights(self.weights.as_ref().filter(|own| !own.is_even).map(|own| &own.relative[..]))
    }

    /// As many rows as these, in which each occurs about as often as its weight says. Whatever
    /// describes the population, and has no weights of its own, is taken from them.
    pub(crate) fn representative(&self, rows: &[u32]) -> Vec<u32> {
        let mut rows = rows.to_vec();
        if self.weights().0.is_none() {
            return rows;
        }
        // The draw must not depend on the rows' order, nor fall in step with a pattern in it.
        rows.sort_unstable();
        crate::base::Random::new(0, u64::from_be_bytes(*b"weighted")).shuffle(&mut rows);
        let weight = |row: u32| self.weights().at(row as usize);
        let step = rows.iter().map(|&row| weight(row)).sum::<f64>() / rows.len() as f64;
        let (mut reached, mut drawn) = (0.0, Vec::with_capacity(rows.len()));
        for &row in &rows {
            reached += weight(row) / step;
            drawn.resize(reached.round() as usize, row);
        }
        drawn
    }
}

fn is_weight(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

/// Each row's number, or NaN.
fn numbers(table: &Table, column: usize) -> Result<Vec<f64>> {
    table.check_decimal_mark(column)?;
    let (parsed, column) = (table.parse_column(column), &table.columns()[column]);
    let number = |row: usize| match parsed[column.code(row) as usize] {
        Parsed::Number(value) => value,
        _ => f64::NAN,
    };
    Ok((0..table.rows()).map(number).collect())
}
