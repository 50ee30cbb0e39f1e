//! Finds the gap between layers in which each of a drawing's own lines and points goes.

use super::faces::Patch;
use super::page::{Ink, Page};
use super::stretches::along;
use super::trace::Depth;
use crate::painting::convex;
use crate::painting::index::Index;
use crate::painting::marks::{Form, Mark, Marks};
use crate::painting::shading::Side;
use crate::{PointStyle, ScreenPoint, Vertex};

/// Parts of a line whose ends are within this many pixels join up. A shorter part cannot be seen.
pub(super) const GAP: f64 = 0.05;

/// A line whose colour varies keeps one ink while no channel changes by more than this.
const COLOR_STEP: u8 = 2;
/// Its colour is looked at once a pixel, but no more often than this.
const MOST_STEPS: u32 = 1024;

/// A mark with its place among the layers.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub(super) mark: &'a Mark,
    pub(super) form: Form,
    pub(super) ink: Ink,
    pub(super) depth: Depth,
    /// Whether it is a point that shows its whole texture.
    pub(super) textured: bool,
}

/// The marks that are drawn, in their order among themselves.
pub(super) fn place<'a>(
    marks: &'a Marks,
    layers: &[Vec<Patch>],
    page: &Page<'_>,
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
        page,
    };
    let mut placed = Vec::with_capacity(marks.iter().len());
    for mark in marks.iter().filter(|mark| page.is_drawn(mark.shape)) {
        let whole = Placed {
            mark,
            form: mark.form,
            ink: page.ink(mark.shape),
            depth: placer.depth(mark, marks.covers(mark)),
            textured: false,
        };
        match page.varies(mark.shape) {
            true => push_varying(whole, page, &mut placed),
            false => placed.push(whole),
        }
    }
    placed
}

/// Appends a mark whose colour is not its shape's flat one. A line goes in steps of one ink each.
fn push_varying<'a>(whole: Placed<'a>, page: &Page<'_>, placed: &mut Vec<Placed<'a>>) {
    let shape = page.drawing.shape(whole.mark.shape);
    let side = Side::unlit(shape.material);
    let ink = |spot: &Vertex| Ink::new(shape.color_at(side, spot, [[0.0; 2]; 2], None));
    let Form::Stroke { ends, width, round } = whole.form else {
        return placed.push(Placed {
            ink: ink(&shape.vertices[0]),
            textured: !matches!(shape.material.point_style, PointStyle::Marker { .. }),
            ..whole
        });
    };
    let at = |share: f64| ScreenPoint {
        position: along(ends.map(|end| end.position), share),
        nearness: ends[0].nearness + (ends[1].nearness - ends[0].nearness) * share,
        ..ends[0]
    };
    let ink_at = |share: f64| {
        let (point, [from, to]) = (at(share), [0, 1].map(|end| &shape.vertices[end]));
        let offset = page.viewport.unproject(point.position, point.nearness) - from.position;
        let step = to.position - from.position;
        ink(&from.mixed([(to, offset.dot(step) / step.length_squared())]))
    };
    let count = (ends[0].position.distance(ends[1].position) as u32).clamp(1, MOST_STEPS);
    let share = |step: u32| f64::from(step) / f64::from(count);
    let mut first = 0;
    while first < count {
        let start = ink_at(share(first).midpoint(share(first + 1)))
            .color()
            .to_rgba8();
        let differs = |step: &u32| {
            let here = ink_at(share(*step).midpoint(share(step + 1)))
                .color()
                .to_rgba8();
            (0..4).any(|channel| here[channel].abs_diff(start[channel]) > COLOR_STEP)
        };
        let last = (first + 1..count).find(differs).unwrap_or(count);
        let ink = ink_at(share(first).midpoint(share(last)));
        // Round ends overlap, so that no gap shows between opaque steps.
        let inner = shape.is_opaque();
        let form = Form::Stroke {
            ends: [first, last].map(|step| at(share(step))),
            width,
            round: [(first == 0, round[0]), (last == count, round[1])]
                .map(|(is_end, own)| if is_end { own } else { inner }),
        };
        placed.extend((ink.opacity > 0).then_some(Placed { form, ink, ..whole }));
        first = last;
    }
}

struct Placer<'a> {
    patches: Vec<(u32, &'a Patch)>,
    /// Keyed by layer.
    index: Index,
    page: &'a Page<'a>,
}

impl Placer<'_> {
    /// A mark goes just behind the layer of the farthest polygon that covers its centre. All later
    /// layers are nearer than that polygon, so none that is behind the mark is painted over it.
    fn depth(&self, mark: &Mark, covers: &[u32]) -> Depth {
        if mark.hidden {
            return Depth::HIDDEN;
        }
        let [from, to] = mark.form.center_line().map(|end| end.position);
        let drawing = self.page.drawing;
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
            let covering = patch
                .faces()
                .any(|face| covers.binary_search(&face).is_ok());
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
