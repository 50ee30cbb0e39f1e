//! Turns traces and points into a figure's items.

use std::f64::consts::TAU;

use glam::DVec2;

use super::digits::Digits;
use super::faces::Patch;
use super::figure::{Cap, Circle, Contour, Item, Path, Stroke};
use super::fills::filled;
use super::lines::Drawn;
use super::looks::{Ink, Looks, sorted};
use super::options::Dash;
use super::peel::Cover;
use super::placing::Placed;
use super::region::Region;
use super::straighten::straightened;
use super::trace::{Trace, slack};
use super::{tidy, travel};
use crate::convex::{Polygon, intersection, rectangle};
use crate::marks::{Form, Marks};

/// The dashes of a hidden line, in widths of that line where it is seen.
const HIDDEN_DASH: Dash = Dash { on: 4.0, off: 3.0 };
/// The width of a hidden line, as a share of that width.
const HIDDEN_WIDTH: f64 = 0.75;
/// The opacity of a hidden line, as a share of its own.
const HIDDEN_OPACITY: f32 = 0.6;
/// The sides of the polygon that stands for a disc which a face partly hides.
const DISC_SIDES: u32 = 96;

/// Draws lines and points with a figure's digits.
pub(super) struct Drafter<'a> {
    pub(super) digits: Digits,
    pub(super) looks: &'a Looks<'a>,
    pub(super) marks: &'a Marks,
    /// The opaque faces, far to near.
    pub(super) opaque: &'a [Patch],
    /// Where the last stroke ended, if the figure is for a plotter.
    pub(super) plotter: Option<DVec2>,
}

impl Drafter<'_> {
    /// Lines within this many pixels of each other are one line.
    fn reach(&self) -> f64 {
        4.0 * slack(self.looks.viewport.size())
    }

    /// The whole strokes that draw `traces` once, whose order is free. `over` is as for
    /// [`tidy::drawn_once`].
    pub(super) fn tidied(&self, traces: Vec<Trace>, over: &[&Trace]) -> Vec<Trace> {
        let mut traces = tidy::drawn_once(traces, over, self.reach());
        let pen = |trace: &Trace| (trace.is_hidden(), trace.pen.material, trace.pen.ink);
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
        let joins = |a: &Drawn<'_>, b: &Drawn<'_>| match (a, b) {
            (Drawn::Line(a), Drawn::Line(b)) if plotted => {
                (a.pen.material, a.pen.ink) == (b.pen.material, b.pen.ink)
            }
            // Translucent lines stay apart, or they would not darken where they cross.
            (Drawn::Line(a), Drawn::Line(b)) => a.pen == b.pen && a.pen.ink.opacity == Ink::SOLID,
            _ => false,
        };
        for run in drawn.chunk_by(joins) {
            let traces = run.iter().filter_map(|drawn| match drawn {
                Drawn::Line(trace) => Some(trace),
                Drawn::Point(_) => None,
            });
            match &run[0] {
                Drawn::Point(point) => items.extend(self.point(point)),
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
        let mut strokes: Vec<_> = traces.iter().map(|it| (self.stroke(it), it)).collect();
        strokes.sort_by_key(|(stroke, Trace { pen, .. })| {
            (
                pen.material,
                pen.ink,
                stroke.cap as u8,
                stroke.dash_offset.to_bits(),
            )
        });
        for run in strokes.chunk_by(|a, b| a.0 == b.0 && a.1.pen.material == b.1.pen.material) {
            items.extend(self.path(run.iter().map(|it| it.1), run[0].0));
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
            on: self.digits.round_length(dash.on),
            off: self.digits.round_length(dash.off),
        });
        let phase = dash.map_or(0.0, |dash| trace.start % (dash.on + dash.off));
        Stroke {
            color,
            width: self.digits.round_length(width),
            cap: match trace.pen.round && dash.is_none() {
                true => Cap::Round,
                false => Cap::Butt,
            },
            dash,
            dash_offset: self.digits.round(phase),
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
                name: material.and_then(|material| self.looks.name(material)),
                material,
                sources: sorted(traces.flat_map(|trace| trace.sources.iter().copied())),
                ..Path::new(contours)
            })
        })
    }

    fn contour(&self, trace: &Trace, cap: Cap) -> Option<Contour> {
        let tolerance = 0.5 / self.digits.steps_per_pixel;
        let corners = straightened(&trace.points, tolerance);
        let mut points: Vec<[f64; 2]> = corners.map(|it| self.digits.round_point(it)).collect();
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
            start: self.digits.round(trace.start),
        })
    }

    /// A circle, or a path for a billboard or for a disc that opaque faces partly hide.
    fn point(&self, point: &Placed<'_>) -> Option<Item> {
        let shape = self.looks.drawing.shape(point.mark.shape);
        let faces = self.marks.covers(point.mark).iter().flat_map(|&cover| {
            let first = self.opaque.partition_point(|patch| patch.order < cover);
            (self.opaque[first..].iter()).take_while(move |patch| patch.order == cover)
        });
        // The mark takes order 0, under them all.
        let over: Vec<Patch> = faces.map(|it| Patch::new(it.polygon.clone(), 1)).collect();
        if let (Form::Disc { centre, radius }, []) = (point.form, over.as_slice()) {
            return Some(Item::Circle(Circle {
                centre: self.digits.round_point(centre.position),
                radius: self.digits.round_length(radius),
                fill: point.ink.color(),
                name: self.looks.name(shape.material_id),
                material: shape.material_id,
                source: shape.source,
            }));
        }
        let polygon = self.polygon(point.form)?;
        let seen = Cover::new(&over).peel(&[Patch::new(polygon, 0)]).seen;
        let region = Region::of_polygons(self.digits, seen.iter().map(|it| &it.polygon[..]));
        let shapes = [point.mark.shape as u32].into_iter();
        filled(&region, point.ink).map(|path| Item::Path(self.looks.label(path, shapes)))
    }

    /// The part of a disc or a billboard that is in the picture.
    fn polygon(&self, form: Form) -> Option<Polygon> {
        let polygon = match form {
            Form::Stroke { .. } => return None,
            Form::Rectangle { centre, half } => {
                rectangle(centre.position - half, centre.position + half)
            }
            Form::Disc { centre, radius } => (0..DISC_SIDES)
                .map(|side| DVec2::from_angle(TAU * f64::from(side) / f64::from(DISC_SIDES)))
                .map(|direction| centre.position + direction * radius)
                .collect(),
        };
        let page = rectangle(DVec2::NEG_ONE, self.looks.viewport.size() + 1.0);
        intersection(polygon, &page)
    }
}
