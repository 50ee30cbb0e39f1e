//! The options that a draughtsman uses: named views, scale and sections.

use bsp_geom::{Aabb, Plane};
use bsp_render_soft::{Camera, Drawing, Section};
use clap::ValueEnum;
use glam::{DQuat, DVec2, DVec3};

use crate::measures::{Size, number, rounded};

/// The distance between hatch lines, in pixels at the camera's target.
const HATCH_SPACING: f64 = 8.0;
/// A drawing that takes less of the paper than this, both ways, is probably in other units than was thought.
const LEAST_SHARE_OF_PAPER: f64 = 0.02;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum NamedView {
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
    Iso,
}

impl NamedView {
    /// The line of sight and the picture's top, in a world where the unit vector `up` is up.
    pub(crate) fn axes(self, up: DVec3) -> [DVec3; 2] {
        let where_y_is_up = match self {
            Self::Front => [DVec3::NEG_Z, DVec3::Y],
            Self::Top => [DVec3::NEG_Y, DVec3::NEG_Z],
            Self::Bottom => [DVec3::Y, DVec3::Z],
            Self::Back => [DVec3::Z, DVec3::Y],
            Self::Left => [DVec3::X, DVec3::Y],
            Self::Right => [DVec3::NEG_X, DVec3::Y],
            Self::Iso => [DVec3::NEG_ONE, DVec3::Y],
        };
        // The turn's rounding would tilt a view that is meant to run along an axis.
        let turn = DQuat::from_rotation_arc(DVec3::Y, up);
        where_y_is_up.map(|axis| (turn * axis * 1e12).round() / 1e12)
    }
}

pub(crate) fn named_axis(name: &str) -> Option<DVec3> {
    let mut axes = ["x", "y", "z"].into_iter().zip(DVec3::AXES);
    axes.find_map(|(it, axis)| it.eq_ignore_ascii_case(name).then_some(axis))
}

/// Millimetres on paper for each unit of the model.
pub(crate) fn parse_scale(text: &str) -> Result<f64, &'static str> {
    let (paper, model) = text.split_once(':').unwrap_or((text, "1"));
    let [paper, model] = [paper, model].map(|text| number(text).filter(|&it| it > 0.0));
    (paper.zip(model).map(|(paper, model)| paper / model))
        .filter(|scale| scale.is_normal())
        .ok_or("expected a ratio or a number above 0, such as 1:2 or 25.4")
}

/// What is amiss, if a drawing to scale does not fit its paper or is too small to see.
pub(crate) fn misfit(drawing: &Drawing, camera: &Camera, scale: f64, size: Size) -> Option<String> {
    let ([right, up, _], paper) = (camera.axes(), DVec2::from(size.paper()));
    let corners = drawing.shapes().flat_map(|shape| shape.vertices);
    let offsets = corners.map(|vertex| (vertex.position - camera.target()) * scale);
    let drawn = Aabb::around(offsets.map(|it| DVec3::new(right.dot(it), up.dot(it), 0.0)));
    // The target is in the middle of the paper.
    let needed = 2.0 * (-drawn.min).max(drawn.max).truncate();
    let (share, taken) = ((needed / paper).max_element(), drawn.size().truncate());
    let show = |sides: DVec2| format!("{} x {} mm", rounded(sides.x, 4), rounded(sides.y, 4));
    if share > 1.0 + 1e-9 {
        Some(format!(
            "the drawing is cropped: at this --scale it needs {}, and --size is {}",
            show(needed),
            show(paper)
        ))
    } else {
        let taken_share = (taken / paper).max_element();
        (taken_share > 0.0 && taken_share < LEAST_SHARE_OF_PAPER).then(|| format!(
            "at this --scale the drawing is only {}. A unit counts as a millimetre, so 1:2 is --scale 1000:2 for a model in metres",
            show(taken)
        ))
    }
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
            let normal = match named_axis(normal) {
                Some(axis) => axis,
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
        magnification: f64,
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
            .map(|pixels| HATCH_SPACING * magnification * step / pixels);
        section.hatch_width *= magnification;
        section
    }
}
