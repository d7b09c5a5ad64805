//! The integration tests, one module for each topic. They share a binary to keep linking short.

mod batches;
mod blanks;
mod blanks_real;
mod class_gradient;
mod encoder;
mod explanation;
mod format;
mod generative;
mod limits;
mod parts;
mod rbm_gradient;
mod repeatability;
mod settings;
