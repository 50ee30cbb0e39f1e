//! What is left of an element on its way down the tree.

use bsp_geom::glam::DVec3;
use bsp_geom::internals::{Blade, Grazer, Mark, Side, Span, Vertex};
use bsp_geom::{Aabb, Element, ElementId, Kind, MaterialId, Plane, Tolerance, View, area_vector};

use crate::layout::NO_PLANE;

/// What a piece inherits from its source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heritage {
    pub(super) source: ElementId,
    pub(super) material: MaterialId,
    pub(super) tolerance: Tolerance,
    /// It means nothing for a segment or a point.
    pub(super) plane: Plane,
}

impl Heritage {
    /// That of an element with these corners. `residue` is as for [`Piece::Whole`].
    #[inline(always)]
    pub(super) fn of(
        element: Element<'_>,
        (corners, bounds): (impl Iterator<Item = DVec3> + Clone, &Aabb),
        residue: &Tolerance,
    ) -> Self {
        Self {
            source: element.id(),
            material: element.material(),
            tolerance: Tolerance::of(bounds, element.precision()) + *residue,
            plane: Plane::of_polygon(corners).unwrap_or(NO_PLANE),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    /// An element, read from its mesh.
    Whole {
        element: Element<'a>,
        corners: &'a [u32],
        positions: &'a [DVec3],
        /// Added to its tolerance: see [`Tolerance::residue`] and [`Tolerance::least_for_marks`].
        residue: &'a Tolerance,
    },
    /// A copy, with all that dividing it takes at hand.
    Held(&'a Heritage, &'a [Vertex]),
}

impl<'a> Piece<'a> {
    #[inline(always)]
    pub(super) fn source(self) -> ElementId {
        match self {
            Self::Whole { element, .. } => element.id(),
            Self::Held(heritage, _) => heritage.source,
        }
    }

    #[inline(always)]
    pub(super) fn corner_count(self) -> usize {
        match self {
            Self::Whole { corners, .. } => corners.len(),
            Self::Held(_, ring) => ring.len(),
        }
    }

    #[inline(always)]
    pub(super) fn kind(self) -> Kind {
        Kind::with_corners(self.corner_count())
    }

    /// Its place among things that coincide.
    pub(super) fn rank(self) -> (Kind, usize) {
        (self.kind(), self.source().index())
    }

    #[inline(always)]
    pub(super) fn is_polygon(self) -> bool {
        self.corner_count() > 2
    }

    #[inline(always)]
    pub(super) fn corner(self, corner: usize) -> DVec3 {
        match self {
            Self::Whole {
                corners, positions, ..
            } => positions[corners[corner] as usize],
            Self::Held(_, ring) => ring[corner].position,
        }
    }

    #[inline(always)]
    pub(super) fn corners(self) -> impl ExactSizeIterator<Item = DVec3> + Clone + use<'a> {
        (0..self.corner_count()).map(move |corner| self.corner(corner))
    }

    #[inline(always)]
    pub(super) fn tolerance(self) -> Tolerance {
        match self {
            Self::Whole {
                element, residue, ..
            } => element.tolerance() + *residue,
            Self::Held(heritage, _) => heritage.tolerance,
        }
    }

    #[inline(always)]
    pub(super) fn plane(self) -> Plane {
        match self {
            Self::Whole { element, .. } => element.plane().unwrap_or(NO_PLANE),
            Self::Held(heritage, _) => heritage.plane,
        }
    }

    /// Positive if a polygon faces away from the eye, and negative if towards it.
    #[inline(always)]
    pub(super) fn facing(self, view: &View) -> f64 {
        let normal = match self {
            Self::Whole {
                corners: &[a, b, c],
                positions,
                ..
            } => area_vector([a, b, c].map(|i| positions[i as usize])),
            Self::Whole { .. } => area_vector(self.corners()),
            Self::Held(heritage, _) => heritage.plane.normal,
        };
        normal.dot(view.ray_direction(self.corner(0)))
    }

    #[inline(always)]
    pub(super) fn span(self, plane: &Plane) -> Span {
        match self {
            Self::Whole {
                corners: &[a, b, c],
                positions,
                ..
            } => Span::of_points([a, b, c].map(|i| positions[i as usize]), plane),
            Self::Whole {
                corners, positions, ..
            } => Span::of_points(corners.iter().map(|&i| positions[i as usize]), plane),
            Self::Held(_, ring) => Span::of_vertices(ring, plane),
        }
    }

    #[inline]
    pub(super) fn heritage(self) -> Heritage {
        Heritage {
            source: self.source(),
            material: self.material(),
            tolerance: self.tolerance(),
            plane: self.plane(),
        }
    }

    /// The corners of a piece that is held.
    pub(super) fn held_ring(self) -> &'a [Vertex] {
        match self {
            Self::Whole { .. } => &[],
            Self::Held(_, ring) => ring,
        }
    }

    #[inline(always)]
    pub(super) fn grazer(self, tag: u32, side: Side) -> Grazer {
        Grazer {
            tag,
            side,
            tolerance: self.tolerance(),
            plane: self.is_polygon().then(|| self.plane()),
        }
    }

    #[inline(always)]
    pub(super) fn material(self) -> MaterialId {
        match self {
            Self::Whole { element, .. } => element.material(),
            Self::Held(heritage, _) => heritage.material,
        }
    }

    #[inline(always)]
    pub(super) fn is_shallow_to(self, blade: &Blade) -> bool {
        if self.is_polygon() {
            blade.is_shallow_to_face(self.plane().normal)
        } else {
            blade.is_shallow_to_edge(self.mark().edge())
        }
    }

    /// Its side by itself, given its span.
    #[inline(always)]
    pub(super) fn side(self, blade: &Blade, span: Span) -> Side {
        let margin = self.tolerance().along(blade.plane.normal);
        blade.side(span, margin, || self.cutting_margin(blade))
    }

    #[inline]
    pub(super) fn cutting_margin(self, blade: &Blade) -> f64 {
        blade.cutting_margin(self.tolerance(), self.corners())
    }

    pub(super) fn bounds(self) -> Aabb {
        Aabb::around(self.corners())
    }

    pub(super) fn mark(self) -> Mark {
        let last = self.corner_count() - 1;
        Mark {
            ends: [self.corner(0), self.corner(last)],
            is_point: last == 0,
            tolerance: self.tolerance(),
        }
    }
}
