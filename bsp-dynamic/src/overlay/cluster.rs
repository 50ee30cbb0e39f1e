//! Whole bodies that need no planes between them, since their spheres give their order.
//!
//! Disjoint spheres go by power distance, `|centre − eye|² − r²`. That is exact, because it tells
//! which side of their radical plane the eye is on. The distance to their centres is not.

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Mark, SharedSort};
use bsp_geom::{Plane, Sphere, View};

use super::batch::{Item, Portion};
use super::cell::{Member, Spheres};
use crate::body::Bodies;

/// Finding overlaps takes more than linear time, so larger sets of exact bodies are divided first.
const MOST_EXACT_MEMBERS: usize = 4096;
/// Among up to this many, every pair is tried for a plane.
const FEW_MEMBERS: usize = 32;

/// Whether the items are whole bodies, of which only those placed as points overlap. If so,
/// `members` holds them, in order of rising x.
#[inline]
pub(super) fn gather(items: &[Item], bodies: &Bodies, members: &mut Vec<Member>) -> bool {
    if items.iter().any(|item| item.form == Portion::Clipped) {
        return false;
    }
    let among_points = items.iter().all(Item::is_ball);
    if !among_points && items.len() > MOST_EXACT_MEMBERS {
        return false;
    }
    members.clear();
    members.extend(items.iter().map(|item| {
        let body = &bodies[item.body];
        Member {
            body: item.body,
            is_ball: item.is_ball(),
            sphere: if item.is_ball() {
                body.ball()
            } else {
                body.pose.sphere
            },
        }
    }));
    let may_overlap =
        |a: &Member, b: &Member| a.is_ball && b.is_ball || !a.sphere.overlaps(&b.sphere);
    // A level, or anything as large, ends the search at once.
    let widest = *members
        .iter()
        .max_by(|a, b| a.sphere.radius.total_cmp(&b.sphere.radius))
        .expect("there are items");
    if !(members.iter()).all(|other| other.body == widest.body || may_overlap(&widest, other)) {
        return false;
    }
    members.shared_sort_by(|a, b| {
        a.sphere
            .center
            .x
            .total_cmp(&b.sphere.center.x)
            .then(a.body.cmp(&b.body))
    });
    among_points
        || members.iter().enumerate().all(|(index, member)| {
            let end = member.sphere.center.x + member.sphere.radius + widest.sphere.radius;
            let mut near = members[index + 1..]
                .iter()
                .take_while(|other| other.sphere.center.x <= end);
            near.all(|other| may_overlap(member, other))
        })
}

/// A plane between two of a few exact members that passes through none. Planes are the better way,
/// since they can follow the eye without a sort.
pub(super) fn clear_plane(members: &[Member]) -> Option<Plane> {
    if members.len() > FEW_MEMBERS || members.iter().any(|member| member.is_ball) {
        return None;
    }
    let spheres = members.iter().map(|member| member.sphere);
    let pairs = (spheres.clone().enumerate())
        .flat_map(|(index, a)| spheres.clone().skip(index + 1).map(move |b| (a, b)));
    let mut planes = pairs.filter_map(|(a, b)| {
        let across = b.center - a.center;
        let way = a.radius + (across.length() - a.radius - b.radius) * Mark::ODD_FRACTION;
        Plane::through(a.center + across.try_normalize()? * way, across)
    });
    planes.find(|plane| {
        (spheres.clone()).all(|sphere| plane.distance(sphere.center).abs() > sphere.radius)
    })
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cluster<'a> {
    pub(crate) members: &'a [Member],
    pub(crate) spheres: Spheres,
}

impl Cluster<'_> {
    /// The member that a point goes into.
    ///
    /// Bodies placed as points take what is nearest to their spheres. Otherwise the power distance
    /// decides, whose cells are convex and come in the members' own order, which keeps the point exact.
    pub(crate) fn nearest(self, point: DVec3) -> usize {
        let Self { members, spheres } = self;
        let measure = |distance: f64, radius: f64| {
            if spheres.among_points {
                distance - radius
            } else {
                distance * distance - radius * radius
            }
        };
        let middle = members.partition_point(|member| member.sphere.center.x < point.x);
        let mut best = (f64::INFINITY, 0);
        let mut search = |indices: &mut dyn Iterator<Item = usize>| {
            for index in indices {
                let sphere = &members[index].sphere;
                let across = (sphere.center.x - point.x).abs();
                if measure(across, spheres.widest_radius) > best.0 + 1e-9 * across * across {
                    break;
                }
                let distance = measure(sphere.center.distance(point), sphere.radius);
                let is_nearer = if spheres.among_points || best.0 == f64::INFINITY {
                    distance < best.0
                } else {
                    // Equals go to the first, wherever the search began.
                    (power_gap(sphere, &members[best.1].sphere, point), index) < (0.0, best.1)
                };
                if is_nearer {
                    best = (distance, index);
                }
            }
        };
        search(&mut (middle..members.len()));
        search(&mut (0..middle).rev());
        best.1
    }

    /// A key for each sphere that is greatest for the farthest.
    ///
    /// Powers are taken beyond that of the nearest centre, so a distant eye does not round them alike.
    pub(crate) fn distances(self, view: View) -> impl Fn(&Sphere) -> f64 {
        let from_eye = view.eye_point().and_then(|eye| {
            let centers = self.members.iter().map(|member| member.sphere.center);
            let center = centers.min_by(|&a, &b| view.depth(a).total_cmp(&view.depth(b)))?;
            Some((
                Sphere {
                    center,
                    radius: 0.0,
                },
                eye,
            ))
        });
        move |sphere| match from_eye {
            Some((datum, eye)) => power_gap(sphere, &datum, eye),
            None => view.power(sphere),
        }
    }
}

/// A point's power distance from one sphere less that from another, which is precise however close
/// they are.
fn power_gap(a: &Sphere, b: &Sphere, point: DVec3) -> f64 {
    let middle = (a.center + b.center) * 0.5;
    2.0 * (b.center - a.center).dot(point - middle) - (a.radius - b.radius) * (a.radius + b.radius)
}
