//! Numbers that probably stand for "not measured", "refused" or "not asked".

use super::tally::Tally;
use super::verdict::LONGEST_SCALE;
use crate::base::{Message, message};
use crate::table::Meaning;

/// A survey has up to this many such codes at one end, as in 97, 98 and 99.
const MOST_CODES: usize = 4;
/// Zero is apart from the other values if the gap is this many of their usual steps.
const STEPS_ABOVE_ZERO: f64 = 5.0;
/// Or a code is apart if it has this many times the rows of the last true value.
const SPIKE: usize = 4;

/// One odd value is an outlier, unless it is very far out.
const FEWEST_REPEATS: [usize; 2] = [2, 5];

/// 7 or 8 may be a count. And one 99 may be an outlier, but one 999 is not.
const LEAST_CODE: f64 = 9.0;
const LEAST_LONE_CODE: f64 = 777.0;

/// 9, 88, 997, 9999, 99.9 and the like.
fn is_code(value: f64) -> bool {
    let digits = value.abs().to_string().replace('.', "");
    let (last, rest) = digits.as_bytes().split_last().unwrap_or((&0, &[]));
    (b'6'..=b'9').contains(last)
        && (rest.iter().all(|digit| digit == last) || rest.iter().all(|&digit| digit == b'9'))
}

/// The numbers of a column that stand apart from the rest.
#[derive(Default)]
pub(super) struct Sentinels {
    /// Those that can only mean missing.
    pub(super) missing: Vec<f64>,
    /// Those that may be real, such as a dose of 0, or -1 beside 0. They are used.
    doubtful: Vec<f64>,
}

impl Sentinels {
    pub(super) fn messages(&self) -> impl Iterator<Item = Message> {
        let listed = |codes: &[f64]| {
            let verb = if codes.len() == 1 { "is" } else { "are" };
            (!codes.is_empty()).then(|| {
                format!("{} {verb}", Vec::from_iter(codes.iter().map(f64::to_string)).join(", "))
            })
        };
        let missing = listed(&self.missing).map(|codes| message!("{} far from every other value, and read as missing; if it is a measurement, list the column in [keep]; or give it a range in [columns]", codes));
        let doubtful = listed(&self.doubtful).map(|codes| message!("{} far from every other value; if that means missing, say so for this column in [columns], or for all in [missing]", codes));
        missing.into_iter().chain(doubtful)
    }
}

/// Among thousands of columns, some value is apart by luck, so a `wide` table needs more repeats.
pub(super) fn find(tally: &Tally, wide: bool) -> Sentinels {
    let Meaning { low: lowest, high: highest, is_kept, .. } = tally.column.meaning;
    if is_kept {
        return Sentinels::default();
    }
    let numbers: Vec<f64> = tally
        .numbers
        .iter()
        .copied()
        .filter(|&number| tally.column.meaning.allows(number))
        .collect();
    let rows = |value: f64| tally.rows(|level| level.number() == Some(value));
    let recurs =
        |value: f64| rows(value) >= if wide { FEWEST_REPEATS[1] } else { FEWEST_REPEATS[0] };
    let suspects = |values: &[f64], test: &dyn Fn(f64) -> bool| {
        values.iter().take(MOST_CODES).take_while(|&&value| test(value)).count()
    };
    let low = suspects(&numbers, &|value| {
        lowest.is_none() && value < 0.0 && (value.fract() == 0.0 && value >= -9.0 || is_code(value))
    });
    let high =
        suspects(&Vec::from_iter(numbers.iter().rev().take(MOST_CODES).copied()), &|value| {
            highest.is_none() && value > 0.0 && is_code(value)
        });
    let is_apart = |code: f64, edge: f64, rest: &[f64]| {
        let (gap, span) = ((code - edge).abs(), rest[rest.len() - 1] - rest[0]);
        let is_scale = rest.len() <= LONGEST_SCALE
            && span == (rest.len() - 1) as f64
            && rows(edge) * 20 >= tally.present;
        let is_spike =
            rows(code) >= SPIKE * rows(edge).max(2) && gap > 2.0 * span / rest.len() as f64;
        gap > 2.0 * span.max(edge.abs()) && !wide
            || recurs(code)
                && gap > 1.0
                && (is_scale || is_spike || gap > span / 2.0 && code.abs() > 9.0)
    };
    let below = (1..=low).rev().find(|&count| {
        let rest = &numbers[count..];
        // -1, 0, 1 is a scale, but a count or an amount is never negative.
        rest.len() > 1
            && (is_apart(numbers[count - 1], rest[0], rest)
                || recurs(numbers[count - 1])
                    && rest[0] >= 0.0
                    && rest.len() > 2 * count + 1
                    && (rest[0] > 0.0 || count == 1 || numbers[count - 1] < -1.0))
    });
    let below = below.unwrap_or(0);
    let above = (1..=high).rev().map(|count| numbers.len() - count).find(|&end| {
        end > below + 1 && is_apart(numbers[end], numbers[end - 1], &numbers[below..end])
    });
    let above = above.unwrap_or(numbers.len());
    // Where most rows are zero, it means that there was none.
    let is_minority = 3 * rows(0.0) <= 2 * tally.present;
    let zero = (is_zero_apart(&numbers[below..above]) && recurs(0.0) && is_minority)
        .then_some(0.0)
        .filter(|_| lowest.is_none());

    let rest = &numbers[below..above];
    let is_certain = |codes: &[f64]| {
        let (Some(&first), Some(&last)) = (rest.first(), rest.last()) else { return false };
        let gap =
            codes.iter().map(|&code| (first - code).max(code - last)).fold(f64::INFINITY, f64::min);
        let furthest = codes.iter().fold(0.0_f64, |furthest, code| furthest.max(code.abs()));
        let is_far = gap > ((last - first) / 2.0).max(last.abs() / 4.0)
            && gap >= 3.0
            && furthest >= LEAST_CODE;
        // An amount is never negative, but -1 beside 0 may be a step on a scale.
        let is_impossible = first >= 0.0 && codes.iter().all(|&code| code < 0.0) && gap >= 3.0;
        (is_far || is_impossible)
            && (codes.iter().any(|&code| recurs(code)) || furthest >= LEAST_LONE_CODE)
    };
    let mut found = Sentinels { doubtful: zero.into_iter().collect(), ..Sentinels::default() };
    for codes in [&numbers[..below], &numbers[above..]] {
        if is_certain(codes) { &mut found.missing } else { &mut found.doubtful }.extend(codes);
    }
    found
}

/// As with a blood pressure of 0, which nobody has.
fn is_zero_apart(numbers: &[f64]) -> bool {
    let [zero, rest @ ..] = numbers else { return false };
    if *zero != 0.0 || rest.len() <= LONGEST_SCALE {
        return false;
    }
    let mut steps: Vec<f64> =
        rest[..rest.len() / 2].windows(2).map(|pair| pair[1] - pair[0]).collect();
    steps.sort_by(f64::total_cmp);
    // Skewed amounts come much nearer to zero than a fifth of their middle value.
    rest[0] >= STEPS_ABOVE_ZERO * steps[steps.len() / 2] && rest[0] * 5.0 > rest[rest.len() / 2]
}
