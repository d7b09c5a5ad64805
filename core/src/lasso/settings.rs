//! How a lasso is trained.

use crate::class_rbm::check_classes;
use crate::error::{Result, accept_nonnegative, accept_positive};
use crate::layer::history;

/// The settings of a lasso [`Trainer`](super::Trainer), which minimises the mean of `-ln p(y | x)`
/// plus `beta |w|_1 + ridge |w|^2 / 2`. Intercepts are free, and inputs are not standardised.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The number of classes.
    pub classes: usize,
    /// The cost of each weight's size.
    pub beta: f32,
    /// The cost of `w^2 / 2`. Above 0 it makes an elastic net.
    pub ridge: f32,
    /// Training has converged once no [`Progress::violation`](super::Progress) exceeds this.
    pub tolerance: f32,
}

impl Settings {
    /// The paper's beta of 0.001, no ridge, and a tolerance of 1e-7.
    pub fn new(classes: usize) -> Self {
        Self { classes, beta: 0.001, ridge: 0.0, tolerance: 1e-7 }
    }

    /// Refuses the first setting that is out of range.
    pub(super) fn check(&self) -> Result<()> {
        check_classes(self.classes)?;
        accept_nonnegative("beta", self.beta)?;
        accept_nonnegative("ridge", self.ridge)?;
        accept_positive("tolerance", self.tolerance)
    }

    pub(super) fn record(&self, history: &mut [u32]) {
        history::set_settings(
            history,
            0,
            [self.beta, self.ridge, self.tolerance].map(f32::to_bits),
        );
    }

    pub(super) fn recorded(history: &[u32], classes: usize) -> Option<Self> {
        let [beta, ridge, tolerance] = history::settings(history)?.1.map(f32::from_bits);
        let settings = Self { classes, beta, ridge, tolerance };
        settings.check().ok().map(|()| settings)
    }
}

/// The values that one weight may take: see [`Trainer::set_signs`](super::Trainer::set_signs).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sign {
    /// Any value.
    #[default]
    Any,
    /// Zero or more.
    Nonnegative,
    /// Zero or less.
    Nonpositive,
}

impl Sign {
    /// 1 or -1 for the side that is allowed, or 0 for both.
    pub(super) fn side(self) -> f32 {
        match self {
            Self::Any => 0.0,
            Self::Nonnegative => 1.0,
            Self::Nonpositive => -1.0,
        }
    }
}
