//! From rows and a recipe to a model. This is the unit that each fold calls, so nothing leaks.

pub(crate) mod baseline;
pub(crate) mod basis;
pub(crate) mod ceiling;
pub(crate) mod class_rbm;
pub(crate) mod course;
pub(crate) mod decision;
mod directions;
pub(crate) mod encoding;
mod examples;
mod familiarity;
pub(crate) mod integer;
mod job;
pub(crate) mod large;
pub(crate) mod lasso;
mod learners;
mod merging;
mod mixture;
pub(crate) mod neighbours;
pub(crate) mod net;
pub(crate) mod nmf;
mod partial;
pub(crate) mod rbm;
mod rebase;
mod recipe;
pub(crate) mod reconstruction;
pub(crate) mod signs;
pub(crate) mod stacked;
mod start;
mod update;
mod within_bytes;

pub(crate) use examples::Examples;
pub use job::{Fit, Observer, Progress, Shrinking};
pub(crate) use job::{Job, Quiet, step_error};
pub use learners::{fit, resume};
pub use partial::partial_fit;
pub(crate) use recipe::settings_of;
pub use recipe::{
    Bytes, ClassWeights, Encoding, Form, Numbers, Objective, Preset, Recipe, Setting, Start,
};
pub use update::{Standing, Update, Updated, update};
