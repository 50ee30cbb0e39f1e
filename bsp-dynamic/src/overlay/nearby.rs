//! Searching the scene for segments and points near a path.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Mark, Span};
use smallvec::{SmallVec, smallvec};

use super::blade;
use super::store::{Arena, Item, Piece, Store};
use super::top::{Link, Top};
use crate::body::Bodies;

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
    let mut pending: SmallVec<[Link; 32]> = smallvec![top.root];
    while let Some(link) = pending.pop() {
        match link {
            Link::Cell(cell) => {
                let items = top.items(&top.cells[cell.0 as usize]);
                if items.iter().any(|item| any_in(item, path, store, &test)) {
                    return true;
                }
            }
            Link::Split(split) => {
                let split = &top.splits[split as usize];
                let span = Span::of_points(path, &split.blade.plane);
                let margin = split.blade.widest()
                    + split.blade.depth
                    + top.summary.widest.along(split.blade.plane.normal);
                let reaches = [
                    span.min <= margin,
                    span.min <= margin && span.max >= -margin,
                    span.max >= -margin,
                ];
                let sides = split.sides.into_iter().zip(reaches);
                pending.extend(sides.filter_map(|(side, reaches)| reaches.then_some(side)));
            }
        }
    }
    false
}

fn any_in(item: &Item, path: [DVec3; 2], store: Store<'_>, test: impl Fn(Mark) -> bool) -> bool {
    let body = &store.bodies[item.piece.body];
    if item.is_ball() || !body.tree.has_marks() {
        return false;
    }
    let around = Aabb::around(path).grown(body.pose.widest_in_world.per_axis());
    let around = around.transformed(&body.pose.to_local);
    let passes = |single| blade::mark_of(single, store).is_some_and(&test);
    let mut pending: SmallVec<[Piece; 32]> = smallvec![item.piece];
    while let Some(piece) = pending.pop() {
        if !store.extent(piece).bounds.overlaps(&around) {
            continue;
        }
        match store.open(piece) {
            Some(fork) => pending.extend(fork.parts),
            None if store.singles(piece).any(passes) => return true,
            None => {}
        }
    }
    false
}
