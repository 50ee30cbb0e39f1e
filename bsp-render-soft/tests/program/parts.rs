//! Listing parts, and giving chosen ones another look.

use serde_json::json;

use crate::*;

/// A red lid over a blue base, and a blue bolt beside them.
const ASSEMBLY: &str = "mtllib panes.mtl
v -2 -2 1\nv 2 -2 1\nv 2 2 1\nv -2 2 1\nv -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nv 3 0 0
o Lid, upper\nusemtl red\nf 1 2 3 4\no base\nusemtl blue\nf 5 6 7 8\no bolt 1\nf 6 9 7\n";

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const GREEN: [u8; 3] = [0, 255, 0];
const WHITE: [u8; 3] = [255; 3];

/// The colours at x = 0 and at x = 2.3.
#[track_caller]
fn colors(site: &Site, arguments: &str) -> [[u8; 3]; 2] {
    site.succeed(&format!(
        "{arguments} --view front --target 0,0,0 --scale 25.4:9.6 --size 80x80 --unlit -o a.png"
    ));
    let picture = site.picture("a.png");
    [40, 63].map(|x| [0, 1, 2].map(|channel| picture[(x, 40)][channel]))
}

fn site() -> Site {
    let site = Site::new();
    site.write("a.obj", ASSEMBLY);
    site
}

#[test]
fn the_list_has_a_line_for_each_part_of_each_file() {
    let site = site();
    site.write("b.obj", "o \x1b[2J\nv 0 0 0\nv 0 0 0.5\nl 1 2");
    let list = site.succeed("a.obj b.obj --list-parts").stdout;
    let lines = list
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    let lines = Vec::from_iter(lines);
    assert_eq!(
        lines[..4],
        [
            "number name primitives size materials",
            "1 Lid, upper 2 4 x 4 x 0 #ff0000 red",
            "2 base 2 4 x 4 x 0 #0000ff blue",
            "3 bolt 1 1 1 x 4 x 0 #0000ff blue",
        ]
    );
    assert!(
        lines.len() == 5 && lines[4].starts_with("4 [2J 1 0 x 0 x 0.5"),
        "{list}"
    );
}

#[test]
fn parts_are_chosen_by_name_number_material_or_file() {
    let site = site();
    for (options, expected) in [
        ("", [RED, BLUE]),
        ("--hide lid*", [BLUE, BLUE]),
        ("--hide lid,*", [BLUE, BLUE]),
        ("--hide 1,bolt*", [BLUE, WHITE]),
        ("--hide 1-2", [WHITE, BLUE]),
        ("--hide blue", [RED, WHITE]),
        ("--only b* --hide 3", [BLUE, WHITE]),
        ("--color 3=lime", [RED, GREEN]),
        ("--color a=lime --color BOLT*=red", [GREEN, RED]),
        ("--color lime --hide 3", [GREEN, WHITE]),
        ("--opacity lid*=0.2", [[51, 0, 204], BLUE]),
        ("--color 1=#00ff0033", [[0, 51, 204], BLUE]),
        (
            "--opacity 0.2 --opacity 1=1 --color 3=red",
            [RED, [255, 204, 204]],
        ),
    ] {
        assert_eq!(
            colors(&site, &format!("a.obj {options}")),
            expected,
            "{options}"
        );
    }
    for wrong in [
        "--hide nut",
        "--only 1,4",
        "--opacity lid*=2",
        "--color 1=nothing",
    ] {
        assert_eq!(
            site.run(&format!("a.obj {wrong} -o a.png")).status,
            2,
            "{wrong}"
        );
    }
}

#[test]
fn a_color_replaces_vertex_colors_for_that_part_alone() {
    let site = site();
    let vertices = "v -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nv 3 0 0\n".replace('\n', " 1 0 0\n");
    site.write("a.obj", vertices + "o base\nf 1 2 3 4\no bolt\nf 2 5 3");
    assert_eq!(colors(&site, "a.obj --color bolt=lime"), [RED, GREEN]);
}

#[test]
fn a_group_stands_for_all_below_it_and_other_instances_stay_as_they_are() {
    let site = site();
    let corners = [-1.0_f32, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    site.write("a.bin", corners.map(f32::to_le_bytes).concat());
    let file = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"name": "axle", "children": [1]}, {"name": "wheel", "mesh": 0}, {"name": "wheel", "mesh": 0, "translation": [2.3, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "a.bin", "byteLength": 36}],
    });
    site.write("a.gltf", file.to_string());
    assert_eq!(colors(&site, "a.gltf --color axle=lime"), [GREEN, RED]);
    assert_eq!(
        colors(&site, "a.gltf --opacity wheel=0.2"),
        [[255, 204, 204]; 2]
    );
    assert_eq!(colors(&site, "a.gltf --hide 2"), [RED, WHITE]);
}

#[test]
fn restyled_parts_keep_their_layers_and_pass_the_check() {
    let site = site();
    site.succeed("a.obj --opacity 1=0.3 --hide base --layers --check -o a.svg");
    let svg = site.text("a.svg");
    let layers =
        ["Lid, upper", "base", "bolt 1"].map(|it| svg.contains(&format!("label=\"{it}\"")));
    assert_eq!(layers, [true, false, true]);
}
