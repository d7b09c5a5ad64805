//! Categories that are bands of a number, such as `[70-80)`, `10 to 19`, `<5` or `90+`.

use super::{Column, Measure, narrow};

impl Column<'_> {
    /// The only level whose band holds a number. Where two do, as `10-20` and `20-30` hold 20, there is none.
    pub(super) fn find_band(&self, number: f64) -> Option<usize> {
        self.separator().is_none().then_some(())?;
        let number = narrow(number);
        super::text::only(self.levels(), &|level| holds(level.as_bytes(), number) == Some(true))
    }
}

/// Whether a band holds a number, if the text is a band.
fn holds(band: &[u8], number: f32) -> Option<bool> {
    let (inside, is_open) = match band {
        [first @ (b'[' | b'('), inside @ .., last @ (b']' | b')')] => {
            (inside, [*first == b'(', *last == b')'])
        }
        // The longer patterns are ≤ and ≥.
        [b'<', b'=', end @ ..] | [0xe2, 0x89, 0xa4, end @ ..] => return Some(number <= read(end)?),
        [b'>', b'=', end @ ..] | [0xe2, 0x89, 0xa5, end @ ..] | [end @ .., b'+'] => {
            return Some(number >= read(end)?);
        }
        [b'<', end @ ..] => return Some(number < read(end)?),
        [b'>', end @ ..] => return Some(number > read(end)?),
        _ => (band, [false; 2]),
    };
    (1..inside.len()).find_map(|at| {
        let (low, high) = match inside.split_at_checked(at)? {
            // The longest pattern is an en dash.
            (low, [b'-', high @ ..] | [b't', b'o', high @ ..] | [0xe2, 0x80, 0x93, high @ ..]) => {
                (low, high)
            }
            // Without brackets, `1,5` is one number.
            (low, [b',', high @ ..]) if inside.len() < band.len() => (low, high),
            _ => return None,
        };
        let (low, high) = (read(low)?, read(high)?);
        let is_end = number == low && !is_open[0] || number == high && !is_open[1];
        (low < high).then_some(is_end || low < number && number < high)
    })
}

#[inline(never)]
fn read(end: &[u8]) -> Option<f32> {
    match end.trim_ascii() {
        [b'-', b'i' | b'I', b'n', b'f'] => Some(f32::NEG_INFINITY),
        [b'i' | b'I', b'n', b'f'] => Some(f32::INFINITY),
        end => Some(narrow(Measure::read(str::from_utf8(end).ok()?, '.')?.value)),
    }
}

#[test]
fn a_band_holds_the_numbers_that_it_says() {
    let cases: [(&str, &[f32], &[f32]); 12] = [
        ("[70-80)", &[70.0, 79.9], &[69.9, 80.0]),
        ("(0.5, 2]", &[0.6, 2.0], &[0.5, 2.1]),
        ("(-Inf,-3]", &[-9.0, -3.0], &[0.0]),
        ("10-19", &[10.0, 19.0], &[9.0, 19.5]),
        ("-5 to -1", &[-5.0, -2.0], &[0.0]),
        ("18–24 years", &[18.0], &[25.0]),
        ("<5", &[4.9], &[5.0]),
        ("<=5", &[5.0], &[5.1]),
        ("≤ 5", &[5.0], &[5.1]),
        (">8", &[8.1], &[8.0]),
        ("≥8", &[8.0], &[7.9]),
        ("90+", &[90.0, 104.0], &[89.0]),
    ];
    for (band, inside, outside) in cases {
        assert!(inside.iter().all(|&own| holds(band.as_bytes(), own) == Some(true)), "{band}");
        assert!(outside.iter().all(|&own| holds(band.as_bytes(), own) == Some(false)), "{band}");
    }
    for text in ["", "7", "-7", "1,5", "2020-01", "A-B", "+", "B+", "[]", "1e-5", "tomato"] {
        assert_eq!(holds(text.as_bytes(), 3.0), None, "{text}");
    }
}
