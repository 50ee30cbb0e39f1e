//! Reading files, which the tests write themselves but for three compressed samples.

#![cfg(feature = "import")]

#[cfg(all(feature = "draco", feature = "meshopt"))]
mod compressed;
mod defects;
mod gltf;
#[cfg(feature = "cli")]
mod looks;
mod obj;
mod ply;
#[cfg(feature = "cli")]
mod program;
mod references;
mod rounding;
#[cfg(feature = "cli")]
mod shapes;
mod spellings;
mod stl;

use std::io::ErrorKind;

use bsp_render_soft::import::{self, Imported, Limits, Problem};
use bsp_render_soft::model::Model;

/// Files by name, of which the first is the model.
type Files<'a> = [(&'a str, &'a [u8])];

fn read_within(files: &Files<'_>, limits: &Limits) -> Result<Imported, Problem> {
    let fetch = |name: &str| {
        let file = files.iter().find(|(other, _)| *other == name);
        Ok(file.ok_or(ErrorKind::NotFound)?.1.to_vec())
    };
    import::read(files[0].0, files[0].1, fetch, limits)
}

fn read(files: &Files<'_>) -> Imported {
    read_within(files, &Limits::default()).unwrap_or_else(|problem| panic!("{problem}"))
}

/// A model that must read without a warning.
fn model(name: &str, bytes: impl AsRef<[u8]>) -> Model {
    let imported = read(&[(name, bytes.as_ref())]);
    assert!(imported.warnings.is_empty(), "{:?}", imported.warnings);
    imported.model
}

/// Asserts that a file is refused, with a message that holds its name and each of `words`.
#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    let result = read_within(&[(name, bytes.as_ref())], &Limits::default());
    let message = result.expect_err("it should be refused").to_string();
    for word in words.iter().chain([&name]) {
        assert!(message.contains(word), "{message:?} lacks {word:?}");
    }
}

/// The corners of each primitive of the first geometry.
fn corners(model: &Model) -> Vec<Vec<[f64; 3]>> {
    let geometry = &model.geometries[0];
    let position = |&vertex: &u32| geometry.positions[vertex as usize].to_array();
    let primitives = geometry.primitives();
    primitives
        .map(|it| it.vertices.iter().map(position).collect())
        .collect()
}

/// A PNG of one colour.
fn png(width: u32, height: u32, rgba: [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_pixel(width, height, rgba.into());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.5, 0.0, 0.0], [0.0, 1.0, 0.0]];
const TRIANGLE_OBJ: &str = "v 0 0 0\nv 1.5 0 0\nv 0 1 0\nf 1 2 3\n";
