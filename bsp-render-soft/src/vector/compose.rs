//! Makes a figure from a drawing: the steps, and the order in which their results are painted.

use std::cmp::Reverse;

use bsp_geom::{Kind, MaterialId, PrimitiveId};

use super::digits::Digits;
use super::faces::{Faces, Ink, Looks};
use super::lines::{self, Depth, GAP, Placed};
use super::peel::{Cover, Patch};
use super::strokes::Pen;
use super::{Figure, FigureError, FigureOptions, HiddenLines, Outline};
use super::{edges, fills, layers, rims};
use crate::convex;
use crate::index::Index;
use crate::marks::{Form, Mark, Marks};
use crate::{Camera, Drawing, Material, Vertex, Viewport};

impl Figure {
    /// The figure of `drawing`, which must be ordered for `camera`'s view. Faces are flat-shaded.
    ///
    /// # Errors
    /// If an option is out of range.
    pub fn new(
        drawing: &Drawing,
        camera: &Camera,
        options: &FigureOptions,
    ) -> Result<Self, FigureError> {
        let _span = tracing::debug_span!("figure", shapes = drawing.len()).entered();
        options.validate()?;
        let viewport = camera.viewport(options.width, options.height);
        let digits = Digits::for_size(options.width.max(options.height));
        let looks = Looks::new(drawing, &viewport);
        let faces = Faces::project(&looks, &viewport);

        let (mut items, mut layers) = (Vec::new(), Vec::new());
        if !options.lines_only {
            let opaque = Cover::new(&faces.opaque);
            let seen = opaque.peel(&faces.opaque).seen;
            fills::paint_layer(&seen, &looks, digits, &mut items);
            let mut translucent = opaque.peel(&faces.translucent);
            // Rims would dim the dashes that are drawn on opaque faces.
            if options.hidden_lines == HiddenLines::Removed {
                translucent.seen.extend(rims::rims(&translucent, &seen));
            }
            layers = layers::layers(&translucent.seen);
        }

        let marks = Marks::settle(drawing, &viewport, options.lift);
        let outline = options.drawn_outline();
        let edges = outline.map(|outline| Edging::new(drawing, &viewport, outline, options));
        let any_marks = edges.is_some() || marks.iter().len() > 0;
        let placer = Placer::new(if any_marks { &layers } else { &[] }, options.hidden_lines);
        let own = placer.place(&marks, drawing, |shape| looks.ink(shape));
        let outlines = (edges.iter())
            .flat_map(|edges| placer.place(&edges.marks, &edges.drawing, |_| edges.ink))
            .collect::<Vec<_>>();

        let pen = Pen {
            digits,
            size: viewport.size(),
            looks: &looks,
            opaque: &faces.opaque,
        };
        let dash = outline.and_then(|outline| outline.dash);
        let depths = (0..=layers.len()).rev().map(Depth::Behind);
        for depth in std::iter::once(Depth::Hidden).chain(depths) {
            pen.draw_outlines(at_depth(&outlines, depth), dash, &mut items);
            pen.draw_marks(at_depth(&own, depth), &marks, &mut items);
            if let Depth::Behind(count @ 1..) = depth {
                fills::paint_layer(&layers[count - 1], &looks, digits, &mut items);
            }
        }
        Ok(Self {
            size: [options.width, options.height],
            digits,
            background: options.background.map(|color| Ink::new(color).color()),
            items,
            warnings: looks.warnings(options.lines_only),
        })
    }
}

/// The run of `placed`, which is sorted deepest first, at one depth.
fn at_depth<'a, 'm>(placed: &'a [Placed<'m>], depth: Depth) -> &'a [Placed<'m>] {
    let rest = &placed[placed.partition_point(|mark| mark.depth > depth)..];
    &rest[..rest.partition_point(|mark| mark.depth == depth)]
}

/// A drawing's outlines, as segments in a copy of it. There its own lines and points have no
/// width, and only keep the polygons in their places.
struct Edging {
    drawing: Drawing,
    marks: Marks,
    ink: Ink,
}

impl Edging {
    fn new(
        drawing: &Drawing,
        viewport: &Viewport,
        outline: Outline,
        options: &FigureOptions,
    ) -> Self {
        let mut pen = Material::new(outline.color);
        pen.line_width = outline.width;
        let mut unseen = pen.clone();
        unseen.line_width = 0.0;
        let mut edged = Drawing::new([&[pen, unseen], drawing.materials()].concat());
        let [material, unseen] = [0, 1].map(MaterialId);
        for shape in drawing.shapes() {
            if shape.kind() == Kind::Polygon {
                let material = MaterialId(shape.material_id.0.saturating_add(2));
                edged.push(shape.source, material, shape.vertices.iter().copied());
            } else {
                edged.push(shape.source, unseen, [shape.vertices[0]; 2]);
            }
        }
        let with_culled = options.hidden_lines == HiddenLines::Dashed;
        let edges = edges::find(drawing, viewport.camera(), outline.edges, with_culled);
        for (number, ends) in (0..).zip(edges) {
            edged.push(PrimitiveId(number).into(), material, ends.map(Vertex::new));
        }
        // An edge spans fragments from all over the order, so only depth can place it.
        let marks = Marks::settle_by_depth(&edged, viewport, 0.0);
        Self {
            drawing: edged,
            marks,
            ink: Ink::new(outline.color),
        }
    }
}

/// Finds the gap between layers in which each mark goes.
struct Placer<'a> {
    patches: Vec<(u32, &'a Patch)>,
    /// Keyed by layer.
    index: Index,
    hidden_lines: HiddenLines,
}

impl<'a> Placer<'a> {
    fn new(layers: &'a [Vec<Patch>], hidden_lines: HiddenLines) -> Self {
        let patches: Vec<(u32, &Patch)> = ((0..).zip(layers))
            .flat_map(|(layer, patches)| patches.iter().map(move |patch| (layer, patch)))
            .collect();
        let index = Index::new(patches.len(), |i| (&patches[i].1.polygon, patches[i].0));
        Self {
            patches,
            index,
            hidden_lines,
        }
    }

    /// The marks that are drawn, rejoined, in the order of painting.
    fn place<'m>(
        &self,
        marks: &'m Marks,
        drawing: &Drawing,
        ink: impl Fn(usize) -> Ink,
    ) -> Vec<Placed<'m>> {
        let placed = marks.iter().map(|mark| Placed {
            mark,
            form: mark.form,
            source: drawing.shape(mark.shape).source,
            ink: ink(mark.shape),
            depth: self.depth(mark, marks.covers(mark), drawing),
            offset: 0.0,
            whole: true,
        });
        let mut placed = lines::rejoin(placed.filter(|mark| mark.ink.opacity > 0).collect());
        let dashed = self.hidden_lines == HiddenLines::Dashed;
        placed.retain(|mark| mark.depth != Depth::Hidden || (dashed && mark.is_stroke()));
        placed.sort_by_key(|mark| Reverse(mark.depth));
        placed
    }

    /// Just behind the farthest of its covers at its centre. Every layer behind that one is behind
    /// the mark too, so no fill can notch it.
    fn depth(&self, mark: &Mark, covers: &[u32], drawing: &Drawing) -> Depth {
        if mark.hidden {
            return Depth::Hidden;
        }
        let [from, to] = mark.form.centre_line().map(|end| end.position);
        let opaque_cover = covers
            .iter()
            .any(|&face| drawing.shape(face as usize).is_opaque());
        // An opaque face can hide the centre of a disc or billboard, and with it the patches there.
        let reach = match mark.form {
            Form::Disc { radius, .. } if opaque_cover => radius,
            Form::Rectangle { half, .. } if opaque_cover => half.max_element(),
            _ => GAP,
        };
        let centre = convex::around([from.midpoint(to); 2], reach);
        let cover = |item: usize| {
            let (layer, patch) = self.patches[item];
            let covering = covers.binary_search(&patch.order).is_ok();
            (covering && convex::overlap(&patch.polygon, &centre)).then_some(layer)
        };
        let mut count = 0;
        while !covers.is_empty()
            && let Some(layer) = self.index.find(&centre, count..u32::MAX, cover)
        {
            count = layer + 1;
        }
        Depth::Behind(count as usize)
    }
}
