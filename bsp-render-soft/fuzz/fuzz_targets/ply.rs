//! PLY, text and binary.

#![no_main]

use bsp_render_soft_fuzz::{file, read_and_play};

const TEXT: &[u8] = b"ply\nformat ascii 1.0\ncomment TextureFile a.png\ncomment TextureFile b.png
element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord
property uchar red\nproperty uchar green\nproperty uchar blue\nproperty int texnumber
element vertex 4\nproperty float x\nproperty float y\nproperty double z
property float nx\nproperty float ny\nproperty float nz\nproperty float s\nproperty float t
element tristrips 1\nproperty list int int vertex_indices
element edge 1\nproperty int vertex1\nproperty int vertex2
property float f_dc_0\nproperty float f_dc_1\nproperty float f_dc_2\nend_header
4 0 1 2 3 8 0 0 1 0 1 1 0 1 255 0 9 1
0 0 0 0 0 1 0 0\n1 0 0 0 0 1 1 0\n1 1 0 0 1 0 1 1\n0 1 1 0 0 1 0 1
8 0 1 3 2 -1 1 2 3\n0 2 1 -1 0.123456";

const BINARY: &[u8] = b"ply\r\nformat binary_big_endian 1.0
element vertex 3\nproperty char x\nproperty short y\nproperty float z
element face 1\nproperty list uchar uchar vertex_index\nend_header
\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0\0\x01\0\0\0\0\x03\0\x01\x02";

libfuzzer_sys::fuzz_target!(|input: &[u8]| read_and_play(
    "a.ply",
    &file(input, &[TEXT, BINARY]),
    &[]
));
