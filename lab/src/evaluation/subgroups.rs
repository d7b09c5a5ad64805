//! A model's measures within each group of patients.

use std::collections::BTreeMap;

use serde::Serialize;

use super::tested::Tested;
use super::{FoldPredictions, ModelResult};
use crate::base::{LEAST_PATIENTS, Message, Result, Support, input, message, quote, usage};
use crate::dataset::{CellTexts, Dataset};
use crate::metrics::quantile;
use crate::table::spellings::{Spellings, order};
use crate::table::{Kind, Parsed, Table};

/// A column of numbers with more values than this is cut at its quartiles.
const MOST_NUMBERS: usize = 10;
/// More groups than this are patients or dates, and a report must not list those.
const MOST_GROUPS: usize = 200;
const FEW_ROWS: u64 = 10;
const MISSING: &str = "(missing)";
const RARE: &str = "(rare values)";

/// How the first model did on the rows with one value of a column.
#[derive(Clone, Debug, Serialize)]
pub struct Subgroup {
    /// The column's name.
    pub column: String,
    /// The value, a band such as `over 48 to 56`, `(missing)` or `(rare values)`.
    pub value: String,
    /// The measures. The folds of each pass over the cohort are taken together.
    #[serde(flatten)]
    pub result: ModelResult,
}

impl Subgroup {
    /// Whether it is no mixture of blanks or of rare values.
    pub(super) fn has_one_value(&self) -> bool {
        ![MISSING, RARE].contains(&&*self.value)
    }
}

/// The rows divided by one column.
pub(crate) struct Grouping {
    column: String,
    names: Vec<String>,
    of_row: Vec<usize>,
}

/// The table, and the positions of the columns in these lists, each once.
pub(super) fn named_columns<'a>(
    data: &'a Dataset,
    names: &[String],
) -> Result<Vec<(&'a Table, usize)>> {
    let mut found: Vec<(&Table, usize)> = Vec::new();
    for names in names {
        let table = data.table().ok_or_else(|| {
            usage!("a matrix has no column {}", quote(names)).in_file(data.name())
        })?;
        for at in table.find_all(names)? {
            let column = table.columns()[at].name();
            if data.roles().label.is_some()
                && data.labels().is_some_and(|labels| labels.name() == column)
                || data.times().is_some_and(|times| times.name == column)
            {
                return Err(usage!(
                    "{} is the outcome, so it cannot be given to [by] or [compare]",
                    quote(column)
                ));
            }
            found.extend(found.iter().all(|known| known.1 != at).then_some((table, at)));
        }
    }
    Ok(found)
}

impl Grouping {
    pub(crate) fn all(data: &Dataset, names: &[String]) -> Result<Vec<Self>> {
        let columns = named_columns(data, names)?.into_iter();
        columns.map(|(table, at)| Self::new(data, table, at)).collect()
    }

    /// The sites, if a column names them.
    pub(super) fn of_sites(data: &Dataset) -> Result<Option<Self>> {
        let sites = data.table().zip(data.site_column());
        sites.map(|(table, at)| Self::new(data, table, at)).transpose()
    }

    pub(super) fn column(&self) -> &str {
        &self.column
    }

    /// Those of these rows in each group that has a value and enough patients.
    pub(super) fn members(&self, data: &Dataset, rows: &[u32]) -> Vec<Vec<u32>> {
        let mut members = vec![Vec::new(); self.names.len()];
        rows.iter().for_each(|&row| members[self.of_row[row as usize]].push(row));
        members.pop();
        members.retain(|rows| Support::suffices(data.patients_of(rows)));
        members
    }

    fn new(data: &Dataset, table: &Table, at: usize) -> Result<Self> {
        let (rows, column) = (data.all_rows(), table.columns()[at].name().to_owned());
        let profile = data.whole_profile(at);
        let is_numeric = profile.kind == Kind::Number
            || !profile.kind.is_feature() && !table.parse_column(at).contains(&Parsed::Text);
        let is_site = data.site_column() == Some(at);
        let (mut names, of_row) = match is_numeric && !is_site && profile.distinct > MOST_NUMBERS {
            true => bands(
                table.numbers(at, &profile.notation, profile.notation.parts()[0], &rows).collect(),
            ),
            false => levels(&CellTexts::of_column(table, at), table.columns()[at].is_exact()),
        };
        if names.len() > MOST_GROUPS || names.len() > MOST_NUMBERS.max(rows.len() / 2) {
            let error = input!(
                "its {} different values are too many to measure one by one; the most is {}, with two rows for each",
                names.len(),
                MOST_GROUPS
            );
            return Err(error.in_file(data.name()).at_column(quote(&column)));
        }
        let of_row = of_row.into_iter().map(|group| group.unwrap_or(names.len())).collect();
        names.push(MISSING.to_owned());
        Ok(Self { column, names, of_row })
    }

    /// The groups that have enough tested patients.
    pub(crate) fn measure(
        &self,
        tested: &Tested<'_>,
        model: &str,
        folds: &[FoldPredictions],
    ) -> Result<Vec<Subgroup>> {
        let (mut subgroups, mut supports) =
            (Vec::new(), vec![Support::default(); self.names.len()]);
        let rows = Vec::from_iter(folds.iter().flat_map(|fold| &fold.rows).copied());
        rows.iter()
            .zip(tested.data.patients_of(&rows))
            .for_each(|(&row, patient)| supports[self.of_row[row as usize]].add(patient));
        // A report names no group of a few patients, and gives no figure for one.
        let shown = |row: u32| {
            Some(self.of_row[row as usize])
                .filter(|&group| supports[group].count() == LEAST_PATIENTS)
        };
        let names = self.names.iter().enumerate().map(|(group, name)| (Some(group), &**name));
        for (group, value) in names.chain([(None, RARE)]) {
            let own = FoldPredictions::pooled(folds, |row| shown(row) == group);
            if own
                .first()
                .is_some_and(|pass| Support::suffices(tested.data.patients_of(&pass.rows)))
                && tested.can_measure(&own)
            {
                let result = tested.measure(model, own)?;
                subgroups.push(Subgroup {
                    column: self.column.clone(),
                    value: value.to_owned(),
                    result,
                });
            }
        }
        Ok(subgroups)
    }
}

pub(crate) fn warning_of_small(subgroups: &[Subgroup]) -> Option<Message> {
    let is_small = |own: &&Subgroup| {
        own.result.confusion.counts().iter().any(|row| row.iter().sum::<u64>() < FEW_ROWS)
    };
    let small: Vec<String> = subgroups
        .iter()
        .filter(is_small)
        .map(|own| quote(&format!("{} = {}", own.column, own.value)))
        .collect();
    (!small.is_empty()).then(|| {
        message!(
            "{} subgroup(s) have fewer than {} rows of some class, too few to tell how the model does there: {}{}",
            small.len(),
            FEW_ROWS,
            small[..small.len().min(6)].join(", "),
            if small.len() > 6 { ", ..." } else { "" }
        )
    })
}

/// The groups' names, and each row's group if it has one.
type Groups = (Vec<String>, Vec<Option<usize>>);

fn bands(numbers: Vec<Option<f64>>) -> Groups {
    let mut sorted: Vec<f64> = numbers.iter().flatten().copied().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    // Each cut is a value that occurs, so that it prints as the file has it.
    let cut = |share: f64| {
        sorted[..sorted.partition_point(|&x| x <= quantile(&sorted, share))].last().copied()
    };
    let shares = [0.25, 0.5, 0.75].into_iter().filter(|_| !sorted.is_empty());
    let mut cuts: Vec<f64> = shares.filter_map(cut).collect();
    cuts.dedup();
    let name = |band: usize| match (band.checked_sub(1).map(|below| cuts[below]), cuts.get(band)) {
        (Some(low), Some(high)) => format!("over {low} to {high}"),
        (Some(low), None) => format!("over {low}"),
        (None, high) => format!("up to {}", high.unwrap_or(&0.0)),
    };
    let band =
        |number: &Option<f64>| number.map(|number| cuts.partition_point(|&cut| cut < number));
    ((0..=cuts.len()).map(name).collect(), numbers.iter().map(band).collect())
}

fn levels(cells: &CellTexts, is_exact: bool) -> Groups {
    let texts = Vec::from_iter(cells.counts());
    let spellings = Spellings::of(&texts, is_exact);
    let own: Vec<&str> =
        (0..texts.len()).filter(|&at| spellings.name(at) == at).map(|at| texts[at].0).collect();
    let mut names: Vec<&str> = order(&own).into_iter().map(|at| own[at]).collect();
    if names.iter().all(|name| name.parse::<f64>().is_ok()) {
        names.sort_by(|a, b| a.parse().unwrap_or(0.0_f64).total_cmp(&b.parse().unwrap_or(0.0)));
    }
    let places: BTreeMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let group = |cell: &str| {
        let at = texts.binary_search_by_key(&cell, |text| text.0).ok()?;
        places.get(texts[spellings.name(at)].0).copied()
    };
    (names.iter().map(|&name| name.to_owned()).collect(), cells.map(group))
}
