//! Splits shapes by planes, and asserts sides and coverage.
#![no_main]

#[path = "../../tests/trials/generator.rs"]
mod generator;
#[path = "../../tests/trials/split.rs"]
mod split;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    split::split(bytes);
});
