//! Finds the gap between layers in which each of a drawing's own lines and points goes.

use super::faces::Patch;
use super::looks::{Ink, Looks};
use super::trace::Depth;
use crate::convex;
use crate::index::Index;
use crate::marks::{Form, Mark, Marks};

/// Parts of a line whose ends are within this many pixels join up. A shorter part cannot be seen.
pub(super) const GAP: f64 = 0.05;

/// A mark with its place among the layers.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub(super) mark: &'a Mark,
    pub(super) form: Form,
    pub(super) ink: Ink,
    pub(super) depth: Depth,
}

/// The marks that are drawn, in their order among themselves.
pub(super) fn place<'a>(
    marks: &'a Marks,
    layers: &[Vec<Patch>],
    looks: &Looks<'_>,
) -> Vec<Placed<'a>> {
    if marks.iter().len() == 0 {
        return Vec::new();
    }
    let patches: Vec<(u32, &Patch)> = ((0..).zip(layers))
        .flat_map(|(layer, patches)| patches.iter().map(move |patch| (layer, patch)))
        .collect();
    let placer = Placer {
        index: Index::new(patches.len(), |i| (&patches[i].1.polygon, patches[i].0)),
        patches,
        looks,
    };
    let placed = marks.iter().map(|mark| Placed {
        mark,
        form: mark.form,
        ink: looks.ink(mark.shape),
        depth: placer.depth(mark, marks.covers(mark)),
    });
    placed.filter(|mark| mark.ink.opacity > 0).collect()
}

struct Placer<'a> {
    patches: Vec<(u32, &'a Patch)>,
    /// Keyed by layer.
    index: Index,
    looks: &'a Looks<'a>,
}

impl Placer<'_> {
    /// Just behind the farthest of its covers at its centre. Every layer behind that one is behind
    /// the mark too, so no fill can notch it.
    fn depth(&self, mark: &Mark, covers: &[u32]) -> Depth {
        if mark.hidden {
            return Depth::HIDDEN;
        }
        let [from, to] = mark.form.centre_line().map(|end| end.position);
        let drawing = self.looks.drawing;
        let opaque_cover = (covers.iter()).any(|&face| drawing.shape(face as usize).is_opaque());
        // An opaque face can hide the centre of a disc or billboard, and with it the patches there.
        let reach = match mark.form {
            Form::Disc { radius, .. } if opaque_cover => radius,
            Form::Rectangle { half, .. } if opaque_cover => half.max_element(),
            _ => GAP,
        };
        let center = convex::around([from.midpoint(to); 2], reach);
        let cover = |item: usize| {
            let (layer, patch) = self.patches[item];
            let covering = covers.binary_search(&patch.order).is_ok();
            (covering && convex::overlap(&patch.polygon, &center)).then_some(layer)
        };
        let mut count = 0;
        while !covers.is_empty()
            && let Some(layer) = self.index.find(&center, count..u32::MAX, cover)
        {
            count = layer + 1;
        }
        Depth(count)
    }
}
