//! From loops to cut faces: one for each solid, with no overlap between any two.

use std::collections::{BTreeMap, HashMap, HashSet};

use bsp_geom::PrimitiveId;
use glam::DVec2;
use i_triangle::float::triangulatable::Triangulatable;
use i_triangle::i_overlay::core::{fill_rule::FillRule, overlay_rule::OverlayRule};
use i_triangle::i_overlay::float::single::SingleFloatOverlay;

use super::crossings::Crossing;
use super::loops::Loop;
use crate::painting::{convex, sets::Sets};

type Ring = Vec<[f64; 2]>;

/// What the plane shows of the inside of one solid.
pub(super) struct CutFace {
    /// A crossing of the patch that has most of its outline. The face takes that name and colour.
    pub(super) look: Crossing,
    /// Each connected piece, as its outline and then its holes.
    pub(super) pieces: Vec<Vec<Ring>>,
}

impl CutFace {
    /// Anticlockwise corners, each with whether the edge to the next is on the face's outline.
    pub(super) fn triangles(&self) -> Vec<[(DVec2, bool); 3]> {
        let mesh = self.pieces.triangulate().into_delaunay();
        let (points, indices) = (mesh.points(), mesh.triangle_indices::<usize>());
        let neighbors = mesh.triangle_neighbors();
        // A triangle's neighbours are numbered by the corners that they lie opposite.
        let triangles = indices.chunks(3).zip(&neighbors).map(|(corners, across)| {
            [0, 1, 2].map(|k| {
                (
                    points[corners[k]].into(),
                    across[(k + 2) % 3] >= neighbors.len(),
                )
            })
        });
        triangles.collect()
    }
}

/// The cut faces, largest first, and the objects and primitives whose crossings bound none.
pub(super) fn fill(loops: Vec<Loop>) -> (Vec<CutFace>, HashSet<(u64, PrimitiveId)>) {
    let (closed, mut open): (Vec<_>, Vec<_>) = loops.into_iter().partition(Loop::is_closed);
    // A scrap of surface in a gap that was bridged is no opening.
    let mut widest_gaps = HashMap::<u32, f64>::new();
    for bridged in &closed {
        let widest = widest_gaps.entry(bridged.0[0].group).or_default();
        *widest = bridged.gaps().fold(*widest, f64::max);
    }
    open.retain(|it| {
        widest_gaps
            .get(&it.0[0].group)
            .is_none_or(|&gap| it.length() > gap)
    });

    let (mut faces, mut filled) = (Vec::<CutFace>::new(), Vec::<[DVec2; 2]>::new());
    for solid in solids(closed) {
        let own = without(&solid.rings(), &[]);
        let look = solid.look();
        // A sheet with a polygon for each side encloses nothing, and the walls of a room only air.
        if own.is_empty() || (solid.doubled_area < 0.0 && look.is_wide_open) {
            open.extend(solid.loops);
            continue;
        }
        // Where solids overlap the smaller one is shown, as a screw is in its thread.
        let [min, max] = solid.bounds;
        let overlaps = |[low, high]: &[DVec2; 2]| low.cmplt(max).all() && min.cmplt(*high).all();
        let smaller = (faces.iter().zip(&filled)).filter(|it| overlaps(it.1));
        let smaller: Vec<Ring> = smaller.flat_map(|it| it.0.pieces.concat()).collect();
        faces.push(CutFace {
            look,
            pieces: without(&own.concat(), &smaller),
        });
        filled.push(solid.bounds);
    }
    faces.reverse();
    let open = open.iter().flat_map(|it| &it.0).map(|it| it.source);
    (faces, open.map(|it| (it.object, it.primitive)).collect())
}

/// What `rings` wind around and `others` do not.
fn without(rings: &[Ring], others: &[Ring]) -> Vec<Vec<Ring>> {
    rings.overlay(&others, OverlayRule::Difference, FillRule::NonZero)
}

/// Loops that are filled together.
struct Solid {
    loops: Vec<Loop>,
    /// Negative if its surface faces inwards.
    doubled_area: f64,
    bounds: [DVec2; 2],
}

impl Solid {
    fn new(loops: Vec<Loop>) -> Self {
        Self {
            doubled_area: loops
                .iter()
                .map(|it| convex::doubled_area(it.corners()))
                .sum(),
            bounds: convex::bounds(loops.iter().flat_map(Loop::corners)),
            loops,
        }
    }

    /// Its loops, with outlines anticlockwise and their holes clockwise. Otherwise a mirrored shell
    /// would cancel another where they overlap.
    fn rings(&self) -> Vec<Ring> {
        let area = |it: &Loop| convex::doubled_area(it.corners());
        let mut loops = Vec::from_iter(self.loops.iter().map(|it| (area(it), it)));
        loops.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let mut outlines: [Vec<[DVec2; 2]>; 2] = Default::default();
        let rings = loops.into_iter().map(|(area, found)| {
            let (bounds, is_clockwise) = (convex::bounds(found.corners()), area < 0.0);
            let opposite = &outlines[usize::from(!is_clockwise)];
            let is_hole = opposite.iter().any(|&it| encloses(it, bounds));
            outlines[usize::from(is_clockwise)].extend((!is_hole).then_some(bounds));
            let mut ring: Ring = found.corners().map(Into::into).collect();
            if is_clockwise != is_hole {
                ring.reverse();
            }
            ring
        });
        rings.collect()
    }

    fn look(&self) -> Crossing {
        let mut patches = BTreeMap::new();
        for crossing in self.loops.iter().flat_map(|it| &it.0) {
            patches.entry(crossing.patch).or_insert((0.0, *crossing)).0 += crossing.length();
        }
        let longest = patches.into_values().max_by(|a, b| a.0.total_cmp(&b.0));
        longest.expect("a solid has a crossing").1
    }

    /// Whether `other` is a bore or a cavity in this, whose wall has a colour of its own.
    fn has_hole(&self, other: &Self) -> bool {
        (other.doubled_area < 0.0 && 0.0 < self.doubled_area)
            && self.loops[0].0[0].group == other.loops[0].0[0].group
            && encloses(self.bounds, other.bounds)
    }
}

fn encloses([min, max]: [DVec2; 2], [low, high]: [DVec2; 2]) -> bool {
    min.cmplt(low).all() && high.cmplt(max).all()
}

/// Gathers the loops that have a patch in common, with their holes. The smallest solid is first.
fn solids(loops: Vec<Loop>) -> Vec<Solid> {
    let numbered = loops.iter().zip(0..);
    let patches =
        numbered.flat_map(|(it, number)| it.0.iter().map(move |it| (it.patch.into(), number)));
    let sets = Sets::of_bonds(loops.len(), patches.collect());
    let mut gathered = BTreeMap::<u32, Vec<Loop>>::new();
    for (found, set) in loops.into_iter().zip(sets) {
        gathered.entry(set).or_default().push(found);
    }
    let mut solids: Vec<Solid> = gathered.into_values().map(Solid::new).collect();
    solids.sort_by(|a, b| a.doubled_area.abs().total_cmp(&b.doubled_area.abs()));
    for inner in 0..solids.len() {
        if let Some(outer) = solids.iter().position(|it| it.has_hole(&solids[inner])) {
            let hole = std::mem::take(&mut solids[inner].loops);
            solids[outer].loops.extend(hole);
        }
    }
    solids.retain(|solid| !solid.loops.is_empty());
    solids
}
