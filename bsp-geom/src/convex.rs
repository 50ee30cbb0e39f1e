use glam::DVec3;
use smallvec::SmallVec;

use crate::contact::ShapeRef;
use crate::convex_shape::ConvexShape;
use crate::mesh::RawElement;
use crate::split::{Cutter, Side};
use crate::split_plane::SplitPlane;
use crate::vertex::Vertex;
use crate::{Aabb, Element, Kind, Plane, Tolerance, area_vector};

/// A flat convex polygon, a segment or a point, with the tolerance of its source.
///
/// It comes from [`Element::to_convex`], and so is finite and valid.
#[derive(Clone, Debug, PartialEq)]
pub struct Convex {
    vertices: SmallVec<[Vertex; 4]>,
    tolerance: Tolerance,
}

/// Where a [`Convex`] lies with respect to a plane.
#[derive(Clone, Debug, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "boxing would allocate at each cut"
)]
pub enum Split {
    /// It is behind, and perhaps touches the plane.
    Back,
    /// Every corner is on the plane.
    On,
    /// It is in front, and perhaps touches the plane.
    Front,
    /// It spans the plane, and these two parts tile it.
    Both {
        /// The part behind.
        back: Convex,
        /// The part in front.
        front: Convex,
    },
}

impl Element<'_> {
    /// A copy that stands alone.
    pub fn to_convex(&self) -> Convex {
        Convex {
            vertices: RawElement(*self).ring().collect(),
            tolerance: self.tolerance(),
        }
    }
}

impl Convex {
    /// Its corners, in the source's winding.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        self.vertices.iter().map(|vertex| vertex.position)
    }

    /// Polygon, segment or point.
    pub fn kind(&self) -> Kind {
        Kind::with_corners(self.vertices.len())
    }

    /// Its area, which is zero unless it is a polygon.
    pub fn area(&self) -> f64 {
        area_vector(self.positions()).length() / 2.0
    }

    /// Tells which side of a plane it is on, and cuts it if it is on both, as a tree or a scene would.
    ///
    /// A corner within [tolerance](Tolerance) of the plane needs no cut, unless the two meet at so shallow
    /// an angle that the corner is far from where they cross.
    pub fn split(&self, plane: &Plane) -> Split {
        let noise = Tolerance::of_arithmetic(&Aabb::around(self.positions()));
        let split = SplitPlane::new(*plane, self.tolerance, noise);
        let corners = SmallVec::<[DVec3; 4]>::from_iter(self.positions());
        let shape = ShapeRef {
            corners: &corners,
            tolerance: self.tolerance,
            plane: Plane::of_polygon(self.positions()),
        };
        match split.side_of(shape, shape.span(plane)) {
            Side::Back => Split::Back,
            Side::On => Split::On,
            Side::Front => Split::Front,
            Side::Both => {
                let (mut cutter, margin) = (Cutter::default(), split.cutting_margin(shape));
                let halves = cutter.cut(&self.vertices, plane, margin, |_| Vertex::UNNUMBERED);
                let [back, front] = halves.map(|half| Self {
                    vertices: half.into(),
                    tolerance: self.tolerance,
                });
                Split::Both { back, front }
            }
        }
    }
}
