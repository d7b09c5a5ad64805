//! CSV in a pipe.

use nrbm_core::encode::ColumnKind;

use super::blocks::Blocks;
use super::head;
use super::parser::{Fault, Parser, damage_within};
use crate::base::{Error, Message, Result, message};
use crate::model::Model;
use crate::model::inputs::columns;
use crate::read::delimited::{SEMICOLON, sample, separator};
use crate::read::lines::Lines;
use crate::read::record::{Record, split_within};
use crate::read::rows::Rows;
use crate::read::{ReadOptions, Separator, blocks, layout};
use crate::table::{Cell, TableBuilder};

pub(super) struct Delimited {
    separator: Separator,
    rows: Rows,
    record: Record,
    /// The columns that the model reads as anything but prose.
    one_line: Vec<usize>,
}

/// Finds the table in the `head`. Returns its parser, the lines above it, and what the user should know.
pub(super) fn open(
    name: &str,
    head: &[u8],
    options: &ReadOptions,
    blocks: &Blocks,
    model: &Model,
) -> Result<(Delimited, usize, Vec<Message>)> {
    let attempt = |head: &[u8]| {
        let mut lines = head::lines(head, options)?;
        let (separator, _) = separator(&mut lines, options)?;
        let mut layout = layout::find(&sample(&mut lines, separator)?, options)?;
        let (above, mut notes) =
            (layout.first_line as usize - 1, std::mem::take(&mut layout.notes));
        let has_header = layout.names.is_some();
        if !has_header && model.pipeline().encoder().scaling().is_none() {
            notes.push(message!("there is no header, so the columns are matched by position"));
        }
        let mut rows = Rows::new(name, layout, options)?;
        (rows.is_piped, rows.builder.table.decimal.semicolons) = (true, separator == SEMICOLON);
        let blank = blocks.one_row(&rows.builder.take_block(), 0, |_| Cell::Text(""))?;
        let used = model.columns_in(&blank)?.into_iter().zip(columns(model.pipeline().encoder()));
        let one_line =
            used.filter(|(_, own)| own.kind() != ColumnKind::Words).map(|own| own.0).collect();
        let parser = Delimited { separator, rows, record: Record::default(), one_line };
        Ok::<_, Error>((has_header, (parser, above, notes)))
    };
    // Faulty rows among the first few could hide a header, which alone is then enough.
    let alone =
        head.split_inclusive(|&byte| byte == b'\n').take(1 + options.skip_rows.unwrap_or(0));
    let alone = &head[..alone.map(<[u8]>::len).sum()];
    let found = match attempt(head) {
        Ok(found @ (true, _)) => found,
        outcome => match attempt(alone) {
            Ok(found @ (true, _)) if outcome.is_err() || options.column_hint.is_some() => found,
            other => outcome.or_else(|error| other.map_err(|_| error))?,
        },
    };
    Ok(found.1)
}

impl Parser for Delimited {
    fn builder(&mut self) -> &mut TableBuilder {
        &mut self.rows.builder
    }

    fn read(&mut self, lines: &mut Lines) -> Result<Option<Fault>> {
        let Self { separator, rows, record, one_line } = self;
        let line = lines.number(0);
        let (count, error) = match split_within(lines, 0, *separator, one_line, record) {
            Ok(count) => (count, None),
            Err(error) if lines.has_failed() => return Err(error),
            Err(error) => (1, Some(error)),
        };
        let error = damage_within(lines, count).or(error).or_else(|| {
            record.pad();
            rows.push(record, &mut blocks::Blocks::whole()).err()
        });
        lines.skip(count)?;
        Ok(error.map(|error| Fault {
            line,
            error,
            cells: record.cells().map(str::to_owned).collect(),
        }))
    }
}
