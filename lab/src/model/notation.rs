//! Cells that a new file writes otherwise than the training file did: with another decimal mark, as
//! percentages or as lengths of time. Each is restated in the model's way, or refused.

use nrbm_core::encode::{Column, ColumnKind, Suggestion, Value};

use super::Source;
use crate::base::{Result, input, quote};
use crate::table::{self, Basis, Cell, Declared, Restated, Table, is_doubtful, seconds};

/// A sheet stores 250% as 2.5. Bare numbers past this are taken to be percentages themselves.
const MOST_STORED_SHARE: f32 = 10.0;
/// So many different numbers, all of them fractions, are not small percentages by chance.
const ENOUGH_NUMBERS: usize = 5;

type Levels = Vec<Option<Restated>>;

/// A table's column as a model's column should be given it, unless that is as it stands.
pub(super) fn restated(
    table: &Table,
    index: usize,
    column: &Column<'_>,
    source: &Source,
) -> Result<Option<table::Column>> {
    let own = &table.columns()[index];
    let levels = match own.declared() {
        _ if column.kind() == ColumnKind::Words => return Ok(None),
        Some(&Declared::Duration { former_nanoseconds }) => {
            durations(own, column, source, former_nanoseconds as f64)
        }
        _ if column.meaning().unit() == "%" => check_percentages(table, own, column).map(|()| None),
        _ => percentages(table, own, column, source),
    };
    let levels = match levels.map_err(|error| error.at_column(quote(own.name())))? {
        None if own.decimal().1 != Basis::Sure && column.kind() != ColumnKind::Category => {
            Some(marks(table, index, column, source)?)
        }
        levels => levels,
    };
    let is_needed = |levels: &Levels| {
        levels.iter().any(Option::is_some) || matches!(own.decimal().1, Basis::Hinted | Basis::Open)
    };
    Ok(levels.filter(is_needed).map(|levels| own.restated(&levels)))
}

/// Settles each cell such as `1,234` by itself, so that its answer does not depend on other rows.
fn marks(table: &Table, index: usize, column: &Column<'_>, source: &Source) -> Result<Levels> {
    let own = &table.columns()[index];
    let (mark, basis) = own.decimal();
    let (mark, stored) = (mark.character(), column.decimal_mark());
    // Where no mark was stored, the file's guess stands unless the training range rules it out.
    let expected = if source.has_notation || stored == ',' { stored } else { mark };
    let suggestion = match basis {
        Basis::Shown => Suggestion::Shown(mark),
        // In a pipe, no other row can show that a comma parts thousands.
        Basis::Usual if table.is_piped && mark == '.' => Suggestion::None,
        Basis::Usual | Basis::Hinted => Suggestion::Usual(mark),
        Basis::Sure | Basis::Open => Suggestion::None,
    };
    let settle = |(code, cell): (u32, Cell<'_>)| {
        let text = cell.text();
        let is_usual =
            suggestion != Suggestion::None || basis == Basis::Usual && !text.contains(',');
        if expected == mark && is_usual || !is_doubtful(text) {
            return Ok(None);
        }
        let found = column
            .mark_for(text, expected, suggestion)
            .ok_or_else(|| table.unsettled(index, code))?;
        let swapped = |sign| match sign {
            '.' => ',',
            ',' => '.',
            other => other,
        };
        Ok((found != mark).then(|| Restated::Text(text.chars().map(swapped).collect())))
    };
    (0..).zip(own.cells()).map(settle).collect()
}

/// A model with no unit for a duration learned bare numbers. If it is of an earlier release, they
/// may be the ones that this source then gave, each of so many `nanoseconds`.
fn durations(
    own: &table::Column,
    column: &Column<'_>,
    source: &Source,
    nanoseconds: f64,
) -> Result<Option<Levels>> {
    let Some([low, high]) = column.range().filter(|_| column.meaning().unit().is_empty()) else {
        return Ok(None);
    };
    let former = Vec::from_iter(own.levels().map(|text| Some(seconds(text)? * 1e9 / nanoseconds)));
    let Some(largest) = former.iter().flatten().map(|number| number.abs()).reduce(f64::max) else {
        return Ok(None);
    };
    let ratio = largest / f64::from(high.max(-low));
    if !source.has_notation && (largest == 0.0 || (1e-5..100.0).contains(&ratio)) {
        return Ok(Some(former.into_iter().map(|number| number.map(Restated::Number)).collect()));
    }
    let is_table = column.stand_in().is_some();
    let example = own.levels().find_map(|text| own.measure(text));
    match example.map(|measure| column.value_of(&measure)) {
        // The column's name may give the unit.
        Some(Value::Number(_)) if is_table => Ok(None),
        _ => Err(input!(
            "it holds lengths of time, but the model was trained on bare numbers; convert it to numbers in the unit of the training data"
        )),
    }
}

/// A model with no unit learned `55%` as 55, or as the 0.55 that a sheet stores.
fn percentages(
    table: &Table,
    own: &table::Column,
    column: &Column<'_>,
    source: &Source,
) -> Result<Option<Levels>> {
    let percent = |text: &str| {
        let measure = text.ends_with('%').then(|| own.measure(text))??;
        measure.second.is_none().then_some(measure.value)
    };
    let is_sheet = table.shows_percentages == Some(true);
    let high = column.range().map_or(f32::INFINITY, |[_, high]| high);
    let may_be_shares = high <= if is_sheet { MOST_STORED_SHARE } else { Column::MOST_SHARE };
    if !(may_be_shares || is_sheet && column.has_numeric_levels())
        || !column.meaning().unit().is_empty()
        || own.cells().all(|cell| percent(cell.text()).is_none())
    {
        return Ok(None);
    }
    let is_past = |number: f64| number as f32 > 2.0 * high;
    let shows_shares = own.cells().filter_map(|cell| percent(cell.text())).any(is_past);
    let share = |cell: Cell<'_>| {
        let Some(number) = percent(cell.text()) else { return Ok(None) };
        let is_share = match column.kind() {
            ColumnKind::Category => column.find_level(&(number / 100.0).to_string()).is_some(),
            _ if is_sheet => column.could_be(number / 100.0) || !column.could_be(number),
            _ if is_past(number) || shows_shares && !table.is_piped => true,
            _ if source.has_notation && number != 0.0 && column.could_be(number / 100.0) => {
                return Err(input!(
                    "{} could be {} or {} to a model that was trained on bare numbers; write it as the training data did",
                    quote(cell.text()),
                    number,
                    number / 100.0
                ));
            }
            _ => false,
        };
        // A sheet's fraction is the one that it stores, and text is divided as it is from C.
        let share = if is_sheet { number / 100.0 } else { f64::from(number as f32 / 100.0) };
        Ok(is_share.then_some(Restated::Number(share)))
    };
    own.cells().map(share).collect::<Result<_>>().map(Some)
}

/// Refuses percentages that have lost their sign and become fractions, as they do in an old
/// workbook, or in a frame that was read from a sheet.
fn check_percentages(table: &Table, own: &table::Column, column: &Column<'_>) -> Result<()> {
    let bare = |cell: Cell<'_>| match cell {
        Cell::Number(number) => Some(number as f32),
        Cell::Text(text) => own
            .measure(text)
            .map(|read| if read.unit.is_empty() { read.value as f32 } else { f32::INFINITY }),
    };
    let ([low, _], usual) =
        (column.range().unwrap_or_default(), column.stand_in().unwrap_or_default());
    let numbers = || own.cells().filter_map(bare).filter(|&number| number != 0.0);
    let is_small = |number: f32| number.abs() <= Column::MOST_SHARE;
    let is_clear = || {
        table.shows_percentages == Some(false)
            || numbers().count() >= ENOUGH_NUMBERS
            || numbers().all(|number| 2.0 * number < low)
    };
    let is_fraction = |number: f32| is_small(number) && number.fract() != 0.0;
    let are_fractions = match table.is_piped {
        true => numbers().any(|number| is_fraction(number) && 2.0 * number < low),
        false => numbers().all(is_small) && numbers().any(is_fraction) && is_clear(),
    };
    if usual > 2.0 * Column::MOST_SHARE && are_fractions {
        return Err(input!(
            "it holds fractions, but the model takes percentages; multiply them by 100, or write each with its %"
        ));
    }
    Ok(())
}
