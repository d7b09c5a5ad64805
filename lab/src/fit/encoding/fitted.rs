//! An encoder that owns its storage.

use crate::base::Result;
use crate::dataset::Dataset;
use crate::model::{Binding, Inputs, Source};
use nrbm_core::encode::Encoder;

self_cell::self_cell! {
    /// An encoder with its storage.
    pub(crate) struct Fitted {
        owner: self_cell::MutBorrow<Vec<u32>>,
        #[covariant]
        dependent: Encoder,
    }
}

impl Fitted {
    /// `commas` says of each column whether its numbers had a decimal comma.
    pub(super) fn pack(
        length: usize,
        commas: &[bool],
        pack: impl for<'a> FnOnce(&'a mut [u32]) -> nrbm_core::Result<Encoder<'a>>,
    ) -> Result<Self> {
        let commas = &commas[..commas.iter().rposition(|&has| has).map_or(0, |last| last + 1)];
        let bits = |some: &[bool]| some.iter().rfold(0, |word, &has| word << 1 | u32::from(has));
        let mut storage = vec![0; length];
        storage.extend(commas.chunks(32).map(bits));
        Ok(Self::try_new(self_cell::MutBorrow::new(storage), |storage| {
            let (storage, commas) = storage.borrow_mut().split_at_mut(length);
            pack(storage).map(|encoder| encoder.with_decimal_commas(commas))
        })?)
    }

    pub(crate) fn encoder(&self) -> &Encoder<'_> {
        self.borrow_dependent()
    }

    pub(crate) fn bind<'a>(&self, data: &'a Dataset) -> Result<Binding<'_, 'a>> {
        Binding::new(self.encoder(), &Source::of(data), data)
    }

    /// Encodes rows of the data that it was fitted to.
    pub(crate) fn encode<'a>(&self, data: &'a Dataset, rows: &[u32]) -> Result<Inputs<'a>> {
        self.bind(data)?.encode(rows)
    }
}
