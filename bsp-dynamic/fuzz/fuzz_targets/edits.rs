//! Edits a scene, and asserts order, coverage and the validator after each step.
#![no_main]

#[path = "../../tests/trials/edits.rs"]
mod edits;
#[path = "../../tests/trials/player.rs"]
mod player;
#[path = "../../tests/trials/script.rs"]
mod script;
#[path = "../../../bsp-tree/tests/trials/soup.rs"]
mod soup;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = edits::edits(bytes);
});
