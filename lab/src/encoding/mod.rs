//! Fitting an encoder to training rows, and running rows through it.
//!
//! Only `nrbm_core::encode` turns a value into inputs. This module decides the cut points and
//! levels, and hands it the cells.

mod binding;
mod cuts;
mod inputs;
mod label_cuts;
mod levels;
mod matching;
mod matrix;
mod table;

pub(crate) use binding::Binding;
pub(crate) use inputs::{Inputs, capacity, means, means_of_sums};
pub(crate) use matching::Source;
use nrbm_core::encode::{Encoder, Scaling};

use crate::read::Input;
use crate::table::{Kind, Table, Why, profile};
use crate::text::StopWords;
use crate::{Dataset, Error, Result};

/// Numeric tables at least this wide may be pixels or other signals, and not measurements.
const WIDE: usize = 64;
/// Labelled matrices up to this wide are encoded column by column, as a table would be.
const NARROW: usize = 256;

/// How a table's numbers become inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Numbers {
    /// Inputs that rise from 0 to 1 one after another, between quantiles.
    Ramps,
    /// One input for each interval between quantiles.
    Bins,
    /// One input, from the lowest value to the highest.
    Scaled,
}

/// How raw values become inputs. Whatever is `None` is chosen from the training rows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Encoding {
    /// How a table's numbers are encoded.
    pub numbers: Option<Numbers>,
    /// The number of ramps or bins for each number.
    pub knots: Option<usize>,
    /// Categories with fewer rows than this share one input.
    pub min_count: Option<usize>,
    /// The leading characters of a code that also get an input, such as 3 for ICD categories.
    pub code_prefix: Option<usize>,
    /// How a matrix is scaled.
    pub scaling: Option<Scaling>,
    /// The most frequent words of a text, or columns of a sparse matrix, to keep.
    pub words: Option<usize>,
    /// Words to leave out of a text, in place of the English list.
    pub stop_words: Option<StopWords>,
}

impl Encoding {
    pub(crate) fn check(&self) -> Result<()> {
        let limits = [
            ("knots", self.knots, 1024),
            ("min-count", self.min_count, usize::MAX),
            ("code-prefix", self.code_prefix, 64),
            ("words", self.words, 1 << 24),
        ];
        match limits
            .into_iter()
            .find(|&(_, value, most)| value.is_some_and(|value| !(1..=most).contains(&value)))
        {
            Some((name, Some(0), _)) => Err(Error::usage(format!("{name} must be at least 1"))),
            Some((name, _, most)) => Err(Error::usage(format!("{name} must be at most {most}"))),
            None => Ok(()),
        }
    }
}

/// What a learner would like, where the user has not said.
#[derive(Clone, Copy)]
pub(crate) struct Preference<'a> {
    pub(crate) numbers: Numbers,
    pub(crate) knots: Option<usize>,
    /// The class of each training row, if the inputs go straight to a classifier.
    pub(crate) labels: Option<&'a [u32]>,
    /// Whether the columns of a table of numbers mean something one by one.
    pub(crate) by_column: bool,
}

self_cell::self_cell! {
    /// An encoder with its storage.
    pub(crate) struct Fitted {
        owner: self_cell::MutBorrow<Vec<u32>>,
        #[covariant]
        dependent: Encoder,
    }
}

impl Fitted {
    fn pack(
        length: usize,
        pack: impl for<'a> FnOnce(&'a mut [u32]) -> nrbm_core::Result<Encoder<'a>>,
    ) -> Result<Self> {
        Ok(Self::try_new(self_cell::MutBorrow::new(vec![0; length]), |storage| {
            pack(storage.borrow_mut())
        })?)
    }

    pub(crate) fn encoder(&self) -> &Encoder<'_> {
        self.borrow_dependent()
    }

    /// Encodes rows of the data that it was fitted to.
    pub(crate) fn encode<'a>(&self, data: &'a Dataset, rows: &[u32]) -> Result<Inputs<'a>> {
        Binding::new(self.encoder(), &Source::of(data), data)?.encode(rows)
    }
}

/// Fits an encoder to these rows and no others.
pub(crate) fn fit(
    data: &Dataset,
    rows: &[u32],
    encoding: &Encoding,
    preference: Preference<'_>,
) -> Result<Fitted> {
    let fitted = match data.input() {
        Input::Table(table) => match matrix_columns(data, table, rows, encoding, preference)? {
            Some(columns) => {
                let (values, file) = (table.to_matrix(&columns)?, data.file_extents_of(&columns));
                matrix::fit(&values, rows, encoding, Some((table, &columns)), file.as_deref())
            }
            None => table::fit(data, table, rows, encoding, preference),
        },
        Input::Matrix(values) => {
            let file = data.file_extents();
            let measurements = !values.is_sparse()
                && values.columns <= NARROW
                && values.image.is_none()
                && matrix::usual_scaling(values, rows, file) == Scaling::Range;
            if encoding.scaling.is_none()
                && (encoding.numbers.is_some() || preference.by_column && measurements)
            {
                table::fit_matrix(values, rows, encoding, preference, file)
            } else {
                matrix::fit(values, rows, encoding, None, file)
            }
        }
    };
    fitted.map_err(|error| error.in_file(data.name()))
}

/// The feature columns of a table, if it should be read as a matrix.
fn matrix_columns(
    data: &Dataset,
    table: &Table,
    rows: &[u32],
    encoding: &Encoding,
    preference: Preference<'_>,
) -> Result<Option<Vec<usize>>> {
    let (roles, overrides) = (data.roles(), &data.roles().overrides);
    let coded = !overrides.categorical.is_empty() || !overrides.codes.is_empty();
    if roles.table || coded || data.text_column().is_some() || encoding.numbers.is_some() {
        return Ok(None);
    }
    let ignored =
        overrides.ignore.iter().map(|name| table.find(name)).collect::<Result<Vec<_>>>()?;
    let mut columns: Vec<usize> = (0..table.columns().len())
        .filter(|column| !data.is_reserved(*column) && !ignored.contains(column))
        .collect();
    let asked = encoding.scaling.is_some();
    if columns.is_empty() || (preference.by_column && !asked && columns.len() < WIDE) {
        return Ok(None);
    }
    let survey = table.survey(&columns);
    if !asked
        && (survey.text
            || (survey.holes || survey.non_finite)
                && (preference.by_column || table.has_header() && !survey.non_finite))
    {
        return Ok(None);
    }
    if table.has_header() {
        let profiles = profile(table, rows, overrides)?;
        columns.retain(|&column| profiles[column].kind != Kind::Ignored(Why::Id));
        if !asked
            && (columns.is_empty()
                || columns.iter().any(|&column| {
                    matches!(profiles[column].kind, Kind::Category { .. } | Kind::Codes { .. })
                }))
        {
            return Ok(None);
        }
    }
    let values = table.to_matrix(&columns).map_err(|error| {
        error.with_remedy("--table reads the file as a table with missing values")
    })?;
    let file = data.file_extents_of(&columns);
    let is_signal = || {
        matrix::usual_scaling(&values, rows, file.as_deref()) == Scaling::Pixels
            && values.columns > NARROW
    };
    Ok((asked || !preference.by_column || is_signal()).then_some(columns))
}
