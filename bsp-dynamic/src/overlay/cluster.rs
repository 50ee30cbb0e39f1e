//! Whole bodies that need no planes between them, since their spheres give their order.

use bsp_geom::glam::DVec3;
use bsp_geom::{Sphere, View};

use super::store::{Item, Member, Shape};
use crate::body::Bodies;

/// Finding overlaps takes more than linear time, so larger sets of exact bodies are divided first.
const MAX_EXACT_MEMBERS: usize = 4096;

/// Whether the items are whole bodies, of which only those placed as points overlap. If so,
/// `members` holds them, each as its own content.
pub(super) fn gather(items: &[Item], bodies: &Bodies, members: &mut Vec<Member>) -> bool {
    let is_whole = |item: &Item| {
        item.is_ball() || item.piece.shape == Shape::Branch(bodies[item.piece.body].tree.root())
    };
    if !items.iter().all(is_whole) {
        return false;
    }
    let among_points = items.iter().all(Item::is_ball);
    if !among_points && items.len() > MAX_EXACT_MEMBERS {
        return false;
    }
    members.clear();
    members.extend(items.iter().map(|item| {
        let body = &bodies[item.piece.body];
        let ball = if item.is_ball() {
            body.ball()
        } else {
            body.pose.sphere
        };
        Member {
            body: item.piece.body,
            ball,
            widest_radius: 0.0,
            among_points,
            content: item.piece,
        }
    }));
    members.sort_unstable_by(|a, b| {
        a.ball
            .center
            .x
            .total_cmp(&b.ball.center.x)
            .then(a.body.cmp(&b.body))
    });
    let widest_radius = members
        .iter()
        .map(|member| member.ball.radius)
        .fold(0.0, f64::max);
    members
        .iter_mut()
        .for_each(|member| member.widest_radius = widest_radius);

    let is_exact = |member: &Member| member.content.shape != Shape::Ball;
    among_points
        || (0..members.len()).all(|index| {
            let member = &members[index];
            overlapping(&members[index + 1..], &member.ball)
                .all(|other| !is_exact(member) && !is_exact(other))
        })
}

/// Those of some members, in order of rising or falling x away from the sphere, that overlap it.
pub(super) fn overlapping<'a>(
    members: impl IntoIterator<Item = &'a Member>,
    sphere: &Sphere,
) -> impl Iterator<Item = &'a Member> {
    let is_in_reach = |other: &&Member| {
        (other.ball.center.x - sphere.center.x).abs() <= sphere.radius + other.widest_radius
    };
    members
        .into_iter()
        .take_while(is_in_reach)
        .filter(|other| other.ball.overlaps(sphere))
}

/// The member that a point goes into.
///
/// Bodies placed as points take what is nearest to their spheres. Otherwise the power distance
/// decides, whose cells are convex and come in the members' own order, which keeps the point exact.
pub(super) fn nearest(members: &[Member], point: DVec3) -> usize {
    let measure = |member: &Member, distance: f64, radius: f64| {
        if member.among_points {
            distance - radius
        } else {
            distance * distance - radius * radius
        }
    };
    let middle = members.partition_point(|member| member.ball.center.x < point.x);
    let mut best = (f64::INFINITY, 0);
    let mut search = |indices: &mut dyn Iterator<Item = usize>| {
        for index in indices {
            let member @ Member { ball, .. } = &members[index];
            let across = (ball.center.x - point.x).abs();
            if measure(member, across, member.widest_radius) > best.0 + 1e-9 * across * across {
                break;
            }
            let distance = measure(member, ball.center.distance(point), ball.radius);
            let is_nearer = if member.among_points || best.0 == f64::INFINITY {
                distance < best.0
            } else {
                // Equals go to the first, wherever the search began.
                (power_gap(ball, &members[best.1].ball, point), index) < (0.0, best.1)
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

/// For each member, a key that is greatest for the farthest.
///
/// Powers are taken beyond that of the nearest centre, so a distant eye does not round them alike.
pub(super) fn distances(members: &[Member], view: &View) -> impl Iterator<Item = f64> {
    let centers = members.iter().map(|member| member.ball.center);
    let nearest = centers.min_by(|&a, &b| view.depth(a).total_cmp(&view.depth(b)));
    let datum = nearest.map(|center| Sphere {
        center,
        radius: 0.0,
    });
    (members.iter()).map(move |member| match datum.zip(view.eye_point()) {
        Some((datum, eye)) => power_gap(&member.ball, &datum, eye),
        None => view.power(&member.ball),
    })
}

/// A point's power distance from one sphere less that from another, which is precise however close
/// they are.
fn power_gap(a: &Sphere, b: &Sphere, point: DVec3) -> f64 {
    let middle = (a.center + b.center) * 0.5;
    2.0 * (b.center - a.center).dot(point - middle) - (a.radius - b.radius) * (a.radius + b.radius)
}
