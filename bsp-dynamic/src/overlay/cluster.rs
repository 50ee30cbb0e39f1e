//! Whole bodies that need no planes between them, since their spheres give their order.
//!
//! Disjoint spheres go by power distance, `|centre − eye|² − r²`. That is exact, because it tells
//! which side of their radical plane the eye is on. The distance to their centres is not.

use std::cmp::Ordering;

use bsp_geom::glam::DVec3;
use bsp_geom::{Plane, Sphere, View};
use bsp_tree::internals::Mark;
use smallvec::SmallVec;

use super::batch::{ItemSet, MergeItem, Portion};
use super::merged_tree::{ClusterMember, MergedLink, SphereOrder};

/// Finding overlaps takes more than linear time, so larger sets of exact bodies are divided first.
const MOST_EXACT_MEMBERS: usize = 4096;
/// Among up to this many, every pair is tried for a plane.
const FEW_MEMBERS: usize = 32;

/// Whether the items are whole bodies, of which only containers overlap. If so,
/// `members` holds them, in order of rising x.
#[inline]
pub(super) fn gather(
    ItemSet { items, bodies, .. }: ItemSet<'_>,
    members: &mut Vec<ClusterMember>,
) -> bool {
    if items.iter().any(|item| item.portion == Portion::Clipped) {
        return false;
    }
    let all_containers = items.iter().all(MergeItem::is_container);
    if !all_containers && items.len() > MOST_EXACT_MEMBERS {
        return false;
    }
    members.clear();
    members.extend(items.iter().map(|item| ClusterMember {
        body: item.body,
        is_container: item.is_container(),
        sphere: bodies[item.body].sphere(item.is_container()),
    }));
    let can_join = |a: &ClusterMember, b: &ClusterMember| {
        a.is_container && b.is_container || !a.sphere.overlaps(&b.sphere)
    };
    // The widest is the likeliest to overlap another, and trying it first spares the sort.
    let widest = (members.iter()).max_by(|a, b| a.sphere.radius.total_cmp(&b.sphere.radius));
    let widest = *widest.expect("there are items");
    if !(members.iter()).all(|other| other.body == widest.body || can_join(&widest, other)) {
        return false;
    }
    let x = |member: &ClusterMember| member.sphere.center.x;
    members.sort_unstable_by(|a, b| x(a).total_cmp(&x(b)).then(a.body.cmp(&b.body)));
    all_containers
        || members.iter().enumerate().all(|(index, member)| {
            let end = x(member) + member.sphere.radius + widest.sphere.radius;
            let mut near = members[index + 1..].iter().take_while(|it| x(it) <= end);
            near.all(|other| can_join(member, other))
        })
}

/// A plane between two of a few exact members that passes through none. Planes are the better way,
/// since they can follow the eye without a sort.
pub(super) fn clear_plane(members: &[ClusterMember]) -> Option<Plane> {
    if members.len() > FEW_MEMBERS || members.iter().any(|member| member.is_container) {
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

/// A node whose parts are ordered by spheres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cluster<'a> {
    pub(crate) members: &'a [ClusterMember],
    /// One for each member.
    pub(crate) links: &'a [MergedLink],
    pub(crate) spheres: SphereOrder,
}

impl Cluster<'_> {
    /// The member that a point goes into.
    ///
    /// Containers take what is nearest to their spheres. Otherwise the power distance
    /// decides, since the space that it gives each member is convex and is drawn in that member's turn.
    pub(crate) fn nearest(self, point: DVec3) -> usize {
        let Self {
            members, spheres, ..
        } = self;
        let measure = |distance: f64, radius: f64| {
            if spheres.all_containers {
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
                let is_nearer = if spheres.all_containers || best.0 == f64::INFINITY {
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

    /// The members' links, from the nearest to the farthest.
    pub(crate) fn near_first(self, view: View) -> impl DoubleEndedIterator<Item = MergedLink> {
        let mut keys = SmallVec::<[_; 128]>::from_iter(self.distances(view).zip(0..));
        keys.sort_unstable_by(nearer_first);
        keys.into_iter().map(move |(_, index)| self.links[index])
    }

    /// The links of the members that are drawn before one, in no particular order.
    pub(crate) fn farther_than(
        self,
        member: usize,
        view: View,
    ) -> impl Iterator<Item = MergedLink> {
        let keys = self.distances(view).zip(0..);
        let own = keys.clone().nth(member).expect("it is a member");
        let farther = keys.filter(move |key| nearer_first(key, &own).is_gt());
        farther.map(move |(_, index)| self.links[index])
    }

    /// A key for each member that is greatest for the farthest.
    ///
    /// Powers are taken beyond that of the nearest centre, so a distant eye does not round them alike.
    fn distances(self, view: View) -> impl Iterator<Item = f64> + Clone {
        let centers = self.members.iter().map(|member| member.sphere.center);
        let nearest = || centers.min_by(|&a, &b| view.depth(a).total_cmp(&view.depth(b)));
        let eye_and_center = view.eye_point().and_then(|eye| Some((eye, nearest()?)));
        self.members.iter().map(move |member| match eye_and_center {
            Some((eye, center)) => power_gap(
                &member.sphere,
                &Sphere {
                    center,
                    radius: 0.0,
                },
                eye,
            ),
            None => view.depth(member.sphere.center),
        })
    }
}

/// The one order of members, by distance and then by index. Drawing and particles must agree on it, even for 0 and -0.
fn nearer_first(a: &(f64, usize), b: &(f64, usize)) -> Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}

/// A point's power distance from one sphere less that from another, which is precise however close
/// they are.
fn power_gap(a: &Sphere, b: &Sphere, point: DVec3) -> f64 {
    let middle = (a.center + b.center) * 0.5;
    2.0 * (b.center - a.center).dot(point - middle) - (a.radius - b.radius) * (a.radius + b.radius)
}
