//! The checker is checked: by deliberate faults, and against exact predicates.

mod faults;
mod oracle;

use bsp_geom::check::{Checker, Report};
use bsp_geom::glam::DVec3;
use bsp_geom::{Mesh, MeshBuilder, Precision, PrimitiveId, View};

/// A primitive's number and some corners.
type Fragment = (u32, Vec<DVec3>);

/// A mesh in which each list of corners is a point, a segment or a polygon.
fn mesh_of(primitives: &[Vec<DVec3>], precision: Precision) -> Mesh {
    let mut builder = MeshBuilder::with_precision(&primitives.concat(), precision);
    let mut indices = 0..;
    for corners in primitives {
        let own: Vec<u32> = indices.by_ref().take(corners.len()).collect();
        match *own {
            [point] => builder.point(point),
            [start, end] => builder.segment([start, end]),
            _ => builder.polygon(&own),
        }
        .unwrap();
    }
    builder.build()
}

fn check(mesh: &Mesh, view: View, fragments: &[Fragment]) -> Report {
    let mut checker = Checker::new();
    let source = checker.add(mesh);
    let named = fragments.iter().cloned();
    checker.check(
        view,
        named.map(|(id, ring)| (source, PrimitiveId(id), ring)),
    )
}

/// Judges primitives that are painted whole, in the order of `numbers`.
fn check_whole(primitives: &[Vec<DVec3>], view: View, numbers: &[u32]) -> Report {
    let whole = |&id: &u32| (id, primitives[id as usize].clone());
    let fragments: Vec<_> = numbers.iter().map(whole).collect();
    check(&mesh_of(primitives, Precision::Double), view, &fragments)
}
