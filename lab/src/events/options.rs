//! The settings of [`features`](super::features).

use std::fmt;
use std::str::FromStr;

use crate::base::{Error, Result, usage};
use crate::dates::DateOrder;

const MAX_MONTHS: u16 = 1200;
const MAX_WINDOWS: usize = 64;

/// A stretch of the past, in calendar months before the assessment. It reads and prints as `3-6`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub(super) delay: u16,
    pub(super) width: u16,
}

impl Window {
    /// From `near` months back, inclusive, to `far` months back, exclusive.
    fn new(near: u16, far: u16) -> Result<Self> {
        if near >= far || far > MAX_MONTHS {
            let rule = format!("must rise, to at most {MAX_MONTHS} months, like 3-6");
            return Err(usage!("the window {}-{} {}", near, far, rule));
        }
        Ok(Self { delay: near, width: far - near })
    }
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('-').map(|(near, far)| (near.trim().parse(), far.trim().parse())) {
            Some((Ok(near), Ok(far))) => Self::new(near, far),
            _ => Err(usage!("[windows] takes ranges of whole months, like 0-3,3-6")),
        }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.delay, self.delay + self.width)
    }
}

/// How the events of a window are weighted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kernel {
    /// Each event in the window counts 1.
    #[default]
    Uniform,
    /// 1 at the window's near edge, fading into the past with the window's width as standard deviation.
    HalfGaussian,
}

impl FromStr for Kernel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "uniform" => Ok(Self::Uniform),
            "half-gaussian" | "gaussian" => Ok(Self::HalfGaussian),
            _ => Err(usage!("[filter] takes uniform or half-gaussian")),
        }
    }
}

/// Column names to try in every file, in order, before the usual ones.
#[derive(Clone, Debug, Default)]
pub struct ColumnNames {
    /// `--patient-column`.
    pub patient: Vec<String>,
    /// `--date-column`.
    pub date: Vec<String>,
    /// `--code-column`.
    pub code: Vec<String>,
    /// `--description-column`.
    pub description: Vec<String>,
    /// `--value-column`.
    pub value: Vec<String>,
    /// `--discharge-column`.
    pub discharge: Vec<String>,
    /// `--birth-column`.
    pub birth: Vec<String>,
    /// `--death-column`.
    pub death: Vec<String>,
    /// `--sex-column`.
    pub sex: Vec<String>,
}

/// How events become rows.
#[derive(Clone, Debug)]
pub struct Options {
    /// `--admissions`: the tables that list admissions. If empty, the one whose name says so.
    pub admissions: Vec<String>,
    /// `--admission-codes`: the codes that count as an admission. If empty, all do but death
    /// certificates, and OMOP's visits without a night in hospital.
    pub admission_codes: Vec<String>,
    /// `--windows`.
    pub windows: Vec<Window>,
    /// `--filter`.
    pub kernel: Kernel,
    /// `--preset paper`: whether every feature is squeezed between 0 and 1.
    pub is_scaled: bool,
    /// `--min-patients`: a code needs this many patients to become a feature.
    pub min_patients: usize,
    /// `--end`: the last day that the records cover, from [`dates::day`](crate::dates::day).
    /// If `None`, the day of the last entry in the admissions table, but for a few far beyond the rest.
    pub end: Option<i32>,
    /// `--date-order`.
    pub date_order: Option<DateOrder>,
    /// Names for columns that would not be guessed.
    pub columns: ColumnNames,
}

impl Default for Options {
    fn default() -> Self {
        let windows = [(0, 3), (3, 3), (6, 6), (12, 12)];
        Self {
            admissions: Vec::new(),
            admission_codes: Vec::new(),
            windows: windows.map(|(delay, width)| Window { delay, width }).to_vec(),
            kernel: Kernel::default(),
            is_scaled: false,
            min_patients: 5,
            end: None,
            date_order: None,
            columns: ColumnNames::default(),
        }
    }
}

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        let (windows, most) = (&self.windows, MAX_WINDOWS);
        let repeats = (1..windows.len()).any(|index| windows[..index].contains(&windows[index]));
        if !(1..=most).contains(&windows.len()) || repeats {
            return Err(usage!("[windows] takes 1 to {} different ranges, like 0-3,3-6", most));
        }
        Ok(())
    }
}
