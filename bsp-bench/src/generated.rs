//! Scenes that need no files. Those that take a count have about that many primitives.

use std::collections::HashMap;
use std::f64::consts::TAU;

use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::shapes::{self, Shape};

use crate::{Random, Workload};

/// The shapes that naive builders are slow on, each made from a count.
pub const SCALABLE: [fn(usize) -> Workload; 15] = [
    sphere, torus, panes, terrain, voxels, tiles, copies, fan, curve, wireframe, points, island,
    bump, cloth, hub,
];

/// The side of a square grid that has `count` primitives at `per_cell` to a cell.
fn side(count: usize, per_cell: usize) -> u32 {
    (count as f64 / per_cell as f64).sqrt().round() as u32
}

/// Smooth bumps at several sizes, between about -1 and 1.
fn bumps(p: DVec3) -> f64 {
    let octave = |k: f64| {
        let q = p * k;
        (q.x + 1.3 * q.y + k).sin() * (1.1 * q.z - 0.7 * q.x).cos() * (q.y + 0.6 * q.z).cos() / k
    };
    [1.0, 2.3, 5.1, 11.7].map(octave).iter().sum()
}

fn square(corner: DVec3) -> [DVec3; 4] {
    [DVec3::ZERO, DVec3::X, dvec3(1.0, 1.0, 0.0), DVec3::Y].map(|offset| corner + offset)
}

fn place(workload: &mut Workload, shape: &Shape, at: DVec3, turn: f64) {
    let transform = DAffine3::from_rotation_translation(DQuat::from_rotation_y(turn), at);
    workload.append(&shape.positions, &shape.indices, transform);
}

/// A closed, bumpy surface that stands in for a scanned or sculpted model.
pub fn blob(count: usize) -> Workload {
    let mut shape = shapes::sphere(1.0, 2 * side(count, 4), side(count, 4));
    for position in &mut shape.positions {
        *position *= dvec3(0.6, 0.8, 1.0) * (1.0 + 0.3 * bumps(*position * 3.0));
    }
    Workload::from_shape("blob", &shape)
}

/// Two storeys of rooms with pillars and crates, which stand in for a game level.
pub fn level() -> Workload {
    let mut level = Workload::new("level", 3);
    let mut random = Random::new(2);
    for room in 0..72 {
        let centre = DVec3::from([room % 6 * 10, room / 36 * 6, room / 6 % 6 * 10].map(f64::from));
        for (half_size, offset) in [
            ([5.0, 0.25, 5.0], [0.0, -0.25, 0.0]),
            ([3.5, 2.75, 0.25], [-1.5, 2.75, -4.75]),
            ([0.25, 2.75, 3.5], [4.75, 2.75, 1.5]),
        ] {
            let at = centre + DVec3::from(offset);
            place(&mut level, &shapes::cuboid(half_size), at, 0.0);
        }
        let mut spot = |y| centre + random.point(dvec3(-4.0, y, -4.0), dvec3(4.0, y, 4.0));
        place(
            &mut level,
            &shapes::cylinder(0.5, 2.75, 16),
            spot(2.75),
            0.0,
        );
        for turn in [0.0, 0.4, 1.1] {
            place(&mut level, &shapes::cuboid([0.6; 3]), spot(0.6), turn);
        }
    }
    level
}

/// A box with rippled water that two balls break through.
pub fn pool() -> Workload {
    let ripples = |x, z| 0.05 * bumps(dvec3(x, 0.0, z) * 5.0);
    let water = shapes::height_field([1.0, 1.0], [48, 48], ripples);
    let mut pool = Workload::from_shape("pool", &water);
    place(&mut pool, &shapes::cuboid([1.0; 3]), DVec3::ZERO, 0.0);
    for at in [dvec3(-0.4, -0.2, 0.3), dvec3(0.45, 0.1, -0.3)] {
        place(&mut pool, &shapes::sphere(0.35, 32, 20), at, 0.0);
    }
    pool
}

/// The exposed faces of hilly ground with caves and overhangs: exactly `count` quads.
pub fn voxels(count: usize) -> Workload {
    const HEIGHT: i32 = 24;
    let is_solid = |cell: DVec3| {
        let ground = f64::from(HEIGHT) * (0.5 + 0.4 * bumps(cell * 0.12));
        cell.y == 0.0 || cell.y < ground.min(f64::from(HEIGHT))
    };
    let width = side(count, 3).max(1) as i32;
    let cell =
        |i: i32| DVec3::from([i / HEIGHT % width, i % HEIGHT, i / HEIGHT / width].map(f64::from));
    let exposed = |cell: DVec3| {
        let is_inside = is_solid(cell);
        let is_border = move |&axis: &usize| is_inside != is_solid(cell + DVec3::AXES[axis]);
        (0..3).filter(is_border).map(move |axis| (cell, axis))
    };
    let mut world = Workload::new("voxels", 4);
    let mut vertices = HashMap::new();
    for (cell, axis) in (0..).map(cell).flat_map(exposed).take(count) {
        let [normal, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        let (u, v) = if is_solid(cell) { (u, v) } else { (v, u) };
        for corner in [DVec3::ZERO, u, u + v, v].map(|offset| cell + normal + offset) {
            world.indices.push(
                *vertices
                    .entry(corner.to_array().map(f64::to_bits))
                    .or_insert_with(|| {
                        world.positions.push(corner);
                        world.positions.len() as u32 - 1
                    }),
            );
        }
    }
    world
}

fn sphere(count: usize) -> Workload {
    let rings = side(count, 4);
    Workload::from_shape("sphere", &shapes::sphere(1.0, 2 * rings, rings + 1))
}

fn torus(count: usize) -> Workload {
    let sides = side(count, 4);
    Workload::from_shape("torus", &shapes::torus(1.0, 0.4, 2 * sides, sides))
}

/// Triangles over a square of side 2.
fn field(name: &str, count: usize, height: impl Fn(f64, f64) -> f64) -> Workload {
    Workload::from_shape(
        name,
        &shapes::height_field([1.0; 2], [side(count, 2); 2], height),
    )
}

/// Wavy ground, with no flat part.
pub fn terrain(count: usize) -> Workload {
    field("terrain", count, |x, z| 0.2 * bumps(dvec3(x, 0.0, z) * 4.0))
}

/// Hills in a level sea.
pub fn island(count: usize) -> Workload {
    field("island", count, |x, z| {
        (0.1 - 0.4 * (x * x + z * z) + 0.03 * bumps(dvec3(x, 0.0, z) * 4.0)).max(0.0)
    })
}

/// A Gaussian, whose surroundings are all but level.
pub fn bump(count: usize) -> Workload {
    field("bump", count, |x, z| 0.3 * (-40.0 * (x * x + z * z)).exp())
}

/// Calm water, with a ring of waves that spreads as `time` goes from 0 to 1.
pub fn ripple(count: usize, time: f64) -> Workload {
    field("ripple", count, |x, z| {
        let from_crest = x.hypot(z) - 0.2 - 0.3 * time;
        0.02 * (1.0 - 50.0 * from_crest * from_crest).max(0.0).powi(2) * (60.0 * from_crest).cos()
    })
}

/// A cloth that lies on a square table, and hangs in folds from its edges.
pub fn cloth(count: usize) -> Workload {
    let mut cloth = field("cloth", count, |x, z| {
        let beyond = (x.abs().max(z.abs()) - 0.7).max(0.0);
        -beyond * beyond * (4.0 + (20.0 * z.atan2(x)).sin())
    });
    place(
        &mut cloth,
        &shapes::cuboid([0.7, 0.05, 0.7]),
        -0.05 * DVec3::Y,
        0.0,
    );
    cloth
}

/// `count` separate primitives, each made from its number.
fn listed<const N: usize>(
    name: &str,
    count: usize,
    mut primitive: impl FnMut(f64) -> [DVec3; N],
) -> Workload {
    let mut workload = Workload::new(name, N);
    (0..count).for_each(|i| workload.push(&primitive(i as f64)));
    workload
}

fn panes(count: usize) -> Workload {
    listed("panes", count, |i| square(DVec3::Z * i))
}

fn tiles(count: usize) -> Workload {
    let width = f64::from(side(count, 1));
    let corner = |i: f64| dvec3(i % width, (i / width).floor(), 0.0);
    listed("tiles", count, |i| square(corner(i)))
}

fn copies(count: usize) -> Workload {
    listed("copies", count, |_| DVec3::AXES)
}

fn fan(count: usize) -> Workload {
    listed("fan", count, |i| {
        let (sin, cos) = (TAU * i / count as f64).sin_cos();
        [DVec3::ZERO, DVec3::Y, dvec3(sin, 0.5, cos)]
    })
}

fn curve(count: usize) -> Workload {
    let at = |i: f64| {
        let t = TAU * i / count as f64;
        dvec3((31.0 * t).sin(), (37.0 * t + 1.0).sin(), (41.0 * t).cos())
    };
    listed("curve", count, |i| [at(i), at(i + 1.0)])
}

fn wireframe(count: usize) -> Workload {
    let mut frame = Workload::new("wireframe", 2);
    let surface = torus(count * 2 / 3);
    let sides = |t: &[u32]| [[t[0], t[1]], [t[1], t[2]], [t[2], t[0]]];
    let edges = surface.indices.chunks(3).flat_map(sides);
    frame.indices = edges.filter(|[a, b]| a < b).flatten().collect();
    frame.positions = surface.positions;
    frame
}

/// Segments from one point, in all directions.
pub fn hub(count: usize) -> Workload {
    let mut random = Random::new(4);
    listed("hub", count, |_| {
        [DVec3::ZERO, random.point(-DVec3::ONE, DVec3::ONE)]
    })
}

fn points(count: usize) -> Workload {
    let mut random = Random::new(3);
    listed("points", count, |_| [random.point(DVec3::ZERO, DVec3::ONE)])
}
