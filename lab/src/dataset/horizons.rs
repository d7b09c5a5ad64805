//! The times by which a risk is asked for.

use crate::base::{Error, Result, quote, usage};

const MOST_HORIZONS: usize = 64;

/// One or more times, each with the spelling that names its column. They read from a text such as `365,1825`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Horizons {
    pub(crate) names: Vec<String>,
    pub(crate) times: Vec<f32>,
}

impl Horizons {
    pub(crate) fn of(times: &[f32]) -> Self {
        Self { names: times.iter().map(f32::to_string).collect(), times: times.to_vec() }
    }

    /// Each as it was given.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each as a number.
    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// Refuses one that is past the `end` of someone's follow-up.
    pub(crate) fn check_within(&self, end: f32, whose: &str) -> Result<()> {
        match self.times.iter().position(|&time| time > end) {
            Some(at) => Err(usage!(
                "the horizon {} is past {} follow-up, which ends at {}; give an earlier [horizon], in the unit of the times",
                self.names[at],
                whose,
                end
            )),
            None => Ok(()),
        }
    }

    /// The first, and those of the others that are not past an end.
    pub(crate) fn up_to(&self, end: f32) -> Self {
        let all = self.names.iter().cloned().zip(self.times.iter().copied()).enumerate();
        let (names, times) =
            all.filter(|(at, own)| *at == 0 || own.1 <= end).map(|(_, own)| own).unzip();
        Self { names, times }
    }
}

impl std::str::FromStr for Horizons {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut own = Self::default();
        for name in text.split(',').map(str::trim) {
            let time = name.parse::<f32>().ok().filter(|time| time.is_normal() && *time > 0.0);
            // As in `1,095`, which is not the times 1 and 95.
            let is_grouped = name.len() > 1 && name.starts_with('0') && !name.contains('.');
            match time.filter(|time| {
                !own.times.contains(time) && own.times.len() < MOST_HORIZONS && !is_grouped
            }) {
                Some(time) => own.times.push(time),
                None => {
                    return Err(usage!(
                        "[horizon] takes up to {} different times above 0, such as 365,1825, and not {}",
                        MOST_HORIZONS,
                        quote(text)
                    ));
                }
            }
            own.names.push(name.to_owned());
        }
        Ok(own)
    }
}

impl std::fmt::Display for Horizons {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.names.join(","))
    }
}
