//! A random sample of a file's rows that stays within a size, however long the file turns out.
//!
//! Each row has a random priority, and those with the lowest stay. A few rows stay whatever theirs
//! is: the first of each class, and the first to show that a column varies or is not all numbers.

use std::collections::{BTreeMap, HashSet};

use super::distinct::Distinct;
use crate::base::{Extent, Matrix, Random, Result, Storage};
use crate::dataset::{Input, MOST_CLASSES};
use crate::table::{Clues, Column, Sampled, Table, TableBuilder, is_missing, is_number};

/// Enough spellings of labels to show that there are too many classes, even if some are alike.
pub(super) const MOST_LABELS: usize = 2 * MOST_CLASSES;
/// What a kept row, and each of its cells, costs besides its content.
const ROW_BYTES: usize = 192;
const CELL_BYTES: usize = 6;
/// Parts the cells of a kept row. It is never part of UTF-8.
const BETWEEN: u8 = 0xff;
const PRIORITY_SEED: u64 = 0x7361_6d70_6c65;

/// In [0, 1). The rows of one patient share theirs, so that they are kept or held out together.
pub(super) fn priorities(block: &Input, first: usize, group: Option<usize>) -> Vec<f32> {
    let of = |key: u64| (Random::new(PRIORITY_SEED, key).uniform() as f32).min(1.0_f32.next_down());
    patients(block, first, group).map(of).collect()
}

/// A number for each row's patient, which is the same in every block.
pub(super) fn patients(
    block: &Input,
    first: usize,
    group: Option<usize>,
) -> impl Iterator<Item = u64> {
    let patient = move |row: usize| {
        let (Input::Table(table), Some(group)) = (block, group) else { return None };
        let name = table.columns()[group].text(row);
        let mix = |key: u64, byte: u8| (key ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        (!is_missing(name, table.missing_tokens()))
            .then(|| crate::table::spellings::patient_key(name).bytes().fold(u64::MAX, mix))
    };
    (0..block.rows()).map(move |row| patient(row).unwrap_or((first + row) as u64))
}

/// One row, apart from its block.
enum Content {
    Cells { line: u64, text: Box<[u8]>, count: usize },
    Values { stored: Storage, label: Option<String> },
}

impl Content {
    fn of(block: &Input, row: usize) -> Self {
        match block {
            Input::Table(table) => {
                let cells: Vec<&[u8]> =
                    table.columns().iter().map(|column| column.text(row).as_bytes()).collect();
                let text = cells.join(&BETWEEN).into();
                Self::Cells { line: table.line(row), text, count: cells.len() }
            }
            Input::Matrix(matrix) => {
                let mut stored = matrix.storage.empty();
                stored.append(&matrix.storage, row..row + 1, matrix.columns);
                Self::Values { stored, label: matrix.labels.as_ref().map(|all| all[row].clone()) }
            }
        }
    }

    /// What [`Content::bytes`] would add up to over a block.
    fn bytes_of_all(block: &Input) -> usize {
        let of_column = |column: &Column| -> usize {
            (0..block.rows()).map(|row| column.text(row).len() + 1 + CELL_BYTES).sum()
        };
        block.rows() * ROW_BYTES
            + match block {
                Input::Table(table) => table.columns().iter().map(of_column).sum(),
                Input::Matrix(matrix) => matrix.storage.bytes(),
            }
    }

    fn bytes(&self) -> usize {
        ROW_BYTES
            + match self {
                Self::Cells { text, count, .. } => text.len() + CELL_BYTES * count,
                Self::Values { stored, .. } => stored.bytes(),
            }
    }
}

/// Takes in a file's blocks.
#[derive(Default)]
pub(super) struct Sampler {
    most_bytes: usize,
    /// By the bits of the priority, which order as it does, then by row.
    kept: BTreeMap<(u32, usize), Content>,
    witnesses: BTreeMap<usize, (f32, Content)>,
    /// Of `kept`, and of `witnesses`.
    bytes: [usize; 2],
    /// Each column's cell, for as long as it has only one.
    constants: Vec<Option<Box<str>>>,
    /// Those of a matrix's columns.
    extents: Vec<Extent>,
    classes: HashSet<String>,
    distinct: Distinct,
    /// What a sample of every row would take.
    pub(super) whole_bytes: usize,
    /// Every row with a lower priority is kept.
    pub(super) complete_below: f32,
    pub(super) rows: usize,
    pub(super) clues: Clues,
}

/// The roles that bear on which rows are kept.
#[derive(Clone, Copy, Default)]
pub(super) struct Keys<'a> {
    pub(super) label: Option<usize>,
    pub(super) group: Option<usize>,
    /// Rows to keep for their labels, when those are in another file.
    pub(super) wanted: Option<&'a HashSet<usize>>,
}

impl Sampler {
    pub(super) fn new(most_bytes: usize) -> Self {
        Self { most_bytes, complete_below: 1.0, ..Self::default() }
    }

    pub(super) fn add(&mut self, block: &Input, keys: Keys<'_>) {
        let (new_classes, novelties) = (self.new_classes(block, keys.label), self.novelties(block));
        for (row, priority) in priorities(block, self.rows, keys.group).into_iter().enumerate() {
            let place = self.rows + row;
            let is_new_class =
                new_classes.contains(&row) || keys.wanted.is_some_and(|rows| rows.contains(&place));
            if is_new_class && self.bytes[1] < self.most_bytes / 2
                || novelties.contains(&row) && self.bytes[1] < self.most_bytes / 4
            {
                let content = Content::of(block, row);
                self.bytes[1] += content.bytes();
                self.witnesses.insert(place, (priority, content));
            } else if priority < self.complete_below {
                let content = Content::of(block, row);
                self.bytes[0] += content.bytes();
                self.kept.insert((priority.to_bits(), place), content);
            }
            while self.bytes() > self.most_bytes
                && self.kept.len() > 1
                && let Some(((priority, _), content)) = self.kept.pop_last()
            {
                self.bytes[0] -= content.bytes();
                self.complete_below = f32::from_bits(priority);
            }
        }
        self.rows += block.rows();
        self.whole_bytes += Content::bytes_of_all(block);
    }

    fn bytes(&self) -> usize {
        self.bytes[0] + self.bytes[1]
    }

    fn new_classes(&mut self, block: &Input, label: Option<usize>) -> HashSet<usize> {
        let label_of = |row: usize| match block {
            Input::Table(table) => Some(table.columns()[label?].text(row)),
            Input::Matrix(matrix) => Some(matrix.labels.as_ref()?[row].as_str()),
        };
        let seen = &mut self.classes;
        let mut is_new = |label: &str| {
            seen.len() < MOST_LABELS && !seen.contains(label) && seen.insert(label.into())
        };
        (0..block.rows()).filter(|&row| label_of(row).is_some_and(&mut is_new)).collect()
    }

    /// Notes what a block shows of each column, and returns the rows of a table that show something new.
    fn novelties(&mut self, block: &Input) -> HashSet<usize> {
        let table = match block {
            Input::Table(table) => table,
            Input::Matrix(matrix) => {
                Extent::gather(&mut self.extents, matrix);
                return HashSet::new();
            }
        };
        let (columns, mut rows) = (table.columns(), HashSet::new());
        if self.rows == 0 {
            self.constants = columns.iter().map(|column| Some(column.text(0).into())).collect();
            rows.insert(0);
        }
        let were_plain: Vec<bool> =
            (0..columns.len()).map(|at| !self.clues.has_non_number(at)).collect();
        self.clues.add(table);
        self.clues.add_extents(table);
        self.distinct.add(table);
        for (at, (column, constant)) in columns.iter().zip(&mut self.constants).enumerate() {
            let first =
                |test: &dyn Fn(&str) -> bool| (0..table.rows()).find(|&row| test(column.text(row)));
            if were_plain[at] && self.clues.has_non_number(at) {
                rows.extend(first(&|cell| !is_number(cell)));
            }
            if let Some(only) = constant.take_if(|only| column.levels().any(|cell| cell != &**only))
            {
                rows.extend(first(&|cell| cell != &*only));
            }
        }
        rows
    }

    /// The kept rows in the file's order, in the form of the last block.
    pub(super) fn finish(&mut self, last: Input) -> Result<Sample> {
        let kept = std::mem::take(&mut self.kept).into_iter();
        let mut all = std::mem::take(&mut self.witnesses);
        all.extend(kept.map(|((bits, row), content)| (row, (f32::from_bits(bits), content))));
        let (rows, priorities): (Vec<u32>, _) =
            all.iter().map(|(&row, &(priority, _))| (row as u32, priority)).unzip();
        let contents = all.into_values().map(|(_, content)| content);
        let (mut extents, mut unvaried) = (std::mem::take(&mut self.extents), Vec::new());
        let mut distinct = Vec::new();
        let input = match last {
            Input::Table(last) => {
                let mut table = join_cells(&last, contents)?;
                table.sampled = Some(Sampled { rows: rows.clone(), file_rows: self.rows });
                for (place, column) in
                    self.clues.settle(&mut table).into_iter().zip(table.columns())
                {
                    extents.push(self.clues.extent(place, column));
                    distinct.push(self.distinct.of(place));
                    if column.distinct() == 1 && self.constants[place].is_none() {
                        unvaried.push(column.name().to_owned());
                    }
                }
                Input::Table(table)
            }
            Input::Matrix(last) => Input::Matrix(join_values(last, contents)),
        };
        Ok(Sample { input, rows, priorities, extents, distinct, unvaried })
    }
}

/// The rows that were kept, with the number and priority of each.
pub(super) struct Sample {
    pub(super) input: Input,
    pub(super) rows: Vec<u32>,
    pub(super) priorities: Vec<f32>,
    /// Of each column in the whole file.
    pub(super) extents: Vec<Extent>,
    /// About how many different cells each column of a table has in the whole file.
    pub(super) distinct: Vec<usize>,
    /// The columns that vary in the file, but not in the sample.
    pub(super) unvaried: Vec<String>,
}

fn join_cells(like: &Table, rows: impl Iterator<Item = Content>) -> Result<Table> {
    let mut builder = TableBuilder::like(like);
    for row in rows {
        if let Content::Cells { line, text, .. } = row {
            let cells =
                text.split(|&byte| byte == BETWEEN).map(|cell| str::from_utf8(cell).ok().into());
            builder.push_line(line, cells)?;
        }
    }
    Ok(builder.into_block())
}

fn join_values(like: Matrix, rows: impl Iterator<Item = Content>) -> Matrix {
    let (storage, labels) = (like.storage.empty(), like.labels.is_some().then(Vec::new));
    let mut matrix = Matrix { rows: 0, storage, labels, ..like };
    for row in rows {
        if let Content::Values { stored, label } = row {
            matrix.storage.append(&stored, 0..1, matrix.columns);
            matrix.labels.iter_mut().for_each(|labels| labels.extend(label.clone()));
            matrix.rows += 1;
        }
    }
    matrix
}
