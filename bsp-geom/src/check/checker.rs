use glam::DVec3;

use super::order::JudgedOrder;
use super::report::{Fault, Report};
use super::source::{CheckedMesh, SourceId};
use super::{coverage, crossings, rays};
use crate::{Mesh, PrimitiveId, Transform, View};

/// The meshes of a scene, against which orders are judged.
#[derive(Clone, Debug)]
pub struct Checker<'a> {
    sources: Vec<CheckedMesh<'a>>,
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
        self.sources.push(CheckedMesh { mesh, transform });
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
        match JudgedOrder::new(&self.sources, fragments) {
            Ok(order) => {
                report.fragments = order.len();
                rays::cast(&order, view, self.rays, &mut report);
                crossings::cast(&order, view, self.rays, &mut report);
                coverage::check(&order, &mut report);
            }
            Err(unmeasurable) => report.record(Fault::Stray(unmeasurable)),
        }
        report
    }
}
