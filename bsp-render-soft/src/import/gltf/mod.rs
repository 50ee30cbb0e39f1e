//! glTF 2.0 and GLB.
//!
//! The `gltf` crate rounds node transforms to `f32`, panics while validating some bad indices,
//! refuses an empty scene, and reads neither quantised accessors nor instancing. What would be left
//! to take from it is the schema, which `serde` gives in a page.

mod accessor;
mod animation;
mod container;
mod hierarchy;
mod material;
mod mesh;
mod schema;

use super::problem::{Fault, quoted};
use super::reading::Reading;
use super::{Limit, text};
use crate::model::Model;
use accessor::Document;
use schema::{Preamble, Root};

/// The extensions that a file may require.
const EXTENSIONS: [&str; 6] = [
    "EXT_mesh_gpu_instancing",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

/// The JSON objects and arrays, and the values in all, that a file may have for each node allowed.
const CONTAINERS_PER_NODE: usize = 4;
const VALUES_PER_NODE: usize = 32;

pub(super) fn read(bytes: &[u8], reading: &mut Reading<'_>) -> Result<Model, Fault> {
    let (json, binary) = container::split(bytes)?;
    let root = parse(&text::decode(json), reading)?;
    let document = Document::new(&root, binary, reading)?;
    let mut model = Model::default();
    let placed = hierarchy::read(&document, &mut model, reading)?;
    animation::read(&document, &placed, &mut model, reading)?;
    Ok(model)
}

fn parse(json: &str, reading: &Reading<'_>) -> Result<Root, Fault> {
    // Two bytes of JSON can stand for a struct of hundreds.
    let count = |marks: &[u8]| json.bytes().filter(|byte| marks.contains(byte)).count();
    let nodes = (count(b"{[") / CONTAINERS_PER_NODE).max(count(b",") / VALUES_PER_NODE);
    reading.allow(Limit::Nodes, nodes)?;
    // Another version or an unknown extension may change the schema, so they are looked at first.
    let preamble: Preamble = serde_json::from_str(json).map_err(not_gltf)?;
    match preamble.asset.version.as_str() {
        "" => return Err(Fault::malformed("it is not glTF: asset.version is missing")),
        version if version.split('.').next() == Some("2") => {}
        version => {
            return Err(Fault::unsupported(format_args!(
                "glTF version {}",
                quoted(version)
            )));
        }
    }
    if let Some(name) = preamble
        .extensions_required
        .iter()
        .find(|name| !EXTENSIONS.contains(&name.as_str()))
    {
        return Err(Fault::unsupported(format_args!(
            "the required extension {}",
            quoted(name)
        )));
    }
    serde_json::from_str(json).map_err(not_gltf)
}

fn not_gltf(error: serde_json::Error) -> Fault {
    Fault::malformed(format_args!("it is not valid glTF: {error}"))
}
