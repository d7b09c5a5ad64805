//! Boltzmann machines without `std` or `alloc`.
#![no_std]
