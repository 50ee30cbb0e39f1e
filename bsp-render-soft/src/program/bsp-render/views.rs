//! The options that a draughtsman uses: named views, paper, scale and sections.

use bsp_geom::Plane;
use bsp_render_soft::vector::FigureOptions;
use bsp_render_soft::{Camera, Section};
use clap::ValueEnum;
use glam::{DQuat, DVec3};

/// The distance between hatch lines, in pixels at the camera's target.
const HATCH_SPACING: f64 = 8.0;
const MILLIMETERS_PER_PIXEL: f64 = 25.4 / 96.0;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum NamedView {
    Front,
    Top,
    Right,
    Iso,
}

impl NamedView {
    /// The line of sight and the picture's top, in a world where the unit vector `up` is up.
    pub(crate) fn axes(self, up: DVec3) -> [DVec3; 2] {
        let where_y_is_up = match self {
            Self::Front => [DVec3::NEG_Z, DVec3::Y],
            Self::Top => [DVec3::NEG_Y, DVec3::NEG_Z],
            Self::Right => [DVec3::NEG_X, DVec3::Y],
            Self::Iso => [DVec3::NEG_ONE, DVec3::Y],
        };
        // The turn's rounding would tilt a view that is meant to run along an axis.
        let turn = DQuat::from_rotation_arc(DVec3::Y, up);
        where_y_is_up.map(|axis| (turn * axis * 1e12).round() / 1e12)
    }
}

/// The size of a picture.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) pixels: [u32; 2],
    pub(crate) millimeters: Option<[f64; 2]>,
}

impl Size {
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        // A side too long to hold is still a well-formed call, which the limit then refuses.
        let pixels = |text: &str| {
            let side = text.parse::<u64>().ok().filter(|&side| side > 0)?;
            Some(side.try_into().unwrap_or(u32::MAX))
        };
        let millimeters = |text: &str| number(text.trim_end_matches("mm")).filter(|&it| it >= 1.0);
        let size = text.split_once(['x', 'X']).and_then(|(width, height)| {
            if !height.ends_with("mm") {
                return Some(Self {
                    pixels: [pixels(width)?, pixels(height)?],
                    millimeters: None,
                });
            }
            let paper = FigureOptions::on_paper(millimeters(width)?, millimeters(height)?);
            Some(Self {
                pixels: [paper.width, paper.height],
                millimeters: paper.millimeters,
            })
        });
        size.ok_or("expected a width and a height of at least 1, such as 1280x720 or 297x210mm")
    }

    pub(crate) fn height_in_millimeters(&self) -> f64 {
        let of_pixels = f64::from(self.pixels[1]) * MILLIMETERS_PER_PIXEL;
        self.millimeters.map_or(of_pixels, |[_, height]| height)
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|it: &f64| it.is_finite())
}

/// Millimetres on paper for each unit of the model.
pub(crate) fn parse_scale(text: &str) -> Result<f64, &'static str> {
    let (paper, model) = text.split_once(':').unwrap_or((text, "1"));
    let [paper, model] = [paper, model].map(|text| number(text).filter(|&it| it > 0.0));
    (paper.zip(model).map(|(paper, model)| paper / model))
        .filter(|scale| scale.is_normal())
        .ok_or("expected a ratio or a number above 0, such as 1:2 or 25.4")
}

/// The plane of `--section`, which may be left to pass through the scene's centre.
#[derive(Clone, Copy)]
pub(crate) struct SectionPlane {
    normal: DVec3,
    offset: Option<f64>,
}

impl SectionPlane {
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let parse = || {
            let (normal, offset) = match text.split_once('=') {
                Some((normal, offset)) => (normal, Some(number(offset)?)),
                None => (text, None),
            };
            let normal = match ["x", "y", "z"]
                .iter()
                .position(|it| it.eq_ignore_ascii_case(normal))
            {
                Some(axis) => DVec3::AXES[axis],
                None => {
                    let numbers: Vec<f64> = normal.split(',').map(number).collect::<Option<_>>()?;
                    DVec3::from_array(numbers.try_into().ok()?)
                }
            };
            Some(Self {
                normal: normal.try_normalize()?,
                offset: offset.map(|offset| offset / normal.length()),
            })
        };
        parse().ok_or(
            "expected x, y, z or a normal A,B,C, and perhaps =OFFSET, such as z=1.5 or 1,1,0=2",
        )
    }

    /// The section that takes away the camera's side.
    pub(crate) fn facing(
        self,
        camera: &Camera,
        center: DVec3,
        hatched: bool,
        size: Size,
    ) -> Section {
        let Self { normal, offset } = self;
        let offset = offset.unwrap_or(normal.dot(center));
        let mut section = Section::new(Plane { normal, offset });
        if !camera.view().is_in_front_of(&section.plane) {
            (section.plane.normal, section.plane.offset) = (-normal, -offset);
        }
        let viewport = camera.viewport(size.pixels[0], size.pixels[1]);
        let step = camera.eye().distance(camera.target());
        let [target, beside] =
            [0.0, step].map(|it| viewport.project(camera.target() + camera.axes()[0] * it));
        let pixels = target
            .zip(beside)
            .map(|(a, b)| a.position.distance(b.position));
        section.hatch = pixels
            .filter(|_| hatched)
            .map(|pixels| HATCH_SPACING * step / pixels);
        section
    }
}
