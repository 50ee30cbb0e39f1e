use bsp_geom::glam::DVec3;
use bsp_geom::internals::{ConvexShape, Span, Vertex};
use bsp_geom::{Element, ElementId, Kind, MaterialId, Plane, Tolerance, View, area_vector};

/// What a piece keeps of its element, however it is cut.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inherited {
    pub(crate) source: ElementId,
    pub(crate) material: MaterialId,
    pub(crate) tolerance: Tolerance,
    pub(crate) plane: Option<Plane>,
}

#[derive(Clone, Copy)]
pub(crate) enum Piece<'a> {
    /// An element, read from its mesh.
    Whole {
        element: Element<'a>,
        corners: &'a [u32],
        positions: &'a [DVec3],
        /// Added to its tolerance: the rounding in planes, or for a mark the least tolerance.
        extra: &'a Tolerance,
    },
    Copied(&'a Inherited, &'a [Vertex]),
}

impl Piece<'_> {
    #[inline(always)]
    pub(crate) fn source(self) -> ElementId {
        match self {
            Self::Whole { element, .. } => element.id(),
            Self::Copied(inherited, _) => inherited.source,
        }
    }

    #[inline(always)]
    pub(crate) fn material(self) -> MaterialId {
        match self {
            Self::Whole { element, .. } => element.material(),
            Self::Copied(inherited, _) => inherited.material,
        }
    }

    /// Its place among things that coincide.
    pub(crate) fn rank(self) -> (Kind, ElementId) {
        (self.kind(), self.source())
    }

    #[inline(always)]
    pub(crate) fn corner(self, corner: usize) -> DVec3 {
        match self {
            Self::Whole {
                corners, positions, ..
            } => positions[corners[corner] as usize],
            Self::Copied(_, ring) => ring[corner].position,
        }
    }

    /// Positive if a polygon faces away from the eye, and negative if towards it.
    #[inline(always)]
    pub(crate) fn facing(self, view: &View) -> f64 {
        let normal = match self {
            Self::Whole { .. } => area_vector(self.corners()),
            Self::Copied(..) => self.normal().unwrap_or_default(),
        };
        normal.dot(view.ray_direction(self.corner(0)))
    }
}

impl ConvexShape for Piece<'_> {
    #[inline(always)]
    fn corners(self) -> impl ExactSizeIterator<Item = DVec3> + Clone {
        let count = match self {
            Self::Whole { corners, .. } => corners.len(),
            Self::Copied(_, ring) => ring.len(),
        };
        (0..count).map(move |corner| self.corner(corner))
    }

    #[inline(always)]
    fn tolerance(self) -> Tolerance {
        match self {
            Self::Whole { element, extra, .. } => element.tolerance() + *extra,
            Self::Copied(inherited, _) => inherited.tolerance,
        }
    }

    #[inline(always)]
    fn plane(self) -> Option<Plane> {
        match self {
            Self::Whole { element, .. } => element.plane(),
            Self::Copied(inherited, _) => inherited.plane,
        }
    }

    #[inline(always)]
    fn span(self, plane: &Plane) -> Span {
        match self {
            Self::Whole { .. } => Span::of_points(self.corners(), plane),
            Self::Copied(_, ring) => Span::of_vertices(ring, plane),
        }
    }
}
