//! Trees of pieces that need no order among themselves. Their nodes are there only to have boxes.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Element, MaterialId, Mesh, View};

use super::options::BuildOptions;
use super::pieces::{MeshPieces, PieceId, PieceStore};
use crate::storage::data::{Built, Cuts, MeshSummary, TreeData};
use crate::storage::packed_box::PackedBox;
use crate::storage::parts::{NodeKind, Part, Parts};
use crate::storage::writer::{LayoutWriter, TreeSink};

/// The most pieces that share a box.
const GROUP: usize = 24;

/// Writes pieces in the order that they have, halving them until the groups are small.
pub(super) fn write(store: &impl PieceStore, pieces: &[PieceId], sink: &mut impl TreeSink) {
    if pieces.len() <= 1 {
        return store.write(pieces, sink);
    }
    let mut parts = Parts::<&[PieceId]>::default();
    if pieces.len() <= GROUP {
        parts.own = pieces;
    } else {
        (parts.back, parts.front) = pieces.split_at(pieces.len() / 2);
    }
    sink.open(NodeKind::Fixed);
    for part in Part::ALL {
        match part {
            Part::Own => store.write(parts.own, sink),
            _ => write(store, parts[part], sink),
        }
        sink.end_part();
    }
}

/// A tree that only groups a mesh's elements: from far to near in a `view`, or else by material and then by
/// place. It is right for any view in which they are a [sheet](super::sheet).
pub(crate) fn tree_of(mesh: Mesh, view: Option<&View>) -> TreeData {
    let bounds = mesh.bounds();
    let key = |it: Element<'_>| match view {
        Some(view) => (MaterialId::default(), -view.depth(it.bounds().center())),
        None => (it.material(), z_order(it.bounds().center(), &bounds).into()),
    };
    let mut keyed = Vec::from_iter(mesh.elements().map(|it| (key(it), PieceId::whole(it))));
    keyed.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let pieces = Vec::from_iter(keyed.into_iter().map(|(_, id)| id));
    let mut writer = LayoutWriter::new(PackedBox::origin_for(&bounds));
    write(&MeshPieces::new(&mesh), &pieces, &mut writer);
    let (summary, simd) = (MeshSummary::of(&mesh), BuildOptions::default().simd());
    let (layout, cuts) = (writer.finish(), Cuts::default());
    TreeData::new(mesh, Built { layout, cuts }, summary, simd)
}

/// A point's place along Morton's curve, on which points that are close mostly stay close.
fn z_order(point: DVec3, bounds: &Aabb) -> u32 {
    let cell = (point - bounds.min) / bounds.size().max_element() * 1023.0;
    let [x, y, z] = cell.to_array().map(|it| it as u32);
    let bits = |bit: u32| (x >> bit & 1) << 2 | (y >> bit & 1) << 1 | z >> bit & 1;
    (0..10).rev().fold(0, |place, bit| place << 3 | bits(bit))
}
