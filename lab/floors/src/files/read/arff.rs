//! Weka's ARFF, dense and sparse.

use std::borrow::Cow;
use std::collections::HashSet;

use super::blocks::Blocks;
use super::lines::Lines;
use super::{ReadOptions, limits};
use crate::base::{Error, Result, input, message, quote};
use crate::data::dates::DateOrder;
use crate::data::table::Cell;
use crate::data::table::{DecimalMark, Declared, Table, TableBuilder, is_missing};

/// Whether the first line that is not a comment opens an ARFF header.
pub(super) fn opens(line: &str) -> bool {
    keyword(line, "@relation").or(keyword(line, "@attribute")).is_some()
}

fn keyword<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(word.len())?;
    let ends = !rest.starts_with(|c: char| c.is_alphanumeric() || c == ',');
    (start.eq_ignore_ascii_case(word) && ends).then_some(rest)
}

struct Attribute {
    name: String,
    declared: Declared,
    levels: HashSet<String>,
}

pub(super) fn read(
    name: &str,
    lines: &mut Lines,
    options: &ReadOptions,
    blocks: &mut Blocks,
) -> Result<Table> {
    let attributes = read_header(lines)?;
    let mut builder = TableBuilder::new(name, attributes.iter().map(|a| &a.name))?;
    for (column, attribute) in attributes.iter().enumerate() {
        builder.declare(column, attribute.declared.clone());
    }
    // The format has one missing token, and a declared level such as `NA` is a value.
    let mut missing = options.missing.clone().unwrap_or_default();
    // Only a bare `?` is missing, so where a quoted one is a level, bare ones become empty.
    let is_level = attributes.iter().any(|attribute| attribute.levels.contains("?"));
    missing.extend((!is_level).then(|| "?".to_owned()));
    builder.set_missing_tokens(&missing);
    builder.table.decimal.native = true;
    builder.table.decimal.asked = options.decimal.filter(|&mark| mark != DecimalMark::Point);
    if blocks.is_whole() {
        check_sparse_rows_ahead(lines, attributes.len())?;
    }
    let (mut implied, mut weighted) = (0, false);
    while let Some((number, line)) = lines.next()? {
        let mut cursor = Cursor(&line);
        if cursor.at_end() {
            continue;
        }
        let cells = if cursor.eat('{') {
            implied += attributes.len() as u64;
            limits::check_implied(implied).and_then(|()| sparse_row(&mut cursor, &attributes))
        } else {
            dense_row(&mut cursor, attributes.len())
        };
        let mut cells = cells.map_err(|error| error.at_line(number))?;
        if is_level {
            let bare = cells.iter_mut().filter(|cell| matches!(cell, Cow::Borrowed("?")));
            bare.for_each(|cell| *cell = "".into());
        }
        weighted |= end_of_row(&mut cursor, attributes.len()).map_err(|e| e.at_line(number))?;
        for (cell, attribute) in cells.iter().zip(&attributes) {
            check(cell.trim(), attribute, &missing)
                .map_err(|error| error.at_line(number).at_column(quote(&attribute.name)))?;
        }
        blocks.make_room(&mut builder)?;
        builder.push_line(number, cells.iter().map(|cell| Cell::Text(cell)))?;
    }
    let mut table = blocks.last(builder);
    if table.rows() == 0 {
        return Err(input!("there are no rows after @data; check that the file is whole"));
    }
    table
        .notes
        .edit()
        .extend(weighted.then(|| message!("the rows' weights in braces were not used")));
    Ok(table)
}

/// Counts the sparse rows that come first, so that too many are refused before any is filled out.
fn check_sparse_rows_ahead(lines: &mut Lines, width: usize) -> Result<()> {
    let (mut rows, mut bytes) = (0, 0);
    while bytes < limits::LINE_BYTES
        && let Some(line) = lines.peek(rows)?.filter(|line| Cursor(line).eat('{'))
    {
        (rows, bytes) = (rows + 1, bytes + line.len() + size_of::<String>());
        limits::check_implied(rows as u64 * width as u64)?;
    }
    Ok(())
}

fn read_header(lines: &mut Lines) -> Result<Vec<Attribute>> {
    let mut attributes = Vec::new();
    while let Some((number, mut line)) = lines.next()? {
        if Cursor(&line).at_end() || keyword(line.trim(), "@relation").is_some() {
            continue;
        }
        if keyword(line.trim(), "@data").is_some() && !attributes.is_empty() {
            return Ok(attributes);
        }
        // A long list of levels may run over several lines.
        let mut open = line.contains('{') && !line.contains('}');
        while open && line.len() < limits::LINE_BYTES {
            let more = lines.peek(0)?.filter(|more| !more.trim_start().starts_with('@'));
            let Some(more) = more else { break };
            open = !more.contains('}');
            line.push(' ');
            line.push_str(more);
            lines.skip(1)?;
        }
        let parsed = match keyword(line.trim(), "@attribute") {
            Some(rest) => attribute(Cursor(rest)),
            None => Err(Error::input(format!("expected @attribute, not {}", quote(&line)))),
        };
        attributes.push(parsed.map_err(|error| error.at_line(number))?);
        limits::check_columns(attributes.len())?;
    }
    Err(input!("the ARFF header has no @data line; check that the file is whole"))
}

fn attribute(mut cursor: Cursor) -> Result<Attribute> {
    let name = cursor.token(|c| c.is_whitespace() || c == '{')?.into_owned();
    let mut levels = Vec::new();
    let declared = if cursor.eat('{') {
        let commas = cursor.has_bare_comma();
        while !cursor.eat('}') {
            if cursor.at_end() {
                return Err(input!("the list of levels has no closing }; add one"));
            }
            levels.push(cursor.token(|c| c == '}' || parts(c, commas))?.trim().to_owned());
            cursor.eat(',');
        }
        Declared::Nominal(levels.clone())
    } else {
        match cursor.token(|c| c.is_whitespace() || c == '[')?.to_ascii_lowercase().as_str() {
            "numeric" | "real" | "integer" => Declared::Numeric,
            "string" => Declared::Text,
            "date" => Declared::Date(date_order(&cursor.token(|_| false)?)),
            other => {
                return Err(input!(
                    "attribute {} has type {}; use numeric, string, date or a list of levels, and \
                     quote a name that holds spaces",
                    quote(&name),
                    quote(other)
                ));
            }
        }
    };
    Ok(Attribute { name, declared, levels: levels.into_iter().collect() })
}

/// Whether a character ends a bare value. Where there are commas, a value may hold spaces.
fn parts(c: char, commas: bool) -> bool {
    if commas { c == ',' || c == '\t' } else { c.is_whitespace() }
}

/// The order of the fields in a pattern such as `dd/MM/yyyy`.
fn date_order(pattern: &str) -> Option<DateOrder> {
    match pattern.chars().find(|c| "yMd".contains(*c))? {
        'y' => Some(DateOrder::Ymd),
        'M' => Some(DateOrder::Mdy),
        _ => Some(DateOrder::Dmy),
    }
}

fn dense_row<'a>(cursor: &mut Cursor<'a>, width: usize) -> Result<Vec<Cow<'a, str>>> {
    // Weka also takes tabs or spaces between values.
    let commas = cursor.has_bare_comma() || width == 1;
    let mut cells = Vec::new();
    while cells.len() < width {
        let parted = cells.is_empty() || cursor.eat(',');
        if !parted && cursor.at_end() {
            return Err(input!(
                "this row has {} value(s), but {} attributes are declared; write ? for a \
                 missing value",
                cells.len(),
                width
            ));
        }
        cells.push(cursor.token(|c| parts(c, commas))?);
    }
    Ok(cells)
}

/// A value left out is zero, which for a nominal attribute is its first level.
fn sparse_row<'a>(
    cursor: &mut Cursor<'a>,
    attributes: &'a [Attribute],
) -> Result<Vec<Cow<'a, str>>> {
    let mut cells = vec![None; attributes.len()];
    while !cursor.eat('}') {
        let index = cursor.token(char::is_whitespace)?;
        let Some(cell @ None) = index.parse().ok().and_then(|at: usize| cells.get_mut(at)) else {
            return Err(Error::input(format!(
                "expected }} or a new index below {}, not {}",
                attributes.len(),
                quote(&index)
            )));
        };
        *cell = Some(cursor.token(|c| c == ',' || c == '}')?);
        cursor.eat(',');
    }
    let zero = |attribute: &'a Attribute| match &attribute.declared {
        Declared::Numeric => "0".into(),
        Declared::Nominal(levels) => match levels.first().map(String::as_str) {
            // A borrowed `?` is a bare one, and so missing.
            Some("?") => "?".to_owned().into(),
            first => first.unwrap_or("?").into(),
        },
        _ => "?".into(),
    };
    Ok(cells.into_iter().zip(attributes).map(|(cell, a)| cell.unwrap_or_else(|| zero(a))).collect())
}

/// Checks that no value is left over. Returns whether the row has a weight.
fn end_of_row(cursor: &mut Cursor, width: usize) -> Result<bool> {
    cursor.eat(',');
    let weighted = cursor.eat('{');
    if weighted || cursor.at_end() {
        return Ok(weighted);
    }
    Err(input!(
        "this row has more values than the {} attributes declared; quote any value that \
         holds a comma",
        width
    ))
}

fn check(cell: &str, attribute: &Attribute, missing: &[String]) -> Result<()> {
    let fault = match &attribute.declared {
        _ if is_missing(cell, missing) => return Ok(()),
        Declared::Nominal(_) if !attribute.levels.contains(cell) => "is not a declared level",
        Declared::Numeric if !cell.parse::<f32>().is_ok_and(f32::is_finite) => {
            "is not a finite number"
        }
        _ => return Ok(()),
    };
    Err(input!(
        "{} {}; correct it or the @attribute line, or list it in [missing]",
        quote(cell),
        fault
    ))
}

/// The rest of a line.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn at_end(&self) -> bool {
        self.0.trim_start().chars().next().is_none_or(|c| c == '%')
    }

    fn has_bare_comma(&self) -> bool {
        let mut ahead = Cursor(self.0);
        while !ahead.at_end() && ahead.token(|c| c == ',' || c.is_whitespace()).is_ok() {
            if ahead.eat(',') {
                return true;
            }
        }
        false
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.0.trim_start().strip_prefix(wanted).map(|rest| self.0 = rest).is_some()
    }

    /// A quoted value, or bare text up to a character that `ends` it or a comment.
    fn token(&mut self, ends: impl Fn(char) -> bool) -> Result<Cow<'a, str>> {
        let rest = self.0.trim_start();
        let Some(mark) = rest.chars().next().filter(|c| ['\'', '"'].contains(c)) else {
            let end = rest.find(|c| c == '%' || ends(c)).unwrap_or(rest.len());
            self.0 = &rest[end..];
            return Ok(rest[..end].trim_end().into());
        };
        let mut text = String::new();
        let mut chars = rest[1..].chars();
        while let Some(c) = chars.next() {
            if c == mark {
                self.0 = chars.as_str();
                return Ok(text.into());
            }
            text.extend(match (c == '\\').then(|| chars.next()) {
                None => Some(c),
                Some(Some('n')) => Some('\n'),
                Some(Some('r')) => Some('\r'),
                Some(Some('t')) => Some('\t'),
                Some(escaped) => escaped,
            });
        }
        Err(input!("the quote before {} is never closed; close it", quote(&text)))
    }
}
