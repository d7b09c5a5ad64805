//! Every kernel, on every instruction set that runs here, against plain `f64` loops.

mod activation;
mod draw;
mod fused;
mod integer;
mod layout;
mod portability;
mod products;
mod solvers;
mod sums;
mod update;

use super::Kernel;
use crate::rng::{Key, Stream};

/// Every width that a panel can have.
const WIDTHS: [usize; 4] = [16, 32, 48, 64];
/// Either side of each register width, of a group, and of one and two panels.
const EDGES: [usize; 22] =
    [0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 79, 127, 128, 129];

struct Random(Stream);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Key::new(seed).stream())
    }

    fn signed(&mut self, count: usize, limit: f32) -> Vec<f32> {
        (0..count).map(|_| limit * self.0.symmetric()).collect()
    }

    /// Values in [0, 1], of which about the share `density` are not zero.
    fn sparse(&mut self, count: usize, density: f32) -> Vec<f32> {
        let mut value = || if self.0.uniform() < density { 1.0 - self.0.uniform() } else { 0.0 };
        (0..count).map(|_| value()).collect()
    }

    fn word(&mut self) -> u32 {
        let mut half = || (self.0.uniform() * 65_536.0) as u32;
        half() << 16 | half()
    }
}

fn bits(values: &[f32]) -> Vec<u32> {
    values.iter().map(|value| value.to_bits()).collect()
}

fn widen(values: &[f32]) -> Vec<f64> {
    values.iter().copied().map(f64::from).collect()
}

fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// Runs `job` on every kernel, and returns the result, whose bits they must all agree on.
#[track_caller]
fn on_every_kernel(job: impl Fn(Kernel) -> Vec<f32>) -> Vec<f32> {
    let portable = job(Kernel::PORTABLE);
    for kernel in Kernel::available().filter(|&kernel| kernel != Kernel::PORTABLE) {
        assert_eq!(bits(&job(kernel)), bits(&portable), "{} differs from portable", kernel.name());
    }
    portable
}

/// As [`on_every_kernel`], for a job that changes a copy of `start`.
#[track_caller]
fn changed(start: &[f32], job: impl Fn(Kernel, &mut [f32])) -> Vec<f32> {
    on_every_kernel(|kernel| {
        let mut values = start.to_vec();
        job(kernel, &mut values);
        values
    })
}

/// The tolerance is absolute up to 1, and relative beyond.
#[track_caller]
fn assert_close(found: &[f32], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (at, (&found, &wanted)) in found.iter().zip(expected).enumerate() {
        let close = (f64::from(found) - wanted).abs() <= tolerance * wanted.abs().max(1.0);
        assert!(close, "value {at} of {} is {found}, not {wanted}", expected.len());
    }
}

#[test]
fn the_expected_kernel_is_detected() {
    let expected = std::env::var("NRBM_EXPECT_KERNEL");
    assert_eq!(Kernel::detect().name(), expected.as_deref().unwrap_or(fastest_by_std()));
}

fn fastest_by_std() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! has {
            ($($feature:tt)+) => { $(std::is_x86_feature_detected!($feature))&&+ };
        }
        if has!("avx2" "fma" "bmi1" "bmi2" "popcnt") {
            let wide = has!("avx512f" "avx512bw" "avx512dq" "avx512vl");
            return if wide { "avx512" } else { "avx2" };
        } else if has!("ssse3" "sse4.1" "sse4.2" "popcnt") {
            return "sse";
        }
    }
    if cfg!(all(target_arch = "aarch64", target_feature = "neon")) { "neon" } else { "portable" }
}

#[test]
fn only_kernels_that_run_here_can_be_named() {
    let named: Vec<_> = Kernel::NAMES.iter().filter_map(|name| Kernel::named(name)).collect();
    assert_eq!(named, Kernel::available().collect::<Vec<_>>());
    assert_eq!(named.last(), Some(&Kernel::PORTABLE));
    assert_eq!(Kernel::named("mmx"), None);
    assert!(Kernel::named("neon").is_none() || Kernel::named("avx2").is_none());
}
