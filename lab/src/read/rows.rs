//! Turning the records of a text file or a sheet into a table.

use nrbm_core::encode::spelling::is_spreadsheet_error;

use super::ReadOptions;
use super::blocks::Blocks;
use super::layout::Layout;
use super::record::Record;
use super::shapes::{is_total, may_be_remark, starts_as_total};
use crate::base::{Error, Message, Result, input, message, note};
use crate::table::{Table, TableBuilder};

/// How many rows of one sort were left out, and the line of the first.
#[derive(Clone, Copy, Default)]
struct Skipped {
    count: u64,
    first: u64,
}

impl Skipped {
    fn add(&mut self, line: u64) {
        self.first = if self.count == 0 { line } else { self.first };
        self.count += 1;
    }

    fn note(self, what: &str) -> Option<Message> {
        let Self { count, first } = self;
        (count > 0).then(|| note!("left out {} {}, the first on line {}", count, what, first))
    }
}

/// More doubtful rows than this in a run are data.
const MOST_HELD: usize = 200;
/// A spare separator is a habit of the file if one row in this many has it.
const ROWS_PER_SLIP: u64 = 20;

/// Rows that are left out if no data follows them.
enum Held {
    /// Rows of separators alone, on these lines.
    Blanks(std::ops::Range<u64>),
    Remark(Record),
}

/// Sorts records into rows of data and lines that are left out.
pub(super) struct Rows {
    pub(super) builder: TableBuilder,
    layout: Layout,
    /// Blank rows so far. They are copied to `blanks` when data follows, so trailing ones get no note.
    blanks_so_far: Skipped,
    blanks: Skipped,
    /// The blank rows that are kept.
    answered: Skipped,
    comments: Skipped,
    headers: Skipped,
    /// The rows with more empty cells at their end than the others have.
    overlong: Skipped,
    held: Vec<Held>,
    /// Whether a blank line or a remark has come since the last row of data.
    is_apart: bool,
    totals_are_data: bool,
    rows: u64,
    may_be_empty: bool,
    keeps_blanks: bool,
    /// Whether blank rows at the end are kept too. A spreadsheet pads a table with them, but only a
    /// column that the model does not take, such as an id, shows that they are nobody's.
    keeps_last_blanks: bool,
    /// Whether each row is answered as it comes, so that none can wait to see what follows it.
    pub(super) is_piped: bool,
}

impl Rows {
    pub(super) fn new(name: &str, layout: Layout, options: &ReadOptions) -> Result<Self> {
        let mut builder = match &layout.names {
            Some(names) => TableBuilder::new(name, names)?,
            None => TableBuilder::headerless(name, layout.width)?,
        };
        if let Some(tokens) = &options.missing {
            builder.set_missing_tokens(tokens);
        }
        if let Some(needed) = &options.needed {
            builder.need_only(needed);
        }
        builder.table.decimal.asked = options.decimal;
        builder.table.least_columns = Some(options.least_columns());
        builder.table.doubtful_header = layout.doubtful_header.then_some(layout.first_line);
        let (none, keeps_blanks) = (Skipped::default(), options.blank_rows == Some(true));
        Ok(Self {
            builder,
            blanks_so_far: none,
            blanks: none,
            answered: none,
            comments: none,
            headers: none,
            overlong: none,
            held: Vec::new(),
            is_apart: false,
            totals_are_data: layout.names.is_none(),
            rows: 0,
            may_be_empty: options.may_be_empty,
            keeps_blanks,
            keeps_last_blanks: keeps_blanks && options.width >= Some(layout.least_width),
            is_piped: false,
            layout,
        })
    }

    /// Takes each record from the layout's first line on.
    pub(super) fn push(&mut self, record: &Record, blocks: &mut Blocks) -> Result<()> {
        let Layout { first_line, ref names, ref shapes, .. } = self.layout;
        let line = record.line;
        // Files joined end to end repeat the rows under their header too.
        let is_heading = |heading: &Record| heading.cells().eq(record.cells());
        if line == first_line && names.is_some()
            || Some(line) == self.layout.units_line
            || self.layout.headings.iter().any(is_heading)
        {
            return Ok(());
        }
        let fits = self.fits(record);
        if record.comment || record.cell(0).starts_with('#') && !record.quoted {
            let is_row = |row: &Record| {
                is_spreadsheet_error(row.cell(0)) || row.len() > 1 && shapes.is_hashed_row(row)
            };
            match record.with_hash() {
                Some(row) if fits && is_row(&row) => return self.take(&row, true, blocks),
                None if !record.comment && fits && (record.len() == 1 || is_row(record)) => {}
                _ => {
                    self.comments.add(line);
                    return Ok(());
                }
            }
        }
        self.take(record, fits, blocks)
    }

    fn fits(&self, record: &Record) -> bool {
        let Layout { width, least_width, .. } = self.layout;
        record.fits(width) || (least_width..width).contains(&record.len())
    }

    /// Takes a record that is no comment.
    fn take(&mut self, record: &Record, fits: bool, blocks: &mut Blocks) -> Result<()> {
        let (line, may_be_remark) = (record.line, !fits || self.is_apart || may_be_remark(record));
        if is_rule(record) || may_be_remark && is_footer(record) {
            self.comments.add(line);
        } else if self.is_piped {
            return self.take_now(record, fits, blocks);
        } else if may_be_remark && record.is_blank() {
            self.is_apart = true;
            match self.held.last_mut() {
                _ if !(self.keeps_blanks && fits && record.len() > 1) => {
                    self.blanks_so_far.add(line)
                }
                Some(Held::Blanks(lines)) if lines.end == line => lines.end += 1,
                _ => self.held.push(Held::Blanks(line..line + 1)),
            }
        } else if self.layout.names.as_ref().is_some_and(|names| repeats(names, record)) {
            self.headers.add(line);
        } else if may_be_remark
            && self.rows > 0
            && self.held.len() < MOST_HELD
            && self.is_remark(record)
        {
            self.is_apart = true;
            self.held.push(Held::Remark(record.clone()));
        } else {
            (self.blanks, self.is_apart) = (self.blanks_so_far, false);
            if !self.held.is_empty() {
                self.release(blocks)?;
            }
            self.totals_are_data |= may_be_remark && starts_as_total(record);
            self.add(record, fits, blocks)?;
        }
        Ok(())
    }

    fn take_now(&mut self, record: &Record, fits: bool, blocks: &mut Blocks) -> Result<()> {
        let Layout { ref names, width, usual_width, .. } = self.layout;
        let is_header = names.as_ref().is_some_and(|names| repeats(names, record));
        if is_header || record.is_blank() && record.len() <= 1 {
            Ok(())
        } else if !self.totals_are_data && is_total(record) {
            Err(input!("this is a row of totals"))
        } else if fits && record.len() > width.max(usual_width) {
            Err(shifted(record.line))
        } else {
            self.add(record, fits, blocks)
        }
    }

    fn is_remark(&self, record: &Record) -> bool {
        !self.totals_are_data && is_total(record)
            || self.layout.shapes.is_remark(record, self.is_apart)
    }

    /// Adds the rows that were held back.
    fn release(&mut self, blocks: &mut Blocks) -> Result<()> {
        for held in std::mem::take(&mut self.held) {
            match held {
                Held::Blanks(mut lines) => {
                    lines.clone().for_each(|line| self.answered.add(line));
                    lines.try_for_each(|line| self.add(&Record::at(line), true, blocks))?
                }
                Held::Remark(record) => {
                    self.totals_are_data |= starts_as_total(&record);
                    self.add(&record, self.fits(&record), blocks)?;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, record: &Record, fits: bool, blocks: &mut Blocks) -> Result<()> {
        let Layout { first_line, width, usual_width, ref shapes, .. } = self.layout;
        if !fits {
            return Err(input!(
                "this row has {} cell(s), but the table that starts on line {} has \
                 {}; mend the row, quote any cell that holds the separator, or pass \
                 [separator] or [skip_rows]",
                record.len(),
                first_line,
                width
            )
            .at_line(record.line));
        } else if record.len() > width.max(usual_width) {
            if shapes.is_shifted(record) {
                return Err(shifted(record.line));
            }
            self.overlong.add(record.line);
        }
        blocks.make_room(&mut self.builder)?;
        self.rows += 1;
        record.store(&mut self.builder, width)
    }

    pub(super) fn finish(mut self, blocks: &mut Blocks) -> Result<Table> {
        let mut remarks = Skipped::default();
        for held in &self.held {
            if let Held::Remark(record) = held {
                remarks.add(record.line);
            }
        }
        if self.keeps_last_blanks && remarks.count == 0 {
            self.release(blocks)?;
        }
        let Skipped { count, first } = self.overlong;
        if count > 0 && count * ROWS_PER_SLIP <= self.rows && self.layout.shapes.may_end_blank {
            return Err(shifted(first));
        }
        let mut table = blocks.last(self.builder);
        if table.rows() == 0 && !self.may_be_empty || table.columns().is_empty() {
            return Err(input!(
                "there is a header but no row of data; pass [header false] if that line is data"
            )
            .at_line(self.layout.first_line));
        }
        table.dialect.splice(0..0, self.layout.dialect);
        table.notes.splice(0..0, self.layout.notes);
        table.notes.extend(self.blanks.note("blank row(s)"));
        let Skipped { count, first } = self.answered;
        table.notes.extend((count > 0).then(|| {
            message!("{} row(s) are wholly blank, the first on line {}, and their answers rest on nothing", count, first)
        }));
        table.notes.extend(self.comments.note("comment, ruled or footer line(s)"));
        table.notes.extend(self.headers.note("repeat(s) of the header"));
        table.notes.extend(remarks.note("row(s) of notes or totals under the table"));
        Ok(table)
    }
}

fn shifted(line: u64) -> Error {
    input!(
        "this row has one separator too many, so its cells may be shifted; quote any cell that \
         holds the separator, or delete the spare one"
    )
    .at_line(line)
}

/// Whether a row repeats the header, as in files joined end to end. A header of numbers never
/// counts, since data could equal it.
fn repeats(names: &[String], record: &Record) -> bool {
    names.len() > 1
        && names.iter().enumerate().all(|(index, name)| name == record.cell(index))
        && names.iter().any(|name| name.contains(char::is_alphabetic))
}

/// Whether this is the line of dashes that database clients draw under a header. `++++` is not one:
/// it is the result of a urine test.
fn is_rule(record: &Record) -> bool {
    let ruled = |cell: &str| !cell.is_empty() && cell.bytes().all(|byte| b"-=+".contains(&byte));
    record.cells().all(ruled) && record.cells().any(|cell| cell.len() > 3 && !cell.contains("++"))
}

/// What database clients print after the rows, such as `(2 rows affected)`.
fn is_footer(record: &Record) -> bool {
    let text = record.cell(0);
    let count = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')?.split_once(" row"));
    let is_count = count.is_some_and(|(count, _)| count.parse::<u64>().is_ok());
    record.extent() == 1 && (is_count || text.starts_with("Completion time: "))
}
