//! Reading Weka's ARFF format, dense and sparse.

use std::borrow::Cow;
use std::collections::HashSet;

use super::ReadOptions;
use super::blocks::Blocks;
use super::lines::Lines;
use crate::base::{Error, Result, input, limits, quote};
use crate::dates::DateOrder;
use crate::table::{Cell, DecimalMark, Declared, Table, TableBuilder, is_missing};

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
    // ARFF has one missing token, `?`. A declared level such as `NA` is an ordinary value.
    let given = options.missing.clone().unwrap_or_default();
    // An unquoted `?` is stored as an empty cell. The table still lists `?` as missing, so that a
    // model treats it so, unless the file also uses a quoted `'?'` as a value.
    let mut is_value = attributes.iter().any(|attribute| attribute.levels.contains("?"));
    let token = (!is_value).then(|| "?".to_owned());
    builder.set_missing_tokens(&[&given, token.as_slice()].concat());
    builder.table.decimal.native = true;
    builder.table.decimal.asked = options.decimal.filter(|&mark| mark != DecimalMark::Point);
    if blocks.is_whole() {
        check_sparse_rows_ahead(lines, attributes.len())?;
    }
    let (mut implied, mut first_weight) = (0, None);
    while let Some((number, line)) = lines.next()? {
        if Cursor(&line).at_end() {
            continue;
        } else if Cursor(&line).eat('{') {
            implied += attributes.len() as u64;
            limits::check_implied(implied).map_err(|error| error.at_line(number))?;
        }
        let (mut cells, weight) = row(&line, &attributes, Separators::Weka)
            .or_else(|_| row(&line, &attributes, Separators::Commas))
            .map_err(|error| error.at_line(number))?;
        if weight != *first_weight.get_or_insert(weight) {
            return Err(input!(
                "the rows have different weights, in braces, but every row counts once here; \
                 delete the weights; or draw rows by weight, with Weka's Resample filter"
            )
            .at_line(number));
        }
        for (cell, attribute) in cells.iter_mut().zip(&attributes) {
            let is_nan =
                attribute.declared == Declared::Numeric && cell.eq_ignore_ascii_case("NaN");
            if is_nan || matches!(cell, Cow::Borrowed("?")) {
                *cell = "".into();
            }
            check(cell.trim(), attribute, &given)
                .map_err(|error| error.at_line(number).at_column(quote(&attribute.name)))?;
            if cell == "?" && attribute.declared == Declared::Text && !is_value {
                is_value = true;
                builder.set_missing_tokens(&given);
            }
        }
        blocks.make_room(&mut builder)?;
        builder.push_line(number, cells.iter().map(|cell| Cell::Text(cell)))?;
    }
    let table = blocks.last(builder);
    if table.rows() == 0 {
        return Err(input!("there are no rows after @data; check that the file is whole"));
    }
    Ok(table)
}

/// Counts the leading sparse rows, so that a file that would expand past the limit is refused early.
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
        levels = list_of_levels(Cursor(cursor.0), Separators::Weka)?;
        let known: HashSet<String> = levels.iter().cloned().collect();
        let mut phrases = list_of_levels(cursor, Separators::Commas).unwrap_or_default();
        if phrases.len() > 1 {
            phrases.retain(|phrase| !known.contains(phrase));
            levels.extend(phrases);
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

fn list_of_levels(mut cursor: Cursor, separators: Separators) -> Result<Vec<String>> {
    let mut levels = Vec::new();
    while !cursor.eat('}') {
        if cursor.at_end() || cursor.eat('{') {
            return Err(input!("the list of levels has no closing }; add one"));
        }
        levels.push(cursor.token(|c| separators.ends(c))?.trim().to_owned());
        cursor.eat_commas(separators);
    }
    Ok(levels)
}

/// What separates unquoted values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Separators {
    /// Any run of commas and white space.
    Weka,
    /// One comma or tab. This is tried second, for files with empty cells or unquoted spaces.
    Commas,
}

impl Separators {
    fn ends(self, c: char) -> bool {
        [',', '\t', '{', '}'].contains(&c) || self == Self::Weka && c.is_ascii_whitespace()
    }
}

/// The order of the fields in a pattern such as `dd/MM/yyyy`.
fn date_order(pattern: &str) -> Option<DateOrder> {
    match pattern.chars().find(|c| "yMd".contains(*c))? {
        'y' => Some(DateOrder::Ymd),
        'M' => Some(DateOrder::Mdy),
        _ => Some(DateOrder::Dmy),
    }
}

/// A row's values and its weight. A quoted value is owned, and a bare one borrowed.
fn row<'a>(
    line: &'a str,
    attributes: &'a [Attribute],
    separators: Separators,
) -> Result<(Vec<Cow<'a, str>>, f64)> {
    let mut cursor = Cursor(line);
    let cells = match cursor.eat('{') {
        true => sparse_row(&mut cursor, attributes, separators)?,
        false => dense_row(&mut cursor, attributes.len(), separators)?,
    };
    Ok((cells, end_of_row(&mut cursor, attributes.len())?))
}

fn dense_row<'a>(
    cursor: &mut Cursor<'a>,
    width: usize,
    separators: Separators,
) -> Result<Vec<Cow<'a, str>>> {
    let mut cells = Vec::new();
    while cells.len() < width {
        let has_comma = cells.is_empty() || cursor.eat_commas(separators);
        if !has_comma && cursor.at_end() || cursor.eat('{') {
            return Err(input!(
                "this row has {} value(s), but {} attributes are declared; write ? for a \
                 missing value",
                cells.len(),
                width
            ));
        }
        cells.push(cursor.token(|c| separators.ends(c))?);
    }
    Ok(cells)
}

/// A value left out is zero, which for a nominal attribute is its first level.
fn sparse_row<'a>(
    cursor: &mut Cursor<'a>,
    attributes: &'a [Attribute],
    separators: Separators,
) -> Result<Vec<Cow<'a, str>>> {
    let mut cells = vec![None; attributes.len()];
    while !cursor.eat('}') {
        let index = cursor.token(char::is_whitespace)?;
        let Some(cell @ None) = index.parse().ok().and_then(|at: usize| cells.get_mut(at)) else {
            let (count, found) = (attributes.len(), quote(&index));
            return Err(Error::input(format!(
                "expected }} or a new index below {count}, not {found}"
            )));
        };
        *cell = Some(cursor.token(|c| separators.ends(c))?);
        cursor.eat_commas(separators);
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

/// Checks that no value is left over. Returns the row's weight.
fn end_of_row(cursor: &mut Cursor, width: usize) -> Result<f64> {
    cursor.eat_commas(Separators::Weka);
    if cursor.at_end() {
        return Ok(1.0);
    } else if cursor.eat('{') {
        let weight = cursor.token(|c| c == '}')?;
        let number = weight.parse().ok().filter(|number: &f64| number.is_finite());
        return number
            .ok_or_else(|| input!("the weight {} is not a number; delete it", quote(&weight)));
    }
    Err(input!(
        "this row has more values than the {} attributes declared; quote any value that \
         holds a comma or a space",
        width
    ))
}

fn check(cell: &str, attribute: &Attribute, missing: &[String]) -> Result<()> {
    let fault = match &attribute.declared {
        _ if is_missing(cell, missing) => return Ok(()),
        Declared::Text => return Ok(()),
        _ if cell == "?" && !attribute.levels.contains(cell) => "is in quotes, and so not missing",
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

/// The part of a line that has not been parsed yet.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn at_end(&self) -> bool {
        self.0.trim_start().chars().next().is_none_or(|c| c == '%')
    }

    /// Skips the commas between two values, and returns whether there was one.
    fn eat_commas(&mut self, separators: Separators) -> bool {
        let found = self.eat(',');
        while separators == Separators::Weka && self.eat(',') {}
        found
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
