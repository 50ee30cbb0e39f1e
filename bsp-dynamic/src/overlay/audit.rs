//! Telling where placing a body as a point may give a wrong order.

use bsp_geom::{Plane, Side};

use super::Overlay;
use super::cluster;
use super::store::{BACK, FRONT, Shape};
use super::top::Link;
use crate::body::{Bodies, BodyId};

impl Overlay {
    /// Whether a shown body is as well placed as if it were exact.
    ///
    /// It is, if it is clear of every plane that its balls were passed down, and inside each of those
    /// balls that is sorted among others, which that ball does not overlap.
    pub(crate) fn is_guaranteed(&self, id: BodyId, bodies: &Bodies) -> bool {
        let body = &bodies[id];
        let mut balls: Vec<BodyId> = bodies
            .lineage(id)
            .filter(|&id| bodies[id].is_point())
            .collect();
        let Some(&outermost) = balls.last().filter(|_| !body.tree.root().is_empty()) else {
            return true;
        };
        let side_shared_with = |ball: BodyId, plane: &Plane| {
            let side = if plane.distance(bodies[ball].ball().center) < 0.0 {
                Side::Back
            } else {
                Side::Front
            };
            (body.clear_side(&body.pose.bounds, plane, 0.0) == side).then_some(side)
        };

        let mut link = self.top.root;
        let (merged, store) = loop {
            match link {
                Link::Cell(cell) => break self.cell(cell, bodies),
                Link::Split(split) => {
                    let split = &self.top.splits[split as usize];
                    let Some(side) = side_shared_with(outermost, &split.blade.plane) else {
                        return false;
                    };
                    link = split.sides[if side == Side::Back { 0 } else { 2 }];
                }
            }
        };
        let mut piece = merged.root;
        while let Some(&ball) = balls.last() {
            if let Shape::Cluster(cluster) = piece.shape {
                let members = store.members(cluster);
                let Some(index) = members.iter().position(|member| member.body == ball) else {
                    return false;
                };
                let (sphere, own) = (&members[index].ball, &body.pose.sphere);
                let holds = sphere.center.distance(own.center) + own.radius <= sphere.radius;
                let mut overlaps = cluster::overlapping(members[..index].iter().rev(), sphere)
                    .chain(cluster::overlapping(&members[index + 1..], sphere));
                if members.len() > 1 && (!holds || overlaps.next().is_some()) {
                    return false;
                }
                piece = members[index].content;
                balls.pop();
            } else {
                let Some(fork) = store.open(piece) else {
                    return false;
                };
                let Some(side) = fork.plane.and_then(|plane| side_shared_with(ball, &plane)) else {
                    return false;
                };
                piece = fork.parts[if side == Side::Back { BACK } else { FRONT }];
            }
        }
        true
    }
}
