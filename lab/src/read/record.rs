//! One row of cells, and splitting delimited text into such rows.

use nrbm_core::encode::spelling::trimmed;

use super::Separator;
use super::lines::Lines;
use crate::base::{Error, Result, input, limits};
use crate::table::{Cell, KEY_BYTES, TableBuilder};

/// The separator for a file of one column. It never matches, since no line holds a zero byte.
pub(super) const NO_SEPARATOR: Separator = Separator::Byte(0);

/// The cells of one row.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    /// The line on which the row begins.
    pub(super) line: u64,
    /// The line is a comment; the cells are those that follow its `#`.
    pub(super) comment: bool,
    /// If that `#` was in the file, whether a space follows it.
    hash: Option<bool>,
    /// Some cell was in quotes.
    pub(super) quoted: bool,
    /// The cells, with one byte between each and the next.
    text: String,
    ends: Vec<usize>,
    /// The exact values of a sheet's numeric cells. Their text is used only to find the layout.
    numbers: Vec<Option<f64>>,
}

impl Record {
    /// An empty record that begins on this line.
    pub(super) fn at(line: u64) -> Self {
        Self { line, ..Self::default() }
    }

    pub(super) fn reset(&mut self, line: u64) {
        (self.line, self.comment, self.hash, self.quoted) = (line, false, None, false);
        self.text.clear();
        self.ends.clear();
        self.numbers.clear();
    }

    pub(super) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
        self.text.push(' ');
    }

    /// A line that was taken for a comment, as a row whose first cell starts with its `#`.
    pub(super) fn with_hash(&self) -> Option<Self> {
        let mut row = Self { quoted: self.quoted, ..Self::at(self.line) };
        row.push(&format!("#{}{}", if self.hash? { " " } else { "" }, self.cell(0)));
        self.cells().skip(1).for_each(|cell| row.push(cell));
        Some(row)
    }

    /// Takes a whole line that has no quotes, and so needs only its separators found.
    fn set_plain(&mut self, line: &str, separator: u8) {
        self.text.push_str(line);
        // On short cells, walking a mask is faster than a search, or than a branch on each byte.
        let (pieces, rest) = line.as_bytes().as_chunks::<64>();
        let mut last = [!separator; 64];
        last[..rest.len()].copy_from_slice(rest);
        for (index, piece) in pieces.iter().chain([&last]).enumerate() {
            let mut mask = places_of(separator, piece);
            self.ends.extend((0..mask.count_ones()).map(|_| {
                let at = mask.trailing_zeros() as usize;
                mask &= mask - 1;
                64 * index + at
            }));
        }
        self.ends.push(line.len());
        self.text.push(' ');
    }

    pub(super) fn push_typed(&mut self, cell: Cell<'_>) {
        if let Cell::Number(number) = cell {
            self.numbers.resize(self.len(), None);
            self.numbers.push(Some(number));
        }
        self.push(&cell.to_string());
    }

    /// Appends padding, so that the table builder can load any cell as one fixed-size key. No cell
    /// may be pushed afterwards.
    pub(super) fn pad(&mut self) {
        const SPACES: &str = "                                ";
        self.text.push_str(&SPACES[..KEY_BYTES]);
    }

    /// Brings the record into this core's cache, by reading a byte from each cache line.
    pub(super) fn prefetch(&self) {
        let bytes = self.text.as_bytes().chunks(64).map(|line| usize::from(line[0]));
        let ends = self.ends.chunks(64 / size_of::<usize>()).map(|line| line[0]);
        std::hint::black_box(bytes.chain(ends).fold(0, |all, one| all ^ one));
    }

    /// Adds the row to a table of this `width`.
    pub(super) fn store(&self, builder: &mut TableBuilder, width: usize) -> Result<()> {
        if self.numbers.is_empty() && self.len() >= width {
            builder.push_split(self.line, &self.text, &self.ends)
        } else {
            builder.push_line(self.line, (0..width).map(|index| self.typed(index)))
        }
    }

    #[inline]
    pub(super) fn typed(&self, index: usize) -> Cell<'_> {
        let number = self.numbers.get(index).copied().flatten();
        number.map_or_else(|| Cell::Text(self.cell(index)), Cell::Number)
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len()
    }

    /// A trimmed cell; empty past the end.
    #[inline]
    pub(super) fn cell(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        trimmed(&self.text[index.checked_sub(1).map_or(0, |before| self.ends[before] + 1)..end])
    }

    pub(super) fn cells(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// The number of cells that are not empty.
    pub(super) fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn extent(&self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether the row holds nothing. A lone `""` is how writers mark one missing value.
    pub(super) fn is_blank(&self) -> bool {
        self.cells().all(str::is_empty) && !(self.quoted && self.len() == 1)
    }

    /// Whether the row can be part of a table.
    pub(super) fn has_content(&self) -> bool {
        !self.comment && !self.is_blank()
    }

    /// Whether the row has `width` cells, apart from any empty ones at its end.
    pub(super) fn fits(&self, width: usize) -> bool {
        self.len() == width || self.len() > width && self.extent() <= width
    }
}

/// A bit for each byte of a piece that is the `wanted` one.
fn places_of(wanted: u8, piece: &[u8; 64]) -> u64 {
    // Multiplying by this gathers the low bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let found = piece.map(|byte| u8::from(byte == wanted));
    let gathered =
        |at: usize| u64::from_le_bytes(found.as_chunks().0[at]).wrapping_mul(GATHER) >> 56;
    (0..8).fold(0, |mask, at| mask | gathered(at) << (8 * at))
}

/// Splits the record that starts `offset` lines ahead. Returns its count of lines: 0 at the end.
///
/// Quoting follows RFC 4180. A cell whose quotes do not enclose it keeps them as text.
pub(super) fn split(
    lines: &mut Lines,
    offset: usize,
    separator: Separator,
    record: &mut Record,
) -> Result<usize> {
    split_within(lines, offset, separator, &[], record)
}

/// As [`split`], but the cells of the `one_line` columns hold no line break. So an open quote in
/// one is a fault at once, with no wait for later lines.
pub(super) fn split_within(
    lines: &mut Lines,
    offset: usize,
    separator: Separator,
    one_line: &[usize],
    record: &mut Record,
) -> Result<usize> {
    record.reset(lines.number(offset));
    let Some(line) = lines.peek(offset)? else { return Ok(0) };
    let comment = comment_text(line, separator);
    (record.comment, record.hash) = (comment.is_some(), comment.map(|rest| rest.starts_with(' ')));
    let first = comment.unwrap_or(line);
    if !split_line(first, separator, false, record).map_err(|error| error.at_line(record.line))? {
        return Ok(1);
    }
    let (start, mut count) = (record.line, 1);
    let as_text = |lines: &mut Lines, record: &mut Record| {
        let comment = record.comment;
        record.reset(start);
        record.comment = comment;
        let line = lines.peek(offset)?.unwrap_or_default();
        cut(line, separator).take(limits::COLUMNS + 1).for_each(|cell| record.push(cell));
        Ok(1)
    };
    // Tab-separated files are often written with no quoting at all.
    let tabs = separator == Separator::Byte(b'\t');
    let count_tabs = |line: &str| line.matches('\t').count();
    let width = count_tabs(first);
    // Tells a new row from the rest of a quoted cell, whose closing quote would come before any tab.
    let is_own_row = |line: &str| {
        let cell = line.split('\t').next().unwrap_or_default();
        count_tabs(line) == width
            && (!cell.ends_with('"') || cell.starts_with('"') && cell.len() > 1)
    };
    let must_end = one_line.contains(&record.len());
    if record.comment
        || tabs && must_end
        || tabs && width > 0 && lines.peek(offset + 1)?.is_some_and(is_own_row)
    {
        return as_text(lines, record);
    }
    while !must_end && record.bytes() <= limits::LINE_BYTES && count < limits::RECORD_LINES {
        let Some(line) = lines.peek(offset + count)? else { break };
        count += 1;
        record.text.push('\n');
        match split_line(line, separator, true, record) {
            Ok(false) => return Ok(count),
            Ok(true) => {}
            Err(_) => break,
        }
    }
    if tabs {
        return as_text(lines, record);
    }
    Err(input!(
        "a quoted cell starts on this line and is never properly closed; close it, and write a \
         quote inside a cell as \"\""
    )
    .at_line(start))
}

/// The text after the `#`, if the line looks like a comment. `#12` and `#N/A` may be cells.
fn comment_text(line: &str, separator: Separator) -> Option<&str> {
    let rest = line.strip_prefix('#')?;
    let tab_is_blank = separator != Separator::Byte(b'\t');
    match rest.bytes().next() {
        None | Some(b' ') if !rest.starts_with(" of ") => Some(rest),
        Some(b'#') if !rest.starts_with("###") || rest.trim_matches('#').is_empty() => Some(rest),
        Some(b'\t') if tab_is_blank => Some(rest),
        _ => None,
    }
}

fn cut(line: &str, separator: Separator) -> Box<dyn Iterator<Item = &str> + '_> {
    match separator {
        Separator::Byte(byte) => Box::new(line.split(char::from(byte))),
        Separator::Spaces => Box::new(line.split_ascii_whitespace()),
    }
}

/// Adds a line's cells to the record. Returns whether it ends inside quotes.
fn split_line(
    line: &str,
    separator: Separator,
    mut continued: bool,
    record: &mut Record,
) -> Result<bool> {
    if let Separator::Byte(separator) = separator
        && !continued
        && line.len() < limits::COLUMNS
        && memchr::memchr(b'"', line.as_bytes()).is_none()
    {
        record.set_plain(line, separator);
        return Ok(false);
    }
    let is_separator = |byte: u8| match separator {
        Separator::Byte(separator) => byte == separator,
        Separator::Spaces => byte == b' ' || byte == b'\t',
    };
    let spaces = separator == Separator::Spaces;
    let mut rest = line;
    loop {
        limits::check_columns(record.len())?;
        if !continued {
            let blanks = rest.bytes().take_while(|&byte| byte == b' ' || spaces && byte == b'\t');
            rest = &rest[blanks.count()..];
            if spaces && rest.is_empty() {
                return Ok(false);
            }
        }
        // Exports write ="007" so that spreadsheets keep the zeros.
        let opened = rest.strip_prefix('"').or_else(|| rest.strip_prefix("=\""));
        let mut after = None;
        if let Some(inside) = if continued { Some(rest) } else { opened } {
            let Some(close) = closing_quote(inside) else {
                record.text.push_str(&inside.replace("\"\"", "\""));
                return Ok(true);
            };
            let tail = &inside[close + 1..];
            let tail = if spaces { tail } else { tail.trim_start_matches(' ') };
            if tail.bytes().next().is_none_or(is_separator) {
                match &inside[..close] {
                    cell if cell.contains('"') => record.push(&cell.replace("\"\"", "\"")),
                    cell => record.push(cell),
                }
                record.quoted = true;
                after = Some(tail);
            } else if continued {
                return Err(Error::input("text follows a closing quote"));
            }
        }
        continued = false;
        let after = after.unwrap_or_else(|| {
            let (cell, after) =
                rest.split_at(rest.bytes().position(is_separator).unwrap_or(rest.len()));
            record.push(cell);
            after
        });
        match after.get(1..) {
            Some(next) => rest = next,
            None => return Ok(false),
        }
    }
}

/// The first quote that is not one of a pair.
fn closing_quote(inside: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let quote = from + inside[from..].find('"')?;
        if inside.as_bytes().get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}
