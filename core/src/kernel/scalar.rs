//! One row's arithmetic for the portable kernel, in the order that the vector kernels follow.
//!
//! Firmware is compiled for size, where the generic loops are slow, and it must link no panic path.
//! So these are plain loops with no check that could fail: a slice that is too short ends its loop.

use super::activation::softplus;
use super::register::Register;
use super::{GROUP, PANEL};

/// Adds `row * panel` to `out`, which is as wide as the panel.
pub(super) fn row_product(row: &[f32], panel: &[f32], out: &mut [f32]) {
    let (width, mut rest) = (out.len(), panel);
    debug_assert!(width.is_multiple_of(GROUP) && row.len() * width <= panel.len());
    for sums in out.as_chunks_mut().0 {
        add_strip(row, rest, width, sums);
        rest = rest.get(GROUP..).unwrap_or_default();
    }
}

/// Adds the products of `row` and the first group of each row of `weights`, which are `width` apart.
#[cfg(not(cortex_m_fma))]
fn add_strip(row: &[f32], mut weights: &[f32], width: usize, sums: &mut [f32; GROUP]) {
    for &input in row {
        let Some(own) = weights.first_chunk::<GROUP>() else { return };
        // Without a floating-point unit, these tests of bits save most of the work.
        if input.to_bits() == 1.0_f32.to_bits() {
            sums.iter_mut().zip(own).for_each(|(sum, weight)| *sum += weight);
        } else if input.to_bits() << 1 != 0 {
            add_scaled(input, own, sums);
        }
        weights = weights.get(width..).unwrap_or_default();
    }
}

/// The same with the sums held in `s0` to `s15`, which the compiler cannot do around `fused`.
#[cfg(cortex_m_fma)]
fn add_strip(row: &[f32], weights: &[f32], width: usize, sums: &mut [f32; GROUP]) {
    let last = row.len().checked_sub(1).and_then(|last| last.checked_mul(width));
    if last.is_none_or(|last| last.saturating_add(GROUP) > weights.len()) {
        return;
    }
    // SAFETY: `row` is not empty, and `weights` was just checked to hold a group for each of its
    // values. The `cfg` promises VFMA, and every register used is declared.
    unsafe {
        core::arch::asm!(
            "vldmia {sums}, {{s0-s15}}",
            "2:",
            "ldr {input}, [{row}], #4",
            "lsls {own}, {input}, #1",
            "beq 3f",
            "vmov s24, {input}",
            "mov {own}, {weights}",
            "vldmia {own}!, {{s16-s23}}",
            "vfma.f32 s0, s24, s16", "vfma.f32 s1, s24, s17", "vfma.f32 s2, s24, s18", "vfma.f32 s3, s24, s19",
            "vfma.f32 s4, s24, s20", "vfma.f32 s5, s24, s21", "vfma.f32 s6, s24, s22", "vfma.f32 s7, s24, s23",
            "vldmia {own}, {{s16-s23}}",
            "vfma.f32 s8, s24, s16", "vfma.f32 s9, s24, s17", "vfma.f32 s10, s24, s18", "vfma.f32 s11, s24, s19",
            "vfma.f32 s12, s24, s20", "vfma.f32 s13, s24, s21", "vfma.f32 s14, s24, s22", "vfma.f32 s15, s24, s23",
            "3:",
            "add {weights}, {stride}",
            "subs {left}, #1",
            "bne 2b",
            "vstmia {sums}, {{s0-s15}}",
            sums = in(reg) sums.as_mut_ptr(),
            stride = in(reg) width * size_of::<f32>(),
            row = inout(reg) row.as_ptr() => _,
            weights = inout(reg) weights.as_ptr() => _,
            left = inout(reg) row.len() => _,
            input = out(reg) _,
            own = out(reg) _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _, out("d4") _, out("d5") _, out("d6") _,
            out("d7") _, out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _,
            options(nostack),
        );
    }
}

/// Adds `factor * row` to `sums`.
pub(super) fn add_scaled(factor: f32, row: &[f32], sums: &mut [f32]) {
    debug_assert_eq!(row.len(), sums.len());
    for at in 0..row.len() {
        let (Some(&value), Some(sum)) = (row.get(at), sums.get_mut(at)) else { return };
        *sum = factor.fma(value, *sum);
    }
}

pub(super) fn dot(a: &[f32], b: &[f32]) -> f32 {
    debug_assert_eq!(a.len(), b.len());
    let (mut parts, mut at) = ([0.0; GROUP], 0);
    while let (Some(a), Some(&b)) = (a.get(at), b.get(at)) {
        parts[at % GROUP] = a.fma(b, parts[at % GROUP]);
        at += 1;
    }
    join(&mut parts)
}

/// As the generic `add_class_evidence`.
pub(super) fn add_class_evidence(
    mut tile: &[f32],
    width: usize,
    class_weights: &[f32],
    evidence: &mut [f32],
) {
    let Some((reference, others)) = class_weights.split_at_checked(width) else { return };
    let (mut baseline, mut evidence) = ([0.0; PANEL], evidence.iter_mut());
    // Each row's first class gains nothing.
    while let (Some((inputs, rest)), Some(_)) = (tile.split_at_checked(width), evidence.next()) {
        let mut unit = 0;
        while let (Some(input), Some(weight)) = (inputs.get(unit), reference.get(unit)) {
            baseline[unit % PANEL] = softplus(input + weight);
            unit += 1;
        }
        let mut others = others;
        while let Some((weights, later)) = others.split_at_checked(width)
            && let Some(evidence) = evidence.next()
        {
            let (mut parts, mut unit) = ([0.0; GROUP], 0);
            while let (Some(input), Some(weight)) = (inputs.get(unit), weights.get(unit)) {
                parts[unit % GROUP] += softplus(input + weight) - baseline[unit % PANEL];
                unit += 1;
            }
            *evidence += join(&mut parts);
            others = later;
        }
        tile = rest;
    }
}

/// As `reduce::join`.
#[inline(never)]
fn join(parts: &mut [f32; GROUP]) -> f32 {
    let mut half = GROUP / 2;
    while half > 0 {
        for lane in 0..half {
            parts[lane % GROUP] += parts[(lane + half) % GROUP];
        }
        half /= 2;
    }
    parts[0]
}
