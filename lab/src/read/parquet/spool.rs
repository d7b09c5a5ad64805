//! A buffer of cells that is written a column at a time, and read back a row at a time.

use std::cell::RefCell;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

use crate::base::{Result, input};
use crate::read::temporary::failure;
use crate::table::Cell;

/// Each cell starts with the length of its text, or with this mark if it is a number.
const NUMBER: u32 = u32::MAX;
const READ_AHEAD: [usize; 2] = [64, 16 << 10];

pub(super) struct Spool {
    file: RefCell<SpooledTempFile>,
    /// Where each column begins.
    starts: Vec<u64>,
    memory: usize,
    /// The text so far, over all groups of rows, and the limit on it.
    text_bytes: u64,
    most_bytes: u64,
}

/// Limits the unpacked size, since a few bytes of Parquet can stand for any number of cells.
pub(super) fn check_size(bytes: u64, most_bytes: u64) -> Result<()> {
    if bytes > most_bytes {
        return Err(input!(
            "it unpacks to more than {} MiB, the limit for a file of its size; export it as CSV",
            most_bytes >> 20
        ));
    }
    Ok(())
}

impl Spool {
    /// It takes about `memory` bytes, and a temporary file for more.
    pub(super) fn new(memory: usize, most_bytes: u64) -> Self {
        let file = SpooledTempFile::new(memory / 2).into();
        Self { file, starts: Vec::new(), memory, text_bytes: 0, most_bytes }
    }

    pub(super) fn clear(&mut self) -> Result<()> {
        self.starts.clear();
        self.file.get_mut().rewind().map_err(failure)
    }

    /// Adds the cells that `fill` pushes.
    pub(super) fn add_column<T>(
        &mut self,
        fill: impl FnOnce(&mut dyn FnMut(Cell<'_>) -> Result<()>) -> Result<T>,
    ) -> Result<T> {
        let Self { file, starts, text_bytes, most_bytes, .. } = self;
        starts.push(file.get_mut().stream_position().map_err(failure)?);
        let mut out = BufWriter::new(file.get_mut());
        let filled = fill(&mut |cell| {
            let (head, body) = match &cell {
                Cell::Number(number) => (NUMBER, &number.to_ne_bytes()[..]),
                // A page, and so a text, is under 2 GiB.
                Cell::Text(text) => (text.len() as u32, text.as_bytes()),
            };
            *text_bytes += cell.text().len() as u64;
            check_size(*text_bytes, *most_bytes)?;
            out.write_all(&head.to_ne_bytes()).and_then(|()| out.write_all(body)).map_err(failure)
        })?;
        out.flush().map_err(failure).map(|()| filled)
    }

    /// A cursor for each column, placed before its first cell.
    pub(super) fn cursors(&self) -> Vec<Cursor<'_>> {
        let share = (self.memory / 2 / self.starts.len()).clamp(READ_AHEAD[0], READ_AHEAD[1]);
        let cursor = |&at: &u64| Cursor {
            bytes: BufReader::with_capacity(share, Place { file: &self.file, at }),
            number: None,
            text: String::new(),
        };
        self.starts.iter().map(cursor).collect()
    }
}

/// A reader with its own position in a shared file.
struct Place<'a> {
    file: &'a RefCell<SpooledTempFile>,
    at: u64,
}

impl Read for Place<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(self.at))?;
        file.read(out).inspect(|&count| self.at += count as u64)
    }
}

pub(super) struct Cursor<'a> {
    bytes: BufReader<Place<'a>>,
    /// The cell that it is at: a number, or else a text.
    number: Option<f64>,
    text: String,
}

impl Cursor<'_> {
    /// Moves to the column's next cell.
    pub(super) fn advance(&mut self) -> io::Result<()> {
        let (mut head, mut number) = ([0; 4], [0; 8]);
        self.bytes.read_exact(&mut head)?;
        let length = u32::from_ne_bytes(head);
        if length == NUMBER {
            self.bytes.read_exact(&mut number)?;
        } else {
            self.text.clear();
            self.bytes.by_ref().take(length.into()).read_to_string(&mut self.text)?;
        }
        self.number = (length == NUMBER).then(|| f64::from_ne_bytes(number));
        Ok(())
    }

    pub(super) fn cell(&self) -> Cell<'_> {
        self.number.map_or(Cell::Text(&self.text), Cell::Number)
    }
}
