//! The coverage-guided fuzzer that `tests/fuzz/run` builds. A model's magic picks the target.
#![no_main]

use nrbm_tests::fuzz::{data_file, model_file};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if nrbm_core::Model::has_magic(bytes) {
        model_file(bytes);
    } else {
        data_file(bytes);
    }
});
