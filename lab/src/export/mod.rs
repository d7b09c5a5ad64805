//! A model's parameters, for other tools.

mod c;
mod c99;
mod identifiers;

use std::io::Write;
use std::path::Path;

use crate::base::{Result, usage};
use crate::model::Model;
use crate::write::{self, Content, Guard};

pub use c::c;
pub use c99::{PlainC, c99};

/// A form that other tools read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The parameters, for NumPy: see [`npz`].
    Npz,
    /// A header that holds the model for the C library: see [`c()`].
    C,
    /// A classifier as plain C, in `NAME.c` and `NAME.h`: see [`c99()`].
    C99,
}

impl Format {
    /// Each one's name, and the ending of a file's name that asks for it.
    pub const NAMES: [(Self, &str, &str); 3] =
        [(Self::Npz, "npz", "npz"), (Self::C, "c", "h"), (Self::C99, "c99", "c")];

    /// The format of this name, or else the one that the path's ending asks for.
    pub fn choose(name: Option<&str>, path: &Path) -> Result<Self> {
        let ending = path.extension().unwrap_or_default();
        let is_asked = |own: &(Self, &str, &str)| {
            name.map_or(ending.eq_ignore_ascii_case(own.2), |name| name == own.1)
        };
        let found = Self::NAMES.into_iter().find(is_asked);
        let unknown =
            || usage!("end the name in .c, .h or .npz, or give [format] as c99, c or npz");
        Ok(found.ok_or_else(unknown)?.0)
    }
}

/// Writes a model's files. For plain C, returns the flash that its tables take.
pub fn save(
    model: &Model,
    format: Format,
    path: &Path,
    guard: &mut Guard,
) -> Result<Option<usize>> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    match format {
        Format::Npz => guard.output(Some(path), Content::Npz)?.write(|out| npz(model, out))?,
        Format::C => {
            guard.output(Some(path), Content::Header)?.write(|out| c(model, &name, out))?
        }
        Format::C99 if path.extension().is_none_or(|ending| ending != "c" && ending != "h") => {
            return Err(usage!(
                "plain C is two files, NAME.c and NAME.h; give a name such as risk.c"
            )
            .in_file(path.display()));
        }
        Format::C99 => {
            let [source, header] =
                ["c", "h"].map(|ending| guard.file(&path.with_extension(ending), Content::PlainC));
            let (source, header, plain) = (source?, header?, c99(model, &name)?);
            // Neither is replaced until both have been written out.
            source.write(|out| {
                out.write_all(plain.source.as_bytes()).and_then(|()| out.flush())?;
                header.save(&plain.header)
            })?;
            return Ok(Some(plain.table_bytes));
        }
    }
    Ok(None)
}

/// Writes the [arrays of parameters](nrbm_core::Pipeline::for_each_array) as NumPy's `.npz`.
pub fn npz(model: &Model, out: &mut dyn Write) -> Result<()> {
    let mut arrays = Vec::new();
    model.pipeline().for_each_array(&mut |array| {
        arrays.push((array.name, array.shape.to_vec(), Vec::from_iter(array.values())))
    });
    let arrays = arrays.iter().map(|(name, shape, values)| (*name, &shape[..], &values[..]));
    write::npz(out, &Vec::from_iter(arrays))
}
