//! What a classifier remembers of its training rows, so that new ones can be set beside them.

use nrbm_core::encode::narrow;
use nrbm_core::{Annex, ColumnSummary, Summary};

use super::Model;
use crate::base::{Result, Runtime, Support};
use crate::dataset::Dataset;
use crate::metrics::{deviation, mean};

const MOST_SLICES: usize = 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TrainingSummary {
    /// The training rows in each class.
    pub(crate) classes: Vec<u32>,
    /// The rows that the columns describe: all of them, or a large file's sample.
    pub(crate) rows: u32,
    /// One for each column of a table.
    pub(crate) columns: Vec<ColumnFacts>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ColumnFacts {
    /// The rows that have a value.
    pub(crate) values: u32,
    /// The mean and standard deviation of its numbers.
    pub(crate) moments: Option<[f32; 2]>,
    /// The mean of each equal slice of its rising numbers. A quantile would be one patient's value.
    pub(crate) slices: Vec<f32>,
}

impl TrainingSummary {
    /// Describes these rows, each of which belongs to one of the `patients`.
    pub(crate) fn new(
        model: &Model,
        data: &Dataset,
        (rows, patients): (&[u32], &[u32]),
        classes: &[usize],
        runtime: &Runtime,
    ) -> Result<Self> {
        if !Support::suffices(patients.iter().copied()) {
            return Ok(Self::default());
        }
        let encoder = model.pipeline().encoder();
        let binding =
            super::blanks::can_be_blank(encoder).then(|| model.bind(data, rows)).transpose()?;
        let each = binding.iter().cycle().zip(0..encoder.columns());
        let columns = runtime.map(each, |(binding, index), _| {
            let Some(seen) = binding.observe(index, rows)? else { return Ok(None) };
            let numbers = seen
                .by_row()
                .zip(patients)
                .filter_map(|(cell, &patient)| Some((cell.number?, patient)));
            let values = seen.by_row().filter(|cell| !cell.is_missing).count() as u32;
            Ok(Some(ColumnFacts { values, ..ColumnFacts::of_numbers(numbers.collect()) }))
        })?;
        let columns = columns.into_iter().map_while(|facts| facts).collect();
        let classes = classes.iter().map(|&rows| rows as u32).collect();
        Ok(Self { classes, rows: rows.len() as u32, columns })
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let mut words = vec![self.classes.len() as u32, self.columns.len() as u32, self.rows];
        words.extend(&self.classes);
        for column in &self.columns {
            words.extend([column.values, column.slices.len() as u32]);
            let numbers =
                column.moments.unwrap_or_default().into_iter().chain(column.slices.iter().copied());
            words.extend(numbers.map(f32::to_bits));
        }
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    fn of(stored: Summary<'_>) -> Self {
        let column = |ColumnSummary { values, moments, slices }: ColumnSummary<'_>| ColumnFacts {
            values,
            moments,
            slices: slices.to_vec(),
        };
        let columns = stored.columns().map(column).collect();
        Self { classes: stored.classes.to_vec(), rows: stored.rows, columns }
    }
}

impl ColumnFacts {
    fn of_numbers(mut numbers: Vec<(f32, u32)>) -> Self {
        // Ties keep the order of the rows, so that the slices are the same on every platform.
        numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let slices = |count: usize| {
            let (numbers, edge) = (&numbers, |at: usize| at * numbers.len() / count);
            let edges: Vec<usize> = (0..=count).map(edge).collect();
            (0..count).map(move |at| &numbers[edges[at]..edges[at + 1]])
        };
        let is_safe = |&count: &usize| {
            slices(count).all(|slice| Support::suffices(slice.iter().map(|x| x.1)))
        };
        let Some(count) = (1..=MOST_SLICES).rev().find(is_safe) else { return Self::default() };
        let centre = |slice: &[(f32, u32)]| mean(slice.iter().map(|x| f64::from(x.0))).map(narrow);
        let spread = deviation(&Vec::from_iter(numbers.iter().map(|x| f64::from(x.0))));
        let moments = centre(&numbers).zip(spread.map(narrow)).map(Into::into);
        Self { values: 0, moments, slices: slices(count).filter_map(centre).collect() }
    }
}

impl Model {
    /// The same model, with a summary of its training rows.
    pub(crate) fn with_summary(self, summary: &TrainingSummary) -> Result<Self> {
        Self::annexed(self.pipeline(), &[(Annex::Summary, &summary.bytes())])
    }

    pub(crate) fn summary(&self) -> Option<TrainingSummary> {
        self.file().summary().map(TrainingSummary::of)
    }
}

#[test]
fn no_slice_rests_on_fewer_than_five_patients() {
    let facts = |rows: u32, rows_each: u32| {
        ColumnFacts::of_numbers((0..rows).map(|row| (row as f32, row / rows_each)).collect())
    };
    assert_eq!(facts(4, 1), ColumnFacts::default());
    assert_eq!(facts(400, 100), ColumnFacts::default());
    assert_eq!(facts(14, 1).slices, [3.0, 10.0]);
    assert_eq!([facts(100, 1), facts(100, 10)].map(|facts| facts.slices.len()), [10, 2]);
    assert_eq!(facts(5, 1).moments, Some([2.0, 2.5_f32.sqrt()]));

    let columns = vec![facts(100, 1), facts(4, 1)];
    let summary = TrainingSummary { classes: vec![60, 40], rows: 100, columns };
    let words =
        Vec::from_iter(summary.bytes().as_chunks().0.iter().copied().map(u32::from_le_bytes));
    assert_eq!(Summary::read(&words).map(TrainingSummary::of), Some(summary));
    assert!((0..words.len()).all(|length| Summary::read(&words[..length]).is_none()));
}
