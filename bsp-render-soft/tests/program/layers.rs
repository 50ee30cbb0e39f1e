//! Level sheets that are one last digit apart are drawn by depth, whichever the file lists first.

use std::f64::consts::TAU;

use bsp_geom::glam::{DQuat, DVec3, dvec3};
use serde_json::json;

use crate::*;

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

type Writer = fn(f64) -> String;

/// As `%g`: six significant digits, without trailing zeros.
fn general(value: f64) -> String {
    format!("{value:.5e}").parse::<f64>().unwrap().to_string()
}

/// A red disc, and then a blue one that is `gap` lower.
fn discs(center: DVec3, radius: f64, gap: f64, write: impl Fn(DVec3) -> [String; 3]) -> String {
    let mut text = String::from("mtllib panes.mtl\n");
    for (material, depth) in [("red", 0.0), ("blue", gap)] {
        for corner in 0..24 {
            let (y, x) = (0.1 + TAU * f64::from(corner) / 24.0).sin_cos();
            let position = center + dvec3(x * radius, y * radius, -depth);
            text += &format!("v {}\n", write(position).join(" "));
        }
        let corners = String::from_iter((-24..0).map(|index| format!(" {index}")));
        text += &format!("usemtl {material}\nf{corners}\n");
    }
    text
}

/// The colour in the middle of a model, from the side that `normal` points to and from the other.
fn both_sides(site: &Site, arguments: &str, normal: DVec3) -> [[u8; 4]; 2] {
    [normal, -normal].map(|DVec3 { x, y, z }| {
        site.succeed(&format!(
            "{arguments} --view top --up {x},{y},{z} --unlit --double-sided --check --size 9x9 -o a.png"
        ));
        site.picture("a.png")[(4, 4)].0
    })
}

#[test]
fn in_text() {
    let site = Site::new();
    let survey = dvec3(512_345.0, 5_412_345.0, 100.02);
    let cases: [(Writer, DVec3, f64, f64); 10] = [
        (|it| format!("{it:.0}"), DVec3::Z * 7.0, 1700.0, 1.0),
        (|it| format!("{it:.2}"), survey, 5.0, 0.01),
        (|it| format!("{it:.3}"), DVec3::Z * 0.002, 1.7, 0.001),
        (|it| format!("{it:.6}"), DVec3::Z * 0.5, 1.7, 1e-6),
        (|it| format!("{it:.6}"), DVec3::Z * 5.0, 170.0, 1e-6),
        (|it| format!("{it:.9}"), DVec3::Z * 5.0, 1.7, 1e-9),
        (general, DVec3::Z, 1.7, 1e-6),
        (general, DVec3::Z * 9.87654, 170.0, 1e-5),
        (general, DVec3::Z * 1234.56, 1.7, 0.01),
        (|it| format!("{it:.4e}"), DVec3::Z * -20.0, 17.0, 0.001),
    ];
    for (write, center, radius, digit) in cases {
        for (gap, axis) in [(digit, 0), (digit, 1), (digit, 2), (2.0 * digit, 2)] {
            let turned = |it: DVec3| [1, 2, 3].map(|k| write(it[(k + 4 - axis) % 3]));
            let text = discs(center, radius, gap, turned);
            site.write("a.obj", &text);
            let found = both_sides(&site, "a.obj", DVec3::AXES[axis]);
            assert_eq!(found, [RED, BLUE], "{text}");
        }
    }
}

#[test]
fn in_whole_numbers_of_gltf_however_a_node_places_them() {
    let site = Site::new();
    let upright = DQuat::from_rotation_x(f64::from(-90_f32.to_radians()));
    let tilted = DQuat::from_scaled_axis(dvec3(0.7, -0.6, 0.3));
    for (rotation, scale) in [(DQuat::IDENTITY, 1.0), (upright, 0.013), (tilted, 0.3)] {
        for gap in [1_u16, 2] {
            let corners = [[0, 0], [512, 0], [512, 512], [0, 512]];
            let sheets = [7 + gap, 7].map(|z| corners.map(|[x, y]| [x, y, z]));
            let numbers = sheets.as_flattened().as_flattened().iter();
            site.write(
                "a.bin",
                Vec::from_iter(numbers.flat_map(|it| it.to_le_bytes())),
            );
            let file = json!({
                "asset": {"version": "2.0"},
                "nodes": [{"mesh": 0, "rotation": rotation.to_array(), "scale": [scale, scale, scale]}],
                "meshes": [{"primitives": ([0, 1].map(|it| json!({"attributes": {"POSITION": it}, "mode": 6, "material": it})))}],
                "materials": ([[1, 0, 0, 1], [0, 0, 1, 1]].map(|it| json!({"pbrMetallicRoughness": {"baseColorFactor": it}}))),
                "accessors": ([0, 24].map(|it| json!({"bufferView": 0, "byteOffset": it, "componentType": 5123, "type": "VEC3", "count": 4}))),
                "bufferViews": [{"buffer": 0, "byteLength": 48}],
                "buffers": [{"uri": "a.bin", "byteLength": 48}],
            });
            site.write("a.gltf", file.to_string());
            let found = both_sides(&site, "a.gltf", rotation * DVec3::Z);
            assert_eq!(found, [RED, BLUE], "{rotation} {gap}");
        }
    }
}

#[test]
fn a_section_parts_them() {
    let site = Site::new();
    let write = |it: DVec3| it.to_array().map(|it| format!("{it:.2}"));
    for height in [0.01, 0.5, 1.2, 2.75] {
        site.write("a.obj", discs(DVec3::Z * height, 2.0, 0.01, write));
        site.succeed(&format!(
            "a.obj --section z={height} --view top --up 0,0,1 --unlit --size 9x9 -o a.png"
        ));
        assert_eq!(site.picture("a.png")[(4, 4)].0, BLUE, "{height}");
    }
}

#[test]
fn the_user_can_state_another_precision() {
    let site = Site::new();
    // Sheets that slope, and that the file means to be one last digit apart.
    let sheet = |z: f64| {
        format!(
            "v -2 -2 {:.2}\nv 2 -2 {:.2}\nv 0 2 {z:.2}\nf -3 -2 -1",
            z - 1.0,
            z + 1.0
        )
    };
    let (red, blue) = (sheet(0.01), sheet(0.0));
    site.write(
        "a.obj",
        format!("mtllib panes.mtl\nusemtl red\n{red}\nusemtl blue\n{blue}"),
    );
    for (option, above) in [
        ("", BLUE),
        ("--precision exact", RED),
        ("--precision f32", RED),
        ("--precision 0.001", RED),
        ("--precision 0.02", BLUE),
    ] {
        let found = both_sides(&site, &format!("a.obj {option}"), DVec3::Z);
        assert_eq!(found, [above, BLUE], "{option}");
    }
    assert_eq!(site.run("a.obj --check --precision fine").status, 2);
}

#[test]
fn a_check_that_judged_nothing_fails_and_writes_nothing() {
    let site = Site::new();
    for view in ["", "--ortho"] {
        let run = site.run(&format!(
            "panes.obj --precision 1e29 --check {view} -o a.png"
        ));
        assert!(
            run.status == 1 && run.stderr.contains("nothing was judged"),
            "{}",
            run.stderr
        );
    }
    assert_eq!(site.names(), ["panes.mtl", "panes.obj"]);

    site.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    assert_eq!(site.run("a.obj --check --view right").status, 1);
    site.succeed("a.obj --check --view right --frames 2 --orbit 45");
}
