//! Cox's model of a given score: its baseline hazard, and how steeply the hazard rises with the score.

use super::follow_up::{End, Moment, Timeline};
use super::inverse::invert;

/// Where everyone who is left fails at once, the hazard would be infinite.
const MOST_FAILING: f64 = 0.95;
/// A slope that changes is expected to do so by about this much over the whole follow-up.
const USUAL_CHANGE: f64 = 0.4;
const NEWTON_STEPS: usize = 12;
const TOLERANCE: f64 = 2e-3;

impl Moment {
    /// The share of this moment's hazard that a row which fails in it lives through. Rows that tie did not
    /// all stay at risk to its end. With this share, equal scores give Kaplan and Meier's curve exactly.
    fn stay(&self) -> f64 {
        let failing = (self.failed() / self.at_risk).min(MOST_FAILING);
        if failing < 0.01 {
            0.5 - failing / 12.0
        } else {
            -1.0 / libm::log(1.0 - failing) - (1.0 - failing) / failing
        }
    }
}

/// The slope of the log hazard on the score: at the middle of follow-up, and its change from start to end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slope {
    pub(crate) middle: f64,
    pub(crate) change: f64,
}

impl Slope {
    pub(crate) const ONE: Self = Self { middle: 1.0, change: 0.0 };

    /// At a `stage` of follow-up, from -0.5 to 0.5.
    pub(crate) fn at(self, stage: f64) -> f64 {
        self.middle + self.change * stage
    }
}

impl Timeline<'_> {
    /// Calls `visit` for each moment at which a `cause` occurs, latest first, with its place among the moments and three sums over
    /// those at risk: of the relative hazard, and of that times the score and its square. `slope` takes a moment's place.
    fn for_each_risk_set(
        &self,
        cause: End,
        scores: &[f32],
        slope: impl Fn(usize) -> f64,
        mut visit: impl FnMut(usize, [f64; 3]),
    ) {
        let add = |sums: &mut [f64; 3], row: usize, slope: f64| {
            let score = f64::from(scores[row]);
            let hazard = self.weights.at(row) * relative_hazard(slope * score);
            *sums = [sums[0] + hazard, sums[1] + hazard * score, sums[2] + hazard * score * score];
        };
        let (mut later, mut last) = ([0.0; 3], f64::NAN);
        for (place, moment) in self.moments.iter().enumerate().rev() {
            let (own, mut failing) = (slope(place), [0.0; 3]);
            if std::mem::replace(&mut last, own) != own {
                later = [0.0; 3];
                self.order[moment.span[1]..]
                    .iter()
                    .for_each(|&row| add(&mut later, row as usize, own));
            }
            for (row, end) in self.rows_at(moment) {
                add(if end == End::Censored { &mut later } else { &mut failing }, row, own);
            }
            if moment.ended[cause as usize] > 0.0 {
                let stay = moment.stay();
                visit(place, [0, 1, 2].map(|at| later[at] + stay * failing[at]));
            }
            later = [0, 1, 2].map(|at| later[at] + failing[at]);
        }
    }

    /// What each moment adds to the cumulative hazard of a `cause`, for a score of 0 (Breslow, 1972).
    pub(crate) fn baseline(
        &self,
        cause: End,
        scores: &[f32],
        slope: impl Fn(usize) -> f64,
    ) -> Vec<f64> {
        let mut steps = vec![0.0; self.moments.len()];
        self.for_each_risk_set(cause, scores, slope, |place, [at_risk, ..]| {
            steps[place] = self.moments[place].ended[cause as usize] / at_risk;
        });
        steps
    }

    /// Each row's cumulative baseline hazard over its follow-up, for these scores. They are scaled to add
    /// up to the events, so that the scores of different fits lie at the same level.
    pub(crate) fn expected(&self, cause: End, scores: &[f32]) -> Vec<f32> {
        let (mut all, mut reached, mut total) = (vec![0.0; self.all.len()], 0.0, 0.0);
        for (moment, step) in self.moments.iter().zip(self.baseline(cause, scores, |_| 1.0)) {
            let stay = if step > 0.0 { moment.stay() } else { 0.0 };
            for (row, end) in self.rows_at(moment) {
                all[row] = reached + if end == End::Censored { step } else { stay * step };
                total += self.weights.at(row) * all[row];
            }
            reached += step;
        }
        let factor = super::ratio(self.events(cause), total).unwrap_or(0.0);
        all.into_iter().map(|own| (own * factor) as f32).collect()
    }

    fn events(&self, cause: End) -> f64 {
        self.moments.iter().map(|moment| moment.ended[cause as usize]).sum()
    }

    /// Minus the log partial likelihood, its gradient in the two parts of the slope, and its curvature.
    fn partial_loss(
        &self,
        cause: End,
        scores: &[f32],
        slope: Slope,
        stage: &dyn Fn(usize) -> f64,
    ) -> (f64, [f64; 2], [f64; 4]) {
        let (mut loss, mut gradient, mut curvature) = (0.0, [0.0; 2], [0.0; 4]);
        self.for_each_risk_set(
            cause,
            scores,
            |place| slope.at(stage(place)),
            |place, [total, sum, squares]| {
                let (moment, stage, mean) = (&self.moments[place], stage(place), sum / total);
                let own = self.rows_at(moment).filter(|own| own.1 == cause);
                let seen: f64 =
                    own.map(|(row, _)| self.weights.at(row) * f64::from(scores[row])).sum();
                let events = moment.ended[cause as usize];
                let (rise, bend) = (events * mean - seen, events * (squares / total - mean * mean));
                loss += events * libm::log(total) - slope.at(stage) * seen;
                gradient = [gradient[0] + rise, gradient[1] + rise * stage];
                let terms = [1.0, stage, stage, stage * stage];
                curvature.iter_mut().zip(terms).for_each(|(sum, term)| *sum += bend * term);
            },
        );
        (loss, gradient, curvature)
    }

    /// Minus the log partial likelihood of the scores as they are, for each unit of weight.
    pub(crate) fn loss(&self, cause: End, scores: &[f32]) -> f64 {
        self.partial_loss(cause, scores, Slope::ONE, &|_| 0.0).0 / self.total()
    }

    fn total(&self) -> f64 {
        self.moments.first().map_or(1.0, |first| first.at_risk)
    }

    /// The slope with the least loss, and that loss. Its middle stays within `limits`, and it stays positive
    /// throughout, so a higher score is always a higher hazard. It changes only if a moment's `stage` does.
    pub(crate) fn best_slope(
        &self,
        cause: End,
        scores: &[f32],
        limits: [f64; 2],
        stage: &dyn Fn(usize) -> f64,
    ) -> (Slope, f64) {
        let (mut slope, mut best, doubt) =
            (Slope::ONE, (Slope::ONE, f64::INFINITY), USUAL_CHANGE.powi(-2));
        for _ in 0..NEWTON_STEPS {
            let (loss, mut gradient, mut curvature) =
                self.partial_loss(cause, scores, slope, stage);
            let (loss, last) =
                ((loss + 0.5 * doubt * slope.change * slope.change) / self.total(), slope);
            (gradient[1], curvature[3]) =
                (gradient[1] + doubt * slope.change, curvature[3] + doubt);
            if loss >= best.1 {
                slope = Slope {
                    middle: slope.middle.midpoint(best.0.middle),
                    change: slope.change.midpoint(best.0.change),
                };
            } else {
                best = (slope, loss);
                if curvature[0] <= 1e-9 || !invert(&mut curvature, 2) {
                    break;
                }
                let step = |at: usize| {
                    curvature[2 * at] * gradient[0] + curvature[2 * at + 1] * gradient[1]
                };
                let middle = (slope.middle - step(0)).clamp(limits[0], limits[1]);
                slope = Slope {
                    middle,
                    change: (slope.change - step(1)).clamp(-1.6 * middle.abs(), 1.6 * middle.abs()),
                };
            }
            if (slope.middle - last.middle).abs() + (slope.change - last.change).abs() < TOLERANCE {
                break;
            }
        }
        best
    }
}

/// It is limited, so that one wild score cannot make every sum infinite.
pub(crate) fn relative_hazard(score: f64) -> f64 {
    libm::expf(score.clamp(-20.0, 20.0) as f32).into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::Weights;
    use crate::metrics::follow_up::tests::example;

    #[test]
    fn equal_scores_give_kaplan_and_meiers_curve() {
        let (mut rows, _) = example();
        rows.iter_mut()
            .filter(|own| own.end == End::Competing)
            .for_each(|own| own.end = End::Censored);
        let timeline = Timeline::new(&rows, Weights(None), 0..40);
        let hazard: f64 = timeline.baseline(End::Event, &[0.0; 40], |_| 1.0)[..9].iter().sum();
        assert!(
            (1.0 - (-hazard).exp() - timeline.incidence(timeline.moments[8].time).unwrap()).abs()
                < 1e-9
        );
    }

    #[test]
    fn the_slope_is_near_that_of_coxph_with_efrons_ties() {
        let (rows, scores) = example();
        let timeline = Timeline::new(&rows, Weights(None), 0..40);
        let (slope, _) = timeline.best_slope(End::Event, &scores, [0.0, 10.0], &|_| 0.0);
        // Its standard error is 0.614.
        assert!((slope.middle - 0.298).abs() < 0.15 && slope.change == 0.0, "{slope:?}");
    }
}
