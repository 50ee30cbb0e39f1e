//! A batch of polygons, projected and sorted into the bands that they touch.

use std::ops::Range;

use glam::DVec2;

use super::bands::{band_count, bands_of};
use super::brush::{Brush, Interpolator};
use super::context::Context;
use super::debug;
use super::options::DebugView;
use super::scan::{Fixed, rows_of};
use super::shade::Shader;
use crate::ScreenPoint;
use crate::painting::depth::DepthPlane;

/// A brush with its gradient, which is large, stored apart.
#[derive(Clone, Copy, Debug)]
enum StoredBrush {
    Solid([f32; 4]),
    Interpolator(u32),
}

/// One outline to fill.
#[derive(Clone, Debug)]
pub(super) struct Fill {
    points: Range<u32>,
    /// The rows of samples that it crosses.
    pub(super) rows: Range<i32>,
    ink: StoredBrush,
    /// Its place in `planes`, if those are kept.
    plane: u32,
}

#[derive(Debug, Default)]
pub(super) struct List {
    points: Vec<Fixed>,
    gradients: Vec<Interpolator>,
    planes: Vec<DepthPlane>,
    /// For each band, its items in the order of painting.
    pub(super) bands: Vec<Vec<Fill>>,
}

impl List {
    /// Lists the polygons among `shapes`. Their planes are kept only if some mark is behind one.
    pub(super) fn fill(&mut self, context: &Context<'_>, shapes: Range<usize>, with_planes: bool) {
        self.clear(context);
        let mut corners = Vec::new();
        let plane = |corners: &[ScreenPoint]| with_planes.then(|| DepthPlane::of_polygon(corners));
        for shape in shapes {
            context.polygon_parts(shape, &mut corners, |corners, brush| {
                let outline = corners.iter().map(|corner| corner.position);
                self.push(context, outline, brush, plane(corners));
            });
            if context.options.debug_view == Some(DebugView::Cuts) {
                debug::trace_cuts(context, shape, |outline, color, corners| {
                    let outline = outline.iter().copied();
                    self.push(context, outline, &Brush::solid(color), plane(corners));
                });
            }
        }
    }

    /// What the debug view traces over the finished picture.
    pub(super) fn overlay(context: &Context<'_>) -> Self {
        let mut list = Self::default();
        list.clear(context);
        if context.options.debug_view == Some(DebugView::Containers) {
            debug::trace_containers(context, |outline, color| {
                list.push(context, outline.iter().copied(), &Brush::solid(color), None);
            });
        }
        list
    }

    #[inline(always)]
    pub(super) fn outline(&self, item: &Fill) -> &[Fixed] {
        &self.points[item.points.start as usize..item.points.end as usize]
    }

    #[inline(always)]
    pub(super) fn shader<'a>(&'a self, context: &Context<'a>, item: &Fill) -> Shader<'a> {
        match item.ink {
            StoredBrush::Solid(color) => Shader::Solid(color),
            StoredBrush::Interpolator(index) => {
                Shader::gradient(context, &self.gradients[index as usize])
            }
        }
    }

    pub(super) fn plane(&self, item: &Fill) -> &DepthPlane {
        &self.planes[item.plane as usize]
    }

    fn clear(&mut self, context: &Context<'_>) {
        self.points.clear();
        self.gradients.clear();
        self.planes.clear();
        (self.bands).resize_with(band_count(context.options), Vec::new);
        self.bands.iter_mut().for_each(Vec::clear);
    }

    fn push(
        &mut self,
        context: &Context<'_>,
        outline: impl Iterator<Item = DVec2>,
        brush: &Brush,
        plane: Option<DepthPlane>,
    ) {
        let (across, start) = (context.samples_across(), self.points.len());
        (self.points).extend(outline.map(|position| Fixed::new(position, across)));
        let rows = rows_of(&self.points[start..], context.sample_rows());
        if rows.is_empty() {
            self.points.truncate(start);
            return;
        }
        let ink = match brush {
            Brush::Solid(color) => StoredBrush::Solid(*color),
            Brush::Varying(gradient) => {
                self.gradients.push(*gradient);
                StoredBrush::Interpolator(self.gradients.len() as u32 - 1)
            }
        };
        for items in &mut self.bands[bands_of(&rows, across)] {
            items.push(Fill {
                points: start as u32..self.points.len() as u32,
                rows: rows.clone(),
                ink,
                plane: self.planes.len() as u32,
            });
        }
        self.planes.extend(plane);
    }
}
