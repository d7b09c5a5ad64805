//! The settings that are one of a few choices.

/// Where the settings that the user leaves out come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Preset {
    /// The shape and values of the training rows.
    #[default]
    Auto,
    /// The paper that introduced the model.
    Paper,
}

/// Where an NRBM's weights begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// Small random numbers.
    Random,
    /// The parts of an NMF of some of the rows.
    Nmf,
}

/// What a classification RBM is trained to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objective {
    /// Maximise `p(y | x)`.
    Discriminative,
    /// Maximise `p(x, y)`.
    Generative,
    /// The first, plus a multiple of the second.
    Hybrid,
}

/// How much each class's rows count in training. Probabilities are calibrated afterwards.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum ClassWeights {
    /// Every row counts the same.
    #[default]
    Equal,
    /// Every class counts the same.
    Balanced,
    /// These classes have these weights, and the rest have 1.
    Named(Vec<(String, f32)>),
}

/// How a table's numbers become inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// Inputs that rise from 0 to 1 one after another, between quantiles.
    Ramps,
    /// One input for each interval between quantiles.
    Bins,
    /// One input, from the lowest value to the highest.
    Scaled,
    /// One input: the share of the training rows that are below the value.
    Ranks,
}

/// A size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bytes(pub usize);

impl Bytes {
    /// `K` and `KB` are a thousand bytes, and `Ki` and `KiB` are 1,024. `M` and `G` are read likewise.
    pub fn read(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let units = ["", "k", "ki", "m", "mi", "g", "gi"];
        let factors = [1, 1000, 1 << 10, 1_000_000, 1 << 20, 1_000_000_000, 1 << 30];
        let unit = unit.strip_suffix('b').unwrap_or(unit);
        let (_, factor) = units.into_iter().zip(factors).find(|&(name, _)| name == unit)?;
        let bytes = number.trim().parse::<f64>().ok()? * f64::from(factor);
        (bytes >= 1.0).then_some(Self(bytes as usize))
    }
}
