//! Which part of a fork a particle takes, when it is too near the plane for its distance to tell.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Mark, Plane, Slab, Tolerance, View};

use super::blade::{self, Blade};
use super::nearby;
use super::store::{BACK, FRONT, MARKS, Piece, Store};
use super::top::Top;
use crate::body::Bodies;

/// A ray that stays near a plane for this many tolerances sees it edge-on.
const EDGE_ON: f64 = 1000.0;

/// A particle on its way down.
pub(super) struct Descent<'a> {
    pub(super) point: DVec3,
    pub(super) tolerance: Tolerance,
    pub(super) view: &'a View,
    pub(super) top: &'a Top,
    pub(super) bodies: &'a Bodies,
    /// Whether any choice so far depended on the view.
    pub(super) is_tied: bool,
}

/// Where the eye is at a plane, as drawing decides it.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    is_in_front: bool,
    is_inside: bool,
}

impl Eye {
    pub(super) fn at(slab: &Slab, view: &View) -> Self {
        Self {
            is_in_front: view.is_in_front_of(&slab.plane),
            is_inside: slab.holds(view),
        }
    }

    fn far_and_near(self) -> [usize; 2] {
        if self.is_in_front {
            [BACK, FRONT]
        } else {
            [FRONT, BACK]
        }
    }
}

impl Descent<'_> {
    /// Covers its own tolerance and that of anything that it may lie on.
    fn widest(&self) -> Tolerance {
        self.tolerance + self.top.summary.widest
    }

    /// The rounding in a distance of the particle from any plane of the scene.
    fn noise(&self) -> Tolerance {
        Tolerance::of_arithmetic(&self.reach()) + self.top.summary.widest.residue()
    }

    /// The box around it and the scene.
    fn reach(&self) -> Aabb {
        self.top.summary.bounds.union(&Aabb::around([self.point]))
    }

    /// [`BACK`], [`MARKS`] or [`FRONT`].
    ///
    /// A particle goes where it is, like any mark. But one on the plane is lifted along its ray to
    /// the near side, and so after all that it lies on, even what has just missed the plane.
    #[inline]
    pub(super) fn part_at(&mut self, blade: &Blade, eye: Eye) -> usize {
        let (normal, distance) = (blade.plane.normal, blade.plane.distance(self.point));
        let noise = Slab::depth_for(0.0, self.noise().along(normal));
        let mut margin = self.tolerance.along(normal);
        if self.is_over(blade, self.point) {
            margin += blade.host_margin;
        }
        let true_side = if distance > 0.0 { FRONT } else { BACK };
        if distance.abs() > margin.max(blade.depth).max(noise) {
            return true_side;
        }
        self.is_tied = true;
        let [far, near] = eye.far_and_near();
        let last = if eye.is_inside { MARKS } else { near };
        let rounding = Tolerance::of_arithmetic(&Aabb::around([self.point])).along(normal);
        let part = match (
            distance.abs() <= blade.depth.max(rounding),
            blade.depth > 0.0,
        ) {
            (false, _) => true_side,
            (true, true) => MARKS,
            (true, false) => far,
        };
        // Only noise would part particles that are level with the plane, so they all rise.
        let is_level = distance.abs().max(blade.depth) <= noise;
        if part == last || !is_level && (eye.is_inside || distance.abs() > margin.max(blade.depth))
        {
            return part;
        }
        let above = if eye.is_in_front { distance } else { -distance };
        let height = if eye.is_inside {
            f64::INFINITY
        } else {
            blade.depth.max(noise) - above
        };
        let path = self.path_up(&blade.plane, height);
        let is_short = path.abs().cmple(EDGE_ON * self.widest().per_axis()).all();
        let is_over_host =
            self.is_over(blade, self.point) && self.is_over(blade, self.point + path);
        // Marks that are on the plane by a coarse tolerance may stand out of its slab.
        let overhang = if blade.depth > noise {
            2.0 * self.widest().along(normal)
        } else {
            0.0
        };
        let is_hidden = || self.is_hidden_along(self.path_up(&blade.plane, height + overhang));
        // Whenever it may rise, so may any particle that it passes.
        if (is_level || is_short || is_over_host) && !is_hidden() {
            last
        } else {
            part
        }
    }

    fn is_over(&self, blade: &Blade, point: DVec3) -> bool {
        Aabb::from_center(point, self.tolerance.per_axis()).overlaps(&blade.host_bounds)
    }

    /// The way along its ray that takes it so much nearer the eye's side of a plane. It ends early
    /// at the eye, or beyond the scene.
    fn path_up(&self, plane: &Plane, height: f64) -> DVec3 {
        let ray = self.view.ray_direction(self.point);
        let longest = self
            .view
            .eye_point()
            .map_or(self.reach().diagonal(), |_| 1.0);
        -ray * (height / ray.dot(plane.normal).abs()).min(longest)
    }

    /// Whether a mark lines up before it on that path. One that it lies on counts only if
    /// it is seen end-on.
    fn is_hidden_along(&self, path: DVec3) -> bool {
        if !self.top.summary.has_marks || path.abs().cmple(self.tolerance.per_axis()).all() {
            return false;
        }
        let sightline = Mark {
            ends: [self.point, self.point + path],
            is_point: false,
            tolerance: self.noise() + self.noise(),
        };
        let hides = |mark: Mark| {
            let exact = Mark {
                tolerance: Tolerance::default(),
                ..mark
            };
            let is_at = |mark: Mark| mark.touches(self.point, self.tolerance + sightline.tolerance);
            let is_before = |end: DVec3| {
                let tip = Mark {
                    ends: [end; 2],
                    ..exact
                };
                sightline.touches(end, exact.tolerance) && !is_at(tip)
            };
            sightline.meets(&exact) && (!is_at(exact) || mark.ends.into_iter().any(is_before))
        };
        nearby::any_mark(self.top, self.bodies, sightline.ends, hides)
    }

    /// At a fork whose own are marks that coincide. What they hide goes to the far side.
    pub(super) fn part_at_stack(&mut self, stack: Piece, eye: Eye, store: Store<'_>) -> usize {
        self.is_tied = true;
        let (point, tolerance, view) = (self.point, self.tolerance, self.view);
        let marks = || {
            store
                .singles(stack)
                .filter_map(|single| blade::mark_of(single, store))
        };
        let touches = |mark: Mark| mark.touches(point, tolerance);
        let particle = Mark {
            ends: [point; 2],
            is_point: true,
            tolerance,
        };
        let covers_it = |mark: Mark| {
            !touches(mark)
                && (mark.ends.iter()).all(|&end| particle.is_covered_by(end, mark.tolerance, view))
        };
        // All of them are in line with the longest, so its plane serves for any.
        let length = |single: &Piece| {
            blade::mark_of(*single, store).map_or(0.0, |Mark { ends: [a, b], .. }| a.distance(b))
        };
        let longest = (store.singles(stack)).max_by(|a, b| length(a).total_cmp(&length(b)));
        // It goes after a segment that it lies on, unless that is seen end-on with a mark before it.
        let is_hidden = marks().any(covers_it)
            || !marks().any(touches)
                && (longest.and_then(|longest| self.facing(longest, store)))
                    .is_some_and(|facing| !view.is_in_front_of(&facing));
        if is_hidden {
            eye.far_and_near()[0]
        } else {
            MARKS
        }
    }

    pub(super) fn part_at_knot(&mut self, points: Piece, store: Store<'_>) -> usize {
        self.is_tied = true;
        let knot = store
            .singles(points)
            .next()
            .and_then(|point| blade::mark_of(point, store));
        if knot.is_some_and(|knot| knot.is_covered_by(self.point, self.tolerance, self.view)) {
            FRONT
        } else {
            BACK
        }
    }

    /// The plane of a leaf's fragment, turned to the particle's side.
    pub(super) fn facing(&mut self, leaf: Piece, store: Store<'_>) -> Option<Plane> {
        let mark = blade::mark_of(leaf, store);
        self.is_tied |= mark.is_some();
        let plane = (mark.and_then(|mark| mark.plane_facing(self.view)))
            .or_else(|| blade::plane_of(leaf, &Aabb::EMPTY, Tolerance::default(), store))?;
        let distance = plane.distance(self.point);
        let is_behind = if distance.abs() > 2.0 * self.widest().along(plane.normal) {
            distance < 0.0
        } else {
            let eye = Eye::at(&Slab::thin(plane), self.view);
            self.part_at(&Blade::hosting(plane, leaf, store), eye) == BACK
        };
        Some(if is_behind {
            Plane {
                normal: -plane.normal,
                offset: -plane.offset,
            }
        } else {
            plane
        })
    }
}
