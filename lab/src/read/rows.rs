//! Turning the records of a text file or a sheet into a table.

use super::ReadOptions;
use super::blocks::Blocks;
use super::layout::Layout;
use super::record::Record;
use crate::base::{Message, Result, input, message};
use crate::table::{Table, TableBuilder, is_number};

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
        (count > 0).then(|| message!("left out {} {}, the first on line {}", count, what, first))
    }
}

/// Sorts records into rows of data and lines that are left out.
pub(super) struct Rows {
    pub(super) builder: TableBuilder,
    layout: Layout,
    /// Blank rows so far. They are copied to `blanks` when data follows, so trailing ones get no note.
    blanks_so_far: Skipped,
    blanks: Skipped,
    comments: Skipped,
    headers: Skipped,
    /// The first row with more empty cells at its end than the others have.
    first_overlong: Option<u64>,
    /// A row headed `Total`, held back until it is known whether it is the last.
    total: Option<Record>,
    totals_are_data: bool,
    has_rows: bool,
    may_be_empty: bool,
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
        builder.table.decimal.asked = options.decimal;
        let hinted = options.column_hint.iter().flatten().filter_map(|name| name.parse().ok());
        builder.table.least_columns = Some(hinted.chain(options.width).max().unwrap_or(0));
        let names_absent = layout.names.is_none();
        let none = Skipped::default();
        Ok(Self {
            builder,
            layout,
            blanks_so_far: none,
            blanks: none,
            comments: none,
            headers: none,
            first_overlong: None,
            total: None,
            has_rows: false,
            may_be_empty: options.may_be_empty,
            totals_are_data: names_absent,
        })
    }

    /// Takes each record from the layout's first line on.
    pub(super) fn push(&mut self, record: &Record, blocks: &mut Blocks) -> Result<()> {
        let Layout { first_line, width, least_width, ref names, .. } = self.layout;
        let line = record.line;
        // Files joined end to end repeat the rows under their header too.
        let is_heading = |heading: &Record| heading.cells().eq(record.cells());
        if line == first_line && names.is_some()
            || Some(line) == self.layout.units_line
            || self.layout.headings.iter().any(is_heading)
        {
            return Ok(());
        }
        let fits = record.fits(width) || (least_width..width).contains(&record.len());
        let marked = record.cell(0).starts_with('#') && !record.quoted;
        if record.comment || !fits && marked || is_rule(record) || is_footer(record) {
            self.comments.add(line);
        } else if record.is_blank() {
            self.blanks_so_far.add(line);
        } else if !fits {
            return Err(input!(
                "this row has {} cell(s), but the table that starts on line {} has \
                 {}; mend the row, quote any cell that holds the separator, or pass \
                 [separator] or [skip_rows]",
                record.len(),
                first_line,
                width
            )
            .at_line(line));
        } else if names.as_ref().is_some_and(|names| repeats(names, record)) {
            self.headers.add(line);
        } else {
            self.blanks = self.blanks_so_far;
            if record.len() > width.max(self.layout.usual_width) {
                self.first_overlong.get_or_insert(line);
            }
            if let Some(held) = self.total.take() {
                self.totals_are_data = true;
                self.add(&held, blocks)?;
            }
            if !self.totals_are_data && self.has_rows && is_total(record) {
                self.total = Some(record.clone());
            } else {
                self.add(record, blocks)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, record: &Record, blocks: &mut Blocks) -> Result<()> {
        blocks.make_room(&mut self.builder)?;
        self.has_rows = true;
        self.totals_are_data |=
            record.cells().find(|cell| !cell.is_empty()).is_some_and(is_total_word);
        record.store(&mut self.builder, self.layout.width)
    }

    pub(super) fn finish(self, blocks: &Blocks) -> Result<Table> {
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
        table.notes.extend(self.comments.note("comment, ruled or footer line(s)"));
        table.notes.extend(self.headers.note("repeat(s) of the header"));
        let total = |row: Record| message!("left out line {}, which gives totals", row.line);
        let overlong = |line| {
            message!(
                "line {} ends in a spare separator; check that its cells are not shifted",
                line
            )
        };
        table
            .notes
            .extend(self.total.map(total).into_iter().chain(self.first_overlong.map(overlong)));
        Ok(table)
    }
}

fn is_total_word(cell: &str) -> bool {
    let cell = cell.trim_end_matches(':');
    ["total", "totals", "grand total", "sum"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether a row is a word such as `Total` followed only by numbers.
pub(super) fn is_total(record: &Record) -> bool {
    let mut cells = record.cells().filter(|cell| !cell.is_empty());
    record.len() > 1 && cells.next().is_some_and(is_total_word) && cells.all(is_number)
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
