//! Opening a file, taking off any archive, and choosing the reader for its format.

use super::{json_lines, matrix_market, ten_x};
use std::path::Path;

use super::blocks::Blocks;
use super::collection::{self, Container};
use super::lines::Lines;
#[cfg(feature = "parquet")]
use super::parquet;
use super::parts::Parts;
use super::source::{Source, name_of};
use super::zipped::Zipped;
use super::{Format, ReadOptions};
use super::{arff, delimited, idx, images, npy, npz, sheet, sniff, sparse, svmlight, transposed};
use crate::base::Result;
use crate::dataset::{Input, Reading};
use crate::table::{GIVEN, Guess};

/// Reads a file, a folder of images, of text files or of a table's parts, or standard input for `-`.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Input> {
    Ok(read_explained(path, options)?.input)
}

/// As [`read`], but also returns the guesses made and the notes for the user.
pub(crate) fn read_explained(path: &Path, options: &ReadOptions) -> Result<Reading> {
    if let Some(reading) = ten_x::read(path, options)? {
        return Ok(reading);
    }
    if path.is_dir() {
        return match Parts::find(path)? {
            Some(parts) => read_parts(&parts, options, &mut Blocks::whole()),
            None => collection::read(Container::Folder(path), options),
        };
    }
    let source = match path == Path::new("-") {
        true => Source::new(&name_of(path), options.stdin())?,
        false => Source::open(path)?,
    };
    read_blocks(source, options, &mut Blocks::whole())
}

/// As [`read_blocks`], for a table in several files.
pub(crate) fn read_parts(
    parts: &Parts,
    options: &ReadOptions,
    blocks: &mut Blocks,
) -> Result<Reading> {
    parts.read(options, blocks, read_blocks)
}

/// Reads a file's content from memory. The name is used in messages.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Input> {
    Ok(read_blocks(Source::new(name, bytes)?, options, &mut Blocks::whole())?.input)
}

/// Sends every block of rows but the last to `blocks`, and returns the last.
pub(crate) fn read_blocks(
    mut source: Source,
    options: &ReadOptions,
    blocks: &mut Blocks,
) -> Result<Reading> {
    let name = source.name().to_owned();
    if options.transpose {
        let whole =
            blocks.need_whole("a file with samples in columns", "save it with them in rows");
        whole.map_err(|error| error.in_file(&name))?;
    }
    let read = if sniff::is_zip(source.peek(4)?) { read_zip } else { read_plain };
    read(source, options, blocks).map_err(|error| error.in_file(name))
}

fn read_zip(mut source: Source, options: &ReadOptions, blocks: &mut Blocks) -> Result<Reading> {
    if !blocks.is_whole() && source.peek(blocks.bytes())?.len() == blocks.bytes() {
        blocks.need_whole("a zip archive or workbook of this size", "use CSV, gzipped or not")?;
    }
    let mut zipped = Zipped::new(source)?;
    if zipped.is_spreadsheet() {
        blocks.need_whole("a workbook", "save it as CSV")?;
        zipped.check_inflation()?;
        let table = sheet::read(&zipped.name.clone(), &zipped.into_bytes()?, options)?;
        return Ok(Reading::new(Input::Table(table))
            .after(format_guess(Format::Spreadsheet, options), None));
    }
    let paths = Vec::from_iter(zipped.members.iter().map(|member| member.path.as_str()));
    if options.member.is_none() && options.format.is_none() && collection::holds_examples(&paths) {
        blocks.need_whole_files()?;
        return collection::read(Container::Zip(zipped), options);
    }
    let is_npz = options.member.is_none() && npz::is_npz(&zipped);
    if is_npz && sparse::is_sparse(&zipped) {
        blocks.need_whole("a sparse matrix from SciPy", "save it as svmlight")?;
        let (matrix, format, doubt) = sparse::read(&mut zipped)?;
        let input = Input::Matrix(transposed::matrix(matrix, options)?);
        return Ok(Reading::new(input).after(format, doubt));
    }
    let (member, guess, note) = match is_npz {
        true => npz::choose(&mut zipped, options.holds_labels)?,
        false => zipped.choose(options.member.as_deref())?,
    };
    if options.holds_labels && zipped.members[member].path.ends_with(".npy") {
        return npz::labels(&mut zipped, member);
    }
    let member = zipped.open(member)?;
    Ok(read_blocks(member, options, blocks)?.after(guess, note))
}

fn read_plain(mut source: Source, options: &ReadOptions, blocks: &mut Blocks) -> Result<Reading> {
    let head = source.peek(sniff::HEAD_BYTES)?;
    if options.format.is_none() && collection::is_tar(head) {
        blocks.need_whole_files()?;
        return collection::read(Container::Tar(source), options);
    } else if options.format.is_none() && images::is_image(head) {
        blocks.need_whole_files()?;
        transposed::refuse("an image", options)?;
        return images::read(source, options);
    }
    let format = match options.format {
        Some(format) => Some(format),
        None => sniff::binary(source.peek(sniff::HEAD_BYTES)?, options)?,
    };
    let (format, input) = match format {
        Some(format @ (Format::Idx | Format::Npy)) => {
            let header = if format == Format::Idx { idx::header } else { npy::header };
            let matrix = header(&mut source)?.read_matrix(&mut source, blocks)?;
            (format, Input::Matrix(transposed::matrix(matrix, options)?))
        }
        Some(format @ Format::Spreadsheet) => {
            blocks.need_whole("a workbook", "save it as CSV")?;
            let bytes = source.read_all()?;
            (format, Input::Table(sheet::read(source.name(), &bytes, options)?))
        }
        #[cfg(feature = "parquet")]
        Some(format @ Format::Parquet) => {
            transposed::refuse("Parquet", options)?;
            (format, Input::Table(parquet::read(source, options, blocks)?))
        }
        #[cfg(not(feature = "parquet"))]
        Some(Format::Parquet) => {
            return Err(crate::base::input!(
                "this is a Parquet file; export it as CSV, or build with the feature `parquet`"
            ));
        }
        _ => return read_text(source, options, blocks),
    };
    Ok(Reading::new(input).after(format_guess(format, options), None))
}

fn read_text(source: Source, options: &ReadOptions, blocks: &mut Blocks) -> Result<Reading> {
    let name = source.name().to_owned();
    let mut lines = Lines::new(source, options.encoding.as_deref())?;
    lines.skip(options.skip_rows.unwrap_or(0))?;
    let format = options.format.map_or_else(|| sniff::text(&mut lines), Ok)?;
    if format == Format::Csv && options.format.is_none() {
        sniff::refuse_misnamed(&name, &mut lines)?;
    }
    let reading = match format {
        Format::Svmlight => {
            transposed::refuse("svmlight", options)?;
            svmlight::read(&mut lines, options, blocks)?
        }
        Format::MatrixMarket => {
            blocks.need_whole("Matrix Market", "save it as svmlight")?;
            Reading::new(Input::Matrix(matrix_market::read(&mut lines, options.transpose)?))
        }
        Format::JsonLines => {
            transposed::refuse("JSON", options)?;
            blocks.need_whole("JSON lines", "save them as CSV")?;
            Reading::new(Input::Table(json_lines::read(&name, &mut lines, options)?))
        }
        Format::Arff => {
            transposed::refuse("ARFF", options)?;
            Reading::new(Input::Table(arff::read(&name, &mut lines, options, blocks)?))
        }
        _ => Reading::new(Input::Table(delimited::read(&name, &mut lines, options, blocks)?)),
    };
    let (encoding, note) = lines.encoding();
    Ok(reading.after(encoding, note).after(format_guess(format, options), None))
}

fn format_guess(format: Format, options: &ReadOptions) -> Guess {
    let reason = if options.format == Some(format) { GIVEN } else { "told from the content" };
    Guess::new("format", format!("{format:?}").to_lowercase(), reason)
}
