//! What lies on a surface is drawn on it, however the file was tilted and rounded.

use std::f64::consts::TAU;
use std::fmt::Write;

use bsp_dynamic::{Scene, Tree};
use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::{MaterialId, MeshBuilder};
use bsp_render_soft::{Camera, Color, Drawing, Material, Projection, RasterOptions, paint};
use resvg::{tiny_skia, usvg};
use serde_json::json;

use crate::*;

const SIDE: u32 = 320;
const TILTS: u32 = 20;
/// The surface is black, and each thing on it has a channel of its own.
const NAMES: [&str; 4] = ["surface", "poster", "line", "markers"];
const COLORS: [[f32; 3]; 4] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// The corners of the surface's faces, and of the posters, segments and markers on it.
type Parts = [Vec<Vec<DVec3>>; 4];

fn square(center: DVec3, half: f64) -> Vec<DVec3> {
    [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, y)| center + dvec3(x, y, 0.0) * half)
        .into()
}

fn triangles(cells: i32, height: impl Fn(f64, f64) -> f64) -> Vec<Vec<DVec3>> {
    let half = 1.0 / f64::from(cells);
    let centers =
        (0..cells * cells).map(|i| dvec3((i % cells).into(), (i / cells).into(), 0.0) * 2.0 * half);
    let lift = |corner: DVec3| corner.with_z(height(corner.x, corner.y));
    let squares = centers.map(|center| square(center + dvec3(half - 1.0, half - 1.0, 0.0), half));
    (squares.flat_map(|at| [[0, 1, 2], [0, 2, 3]].map(|face| face.map(|i| lift(at[i])).into())))
        .collect()
}

/// A wall of so many cells a side, with a poster, 24 labels, a circle and 36 markers.
fn wall(cells: i32) -> Parts {
    let spot = |i: i32| dvec3((i % 6).into(), (i / 6).into(), 0.0) * 0.137;
    let labels = (0..24).map(|i| square(spot(i) + dvec3(0.1, -0.8, 0.0), 0.04));
    let around = |i: i32| {
        DQuat::from_rotation_z(TAU * f64::from(i) / 60.0) * DVec3::X * 0.35 + dvec3(-0.5, 0.5, 0.0)
    };
    [
        if cells > 1 {
            triangles(cells, |_, _| 0.0)
        } else {
            vec![square(DVec3::ZERO, 1.0)]
        },
        labels
            .chain([square(dvec3(-0.47, -0.46, 0.0), 0.41)])
            .collect(),
        (0..60).map(|i| vec![around(i), around(i + 1)]).collect(),
        (0..36)
            .map(|i| vec![spot(i) + dvec3(0.11, 0.13, 0.0)])
            .collect(),
    ]
}

/// Gentle hills, with level lines and markers that were worked out on their triangles.
fn terrain() -> Parts {
    let faces = triangles(16, |x, y| 0.08 * (2.0 * x).sin() * (3.0 * y).cos());
    let contour = |face: &Vec<DVec3>, level: f64| {
        let edges = (0..3).map(|i| (face[i], face[(i + 1) % 3]));
        let crossing = edges.filter(|(a, b)| (a.z < level) != (b.z < level));
        Vec::from_iter(crossing.map(|(a, b)| a.lerp(b, (level - a.z) / (b.z - a.z))))
    };
    let contours = faces
        .iter()
        .flat_map(|face| [-0.05, -0.013, 0.02, 0.06].map(|level| contour(face, level)));
    let middles = faces
        .iter()
        .step_by(13)
        .map(|face| vec![face.iter().sum::<DVec3>() / 3.0]);
    [
        faces.clone(),
        Vec::new(),
        contours.filter(|ends| ends.len() == 2).collect(),
        middles.collect(),
    ]
}

fn tilt(number: u32) -> DAffine3 {
    let n = f64::from(number);
    DAffine3::from_quat(DQuat::from_scaled_axis(
        dvec3((n * 2.4).sin(), (n * 3.7).cos(), (n * 1.3 + 1.0).sin()) * 2.0,
    ))
}

/// From the front for an even tilt, and from behind for an odd one.
fn eye(number: u32) -> DVec3 {
    tilt(number).transform_point3(dvec3(
        0.5,
        0.3,
        if number.is_multiple_of(2) { 4.0 } else { -4.0 },
    ))
}

/// Asserts that at most 0.5% of one thing is missing from a picture, beside one without the surface.
/// Returns how much there is of it.
#[track_caller]
fn assert_channel_whole(shown: &[u8], alone: &[u8], channel: usize, case: &str) -> u32 {
    let (mut missing, mut all) = (0, 0);
    for (&alone, &shown) in alone.iter().zip(shown).skip(channel).step_by(4) {
        missing += u32::from(alone).saturating_sub(u32::from(shown) + 32);
        all += u32::from(alone);
    }
    let name = NAMES[channel + 1];
    assert!(
        200 * missing <= all,
        "{case}: {missing} of {all} of the {name}"
    );
    all
}

#[track_caller]
fn assert_whole(shown: &[u8], alone: &[u8], case: &str) {
    for channel in 0..3 {
        assert!(assert_channel_whole(shown, alone, channel, case) > 0 || channel == 0);
    }
}

fn obj(parts: &Parts, first: usize, number: u32, print: impl Fn(f64) -> String) -> String {
    let mut text = String::from("mtllib parts.mtl\n");
    for (name, rings) in NAMES.iter().zip(parts).skip(first) {
        writeln!(text, "usemtl {name}").unwrap();
        for ring in rings {
            for corner in ring
                .iter()
                .map(|&corner| tilt(number).transform_point3(corner))
            {
                writeln!(text, "v {}", corner.to_array().map(&print).join(" ")).unwrap();
            }
            let indices = Vec::from_iter((1..=ring.len()).rev().map(|back| format!("-{back}")));
            writeln!(
                text,
                "{} {}",
                ["p", "l", "f"][ring.len().min(3) - 1],
                indices.join(" ")
            )
            .unwrap();
        }
    }
    text
}

fn rasterized(svg: &str) -> Vec<u8> {
    let tree = usvg::Tree::from_str(svg, &Default::default(), &Default::default()).unwrap();
    let mut pixels = tiny_skia::Pixmap::new(SIDE, SIDE).unwrap();
    resvg::render(
        &tree,
        tiny_skia::Transform::identity(),
        &mut pixels.as_mut(),
    );
    pixels.take()
}

fn assert_files_stay_whole(print: fn(f64) -> String) {
    let site = Site::new();
    let material =
        |(name, [r, g, b]): (&&str, [f32; 3])| format!("newmtl {name}\nKd {r} {g} {b}\n");
    site.write(
        "parts.mtl",
        String::from_iter(NAMES.iter().zip(COLORS).map(material)),
    );
    for number in 0..TILTS {
        let parts = [wall(10), wall(1), wall(20), terrain()][number as usize / 2 % 4].clone();
        let DVec3 { x, y, z } = eye(number);
        let options = format!(
            "--eye={x},{y},{z} --target 0,0,0 --size {SIDE}x{SIDE} --unlit --background black --check"
        );
        let [shown, alone] = [0, 1].map(|first| {
            site.write("parts.obj", obj(&parts, first, number, print));
            site.succeed(&format!("parts.obj {options} -o out.png"));
            site.succeed(&format!(
                "parts.obj {} -o out.svg",
                options.replace("--check", "")
            ));
            [
                site.picture("out.png").into_raw(),
                rasterized(&site.text("out.svg")),
            ]
        });
        assert_whole(&shown[0], &alone[0], &format!("PNG at tilt {number}"));
        assert_whole(&shown[1], &alone[1], &format!("SVG at tilt {number}"));
    }
}

#[test]
fn posters_lines_and_markers_stay_whole_with_six_decimals() {
    assert_files_stay_whole(|x| format!("{x:.6}"));
}

#[test]
fn posters_stay_whole_with_two_to_nine_decimals() {
    let site = Site::new();
    site.write(
        "parts.mtl",
        "newmtl surface\nKd 0 0 0\nnewmtl poster\nKd 1 0 0\n",
    );
    for (places, number) in (2..=9).flat_map(|places| (0..TILTS).map(move |it| (places, it))) {
        let [surface, posters, ..] = wall([10, 1, 20, 5][number as usize / 2 % 4]);
        let parts = [surface, posters, Vec::new(), Vec::new()];
        let DVec3 { x, y, z } = eye(number);
        let [shown, alone] = [0, 1].map(|first| {
            let text = obj(&parts, first, number, |it| format!("{it:.places$}"));
            site.write("parts.obj", text);
            site.succeed(&format!(
                "parts.obj --eye={x},{y},{z} --target 0,0,0 --size 160x160 --unlit --background black -o out.png"
            ));
            site.picture("out.png").into_raw()
        });
        let case = format!("{places} decimals at tilt {number}");
        assert!(assert_channel_whole(&shown, &alone, 0, &case) > 0);
    }
}

#[test]
fn posters_lines_and_markers_stay_whole_with_six_digits() {
    assert_files_stay_whole(|x| format!("{x:.5e}"));
}

#[test]
fn posters_lines_and_markers_stay_whole_in_single_precision() {
    assert_files_stay_whole(|x| f64::from(x as f32).to_string());
}

/// As gltfpack writes them: whole numbers of `bits` bits, which a node scales. Each part is a mesh.
fn quantized_gltf(parts: &Parts, first: usize, number: u32, bits: u32) -> (String, Vec<u8>) {
    let step = 3.0 / f64::from((1 << bits) - 1);
    let (mut buffer, mut lists) = (Vec::new(), [const { Vec::new() }; 4]);
    for (rings, [r, g, b]) in parts
        .iter()
        .zip(COLORS)
        .skip(first)
        .filter(|it| !it.0.is_empty())
    {
        let (offset, index) = (buffer.len(), lists[0].len());
        for ring in rings {
            let corners = match ring.len() {
                4 => &[0, 1, 2, 0, 2, 3][..],
                count => &[0, 1, 2][..count],
            };
            for &corner in corners {
                let steps = (tilt(number).transform_point3(ring[corner]) + 1.5) / step;
                buffer.extend(
                    steps
                        .round()
                        .to_array()
                        .map(|it| (it as u16).to_le_bytes())
                        .concat(),
                );
            }
        }
        let (count, mode) = (
            (buffer.len() - offset) / 6,
            [0, 1, 4, 4][rings[0].len() - 1],
        );
        let items = [
            json!({"mesh": index, "scale": [step, step, step], "translation": [-1.5, -1.5, -1.5]}),
            json!({"primitives": [{"attributes": {"POSITION": index}, "mode": mode, "material": index}]}),
            json!({"bufferView": 0, "byteOffset": offset, "componentType": 5123, "type": "VEC3", "count": count}),
            json!({"doubleSided": true, "pbrMetallicRoughness": {"baseColorFactor": [r, g, b, 1]}}),
        ];
        lists
            .iter_mut()
            .zip(items)
            .for_each(|(list, item)| list.push(item));
    }
    let [nodes, meshes, accessors, materials] = lists;
    let file = json!({
        "asset": {"version": "2.0"}, "nodes": nodes, "meshes": meshes, "accessors": accessors, "materials": materials,
        "bufferViews": [{"buffer": 0, "byteLength": buffer.len()}],
        "buffers": [{"uri": "parts.bin", "byteLength": buffer.len()}],
    });
    (file.to_string(), buffer)
}

#[test]
fn posters_lines_and_markers_stay_whole_when_quantized() {
    let site = Site::new();
    for number in 0..TILTS {
        let parts = [wall(10), wall(1), wall(20), terrain()][number as usize / 2 % 4].clone();
        let (DVec3 { x, y, z }, bits) = (eye(number), [14, 16, 11][number as usize % 3]);
        let [shown, alone] = [0, 1].map(|first| {
            let (json, buffer) = quantized_gltf(&parts, first, number, bits);
            site.write("parts.gltf", json);
            site.write("parts.bin", buffer);
            site.succeed(&format!(
                "parts.gltf --eye={x},{y},{z} --target 0,0,0 --size {SIDE}x{SIDE} --unlit --background black --check -o out.png"
            ));
            site.picture("out.png").into_raw()
        });
        assert_whole(&shown, &alone, &format!("{bits} bits at tilt {number}"));
    }
}

/// Each part is an object in `f32`, as glTF has them.
fn moving_picture(parts: &Parts, first: usize, number: u32, has_parent: bool) -> Vec<u8> {
    let (mut scene, rest) = (Scene::default(), tilt(number + TILTS));
    let motion = (tilt(number) * rest.inverse()).as_affine3a();
    let parent = scene.add(Tree::default(), motion).unwrap();
    for (material, rings) in (0..).zip(parts).skip(first) {
        let positions = rings
            .iter()
            .flatten()
            .map(|&corner| rest.transform_point3(corner).as_vec3());
        let (mut mesh, mut indices) = (MeshBuilder::new(&Vec::from_iter(positions)), 0..);
        mesh.set_material(MaterialId(material));
        for ring in rings {
            match Vec::from_iter(indices.by_ref().take(ring.len()))[..] {
                [point] => mesh.point(point),
                [start, end] => mesh.segment([start, end]),
                ref corners => mesh.polygon(corners),
            }
            .unwrap();
        }
        let object = scene
            .add(Tree::new(mesh.build()).unwrap(), DAffine3::IDENTITY)
            .unwrap();
        if has_parent {
            scene.set_parent(object, Some(parent)).unwrap();
        } else {
            scene.set_transform(object, motion).unwrap();
        }
    }
    let lens = Projection::Perspective { fov_degrees: 40.0 };
    let camera = Camera::new(eye(number), DVec3::ZERO, DVec3::Y, lens).unwrap();
    let mut drawing = Drawing::new(
        COLORS
            .map(|[r, g, b]| Material::unlit(Color::rgba(r, g, b, 1.0)))
            .into(),
    );
    drawing.push_frame(&scene.frame(camera.view()).unwrap());
    let mut options = RasterOptions::new(SIDE, SIDE);
    options.background = Color::BLACK;
    paint(&drawing, &camera, &options)
        .unwrap()
        .pixels()
        .concat()
}

#[test]
fn posters_lines_and_markers_stay_whole_as_they_move() {
    for (number, has_parent) in (0..TILTS).flat_map(|number| [(number, true), (number, false)]) {
        let parts = [wall(10), wall(20), terrain()][number as usize / 2 % 3].clone();
        let [shown, alone] = [0, 1].map(|first| moving_picture(&parts, first, number, has_parent));
        assert_whole(
            &shown,
            &alone,
            &format!("tilt {number}, with a parent: {has_parent}"),
        );
    }
}
