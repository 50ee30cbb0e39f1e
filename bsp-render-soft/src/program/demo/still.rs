//! The demos in which nothing moves.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec3};

use super::shapes::{add_face, box_faces, empty};
use crate::model::Model;
use crate::{Color, Material};

pub(super) fn glass() -> Model {
    const SIDES: u32 = 48;
    let mut model = Model::default();
    let mut glass = Material::new(Color::rgba(0.6, 0.85, 1.0, 0.2));
    glass.back_color = Some(Color::rgba(0.3, 0.65, 1.0, 0.35));
    let glass = model.add_material(glass);
    let amber = model.add_material(Material::new(Color::rgba(1.0, 0.55, 0.05, 0.6)));
    let rim = model.add_material(Material::new(Color::rgb(0.1, 0.25, 0.45)));

    let mut geometry = empty();
    for face in box_faces(DVec3::ZERO, DVec3::ONE) {
        add_face(&mut geometry, glass, face);
    }
    // The faces across x have eight of the box's edges, and the other four join those two faces.
    geometry
        .polyline(rim, &[0, 1, 2, 3, 0])
        .polyline(rim, &[4, 5, 6, 7, 4]);
    for edge in [[0, 5], [1, 4], [2, 7], [3, 6]] {
        geometry.polyline(rim, &edge);
    }

    let tilt = DQuat::from_rotation_z(-0.35);
    let spoke = |side: u32| {
        tilt * DQuat::from_rotation_y(TAU * f64::from(side % SIDES) / f64::from(SIDES)) * DVec3::X
    };
    let rim_point = |side: u32, y: f64| spoke(side) * 0.55 + tilt * DVec3::Y * y;
    add_face(
        &mut geometry,
        amber,
        (0..SIDES).map(|side| rim_point(side, 0.75)),
    );
    add_face(
        &mut geometry,
        amber,
        (0..SIDES).rev().map(|side| rim_point(side, -0.75)),
    );
    geometry.normals.resize(geometry.positions.len(), [0.0; 3]);
    for side in 0..SIDES {
        let corners = [
            (side, -0.75),
            (side + 1, -0.75),
            (side + 1, 0.75),
            (side, 0.75),
        ];
        add_face(
            &mut geometry,
            amber,
            corners.map(|(side, y)| rim_point(side, y)),
        );
        geometry
            .normals
            .extend(corners.map(|(side, _)| spoke(side).as_vec3().to_array()));
    }
    model.show(geometry);
    model
}

pub(super) fn panes() -> Model {
    let mut model = Model::default();
    let colors = [
        [0.9, 0.15, 0.15],
        [0.1, 0.35, 0.95],
        [0.1, 0.7, 0.3],
        [1.0, 0.7, 0.05],
    ];
    let materials =
        colors.map(|[r, g, b]| model.add_material(Material::unlit(Color::rgba(r, g, b, 0.7))));
    let mut geometry = empty();

    let turns = [
        DQuat::from_rotation_y(0.6),
        DQuat::from_rotation_y(-0.5),
        DQuat::from_rotation_x(-1.2),
    ];
    for (turn, material) in turns.into_iter().zip(materials) {
        let square = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
        let place = |(x, y)| turn * DVec3::new(x, y, 0.0) * 2.3 - DVec3::X * 3.4;
        add_face(&mut geometry, material, square.map(place));
    }
    for (quarter, material) in (0..).zip(materials) {
        let turn = DQuat::from_rotation_z(FRAC_PI_2 * f64::from(quarter));
        let plank = [(-3.0, 1.0), (3.0, 1.0), (3.0, 2.0), (-3.0, 2.0)];
        let place = |(x, y)| turn * DVec3::new(x, y, x / 4.0) * 0.85 + DVec3::X * 3.2;
        add_face(&mut geometry, material, plank.map(place));
    }
    model.show(geometry);
    model
}
