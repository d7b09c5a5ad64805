//! Reading CSV and other delimited text: first finding the separator, then reading the rows.

use super::blocks::Blocks;
use super::layout::{self, SAMPLE_ROWS};
use super::lines::Lines;
use super::record::{NO_SEPARATOR, Record, split};
use crate::base::limits;

use super::rows::Rows;
use super::{ReadOptions, Separator, transposed, two_threads};
use crate::base::{Result, usage};
use crate::table::{GIVEN, Guess, Table, is_number};

/// The sample for guessing ends after this much text, but has at least 8 rows.
const SAMPLE_BYTES: usize = 1 << 20;
const COMMA: Separator = Separator::Byte(b',');
pub(super) const SEMICOLON: Separator = Separator::Byte(b';');

pub(super) fn read(
    name: &str,
    lines: &mut Lines,
    options: &ReadOptions,
    blocks: &mut Blocks,
) -> Result<Table> {
    let (separator, reason) = separator(lines, options)?;
    let (semicolons, mut record) = (separator == SEMICOLON, Record::default());
    let mut table = if options.transpose {
        let mut records = Vec::new();
        while next_record(lines, separator, &mut record)? {
            records.push(record.clone());
        }
        transposed::table(name, &records, semicolons, options)?
    } else {
        let layout = layout::find(&sample(lines, separator)?, options)?;
        lines.skip((layout.first_line - lines.number(0)) as usize)?;
        let mut rows = Rows::new(name, layout, options)?;
        rows.builder.table.decimal.semicolons = semicolons;
        if options.threads > 1 && blocks.is_whole() {
            let next = |record: &mut Record| next_record(lines, separator, record);
            two_threads::for_each_record(next, |record| rows.push(record, &mut Blocks::whole()))?;
        } else {
            while next_record(lines, separator, &mut record)? {
                rows.push(&record, blocks)?;
            }
        }
        rows.finish(blocks)?
    };
    let shown = if separator == NO_SEPARATOR { "none".to_owned() } else { separator.to_string() };
    table.dialect.insert(0, Guess::new("separator", shown, reason));
    Ok(table)
}

/// The separator, and the reason for it.
pub(super) fn separator(lines: &mut Lines, options: &ReadOptions) -> Result<(Separator, String)> {
    let declared = take_separator_line(lines)?;
    while lines.peek(0)?.is_some_and(|line| line.trim().is_empty()) {
        lines.skip(1)?;
    }
    Ok(match (options.separator, declared) {
        (Some(Separator::Byte(byte)), _) if !byte.is_ascii() => {
            return Err(usage!("[separator] must be an ASCII character"));
        }
        (Some(Separator::Byte(b' ')), _) => (Separator::Spaces, GIVEN.to_owned()),
        (Some(asked), _) => (asked, GIVEN.to_owned()),
        (None, Some(declared)) => (declared, "the file's sep= line names it".to_owned()),
        (None, None) => guess_separator(lines, options)?,
    })
}

/// Reads the next record, and returns false at the end of the file.
fn next_record(lines: &mut Lines, separator: Separator, record: &mut Record) -> Result<bool> {
    let count = split(lines, 0, separator, record)?;
    record.pad();
    lines.skip(count).map(|()| count > 0)
}

/// Consumes a first line such as `sep=;`, with which Excel names the separator.
fn take_separator_line(lines: &mut Lines) -> Result<Option<Separator>> {
    let line = lines.peek(0)?.unwrap_or_default().trim_matches('"');
    let named =
        line.get(..4).filter(|start| start.eq_ignore_ascii_case("sep=")).and(line.get(4..5));
    let separator = named.and_then(|text| text.parse().ok());
    lines.skip(usize::from(separator.is_some()))?;
    Ok(separator)
}

/// The first records, which stay unread. A faulty one is left for the real pass to report.
pub(super) fn sample(lines: &mut Lines, separator: Separator) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    let (mut offset, mut bytes, mut rows) = (0, 0, 0);
    while rows < SAMPLE_ROWS && records.len() < 500 * SAMPLE_ROWS && lines.peek(offset)?.is_some() {
        let mut record = Record::default();
        match split(lines, offset, separator, &mut record) {
            Ok(count) => offset += count,
            Err(error) if lines.has_failed() => return Err(error),
            Err(_) => {
                record.push("\"");
                offset += 1;
            }
        }
        bytes += record.bytes() + size_of::<usize>() * record.len();
        rows += usize::from(record.has_content());
        records.push(record);
        if bytes > SAMPLE_BYTES && rows >= 8 || bytes > 64 * SAMPLE_BYTES {
            break;
        }
    }
    // Under a header, full lines that all start with `#` are rows with such ids.
    if let Some(at) = records.iter().position(Record::has_content).filter(|_| rows == 1) {
        let width = records[at].len();
        for record in
            records[at + 1..].iter_mut().filter(|record| record.len() == width && width > 1)
        {
            if let Some(row) = record.with_hash() {
                *record = row;
            }
        }
        records.truncate(at + SAMPLE_ROWS);
    }
    Ok(records)
}

/// The separator under which the most rows have the same number of cells.
fn guess_separator(lines: &mut Lines, options: &ReadOptions) -> Result<(Separator, String)> {
    // Splitting such a line in each way would take seconds before it was refused.
    let first = lines
        .peek(0)?
        .filter(|line| line.len() > limits::COLUMNS && !line.contains('"'))
        .unwrap_or_default();
    b"\t;|,"
        .iter()
        .try_for_each(|&byte| {
            limits::check_columns(1 + memchr::memchr_iter(byte, first.as_bytes()).count())
        })
        .map_err(|error| error.at_line(lines.number(0)))?;
    let mut best: Option<(f64, Separator, String)> = None;
    // A tie goes to the earlier one, because a comma or a space is often just part of a cell.
    let tab = Separator::Byte(b'\t');
    for separator in [tab, SEMICOLON, Separator::Byte(b'|'), COMMA, Separator::Spaces] {
        if separator == Separator::Spaces && options.holds_labels {
            continue;
        }
        let records = sample(lines, separator)?;
        let rows: Vec<&Record> = records.iter().filter(|row| row.has_content()).collect();
        let split_rows: Vec<&Record> = rows.iter().copied().filter(|row| row.len() > 1).collect();
        let Some(width) = layout::usual_width(&split_rows) else { continue };
        let agreeing = rows.iter().filter(|row| row.fits(width)).count();
        let share = agreeing as f64 / rows.len() as f64;
        let under_titles = rows.iter().rev().take_while(|row| row.len() == width).count() >= 2
            && rows.iter().skip_while(|row| row.len() == 1).all(|row| row.len() == width);
        if split_rows.len() * 2 < rows.len() && !under_titles {
            continue;
        }
        let mut wins = best.as_ref().is_none_or(|(best, ..)| share > *best);
        if separator == Separator::Spaces {
            let number = |cell: &str| is_number(cell) && !cell.ends_with([',', ';']);
            let last = split_rows[split_rows.len() - 1];
            let ties_commas = best.as_ref().is_some_and(|best| best.0 == share && best.1 == COMMA);
            let consistent = rows.iter().skip(1).all(|row| row.len() == width);
            wins = last.cells().all(number) && (wins || ties_commas)
                || wins
                    && last.cells().any(number)
                    && (best.is_none() && share > 0.7 || consistent);
        }
        if separator == COMMA && is_one_column_of_numbers(&rows) {
            continue;
        }
        if wins {
            let count = rows.len();
            let reason =
                format!("it parts {agreeing} of the first {count} rows into {width} cells");
            best = Some((share, separator, reason));
        }
    }
    Ok(match best {
        Some((_, separator, reason)) => (separator, reason),
        None => (NO_SEPARATOR, "no separator parts the rows evenly".to_owned()),
    })
}

/// Whether the commas are decimal commas in a single column, as in the lines `weight`, `71,5`, `80`.
fn is_one_column_of_numbers(rows: &[&Record]) -> bool {
    let number = |row: &&Record| {
        row.len() == 1 || row.len() == 2 && is_number(&format!("{},{}", row.cell(0), row.cell(1)))
    };
    rows[0].len() == 1 && rows[1..].iter().all(number)
}
