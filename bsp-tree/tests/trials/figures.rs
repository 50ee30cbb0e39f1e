//! Small scenes written out by their corners, and what lies along a ray through them.

use bsp_geom::glam::{DAffine3, DVec3, dvec3};
use bsp_geom::shapes::Shape;
use bsp_geom::{Mesh, MeshBuilder, Precision, View};

/// The corners of a point, a segment or a polygon.
pub(crate) type Ring = Vec<DVec3>;

pub(crate) fn ring<const N: usize>(corners: [[f64; 3]; N]) -> Ring {
    corners.map(DVec3::from).into()
}

/// The surface `z = height(x, y)` over a rectangle, facing +z.
pub(crate) fn pane(x: [f64; 2], y: [f64; 2], height: impl Fn(f64, f64) -> f64) -> Ring {
    let corners = [(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])];
    corners.map(|(x, y)| dvec3(x, y, height(x, y))).into()
}

/// The level square `[-half, half]²` at a height.
pub(crate) fn square(half: f64, z: f64) -> Ring {
    pane([-half, half], [-half, half], |_, _| z)
}

pub(crate) fn triangles(shape: &Shape) -> Vec<Ring> {
    let corners = |t: &[u32]| t.iter().map(|&i| shape.positions[i as usize]).collect();
    shape.indices.chunks(3).map(corners).collect()
}

pub(crate) fn transformed(rings: &[Ring], affine: DAffine3) -> Vec<Ring> {
    let corners = |ring: &Ring| ring.iter().map(|&p| affine.transform_point3(p)).collect();
    rings.iter().map(corners).collect()
}

/// A mesh whose primitive `i` is ring `i`.
pub(crate) fn mesh(rings: &[Ring]) -> Mesh {
    rounded_mesh(rings, Precision::Double)
}

pub(crate) fn rounded_mesh(rings: &[Ring], precision: Precision) -> Mesh {
    let positions = rings.concat();
    let mut builder = match precision {
        Precision::Single => {
            MeshBuilder::new(&positions.iter().map(|p| p.as_vec3()).collect::<Vec<_>>())
        }
        _ => MeshBuilder::new(&positions),
    };
    let mut indices = 0..;
    for ring in rings {
        let corners: Vec<u32> = indices.by_ref().take(ring.len()).collect();
        match *corners {
            [point] => builder.point(point),
            [start, end] => builder.segment([start, end]),
            _ => builder.polygon(&corners),
        }
        .unwrap();
    }
    builder.build()
}

pub(crate) fn eye(position: impl Into<DVec3>) -> View {
    View::eye(position.into()).unwrap()
}

pub(crate) fn looking(direction: impl Into<DVec3>) -> View {
    View::direction(direction.into()).unwrap()
}

/// The names of the fragments on the line of sight through `target`, the last painted first.
///
/// For a right order that is near to far. Where the line meets a cut, the name comes once.
pub(crate) fn layers<T: PartialEq>(
    painted: impl Iterator<Item = (T, Ring)>,
    view: View,
    target: impl Into<DVec3>,
) -> Vec<T> {
    let target = target.into();
    let direction = view.ray_direction(target).normalize();
    let is_met = |ring: &Ring| {
        let seen = |i: usize| (ring[i % ring.len()] - target).cross(direction);
        let turns = || (0..ring.len()).map(|i| seen(i).cross(seen(i + 1)).dot(direction));
        match ring.len() {
            1 => seen(0).length() < 1e-9,
            2 => turns().all(|turn| turn.abs() < 1e-9) && seen(0).dot(seen(1)) < 0.0,
            _ => turns().any(|turn| turn > 0.0) != turns().any(|turn| turn < 0.0),
        }
    };
    let met = painted.filter(|(_, ring)| is_met(ring));
    let mut names: Vec<_> = met.map(|(name, _)| name).collect();
    names.dedup();
    names.reverse();
    names
}
