// Generated from the released commit d116c99, and frozen. Never edit it: see lib.rs.

trait Same<T> {}

impl<T> Same<T> for T {}

fn same<A: Same<B>, B>() {}

/// Each item that has a second path is the same item there.
fn paths<'a>() {
    same::<nrbm::core::Capacity, nrbm_core::Capacity>();
    same::<nrbm::core::Classifier<'a>, nrbm_core::Classifier<'a>>();
    same::<nrbm::core::Compute<'a>, nrbm_core::Compute<'a>>();
    same::<nrbm::core::Decision<'a>, nrbm_core::Decision<'a>>();
    same::<nrbm::core::Error, nrbm_core::Error>();
    same::<nrbm::core::Explanation, nrbm_core::Explanation>();
    same::<&dyn nrbm::core::Gemm, &dyn nrbm_core::Gemm>();
    same::<nrbm::core::Kernel, nrbm_core::Kernel>();
    same::<nrbm::core::Model<'a>, nrbm_core::Model<'a>>();
    same::<nrbm::core::Pipeline<'a>, nrbm_core::Pipeline<'a>>();
    same::<nrbm::core::Prediction, nrbm_core::Prediction>();
    same::<nrbm::core::Representation<'a>, nrbm_core::Representation<'a>>();
    same::<nrbm::core::Result<()>, nrbm_core::Result<()>>();
    same::<nrbm::core::Rows<'a>, nrbm_core::Rows<'a>>();
    same::<nrbm::core::Strided<'a>, nrbm_core::Strided<'a>>();
    same::<&dyn nrbm::core::Threads, &dyn nrbm_core::Threads>();
    same::<nrbm::core::class_rbm::ClassRbm<'a>, nrbm_core::class_rbm::ClassRbm<'a>>();
    same::<nrbm::core::class_rbm::Optimiser, nrbm_core::class_rbm::Optimiser>();
    same::<nrbm::core::class_rbm::Settings, nrbm_core::class_rbm::Settings>();
    same::<nrbm::core::class_rbm::Trainer<'a>, nrbm_core::class_rbm::Trainer<'a>>();
    same::<nrbm::core::encode::Categories<'a>, nrbm_core::encode::Categories<'a>>();
    same::<nrbm::core::encode::Coding<'a>, nrbm_core::encode::Coding<'a>>();
    same::<nrbm::core::encode::Column<'a>, nrbm_core::encode::Column<'a>>();
    same::<nrbm::core::encode::ColumnKind, nrbm_core::encode::ColumnKind>();
    same::<nrbm::core::encode::ColumnSpec<'a>, nrbm_core::encode::ColumnSpec<'a>>();
    same::<nrbm::core::encode::Encoder<'a>, nrbm_core::encode::Encoder<'a>>();
    same::<nrbm::core::encode::Flags, nrbm_core::encode::Flags>();
    same::<nrbm::core::encode::Level<'a>, nrbm_core::encode::Level<'a>>();
    same::<nrbm::core::encode::MatrixSpec<'a>, nrbm_core::encode::MatrixSpec<'a>>();
    same::<nrbm::core::encode::Names<'a>, nrbm_core::encode::Names<'a>>();
    same::<nrbm::core::encode::Numbers<'a>, nrbm_core::encode::Numbers<'a>>();
    same::<nrbm::core::encode::Scaling, nrbm_core::encode::Scaling>();
    same::<nrbm::core::encode::Value<'a>, nrbm_core::encode::Value<'a>>();
    same::<nrbm::core::lasso::Linear<'a>, nrbm_core::lasso::Linear<'a>>();
    same::<nrbm::core::lasso::Progress, nrbm_core::lasso::Progress>();
    same::<nrbm::core::lasso::Settings, nrbm_core::lasso::Settings>();
    same::<nrbm::core::lasso::Trainer<'a>, nrbm_core::lasso::Trainer<'a>>();
    same::<nrbm::core::nmf::Nmf<'a>, nrbm_core::nmf::Nmf<'a>>();
    same::<nrbm::core::nmf::Progress, nrbm_core::nmf::Progress>();
    same::<nrbm::core::nmf::Settings, nrbm_core::nmf::Settings>();
    same::<nrbm::core::nmf::Trainer<'a>, nrbm_core::nmf::Trainer<'a>>();
    same::<nrbm::core::rbm::Rbm<'a>, nrbm_core::rbm::Rbm<'a>>();
    same::<nrbm::core::rbm::Settings, nrbm_core::rbm::Settings>();
    same::<nrbm::core::rbm::Trainer<'a>, nrbm_core::rbm::Trainer<'a>>();
}

const _: u32 = nrbm::core::FORMAT_VERSION;

const _: usize = nrbm::core::class_rbm::MAX_CLASSES;
