//! Applying a model to rows of raw values.

#[cfg(not(target_os = "none"))]
mod many;

use nrbm_core::encode::{Flags, Value};
use nrbm_core::{Pipeline, Prediction};

use crate::arguments::{array, array_mut};
use crate::model::{ModelHandle, nrbm_model};
use crate::status::*;
use crate::value::{
    NRBM_FLAG_EMPTY, NRBM_FLAG_MISSING, NRBM_FLAG_REFUSED, NRBM_VALUE_LEVEL, NRBM_VALUE_NUMBER,
    c_flags, encode_value, nrbm_value, with_unfamiliar,
};

/// The outcome for one row.
#[repr(C)]
pub struct nrbm_prediction {
    /// The predicted class: by the model's threshold of two, or the likeliest of more.
    pub class_index: u32,
    /// `NRBM_FLAG_*` of all the row's values together.
    pub flags: u32,
    /// The log-odds of the positive class of two. Of more, of the likeliest against the next.
    pub log_odds: f32,
}

impl nrbm_prediction {
    #[inline]
    fn of(pipeline: &Pipeline<'_>, found: Prediction, flags: u32) -> Self {
        let empty = if flags & NRBM_FLAG_EMPTY != 0 { Flags::EMPTY } else { Flags::NONE };
        let class_index = pipeline.decided(found.class, empty) as u32;
        let flags = with_unfamiliar(flags, found.unfamiliar);
        Self { class_index, flags, log_odds: found.log_odds }
    }
}

/// What one row's contributions add up to.
#[repr(C)]
pub struct nrbm_explanation {
    /// The class that the log-odds are for: the positive one of two, or the likeliest of more.
    pub class_index: u32,
    /// The class that they are against.
    pub versus_index: u32,
    /// `NRBM_FLAG_*` of all the row's values together.
    pub flags: u32,
    /// The row's log-odds.
    pub log_odds: f32,
    /// The log-odds of the average training row, or of an empty one after an NMF. The
    /// contributions add up to `log_odds - baseline`.
    pub baseline: f32,
}

/// How far one row's blanks could move its risk. The row is completed in 64 ways, with values that
/// suit its known ones, and each is predicted. Every blank is filled, also one whose meaning the model
/// has learned, so `risk` may lie at an end. It is not a confidence interval: it says nothing of the
/// model's own error, and has no width for a complete row.
#[repr(C)]
pub struct nrbm_range {
    /// The class that the risk is of: the positive one of two, or the likeliest of more.
    pub class_index: u32,
    /// `NRBM_FLAG_*` of all the row's values together.
    pub flags: u32,
    /// Of the blank columns that a test can measure, the one whose value would move the risk most, or
    /// `NRBM_NO_COLUMN`. A dictionary's `measurable` says which those are; otherwise their names do.
    pub next_test: u32,
    /// The class's probability, as `nrbm_predict` gives it.
    pub risk: f32,
    /// The seventh lowest of the 64 risks, which is about their 10th percentile, or `risk` if that is lower.
    pub low: f32,
    /// The seventh highest, or `risk` if that is higher.
    pub high: f32,
}

/// The `next_test` of a row with no such blank that matters.
pub const NRBM_NO_COLUMN: u32 = 0xffff_ffff;

/// The floats to add to a model's `scratch_len` for the fastest batches of `nrbm_predict`.
pub const NRBM_BATCH_SCRATCH_LEN: usize = 8208;
const _: () = assert!(NRBM_BATCH_SCRATCH_LEN == Pipeline::BATCH_SCRATCH_LEN);

/// What a blank is encoded as.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blanks {
    /// Unknown inputs, where the model can average over them.
    Unknown,
    /// Its stand-in, as in training. In a matrix, that is what the rest of its row stands for.
    StandIn,
}

/// The arguments that every call here has. `each_row` checks their lengths against the model.
pub(crate) struct Call<'a> {
    pub(crate) handle: &'a ModelHandle,
    values: &'a [nrbm_value],
    scratch: &'a mut [f32],
    /// The call's main output: probabilities, features, contributions or inputs.
    numbers: &'a mut [f32],
}

impl Call<'_> {
    /// # Safety
    /// Handles: `model` is live. Lengths: each pair is an array and its true length. Pointers and
    /// Threads: nothing else uses `scratch`, `numbers` or `results` during the call.
    #[inline(always)]
    pub(crate) unsafe fn new<'r, T>(
        model: *const nrbm_model,
        values: (*const nrbm_value, usize),
        scratch: (*mut f32, usize),
        numbers: (*mut f32, usize),
        results: (*mut T, usize),
    ) -> Result<(Self, &'r mut [T])> {
        // SAFETY: Handles for the model, Lengths for the arrays, and Pointers and Threads for the
        // three that are written, as this function requires.
        unsafe {
            let call = Self {
                handle: ModelHandle::get(model)?,
                values: array(values.0, values.1)?,
                scratch: array_mut(scratch.0, scratch.1)?,
                numbers: array_mut(numbers.0, numbers.1)?,
            };
            Ok((call, array_mut(results.0, results.1)?))
        }
    }

    #[inline(always)]
    fn check_lengths(&self, rows: usize, width: usize, scratch_len: usize) -> Result<()> {
        let columns = self.handle.pipeline().encoder().columns();
        require(rows.checked_mul(columns) == Some(self.values.len()), NRBM_ERROR_LENGTH)?;
        require(rows.checked_mul(width) == Some(self.numbers.len()), NRBM_ERROR_LENGTH)?;
        require(self.scratch.len() >= scratch_len, NRBM_ERROR_TOO_SMALL)
    }

    /// Calls `apply(inputs, flags, scratch, numbers)` for each row, with `width` numbers to fill,
    /// and stores what it returns. Whatever can be refused is refused before the first call.
    #[inline(always)]
    pub(crate) fn each_row<T>(
        self,
        blanks: Blanks,
        width: usize,
        scratch_len: usize,
        results: &mut [T],
        apply: impl Fn(&[f32], u32, &mut [f32], &mut [f32]) -> Result<T>,
    ) -> Result<()> {
        let (pipeline, rows) = (self.handle.pipeline(), results.len());
        let (encoder, columns) = (pipeline.encoder(), pipeline.encoder().columns());
        self.check_lengths(rows, width, scratch_len)?;
        let (inputs, scratch) = self
            .scratch
            .split_at_mut_checked(encoder.inputs())
            .ok_or(Refusal(NRBM_ERROR_TOO_SMALL))?;
        // The lengths were just checked, but indexing would link a panic path into firmware.
        let span = |row: usize, length: usize| row * length..(row + 1) * length;
        let values = |row| self.values.get(span(row, columns)).ok_or(Refusal(NRBM_ERROR_LENGTH));
        // A refused batch must leave every output untouched, and only encoding can refuse a row. So
        // try the later rows first. Row 0 is encoded below, before anything is written.
        for row in 1..rows {
            encode(pipeline, blanks, values(row)?, inputs)?;
        }
        for (row, result) in results.iter_mut().enumerate() {
            let flags = encode(pipeline, blanks, values(row)?, inputs)?;
            if blanks == Blanks::StandIn && flags & NRBM_FLAG_MISSING != 0 {
                fill(self.handle, values(row)?, inputs, scratch)?;
            }
            let numbers =
                self.numbers.get_mut(span(row, width)).ok_or(Refusal(NRBM_ERROR_LENGTH))?;
            *result = apply(inputs, flags, scratch, numbers)?;
        }
        Ok(())
    }
}

/// Fills the blanks of an encoded row, if the model is of a kind that does.
fn fill(
    handle: &ModelHandle,
    row: &[nrbm_value],
    inputs: &mut [f32],
    scratch: &mut [f32],
) -> Result<()> {
    let (pipeline, encoder) = (handle.pipeline(), handle.pipeline().encoder());
    let Some(filler) = pipeline.filler() else { return Ok(()) };
    let blank = |(index, value): (usize, &nrbm_value)| {
        let column = encoder.column(index)?;
        let flags = encode_value(&column, value.get(), |_, _| ()).ok()?;
        column.inputs().next().filter(|_| flags.contains(Flags::MISSING))
    };
    Ok(filler.fill(
        handle.kernel,
        pipeline.input_means(),
        row.iter().enumerate().filter_map(blank),
        inputs,
        scratch,
    )?)
}

/// As `Pipeline::encode`, for a row whose lengths are checked. The match inlines `Column::encode`
/// once for levels and once for numbers, so those common values stay in registers.
#[inline(never)]
fn encode(
    pipeline: &Pipeline<'_>,
    blanks: Blanks,
    row: &[nrbm_value],
    inputs: &mut [f32],
) -> Result<u32> {
    // The inlined copies would cost firmware too much flash.
    let inlines = cfg!(not(target_os = "none"));
    let (encoder, mut marker, mut flags) = (pipeline.encoder(), pipeline.marker(), Flags::NONE);
    inputs.fill(0.0);
    for (index, value) in row.iter().enumerate() {
        let column = encoder.column(index).ok_or(Refusal(NRBM_ERROR_LENGTH))?;
        let set = |at: usize, input| inputs.get_mut(at).into_iter().for_each(|own| *own = input);
        let own = match value.kind {
            NRBM_VALUE_LEVEL if inlines => {
                column.encode(Value::Level(value.level as usize), set)?
            }
            NRBM_VALUE_NUMBER if inlines && (value.number as f32).is_finite() => {
                column.encode(Value::Number(value.number), set)?
            }
            _ => encode_value(&column, value.get(), set)?,
        };
        if blanks == Blanks::Unknown {
            marker.add(index, own, inputs);
        }
        flags |= own;
    }
    encoder.correct_depth(inputs, &|input| input);
    flags |= marker.finish(inputs);
    Ok(c_flags(flags))
}

/// The probability of each class, for one row or many.
///
/// There are `predictions_len` rows. `values` holds `columns` for each, and `probabilities`
/// receives `classes` for each. A missing value is unknown: the risk is averaged over what it might
/// be, unless its column was often blank in training or the model holds no mixture.
///
/// A batch is predicted in groups of as many rows as the scratch has room for, beyond the model's
/// `scratch_len`. `NRBM_BATCH_SCRATCH_LEN` more is always enough. The answers are the same.
///
/// Ownership: keeps nothing.
/// Threads: any, each with its own scratch.
/// Statuses: VALUE, TOO_SMALL, UNSUPPORTED (the model has no classifier).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_predict(
    model: *const nrbm_model,
    values: *const nrbm_value,
    values_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
    probabilities: *mut f32,
    probabilities_len: usize,
    predictions: *mut nrbm_prediction,
    predictions_len: usize,
) -> nrbm_status {
    guard(|| {
        let (values, scratch) = ((values, values_len), (scratch, scratch_len));
        let (numbers, results) =
            ((probabilities, probabilities_len), (predictions, predictions_len));
        // SAFETY: Handles: `model` is live. Lengths: each array is as long as stated. Pointers: the
        // outputs overlap nothing. Threads: `scratch` is this call's own.
        let (call, results) = unsafe { Call::new(model, values, scratch, numbers, results) }?;
        let (pipeline, kernel) = (call.handle.pipeline(), call.handle.kernel);
        let (width, needed) = (pipeline.classes(), pipeline.file_scratch_len());
        require(width != 0, NRBM_ERROR_UNSUPPORTED)?;
        #[cfg(not(target_os = "none"))]
        if results.len() >= many::FEWEST_ROWS && !call.has_prose() {
            return call.predict_many(results);
        }
        call.each_row(Blanks::Unknown, width, needed, results, |inputs, flags, scratch, out| {
            let found = pipeline.predict(kernel, inputs, scratch, out)?;
            Ok(nrbm_prediction::of(pipeline, found, flags))
        })
    })
}

/// For a model of the time to an event: the risk by each of some times, for one row or many.
///
/// There are `flags_len` rows. `values` holds `columns` for each, `risks` receives `times_len` for each, and
/// `flags` receives each row's `NRBM_FLAG_*`. The times are in the unit of training, and within its follow-up.
/// The array "horizons" has the model's own, and `nrbm_predict` gives the risk by the first as class 1's probability.
/// The scratch is the model's `scratch_len` long, plus `times_len`.
///
/// Ownership: keeps nothing.
/// Threads: any, each with its own scratch.
/// Statuses: VALUE, TOO_SMALL, SETTING (a time is past the follow-up), UNSUPPORTED (the model is not of times).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_predict_risks(
    model: *const nrbm_model,
    values: *const nrbm_value,
    values_len: usize,
    times: *const f32,
    times_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
    risks: *mut f32,
    risks_len: usize,
    flags: *mut u32,
    flags_len: usize,
) -> nrbm_status {
    guard(|| {
        let (values, scratch) = ((values, values_len), (scratch, scratch_len));
        let (numbers, results) = ((risks, risks_len), (flags, flags_len));
        // SAFETY: Handles: `model` is live. Lengths: each array is as long as stated. Pointers: the
        // outputs overlap nothing. Threads: `scratch` is this call's own.
        let ((call, results), times) = unsafe {
            (Call::new(model, values, scratch, numbers, results)?, array(times, times_len)?)
        };
        let (pipeline, kernel) = (call.handle.pipeline(), call.handle.kernel);
        require(pipeline.hazards().is_some(), NRBM_ERROR_UNSUPPORTED)?;
        let needed = pipeline.file_scratch_len().saturating_add(times_len);
        call.each_row(Blanks::Unknown, times_len, needed, results, |inputs, flags, scratch, out| {
            let unfamiliar = pipeline.predict(kernel, inputs, scratch, &mut [0.0; 2])?.unfamiliar;
            pipeline.risks(kernel, inputs, times, scratch, out)?;
            Ok(with_unfamiliar(flags, unfamiliar))
        })
    })
}

/// The range that the risk could take once the blanks were measured, for one row or many.
///
/// There are `ranges_len` rows, and `values` holds `columns` for each. The scratch is the model's
/// `explain_scratch_len` long.
///
/// Ownership: keeps nothing.
/// Threads: any, each with its own scratch.
/// Statuses: VALUE, TOO_SMALL, UNSUPPORTED (the model holds no mixture).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_predict_range(
    model: *const nrbm_model,
    values: *const nrbm_value,
    values_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
    ranges: *mut nrbm_range,
    ranges_len: usize,
) -> nrbm_status {
    guard(|| {
        let (values, scratch) = ((values, values_len), (scratch, scratch_len));
        let (numbers, results) = ((core::ptr::dangling_mut(), 0), (ranges, ranges_len));
        // SAFETY: Handles: `model` is live. Lengths: each array is as long as stated. Pointers: the
        // output overlaps nothing. Threads: `scratch` is this call's own.
        let (call, results) = unsafe { Call::new(model, values, scratch, numbers, results) }?;
        let (pipeline, kernel) = (call.handle.pipeline(), call.handle.kernel);
        require(pipeline.mixture().is_some(), NRBM_ERROR_UNSUPPORTED)?;
        let needed = pipeline.encoder().inputs() + pipeline.range_scratch_len();
        call.each_row(Blanks::Unknown, 0, needed, results, |inputs, flags, scratch, _| {
            let found = pipeline.range(kernel, inputs, scratch)?;
            Ok(nrbm_range {
                class_index: found.class as u32,
                flags: with_unfamiliar(flags, found.unfamiliar),
                next_test: found.next_test.map_or(NRBM_NO_COLUMN, |column| column as u32),
                risk: found.risk,
                low: found.low,
                high: found.high,
            })
        })
    })
}

/// The learned features (hidden posteriors, or NMF factors) of one row or many.
///
/// There are `flags_len` rows. `values` holds `columns` for each, `features` receives `features`
/// for each, and `flags` receives each row's `NRBM_FLAG_*`.
///
/// Ownership: keeps nothing.
/// Threads: any, each with its own scratch.
/// Statuses: VALUE, TOO_SMALL, UNSUPPORTED (a plain lasso has no features).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_transform(
    model: *const nrbm_model,
    values: *const nrbm_value,
    values_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
    features: *mut f32,
    features_len: usize,
    flags: *mut u32,
    flags_len: usize,
) -> nrbm_status {
    guard(|| {
        let (values, scratch) = ((values, values_len), (scratch, scratch_len));
        let (numbers, results) = ((features, features_len), (flags, flags_len));
        // SAFETY: Handles: `model` is live. Lengths: each array is as long as stated. Pointers: the
        // outputs overlap nothing. Threads: `scratch` is this call's own.
        let (call, results) = unsafe { Call::new(model, values, scratch, numbers, results) }?;
        let (pipeline, kernel) = (call.handle.pipeline(), call.handle.kernel);
        let (width, needed) = (pipeline.features(), pipeline.file_scratch_len());
        require(width != 0, NRBM_ERROR_UNSUPPORTED)?;
        call.each_row(Blanks::StandIn, width, needed, results, |inputs, flags, scratch, out| {
            pipeline.transform(kernel, inputs, scratch, out)?;
            Ok(flags)
        })
    })
}

/// Each column's contribution to the log-odds, for one row or many.
///
/// There are `explanations_len` rows. `values` holds `columns` for each, and `contributions`
/// receives as many. The scratch is the model's `explain_scratch_len` long.
///
/// Ownership: keeps nothing.
/// Threads: any, each with its own scratch.
/// Statuses: VALUE, TOO_SMALL, UNSUPPORTED (the model has no classifier).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_explain(
    model: *const nrbm_model,
    values: *const nrbm_value,
    values_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
    contributions: *mut f32,
    contributions_len: usize,
    explanations: *mut nrbm_explanation,
    explanations_len: usize,
) -> nrbm_status {
    guard(|| {
        let (values, scratch) = ((values, values_len), (scratch, scratch_len));
        let (numbers, results) =
            ((contributions, contributions_len), (explanations, explanations_len));
        // SAFETY: Handles: `model` is live. Lengths: each array is as long as stated. Pointers: the
        // outputs overlap nothing. Threads: `scratch` is this call's own.
        let (call, results) = unsafe { Call::new(model, values, scratch, numbers, results) }?;
        let (pipeline, kernel) = (call.handle.pipeline(), call.handle.kernel);
        require(pipeline.classes() != 0, NRBM_ERROR_UNSUPPORTED)?;
        let width = pipeline.encoder().columns();
        let needed = pipeline.encoder().inputs() + pipeline.explain_scratch_len();
        call.each_row(Blanks::Unknown, width, needed, results, |inputs, flags, scratch, parts| {
            let found = pipeline.explain(kernel, inputs, scratch, parts)?;
            Ok(nrbm_explanation {
                class_index: found.class as u32,
                versus_index: found.versus as u32,
                flags: with_unfamiliar(flags, found.unfamiliar),
                log_odds: found.log_odds,
                baseline: found.baseline,
            })
        })
    })
}

/// The inputs in [0, 1] that one row or many are encoded as. A trainer that carries on from this
/// model learns from them.
///
/// There are `flags_len` rows. `values` holds `columns` for each, `inputs` receives `inputs` for
/// each, and `flags` receives each row's `NRBM_FLAG_*`.
///
/// Ownership: keeps nothing.
/// Threads: any, each with its own scratch.
/// Statuses: VALUE, TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_encode(
    model: *const nrbm_model,
    values: *const nrbm_value,
    values_len: usize,
    scratch: *mut f32,
    scratch_len: usize,
    inputs: *mut f32,
    inputs_len: usize,
    flags: *mut u32,
    flags_len: usize,
) -> nrbm_status {
    guard(|| {
        let (values, scratch) = ((values, values_len), (scratch, scratch_len));
        let (numbers, results) = ((inputs, inputs_len), (flags, flags_len));
        // SAFETY: Handles: `model` is live. Lengths: each array is as long as stated. Pointers: the
        // outputs overlap nothing. Threads: `scratch` is this call's own.
        let (call, results) = unsafe { Call::new(model, values, scratch, numbers, results) }?;
        let pipeline = call.handle.pipeline();
        let (width, needed) = (pipeline.encoder().inputs(), pipeline.file_scratch_len());
        call.each_row(Blanks::StandIn, width, needed, results, |inputs, flags, _, out| {
            out.copy_from_slice(inputs);
            Ok(flags)
        })
    })
}

/// The `NRBM_FLAG_*` of each value of one row or many: which column a row's flag came from, or
/// which value made another call return `NRBM_ERROR_VALUE`. `flags` is as long as `values`.
///
/// Ownership: keeps nothing.
/// Threads: any.
/// Statuses: only the common ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nrbm_check_values(
    model: *const nrbm_model,
    values: *const nrbm_value,
    values_len: usize,
    flags: *mut u32,
    flags_len: usize,
) -> nrbm_status {
    guard(|| {
        // SAFETY: Handles: `model` is live. Lengths: each array is as long as stated. Pointers:
        // `flags` overlaps nothing.
        let (handle, values, flags) = unsafe {
            (ModelHandle::get(model)?, array(values, values_len)?, array_mut(flags, flags_len)?)
        };
        let encoder = handle.pipeline().encoder();
        let columns = encoder.columns();
        require(values_len == flags_len && values_len.is_multiple_of(columns), NRBM_ERROR_LENGTH)?;
        for (at, (value, flags)) in values.iter().zip(flags).enumerate() {
            let column = encoder.column(at % columns);
            let found =
                column.and_then(|column| encode_value(&column, value.get(), |_, _| ()).ok());
            *flags = found.map_or(NRBM_FLAG_REFUSED, c_flags);
        }
        Ok(())
    })
}
