//! STL, text and binary.

#![no_main]

use bsp_render_soft_fuzz::{file, read_and_play};

const FACET: &str =
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 1\nendloop\nendfacet\n";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let text = format!("solid a\n{FACET}{FACET}endsolid\nsolid\n{FACET}end solid");
    let binary = [&b"solid"[..], &[b' '; 75], &[3, 0, 0, 0], &[0; 150]].concat();
    read_and_play("a.stl", &file(input, &[text.as_bytes(), &binary]), &[]);
});
