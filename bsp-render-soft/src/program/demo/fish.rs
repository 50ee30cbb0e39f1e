//! The aquarium's fish: opaque bodies with translucent fins, and tails that they carry.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use super::motion::animate;
use super::shapes::{add_face, add_grid, empty, solid};
use crate::model::{GeometryId, Model, Node};
use crate::{Color, Material};

/// Where the tail joins a body, which faces +x and is one unit long.
const TAIL_ROOT: DVec3 = DVec3::new(-0.44, 0.0, 0.0);

#[derive(Clone, Copy)]
struct Species {
    body: GeometryId,
    tail: GeometryId,
}

fn species(model: &mut Model, [skin, stripe, fin]: [Color; 3], half_height: f64) -> Species {
    let [skin, stripe, pupil] =
        [skin, stripe, Color::rgb(0.05, 0.05, 0.1)].map(|color| model.add_material(solid(color)));
    let fin = model.add_material(Material::unlit(fin.with_alpha(0.7)));
    let mut body = empty();
    let flank = |round: f64, along: f64| {
        let (girth, (sine, cosine)) = ((PI * along).sin(), (TAU * round).sin_cos());
        let girth = girth * (1.0 - 0.3 * (PI * along).cos());
        DVec3::new(
            -0.5 * (PI * along).cos(),
            half_height * girth * cosine,
            0.12 * girth * sine,
        )
    };
    add_grid(&mut body, [10, 12], flank, |_, ring| {
        if [3, 5, 7].contains(&ring) {
            stripe
        } else {
            skin
        }
    });
    for side in [-1.0, 1.0] {
        let eye = |round: f64, out: f64| {
            let (sine, cosine) = (TAU * round * side).sin_cos();
            DVec3::new(
                0.34 + 0.036 * out * cosine,
                0.05 - 0.036 * out * sine,
                side * (0.125 - 0.03 * out),
            )
        };
        add_grid(&mut body, [8, 1], eye, |_, _| pupil);
        let pectoral = [
            [0.15, -0.04, 0.1],
            [-0.08, -0.03, 0.24],
            [-0.03, -0.17, 0.22],
        ];
        add_face(&mut body, fin, pectoral.map(|[x, y, z]| [x, y, z * side]));
    }
    let dorsal = [[0.25, 0.8], [0.05, 1.5], [-0.3, 1.35], [-0.35, 0.4]];
    add_face(
        &mut body,
        fin,
        dorsal.map(|[x, y]| [x, y * half_height, 0.0]),
    );
    let belly = [[0.0, -0.8], [-0.3, -0.5], [-0.28, -1.25]];
    add_face(
        &mut body,
        fin,
        belly.map(|[x, y]| [x, y * half_height, 0.0]),
    );

    let mut tail = empty();
    let fork = [[0.05, 0.0], [-0.36, 0.26], [-0.26, 0.0], [-0.36, -0.26]];
    add_face(&mut tail, fin, fork.map(|[x, y]| [x, y, 0.0]));
    Species {
        body: model.add_geometry(body.smoothed()),
        tail: model.add_geometry(tail),
    }
}

pub(super) fn shoal(model: &mut Model) {
    let (orange, yellow) = (Color::rgb(1.0, 0.42, 0.05), Color::rgb(1.0, 0.85, 0.1));
    let rose = Color::rgb(1.0, 0.25, 0.45);
    let clown = species(model, [orange, Color::WHITE, orange], 0.22);
    let tang = species(model, [yellow, Color::rgb(0.15, 0.2, 0.5), yellow], 0.3);
    let barb = species(model, [rose, Color::rgb(1.0, 0.7, 0.75), rose], 0.16);
    // Length, the centre and radii of an oval course, laps (negative the other way), and a head start.
    let courses = [
        (clown, 0.56, [0.0, 0.72, 0.1], [1.3, 0.6], 1.0, 1.35),
        (clown, 0.4, [0.2, 0.5, 0.2], [1.0, 0.55], 1.0, 2.6),
        (tang, 0.5, [-0.1, 1.0, 0.1], [1.35, 0.62], -1.0, 2.35),
        (tang, 0.4, [0.3, 0.8, -0.1], [1.1, 0.5], -1.0, 5.6),
        (barb, 0.3, [0.3, 1.1, 0.2], [1.25, 0.65], 2.0, 0.45),
        (barb, 0.27, [0.3, 0.92, 0.2], [1.35, 0.7], 2.0, 0.7),
        (barb, 0.25, [0.3, 1.2, 0.2], [1.15, 0.6], 2.0, 0.85),
    ];
    for (kind, length, center, [long, short], laps, start) in courses {
        let fish = model.add_node(Node::showing(kind.body).scaled(DVec3::splat(length)));
        animate(model, fish, |angle| {
            let (sine, cosine) = f64::sin_cos(laps * angle + start);
            let offset = DVec3::new(
                long * cosine,
                0.06 * (2.0 * angle + start).sin(),
                short * sine,
            );
            let heading = f64::atan2(-short * cosine * laps, -long * sine * laps);
            (
                DVec3::from(center) + offset,
                DQuat::from_rotation_y(heading),
            )
        });
        let tail = model.add_node(Node::showing(kind.tail).child_of(fish));
        animate(model, tail, |angle| {
            (
                TAIL_ROOT,
                DQuat::from_rotation_y(0.45 * (18.0 * angle + start).sin()),
            )
        });
    }
}
