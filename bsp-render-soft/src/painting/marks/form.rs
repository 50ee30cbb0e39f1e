//! What a segment or a point looks like on the picture.

use bsp_geom::Kind;
use glam::DVec2;

use crate::{PointStyle, ScreenPoint, Shape, Viewport};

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
        center: ScreenPoint,
        radius: f64,
    },
    Rectangle {
        center: ScreenPoint,
        half: DVec2,
    },
}

impl Form {
    /// The figure of a segment or a point, unless it is out of view.
    pub(super) fn of(shape: &Shape<'_>, viewport: &Viewport) -> Option<Self> {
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
                let center = viewport.project(first)?;
                let half_unit = viewport.pixels_per_unit(center.nearness) / 2.0;
                let disc = |radius| Self::Disc { center, radius };
                match shape.material.point_style {
                    PointStyle::Marker { diameter } => disc(diameter / 2.0),
                    PointStyle::Disc { diameter } => disc(diameter * half_unit),
                    PointStyle::Billboard { width, height } => Self::Rectangle {
                        center,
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
    pub(crate) fn center_line(&self) -> [ScreenPoint; 2] {
        match *self {
            Self::Stroke { ends, .. } => ends,
            Self::Disc { center, .. } | Self::Rectangle { center, .. } => [center; 2],
        }
    }

    pub(super) fn is_stroke(&self) -> bool {
        matches!(self, Self::Stroke { .. })
    }

    /// How far the figure extends from its centre line.
    pub(crate) fn reach(&self) -> f64 {
        match *self {
            Self::Stroke { width, .. } => width / 2.0,
            Self::Disc { radius, .. } => radius,
            Self::Rectangle { half, .. } => half.length(),
        }
    }

    /// The least and greatest coordinates within reach.
    pub(crate) fn bounds(&self) -> [DVec2; 2] {
        let ([from, to], reach) = (self.center_line(), self.reach());
        [
            from.position.min(to.position) - reach,
            from.position.max(to.position) + reach,
        ]
    }

    /// Far end first.
    pub(super) fn nearness_range(&self) -> [f64; 2] {
        let [from, to] = self.center_line();
        [
            from.nearness.min(to.nearness),
            from.nearness.max(to.nearness),
        ]
    }

    /// The part of a stroke between two shares of its length. Other figures stay whole.
    pub(super) fn part(mut self, shares: [f64; 2]) -> Self {
        if let Self::Stroke { ends, round, .. } = &mut self {
            *ends = shares.map(|share| along(*ends, share));
            *round = [round[0] && shares[0] == 0.0, round[1] && shares[1] == 1.0];
        }
        self
    }
}

/// The point a share of the way along a line on the picture; exactly its end for 0 and 1.
pub(super) fn along([from, to]: [ScreenPoint; 2], share: f64) -> ScreenPoint {
    ScreenPoint {
        position: from.position * (1.0 - share) + to.position * share,
        nearness: from.nearness * (1.0 - share) + to.nearness * share,
        original_edge: true,
    }
}

/// The point of a line on the picture that is closest to `position`.
pub(super) fn closest(line: [ScreenPoint; 2], position: DVec2) -> ScreenPoint {
    let step = line[1].position - line[0].position;
    let share = (position - line[0].position).dot(step) / step.length_squared();
    along(line, if share > 0.0 { share.min(1.0) } else { 0.0 })
}
