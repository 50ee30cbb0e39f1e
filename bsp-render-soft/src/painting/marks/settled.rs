//! The marks of a drawing, each with its covers, in the order of painting.

use bsp_geom::Kind;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use super::depth::{DepthPlane, TOUCHING, lead};
use super::form::{Form, along};
use super::mark::Mark;
use super::occluders::{Hiding, Judge, Occluders};
use super::stack;
use crate::{Drawing, PointStyle, Viewport};

/// How many shapes one thread settles at a time.
const BATCH: usize = 1024;

/// The marks of a drawing that are in view.
#[derive(Debug, Default)]
pub(crate) struct Marks {
    marks: Vec<Mark>,
    /// Indices of `marks`, bottom first.
    order: Vec<u32>,
    covers: Vec<u32>,
    /// None if there is no mark.
    occluders: Option<Occluders>,
}

impl Marks {
    /// Lines and markers count as `lift` pixels nearer than they are.
    pub(crate) fn settle(drawing: &Drawing, viewport: &Viewport, lift: f64) -> Self {
        Self::judged(drawing, viewport, lift, Judge::Order)
    }

    /// Ignores the drawing's order, as the reference image must.
    pub(crate) fn settle_by_depth(drawing: &Drawing, viewport: &Viewport, lift: f64) -> Self {
        Self::judged(drawing, viewport, lift, Judge::Depth)
    }

    fn judged(drawing: &Drawing, viewport: &Viewport, lift: f64, judge: Judge) -> Self {
        let shapes: Vec<usize> = (0..drawing.len())
            .filter(|&shape| drawing.shape(shape).kind() != Kind::Polygon)
            .collect();
        let mut settled = Self::default();
        if shapes.is_empty() {
            return settled;
        }
        let _span = tracing::debug_span!("marks", shapes = shapes.len()).entered();
        let form = |&shape: &usize| Form::of(&drawing.shape(shape), viewport);
        let occluders = Occluders::new(drawing, viewport, shapes.iter().filter_map(form), judge);
        // In rounds, so that only a few batches are ever held beside the whole list.
        for round in shapes.chunks(64 * BATCH) {
            #[cfg(feature = "parallel")]
            let batches = round.par_chunks(BATCH);
            #[cfg(not(feature = "parallel"))]
            let batches = round.chunks(BATCH);
            let batches = batches.map(|shapes| {
                let mut batch = Settler::new(drawing, viewport, &occluders);
                shapes.iter().for_each(|&shape| batch.add(shape, lift));
                (batch.marks, batch.covers)
            });
            for (marks, covers) in batches.collect::<Vec<_>>() {
                let offset = settled.covers.len();
                settled.covers.extend(covers);
                settled.marks.extend(marks.into_iter().map(|mark| Mark {
                    covers: mark.covers.start + offset..mark.covers.end + offset,
                    ..mark
                }));
            }
        }
        settled.order = stack::sort(&mut settled.marks, drawing, viewport);
        settled.occluders = Some(occluders);
        settled
    }

    /// The marks in their order among themselves: by depth, with ties going to lines, then points,
    /// then by source.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &Mark> + Clone {
        self.order.iter().map(|&index| &self.marks[index as usize])
    }

    /// The indices, ascending, of the polygons that hide the centre of `mark`. A point that has any
    /// also has the opaque polygons that go over its sides.
    pub(crate) fn covers(&self, mark: &Mark) -> &[u32] {
        &self.covers[mark.covers.clone()]
    }

    /// The plane that parts what goes over `mark` from what goes under it. None if nothing goes over.
    pub(crate) fn divider(&self, mark: &Mark) -> Option<DepthPlane> {
        let (occluders, farthest_cover) = (self.occluders.as_ref()?, mark.farthest_cover?);
        Some(occluders.divider(&mark.form, mark.lift.into(), farthest_cover))
    }
}

/// The marks that one thread is settling.
struct Settler<'a> {
    drawing: &'a Drawing,
    viewport: &'a Viewport,
    occluders: &'a Occluders,
    marks: Vec<Mark>,
    covers: Vec<u32>,
    // Scratch space.
    nearby: Vec<u32>,
    waiting: Vec<Hiding>,
    active: Vec<Hiding>,
    breaks: Vec<f64>,
}

impl<'a> Settler<'a> {
    fn new(drawing: &'a Drawing, viewport: &'a Viewport, occluders: &'a Occluders) -> Self {
        Self {
            drawing,
            viewport,
            occluders,
            marks: Vec::new(),
            covers: Vec::new(),
            nearby: Vec::new(),
            waiting: Vec::new(),
            active: Vec::new(),
            breaks: Vec::new(),
        }
    }

    /// Adds the marks that the segment or point `shape` becomes.
    fn add(&mut self, shape: usize, lift: f64) {
        let source = self.drawing.shape(shape);
        let Some(form) = Form::of(&source, self.viewport) else {
            return;
        };
        let lift = lift + source.material.lift.max(0.0);
        let (sized_in_pixels, lift) = match (form, source.material.point_style) {
            (Form::Stroke { .. }, _) => (true, lift),
            // A marker stands for a ball, whose front is nearer than its centre.
            (_, PointStyle::Marker { .. }) => (true, lift + form.reach()),
            _ => (false, 0.0),
        };
        let hidings = self.occluders.hidings(shape, &form, lift, &mut self.nearby);
        self.waiting.clear();
        self.waiting.extend(hidings);
        (self.waiting).sort_by(|a, b| b.stretch[0].total_cmp(&a.stretch[0]));
        self.find_breaks(&form);

        self.active.clear();
        let mut run_start = None;
        for index in 1..self.breaks.len() {
            let (from, to) = (self.breaks[index - 1], self.breaks[index]);
            let middle = from.midpoint(to);
            while let Some(hiding) = self.waiting.pop_if(|next| next.stretch[0] <= middle) {
                self.active.push(hiding);
            }
            self.active.retain(|hiding| hiding.stretch[1] >= middle);
            let mark = self.mark(shape, form.part([from, to]), sized_in_pixels, lift);
            match (run_start, self.marks.last_mut()) {
                (Some(start), Some(last))
                    if last.hidden == mark.hidden
                        && self.covers[last.covers.clone()] == self.covers[mark.covers.clone()] =>
                {
                    last.form = form.part([start, to]);
                    self.covers.truncate(mark.covers.start);
                }
                _ => {
                    self.marks.push(mark);
                    run_start = Some(from);
                }
            }
        }
    }

    /// Lists the shares, from 0 to 1, at which the covers change. Where neighbours meet, one's end
    /// and the other's start make one break.
    fn find_breaks(&mut self, form: &Form) {
        let [from, to] = form.center_line();
        let depth = lead(self.viewport, from.nearness, to.nearness);
        let shortest = TOUCHING / (to.position - from.position).extend(depth).length();
        let ends = self.waiting.iter().flat_map(|hiding| hiding.stretch);
        self.breaks.clear();
        self.breaks.push(0.0);
        (self.breaks).extend(ends.filter(|&share| share < 1.0 - shortest));
        self.breaks.sort_unstable_by(f64::total_cmp);
        self.breaks.dedup_by(|next, kept| *next - *kept < shortest);
        self.breaks.push(1.0);
    }

    /// The mark for a form whose centre line the active hidings hide.
    fn mark(&mut self, shape: usize, form: Form, sized_in_pixels: bool, lift: f64) -> Mark {
        let occluders = self.occluders;
        let hiders = || self.active.iter().map(|hiding| hiding.occluder);
        let hidden = sized_in_pixels && hiders().any(|hider| occluders.get(hider).opaque);
        let center = along(form.center_line(), 0.5).position;
        let farthest = (hiders().filter(|_| !hidden))
            .map(|hider| (hider, occluders.facet(hider).nearness_near(center)))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let farthest_cover = farthest.map(|(hider, _)| hider);
        let start = self.covers.len();
        if let Some(farthest_cover) = farthest_cover {
            let covers = &mut self.nearby;
            covers.clear();
            covers.extend(hiders().map(|hider| occluders.get(hider).shape));
            if !form.is_stroke() {
                let divider = occluders.divider(&form, lift, farthest_cover);
                occluders.opaque_over(&form, &divider, covers);
            }
            covers.sort_unstable();
            covers.dedup();
            self.covers.extend_from_slice(covers);
        }
        Mark {
            shape,
            form,
            hidden,
            lift: lift as f32,
            farthest_cover,
            covers: start..self.covers.len(),
        }
    }
}
