//! Reading text line by line, in any encoding and with any line ends.

use std::collections::VecDeque;
use std::io::BufRead;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::decode::{self, composed};
use super::source::{Source, failure};
use crate::base::{Error, Message, Result, input, limits, message};
use crate::table::{GIVEN, Guess};

/// The encoding is guessed from this much text, starting at the first line that is not ASCII.
const SAMPLE_BYTES: usize = 64 << 10;

/// Decoded lines, which can be looked at before they are consumed.
pub(super) struct Lines<'a> {
    source: Source<'a>,
    ahead: VecDeque<String>,
    passed: u64,
    bytes: Vec<u8>,
    /// The last line that was skipped, whose memory the next can use.
    spare: String,
    after_return: bool,
    /// The encoding that a byte-order mark or the user stated, and which of them did.
    stated: Option<(&'static Encoding, &'static str)>,
    /// Otherwise the encoding that was guessed, and the line at which it was needed.
    guessed: Option<(&'static Encoding, u64)>,
    failed: bool,
    /// In a pipe, a line that is not text ends nothing. Its number and fault wait here.
    pub(super) damaged: Option<VecDeque<(u64, Error)>>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(mut source: Source<'a>, label: Option<&str>) -> Result<Self> {
        let stated = match Encoding::for_bom(source.peek(3)?) {
            Some((encoding, _)) => Some((encoding, "the file starts with its byte-order mark")),
            None => label.map(decode::named).transpose()?.map(|encoding| (encoding, GIVEN)),
        };
        if let Some((encoding, _)) = stated.filter(|&(encoding, _)| encoding != UTF_8) {
            let (name, mut decoder) = (source.name().to_owned(), DecodeReaderBytesBuilder::new());
            source = Source::new(&name, decoder.encoding(Some(encoding)).build(source))?;
        }
        Ok(Self {
            source,
            ahead: VecDeque::new(),
            passed: 0,
            bytes: Vec::new(),
            spare: String::new(),
            after_return: false,
            stated,
            guessed: None,
            failed: false,
            damaged: None,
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

    /// Whether a whole line can be had without waiting.
    pub(super) fn is_ready(&self) -> bool {
        let bytes = self.source.buffered();
        let bytes = bytes.strip_prefix(b"\n").filter(|_| self.after_return).unwrap_or(bytes);
        !self.ahead.is_empty() || memchr::memchr2(b'\n', b'\r', bytes).is_some()
    }

    /// Whether some line could not be read, after which the rest cannot be trusted.
    pub(super) fn has_failed(&self) -> bool {
        self.failed
    }

    /// The number, from 1, of the line that is `offset` lines ahead.
    pub(super) fn number(&self, offset: usize) -> u64 {
        self.passed + offset as u64 + 1
    }

    /// Consumes a line, and returns it with its number.
    pub(super) fn next(&mut self) -> Result<Option<(u64, String)>> {
        self.peek(0)?;
        let line = self.ahead.pop_front();
        self.passed += u64::from(line.is_some());
        Ok(line.map(|line| (self.passed, line)))
    }

    pub(super) fn skip(&mut self, count: usize) -> Result<()> {
        for _ in 0..count {
            let Some((_, line)) = self.next()? else { break };
            self.spare = line;
        }
        Ok(())
    }

    /// The encoding of the lines read so far, and a note if it is in doubt.
    pub(super) fn encoding(&self) -> (Guess, Option<Message>) {
        let Some((encoding, line)) = self.guessed.filter(|&(encoding, _)| encoding != UTF_8) else {
            let (encoding, reason) = self.stated.unwrap_or((UTF_8, "every line is valid in it"));
            return (Guess::new("encoding", encoding.name(), reason), None);
        };
        let (name, reason) = (encoding.name(), format!("the text from line {line} is not UTF-8"));
        let note =
            message!("{}, and was read as {}; pass [encoding] if letters look wrong", reason, name);
        (Guess::new("encoding", name, reason), Some(note))
    }

    fn read_line(&mut self, number: u64) -> Result<Option<String>> {
        if !self.read_raw_line()? {
            return Ok(None);
        }
        match (self.decode(number), &mut self.damaged) {
            (Err(fault), Some(damaged)) => {
                damaged.push_back((number, fault));
                Ok(Some(String::from_utf8_lossy(&self.bytes).replace('\0', "\u{fffd}")))
            }
            (line, _) => line.map(Some),
        }
    }

    fn decode(&mut self, number: u64) -> Result<String> {
        // DOS programs end a file with Ctrl-Z, and files joined end to end keep their byte-order marks.
        let bytes = self.bytes.strip_suffix(b"\x1a").unwrap_or(&self.bytes);
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        // With no early exit, this vectorises.
        if bytes.iter().fold(true, |is_plain, byte| is_plain & (1..0x80).contains(byte))
            && let Ok(text) = str::from_utf8(bytes)
        {
            text.clone_into(&mut self.spare);
            return Ok(std::mem::take(&mut self.spare));
        } else if memchr::memchr(0, bytes).is_some() {
            return Err(input!(
                "there is a zero byte, so this is neither text nor a known binary format; \
                 check the file for damage, or pass [encoding]"
            ));
        }
        if self.stated.is_none() && self.damaged.is_some() {
            // A pipe cannot be looked ahead in, so each line is judged alone.
            self.guessed = Some((decode::guess(bytes), number));
        } else if self.stated.is_none() && self.guessed.is_none() {
            // The sample ends at a space or line end, so that no character is cut in two.
            let ahead = self.source.peek(SAMPLE_BYTES)?;
            let end = ahead.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
            self.guessed = Some((decode::guess(&[bytes, &ahead[..end]].join(&b'\n')), number));
        }
        // A stated encoding has already been turned into UTF-8, with U+FFFD for damaged bytes.
        let is_converted = self.stated.is_some_and(|(encoding, _)| encoding != UTF_8);
        let encoding = self.guessed.map_or(UTF_8, |(encoding, _)| encoding);
        match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
            Some(line) if !(is_converted && line.contains('\u{fffd}')) => Ok(composed(&line)),
            _ => Err(input!(
                "this line is not valid {}; check the file for damage, or pass another [encoding]",
                self.encoding().0.value
            )),
        }
    }

    fn read_raw_line(&mut self) -> Result<bool> {
        self.bytes.clear();
        loop {
            let chunk = self.source.fill_buf().map_err(failure)?;
            if chunk.is_empty() {
                return Ok(!self.bytes.is_empty());
            }
            if std::mem::take(&mut self.after_return) && chunk[0] == b'\n' {
                self.source.consume(1);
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
            self.source.consume(length + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}
