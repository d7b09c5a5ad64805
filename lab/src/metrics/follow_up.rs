//! Rows that were followed for a time, and what is known of them at a horizon.

use super::Weights;

/// What ended a row's follow-up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum End {
    /// Nothing had happened yet.
    #[default]
    Censored,
    Event,
    /// Something that rules the event out, such as death.
    Competing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FollowUp {
    pub(crate) time: f32,
    pub(crate) end: End,
}

/// The rows whose follow-up ends at one time.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) time: f32,
    /// Where they lie in [`Timeline::order`].
    pub(super) span: [usize; 2],
    /// The weight of those with each [`End`], and of all who were still followed just before.
    pub(super) ended: [f64; 3],
    pub(super) at_risk: f64,
}

impl Moment {
    /// The weight of the rows with an event of either kind.
    pub(super) fn failed(&self) -> f64 {
        self.ended[End::Event as usize] + self.ended[End::Competing as usize]
    }
}

/// Some rows in the order in which their follow-up ends. At one time, events come before censoring.
pub(crate) struct Timeline<'a> {
    pub(super) all: &'a [FollowUp],
    pub(super) weights: Weights<'a>,
    pub(super) order: Vec<u32>,
    pub(crate) moments: Vec<Moment>,
}

impl<'a> Timeline<'a> {
    /// Of these `rows` among `all`. One of weight 0 is left out.
    pub(crate) fn new(
        all: &'a [FollowUp],
        weights: Weights<'a>,
        rows: impl IntoIterator<Item = u32>,
    ) -> Self {
        // Times are not negative, so they are in the order of their bits.
        let key = |row: u32| u64::from(all[row as usize].time.to_bits()) << 32 | u64::from(row);
        let mut keys =
            Vec::from_iter(rows.into_iter().filter(|&row| weights.at(row as usize) > 0.0).map(key));
        keys.sort_unstable();
        let (order, mut first) = (Vec::from_iter(keys.iter().map(|&key| key as u32)), 0);
        let moment = |own: &[u64]| {
            let (mut ended, span) = ([0.0; 3], [first, first + own.len()]);
            for row in own.iter().map(|&key| key as u32 as usize) {
                ended[all[row].end as usize] += weights.at(row);
            }
            first = span[1];
            Moment { time: f32::from_bits((own[0] >> 32) as u32), span, ended, at_risk: 0.0 }
        };
        let (mut moments, mut later) =
            (Vec::from_iter(keys.chunk_by(|a, b| a >> 32 == b >> 32).map(moment)), 0.0);
        for moment in moments.iter_mut().rev() {
            later += moment.ended.iter().sum::<f64>();
            moment.at_risk = later;
        }
        Self { all, weights, order, moments }
    }

    pub(crate) fn rows_at(&self, moment: &Moment) -> impl Iterator<Item = (usize, End)> + '_ {
        self.order[moment.span[0]..moment.span[1]]
            .iter()
            .map(|&row| (row as usize, self.all[row as usize].end))
    }

    /// The number of rows that its own are among.
    pub(crate) fn rows(&self) -> usize {
        self.all.len()
    }

    /// The last time at which anyone was followed.
    pub(crate) fn end(&self) -> f32 {
        self.moments.last().map_or(0.0, |moment| moment.time)
    }

    /// Whether the rows show what has happened by a time: someone was followed so long, or nobody was left.
    pub(crate) fn reaches(&self, time: f32) -> bool {
        self.moments
            .last()
            .is_some_and(|last| last.time >= time || last.ended[End::Censored as usize] == 0.0)
    }

    /// Calls `visit` with each row whose outcome at the horizon is known, whether it had the event by then, and its
    /// weight. That is its own, over the chance of staying uncensored for long enough, so it also stands for those who were lost.
    pub(crate) fn known_at(&self, horizon: f32, mut visit: impl FnMut(usize, bool, f32)) {
        let mut kept = 1.0;
        for moment in self.moments.iter().filter(|_| self.reaches(horizon)) {
            let is_known = |own: &(usize, End)| own.1 != End::Censored || moment.time >= horizon;
            for (row, end) in self.rows_at(moment).filter(is_known) {
                visit(
                    row,
                    end == End::Event && moment.time <= horizon,
                    (self.weights.at(row) / kept) as f32,
                );
            }
            let lost = moment.ended[End::Censored as usize];
            if moment.time < horizon && lost > 0.0 {
                kept *= 1.0 - lost / (moment.at_risk - moment.failed());
            }
        }
    }

    /// Aalen and Johansen's estimate of the share with the event by a time. With nothing competing, it is one less Kaplan and Meier's.
    pub(crate) fn incidence(&self, time: f32) -> Option<f64> {
        let (mut risk, mut free) = (0.0, 1.0);
        for moment in self.moments.iter().take_while(|moment| moment.time <= time) {
            risk += free * moment.ended[End::Event as usize] / moment.at_risk;
            free *= 1.0 - moment.failed() / moment.at_risk;
        }
        self.reaches(time).then_some(risk)
    }

    /// The rows that are followed for at least this long.
    pub(crate) fn followed(&self, time: f32) -> &[u32] {
        &self.order[self.order.partition_point(|&row| self.all[row as usize].time < time)..]
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Synthetic rows with ties of every kind, and a score for each.
    pub(in crate::metrics) fn example() -> (Vec<FollowUp>, Vec<f32>) {
        let row = |at: u32| FollowUp {
            time: (1 + (at * 7 + at * at / 5) % 11) as f32,
            end: [End::Event, End::Censored, End::Event, End::Competing, End::Censored]
                [(at * 3 % 5) as usize],
        };
        let rows = Vec::from_iter((0..40).map(row));
        let scores = rows
            .iter()
            .zip(0..)
            .map(|(own, at)| ((at * 5 % 7) as f32 - own.time / 2.0) / 4.0)
            .collect();
        (rows, scores)
    }

    #[test]
    fn the_weighted_share_of_known_rows_is_the_incidence_that_r_finds() {
        let (rows, _) = example();
        let timeline = Timeline::new(&rows, Weights(None), 0..40);
        // From survfit in R's survival package.
        for (time, expected) in [(3.0, 0.1042857), (6.5, 0.2568789), (11.0, 0.6040816)] {
            let mut sums = [0.0; 2];
            timeline.known_at(time, |_, has_event, weight| {
                sums[usize::from(has_event)] += f64::from(weight)
            });
            assert!((timeline.incidence(time).unwrap() - expected).abs() < 1e-6);
            assert!(
                (sums[1] / 40.0 - expected).abs() < 1e-6 && (sums[0] + sums[1] - 40.0).abs() < 1e-4
            );
        }
    }
}
