//! The ways in which people, editors and Windows save a text file.

use crate::*;

const TRIANGLE_GLTF: &str = r#"{"asset": {"version": "2.0", "generator": "NOTE"}, "nodes": [{"mesh": 0}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
"bufferViews": [{"buffer": 0, "byteLength": 36}],
"buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAADAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#;

/// Each holds `NOTE` where its format allows free text.
fn samples() -> [(&'static str, String); 4] {
    [
        ("a.obj", format!("# NOTE\n{TRIANGLE_OBJ}")),
        ("a.stl", stl::TRIANGLE_STL.replace("part", "NOTE")),
        (
            "a.ply",
            ply::triangle_ply().replace("1.0\n", "1.0\ncomment NOTE\n"),
        ),
        ("a.gltf", TRIANGLE_GLTF.to_owned()),
    ]
}

fn spellings(text: &str) -> Vec<Vec<u8>> {
    let text = text.replace("NOTE", "Gr\u{fc}\u{df}e");
    let with_bom = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace(' ', "\t").into(),
        format!("\n{}", text.replace('\n', "  \n\n \t")).into(),
        text.trim_end().into(),
        text.chars().map(|latin1| latin1 as u8).collect(),
        with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        with_bom.into(),
    ]
}

#[test]
fn line_endings_encodings_tabs_and_blank_lines_change_no_model() {
    for (name, text) in samples() {
        for bytes in spellings(&text) {
            assert_eq!(corners(&model(name, bytes)), [TRIANGLE]);
        }
    }
}

#[test]
fn line_endings_encodings_tabs_and_blank_lines_change_no_material() {
    let obj = format!("mtllib a.mtl\nusemtl m\n{TRIANGLE_OBJ}");
    for mtl in spellings("newmtl m\n# NOTE\nKd 1 0.5 0\nd 0.25\n") {
        let model = read(&[("a.obj", obj.as_bytes()), ("a.mtl", &mtl)]).model;
        assert_eq!(model.materials[0].color.to_array(), [1.0, 0.5, 0.0, 0.25]);
    }
}

#[test]
fn capitals_and_spaces_in_the_name_change_no_model() {
    for (name, text) in samples() {
        assert_eq!(
            corners(&model(&format!("my part {}", name.to_uppercase()), text)),
            [TRIANGLE]
        );
    }
}

#[test]
fn decimal_commas_get_a_message_that_says_so() {
    for (name, text) in &samples()[..3] {
        assert_refused(
            name,
            text.replace("1.5", "1,5"),
            &["line", "\"1,5\"", "decimal comma"],
        );
    }
}

#[test]
fn names_that_differ_only_in_bytes_that_are_not_utf_8_get_a_warning() {
    let imported = read(&[
        ("a.obj", b"mtllib a.mtl"),
        ("a.mtl", b"newmtl \xe9\nnewmtl \xe8"),
    ]);
    assert!(imported.warnings[0].to_string().contains("not UTF-8"));
}
