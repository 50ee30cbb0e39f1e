//! A defect that harms one thing costs only that, with one warning for all of its kind.

use serde_json::json;

use crate::gltf::Glb;
use crate::stl::TRIANGLE_STL;
use crate::*;

/// Asserts that the triangle is read, with one warning that holds each of `words`.
#[track_caller]
fn assert_tolerated(files: &Files<'_>, words: &[&str]) {
    let Imported {
        model, warnings, ..
    } = read(files);
    assert_eq!(corners(&model), [TRIANGLE]);
    assert!(
        model.geometries[0]
            .normals
            .as_flattened()
            .iter()
            .all(|it| it.is_finite())
    );
    assert_eq!(warnings.len(), 1, "{warnings:?}");
    for word in words {
        assert!(
            warnings[0].to_string().contains(word),
            "{} lacks {word:?}",
            warnings[0]
        );
    }
}

#[test]
fn faces_that_are_too_short_are_left_out() {
    let obj = format!("{TRIANGLE_OBJ}{}l 1\n", "f 1 2\n".repeat(200));
    assert_tolerated(
        &[("a.obj", obj.as_bytes())],
        &["line 5", "found 2", "201 faces"],
    );
    let ply = ply::triangle_ply().replace("face 1", "face 2") + "2 0 1\n";
    assert_tolerated(
        &[("a.ply", ply.as_bytes())],
        &["line 14", "face 1", "found 2"],
    );
    let stl = TRIANGLE_STL.replace("vertex 0 1 0\n", "") + TRIANGLE_STL;
    assert_tolerated(&[("a.stl", stl.as_bytes())], &["line 6", "found 2"]);
    let mut glb = Glb::triangle();
    glb.primitive()["indices"] = json!(glb.accessor("SCALAR", 5121, 5, &[0, 1, 2, 0, 1]));
    assert_tolerated(&[("a.glb", &glb.bytes())], &["mesh 0", "multiple of 3"]);
}

#[test]
fn a_defect_in_a_last_line_without_an_ending_is_truncation() {
    for last in ["f 1 2", "vn 0 1"] {
        assert_refused(
            "a.obj",
            format!("{TRIANGLE_OBJ}{last}"),
            &["line 5", "truncated"],
        );
    }
}

#[test]
fn normals_that_are_not_numbers_or_not_there_are_left_out() {
    let with_normals = TRIANGLE_OBJ.replace("f 1 2 3", "f 1//1 2//2 3//2");
    for normal in [
        "-1.#IND00 -1.#IND00 0",
        "-nan(ind) 0 0",
        "nan nan nan",
        "0 1",
        "a b c",
    ] {
        let obj = format!("vn {normal}\nvn 0 0 1\n{with_normals}");
        assert_tolerated(&[("a.obj", obj.as_bytes())], &["line 1", "1 normal"]);
        let normals = &read(&[("a.obj", obj.as_bytes())]).model.geometries[0].normals;
        assert_eq!(normals[1], [0.0, 0.0, 1.0]);
    }
    let obj = format!("vn 0 0 1\n{with_normals}");
    assert_tolerated(
        &[("a.obj", obj.as_bytes())],
        &["normal index 2", "2 normals"],
    );

    let normals = "property float nx\nproperty float ny\nproperty float nz\nelement face";
    let ply = ply::triangle_ply().replace("element face", normals);
    let ply = ply.replace(" 0\n", " 0 0 0 -1.#IND\n");
    assert_tolerated(&[("a.ply", ply.as_bytes())], &["vertex 0", "3 normals"]);
    for (count, word) in [(3, "not finite"), (2, "needs 3")] {
        let mut glb = Glb::triangle();
        glb.primitive()["attributes"]["NORMAL"] = json!(glb.floats("VEC3", count, &[f64::NAN; 9]));
        assert_tolerated(&[("a.glb", &glb.bytes())], &["NORMAL", word, "3 normals"]);
    }
}

#[test]
fn a_faulty_material_matters_only_if_it_is_used() {
    let obj = format!("mtllib a.mtl\nusemtl m\n{TRIANGLE_OBJ}");
    for (mtl, word) in [
        ("newmtl m\nnewmtl unused\nKd nan nan nan", "unused material"),
        ("newmtl m\n\nKs 1 x", "statement"),
    ] {
        let files: &Files<'_> = &[("a.obj", obj.as_bytes()), ("a.mtl", mtl.as_bytes())];
        assert_tolerated(files, &["a.mtl: line 3", word]);
    }
    let mut glb = Glb::triangle();
    glb.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorFactor": [null]}}]);
    assert_tolerated(&[("a.glb", &glb.bytes())], &["material 0", "unused"]);
    glb.primitive()["material"] = json!(0);
    assert_refused("a.glb", glb.bytes(), &["material 0", "null"]);
}

#[test]
fn text_stl_may_end_in_ctrl_z_pad_its_name_or_lack_line_breaks() {
    let one_line = TRIANGLE_STL.replace('\n', " ");
    for text in [
        format!("{TRIANGLE_STL}\x1a"),
        TRIANGLE_STL.replacen("part", "a\0\0\0", 1),
        one_line
            .replace("part facet", "part\nfacet")
            .replace("endsolid", "\nendsolid"),
        one_line.clone(),
        TRIANGLE_STL
            .replace("vertex ", "vertex\n")
            .replace("endf", "end f"),
    ] {
        assert_eq!(corners(&model("a.stl", text)), [TRIANGLE]);
    }
    assert_eq!(corners(&model("a.stl", one_line.repeat(2))), [TRIANGLE; 2]);
}

#[test]
fn a_binary_stl_whose_count_was_never_filled_in_is_read_by_its_length() {
    assert_tolerated(
        &[("a.stl", &stl::binary("x", 0, 1))],
        &["says 0", "holds 1"],
    );
    assert_refused("a.stl", &stl::binary("x", 0, 3)[..200], &["count is wrong"]);
}
