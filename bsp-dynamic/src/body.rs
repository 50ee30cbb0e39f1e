//! A tree placed in the world: a moving object, or the static part.

use std::ops::{Index, IndexMut};

use bsp_geom::glam::{DAffine3, DMat3, DVec3};
use bsp_geom::{Aabb, Element, Plane, Sphere, Tolerance, Transform, View};
use bsp_tree::Tree;
use bsp_tree::internals::{Margins, Side, Slab, Span, is_in_range, plane_rounding};

use crate::handle::{Owner, OwnerIndex, Rank};
use crate::pool::{Block, Pool};
use crate::slots::Slots;

/// A thickness of less than this many times the rounding of world coordinates loses its detail there.
const FINEST_DETAIL: f64 = (1 << 24) as f64;
/// A body is thin if it is no thicker than this share of its size.
const THIN: f64 = 1e-6;

/// How an object is ordered against the rest of its scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// Exactly. It is cut where it has to be, and costs little more than a point where it does not.
    #[default]
    Exact,
    /// Whole, where the centre of its bounding sphere is, with its descendants inside it.
    ///
    /// It is never cut, so it is drawn wrongly where it straddles a plane or overlaps another
    /// object. [`Frame::unguaranteed`](crate::Frame::unguaranteed) tells when that may be.
    Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BodyId(pub(crate) u32);

impl BodyId {
    /// The static part, whose space is the world's.
    pub(crate) const STATIC: Self = Self(0);

    #[inline]
    pub(crate) fn is_static(self) -> bool {
        self == Self::STATIC
    }
}

/// A tree, where it is, and how it is shown.
#[derive(Clone, Debug)]
pub(crate) struct Body {
    pub(crate) id: BodyId,
    pub(crate) tree: Tree,
    pub(crate) owner: Owner,
    /// Breaks ties: of two bodies that coincide, the greater is drawn later.
    pub(crate) rank: Rank,
    pub(crate) local: Transform,
    pub(crate) parent: Option<BodyId>,
    /// Its place among its parent's children.
    pub(crate) sibling_index: usize,
    pub(crate) children: Vec<BodyId>,
    pub(crate) visible: bool,
    pub(crate) placement: Placement,
    pub(crate) offset: DVec3,
    pub(crate) pose: WorldPose,
    pub(crate) index: OwnerIndex,
    /// Where its tree's vertices are in the pool.
    pub(crate) block: Block,
    /// What its vertices in the pool are relative to, in its own space.
    pub(crate) origin: DVec3,
}

/// All that follows from a body's place in the hierarchy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WorldPose {
    pub(crate) world: Transform,
    pub(crate) to_local: DAffine3,
    /// Visible and not flattened, and its ancestors too.
    pub(crate) shown: bool,
    /// Whether an ancestor is a container.
    pub(crate) in_container: bool,
    /// Its box, without the tolerance. This and all that follows is in the world.
    pub(crate) tight_bounds: Aabb,
    /// Its box and its sphere, with the tolerance.
    pub(crate) bounds: Aabb,
    pub(crate) sphere: Sphere,
    /// What the transform, and rounding in planes, add to the tolerance of each element.
    pub(crate) rounding: Tolerance,
    /// Covers the tolerance of every element, with `rounding`.
    pub(crate) widest: Tolerance,
    /// What our own arithmetic may add to the distances of its corners and planes.
    pub(crate) noise: Tolerance,
    /// Whether it has marks, and is so thin that world coordinates round its thickness away. Marks that
    /// its tree keeps apart may then be in line, so the builder orders them anew in the world.
    pub(crate) loses_thickness: bool,
    /// Whether its axes are not along the world's.
    pub(crate) is_turned: bool,
}

impl Body {
    /// It is the static part until it is given another id, owner, rank and index.
    pub(crate) fn new(tree: Tree, local: Transform) -> Self {
        Self {
            id: BodyId::STATIC,
            tree,
            owner: Owner::Static,
            rank: Rank::FIRST,
            local,
            parent: None,
            sibling_index: 0,
            children: Vec::new(),
            visible: true,
            placement: Placement::Exact,
            offset: DVec3::ZERO,
            pose: WorldPose::default(),
            index: OwnerIndex(0),
            block: Block::default(),
            origin: DVec3::ZERO,
        }
    }

    /// Its pose under a parent, or `None` if that is out of range.
    pub(crate) fn pose_under(&self, parent: Option<&Self>) -> Option<WorldPose> {
        let world = parent.map_or(self.local, |parent| parent.pose.world.compose(&self.local));
        let (affine, inverse, mesh) = (world.affine(), world.inverse(), self.tree.mesh());
        let sphere = self.tree.sphere().transformed(&affine);
        let of_mesh = mesh.bounds().transformed(&affine);
        let of_sphere =
            Aabb::from_center(sphere.center, DVec3::splat(sphere.radius * (1.0 + 1e-12)))
                .grown(Tolerance::of_rounding(&of_mesh, world.precision()).per_axis());
        let bounds = of_mesh.intersection(&of_sphere);
        let rounding = Tolerance::of_rounding(&bounds, world.precision())
            + Tolerance::of_rounding(&mesh.bounds(), world.precision()).transformed(&affine);
        let of_elements = Tolerance::of(&mesh.bounds(), mesh.precision()).transformed(&affine);
        let rounding = rounding + plane_rounding(of_elements);
        let widest = of_elements + rounding;
        let margin = widest.per_axis();
        let reach = (-bounds.min).max(bounds.max).max(sphere.center.abs());
        let in_range = affine.is_finite() && sphere.radius.is_finite() && is_in_range(reach);
        let to_local = inverse.unwrap_or_default();
        let arithmetic = Tolerance::of_arithmetic(&bounds);
        in_range.then(|| WorldPose {
            world,
            to_local,
            shown: self.visible
                && inverse.is_some()
                && parent.is_none_or(|parent| parent.pose.shown),
            in_container: parent
                .is_some_and(|parent| parent.pose.in_container || parent.is_container()),
            bounds: bounds.grown(margin),
            sphere: Sphere {
                radius: sphere.radius + margin.length(),
                ..sphere
            },
            rounding,
            tight_bounds: bounds,
            is_turned: !keeps_axes(affine.matrix3),
            widest,
            noise: arithmetic + plane_rounding(widest),
            loses_thickness: self.tree.has_marks()
                && loses_thickness(&mesh.bounds(), arithmetic.transformed(&to_local)),
        })
    }

    /// Copies its tree's vertices into the pool.
    pub(crate) fn store_vertices(&mut self, pool: &mut Pool) {
        let (vertices, bounds) = (self.tree.vertices(), self.tree.mesh().bounds());
        self.origin = match pool.origin {
            Some(origin) if self.id.is_static() => origin,
            Some(_) if !bounds.is_empty() => bounds.center(),
            _ => DVec3::ZERO,
        };
        let (positions, owners) = pool.write(&mut self.block, vertices.len(), 0);
        for (position, vertex) in positions.iter_mut().zip(vertices) {
            *position = (vertex - self.origin).as_vec3().to_array();
        }
        owners.fill(self.index.0);
        pool.last_body_written = pool.now();
    }

    /// Whether it is placed as a point, with its descendants inside it.
    #[inline]
    pub(crate) fn is_container(&self) -> bool {
        self.placement == Placement::Point
    }

    #[inline]
    pub(crate) fn to_world(&self) -> DAffine3 {
        self.pose.world.affine()
    }

    /// The sphere that stands for it among other bodies: its own, moved by its offset if it is there `as_container`.
    #[inline]
    pub(crate) fn sphere(&self, as_container: bool) -> Sphere {
        let mut sphere = self.pose.sphere;
        if as_container {
            sphere.center += self.to_world().transform_vector3(self.offset);
        }
        sphere
    }

    /// One of its planes, in the world.
    #[inline]
    pub(crate) fn plane_in_world(&self, plane: &Plane) -> Plane {
        if self.id.is_static() {
            return *plane;
        }
        let moved = plane.to_local(&self.pose.to_local);
        moved.normalized().unwrap_or(moved)
    }

    /// One of its slabs, in the world.
    #[inline]
    pub(crate) fn slab_in_world(&self, slab: &Slab) -> Slab {
        let plane = self.plane_in_world(&slab.plane);
        if slab.depth == 0.0 {
            return Slab::thin(plane);
        }
        let local = plane.to_local(&self.to_world());
        let depth = Slab::depth_for(slab.depth * local.normal.dot(slab.plane.normal), 0.0);
        Slab { plane, depth }
    }

    /// How much its transform can magnify rounding, on the way into its space and back.
    pub(crate) fn condition(&self) -> f64 {
        let there_and_back = self.to_world().matrix3.abs() * self.pose.to_local.matrix3.abs();
        (there_and_back * DVec3::ONE).max_element()
    }

    /// A view, in its own space. Whatever decides a side of its planes must use this.
    #[inline]
    pub(crate) fn view_inside(&self, view: &View) -> View {
        if self.id.is_static() {
            *view
        } else {
            view.transformed(&self.pose.to_local)
        }
    }

    /// The tolerances that hold for all of it, in the world.
    #[inline]
    pub(crate) fn margins(&self) -> Margins {
        Margins {
            widest: self.pose.widest,
            noise: self.pose.noise,
            ..Margins::default()
        }
    }

    /// An element's tolerance, in the world.
    #[inline]
    pub(crate) fn tolerance_of(&self, element: Element<'_>) -> Tolerance {
        element.tolerance().transformed(&self.to_world()) + self.pose.rounding
    }

    /// The side of a world plane that it is clear of, or else [`Side::Both`].
    pub(crate) fn clear_side(&self, plane: &Plane) -> Side {
        let of_box = Span::of_box(&self.pose.bounds, plane);
        let Sphere { center, radius } = self.pose.sphere;
        let middle = plane.distance(center);
        Span {
            min: of_box.min.max(middle - radius),
            max: of_box.max.min(middle + radius),
        }
        .clear_side(0.0)
    }
}

/// The least margins that hold wherever any of these do. They allow nothing more.
pub(crate) fn joined(margins: impl Iterator<Item = Margins>) -> Margins {
    margins.fold(Margins::default(), |all, one| Margins {
        widest: all.widest.max(one.widest),
        noise: all.noise.max(one.noise),
        ..all
    })
}

/// Whether a mesh's box has a thickness that its own coordinates can tell, but that the world's `rounding`
/// spoils. That is given in the mesh's space.
fn loses_thickness(bounds: &Aabb, rounding: Tolerance) -> bool {
    let (size, in_world) = (bounds.size(), rounding.per_axis());
    let own = Tolerance::of_arithmetic(bounds).per_axis();
    let thickest = (FINEST_DETAIL * in_world).min(DVec3::splat(THIN * size.length()));
    (size.cmpgt(own) & size.cmple(thickest) & in_world.cmpgt(2.0 * own)).any()
}

/// Whether a matrix takes each axis to an axis, near enough.
#[inline]
pub(crate) fn keeps_axes(matrix: DMat3) -> bool {
    let is_on_an_axis = |axis: DVec3| axis.abs().element_sum() < 1.000_1 * axis.abs().max_element();
    is_on_an_axis(matrix.x_axis) && is_on_an_axis(matrix.y_axis)
}

/// Every body of a scene. Indexing panics for one that has been removed.
pub(crate) type Bodies = Slots<Body>;

impl Bodies {
    #[inline]
    pub(crate) fn get(&self, id: BodyId) -> Option<&Body> {
        self.values[id.0 as usize].as_ref()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Body> + Clone {
        self.values.iter().flatten()
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Body> {
        self.values.iter_mut().flatten()
    }

    /// A body, then its parent, and so on.
    pub(crate) fn lineage(&self, id: BodyId) -> impl Iterator<Item = BodyId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// Replaces `list` with a body and its descendants, parents first. Below the first, the
    /// children of a body are left out unless `opens` accepts it.
    pub(crate) fn family(&self, id: BodyId, list: &mut Vec<BodyId>, opens: impl Fn(&Body) -> bool) {
        list.clear();
        list.push(id);
        let mut next = 0;
        while let Some(&member) = list.get(next) {
            if next == 0 || opens(&self[member]) {
                list.extend_from_slice(&self[member].children);
            }
            next += 1;
        }
    }
}

impl Index<BodyId> for Bodies {
    type Output = Body;

    #[inline]
    fn index(&self, id: BodyId) -> &Body {
        self.get(id).expect("nothing refers to a removed body")
    }
}

impl IndexMut<BodyId> for Bodies {
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        (self.values[id.0 as usize].as_mut()).expect("nothing refers to a removed body")
    }
}

/// The bodies that have changed since the last frame.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changed {
    list: Vec<BodyId>,
    flags: Vec<bool>,
}

impl Changed {
    pub(crate) fn add(&mut self, id: BodyId) {
        let index = id.0 as usize;
        if index >= self.flags.len() {
            self.flags.resize(index + 1, false);
        }
        if !std::mem::replace(&mut self.flags[index], true) {
            self.list.push(id);
        }
    }

    #[inline]
    pub(crate) fn contains(&self, id: BodyId) -> bool {
        self.flags.get(id.0 as usize) == Some(&true)
    }

    pub(crate) fn list(&self) -> &[BodyId] {
        &self.list
    }

    /// Forgets all but the first `len`.
    pub(crate) fn truncate(&mut self, len: usize) {
        (self.list.drain(len..)).for_each(|id| self.flags[id.0 as usize] = false);
    }
}
