//! Draco and meshopt streams in GLB, with bytes changed in place so that the lengths still hold.

#![no_main]

use bsp_render_soft_fuzz::read_and_play;

const SAMPLES: [&[u8]; 3] = [
    include_bytes!("../../tests/import/samples/draco.glb"),
    include_bytes!("../../tests/import/samples/meshopt-ext.glb"),
    include_bytes!("../../tests/import/samples/meshopt-khr.glb"),
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, edits)) = input.split_first() else {
        return;
    };
    let mut glb = SAMPLES[usize::from(choice) % SAMPLES.len()].to_vec();
    let last = glb.len() - 1;
    // The streams are in the last few hundred bytes, so most edits go there.
    for &[low, high, value] in edits.as_chunks().0 {
        let back = if high < 192 {
            low.into()
        } else {
            u16::from_le_bytes([low, high])
        };
        glb[last - usize::from(back) % last] = value;
    }
    read_and_play("a.glb", &glb, &[]);
});
