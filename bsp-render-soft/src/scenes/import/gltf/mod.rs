//! glTF 2.0 and GLB.
//!
//! The `gltf` crate rounds node transforms to `f32`, panics while validating some bad indices,
//! refuses an empty scene, and reads neither quantised accessors nor instancing. What would be left
//! to take from it is the schema, which `serde` gives in a page.

mod accessor;
mod animation;
mod buffers;
mod container;
#[cfg(feature = "draco")]
mod draco;
mod field;
mod grid;
mod hierarchy;
mod material;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
mod schema;

use super::limits::Limit;
use super::problem::{Fault, quoted};
use super::reading::Reading;
use super::text;
use super::textures::Textures;
use crate::model::Model;
use accessor::Document;
use schema::{Preamble, Root};

/// The extensions that are read, and whether this build has what each needs.
const EXTENSIONS: [(&str, bool); 13] = [
    ("EXT_mesh_gpu_instancing", true),
    ("EXT_meshopt_compression", cfg!(feature = "meshopt")),
    ("EXT_texture_webp", cfg!(feature = "webp")),
    ("KHR_draco_mesh_compression", cfg!(feature = "draco")),
    ("KHR_materials_emissive_strength", true),
    ("KHR_materials_pbrSpecularGlossiness", true),
    ("KHR_materials_transmission", true),
    ("KHR_materials_unlit", true),
    ("KHR_materials_volume", true),
    ("KHR_mesh_quantization", true),
    ("KHR_meshopt_compression", cfg!(feature = "meshopt")),
    ("KHR_node_visibility", true),
    ("KHR_texture_transform", true),
];
/// An extension is named `VENDOR_subject_feature`. These subjects have no bearing on geometry.
const SHADING: [&str; 6] = [
    "environment",
    "lights",
    "materials",
    "packing",
    "techniques",
    "texture",
];

/// The JSON objects and arrays, and the values in all, that a file may have for each node allowed.
const CONTAINERS_PER_NODE: usize = 4;
const VALUES_PER_NODE: usize = 32;

pub(super) fn read(
    bytes: &[u8],
    textures: &mut Textures,
    reading: &mut Reading<'_>,
) -> Result<Model, Fault> {
    let (json, binary) = container::split(bytes)?;
    let root = &mut parse(&text::decode(json), reading)?;
    let buffers = &mut buffers::load(root, binary, reading)?;
    #[cfg(feature = "meshopt")]
    meshopt::expand(root, buffers, reading)?;
    #[cfg(feature = "draco")]
    draco::expand(root, buffers, reading)?;
    let document = Document::new(root, buffers, reading)?;
    let mut model = Model::default();
    let placed = hierarchy::read(&document, &mut model, textures, reading)?;
    grid::drop_coarse_grids(&mut model.geometries);
    animation::read(&document, &placed, &mut model, reading)?;
    Ok(model)
}

fn parse(json: &str, reading: &mut Reading<'_>) -> Result<Root, Fault> {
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
    if let Some(least) = preamble
        .asset
        .min_version
        .filter(|it| !matches!(it.as_str(), "2" | "2.0"))
    {
        let version = format!("glTF version {}", quoted(&least));
        return Err(Fault::unsupported(version).at("asset.minVersion"));
    }
    for name in &preamble.extensions_required {
        if !EXTENSIONS.contains(&(name.as_str(), true)) {
            let fault = Fault::unsupported(format_args!("the required extension {}", quoted(name)));
            match name.split('_').nth(1) {
                Some(subject) if SHADING.contains(&subject) => reading.warn(fault),
                _ => return Err(fault),
            }
        }
    }
    serde_json::from_str(json).map_err(not_gltf)
}

fn not_gltf(error: serde_json::Error) -> Fault {
    Fault::malformed(format_args!("it is not valid glTF: {error}"))
}
