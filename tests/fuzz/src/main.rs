//! `make fuzz`: libFuzzer, guided by coverage.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tenter_fuzz::read_in_every_way(bytes));
