//! What a model is, for a device to show or log: its identity, its card and its columns' meanings.

use core::ffi::c_char;

use nrbm_core::encode::Direction;

use crate::arguments::{array_mut, sized_output};
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;

/// The bytes that `nrbm_model_identity` writes: 64 hexadecimal digits and a zero.
pub const NRBM_IDENTITY_LEN: usize = 65;

/// What a model's makers say of it. A text that they left out is "". Set `size` before asking.
#[repr(C)]
pub struct nrbm_card {
    /// `sizeof(nrbm_card)`.
    pub size: usize,
    /// The model's name.
    pub name: *const c_char,
    /// Its version.
    pub version: *const c_char,
    /// What it is for.
    pub intended_use: *const c_char,
    /// The patients that it is for.
    pub population: *const c_char,
    /// What it predicts.
    pub outcome: *const c_char,
    /// Whom to ask.
    pub contact: *const c_char,
}

/// What a model knows of one column, from its data or a dictionary. Set `size` before asking.
#[repr(C)]
pub struct nrbm_column_meaning {
    /// `sizeof(nrbm_column_meaning)`.
    pub size: usize,
    /// The unit that its numbers must be in, or "" if that is not known.
    pub unit: *const c_char,
    /// A lower number is read as missing, with `NRBM_FLAG_INVALID`. It may be minus infinity.
    pub valid_low: f32,
    /// So is a higher one. It may be infinity.
    pub valid_high: f32,
    /// 1 if it was declared to raise the risk as it rises, -1 to lower it, or else 0.
    pub direction: i32,
    /// Which number of a pair such as "130/80" it holds: 1 or 2, or else 0.
    pub part: u32,
}

/// A text of a model. The file has a zero byte after each one that is not empty.
fn c_text(text: &str) -> *const c_char {
    if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }
}

/// The model file's SHA-256 as text, as `nrbm inspect` and `sha256sum` print it. Each call reads
/// the whole file. `text` may be longer than `NRBM_IDENTITY_LEN`.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_identity(
    model: *const nrbm_model,
    text: *mut c_char,
    text_len: usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Lengths: `text` is as long as stated. Pointers: it
        // overlaps nothing.
        let (handle, text) =
            unsafe { (ModelHandle::get(model)?, array_mut(text.cast::<u8>(), text_len)?) };
        let text: &mut [u8; NRBM_IDENTITY_LEN] =
            text.first_chunk_mut().ok_or(Refusal(NRBM_ERROR_TOO_SMALL))?;
        for (digits, byte) in text.as_chunks_mut().0.iter_mut().zip(handle.model.identity()) {
            *digits =
                [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit & 15)]);
        }
        text[NRBM_IDENTITY_LEN - 1] = 0;
        Ok(())
    })
}

/// The model card that `nrbm update --card` attached.
///
/// Ownership: the strings last as long as the model.
/// Threads: any.
/// Statuses: NOT_FOUND (the model has no card).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_get_card(
    model: *const nrbm_model,
    card: *mut nrbm_card,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Structs: `card` is as long as its `size` says.
        let (handle, card) = unsafe { (ModelHandle::get(model)?, sized_output(card)?) };
        let texts = handle.model.card().ok_or(Refusal(NRBM_ERROR_NOT_FOUND))?.texts();
        let [name, version, intended_use, population, outcome, contact] = texts.map(c_text);
        let size = size_of::<nrbm_card>();
        card.write(nrbm_card { size, name, version, intended_use, population, outcome, contact });
        Ok(())
    })
}

/// The unit and valid range of the column at a position.
///
/// Ownership: the unit lasts as long as the model.
/// Threads: any.
/// Statuses: NOT_FOUND.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_model_get_meaning(
    model: *const nrbm_model,
    column: usize,
    meaning: *mut nrbm_column_meaning,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Structs: `meaning` is as long as its `size` says.
        let (handle, out) = unsafe { (ModelHandle::get(model)?, sized_output(meaning)?) };
        let meaning = handle.column(column)?.meaning();
        let [valid_low, valid_high] = meaning.valid();
        out.write(nrbm_column_meaning {
            size: size_of::<nrbm_column_meaning>(),
            unit: c_text(meaning.unit()),
            valid_low,
            valid_high,
            direction: match meaning.direction() {
                Some(Direction::Increasing) => 1,
                Some(Direction::Decreasing) => -1,
                None => 0,
            },
            part: meaning.part(),
        });
        Ok(())
    })
}
