//! Where wide lines, markers and billboards go among the polygons.
//!
//! An order is exact only for a mark's centre, yet the mark has width. Painted in its turn, a marker
//! on a surface is eaten by the fragments beside it, and one under a surface shows through those that
//! came earlier. So each mark is deferred past every polygon but its *covers*: those that hide its
//! centre, and their neighbours, which are the polygons nearer than halfway to the first of them.

mod cover;
mod facet;
mod grid;
mod stack;

use std::ops::{Index, Range};

use bsp_geom::Kind;
use glam::DVec2;
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::{Drawing, PointStyle, ScreenPoint, Shape, Viewport};
use cover::Occluders;
pub(crate) use facet::nearness_on_plane;

/// How far apart two things may be on the picture and still touch, in pixels.
const TOUCHING: f64 = 0.02;
/// How far apart in depth two things that touch may be and still tie, in pixels at that depth.
const TIED: f64 = 0.5;
/// How many marks one thread settles at a time.
const BATCH: usize = 1024;

/// A mark's figure on the picture, in pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    Stroke {
        ends: [ScreenPoint; 2],
        width: f64,
        /// Which ends have a round cap. Translucent lines have none, as caps overlap at joints.
        round: [bool; 2],
    },
    Disc {
        centre: ScreenPoint,
        radius: f64,
    },
    Rectangle {
        centre: ScreenPoint,
        half: DVec2,
    },
}

impl Form {
    /// The figure of a segment or a point, unless it is out of view.
    fn of(shape: &Shape<'_>, viewport: &Viewport) -> Option<Self> {
        let first = shape.vertices[0].position;
        let form = match shape.kind() {
            Kind::Polygon => return None,
            Kind::Segment => {
                let width = shape.material.line_width;
                Self::Stroke {
                    ends: viewport.clip_segment([first, shape.vertices[1].position], width)?,
                    width,
                    round: [shape.is_opaque(); 2],
                }
            }
            Kind::Point => {
                let centre = viewport.project(first)?;
                let half_unit = viewport.pixels_per_unit(centre.nearness) / 2.0;
                let disc = |radius| Self::Disc { centre, radius };
                match shape.material.point_style {
                    PointStyle::Marker { diameter } => disc(diameter / 2.0),
                    PointStyle::Disc { diameter } => disc(diameter * half_unit),
                    PointStyle::Billboard { width, height } => Self::Rectangle {
                        centre,
                        half: DVec2::new(width, height).max(DVec2::ZERO) * half_unit,
                    },
                }
            }
        };
        let ([min, max], reach) = (form.bounds(), form.reach());
        let in_view = max.cmpgt(DVec2::ZERO).all() && min.cmplt(viewport.size()).all();
        (in_view && reach > 0.0 && reach.is_finite()).then_some(form)
    }

    /// A stroke's ends, or twice the centre.
    pub(crate) fn centre_line(&self) -> [ScreenPoint; 2] {
        match *self {
            Self::Stroke { ends, .. } => ends,
            Self::Disc { centre, .. } | Self::Rectangle { centre, .. } => [centre; 2],
        }
    }

    /// How far the figure extends from its centre line.
    fn reach(&self) -> f64 {
        match *self {
            Self::Stroke { width, .. } => width / 2.0,
            Self::Disc { radius, .. } => radius,
            Self::Rectangle { half, .. } => half.length(),
        }
    }

    /// The least and greatest coordinates within reach.
    fn bounds(&self) -> [DVec2; 2] {
        let ([from, to], reach) = (self.centre_line(), self.reach());
        [
            from.position.min(to.position) - reach,
            from.position.max(to.position) + reach,
        ]
    }

    /// Far end first.
    fn nearness_range(&self) -> [f64; 2] {
        let [from, to] = self.centre_line();
        [
            from.nearness.min(to.nearness),
            from.nearness.max(to.nearness),
        ]
    }

    /// The part of a stroke between two shares of its length. Other figures stay whole.
    fn part(mut self, shares: [f64; 2]) -> Self {
        if let Self::Stroke { ends, round, .. } = &mut self {
            *ends = shares.map(|share| along(*ends, share));
            *round = [round[0] && shares[0] == 0.0, round[1] && shares[1] == 1.0];
        }
        self
    }
}

/// The point a share of the way along a line on the picture; exactly its end for 0 and 1.
fn along([from, to]: [ScreenPoint; 2], share: f64) -> ScreenPoint {
    ScreenPoint {
        position: from.position * (1.0 - share) + to.position * share,
        nearness: from.nearness * (1.0 - share) + to.nearness * share,
        original_edge: true,
    }
}

/// The point of a line on the picture that is closest to `position`.
fn closest(line: [ScreenPoint; 2], position: DVec2) -> ScreenPoint {
    let step = line[1].position - line[0].position;
    let share = (position - line[0].position).dot(step) / step.length_squared();
    along(line, if share > 0.0 { share.min(1.0) } else { 0.0 })
}

/// How far the nearness `other` is in front of `nearness`, in pixels at that depth.
pub(crate) fn lead(viewport: &Viewport, other: f64, nearness: f64) -> f64 {
    (viewport.depth(nearness) - viewport.depth(other)) * viewport.pixels_per_unit(other)
}

/// A point, or a stretch of a segment that the same polygons cover.
#[derive(Clone, Debug)]
pub(crate) struct Mark {
    /// Its index in the drawing.
    pub(crate) shape: usize,
    pub(crate) form: Form,
    /// Whether it is left out because an opaque polygon hides its centre. Marks sized in world
    /// units never are: they can be large, and show past the polygon's edge.
    pub(crate) hidden: bool,
    covers: Range<usize>,
}

/// What decides whether a polygon that holds a mark's centre well inside it hides that centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Judge {
    /// The drawing's order, which knows ties to the input's precision.
    Order,
    Depth,
}

/// The marks of a drawing that are in view.
#[derive(Debug, Default)]
pub(crate) struct Marks {
    marks: Vec<Mark>,
    covers: Vec<u32>,
}

impl Marks {
    pub(crate) fn settle(drawing: &Drawing, viewport: &Viewport) -> Self {
        Self::judged(drawing, viewport, Judge::Order)
    }

    /// Ignores the drawing's order, as the reference image must.
    pub(crate) fn settle_by_depth(drawing: &Drawing, viewport: &Viewport) -> Self {
        Self::judged(drawing, viewport, Judge::Depth)
    }

    fn judged(drawing: &Drawing, viewport: &Viewport, judge: Judge) -> Self {
        let forms: Vec<(usize, Form)> = (drawing.shapes().enumerate())
            .filter_map(|(index, shape)| Some((index, Form::of(&shape, viewport)?)))
            .collect();
        let mut settled = Self::default();
        if !forms.is_empty() {
            let occluders = Occluders::new(drawing, viewport, &forms, judge);
            #[cfg(feature = "parallel")]
            let batches = forms.par_chunks(BATCH);
            #[cfg(not(feature = "parallel"))]
            let batches = forms.chunks(BATCH);
            let batches = batches.map(|forms| {
                let mut batch = Self::default();
                forms
                    .iter()
                    .for_each(|&(shape, form)| occluders.settle(shape, form, &mut batch));
                batch
            });
            for batch in batches.collect::<Vec<_>>() {
                settled.append(batch);
            }
            stack::sort(&mut settled.marks, drawing, viewport);
        }
        settled
    }

    fn append(&mut self, batch: Self) {
        let offset = self.covers.len();
        self.covers.extend(batch.covers);
        self.marks.extend(batch.marks.into_iter().map(|mark| Mark {
            covers: mark.covers.start + offset..mark.covers.end + offset,
            ..mark
        }));
    }

    /// The marks in their order among themselves: by depth, with ties going to lines, then points,
    /// then by source.
    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Mark> {
        self.marks.iter()
    }

    /// The indices, ascending, of the polygons that go over `mark`.
    pub(crate) fn covers(&self, mark: &Mark) -> &[u32] {
        &self.covers[mark.covers.clone()]
    }
}

impl Index<usize> for Marks {
    type Output = Mark;

    fn index(&self, index: usize) -> &Mark {
        &self.marks[index]
    }
}
