//! Scenes made in code, each of which a sort by centroids draws wrongly.

mod aquarium;
mod boat;
mod fish;
mod still;

use std::fmt;

use bsp_geom::MaterialId;
use glam::DVec3;

use crate::model::{Geometry, Model};
use crate::{Camera, Projection};

/// A built-in scene.
///
/// ```
/// use bsp_render_soft::Demo;
///
/// let model = Demo::named("aquarium").unwrap().model();
/// assert_eq!(model.animations[0].duration(), 12.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Demo {
    /// A glass box holding a cylinder, all in one mesh.
    Glass,
    /// Panes that cross, beside planks that overlap in a cycle.
    Panes,
    /// Fish and bubbles in a tank, and a boat that floats half under water and carries a crate.
    /// It loops every 12 seconds.
    Aquarium,
}

impl Demo {
    /// Every demo.
    pub const ALL: &[Self] = &[Self::Glass, Self::Panes, Self::Aquarium];

    /// What the command line calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Glass => "glass",
            Self::Panes => "panes",
            Self::Aquarium => "aquarium",
        }
    }

    /// The demo with the given [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|demo| demo.name() == name)
    }

    /// A view that shows it well.
    pub fn camera(self) -> Camera {
        let (eye, target) = match self {
            Self::Glass => ([3.9, 3.0, 5.6], [0.0, -0.1, 0.0]),
            Self::Panes => ([2.5, 5.0, 20.0], [0.0, 0.0, 0.0]),
            Self::Aquarium => ([2.9, 4.1, 7.0], [0.06, 1.0, 0.0]),
        };
        let lens = Projection::Perspective { fov_degrees: 30.0 };
        Camera::new(eye, target, DVec3::Y, lens).expect("the demos' cameras are valid")
    }

    /// Builds the scene, with its camera as the default one.
    pub fn model(self) -> Model {
        let mut model = match self {
            Self::Glass => still::glass(),
            Self::Panes => still::panes(),
            Self::Aquarium => aquarium::aquarium(),
        };
        model.default_camera = Some(self.camera());
        model
    }
}

impl fmt::Display for Demo {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// A geometry with nothing in it yet.
fn empty() -> Geometry {
    Geometry::new::<DVec3>(&[])
}

/// Adds a polygon with vertices of its own.
fn add_face(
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
fn box_faces(centre: impl Into<DVec3>, half: impl Into<DVec3>) -> [[DVec3; 4]; 6] {
    let (centre, half) = (centre.into(), half.into());
    std::array::from_fn(|face| {
        let sign = if face % 2 == 0 { -1.0 } else { 1.0 };
        let [out, u, v] = [0, 1, 2].map(|turn| DVec3::AXES[(face / 2 + turn) % 3] * half);
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(along, up)| centre + (out + u * along) * sign + v * up)
    })
}

fn add_box(
    geometry: &mut Geometry,
    material: MaterialId,
    centre: impl Into<DVec3>,
    half: impl Into<DVec3>,
) {
    for face in box_faces(centre, half) {
        add_face(geometry, material, face);
    }
}

/// Adds a sheet of `columns` by `rows` cells, each in the material that `material` gives its place.
/// `point` takes shares from 0 to 1 of the width and the length.
fn add_sheet(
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
            // A sheet that tapers to a point has half-empty cells there.
            if geometry.area_vector(&triangle).length() > 1e-9 {
                geometry.polygon(material(column, row), &triangle);
            }
        }
    }
}
