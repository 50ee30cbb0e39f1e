//! Objects that change shape.

use std::mem;

use bsp_geom::{Position, View};
use bsp_tree::internals::Deformer;

use super::state::{DeformedObject, Scene};
use crate::body::BodyId;
use crate::error::Error;
use crate::handle::ObjectId;

impl Scene {
    /// Gives an object's faces new positions, one for each vertex of its mesh, in the object's space.
    ///
    /// Each frame then orders the object for that frame's view alone, which is much quicker than building
    /// a tree: water seen from above needs no cut at all. It stays exact with the eye inside it, where it
    /// passes through itself, and in contact with other objects. A shape that is kept while the view
    /// changes gets an ordinary tree again, once that is the cheaper way.
    ///
    /// A polygon that was whole, or had no area, becomes the fan of triangles from its first corner. Faces
    /// are left out for as long as they have no area or are not finite.
    ///
    /// ```
    /// use bsp_dynamic::geom::{glam::{DAffine3, DVec3}, shapes};
    /// use bsp_dynamic::{Scene, Tree, View};
    ///
    /// let calm = shapes::height_field([5.0, 5.0], [20, 20], |_, _| 0.0);
    /// let mut scene = Scene::default();
    /// let water = scene.add(Tree::from_triangles(&calm.positions, &calm.indices)?, DAffine3::IDENTITY)?;
    /// for time in [0.0, 0.1, 0.2] {
    ///     let wave = |at: &DVec3| at.with_y(0.2 * (at.x + time).sin());
    ///     scene.deform(water, &Vec::from_iter(calm.positions.iter().map(wave)))?;
    ///     let frame = scene.frame(View::eye([1.0, 20.0, 2.0])?)?;
    ///     assert_eq!(frame.indices().len(), calm.indices.len());
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::StaleHandle`], [`Error::OutOfRange`], or [`Error::Input`] if the positions are too few,
    /// too many or out of range.
    pub fn deform<P: Position>(&mut self, object: ObjectId, positions: &[P]) -> Result<(), Error> {
        let id = self.body_id(object)?;
        let (kept, tree) = (self.deformed.remove(&id), &self.bodies[id].tree);
        let was_deformed = kept.is_some();
        let mut deformed = kept.unwrap_or_else(|| DeformedObject {
            given: tree.clone(),
            deformer: Deformer::new(tree),
        });
        let proposed = deformed.deformer.propose(positions).map_err(Error::from);
        let outcome = proposed.and_then(|mesh| {
            self.swap_tree(id, mesh.unordered())?;
            deformed.deformer.accept(mesh);
            Ok(())
        });
        if was_deformed || outcome.is_ok() {
            self.deformed.insert(id, deformed);
        }
        outcome
    }

    /// Gives each deformed body that is shown a tree that is right for a view, for as long as the budget lasts.
    pub(super) fn order_deformed(&mut self, view: View) -> Result<(), Error> {
        self.deforming_work = 0;
        self.unordered.clear();
        let mut deformed = mem::take(&mut self.deformed);
        let outcome = (deformed.iter_mut())
            .try_for_each(|(&id, deformed)| self.order_one(id, &mut deformed.deformer, view));
        self.deformed = deformed;
        outcome
    }

    fn order_one(&mut self, id: BodyId, deformer: &mut Deformer, view: View) -> Result<(), Error> {
        let body = &self.bodies[id];
        if !body.pose.shown {
            return Ok(());
        }
        let (limit, over_limit) = self.fragment_limit(body.tree.mesh().elements().len());
        let budget = self.work_budget.saturating_sub(self.deforming_work);
        let ordered = deformer.order(body.view_inside(&view), limit, budget);
        let ordered = ordered.map_err(|_| over_limit)?;
        self.deforming_work += ordered.work;
        self.unordered.extend((!deformer.is_exact()).then_some(id));
        ordered.tree.map_or(Ok(()), |tree| self.swap_tree(id, tree))
    }
}
