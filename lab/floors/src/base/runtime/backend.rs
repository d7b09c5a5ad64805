//! The three dense products.
#![allow(unsafe_code)]

use nrbm_core::Gemm;

use crate::base::{Error, Result, usage};

/// A dense matrix product.
///
/// The other two replace the built-in one wherever a step multiplies dense rows, and turn off
/// the skipping of their zeros. They round differently, so they train a slightly different model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Allocates nothing, and gives the same bits everywhere.
    #[default]
    Builtin,
    /// The `matrixmultiply` crate, with the feature of that name. It allocates on each call.
    MatrixMultiply,
    /// The system's OpenBLAS, with the `openblas` feature. Choosing it sets OpenBLAS to one
    /// thread for the whole process, because each of our threads calls it.
    OpenBlas,
}

impl Backend {
    /// Every back end, whether or not this build has it.
    pub const ALL: &[Self] = &[Self::Builtin, Self::MatrixMultiply, Self::OpenBlas];

    /// The name that `--gemm` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Builtin => "builtin",
            Self::MatrixMultiply => "matrixmultiply",
            Self::OpenBlas => "openblas",
        }
    }

    /// Whether this build has it.
    pub fn is_available(self) -> bool {
        self == Self::Builtin || self.gemm().is_some()
    }

    pub(super) fn gemm(self) -> Option<&'static dyn Gemm> {
        match self {
            #[cfg(feature = "matrixmultiply")]
            Self::MatrixMultiply => Some(&MatrixMultiply),
            #[cfg(feature = "openblas")]
            Self::OpenBlas => Some(&openblas::OpenBlas),
            _ => None,
        }
    }

    pub(super) fn prepare(self) -> Result<()> {
        #[cfg(feature = "openblas")]
        if self == Self::OpenBlas {
            openblas::openblas_set_num_threads(1);
        }
        let name = self.name();
        if self.is_available() {
            Ok(())
        } else {
            Err(usage!("this build has no {}; build it with `--features {}`", name, name))
        }
    }
}

impl std::str::FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|backend| backend.name() == name)
            .ok_or_else(|| Error::usage("the back ends are builtin, matrixmultiply and openblas"))
    }
}

#[cfg(feature = "matrixmultiply")]
struct MatrixMultiply;

#[cfg(feature = "matrixmultiply")]
impl Gemm for MatrixMultiply {
    fn multiply_add(
        &self,
        left: nrbm_core::Strided<'_>,
        right: &[f32],
        columns: usize,
        out: &mut [f32],
    ) {
        let (rows, depth, [row_stride, column_stride]) =
            (left.rows(), left.columns(), left.strides().map(|stride| stride as isize));
        assert!(
            right.len() >= depth.saturating_mul(columns)
                && out.len() >= rows.saturating_mul(columns)
        );
        let (a, b, c, stride) =
            (left.values().as_ptr(), right.as_ptr(), out.as_mut_ptr(), columns as isize);
        // SAFETY: a `Strided` holds all its rows and columns, the other two lengths were just
        // checked, and `out` is borrowed exclusively with rows that do not overlap.
        unsafe {
            matrixmultiply::sgemm(
                rows,
                depth,
                columns,
                1.0,
                a,
                row_stride,
                column_stride,
                b,
                stride,
                1,
                1.0,
                c,
                stride,
                1,
            )
        }
    }
}

#[cfg(feature = "openblas")]
mod openblas {
    use blas_src as _;
    use cblas::{Layout, Transpose};
    use nrbm_core::{Gemm, Strided};

    unsafe extern "C" {
        pub(super) safe fn openblas_set_num_threads(threads: std::ffi::c_int);
    }

    pub(super) struct OpenBlas;

    impl Gemm for OpenBlas {
        fn multiply_add(&self, left: Strided<'_>, right: &[f32], columns: usize, out: &mut [f32]) {
            let (rows, depth) = (left.rows(), left.columns());
            assert!(
                right.len() >= depth.saturating_mul(columns)
                    && out.len() >= rows.saturating_mul(columns)
            );
            if rows == 0 || depth == 0 || columns == 0 {
                return;
            }
            // BLAS wants the leading dimension to be at least a stored row, even if there is only one.
            let (transpose, leading) = match left.strides() {
                [row_stride, 1] if row_stride >= depth => (Transpose::None, row_stride),
                [_, column_stride] => (Transpose::Ordinary, column_stride),
            };
            let [m, n, k, lda] = [rows, columns, depth, leading]
                .map(|size| i32::try_from(size).expect("a tile is far below 2^31"));
            // SAFETY: a `Strided` holds all its rows and columns, and the other lengths were just checked.
            unsafe {
                cblas::sgemm(
                    Layout::RowMajor,
                    transpose,
                    Transpose::None,
                    m,
                    n,
                    k,
                    1.0,
                    left.values(),
                    lda,
                    right,
                    n,
                    1.0,
                    out,
                    n,
                )
            }
        }
    }
}
