//! Finds one polygon near another, among those whose key is in a range.
//!
//! Every step of making a figure asks for *any* such polygon and then narrows its question. None
//! lists all overlapping pairs, of which a deep stack has quadratically many.

use std::ops::Range;

use glam::{DVec2, Vec2, Vec4};
use smallvec::SmallVec;

use crate::convex::{self, HalfPlane};

/// Marks a child that is an item, not a node.
const ITEM: u32 = 1 << 31;
/// The parent of a root.
const NO_SLOT: u32 = u32::MAX;
/// Items are kept apart by size, at these extents in pixels, so that a large one does not swell the
/// boxes of small ones, and so that large ones, which hide most, are found first.
const SIZE_CLASSES: [f32; 2] = [160.0, 24.0];
/// From this extent on, a shape's own edges are worth testing against boxes.
const LONG: f64 = 24.0;

/// Four slots, each a box around an item or another node. Slot `k` of node `n` is numbered `4n + k`.
#[derive(Clone)]
struct Node {
    min: [Vec4; 2],
    max: [Vec4; 2],
    /// The least key under each slot, and one more than the greatest.
    key_starts: [u32; 4],
    key_ends: [u32; 4],
    children: [u32; 4],
    /// Each slot's place in `Index::fences`; 0 if it has none.
    fences: [u32; 4],
    parent_slot: u32,
}

impl Node {
    fn empty(parent_slot: u32) -> Self {
        Self {
            min: [Vec4::INFINITY; 2],
            max: [Vec4::NEG_INFINITY; 2],
            key_starts: [u32::MAX; 4],
            key_ends: [0; 4],
            children: [0; 4],
            fences: [0; 4],
            parent_slot,
        }
    }

    /// A bit for each slot whose box meets the one given and which may hold one of `keys`.
    fn candidates(&self, [min, max]: [Vec2; 2], keys: &Range<u32>) -> u32 {
        let meets = |axis: usize| {
            self.min[axis].cmple(Vec4::splat(max[axis]))
                & self.max[axis].cmpge(Vec4::splat(min[axis]))
        };
        let holds = |k: usize| (self.key_starts[k] < keys.end) & (self.key_ends[k] > keys.start);
        (meets(0) & meets(1)).bitmask() & (0..4).fold(0, |bits, k| bits | u32::from(holds(k)) << k)
    }

    fn bounds(&self, k: usize) -> [DVec2; 2] {
        [self.min, self.max].map(|[x, y]| Vec2::new(x[k], y[k]).as_dvec2())
    }
}

/// An item while the index is built.
#[derive(Clone, Copy)]
struct Member {
    min: Vec2,
    max: Vec2,
    area: f32,
    key: u32,
    item: u32,
}

impl Member {
    fn size_class(&self) -> usize {
        let extent = (self.max - self.min).max_element();
        SIZE_CLASSES.iter().filter(|&&class| extent < class).count()
    }
}

/// Four-way trees of boxes over numbered convex polygons, each with a key.
#[derive(Clone)]
pub(crate) struct Index {
    nodes: Vec<Node>,
    /// Smallest items first.
    roots: SmallVec<[u32; 3]>,
    /// Edges of a slot's hull, where its items are so long and thin that their boxes tell little,
    /// as in a fan.
    fences: Vec<SmallVec<[HalfPlane; 3]>>,
    slot_of_item: Vec<u32>,
}

impl Index {
    /// Indexes `count` items, each given as its corners and its key.
    pub(crate) fn new<'a>(count: usize, item: impl Fn(usize) -> (&'a [DVec2], u32)) -> Self {
        let mut classes: [Vec<Member>; SIZE_CLASSES.len() + 1] = Default::default();
        for number in 0..count {
            let (corners, key) = item(number);
            let [min, max] = outer_bounds(corners);
            let member = Member {
                min,
                max,
                area: convex::area(corners) as f32,
                key,
                item: number as u32,
            };
            classes[member.size_class()].push(member);
        }
        let mut index = Self {
            nodes: Vec::with_capacity(count / 2),
            roots: SmallVec::new(),
            fences: vec![SmallVec::new()],
            slot_of_item: vec![NO_SLOT; count],
        };
        for members in classes.iter_mut().rev().filter(|class| !class.is_empty()) {
            index.add_tree(members, |number| item(number).0);
        }
        index
    }

    fn add_tree<'a>(&mut self, members: &mut [Member], corners: impl Fn(usize) -> &'a [DVec2]) {
        self.roots.push(self.nodes.len() as u32);
        let mut pending = vec![(members, NO_SLOT)];
        while let Some((members, parent_slot)) = pending.pop() {
            let number = self.nodes.len();
            if parent_slot != NO_SLOT {
                let (parent, k) = locate(parent_slot);
                self.nodes[parent].children[k] = number as u32;
            }
            let mut node = Node::empty(parent_slot);
            for (k, part) in quarters(members).into_iter().enumerate() {
                let slot = (4 * number + k) as u32;
                let (mut min, mut max) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
                let (mut area, mut box_area) = (0.0, 0.0);
                for member in part.iter() {
                    (min, max) = (min.min(member.min), max.max(member.max));
                    area += member.area;
                    box_area += (member.max - member.min).element_product();
                    node.key_starts[k] = node.key_starts[k].min(member.key);
                    node.key_ends[k] = node.key_ends[k].max(member.key + 1);
                }
                for axis in 0..2 {
                    (node.min[axis][k], node.max[axis][k]) = (min[axis], max[axis]);
                }
                if box_area > 6.0 * area.max((max - min).element_product()) {
                    node.fences[k] = self.fences.len() as u32;
                    let points = part.iter().flat_map(|member| corners(member.item as usize));
                    self.fences.push(fence(points.copied().collect()));
                }
                match part {
                    [] => {}
                    [member] => {
                        node.children[k] = member.item | ITEM;
                        self.slot_of_item[member.item as usize] = slot;
                    }
                    _ => pending.push((part, slot)),
                }
            }
            self.nodes.push(node);
        }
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
            keys.0 = node.key_starts.into_iter().fold(u32::MAX, u32::min);
            keys.1 = node.key_ends.into_iter().fold(0, u32::max);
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
        let long = f64::from((bounds[1] - bounds[0]).min_element()) > LONG;
        let seed = [shape[0].x, shape[shape.len() / 2].y].map(f64::to_bits);
        let mut scramble = seed[0] ^ seed[1].rotate_left(32) ^ u64::from(keys.start ^ keys.end);
        let mut pending = SmallVec::<[u32; 64]>::from_slice(&self.roots);
        while let Some(child) = pending.pop() {
            if child & ITEM != 0 {
                match accept((child & !ITEM) as usize) {
                    None => continue,
                    answer => return answer,
                }
            }
            let node = &self.nodes[child as usize];
            let candidates = node.candidates(bounds, &keys);
            scramble = scramble.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1);
            let turn = (scramble >> 62) as u32;
            let mut turned = (candidates | candidates << 4) >> turn & 0xF;
            while turned != 0 {
                let k = ((turned.trailing_zeros() + turn) & 3) as usize;
                turned &= turned - 1;
                if (long || node.fences[k] != 0) && self.is_apart(node, k, shape) {
                    continue;
                }
                pending.push(node.children[k]);
            }
        }
        None
    }

    /// Whether an edge of `shape`, or of the fence of a slot, runs between the two.
    fn is_apart(&self, node: &Node, k: usize, shape: &[DVec2]) -> bool {
        let [min, max] = node.bounds(k);
        (self.fences[node.fences[k] as usize].iter()).any(|half| half.excludes(shape))
            || convex::half_planes(shape).any(|half| half.excludes_box(min, max))
    }
}

fn locate(slot: u32) -> (usize, usize) {
    (slot as usize / 4, slot as usize % 4)
}

/// The box of `points`. Rounding is monotonic, so boxes that met in `f64` still meet.
fn outer_bounds(points: &[DVec2]) -> [Vec2; 2] {
    convex::bounds(points.iter().copied()).map(|corner| corner.as_vec2())
}

/// The longest edges of the hull of `points`.
fn fence(mut points: Vec<DVec2>) -> SmallVec<[HalfPlane; 3]> {
    let mut edges: Vec<HalfPlane> = convex::half_planes(&convex::hull(&mut points)).collect();
    edges.sort_by(|a, b| b.length().total_cmp(&a.length()));
    edges.into_iter().take(3).collect()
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

/// Parts the first `count` members from the rest: by place, or by key if they lie on one heap.
fn divide(members: &mut [Member], count: usize) -> (&mut [Member], &mut [Member]) {
    if members.len() > count.max(4) {
        let (mut min, mut max) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
        let mut thinnest = f32::INFINITY;
        for member in members.iter() {
            let centre = (member.min + member.max) / 2.0;
            (min, max) = (min.min(centre), max.max(centre));
            let thickness = member.area / (member.max - member.min).max_element();
            thinnest = thinnest.min(if member.area > 0.0 { thickness } else { 0.0 });
        }
        let spread = max - min;
        if spread.max_element() <= thinnest {
            members.select_nth_unstable_by_key(count, |member| member.key);
        } else {
            let axis = spread.max_position();
            let place = |member: &Member| member.min[axis] + member.max[axis];
            members.select_nth_unstable_by(count, |a, b| place(a).total_cmp(&place(b)));
        }
    }
    members.split_at_mut(count.min(members.len()))
}
