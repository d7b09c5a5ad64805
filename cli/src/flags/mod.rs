//! Groups of flags that several commands share, and what they resolve to.

mod data;
mod declared;
mod machine;
mod memory;
mod questions;
mod validation;

use clap::builder::{PossibleValuesParser, TypedValueParser};
pub use data::{DataFlags, ReadFlags};
pub use declared::LearningFlags;
pub use machine::MachineFlags;
pub use memory::MemoryFlag;
use nrbm::ModelKind;
pub use questions::QuestionFlags;
pub use validation::HoldOutFlags;

/// A flag that takes one of these names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let chosen = move |name: String| {
        choices
            .iter()
            .find(|choice| choice.0 == name)
            .map(|choice| choice.1)
            .ok_or("not one of the choices")
    };
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(chosen)
}

/// A flag that takes a kind of model that passes a test.
pub fn model_kind(is_offered: fn(ModelKind) -> bool) -> impl TypedValueParser<Value = ModelKind> {
    PossibleValuesParser::new(
        ModelKind::all().filter(|&kind| is_offered(kind)).map(ModelKind::name),
    )
    .try_map(|name| name.parse::<ModelKind>())
}

/// A flag that takes a whole number above zero.
pub fn count(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("give a whole number, 1 or more")
}
