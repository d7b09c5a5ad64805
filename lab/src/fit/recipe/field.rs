//! How a value from a front end is stored in a recipe, and recorded in a model.

use super::choices::Start;
use nrbm_core::class_rbm::Optimiser;
use nrbm_core::encode::Scaling;
use nrbm_core::rbm::Arithmetic;
use serde_json::{Value, json};

use super::{Bytes, ClassWeights, Numbers, Objective, Preset};
use crate::metrics::Threshold;
use crate::model::short;
use crate::table::Cell;
use crate::text::StopWords;

/// What a setting's value looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A whole number.
    Count,
    /// Any number.
    Number,
    /// Off or on: 0 or 1.
    Switch,
    /// One of these names, or its position among them.
    Choice(&'static [&'static str]),
    /// A text that the setting's help describes.
    Text,
    /// A list of words, which may come from a file, or `none`.
    Words,
}

/// A field of a recipe. A choice is set and read by its position.
pub(super) trait Field {
    fn form(&self) -> Form;
    /// Fails if the value has another form.
    fn set(&mut self, value: Cell<'_>) -> Option<()>;
    /// The value, if it was set.
    fn get(&self) -> Option<Value>;
}

/// Implements [`Field`], given the form, how a value is read, and how the field is shown.
macro_rules! field {
    ($($type:ty),+: $form:expr, |$value:ident| $read:expr, |$own:ident| $show:expr) => {$(
        impl Field for $type {
            fn form(&self) -> Form {
                $form
            }
            fn set(&mut self, $value: Cell<'_>) -> Option<()> {
                $read.map(|value| *self = From::from(value))
            }
            fn get(&self) -> Option<Value> {
                let $own = self;
                $show
            }
        }
    )+};
}

/// Text is read as the type itself, so that no digit is lost on the way.
fn number<T: std::str::FromStr>(value: Cell<'_>, convert: fn(f64) -> Option<T>) -> Option<T> {
    match value {
        Cell::Number(number) => convert(number),
        Cell::Text(text) => text.parse().ok(),
    }
}

fn whole<T: TryFrom<u64>>(value: Cell<'_>) -> Option<T> {
    let exact = |number: f64| {
        Some(number as u64).filter(|&whole| whole as f64 == number && whole <= 1 << 53)
    };
    number(value, exact)?.try_into().ok()
}

fn single(value: Cell<'_>) -> Option<f32> {
    number(value, |number| Some(number as f32))
}

/// JSON has no number for NaN or infinity.
pub(super) fn shown(number: f64) -> Value {
    if number.is_finite() { number.into() } else { number.to_string().into() }
}

fn pick<T: Clone>(value: Cell<'_>, choices: &[T]) -> Option<T> {
    choices.get(whole::<usize>(value)?).cloned()
}

field!(Option<usize>: Form::Count, |value| whole::<usize>(value), |own| own.map(Value::from));
field!(Option<u64>: Form::Count, |value| whole::<u64>(value), |own| own.map(Value::from));
field!(Option<f32>: Form::Number, |value| single(value), |own| own.map(|value| shown(short(value))));
field!(Option<bool>: Form::Switch, |value| pick(value, &[false, true]), |own| own.map(Value::from));
field!(Option<StopWords>: Form::Words, |value| Some(stop_words(value.text())), |own| own.as_ref().map(|_| json!("given")));
field!(Option<Threshold>: Form::Text, |value| threshold(value), |own| match (*own)? {
    Threshold::Fixed(threshold) => Some(shown(short(threshold))),
    Threshold::BestKappa => Some(json!("kappa")),
    Threshold::Sensitivity(_) => None,
});
field!(ClassWeights: Form::Text, |value| class_weights(value), |own| match own {
    ClassWeights::Equal => None,
    ClassWeights::Balanced => Some(json!("balanced")),
    ClassWeights::Named(weights) => Some(json!(weights)),
});

/// The other way to set a recipe's threshold.
pub(super) fn set_sensitivity(threshold: &mut Option<Threshold>, value: Cell<'_>) -> Option<()> {
    number(value, Some).map(|share| *threshold = Some(Threshold::Sensitivity(share)))
}

/// Implements [`Field`] for an enum. C knows the positions, so names are only ever added at the end.
macro_rules! choice {
    ($type:ty, unset $unset:expr, $($name:literal => $variant:expr),+) => {
        field!($type: Form::Choice(&[$($name),+]), |value| pick(value, &[$($variant),+]), |own| {
            let position = [$($variant),+].iter().position(|&variant| *own == variant.into());
            position.filter(|_| *own != $unset).map(Value::from)
        });
    };
}

choice!(Preset, unset Preset::Auto, "auto" => Preset::Auto, "paper" => Preset::Paper);
choice!(Option<Arithmetic>, unset None, "f32" => Arithmetic::F32, "int16" => Arithmetic::Int16);
choice!(Option<Optimiser>, unset None, "adam" => Optimiser::Adam, "nesterov" => Optimiser::Nesterov);
choice!(Option<Numbers>, unset None, "ramps" => Numbers::Ramps, "bins" => Numbers::Bins, "scaled" => Numbers::Scaled, "ranks" => Numbers::Ranks);
choice!(Option<Objective>, unset None, "discriminative" => Objective::Discriminative,
    "generative" => Objective::Generative, "hybrid" => Objective::Hybrid);
choice!(Option<Scaling>, unset None, "unit" => Scaling::Unit, "pixels" => Scaling::Pixels,
    "range" => Scaling::Range, "presence" => Scaling::Presence, "saturating" => Scaling::Saturating, "counts" => Scaling::Counts);
choice!(Option<Start>, unset None, "random" => Start::Random, "nmf" => Start::Nmf);

fn stop_words(text: &str) -> StopWords {
    if text == "none" { StopWords::none() } else { StopWords::from_text(text) }
}

fn threshold(value: Cell<'_>) -> Option<Threshold> {
    single(value)
        .map(Threshold::Fixed)
        .or((value.text() == "kappa").then_some(Threshold::BestKappa))
}

fn class_weights(value: Cell<'_>) -> Option<ClassWeights> {
    let named = |pair: &str| {
        let (class, weight) = pair.rsplit_once('=')?;
        Some((class.trim().to_owned(), weight.trim().parse().ok()?))
    };
    match value {
        Cell::Text("equal") | Cell::Number(0.0) => Some(ClassWeights::Equal),
        Cell::Text("balanced") | Cell::Number(1.0) => Some(ClassWeights::Balanced),
        _ => value.text().split(',').map(named).collect::<Option<_>>().map(ClassWeights::Named),
    }
}

field!(Option<Bytes>: Form::Text, |value| Bytes::read(&value.to_string()), |own| own.map(|Bytes(bytes)| json!(bytes)));

field!(Option<crate::dataset::Horizons>: Form::Text, |value| value.to_string().parse::<crate::dataset::Horizons>().ok(), |own| own.as_ref().map(|own| json!(own.to_string())));
