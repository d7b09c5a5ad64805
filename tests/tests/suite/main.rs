//! The integration tests, one module for each topic. They share a binary to keep linking short.
