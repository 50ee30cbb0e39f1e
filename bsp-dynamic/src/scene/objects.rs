//! Adding, editing and removing objects.

use std::mem;

use bsp_geom::glam::DVec3;
use bsp_geom::{Position, Transform};
use bsp_tree::Tree;
use bsp_tree::internals::is_in_range;

use super::Scene;
use crate::body::{Body, BodyId};
use crate::handle::Rank;
use crate::{Error, ObjectId, Owner, OwnerIndex, Placement};

/// Objects. Every method that takes a handle returns [`Error::StaleHandle`] for a stale one.
///
/// ```
/// use bsp_dynamic::geom::glam::{Affine3A, Vec3};
/// use bsp_dynamic::{Error, Scene, Tree};
///
/// let mut scene = Scene::default();
/// let cargo = scene.add(Tree::default(), Affine3A::from_translation(Vec3::Y))?;
/// let boat = scene.add(Tree::default(), Affine3A::from_translation(Vec3::X))?;
/// scene.set_parent(cargo, Some(boat))?;
/// assert_eq!(scene.world_transform(cargo)?.affine().translation.to_array(), [1.0, 1.0, 0.0]);
///
/// scene.remove(boat)?;
/// assert_eq!(scene.set_visible(cargo, false), Err(Error::StaleHandle));
/// # Ok::<(), Error>(())
/// ```
impl Scene {
    /// Adds an instance of a tree. Instances share the tree, and each has its own copy of the vertices.
    ///
    /// # Errors
    /// As [`set_transform`](Self::set_transform).
    pub fn add(&mut self, tree: Tree, transform: impl Into<Transform>) -> Result<ObjectId, Error> {
        let transform = transform.into();
        transform.validate()?;
        let mut body = Body::new(tree, transform);
        body.pose = body.pose_under(None).ok_or(Error::OutOfRange)?;

        let rank = Rank::next();
        let key = self.handles.insert_with_key(|key| {
            (body.owner, body.rank) = (Owner::Object(ObjectId { rank, key }), rank);
            body.index = OwnerIndex(self.owners.insert_with(|_| body.owner));
            self.fragments += body.tree.root().len();
            BodyId(self.bodies.insert_with(|number| Body {
                id: BodyId(number),
                ..body
            }))
        });
        self.bodies[self.handles[key]].store_vertices(&mut self.pool);
        self.changed.add(self.handles[key]);
        Ok(ObjectId { rank, key })
    }

    /// Removes an object and all its descendants.
    pub fn remove(&mut self, object: ObjectId) -> Result<(), Error> {
        let id = self.body_id(object)?;
        self.touch_containers(id);
        self.link(id, None);
        self.bodies.family(id, &mut self.family, |_| true);
        for &member in &self.family {
            let mut body = self.bodies.remove(member.0);
            if let Owner::Object(object) = body.owner {
                self.handles.remove(object.key);
            }
            self.fragments -= body.tree.root().len();
            self.owners.remove(body.index.0);
            self.pool.free(&mut body.block);
            self.deformed.remove(&member);
            self.changed.add(member);
        }
        Ok(())
    }

    /// Sets an object's transform, relative to its parent. It may mirror, stretch and shear. One
    /// that flattens the object, as a zero scale does, hides it and its descendants.
    ///
    /// # Errors
    /// [`Error::Input`] if it is not finite and affine, or [`Error::OutOfRange`].
    pub fn set_transform(
        &mut self,
        object: ObjectId,
        transform: impl Into<Transform>,
    ) -> Result<(), Error> {
        let transform = transform.into();
        transform.validate()?;
        self.set(object, transform, |body| &mut body.local)
    }

    /// Shows or hides an object and its descendants.
    pub fn set_visible(&mut self, object: ObjectId, visible: bool) -> Result<(), Error> {
        self.set(object, visible, |body| &mut body.visible)
    }

    /// Chooses how an object is ordered. The default is [`Placement::Exact`].
    pub fn set_placement(&mut self, object: ObjectId, placement: Placement) -> Result<(), Error> {
        self.set(object, placement, |body| &mut body.placement)
    }

    /// Moves the point that stands for an object under [`Placement::Point`] from the centre of its
    /// bounding sphere, in the object's own space. Exact placement ignores it.
    ///
    /// # Errors
    /// [`Error::OutOfRange`].
    pub fn set_offset(&mut self, object: ObjectId, offset: impl Position) -> Result<(), Error> {
        self.set(object, in_range(offset)?, |body| &mut body.offset)
    }

    /// Replaces an object's geometry. For new positions of the same faces, [`deform`](Self::deform) is quicker.
    ///
    /// # Errors
    /// [`Error::OutOfRange`].
    pub fn replace(&mut self, object: ObjectId, tree: Tree) -> Result<(), Error> {
        let id = self.body_id(object)?;
        self.swap_tree(id, tree)?;
        self.deformed.remove(&id);
        Ok(())
    }

    /// Makes an object the child of another, or of none. It keeps its transform, which is then
    /// relative to the new parent.
    ///
    /// # Errors
    /// [`Error::ParentCycle`], [`Error::DepthLimit`] or [`Error::OutOfRange`].
    pub fn set_parent(&mut self, object: ObjectId, parent: Option<ObjectId>) -> Result<(), Error> {
        let id = self.body_id(object)?;
        let parent = parent.map(|parent| self.body_id(parent)).transpose()?;
        if let Some(parent) = parent {
            if self.bodies.lineage(parent).any(|ancestor| ancestor == id) {
                return Err(Error::ParentCycle);
            }
            self.bodies.family(id, &mut self.family, |_| true);
            let deepest = self.family[self.family.len() - 1];
            let below = (self.bodies.lineage(deepest).take_while(|&it| it != id)).count();
            if self.bodies.lineage(parent).count() + 1 + below > self.depth_limit {
                return Err(Error::DepthLimit(self.depth_limit));
            }
        }
        self.edit(id, parent, |scene, parent| scene.link(id, parent))
    }

    pub(super) fn swap_tree(&mut self, id: BodyId, tree: Tree) -> Result<(), Error> {
        let before = self.bodies[id].tree.root().len();
        self.edit(id, tree, |scene, tree| {
            mem::replace(&mut scene.bodies[id].tree, tree)
        })?;
        let tree = &self.bodies[id].tree;
        self.fragments = self.fragments - before + tree.root().len();
        self.bodies[id].store_vertices(&mut self.pool);
        Ok(())
    }

    pub(crate) fn body_id(&self, object: ObjectId) -> Result<BodyId, Error> {
        let held = self.handles.get(object.key).copied();
        (held.filter(|&id| self.bodies[id].rank == object.rank)).ok_or(Error::StaleHandle)
    }

    fn set<T: PartialEq>(
        &mut self,
        object: ObjectId,
        value: T,
        field: impl Fn(&mut Body) -> &mut T,
    ) -> Result<(), Error> {
        let id = self.body_id(object)?;
        if *field(&mut self.bodies[id]) == value {
            return Ok(());
        }
        self.edit(id, value, |scene, value| {
            mem::replace(field(&mut scene.bodies[id]), value)
        })
    }

    /// Swaps a value into a body, and back out again if that takes anything out of range.
    fn edit<T>(
        &mut self,
        id: BodyId,
        value: T,
        swap: impl Fn(&mut Self, T) -> T,
    ) -> Result<(), Error> {
        let changed = self.changed.list().len();
        self.touch_containers(id);
        let previous = swap(self, value);
        if self.pose_family(id).is_none() {
            swap(self, previous);
            self.pose_family(id);
            self.changed.truncate(changed);
            return Err(Error::OutOfRange);
        }
        self.touch_containers(id);
        Ok(())
    }

    /// Poses a body and its descendants anew. Returns `None` if one would be out of range.
    fn pose_family(&mut self, id: BodyId) -> Option<()> {
        self.bodies.family(id, &mut self.family, |_| true);
        for &member in &self.family {
            let body = &self.bodies[member];
            let pose = body.pose_under(body.parent.map(|parent| &self.bodies[parent]))?;
            if mem::replace(&mut self.bodies[member].pose, pose) != pose || member == id {
                self.changed.add(member);
            }
        }
        Some(())
    }

    /// A body is merged with the containers that it is in, so they change too.
    fn touch_containers(&mut self, id: BodyId) {
        if self.bodies[id].pose.in_container {
            let lineage = self.bodies.lineage(id);
            (lineage.filter(|&it| self.bodies[it].is_container()))
                .for_each(|it| self.changed.add(it));
        }
    }

    /// Sets a body's parent, and returns the one that it had.
    fn link(&mut self, id: BodyId, parent: Option<BodyId>) -> Option<BodyId> {
        let previous = mem::replace(&mut self.bodies[id].parent, parent);
        if let Some(previous) = previous {
            let index = self.bodies[id].sibling_index;
            self.bodies[previous].children.swap_remove(index);
            if let Some(&moved) = self.bodies[previous].children.get(index) {
                self.bodies[moved].sibling_index = index;
            }
        }
        if let Some(parent) = parent {
            self.bodies[id].sibling_index = self.bodies[parent].children.len();
            self.bodies[parent].children.push(id);
        }
        previous
    }
}

pub(super) fn in_range(position: impl Position) -> Result<DVec3, Error> {
    let position = position.to_dvec3();
    is_in_range(position)
        .then_some(position)
        .ok_or(Error::OutOfRange)
}
