//! Filling in merged cells. A sheet stores a merged range's value only in its first cell.

use std::collections::HashMap;
use std::io::{BufReader, Cursor};
use std::rc::Rc;

use calamine::{Dimensions, Sheets};
use quick_xml::events::{BytesStart, Event};

use super::record::Record;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// Ranges of a sheet's cells.
pub(super) struct Ranges {
    pub merged: Vec<Dimensions>,
    /// In an ods sheet, those that hold percentages.
    pub percentages: Option<Vec<Dimensions>>,
}

/// The ranges of the sheet at this position.
pub(super) fn ranges(
    workbook: &mut Sheets<Cursor<&[u8]>>,
    bytes: &[u8],
    sheet: usize,
) -> Fallible<Ranges> {
    let merged = match workbook {
        Sheets::Xlsx(book) => book.merge_cells_by_sheet_id(sheet)?,
        Sheets::Xlsb(book) => book.merge_cells_by_sheet_id(sheet)?,
        Sheets::Xls(book) => book.merge_cells_by_sheet_id(sheet)?,
        Sheets::Ods(_) => return ods_ranges(bytes, sheet),
    };
    Ok(Ranges { merged, percentages: None })
}

/// Finds the ranges of an ods sheet in its XML, since calamine does not report them.
fn ods_ranges(bytes: &[u8], sheet: usize) -> Fallible<Ranges> {
    let mut percentages = Vec::new();
    let count = |element: &BytesStart, name: &str| -> Fallible<u32> {
        let found = element.try_get_attribute(name)?;
        Ok(found.map_or(Ok(1), |attribute| attribute.value.parse())?.max(1))
    };
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut xml = quick_xml::Reader::from_reader(BufReader::new(archive.by_name("content.xml")?));
    xml.config_mut().check_end_names = false;
    let (mut buffer, mut ranges, mut tables) = (Vec::new(), Vec::<Dimensions>::new(), 0);
    let mut last_in_column: HashMap<u32, usize> = HashMap::new();
    let (mut row, mut next_row, mut column) = (0_u32, 0_u32, 0_u32);
    loop {
        buffer.clear();
        let element = match xml.read_event_into(&mut buffer)? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Eof => return Ok(Ranges { merged: ranges, percentages: Some(percentages) }),
            _ => continue,
        };
        match element.name().as_ref() {
            "table:table" => tables += 1,
            _ if tables != sheet + 1 => {}
            "table:table-row" => {
                (row, column) = (next_row, 0);
                next_row = row.saturating_add(count(&element, "table:number-rows-repeated")?);
            }
            name @ ("table:table-cell" | "table:covered-table-cell") => {
                let kind = element.try_get_attribute("office:value-type")?;
                let next = column.saturating_add(count(&element, "table:number-columns-repeated")?);
                if kind.as_ref().is_some_and(|kind| &*kind.value == "percentage") {
                    percentages.push(Dimensions::new(
                        (row, column),
                        (next_row.saturating_sub(1), next - 1),
                    ));
                }
                // pandas writes spans that are too long, so a cell that shows a value ends them.
                if name == "table:table-cell" && kind.is_some() {
                    if let Some(above) = last_in_column.remove(&column).map(|at| &mut ranges[at]) {
                        above.end.0 = above.end.0.min(row.saturating_sub(1));
                    }
                    if let Some(left) = ranges.last_mut().filter(|left| left.start.0 == row) {
                        left.end.1 = left.end.1.min(column.saturating_sub(1));
                    }
                }
                let end = (
                    row.saturating_add(count(&element, "table:number-rows-spanned")? - 1),
                    column.saturating_add(count(&element, "table:number-columns-spanned")? - 1),
                );
                if end != (row, column) {
                    last_in_column.insert(column, ranges.len());
                    ranges.push(Dimensions::new((row, column), end));
                }
                column = next;
            }
            _ => {}
        }
    }
}

/// Gives each cell of a merged range its value, as the rows go by.
pub(super) struct Filler {
    /// The last line and column of the range that starts at each line and column.
    ends: HashMap<(u64, usize), (u64, usize)>,
    /// For each column, the last line of the range that covers it, and that range's one cell.
    covers: Vec<Option<(u64, Rc<Record>)>>,
    /// Whether each column has a value anywhere. One that has none stays empty, even inside a range.
    used: Vec<bool>,
    /// The last line above the data. A merged title or heading is not filled in below it.
    last_heading: u64,
}

impl Filler {
    /// For records that begin at the sheet's column `left`.
    pub(super) fn new(
        ranges: &[Dimensions],
        left: u32,
        used: Vec<bool>,
        last_heading: u64,
    ) -> Self {
        let place = |(row, column): (u32, u32)| {
            Some((u64::from(row) + 1, column.checked_sub(left)? as usize))
        };
        let ends = ranges.iter().filter_map(|range| place(range.start).zip(place(range.end)));
        Self { ends: ends.collect(), covers: vec![None; used.len()], used, last_heading }
    }

    pub(super) fn fill(&mut self, record: Record) -> Record {
        if self.ends.is_empty() || record.len() == 0 {
            return record;
        }
        let (line, mut filled) = (record.line, Record::at(record.line));
        let is_lone = line > self.last_heading && record.filled() == 1;
        for column in 0..record.len() {
            let is_covered = self.covers[column].as_ref().is_some_and(|(last, _)| line <= *last);
            if let Some(&(last, right)) = self.ends.get(&(line, column)).filter(|_| !is_covered) {
                let last =
                    if line <= self.last_heading { last.min(self.last_heading) } else { last };
                let span = column..right.clamp(column, record.len() - 1) + 1;
                let mut value = Record::default();
                value.push_typed(record.typed(column));
                self.covers[span.clone()].fill(Some((last, Rc::new(value))));
                // A cell merged across the whole table is a section heading or a footnote.
                let used = |columns: &[bool]| columns.iter().filter(|&&used| used).count();
                filled.comment |= is_lone && used(&self.used[span]) == used(&self.used).max(2);
            }
            filled.push_typed(match &self.covers[column] {
                Some((last, value)) if line <= *last && self.used[column] => value.typed(0),
                _ => record.typed(column),
            });
        }
        filled
    }
}
