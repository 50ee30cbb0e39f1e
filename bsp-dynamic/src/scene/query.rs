//! Asking about a scene.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Frustum, PrimitiveId, Ray, Sphere, Transform, Weights};
use bsp_tree::Tree;
use bsp_tree::internals::RayDepth;

use super::Scene;
use crate::body::Body;
use crate::{Error, ObjectId, Owner, OwnerIndex};

/// Where a ray meets a polygon of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The static part or an object.
    pub owner: Owner,
    /// The polygon, in the owner's mesh.
    pub primitive: PrimitiveId,
    /// How far along the ray.
    pub distance: f64,
    /// The point, in the world.
    pub position: DVec3,
    /// How to interpolate the polygon's attributes there.
    pub weights: Weights,
}

/// Queries. Every method that takes a handle returns [`Error::StaleHandle`] for a stale one.
impl Scene {
    /// Every object, hidden ones included, in no particular order.
    pub fn objects(&self) -> impl ExactSizeIterator<Item = ObjectId> {
        self.handles.iter().map(|(key, &id)| ObjectId {
            rank: self.bodies[id].rank,
            key,
        })
    }

    /// The number that [`Frame::owners`](crate::Frame::owners) gives an owner's vertices.
    pub fn owner_index(&self, owner: Owner) -> Result<OwnerIndex, Error> {
        Ok(match owner {
            Owner::Static => OwnerIndex(0),
            Owner::Object(object) => self.body(object)?.index,
            Owner::Particle(particle) => self.particles.slots[self.particle_key(particle)?].index,
        })
    }

    /// Who has each [`OwnerIndex`], for filling a table of transforms.
    pub fn owners(&self) -> &[Option<Owner>] {
        &self.owners.values
    }

    /// The tree that an object was given. [`deform`](Self::deform) leaves it as it is.
    pub fn tree(&self, object: ObjectId) -> Result<&Tree, Error> {
        let id = self.body_id(object)?;
        let deformed = self.deformed.get(&id);
        Ok(deformed.map_or(&self.bodies[id].tree, |deformed| &deformed.given))
    }

    /// The transform from an object's space to the world, through all its ancestors.
    pub fn world_transform(&self, object: ObjectId) -> Result<Transform, Error> {
        self.body(object).map(|body| body.pose.world)
    }

    /// Whether an object is drawn: it and its ancestors are visible, and none is flattened.
    pub fn is_shown(&self, object: ObjectId) -> Result<bool, Error> {
        self.body(object).map(|body| body.pose.shown)
    }

    /// An object's bounding sphere in the world, without its descendants.
    pub fn sphere(&self, object: ObjectId) -> Result<Sphere, Error> {
        self.body(object).map(|body| body.pose.sphere)
    }

    /// A box around all that is drawn.
    pub fn bounds(&self) -> Aabb {
        let particles = Aabb::around(self.particles().map(|(_, position)| position));
        self.shown()
            .fold(particles, |bounds, body| bounds.union(&body.pose.bounds))
    }

    /// All that is drawn and may be inside a frustum.
    pub fn owners_in(&self, frustum: &Frustum) -> impl Iterator<Item = Owner> {
        let bodies = self.shown().map(|body| (body.owner, body.pose.bounds));
        let points = self.particles();
        let particles = points.map(|(id, at)| (Owner::Particle(id), Aabb::around([at])));
        let is_inside = |bounds: &Aabb| !bounds.is_empty() && !frustum.excludes(bounds);
        let inside = bodies.chain(particles).filter(move |it| is_inside(&it.1));
        inside.map(|(owner, _)| owner)
    }

    /// The nearest polygon on a ray, from either side: the one that exact painting leaves on top.
    /// Segments, points and particles have no area to hit.
    ///
    /// ```
    /// # use bsp_dynamic::geom::{glam::DAffine3, shapes};
    /// # use bsp_dynamic::{Owner, Ray, Scene, Tree};
    /// # let cube = shapes::cuboid([1.0, 1.0, 1.0]);
    /// # let mut scene = Scene::default();
    /// let cube = scene.add(Tree::from_triangles(&cube.positions, &cube.indices)?, DAffine3::IDENTITY)?;
    /// let hit = scene.pick(&Ray::new([0.0, 0.5, 5.0], [0.0, 0.0, -1.0])?).unwrap();
    /// assert_eq!((hit.owner, hit.distance), (Owner::Object(cube), 4.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pick(&self, ray: &Ray) -> Option<Hit> {
        let crossed = (self.shown()).filter(|body| ray.enter(&body.pose.bounds).is_some());
        let hits = crossed.filter_map(|body| {
            let hit = body.tree.pick(&ray.transformed(&body.pose.to_local))?;
            let (distance, margin) = (
                hit.distance,
                hit.margin + body.pose.rounding.along(ray.direction()),
            );
            Some((body, hit, RayDepth { distance, margin }))
        });
        let (body, hit, _) = hits.reduce(|top, next| {
            let covers = next.2.covers(top.2, next.0.rank > top.0.rank);
            if covers { next } else { top }
        })?;
        Some(Hit {
            owner: body.owner,
            primitive: hit.primitive,
            distance: hit.distance,
            position: ray.at(hit.distance),
            weights: hit.weights,
        })
    }

    pub(crate) fn shown(&self) -> impl Iterator<Item = &Body> {
        self.bodies.iter().filter(|body| body.pose.shown)
    }

    pub(super) fn body(&self, object: ObjectId) -> Result<&Body, Error> {
        self.body_id(object).map(|id| &self.bodies[id])
    }
}
