//! The polygons near marks, and which of them hide a mark's centre.

use std::ops::Range;

use bsp_geom::Kind;
use glam::{DVec2, Vec4};

use super::depth::{DepthPlane, STEEPEST, TOUCHING, lead, one_pixel, raised};
use super::facet::{CRACK, Facet};
use super::form::{Form, along};
use super::grid::Grid;
use crate::painting::convex::{bounds, doubled_area, narrow};
use crate::{Drawing, ScreenPoint, Viewport};

/// The most that the input's rounding is taken to move a mark off its surface, in pixels.
const ROUNDING: f64 = 0.1;
/// In pixels. Finer cells cost more to fill than they save.
const SMALLEST_CELL: f64 = 2.0;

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

/// An occluder in a cell, with enough to pass it over without fetching it.
#[derive(Clone, Copy, Debug)]
struct Tenant {
    occluder: u32,
    /// Its greatest -x, -y, x and y, and then nearness, all rounded up.
    extent: Vec4,
    nearest: f32,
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
    /// In the drawing's order.
    occluders: Vec<Occluder>,
    corners: Vec<ScreenPoint>,
    grid: Grid,
    cells: Vec<Vec<Tenant>>,
}

impl Occluders {
    pub(super) fn new(
        drawing: &Drawing,
        viewport: &Viewport,
        forms: impl Iterator<Item = Form>,
        judge: Judge,
    ) -> Self {
        let even_share = (viewport.size().element_product() / (drawing.len() + 1) as f64).sqrt();
        let grid = Grid::new(viewport.size(), even_share.max(SMALLEST_CELL));
        // In each cell, what is farther than this is behind every mark.
        let mut floors = vec![f64::INFINITY; grid.cell_count()];
        // A mark that shows in the picture can have its centre, and what hides it, outside.
        let mut margin = 1.0_f64;
        for form in forms {
            margin = margin.max(2.0 * form.reach());
            let floor = raised(viewport, form.nearness_range()[0], -ROUNDING);
            let reach = if form.is_stroke() { 0.0 } else { form.reach() };
            for cell in grid.under(&form.center_line(), reach + ROUNDING) {
                floors[cell] = floors[cell].min(floor);
            }
        }
        let mut cells = vec![Vec::new(); grid.cell_count()];
        let (mut occluders, mut corners) = (Vec::new(), Vec::new());
        for (index, shape) in (0..).zip(drawing.shapes()) {
            if shape.kind() != Kind::Polygon
                || (!shape.material.double_sided && shape.faces_away(viewport.camera()))
            {
                continue;
            }
            let start = corners.len();
            viewport.clip_polygon_within(shape.vertices, margin, &mut corners);
            let own = &corners[start..];
            let outline = own.iter().map(|corner| corner.position);
            let area = doubled_area(outline.clone());
            let nearest = (own.iter().map(|corner| corner.nearness)).fold(f64::MIN, f64::max);
            let [min, max] = bounds(outline);
            let tenant = Tenant {
                occluder: occluders.len() as u32,
                extent: [-min.x, -min.y, max.x, max.y]
                    .map(|far| (far as f32).next_up())
                    .into(),
                nearest: (nearest as f32).next_up(),
            };
            let mut needed = false;
            if area != 0.0 {
                for cell in grid.under(own, CRACK).filter(|&at| nearest > floors[at]) {
                    cells[cell].push(tenant);
                    needed = true;
                }
            }
            if !needed {
                corners.truncate(start);
                continue;
            }
            occluders.push(Occluder {
                shape: index,
                opaque: shape.is_opaque(),
                corners: start..corners.len(),
                bounds: [min, max],
                winding: area.signum(),
                plane: DepthPlane::of_polygon(own),
            });
        }
        Self {
            viewport: *viewport,
            judge,
            occluders,
            corners,
            grid,
            cells,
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

    /// The occluders that may be within `reach` of `line` and nearer than `floor`. Some come twice.
    fn near(&self, line: &[ScreenPoint; 2], reach: f64, floor: f64) -> impl Iterator<Item = u32> {
        let [from, to] = line.map(|end| end.position);
        let (min, max) = (from.min(to) - reach, from.max(to) + reach);
        let least = Vec4::from([-max.x, -max.y, min.x, min.y].map(|near| near as f32));
        let tenants = (self.grid.under(line, reach)).flat_map(|cell| &self.cells[cell]);
        tenants
            .filter(move |tenant| {
                (f64::from(tenant.nearest) > floor) & tenant.extent.cmpge(least).all()
            })
            .map(|tenant| tenant.occluder)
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
        nearby.extend(self.near(&line, CRACK, floor));
        nearby.sort_unstable();
        nearby.dedup();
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
            // A mark comes after the polygon that it lies on, unless a ray along an edge, which
            // has no one order, put it there.
            Judge::Order if (self.get(occluder).shape as usize) < shape => {
                if facet.holds(middle.position, CRACK) {
                    return None;
                }
                TOUCHING
            }
            // But it may come before that polygon's neighbours.
            Judge::Order
                if (CRACK..ROUNDING).contains(&deepest) && self.has_host(shape, middle) =>
            {
                ROUNDING
            }
            Judge::Order => CRACK,
        };
        let part = narrow([0.0, 1.0], leads.map(|lead| lead - lift - allowed * tilt))?;
        Some(part.map(|share| low * (1.0 - share) + high * share))
    }

    /// Whether the mark `shape` is within rounding of a polygon that comes before it, at `point`.
    fn has_host(&self, shape: usize, point: ScreenPoint) -> bool {
        let line = [point; 2];
        let earlier = (self.near(
            &line,
            ROUNDING,
            raised(&self.viewport, point.nearness, -ROUNDING),
        ))
        .filter(|&occluder| (self.get(occluder).shape as usize) < shape);
        earlier.map(|occluder| self.facet(occluder)).any(|facet| {
            let lead = lead(
                &self.viewport,
                facet.plane.at(point.position),
                point.nearness,
            );
            facet.holds(point.position, -ROUNDING)
                && lead.abs() < ROUNDING * self.tilt(&facet, point)
        })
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

    /// The plane halfway between a mark, `lift` pixels nearer, and its farthest cover, `ceiling`.
    /// It tilts with the cover, so that the cover's neighbours are in front of it too.
    pub(super) fn divide(&self, form: &Form, lift: f64, ceiling: u32) -> DepthPlane {
        let (facet, line) = (self.facet(ceiling), form.center_line());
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

    /// The opaque polygons that reach over a point's form from in front of `divide`. Some come twice.
    pub(super) fn opaque_over(
        &self,
        form: &Form,
        divide: &DepthPlane,
    ) -> impl Iterator<Item = u32> {
        let (center, reach) = (divide.origin, form.reach());
        let nearby: Vec<u32> = (self.near(&form.center_line(), reach, divide.nearness))
            .filter(|&occluder| self.get(occluder).opaque)
            .collect();
        let over = nearby.into_iter().filter(move |&occluder| {
            let facet = self.facet(occluder);
            facet.holds(center, -reach) && facet.nearness_near(center) > divide.nearness
        });
        over.map(|occluder| self.get(occluder).shape)
    }
}
