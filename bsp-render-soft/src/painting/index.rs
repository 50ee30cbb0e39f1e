//! The one lookup on the picture: it finds the polygons near a shape whose keys are in a range.
//!
//! A key is whatever number the caller searches by, such as a place in the order or a depth. Most
//! callers stop at the first polygon that will do, since a deep stack has quadratically many pairs
//! that overlap.

use std::ops::Range;

use glam::{BVec4A, DVec2, Vec2, Vec4};
use smallvec::SmallVec;

use crate::painting::convex::{self, HalfPlane, Polygon};

/// Marks a child that is an item, not a node.
const ITEM: u32 = 1 << 31;
/// The parent of a root.
const NO_SLOT: u32 = u32::MAX;
/// Items are kept apart by size, at these extents in pixels, so that a large one does not swell the
/// boxes of small ones, and so that large ones, which hide most, are found first.
const SIZE_CLASSES: [f32; 2] = [160.0, 24.0];
/// A box whose shorter side has this many pixels may be much larger than what is in it.
const ROOMY: f32 = 3.0;

/// Four slots, each a box around an item or another node. Slot `k` of node `n` is numbered `4n + k`.
#[derive(Clone, Debug)]
struct BoxNode {
    min: [Vec4; 2],
    max: [Vec4; 2],
    /// The least key under each slot, and one more than the greatest.
    key_starts: [u32; 4],
    key_ends: [u32; 4],
    children: [u32; 4],
    /// Each slot's place in `Index::hull_sides`, and a bit for each slot that has one.
    hull_sides: [u32; 4],
    has_hull_sides: u32,
    parent_slot: u32,
}

impl BoxNode {
    fn empty(parent_slot: u32) -> Self {
        Self {
            min: [Vec4::INFINITY; 2],
            max: [Vec4::NEG_INFINITY; 2],
            key_starts: [u32::MAX; 4],
            key_ends: [0; 4],
            children: [0; 4],
            hull_sides: [0; 4],
            has_hull_sides: 0,
            parent_slot,
        }
    }

    fn bounds(&self) -> [Vec2; 2] {
        [
            self.min.map(Vec4::min_element),
            self.max.map(Vec4::max_element),
        ]
        .map(Vec2::from)
    }

    /// The least key in it, and one more than the greatest.
    fn keys(&self) -> [u32; 2] {
        [
            self.key_starts.into_iter().fold(u32::MAX, u32::min),
            self.key_ends.into_iter().fold(0, u32::max),
        ]
    }

    /// A bit for each slot whose box meets the one given and which may hold one of `keys`.
    #[inline(always)]
    fn candidates(&self, [min, max]: [Vec2; 2], keys: &Range<u32>) -> u32 {
        let meets = |axis: usize| {
            self.min[axis].cmple(Vec4::splat(max[axis]))
                & self.max[axis].cmpge(Vec4::splat(min[axis]))
        };
        let holds = |k: usize| (self.key_starts[k] < keys.end) & (self.key_ends[k] > keys.start);
        (meets(0) & meets(1)).bitmask()
            & BVec4A::new(holds(0), holds(1), holds(2), holds(3)).bitmask()
    }

    /// A bit for each slot whose box meets `band`.
    fn meets(&self, band: &Band) -> u32 {
        let along = |axis: usize| {
            [
                self.min[axis] * band.normal[axis],
                self.max[axis] * band.normal[axis],
            ]
        };
        let (x, y) = (along(0), along(1));
        let low = x[0].min(x[1]) + y[0].min(y[1]);
        let high = x[0].max(x[1]) + y[0].max(y[1]);
        (low.cmple(Vec4::splat(band.high)) & high.cmpge(Vec4::splat(band.low))).bitmask()
    }
}

/// The strip along a shape's longest edge that holds the shape.
struct Band {
    normal: Vec2,
    low: f32,
    high: f32,
}

impl Band {
    fn of(shape: &[DVec2]) -> Self {
        let normal = convex::longest_side(shape).perp();
        let [low, high] = convex::extent(shape, normal);
        let reach = shape[0].abs().element_sum() + 2.0 * normal.abs().element_sum();
        let rounding = 1e-5 * normal.abs().element_sum() * reach;
        Self {
            normal: normal.as_vec2(),
            low: (low - rounding) as f32,
            high: (high + rounding) as f32,
        }
    }
}

/// An item while the index is built.
#[derive(Clone, Copy)]
struct Member {
    min: Vec2,
    max: Vec2,
    area: f32,
    /// 0, unless it is long and thin and fills little of its box. Then the sign of its slope.
    slant: f32,
    key: u32,
    item: u32,
}

impl Member {
    fn new(item: u32, corners: &[DVec2], key: u32) -> Self {
        let ([min, max], area) = (outer_bounds(corners), convex::area(corners).abs() as f32);

        let spokes = corners.iter().map(|&corner| corner - corners[0]);
        let slant = is_thin([min, max], || area)
            .then(|| spokes.map(DVec2::element_product).sum::<f64>().signum());
        Self {
            min,
            max,
            area,
            slant: slant.unwrap_or(0.0) as f32,
            key,
            item,
        }
    }

    /// Its centre, and if it is thin, the way from there to its right end.
    fn place(&self) -> Vec4 {
        let (center, half) = ((self.min + self.max) / 2.0, (self.max - self.min) / 2.0);
        Vec4::new(
            center.x,
            center.y,
            half.x * self.slant.abs(),
            half.y * self.slant,
        )
    }

    fn size_class(&self) -> usize {
        let extent = (self.max - self.min).max_element();
        SIZE_CLASSES.iter().filter(|&&class| extent < class).count()
    }
}

/// Four-way trees of boxes over numbered convex polygons, each with a key.
#[derive(Clone, Debug)]
pub(crate) struct Index {
    nodes: Vec<BoxNode>,
    /// Smallest items first.
    roots: SmallVec<[u32; 3]>,
    /// Edges of a slot's hull, where its items are so long and thin that their boxes tell little,
    /// as in a fan.
    hull_sides: Vec<[HalfPlane; 2]>,
    slot_of_item: Vec<u32>,
}

impl Index {
    /// Indexes `count` items, each given as its corners and its key.
    pub(crate) fn new<'a>(count: usize, item: impl Fn(usize) -> (&'a [DVec2], u32)) -> Self {
        let mut classes: [Vec<Member>; SIZE_CLASSES.len() + 1] = Default::default();
        for number in 0..count {
            let (corners, key) = item(number);
            let member = Member::new(number as u32, corners, key);
            classes[member.size_class()].push(member);
        }
        let mut index = Self {
            nodes: Vec::with_capacity(count / 2),
            roots: SmallVec::new(),
            hull_sides: Vec::new(),
            slot_of_item: vec![NO_SLOT; count],
        };
        for members in classes.iter_mut().rev().filter(|class| !class.is_empty()) {
            index.roots.push(index.nodes.len() as u32);
            index.add_node(members, NO_SLOT, &|number| item(number).0);
        }
        index
    }

    /// Adds the tree over `members`. Returns their hull if they are all thin, and so is it.
    fn add_node<'a>(
        &mut self,
        members: &mut [Member],
        parent_slot: u32,
        corners: &impl Fn(usize) -> &'a [DVec2],
    ) -> Option<Polygon> {
        let (number, mut node) = (self.nodes.len(), BoxNode::empty(parent_slot));
        self.nodes.push(node.clone());
        let mut points = Some(SmallVec::<[DVec2; 32]>::new());
        for (k, part) in quarters(members).into_iter().enumerate() {
            let slot = (4 * number + k) as u32;
            let ([min, max], keys) = match part {
                [] => continue,
                [member] => {
                    node.children[k] = member.item | ITEM;
                    self.slot_of_item[member.item as usize] = slot;
                    match &mut points {
                        Some(points) if member.slant != 0.0 => {
                            points.extend_from_slice(corners(member.item as usize))
                        }
                        _ => points = None,
                    }
                    ([member.min, member.max], [member.key, member.key + 1])
                }
                _ => {
                    node.children[k] = self.nodes.len() as u32;
                    match self.add_node(part, slot, corners) {
                        Some(hull) => {
                            node.hull_sides[k] = self.hull_sides.len() as u32;
                            self.hull_sides.extend(longest_edges(&hull));
                            node.has_hull_sides |=
                                (self.hull_sides.len() as u32 - node.hull_sides[k]) << k;
                            points.iter_mut().for_each(|it| it.extend_from_slice(&hull));
                        }
                        None => points = None,
                    }
                    let child = &self.nodes[node.children[k] as usize];
                    (child.bounds(), child.keys())
                }
            };
            for axis in 0..2 {
                (node.min[axis][k], node.max[axis][k]) = (min[axis], max[axis]);
            }
            [node.key_starts[k], node.key_ends[k]] = keys;
        }
        let [min, max] = node.bounds();
        self.nodes[number] = node;
        let hull = convex::hull(&mut points?);
        (2.0 * convex::area(&hull) < f64::from((max - min).element_product())).then_some(hull)
    }

    /// The key of an item that has one.
    pub(crate) fn key(&self, item: usize) -> u32 {
        let (node, k) = locate(self.slot_of_item[item]);
        self.nodes[node].key_starts[k]
    }

    /// Changes an item's key. With `None` it is never found.
    pub(crate) fn set_key(&mut self, item: usize, key: Option<u32>) {
        let mut slot = self.slot_of_item[item];
        let mut keys = key.map_or((u32::MAX, 0), |key| (key, key + 1));
        while slot != NO_SLOT {
            let (number, k) = locate(slot);
            let node = &mut self.nodes[number];
            if keys == (node.key_starts[k], node.key_ends[k]) {
                return;
            }
            (node.key_starts[k], node.key_ends[k]) = keys;
            keys = node.keys().into();
            slot = node.parent_slot;
        }
    }

    /// Offers `accept` the items with one of `keys` that may overlap the convex `shape`, and returns
    /// its first answer.
    ///
    /// They come in an order scrambled by the shape. A caller that narrows its question with each
    /// answer therefore needs few rounds, even where the items lie in a regular stack.
    pub(crate) fn find<T>(
        &self,
        shape: &[DVec2],
        keys: Range<u32>,
        mut accept: impl FnMut(usize) -> Option<T>,
    ) -> Option<T> {
        let bounds = outer_bounds(shape);
        let band = is_thin(bounds, || convex::area(shape) as f32).then(|| Band::of(shape));
        let seed = [shape[0].x, shape[shape.len() / 2].y].map(f64::to_bits);
        let mut scramble = seed[0] ^ seed[1].rotate_left(32) ^ u64::from(keys.start ^ keys.end);
        // A tree of 2^31 items is 16 deep, and each level leaves at most three slots waiting.
        let (mut pending, mut count) = ([0; 64], self.roots.len());
        pending[..count].copy_from_slice(&self.roots);
        while count > 0 {
            count -= 1;
            let child = pending[count];
            if child & ITEM != 0 {
                match accept((child & !ITEM) as usize) {
                    None => continue,
                    answer => return answer,
                }
            }
            let node = &self.nodes[child as usize];
            let mut candidates = node.candidates(bounds, &keys);
            if let Some(band) = &band {
                candidates &= node.meets(band);
            }
            if candidates & node.has_hull_sides != 0 {
                candidates = self.within_hull_sides(node, candidates, shape);
            }
            scramble = scramble.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1);
            // Every child is written and only candidates are kept, which takes no branch.
            for k in (0..4).map(|k| k ^ (scramble >> 62) as usize) {
                pending[count] = node.children[k];
                count += (candidates >> k & 1) as usize;
            }
        }
        None
    }

    /// Whether an item with one of `keys` may overlap the convex `shape`.
    pub(crate) fn any(&self, shape: &[DVec2], keys: Range<u32>) -> bool {
        self.find(shape, keys, |_| Some(())).is_some()
    }

    /// Visits every item with one of `keys` that may overlap the convex `shape`.
    pub(crate) fn for_each(&self, shape: &[DVec2], keys: Range<u32>, mut visit: impl FnMut(usize)) {
        self.find(shape, keys, |item| {
            visit(item);
            None::<()>
        });
    }

    /// The bits of `candidates` whose slots' hulls do not keep `shape` out.
    #[inline]
    fn within_hull_sides(&self, node: &BoxNode, mut candidates: u32, shape: &[DVec2]) -> u32 {
        let mut left = candidates & node.has_hull_sides;
        while left != 0 {
            let k = left.trailing_zeros() as usize;
            let [first, second] = &self.hull_sides[node.hull_sides[k] as usize];
            candidates ^= u32::from(first.excludes(shape) | second.excludes(shape)) << k;
            left &= left - 1;
        }
        candidates
    }
}

/// A key that never falls as `value` rises.
pub(crate) fn key_of(value: f64) -> u32 {
    let bits = (value as f32).to_bits();
    let key = if bits >> 31 == 0 {
        bits | 1 << 31
    } else {
        !bits
    };
    key.min(u32::MAX - 1)
}

/// Whether a shape fills so little of its box that the box tells little about it.
fn is_thin([min, max]: [Vec2; 2], area: impl FnOnce() -> f32) -> bool {
    (max - min).min_element() > ROOMY && 4.0 * area().abs() < (max - min).element_product()
}

fn locate(slot: u32) -> (usize, usize) {
    (slot as usize / 4, slot as usize % 4)
}

/// The box of `points`. Rounding is monotonic, so boxes that met in `f64` still meet.
fn outer_bounds(points: &[DVec2]) -> [Vec2; 2] {
    let [min, max] = convex::bounds(points.iter().copied());
    [min.as_vec2(), max.as_vec2()]
}

/// The longest edges of a hull.
fn longest_edges(hull: &[DVec2]) -> Option<[HalfPlane; 2]> {
    let mut edges: SmallVec<[HalfPlane; 16]> = convex::half_planes(hull).collect();
    edges.sort_unstable_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
    edges.first_chunk().copied()
}

/// Four compact parts. All but the last that is used hold a power of four, which fills the nodes.
fn quarters(members: &mut [Member]) -> [&mut [Member]; 4] {
    let mut share = 1;
    while 4 * share < members.len() {
        share *= 4;
    }
    let (first, second) = divide(members, 2 * share);
    let ((a, b), (c, d)) = (divide(first, share), divide(second, share));
    [a, b, c, d]
}

/// Parts the first `count` members from the rest: by place and direction, or by key if they lie on one heap.
fn divide(members: &mut [Member], count: usize) -> (&mut [Member], &mut [Member]) {
    if members.len() > count.max(4) {
        let (mut min, mut max) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
        let mut thinnest = f32::INFINITY;
        for member in members.iter() {
            (min, max) = (min.min(member.place()), max.max(member.place()));
            let thickness = member.area / (member.max - member.min).max_element();
            thinnest = thinnest.min(if member.area > 0.0 { thickness } else { 0.0 });
        }
        let spread = max - min;
        if spread.max_element() <= thinnest {
            members.select_nth_unstable_by_key(count, |member| member.key);
        } else {
            let axis = spread.max_position();
            let place = |member: &Member| member.place()[axis];
            members.select_nth_unstable_by(count, |a, b| place(a).total_cmp(&place(b)));
        }
    }
    members.split_at_mut(count.min(members.len()))
}
