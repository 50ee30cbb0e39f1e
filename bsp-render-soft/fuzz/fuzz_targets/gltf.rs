//! glTF with its buffer, and GLB.

#![no_main]

use bsp_render_soft_fuzz::{file, read_and_play};

const SAMPLE: &[u8] = br#"{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0,3]}],
"nodes":[{"children":[1,2],"mesh":0,"rotation":[0,0,0,1],"scale":[1,-1,2]},
{"mesh":0,"skin":0,"weights":[0.5]},{"camera":0,"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,1,2,3,1]},
{"mesh":0,"translation":[0,0,0.5],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":0,"COLOR_0":2,"TEXCOORD_0":5,
"JOINTS_0":6,"WEIGHTS_0":2},"indices":1,"mode":5,"material":0,"targets":[{"POSITION":0,"NORMAL":0}]},
{"attributes":{"POSITION":0},"mode":2}]}],
"skins":[{"joints":[0,2],"inverseBindMatrices":4}],"cameras":[{"perspective":{"yfov":1,"znear":0.1}}],
"animations":[{"channels":[{"sampler":0,"target":{"node":0,"path":"rotation"}},
{"sampler":1,"target":{"node":3,"path":"weights"}},{"sampler":2,"target":{"node":2,"path":"scale"}}],
"samplers":[{"input":1,"output":2},{"input":1,"output":1,"interpolation":"STEP"},
{"input":3,"output":7,"interpolation":"CUBICSPLINE"}]}],
"materials":[{"alphaMode":"MASK","pbrMetallicRoughness":{"baseColorTexture":{"index":0},"metallicFactor":0.5,
"metallicRoughnessTexture":{"index":0}},"emissiveFactor":[1,0,2],"emissiveTexture":{"index":0,"texCoord":1},
"extensions":{"KHR_materials_transmission":{"transmissionFactor":1,"transmissionTexture":{"index":0}},
"KHR_materials_volume":{"thicknessFactor":1,"attenuationDistance":2,"attenuationColor":[0,1,1]}}}],
"textures":[{"source":0,"sampler":0}],"samplers":[{"wrapS":33071}],"images":[{"uri":"a.png"},{"bufferView":1}],
"accessors":[{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"},
{"bufferView":1,"componentType":5121,"count":4,"type":"SCALAR"},
{"bufferView":0,"componentType":5126,"count":4,"type":"VEC4","sparse":{"count":1,
"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0,"byteOffset":4}}},
{"bufferView":1,"componentType":5121,"count":1,"type":"SCALAR"},
{"bufferView":0,"componentType":5126,"count":2,"type":"MAT4"},
{"bufferView":2,"componentType":5122,"normalized":true,"count":4,"type":"VEC2"},
{"componentType":5121,"count":4,"type":"VEC4"},{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],
"bufferViews":[{"buffer":0,"byteOffset":4,"byteLength":128},{"buffer":0,"byteLength":4},
{"buffer":0,"byteLength":128,"byteStride":8}],"buffers":[{"byteLength":132,"uri":"a.bin"}]}"#;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let floats = (0..32_u8).flat_map(|index| f32::from(index % 5).to_le_bytes());
    let buffer: Vec<u8> = [0, 1, 2, 3].into_iter().chain(floats).collect();
    // The last few bytes of the input edit the buffer.
    let (edits, buffer_edits) = input.split_at(input.len() - input.len() / 16 * 4);
    let buffer = file(&[&[0], buffer_edits].concat(), &[&buffer]);
    let lengths = [SAMPLE.len() + 20, SAMPLE.len()].map(|length| (length as u32).to_le_bytes());
    let glb = [b"glTF\x02\0\0\0", lengths.as_flattened(), b"JSON", SAMPLE].concat();
    read_and_play("a.gltf", &file(edits, &[SAMPLE, &glb]), &buffer);
});
