use bsp_geom::glam::DVec3;
use bsp_render_soft::model::{Content, Interpolation};
use bsp_render_soft::{AlphaMode, Projection};
use serde_json::{Value, json};

use crate::*;

/// A GLB under construction. It starts as one triangle, whose positions are accessor 0.
#[derive(Clone)]
pub(crate) struct Glb {
    pub(crate) json: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub(crate) fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "accessors": [], "bufferViews": [],
            "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        });
        let mut glb = Self {
            json,
            binary: Vec::new(),
        };
        glb.floats("VEC3", 3, TRIANGLE.as_flattened());
        glb
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.push("bufferViews", view)
    }

    pub(crate) fn accessor(
        &mut self,
        kind: &str,
        component: u32,
        count: usize,
        bytes: &[u8],
    ) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": count, "type": kind}),
        )
    }

    pub(crate) fn floats(&mut self, kind: &str, count: usize, values: &[f64]) -> usize {
        let bytes: Vec<u8> = values
            .iter()
            .flat_map(|&x| (x as f32).to_le_bytes())
            .collect();
        self.accessor(kind, 5126, count, &bytes)
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        let chunk =
            |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
        let body = [
            chunk(b"JSON", json.to_string().as_bytes()),
            chunk(b"BIN\0", &self.binary),
        ]
        .concat();
        [
            b"glTF\x02\0\0\0",
            &(body.len() as u32 + 12).to_le_bytes()[..],
            &body,
        ]
        .concat()
    }

    fn model(&self) -> Model {
        model("a.glb", self.bytes())
    }
}

#[track_caller]
fn assert_refused_after(change: impl FnOnce(&mut Glb), words: &[&str]) {
    let mut glb = Glb::triangle();
    change(&mut glb);
    assert_refused("a.glb", glb.bytes(), words);
}

#[test]
fn whole_numbers_count_as_rounded_unless_a_step_is_large_beside_the_mesh() {
    let rounding = |size: u16| {
        let mut glb = Glb::triangle();
        let bytes = [0, 0, 0, size, 0, 0, 0, size, 1]
            .map(u16::to_le_bytes)
            .concat();
        glb.primitive()["attributes"]["POSITION"] = glb.accessor("VEC3", 5123, 3, &bytes).into();
        glb.model().geometries[0].precision.rounding(0.0)
    };
    assert_eq!([16383, 256, 128].map(rounding), [0.5, 0.5, 0.0]);
}

#[test]
fn a_small_mesh_is_rounded_like_a_large_one_on_the_same_grid() {
    let mut glb = Glb::triangle();
    let meshes = [100_u16, 16383, 4].map(|size| {
        let bytes = [0, 0, 0, size, 0, 0, 0, size, 1].map(u16::to_le_bytes);
        let positions = glb.accessor("VEC3", 5123, 3, bytes.as_flattened());
        json!({"primitives": [{"attributes": {"POSITION": positions}}]})
    });
    glb.json["meshes"] = json!(meshes);
    glb.json["nodes"] = json!([{"mesh": 0}, {"mesh": 1}, {"mesh": 2}]);
    glb.json["scenes"] = json!([{"nodes": [0, 1, 2]}]);
    let geometries = glb.model().geometries;
    let found = Vec::from_iter(geometries.iter().map(|it| it.precision.rounding(0.0)));
    assert_eq!(found, [0.5, 0.5, 0.0]);
}

#[test]
fn all_seven_modes_join_their_vertices_as_specified() {
    let expected = [
        "0 1 2 3 4 5",
        "01 23 45",
        "01 12 23 34 45 50",
        "01 12 23 34 45",
        "012 345",
        "012 132 234 354",
        "120 230 340 450",
    ];
    for (mode, expected) in expected.into_iter().enumerate() {
        let mut glb = Glb::triangle();
        let positions = glb.floats("VEC3", 6, &[0.0; 18]);
        *glb.primitive() = json!({"attributes": {"POSITION": positions}, "mode": mode});
        let model = glb.model();
        let digits = model.geometries[0]
            .primitives()
            .map(|it| it.vertices.iter().map(u32::to_string).collect());
        assert_eq!(digits.collect::<Vec<String>>().join(" "), expected);
    }
}

#[test]
fn quantised_strided_and_sparse_accessors_combine() {
    let mut glb = Glb::triangle();
    let positions = glb.accessor("VEC3", 5120, 3, &[127, 0, 128, 9, 0, 127, 0, 9, 0, 0, 0, 9]);
    let (indices, values) = (glb.view(&[2]), glb.view(&[0, 0, 127]));
    glb.json["bufferViews"][positions]["byteStride"] = json!(4);
    glb.json["accessors"][positions]["normalized"] = json!(true);
    glb.json["accessors"][positions]["sparse"] = json!({
        "count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values},
    });
    glb.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    glb.primitive()["attributes"]["POSITION"] = json!(positions);
    assert_eq!(
        corners(&glb.model()),
        [[[1.0, 0.0, -1.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]]
    );
}

#[test]
fn a_primitive_takes_only_the_vertices_that_it_uses() {
    let mut glb = Glb::triangle();
    let indices = glb.accessor("SCALAR", 5121, 2, &[2, 1]);
    (glb.primitive()["indices"], glb.primitive()["mode"]) = (json!(indices), json!(1));
    let model = glb.model();
    assert_eq!(corners(&model), [[TRIANGLE[2], TRIANGLE[1]]]);
    assert_eq!(model.geometries[0].positions.len(), 2);
}

#[test]
fn only_the_default_scene_shows_and_its_transforms_keep_every_digit() {
    let mut glb = Glb::triangle();
    glb.json["nodes"] =
        json!([{"mesh": 0}, {"mesh": 0}, {"children": [1], "translation": [5_000_000.125, 0, 0]}]);
    (glb.json["scenes"], glb.json["scene"]) = (json!([{"nodes": [0]}, {"nodes": [2]}]), json!(1));
    let model = glb.model();
    let shown: Vec<_> = model
        .nodes
        .iter()
        .filter(|node| node.content != Content::Empty)
        .collect();
    assert_eq!(shown.len(), 1);
    assert_eq!(
        model.nodes[shown[0].parent.unwrap().0 as usize]
            .pose
            .translation
            .x,
        5_000_000.125
    );
}

#[test]
fn an_integer_may_have_a_decimal_point_and_a_later_version_may_be_compatible() {
    let mut glb = Glb::triangle();
    glb.json["asset"] = json!({"version": "2.1", "minVersion": "2.0"});
    glb.json["accessors"][0]["count"] = json!(3.0);
    glb.json["scenes"][0]["nodes"] = json!([0.0]);
    *glb.primitive() = json!({"attributes": {"POSITION": 0.0}, "mode": 4.0});
    assert_eq!(corners(&glb.model()), [TRIANGLE]);
}

#[test]
fn a_node_has_its_own_name_or_its_meshs() {
    let mut glb = Glb::triangle();
    glb.json["meshes"][0]["name"] = json!("wheel");
    assert_eq!(glb.model().nodes[0].name, "wheel");
    glb.json["nodes"][0]["name"] = json!("left");
    assert_eq!(glb.model().nodes[0].name, "left");
}

#[test]
fn an_empty_scene_is_a_model() {
    assert_eq!(
        model("a.gltf", r#"{"asset": {"version": "2.0"}, "scenes": [{}]}"#).primitive_count(),
        0
    );
}

#[test]
fn instances_share_one_geometry() {
    let mut glb = Glb::triangle();
    glb.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let model = glb.model();
    let places: Vec<_> = model.nodes[1..]
        .iter()
        .map(|node| node.pose.translation)
        .collect();
    assert_eq!(places, TRIANGLE.map(DVec3::from));
    assert_eq!((model.geometries.len(), model.primitive_count()), (1, 3));
}

#[test]
fn a_material_has_its_alpha_mode_sides_transmission_and_transformed_texture() {
    let mut glb = Glb::triangle();
    let (image, uvs) = (
        glb.view(&png(3, 2, [9; 4])),
        glb.floats("VEC2", 3, &[1.0; 6]),
    );
    (glb.json["images"], glb.json["textures"]) =
        (json!([{"bufferView": image}]), json!([{"source": 0}]));
    let transform = json!({"KHR_texture_transform": {"scale": [2, 3], "offset": [1, 0]}});
    glb.json["materials"] = json!([{
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.214, 0, 1, 0.5], "metallicFactor": 0,
            "baseColorTexture": {"index": 0, "texCoord": 1, "extensions": transform},
        },
        "alphaMode": "MASK", "extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.5}},
    }]);
    (
        glb.primitive()["material"],
        glb.primitive()["attributes"]["TEXCOORD_1"],
    ) = (json!(0), json!(uvs));
    let model = glb.model();
    let material = &model.materials[0];
    assert_eq!(material.color.to_rgba8(), [127, 0, 255, 128]);
    assert_eq!(
        (material.alpha_mode, material.opacity),
        (AlphaMode::Mask { cutoff: 0.5 }, 0.5)
    );
    assert!(!material.double_sided);
    assert_eq!(material.texture.as_ref().unwrap().size(), [3, 2]);
    assert_eq!(model.geometries[0].uvs, [[3.0, 3.0]; 3]);
}

#[test]
fn cameras_and_animations_follow_their_nodes() {
    let mut glb = Glb::triangle();
    let times = glb.floats("SCALAR", 3, &[0.0, 1.0, 2.5]);
    glb.json["nodes"][0]["camera"] = json!(0);
    glb.json["cameras"] = json!([{"orthographic": {"ymag": 2, "znear": 0}}]);
    glb.json["animations"] = json!([{
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}],
        "samplers": [{"input": times, "output": 0, "interpolation": "STEP"}],
    }]);
    let model = glb.model();
    assert_eq!(
        model.cameras[0].camera.projection(),
        Projection::Orthographic { height: 4.0 }
    );
    let channel = &model.animations[0].channels[0];
    assert_eq!(
        (channel.interpolation, &channel.values[..]),
        (Interpolation::Step, TRIANGLE.as_flattened())
    );
    assert_eq!(model.animations[0].duration(), 2.5);
}

#[test]
fn errors_name_the_element_and_the_cause() {
    let unknown = "VENDOR_mesh_compression";
    assert_refused_after(
        |glb| glb.json["extensionsRequired"] = json!([unknown]),
        &[unknown],
    );
    assert_refused_after(
        |glb| glb.json["asset"]["version"] = json!("1.0"),
        &["version"],
    );
    assert_refused_after(
        |glb| glb.json["asset"]["minVersion"] = json!("2.1"),
        &["minVersion", "2.1"],
    );
    assert_refused_after(
        |glb| glb.json["accessors"][0]["count"] = json!(2.5),
        &["2.5", "not a count"],
    );
    assert_refused_after(
        |glb| glb.primitive()["attributes"]["POSITION"] = json!(7),
        &["mesh 0", "accessor 7"],
    );
    assert_refused_after(
        |glb| glb.primitive()["material"] = json!(2),
        &["material 2"],
    );
    assert_refused_after(
        |glb| glb.json["accessors"][0]["count"] = json!(u64::MAX),
        &["accessor 0", "past the end"],
    );
    assert_refused_after(
        |glb| glb.json["bufferViews"][0]["byteOffset"] = json!(u64::MAX),
        &["buffer view 0"],
    );
    assert_refused_after(
        |glb| glb.json["nodes"][0]["children"] = json!([0]),
        &["node 0", "cycle"],
    );
    assert_refused_after(
        |glb| glb.json["nodes"] = json!([{}, {"children": [1]}]),
        &["node 1", "cycle"],
    );
    let bad_index = |glb: &mut Glb| {
        glb.primitive()["indices"] = json!(glb.accessor("SCALAR", 5121, 3, &[0, 1, 3]))
    };
    assert_refused_after(bad_index, &["primitive 0", "index 3"]);
    let bad_color = |glb: &mut Glb| {
        glb.primitive()["attributes"]["COLOR_0"] = json!(glb.floats("SCALAR", 3, &[0.0; 3]))
    };
    assert_refused_after(bad_color, &["COLOR_0", "SCALAR"]);
}

#[test]
fn a_file_cut_short_anywhere_is_refused() {
    let whole = Glb::triangle().bytes();
    (0..whole.len()).for_each(|length| assert_refused("a.glb", &whole[..length], &[]));
}

#[test]
fn small_files_that_ask_for_much_are_refused_by_their_counts() {
    let zeros = |count: u64| json!({"componentType": 5126, "type": "VEC3", "count": count});
    assert_refused_after(
        |glb| glb.json["accessors"][0] = zeros(3 << 40),
        &["limit", "primitives"],
    );
    let instanced = |vertices, instances| {
        move |glb: &mut Glb| {
            glb.json["accessors"] = json!([zeros(vertices), zeros(instances)]);
            glb.json["nodes"][0]["extensions"] =
                json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 1}}});
        }
    };
    assert_refused_after(instanced(3, 1 << 40), &["limit", "instances"]);
    assert_refused_after(instanced(300_000, 100_000), &["limit", "primitives"]);
    let morphing = |glb: &mut Glb| {
        glb.json["accessors"][0] = zeros(30_000);
        glb.primitive()["targets"] = json!(vec![json!({"POSITION": 0}); 10_000]);
    };
    assert_refused_after(morphing, &["limit", "morph"]);
    let chain = (1..=1000)
        .map(|next| json!({"children": [next]}))
        .chain([json!({})]);
    assert_refused_after(
        |glb| glb.json["nodes"] = chain.collect(),
        &["limit", "depth"],
    );
}
