// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use nrbm_core::rbm::{Rbm, Settings, Trainer};
use nrbm_core::{Capacity, Compute, Kernel, Result, Rows};

use crate::Auto;

fn rbm<'a>() {
    implements!(Rbm<'a>: Clone + Copy + Debug + Auto);
    let _: fn(Rbm<'static>) -> Rbm<'a> = |longer| longer;
    let _: fn(usize, usize) -> Result<usize> = Rbm::packed_len;
    let _: fn(&[f32], &[f32], &[f32], &'a mut [f32]) -> Result<Rbm<'a>> = Rbm::pack;
    let _: fn(&Rbm<'a>) -> usize = Rbm::visible;
    let _: fn(&Rbm<'a>) -> usize = Rbm::hidden;
    let _: fn(&Rbm<'a>, usize, usize) -> f32 = Rbm::weight;
    let _: fn(&Rbm<'a>) -> &'a [f32] = Rbm::visible_bias;
    let _: fn(&Rbm<'a>) -> &'a [f32] = Rbm::hidden_bias;
    let _: fn(&Rbm<'a>) -> Option<Settings> = Rbm::settings;
    let _: fn(&Rbm<'a>) -> u64 = Rbm::steps;
    let _: fn(Rbm<'a>) -> Rbm<'a> = Rbm::without_state;
    let _: fn(&Rbm<'a>, Kernel, &[f32], &mut [f32]) -> Result<()> = Rbm::transform_row;
    let _: fn(&Rows<'_>) -> Result<usize> = Rbm::transform_workspace_size;
    let _: fn(&Rbm<'a>, &Compute<'_>, Rows<'_>, &mut [u8], &mut [f32]) -> Result<()> =
        Rbm::transform;
}

fn settings(value: Settings) {
    implements!(Settings: Clone + Copy + Debug + PartialEq + Auto);
    let Settings {
        hidden,
        batch,
        rate,
        alpha,
        project,
        gibbs_steps,
        persistent,
        sample_visible,
        centred,
        momentum,
        decay,
        hidden_bias,
        seed,
        ..
    } = value;
    let _: usize = hidden;
    let _: usize = batch;
    let _: f32 = rate;
    let _: f32 = alpha;
    let _: bool = project;
    let _: usize = gibbs_steps;
    let _: bool = persistent;
    let _: bool = sample_visible;
    let _: bool = centred;
    let _: f32 = momentum;
    let _: f32 = decay;
    let _: f32 = hidden_bias;
    let _: u64 = seed;
    let _: fn(usize) -> Settings = Settings::new;
    let _: fn(usize) -> Settings = Settings::paper;
    let _: fn(&Settings) -> Result<()> = Settings::check;
}

fn trainer<'w>() {
    implements!(Trainer<'w>: Send + Sync + Unpin + RefUnwindSafe);
    let _: fn(Trainer<'static>) -> Trainer<'w> = |longer| longer;
    let _: fn(&Settings, Capacity) -> Result<usize> = Trainer::workspace_size;
    let _: fn(&Settings, Capacity, &[f32], &'w mut [u8]) -> Result<Trainer<'w>> = Trainer::new;
    let _: fn(&Settings, Capacity, &Rbm<'_>, &[f32], &'w mut [u8]) -> Result<Trainer<'w>> =
        Trainer::resume;
    let _: for<'s> fn(&'s Trainer<'w>) -> Rbm<'s> = Trainer::model;
    let _: fn(&mut Trainer<'w>, f32) -> Result<()> = Trainer::set_rate;
    let _: fn(&mut Trainer<'w>, &Compute<'_>, Rows<'_>) -> Result<()> = Trainer::step;
}
