//! Synthetic inputs for the benchmarks.

/// Values in (0, 1], of which about `density` are kept and the rest are zero.
pub fn synthetic(count: usize, density: f32) -> Vec<f32> {
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut uniform = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((state >> 40) + 1) as f32 / (1 << 24) as f32
    };
    (0..count).map(|_| if uniform() <= density { uniform() } else { 0.0 }).collect()
}
