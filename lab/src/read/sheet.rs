//! Reading spreadsheets: xlsx, xlsb, xls and ods.

use std::io::Cursor;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Data, Dimensions, Reader, SheetType, SheetVisible, Sheets};

use super::blocks::Blocks;
use super::layout::{self, SAMPLE_ROWS};
use super::merged::{self, Filler};
use super::record::Record;
use super::rows::Rows;
use super::{ReadOptions, transposed};
use crate::base::{Error, Message, Result, input, limits, list, message, note, quote};
use crate::table::{Cell, DecimalMark, GIVEN, Guess, Table};

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

/// The cells of a sheet that hold something, in reading order.
#[derive(Default)]
struct Cells {
    places: Vec<(u32, u32)>,
    values: Record,
    errors: usize,
    merged: Vec<Dimensions>,
    /// The rows with a cell that is stored, but empty.
    rows_with_blanks: Vec<u32>,
    /// The positions in `places` of numbers that are shown as percentages, if the format tells.
    percentages: Option<Vec<usize>>,
}

/// Cells that lie past this many empty columns may be no part of the table.
const WIDEST_GAP: u32 = 32;
/// They are not, unless there is one for every so many of the table's rows.
const ROWS_PER_STRAY: usize = 10;

impl Cells {
    fn add(&mut self, place: (u32, u32), value: &Data) -> Result<()> {
        let (number, text) = match *value {
            Data::Float(number) => (Some(as_shown(number)), String::new()),
            Data::Int(number) => (Some(number as f64), String::new()),
            _ => (None, text(value)),
        };
        if number.is_none() && text.trim().is_empty() {
            let is_new = self.rows_with_blanks.last() < Some(&place.0);
            self.rows_with_blanks.extend(is_new.then_some(place.0));
            return Ok(());
        }
        if self.places.last().is_some_and(|&last| last >= place) {
            return Err(damaged("its cells are out of order"));
        }
        self.places.push(place);
        self.errors += usize::from(matches!(value, Data::Error(_)));
        self.values.push_typed(number.map_or(Cell::Text(&text), Cell::Number));
        // A small file can hold much text, since any number of cells may refer to one shared string.
        check_text(self.values.bytes() as u64)
    }

    /// Writes each percentage as it is shown, and so as a CSV file has it: 0.55 becomes `55%`.
    fn write_percentages(&mut self, mark: DecimalMark) {
        let Some(chosen) = self.percentages.as_ref().filter(|chosen| !chosen.is_empty()) else {
            return;
        };
        let (all, mut chosen) = (std::mem::take(&mut self.values), chosen.iter().peekable());
        for at in 0..all.len() {
            match (chosen.next_if_eq(&&at), all.typed(at)) {
                (Some(_), Cell::Number(share)) => {
                    let mut text = as_shown(100.0 * share).to_string();
                    // Three places could pass for thousands.
                    text.extend(
                        text.rfind('.').filter(|point| text.len() - point == 4).map(|_| '0'),
                    );
                    self.values.push(&(text.replace('.', &mark.character().to_string()) + "%"));
                }
                (_, cell) => self.values.push_typed(cell),
            }
        }
    }

    /// Notes what only a second pass over the sheet at this position shows.
    fn add_layout(&mut self, workbook: &mut Workbook, bytes: &[u8], sheet: usize) -> Result<()> {
        let found = merged::ranges(workbook, bytes, sheet).map_err(damaged)?;
        self.merged = found.merged;
        if let Some(ranges) = found.percentages {
            let mut chosen = Vec::new();
            for range in ranges {
                let from = self.places.partition_point(|&place| place < range.start);
                let rows = self.places[from..].iter().take_while(|&&place| place <= range.end);
                chosen.extend(
                    (from..)
                        .zip(rows)
                        .filter(|(_, place)| range.contains(place.0, place.1))
                        .map(|(at, _)| at),
                );
            }
            chosen.sort_unstable();
            chosen.dedup();
            self.percentages = Some(chosen);
        }
        Ok(())
    }

    /// Drops the few cells that lie far to one side of the table, and says so. Each row would
    /// otherwise be as wide as they make it. A model's `least_columns` always stay.
    fn drop_strays(&mut self, least_columns: usize) -> Option<Message> {
        let columns = || self.places.iter().map(|&(_, column)| column);
        if columns().max()? - columns().min()? <= WIDEST_GAP {
            return None;
        }
        let mut sorted = Vec::from_iter(columns());
        sorted.sort_unstable();
        let groups = Vec::from_iter(sorted.chunk_by(|a, b| b - a <= WIDEST_GAP));
        let largest = groups.iter().map(|group| group.len()).max()?;
        let few = (self.places.chunk_by(|a, b| a.0 == b.0).count() / ROWS_PER_STRAY).max(2);
        let mut kept = groups.iter().filter(|group| group.len() == largest || group.len() > few);
        let first = kept.next()?;
        let (left, right) = (first[0], *kept.next_back().unwrap_or(first).last()?);
        let span = left..=right.max(left.saturating_add(least_columns as u32));
        let &(row, column) = self.places.iter().find(|place| !span.contains(&place.1))?;
        let (places, all) = (std::mem::take(&mut self.places), std::mem::take(&mut self.values));
        for (at, &place) in places.iter().enumerate().filter(|(_, place)| span.contains(&place.1)) {
            self.places.push(place);
            self.values.push_typed(all.typed(at));
        }
        Some(note!(
            "left out {} stray cell(s) far from the table, the first in row {}, column {}",
            places.len() - self.places.len(),
            u64::from(row) + 1,
            u64::from(column) + 1
        ))
    }

    /// The lines between two rows that hold something: those whose cells are stored but empty, or
    /// else one empty line.
    fn gap(&self, lines: Range<u64>, width: usize) -> impl Iterator<Item = Record> {
        let at = |line| self.rows_with_blanks.partition_point(|&row| u64::from(row) + 1 < line);
        let blanks = &self.rows_with_blanks[at(lines.start)..at(lines.end)];
        let blank = move |&row: &u32| {
            let mut record = Record::at(u64::from(row) + 1);
            (0..width).for_each(|_| record.push(""));
            record
        };
        let empty = (blanks.is_empty() && !lines.is_empty()).then(|| Record::at(lines.end - 1));
        blanks.iter().map(blank).chain(empty)
    }

    /// Refuses merged ranges that would repeat more text than a sheet may hold.
    fn check_merged(&self, width: usize) -> Result<()> {
        let repeated = |range: &Dimensions| {
            let Ok(first) = self.places.binary_search(&range.start) else { return 0 };
            let side = |from: u32, to: u32| u64::from(to.saturating_sub(from)) + 1;
            let across = side(range.start.1, range.end.1).min(width as u64);
            let bytes = self.values.cell(first).len() as u64;
            (side(range.start.0, range.end.0) * across).saturating_mul(bytes)
        };
        check_text(self.merged.iter().map(repeated).fold(0, u64::saturating_add))
    }

    /// Prepares to fill the merged cells of a table that spans these columns from a line on.
    fn filler(&self, left: u32, width: usize, first_line: u64, last_heading: u64) -> Filler {
        let mut used = vec![false; width];
        let places = self.places.iter().filter(|(row, _)| u64::from(*row) + 1 >= first_line);
        places.for_each(|&(_, column)| used[(column - left) as usize] = true);
        Filler::new(&self.merged, left, used, last_heading)
    }
}

fn check_text(bytes: u64) -> Result<()> {
    if bytes > limits::IN_MEMORY_BYTES {
        return Err(input!("the sheet's text is past the limit of 2 GiB; save it as CSV"));
    }
    Ok(())
}

pub(super) fn read(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Table> {
    // calamine indexes past the end of some damaged files.
    let chosen = catch_unwind(AssertUnwindSafe(|| choose_sheet(bytes, options)));
    let (mut cells, sheet, note) =
        chosen.map_err(|_| damaged("its records are inconsistent"))??;
    cells.write_percentages(options.decimal.unwrap_or_default());
    let strays = cells.drop_strays(options.least_columns());
    if options.blank_rows != Some(true) {
        cells.rows_with_blanks.clear();
    }
    let cells = &cells;
    let columns = || cells.places.iter().map(|&(_, column)| column);
    let (Some(left), Some(right)) = (columns().min(), columns().max()) else {
        return Err(input!("the sheet is empty; choose another with [sheet]"));
    };
    let width = (right - left) as usize + 1;
    limits::check_columns(width)?;
    let rows = || cells.places.chunk_by(|a, b| a.0 == b.0);
    limits::check_implied(rows().count().max(cells.rows_with_blanks.len()) as u64 * width as u64)?;
    cells.check_merged(width)?;

    let records = || {
        let (mut values, mut next_line) = ((0..).map(|index| cells.values.typed(index)), None);
        let records = rows().flat_map(move |places| {
            let line = u64::from(places[0].0) + 1;
            let mut record = Record::at(line);
            for &(_, column) in places {
                (record.len()..(column - left) as usize).for_each(|_| record.push(""));
                record.push_typed(values.next().into());
            }
            (record.len()..width).for_each(|_| record.push(""));
            cells.gap(next_line.replace(line + 1).unwrap_or(line)..line, width).chain([record])
        });
        records.filter(|record| record.line > options.skip_rows.unwrap_or(0) as u64)
    };
    let mut table = if options.transpose {
        let mut filler = cells.filler(left, width, 0, 0);
        let records: Vec<Record> = records().map(|row| filler.fill(row)).collect();
        transposed::table(name, &records, false, options)?
    } else {
        // Titles and group headings are recognised by their empty cells, so the layout is found
        // before merged cells are filled in.
        let mut layout = layout::find(&records().take(SAMPLE_ROWS).collect::<Vec<_>>(), options)?;
        let (first_line, last_heading) = (layout.first_line, layout.last_heading());
        let mut filler = cells.filler(left, width, first_line, last_heading);
        let mut filled = records().map(|row| filler.fill(row)).peekable();
        while let Some(row) = filled.next_if(|row| row.line <= last_heading) {
            let names = layout.names.iter_mut().flatten().filter(|_| row.line == first_line);
            for (name, cell) in names.zip(row.cells()).filter(|(name, _)| name.is_empty()) {
                cell.clone_into(name);
            }
        }
        let (mut table, mut whole) = (Rows::new(name, layout, options)?, Blocks::whole());
        filled.try_for_each(|row| table.push(&row, &mut whole))?;
        table.finish(&mut whole)?
    };
    table.dialect.insert(0, sheet);
    table.shows_percentages = Some(cells.percentages.is_some());
    table.notes.extend(note.into_iter().chain(strays));
    let spans_rows = |range: &&Dimensions| {
        range.end.0 > range.start.0 && u64::from(range.start.0) + 1 >= table.line(0)
    };
    if let count @ 1.. = cells.merged.iter().filter(spans_rows).count() {
        table.notes.push(note!("{} merged cell(s) gave their value to each of their rows", count));
    }
    if cells.errors > 0 {
        table.notes.push(message!("{} cell(s) hold a formula's error, such as #N/A", cells.errors));
    }
    Ok(table)
}

fn choose_sheet(bytes: &[u8], options: &ReadOptions) -> Result<(Cells, Guess, Option<Message>)> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let names = list(sheets.iter().take(20).map(|sheet| sheet.name.as_str()), ", ");
    if let Some(wanted) = &options.sheet {
        let named =
            sheets.iter().position(|sheet| sheet.name.to_lowercase() == wanted.to_lowercase());
        let numbered =
            || wanted.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < sheets.len());
        let Some(at) = named.or_else(numbered) else {
            let wanted = quote(wanted);
            return Err(input!("there is no sheet {}; [sheet] takes {}", wanted, names));
        };
        let mut cells = load(&mut workbook, &sheets[at].name)?;
        cells.add_layout(&mut workbook, bytes, at)?;
        return Ok((cells, Guess::new("sheet", &sheets[at].name, GIVEN), None));
    }
    let (mut best, mut chosen, mut in_use) = (Cells::default(), None, 0);
    for (at, sheet) in sheets.iter().enumerate() {
        if sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible {
            let cells = load(&mut workbook, &sheet.name)?;
            in_use += usize::from(!cells.places.is_empty());
            if cells.places.len() > best.places.len() {
                (best, chosen) = (cells, Some(at));
            }
        }
    }
    if let Some(at) = chosen {
        best.add_layout(&mut workbook, bytes, at)?;
    }
    let name = chosen.map_or("", |at| &sheets[at].name);
    let note = (in_use > 1).then(|| {
        message!("read sheet {}, the largest of {}; pass [sheet] for another", quote(name), names)
    });
    let reason =
        if in_use > 1 { "it has the most cells" } else { "no other visible sheet has data" };
    Ok((best, Guess::new("sheet", name, reason), note))
}

fn load(workbook: &mut Workbook, name: &str) -> Result<Cells> {
    let mut cells = Cells::default();
    // Cells are streamed where calamine allows it, since its ranges also store every empty cell.
    match workbook {
        Sheets::Xlsx(book) => {
            let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
            let formats = reader.styles().iter().map(|style| style.number_format.as_ref());
            let are_percent = Vec::from_iter(
                formats.map(|format| format.is_some_and(|format| is_percent(&format.format_code))),
            );
            let mut percentages = Vec::new();
            while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
                let at = cells.places.len();
                cells.add(cell.get_position(), &cell.get_value().clone().into())?;
                let is_shown_so = are_percent.get(style) == Some(&true) && at < cells.places.len();
                percentages.extend(is_shown_so.then_some(at));
            }
            cells.percentages = Some(percentages);
        }
        Sheets::Xlsb(book) => {
            let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = reader.next_cell().map_err(damaged)? {
                cells.add(cell.get_position(), &cell.get_value().clone().into())?;
            }
        }
        book => {
            let range = book.worksheet_range(name).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                cells.add((top + row as u32, left + column as u32), value)?;
            }
        }
    }
    Ok(cells)
}

/// Whether a number format multiplies by 100. A sign in quotes, or after a backslash, is only text.
fn is_percent(format: &str) -> bool {
    let mut unquoted = format.split('"').step_by(2);
    unquoted
        .any(|part| part.match_indices('%').any(|(at, _)| !part[..at].ends_with(['\\', '_', '*'])))
}

/// Rounds to the 15 digits that a spreadsheet shows, so that 0.1 + 0.2 and 0.3 are the same value.
fn as_shown(number: f64) -> f64 {
    let places = 14 - libm::log10(number.abs()).floor().clamp(-8.0, 14.0) as i32;
    let scale = (0..places).fold(1.0, |scale, _| scale * 10.0);
    if number.abs() < 1e-8 || places == 0 { number } else { (number * scale).round() / scale }
}

fn text(value: &Data) -> String {
    match value {
        Data::Bool(true) => "TRUE".to_owned(),
        Data::Bool(false) => "FALSE".to_owned(),
        Data::DateTime(time) if time.is_duration() || (0.0..1.0).contains(&time.as_f64()) => {
            clock(time.as_f64() * 86_400.0)
        }
        Data::DurationIso(text) => text
            .parse::<jiff::SignedDuration>()
            .map_or_else(|_| text.clone(), |time| clock(time.as_secs_f64())),
        // Outside the years 1900 to 9999, a date format shows no date.
        Data::DateTime(time) if (1.0..2_958_466.0).contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let date = format!("{year:04}-{month:02}-{day:02}");
            match (hour, minute, second) {
                (0, 0, 0) => date,
                _ => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
            }
        }
        Data::String(text) => super::decode::composed(text),
        other => other.to_string(),
    }
}

fn clock(seconds: f64) -> String {
    let (sign, seconds) = (if seconds < 0.0 { "-" } else { "" }, seconds.abs().round() as u64);
    format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

fn damaged(why: impl std::fmt::Display) -> Error {
    input!(
        "it cannot be read as a spreadsheet ({}); remove any password, or save it again as xlsx \
         or CSV",
        why
    )
}
