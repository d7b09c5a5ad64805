// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use nrbm_core::nmf::{Nmf, Progress, Settings, Trainer};
use nrbm_core::{Compute, Kernel, Result, Rows};

use crate::Auto;

fn nmf<'a>() {
    implements!(Nmf<'a>: Clone + Copy + Debug + Auto);
    let _: fn(Nmf<'static>) -> Nmf<'a> = |longer| longer;
    let _: fn(usize, usize) -> Result<usize> = Nmf::packed_len;
    let _: fn(&[f32], usize, usize, &'a mut [f32]) -> Result<Nmf<'a>> = Nmf::pack;
    let _: fn(&Nmf<'a>) -> usize = Nmf::inputs;
    let _: fn(&Nmf<'a>) -> usize = Nmf::factors;
    let _: fn(&Nmf<'a>) -> Option<Settings> = Nmf::settings;
    let _: fn(&Nmf<'a>) -> u64 = Nmf::steps;
    let _: fn(&Nmf<'a>, usize, usize) -> f32 = Nmf::weight;
    let _: fn(&Nmf<'a>) -> usize = Nmf::scratch_len;
    let _: fn(&Nmf<'a>, Kernel, &[f32], &mut [f32], &mut [f32]) -> Result<()> = Nmf::transform_row;
}

fn progress(value: Progress) {
    implements!(Progress: Clone + Copy + Debug + PartialEq + Auto);
    let Progress { converged, error, .. } = value;
    let _: bool = converged;
    let _: f32 = error;
}

fn settings(value: Settings) {
    implements!(Settings: Clone + Copy + Debug + PartialEq + Auto);
    let Settings { factors, tolerance, seed, .. } = value;
    let _: usize = factors;
    let _: f32 = tolerance;
    let _: u64 = seed;
    let _: fn(usize) -> Settings = Settings::new;
    let _: fn(&Settings) -> Result<()> = Settings::check;
}

fn trainer<'w>() {
    implements!(Trainer<'w>: Send + Sync + Unpin + RefUnwindSafe);
    let _: fn(Trainer<'static>) -> Trainer<'w> = |longer| longer;
    let _: fn(&Settings, &Rows<'_>) -> Result<usize> = Trainer::workspace_size;
    let _: fn(&Settings, Rows<'_>, &'w mut [u8]) -> Result<Trainer<'w>> = Trainer::new;
    let _: fn(&Settings, &Nmf<'_>, Rows<'_>, &'w mut [u8]) -> Result<Trainer<'w>> = Trainer::resume;
    let _: for<'s> fn(&'s Trainer<'w>) -> Nmf<'s> = Trainer::model;
    let _: fn(&mut Trainer<'w>, &Compute<'_>) -> Result<Progress> = Trainer::step;
}
