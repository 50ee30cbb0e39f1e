//! An opaque assembly of named parts, for trying glass housings, sections and drawings on.

use std::f64::consts::{PI, TAU};

use bsp_geom::MaterialId;
use glam::DVec2;

use super::shapes::{add_box, add_face, empty};
use crate::model::{Geometry, Model};
use crate::{Color, Material};

/// A gear's radius for each of its teeth.
const RADIUS_PER_TOOTH: f64 = 1.5;
/// How far a tooth reaches beyond that radius.
const TOOTH_HEIGHT: f64 = 3.0;

/// In millimetres, with its shafts along z.
pub(super) fn gearbox() -> Model {
    let mut model = Model::default();
    let [paint, steel, brass, copper] = [
        [0.35, 0.6, 0.9],
        [0.78, 0.8, 0.84],
        [0.98, 0.76, 0.25],
        [0.9, 0.42, 0.25],
    ]
    .map(|[r, g, b]| model.add_material(Material::new(Color::rgb(r, g, b))));
    let mut parts = empty();

    let (wheel, pinion) = (DVec2::new(-22.0, 0.0), DVec2::new(38.0, 0.0));
    parts.start_part("wheel");
    add_prism(&mut parts, brass, gear(wheel, 26, 0.0), [-8.0, 8.0]);
    add_prism(&mut parts, brass, arc(wheel, 15.0, 0.0, TAU), [-14.0, 14.0]);
    parts.start_part("pinion");
    add_prism(&mut parts, copper, gear(pinion, 14, 0.5), [-10.0, 10.0]);
    for (name, center, radius, ends) in [
        ("output shaft", wheel, 7.0, [-30.0, 60.0]),
        ("input shaft", pinion, 5.0, [-60.0, 30.0]),
    ] {
        parts.start_part(name);
        add_prism(&mut parts, steel, arc(center, radius, 0.0, TAU), ends);
    }

    // An arc around each gear, joined by the lines that touch both.
    let touch = (20.0 / wheel.distance(pinion)).acos();
    let outline = arc(pinion, 30.0, -touch, touch).chain(arc(wheel, 50.0, touch, TAU - touch));
    parts.start_part("housing");
    add_prism(&mut parts, paint, outline, [-22.0, 22.0]);
    parts.start_part("base");
    add_box(&mut parts, steel, [-4.0, -53.0, 0.0], [72.0, 4.0, 34.0]);
    model.show(parts);
    model
}

/// The outline of a gear that is turned by `phase` teeth.
fn gear(center: DVec2, teeth: u32, phase: f64) -> impl Iterator<Item = DVec2> {
    let tooth = [(-0.3, -1.1), (-0.13, 1.0), (0.13, 1.0), (0.3, -1.1)];
    let count = f64::from(teeth);
    (0..teeth).flat_map(move |number| {
        tooth.map(|(aside, rise)| {
            let angle = TAU * (f64::from(number) + phase + aside) / count;
            center + DVec2::from_angle(angle) * (RADIUS_PER_TOOTH * count + TOOTH_HEIGHT * rise)
        })
    })
}

/// Points about five degrees apart, from one angle to just before another.
fn arc(center: DVec2, radius: f64, from: f64, to: f64) -> impl Iterator<Item = DVec2> {
    let steps = ((to - from) / PI * 36.0).round();
    let angle = move |step: u32| from + (to - from) * f64::from(step) / steps;
    (0..steps as u32).map(move |step| center + DVec2::from_angle(angle(step)) * radius)
}

/// Adds the solid that an anticlockwise outline sweeps between two values of z.
fn add_prism(
    geometry: &mut Geometry,
    material: MaterialId,
    outline: impl Iterator<Item = DVec2>,
    [back, front]: [f64; 2],
) {
    let outline = Vec::from_iter(outline);
    let cap = |z: f64| outline.iter().map(move |corner| corner.extend(z));
    add_face(geometry, material, cap(front));
    add_face(geometry, material, cap(back).rev());
    for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        let corners = [(from, back), (to, back), (to, front), (from, front)];
        add_face(geometry, material, corners.map(|(at, z)| at.extend(z)));
    }
}
