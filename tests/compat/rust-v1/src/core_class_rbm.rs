// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use nrbm_core::class_rbm::{ClassRbm, Optimiser, Settings, Trainer};
use nrbm_core::rbm::Rbm;
use nrbm_core::{Capacity, Compute, Kernel, Result, Rows};

use crate::Auto;

fn class_rbm<'a>() {
    implements!(ClassRbm<'a>: Clone + Copy + Debug + Auto);
    let _: fn(ClassRbm<'static>) -> ClassRbm<'a> = |longer| longer;
    let _: fn(usize, usize, usize) -> Result<usize> = ClassRbm::packed_len;
    let _: fn(&Rbm<'_>, &[f32], &[f32], f32, &'a mut [f32]) -> Result<ClassRbm<'a>> =
        ClassRbm::pack;
    let _: fn(&ClassRbm<'a>) -> Rbm<'a> = ClassRbm::rbm;
    let _: fn(&ClassRbm<'a>) -> usize = ClassRbm::classes;
    let _: fn(&ClassRbm<'a>, usize, usize) -> f32 = ClassRbm::class_weight;
    let _: fn(&ClassRbm<'a>) -> &'a [f32] = ClassRbm::class_bias;
    let _: fn(&ClassRbm<'a>) -> f32 = ClassRbm::scale;
    let _: fn(&ClassRbm<'a>) -> Option<Settings> = ClassRbm::settings;
    let _: fn(&ClassRbm<'a>) -> u64 = ClassRbm::steps;
    let _: fn(ClassRbm<'a>) -> ClassRbm<'a> = ClassRbm::without_state;
    let _: fn(ClassRbm<'a>, &ClassRbm<'a>) -> ClassRbm<'a> = ClassRbm::trained_as;
    let _: fn(&ClassRbm<'a>, Kernel, &[f32], &mut [f32]) -> Result<()> = ClassRbm::logits;
}

const _: usize = nrbm_core::class_rbm::MAX_CLASSES;

fn optimiser(value: Optimiser) {
    implements!(Optimiser: Clone + Copy + Debug + Eq + PartialEq + Auto);
    match value {
        Optimiser::Adam | Optimiser::Nesterov => {}
        _ => {}
    }
}

fn settings(value: Settings) {
    implements!(Settings: Clone + Copy + Debug + PartialEq + Auto);
    let Settings {
        hidden,
        batch,
        rate,
        optimiser,
        momentum,
        sum_gradient,
        discriminative,
        generative,
        sparsity,
        sparsity_target,
        alpha,
        decay,
        l1,
        dropout,
        centred,
        initial_weight,
        initial_class_weight,
        seed,
        ..
    } = value;
    let _: usize = hidden;
    let _: usize = batch;
    let _: f32 = rate;
    let _: Optimiser = optimiser;
    let _: f32 = momentum;
    let _: bool = sum_gradient;
    let _: f32 = discriminative;
    let _: f32 = generative;
    let _: f32 = sparsity;
    let _: f32 = sparsity_target;
    let _: f32 = alpha;
    let _: f32 = decay;
    let _: f32 = l1;
    let _: f32 = dropout;
    let _: bool = centred;
    let _: f32 = initial_weight;
    let _: f32 = initial_class_weight;
    let _: u64 = seed;
    let _: fn(usize) -> Settings = Settings::new;
    let _: fn(usize) -> Settings = Settings::paper;
    let _: fn(&Settings) -> Result<()> = Settings::check;
}

fn trainer<'w>() {
    implements!(Trainer<'w>: Send + Sync + Unpin + RefUnwindSafe);
    let _: fn(Trainer<'static>) -> Trainer<'w> = |longer| longer;
    let _: fn(&Settings, Capacity, usize) -> Result<usize> = Trainer::workspace_size;
    let _: fn(&Settings, Capacity, &[f32], &[f32], &'w mut [u8]) -> Result<Trainer<'w>> =
        Trainer::new;
    let _: fn(&Settings, Capacity, &ClassRbm<'_>, &[f32], &'w mut [u8]) -> Result<Trainer<'w>> =
        Trainer::resume;
    let _: for<'s> fn(&'s Trainer<'w>) -> ClassRbm<'s> = Trainer::model;
    let _: fn(&mut Trainer<'w>, f32) -> Result<()> = Trainer::set_rate;
    let _: fn(&mut Trainer<'w>, &[f32]) -> Result<()> = Trainer::set_class_weights;
    let _: fn(&mut Trainer<'w>, &Compute<'_>, Rows<'_>, &[u32]) -> Result<f32> = Trainer::step;
}
