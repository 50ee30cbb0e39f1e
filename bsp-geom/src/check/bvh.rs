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
    pub(super) const EMPTY: Self = Self {
        min: DVec3::INFINITY,
        max: DVec3::NEG_INFINITY,
    };

    pub(super) fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| {
            bounds.union(Self {
                min: point,
                max: point,
            })
        })
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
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
    items: Vec<(DVec3, usize)>,
}

impl Bvh {
    /// Splits `items` at the median of their widest axis, level by level.
    pub(super) fn new(
        items: impl IntoIterator<Item = usize>,
        bounds_of: impl Fn(usize) -> Bounds,
    ) -> Self {
        let with_centre = |item| (bounds_of(item).centre(), item);
        let mut items: Vec<_> = items.into_iter().map(with_centre).collect();
        let node = |items| BvhNode {
            bounds: Bounds::EMPTY,
            items,
            first_child: 0,
        };
        let mut nodes = vec![node(0..items.len())];
        let mut next = 0;
        while let Some(range) = nodes.get(next).map(|node| node.items.clone()) {
            if range.len() > LEAF_SIZE {
                let (own, half) = (&mut items[range.clone()], range.len() / 2);
                let spread = Bounds::around(own.iter().map(|item| item.0));
                let axis = (spread.max - spread.min).max_position();
                own.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
                nodes[next].first_child = nodes.len();
                let middle = range.start + half;
                nodes.extend([node(range.start..middle), node(middle..range.end)]);
            }
            next += 1;
        }
        for index in (0..nodes.len()).rev() {
            let (range, child) = (nodes[index].items.clone(), nodes[index].first_child);
            nodes[index].bounds = if range.len() > LEAF_SIZE {
                nodes[child].bounds.union(nodes[child + 1].bounds)
            } else {
                let boxes = items[range].iter().map(|item| bounds_of(item.1));
                boxes.fold(Bounds::EMPTY, Bounds::union)
            };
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
