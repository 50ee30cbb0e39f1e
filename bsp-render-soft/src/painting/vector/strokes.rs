//! Turns traces and points into a figure's items.

use std::f64::consts::TAU;

use bsp_geom::MaterialId;
use glam::{DVec2, Vec4};

use super::faces::Patch;
use super::field::ColorField;
use super::figure::{Cap, Circle, Contour, Item, Path, Stroke};
use super::fills::paint_tiles;
use super::lines::Drawn;
use super::options::Dash;
use super::page::{Ink, Page, sorted};
use super::peel::Cover;
use super::placing::Placed;
use super::straighten::straightened;
use super::tiles;
use super::trace::Trace;
use super::{tidy, travel};
use crate::painting::convex::{Polygon, intersection, rectangle};
use crate::painting::marks::{Form, Marks};

/// The dashes of a hidden line, as multiples of the width that the line has where it is visible.
const HIDDEN_DASH: Dash = Dash { on: 4.0, off: 3.0 };
/// The width of a hidden line, as a share of that width.
const HIDDEN_WIDTH: f64 = 0.75;
/// The opacity of a hidden line, as a share of its own.
const HIDDEN_OPACITY: f32 = 0.6;
/// The sides of the polygon that stands for a disc which a face partly hides.
const DISC_SIDES: u32 = 96;

/// Draws lines and points with a figure's digits.
pub(super) struct Drafter<'a> {
    pub(super) page: &'a Page<'a>,
    pub(super) marks: &'a Marks,
    /// The opaque faces, far to near.
    pub(super) opaque: &'a [Patch],
    /// Where the last stroke ended, if the figure is for a plotter.
    pub(super) plotter: Option<DVec2>,
}

impl Drafter<'_> {
    /// Lines within this many pixels of each other are one line.
    fn reach(&self) -> f64 {
        4.0 * self.page.slack
    }

    /// Equal for traces that can share a path, if their depths and ends allow.
    fn kind(&self, trace: &Trace) -> (u64, Option<MaterialId>, Ink) {
        (
            self.page.part(trace.sources[0]),
            trace.pen.material,
            trace.pen.ink,
        )
    }

    /// The whole strokes that draw `traces` once, whose order is free. `over` is as for
    /// [`tidy::drawn_once`].
    pub(super) fn tidied(&self, traces: Vec<Trace>, over: &[&Trace]) -> Vec<Trace> {
        let mut traces = tidy::drawn_once(traces, over, self.reach());
        let pen = |trace: &Trace| (trace.is_hidden(), self.kind(trace));
        traces.sort_by_key(pen);
        let chained = traces.chunk_by(|a, b| pen(a) == pen(b)).flat_map(|alike| {
            let shortest = self.plotter.map_or(self.reach(), |_| alike[0].pen.width);
            tidy::chained(alike, self.reach(), shortest)
        });
        chained.collect()
    }

    /// Appends the items for a drawing's own lines and points, in their order.
    pub(super) fn draw_own(&mut self, drawn: &[Drawn<'_>], items: &mut Vec<Item>) {
        let plotted = self.plotter.is_some();
        // Translucent lines stay apart, or they would not darken where they cross.
        let joins = |a: &Drawn<'_>, b: &Drawn<'_>| match (a, b) {
            (Drawn::Line(a), Drawn::Line(b)) if self.kind(a) == self.kind(b) => {
                plotted || (a.pen == b.pen && a.pen.ink.opacity == Ink::SOLID)
            }
            _ => false,
        };
        for run in drawn.chunk_by(joins).collect::<Vec<_>>() {
            let traces = run.iter().filter_map(|drawn| match drawn {
                Drawn::Line(trace) => Some(trace),
                Drawn::Point(_) => None,
            });
            match &run[0] {
                Drawn::Point(point) => self.draw_point(point, items),
                Drawn::Line(_) if plotted => {
                    let tidied = self.tidied(traces.cloned().collect(), &[]);
                    self.draw_freely(&tidied, items);
                }
                Drawn::Line(first) => items.extend(self.path(traces, self.stroke(first))),
            }
        }
    }

    /// Appends the items for traces at one depth, whose order is free.
    pub(super) fn draw_freely(&mut self, traces: &[Trace], items: &mut Vec<Item>) {
        let strokes = traces.iter().map(|it| (self.kind(it), self.stroke(it), it));
        let mut strokes: Vec<_> = strokes.collect();
        strokes.sort_by_key(|(kind, it, _)| (*kind, it.cap as u8, it.dash_offset.to_bits()));
        for run in strokes.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            items.extend(self.path(run.iter().map(|it| it.2), run[0].1));
        }
    }

    fn stroke(&self, trace: &Trace) -> Stroke {
        let (mut color, mut width, mut dash) =
            (trace.pen.ink.color(), trace.pen.width, trace.pen.dash);
        if trace.is_hidden() {
            dash = Some(Dash {
                on: HIDDEN_DASH.on * width.max(1.0),
                off: HIDDEN_DASH.off * width.max(1.0),
            });
            color = Ink::new(color.with_alpha(color.a * HIDDEN_OPACITY)).color();
            width *= HIDDEN_WIDTH;
        }
        let dash = dash.map(|dash| Dash {
            on: self.page.digits.round_length(dash.on),
            off: self.page.digits.round_length(dash.off),
        });
        let phase = dash.map_or(0.0, |dash| trace.start % (dash.on + dash.off));
        Stroke {
            color,
            width: self.page.digits.round_length(width),
            cap: match trace.pen.round && dash.is_none() {
                true => Cap::Round,
                false => Cap::Butt,
            },
            dash,
            dash_offset: self.page.digits.round(phase),
        }
    }

    /// One path for traces of one pen.
    fn path<'t>(
        &mut self,
        traces: impl Iterator<Item = &'t Trace> + Clone,
        stroke: Stroke,
    ) -> Option<Item> {
        let material = traces.clone().next()?.pen.material;
        let contours = traces.clone().filter_map(|it| self.contour(it, stroke.cap));
        let mut contours: Vec<Contour> = contours.collect();
        if let Some(pen) = self.plotter.as_mut().filter(|_| stroke.dash_offset == 0.0) {
            contours = travel::shorten(contours, pen);
        }
        (!contours.is_empty()).then(|| {
            Item::Path(Path {
                stroke: Some(stroke),
                name: material.and_then(|material| self.page.name(material)),
                material,
                sources: sorted(traces.flat_map(|trace| trace.sources.iter().copied())),
                ..Path::new(contours)
            })
        })
    }

    fn contour(&self, trace: &Trace, cap: Cap) -> Option<Contour> {
        let tolerance = 0.5 / self.page.digits.steps_per_pixel;
        let corners = straightened(&trace.points, tolerance);
        let mut points: Vec<[f64; 2]> =
            corners.map(|it| self.page.digits.round_point(it)).collect();
        points.dedup();
        let closed = points.len() > 3 && points.first() == points.last();
        if closed {
            points.pop();
            // The chain may have started in the middle of a straight side.
            let joint = [points.len() - 1, 0, 1].map(|corner| DVec2::from(points[corner]));
            if points.len() > 3 && straightened(&joint, 2.0 * tolerance).count() == 2 {
                points.remove(0);
            }
        } else if let ([dot], Cap::Round) = (&points[..], cap) {
            points.push(*dot);
        }
        (points.len() > 1).then(|| Contour {
            points,
            closed,
            start: self.page.digits.round(trace.start),
        })
    }

    /// Appends a circle, or paths for a billboard, or for a disc that is textured or partly hidden.
    fn draw_point(&self, point: &Placed<'_>, items: &mut Vec<Item>) {
        let shape = self.page.drawing.shape(point.mark.shape);
        let faces = self.marks.covers(point.mark).iter().flat_map(|&cover| {
            let first = self.opaque.partition_point(|patch| patch.order < cover);
            (self.opaque[first..].iter()).take_while(move |patch| patch.order == cover)
        });
        // Peel the mark as if it were the farthest face, so that every cover cuts it.
        let over: Vec<Patch> = faces.map(|it| Patch::new(it.polygon.clone(), 1)).collect();
        let field = match point.form {
            _ if !point.textured => None,
            Form::Disc { center, radius } => Some((center, DVec2::splat(radius))),
            Form::Rectangle { center, half } => Some((center, half)),
            Form::Stroke { .. } => None,
        };
        let field =
            field.map(|(center, half)| ColorField::of_billboard(shape, center.position, half));
        if let (Form::Disc { center, radius }, [], None) = (point.form, over.as_slice(), &field) {
            return items.push(Item::Circle(Circle {
                center: self.page.digits.round_point(center.position),
                radius: self.page.digits.round_length(radius),
                fill: point.ink.color(),
                name: self.page.name(shape.material_id),
                material: shape.material_id,
                source: shape.source,
            }));
        }
        let whole = Vec::from_iter(self.polygon(point.form).map(|it| Patch::new(it, 0)));
        let flat = Vec4::from(point.ink.color().to_array());
        let color = |at: DVec2| field.as_ref().map_or(flat, |field| field.at(at));
        let tiles = (Cover::new(&over).peel(&whole, self.page).seen.into_iter()).flat_map(|seen| {
            let shape = point.mark.shape as u32;
            tiles::of_colors(&seen.polygon, color, field.is_some(), shape, self.page)
        });
        paint_tiles(tiles.collect(), self.page, items);
    }

    /// The part of a disc or a billboard that is in the picture.
    fn polygon(&self, form: Form) -> Option<Polygon> {
        let polygon = match form {
            Form::Stroke { .. } => return None,
            Form::Rectangle { center, half } => {
                rectangle(center.position - half, center.position + half)
            }
            Form::Disc { center, radius } => (0..DISC_SIDES)
                .map(|side| DVec2::from_angle(TAU * f64::from(side) / f64::from(DISC_SIDES)))
                .map(|direction| center.position + direction * radius)
                .collect(),
        };
        let picture = rectangle(DVec2::NEG_ONE, self.page.viewport.size() + 1.0);
        intersection(polygon, &picture)
    }
}
