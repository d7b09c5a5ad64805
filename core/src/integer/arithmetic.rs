//! Functions in whole numbers. `templates/c99/integer/arithmetic.c` gives the same results with 32 bits alone.
//!
//! None of them ever turns back as its argument rises, so a column keeps its direction exactly.

/// An input, a unit's sum and a logit are counted in these parts of 1.
pub const ONE: i32 = 1 << 12;
/// A probability is counted in these parts of 1, so a float holds it exactly.
pub const CERTAIN: u32 = 1 << 24;

/// `ln(1 + exp(-x))` at each eighth from 0 to 8, less its value at 8, in 32768ths. Its steps never grow.
pub const BENDS: [u16; 65] = [
    22701, 20717, 18860, 17129, 15522, 14035, 12664, 11405, 10252, 9200, 8242, 7373, 6587, 5877,
    5237, 4662, 4146, 3684, 3271, 2902, 2573, 2280, 2019, 1787, 1581, 1398, 1236, 1092, 964, 851,
    751, 662, 584, 515, 454, 400, 352, 310, 273, 240, 211, 185, 162, 142, 124, 108, 94, 82, 71, 61,
    53, 46, 39, 33, 28, 23, 19, 15, 12, 9, 7, 5, 3, 1, 0,
];

/// What softplus adds to `max(z, 0)`, in parts of [`CERTAIN`]. Nothing is rounded, so softplus stays convex.
#[inline(always)]
pub(crate) fn bend(z: i32) -> i32 {
    let size = z.unsigned_abs().min(32768);
    let pair = PAIRS[size as usize / 512];
    (pair >> 16) * 512 - (pair & 0xffff) * (size % 512) as i32
}

/// Each of [`BENDS`], above its step to the next, so that one load fetches both.
const PAIRS: [i32; 65] = {
    let (mut pairs, mut at) = ([0; 65], 0);
    while at < 64 {
        pairs[at] = (BENDS[at] as i32) << 16 | (BENDS[at] - BENDS[at + 1]) as i32;
        at += 1;
    }
    pairs
};

/// `value * factor / 32768`, rounded down.
#[inline]
pub(super) fn scaled(value: i32, factor: i32) -> i32 {
    ((i64::from(value) * i64::from(factor)) >> 15) as i32
}

/// The product of two probabilities, rounded down.
#[inline]
pub(super) fn product(first: u32, second: u32) -> u32 {
    ((u64::from(first) * u64::from(second)) >> 24) as u32
}

/// `part / whole`, up to 1, rounded down to so many bits.
#[inline]
pub(crate) fn quotient(part: u32, whole: u32, bits: u32) -> u32 {
    if part >= whole {
        1 << bits
    } else if cfg!(target_pointer_width = "64") {
        ((u64::from(part) << bits) / u64::from(whole)) as u32
    } else {
        // Dividing 64 bits would link a large routine into firmware.
        let step = |(digits, rest): (u32, u32), _| match (2 * rest).checked_sub(whole) {
            Some(rest) => (2 * digits + 1, rest),
            None => (2 * digits, 2 * rest),
        };
        (0..bits).fold((0, part), step).0
    }
}

/// `exp(-x)` as a probability, and 1 if `x` is negative.
pub(super) fn decay(x: i32) -> u32 {
    // In base 2, the whole part is a shift, and a cubic gives the rest.
    let power = x.clamp(0, 18 * ONE) as u32 * 47274;
    let part = (power >> 12) & 32767;
    let fall = (part * (45328 - ((part * (15120 - ((part * 2560) >> 15))) >> 15))) >> 15;
    ((65536 - fall) << 8) >> (power >> 27)
}

/// `1 / (1 + exp(-z))` as a probability.
pub(super) fn logistic(z: i32) -> u32 {
    let odds = decay(z.abs());
    quotient(if z < 0 { odds } else { CERTAIN }, CERTAIN + odds, 24)
}

/// `1 - exp(-hazard)`, both in parts of [`CERTAIN`]. Unlike [`decay`], it keeps the digits of a small hazard.
pub(super) fn leaving(hazard: u32) -> u32 {
    let halvings = (32 - hazard.leading_zeros()).saturating_sub(17);
    let small = hazard >> halvings;
    let doubled = |chance: u32, _| 2 * chance - product(chance, chance);
    (0..halvings).fold(small - product(small, small) / 2, doubled)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: f64 = CERTAIN as f64;

    #[test]
    fn softplus_is_close_and_convex() {
        let softplus = |z: i32| z.max(0) * ONE + bend(z);
        for z in -40_000..40_000 {
            let exact = (f64::from(z) / 4096.0).exp().ln_1p();
            assert!((f64::from(softplus(z)) / WHOLE - exact).abs() < 6e-4, "{z}");
            assert!(softplus(z + 1) - softplus(z) >= softplus(z) - softplus(z - 1), "{z}");
        }
    }

    #[test]
    fn the_logistic_is_close_and_never_falls() {
        for z in -90_000..90_000 {
            let exact = WHOLE / (1.0 + (f64::from(-z) / 4096.0).exp());
            assert!((f64::from(logistic(z)) - exact).abs() < 2.0 + 2.1e-4 * exact, "{z}");
            assert!(logistic(z + 1) >= logistic(z), "{z}");
        }
        assert_eq!([-i32::MAX, 0, i32::MAX].map(logistic), [0, CERTAIN / 2, CERTAIN]);
    }

    #[test]
    fn the_chance_of_leaving_keeps_its_digits() {
        for hazard in (0..=1 << 29).step_by(997) {
            let exact = -(f64::from(hazard) / -WHOLE).exp_m1() * WHOLE;
            assert!((f64::from(leaving(hazard)) - exact).abs() < 1.0 + 5e-5 * exact, "{hazard}");
            assert!(leaving(hazard) <= CERTAIN);
        }
    }
}
