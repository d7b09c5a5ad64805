//! Rows that are answered as they come. Each is read as it would be alone, so its answer does not
//! depend on when it came, and a row that cannot be read stops no other.

mod blocks;
mod delimited;
mod head;
mod json;
mod parser;

use std::io::Read;
use std::path::Path;

use super::lines::Lines;
use super::source::{Source, name_of};
use super::{Format, ReadOptions};
use crate::base::{Error, Message, Result, input};
use crate::dataset::{Dataset, Roles};
use crate::model::Model;
use crate::model::inputs::columns;
use crate::table::Cell;
pub(crate) use blocks::Arrival;
use blocks::Blocks;
use parser::Parser;

/// CSV or JSON lines for a model, read in constant memory.
pub struct Pipe {
    lines: Lines<'static>,
    parser: Box<dyn Parser>,
    blocks: Blocks,
    is_json: bool,
    notes: Vec<Message>,
}

impl Pipe {
    /// Whether a path's name says that it holds JSON lines.
    pub fn is_named_jsonl(path: &Path) -> bool {
        let ending = path.extension().unwrap_or_default();
        ["jsonl", "ndjson"].iter().any(|own| ending.eq_ignore_ascii_case(own))
    }

    /// Opens standard input, for `-`, or a file of JSON lines. `ids` are the columns to keep besides
    /// the model's. There is no pipe for any other path or format, and `options` then reads it from its start.
    pub fn open(
        path: &Path,
        options: &mut ReadOptions,
        (roles, ids): (&Roles, &[String]),
        model: &Model,
    ) -> Result<Option<Self>> {
        let (name, is_stdin) = (name_of(path), path == Path::new("-"));
        let is_named = Self::is_named_jsonl(path) && options.format.is_none();
        if !(is_stdin || is_named) || options.transpose || roles.labels_file.is_some() {
            return Ok(None);
        }
        let mut open = || {
            let mut reader: Box<dyn Read> = if is_stdin {
                Box::new(std::io::stdin())
            } else {
                Box::new(std::fs::File::open(path)?)
            };
            let head = head::read(&mut reader, model, options)?;
            let mut own = model.read_options(options);
            own.format = own.format.or(is_named.then_some(Format::JsonLines));
            let Some(format) = head::format(&head, &own) else {
                options.taken = if is_stdin { head } else { Vec::new() };
                return Ok(None);
            };
            let mut blocks = Blocks {
                roles: roles.for_answers(),
                with_commas: columns(model.pipeline().encoder())
                    .any(|own| own.decimal_mark() == ','),
                most_rows: model.explained_height(),
                rows: 0,
                faults: 0,
                first_fault: None,
            };
            let is_json = format == Format::JsonLines;
            let (parser, skipped, notes): (Box<dyn Parser>, _, _) = if is_json {
                let parser = json::Json::new(&name, &own, (&mut blocks.roles, ids), model)?;
                (Box::new(parser), own.skip_rows.unwrap_or(0), Vec::new())
            } else {
                let (parser, skipped, notes) = delimited::open(&name, &head, &own, &blocks, model)?;
                (Box::new(parser), skipped, notes)
            };
            let source = Source::new(&name, std::io::Cursor::new(head).chain(reader))?;
            let mut lines = Lines::new(source, own.encoding.as_deref())?;
            lines.damaged = Some(Default::default());
            lines.skip(skipped)?;
            Ok(Some(Self { lines, parser, blocks, is_json, notes }))
        };
        open().map_err(|error: Error| error.in_file(&name))
    }

    /// Whether it holds JSON lines.
    pub fn is_json(&self) -> bool {
        self.is_json
    }

    /// What the user should know of how it is read.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// A made-up row with the pipe's columns, which the model can answer.
    pub(crate) fn example(&mut self, model: &Model) -> Result<Dataset> {
        let empty = self.parser.builder().take_block();
        let blank = self.blocks.one_row(&empty, 0, |_| Cell::Text(""))?;
        // A matrix may take no blanks.
        let zeros = model.pipeline().encoder().scaling().map(|_| model.columns_in(&blank));
        let mut cells = vec![Cell::Text(""); empty.columns().len()];
        zeros.transpose()?.into_iter().flatten().for_each(|at| cells[at] = Cell::Number(0.0));
        self.blocks.one_row(&empty, 0, |at| cells[at])
    }

    /// Hands over everything that arrives, in order, without waiting for more. If `visit` refuses
    /// some rows, it must have done nothing with them, and is given them again one by one.
    pub(crate) fn for_each(
        &mut self,
        visit: &mut dyn FnMut(Arrival<'_>) -> Result<()>,
    ) -> Result<()> {
        let Self { lines, parser, blocks, .. } = self;
        let name = parser.builder().table.name().to_owned();
        loop {
            if !lines.is_ready() || parser.builder().table.rows() == blocks.most_rows {
                blocks.hand_over(parser.builder(), visit)?;
            }
            if lines.peek(0).map_err(|error| error.in_file(&name))?.is_none() {
                return blocks.hand_over(parser.builder(), visit);
            }
            if let Some(fault) = parser.read(lines).map_err(|error| error.in_file(&name))? {
                blocks.hand_over(parser.builder(), visit)?;
                blocks.refuse(fault, visit)?;
            }
        }
    }

    /// Fails if some row could not be read.
    pub fn check(&self) -> Result<()> {
        let Blocks { rows, faults, first_fault: Some(first), .. } = &self.blocks else {
            return Ok(());
        };
        let count = input!("{} of {} rows could not be read, and have no answer", faults, rows);
        Err(count.with_remedy(first.message().clone()))
    }
}
