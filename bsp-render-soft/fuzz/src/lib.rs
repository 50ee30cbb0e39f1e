//! What the importers' fuzz targets share.

use std::io::ErrorKind;

use bsp_geom::View;
use bsp_render_soft::import::{self, Limits};
use bsp_render_soft::{Drawing, Stage, StageOptions};

/// Words that are likely to matter wherever a number stands.
const NUMBERS: [&str; 16] = [
    "0",
    "-1",
    "0.5",
    "1e-320",
    "1e30",
    "1e39",
    "1e308",
    "nan",
    "inf",
    "65535",
    "4294967295",
    "18446744073709551615",
    "5120",
    "5121",
    "5123",
    "5125",
];

/// A file: `input` as it is, or a valid sample with the edits that `input` spells out, which gets
/// past the syntax to the checks behind it.
pub fn file(input: &[u8], samples: &[&[u8]]) -> Vec<u8> {
    let Some((&choice, edits)) = input.split_first() else {
        return Vec::new();
    };
    let Some(sample) = samples.get(usize::from(choice) % (samples.len() + 1)) else {
        return edits.to_vec();
    };
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._".contains(byte);
    let tokens: Vec<&[u8]> = sample.chunk_by(|a, b| in_word(a) && in_word(b)).collect();
    let mut edited: Vec<Vec<u8>> = tokens.iter().map(|token| token.to_vec()).collect();
    for &[low, high, action, value] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % tokens.len();
        edited[at] = match action % 6 {
            0 => (value % 16).to_string().into(),
            1 => NUMBERS[usize::from(value) % NUMBERS.len()].into(),
            2 => tokens[usize::from(u16::from_le_bytes([value, action])) % tokens.len()].into(),
            3 => vec![value],
            4 => [&edited[at][..], &[value]].concat(),
            _ => Vec::new(),
        };
    }
    edited.concat()
}

/// Reads a model, with `other` as every `.mtl` or `.bin` that it names, and plays it.
/// A refusal must name a file. What is read must be within its limits and lose no primitive.
pub fn read_and_play(name: &str, bytes: &[u8], other: &[u8]) {
    let mut limits = Limits::default();
    (limits.primitives, limits.nodes, limits.texels) = (300, 300, 1 << 16);
    limits.file_bytes = 1 << 22;
    let fetch = |name: &str| match name.rsplit_once('.') {
        Some((_, "mtl" | "bin")) => Ok(other.to_vec()),
        Some((_, "png")) => Ok(PIXEL.to_vec()),
        _ => Err(ErrorKind::NotFound.into()),
    };
    let model = match import::read(name, bytes, fetch, &limits) {
        Ok(imported) => imported.model,
        Err(problem) => return assert!(!problem.file.as_os_str().is_empty(), "{problem}"),
    };
    let count = model.primitive_count();
    assert!(count <= limits.primitives);
    let Ok(mut stage) = Stage::new(vec![model], &StageOptions::default().order_marks(true)) else {
        return;
    };
    stage.bounds();
    let mut drawing = Drawing::default();
    for time in [0.0, 0.7] {
        if stage.set_time(time).is_ok()
            && let Ok(frame) = stage.order(View::eye([0.3, 0.4, 5.0]).unwrap())
        {
            frame.fill(&mut drawing);
            assert!(
                drawing
                    .shapes()
                    .flat_map(|it| it.vertices)
                    .all(|it| it.position.is_finite())
            );
        }
        stage.camera(0);
        assert_eq!(stage.counts().kept() + stage.counts().skipped, count);
    }
}

/// A PNG of one red pixel.
const PIXEL: &[u8] =
    b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90wS\xde\
    \0\0\0\x0cIDATx\x9cc\xf8\xcf\xc0\0\0\x03\x01\x01\0\xc9\xfe\x92\xef\
    \0\0\0\0IEND\xaeB\x60\x82";
