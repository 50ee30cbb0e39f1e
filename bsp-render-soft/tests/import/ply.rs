use bsp_geom::{Kind, Precision};
use bsp_render_soft::Color;

use crate::*;

pub(crate) const VERTICES: &str =
    "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";
const ROWS: &str = "0 0 0\n1.5 0 0\n0 1 0\n";

pub(crate) fn ascii(elements: &str, rows: &str) -> String {
    format!("ply\nformat ascii 1.0\n{elements}end_header\n{rows}")
}

pub(crate) fn triangle_ply() -> String {
    ascii(&format!("{VERTICES}{FACE}"), &format!("{ROWS}3 0 1 2\n"))
}

/// Faces first, and a padding byte of 0x0A straight after the header.
fn binary(big_endian: bool, newline: &str) -> Vec<u8> {
    let order = if big_endian { "big" } else { "little" };
    let header = format!(
        "ply\nformat binary_{order}_endian 1.0\nelement pad 1\nproperty uchar p\n{FACE}{VERTICES}end_header\n"
    );
    let mut bytes = header.replace('\n', newline).into_bytes();
    bytes.extend([b'\n', 3]);
    let words = [0, 1, 2].into_iter().chain(
        TRIANGLE
            .as_flattened()
            .iter()
            .map(|&x| (x as f32).to_bits()),
    );
    bytes.extend(words.flat_map(|word| {
        if big_endian {
            word.to_be_bytes()
        } else {
            word.to_le_bytes()
        }
    }));
    bytes
}

#[test]
fn binary_bodies_follow_any_line_ending_in_either_byte_order() {
    for (big_endian, newline) in [(false, "\n"), (true, "\n"), (false, "\r\n"), (false, "\r")] {
        let model = model("a.ply", binary(big_endian, newline));
        assert_eq!(corners(&model), [TRIANGLE]);
        assert_eq!(model.geometries[0].precision, Precision::Single);
    }
}

#[test]
fn a_binary_file_cut_short_anywhere_is_refused() {
    let whole = binary(false, "\n");
    (0..whole.len()).for_each(|length| assert_refused("a.ply", &whole[..length], &[]));
}

#[test]
fn vertices_alone_are_a_point_cloud_with_colors_of_any_type() {
    for (kind, full) in [("uchar", "255"), ("float", "1"), ("ushort", "65535")] {
        let colors = ["red", "green", "blue"]
            .map(|name| format!("property {kind} {name}\n"))
            .concat();
        let model = model(
            "a.ply",
            ascii(
                &format!("{VERTICES}{colors}"),
                &format!("1 2 3 0 {full} 0\n").repeat(3),
            ),
        );
        assert_eq!(model.geometries[0].colors, [Color::rgb(0.0, 1.0, 0.0); 3]);
        assert_eq!(corners(&model), [[[1.0, 2.0, 3.0]]; 3]);
    }
}

#[test]
fn strips_alternate_their_winding_and_restart() {
    let strips = "element tristrips 1\nproperty list int int vertex_indices\n";
    let model = model(
        "a.ply",
        ascii(
            &format!("{VERTICES}{strips}"),
            &format!("{ROWS}8 0 1 2 0 -1 2 1 0"),
        ),
    );
    let found: Vec<_> = model.geometries[0]
        .primitives()
        .map(|it| it.vertices)
        .collect();
    assert_eq!(found, [[0, 1, 2], [1, 0, 2], [2, 1, 0]]);
}

#[test]
fn faces_have_their_own_colors_and_edges_are_segments() {
    let more = "property uchar red\nproperty uchar green\nproperty uchar blue\nelement edge 1\nproperty int vertex1\nproperty int vertex2\n";
    let model = model(
        "a.ply",
        ascii(
            &format!("{VERTICES}{FACE}{more}"),
            &format!("{ROWS}3 0 1 2 255 0 0\n0 2"),
        ),
    );
    let geometry = &model.geometries[0];
    let found: Vec<_> = geometry
        .primitives()
        .map(|it| (it.kind, geometry.colors[it.vertices[0] as usize]))
        .collect();
    assert_eq!(
        found,
        [
            (Kind::Segment, Color::rgb(0.35, 0.35, 0.35)),
            (Kind::Polygon, Color::rgb(1.0, 0.0, 0.0))
        ]
    );
}

#[test]
fn errors_name_the_element_and_the_cause() {
    let changed = |from: &str, to: &str| triangle_ply().replace(from, to);
    assert_refused(
        "a.ply",
        changed("3 0 1 2", "3 0 1 3"),
        &["line 13", "face 0", "index 3"],
    );
    assert_refused("a.ply", changed("3 0 1 2", "3 0 1 -1"), &["index -1"]);
    assert_refused(
        "a.ply",
        changed("3 0 1 2", "4000000000 0 1 2"),
        &["4000000000"],
    );
    assert_refused("a.ply", changed("3 0 1 2\n", ""), &["face 0", "truncated"]);
    assert_refused(
        "a.ply",
        changed("3 0 1 2", "3 0 1 2\n3 0 1 2"),
        &["line 14", "more data"],
    );
    assert_refused(
        "a.ply",
        changed("vertex 3", "vertex 4000000000"),
        &["no room", "4000000000"],
    );
    assert_refused("a.ply", changed("float z", "float w"), &["x, y and z"]);
}
