//! A batch of shapes, projected and sorted into the bands that they touch.

use std::ops::Range;

use glam::DVec2;

use super::brush::{Brush, Gradient};
use super::canvas::BAND_ROWS;
use super::parts::{Context, Figure, MarkParts};
use super::scan::Fixed;
use super::{DebugView, debug};

/// A brush with its gradient, which is large, stored apart.
#[derive(Clone, Copy, Debug)]
pub(super) enum Ink {
    Solid([f32; 4]),
    Gradient(u32),
}

/// One outline to fill.
#[derive(Clone, Debug)]
pub(super) struct Item {
    /// A polygon's corners, or a disc's top and bottom.
    pub(super) points: Range<u32>,
    /// The rows of samples that it crosses.
    pub(super) rows: Range<i32>,
    pub(super) ink: Ink,
}

#[derive(Debug, Default)]
pub(super) struct List {
    pub(super) points: Vec<Fixed>,
    pub(super) gradients: Vec<Gradient>,
    /// For each band, its items in the order of painting.
    pub(super) bands: Vec<Vec<Item>>,
}

impl List {
    /// Lists the polygons whose indices are `slots`, each after the parts of marks that it covers.
    pub(super) fn fill(&mut self, context: &Context<'_>, slots: Range<usize>, marks: &MarkParts) {
        self.points.clear();
        self.gradients.clear();
        self.bands.resize_with(
            (context.options.height as usize).div_ceil(BAND_ROWS),
            Vec::new,
        );
        self.bands.iter_mut().for_each(Vec::clear);

        let debug_view = context.options.debug_view;
        let mut parts = marks.starting_at(slots.start).iter().peekable();
        let mut corners = Vec::new();
        for slot in slots {
            while let Some(part) = parts.next_if(|part| part.slot == slot) {
                let brush = &context.mark_brush(&marks.marks[part.mark]);
                match marks.figure(part) {
                    Figure::Polygon(outline) => self.push(context, outline.iter().copied(), brush),
                    Figure::Disc { centre, radius } => {
                        let poles = [-radius, radius].map(|dy| centre + DVec2::Y * dy);
                        self.push(context, poles, brush);
                    }
                }
            }
            if slot < context.drawing.len() {
                context.polygon_parts(slot, &mut corners, |corners, brush| {
                    self.push(context, corners.iter().map(|corner| corner.position), brush);
                });
            }
            let mut trace = |outline: &[DVec2], color| {
                self.push(context, outline.iter().copied(), &Brush::solid(color));
            };
            match (debug_view, slot < context.drawing.len()) {
                (Some(DebugView::Cuts), true) => debug::trace_cuts(context, slot, &mut trace),
                (Some(DebugView::Containers), false) => {
                    debug::trace_containers(context, &mut trace)
                }
                _ => {}
            }
        }
    }

    fn push(
        &mut self,
        context: &Context<'_>,
        outline: impl IntoIterator<Item = DVec2>,
        brush: &Brush,
    ) {
        let across = context.samples_across();
        let start = self.points.len();
        let (mut top, mut bottom) = (i32::MAX, i32::MIN);
        for position in outline {
            let point = Fixed::new(position, across);
            (top, bottom) = (top.min(point.row()), bottom.max(point.row()));
            self.points.push(point);
        }
        let rows = top.max(0)..bottom.min(context.options.height as i32 * across as i32);
        if rows.is_empty() {
            self.points.truncate(start);
            return;
        }
        let ink = match brush {
            Brush::Solid(color) => Ink::Solid(*color),
            Brush::Varying(gradient) => {
                self.gradients.push(*gradient);
                Ink::Gradient(self.gradients.len() as u32 - 1)
            }
        };
        let band = |row: i32| (row as usize >> across.trailing_zeros()) / BAND_ROWS;
        for items in &mut self.bands[band(rows.start)..=band(rows.end - 1)] {
            items.push(Item {
                points: start as u32..self.points.len() as u32,
                rows: rows.clone(),
                ink,
            });
        }
    }
}
