//! A line on its way into a figure.

use bsp_geom::MaterialId;
use glam::DVec2;
use smallvec::SmallVec;

use super::options::Dash;
use super::page::Ink;
use crate::Source;

/// Where a line or a marker goes among the layers of faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Depth(
    /// How many translucent layers it is behind.
    pub(super) u32,
);

impl Depth {
    /// Behind an opaque face.
    pub(super) const HIDDEN: Self = Self(u32::MAX - 1);
}

/// What a line is drawn with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pen {
    pub(super) ink: Ink,
    pub(super) width: f64,
    pub(super) dash: Option<Dash>,
    /// Whether its ends are round.
    pub(super) round: bool,
    /// An outline has none.
    pub(super) material: Option<MaterialId>,
}

/// Points that one pen joins, at one depth.
#[derive(Clone, Debug)]
pub(super) struct Trace {
    /// At least two.
    pub(super) points: SmallVec<[DVec2; 2]>,
    pub(super) pen: Pen,
    pub(super) depth: Depth,
    /// How many pixels along its whole line it starts, which keeps dashes in phase.
    pub(super) start: f64,
    /// At least one.
    pub(super) sources: SmallVec<[Source; 1]>,
}

impl Trace {
    pub(super) fn segments(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.points.windows(2).map(|pair| [pair[0], pair[1]])
    }

    pub(super) fn length(&self) -> f64 {
        self.segments().map(|[from, to]| from.distance(to)).sum()
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.depth == Depth::HIDDEN
    }
}
