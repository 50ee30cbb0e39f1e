//! Materials as exporters write them, and the colours that their authors meant.

use bsp_render_soft::Color;
use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};

use crate::gltf::Glb;
use crate::program::{Drawn, FRONT, assert_near, draw};
use crate::*;

const RED: Color = Color::rgb(1.0, 0.0, 0.0);
const GREEN: Color = Color::rgb(0.0, 1.0, 0.0);
const BLUE: Color = Color::rgb(0.0, 0.0, 1.0);
const SQUARE: &str =
    "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n";

fn halves(left: Color, right: Color, format: ImageFormat) -> Vec<u8> {
    let image = RgbaImage::from_fn(16, 2, |x, _| {
        if x < 8 { left } else { right }.to_rgba8().into()
    });
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A square of a material with these statements.
#[track_caller]
fn mtl_with(statements: &str, images: &Files<'_>, options: &str) -> Drawn {
    let (obj, mtl) = (
        format!("mtllib a.mtl\nusemtl m\n{SQUARE}"),
        format!("newmtl m\n{statements}"),
    );
    draw(
        &[
            &[("a.obj", obj.as_bytes()), ("a.mtl", mtl.as_bytes())],
            images,
        ]
        .concat(),
        options,
    )
}

/// It may use `red.png`, and `mask.png`, whose left half is black and whose right half is white.
#[track_caller]
fn mtl(statements: &str) -> Drawn {
    let mask = halves(Color::BLACK, Color::WHITE, ImageFormat::Png);
    mtl_with(
        statements,
        &[("red.png", &png(1, 1, RED.to_rgba8())), ("mask.png", &mask)],
        FRONT,
    )
}

/// A square of this material. Texture 0 is `a.png`, and texture 1 is `b.png`.
fn square_of(material: Value) -> Glb {
    let mut glb = Glb::triangle();
    let positions = glb.floats(
        "VEC3",
        4,
        &[-1., -1., 0., 1., -1., 0., 1., 1., 0., -1., 1., 0.],
    );
    let uvs = glb.floats("VEC2", 4, &[0., 1., 1., 1., 1., 0., 0., 0.]);
    let attributes = json!({"POSITION": positions, "TEXCOORD_0": uvs});
    *glb.primitive() = json!({"attributes": attributes, "mode": 6, "material": 0});
    glb.json["materials"] = json!([material]);
    glb.json["textures"] = json!([{"source": 0}, {"source": 1}]);
    glb.json["images"] = json!([{"uri": "a.png"}, {"uri": "b.png"}]);
    glb
}

/// Texture 0 is red, and texture 1 has these halves.
#[track_caller]
fn gltf(material: Value, [left, right]: [Color; 2]) -> Drawn {
    let (a, b) = (
        png(1, 1, RED.to_rgba8()),
        halves(left, right, ImageFormat::Png),
    );
    draw(
        &[
            ("a.glb", &square_of(material).bytes()),
            ("a.png", &a),
            ("b.png", &b),
        ],
        FRONT,
    )
}

#[test]
fn what_scanners_and_maya_write_for_opaque_is_opaque() {
    mtl("Kd 1 0 0\nTr 1.000000\nillum 2").assert_all(RED);
    mtl("illum 4\nKd 0.00 0.00 0.00\nTf 1.00 1.00 1.00\nmap_Kd red.png").assert_all(RED);
    mtl("illum 4\nKd 1 0 0\nTf 0.5 0.5 0.5").assert_all(RED.with_alpha(0.5));
}

#[test]
fn emission_is_added() {
    mtl("Kd 0 0 0\nKe 1 0 0").assert_all(RED);
    mtl("Ke 1 0 0").assert_all(RED);
    mtl("Kd 0.5\nKe 1 1 1\nmap_Kd red.png").assert_all(RED);
    mtl("Kd 0 0 0\nKe 20 10 0").assert_all(Color::rgb(1.0, 0.5, 0.0));
    mtl("Kd 0 0 1\nKe 0 0 0\nmap_Ke red.png").assert_all(Color::rgb(1.0, 0.0, 1.0));
    let label = json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]},
        "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0},
    });
    gltf(label, [BLUE; 2]).assert_all(RED);
    let lamp = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 1},
    });
    gltf(lamp, [Color::BLACK, GREEN]).assert_halves(RED, Color::rgb(1.0, 1.0, 0.0));
}

#[test]
fn what_only_glows_is_not_shaded() {
    let aslant = "--eye 0,-3,3 --target 0,0,0 --up 0,-1,0";
    assert_near(mtl_with("Kd 0 0 0\nKe 1 0 0", &[], aslant).at(32, 32), RED);
    assert!(mtl_with("Kd 1 0 0", &[], aslant).at(32, 32).r < 0.9);
}

#[test]
fn glass_is_pale_and_translucent_and_a_mirror_is_light() {
    for glass in [
        "Kd 0 0 0\nTf 1 1 1\nillum 6",
        "Kd 0.01\nKs 0.3\nTf 0.1\nd 1\nillum 7",
    ] {
        let color = mtl(glass).at(32, 32);
        assert!(color.g > 0.6 && (0.2..0.5).contains(&color.a), "{color:?}");
    }
    mtl("Kd 0.01 0.01 0.01\nKs 0.95 0.95 0.95\nillum 5").assert_all(Color::rgb(0.95, 0.95, 0.95));
    mtl("Kd 0 0 0\nKs 0.95 0.95 0.95\nillum 2").assert_all(Color::BLACK);
    mtl("Kd 1 0 0\nKs 1 1 1\nillum 3").assert_all(RED);
    mtl("Ks 1 1 1\nillum 3\nmap_Kd mask.png").assert_halves(Color::BLACK, Color::WHITE);
}

#[test]
fn a_metal_has_its_specular_color_and_black_paint_stays_black() {
    let glossy =
        |terms: Value| json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": terms}});
    let black =
        |specular| glossy(json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": specular}));
    gltf(black([1.0, 0.766, 0.336]), [RED; 2]).assert_all(Color::rgb(1.0, 0.89, 0.61));
    gltf(black([0.04; 3]), [RED; 2]).assert_all(Color::BLACK);
    let inlaid = json!({"diffuseTexture": {"index": 1}, "specularGlossinessTexture": {"index": 0}});
    gltf(glossy(inlaid), [Color::BLACK, BLUE]).assert_halves(RED, BLUE);
}

#[test]
fn transmission_follows_its_texture_and_metal_and_takes_its_volumes_color() {
    let glass = |base: Color, metal: f32, texture: Value, volume: Value| {
        json!({
            "pbrMetallicRoughness": {"baseColorFactor": base.to_array(), "metallicFactor": metal},
            "extensions": {
                "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": texture},
                "KHR_materials_volume": volume,
            },
        })
    };
    let masked = glass(RED, 0.0, json!({"index": 1}), json!({}));
    gltf(masked, [GREEN, RED]).assert_halves(RED, RED.with_alpha(0.25));
    gltf(glass(RED, 1.0, Value::Null, json!({})), [RED; 2]).assert_all(RED);
    let volume =
        json!({"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [0, 0, 1]});
    gltf(glass(Color::WHITE, 0.0, Value::Null, volume), [RED; 2]).assert_all(BLUE.with_alpha(0.25));
}

/// White glass, of which a thickness of 1 leaves `ORANGE`.
fn orange_glass(transmission_texture: Value, thickness: f64, thickness_texture: Value) -> Value {
    json!({
        "pbrMetallicRoughness": {"metallicFactor": 0},
        "extensions": {
            "KHR_materials_transmission": {"transmissionFactor": 1, "transmissionTexture": transmission_texture},
            "KHR_materials_volume": {
                "thicknessFactor": thickness, "thicknessTexture": thickness_texture,
                "attenuationDistance": 1, "attenuationColor": [0.9, 0.6, 0.3],
            },
        },
    })
}

#[test]
fn a_volume_tints_only_what_passes_through_it_and_by_its_thickness_there() {
    let (orange, map) = (
        Color::from_linear([0.9, 0.6, 0.3, 0.25]),
        || json!({"index": 1}),
    );
    let halves = [Color::BLACK, Color::WHITE];
    gltf(orange_glass(map(), 1.0, Value::Null), halves).assert_halves(Color::WHITE, orange);
    gltf(orange_glass(Value::Null, 1.0, map()), halves)
        .assert_halves(Color::WHITE.with_alpha(0.25), orange);
}

#[test]
fn a_volumes_thickness_is_in_the_space_of_each_node_that_shows_it() {
    let mut glb = square_of(orange_glass(Value::Null, 1000.0, Value::Null));
    glb.json["nodes"] = json!([
        {"mesh": 0, "scale": [0.001, 0.001, 0.001], "children": [1, 2]},
        {"mesh": 0, "scale": [2, 2, -2]},
        {"mesh": 0},
    ]);
    let model = model("a.glb", glb.bytes());
    assert_eq!(model.geometries.len(), 2);
    for (geometry, left) in model
        .geometries
        .iter()
        .zip([[0.9, 0.6, 0.3], [0.81, 0.36, 0.09]])
    {
        let material = geometry.primitives().next().unwrap().material;
        let found = model.materials[material.0 as usize].color;
        let expected = Color::from_linear([left[0], left[1], left[2], 1.0]);
        assert_eq!(found.to_rgba8(), expected.to_rgba8());
    }
}

#[test]
fn a_hidden_node_hides_all_below_it_but_keeps_its_camera() {
    let visible = |visible: bool| json!({"KHR_node_visibility": {"visible": visible}});
    let mut glb = Glb::triangle();
    glb.json["extensionsRequired"] = json!(["KHR_node_visibility"]);
    glb.json["cameras"] = json!([{"perspective": {"yfov": 1, "znear": 0.1}}]);
    glb.json["nodes"] = json!([
        {"mesh": 0, "children": [1], "extensions": visible(true)},
        {"mesh": 0, "children": [2], "extensions": visible(false), "camera": 0},
        {"mesh": 0, "extensions": visible(true)},
    ]);
    let model = model("a.glb", glb.bytes());
    assert_eq!((model.primitive_count(), model.cameras.len()), (1, 1));
}

#[test]
fn an_opacity_map_cuts_by_its_alpha_or_else_its_brightness() {
    mtl("Kd 1 0 0\nmap_d mask.png").assert_halves(Color::TRANSPARENT, RED);
    mtl("map_Kd red.png\nmap_d mask.png").assert_halves(Color::TRANSPARENT, RED);
    let leaf = halves(GREEN.with_alpha(0.5), GREEN, ImageFormat::Png);
    for (diffuse, color) in [("Kd 1 0 0", RED), ("map_Kd leaf.png", GREEN)] {
        let drawn = mtl_with(
            &format!("{diffuse}\nmap_d leaf.png"),
            &[("leaf.png", &leaf)],
            FRONT,
        );
        drawn.assert_halves(color.with_alpha(0.5), color);
    }
}

#[test]
fn a_further_map_that_is_past_the_limit_costs_only_itself() {
    let red = png(4, 4, RED.to_rgba8());
    let files: &Files<'_> = &[
        ("red.png", &red),
        ("glow.png", &png(8, 8, GREEN.to_rgba8())),
    ];
    let drawn = mtl_with(
        "map_Kd red.png\nmap_Ke glow.png",
        files,
        &format!("{FRONT} --max-texels 16"),
    );
    assert_near(drawn.at(32, 32), RED);
    assert!(matches!(&drawn.warnings[..], [only] if only.contains("glow.png")));
}

#[cfg(all(feature = "bmp", feature = "tga", feature = "webp"))]
#[test]
fn textures_may_be_tga_bmp_or_webp() {
    for name in ["a.TGA", "a.bmp", "a.webp"] {
        let image = halves(RED, BLUE, ImageFormat::from_path(name).unwrap());
        mtl_with(&format!("map_Kd {name}"), &[(name, &image)], FRONT).assert_halves(RED, BLUE);
    }
    let padded = halves(RED.with_alpha(0.0), BLUE.with_alpha(0.0), ImageFormat::Tga);
    mtl_with("map_Kd a.tga", &[("a.tga", &padded)], FRONT).assert_halves(RED, BLUE);

    let mut glb = square_of(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    glb.json["textures"] = json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]);
    glb.json["images"] = json!([{"bufferView": glb.view(&halves(RED, BLUE, ImageFormat::WebP))}]);
    glb.json["extensionsRequired"] = json!(["EXT_texture_webp"]);
    draw(&[("a.glb", &glb.bytes())], FRONT).assert_halves(RED, BLUE);
}

#[test]
fn a_stale_path_is_tried_beside_the_model() {
    for path in [r"maps\red.png", "../../old/maps/red.png"] {
        mtl(&format!("Kd 1 1 1\nmap_Kd {path}")).assert_all(RED);
    }
    let files: &Files<'_> = &[("maps/red.png", &png(1, 1, RED.to_rgba8()))];
    mtl_with(r"map_Kd D:\work\maps\red.png", files, FRONT).assert_all(RED);
}

#[test]
fn an_extension_for_shading_or_a_ktx2_texture_is_only_a_warning() {
    let base = json!({"baseColorFactor": [1, 0, 0, 1], "baseColorTexture": {"index": 0}});
    let mut glb = square_of(json!({"pbrMetallicRoughness": base}));
    glb.json["textures"] = json!([{"extensions": {"KHR_texture_basisu": {"source": 0}}}]);
    glb.json["extensionsRequired"] = json!(["KHR_lights_punctual", "KHR_texture_basisu"]);
    let drawn = draw(&[("a.glb", &glb.bytes())], FRONT);
    assert_near(drawn.at(32, 32), RED);
    assert_eq!(drawn.warnings.len(), 3);
    for (warning, word) in drawn
        .warnings
        .iter()
        .zip(["lights_punctual", "basisu", "KTX2"])
    {
        assert!(warning.contains(word), "{warning}");
    }
}

/// The corners of a square, each followed by `values`, and then `rows`.
fn square_ply(header: &str, values: &str, rows: &str) -> Vec<u8> {
    let corners = ["-1 -1", "1 -1", "1 1", "-1 1"].map(|it| format!("{it} 0 {values}\n"));
    ply::ascii(
        &(ply::VERTICES.replace('3', "4") + header),
        &(corners.concat() + rows),
    )
    .into()
}

#[test]
fn ply_faces_choose_their_texture_by_number() {
    let header = "comment TextureFile red.png\ncomment TextureFile green.png\nelement face 2
property list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty int texnumber\n";
    let ply = square_ply(
        header,
        "",
        "3 0 1 2 6 0 0 1 0 1 1 0\n3 0 2 3 6 0 0 1 1 0 1 1\n",
    );
    let [red, green] = [RED, GREEN].map(|color| png(1, 1, color.to_rgba8()));
    draw(
        &[("a.ply", &ply), ("red.png", &red), ("green.png", &green)],
        FRONT,
    )
    .assert_halves(GREEN, RED);
}

#[test]
fn ply_splats_and_edges_have_their_colors() {
    let floats =
        ["f_dc_0", "f_dc_1", "f_dc_2", "opacity"].map(|it| format!("property float {it}\n"));
    let splats = square_ply(&floats.concat(), "1.772 -1.772 -9 5", "");
    assert_near(
        draw(&[("a.ply", &splats)], &format!("{FRONT} --point-size 12")).at(3, 3),
        RED,
    );
    let edge = "element edge 1\nproperty int vertex1\nproperty int vertex2
property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let line = square_ply(edge, "", "0 2 255 0 0\n");
    assert_near(
        draw(&[("a.ply", &line)], &format!("{FRONT} --line-width 6")).at(32, 32),
        RED,
    );
}
