//! The kinds of model, and their names.

use std::fmt;

use crate::base::{Error, Result};

/// A kind of model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelKind {
    /// The nonnegative RBM.
    #[default]
    Nrbm,
    /// The plain RBM.
    Rbm,
    /// Nonnegative matrix factorisation.
    Nmf,
    /// The classification RBM.
    ClassRbm,
    /// Logistic regression with an L1 penalty.
    Lasso,
    /// Lasso on an NRBM's features.
    NrbmLasso,
    /// Lasso on an RBM's features.
    RbmLasso,
    /// Lasso on an NMF's factors.
    NmfLasso,
    /// Cosine nearest neighbours among the encoded rows. This and the next three are only evaluated.
    Knn,
    /// Nearest neighbours among an NRBM's features.
    NrbmKnn,
    /// Nearest neighbours among an RBM's features.
    RbmKnn,
    /// Nearest neighbours among an NMF's factors.
    NmfKnn,
    /// An elastic net, with one input for each number.
    Net,
    /// An elastic net on the inputs and on the groups of them that an NRBM finds.
    NrbmNet,
    /// Each input ranked by its own correlation with the label: a yardstick in studies of stability.
    Univariate,
}

impl ModelKind {
    /// Every kind that can be trained and saved.
    pub const ALL: &[Self] = &[
        Self::Nrbm,
        Self::Rbm,
        Self::Nmf,
        Self::ClassRbm,
        Self::Lasso,
        Self::NrbmLasso,
        Self::RbmLasso,
        Self::NmfLasso,
        Self::Net,
        Self::NrbmNet,
    ];

    /// The name that `--model` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nrbm => "nrbm",
            Self::Rbm => "rbm",
            Self::Nmf => "nmf",
            Self::ClassRbm => "classrbm",
            Self::Lasso => "lasso",
            Self::NrbmLasso => "nrbm+lasso",
            Self::RbmLasso => "rbm+lasso",
            Self::NmfLasso => "nmf+lasso",
            Self::Knn => "knn",
            Self::NrbmKnn => "nrbm+knn",
            Self::RbmKnn => "rbm+knn",
            Self::NmfKnn => "nmf+knn",
            Self::Net => "net",
            Self::NrbmNet => "nrbm+net",
            Self::Univariate => "univariate",
        }
    }

    /// Whether it learns from labels, and predicts them.
    pub fn is_classifier(self) -> bool {
        !matches!(self, Self::Nrbm | Self::Rbm | Self::Nmf)
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl std::str::FromStr for ModelKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let names = || Self::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ");
        Self::ALL
            .iter()
            .chain(Self::NEAREST_NEIGHBOURS)
            .chain(&[Self::Univariate])
            .copied()
            .find(|kind| kind.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                Error::usage(format!(
                    "there is no model {}; the models are {}",
                    crate::base::quote(name),
                    names()
                ))
            })
    }
}

impl ModelKind {
    /// The kinds that [`evaluate`](crate::evaluate) takes besides [`ModelKind::ALL`]. They need
    /// their training rows, so they are never saved.
    pub const NEAREST_NEIGHBOURS: &[Self] = &[Self::Knn, Self::NrbmKnn, Self::RbmKnn, Self::NmfKnn];

    /// Whether it is an elastic net, with or without an NRBM's groups.
    pub(crate) fn is_net(self) -> bool {
        matches!(self, Self::Net | Self::NrbmNet)
    }

    /// Whether its log-odds are a weighted sum of its inputs.
    pub(crate) fn is_linear(self) -> bool {
        self.is_net() || matches!(self, Self::Lasso | Self::Univariate)
    }

    /// The representation in which nearest neighbours are sought.
    pub(crate) fn voted_on(self) -> Option<Self> {
        match self {
            Self::NrbmKnn => Some(Self::Nrbm),
            Self::RbmKnn => Some(Self::Rbm),
            Self::NmfKnn => Some(Self::Nmf),
            _ => None,
        }
    }
}
