//! JSON lines in a pipe. Each row may have its own keys, and a key that is left out is blank.

use std::collections::HashMap;

use nrbm_core::encode::spelling::same_name;
use serde_json::Value;

use super::parser::{Fault, Parser, damage_within};
use crate::base::{Result, input, list, quote};
use crate::dataset::Roles;
use crate::model::Model;
use crate::model::inputs::columns;
use crate::read::ReadOptions;
use crate::read::json_lines::{Cells, Row};
use crate::read::lines::Lines;
use crate::table::{Meaning, TableBuilder, nearest};

/// Further keys are looked up each time, so that ever new ones cannot fill the memory.
const MOST_OTHER_KEYS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Column(usize),
    /// A column that training left out.
    Unused,
    Unknown,
}

pub(super) struct Json {
    builder: TableBuilder,
    /// The model's columns, and then those that the user named.
    columns: Vec<Meaning>,
    separators: Vec<char>,
    /// The columns that every row must have, for its answer to be told from the others.
    ids: Vec<usize>,
    trained: Vec<String>,
    keys: HashMap<String, Key>,
}

impl Json {
    pub(super) fn new(
        name: &str,
        options: &ReadOptions,
        (roles, ids): (&mut Roles, &[String]),
        model: &Model,
    ) -> Result<Self> {
        let (mut all, trained) = (model.meanings(), model.notes().source.columns.clone());
        let own = columns(model.pipeline().encoder()).filter(|own| own.meaning().part() < 2);
        let mut separators = Vec::from_iter(own.map(|own| own.separator().unwrap_or(';')));
        if options.column_hint.is_none() && !trained.is_empty() {
            // A training file with no header is matched by position, so all its columns are needed.
            all = trained.iter().map(|name| Meaning::new(name)).collect();
            separators.resize(all.len(), ';');
        }
        for said in &roles.columns {
            let names = || said.aliases.iter().chain([&said.name]);
            let own = all.iter_mut().find(|own| names().any(|name| is_called(own, name)));
            own.into_iter().for_each(|own| own.aliases.extend(names().cloned()));
        }
        if let ([only], Some(text)) = (&mut all[..], roles.text.take()) {
            only.aliases.push(text);
        }
        let named = ids.iter().chain(roles.of_a_table()).flat_map(|names| names.split(','));
        for name in named.chain(roles.columns.iter().map(|said| &*said.name)) {
            if !all.iter().any(|own| is_called(own, name)) {
                all.push(Meaning::new(name));
            }
        }
        roles.ignore.extend(all[separators.len()..].iter().map(|own| own.name.clone()));
        let mut builder = TableBuilder::new(name, all.iter().map(|own| &own.name))?;
        options.missing.iter().for_each(|tokens| builder.set_missing_tokens(tokens));
        builder.table.decimal.asked = options.decimal;
        let keys = all.iter().map(|own| own.name.clone()).zip((0..).map(Key::Column)).collect();
        let ids = ids.iter().flat_map(|names| names.split(','));
        let ids = ids.filter_map(|name| all.iter().position(|own| is_called(own, name))).collect();
        Ok(Self { builder, columns: all, ids, separators, trained, keys })
    }

    fn key(&mut self, name: &str) -> Key {
        if let Some(&key) = self.keys.get(name) {
            return key;
        }
        let is_trained =
            |is_same: fn(&str, &str) -> bool| self.trained.iter().any(|own| is_same(own, name));
        let key = match self.columns.iter().position(|own| is_called(own, name)) {
            Some(column) if !is_trained(|a, b| a == b) => Key::Column(column),
            _ if is_trained(same_name) => Key::Unused,
            _ => Key::Unknown,
        };
        if self.keys.len() < self.columns.len() + MOST_OTHER_KEYS {
            self.keys.insert(name.to_owned(), key);
        }
        key
    }

    fn fill(&mut self, line: &str, cells: &mut Cells) -> Result<()> {
        let needed = self.separators.len();
        let entries = match Row::parse(line)? {
            Row::Object(entries) => entries,
            Row::Array(values) if values.len() == needed => {
                let set = |(at, value)| self.set(cells, at, value);
                return values.into_iter().enumerate().try_for_each(set);
            }
            Row::Array(values) => {
                return Err(input!(
                    "it lists {} values, but the model takes {}",
                    values.len(),
                    needed
                ));
            }
        };
        // Every entry is taken before a fault is returned, so that the row's id is known.
        let (mut unknown, mut outcome) = (Vec::new(), Ok(()));
        for (name, value) in entries {
            match self.key(&name) {
                Key::Column(at) => outcome = outcome.and(self.set(cells, at, value)),
                Key::Unused => {}
                Key::Unknown => unknown.push(name),
            }
        }
        outcome?;
        if let Some(&at) = self.ids.iter().find(|&&at| at >= needed && !cells.has(at)) {
            return Err(input!("it lacks {}, which [id] names", quote(&self.columns[at].name)));
        }
        let absent = || (0..needed).filter(|&at| !cells.has(at)).map(|at| &*self.columns[at].name);
        for name in &unknown {
            if let Some(meant) = nearest(name, absent()).first() {
                return Err(input!(
                    "it has {}, which the model does not know, and lacks {}; rename the key, or add that one as null",
                    quote(name),
                    quote(meant)
                ));
            }
        }
        match !unknown.is_empty() && absent().count() == needed {
            true => Err(input!(
                "it has none of the model's columns, such as {}",
                list(absent().take(3), ", ")
            )),
            false => Ok(()),
        }
    }

    fn set(&self, cells: &mut Cells, at: usize, value: Value) -> Result<()> {
        cells.set(
            at,
            &self.columns[at].name,
            value,
            self.separators.get(at).copied().unwrap_or(';'),
        )
    }
}

fn is_called(column: &Meaning, name: &str) -> bool {
    column.aliases.iter().chain([&column.name]).any(|own| own == name || same_name(own, name))
}

impl Parser for Json {
    fn builder(&mut self) -> &mut TableBuilder {
        &mut self.builder
    }

    fn read(&mut self, lines: &mut Lines) -> Result<Option<Fault>> {
        let damage = damage_within(lines, 1);
        let Some((line, text)) = lines.next()?.filter(|(_, text)| !text.trim().is_empty()) else {
            return Ok(None);
        };
        let mut cells = Cells::new(self.columns.len());
        let error = damage.or(self.fill(&text, &mut cells).err());
        let cells = (0..self.columns.len()).map(|at| cells.get(at));
        match error {
            None => self.builder.push_line(line, cells).map(|()| None),
            Some(error) => {
                Ok(Some(Fault { line, error, cells: cells.map(|cell| cell.to_string()).collect() }))
            }
        }
    }
}
