//! Reading the counts of single cells, in the three files that 10x Genomics' Cell Ranger writes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::lines::Lines;
use super::source::Source;
use super::{ReadOptions, matrix_market, transposed};
use crate::base::{Result, input, note};
use crate::dataset::{Input, Reading};
use crate::table::Guess;

/// The kind of feature that is read. Others, such as antibodies, are counted on another scale.
const GENES: &str = "Gene Expression";

/// The cells as rows, if the path is such a folder or its matrix.
pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Option<Reading>> {
    let Some([counts, features, barcodes]) = files(path)? else { return Ok(None) };
    transposed::refuse("a 10x folder", options)?;
    let open = |path: &Path| Lines::new(Source::open(path)?, options.encoding.as_deref());
    let mut matrix = matrix_market::read(&mut open(&counts)?, true)
        .map_err(|error| error.in_file(counts.display()))?;
    let listed = |path: &Path, wanted: usize, what: &str| {
        let (mut lines, mut all) = (open(path)?, Vec::new());
        while let Some((_, line)) = lines.next().map_err(|error| error.in_file(path.display()))? {
            all.extend(
                (!line.trim().is_empty())
                    .then(|| Vec::from_iter(line.split('\t').map(str::to_owned))),
            );
        }
        match all.len() == wanted {
            true => Ok(all),
            false => Err(input!(
                "it lists {} {}, but the matrix has {}; check that the files belong together",
                all.len(),
                what,
                wanted
            )
            .in_file(path.display())),
        }
    };
    let (mut features, mut notes) = (listed(&features, matrix.columns, "features")?, Vec::new());
    matrix.files = Some(
        listed(&barcodes, matrix.rows, "cells")?
            .into_iter()
            .map(|mut cells| cells.swap_remove(0))
            .collect(),
    );
    let is_gene = |cells: &Vec<String>| cells.get(2).is_some_and(|kind| kind == GENES);
    let genes = features.iter().filter(|cells| is_gene(cells)).count();
    if (1..features.len()).contains(&genes) {
        notes.push(note!("left out {} features that are not genes", features.len() - genes));
        let mut places = 0..;
        matrix = matrix.rearranged(
            &Vec::from_iter(
                features.iter().map(|cells| is_gene(cells).then(|| places.next()).flatten()),
            ),
            genes,
        );
        features.retain(is_gene);
    }
    // A gene goes by its symbol, and by its id too if another has the same one.
    let symbol = |cells: &'_ Vec<String>| cells[cells.len().min(2) - 1].clone();
    let mut uses = HashMap::<String, usize>::new();
    features.iter().for_each(|cells| *uses.entry(symbol(cells)).or_default() += 1);
    let name = |cells: &Vec<String>| {
        if uses[&symbol(cells)] > 1 {
            format!("{} ({})", symbol(cells), cells[0])
        } else {
            symbol(cells)
        }
    };
    matrix.names = Some(features.iter().map(name).collect());
    let dialect =
        vec![Guess::new("format", "10x", "a matrix lies beside its features and barcodes")];
    Ok(Some(Reading { input: Input::Matrix(matrix), dialect, notes }))
}

/// The matrix, the features and the barcodes. Their names may start alike, with that of a sample.
fn files(path: &Path) -> Result<Option<[PathBuf; 3]>> {
    let with_lists = |counts: PathBuf| {
        let name = counts.file_name()?.to_str()?;
        let start = name.strip_suffix(".gz").unwrap_or(name).strip_suffix("matrix.mtx")?;
        let find = |name: &str| {
            ["tsv.gz", "tsv"]
                .map(|ending| counts.with_file_name(format!("{start}{name}.{ending}")))
                .into_iter()
                .find(|path| path.is_file())
        };
        let (features, barcodes) = (find("features").or_else(|| find("genes"))?, find("barcodes")?);
        Some([counts, features, barcodes])
    };
    let Ok(entries) = std::fs::read_dir(path) else { return Ok(with_lists(path.to_owned())) };
    let mut found = Vec::from_iter(entries.filter_map(|entry| with_lists(entry.ok()?.path())));
    match found.len() {
        0 | 1 => Ok(found.pop()),
        count => Err(input!("it holds {} matrices of cells; name the file of one", count)
            .in_file(path.display())),
    }
}
