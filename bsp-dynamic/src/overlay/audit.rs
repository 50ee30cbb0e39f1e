//! Telling where placing a body as a point may give a wrong order.

use bsp_geom::internals::Side;

use super::walk::{Merged, Opened, Part};
use crate::body::BodyId;

/// Whether a shown body is as well placed as if it were exact.
///
/// It is, if it is clear of every plane that its balls were passed down, and inside each of those
/// balls that is sorted among others, which that ball does not overlap.
pub(crate) fn is_guaranteed(id: BodyId, merged: Merged<'_>) -> bool {
    let (bodies, mut part) = (merged.bodies, merged.root());
    let body = &bodies[id];
    let mut balls = Vec::from_iter(bodies.lineage(id).filter(|&id| bodies[id].is_point()));
    while let Some(&ball) = balls.last().filter(|_| !body.tree.root().is_empty()) {
        part = match merged.open(part) {
            Opened::Same(same) => same,
            Opened::Fork(slab, BodyId::STATIC, [back, _, _, front]) => {
                let is_behind = slab.plane.distance(bodies[ball].ball().center) < 0.0;
                match body.clear_side(&slab.plane) {
                    Side::Back if is_behind => back,
                    Side::Front if !is_behind => front,
                    _ => return false,
                }
            }
            Opened::Cluster(cell, cluster, first_slot) => {
                let Some(index) = cluster
                    .members
                    .iter()
                    .position(|member| member.body == ball)
                else {
                    return false;
                };
                let (sphere, own) = (&cluster.members[index].sphere, &body.pose.sphere);
                let holds = sphere.center.distance(own.center) + own.radius <= sphere.radius;
                let mut others = cluster.members.iter().filter(|other| other.body != ball);
                if cluster.members.len() > 1
                    && (!holds || others.any(|other| other.sphere.overlaps(sphere)))
                {
                    return false;
                }
                balls.pop();
                Part::Member(cell, index as u32, first_slot + index as u32)
            }
            _ => return false,
        };
    }
    true
}
