//! A stream of bytes from a file, standard input or memory, with gzip taken off.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;

use flate2::bufread::GzDecoder;

use crate::base::{Error, Result, input, limits};

const CHUNK: usize = 64 << 10;

/// A count of bytes that the layers of a source share.
type Count = Rc<Cell<u64>>;

/// What messages call a path.
pub(crate) fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// Buffered bytes that can be looked at before they are read.
pub(crate) struct Source<'a> {
    name: String,
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    at: usize,
    /// The bytes taken so far from the outermost file, against which inflation is measured.
    pub(super) packed: Count,
    /// The number of layers of compression around these bytes.
    pub(super) depth: usize,
    /// The file on disk, if these are its own bytes, for formats that need to seek.
    pub(super) file: Option<File>,
}

impl<'a> Source<'a> {
    /// Opens a file, or standard input for `-`.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let name = name_of(path);
        if path == Path::new("-") {
            return Self::new(&name, io::stdin());
        }
        let file = open_file(path).map_err(|error| error.in_file(&name))?;
        if path.is_file() { Self::of_file(&name, file) } else { Self::new(&name, file) }
    }

    /// Wraps a file on disk, from its start.
    pub(crate) fn of_file(name: &str, file: File) -> Result<Self> {
        let seekable = file.try_clone().ok();
        let source = Self::new(name, file)?;
        Ok(Self { file: seekable.filter(|_| source.depth == 0), ..source })
    }

    /// Wraps any reader, such as a slice.
    pub(crate) fn new(name: &str, reader: impl Read + 'a) -> Result<Self> {
        let packed = Rc::new(Cell::new(0));
        let reader = Counted { reader, count: Rc::clone(&packed) };
        Self::plain(name.to_owned(), reader, packed, 0).gunzip()
    }

    /// Wraps a decompressor that reads from `depth` layers deep, and limits its output.
    pub(super) fn inflating(
        name: String,
        reader: impl Read + 'a,
        packed: Count,
        depth: usize,
    ) -> Result<Self> {
        if depth >= limits::NESTING {
            let error = input!("it is compressed more than {} times over; unpack it first", depth);
            return Err(error.in_file(name));
        }
        let reader = Inflated { reader, packed: Rc::clone(&packed), count: 0 };
        Self::plain(name, reader, packed, depth + 1).gunzip()
    }

    fn plain(name: String, reader: impl Read + 'a, packed: Count, depth: usize) -> Self {
        let reader = Box::new(reader);
        Self { name, reader, buffer: Vec::new(), at: 0, packed, depth, file: None }
    }

    fn gunzip(mut self) -> Result<Self> {
        if !self.peek(2)?.starts_with(&[0x1f, 0x8b]) {
            return Ok(self);
        }
        let (name, packed, depth) = (self.name.clone(), Rc::clone(&self.packed), self.depth);
        Self::inflating(name, GzipMembers(Some(GzDecoder::new(self))), packed, depth)
    }

    /// The file's name, for messages.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// The next `count` bytes, or all that are left, without consuming them.
    pub(crate) fn peek(&mut self, count: usize) -> Result<&[u8]> {
        let lacking = count.saturating_sub(self.buffer.len() - self.at);
        let read = self.reader.by_ref().take(lacking as u64).read_to_end(&mut self.buffer);
        read.map_err(|error| failure(error).in_file(&self.name))?;
        let rest = &self.buffer[self.at..];
        Ok(&rest[..count.min(rest.len())])
    }

    /// The bytes that can be read without waiting.
    pub(super) fn buffered(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// All that is left, for formats that need to seek.
    pub(crate) fn read_all(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.by_ref().take(limits::IN_MEMORY_BYTES + 1).read_to_end(&mut bytes);
        read.map_err(|error| failure(error).in_file(&self.name))?;
        if bytes.len() as u64 > limits::IN_MEMORY_BYTES {
            let limit = limits::IN_MEMORY_BYTES >> 30;
            return Err(input!(
                "it is past the limit of {} GiB for a workbook, or for a zip archive that is \
                 piped or packed; unpack it, or use CSV",
                limit
            )
            .in_file(&self.name));
        }
        Ok(bytes)
    }
}

impl Read for Source<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Source<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.at == self.buffer.len() {
            // One read, so that a pipe gives what it has without waiting for more.
            self.buffer.resize(CHUNK, 0);
            self.at = CHUNK;
            let count = read_some(&mut self.reader, &mut self.buffer)?;
            self.buffer.truncate(count);
            self.at = 0;
        }
        Ok(&self.buffer[self.at..])
    }

    fn consume(&mut self, count: usize) {
        self.at += count;
    }
}

/// One read, which a signal does not cut short.
pub(super) fn read_some(reader: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match reader.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}

/// Opens a file. If it is gzip and states a size past the limit, it is first unpacked without being
/// parsed, so that it is refused quickly. The stated size alone is no proof: the file may be cut
/// short.
pub(crate) fn open_file(path: &Path) -> Result<File> {
    let mut file = File::open(path)?;
    let (about, mut size) = (file.metadata()?, [0; 4]);
    if about.is_file() && about.len() >= 4 {
        file.seek(SeekFrom::End(-4))?;
        file.read_exact(&mut size)?;
        file.rewind()?;
        if u64::from(u32::from_le_bytes(size)) > limits::inflated(about.len()) {
            let mut source = Source::new(&name_of(path), &file)?;
            if source.depth > 0 {
                io::copy(&mut source, &mut io::sink()).map_err(failure)?;
            }
            drop(source);
            file.rewind()?;
        }
    }
    Ok(file)
}

/// The error behind a failed read of a [`Source`]: damaged input, or the system's refusal.
pub(crate) fn failure(error: io::Error) -> Error {
    error.downcast::<Error>().unwrap_or_else(Error::from)
}

/// Reads gzip members joined end to end. Zeros between them are padding, as they are to `gzip`.
struct GzipMembers<'a>(Option<GzDecoder<Source<'a>>>);

impl Read for GzipMembers<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(out)?;
            if count > 0 || out.is_empty() {
                return Ok(count);
            }
            let rest = member.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let has_more = !rest.fill_buf()?.is_empty();
            self.0 =
                self.0.take().filter(|_| has_more).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}

struct Counted<R> {
    reader: R,
    count: Count,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(out)?;
        self.count.set(self.count.get() + count as u64);
        Ok(count)
    }
}

/// A decompressor with a limit on its output, whose errors are reworded for the user.
struct Inflated<R> {
    reader: R,
    packed: Count,
    count: u64,
}

impl<R: Read> Read for Inflated<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let refuse = |message: String| io::Error::other(Error::input(message));
        let count = self.reader.read(out).map_err(|error| {
            let ours = error.get_ref().is_some_and(|inner| inner.is::<Error>());
            if ours || error.raw_os_error().is_some() {
                return error;
            }
            refuse(format!("the compressed data is damaged or cut short ({error}); copy it again"))
        })?;
        self.count += count as u64;
        let limit = limits::inflated(self.packed.get());
        if self.count > limit {
            return Err(refuse(format!(
                "it unpacks to more than {} MiB, the limit for a file of its size; unpack it first",
                limit >> 20
            )));
        }
        Ok(count)
    }
}
