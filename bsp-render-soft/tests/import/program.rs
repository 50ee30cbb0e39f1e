//! What the program draws from a file.

use std::process::Command;

use bsp_render_soft::Color;
use image::RgbaImage;

use crate::Files;

/// Looks down the z axis at a scene around the origin, with no light.
pub(crate) const FRONT: &str = "--ortho --eye 0,0,10 --target 0,0,0 --unlit";

pub(crate) struct Drawn {
    pub(crate) picture: RgbaImage,
    pub(crate) warnings: Vec<String>,
}

/// Draws the first of `files`, 64 pixels square on no background.
#[track_caller]
pub(crate) fn draw(files: &Files<'_>, options: &str) -> Drawn {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    let run = Command::new(env!("CARGO_BIN_EXE_bsp-render"))
        .current_dir(&folder)
        .args([
            files[0].0,
            "-o",
            "out.png",
            "--size",
            "64x64",
            "--background",
            "none",
        ])
        .args(options.split_whitespace())
        .output()
        .unwrap();
    let messages = String::from_utf8(run.stderr).unwrap();
    assert!(run.status.success(), "{messages}");
    Drawn {
        picture: image::open(folder.path().join("out.png"))
            .unwrap()
            .into_rgba8(),
        warnings: messages.lines().map(str::to_owned).collect(),
    }
}

impl Drawn {
    pub(crate) fn at(&self, x: u32, y: u32) -> Color {
        Color::from_rgba8(self.picture.get_pixel(x, y).0)
    }

    /// Asserts the colours in the middles of the left and right halves, and that nothing was warned of.
    #[track_caller]
    pub(crate) fn assert_halves(&self, left: Color, right: Color) {
        assert_eq!(self.warnings, [""; 0]);
        assert_near(self.at(18, 32), left);
        assert_near(self.at(46, 32), right);
    }

    #[track_caller]
    pub(crate) fn assert_all(&self, color: Color) {
        self.assert_halves(color, color);
    }
}

#[track_caller]
pub(crate) fn assert_near(found: Color, expected: Color) {
    let mut channels = found.to_array().into_iter().zip(expected.to_array());
    assert!(
        channels.all(|(a, b)| (a - b).abs() < 0.02),
        "{found:?} is not {expected:?}"
    );
}
