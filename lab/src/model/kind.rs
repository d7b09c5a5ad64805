//! The kinds of model. Each is a representation, a classifier, or one on top of the other.

use std::fmt;

use crate::base::{Error, Result, quote, usage};

/// How a model turns its inputs into features, which it learns without the labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RepresentationKind {
    Nrbm,
    Rbm,
    Nmf,
}

/// How a model predicts a class from its features, or from its inputs if it has no representation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClassifierKind {
    ClassRbm,
    Lasso,
    Net,
    Neighbours,
    Univariate,
}

/// Declares [`ModelKind`] from a line for each kind: its name, its representation and its classifier.
macro_rules! kinds {
    ($($(#[$doc:meta])+ $kind:ident = $name:literal, $representation:expr, $classifier:expr;)+) => {
        /// A kind of model.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum ModelKind { $($(#[$doc])+ $kind,)+ }

        type Row = (ModelKind, &'static str, Option<RepresentationKind>, Option<ClassifierKind>);
        const KINDS: &[Row] = {
            use {ClassifierKind::*, RepresentationKind::*};
            &[$((ModelKind::$kind, $name, $representation, $classifier),)+]
        };
    };
}

kinds! {
    /// The nonnegative RBM.
    #[default]
    Nrbm = "nrbm", Some(Nrbm), None;
    /// The plain RBM.
    Rbm = "rbm", Some(Rbm), None;
    /// Nonnegative matrix factorisation.
    Nmf = "nmf", Some(Nmf), None;
    /// The classification RBM.
    ClassRbm = "classrbm", None, Some(ClassRbm);
    /// Logistic regression with an L1 penalty.
    Lasso = "lasso", None, Some(Lasso);
    /// Lasso on an NRBM's features.
    NrbmLasso = "nrbm+lasso", Some(Nrbm), Some(Lasso);
    /// Lasso on an RBM's features.
    RbmLasso = "rbm+lasso", Some(Rbm), Some(Lasso);
    /// Lasso on an NMF's factors.
    NmfLasso = "nmf+lasso", Some(Nmf), Some(Lasso);
    /// An elastic net, with one input for each number.
    Net = "net", None, Some(Net);
    /// An elastic net on the inputs and on the groups of them that an NRBM finds.
    NrbmNet = "nrbm+net", Some(Nrbm), Some(Net);
    /// Cosine nearest neighbours among the encoded rows.
    Knn = "knn", None, Some(Neighbours);
    /// Nearest neighbours among an NRBM's features.
    NrbmKnn = "nrbm+knn", Some(Nrbm), Some(Neighbours);
    /// Nearest neighbours among an RBM's features.
    RbmKnn = "rbm+knn", Some(Rbm), Some(Neighbours);
    /// Nearest neighbours among an NMF's factors.
    NmfKnn = "nmf+knn", Some(Nmf), Some(Neighbours);
    /// Each input ranked by its own correlation with the label: a yardstick in studies of stability.
    Univariate = "univariate", None, Some(Univariate);
}

impl ModelKind {
    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        KINDS.iter().map(|row| row.0)
    }

    /// The kind that has these two stages, if there is one.
    pub(crate) fn of(
        representation: Option<RepresentationKind>,
        classifier: Option<ClassifierKind>,
    ) -> Option<Self> {
        Self::all()
            .find(|kind| (kind.representation(), kind.classifier()) == (representation, classifier))
    }

    /// The kind to train when none is named.
    pub fn usual(has_labels: bool) -> Self {
        if has_labels { Self::ClassRbm } else { Self::Nrbm }
    }

    /// The name that `--model` takes.
    pub fn name(self) -> &'static str {
        KINDS[self as usize].1
    }

    pub(crate) fn representation(self) -> Option<RepresentationKind> {
        KINDS[self as usize].2
    }

    pub(crate) fn classifier(self) -> Option<ClassifierKind> {
        KINDS[self as usize].3
    }

    /// Whether it learns from labels, and predicts them.
    pub fn is_classifier(self) -> bool {
        self.classifier().is_some()
    }

    /// Whether it can be trained by itself and saved.
    pub fn can_be_saved(self) -> bool {
        !self.has(ClassifierKind::Neighbours) && !self.has(ClassifierKind::Univariate)
    }

    /// Whether its training can be stopped, and resumed from a checkpoint.
    pub fn can_be_resumed(self) -> bool {
        self.has_machine() && !self.is_classifier()
    }

    pub(crate) fn has(self, classifier: ClassifierKind) -> bool {
        self.classifier() == Some(classifier)
    }

    /// Whether its representation is an RBM or an NRBM.
    pub(crate) fn has_machine(self) -> bool {
        matches!(self.representation(), Some(RepresentationKind::Nrbm | RepresentationKind::Rbm))
    }

    /// Whether its weights may be negative at no cost, as a plain RBM's are.
    pub(crate) fn has_plain_machine(self) -> bool {
        self.representation() == Some(RepresentationKind::Rbm)
    }

    /// Whether it is an elastic net, with or without an NRBM's groups.
    pub(crate) fn is_net(self) -> bool {
        self.has(ClassifierKind::Net)
    }

    /// Whether it takes each number as one input, as a rule its rank.
    pub(crate) fn takes_ranks(self) -> bool {
        self.is_net() || self.has(ClassifierKind::Univariate)
    }

    /// Whether its log-odds are a weighted sum of its inputs.
    pub(crate) fn is_linear(self) -> bool {
        self.takes_ranks() || self.has(ClassifierKind::Lasso) && self.representation().is_none()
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
        Self::all().find(|kind| kind.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names =
                Vec::from_iter(Self::all().filter(|kind| kind.can_be_saved()).map(Self::name));
            usage!("there is no model {}; the models are {}", quote(name), names.join(", "))
        })
    }
}
