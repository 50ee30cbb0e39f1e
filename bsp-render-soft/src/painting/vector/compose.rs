//! Makes a figure from a drawing: the steps, and the order in which their results are painted.

use std::borrow::Cow;
use std::cmp::Reverse;

use glam::DVec2;

use super::faces::{Faces, fused};
use super::figure::Figure;
use super::lines::{self, Drawn};
use super::options::{FigureError, FigureOptions, HiddenLines};
use super::page::{Ink, Page};
use super::parallel::map_in_parallel;
use super::peel::{Cover, Peeled};
use super::strokes::Drafter;
use super::trace::{Depth, Trace};
use super::{fills, layers, outline, parts, placing, rims};
use crate::painting::marks::Marks;
use crate::{Camera, Drawing};

impl Figure {
    /// The figure of `drawing`, which must be ordered for `camera`'s view.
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
        let page = Page::new(drawing, &viewport, options);
        let faces = Faces::project(&page);
        let with_hidden = options.hidden_lines == HiddenLines::Dashed;

        let (mut items, mut layers) = (Vec::new(), Vec::new());
        let mut seen = Vec::new();
        if !options.lines_only {
            let [solid, seen_through] =
                [&faces.opaque, &faces.translucent].map(|it| fused(it, &page));
            let opaque = Cover::new(&solid);
            seen = opaque.peel_itself(&page).seen;
            fills::paint_opaque(&seen, &page, &mut items);

            let mut translucent = match seen.is_empty() {
                true => Peeled {
                    seen: seen_through,
                    covered: Vec::new(),
                },
                false => opaque.peel(&seen_through, &page),
            };
            // Rims would dim the dashes that are drawn on opaque faces.
            // They would also show an opaque part in the layer of a translucent one.
            if !with_hidden && !options.by_part {
                translucent
                    .seen
                    .extend(rims::rims(&translucent, &seen, &page));
            }
            layers = layers::layers(translucent.seen, &page);
        }

        let marks = Marks::settle(drawing, &viewport, options.lift);
        let mut own = lines::rejoin(placing::place(&marks, &layers, &page), &page);
        // Outlines and hidden lines can be painted in any order.
        let mut free = options.drawn_outline().map_or(Vec::new(), |outline| {
            let seen = || match options.lines_only {
                true => Cow::Owned(
                    Cover::new(&fused(&faces.opaque, &page))
                        .peel_itself(&page)
                        .seen,
                ),
                false => Cow::Borrowed(&seen[..]),
            };
            outline::traces(outline, &page, &faces.opaque, seen, &layers)
        });
        for hidden in own.extract_if(.., |drawn| drawn.depth() == Depth::HIDDEN) {
            if let (Drawn::Line(trace), true) = (hidden, with_hidden) {
                free.push(trace);
            }
        }
        let mut drafter = Drafter {
            page: &page,
            marks: &marks,
            opaque: &faces.opaque,
            plotter: options.lines_only.then_some(DVec2::ZERO),
        };
        let over_hidden = own.iter().filter_map(|drawn| match drawn {
            Drawn::Line(trace) if with_hidden => Some(trace),
            _ => None,
        });
        let mut free = drafter.tidied(free, &over_hidden.collect::<Vec<&Trace>>());
        free.sort_by_key(|trace| Reverse(trace.depth));
        own.sort_by_key(|drawn| Reverse(drawn.depth()));

        let mut painted = map_in_parallel(&layers, |layer| {
            let mut items = Vec::new();
            fills::paint_translucent(layer, &page, &mut items);
            items
        });
        let depths = (0..=layers.len() as u32).rev().map(Depth);
        for depth in std::iter::once(Depth::HIDDEN).chain(depths) {
            drafter.draw_freely(at_depth(&free, depth, |it| it.depth), &mut items);
            drafter.draw_own(at_depth(&own, depth, Drawn::depth), &mut items);
            if depth != Depth::HIDDEN {
                items.extend(painted.pop().into_iter().flatten());
            }
        }
        let (items, parts) = match options.by_part {
            true => parts::gather(items, &page),
            false => (items, Vec::new()),
        };
        Ok(Self {
            size: [options.width, options.height],
            millimeters: options.millimeters,
            digits: page.digits,
            parts,
            background: options.background.map(|color| Ink::new(color).color()),
            items,
            warnings: page.warnings(),
        })
    }
}

/// The run of `all`, which is sorted deepest first, at one depth.
fn at_depth<T>(all: &[T], depth: Depth, of: impl Fn(&T) -> Depth) -> &[T] {
    let rest = &all[all.partition_point(|it| of(it) > depth)..];
    &rest[..rest.partition_point(|it| of(it) == depth)]
}
