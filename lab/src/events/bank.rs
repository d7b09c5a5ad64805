//! The features of events: for each code and window of time, a count, and the mean and the last of its
//! readings. This is the one-sided filter bank of Nguyen et al.

use std::collections::HashMap;

use super::codes::{ANY_ADMISSION, Code};
use super::history::{Event, Patient};
use super::{Kernel, Options, Summary, Window};
use crate::base::message;
use crate::dates::add_months;

/// The half-Gaussian is cut this many widths back, where it has fallen to about 0.01.
const GAUSSIAN_REACH: i32 = 3;

/// Where a code's features begin. Each takes one column a window.
#[derive(Clone, Copy, Debug)]
struct Place {
    counts: Option<usize>,
    means: Option<usize>,
    lasts: Option<usize>,
}

/// What a column gives of the events in its window.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Measure {
    Count,
    Mean,
    Last,
}

#[derive(Debug)]
pub(super) struct Bank {
    windows: Vec<Window>,
    kernel: Kernel,
    /// By code; `None` for one that is too rare.
    places: Vec<Option<Place>>,
    names: Vec<String>,
    measures: Vec<Measure>,
    /// Whether every feature is squeezed between 0 and 1, as in the paper.
    is_scaled: bool,
}

/// Counts distinct patients, given that each patient's events come together.
#[derive(Clone, Copy, Default)]
struct Tally {
    patients: usize,
    last: Option<usize>,
}

impl Tally {
    fn add(&mut self, patient: usize) {
        self.patients += usize::from(self.last.replace(patient) != Some(patient));
    }
}

impl Bank {
    /// Keeps the codes that enough patients have inside a window. Events after an assessment are
    /// not counted, so they cannot even add a column.
    pub fn new(
        patients: &[Patient],
        codes: Vec<Code>,
        options: &Options,
        summary: &mut Summary,
    ) -> Self {
        let (windows, places) = (options.windows.clone(), vec![None; codes.len()]);
        let mut bank = Self {
            windows,
            kernel: options.kernel,
            places,
            names: Vec::new(),
            measures: Vec::new(),
            is_scaled: options.is_scaled,
        };
        let mut seen = vec![Tally::default(); codes.len()];
        let mut valued = seen.clone();
        for (number, patient) in patients.iter().enumerate() {
            for stay in &patient.stays {
                bank.visit(&patient.events, stay.assessed, |_, event, _| {
                    seen[event.code].add(number);
                    if event.value.is_some() {
                        valued[event.code].add(number);
                    }
                });
            }
        }
        let enough = |tally: Tally| tally.patients >= options.min_patients.max(1);
        let mut kept: Vec<usize> =
            (0..codes.len()).filter(|&code| code != ANY_ADMISSION && enough(seen[code])).collect();
        kept.sort_by_key(|&code| &codes[code].name);
        summary.codes_kept = kept.len();
        summary.codes_dropped = codes.len() - 1 - kept.len();
        if kept.is_empty() && summary.codes_dropped > 0 {
            summary.messages.push(message!(
                "no code falls in a window for {} patients; lower [min_patients]",
                options.min_patients
            ));
        }
        for code in std::iter::once(ANY_ADMISSION).chain(kept) {
            let Code { name, description, is_counted } = &codes[code];
            let description = description.iter().flat_map(|(_, text)| text.split_whitespace());
            let name = name.split_whitespace().chain(description).collect::<Vec<_>>().join(" ");
            let counts = is_counted.then(|| bank.add_columns(&name, Measure::Count));
            let means = enough(valued[code]).then(|| bank.add_columns(&name, Measure::Mean));
            let lasts = (means.is_some() && !bank.is_scaled)
                .then(|| bank.add_columns(&name, Measure::Last));
            bank.places[code] = Some(Place { counts, means, lasts });
        }
        bank
    }

    fn add_columns(&mut self, name: &str, measure: Measure) -> usize {
        let first = self.names.len();
        self.measures.extend(self.windows.iter().map(|_| measure));
        // The names differ, so that a model of one scale refuses columns on the other.
        let words =
            if self.is_scaled { ["", "mean value ", ""] } else { ["count ", "mean ", "last "] };
        let measure = words[measure as usize];
        self.names.extend(self.windows.iter().map(|window| format!("{name} [{measure}{window}m]")));
        first
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Appends the features of `events`, sorted by day and code, as they stood on the day `assessed`.
    pub fn append(&self, events: &[Event], assessed: i32, row: &mut Vec<f32>) {
        let mut sums = vec![0.0; self.names.len()];
        let mut value_weights = sums.clone();
        let (mut previous, mut latest) = (None, HashMap::new());
        self.visit(events, assessed, |window, event, weight| {
            let Some(place) = self.places[event.code] else { return };
            // Several readings on one day are one occurrence.
            let occurrence = Some((window, event.day, event.code));
            let is_new = std::mem::replace(&mut previous, occurrence) != occurrence;
            if let Some(first) = place.counts.filter(|_| is_new) {
                sums[first + window] += weight;
            }
            let Some(value) = event.value.map(f64::from) else { return };
            if let Some(first) = place.means {
                sums[first + window] += weight * value;
                value_weights[first + window] += weight;
            }
            // Readings of the same moment have no order, so they are averaged.
            if let Some(at) = place.lasts.map(|first| first + window) {
                let moment = latest.entry(at).or_insert(event.moment);
                if event.moment > *moment {
                    (*moment, sums[at], value_weights[at]) = (event.moment, 0.0, 0.0);
                }
                if event.moment == *moment {
                    (sums[at], value_weights[at]) = (sums[at] + value, value_weights[at] + 1.0);
                }
            }
        });
        let feature =
            |((sum, weight), &measure): ((f64, f64), &Measure)| match (self.is_scaled, measure) {
                (false, Measure::Count) => sum,
                (false, _) if weight > 0.0 => sum / weight,
                (false, _) => f64::NAN,
                (true, _) if weight > 0.0 => 0.5 + 0.5 * saturate(libm::asinh(sum / weight)),
                (true, _) => saturate(sum),
            };
        let totals = sums.into_iter().zip(value_weights).zip(&self.measures);
        row.extend(totals.map(|totals| feature(totals) as f32));
    }

    /// Calls `each` with the window, event and weight of every event in a window. All features are
    /// made through this, so none can see past the day `assessed`.
    fn visit(&self, events: &[Event], assessed: i32, mut each: impl FnMut(usize, &Event, f64)) {
        let back = |months: i32| add_months(assessed, -months);
        let after = |day: i32| events.partition_point(|event| event.day <= day);
        for (index, window) in self.windows.iter().enumerate() {
            let (delay, width) = (i32::from(window.delay), i32::from(window.width));
            let (near, far) = (back(delay), back(delay + width));
            match self.kernel {
                Kernel::Uniform => {
                    events[after(far)..after(near)].iter().for_each(|event| each(index, event, 1.0))
                }
                Kernel::HalfGaussian => {
                    for event in &events[after(back(delay + GAUSSIAN_REACH * width))..after(near)] {
                        let widths = f64::from(near - event.day) / f64::from(near - far);
                        each(index, event, libm::exp(-0.5 * widths * widths));
                    }
                }
            }
        }
    }
}

fn saturate(x: f64) -> f64 {
    x / (1.0 + x.abs())
}
