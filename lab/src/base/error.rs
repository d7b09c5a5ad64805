//! One error type, which says where, what and how to put it right.

use std::fmt;

use super::shortfall::Shortfall;
use super::{Message, message};

/// The result of any fallible call in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// What a caller can do about an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused a read or a write.
    Io,
    /// Whoever was reading the output has stopped.
    ClosedPipe,
    /// The data or model is malformed, ambiguous, unsuitable or past a limit.
    Input,
    /// A setting is out of range, or two settings conflict.
    Usage,
    /// Training produced numbers that are not finite.
    Diverged,
    /// The caller asked to stop.
    Cancelled,
}

/// A failure, with the file, line and column where they are known.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: Box<Message>,
    pub(super) shortfall: Option<Box<Shortfall>>,
}

/// An [`ErrorKind::Input`] error from a [`message!`] template.
macro_rules! input {
    ($($template:tt)+) => {
        $crate::base::Error::of($crate::base::ErrorKind::Input, $crate::base::message!($($template)+))
    };
}

/// An [`ErrorKind::Usage`] error from a [`message!`] template.
macro_rules! usage {
    ($($template:tt)+) => {
        $crate::base::Error::of($crate::base::ErrorKind::Usage, $crate::base::message!($($template)+))
    };
}
pub(crate) use {input, usage};

impl Error {
    /// An error of any kind. The message gives the cause, then the remedy.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::of(kind, message.into().into())
    }

    pub(crate) fn of(kind: ErrorKind, message: Message) -> Self {
        Self { kind, message: message.into(), shortfall: None }
    }

    /// An [`ErrorKind::Input`] error.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// An [`ErrorKind::Usage`] error.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// Names the file, unless a deeper call already has.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.message.source.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the line, counted from 1.
    #[must_use]
    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.message.line = Some(line);
        self
    }

    /// Names the column.
    #[must_use]
    pub(crate) fn at_column(mut self, column: impl fmt::Display) -> Self {
        self.message.column = Some(column.to_string());
        self
    }

    /// Adds another way to put it right.
    pub(crate) fn with_remedy(self, remedy: Message) -> Self {
        Self { message: self.message.with_remedy(remedy).into(), ..self }
    }

    /// The place, cause and remedies, for a front end to spell in its own way.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// What went wrong, broadly.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let closed = error.kind() == std::io::ErrorKind::BrokenPipe;
        Self::new(if closed { ErrorKind::ClosedPipe } else { ErrorKind::Io }, error.to_string())
    }
}

impl From<nrbm_core::Error> for Error {
    fn from(error: nrbm_core::Error) -> Self {
        let kind = match error {
            nrbm_core::Error::Setting { .. } => ErrorKind::Usage,
            nrbm_core::Error::Diverged => ErrorKind::Diverged,
            _ => ErrorKind::Input,
        };
        let plain = Self::new(kind, error.to_string());
        match error {
            nrbm_core::Error::TooLarge => {
                plain.with_remedy(message!("use fewer hidden units, or fewer inputs with [words]"))
            }
            _ => plain,
        }
    }
}
