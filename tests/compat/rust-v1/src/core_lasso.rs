// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use nrbm_core::lasso::{Linear, Progress, Settings, Trainer};
use nrbm_core::{Compute, Kernel, Result, Rows};

use crate::Auto;

fn linear<'a>() {
    implements!(Linear<'a>: Clone + Copy + Debug + Auto);
    let _: fn(Linear<'static>) -> Linear<'a> = |longer| longer;
    let _: fn(usize, usize, &'a [f32]) -> Result<Linear<'a>> = Linear::new;
    let _: fn(&Linear<'a>) -> usize = Linear::inputs;
    let _: fn(&Linear<'a>) -> usize = Linear::classes;
    let _: fn(&Linear<'a>) -> Option<Settings> = Linear::settings;
    let _: fn(&Linear<'a>) -> u64 = Linear::steps;
    let _: fn(&Linear<'a>, usize) -> Option<(&'a [f32], f32)> = Linear::score;
    let _: fn(&Linear<'a>, Kernel, &[f32], &mut [f32]) -> Result<()> = Linear::logits;
}

fn progress(value: Progress) {
    implements!(Progress: Clone + Copy + Debug + PartialEq + Auto);
    let Progress { converged, violation, .. } = value;
    let _: bool = converged;
    let _: f32 = violation;
}

fn settings(value: Settings) {
    implements!(Settings: Clone + Copy + Debug + PartialEq + Auto);
    let Settings { classes, beta, ridge, tolerance, .. } = value;
    let _: usize = classes;
    let _: f32 = beta;
    let _: f32 = ridge;
    let _: f32 = tolerance;
    let _: fn(usize) -> Settings = Settings::new;
    let _: fn(&Settings) -> Result<()> = Settings::check;
}

fn trainer<'w>() {
    implements!(Trainer<'w>: Send + Sync + Unpin + RefUnwindSafe);
    let _: fn(Trainer<'static>) -> Trainer<'w> = |longer| longer;
    let _: fn(&Settings, &Rows<'_>) -> Result<usize> = Trainer::workspace_size;
    let _: fn(&Settings, Rows<'_>, &[u32], &'w mut [u8]) -> Result<Trainer<'w>> = Trainer::new;
    let _: fn(&Settings, &Linear<'_>, Rows<'_>, &[u32], &'w mut [u8]) -> Result<Trainer<'w>> =
        Trainer::resume;
    let _: for<'s> fn(&'s Trainer<'w>) -> Linear<'s> = Trainer::model;
    let _: fn(&mut Trainer<'w>, &Compute<'_>) -> f32 = Trainer::largest_beta;
    let _: fn(&mut Trainer<'w>, f32) -> Result<()> = Trainer::set_beta;
    let _: fn(&mut Trainer<'w>, &Compute<'_>) -> Result<Progress> = Trainer::step;
}
