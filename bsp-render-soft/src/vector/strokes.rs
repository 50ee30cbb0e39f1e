//! Turns placed marks into strokes and circles.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::DVec2;

use super::Dash;
use super::digits::Digits;
use super::faces::{Ink, Looks};
use super::figure::{Cap, Circle, Contour, Item, Path, Stroke};
use super::fills::filled;
use super::lines::{Depth, Placed};
use super::peel::{Cover, Patch};
use super::region::Region;
use crate::convex::{Polygon, intersection, rectangle};
use crate::marks::{Form, Marks};

/// The dashes of a hidden line, in widths of that line.
const HIDDEN_DASH: Dash = Dash { on: 4.0, off: 3.0 };
/// The sides of the polygon that stands for a disc which a face partly hides.
const DISC_SIDES: u32 = 96;

/// Draws marks with a figure's digits.
pub(super) struct Pen<'a> {
    pub(super) digits: Digits,
    pub(super) size: DVec2,
    pub(super) looks: &'a Looks<'a>,
    /// The opaque faces, far to near.
    pub(super) opaque: &'a [Patch],
}

impl Pen<'_> {
    /// Appends the items for a drawing's own lines and points, in their order.
    pub(super) fn draw_marks(&self, placed: &[Placed<'_>], marks: &Marks, items: &mut Vec<Item>) {
        // Translucent lines stay apart, or they would not darken where they cross.
        let joins = |a: &Placed<'_>, b: &Placed<'_>| {
            a.is_stroke()
                && a.ink.opacity == Ink::SOLID
                && self.stroke(a, None) == self.stroke(b, None)
        };
        for run in placed.chunk_by(joins) {
            let name = self.looks.name(run.iter().map(|part| part.mark.shape));
            match self.stroke(&run[0], None) {
                Some(stroke) => {
                    let path = self.stroked(run, stroke, stroke.dash.is_some());
                    items.extend(path.map(|path| Item::Path(Path { name, ..path })));
                }
                None => items.extend(self.point(&run[0], marks)),
            }
        }
    }

    /// Appends the items for outlines at one depth, whose order is free.
    pub(super) fn draw_outlines(
        &self,
        placed: &[Placed<'_>],
        dash: Option<Dash>,
        items: &mut Vec<Item>,
    ) {
        let mut parts = placed.to_vec();
        let stroke = |part: &Placed<'_>| self.stroke(part, dash);
        parts.sort_by_cached_key(|part| {
            stroke(part).map(|pen| (pen.cap as u8, pen.dash_offset.to_bits()))
        });
        for run in parts.chunk_by(|a, b| stroke(a) == stroke(b)) {
            let path = stroke(&run[0]).and_then(|stroke| self.stroked(run, stroke, true));
            items.extend(path.map(Item::Path));
        }
    }

    fn stroke(&self, part: &Placed<'_>, dash: Option<Dash>) -> Option<Stroke> {
        let Form::Stroke { width, round, .. } = part.form else {
            return None;
        };
        let hidden = (part.depth == Depth::Hidden).then(|| Dash {
            on: HIDDEN_DASH.on * width.max(1.0),
            off: HIDDEN_DASH.off * width.max(1.0),
        });
        let dash = hidden.or(dash).map(|dash| Dash {
            on: self.digits.round_length(dash.on),
            off: self.digits.round_length(dash.off),
        });
        // A round cap on an end that a face hides would show through that face.
        let round = round == [true; 2] && dash.is_none();
        Some(Stroke {
            color: part.ink.color(),
            width: self.digits.round_length(width),
            cap: if round { Cap::Round } else { Cap::Butt },
            dash,
            dash_offset: dash.map_or(0.0, |dash| {
                self.digits.round(part.offset % (dash.on + dash.off))
            }),
        })
    }

    /// One path for `parts`. If `chained`, those that meet end to end become one contour: a plotter
    /// then lifts its pen less, and dashes run on along a curve of short edges.
    fn stroked(&self, parts: &[Placed<'_>], stroke: Stroke, chained: bool) -> Option<Path> {
        let (mut free, mut fixed) = (Vec::new(), Vec::new());
        for part in parts {
            let ends = part.ends().map(|end| self.digits.round_point(end));
            // A divided line keeps its own dashes, so that its parts stay in phase.
            if chained && (part.whole || stroke.dash.is_none()) {
                free.extend((ends[0] != ends[1]).then_some(ends));
            } else if ends[0] != ends[1] || stroke.cap == Cap::Round {
                fixed.push(ends.to_vec());
            }
        }
        let contour = |mut points: Vec<[f64; 2]>| {
            let closed = points.len() > 3 && points.first() == points.last();
            points.truncate(points.len() - usize::from(closed));
            Contour { points, closed }
        };
        let contours: Vec<Contour> = chains(free).into_iter().chain(fixed).map(contour).collect();
        (!contours.is_empty()).then_some(Path {
            contours,
            fill: None,
            stroke: Some(stroke),
            name: None,
        })
    }

    /// A circle, or a path for a billboard or for a disc that opaque faces partly hide.
    fn point(&self, point: &Placed<'_>, marks: &Marks) -> Option<Item> {
        let name = self.looks.name([point.mark.shape]);
        let faces = marks.covers(point.mark).iter().flat_map(|&cover| {
            let first = self.opaque.partition_point(|patch| patch.order < cover);
            self.opaque[first..]
                .iter()
                .take_while(move |patch| patch.order == cover)
        });
        // The mark takes order 0, under them all.
        let over: Vec<Patch> = faces
            .map(|patch| Patch::new(patch.polygon.clone(), 1))
            .collect();
        if let (Form::Disc { centre, radius }, []) = (point.form, over.as_slice()) {
            return Some(Item::Circle(Circle {
                centre: self.digits.round_point(centre.position),
                radius: self.digits.round_length(radius),
                fill: point.ink.color(),
                name,
            }));
        }
        let polygon = self.polygon(point.form)?;
        let seen = Cover::new(&over).peel(&[Patch::new(polygon, 0)]).seen;
        let region = Region::of_polygons(self.digits, seen.iter().map(|patch| &patch.polygon[..]));
        filled(&region, point.ink).map(|path| Item::Path(Path { name, ..path }))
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
        intersection(polygon, &rectangle(DVec2::NEG_ONE, self.size + 1.0))
    }
}

/// Joins segments that share ends into polylines. Of several that coincide, one is kept.
fn chains(mut segments: Vec<[[f64; 2]; 2]>) -> Vec<Vec<[f64; 2]>> {
    let key = |point: [f64; 2]| point.map(f64::to_bits);
    let undirected = |&[a, b]: &[[f64; 2]; 2]| (key(a).min(key(b)), key(a).max(key(b)));
    segments.sort_by_key(undirected);
    segments.dedup_by_key(|segment| undirected(segment));
    let mut meeting: HashMap<[u64; 2], Vec<usize>> = HashMap::new();
    for (number, ends) in segments.iter().enumerate() {
        ends.iter()
            .for_each(|&end| meeting.entry(key(end)).or_default().push(number));
    }
    let mut used = vec![false; segments.len()];
    let mut chains = Vec::new();
    for first in 0..segments.len() {
        if std::mem::replace(&mut used[first], true) {
            continue;
        }
        let mut chain = segments[first].to_vec();
        for _ in 0..2 {
            while let Some(&end) = chain.last()
                && let Some(next) = meeting.get_mut(&key(end)).and_then(Vec::pop)
            {
                if !std::mem::replace(&mut used[next], true) {
                    chain.push(segments[next][usize::from(segments[next][0] == end)]);
                }
            }
            chain.reverse();
        }
        chains.push(chain);
    }
    chains
}
