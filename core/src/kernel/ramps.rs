//! Encoding a group of numbers as ramps, one number in each lane.

use super::GROUP;
use super::register::Register;

/// Lists of non-zeros that are being filled. Each has `room` places, of which it has used its entry
/// in `counts`.
pub(crate) struct OpenLists<'a> {
    pub(crate) indices: &'a mut [u32],
    /// The unused places of each list already hold 1.
    pub(crate) values: &'a mut [f32],
    pub(crate) counts: &'a mut [usize; GROUP],
    pub(crate) room: usize,
}

/// Adds to each list the ramps that its number has reached, of those between two `knots` or more,
/// whose inputs start at `first`. Returns a bit for each that was a finite number, and had room.
#[inline(always)]
fn list_ramps<R: Register>(
    numbers: &[f32; GROUP],
    knots: &[f32],
    first: u32,
    lists: OpenLists<'_>,
) -> u32 {
    let (mut heights, mut lasts, mut finite, mut begun) = ([0.0; GROUP], [0.0; GROUP], 0, 0);
    for lane in (0..GROUP).step_by(R::LANES) {
        let (number, one) = (R::load(&numbers[lane..]), R::splat(1.0));
        let (mut start, mut end, mut last) = (R::splat(knots[0]), R::splat(knots[1]), R::zero());
        for pair in knots[1..].windows(2) {
            let knot = R::splat(pair[0]);
            start = number.if_less(knot, start, knot);
            end = number.if_less(knot, end, R::splat(pair[1]));
            last = last.add(number.if_less(knot, R::zero(), one));
        }
        let height = number.if_less(end, number.sub(start).div(end.sub(start)), one);
        start.if_less(number, height, one).store(&mut heights[lane..]);
        last.store(&mut lasts[lane..]);
        finite |= number.abs().less_mask(R::splat(f32::INFINITY)) << lane;
        begun |= start.less_mask(number) << lane;
    }
    // A whole group of indices is always written, however many are needed, so that the length of a
    // loop seldom depends on the number.
    let (span, mut done) = ((knots.len() - 1).next_multiple_of(GROUP), 0);
    let run: [u32; GROUP] = core::array::from_fn(|at| first + at as u32);
    for (row, count) in lists.counts.iter_mut().enumerate() {
        if finite >> row & 1 == 0 || *count + span > lists.room {
            continue;
        }
        let (place, last) = (row * lists.room + *count, lasts[row] as i32 as usize);
        lists.indices[place..place + GROUP].copy_from_slice(&run);
        for at in GROUP..=last {
            lists.indices[place + at] = first + at as u32;
        }
        lists.values[place + last] = heights[row];
        *count += last + (begun >> row & 1) as usize;
        done |= 1 << row;
    }
    done
}

dispatch! {
    fn list_ramps(numbers: &[f32; GROUP], knots: &[f32], first: u32, lists: OpenLists<'_>) -> u32;
}
