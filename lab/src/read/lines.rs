//! Text as lines, whatever its encoding and line ends.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader};

use encoding_rs::{UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::decode::{self, composed};
use super::source::{Source, failure};
use crate::base::{Message, Result, input, limits, message};
use crate::table::Guess;

/// Decoded lines, which can be looked at before they are passed.
pub(super) struct Lines<'a> {
    reader: Box<dyn BufRead + 'a>,
    ahead: VecDeque<String>,
    passed: u64,
    bytes: Vec<u8>,
    after_return: bool,
    encoding: Guess,
    /// Whether a line that is not UTF-8 may be read as Windows-1252.
    may_fall_back: bool,
    transcoded: bool,
    failed: bool,
    first_legacy_line: Option<u64>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(mut source: Source<'a>, label: Option<&str>) -> Result<Self> {
        let known = decode::stated(source.peek(1024)?, label)?;
        let (encoding, reason) = known.unwrap_or((UTF_8, "every line is valid in it"));
        let reader: Box<dyn BufRead> = if encoding == UTF_8 {
            Box::new(source)
        } else {
            let mut decoder = DecodeReaderBytesBuilder::new();
            Box::new(BufReader::new(decoder.encoding(Some(encoding)).build(source)))
        };
        Ok(Self {
            reader,
            ahead: VecDeque::new(),
            passed: 0,
            bytes: Vec::new(),
            after_return: false,
            encoding: Guess::new("encoding", encoding.name(), reason),
            may_fall_back: label.is_none(),
            transcoded: encoding != UTF_8,
            failed: false,
            first_legacy_line: None,
        })
    }

    /// The line that is `offset` lines ahead, without its line end.
    pub(super) fn peek(&mut self, offset: usize) -> Result<Option<&str>> {
        while self.ahead.len() <= offset {
            let number = self.number(self.ahead.len());
            let line = self.read_line(number);
            self.failed |= line.is_err();
            match line.map_err(|error| error.at_line(number))? {
                Some(line) => self.ahead.push_back(line),
                None => return Ok(None),
            }
        }
        Ok(Some(&self.ahead[offset]))
    }

    /// Whether some line could not be read, after which the rest cannot be trusted.
    pub(super) fn has_failed(&self) -> bool {
        self.failed
    }

    /// The number, from 1, of the line that is `offset` lines ahead.
    pub(super) fn number(&self, offset: usize) -> u64 {
        self.passed + offset as u64 + 1
    }

    /// Passes a line, and returns it with its number.
    pub(super) fn next(&mut self) -> Result<Option<(u64, String)>> {
        self.peek(0)?;
        let line = self.ahead.pop_front();
        self.passed += u64::from(line.is_some());
        Ok(line.map(|line| (self.passed, line)))
    }

    pub(super) fn skip(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            if self.next()?.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// The encoding of the lines read so far, and a note if it is in doubt.
    pub(super) fn encoding(&self) -> (Guess, Option<Message>) {
        let Some(line) = self.first_legacy_line else { return (self.encoding.clone(), None) };
        let reason = format!("line {line} is not UTF-8");
        let note = message!(
            "{}, so such lines were read as Windows-1252; pass [encoding] if letters look wrong",
            reason
        );
        (Guess::new("encoding", WINDOWS_1252.name(), reason), Some(note))
    }

    fn read_line(&mut self, number: u64) -> Result<Option<String>> {
        if !self.read_raw_line()? {
            return Ok(None);
        }
        // DOS programs end a file with Ctrl-Z, and joined files keep their byte-order marks.
        let bytes = self.bytes.strip_suffix(b"\x1a").unwrap_or(&self.bytes);
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        if memchr::memchr(0, bytes).is_some() {
            return Err(input!(
                "there is a zero byte, so this is neither text nor a known binary format; \
                 check the file for damage, or pass [encoding]"
            ));
        }
        match decode::decode(bytes, (!self.may_fall_back).then_some(UTF_8)) {
            (Some(line), encoding) if !(self.transcoded && line.contains('\u{fffd}')) => {
                self.first_legacy_line =
                    self.first_legacy_line.or((encoding != UTF_8).then_some(number));
                Ok(Some(composed(&line)))
            }
            _ => Err(input!(
                "this line is not valid {}; check the file for damage, or pass another [encoding]",
                self.encoding.value
            )),
        }
    }

    fn read_raw_line(&mut self) -> Result<bool> {
        self.bytes.clear();
        loop {
            let chunk = self.reader.fill_buf().map_err(failure)?;
            if chunk.is_empty() {
                return Ok(!self.bytes.is_empty());
            }
            if std::mem::take(&mut self.after_return) && chunk[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', chunk);
            let length = end.unwrap_or(chunk.len());
            if self.bytes.len() + length > limits::LINE_BYTES {
                let limit = limits::LINE_BYTES >> 20;
                return Err(input!(
                    "the line is longer than the limit of {} MiB; check that this is a data file",
                    limit
                ));
            }
            self.bytes.extend_from_slice(&chunk[..length]);
            self.after_return = chunk.get(length) == Some(&b'\r');
            self.reader.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}
