// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use nrbm::{Backend, ErrorKind, Result, Runtime};
use nrbm_core::{Compute, Kernel};

use crate::Auto;

fn backend(value: Backend) {
    implements! {
        Backend: Clone + Copy + Debug + Default + Eq + FromStr<Err = nrbm::Error> + PartialEq + Auto
    }
    match value {
        Backend::Builtin | Backend::MatrixMultiply | Backend::OpenBlas => {}
        _ => {}
    }
    let _: &'static [Backend] = Backend::ALL;
    let _: fn(Backend) -> &'static str = Backend::name;
    let _: fn(Backend) -> bool = Backend::is_available;
}

fn error() {
    implements! {
        nrbm::Error: Clone + Debug + Display + std::error::Error + From<std::io::Error> +
            From<nrbm_core::Error> + Auto
    }
    let _: fn(nrbm::Error, u64) -> nrbm::Error = nrbm::Error::at_line;
    let _: fn(&nrbm::Error) -> ErrorKind = nrbm::Error::kind;
}

fn error_new(kind: ErrorKind, message: impl Into<String>) -> nrbm::Error {
    nrbm::Error::new(kind, message)
}

fn error_input(message: impl Into<String>) -> nrbm::Error {
    nrbm::Error::input(message)
}

fn error_usage(message: impl Into<String>) -> nrbm::Error {
    nrbm::Error::usage(message)
}

fn error_in_file(this: nrbm::Error, file: impl Display) -> nrbm::Error {
    nrbm::Error::in_file(this, file)
}

fn error_at_column(this: nrbm::Error, column: impl Display) -> nrbm::Error {
    nrbm::Error::at_column(this, column)
}

fn error_kind(value: ErrorKind) {
    implements!(ErrorKind: Clone + Copy + Debug + Eq + PartialEq + Auto);
    match value {
        ErrorKind::Io
        | ErrorKind::ClosedPipe
        | ErrorKind::Input
        | ErrorKind::Usage
        | ErrorKind::Diverged
        | ErrorKind::Cancelled => {}
        _ => {}
    }
}

fn result<T>(value: Result<T>) -> std::result::Result<T, nrbm::Error> {
    value
}

fn runtime() {
    implements!(Runtime: Default + Auto);
    let _: fn(Kernel, Backend, usize) -> Result<Runtime> = Runtime::new;
    let _: fn(Kernel) -> Runtime = Runtime::serial;
    let _: fn() -> usize = Runtime::allowed_threads;
    let _: fn(&Runtime) -> Kernel = Runtime::kernel;
    let _: fn(&Runtime) -> Backend = Runtime::backend;
    let _: fn(&Runtime) -> usize = Runtime::threads;
    let _: fn(&Runtime) -> Compute<'_> = Runtime::compute;
}
