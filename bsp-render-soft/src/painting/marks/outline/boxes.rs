//! Finds the fragments that are near a segment in space.

use std::ops::Range;

use bsp_geom::Aabb;
use glam::{DVec3, Vec3Swizzles};

use crate::Source;
use crate::painting::picture::Picture;

/// How many boxes are under each larger one. It is a power of two.
const FAN_OUT: usize = 4;

/// Boxes around the fragments, around runs of those in the order, around runs of runs, and so on.
/// A run of a tree's order is a cell of space, so they need no sorting.
pub(super) struct Boxes {
    levels: Vec<Vec<Aabb>>,
}

impl Boxes {
    pub(super) fn of(fragments: &[(Source, u32)], picture: &Picture<'_>) -> Self {
        let mut first = vec![Aabb::EMPTY; picture.drawing.len()];
        for order in fragments.iter().map(|&(_, order)| order as usize) {
            first[order] = Aabb::around(
                picture
                    .drawing
                    .shape(order)
                    .vertices
                    .iter()
                    .map(|it| it.position),
            );
        }
        let above = |level: &Vec<Aabb>| {
            let around = |run: &[Aabb]| run.iter().fold(Aabb::EMPTY, |all, it| all.union(it));
            (level.len() > 1).then(|| level.chunks(FAN_OUT).map(around).collect())
        };
        Self {
            levels: std::iter::successors(Some(first), above).collect(),
        }
    }

    /// Visits the fragments among `orders` whose boxes come within `reach` of a segment.
    pub(super) fn visit(
        &self,
        ends: [DVec3; 2],
        reach: f64,
        orders: Range<usize>,
        mut visit: impl FnMut(usize),
    ) {
        let around = Aabb::around(ends).grown(DVec3::splat(reach));
        let (middle, half) = (ends[0].midpoint(ends[1]), (ends[1] - ends[0]) / 2.0);
        let meets = |bounds: &Aabb| {
            // The axes that can part a segment from a box are the box's, and those across both.
            let (size, step) = (bounds.size() / 2.0 + reach, half.abs());
            let room = size.yzx() * step.zxy() + size.zxy() * step.yzx();
            (bounds.center() - middle)
                .cross(half)
                .abs()
                .cmple(room)
                .all()
        };
        // Each step passes over the largest box that starts at `order` and is missed.
        let (mut order, mut level) = (orders.start, 0);
        while order < orders.end {
            let bounds = &self.levels[level][order >> (level as u32 * FAN_OUT.ilog2())];
            if bounds.overlaps(&around) && meets(bounds) {
                if level > 0 {
                    level -= 1;
                    continue;
                }
                visit(order);
            }
            order += 1 << (level as u32 * FAN_OUT.ilog2());
            level =
                ((order.trailing_zeros() / FAN_OUT.ilog2()) as usize).min(self.levels.len() - 1);
        }
    }
}
