//! The parts of glTF's JSON that bear on a picture. Indices are unchecked until [`item`] follows them.

// A build without a decoder does not read what describes its data.
#![cfg_attr(not(all(feature = "draco", feature = "meshopt")), allow(dead_code))]

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::field::{Field, plain_fields};
use super::grid::Grid;
use crate::import::problem::Fault;

/// Declares structs whose fields take their camel-case names and, if absent, their defaults.
macro_rules! schema {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name {$(
            $(#[$attribute])*
            #[serde(deserialize_with = "Field::read")]
            pub(super) $field: $kind,
        )*}

        plain_fields!($name);
    )*};
}

/// Accessors by the name of their attribute.
pub(super) type Attributes = BTreeMap<String, usize>;

schema! {
    Preamble {
        asset: Asset,
        extensions_required: Vec<String>,
    }
    Asset {
        version: String,
        min_version: Option<String>,
    }
    Root {
        accessors: Vec<Accessor>,
        animations: Vec<Animation>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
        cameras: Vec<Camera>,
        images: Vec<Image>,
        // Each is parsed apart, so that a defect in one that is not used costs nothing.
        materials: Vec<Box<RawValue>>,
        meshes: Vec<Mesh>,
        nodes: Vec<Node>,
        samplers: Vec<Sampler>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        skins: Vec<Skin>,
        textures: Vec<Texture>,
    }
    Buffer {
        uri: Option<String>,
        byte_length: usize,
        extensions: BufferExtensions,
    }
    BufferView {
        buffer: Option<usize>,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: Option<usize>,
        extensions: BufferExtensions,
        // Not in the file: a decoder sets it.
        #[serde(skip)]
        grid: Grid,
    }
    BufferExtensions {
        #[serde(rename = "EXT_meshopt_compression")]
        meshopt_ext: Option<Box<Meshopt>>,
        #[serde(rename = "KHR_meshopt_compression")]
        meshopt_khr: Option<Box<Meshopt>>,
    }
    Meshopt {
        buffer: Option<usize>,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
        fallback: bool,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: Option<usize>,
        r#type: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse {
        count: usize,
        indices: SparseList,
        values: SparseList,
    }
    SparseList {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
    }
    Scene {
        nodes: Vec<usize>,
    }
    Node {
        children: Vec<usize>,
        camera: Option<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        name: String,
        matrix: Option<Box<[f64; 16]>>,
        translation: [f64; 3],
        rotation: [f64; 4],
        scale: Option<[f64; 3]>,
        weights: Vec<f64>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }
    Visibility {
        visible: Option<bool>,
    }
    Instancing {
        attributes: Attributes,
    }
    Mesh {
        name: String,
        primitives: Vec<Primitive>,
        weights: Vec<f64>,
    }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")]
        draco: Option<Box<Draco>>,
    }
    Draco {
        buffer_view: Option<usize>,
        attributes: Attributes,
    }
    Skin {
        inverse_bind_matrices: Option<usize>,
        joints: Vec<usize>,
    }
    Camera {
        name: String,
        perspective: Option<Lens>,
        orthographic: Option<Lens>,
    }
    Lens {
        yfov: f64,
        ymag: f64,
        znear: f64,
    }
    Animation {
        name: String,
        channels: Vec<Channel>,
        samplers: Vec<Keyframes>,
    }
    Channel {
        sampler: Option<usize>,
        target: Target,
    }
    Target {
        node: Option<usize>,
        path: String,
    }
    Keyframes {
        input: Option<usize>,
        output: Option<usize>,
        interpolation: Option<String>,
    }
    Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        emissive_factor: Vec<f32>,
        emissive_texture: Option<TextureInfo>,
        alpha_mode: Option<String>,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<TextureInfo>,
        metallic_factor: Option<f32>,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    SpecularGlossiness {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<TextureInfo>,
        specular_factor: Option<[f32; 3]>,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        specular_glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Transmission,
        #[serde(rename = "KHR_materials_volume")]
        volume: Volume,
        #[serde(rename = "KHR_materials_emissive_strength")]
        strength: EmissiveStrength,
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<serde::de::IgnoredAny>,
    }
    Transmission {
        transmission_factor: f32,
        transmission_texture: Option<TextureInfo>,
    }
    Volume {
        thickness_factor: f32,
        thickness_texture: Option<TextureInfo>,
        attenuation_distance: Option<f32>,
        attenuation_color: Option<[f32; 3]>,
    }
    EmissiveStrength {
        emissive_strength: Option<f32>,
    }
    TextureInfo {
        index: Option<usize>,
        tex_coord: u32,
        extensions: TextureInfoExtensions,
    }
    TextureInfoExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    TextureTransform {
        offset: [f32; 2],
        rotation: f32,
        scale: Option<[f32; 2]>,
        tex_coord: Option<u32>,
    }
    Texture {
        sampler: Option<usize>,
        source: Option<usize>,
        extensions: TextureExtensions,
    }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")]
        webp: TextureSource,
    }
    TextureSource {
        source: Option<usize>,
    }
    Image {
        uri: Option<String>,
        buffer_view: Option<usize>,
    }
    Sampler {
        mag_filter: u32,
        min_filter: u32,
        wrap_s: u32,
        wrap_t: u32,
    }
}

impl BufferExtensions {
    pub(super) fn meshopt(&self) -> Option<&Meshopt> {
        self.meshopt_khr.as_deref().or(self.meshopt_ext.as_deref())
    }
}

/// Follows an index that must be there into the list of `name`s.
pub(super) fn item<'a, T>(
    list: &'a [T],
    name: &str,
    index: impl Into<Option<usize>>,
) -> Result<&'a T, Fault> {
    let index = index
        .into()
        .ok_or_else(|| Fault::malformed(format_args!("it names no {name}")))?;
    list.get(index)
        .ok_or_else(|| Fault::malformed(format_args!("{name} {index} does not exist")))
}
