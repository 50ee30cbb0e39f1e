//! Hands frames to the independent judge in [`bsp_geom::check`].

use std::collections::HashMap;

use bsp_geom::check::{Checker, Report};
use bsp_geom::{MeshBuilder, Precision, PrimitiveId};

use crate::{Frame, Owner};

impl Frame<'_> {
    /// Casts rays at [`fragments`](Self::fragments) to see that they keep the promise.
    ///
    /// In the report, the static part is source 0. The objects that are shown follow in the order
    /// of adding, and the last source is all the particles, in that order too.
    ///
    /// ```
    /// use bsp_dynamic::geom::{glam::DAffine3, shapes};
    /// use bsp_dynamic::{Scene, Tree, View};
    ///
    /// let ring = shapes::torus(2.0, 0.5, 16, 8);
    /// let ring = Tree::from_triangles(&ring.positions, &ring.indices)?;
    /// let mut scene = Scene::new(ring.clone());
    /// scene.add(ring, DAffine3::from_rotation_x(1.0))?;
    /// let report = scene.frame(View::eye([5.0, 1.0, 2.0])?)?.check();
    /// assert!(report.passed(), "{report}");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(&self) -> Report {
        let scene = self.scene();
        let mut bodies: Vec<_> = scene.shown().collect();
        bodies.sort_by_key(|body| body.rank);
        let mut particles: Vec<_> = scene.particles.slots.values().collect();
        particles.sort_by_key(|particle| particle.id);

        let positions: Vec<_> = particles.iter().map(|p| p.position).collect();
        let precision = particles.iter().map(|p| p.precision).reduce(Precision::max);
        let mut cloud = MeshBuilder::with_precision(&positions, precision.unwrap_or_default());
        let mut numbers: HashMap<Owner, PrimitiveId> = HashMap::new();
        for (particle, index) in particles.iter().zip(0..) {
            let number = cloud.point(index).expect("particles are in range");
            numbers.insert(Owner::Particle(particle.id), number);
        }
        let cloud = cloud.build();

        let mut checker = Checker::new();
        let mut sources = HashMap::new();
        for body in bodies {
            let source = checker.add_transformed(body.tree.mesh(), body.pose.world);
            sources.insert(body.owner, source);
        }
        let cloud = checker.add(&cloud);
        let named = self.fragments().map(|fragment| {
            let owner = fragment.owner();
            let source = sources.get(&owner).copied().unwrap_or(cloud);
            let primitive = numbers.get(&owner).copied().unwrap_or(fragment.primitive());
            (source, primitive, fragment.positions())
        });
        checker.check(self.view(), named)
    }
}
