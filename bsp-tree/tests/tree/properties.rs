//! Random and degenerate scenes.

use bsp_geom::check::Report;

use crate::build_and_order::{build_and_order, build_in_contact};
use crate::seeded::{for_seeded_bytes, heap_use, soak_setting};
use crate::split::split;

fn check_scenes(seed: u64, scenes: u32) -> Report {
    let mut total = Report::default();
    for_seeded_bytes(seed, scenes, 1000, |bytes| {
        total.absorb(build_and_order(bytes))
    });
    total
}

fn check_contacts(seed: u64, scenes: u32) -> Report {
    let mut total = Report::default();
    for_seeded_bytes(seed, scenes, 600, |bytes| {
        total.absorb(build_in_contact(bytes))
    });
    total
}

#[test]
fn what_lies_on_a_rounded_surface_is_drawn_on_it() {
    let total = check_contacts(3, 500);
    assert!(total.ties > 50_000, "{total:?}");
}

#[test]
fn any_scene_is_tiled_and_ordered_exactly_and_updates_as_if_from_scratch() {
    let total = check_scenes(1, 2000);
    assert!(
        total.overlapping > 100_000 && total.ties > 10_000,
        "{total:?}"
    );
}

#[test]
fn split_parts_lie_on_their_sides_and_tile_their_source() {
    let mut cuts = 0;
    for_seeded_bytes(2, 4000, 400, |bytes| cuts += split(bytes));
    assert!(cuts > 10_000, "{cuts}");
}

#[test]
#[ignore = "takes minutes; run `cargo xtask soak`"]
fn soak() {
    let (seed, scenes) = (soak_setting("SOAK_SEED"), soak_setting("SOAK_SCENES"));
    let mut total = Report::default();
    let usage = heap_use(|| {
        total = check_scenes(seed.into(), scenes - scenes / 5);
        total.absorb(check_contacts(seed.into(), scenes / 5));
    });
    let (peak, left) = (usage.bytes_max, usage.bytes_current);
    println!("{scenes} scenes: {total}; {peak} bytes at the peak, {left} left");
    assert!(left < 1 << 16, "memory has grown");
}
