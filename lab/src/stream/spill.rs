//! Encoded rows in a temporary file, which come back in a new order for each epoch.
//!
//! The file is a run of small chunks. An epoch fills a pool with chunks from all over the file,
//! shuffles the pool, and trains on it, until every chunk has been used once.

use crate::model::inputs::Totals;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;

use nrbm_core::Targets;
use nrbm_core::encode::Encoder;

use super::census::Census;
use super::{Stream, sample};
use crate::base::{Budget, Random, Result, Storage, memory};
use crate::dataset::{Dataset, FileCells};
use crate::fit::Observer;
use crate::fit::large::{Batches, LargeFile, Spill, Step};
use crate::model::{Binding, Source};
use crate::read::temporary::{self, failure};
use crate::table::Kind;

/// A row's class and weight, and its place in the order and among the starts of a sparse pool.
pub(super) const ROW_BYTES: usize = 20;

struct Chunks {
    file: File,
    /// Where each chunk ends.
    ends: Vec<u64>,
    /// Empty, in the form that every chunk can take.
    form: Storage,
    width: usize,
    budget: Budget,
}

impl LargeFile for Stream {
    fn budget(&self) -> Budget {
        self.budget
    }

    fn priorities(&self) -> (&[f32], f32) {
        (&self.priorities, self.complete_below)
    }

    fn rows(&self) -> usize {
        self.rows
    }

    fn count_cells(&self, observer: &dyn Observer) -> Result<()> {
        let data = &self.sample;
        let is_sampled = data.table().is_some() && data.rows() < self.rows;
        if !is_sampled || data.text_column().is_some() || data.file_cells.get().is_some() {
            return Ok(());
        }
        let profiles = data.profile(&data.all_rows())?;
        let columns = profiles.iter().enumerate().filter(|&(index, profile)| {
            matches!(profile.kind, Kind::Category | Kind::Codes) && !data.is_reserved(index)
        });
        let columns = columns.map(|(index, profile)| (index, profile.separator));
        let (mut census, mut total) = (Census::new(columns, self.budget.census()), 0);
        if census.is_empty() {
            return Ok(());
        }
        self.blocks(0, None, |first, block| {
            observer.count("rows", first, self.rows);
            observer.go_on()?;
            let (rows, _) = training_rows(block, first, data.classes().ok().map(|_| 0.0))?;
            let patients = Vec::from_iter(sample::patients(block.input(), first, group(block)?));
            block.table().inspect(|table| census.add(table, &rows, &patients));
            total += rows.len();
            Ok(())
        })?;
        let is_exact = census.is_exact();
        data.file_cells.get_or_init(|| FileCells {
            rows: total,
            is_exact,
            columns: census.finish(),
        });
        Ok(())
    }

    fn spill(
        &self,
        encoder: &Encoder<'_>,
        source: &Source,
        held_out_below: Option<f32>,
        observer: &dyn Observer,
    ) -> Result<Spill> {
        let (file, width, budget) = (temporary::create()?, encoder.inputs(), self.budget);
        let (mut out, mut totals, mut height) = (BufWriter::new(&file), Totals::new(width), 8);
        let mut counts =
            vec![0; self.sample.labels().map_or(1, |labels| labels.classes().len().max(1))];
        let (mut ends, mut form) = (Vec::new(), Storage::Bytes(Vec::new()));
        let mut longest_row = 0;
        let factor = Binding::new(encoder, source, &self.sample)?.factor();
        self.blocks(0, Some(factor), |first, block| {
            observer.count("rows", first, self.rows);
            observer.go_on()?;
            let (rows, classes) = training_rows(block, first, held_out_below)?;
            classes.iter().for_each(|&class| counts[class as usize] += 1);
            let (binding, mut done) = (Binding::new(encoder, source, block)?, 0);
            while done < rows.len() {
                let span = done..rows.len().min(done + height);
                let encode = if held_out_below.is_some() {
                    Binding::encode
                } else {
                    Binding::encode_with_blanks
                };
                let inputs = encode(&binding, &rows[span.clone()])?;
                let encoded = inputs.rows()?;
                totals.add(&encoded, inputs.has_blanks);
                longest_row = longest_row.max(encoded.longest_row());
                let weights =
                    rows[span.clone()].iter().map(|&row| block.weights().at(row as usize) as f32);
                let bytes = pack(inputs.storage(), &classes[span.clone()], weights);
                out.write_all(&bytes).map_err(failure)?;
                ends.push(ends.last().unwrap_or(&0) + bytes.len() as u64);
                if !matches!(inputs.storage(), Storage::Bytes(_)) {
                    form = inputs.storage().empty();
                }
                let row_bytes = inputs.storage().bytes() / span.len() + ROW_BYTES;
                (done, height) =
                    (span.end, budget.chunk_rows(self.rows, row_bytes)?.min(2 * height));
            }
            Ok(())
        })?;
        out.flush().map_err(failure)?;
        drop(out);
        let (rows, batches) =
            (counts.iter().sum(), Box::new(Chunks { file, ends, form, width, budget }));
        let (means, has_blanks) = (totals.means(), totals.has_blanks());
        Ok(Spill { batches, budget, rows, longest_row, means, has_blanks, counts })
    }
}

impl Batches for Chunks {
    fn epoch(
        &self,
        mut random: Random,
        batch: usize,
        observer: &dyn Observer,
        step: Step<'_>,
    ) -> Result<ControlFlow<()>> {
        let mut chunks: Vec<u32> = (0..self.ends.len() as u32).collect();
        random.shuffle(&mut chunks);
        let (mut pool, mut classes, mut weights) = (self.form.clone(), Vec::new(), Vec::new());
        // Bytes become floats in a pool that has any, so it may hold four times the file.
        let everything = 4 * self.ends.last().map_or(0, |&end| end as usize);
        pool.reserve(everything.min(self.budget.pool() + 2 * self.budget.largest_chunk()));
        while let Some(chunk) = chunks.pop() {
            if observer.should_stop() {
                return Ok(ControlFlow::Break(()));
            }
            let stored =
                unpack(&self.read(chunk as usize).map_err(failure)?, &mut classes, &mut weights);
            pool.append(&stored, 0..stored.rows(self.width), self.width);
            let has_room = pool.bytes() + classes.len() * ROW_BYTES < self.budget.pool();
            if !chunks.is_empty() && (has_room || classes.len() < batch) {
                continue;
            }
            // What does not fill a batch waits for the next pool.
            let used = classes.len() - if chunks.is_empty() { 0 } else { classes.len() % batch };
            let mut order: Vec<u32> = (0..used as u32).collect();
            random.shuffle(&mut order);
            let rows = pool.view(self.width)?;
            for positions in order.chunks(batch) {
                if step(rows.select(positions)?, Targets::classes(&classes).weighted(&weights))?
                    .is_break()
                {
                    return Ok(ControlFlow::Break(()));
                }
            }
            pool.drop_front(used, self.width);
            classes.drain(..used);
            weights.drain(..used);
        }
        memory::release_code();
        Ok(ControlFlow::Continue(()))
    }
}

impl Chunks {
    fn read(&self, chunk: usize) -> io::Result<Vec<u8>> {
        let start = chunk.checked_sub(1).map_or(0, |before| self.ends[before]);
        let mut bytes = vec![0; (self.ends[chunk] - start) as usize];
        (&self.file).seek(SeekFrom::Start(start))?;
        (&self.file).read_exact(&mut bytes).map(|()| bytes)
    }
}

/// The rows of a block to train on, and their classes.
fn training_rows(
    block: &Dataset,
    first: usize,
    held_out_below: Option<f32>,
) -> Result<(Vec<u32>, Vec<u32>)> {
    let (mut rows, labels) = (block.all_rows(), block.labels());
    let Some((limit, labels)) = held_out_below.zip(labels) else {
        return Ok((rows, vec![0; block.rows()]));
    };
    let priorities = sample::priorities(block.input(), first, group(block)?);
    rows.retain(|&row| priorities[row as usize] >= limit);
    Ok(labels.labelled(&rows))
}

/// The column that names a block's patients.
fn group(block: &Dataset) -> Result<Option<usize>> {
    block
        .table()
        .zip(block.roles().group.as_ref())
        .map(|(table, name)| table.find(name))
        .transpose()
}

const BYTES: u32 = 0;
const FLOATS: u32 = 1;
const SPARSE: u32 = 2;

/// A chunk is its form, its number of rows, their classes and weights, and then their values.
fn pack(storage: &Storage, classes: &[u32], weights: impl Iterator<Item = f32>) -> Vec<u8> {
    fn put(out: &mut Vec<u8>, words: impl Iterator<Item = u32>) {
        out.extend(words.flat_map(u32::to_ne_bytes));
    }
    let form = match storage {
        Storage::Bytes(_) => BYTES,
        Storage::Floats(_) | Storage::Lent(_) => FLOATS,
        Storage::Sparse { .. } => SPARSE,
    };
    let mut out = Vec::with_capacity(storage.bytes() + classes.len() * ROW_BYTES);
    put(&mut out, [form, classes.len() as u32].into_iter().chain(classes.iter().copied()));
    put(&mut out, weights.map(f32::to_bits));
    match storage {
        Storage::Bytes(values) => out.extend(values),
        Storage::Floats(values) => put(&mut out, values.iter().map(|value| value.to_bits())),
        Storage::Lent(values) => put(&mut out, values.iter().map(|value| value.to_bits())),
        Storage::Sparse { starts, indices, values } => {
            put(&mut out, starts.iter().map(|&start| start as u32));
            put(&mut out, indices.iter().copied());
            put(&mut out, values.iter().map(|value| value.to_bits()));
        }
    }
    out
}

fn unpack(chunk: &[u8], classes: &mut Vec<u32>, weights: &mut Vec<f32>) -> Storage {
    fn words(bytes: &[[u8; 4]]) -> impl Iterator<Item = u32> {
        bytes.iter().map(|&word| u32::from_ne_bytes(word))
    }
    let all = chunk.as_chunks::<4>().0;
    let (form, rows) = (u32::from_ne_bytes(all[0]), u32::from_ne_bytes(all[1]) as usize);
    let (own, rest) = all[2..].split_at(2 * rows);
    classes.extend(words(&own[..rows]));
    weights.extend(words(&own[rows..]).map(f32::from_bits));
    match form {
        BYTES => Storage::Bytes(chunk[4 * (2 + 2 * rows)..].to_vec()),
        FLOATS => Storage::Floats(words(rest).map(f32::from_bits).collect()),
        _ => {
            let (starts, rest) = rest.split_at(rows + 1);
            let (indices, values) = rest.split_at(rest.len() / 2);
            Storage::Sparse {
                starts: words(starts).map(|start| start as usize).collect(),
                indices: words(indices).collect(),
                values: words(values).map(f32::from_bits).collect(),
            }
        }
    }
}
