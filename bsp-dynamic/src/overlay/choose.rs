//! Choosing a plane for some items. Only the cost of a merge depends on this.

use bsp_geom::glam::{DAffine3, DMat3, DVec3, Vec3A};
use bsp_geom::internals::{Mark, SharedSort, Span};
use bsp_geom::{Aabb, Plane, Tolerance};

use super::batch::{Batch, Item, Portion};
use super::divide::Division;
use crate::body::{Bodies, keeps_axes};

/// What handling an item costs at each plane, beside the square root of its fragments if it is cut.
const HANDLING: f32 = 0.2;
/// The most items that are scored, and the most whose boxes' faces are tried as planes.
const SCORED: usize = 48;
const TRIED: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) division: Division,
    /// The share of the items that it may cut.
    pub(super) cut_share: f32,
}

/// The plane of the largest item that has one.
#[inline]
pub(super) fn lent_plane(items: &[Item], batch: &Batch, bodies: &Bodies) -> Option<Division> {
    let lend = |item: &Item| {
        let body = &bodies[item.body];
        Some(Division {
            slab: body.slab_in_world(&item.own_slab(&batch.references, body)?),
            lender: Some(item.body),
        })
    };
    let by_size = |a: &&Item, b: &&Item| {
        (a.world.size().length_squared()).total_cmp(&b.world.size().length_squared())
    };
    let largest = match items {
        // One polygon's plane finishes the job.
        [single, _] | [_, single] if single.fragments == 1 && !single.is_ball() => single,
        _ => items.iter().max_by(by_size)?,
    };
    lend(largest).or_else(|| {
        lend(
            items
                .iter()
                .filter(|item| lend(item).is_some())
                .max_by(by_size)?,
        )
    })
}

/// A plane across an axis, about halfway through the fragments. Each `turn` gives another.
pub(super) fn halving_plane(items: &[Item], turn: usize) -> Plane {
    let bounds = (items.iter()).fold(Aabb::EMPTY, |all, item| all.union(&item.world));
    let mut axes = [0, 1, 2];
    axes.shared_sort_by(|&a, &b| bounds.size()[b].total_cmp(&bounds.size()[a]));
    let (axis, shift) = (
        axes[turn % 3],
        (Mark::ODD_FRACTION - 0.5) * (turn + 1) as f64 / 4.0,
    );
    let weighted = items
        .iter()
        .map(|item| item.world.center()[axis] * f64::from(item.fragments));
    let total: f64 = items.iter().map(|item| f64::from(item.fragments)).sum();
    Plane::on_axis(
        axis,
        weighted.sum::<f64>() / total + shift * bounds.size()[axis],
    )
}

#[derive(Clone, Debug, Default)]
pub(super) struct Chooser {
    /// Of the items that are scored, in the axes that were chosen for them.
    boxes: Vec<Aabb>,
    /// The same less the slack, relative to the first, with what cutting each costs.
    scored: Vec<(Vec3A, Vec3A, f32)>,
}

impl Chooser {
    /// The cheaper of the largest item's plane and one between the items' boxes.
    #[inline]
    pub(super) fn choose(
        &mut self,
        items: &[Item],
        (batch, bodies): (&Batch, &Bodies),
        widest: Tolerance,
    ) -> Option<Choice> {
        if let [a, b] = items {
            return choose_for_two([a, b], items, (batch, bodies), widest);
        }
        let sample = || items.iter().step_by(items.len().div_ceil(SCORED));
        let count = sample().len() as f32;
        let lent = lent_plane(items, batch, bodies).map(|division| {
            let (mut sides, mut cost, mut cut) = ([0.5, 0.5], HANDLING * count, 0.0);
            for item in sample().filter(|item| Some(item.body) != division.lender) {
                match side_of(item, &division.slab.plane, bodies, widest) {
                    Some(side) => sides[side] += 1.0,
                    None => (cost, cut) = (cost + cut_cost(item), cut + 1.0),
                }
            }
            let cut_share = cut / count;
            (
                cost / (sides[0] * sides[1]),
                Choice {
                    division,
                    cut_share,
                },
            )
        });
        // One that cuts nothing will do, unless it peels off a few of many, or opens what may stay whole.
        let is_any_clipped = items.iter().any(|item| item.form == Portion::Clipped);
        let is_enough = |&(_, choice): &(f32, Choice)| {
            choice.cut_share == 0.0 && items.len() <= 2 * TRIED && is_any_clipped
        };
        if let Some((_, choice)) = lent.filter(is_enough) {
            return Some(choice);
        }
        let axes = common_axes(items, bodies);
        self.boxes.clear();
        (self.boxes).extend(sample().map(|item| box_in(axes.as_ref(), item, bodies)));
        let to_beat = lent.map_or(f32::INFINITY, |(ratio, _)| ratio);
        let slack = axes
            .map_or(widest, |axes| widest.transformed(&axes))
            .per_axis();
        let Some((axis, face)) = self.best_face(sample().map(cut_cost), slack, to_beat) else {
            return lent.map(|(_, choice)| choice);
        };
        let (mut below, mut above, mut cut) = (f64::NEG_INFINITY, f64::INFINITY, 0);
        for bounds in items.iter().map(|item| box_in(axes.as_ref(), item, bodies)) {
            if bounds.max[axis] <= face + slack[axis] {
                below = below.max(bounds.max[axis]);
            } else if bounds.min[axis] >= face - slack[axis] {
                above = above.min(bounds.min[axis]);
            } else {
                cut += 1;
            }
        }
        let offset = Some(in_gap(below, above)).filter(|offset| offset.is_finite());
        let plane = Plane::on_axis(axis, offset.unwrap_or(face));
        Some(Choice {
            division: Division::free(axes.map_or(plane, |axes| plane.to_local(&axes))),
            cut_share: cut as f32 / items.len() as f32,
        })
    }

    /// The axis and offset of the face of a box that has the least cost for each pair of items parted.
    fn best_face(
        &mut self,
        costs: impl Iterator<Item = f32>,
        slack: DVec3,
        mut to_beat: f32,
    ) -> Option<(usize, f64)> {
        let (origin, count) = (self.boxes[0].min, self.boxes.len());
        self.scored.clear();
        self.scored
            .extend(self.boxes.iter().zip(costs).map(|(bounds, cost)| {
                let [min, max] =
                    [bounds.min + slack, bounds.max - slack].map(|at| (at - origin).as_vec3a());
                (min + min.abs() * 1e-6, max - max.abs() * 1e-6, cost)
            }));
        let mut best = None;
        for tried in self.boxes.iter().step_by(count.div_ceil(TRIED)) {
            for corner in [tried.min, tried.max] {
                let offset = (corner - origin).as_vec3a();
                let (mut back, mut front, mut cost) = (Vec3A::ZERO, Vec3A::ZERO, Vec3A::ZERO);
                for &(min, max, weight) in &self.scored {
                    let (behind, in_front) = (max.cmple(offset), min.cmpge(offset));
                    back += Vec3A::select(behind & !in_front, Vec3A::ONE, Vec3A::ZERO);
                    front += Vec3A::select(in_front & !behind, Vec3A::ONE, Vec3A::ZERO);
                    cost += Vec3A::select(behind | in_front, Vec3A::ZERO, Vec3A::splat(weight));
                }
                let ratios = (cost + HANDLING * count as f32) / (back * front);
                let axis = ratios.min_position();
                if ratios[axis] < to_beat {
                    (to_beat, best) = (ratios[axis], Some((axis, corner[axis])));
                }
            }
        }
        best
    }
}

#[inline]
fn choose_for_two(
    [a, b]: [&Item; 2],
    items: &[Item],
    (batch, bodies): (&Batch, &Bodies),
    widest: Tolerance,
) -> Option<Choice> {
    let axes = common_axes(items, bodies);
    let (first, second) = (
        box_in(axes.as_ref(), a, bodies),
        box_in(axes.as_ref(), b, bodies),
    );
    let (below, above) = (first.max.min(second.max), first.min.max(second.min));
    let slack = axes
        .map_or(widest, |axes| widest.transformed(&axes))
        .per_axis();
    // Flat things that touch may be the same thing.
    let is_solid = first.size().min(second.size()).cmpgt(4.0 * slack);
    let room = above - below + DVec3::select(is_solid, slack, -4.0 * slack);
    let axis = room.max_position();
    if room[axis] > 0.0 {
        let plane = Plane::on_axis(axis, in_gap(below[axis], above[axis]));
        return Some(Choice {
            division: Division::free(axes.map_or(plane, |axes| plane.to_local(&axes))),
            cut_share: 0.0,
        });
    }
    let division = lent_plane(items, batch, bodies)?;
    Some(Choice {
        division,
        cut_share: 0.5,
    })
}

/// At an odd fraction, where nothing is likely to come to rest.
#[inline]
fn in_gap(below: f64, above: f64) -> f64 {
    below + (above - below) * Mark::ODD_FRACTION
}

#[inline]
fn cut_cost(item: &Item) -> f32 {
    if item.is_ball() {
        0.0
    } else {
        (item.fragments as f32).sqrt()
    }
}

/// 0 if an item's box is behind a plane or touches it from there, 1 if in front.
#[inline]
fn side_of(item: &Item, plane: &Plane, bodies: &Bodies, widest: Tolerance) -> Option<usize> {
    let (body, slack) = (&bodies[item.body], widest.along(plane.normal));
    let mut span = Span::of_box(&item.world, plane);
    if span.min < -slack && span.max > slack && !item.is_ball() {
        span = Span::of_box(&item.local_bounds(body), &plane.to_local(&body.to_world()));
    }
    (span.max <= slack || span.min >= -slack).then_some(usize::from(span.max > slack))
}

/// The turn into the axes that the first and last item share, unless those are the world's. The parts
/// of an assembly touch along such axes, however it is turned.
#[inline]
fn common_axes(items: &[Item], bodies: &Bodies) -> Option<DAffine3> {
    let (first, last) = (&bodies[items[0].body], &bodies[items[items.len() - 1].body]);
    if !(first.pose.is_turned && last.pose.is_turned) {
        return None;
    }
    let (first, last) = (first.to_world().matrix3, last.to_world().matrix3);
    if !keeps_axes(first.transpose() * last) {
        return None;
    }
    let [x, y, z] = [first.x_axis, first.y_axis, first.z_axis].map(DVec3::normalize);
    let is_unsheared = keeps_axes(DMat3::from_cols(x, y, z).transpose() * first);
    is_unsheared.then(|| DAffine3::from_mat3(DMat3::from_cols(x, y, z).transpose()))
}

#[inline]
fn box_in(axes: Option<&DAffine3>, item: &Item, bodies: &Bodies) -> Aabb {
    let body = &bodies[item.body];
    match axes {
        None => item.world,
        Some(axes) if item.is_ball() => item.world.transformed(axes),
        Some(axes) => item
            .local_bounds(body)
            .transformed(&(*axes * body.to_world())),
    }
}
