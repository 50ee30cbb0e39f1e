//! The moving scenes that are measured.

use std::f64::consts::{FRAC_PI_2, TAU};

use bsp_geom::glam::{DAffine3, DQuat, DVec3, dvec3};
use bsp_geom::shapes::{self, Shape};

use crate::{Movers, Random, Workload, generated};

/// The scenes whose names are `wanted`. They use the `models` named dungeon, spot and
/// CornellBox-Water, or generated stand-ins for those that are missing.
pub fn scenes<'a>(
    models: &'a [Workload],
    wanted: impl Fn(&str) -> bool + 'a,
) -> impl Iterator<Item = Movers> + 'a {
    const NAMES: [&str; 13] = [
        "herd",
        "swarm",
        "crowd",
        "regatta",
        "buoys",
        "apart",
        "exploding",
        "section",
        "chunks",
        "cubes",
        "cards",
        "shells",
        "onion",
    ];
    NAMES
        .into_iter()
        .filter(move |name| wanted(name))
        .map(move |name| {
            let (dungeon, spot) = (
                || named(models, "dungeon", generated::level),
                || named(models, "spot", || generated::blob(5856)),
            );
            let ball = || Workload::from_shape("ball", &shapes::sphere(1.0, 16, 8));
            let mut random = Random::new(10);
            match name {
                "herd" => scattered(name, dungeon(), spot(), 100, 0.04),
                "swarm" => scattered(name, dungeon(), ball(), 1000, 0.015),
                "crowd" => scattered(
                    name,
                    named(models, "CornellBox-Water", generated::pool),
                    spot(),
                    10,
                    0.2,
                ),
                "regatta" => scattered(name, water(), spot(), 12, 0.2),
                "buoys" => scattered(name, water(), ball(), 200, 0.04),
                "apart" => apart(ball()),
                "exploding" => assembly(name, 0.4),
                "section" => section(),
                "chunks" => chunks(),
                "cubes" => cubes(),
                "cards" => cards(),
                "shells" => shells(name, || DQuat::IDENTITY),
                _ => shells(name, || random.rotation()),
            }
        })
}

/// The model of this name, or else a stand-in.
pub(crate) fn named(models: &[Workload], name: &str, stand_in: fn() -> Workload) -> Workload {
    let found = models.iter().find(|model| model.name == name);
    found.cloned().unwrap_or_else(stand_in)
}

pub(crate) fn water() -> Workload {
    let waves = |x: f64, z: f64| 0.012 * (23.0 * x).sin() * (17.0 * z).cos();
    Workload::from_shape("water", &shapes::height_field([0.5; 2], [64; 2], waves))
}

/// `count` copies anywhere in the level's box, each `size` of its diagonal across.
pub(crate) fn scattered(
    name: &'static str,
    level: Workload,
    model: Workload,
    count: usize,
    size: f64,
) -> Movers {
    let ((min, max), mut random) = (level.bounds(), Random::new(4));
    let homes = (0..count).map(|_| random.point(min, max));
    tumbling(
        Movers::new(name, level),
        model,
        homes,
        size * min.distance(max),
    )
}

/// 1,000 copies above a floor, none of which comes near another or near the floor.
fn apart(model: Workload) -> Movers {
    let floor = Workload::from_shape(
        "floor",
        &shapes::height_field([20.0; 2], [1; 2], |_, _| 0.0),
    );
    let (mut random, corner) = (Random::new(5), dvec3(-18.0, 3.0, -18.0));
    let cell = |i: u32| DVec3::from([i % 10, i / 100, i / 10 % 10].map(f64::from)) * 4.0;
    let homes = (0..1000).map(|i| cell(i) + random.point(corner, corner + 1.0));
    tumbling(Movers::new("apart", floor), model, homes, 1.0)
}

/// Every copy tumbles and circles its home, so that it has a new pose in every frame.
fn tumbling(
    mut movers: Movers,
    model: Workload,
    homes: impl Iterator<Item = DVec3>,
    diagonal: f64,
) -> Movers {
    let ((min, max), mut random) = (model.bounds(), Random::new(6));
    let fit =
        DAffine3::from_scale(DVec3::splat(diagonal / min.distance(max))) * at(-min.midpoint(max));
    movers.models.push(model);
    for home in homes {
        let (start, axis) = (random.rotation(), random.direction());
        movers.add(|angle| {
            let circling = start * dvec3(angle.sin(), 0.0, angle.cos()) * diagonal / 4.0;
            DAffine3::from_rotation_translation(
                DQuat::from_axis_angle(axis, angle) * start,
                home + circling,
            ) * fit
        });
    }
    movers
}

pub(crate) fn at(position: DVec3) -> DAffine3 {
    DAffine3::from_translation(position)
}

/// Objects with no level, each of which has a model of its own or copies the last one.
pub(crate) fn objects(name: &'static str) -> Movers {
    Movers::new(name, Workload::new("nothing", 3))
}

/// A gearbox of 61 parts, which fit into each other or overlap. They move apart by up to `spread`
/// times their distance from the middle.
pub(crate) fn assembly(name: &'static str, spread: f64) -> Movers {
    let mut movers = objects(name);
    let mut parts = |shape: Shape, poses: &mut dyn Iterator<Item = DAffine3>| {
        movers.models.push(Workload::from_shape("part", &shape));
        for pose in poses {
            movers.add(|angle| {
                at(pose.translation * spread * (1.0 - (angle + 0.1).cos()) / 2.0) * pose
            });
        }
    };
    let shafts = || {
        [
            (-1.5, -0.8),
            (0.0, -0.8),
            (1.5, -0.8),
            (-0.8, 0.6),
            (0.8, 0.6),
        ]
        .into_iter()
    };
    let on_shafts = |heights: &'static [f64]| {
        shafts().flat_map(move |(x, z)| heights.iter().map(move |&y| at(dvec3(x, y, z))))
    };
    let bolts = |y: f64| {
        let around = |step: u32| TAU * f64::from(step) / 8.0;
        (0..8).map(move |step| at(dvec3(2.7 * around(step).cos(), y, 1.9 * around(step).sin())))
    };
    parts(
        shapes::cuboid([3.0, 0.1, 2.2]),
        &mut [-1.1, 1.1].map(|y| at(DVec3::Y * y)).into_iter(),
    );
    parts(shapes::cylinder(0.15, 1.6, 128), &mut on_shafts(&[0.0]));
    // These have the shafts' radius inside, and stand on the plates.
    parts(
        shapes::torus(0.25, 0.1, 96, 24),
        &mut on_shafts(&[-0.9, 0.9]),
    );
    parts(shapes::cylinder(0.8, 0.15, 256), &mut on_shafts(&[-0.3]));
    parts(shapes::torus(0.7, 0.15, 128, 24), &mut on_shafts(&[0.3]));
    parts(shapes::cylinder(0.15, 0.15, 128), &mut on_shafts(&[1.35]));
    parts(shapes::cylinder(0.08, 1.2, 64), &mut bolts(0.0));
    parts(
        shapes::sphere(0.14, 32, 16),
        &mut bolts(1.2).chain(bolts(-1.2)),
    );
    let across = |z: f64| at(dvec3(0.0, 0.6, z)) * DAffine3::from_rotation_z(FRAC_PI_2);
    parts(
        shapes::cylinder(0.1, 2.8, 128),
        &mut [-0.8, 0.6, 1.5, -1.5, 0.0].map(across).into_iter(),
    );
    movers
}

/// The assembly at rest, with a plane that slides through it.
fn section() -> Movers {
    let mut movers = assembly("section", 0.0);
    let plane = shapes::height_field([2.0, 3.0], [1; 2], |_, _| 0.0);
    movers.models.push(Workload::from_shape("plane", &plane));
    movers.add(|angle| {
        at(DVec3::X * 2.5 * (angle + 0.1).sin()) * DAffine3::from_rotation_z(FRAC_PI_2)
    });
    movers
}

/// 200 chunks of a voxel terrain, each of 16 by 16 columns.
fn chunks() -> Movers {
    let height = |at: DVec3| (6.0 * (at.x / 9.0).sin() * (at.z / 7.0).cos()).round();
    let mut movers = objects("chunks");
    for corner in (0..200).map(|i: i32| dvec3((i % 20).into(), 0.0, (i / 20).into()) * 16.0) {
        let mut chunk = Workload::new("chunk", 3);
        let mut face = |from: DVec3, u: DVec3, v: DVec3| {
            chunk.append(
                &[from, from + u, from + u + v, from + v],
                &[0, 1, 2, 0, 2, 3],
                DAffine3::IDENTITY,
            );
        };
        for column in (0..256).map(|i: i32| dvec3((i % 16).into(), 0.0, (i / 16).into())) {
            let top = column.with_y(height(corner + column));
            face(top, DVec3::Z, DVec3::X);
            for (step, along) in [(DVec3::X, DVec3::Z), (DVec3::Z, DVec3::X)] {
                let rise = height(corner + column + step) - top.y;
                if rise != 0.0 {
                    face(top + step, along, DVec3::Y * rise);
                }
            }
        }
        movers.models.push(chunk);
        movers.add(|_| at(corner));
    }
    movers
}

/// 10,000 cubes that touch.
fn cubes() -> Movers {
    let mut movers = objects("cubes");
    movers
        .models
        .push(Workload::from_shape("cube", &shapes::cuboid([0.5; 3])));
    for i in 0..10_000 {
        movers.add(|_| at([i % 25, i / 25 % 20, i / 500].map(f64::from).into()));
    }
    movers
}

/// 10,000 overlapping smoke cards, which all face one oblique way.
fn cards() -> Movers {
    let (mut movers, mut random) = (objects("cards"), Random::new(7));
    let card = shapes::height_field([0.4; 2], [1; 2], |_, _| 0.0);
    movers.models.push(Workload::from_shape("card", &card));
    let tilt = random.rotation();
    for _ in 0..10_000 {
        let home = random.point(DVec3::NEG_ONE, DVec3::ONE);
        movers.add(|_| DAffine3::from_rotation_translation(tilt, home));
    }
    movers
}

/// 100 nested spheres that do not touch, each with its own `turn`.
fn shells(name: &'static str, mut turn: impl FnMut() -> DQuat) -> Movers {
    let mut movers = objects(name);
    movers
        .models
        .push(Workload::from_shape("shell", &shapes::sphere(1.0, 32, 16)));
    for shell in 0..100 {
        let (scale, turn) = (DVec3::splat(1.0 + f64::from(shell) / 10.0), turn());
        movers.add(|_| DAffine3::from_scale_rotation_translation(scale, turn, DVec3::ZERO));
    }
    movers
}
