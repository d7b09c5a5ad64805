//! The rule that nothing which is stored or shared rests on a few patients.

/// No level, word or statistic in a model or a report rests on fewer patients.
pub(crate) const LEAST_PATIENTS: usize = 5;

/// The different patients that something rests on, counted only until there are enough.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Support {
    patients: [u32; LEAST_PATIENTS],
    count: usize,
}

impl Support {
    /// Whether these are at least [`LEAST_PATIENTS`] different ones.
    pub(crate) fn suffices(patients: impl IntoIterator<Item = u32>) -> bool {
        let mut support = Self::default();
        patients.into_iter().any(|patient| {
            support.add(patient);
            support.count == LEAST_PATIENTS
        })
    }

    #[inline]
    pub(crate) fn add(&mut self, patient: u32) {
        if self.count < LEAST_PATIENTS && !self.patients[..self.count].contains(&patient) {
            self.patients[self.count] = patient;
            self.count += 1;
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        other.patients[..other.count].iter().for_each(|&patient| self.add(patient));
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }
}

/// The lowest and highest of some patients' numbers. An end that few of them share moves outwards to
/// a round number, or else a model would give away the age of its oldest patient.
pub(crate) fn shareable_range(
    numbers: impl Iterator<Item = (f32, u32)> + Clone,
    median: f32,
) -> [f32; 2] {
    [(f32::min as fn(f32, f32) -> f32, -1.0), (f32::max, 1.0)].map(|(pick, sign)| {
        let end = numbers.clone().map(|own| own.0).fold(median, pick);
        if end == median
            || Support::suffices(numbers.clone().filter(|own| own.0 == end).map(|own| own.1))
        {
            return end;
        }
        let step = (f64::from(end) - f64::from(median)).abs() / 4.0;
        nrbm_core::encode::narrow(sign * round_up(sign * f64::from(end), step) + 0.0)
    })
}

/// The next multiple of the largest of 1, 2, 5, 10 and so on that is within `step`.
fn round_up(number: f64, step: f64) -> f64 {
    let power = libm::exp10(libm::log10(step).floor());
    let step = [5.0, 2.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&own| own <= step)
        .unwrap_or(power);
    // An `f32` such as 0.3 lies a hair above the multiple that it stands for.
    let nearest = (number / step).round() * step;
    if nearest as f32 >= number as f32 { nearest } else { nearest + step }
}
