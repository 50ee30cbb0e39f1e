use bsp_geom::Precision;

use crate::*;

pub(crate) const TRIANGLE_STL: &str = "solid part\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid part\n";

pub(crate) fn binary(header: &str, declared: u32, held: usize) -> Vec<u8> {
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend(declared.to_le_bytes());
    for _ in 0..held {
        bytes.extend([0; 12]);
        bytes.extend(
            TRIANGLE
                .as_flattened()
                .iter()
                .flat_map(|&x| (x as f32).to_le_bytes()),
        );
        bytes.extend([0; 2]);
    }
    bytes
}

#[test]
fn a_binary_header_may_begin_with_solid() {
    let model = model("a.stl", binary("solid part", 2, 2));
    assert_eq!(corners(&model), [TRIANGLE; 2]);
    assert_eq!(model.geometries[0].precision, Precision::Single);
}

#[test]
fn every_solid_is_read_whether_nameless_empty_or_in_capitals() {
    let text = format!(
        "{TRIANGLE_STL}solid\nendsolid\n{}",
        TRIANGLE_STL.to_uppercase()
    );
    let model = model("a.stl", text);
    assert_eq!(corners(&model), [TRIANGLE; 2]);
    assert_eq!(model.geometries[0].precision, Precision::Double);
}

#[test]
fn a_wrong_count_is_refused_before_anything_is_allocated() {
    assert_refused(
        "a.stl",
        binary("solid", u32::MAX, 1),
        &["truncated", "4294967295"],
    );
    assert_refused("a.stl", binary("", 2, 3), &["count is wrong"]);
}

#[test]
fn a_file_cut_short_anywhere_is_refused() {
    let text = &TRIANGLE_STL.as_bytes()[..TRIANGLE_STL.len() - " part\n".len()];
    for whole in [text, &binary("solid", 2, 2)] {
        (0..whole.len()).for_each(|length| assert_refused("a.stl", &whole[..length], &[]));
    }
}

#[test]
fn a_word_out_of_place_is_refused() {
    let text = TRIANGLE_STL.replace("vertex 0 1 0", "vertex 0 1 0 1");
    assert_refused("a.stl", text, &["line 6", "endloop"]);
}

#[test]
fn solids_are_named_parts() {
    let model = model(
        "gear.stl",
        TRIANGLE_STL.to_owned() + &TRIANGLE_STL.replace("part", "a b"),
    );
    assert_eq!(model.nodes[0].name, "gear");
    assert_eq!(
        model.geometries[0].parts(),
        [(0, "part".into()), (1, "a b".into())]
    );
}
