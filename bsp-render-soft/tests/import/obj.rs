use bsp_geom::{Kind, Precision};
use bsp_render_soft::Color;
use bsp_render_soft::import::Limits;

use crate::*;

#[test]
fn survey_coordinates_keep_every_digit() {
    let model = model("a.obj", "v 500000.123456789 5000000.000000001 0\n");
    assert_eq!(
        corners(&model),
        [[[500_000.123_456_789, 5_000_000.000_000_001, 0.0]]]
    );
    assert_eq!(model.geometries[0].precision, Precision::Double);
}

#[test]
fn faces_stay_whole_and_polylines_and_points_keep_their_kind() {
    let text = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 \\\n 3 4 # quad\nl 1 2 3\np -1 -2\n";
    let model = model("a.obj", text);
    let found: Vec<_> = model.geometries[0]
        .primitives()
        .map(|it| (it.kind, it.vertices))
        .collect();
    let expected: [(Kind, &[u32]); 5] = [
        (Kind::Polygon, &[0, 1, 2, 3]),
        (Kind::Segment, &[0, 1]),
        (Kind::Segment, &[1, 2]),
        (Kind::Point, &[3]),
        (Kind::Point, &[2]),
    ];
    assert_eq!(found, expected);
}

#[test]
fn microsofts_infinity_is_not_a_one_and_a_comment() {
    assert!(!corners(&model("a.obj", "v 0 0 1.#INF"))[0][0][2].is_finite());
}

#[test]
fn objects_and_groups_are_named_parts() {
    let text = format!("o unused\no lid\ng\n{TRIANGLE_OBJ}l 1 2 3\ng left side\nf 1 2 3");
    let parts = [(0, "lid".into()), (3, "left side".into())];
    assert_eq!(model("a.obj", text).geometries[0].parts(), parts);
}

#[test]
fn a_face_may_come_before_its_vertices() {
    assert_eq!(
        corners(&model("a.obj", "f 1 2 3\nv 0 0 0\nv 1.5 0 0\nv 0 1 0")),
        [TRIANGLE]
    );
}

#[test]
fn corners_of_one_position_keep_their_own_normals() {
    let text =
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 2\nvn 0 0 -1\nf 1//1 2//1 3//1\nf 1//2 3//2 2//2\n";
    let geometry = &model("a.obj", text).geometries[0];
    for (face, z) in geometry.primitives().zip([1.0, -1.0]) {
        assert!(
            face.vertices
                .iter()
                .all(|&v| geometry.normals[v as usize] == [0.0, 0.0, z])
        );
    }
}

#[test]
fn vertex_colors_may_be_partial_or_in_bytes() {
    for red in ["1 0 0", "255 0 0"] {
        let model = model(
            "a.obj",
            format!("v 0 0 0 {red}\nv 1 0 0 0.5\nv 0 1 0\nf 1 2 3"),
        );
        assert_eq!(
            model.geometries[0].colors,
            [Color::rgb(1.0, 0.0, 0.0), Color::WHITE, Color::WHITE]
        );
        assert_eq!(model.geometries[0].positions[1].x, 1.0);
    }
}

#[test]
fn opacity_comes_from_d_or_else_tr() {
    let obj = format!(
        "mtllib a b.mtl c.mtl\nusemtl Material #1\n{TRIANGLE_OBJ}usemtl two # note\nf 1 2 3"
    );
    let first = b"newmtl Material #1\nKd 0.5\nd 0.75\nTr 0.5";
    let imported = read(&[
        ("a.obj", obj.as_bytes()),
        ("a b.mtl", first),
        ("c.mtl", b"newmtl two\nKd 0 0 1\nTr 0.75"),
    ]);
    let colors: Vec<_> = imported
        .model
        .materials
        .iter()
        .map(|it| (it.name.as_str(), it.color))
        .collect();
    assert_eq!(
        colors,
        [
            ("Material #1", Color::rgba(0.5, 0.5, 0.5, 0.75)),
            ("two", Color::rgba(0.0, 0.0, 1.0, 0.25))
        ]
    );
}

#[test]
fn a_texture_is_found_beside_its_library_and_mapped_from_the_bottom_left() {
    let obj = b"mtllib looks\\a.mtl\nusemtl m\nv 0 0 0\nvt 0.25 0.125\np 1/1";
    let mtl = b"newmtl m\nmap_Kd -s 2 2 -clamp on red tile.png";
    let image = png(2, 1, [255, 0, 0, 255]);
    let model = read(&[
        ("a.obj", obj),
        ("looks/a.mtl", mtl),
        ("looks/red tile.png", &image),
    ])
    .model;
    assert_eq!(model.materials[0].texture.as_ref().unwrap().size(), [2, 1]);
    assert_eq!(model.materials[0].color, Color::WHITE);
    assert_eq!(model.geometries[0].uvs, [[0.5, 0.75]]);
}

#[test]
fn a_missing_library_or_a_missing_or_corrupt_texture_is_a_warning() {
    let obj = format!("mtllib gone.mtl a.mtl\nusemtl m\n{TRIANGLE_OBJ}usemtl n\nf 1 2 3");
    let mtl = b"newmtl m\nmap_Kd gone.png\nnewmtl n\nmap_Kd cut.png";
    let image = png(64, 64, [1, 2, 3, 4]);
    let imported = read(&[
        ("a.obj", obj.as_bytes()),
        ("a.mtl", mtl),
        ("cut.png", &image[..60]),
    ]);
    assert_eq!(imported.warnings.len(), 3);
    for (warning, name) in imported
        .warnings
        .iter()
        .zip(["gone.mtl", "gone.png", "cut.png"])
    {
        assert!(warning.to_string().contains(name), "{warning}");
    }
    assert_eq!(imported.model.primitive_count(), 2);
}

#[test]
fn errors_name_the_line_and_the_cause() {
    assert_refused(
        "a.obj",
        "v 0 0 0\r\n\r\nv 1 3.1+e2 0",
        &["line 3", "3.1+e2"],
    );
    assert_refused("a.obj", "v 0 0", &["line 1", "found 2"]);
    assert_refused("a.obj", "v 0 0 0\nf 1 1", &["line 2", "at least 3"]);
    assert_refused(
        "a.obj",
        "v 0 0 0\nf 1 1 9\nv 0 0 0",
        &["line 2", "index 9", "has 2"],
    );
    assert_refused("a.obj", "v 0 0 0\nf 0 1 1", &["line 2", "start at 1"]);
    assert_refused("a.obj", "v 0 0 0\nf -2 1 1", &["line 2", "out of range"]);
    assert_refused(
        "a.obj",
        "v 0 0 0\nf 1 1 4294967297",
        &["line 2", "out of range"],
    );
    assert_refused(
        "a.obj",
        "<!DOCTYPE html>",
        &["line 1", "not an OBJ statement"],
    );
    assert_refused(
        "a.obj",
        format!("{TRIANGLE_OBJ}\0\0\0"),
        &["line 5", "not an OBJ statement"],
    );
    assert_refused("a.fbx", "", &[".obj"]);
}

#[test]
fn an_error_in_a_library_names_the_library() {
    let files: &Files<'_> = &[
        ("a.obj", b"mtllib b.mtl\nusemtl m"),
        ("b.mtl", b"newmtl m\nKd 0,5 0,5 0,5"),
    ];
    let message = read_within(files, &Limits::default())
        .unwrap_err()
        .to_string();
    assert!(
        message.starts_with("b.mtl: line 2: ") && message.contains("decimal comma"),
        "{message}"
    );
}

#[test]
fn each_limit_admits_its_value_and_refuses_one_more() {
    let obj = format!("mtllib a.mtl\nusemtl m\n{TRIANGLE_OBJ}l 1 2 3");
    let (mtl, image) = (b"newmtl m\nmap_Kd t.png", png(4, 5, [0; 4]));
    let files: &Files<'_> = &[("a.obj", obj.as_bytes()), ("a.mtl", mtl), ("t.png", &image)];
    let bytes = files.iter().map(|(_, bytes)| bytes.len()).sum();
    type Field = fn(&mut Limits) -> &mut usize;
    let cases: [(Field, usize, &str); 4] = [
        (|it| &mut it.primitives, 3, "primitives"),
        (|it| &mut it.texels, 20, "texels"),
        (|it| &mut it.references, 2, "references"),
        (|it| &mut it.file_bytes, bytes, "bytes"),
    ];
    for (field, needed, name) in cases {
        let mut limits = Limits::default();
        *field(&mut limits) = needed;
        assert!(read_within(files, &limits).is_ok(), "{name}");
        *field(&mut limits) -= 1;
        let message = read_within(files, &limits).unwrap_err().to_string();
        assert!(
            message.contains(&format!("limit of {} {name}", needed - 1)),
            "{message}"
        );
    }
}
