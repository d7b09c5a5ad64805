//! The hosted half of `nrbm`: reading files, fitting, evaluation, pictures and reports.
//!
//! Open a [`Dataset`], [`fit()`] a [`Recipe`] to it, and ask the [`Model`]. [`evaluate`] estimates
//! how well a recipe does, and a [`Stream`] stands in for data that is larger than memory.
//!
//! ```
//! use nrbm::read::{ReadOptions, read_bytes};
//! use nrbm::{Dataset, ModelKind, Recipe, Roles, Runtime};
//!
//! let csv = format!("age,ward,outcome\n{}", "81,A,yes\n34,B,no\n77,B,yes\n45,A,no\n".repeat(20));
//! let mut roles = Roles::default();
//! roles.label = Some("outcome".to_owned());
//! let input = read_bytes("synthetic", csv.as_bytes(), &ReadOptions::default())?;
//! let data = Dataset::new("synthetic", input, &roles)?;
//!
//! let (recipe, runtime) = (Recipe::new(ModelKind::ClassRbm), Runtime::default());
//! let model = nrbm::fit(&data, &data.all_rows(), &recipe, &runtime, &())?.finished()?;
//! assert_eq!(model.predict(&data, &[0, 1], &runtime)?.classes, [1, 0]);
//! # Ok::<(), nrbm::Error>(())
//! ```

#[doc(inline)]
pub use nrbm_floors::*;
