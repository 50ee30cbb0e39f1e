//! Edits a scene, and asserts order, coverage and the validator after each step.
#![no_main]

#[path = "../../../bsp-tree/tests/trials/contact.rs"]
mod contact;
#[path = "../../tests/trials/edits.rs"]
mod edits;
#[path = "../../../bsp-tree/tests/trials/generator.rs"]
mod generator;
#[path = "../../tests/trials/gpu.rs"]
mod gpu;
#[path = "../../tests/trials/player.rs"]
mod player;
#[path = "../../tests/trials/script.rs"]
mod script;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = match bytes.split_first() {
        Some((0..16, rest)) => edits::move_in_contact(rest),
        _ => edits::edits(bytes).1,
    };
});
