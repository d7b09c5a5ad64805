//! Columns, levels and classes, by name and by position.

use core::ffi::c_char;

use nrbm_core::encode::{Column, ColumnKind, Names};

use crate::arguments::{output, sized_output, text};
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;

/// A column of measurements.
pub const NRBM_COLUMN_NUMBER: u32 = 1;
/// A column of categories or codes.
pub const NRBM_COLUMN_CATEGORY: u32 = 2;
/// A column of prose, which is cut into words as in training. That allocates, and needs a build
/// with `nrbm_fit`. Any build takes words that are cut already: in lower case, with spaces between
/// them, and if the column has the level `:negation`, with `no:` before each denied word, as in
/// "no:fever cough". A build that cannot cut refuses other text.
pub const NRBM_COLUMN_WORDS: u32 = 3;

/// One raw column. Set `size` before asking.
#[repr(C)]
pub struct nrbm_column_info {
    /// `sizeof(nrbm_column_info)`.
    pub size: usize,
    /// Its name, or "" in a matrix without names.
    pub name: *const c_char,
    /// The categories or words seen in training, or 0.
    pub levels: usize,
    /// The first of the inputs that it is encoded as.
    pub first_input: usize,
    /// How many there are. With none, the column has no effect on any answer.
    pub inputs: usize,
    /// One of `NRBM_COLUMN_*`.
    pub kind: u32,
    /// The code point between the codes of a cell that has several, or 0.
    pub separator: u32,
    /// The lowest number seen in training, or 0.
    pub low: f32,
    /// The highest number seen in training, or 0.
    pub high: f32,
}

fn found<T>(item: Option<T>) -> Result<T> {
    item.ok_or(Refusal(NRBM_ERROR_NOT_FOUND))
}

/// A name in a model, as a C string. It needs no copy: the file has a zero byte after each name.
fn c_name(name: &str) -> *const c_char {
    name.as_ptr().cast()
}

impl ModelHandle {
    pub(crate) fn column(&self, index: usize) -> Result<Column<'_>> {
        found(self.pipeline().encoder().column(index))
    }

    fn classes(&self) -> Names<'static> {
        self.pipeline().decision().map(|decision| decision.classes).unwrap_or_default()
    }
}

/// Describes the column at a position.
///
/// Ownership: the name lasts as long as the model.
/// Threads: any.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_get_column(
    model: *const nrbm_model,
    column: usize,
    info: *mut nrbm_column_info,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Structs: `info` is as long as its `size` says.
        let (handle, info) = unsafe { (ModelHandle::get(model)?, sized_output(info)?) };
        let column = handle.column(column)?;
        let [low, high] = column.range().unwrap_or_default();
        info.write(nrbm_column_info {
            size: size_of::<nrbm_column_info>(),
            name: column.name().map_or(c"".as_ptr(), c_name),
            levels: column.levels().len(),
            first_input: column.inputs().start,
            inputs: column.inputs().len(),
            kind: match column.kind() {
                ColumnKind::Category => NRBM_COLUMN_CATEGORY,
                ColumnKind::Words => NRBM_COLUMN_WORDS,
                _ => NRBM_COLUMN_NUMBER,
            },
            separator: column.separator().map_or(0, u32::from),
            low,
            high,
        });
        Ok(())
    })
}

/// The position in a row of the column with this name or alias, or else of the only one whose name
/// differs from it just in case, punctuation or spacing.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_find_column(
    model: *const nrbm_model,
    name: *const c_char,
    column: *mut usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Strings: `name` is terminated. Pointers: `column` is
        // writable.
        let (handle, name, column) =
            unsafe { (ModelHandle::get(model)?, text(name)?, output(column)?) };
        column.write(found(handle.pipeline().encoder().find_column(name))?);
        Ok(())
    })
}

/// As `nrbm_model_find_column`, but it tells a column that training left out, such as an id or the
/// outcome, from a misspelt name. A model from before 0.2.0 does not know those.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: UNUSED, NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_match_column(
    model: *const nrbm_model,
    name: *const c_char,
    column: *mut usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Strings: `name` is terminated. Pointers: `column` is
        // writable.
        let (handle, name, column) =
            unsafe { (ModelHandle::get(model)?, text(name)?, output(column)?) };
        let encoder = handle.pipeline().encoder();
        let own =
            encoder.find_column(name).filter(|_| encoder.unused_columns().all(|own| own != name));
        require(own.is_some() || !encoder.is_unused(name), NRBM_ERROR_UNUSED)?;
        column.write(found(own)?);
        Ok(())
    })
}

/// What a screen should call a column: the `label` of its dictionary, or else its name.
///
/// Ownership: the label lasts as long as the model.
/// Threads: any.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_column_label(
    model: *const nrbm_model,
    column: usize,
    label: *mut *const c_char,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Pointers: `label` is writable.
        let (handle, label) = unsafe { (ModelHandle::get(model)?, output(label)?) };
        let column = handle.column(column)?;
        label.write(column.label().or(column.name()).map_or(c"".as_ptr(), c_name));
        Ok(())
    })
}

/// What a screen should call a column's category: its label in the dictionary's `levels`, or else its name.
///
/// Ownership: the label lasts as long as the model.
/// Threads: any.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_level_label(
    model: *const nrbm_model,
    column: usize,
    level: u32,
    label: *mut *const c_char,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Pointers: `label` is writable.
        let (handle, label) = unsafe { (ModelHandle::get(model)?, output(label)?) };
        let (column, level) = (handle.column(column)?, level as usize);
        label.write(c_name(found(column.level_label(level).or(column.levels().get(level)))?));
        Ok(())
    })
}

/// The position of a column's category in any spelling, for `nrbm_level`. It holds for this model only.
/// A number finds its band, so "74" is "[70-80)".
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_find_level(
    model: *const nrbm_model,
    column: usize,
    name: *const c_char,
    level: *mut u32,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Strings: `name` is terminated. Pointers: `level` is
        // writable.
        let (handle, name, level) =
            unsafe { (ModelHandle::get(model)?, text(name)?, output(level)?) };
        level.write(found(handle.column(column)?.find_level(name))? as u32);
        Ok(())
    })
}

/// The name of a column's category.
///
/// Ownership: the name lasts as long as the model.
/// Threads: any.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_level_name(
    model: *const nrbm_model,
    column: usize,
    level: u32,
    name: *mut *const c_char,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Pointers: `name` is writable.
        let (handle, name) = unsafe { (ModelHandle::get(model)?, output(name)?) };
        name.write(c_name(found(handle.column(column)?.levels().get(level as usize))?));
        Ok(())
    })
}

/// The position among the probabilities of the class with exactly this name.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_find_class(
    model: *const nrbm_model,
    name: *const c_char,
    class_index: *mut u32,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Strings: `name` is terminated. Pointers: `class_index`
        // is writable.
        let (handle, name, class_index) =
            unsafe { (ModelHandle::get(model)?, text(name)?, output(class_index)?) };
        class_index.write(found(handle.classes().iter().position(|class| class == name))? as u32);
        Ok(())
    })
}

/// The name of a class.
///
/// Ownership: the name lasts as long as the model.
/// Threads: any.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_class_name(
    model: *const nrbm_model,
    class_index: u32,
    name: *mut *const c_char,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Pointers: `name` is writable.
        let (handle, name) = unsafe { (ModelHandle::get(model)?, output(name)?) };
        name.write(c_name(found(handle.classes().get(class_index as usize))?));
        Ok(())
    })
}
