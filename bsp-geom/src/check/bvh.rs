//! A bounding volume hierarchy, so that a ray meets few of the fragments that it misses.

use std::ops::Range;

use glam::DVec3;

const LEAF_SIZE: usize = 4;

/// The checker's own box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub(super) min: DVec3,
    pub(super) max: DVec3,
}

impl Bounds {
    pub(super) fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let (mut min, mut max) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        for point in points {
            (min, max) = (min.min(point), max.max(point));
        }
        Self { min, max }
    }

    pub(super) fn grown(self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    pub(super) fn centre(self) -> DVec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The farthest that the box reaches along `direction`, measured from `origin`.
    pub(super) fn reach(self, origin: DVec3, direction: DVec3) -> f64 {
        let corner = DVec3::select(direction.cmpge(DVec3::ZERO), self.max, self.min);
        direction.dot(corner - origin)
    }
}

struct BvhNode {
    bounds: Bounds,
    items: Range<usize>,
    /// The second child follows the first. Unused in a leaf.
    first_child: usize,
}

pub(super) struct Bvh {
    nodes: Vec<BvhNode>,
    items: Vec<(Bounds, usize)>,
}

impl Bvh {
    /// Splits `items` at the median of their widest axis, level by level.
    pub(super) fn new(mut items: Vec<(Bounds, usize)>) -> Self {
        let (mut ranges, mut nodes) = (Vec::from_iter(Some(0..items.len())), Vec::new());
        while let Some(range) = ranges.get(nodes.len()).cloned() {
            let (own, half) = (&mut items[range.clone()], range.len() / 2);
            nodes.push(BvhNode {
                bounds: Bounds::around(own.iter().flat_map(|(it, _)| [it.min, it.max])),
                items: range.clone(),
                first_child: ranges.len(),
            });
            if range.len() > LEAF_SIZE {
                let spread = Bounds::around(own.iter().map(|item| item.0.centre()));
                let axis = (spread.max - spread.min).max_position();
                let place = |item: &(Bounds, usize)| item.0.centre()[axis];
                own.select_nth_unstable_by(half, |a, b| place(a).total_cmp(&place(b)));
                let middle = range.start + half;
                ranges.extend([range.start..middle, middle..range.end]);
            }
        }
        Self { nodes, items }
    }

    /// Appends the items of every leaf whose box, and whose ancestors' boxes, `wanted` accepts.
    pub(super) fn collect(&self, wanted: impl Fn(Bounds) -> bool, found: &mut Vec<usize>) {
        let mut pending = Vec::with_capacity(64);
        pending.push(0);
        while let Some(index) = pending.pop() {
            let node: &BvhNode = &self.nodes[index];
            if !wanted(node.bounds) {
                continue;
            }
            if node.items.len() > LEAF_SIZE {
                pending.extend([node.first_child, node.first_child + 1]);
            } else {
                found.extend(self.items[node.items.clone()].iter().map(|item| item.1));
            }
        }
    }
}
