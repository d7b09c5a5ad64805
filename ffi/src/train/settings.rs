//! Settings by name, so that a new learner or setting changes no struct.

use core::ffi::c_char;

use nrbm_core::class_rbm::Optimiser;
use nrbm_core::{class_rbm, lasso, nmf, rbm};

use super::options::Fault;
use crate::arguments::text;
use crate::status::NRBM_ERROR_SETTING;

/// A layer with so many weights trains in 16 bits, as the command's do. Smaller ones stay in floats,
/// which take less of a device's memory.
const LEAST_WEIGHTS_IN_16_BITS: usize = 1 << 14;

/// One setting that differs from its default. docs/embedding.md lists the names.
#[repr(C)]
pub struct nrbm_setting {
    /// Such as "hidden" or "rate".
    pub name: *const c_char,
    /// Counts are whole numbers up to 2^53, and switches are 0 or 1.
    pub value: f64,
}

/// Something that a setting's value can be stored in, if it is of the right kind.
pub(crate) trait Field {
    fn set(&mut self, value: f64) -> Option<()>;
}

impl Field for f32 {
    fn set(&mut self, value: f64) -> Option<()> {
        (value as f32).is_finite().then(|| *self = value as f32)
    }
}

impl Field for u64 {
    fn set(&mut self, value: f64) -> Option<()> {
        let whole = value as u64;
        (whole <= 1 << f64::MANTISSA_DIGITS && whole as f64 == value).then(|| *self = whole)
    }
}

impl Field for usize {
    fn set(&mut self, value: f64) -> Option<()> {
        let mut whole = 0u64;
        whole.set(value)?;
        whole.try_into().ok().map(|whole| *self = whole)
    }
}

impl Field for bool {
    fn set(&mut self, value: f64) -> Option<()> {
        (value == 0.0 || value == 1.0).then(|| *self = value == 1.0)
    }
}

impl Field for Optimiser {
    fn set(&mut self, value: f64) -> Option<()> {
        let mut adam = false;
        adam.set(value).map(|()| *self = if adam { Self::Adam } else { Self::Nesterov })
    }
}

impl Field for rbm::Arithmetic {
    fn set(&mut self, value: f64) -> Option<()> {
        let mut is_integer = false;
        is_integer.set(value).map(|()| *self = if is_integer { Self::Int16 } else { Self::F32 })
    }
}

impl<T: Field + Default> Field for Option<T> {
    fn set(&mut self, value: f64) -> Option<()> {
        self.insert(T::default()).set(value)
    }
}

/// The caller's settings, and which of them have been used.
pub(crate) struct Given<'a> {
    settings: &'a [nrbm_setting],
    used: u64,
}

impl<'a> Given<'a> {
    pub(crate) fn new(settings: &'a [nrbm_setting]) -> Result<Self, Fault<'a>> {
        if settings.len() > u64::BITS as usize {
            return Err(Fault::Other(NRBM_ERROR_SETTING, "there are more than 64 settings"));
        }
        Ok(Self { settings, used: 0 })
    }

    fn name(&self, index: usize) -> Result<&'a str, Fault<'a>> {
        // SAFETY: Strings: `name` is terminated. Only C makes an `nrbm_setting`, and the rules
        // cover the pointers inside one.
        Ok(unsafe { text(self.settings[index].name) }?)
    }

    /// Stores the settings that have these names. Of two with one name, the later holds.
    pub(crate) fn take(&mut self, fields: &mut [(&str, &mut dyn Field)]) -> Result<(), Fault<'a>> {
        for (index, setting) in self.settings.iter().enumerate() {
            let name = self.name(index)?;
            if let Some((_, field)) = fields.iter_mut().find(|(known, _)| *known == name) {
                field.set(setting.value).ok_or(Fault::KindOfSetting(name))?;
                self.used |= 1 << index;
            }
        }
        Ok(())
    }

    /// Refuses a setting that nothing took, which would otherwise be silently ignored.
    pub(crate) fn finish(self) -> Result<(), Fault<'a>> {
        match (0..self.settings.len()).find(|index| self.used >> index & 1 == 0) {
            Some(index) => Err(Fault::UnknownSetting(self.name(index)?)),
            None => Ok(()),
        }
    }

    fn wants_paper(&mut self) -> Result<bool, Fault<'a>> {
        let mut paper = false;
        self.take(&mut [("paper", &mut paper)]).map(|()| paper)
    }
}

/// Stores each given setting in the field of `$settings` that has its name.
macro_rules! take_fields {
    ($given:ident, $settings:ident: $($field:ident),+) => {
        $given.take(&mut [$((stringify!($field), &mut $settings.$field)),+])?
    };
}

pub(super) fn of_rbm<'a>(
    given: &mut Given<'a>,
    saved: Option<rbm::Rbm<'_>>,
    nonnegative: bool,
    inputs: usize,
) -> Result<rbm::Settings, Fault<'a>> {
    let hidden = saved.map_or(0, |model| model.hidden());
    let mut settings = match saved.and_then(|model| model.settings()) {
        _ if given.wants_paper()? => rbm::Settings::paper(hidden),
        Some(settings) => settings,
        None => rbm::Settings::new(hidden),
    };
    if saved.is_none() && !given.wants_paper()? {
        take_fields!(given, settings: hidden);
        if settings.hidden.saturating_mul(inputs) >= LEAST_WEIGHTS_IN_16_BITS {
            settings.arithmetic = rbm::Arithmetic::Int16;
        }
    }
    if nonnegative {
        take_fields!(given, settings: alpha, project);
    } else {
        (settings.alpha, settings.project) = (0.0, false);
    }
    take_fields!(given, settings: hidden, batch, rate, seed, gibbs_steps, persistent,
        sample_visible, centred, momentum, decay, hidden_bias, arithmetic);
    Ok(settings)
}

pub(super) fn of_class_rbm<'a>(
    given: &mut Given<'a>,
    saved: Option<class_rbm::ClassRbm<'_>>,
) -> Result<class_rbm::Settings, Fault<'a>> {
    let hidden = saved.map_or(0, |model| model.rbm().hidden());
    let mut settings = match saved.and_then(|model| model.settings()) {
        _ if given.wants_paper()? => class_rbm::Settings::paper(hidden),
        Some(settings) => settings,
        None => class_rbm::Settings::new(hidden),
    };
    given.take(&mut [("adam", &mut settings.optimiser)])?;
    take_fields!(given, settings: hidden, batch, rate, seed, momentum, sum_gradient,
        discriminative, generative, sparsity, sparsity_target, alpha, decay, l1, dropout, centred,
        initial_weight, initial_class_weight);
    Ok(settings)
}

pub(super) fn of_nmf<'a>(
    given: &mut Given<'a>,
    saved: Option<nmf::Nmf<'_>>,
) -> Result<nmf::Settings, Fault<'a>> {
    let default = nmf::Settings::new(saved.map_or(0, |model| model.factors()));
    let mut settings = saved.and_then(|model| model.settings()).unwrap_or(default);
    take_fields!(given, settings: factors, tolerance, seed);
    Ok(settings)
}

pub(super) fn of_lasso<'a>(
    given: &mut Given<'a>,
    saved: Option<lasso::Linear<'_>>,
    classes: usize,
) -> Result<lasso::Settings, Fault<'a>> {
    let default = lasso::Settings::new(classes);
    let mut settings = saved.and_then(|model| model.settings()).unwrap_or(default);
    take_fields!(given, settings: beta, ridge, tolerance);
    Ok(settings)
}
