//! A ray-cast judge of order and coverage, for any sorter's output.
//!
//! It shares no logic with splitting or with the tolerance policy, and derives its own bound.
//!
//! ```
//! use bsp_geom::check::Checker;
//! use bsp_geom::{Mesh, View};
//!
//! let pane = |z| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
//! let mesh = Mesh::from_triangles(&[pane(0.0), pane(1.0)].concat(), &[0, 1, 2, 3, 4, 5])?;
//!
//! let mut checker = Checker::new();
//! let source = checker.add(&mesh);
//! let as_listed = || mesh.elements().map(|part| (source, part.primitive(), part.positions()));
//! assert!(checker.check(View::eye([0.2, 0.2, 5.0])?, as_listed()).passed());
//! assert!(checker.check(View::eye([0.2, 0.2, -5.0])?, as_listed()).wrong > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What counts as wrong
//!
//! The order must be exact for a scene whose coordinates are each moved by at most 2⁻²¹ of the extent
//! along that axis, and four times their [rounding](crate::Precision::rounding) or 2⁻⁴⁶ of their magnitude.
//!
//! The bound is taken in each mesh's own space and carried through its transform. Unless the scene
//! is one untransformed mesh, the same bound for the whole scene in world space is added, with the
//! precision of the transform.
//!
//! - **Order.** Two fragments are out of order if they stay so under every such movement: the ray
//!   is clear of their boundaries, and the depths at which it can meet them do not overlap. Rays go
//!   through the inside of polygons, through points, through points along segments, and through
//!   the apparent crossings of segments. A point that lines up exactly with another mark goes by
//!   depth too. Two segments that lie in one plane with the eye are not judged against each other,
//!   nor against points where they are not by depth.
//! - **Ties.** Fragments that coincide go polygons, lines, points; then in the order in which their
//!   sources were added; then by primitive. They coincide if they do so exactly, or if one is a
//!   polygon and only the input's rounding parts their primitives. That second kind is judged 32
//!   bounds inside both fragments, and not where a third surface comes within the bound without
//!   lying on both.
//! - **Coverage.** Every fragment lies on its primitive, and a primitive's fragments add up to it
//!   in size and winding, within the bound.
//!
//! Order and ties are sampled by rays. Coverage is checked for every primitive.

mod bvh;
mod coverage;
mod crossings;
mod painting;
mod rays;
mod report;
mod sightline;
mod space;
mod ties;

use glam::DVec3;

use self::painting::Painting;
pub use self::report::{Culprit, Fault, Report};
use crate::{Element, Mesh, PrimitiveId, Transform, View};

/// Names a mesh that was added to a [`Checker`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceId(usize);

#[derive(Clone, Debug)]
struct Source<'a> {
    mesh: &'a Mesh,
    transform: Transform,
}

impl Source<'_> {
    fn world_corners(&self, element: Element<'_>) -> impl Iterator<Item = DVec3> {
        let affine = self.transform.affine();
        element.positions().map(move |p| affine.transform_point3(p))
    }
}

/// The meshes of a scene, against which orders are judged.
#[derive(Clone, Debug)]
pub struct Checker<'a> {
    sources: Vec<Source<'a>>,
    rays: usize,
}

impl Default for Checker<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Checker<'a> {
    /// An empty scene, to be checked with up to 20,000 rays.
    pub fn new() -> Self {
        Self {
            sources: Vec::new(),
            rays: 20_000,
        }
    }

    /// Sets the most rays that a check aims at fragments. Crossings of segments come on top.
    ///
    /// Fewer are cast in a small scene, and where each ray meets many hundreds of fragments.
    #[must_use]
    pub fn with_rays(self, rays: usize) -> Self {
        Self { rays, ..self }
    }

    /// Adds a mesh that is given in world space.
    pub fn add(&mut self, mesh: &'a Mesh) -> SourceId {
        self.add_transformed(mesh, Transform::IDENTITY)
    }

    /// Adds an instance of a mesh.
    pub fn add_transformed(&mut self, mesh: &'a Mesh, transform: impl Into<Transform>) -> SourceId {
        let transform = transform.into();
        self.sources.push(Source { mesh, transform });
        SourceId(self.sources.len() - 1)
    }

    /// Judges the order, ties and coverage of `fragments`, which are listed far to near.
    ///
    /// Each has the world-space corners of a point, a segment or a convex polygon.
    pub fn check<C: IntoIterator<Item = DVec3>>(
        &self,
        view: View,
        fragments: impl IntoIterator<Item = (SourceId, PrimitiveId, C)>,
    ) -> Report {
        let mut report = Report::default();
        match Painting::new(&self.sources, fragments) {
            Ok(painting) => {
                let sight = painting.space.sight(view);
                rays::cast(&painting, &self.sources, view, self.rays, &mut report);
                crossings::cast(&painting, sight, self.rays, &mut report);
                coverage::check(&painting, &self.sources, &mut report);
            }
            Err(unmeasurable) => report.record(Fault::Stray(unmeasurable)),
        }
        report
    }
}
