//! Scenes of many parts that fit together, for measuring what a scene costs.

use bsp_geom::glam::{DAffine3, DVec3, dvec3};
use bsp_geom::shapes;

use crate::scenes::{assembly, at, objects, water};
use crate::{Movers, Random, Workload};

/// Parts that move apart from the middle and close again. Without any, they are those of a generated gearbox.
pub fn exploding(parts: Option<Vec<Workload>>) -> Movers {
    let Some(parts) = parts else {
        return assembly("gearbox", 0.4);
    };
    let center = |part: &Workload| part.bounds().0.midpoint(part.bounds().1);
    let middle = parts.iter().map(center).sum::<DVec3>() / parts.len() as f64;
    let mut movers = objects("assembly");
    for part in parts {
        let away = center(&part) - middle;
        movers.models.push(part);
        movers.add(|angle| at(away * 0.2 * (1.0 - angle.cos())));
    }
    movers
}

/// Unit cubes on a grid with so many along each axis, each of which circles its place.
fn cubes(name: &'static str, [x, y, z]: [u32; 3], spacing: f64, radius: f64) -> Movers {
    let (mut movers, mut random) = (objects(name), Random::new(8));
    (movers.models).push(Workload::from_shape("cube", &shapes::cuboid([0.5; 3])));
    for i in 0..x * y * z {
        let home = DVec3::from([i % x, i / x % y, i / x / y].map(f64::from)) * spacing;
        let turn = random.rotation();
        movers.add(|angle| at(home + turn * dvec3(angle.sin(), 0.0, angle.cos()) * radius));
    }
    movers
}

/// 100,000 cubes that touch nothing.
pub fn lattice() -> Movers {
    cubes("100,000 cubes apart", [50, 40, 50], 2.0, 0.3)
}

/// 1,000 cubes that overlap by about 0.001, as a physics engine leaves them.
pub fn stack() -> Movers {
    cubes("a stack of 1,000", [10; 3], 0.999, 0.0002)
}

/// 500 balls that touch each other, and bob in waves.
pub fn ball_pit() -> Movers {
    let (mut movers, mut random) = (Movers::new("500 balls", water()), Random::new(9));
    (movers.models).push(Workload::from_shape("ball", &shapes::sphere(0.024, 16, 8)));
    for i in 0..500 {
        let home = dvec3(
            f64::from(i % 25) / 25.0 - 0.48,
            0.0,
            f64::from(i / 25) / 22.0 - 0.45,
        );
        let turn = random.rotation();
        movers.add(|angle| {
            let circling = turn * dvec3(angle.sin(), 0.0, angle.cos()) * 0.01;
            DAffine3::from_rotation_translation(turn, home + circling)
        });
    }
    movers
}
