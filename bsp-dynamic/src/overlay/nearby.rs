//! Searching the scene for segments and points near a path.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Kind, Mark, Slab, Span, Tolerance};
use smallvec::{SmallVec, smallvec};

use super::blade;
use super::store::{Arena, Item, Piece, Store};
use super::top::{Link, Top};
use crate::body::Bodies;

/// It grows only at planes that the path crosses, so it stays off the heap.
type Pending<T> = SmallVec<[T; 128]>;

/// Whether any mark passes a test, which only those within tolerance of a path need be given.
pub(super) fn any_mark(
    top: &Top,
    bodies: &Bodies,
    path: [DVec3; 2],
    test: impl Fn(Mark) -> bool,
) -> bool {
    let store = Store {
        bodies,
        shared: &top.arena,
        own: &Arena::for_lane(),
    };
    let widest = top.summary.widest;
    let mut pending: Pending<Link> = smallvec![top.root];
    while let Some(link) = pending.pop() {
        match link {
            Link::Cell(cell) => {
                let items = top.items(&top.cells[cell.0 as usize]);
                if items
                    .iter()
                    .any(|item| any_in(item, path, widest, store, &test))
                {
                    return true;
                }
            }
            Link::Split(split) => {
                let split = &top.splits[split as usize];
                let margin = split.blade.widest() + widest.along(split.blade.plane.normal);
                let sides =
                    (split.sides.into_iter()).zip(reaches(path, &split.blade.slab(), margin));
                pending.extend(sides.filter_map(|(side, reaches)| reaches.then_some(side)));
            }
        }
    }
    false
}

fn any_in(
    item: &Item,
    path: [DVec3; 2],
    widest: Tolerance,
    store: Store<'_>,
    test: impl Fn(Mark) -> bool,
) -> bool {
    let body = &store.bodies[item.piece.body];
    if item.is_ball() || !body.tree.has_marks() {
        return false;
    }
    let to_local = &body.pose.to_local;
    let around = Aabb::around(path).grown(body.pose.widest_in_world.per_axis());
    let around = around.transformed(to_local);
    let path = path.map(|end| to_local.transform_point3(end));
    let stray = (widest + widest).transformed(to_local);
    let is_near = |piece| store.extent(piece).bounds.overlaps(&around);
    let passes = |single| blade::mark_of(single, store).is_some_and(&test);

    let mut pending: Pending<Piece> = smallvec![item.piece];
    while let Some(piece) = pending.pop() {
        match store.open(piece) {
            Some(fork) if is_near(piece) => {
                let [back, on, front] = fork.slab().map_or([true; 3], |slab| {
                    reaches(path, &slab, stray.along(slab.plane.normal))
                });
                let parts = fork.parts.into_iter().zip([back, on, on, front]);
                let reached = parts.filter(|(part, is_reached)| *is_reached && !part.is_empty());
                pending.extend(reached.map(|(part, _)| part));
            }
            // Any number of polygons may share a plane, so they are not even measured.
            None if store.kind(piece) > Some(Kind::Polygon)
                && is_near(piece)
                && store.singles(piece).any(passes) =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}

/// Whether a path comes within `margin` of the back of a slab, of the slab, and of its front.
fn reaches(path: [DVec3; 2], slab: &Slab, margin: f64) -> [bool; 3] {
    let (span, margin) = (Span::of_points(path, &slab.plane), margin + slab.depth);
    let (back, front) = (span.min <= margin, span.max >= -margin);
    [back, back && front, front]
}
