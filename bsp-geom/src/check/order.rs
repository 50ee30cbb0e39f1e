//! The fragments under judgement, in the order given and in the checker's space.

use std::ops::Range;

use glam::DVec3;

use super::bvh::{Bounds, Bvh};
use super::report::Culprit;
use super::source::{CheckedMesh, SourceId};
use super::space::{AxisBound, Space};
use crate::{Element, PrimitiveId};

pub(super) struct JudgedOrder<'a> {
    pub(super) sources: &'a [CheckedMesh<'a>],
    pub(super) space: Space,
    corners: Vec<DVec3>,
    world_corners: Vec<DVec3>,
    fragments: Vec<(Culprit, Range<usize>)>,
}

/// One of those fragments: a point, a segment or a convex polygon.
#[derive(Clone, Copy)]
pub(super) struct JudgedFragment<'a> {
    pub(super) name: Culprit,
    pub(super) corners: &'a [DVec3],
    pub(super) movement: &'a AxisBound,
}

impl<'a> JudgedOrder<'a> {
    /// Keeps the fragments, or names the first one that cannot be measured.
    pub(super) fn new<C: IntoIterator<Item = DVec3>>(
        sources: &'a [CheckedMesh<'a>],
        given: impl IntoIterator<Item = (SourceId, PrimitiveId, C)>,
    ) -> Result<Self, Culprit> {
        let space = Space::new(sources);
        let (mut corners, mut world_corners, mut fragments) = (Vec::new(), Vec::new(), Vec::new());
        for (position, (source, primitive, own)) in given.into_iter().enumerate() {
            let start = corners.len();
            world_corners.extend(own);
            corners.extend(world_corners[start..].iter().map(|&p| space.point(p)));
            let own = &corners[start..];
            let is_finite = own.iter().all(|corner| corner.is_finite());
            let name = Culprit {
                position,
                source,
                primitive,
            };
            if own.is_empty() || !is_finite || source.0 >= sources.len() {
                return Err(name);
            }
            fragments.push((name, start..corners.len()));
        }
        Ok(Self {
            sources,
            space,
            corners,
            world_corners,
            fragments,
        })
    }

    /// The elements of a fragment's primitive. They overlap if its outline folds.
    pub(super) fn elements_of(&self, name: Culprit) -> impl Iterator<Item = Element<'a>> {
        self.sources[name.source.0].mesh.elements_of(name.primitive)
    }

    /// The corners of one of those, in the checker's space.
    pub(super) fn corners_of(&self, name: Culprit, element: Element<'_>) -> Vec<DVec3> {
        let in_world = self.sources[name.source.0].world_corners(element);
        in_world.map(|corner| self.space.point(corner)).collect()
    }

    pub(super) fn len(&self) -> usize {
        self.fragments.len()
    }

    pub(super) fn fragment(&self, position: usize) -> JudgedFragment<'_> {
        let (name, ref corners) = self.fragments[position];
        JudgedFragment {
            name,
            corners: &self.corners[corners.clone()],
            movement: &self.space.movements[name.source.0],
        }
    }

    /// A fragment's corners as they were given.
    pub(super) fn in_world(&self, name: Culprit) -> &[DVec3] {
        &self.world_corners[self.fragments[name.position].1.clone()]
    }

    /// A hierarchy over the fragments at `positions`, with a margin that outweighs rounding.
    pub(super) fn bvh(&self, positions: impl IntoIterator<Item = usize>) -> Bvh {
        let around = |at| Bounds::around(self.fragment(at).corners.iter().copied()).grown(1.0);
        Bvh::new(positions.into_iter().map(|at| (around(at), at)).collect())
    }
}

/// Every edge of a polygon, as its two ends.
pub(super) fn edges(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    let next = corners.iter().cycle().skip(1);
    corners.iter().copied().zip(next.copied())
}

/// The normal of a polygon, as long as twice its area.
pub(super) fn area_vector(corners: &[DVec3]) -> DVec3 {
    let first = corners[0];
    let fan = corners.windows(2).skip(1);
    fan.map(|pair| (pair[0] - first).cross(pair[1] - first))
        .sum()
}

/// The least and the greatest of `direction.dot(corner - origin)`.
pub(super) fn span(corners: &[DVec3], origin: DVec3, direction: DVec3) -> (f64, f64) {
    let heights = corners.iter().map(|&corner| direction.dot(corner - origin));
    heights.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), height| {
        (low.min(height), high.max(height))
    })
}

/// The largest magnitude along each axis.
pub(super) fn magnitude(points: impl IntoIterator<Item = DVec3>) -> DVec3 {
    (points.into_iter()).fold(DVec3::ZERO, |most, point| most.max(point.abs()))
}

/// Visits `0..count` in an order of which every prefix is spread evenly, without end.
pub(super) fn spread(count: usize) -> impl Iterator<Item = usize> {
    let bits = count.next_power_of_two().max(2).trailing_zeros();
    let steps = (0_usize..).take_while(move |_| count > 0);
    let reversed = steps.map(move |step| step.reverse_bits() >> (usize::BITS - bits));
    // Without the Gray code, a prefix would hold only multiples of a power of two.
    let mixed = reversed.map(|index| index ^ (index >> 1) ^ (index >> 5) ^ (index >> 11));
    mixed.filter(move |&index| index < count)
}
