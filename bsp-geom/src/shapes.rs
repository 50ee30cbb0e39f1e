//! Basic shapes as indexed triangles, centred on the origin with y up.
//!
//! ```
//! use bsp_geom::{Mesh, shapes};
//!
//! let ball = shapes::sphere(1.0, 16, 8);
//! let mesh = Mesh::from_triangles(&ball.positions, &ball.indices)?;
//! assert_eq!(mesh.elements().count(), 224);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::f64::consts::{PI, TAU};

use glam::{DVec3, dvec3};

/// Triangles that share their vertices and wind counter-clockwise seen from outside.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shape {
    /// The vertices.
    pub positions: Vec<DVec3>,
    /// Three indices into `positions` for each triangle.
    pub indices: Vec<u32>,
}

impl Shape {
    /// Adds a quad as two triangles, or as one where two neighbouring corners are one vertex.
    fn push_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        for [p, q, r] in [[a, b, c], [a, c, d]] {
            if p != q && q != r && r != p {
                self.indices.extend([p, q, r]);
            }
        }
    }

    /// Covers a grid with quads, given the vertex at each column and row.
    fn push_grid(&mut self, columns: u32, rows: u32, vertex: impl Fn(u32, u32) -> u32) {
        for row in 0..rows {
            for column in 0..columns {
                let cell = [(0, 0), (0, 1), (1, 1), (1, 0)];
                self.push_quad(cell.map(|(i, j)| vertex(column + i, row + j)));
            }
        }
    }

    /// Adds a circle of vertices around the y axis.
    fn push_ring(&mut self, radius: f64, y: f64, segments: u32) {
        self.positions.extend((0..segments).map(|segment| {
            let (sin, cos) = (TAU * f64::from(segment) / f64::from(segments)).sin_cos();
            dvec3(radius * sin, y, radius * cos)
        }));
    }
}

/// A box that reaches `half_size` from its centre along each axis: 8 vertices, 12 triangles.
pub fn cuboid(half_size: impl Into<DVec3>) -> Shape {
    const FACES: [[u32; 4]; 6] = [
        [4, 5, 7, 6],
        [0, 2, 3, 1],
        [1, 3, 7, 5],
        [0, 4, 6, 2],
        [2, 6, 7, 3],
        [0, 1, 5, 4],
    ];
    let half_size = half_size.into();
    let sign = |corner: u32, axis: u32| if corner >> axis & 1 == 1 { 1.0 } else { -1.0 };
    let mut shape = Shape::default();
    shape
        .positions
        .extend((0..8).map(|i| half_size * dvec3(sign(i, 0), sign(i, 1), sign(i, 2))));
    for face in FACES {
        shape.push_quad(face);
    }
    shape
}

/// A sphere of `2 * segments * (rings - 1)` triangles, with at least 3 segments and 2 rings.
pub fn sphere(radius: f64, segments: u32, rings: u32) -> Shape {
    let rings = rings.max(2);
    let profile = (1..rings).map(|ring| {
        let (sin, cos) = (PI * f64::from(ring) / f64::from(rings)).sin_cos();
        (radius * sin, radius * cos)
    });
    revolve(radius, profile, segments)
}

/// A closed cylinder along y, of `4 * segments` triangles, with at least 3 segments.
pub fn cylinder(radius: f64, half_height: f64, segments: u32) -> Shape {
    let profile = [(radius, half_height), (radius, -half_height)];
    revolve(half_height, profile, segments)
}

/// Turns a profile of (radius, y), listed from the top down, and closes it at two poles.
fn revolve(pole: f64, profile: impl IntoIterator<Item = (f64, f64)>, segments: u32) -> Shape {
    let segments = segments.max(3);
    let mut shape = Shape::default();
    shape.positions.extend([DVec3::Y * pole, DVec3::Y * -pole]);
    let mut rows = 1;
    for (radius, y) in profile {
        shape.push_ring(radius, y, segments);
        rows += 1;
    }
    shape.push_grid(segments, rows, |column, row| match row {
        0 => 0,
        _ if row == rows => 1,
        _ => 2 + (row - 1) * segments + column % segments,
    });
    shape
}

/// A torus around y, of `2 * segments * sides` triangles, with at least 3 of each.
///
/// `radius` reaches the middle of the tube.
pub fn torus(radius: f64, tube_radius: f64, segments: u32, sides: u32) -> Shape {
    let (segments, sides) = (segments.max(3), sides.max(3));
    let mut shape = Shape::default();
    for side in 0..sides {
        let (sin, cos) = (TAU * f64::from(side) / f64::from(sides)).sin_cos();
        shape.push_ring(radius + tube_radius * sin, tube_radius * cos, segments);
    }
    shape.push_grid(segments, sides, |column, row| {
        row % sides * segments + column % segments
    });
    shape
}

/// The surface `y = height(x, z)`, facing up, over x and z within `half_size` of the origin.
///
/// It has `cells` quads along x and z (at least one each), each of two triangles. Vertices are
/// listed row by row, x changing fastest.
pub fn height_field(
    half_size: [f64; 2],
    cells: [u32; 2],
    mut height: impl FnMut(f64, f64) -> f64,
) -> Shape {
    let [columns, rows] = cells.map(|count| count.max(1));
    let spread = |step: u32, steps: u32| 2.0 * f64::from(step) / f64::from(steps) - 1.0;
    let mut shape = Shape::default();
    for row in 0..=rows {
        for column in 0..=columns {
            let x = half_size[0] * spread(column, columns);
            let z = half_size[1] * spread(row, rows);
            shape.positions.push(dvec3(x, height(x, z), z));
        }
    }
    shape.push_grid(columns, rows, |column, row| row * (columns + 1) + column);
    shape
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn triangles(shape: &Shape) -> impl Iterator<Item = [DVec3; 3]> {
        let corners = |t: &[u32]| [0, 1, 2].map(|i| shape.positions[t[i] as usize]);
        shape.indices.chunks(3).map(corners)
    }

    #[test]
    fn solids_are_closed_and_wind_outwards() {
        for (shape, count, volume) in [
            (cuboid([1.0, 2.0, 3.0]), 12, 48.0),
            (sphere(2.0, 64, 32), 3968, 4.0 / 3.0 * PI * 8.0),
            (cylinder(2.0, 3.0, 64), 256, PI * 4.0 * 6.0),
            (torus(3.0, 1.0, 64, 32), 4096, TAU * 3.0 * PI),
        ] {
            assert_eq!(shape.indices.len(), 3 * count);
            let edges: HashSet<_> = (shape.indices.chunks(3))
                .flat_map(|t| [(t[0], t[1]), (t[1], t[2]), (t[2], t[0])])
                .collect();
            assert_eq!(edges.len(), 3 * count);
            assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
            let cones = triangles(&shape).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0);
            assert!((cones.sum::<f64>() / volume - 1.0).abs() < 0.01);
        }
    }

    #[test]
    fn a_height_field_faces_up_and_spans_its_range() {
        let field = height_field([2.0, 3.0], [4, 5], |x, z| x * z);
        assert_eq!(triangles(&field).count(), 40);
        assert!(triangles(&field).all(|[a, b, c]| (b - a).cross(c - a).y > 0.0));
        assert_eq!(field.positions[0], dvec3(-2.0, 6.0, -3.0));
        assert_eq!(field.positions[29], dvec3(2.0, 6.0, 3.0));
    }
}
