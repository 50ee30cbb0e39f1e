//! A segment or a point on the picture.

use glam::{DVec2, DVec3, Vec2};

use super::options::{Dash, MarkOptions};
use crate::painting::depth::{STEEPEST, one_pixel};
use crate::painting::picture::Picture;
use crate::painting::shading::Side;
use crate::{Color, Vertex, Viewport};

/// The [level](Mark::level) of what is behind an opaque face.
pub(crate) const HIDDEN: u32 = u32::MAX;

/// The dashes of a hidden line, as multiples of the width that the line has where it is visible.
const HIDDEN_DASH: Dash = Dash { on: 4.0, off: 3.0 };
/// The width of a hidden line, as a share of that width.
const HIDDEN_WIDTH: f64 = 0.75;
/// The opacity of a hidden line, as a share of its own.
const HIDDEN_OPACITY: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    /// An edge of a face.
    Outline,
    /// One of the drawing's segments.
    Line,
    /// A disc that is sized in pixels.
    Marker,
    /// A disc that is sized in the world. It can be large, so no face hides it as a whole.
    Disc,
    /// The same as a rectangle.
    Billboard,
}

/// A point, or a straight stretch of a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    /// Its place in the drawing. An outline has that of its face.
    pub(crate) shape: u32,
    /// How many shapes from there on it stands for, within a [slack](Picture::slack).
    pub(crate) count: u32,
    pub(crate) form: Form,
    /// Its ends, or twice its centre: x and y on the picture, and the nearness with any lift.
    pub(crate) ends: [DVec3; 2],
    /// Half its width and half its height, in pixels. They differ only for a billboard.
    pub(crate) half: DVec2,
    /// Its colour, or the mean if that varies.
    pub(crate) color: Color,
    pub(crate) varies: bool,
    /// Whether each end has a round cap, unless another stretch continues it there.
    pub(crate) round: [bool; 2],
    /// Equal for the stretches of one polyline, which follow each other. No two points share one.
    pub(crate) polyline: u32,
    /// How many pixels along its polyline it starts, which keeps dashes in phase.
    pub(crate) start: f64,
    /// The level of its farthest cover, which is greater for farther ones; 0 if it has none.
    pub(crate) level: u32,
}

impl Mark {
    /// A stretch of a line, with round caps if it is opaque. Translucent caps would show where they overlap.
    pub(super) fn line(shape: u32, form: Form, ends: [DVec3; 2], width: f64, color: Color) -> Self {
        let mut line = Self {
            shape,
            count: 1,
            form,
            ends,
            half: DVec2::splat(width / 2.0),
            color,
            varies: false,
            round: [false; 2],
            polyline: 0,
            start: 0.0,
            level: 0,
        };
        line.round = [line.is_opaque(); 2];
        line
    }

    pub(crate) fn is_line(&self) -> bool {
        self.form <= Form::Line
    }

    pub(crate) fn is_hidden(&self) -> bool {
        self.level == HIDDEN
    }

    /// Interpolating an alpha of 1 across a cut can leave it a rounding error short.
    pub(crate) fn is_opaque(&self) -> bool {
        self.color.a >= 1.0 - 1e-5
    }

    pub(crate) fn positions(&self) -> [DVec2; 2] {
        self.ends.map(DVec3::truncate)
    }

    /// On the picture, in pixels.
    pub(crate) fn length(&self) -> f64 {
        (self.ends[1] - self.ends[0]).truncate().length()
    }

    /// The point a share of the way along it; exactly its end for 0 and 1.
    #[inline]
    pub(crate) fn at(&self, share: f64) -> DVec3 {
        self.ends[0] * (1.0 - share) + self.ends[1] * share
    }

    /// The stretch between two shares of its length. `round` is for the ends that are new.
    pub(crate) fn part(&self, [from, to]: [f64; 2], round: bool) -> Self {
        let cap = |end: usize, is_own: bool| if is_own { self.round[end] } else { round };
        Self {
            ends: [self.at(from), self.at(to)],
            round: [cap(0, from == 0.0), cap(1, to == 1.0)],
            start: self.start + from * self.length(),
            ..*self
        }
    }

    /// A unit vector along it on the picture, or zero.
    pub(crate) fn direction(&self) -> DVec2 {
        (self.ends[1] - self.ends[0]).truncate().normalize_or_zero()
    }

    /// Whether `next` goes on from its end.
    #[inline]
    pub(crate) fn is_continued_by(&self, next: &Self) -> bool {
        self.polyline == next.polyline && self.ends[1].truncate() == next.ends[0].truncate()
    }

    /// Whether two lines meet in space, to within a pixel. The later is then on top wherever they overlap,
    /// though on a tilted plane one side of each is nearer than the other's.
    pub(crate) fn meets(&self, other: &Self, viewport: &Viewport) -> bool {
        let [a, b] = [self, other].map(|line| line.ends[1] - line.ends[0]);
        let (normal, offset) = (a.cross(b), other.ends[0] - self.ends[0]);
        let pixel = one_pixel(viewport, self.ends[0].z.min(self.ends[1].z));
        // In a plane that is seen edge-on, they are far apart in depth where they overlap.
        let is_tilted =
            normal.truncate().length_squared() < (2.0 * STEEPEST * pixel * normal.z).powi(2);
        if !(is_tilted && normal.dot(offset).abs() <= pixel * normal.z.abs()) {
            return false;
        }
        // Either may be a short stretch of a line that goes on to the crossing.
        let reach = 2.0 * (self.half.x + other.half.x + 1.0);
        [(a, b), (b, a)].into_iter().all(|(own, across)| {
            let share = offset.truncate().perp_dot(across.truncate()) / normal.z;
            ((share - 0.5).abs() - 0.5) * own.truncate().length() <= reach
        })
    }

    /// Thinner and paler, if it is hidden.
    pub(super) fn styled(self) -> Self {
        if !self.is_hidden() {
            return self;
        }
        Self {
            half: self.half * HIDDEN_WIDTH,
            color: self.color.with_alpha(self.color.a * HIDDEN_OPACITY),
            varies: false,
            ..self
        }
    }

    pub(crate) fn dash(&self, options: &MarkOptions) -> Option<Dash> {
        if self.is_hidden() {
            let width = (2.0 * self.half.x / HIDDEN_WIDTH).max(1.0);
            return Some(Dash {
                on: HIDDEN_DASH.on * width,
                off: HIDDEN_DASH.off * width,
            });
        }
        options.outline.filter(|_| self.form == Form::Outline)?.dash
    }

    /// Its colour at a place on the picture, if that [varies](Self::varies).
    pub(crate) fn color_at(&self, position: DVec2, picture: &Picture<'_>) -> Color {
        let (shape, viewport) = (picture.drawing.shape(self.shape as usize), picture.viewport);
        let (first, [from, to]) = (&shape.vertices[0], self.positions());
        let (spot, pixel) = match self.form {
            Form::Outline | Form::Marker => (*first, Vec2::ZERO),
            Form::Disc | Form::Billboard => {
                let uv = ((position - from) / (2.0 * self.half) + 0.5)
                    .as_vec2()
                    .into();
                (Vertex { uv, ..*first }, (0.5 / self.half).as_vec2())
            }
            Form::Line => {
                // How far each end is past the plane through the eye that crosses the line there.
                let [before, after] = [0, 1].map(|end| {
                    let end = viewport.homogeneous(shape.vertices[end].position);
                    let offset =
                        DVec2::new(end.x, end.y) - (position - viewport.size() / 2.0) * end.w;
                    offset.dot(to - from)
                });
                let share = Some(before / (before - after)).filter(|it| it.is_finite());
                let share = share.map_or(0.5, |share| share.clamp(0.0, 1.0));
                (first.mixed([(&shape.vertices[1], share)]), Vec2::ZERO)
            }
        };
        let footprint = [[pixel.x, 0.0], [0.0, pixel.y]];
        shape.color_at(Side::unlit(shape.material), &spot, footprint, None)
    }
}
