//! What the demos are built from.

use bsp_geom::MaterialId;
use glam::DVec3;

use crate::model::Geometry;
use crate::{Color, Material};

/// A geometry with nothing in it yet.
pub(super) fn empty() -> Geometry {
    Geometry::new::<DVec3>(&[])
}

/// Adds a polygon with vertices of its own.
pub(super) fn add_face(
    geometry: &mut Geometry,
    material: MaterialId,
    corners: impl IntoIterator<Item = impl Into<DVec3>>,
) {
    let first = geometry.positions.len() as u32;
    geometry
        .positions
        .extend(corners.into_iter().map(Into::into));
    let vertices: Vec<u32> = (first..geometry.positions.len() as u32).collect();
    geometry.polygon(material, &vertices);
}

/// The faces of a box, wound outwards: -x, +x, -y, +y, -z, +z.
pub(super) fn box_faces(center: impl Into<DVec3>, half: impl Into<DVec3>) -> [[DVec3; 4]; 6] {
    let (center, half) = (center.into(), half.into());
    std::array::from_fn(|face| {
        let sign = if face % 2 == 0 { -1.0 } else { 1.0 };
        let [out, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(face / 2 + turn) % 3] * half);
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(along, up)| center + (out + u * along) * sign + v * up)
    })
}

pub(super) fn add_box(
    geometry: &mut Geometry,
    material: MaterialId,
    center: impl Into<DVec3>,
    half: impl Into<DVec3>,
) {
    for face in box_faces(center, half) {
        add_face(geometry, material, face);
    }
}

/// Adds a grid of `columns` by `rows` cells, each in the material that `material` gives its place.
/// `point` takes shares from 0 to 1 of the width and the length.
pub(super) fn add_grid(
    geometry: &mut Geometry,
    [columns, rows]: [u32; 2],
    point: impl Fn(f64, f64) -> DVec3,
    material: impl Fn(u32, u32) -> MaterialId,
) {
    let first = geometry.positions.len() as u32;
    for row in 0..=rows {
        let v = f64::from(row) / f64::from(rows);
        let along = (0..=columns).map(|column| point(f64::from(column) / f64::from(columns), v));
        geometry.positions.extend(along);
    }
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let a = first + row * (columns + 1) + column;
        let (b, c, d) = (a + 1, a + columns + 2, a + columns + 1);
        for triangle in [[a, b, c], [a, c, d]] {
            // A grid that tapers to a point has half-empty cells there.
            if geometry.area_vector(&triangle).length() > 1e-9 {
                geometry.polygon(material(column, row), &triangle);
            }
        }
    }
}

/// A material for closed, opaque shapes, whose backs never show.
pub(super) fn solid(color: Color) -> Material {
    Material {
        double_sided: false,
        ..Material::new(color)
    }
}
