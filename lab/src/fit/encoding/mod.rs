//! Fitting an encoder to training rows, and running rows through it.
//!
//! Only `nrbm_core::encode` turns a value into inputs. This module decides the cut points and
//! levels, and hands it the cells.

mod curves;
mod cuts;
mod fitted;
mod preference;
mod ranges;
mod scale;

mod label_cuts;
mod levels;

mod matrix;
mod plan;
mod table;

pub(crate) use fitted::Fitted;
pub(super) use label_cuts::LABEL_KNOTS;
pub(super) use levels::{MOST_LEVELS, usual_rows};
pub(crate) use preference::Preference;
pub(super) use table::{DEFAULT_BINS, DEFAULT_WORDS, usual_ramps};

use nrbm_core::encode::Scaling;
use scale::Survey;

use crate::base::{Result, message};
use crate::dataset::{Dataset, Input};
use crate::fit::{Encoding, Numbers};
use crate::table::{Kind, Meaning, Table};
use preference::WIDE;

/// Labelled matrices up to this wide are encoded column by column, as a table would be.
const NARROW: usize = 256;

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
                matrix::fit(
                    &values,
                    rows,
                    (encoding, preference),
                    Some((table, &columns)),
                    file.as_deref(),
                )
            }
            None => table::fit(data, table, rows, encoding, preference),
        },
        Input::Matrix(values) => {
            let file = data.file_extents();
            let are_measurements = || {
                !values.is_sparse()
                    && (values.columns <= NARROW
                        || preference.numbers == Numbers::Ranks
                        || preference.numbers == Numbers::Scaled && matrix::is_skewed(values, rows))
                    && values.image.is_none()
                    && Survey::new(values, rows, file).scaling(&[]) == Scaling::Range
            };
            // As columns of a table, blanks are something that any learner can take.
            let has_blanks = || !preference.fills_blanks && values.has_blanks();
            if encoding.scaling.is_none()
                && (encoding.numbers.is_some()
                    || has_blanks()
                    || preference.by_column && are_measurements())
            {
                table::fit_matrix(
                    values,
                    (rows, &data.patients_of(rows)),
                    encoding,
                    preference,
                    file,
                )
            } else {
                matrix::fit(values, rows, (encoding, preference), None, file)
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
    let is = |column: usize, kind| table.columns()[column].meaning.kind == Some(kind);
    let all = 0..table.columns().len();
    // A matrix's encoder has no room for what a column means.
    let says_more = |meaning: &Meaning| {
        meaning.is_measured() || !meaning.missing.is_empty() || !meaning.aliases.is_empty()
    };
    let coded = all.clone().any(|column| {
        is(column, Kind::Category)
            || is(column, Kind::Codes)
            || says_more(&table.columns()[column].meaning)
    });
    if data.roles().table || coded || data.text_column().is_some() || encoding.numbers.is_some() {
        return Ok(None);
    }
    let ignored = data.ignored()?;
    let mut columns: Vec<usize> =
        all.filter(|column| !data.is_reserved(*column) && !ignored.contains(column)).collect();
    let asked = encoding.scaling.is_some();
    if columns.is_empty() || (preference.by_column && !asked && columns.len() < WIDE) {
        return Ok(None);
    }
    // Without a header, only a first column of words can name the rows.
    if table.has_header() || table.survey(&columns[..1]).text {
        let profiles = data.profile(rows)?;
        columns.retain(|&column| {
            !data.is_screened_out(column)
                && (!table.has_header() && column > 0
                    || !matches!(profiles[column].kind, Kind::Id | Kind::Date))
        });
        // Among hundreds of pixels or counts, some 99 stands apart by luck.
        let has_codes =
            |column: usize| columns.len() < WIDE && !profiles[column].notation.missing.is_empty();
        if !asked
            && (columns.is_empty()
                || columns.iter().any(|&column| {
                    has_codes(column)
                        || matches!(profiles[column].kind, Kind::Category | Kind::Codes)
                            && !table.is_boolean(column)
                }))
        {
            return Ok(None);
        }
    }
    let survey = table.survey(&columns);
    if !asked
        && (survey.text
            || survey.holes && !preference.fills_blanks
            || survey.non_finite && preference.by_column)
    {
        return Ok(None);
    }
    let values = table.to_matrix(&columns).map_err(|error| {
        error.with_remedy(message!("[table] reads the file as a table with missing values"))
    })?;
    let file = data.file_extents_of(&columns);
    let is_signal = || {
        Survey::new(&values, rows, file.as_deref()).scaling(&[]) == Scaling::Pixels
            && values.columns > NARROW
    };
    Ok((asked || !preference.by_column || is_signal()).then_some(columns))
}
