//! Choosing a plane for some items. Only the cost of a merge depends on this.

use bsp_geom::glam::{DAffine3, DMat3, DVec3, Vec3A};
use bsp_geom::{Aabb, Plane, Tolerance};
use bsp_tree::internals::{Mark, Side, Span};

use super::batch::{ItemSet, MergeItem, Portion, count_fragments};
use super::divide::Division;
use crate::body::{Bodies, keeps_axes};

/// What handling an item costs at each plane, beside the square root of its fragments if it is cut.
const HANDLING: f32 = 0.2;
/// The most items that are scored, and the most whose boxes' faces are tried as planes.
const SCORED: usize = 48;
const TRIED: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(super) struct BestPlane {
    pub(super) division: Division,
    /// The share of the items that it may cut.
    pub(super) cut_share: f32,
}

/// The first plane of the largest item that has one. Fragments count too, since its own plane cuts none of them.
#[inline]
pub(super) fn largest_items_plane(set: ItemSet<'_>) -> Option<Division> {
    let plane_of = |item: &MergeItem| {
        let body = &set.bodies[item.body];
        Some(Division {
            slab: body.slab_in_world(&item.own_slab(&set.batch.references, body)?),
            plane_of: Some(item.body),
        })
    };
    let size =
        |item: &MergeItem| item.world.size().element_sum().powi(4) * f64::from(item.fragments);
    let by_size = |a: &&MergeItem, b: &&MergeItem| size(a).total_cmp(&size(b));
    let largest = match set.items {
        // One polygon's plane finishes the job.
        [single, _] | [_, single] if single.fragments == 1 && !single.is_container() => single,
        items => items.iter().max_by(by_size)?,
    };
    let with_planes = set.items.iter().filter(|item| plane_of(item).is_some());
    plane_of(largest).or_else(|| plane_of(with_planes.max_by(by_size)?))
}

/// A plane across an axis, about halfway through the fragments. Each `turn` gives another.
pub(super) fn halving_plane(set: ItemSet<'_>, turn: usize) -> Plane {
    let (size, mut axes) = (set.bounds().size(), [0, 1, 2]);
    axes.sort_unstable_by(|&a, &b| size[b].total_cmp(&size[a]));
    let axis = axes[turn % 3];
    let weighted = |item: &MergeItem| item.world.center()[axis] * f64::from(item.fragments);
    let middle = set.items.iter().map(weighted).sum::<f64>() / count_fragments(set.items) as f64;
    let shift = (Mark::ODD_FRACTION - 0.5) * (turn + 1) as f64 / 4.0;
    Plane::on_axis(axis, middle + shift * size[axis])
}

#[derive(Clone, Debug, Default)]
pub(super) struct DivisionChooser {
    /// Of the items that are scored, along their [`CommonAxes`].
    boxes: Vec<Aabb>,
    /// The least and greatest corner of each, less the margin and relative to the first; and what cutting it costs.
    scored: Vec<(Vec3A, Vec3A, f32)>,
}

impl DivisionChooser {
    /// The cheaper of the largest item's plane and one between the items' boxes. The measure is the cost
    /// of a plane for each pair of items that it parts.
    #[inline]
    pub(super) fn choose(&mut self, set: ItemSet<'_>, widest: Tolerance) -> Option<BestPlane> {
        let ItemSet { items, bodies, .. } = set;
        if items.len() == 2 {
            return choose_for_two(set, widest);
        }
        let sample = || items.iter().step_by(items.len().div_ceil(SCORED));
        let (count, mut to_beat) = (sample().len() as f32, f32::INFINITY);
        let of_largest = largest_items_plane(set).map(|division| {
            let (mut back, mut front, mut cut, mut cost) = (0.5, 0.5, 0.0, HANDLING * count);
            for item in sample().filter(|item| Some(item.body) != division.plane_of) {
                match side_of_box(item, &division.slab.plane, bodies, widest) {
                    Side::Back | Side::On => back += 1.0,
                    Side::Front => front += 1.0,
                    Side::Both => (cost, cut) = (cost + cut_cost(item), cut + 1.0),
                }
            }
            to_beat = cost / (back * front);
            BestPlane {
                division,
                cut_share: cut / count,
            }
        });
        // One that cuts nothing will do, unless it may part only a few from many, or open a tree that could stay whole.
        if of_largest.is_some_and(|it| it.cut_share == 0.0)
            && items.len() <= 2 * TRIED
            && items.iter().any(|item| item.portion == Portion::Clipped)
        {
            return of_largest;
        }
        let axes = CommonAxes::of(set);
        self.boxes.clear();
        (self.boxes).extend(sample().map(|item| axes.box_of(item, bodies)));
        let margin = axes.margin(widest);
        let Some((axis, face)) = self.best_face(sample().map(cut_cost), margin, to_beat) else {
            return of_largest;
        };
        // The plane goes into the gap beside that face, so that it touches no box.
        let (mut below, mut above, mut cut) = (f64::NEG_INFINITY, f64::INFINITY, 0);
        for bounds in items.iter().map(|item| axes.box_of(item, bodies)) {
            if bounds.max[axis] <= face + margin[axis] {
                below = below.max(bounds.max[axis]);
            } else if bounds.min[axis] >= face - margin[axis] {
                above = above.min(bounds.min[axis]);
            } else {
                cut += 1;
            }
        }
        let offset = Some(in_gap(below, above)).filter(|offset| offset.is_finite());
        Some(BestPlane {
            division: axes.across(axis, offset.unwrap_or(face)),
            cut_share: cut as f32 / items.len() as f32,
        })
    }

    /// The axis and offset of the face of a box that has the least cost for each pair of items parted.
    fn best_face(
        &mut self,
        costs: impl Iterator<Item = f32>,
        margin: DVec3,
        mut to_beat: f32,
    ) -> Option<(usize, f64)> {
        let (origin, count) = (self.boxes[0].min, self.boxes.len());
        self.scored.clear();
        self.scored
            .extend(self.boxes.iter().zip(costs).map(|(bounds, cost)| {
                let [min, max] =
                    [bounds.min + margin, bounds.max - margin].map(|at| (at - origin).as_vec3a());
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

/// A plane between the two boxes if there is room for one, and else the larger item's own.
#[inline]
fn choose_for_two(set: ItemSet<'_>, widest: Tolerance) -> Option<BestPlane> {
    let axes = CommonAxes::of(set);
    let first = axes.box_of(&set.items[0], set.bodies);
    let second = axes.box_of(&set.items[1], set.bodies);
    let (below, above) = (first.max.min(second.max), first.min.max(second.min));
    let margin = axes.margin(widest);
    // Solids may touch the plane from both sides. Flat things that touch may lie on each other.
    let is_solid = first.size().min(second.size()).cmpgt(4.0 * margin);
    let room = above - below + DVec3::select(is_solid, margin, -4.0 * margin);
    let axis = room.max_position();
    let (division, cut_share) = if room[axis] > 0.0 {
        (axes.across(axis, in_gap(below[axis], above[axis])), 0.0)
    } else {
        (largest_items_plane(set)?, 0.5)
    };
    Some(BestPlane {
        division,
        cut_share,
    })
}

/// At an odd fraction, where nothing is likely to come to rest.
#[inline]
fn in_gap(below: f64, above: f64) -> f64 {
    below + (above - below) * Mark::ODD_FRACTION
}

#[inline]
fn cut_cost(item: &MergeItem) -> f32 {
    match item.portion {
        Portion::Container => 0.0,
        _ => (item.fragments as f32).sqrt(),
    }
}

/// The side of a plane that an item's box is on, if it may touch the plane.
#[inline]
fn side_of_box(item: &MergeItem, plane: &Plane, bodies: &Bodies, widest: Tolerance) -> Side {
    let (body, margin) = (&bodies[item.body], widest.along(plane.normal));
    match Span::of_box(&item.world, plane).side(margin) {
        Side::Both if !item.is_container() => {
            Span::of_box(&item.local_bounds(body), &plane.to_local(&body.to_world())).side(margin)
        }
        side => side,
    }
}

/// The turn from the world into the axes that some items share, or `None` for the world's own. The parts of
/// an assembly touch along such axes, however it is turned.
struct CommonAxes(Option<DAffine3>);

impl CommonAxes {
    /// Judges by the first item and the last.
    #[inline]
    fn of(ItemSet { items, bodies, .. }: ItemSet<'_>) -> Self {
        let (first, last) = (&bodies[items[0].body], &bodies[items[items.len() - 1].body]);
        let (linear, are_turned) = (
            first.to_world().matrix3,
            first.pose.is_turned && last.pose.is_turned,
        );
        if !(are_turned && keeps_axes(linear.transpose() * last.to_world().matrix3)) {
            return Self(None);
        }
        let [x, y, z] = [linear.x_axis, linear.y_axis, linear.z_axis].map(DVec3::normalize);
        let turn = DMat3::from_cols(x, y, z).transpose();
        let is_unsheared = keeps_axes(turn * linear);
        Self(is_unsheared.then(|| DAffine3::from_mat3(turn)))
    }

    #[inline]
    fn box_of(&self, item: &MergeItem, bodies: &Bodies) -> Aabb {
        let Some(turn) = &self.0 else {
            return item.world;
        };
        let body = &bodies[item.body];
        match item.portion {
            Portion::Container => item.world.transformed(turn),
            _ => (item.local_bounds(body)).transformed(&(*turn * body.to_world())),
        }
    }

    /// A tolerance, along each of them.
    #[inline]
    fn margin(&self, widest: Tolerance) -> DVec3 {
        (self.0.map_or(widest, |turn| widest.transformed(&turn))).per_axis()
    }

    #[inline]
    fn across(&self, axis: usize, offset: f64) -> Division {
        let plane = Plane::on_axis(axis, offset);
        Division::by(self.0.map_or(plane, |turn| plane.to_local(&turn)))
    }
}
