//! What a particle's ray meets.

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Mark, Vertex};
use bsp_geom::{Kind, Plane, Tolerance, View};
use bsp_tree::Branch;
use smallvec::SmallVec;

use crate::body::Body;
use crate::overlay::batch::source_of;

/// Where a particle belongs beside a fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Belongs {
    Before,
    After,
    Anywhere,
}

/// The ray through a particle, in the world.
pub(super) struct ParticleRay {
    pub(super) point: DVec3,
    pub(super) tolerance: Tolerance,
    pub(super) view: View,
    /// A unit vector.
    pub(super) to_eye: DVec3,
    /// Where it starts and ends, as distances towards the eye.
    pub(super) ends: [f64; 2],
    /// What arithmetic may add to a distance.
    pub(super) noise: Tolerance,
    /// Whether a polygon counts where the ray only touches its boundary.
    pub(super) counts_edges: bool,
}

impl ParticleRay {
    /// Where the particle belongs beside a polygon of this plane that is in line with it.
    pub(super) fn judge_plane(&self, plane: &Plane, tolerance: Tolerance) -> Belongs {
        let margin = (self.tolerance + tolerance + self.noise).along(plane.normal);
        let distance = plane.distance(self.point);
        if distance * plane.normal.dot(self.to_eye).signum() >= -margin {
            Belongs::After
        } else if distance * self.view.distance(plane) < 0.0 {
            Belongs::Before
        } else {
            // The ray reaches the eye first.
            Belongs::Anywhere
        }
    }

    /// A particle goes after what it lies on or covers, and before what covers it. What the ray only
    /// touches at its boundary does not count, since there fragments may be in any order.
    pub(super) fn judge(
        &self,
        body: &Body,
        fragment: Branch,
        ring: impl Iterator<Item = Vertex>,
    ) -> Belongs {
        let source = source_of(fragment, &body.tree);
        let (tolerance, plane) = body.tolerance_and_plane(source, self.noise);
        let corners = ring.map(|corner| body.to_world().transform_point3(corner.position));
        let corners = SmallVec::<[DVec3; 8]>::from_iter(corners);
        match source.kind() {
            Kind::Polygon => self.judge_polygon(&corners, &plane, tolerance),
            kind => self.judge_mark(Mark {
                ends: [corners[0], corners[corners.len() - 1]],
                is_point: kind == Kind::Point,
                tolerance,
            }),
        }
    }

    fn judge_polygon(&self, corners: &[DVec3], plane: &Plane, tolerance: Tolerance) -> Belongs {
        let belongs = self.judge_plane(plane, tolerance);
        let slack = if belongs == Belongs::Before {
            tolerance
        } else {
            self.noise
        };
        let (mut lefts, mut rights) = (0, 0);
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let across = self.to_eye.cross(to - from);
            let turn = across.dot(self.point - from);
            let margin = slack.along(across);
            lefts += usize::from(turn > margin);
            rights += usize::from(turn < -margin);
        }
        if lefts.max(rights) == corners.len() || self.counts_edges && lefts.min(rights) == 0 {
            belongs
        } else {
            Belongs::Anywhere
        }
    }

    fn judge_mark(&self, mark: Mark) -> Belongs {
        let stretch = |[from, to]: [f64; 2]| Mark {
            ends: [from, to].map(|along| self.point + self.to_eye * along),
            is_point: false,
            tolerance: self.noise + self.noise,
        };
        let exact = Mark {
            tolerance: Tolerance::default(),
            ..mark
        };
        let [at_start, at_end] = mark
            .ends
            .map(|end| stretch(self.ends).touches(end, exact.tolerance));
        // As wide as the particle, so that it follows any particle behind it that lies on the mark.
        let behind = Mark {
            tolerance: self.tolerance + self.noise + self.noise,
            ..stretch([self.ends[0], 0.0])
        };
        if at_start != at_end {
            Belongs::Anywhere
        } else if mark.touches(self.point, self.tolerance) {
            Belongs::After
        } else if stretch([0.0, self.ends[1]]).meets(&exact) {
            Belongs::Before
        } else if behind.meets(&mark) {
            Belongs::After
        } else {
            Belongs::Anywhere
        }
    }
}
