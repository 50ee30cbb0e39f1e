//! Finding the polygons that cover each mark, and splitting strokes where those change.

use std::ops::Range;

use bsp_geom::Kind;
use glam::DVec2;

use super::facet::{Facet, narrow};
use super::grid::Grid;
use super::{Form, Judge, Mark, Marks, TIED, TOUCHING, along, lead};
use crate::convex::{bounds, doubled_area};
use crate::{Drawing, PointStyle, ScreenPoint, Viewport};

/// The widest gap that rounding leaves between neighbouring polygons, in pixels.
const CRACK: f64 = TOUCHING / 32.0;

/// A polygon that is drawn, and lies near some mark.
#[derive(Debug)]
struct Occluder {
    shape: usize,
    opaque: bool,
    corners: Range<usize>,
    bounds: [DVec2; 2],
    winding: f64,
    /// The greatest nearness of a corner.
    nearest: f64,
}

/// How an occluder meets the mark in hand, in shares of the mark's centre line.
#[derive(Clone, Copy, Debug)]
struct Meeting {
    occluder: usize,
    /// Where it may overlap the mark's width.
    beside: [f64; 2],
    /// Where it hides the centre line.
    hides: Option<[f64; 2]>,
}

#[derive(Debug)]
pub(super) struct Occluders<'a> {
    drawing: &'a Drawing,
    viewport: &'a Viewport,
    judge: Judge,
    occluders: Vec<Occluder>,
    corners: Vec<ScreenPoint>,
    grid: Grid,
    /// The occluders in each cell; `None` where no mark is.
    cells: Vec<Option<Vec<usize>>>,
}

impl<'a> Occluders<'a> {
    pub(super) fn new(
        drawing: &'a Drawing,
        viewport: &'a Viewport,
        forms: &[(usize, Form)],
        judge: Judge,
    ) -> Self {
        let grid = Grid::new(viewport.size(), drawing.len());
        let mut cells = vec![None; grid.cell_count()];
        // A mark that shows in the picture can have its centre, and what hides it, outside.
        let mut margin = 1.0_f64;
        for (_, form) in forms {
            margin = margin.max(2.0 * form.reach());
            (grid.under_form(form)).for_each(|cell| cells[cell] = Some(Vec::new()));
        }
        let (mut occluders, mut corners) = (Vec::new(), Vec::new());
        for (index, shape) in drawing.shapes().enumerate() {
            if shape.kind() != Kind::Polygon {
                continue;
            }
            let start = corners.len();
            viewport.clip_polygon_within(shape.vertices, margin, &mut corners);
            let outline = corners[start..].iter().map(|corner| corner.position);
            let (area, [min, max]) = (doubled_area(outline.clone()), bounds(outline));
            let drawn = || shape.material.double_sided || !shape.faces_away(viewport.camera());
            let near_a_mark = || grid.under_box(min, max).any(|cell| cells[cell].is_some());
            if area == 0.0 || !near_a_mark() || !drawn() {
                corners.truncate(start);
                continue;
            }
            for cell in grid.under_box(min, max) {
                if let Some(cell) = &mut cells[cell] {
                    cell.push(occluders.len());
                }
            }
            occluders.push(Occluder {
                shape: index,
                opaque: shape.is_opaque(),
                corners: start..corners.len(),
                bounds: [min, max],
                winding: area.signum(),
                nearest: corners[start..]
                    .iter()
                    .map(|corner| corner.nearness)
                    .fold(f64::MIN, f64::max),
            });
        }
        Self {
            drawing,
            viewport,
            judge,
            occluders,
            corners,
            grid,
            cells,
        }
    }

    /// Adds the marks that the segment or point `shape` becomes.
    pub(super) fn settle(&self, shape: usize, form: Form, out: &mut Marks) {
        let ([min, max], [far, _]) = (form.bounds(), form.nearness_range());
        let may_cover = |&index: &usize| {
            let Occluder {
                bounds, nearest, ..
            } = self.occluders[index];
            (nearest > far) & (bounds[0].cmple(max) & min.cmple(bounds[1])).all()
        };
        let mut nearby: Vec<usize> = (self.grid.under_form(&form))
            .flat_map(|cell| self.cells[cell].iter().flatten().copied())
            .filter(may_cover)
            .collect();
        nearby.sort_unstable();
        nearby.dedup();
        let mut meetings: Vec<Meeting> = (nearby.into_iter())
            .filter_map(|occluder| self.meet(occluder, shape, &form))
            .collect();
        meetings.sort_by(|a, b| a.beside[0].total_cmp(&b.beside[0]));
        let hidden_stretches = meetings.iter().filter_map(|meeting| meeting.hides);
        let mut breaks: Vec<f64> = hidden_stretches.flatten().collect();
        breaks.push(1.0);
        breaks.sort_unstable_by(f64::total_cmp);
        breaks.dedup();

        let mut waiting = meetings.into_iter().peekable();
        let mut active: Vec<Meeting> = Vec::new();
        let (mut from, mut run_start) = (0.0, None);
        for to in breaks.into_iter().filter(|&share| share > 0.0) {
            active.retain(|meeting| meeting.beside[1] > from);
            active.extend(std::iter::from_fn(|| waiting.next_if(|m| m.beside[0] < to)));
            let mark = self.mark(shape, form, [from, to], &active, &mut out.covers);
            match (run_start, out.marks.last_mut()) {
                (Some(start), Some(last))
                    if last.hidden == mark.hidden
                        && out.covers[last.covers.clone()] == out.covers[mark.covers.clone()] =>
                {
                    last.form = form.part([start, to]);
                    out.covers.truncate(mark.covers.start);
                }
                _ => {
                    out.marks.push(mark);
                    run_start = Some(from);
                }
            }
            from = to;
        }
    }

    fn facet(&self, occluder: usize) -> Facet<'_> {
        let occluder = &self.occluders[occluder];
        Facet {
            corners: &self.corners[occluder.corners.clone()],
            bounds: occluder.bounds,
            winding: occluder.winding,
        }
    }

    fn meet(&self, occluder: usize, shape: usize, form: &Form) -> Option<Meeting> {
        let (facet, line) = (self.facet(occluder), form.centre_line());
        let ends = line.map(|end| end.position);
        let beside = facet.stretch(ends, form.reach() + TOUCHING)?;
        let across = facet.stretch(ends, CRACK);
        let hides = across.and_then(|[low, high]| {
            let inside = facet.holds(along(line, (low + high) / 2.0).position, TOUCHING);
            if inside && self.judge == Judge::Order {
                return (self.occluders[occluder].shape > shape).then_some([low, high]);
            }
            // On an edge the order may go either way, so depth decides.
            let tie = if inside { TOUCHING } else { TIED };
            let leads = [low, high].map(|share| {
                let centre = along(line, share);
                let nearness = facet.nearness_near(centre.position);
                lead(self.viewport, nearness, centre.nearness) - tie
            });
            let mut part = narrow([0.0, 1.0], leads)?;
            if !inside {
                // A face seen nearly edge-on comes close to its own far edge, and does not hide it.
                let clearances = [low, high]
                    .map(|share| self.behind_plane(occluder, along(line, share)) - 2.0 * TOUCHING);
                part = narrow(part, clearances)?;
            }
            Some(part.map(|share| low * (1.0 - share) + high * share))
        });
        Some(Meeting {
            occluder,
            beside,
            hides,
        })
    }

    /// How far `point` is behind an occluder's plane, in pixels at its depth.
    fn behind_plane(&self, occluder: usize, point: ScreenPoint) -> f64 {
        let polygon = self.drawing.shape(self.occluders[occluder].shape);
        let (normal, corner) = (polygon.normal(), polygon.vertices[0].position);
        let away = normal * normal.dot(self.viewport.camera().sight_to(corner)).signum();
        let offset = self.viewport.unproject(point.position, point.nearness) - corner;
        offset.dot(away) * self.viewport.pixels_per_unit(point.nearness)
    }

    /// The mark for a stretch along which the same polygons hide the centre line.
    fn mark(
        &self,
        shape: usize,
        form: Form,
        [from, to]: [f64; 2],
        meetings: &[Meeting],
        covers: &mut Vec<u32>,
    ) -> Mark {
        let centre = along(form.centre_line(), (from + to) / 2.0);
        let overlaps = |range: Option<[f64; 2]>| range.is_some_and(|[a, b]| a < to && b > from);
        let nearness = |m: &Meeting| self.facet(m.occluder).nearness_near(centre.position);
        let index = |meeting: &Meeting| self.occluders[meeting.occluder].shape as u32;
        let hiders = || meetings.iter().filter(|meeting| overlaps(meeting.hides));

        let style = self.drawing.shape(shape).material.point_style;
        let hidden = matches!(
            (form, style),
            (Form::Stroke { .. }, _) | (_, PointStyle::Marker { .. })
        ) && hiders().any(|hider| self.occluders[hider.occluder].opaque);
        let halfway = (hiders().map(nearness).reduce(f64::min))
            .map(|farthest| (farthest + centre.nearness) / 2.0);

        let covering = |meeting: &&Meeting| {
            overlaps(meeting.hides)
                || halfway.is_some_and(|halfway| {
                    let nearness = nearness(meeting);
                    nearness > halfway && lead(self.viewport, nearness, centre.nearness) > TOUCHING
                })
        };
        let start = covers.len();
        if !hidden {
            covers.extend(meetings.iter().filter(covering).map(index));
            covers[start..].sort_unstable();
        }
        Mark {
            shape,
            form: form.part([from, to]),
            hidden,
            covers: start..covers.len(),
        }
    }
}
