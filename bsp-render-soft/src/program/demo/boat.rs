//! The aquarium's boat. It straddles the water, which no order of whole objects can draw.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::motion::{animate, surface_level};
use super::shapes::{add_box, add_face, add_grid, empty, solid};
use crate::model::{Geometry, Model, Node};
use crate::{Color, Material, Texture};

const DECK: f64 = 0.15;
const CRATE_HALF: f64 = 0.1;

pub(super) fn boat(model: &mut Model) {
    let [red, white] = [Color::rgb(0.95, 0.18, 0.12), Color::WHITE]
        .map(|color| model.add_material(Material::new(color)));
    let [wood, spar] = [Color::rgb(0.95, 0.75, 0.48), Color::rgb(0.55, 0.35, 0.2)]
        .map(|color| model.add_material(solid(color)));
    let [mainsail, jib] = [
        Color::rgba(1.0, 0.45, 0.3, 0.75),
        Color::rgba(1.0, 0.8, 0.25, 0.75),
    ]
    .map(|color| model.add_material(Material::unlit(color)));

    // From port to starboard, and from stern to bow.
    let hull_point = |round: f64, along: f64| {
        let girth = (PI * (0.2 + 0.8 * along)).sin().max(0.0);
        let (sine, cosine) = (PI * round).sin_cos();
        DVec3::new(
            1.3 * (along - 0.5),
            DECK - 0.38 * girth.sqrt() * sine,
            -0.25 * girth * cosine,
        )
    };
    let mut hull = empty();
    add_grid(&mut hull, [14, 10], hull_point, |strake, _| {
        if strake % 13 == 0 { white } else { red }
    });
    let mut hull = hull.smoothed();
    add_face(
        &mut hull,
        red,
        (0..=14).map(|step| hull_point(f64::from(step) / 14.0, 0.0)),
    );
    let gunwale =
        |side: f64, station: i32| hull_point(side, f64::from(station) / 10.0).with_y(DECK);
    let starboard = (0..10).map(|station| gunwale(1.0, station));
    add_face(
        &mut hull,
        wood,
        starboard.chain((0..=10).rev().map(|station| gunwale(0.0, station))),
    );
    add_box(
        &mut hull,
        spar,
        [0.12, DECK + 0.42, 0.0],
        [0.012, 0.42, 0.012],
    );
    add_face(
        &mut hull,
        red,
        [
            [0.15, -0.15, 0.0],
            [-0.3, -0.15, 0.0],
            [-0.3, -0.4, 0.0],
            [-0.08, -0.4, 0.0],
        ],
    );
    add_face(
        &mut hull,
        mainsail,
        [[0.1, 0.42, 0.0], [0.1, 0.97, 0.0], [-0.45, 0.44, -0.16]],
    );
    add_face(
        &mut hull,
        jib,
        [[0.62, 0.18, 0.0], [0.14, 0.92, 0.0], [0.17, 0.27, -0.12]],
    );
    hull.normals.resize(hull.positions.len(), [0.0; 3]);

    let hull = model.add_geometry(hull);
    let boat = model.add_node(Node::showing(hull).scaled(DVec3::splat(1.3)));
    animate(model, boat, |angle| {
        let (x, z) = (0.1 + 0.55 * angle.sin(), 0.1 + 0.15 * (2.0 * angle).sin());
        let turn = DQuat::from_rotation_y(0.1 + 0.3 * angle.sin())
            * DQuat::from_rotation_z(0.06 * (4.0 * angle + 0.5).sin())
            * DQuat::from_rotation_x(0.09 * (3.0 * angle).sin());
        (DVec3::new(x, surface_level(x, z, angle), z), turn)
    });

    let cargo = cargo(model);
    let cargo = Node::showing(model.add_geometry(cargo)).child_of(boat);
    let cargo = model.add_node(cargo);
    animate(model, cargo, |angle| {
        let slide = 0.04 * (3.0 * angle).sin();
        (
            DVec3::new(-0.3, DECK + CRATE_HALF, slide),
            DQuat::from_rotation_y(0.3 + 3.0 * slide),
        )
    });
}

/// A crate of planks in a braced frame.
fn cargo(model: &mut Model) -> Geometry {
    const SIDE: u32 = 32;
    let texels = (0..SIDE * SIDE).flat_map(|index| {
        let (x, y) = (index % SIDE, index / SIDE);
        let framed = x.min(y) < 4 || x.max(y) >= SIDE - 4 || x.abs_diff(y) < 3;
        match (framed, y % 8) {
            (true, _) => [150, 88, 40, 255],
            (false, 0) => [120, 75, 40, 255],
            (false, _) => [232, 170, 96, 255],
        }
    });
    let planks = model.add_material(Material {
        texture: Texture::new(SIDE, SIDE, &texels.collect::<Vec<_>>()).ok(),
        ..solid(Color::WHITE)
    });
    let mut geometry = empty();
    add_box(&mut geometry, planks, DVec3::ZERO, DVec3::splat(CRATE_HALF));
    geometry.uvs = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].repeat(6);
    geometry
}
