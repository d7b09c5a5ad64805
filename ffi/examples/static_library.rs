//! The C library as an archive, which `tests/c.rs` links its programs with. As an example, it is
//! made from the crates that the other tests have already compiled. `install.sh` builds the real one.

extern crate nrbm_ffi;
