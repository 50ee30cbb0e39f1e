//! The polygons near marks, and which of them hide a mark's centre.

use std::ops::Range;

use bsp_geom::Kind;
use glam::DVec2;

use super::depth::{DepthPlane, STEEPEST, TOUCHING, lead, one_pixel, raised};
use super::facet::{CRACK, Facet};
use super::form::{Form, along};
use crate::painting::convex::{around, bounds, doubled_area, narrow};
use crate::painting::index::{Index, key_of};
use crate::{Drawing, ScreenPoint, Viewport};

/// The most that the input's rounding is taken to move a mark off its surface, in pixels.
const ROUNDING: f64 = 0.1;
/// However coarse the input's grid, a mark that is this many pixels behind a surface is hidden.
const COARSEST_STEP: f64 = 1.0;
/// Where there are this many shapes for each mark, it pays to leave out those that are over no mark.
const POLYGONS_PER_MARK: usize = 8;

/// What tells a mark that lies on a polygon from one that is just behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Judge {
    /// The drawing's order, which knows ties to the input's precision.
    Order,
    Depth,
}

/// A polygon that is drawn, and may be in front of some mark.
#[derive(Debug)]
pub(super) struct Occluder {
    /// Its index in the drawing.
    pub(super) shape: u32,
    pub(super) opaque: bool,
    corners: Range<usize>,
    bounds: [DVec2; 2],
    winding: f64,
    plane: DepthPlane,
}

/// A stretch of a mark's centre line that an occluder hides.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hiding {
    pub(super) occluder: u32,
    /// In shares of the line.
    pub(super) stretch: [f64; 2],
}

#[derive(Debug)]
pub(super) struct Occluders {
    viewport: Viewport,
    judge: Judge,
    /// The step of the grid that the input was rounded to, in world units, or zero.
    step: f64,
    /// In the drawing's order.
    occluders: Vec<Occluder>,
    corners: Vec<ScreenPoint>,
    /// Keyed by the nearest corner of each.
    index: Index,
}

impl Occluders {
    pub(super) fn new(
        drawing: &Drawing,
        viewport: &Viewport,
        forms: impl Iterator<Item = Form> + Clone,
        judge: Judge,
    ) -> Self {
        // A mark that shows in the picture can have its centre, and what hides it, outside.
        let (count, margin) = (forms.clone()).fold((0, 1.0_f64), |(count, margin), form| {
            (count + 1, margin.max(2.0 * form.reach()))
        });
        let marks = (count * POLYGONS_PER_MARK < drawing.len()).then(|| index_of(forms, viewport));
        let (mut occluders, mut corners) = (Vec::new(), Vec::new());
        let (mut positions, mut keys) = (Vec::new(), Vec::new());
        for (index, shape) in (0..).zip(drawing.shapes()) {
            if shape.kind() != Kind::Polygon
                || (!shape.material.double_sided && shape.faces_away(viewport.camera()))
            {
                continue;
            }
            let start = corners.len();
            viewport.clip_polygon_within(shape.vertices, margin, &mut corners);
            let own = &corners[start..];
            positions.extend(own.iter().map(|corner| corner.position));
            let outline = &positions[start..];
            let area = doubled_area(outline.iter().copied());
            let nearest =
                key_of((own.iter().map(|corner| corner.nearness)).fold(f64::MIN, f64::max));
            if area == 0.0
                || marks
                    .as_ref()
                    .is_some_and(|it| !it.any(outline, 0..nearest + 1))
            {
                corners.truncate(start);
                positions.truncate(start);
                continue;
            }
            keys.push(nearest);
            occluders.push(Occluder {
                shape: index,
                opaque: shape.is_opaque(),
                corners: start..corners.len(),
                bounds: bounds(outline.iter().copied()),
                winding: area.signum(),
                plane: DepthPlane::of_polygon(own),
            });
        }
        let index = Index::new(occluders.len(), |item| {
            (&positions[occluders[item].corners.clone()], keys[item])
        });
        Self {
            viewport: *viewport,
            judge,
            step: 2.0 * drawing.grid_rounding(),
            occluders,
            corners,
            index,
        }
    }

    pub(super) fn get(&self, occluder: u32) -> &Occluder {
        &self.occluders[occluder as usize]
    }

    pub(super) fn facet(&self, occluder: u32) -> Facet<'_> {
        let occluder = self.get(occluder);
        Facet {
            corners: &self.corners[occluder.corners.clone()],
            bounds: occluder.bounds,
            winding: occluder.winding,
            plane: occluder.plane,
        }
    }

    /// Visits the occluders that may be within `reach` of `line` and nearer than `floor`.
    fn near(&self, line: [ScreenPoint; 2], reach: f64, floor: f64, mut visit: impl FnMut(u32)) {
        let area = around(line.map(|end| end.position), reach);
        (self.index).for_each(&area, key_of(floor)..u32::MAX, |item| visit(item as u32));
    }

    /// What hides the centre line of the drawing's mark `shape`, once it is `lift` pixels nearer.
    /// `nearby` is scratch space.
    pub(super) fn hidings(
        &self,
        shape: usize,
        form: &Form,
        lift: f64,
        nearby: &mut Vec<u32>,
    ) -> impl Iterator<Item = Hiding> {
        let line = form.center_line();
        let floor = raised(&self.viewport, form.nearness_range()[0], lift);
        nearby.clear();
        self.near(line, CRACK, floor, |occluder| nearby.push(occluder));
        nearby.sort_unstable();
        nearby.iter().filter_map(move |&occluder| {
            let stretch = self.hidden_stretch(occluder, shape, line, lift)?;
            Some(Hiding { occluder, stretch })
        })
    }

    fn hidden_stretch(
        &self,
        occluder: u32,
        shape: usize,
        line: [ScreenPoint; 2],
        lift: f64,
    ) -> Option<[f64; 2]> {
        let facet = self.facet(occluder);
        let clears = |end: &ScreenPoint| {
            facet.plane.at(end.position) <= raised(&self.viewport, end.nearness, lift + CRACK)
        };
        if line.iter().all(clears) {
            return None;
        }
        let [low, high] = facet.stretch(line.map(|end| end.position), CRACK)?;
        let middle = along(line, (low + high) / 2.0);
        let leads = [low, high].map(|share| self.lead(&facet, along(line, share)));
        let tilt = self.tilt(&facet, middle);
        let deepest = (leads[0].max(leads[1]) - lift) / tilt;
        // How far behind the facet's plane the mark may be, and still lie on its surface.
        let allowed = match self.judge {
            Judge::Depth => TOUCHING,
            // The order puts the mark in front of this polygon, and is trusted inside it. On the
            // polygon's very edge the order promises nothing, so there depth decides.
            Judge::Order if (self.get(occluder).shape as usize) < shape => {
                if facet.holds(middle.position, CRACK) {
                    return None;
                }
                TOUCHING
            }
            // The order puts the mark behind this polygon. If the mark lies on an earlier one, its
            // *host*, this may be only the host's neighbour, which rounding has tilted over it.
            Judge::Order
                if (CRACK..ROUNDING).contains(&deepest) && self.has_host(shape, middle) =>
            {
                ROUNDING
            }
            Judge::Order => CRACK,
        };
        // On a curved surface, coarse rounding leaves no face that a mark is sure to lie on.
        let step = self.step * self.viewport.pixels_per_unit(middle.nearness);
        let allowed = allowed.max(step.min(COARSEST_STEP));
        let part = narrow([0.0, 1.0], leads.map(|lead| lead - lift - allowed * tilt))?;
        Some(part.map(|share| low * (1.0 - share) + high * share))
    }

    /// Whether the mark `shape` is within rounding of a polygon that comes before it, at `point`.
    fn has_host(&self, shape: usize, point: ScreenPoint) -> bool {
        let floor = raised(&self.viewport, point.nearness, -ROUNDING);
        let mut found = false;
        self.near([point; 2], ROUNDING, floor, |occluder| {
            let facet = self.facet(occluder);
            let lead = lead(
                &self.viewport,
                facet.plane.at(point.position),
                point.nearness,
            );
            found |= (self.get(occluder).shape as usize) < shape
                && facet.holds(point.position, -ROUNDING)
                && lead.abs() < ROUNDING * self.tilt(&facet, point);
        });
        found
    }

    /// How far a facet is in front of `point` along the ray, in pixels.
    fn lead(&self, facet: &Facet<'_>, point: ScreenPoint) -> f64 {
        let nearness = facet.nearness_near(point.position);
        lead(&self.viewport, nearness, point.nearness)
    }

    /// How many times longer the way from `point` to a facet's plane is along the ray than straight.
    fn tilt(&self, facet: &Facet<'_>, point: ScreenPoint) -> f64 {
        let slope = facet.plane.slope / one_pixel(&self.viewport, point.nearness);
        (1.0 + slope.length_squared()).sqrt()
    }

    /// The plane halfway between a mark, `lift` pixels nearer, and its farthest cover, `farthest_cover`.
    /// It tilts with the cover, so that the cover's neighbours are in front of it too.
    pub(super) fn divider(&self, form: &Form, lift: f64, farthest_cover: u32) -> DepthPlane {
        let (facet, line) = (self.facet(farthest_cover), form.center_line());
        let [start, end] = line.map(|end| {
            raised(&self.viewport, end.nearness, lift).midpoint(facet.nearness_near(end.position))
        });
        let nearness = start.midpoint(end);
        let steepest = STEEPEST * one_pixel(&self.viewport, nearness);
        let mut slope = facet.plane.slope.clamp_length_max(steepest);
        let step = line[1].position - line[0].position;
        if step.length_squared() > 1.0 {
            slope += step * ((end - start - slope.dot(step)) / step.length_squared());
        }
        DepthPlane {
            origin: line[0].position.midpoint(line[1].position),
            nearness,
            slope,
        }
    }

    /// Appends the opaque shapes that reach over a point's form from in front of `divider`.
    pub(super) fn opaque_over(&self, form: &Form, divider: &DepthPlane, shapes: &mut Vec<u32>) {
        let (center, reach) = (divider.origin, form.reach());
        self.near(form.center_line(), reach, divider.nearness, |occluder| {
            let (Occluder { shape, opaque, .. }, facet) =
                (self.get(occluder), self.facet(occluder));
            if *opaque
                && facet.holds(center, -reach)
                && facet.nearness_near(center) > divider.nearness
            {
                shapes.push(*shape);
            }
        });
    }
}

/// Where polygons can matter to marks, keyed by the far end of each mark.
fn index_of(forms: impl Iterator<Item = Form>, viewport: &Viewport) -> Index {
    let entry = |form: Form| {
        let reach = if form.is_stroke() { 0.0 } else { form.reach() };
        let area = around(
            form.center_line().map(|end| end.position),
            reach + ROUNDING + CRACK,
        );
        (
            area,
            key_of(raised(viewport, form.nearness_range()[0], -ROUNDING)),
        )
    };
    let entries: Vec<_> = forms.map(entry).collect();
    Index::new(entries.len(), |item| (&entries[item].0, entries[item].1))
}
