//! Splits shapes by planes, and asserts sides and coverage.
#![no_main]

#[path = "../../tests/trials/generator.rs"]
#[expect(dead_code, reason = "splitting needs no connected surface")]
mod generator;
#[path = "../../tests/trials/split.rs"]
mod split;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    split::split(bytes);
});
