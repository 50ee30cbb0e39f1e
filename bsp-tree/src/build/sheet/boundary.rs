//! The *boundary* of some polygons: the edges that no other runs back along.

use std::hint::select_unpredictable;

use bsp_geom::glam::DVec3;
use bsp_geom::internals::ConvexShape;
use bsp_geom::{Aabb, Mesh};

use crate::build::pieces::{PieceId, PieceStore};

/// The boundary of a mesh's polygons, as pairs of vertices. It holds wherever those move.
pub(crate) fn of_mesh(mesh: &Mesh) -> Vec<[u32; 2]> {
    let rings = mesh.elements().map(|element| element.vertices());
    let edges = rings.flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    // Each as its lower end, its higher end, and whether it runs upwards.
    let mut edges = Vec::from_iter(edges.map(|(&from, &to)| {
        u64::from(from.min(to)) << 32 | u64::from(from.max(to)) << 1 | u64::from(from < to)
    }));
    edges.sort_unstable();
    let mut boundary = Vec::new();
    for same in edges.chunk_by(|a, b| a >> 1 == b >> 1) {
        let (low, high) = ((same[0] >> 32) as u32, same[0] as u32 >> 1);
        let down = same.partition_point(|edge| edge & 1 == 0);
        let up = same.len() - down;
        let edge = if up > down { [low, high] } else { [high, low] };
        boundary.extend(std::iter::repeat_n(edge, up.abs_diff(down)));
    }
    boundary
}

#[derive(Clone, Copy, Debug, Default)]
struct EdgeStart {
    position: DVec3,
    /// The corner at the other end of the edge that starts here.
    next: u32,
    hash: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct SheetBoundary {
    /// It may also have pairs of edges that cancel, since they run opposite ways between the same ends.
    pub(crate) edges: Vec<[DVec3; 2]>,
    /// Around the polygons.
    pub(crate) bounds: Aabb,
    corners: Vec<EdgeStart>,
    /// For each corner, whether its edge has been seen to have a twin that runs the other way.
    has_twin: Vec<bool>,
    /// For each hash, the last edge that had it and still has no twin.
    table: Vec<u32>,
}

impl SheetBoundary {
    /// Finds that of some pieces. Neighbours share positions but not indices where they were cut.
    #[inline]
    pub(super) fn find(&mut self, store: &impl PieceStore, pieces: &[PieceId]) {
        self.load(store, pieces);
        self.find_twins();
        let edges = (self.corners.iter().zip(&self.has_twin)).skip(1);
        let open = edges.filter(|(_, has_twin)| !**has_twin);
        let ends = open.map(|(from, _)| [from.position, self.corners[from.next as usize].position]);
        self.edges.clear();
        self.edges.extend(ends);
        self.bounds = Aabb::around(self.corners[1..].iter().map(|corner| corner.position));
    }

    #[inline]
    fn load(&mut self, store: &impl PieceStore, pieces: &[PieceId]) {
        // Entry 0 is what an empty slot of the table refers to. Its position matches nothing.
        self.corners.clear();
        self.corners.push(EdgeStart {
            position: DVec3::NAN,
            ..EdgeStart::default()
        });
        for &id in pieces {
            let first = self.corners.len() as u32;
            let corners = store.piece(id).corners().zip(first + 1..);
            self.corners.extend(corners.map(|(position, next)| {
                let [x, y, z] = position.to_array().map(f64::to_bits);
                let mixed = x ^ y.rotate_left(21) ^ z.rotate_left(42);
                let hash = (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
                EdgeStart {
                    position,
                    next,
                    hash: hash as u32,
                }
            }));
            let last = self.corners.len() - 1;
            self.corners[last].next = first;
        }
    }

    /// Pairs off nearly all the inner edges, with no branch to mispredict. Where hashes collide it misses a
    /// pair, which then cancels later.
    fn find_twins(&mut self) {
        let corners = &self.corners[..];
        let slots = (2 * corners.len()).next_power_of_two();
        self.table.clear();
        self.table.resize(slots, 0);
        self.has_twin.clear();
        self.has_twin.resize(corners.len(), false);
        for (from, number) in corners.iter().zip(0..).skip(1) {
            let to = &corners[from.next as usize];
            let slot = &mut self.table[from.hash.wrapping_add(to.hash) as usize & (slots - 1)];
            let (other, other_end) = (&corners[*slot as usize], corners[*slot as usize].next);
            let is_twin = (other.position.cmpeq(to.position)
                & corners[other_end as usize].position.cmpeq(from.position))
            .all();
            self.has_twin[*slot as usize] = is_twin;
            self.has_twin[number as usize] = is_twin;
            *slot = select_unpredictable(is_twin, 0, number);
        }
    }
}
