//! A tree that orders nothing, and has only boxes.

use bsp_geom::glam::DVec3;
use bsp_geom::internals::SharedSort;
use bsp_geom::{Aabb, Element, Mesh};

use super::options::BuildOptions;
use super::sink::Sink;
use super::soup::{InPlace, PieceId, origin_of};
use crate::data::{Data, Summary};
use crate::layout::Writer;

/// A tree that only groups a mesh's elements, by material and then by place. It is right for a view in
/// which they are a [sheet](super::sheet).
pub(crate) fn group(mesh: Mesh) -> Data {
    let bounds = mesh.bounds();
    let key = |element: Element<'_>| {
        (
            element.material(),
            z_order(element.bounds().center(), &bounds),
        )
    };
    let mut keyed = Vec::from_iter(mesh.elements().map(|element| (key(element), element.id())));
    keyed.shared_sort_by_key(|&entry| entry);
    let pieces = Vec::from_iter(keyed.into_iter().map(|(_, id)| PieceId::whole(id)));
    let (mut writer, soup) = (Writer::new(origin_of(&mesh.bounds())), InPlace::new(&mesh));
    match pieces.len() {
        ..=1 => writer.fragments(&soup, &pieces),
        _ => writer.unordered(&soup, &pieces),
    }
    let (summary, simd) = (Summary::of(&mesh), BuildOptions::default().simd());
    Data::new(mesh, writer.finish().0, &[], summary, simd)
}

/// A point's place along Morton's curve, on which points that are close mostly stay close.
fn z_order(point: DVec3, bounds: &Aabb) -> u32 {
    let cell = ((point - bounds.min) / bounds.size().max_element() * 1023.0)
        .to_array()
        .map(|it| it as u32);
    let bits =
        |bit: u32| (cell[0] >> bit & 1) << 2 | (cell[1] >> bit & 1) << 1 | cell[2] >> bit & 1;
    (0..10).rev().fold(0, |place, bit| place << 3 | bits(bit))
}
