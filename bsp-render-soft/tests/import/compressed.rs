//! Draco and meshopt, as their reference encoders write them.
//!
//! Each sample is the saddle z = (x² − y²) / 8 over a grid of 4 by 4 vertices, with its normals and
//! the colour (x / 3, y / 3, 0). They were compressed by `gltf-pipeline -d`, `gltfpack -cc -ce ext`
//! and `gltfpack -cz -ce khr -vpf`.

use bsp_geom::glam::{DAffine3, DVec3, Vec3, dvec3};
use bsp_render_soft::Color;
use bsp_render_soft::import::{Cause, Limit};
use serde_json::json;

use crate::gltf::Glb;
use crate::*;

const DRACO: &[u8] = include_bytes!("samples/draco.glb");
const SAMPLES: [&[u8]; 3] = [
    DRACO,
    include_bytes!("samples/meshopt-ext.glb"),
    include_bytes!("samples/meshopt-khr.glb"),
];

fn limit_passed(bytes: &[u8], limits: &Limits) -> Limit {
    match read_within(&[("a.glb", bytes)], limits).unwrap_err().cause {
        Cause::OverLimit { limit, .. } => limit,
        other => panic!("{other}"),
    }
}

#[test]
fn positions_normals_colors_and_winding_survive() {
    for sample in SAMPLES {
        let model = model("a.glb", sample);
        let geometry = &model.geometries[0];
        let world =
            (model.nodes.iter()).fold(DAffine3::IDENTITY, |above, it| above * it.pose.affine());
        let place = |vertex: usize| world.transform_point3(geometry.positions[vertex]);
        for vertex in 0..geometry.positions.len() {
            let DVec3 { x, y, .. } = place(vertex).round();
            assert!(place(vertex).distance(dvec3(x, y, (x * x - y * y) / 8.0)) < 3e-3);
            let normal = dvec3(-x, y, 4.0).normalize().as_vec3();
            assert!(Vec3::from(geometry.normals[vertex]).distance(normal) < 0.03);
            // One filter may move a linear colour by two steps of 255.
            let color =
                |off: f64| Color::from_linear([x, y, 0.0, 3.0].map(|it| (it / 3.0 + off) as f32));
            let (least, found, most) = (color(-0.01), geometry.colors[vertex], color(0.01));
            assert!((least.r..most.r).contains(&found.r) && (least.g..most.g).contains(&found.g));
        }
        let areas = geometry.primitives().map(|triangle| {
            let [a, b, c] = [0, 1, 2].map(|i| place(triangle.vertices[i] as usize));
            (b - a).cross(c - a).z.round()
        });
        assert_eq!(areas.collect::<Vec<_>>(), [1.0; 18]);
    }
}

#[test]
fn the_precision_covers_what_compression_did_to_the_positions_and_little_more() {
    for sample in SAMPLES {
        let model = model("a.glb", sample);
        let geometry = &model.geometries[0];
        let world =
            (model.nodes.iter()).fold(DAffine3::IDENTITY, |above, it| above * it.pose.affine());
        let errors = geometry.positions.iter().map(|&position| {
            let place = world.transform_point3(position);
            let DVec3 { x, y, .. } = place.round();
            (place - dvec3(x, y, (x * x - y * y) / 8.0))
                .abs()
                .max_element()
        });
        let (error, scale) = (errors.fold(0.0, f64::max), world.matrix3.x_axis.x);
        let rounding = scale * geometry.precision.rounding(0.0);
        // The encoders' defaults are 11 bits and 14, for a saddle that is 3 across.
        let step = 3.0 / if sample == DRACO { 2047.0 } else { 16383.0 };
        assert!(
            error <= rounding && (step / 4.0..2.0 * step).contains(&rounding),
            "{error} {rounding}"
        );
    }
}

/// A Draco stream of a unit square at height `z`, on a grid of 14 bits.
fn draco_square(z: f32) -> Vec<u8> {
    let indices_and_steps =
        b"DRACO\x02\x02\x01\x01\x00\x00\x00\x04\x02\x00\x02\x00\x00\x01\x1f\xff\x01\x11\
        \x01\xff\x00\x00\x01\x00\x09\x03\x00\x00\x02\x01\x01\x01\x00\x03\x03\x01\
        \x30\x01\x10\x03\x00\x28\x82\x98\x00\x00\x00\x00\x00\xff\x3f\x00\x00";
    let corner_and_size = [0.0, 0.0, z, 1.0].map(f32::to_le_bytes);
    [indices_and_steps, corner_and_size.as_flattened(), &[14]].concat()
}

#[cfg(feature = "cli")]
#[test]
fn bytes_that_look_like_a_vast_grid_do_not_make_draco_meshes_tie() {
    let decoy = [-1e30, 0.0, 0.0, 1e30].map(f32::to_le_bytes);
    let mut glb = Glb::triangle();
    let streams = [1.0, 0.0].map(|z| [&draco_square(z), decoy.as_flattened(), &[1]].concat());
    let primitives = [0, 1].map(|sheet| {
        let draco = json!({"bufferView": glb.view(&streams[sheet]), "attributes": {"POSITION": 0}});
        json!({"attributes": {"POSITION": 0}, "material": sheet, "extensions": {"KHR_draco_mesh_compression": draco}})
    });
    glb.json["meshes"][0]["primitives"] = json!(primitives);
    glb.json["materials"] = json!(
        [[1, 0, 0, 1], [0, 0, 1, 1]]
            .map(|it| json!({"pbrMetallicRoughness": {"baseColorFactor": it}}))
    );
    let drawn = crate::program::draw(&[("a.glb", &glb.bytes())], "--view front --unlit");
    drawn.assert_all(Color::rgb(1.0, 0.0, 0.0));
}

#[test]
fn the_limits_hold_for_what_is_decoded() {
    for sample in SAMPLES {
        let mut limits = Limits::default();
        limits.primitives = 17;
        assert_eq!(limit_passed(sample, &limits), Limit::Primitives);
        limits = Limits::default();
        limits.file_bytes = sample.len() + 100;
        assert_eq!(limit_passed(sample, &limits), Limit::FileBytes);
    }
}

#[test]
fn a_stream_that_claims_a_huge_size_or_is_corrupt_is_refused() {
    let meshopt = |count: u64| {
        let mut glb = Glb::triangle();
        let claim = json!({"buffer": 0, "byteLength": 36, "byteStride": 12, "count": count, "mode": "ATTRIBUTES"});
        glb.json["bufferViews"][0]["extensions"] = json!({"EXT_meshopt_compression": claim});
        glb.bytes()
    };
    assert_eq!(
        limit_passed(&meshopt(1 << 40), &Limits::default()),
        Limit::FileBytes
    );
    assert_refused("a.glb", meshopt(3), &["buffer view 0", "meshopt"]);

    let mut broken = DRACO.to_vec();
    let start = broken.windows(5).position(|it| it == b"DRACO").unwrap();
    broken[start + 20..].fill(0xff);
    assert_refused("a.glb", broken, &["mesh 0", "Draco"]);
}
