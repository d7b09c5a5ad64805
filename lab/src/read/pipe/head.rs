//! The first bytes of a pipe, which are all that its layout can be told from.

use std::io::Read;

use crate::base::Result;
use crate::model::Model;
use crate::read::json_lines::Row;
use crate::read::lines::Lines;
use crate::read::source::{Source, read_some};
use crate::read::{Format, ReadOptions, collection, images, sniff};

/// With this much, nothing more is waited for.
const MOST_BYTES: usize = 16 << 20;
const MOST_TITLES: usize = 200;

/// Reads what has come, and waits only until there is a whole line that may belong to a table.
pub(super) fn read(reader: &mut dyn Read, model: &Model, options: &ReadOptions) -> Result<Vec<u8>> {
    let (mut head, mut chunk) = (Vec::new(), vec![0; 64 << 10]);
    let has_one_column = model.pipeline().encoder().columns() == 1;
    let is_title = |line: &[u8]| {
        let cells = line.split(|byte| b",;\t|".contains(byte));
        let numbers = line
            .split(u8::is_ascii_whitespace)
            .all(|word| word.iter().all(|byte| !byte.is_ascii_alphabetic()));
        match line.trim_ascii() {
            [] | [b'%', ..] | [b'#', b' ', ..] | [b's', b'e', b'p', b'=', ..] => true,
            [b'{' | b'[', ..] => false,
            _ => {
                !has_one_column
                    && !numbers
                    && cells.filter(|cell| !cell.trim_ascii().is_empty()).count() < 2
            }
        }
    };
    loop {
        let count = read_some(reader, &mut chunk)?;
        head.extend_from_slice(&chunk[..count]);
        if count == 0 {
            // The last line needs no end, but is now known to be whole.
            return Ok(head);
        }
        let whole = whole_lines(&head).split_inclusive(|&byte| byte == b'\n');
        let mut lines = whole.skip(options.skip_rows.unwrap_or(0)).enumerate();
        let is_json = options.format == Some(Format::JsonLines);
        if is_json
            || head.len() > MOST_BYTES
            || lines.any(|(at, line)| at >= MOST_TITLES || !is_title(line))
        {
            return Ok(head);
        }
    }
}

fn whole_lines(head: &[u8]) -> &[u8] {
    &head[..memchr::memrchr2(b'\n', b'\r', head).map_or(0, |end| end + 1)]
}

/// The whole lines of the head, or its one line if that has no end.
pub(super) fn lines<'a>(head: &'a [u8], options: &ReadOptions) -> Result<Lines<'a>> {
    let whole = Some(whole_lines(head)).filter(|whole| !whole.is_empty()).unwrap_or(head);
    let mut lines = Lines::new(Source::new("", whole)?, options.encoding.as_deref())?;
    lines.damaged = Some(Default::default());
    lines.skip(options.skip_rows.unwrap_or(0))?;
    Ok(lines)
}

/// The format, if it is CSV or JSON lines, and a line of it can be read as soon as it has come.
pub(super) fn format(head: &[u8], options: &ReadOptions) -> Option<Format> {
    let start = &head[..head.len().min(sniff::HEAD_BYTES)];
    let is_packed =
        sniff::is_zip(start) || start.starts_with(&[0x1f, 0x8b]) || collection::is_tar(start);
    let is_wide = start.starts_with(b"\xff\xfe")
        || start.starts_with(b"\xfe\xff")
        || start.get(..2).is_some_and(|two| two.contains(&0));
    let sniffed = || {
        // Damage in a later line is only that row's.
        let first = start.split_inclusive(|&byte| byte == b'\n').next()?;
        sniff::binary(first, options).ok()?.is_none().then_some(())?;
        let mut lines = lines(head, options).ok().filter(|_| !images::is_image(start))?;
        // A first row that is faulty JSON is still one of JSON lines.
        let first = lines.peek(0).ok()??.trim();
        let is_json = first.len() > 1 && first.starts_with('{')
            || first.starts_with('[') && first.ends_with(']') && Row::parse(first).is_ok();
        if is_json { Some(Format::JsonLines) } else { sniff::text(&mut lines).ok() }
    };
    let format = options.format.or_else(sniffed).filter(|_| !is_packed && !is_wide);
    format.filter(|format| matches!(format, Format::Csv | Format::JsonLines))
}
