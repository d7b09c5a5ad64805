//! Numbers that probably stand for "not measured", "refused" or "not asked".

use super::tally::Tally;
use super::verdict::LONGEST_SCALE;
use crate::base::{Message, message};

/// A survey has up to this many such codes at one end, as in 97, 98 and 99.
const MOST_CODES: usize = 4;
/// Zero is apart from the other values if the gap is this many of their usual steps.
const STEPS_ABOVE_ZERO: f64 = 5.0;
/// Or a code is apart if it has this many times the rows of the last true value.
const SPIKE: usize = 4;

/// One odd value is an outlier, unless it is very far out.
const FEWEST_REPEATS: [usize; 2] = [2, 5];

/// 9, 88, 997, 9999, 99.9 and the like.
fn is_code(value: f64) -> bool {
    let digits = value.abs().to_string().replace('.', "");
    let (last, rest) = digits.as_bytes().split_last().unwrap_or((&0, &[]));
    (b'6'..=b'9').contains(last)
        && (rest.iter().all(|digit| digit == last) || rest.iter().all(|&digit| digit == b'9'))
}

/// Among thousands of columns, some value is apart by luck, so a `wide` table needs more repeats.
pub(super) fn warning(tally: &Tally, wide: bool) -> Option<Message> {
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
        value < 0.0 && (value.fract() == 0.0 && value >= -9.0 || is_code(value))
    });
    let high =
        suspects(&Vec::from_iter(numbers.iter().rev().take(MOST_CODES).copied()), &|value| {
            value > 0.0 && is_code(value)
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
    let zero = (is_zero_apart(&numbers[below..above]) && recurs(0.0) && is_minority).then_some(0.0);
    let codes: Vec<String> =
        numbers[..below].iter().chain(&zero).chain(&numbers[above..]).map(f64::to_string).collect();
    let verb = if codes.len() == 1 { "is" } else { "are" };
    (!codes.is_empty()).then(|| message!("{} {} far from every other value; if that means missing, say so for this column in [columns], or for all in [missing]", codes.join(", "), verb))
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
