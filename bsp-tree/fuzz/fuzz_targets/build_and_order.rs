//! Builds and orders a tree, and asserts order, coverage and the validator.
#![no_main]

#[path = "../../tests/trials/build_and_order.rs"]
mod build_and_order;
#[path = "../../tests/trials/contact.rs"]
mod contact;
#[path = "../../tests/trials/generator.rs"]
mod generator;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = match bytes.split_first() {
        Some((0..32, rest)) => build_and_order::build_in_contact(rest),
        _ => build_and_order::build_and_order(bytes),
    };
});
