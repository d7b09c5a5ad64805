//! Digits to the nearest `f64`. The standard library's parser would double the size of firmware.

const WORDS: usize = 16;
/// The most digits that are kept. Later ones matter only for breaking a tie in rounding.
const MOST_DIGITS: u32 = 40;
/// Past these powers of ten, a number is infinite or zero as an `f32`.
const POWERS: [i32; 2] = [-100, 50];

/// A whole number of 512 bits, lowest word first.
#[derive(Clone, Copy, Default)]
struct Wide([u32; WORDS]);

impl Wide {
    #[inline(never)]
    fn multiply_add(&mut self, factor: u32, addend: u32) {
        let mut carry = u64::from(addend);
        for word in &mut self.0 {
            carry += u64::from(*word) * u64::from(factor);
            (*word, carry) = (carry as u32, carry >> 32);
        }
    }

    /// `self - other`, unless that is negative.
    #[inline(never)]
    fn less(&self, other: &Self) -> Option<Self> {
        let (mut difference, mut borrow) = (*self, 0);
        for (word, &taken) in difference.0.iter_mut().zip(&other.0) {
            borrow += i64::from(*word) - i64::from(taken);
            (*word, borrow) = (borrow as u32, borrow >> 32);
        }
        (borrow == 0).then_some(difference)
    }
}

/// A number as its digits arrive.
#[derive(Default)]
pub(super) struct Decimal {
    digits: Wide,
    count: u32,
    /// The power of ten that the digits are multiplied by.
    pub(super) power: i32,
    is_cut_short: bool,
}

impl Decimal {
    pub(super) fn push(&mut self, digit: u32) {
        if self.count < MOST_DIGITS {
            self.digits.multiply_add(10, digit);
            self.count += u32::from(self.count > 0 || digit > 0);
        } else {
            self.power = self.power.saturating_add(1);
            self.is_cut_short |= digit > 0;
        }
    }

    /// Long division in binary, rounded to even.
    pub(super) fn value(self) -> f64 {
        let Self { digits: mut rest, count, power, is_cut_short } = self;
        if count == 0 || power < POWERS[0] {
            return 0.0;
        } else if power > POWERS[1] {
            return f64::INFINITY;
        } else if cfg!(not(target_os = "none")) && count <= 15 && (-22..=0).contains(&power) {
            // Both are exact, so one division gives the same bits much sooner.
            let digits = u64::from(rest.0[1]) << 32 | u64::from(rest.0[0]);
            return digits as f64 / (power..0).fold(1.0, |scale, _| scale * 10.0);
        }
        let (mut divisor, mut exponent, mut bits) = (Wide::default(), 0, 0_u64);
        divisor.0[0] = 1;
        (0..power).for_each(|_| rest.multiply_add(10, 0));
        (power..0).for_each(|_| divisor.multiply_add(10, 0));
        while rest.less(&divisor).is_some() {
            divisor.multiply_add(2, 0);
            exponent += 1;
        }
        // One bit more than an `f64` holds, to round by.
        while bits >> f64::MANTISSA_DIGITS == 0 {
            rest.multiply_add(2, 0);
            let difference = rest.less(&divisor);
            (bits, exponent) = (2 * bits + u64::from(difference.is_some()), exponent - 1);
            rest = difference.unwrap_or(rest);
        }
        let is_tie = !is_cut_short && rest.0.iter().all(|&word| word == 0);
        let rounded = (bits + u64::from(!is_tie || bits & 2 != 0)) >> 1;
        // The leading bit of `rounded` adds one to the exponent's field.
        f64::from_bits((((exponent + 53 + 1022) as u64) << 52) + rounded)
    }
}
