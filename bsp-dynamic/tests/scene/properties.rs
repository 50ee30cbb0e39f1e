//! Random sequences of edits.

use bsp_geom::check::Report;

use crate::edits::{edits, move_in_contact};
use crate::seeded::{for_seeded_bytes, heap_use, soak_setting};

/// Runs sequences until they hold `wanted` edits or more.
fn check_edits(seed: u32, wanted: u32) -> (u32, Report) {
    let (mut made, mut total) = (0, Report::default());
    let mut batches = u64::from(seed) << 32..;
    while made < wanted {
        for_seeded_bytes(batches.next().unwrap(), 20, 1500, |bytes| {
            let (count, report) = edits(bytes);
            made += count;
            total.absorb(report);
        });
    }
    (made, total)
}

fn check_contacts(seed: u32, scenes: u32) -> Report {
    let mut total = Report::default();
    for_seeded_bytes(seed.into(), scenes, 600, |bytes| {
        total.absorb(move_in_contact(bytes))
    });
    total
}

#[test]
fn what_lies_on_a_rounded_surface_stays_on_it_as_they_move() {
    let total = check_contacts(3, 200);
    assert!(total.ties > 10_000, "{total:?}");
}

#[test]
fn after_any_edits_the_order_is_exact_for_the_flattened_scene() {
    let (_, total) = check_edits(1, 15_000);
    assert!(
        total.overlapping > 100_000 && total.ties > 10_000,
        "{total:?}"
    );
}

/// Zeros choose the first of everything, so things meet, line up and lie flat far more often.
#[test]
fn the_order_is_exact_where_half_of_all_choices_are_the_plainest() {
    let mut total = Report::default();
    for_seeded_bytes(2, 400, 2400, |bytes| {
        let pairs = bytes.as_chunks().0.iter();
        let sparse: Vec<_> = pairs.map(|&[byte, coin]| byte * (coin % 2)).collect();
        total.absorb(edits(&sparse).1);
    });
    assert!(total.overlapping > 100_000, "{total:?}");
}

#[test]
#[ignore = "takes minutes; run `cargo xtask soak`"]
fn soak() {
    let (seed, wanted) = (soak_setting("SOAK_SEED"), soak_setting("SOAK_EDITS"));
    let mut outcome = (0, Report::default());
    let usage = heap_use(|| {
        outcome = check_edits(seed, wanted);
        outcome.1.absorb(check_contacts(seed, wanted / 200));
    });
    let ((made, total), peak, left) = (outcome, usage.bytes_max, usage.bytes_current);
    println!("{made} edits: {total}; {peak} bytes at the peak, {left} left");
    assert!(left < 1 << 16, "memory has grown");
}
