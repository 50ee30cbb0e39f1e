use std::collections::HashMap;

use bsp_geom::{Tolerance, View};
use bsp_tree::internals::Tiling;

use crate::{Defect, Owner, Scene, order};

impl Scene {
    /// Checks that parents, children and world transforms agree, and, if nothing has changed since
    /// the last frame, that its fragments add up to exactly what is shown.
    ///
    /// # Errors
    /// The first [`Defect`] found.
    pub fn validate(&self) -> Result<(), Defect> {
        for body in self.bodies.iter() {
            let parent = body.parent.map(|parent| &self.bodies[parent]);
            let is_its_child = |&child| self.bodies[child].parent == Some(body.id);
            let agrees = parent.is_none_or(|parent| parent.children.contains(&body.id))
                && body.children.iter().all(is_its_child)
                && body.pose_under(parent) == Some(body.pose);
            if !agrees {
                return Err(Defect::Hierarchy(body.owner));
            }
        }
        (self.current_view()).map_or(Ok(()), |view| self.validate_frame(view))
    }

    fn validate_frame(&self, view: View) -> Result<(), Defect> {
        let mut totals = HashMap::<_, Tiling>::new();
        for fragment in order::fragments(self.contents(), &self.viewer, view, |_| true) {
            let source = fragment.source().map(|source| source.id());
            let total = totals.entry((fragment.owner(), source)).or_default();
            total.add(fragment.ring().map(|vertex| vertex.position));
        }
        for body in self.shown() {
            // The builder cuts in the world, so its new corners carry the rounding of coordinates there.
            let noise =
                Tolerance::of_arithmetic(&body.pose.bounds).transformed(&body.pose.to_local);
            for element in body.tree.mesh().elements() {
                let total = totals.remove(&(body.owner, Some(element.id())));
                if !total.is_some_and(|tiling| tiling.adds_up_to(element, noise)) {
                    return Err(Defect::Coverage(body.owner));
                }
            }
        }
        for owner in self.particles().map(|(id, _)| Owner::Particle(id)) {
            if totals.remove(&(owner, None)).map(|it| it.pieces()) != Some(1) {
                return Err(Defect::Coverage(owner));
            }
        }
        let extra = totals.keys().next();
        extra.map_or(Ok(()), |&(owner, _)| Err(Defect::Coverage(owner)))
    }
}
