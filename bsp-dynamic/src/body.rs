//! A tree placed in the world: a moving object, or the static part.

use std::ops::{Index, IndexMut};

use bsp_geom::glam::{BVec3, DAffine3, DVec3};
use bsp_geom::{Aabb, Plane, Side, Slab, Span, Sphere, Tolerance, Transform, View, is_in_range};
use bsp_tree::Tree;

use crate::Owner;
use crate::handle::Rank;

/// A thickness of less than this many times the rounding of world coordinates loses its detail there.
const COLLAPSED: f64 = (1 << 24) as f64;
/// The angle under which a flat body is seen edge-on, and the share of its size that is flat.
const EDGE_ON: f64 = 1e-6;
/// A body of more fragments is never loose, since a turn of the camera would stall on it.
const MOST_LOOSE: usize = 1024;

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
    /// Its space is the world's.
    pub(crate) const STATIC: Self = Self(0);
}

#[derive(Clone, Debug)]
pub(crate) struct Body {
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
    pub(crate) pose: Pose,
    /// Whether its fragments are merged one by one: see [`is_collapsed_in`](Self::is_collapsed_in).
    pub(crate) is_loose: bool,
}

/// All that follows from a body's place in the hierarchy.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub(crate) world: Transform,
    pub(crate) to_local: DAffine3,
    /// Visible and not flattened, and its ancestors too.
    pub(crate) shown: bool,
    /// Whether an ancestor is placed as a point, and so holds it.
    pub(crate) carried: bool,
    /// In the world, as are `sphere` and `rounding`. Both bounds include the tolerance.
    pub(crate) bounds: Aabb,
    pub(crate) sphere: Sphere,
    /// What the transform, and rounding in planes, add to the tolerance of each element.
    pub(crate) rounding: Tolerance,
    /// In the body's space. Covers the tolerance of every element.
    pub(crate) widest: Tolerance,
    /// The same in the world, with `rounding`.
    pub(crate) widest_in_world: Tolerance,
    /// The axes of its own along which it has marks and a thickness that the world blurs.
    pub(crate) collapsed: BVec3,
}

impl Body {
    pub(crate) fn new(tree: Tree, owner: Owner, rank: Rank, local: Transform) -> Self {
        Self {
            tree,
            owner,
            rank,
            local,
            parent: None,
            sibling_index: 0,
            children: Vec::new(),
            visible: true,
            placement: Placement::Exact,
            offset: DVec3::ZERO,
            pose: Pose::default(),
            is_loose: false,
        }
    }

    /// Its pose under a parent, or `None` if that is out of range.
    pub(crate) fn pose_under(&self, parent: Option<&Self>) -> Option<Pose> {
        let world = parent.map_or(self.local, |parent| parent.pose.world.compose(&self.local));
        let (affine, inverse, mesh) = (world.affine(), world.inverse(), self.tree.mesh());
        let (bounds, sphere) = (
            mesh.bounds().transformed(&affine),
            self.tree.sphere().transformed(&affine),
        );
        let bounds = bounds.intersection(
            &Aabb::from_center(sphere.center, DVec3::splat(sphere.radius * (1.0 + 1e-12)))
                .grown(Tolerance::of_rounding(&bounds, world.precision()).per_axis()),
        );
        let rounding = Tolerance::of_rounding(&bounds, world.precision())
            + Tolerance::of_rounding(&mesh.bounds(), world.precision()).transformed(&affine);
        let widest = Tolerance::of(&mesh.bounds(), mesh.precision());
        let rounding = rounding + widest.transformed(&affine).residue();
        let widest_in_world = widest.transformed(&affine) + rounding;
        let margin = widest_in_world.per_axis();
        let reach = (-bounds.min).max(bounds.max).max(sphere.center.abs());
        let in_range = affine.is_finite() && sphere.radius.is_finite() && is_in_range(reach);
        let to_local = inverse.unwrap_or_default();
        let own_blur = Tolerance::of_arithmetic(&mesh.bounds()).per_axis();
        let blur = Tolerance::of_arithmetic(&bounds)
            .transformed(&to_local)
            .per_axis();
        let size = if self.tree.has_marks() && self.tree.root().len() <= MOST_LOOSE {
            mesh.bounds().size()
        } else {
            DVec3::ZERO
        };
        in_range.then(|| Pose {
            world,
            to_local,
            shown: self.visible
                && inverse.is_some()
                && parent.is_none_or(|parent| parent.pose.shown),
            carried: parent.is_some_and(|parent| parent.pose.carried || parent.is_point()),
            bounds: bounds.grown(margin),
            sphere: Sphere {
                radius: sphere.radius + margin.length(),
                ..sphere
            },
            rounding,
            widest,
            widest_in_world,
            collapsed: size.cmpgt(own_blur)
                & size.cmple((COLLAPSED * blur).min(DVec3::splat(EDGE_ON * size.length())))
                & blur.cmpgt(2.0 * own_blur),
        })
    }

    /// Whether it is seen edge-on, and is so thin that its transform blurs it. Its marks
    /// then line up in ways that its tree knows nothing of.
    #[inline]
    pub(crate) fn is_collapsed_in(&self, view: &View) -> bool {
        if !self.pose.collapsed.any() {
            return false;
        }
        let (bounds, view) = (self.tree.mesh().bounds(), self.view_inside(view));
        let ray = view.ray_direction(bounds.center());
        let longest = ray.length() + view.eye_point().map_or(0.0, |_| bounds.diagonal());
        let blur = Tolerance::of_arithmetic(&self.pose.bounds).transformed(&self.pose.to_local);
        let angles = EDGE_ON + Tolerance::NEARLY * blur.per_axis() / bounds.diagonal();
        let is_level = ray.abs().cmple(angles * longest);
        (is_level & self.pose.collapsed).any()
    }

    #[inline]
    pub(crate) fn is_point(&self) -> bool {
        self.placement == Placement::Point
    }

    #[inline]
    pub(crate) fn to_world(&self) -> DAffine3 {
        self.pose.world.affine()
    }

    /// The sphere that stands for it when it is placed as a point.
    pub(crate) fn ball(&self) -> Sphere {
        let center = self.pose.sphere.center + self.to_world().transform_vector3(self.offset);
        Sphere {
            center,
            ..self.pose.sphere
        }
    }

    /// One of its planes, in the world.
    #[inline]
    pub(crate) fn plane_in_world(&self, plane: &Plane) -> Plane {
        if self.owner == Owner::Static {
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
        let stretch = plane
            .to_local(&self.to_world())
            .normal
            .dot(slab.plane.normal);
        let depth = Slab::depth_for(slab.depth * stretch, 0.0);
        Slab { plane, depth }
    }

    /// What our own arithmetic may add to the distances of its corners and planes, in the world.
    #[inline]
    pub(crate) fn noise(&self) -> Tolerance {
        Tolerance::of_arithmetic(&self.pose.bounds) + self.pose.widest_in_world.residue()
    }

    /// A view, in its own space. Whatever decides a side of its planes must use this.
    #[inline]
    pub(crate) fn view_inside(&self, view: &View) -> View {
        if self.owner == Owner::Static {
            *view
        } else {
            view.transformed(&self.pose.to_local)
        }
    }

    /// A box around a part of it, in the world and with the tolerance.
    #[inline]
    pub(crate) fn bounds_in_world(&self, bounds: &Aabb) -> Aabb {
        (bounds.transformed(&self.to_world())).grown(self.pose.widest_in_world.per_axis())
    }

    /// An element's tolerance, in the world.
    #[inline]
    pub(crate) fn tolerance_in_world(&self, tolerance: Tolerance) -> Tolerance {
        tolerance.transformed(&self.to_world()) + self.pose.rounding
    }

    /// The side of a world plane that a part of it, within `bounds`, is clear of by `margin`.
    #[inline]
    pub(crate) fn clear_side(&self, bounds: &Aabb, plane: &Plane, margin: f64) -> Side {
        let (of_box, Sphere { center, radius }) = (Span::of_box(bounds, plane), self.pose.sphere);
        let middle = plane.distance(center);
        Span {
            min: of_box.min.max(middle - radius),
            max: of_box.max.min(middle + radius),
        }
        .clear_side(margin)
    }
}

/// Every body of a scene, and the vacant slots between them, which are never shown.
#[derive(Clone, Debug)]
pub(crate) struct Bodies(pub(crate) Vec<Body>);

impl Bodies {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (BodyId, &Body)> + Clone {
        (0..).map(BodyId).zip(&self.0)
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
        &self.0[id.0 as usize]
    }
}

impl IndexMut<BodyId> for Bodies {
    fn index_mut(&mut self, id: BodyId) -> &mut Body {
        &mut self.0[id.0 as usize]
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

    pub(crate) fn clear(&mut self) {
        self.list
            .drain(..)
            .for_each(|id| self.flags[id.0 as usize] = false);
    }
}
