//! What holds for all of a scene's bodies at once.

use bsp_geom::{Aabb, Precision, Tolerance};

use crate::body::Bodies;

/// Of those that are shown, in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub(super) bounds: Aabb,
    /// The largest of their tolerances.
    pub(super) widest: Tolerance,
    /// The smallest, if there are any.
    finest: Option<Tolerance>,
    pub(super) has_marks: bool,
}

impl Summary {
    pub(super) fn of(bodies: &Bodies) -> Self {
        let shown =
            (bodies.0.iter()).filter(|body| body.pose.shown && !body.pose.bounds.is_empty());
        shown.fold(Self::default(), |all, body| {
            let tolerance = body.pose.widest_in_world;
            Self {
                bounds: all.bounds.union(&body.pose.bounds),
                widest: all.widest.max(tolerance),
                finest: Some(all.finest.map_or(tolerance, |finest| finest.min(tolerance))),
                has_marks: all.has_marks || body.tree.has_marks(),
            }
        })
    }

    /// The bound that is promised for the most precise body.
    pub(super) fn leeway(&self) -> Tolerance {
        let half = self.finest.unwrap_or_default() + Tolerance::of(&self.bounds, Precision::Double);
        half + half
    }
}
