//! Finding where a table starts among titles and comments, and how wide it is.

use std::collections::{BTreeMap, HashSet};

use super::header::{self, Verdict};
use super::record::Record;
use super::shapes::Shapes;
use super::{ReadOptions, headings};
use crate::base::{Error, Message, Result, input, note, quote};
use crate::table::{GIVEN, Guess, is_number};

/// The rows that guesses are made from.
pub(super) const SAMPLE_ROWS: usize = 200;
/// The most rows that are taken for titles.
const TITLE_ROWS: usize = 40;

/// Where the table is.
pub(super) struct Layout {
    /// The line of the header, or else of the first row.
    pub(super) first_line: u64,
    pub(super) width: usize,
    /// The fewest cells that a row may have. Any columns after them are unnamed and empty.
    pub(super) least_width: usize,
    /// The usual number of cells in a row, counting empty ones at the end.
    pub(super) usual_width: usize,
    /// The rows under the header that belong to it.
    pub(super) headings: Vec<Record>,
    /// The line under those that gives units.
    pub(super) units_line: Option<u64>,
    pub(super) names: Option<Vec<String>>,
    /// Whether those could be a row of data.
    pub(super) doubtful_header: bool,
    pub(super) shapes: Shapes,
    pub(super) dialect: Vec<Guess>,
    pub(super) notes: Vec<Message>,
}

impl Layout {
    /// The last line above the rows of data.
    pub(super) fn last_heading(&self) -> u64 {
        let header = self.first_line - u64::from(self.names.is_none());
        self.units_line.or(self.headings.last().map(|row| row.line)).unwrap_or(header)
    }
}

/// The commonest number of cells in a row. A tie goes to the larger.
pub(super) fn usual_width(rows: &[&Record]) -> Option<usize> {
    let mut counts = BTreeMap::new();
    rows.iter().for_each(|row| *counts.entry(row.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(width, _)| width)
}

pub(super) fn no_rows() -> Error {
    input!("there are no rows of data; check the file, and any [skip_rows]")
}

/// Finds the table among the first records of a file.
pub(super) fn find(sample: &[Record], options: &ReadOptions) -> Result<Layout> {
    let rows: Vec<&Record> = sample.iter().filter(|row| row.has_content()).collect();
    let split_rows: Vec<&Record> = rows.iter().copied().filter(|row| row.len() > 1).collect();
    let width = usual_width(&split_rows).or(usual_width(&rows)).ok_or_else(no_rows)?;
    let start =
        if options.skip_rows.is_some() { 0 } else { table_start(sample, &rows, width, options) };
    let tiers = headings::two_rows(&rows, start, options);
    let (start, joined) = tiers.map_or((start, None), |(start, names)| (start, Some(names)));
    let (mut first, under) = (rows[start], &rows[start + 1..]);
    let lower = usize::from(joined.is_some());
    let further = headings::count_descriptions(first, &under[lower..], options);
    let (headings, mut below) = under.split_at(lower + further);
    let mut row_names = headings.is_empty() && has_row_names(first, below, width, options);
    let mut verdict = match row_names {
        _ if !headings.is_empty() => Verdict::sure(true, "further headings stand under it"),
        true => Verdict::sure(true, "it is one cell short, as R writes it above row names"),
        false => header::judge(first, below, options),
    };
    // NumPy writes its header as a comment.
    let comment = sample.iter().take_while(|row| row.line < first.line).last();
    if let Some(comment) = comment.filter(|row| row.comment && row.len() == width && width > 1)
        && options.header != Some(false)
        && headings.is_empty()
        && !header::weigh(first, below, options).header
        && header::is_certain(comment, &rows[start..], options)
    {
        (first, below, row_names) = (comment, &rows[start..], false);
        verdict = Verdict::sure(true, "the comment above the first row names each column");
    }

    let cells = row_names.then_some("").into_iter().chain(first.cells());
    let names = joined.or_else(|| verdict.header.then(|| cells.map(str::to_owned).collect()));
    let usual_width = width;
    let width = first.len() + usize::from(row_names);
    let extents = below.iter().map(|row| row.extent());
    let least_width = extents.fold(first.extent() + usize::from(row_names), usize::max).min(width);

    let mut notes = Vec::new();
    let joined = |row: &&Record| {
        note!("lines {} and {} were joined to name the columns", first.line, row.line)
    };
    let left_out = |row: &&Record| note!("left out line {}, which describes the columns", row.line);
    notes
        .extend(headings[..lower].iter().map(joined).chain(headings[lower..].iter().map(left_out)));
    let units = below
        .split_first()
        .filter(|(row, rest)| verdict.header && header::is_units(row, rest, options));
    let units_line = units.map(|(row, _)| row.line);
    notes.extend(units_line.map(|line| note!("left out line {}, which gives units", line)));
    let data = if verdict.header { &below[usize::from(units.is_some())..] } else { &rows[start..] };
    let shapes = Shapes::of(data, width, names.iter().flatten().next().map_or("", String::as_str));
    if let Some((second, rest)) = below.split_first()
        && verdict.header
        && options.header.is_none()
        && options.skip_rows.is_none()
        && units.is_none()
        && rest.len() > 1
        && second.filled() > 1
        && !second.cells().any(is_number)
        && !second.cells().eq(first.cells())
        && header::names_every_column(second, rest, options)
        && second.cells().filter(|cell| !cell.is_empty()).collect::<HashSet<_>>().len()
            == second.filled()
        && !shapes.has_id(second)
    {
        return Err(input!(
            "this row has only words, above numbers; pass [skip_rows {}] if it is the header; or pass [header true] if it is data",
            second.line - 1
        )
        .at_line(second.line));
    }
    let above = match options.skip_rows {
        Some(count) => Guess::new("skip-rows", count, GIVEN),
        None if start == 0 => Guess::new("skip-rows", 0, "no title stands above the table"),
        None => {
            let (line, title) = (first.line, rows[0].cells().find(|cell| !cell.is_empty()));
            notes.push(note!(
                "the table starts on line {}, and the {} row(s) above it, from {}, were taken \
                 for a title; pass [skip_rows] if that is wrong",
                line,
                start,
                quote(title.unwrap_or_default())
            ));
            Guess::new("skip-rows", line - 1, "the rows above do not match the table")
        }
    };
    let doubtful_header = verdict.is_doubtful_header();
    let header = Guess::new("header", if verdict.header { "yes" } else { "no" }, verdict.reason);
    let dialect = vec![above, header];
    Ok(Layout {
        first_line: first.line,
        width,
        least_width,
        usual_width,
        headings: headings.iter().map(|&row| row.clone()).collect(),
        units_line,
        names,
        doubtful_header,
        shapes,
        dialect,
        notes,
    })
}

/// The index of the first row that is not a title. When in doubt, a row is kept.
fn table_start(sample: &[Record], rows: &[&Record], width: usize, options: &ReadOptions) -> usize {
    let fullest = rows.iter().map(|row| row.filled()).max().unwrap_or(0).min(width);
    let is_header = |at: usize| {
        has_row_names(rows[at], &rows[at + 1..], width, options)
            || header::is_certain(rows[at], &rows[at + 1..], options)
    };
    let follows_gap = |at: usize| {
        let before = sample.iter().take_while(|row| row.line < rows[at].line).last();
        before.is_some_and(|row| !row.has_content())
    };
    let is_full = |at: usize| {
        let row = rows[at];
        let index_first = row.cell(0).is_empty() && row.filled() + 1 == fullest;
        let trailing = row.len() < width && rows[at + 1..].iter().all(|next| next.fits(row.len()));
        (row.fits(width) || trailing) && (row.filled() * 2 > fullest || index_first)
            || has_row_names(row, &rows[at + 1..], width, options)
    };
    let is_data = |row: &&Record| row.cells().all(|cell| cell.is_empty() || is_number(cell));
    let candidates = 0..rows.len().min(TITLE_ROWS);
    let Some(full) = candidates.clone().find(|&at| is_full(at)) else { return 0 };
    if !is_header(full) || width <= 2 {
        // Lines of `name, value` above a table can be as wide as it is, but a blank line follows them.
        let heads_block = |&at: &usize| {
            at > full
                && follows_gap(at)
                && is_full(at)
                && (width > 2 && is_header(at)
                    || header::names_every_column(rows[at], &rows[at + 1..], options))
        };
        let again = |at: usize| rows[at].cells().eq(rows[full].cells());
        if let Some(at) = candidates.take(10).find(heads_block)
            && !again(at)
            && !rows[..at].iter().any(is_data)
        {
            return at;
        }
    }
    // A row of group names has empty cells, and the column names follow it.
    let has_number = |row: &&Record| row.cells().any(is_number);
    let wordy = rows.iter().take(TITLE_ROWS).take_while(|row| !has_number(row)).count();
    if rows[full].len() == width
        && rows[full].cells().skip(1).take(fullest.saturating_sub(1)).any(str::is_empty)
        && let Some(at) = (full + 1..wordy.min(full + 5)).find(|&at| rows[at].filled() == width)
        && is_header(at)
        && !header::is_units(rows[at], &rows[at + 1..], options)
    {
        return at;
    }
    if is_header(full) {
        return full;
    }
    let is_title = |at: usize| {
        let row = rows[at];
        let lone = row.filled() == 1 && !row.cell(0).is_empty();
        let heads_words = !is_number(rows[full].cell(0)) && row.len() > 1;
        let above_names = rows[full].cells().all(|cell| !is_number(cell));
        let set_apart = row.len() != width && (at + 1..=full).any(follows_gap);
        !is_data(&row) && (lone && (!heads_words || above_names) || set_apart)
    };
    (0..full).find(|&at| !is_title(at)).unwrap_or(full)
}

/// Whether a header lacks a name for the first column, which labels the rows.
fn has_row_names(first: &Record, below: &[&Record], width: usize, options: &ReadOptions) -> bool {
    let mut seen = HashSet::new();
    let mut is_label = |cell| seen.insert(cell) && (!is_number(cell) || is_count(cell));
    let Some(next) = below.first() else { return false };
    first.len() + 1 == width
        && options.header != Some(false)
        && (first.quoted && next.quoted || first.len() > 1 && below.len() > 1)
        && first.cells().all(|cell| !cell.is_empty() && !is_number(cell))
        && below.iter().any(|row| row.extent() == width)
        && below.iter().all(|row| row.len() == width && is_label(row.cell(0)))
        && (next.quoted || !is_count(next.cell(0)) || ["0", "1"].contains(&next.cell(0)))
        && !header::is_certain(next, &below[1..], options)
}

fn is_count(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit())
}
