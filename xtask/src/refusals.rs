//! Gives `bsp-render` files that are corrupt or far past its limits, under a memory cap.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::shell::{Result, build_renderer, target_dir};

/// The memory, in KiB, and the time in which a file must be refused as it is read.
const WHILE_READING: (u32, Duration) = (2 << 20, Duration::from_secs(5));
/// The same for one with too many fragments, which shows only as they are made.
const WHILE_CUTTING: (u32, Duration) = (4 << 20, Duration::from_secs(10));

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const ONE_MESH: &str = r#""meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}]"#;

/// A file's name, a word that its refusal must have, and what writes it.
type Case = (&'static str, &'static str, fn(&Path) -> Result);

const CASES: &[Case] = &[
    ("long.obj", "--max-bytes", |to| padded(to, b"", 3 << 30)),
    ("zeros.obj", "not an OBJ", |to| padded(to, b"", 390_000_000)),
    ("vertices.obj", "--max-primitives", |to| {
        text(to, "v 0 0 0\n".repeat(20_000_000))
    }),
    ("faces.obj", "--max-primitives", |to| {
        text(to, format!("{TRIANGLE}{}", "f 1 2 3\n".repeat(6_000_000)))
    }),
    ("corners.obj", "corners", |to| {
        text(to, format!("{TRIANGLE}f {}", "1 2 3 ".repeat(1_000_000)))
    }),
    ("far.obj", "1e30", |to| {
        text(to, format!("{TRIANGLE}v 1e300 0 0\nf 1 2 4"))
    }),
    ("libraries.obj", "--max-references", |to| {
        text(to, each(100_000, |i| format!("mtllib {i}.mtl\n")))
    }),
    ("slats.obj", "--max-fragments", |to| text(to, slats(3000))),
    ("many-slats.obj", "--max-fragments", |to| {
        text(to, slats(500_000))
    }),
    ("slats-among-tiles.obj", "--max-fragments", |to| {
        text(to, slats(3000) + &tiles(400_000))
    }),
    ("moving-slats.glb", "--max-fragments", moving_slats),
    ("count.stl", "truncated", |to| {
        padded(to, &stl_header(u32::MAX), 134)
    }),
    ("triangles.stl", "--max-primitives", |to| {
        padded(to, &stl_header(6_000_000), 300_000_084)
    }),
    ("count.ply", "truncated", |to| {
        let properties = each(3, |axis| {
            format!("property float {}\n", ["x", "y", "z"][axis])
        });
        text(
            to,
            format!(
                "ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\n{properties}end_header\n"
            ),
        )
    }),
    ("buffer.gltf", "truncated", |to| {
        gltf(
            to,
            r#""buffers":[{"byteLength":1000000000000,"uri":"data:;base64,AAAA"}]"#,
        )
    }),
    ("accessor.gltf", "--max-primitives", |to| {
        instances(to, 1, 3_000_000_000)
    }),
    ("instances.gltf", "--max-primitives", |to| {
        instances(to, 100_000, 300_000)
    }),
    ("meshopt.gltf", "--max-bytes", huge_meshopt),
    ("draco.gltf", "--max-primitives", huge_draco),
    ("nodes.gltf", "--max-nodes", |to| {
        gltf(to, &format!(r#""nodes":[{}{{}}]"#, "{},".repeat(3_900_000)))
    }),
    ("chain.gltf", "--max-depth", |to| {
        let links = each(200_000, |i| format!(r#"{{"children":[{}]}},"#, i + 1));
        gltf(to, &format!(r#""nodes":[{links}{{}}]"#))
    }),
];

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn text(to: &Path, text: String) -> Result {
    Ok(fs::write(to, text)?)
}

/// Writes `start`, and zeros up to `len` bytes.
fn padded(to: &Path, start: &[u8], len: u64) -> Result {
    fs::write(to, start)?;
    Ok(File::options().write(true).open(to)?.set_len(len)?)
}

fn stl_header(triangles: u32) -> Vec<u8> {
    [&[0; 80][..], &triangles.to_le_bytes()].concat()
}

fn gltf(to: &Path, members: &str) -> Result {
    text(to, format!(r#"{{"asset":{{"version":"2.0"}},{members}}}"#))
}

/// Instances of a mesh whose accessor has no buffer, and so stands for any number of zeros.
fn instances(to: &Path, count: usize, vertices: u64) -> Result {
    let nodes = vec![r#"{"mesh":0}"#; count].join(",");
    let accessor = format!(r#"{{"componentType":5126,"type":"VEC3","count":{vertices}}}"#);
    gltf(
        to,
        &format!(r#""nodes":[{nodes}],{ONE_MESH},"accessors":[{accessor}]"#),
    )
}

/// A view of three bytes that is said to decode to 48 GB.
fn huge_meshopt(to: &Path) -> Result {
    gltf(
        to,
        r#""buffers":[{"byteLength":3,"uri":"data:;base64,oAAA"}],
        "bufferViews":[{"buffer":0,"byteLength":3,"extensions":{"EXT_meshopt_compression":
            {"buffer":0,"byteLength":3,"byteStride":12,"count":4000000000,"mode":"ATTRIBUTES"}}}]"#,
    )
}

/// A Draco 2.2 mesh whose header counts 2^28 vertices and as many triangles.
fn huge_draco(to: &Path) -> Result {
    let many = "%80%80%80%80%01";
    let stream = format!(
        "DRACO%02%02%01%01%00%00%00{many}{many}%00{many}{}",
        "%00".repeat(12)
    );
    gltf(
        to,
        &format!(
            r#""buffers":[{{"byteLength":40,"uri":"data:,{stream}"}}],
            "bufferViews":[{{"buffer":0,"byteLength":40}}],
            "meshes":[{{"primitives":[{{"extensions":{{"KHR_draco_mesh_compression":{{"bufferView":0}}}}}}]}}]"#
        ),
    )
}

/// Two crossed stacks of `count` each.
fn slats(count: usize) -> String {
    each(count, |i| {
        format!(
            "v {i} -1 0\nv {i} {count} 0\nv {i} {count} 1\nv {i} -1 1\nf -4 -3 -2 -1\n\
             v -1 {i} 0\nv {count} {i} 0\nv {count} {i} 1\nv -1 {i} 1\nf -4 -3 -2 -1\n"
        )
    })
}

/// Two instances of a tall stack, one turned across the other and animated. Too few of their slats
/// meet for a sample to show it.
fn moving_slats(to: &Path) -> Result {
    const SLATS: i32 = 150_000;
    let slat = |z: i32| [-2000, 0, z, 2000, 0, z, 0, 1, z].map(|x| x as f32);
    let keys = [0.0, 1.0, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0];
    let numbers = keys
        .into_iter()
        .chain((-SLATS / 2..SLATS / 2).flat_map(slat));
    let buffer: Vec<u8> = numbers.flat_map(f32::to_le_bytes).collect();
    let (len, vertices) = (buffer.len(), 3 * SLATS);
    let json = format!(
        r#"{{"asset":{{"version":"2.0"}},{ONE_MESH},
        "nodes":[{{"mesh":0}},{{"mesh":0,"rotation":[0,0.6,0,0.8]}}],
        "animations":[{{"samplers":[{{"input":1,"output":2}}],
            "channels":[{{"sampler":0,"target":{{"node":1,"path":"translation"}}}}]}}],
        "buffers":[{{"byteLength":{len}}}],"bufferViews":[{{"buffer":0,"byteLength":{len}}}],
        "accessors":[
            {{"bufferView":0,"byteOffset":32,"componentType":5126,"type":"VEC3","count":{vertices}}},
            {{"bufferView":0,"componentType":5126,"type":"SCALAR","count":2}},
            {{"bufferView":0,"byteOffset":8,"componentType":5126,"type":"VEC3","count":2}}]}}"#
    );
    let json = format!("{json:0$}", json.len().next_multiple_of(4));
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + len)].concat();
    let chunk = |kind: &[u8], bytes: &[u8]| [&word(bytes.len()), kind, bytes].concat();
    let chunks = [chunk(b"JSON", json.as_bytes()), chunk(b"BIN\0", &buffer)];
    Ok(fs::write(to, [header, chunks.concat()].concat())?)
}

fn tiles(count: usize) -> String {
    each(count, |i| {
        let (x, y) = (i % 1000, i / 1000);
        format!("v {x} {y} 5\nv {x}.5 {y} 5\nv {x} {y}.5 5\nf -3 -2 -1\n")
    })
}

/// The time that the refusal took, or what was wrong with it.
fn examine(&(name, word, write): &Case) -> Result<Duration> {
    let folder = tempfile::tempdir()?;
    write(&folder.path().join(name))?;
    let (memory, most_time) = match word {
        "--max-fragments" => WHILE_CUTTING,
        _ => WHILE_READING,
    };
    let mut command = Command::new("sh");
    let capped = format!(r#"ulimit -v {memory} && exec "$0" "$1" -o out.png"#);
    command.current_dir(&folder).args(["-c", &capped]);
    command
        .arg(target_dir().join("release/bsp-render"))
        .arg(name);

    let start = Instant::now();
    let output = command.output()?;
    let (time, message) = (start.elapsed(), String::from_utf8_lossy(&output.stderr));
    if output.status.code() != Some(1) || !message.contains(word) {
        return Err(format!("{}, saying {}", output.status, message.trim()).into());
    }
    if fs::read_dir(&folder)?.count() > 1 {
        return Err("it left a file".into());
    }
    if time > most_time {
        return Err(format!("it took {time:.1?}").into());
    }
    Ok(time)
}

pub(crate) fn refusals() -> Result {
    build_renderer()?;
    let mut failed = 0;
    for case in CASES {
        match examine(case) {
            Ok(time) => println!("ok      {}: {time:.2?}", case.0),
            Err(error) => {
                println!("FAILED  {}: {error}", case.0);
                failed += 1;
            }
        }
    }
    match failed {
        0 => Ok(()),
        _ => Err(format!(
            "{failed} of {} were not refused as they should be",
            CASES.len()
        )
        .into()),
    }
}
