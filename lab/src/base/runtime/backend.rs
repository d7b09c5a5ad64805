//! The three dense products.
#![allow(unsafe_code)]

use nrbm_core::Gemm;

use crate::base::{Error, Result, usage};

/// A dense matrix product.
///
/// The other two replace the built-in one wherever a step multiplies dense rows, and turn off
/// the skipping of their zeros. They round differently, so they train a slightly different model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Allocates nothing, and gives the same bits everywhere.
    #[default]
    Builtin,
    /// The `matrixmultiply` crate, with the feature of that name. It allocates on each call.
    MatrixMultiply,
    /// The system's OpenBLAS, with the `openblas` feature. Each of our threads calls it, so using
    /// it sets it to one thread: for the process, or in its OpenMP build, for those threads.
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
        let found = Self::ALL.iter().copied().find(|backend| backend.name() == name);
        found.ok_or_else(|| Error::usage("the back ends are builtin, matrixmultiply and openblas"))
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
    use std::ffi::c_int;
    use std::sync::{Mutex, MutexGuard, PoisonError};

    use blas_src as _;
    use cblas::{Layout, Transpose};
    use nrbm_core::{Gemm, Strided};

    unsafe extern "C" {
        safe fn openblas_set_num_threads(threads: c_int);
        safe fn openblas_get_parallel() -> c_int;
    }

    /// What `openblas_get_parallel` says of a build with no threads. It has no locks either, so
    /// two calls at once would share their buffers.
    const SERIAL: c_int = 0;

    /// Readies this thread for a call, which must be made while the result is held.
    fn take_turn() -> Option<MutexGuard<'static, ()>> {
        static TURN: Mutex<()> = Mutex::new(());
        let wait = || TURN.lock().unwrap_or_else(PoisonError::into_inner);
        // OpenMP keeps a count for each thread, so each must set its own.
        thread_local!(static IS_READY: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
        if !IS_READY.replace(true) {
            let _turn = wait();
            openblas_set_num_threads(1);
        }
        (openblas_get_parallel() == SERIAL).then(wait)
    }

    #[cfg(test)]
    #[test]
    fn many_threads_get_right_products_and_openblas_starts_none() {
        unsafe extern "C" {
            safe fn openblas_get_num_threads() -> c_int;
        }
        let build = ["serial", "pthread", "openmp"][openblas_get_parallel() as usize];
        assert_eq!(build, std::env::var("NRBM_EXPECT_OPENBLAS").as_deref().unwrap_or(build));
        // Large enough for OpenBLAS to pack it in its buffers, and to want threads for it.
        const SIDE: usize = 160;
        let multiply = |value: f32| {
            let (left, right) = ([value; SIDE * SIDE], [1.0; SIDE * SIDE]);
            for _ in 0..200 {
                let mut out = vec![0.0; SIDE * SIDE];
                let left = Strided::row_major(&left, SIDE, SIDE, SIDE);
                OpenBlas.multiply_add(left, &right, SIDE, &mut out);
                assert!(out.iter().all(|&sum| sum == value * SIDE as f32));
            }
            assert_eq!(openblas_get_num_threads(), 1);
        };
        std::thread::scope(|scope| {
            [1.0, 2.0, 3.0, 4.0].map(|value| drop(scope.spawn(move || multiply(value))))
        });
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
            let _turn = take_turn();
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
