//! What holds for all of a scene's bodies at once.

use bsp_geom::{Aabb, Precision, Tolerance};

use crate::body::{Bodies, Body};

/// Of those that are shown, in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub(super) bounds: Aabb,
    /// The largest of their tolerances.
    pub(super) widest: Tolerance,
    /// The smallest of their own bounds, if there are any.
    finest: Option<Tolerance>,
    pub(super) has_marks: bool,
}

impl Summary {
    pub(super) fn of(bodies: &Bodies) -> Self {
        let shown =
            (bodies.0.iter()).filter(|body| body.pose.shown && !body.pose.bounds.is_empty());
        shown.fold(Self::default(), |all, body| {
            let own = own_bound(body);
            Self {
                bounds: all.bounds.union(&body.pose.bounds),
                widest: all.widest.max(body.pose.widest_in_world),
                finest: Some(all.finest.map_or(own, |finest| finest.min(own))),
                has_marks: all.has_marks || body.tree.has_marks(),
            }
        })
    }

    /// How far the promise lets a body's corners move.
    pub(super) fn bound_of(&self, body: &Body) -> Tolerance {
        own_bound(body) + self.shared_bound()
    }

    /// How far it lets those of every body move.
    pub(super) fn least_bound(&self) -> Tolerance {
        self.finest.unwrap_or_default() + self.shared_bound()
    }

    fn shared_bound(&self) -> Tolerance {
        let half = Tolerance::of(&self.bounds, Precision::Double);
        half + half
    }
}

fn own_bound(body: &Body) -> Tolerance {
    body.pose.widest_in_world + body.pose.widest.transformed(&body.to_world())
}
