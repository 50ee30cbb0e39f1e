//! OBJ with its MTL. A `|` parts the two.

#![no_main]

use bsp_render_soft_fuzz::{file, read_and_play};

const SAMPLE: &[u8] = b"mtllib a.mtl b.mtl
v 0 0 0 1 0 0\nv 2 0 0\nv 2 2 0 1\nv 1 0.5 0\nv 0 2 1
vt 0 0\nvt 1 0.5\nvn 0 0 1\nvn 0 1 0
usemtl m # note\nf 1/1/1 2/2/1 3/1/2 \\\n 4/2/2 5/1/1
g part\nusemtl n\nf -1 -2 -3 1\nl 1 3 5\np 2 4
|newmtl m\nKd 1 0.5 0\nd 0.5\nmap_Kd -o 1 2 -s 2 -clamp on a.png\nmap_d b.png
newmtl n\nTr 0.25\nKe 1 2 0\nKs 1\nTf 0.5\nillum 7\nmap_Ke a.png";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let both = file(input, &[SAMPLE]);
    let mut parts = both.splitn(2, |&byte| byte == b'|');
    read_and_play(
        "a.obj",
        parts.next().unwrap_or_default(),
        parts.next().unwrap_or_default(),
    );
});
