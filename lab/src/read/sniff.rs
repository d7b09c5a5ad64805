//! Telling a file's format from its first bytes or lines.

use super::lines::Lines;
use super::{Format, ReadOptions, arff, idx, npy, svmlight};
use crate::base::{Error, Result, input};

/// The bytes looked at to tell a format. A tar header needs 512.
pub(super) const HEAD_BYTES: usize = 1024;

const SPSS: &str = "an SPSS file; save it as CSV or xlsx, with File > Export in SPSS";
const STATA: &str = "a Stata file; save it as CSV, with `export delimited` in Stata";
const SAS: &str = "a SAS file; save it as CSV, with PROC EXPORT in SAS";
const R: &str = "an R data file; save it as CSV, with `write.csv` in R";

/// Formats that people pass by mistake: where the signature is, what it is and what to do.
const FOREIGN: &[(usize, &[u8], &str)] = &[
    (0, b"ARROW1\0", "an Arrow file; export it as CSV"),
    (0, b"\x89HDF", "an HDF5 file; export it as npy or CSV, or give AnnData to the Python package"),
    (0, b"MATLAB 5.0 MAT", "a MATLAB file; export it as CSV"),
    (0, b"MATLAB 7.3 MAT", "a MATLAB file; export it as CSV"),
    (0, b"SQLite format 3\0", "an SQLite database; export a table as CSV"),
    (0, b"$FL2@", SPSS),
    (0, b"$FL3@", SPSS),
    (8, b"ENCRYPTEDSAV", SPSS),
    (40, b"ASCII SPSS PORT FILE", SPSS),
    (0, b"<stata_dta>", STATA),
    (12, b"\xc2\xea\x81\x60\xb3\x14\x11\xcf", SAS),
    (0, b"HEADER RECORD*******LIB", SAS),
    (0, b"**COMPRESSED** **COMPRESSED**", SAS),
    (0, b"RDX2\nX\n", R),
    (0, b"RDX3\nX\n", R),
    (0, b"X\n\0\0\0", R),
    (0, b"%PDF-", "a PDF document; export the data as CSV"),
    (0, b"\xfd7zXZ", "compressed with xz; unpack it first"),
    (4, b"1AY&SY", "compressed with bzip2; unpack it first"),
    (0, b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"),
    (0, b"7z\xbc\xaf", "a 7-Zip archive; unpack it first"),
    (0, b"Rar!\x1a\x07", "a RAR archive; unpack it first"),
    (0, b"PK\x07\x08", "one part of a split zip archive; unpack it first"),
    (0, b"\xff\xfe\0\0", "UTF-32 text; save it as UTF-8"),
    (0, b"\0\0\xfe\xff", "UTF-32 text; save it as UTF-8"),
];

pub(super) fn is_zip(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

/// The binary format that these bytes start, or `None` for text.
pub(super) fn binary(head: &[u8], options: &ReadOptions) -> Result<Option<Format>> {
    if head.is_empty() {
        return Err(input!("the file is empty; check the step that wrote it"));
    } else if head.starts_with(npy::MAGIC) {
        return Ok(Some(Format::Npy));
    } else if idx::magic(head).is_some() {
        return Ok(Some(Format::Idx));
    } else if head.starts_with(b"PAR1\x15") {
        return Ok(Some(Format::Parquet));
    } else if head.starts_with(b"\xd0\xcf\x11\xe0") {
        return Ok(Some(Format::Spreadsheet));
    } else if head.starts_with(b"\x89NRBM") {
        return Err(input!(
            "this is a model, not data; give a data file here, after the model if the job takes \
             both; [:inspect] describes a model"
        ));
    } else if let [102..=115, 0..=2, 1, 0, ..] = head {
        // Before Stata 13 there was no signature: only a release, a byte order and a file type.
        return Err(Error::input(format!("this is {STATA}")));
    }
    let found = |at: usize, magic| head.get(at..).is_some_and(|rest| rest.starts_with(magic));
    if let Some((.., what)) = FOREIGN.iter().find(|&&(at, magic, _)| found(at, magic)) {
        return Err(Error::input(format!("this is {what}")));
    }
    // Half of the bytes of UTF-16 may be zero.
    let is_text = options.encoding.is_some() || encoding_rs::Encoding::for_bom(head).is_some();
    let controls = head.iter().filter(|byte| matches!(byte, 0 | 2..=8 | 14..=25)).count();
    if !is_text && controls * 50 > head.len() {
        return Err(input!(
            "this is neither text nor a known binary format; give CSV, Parquet, ARFF, xlsx, IDX, \
             npy or svmlight; or pass [encoding utf-16le] if it is text in that"
        ));
    }
    Ok(None)
}

/// The text format that these lines start.
pub(super) fn text(lines: &mut Lines) -> Result<Format> {
    let (mut offset, mut bytes) = (0, 0);
    while let Some(line) = lines.peek(offset)?.filter(|_| offset < 10_000 && bytes < 1 << 22) {
        (offset, bytes) = (offset + 1, bytes + line.len());
        let line = line.trim();
        if line.starts_with("%%MatrixMarket") {
            return Ok(Format::MatrixMarket);
        } else if line.is_empty() || line.starts_with(['%', '#']) {
            continue;
        } else if arff::opens(line) {
            return Ok(Format::Arff);
        }
        if line.starts_with('{') && super::json_lines::Row::parse(line).is_ok() {
            return Ok(Format::JsonLines);
        }
        refuse_markup(line)?;
        match svmlight::is_row(line) {
            Some(true) => return Ok(Format::Svmlight),
            Some(false) => break,
            None => {}
        }
    }
    Ok(Format::Csv)
}

fn refuse_markup(line: &str) -> Result<()> {
    let start = line.chars().take(48).collect::<String>().to_ascii_lowercase();
    let starts = |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening));
    let what = if starts(&["<!doctype", "<html", "<head>", "<body", "<!--", "<table", "<meta "]) {
        "a web page (HTML), often left by a failed download; fetch or export the data again"
    } else if starts(&["<?xml"]) {
        "XML; export the data as CSV"
    } else if starts(&["{\"", "[{", "[["]) || line == "{" || line == "[" {
        "JSON, but not one object a line; export the data as CSV"
    } else if starts(&["version https://git-lfs"]) {
        "a Git LFS pointer; run `git lfs pull` to fetch the data"
    } else {
        return Ok(());
    };
    Err(Error::input(format!("this is {what}")))
}

/// Refuses a few lines of text under the name of a binary format. That is usually the error page of
/// a failed download, and would otherwise be read as a table of one column.
pub(super) fn refuse_misnamed(name: &str, lines: &mut Lines) -> Result<()> {
    let name = name.trim_end_matches(".gz");
    let binary = [".npy", ".npz", ".idx", "-ubyte", ".zip", ".xlsx", ".ods", ".parquet"];
    if binary.iter().any(|ending| name.ends_with(ending)) && lines.peek(3)?.is_none() {
        return Err(input!(
            "it holds a few lines of text, {}, not what its name promises; fetch it again, or pass \
             [format csv]",
            crate::base::quote(lines.peek(0)?.unwrap_or_default())
        ));
    }
    Ok(())
}
