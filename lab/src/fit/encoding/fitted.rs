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
    pub(super) fn pack(
        length: usize,
        pack: impl for<'a> FnOnce(&'a mut [u32]) -> nrbm_core::Result<Encoder<'a>>,
    ) -> Result<Self> {
        Ok(Self::try_new(self_cell::MutBorrow::new(vec![0; length]), |storage| {
            pack(storage.borrow_mut())
        })?)
    }

    pub(crate) fn encoder(&self) -> &Encoder<'_> {
        self.borrow_dependent()
    }

    /// Encodes rows of the data that it was fitted to.
    pub(crate) fn encode<'a>(&self, data: &'a Dataset, rows: &[u32]) -> Result<Inputs<'a>> {
        Binding::new(self.encoder(), &Source::of(data), data)?.encode(rows)
    }
}
