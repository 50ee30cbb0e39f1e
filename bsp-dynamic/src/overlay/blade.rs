//! A plane to split by, and what it takes to decide that something rests on it.

use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Element, Mark, Plane, Slab, Span, Tolerance};

use super::store::{Piece, Store};
use crate::body::{Body, BodyId};

/// A flat piece with more fragments than this is not measured one by one.
const FEW_FRAGMENTS: usize = 8;

/// All of it is in the world.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blade {
    pub(super) plane: Plane,
    /// How far rounding may have put it from where it was meant. A thing at zero along its normal
    /// has no tolerance of its own to make up for that.
    pub(super) noise: f64,
    /// That of its [`Slab`].
    pub(super) depth: f64,
    /// The box around the plane's own polygons. It is empty if there are none.
    pub(super) host_bounds: Aabb,
    /// Their tolerance, which what rests on them may add to its own.
    pub(super) host_margin: f64,
    /// A point on them.
    host_point: DVec3,
    /// Whose they are.
    pub(super) host: Option<BodyId>,
    /// Whether it was chosen for its precision, and so yields to no other.
    is_final: bool,
}

impl Blade {
    pub(super) fn free(plane: Plane) -> Self {
        Self {
            plane,
            noise: 0.0,
            depth: 0.0,
            host_bounds: Aabb::EMPTY,
            host_margin: 0.0,
            host_point: DVec3::ZERO,
            host: None,
            is_final: false,
        }
    }

    /// One of a body's planes, in the world, with a flat piece on it.
    pub(super) fn lent_by(body: &Body, plane: Plane, own: Piece, store: Store<'_>) -> Self {
        Self {
            noise: body.noise().along(plane.normal),
            ..Self::hosting(plane, own, store)
        }
    }

    /// A world plane with a flat piece on it.
    pub(super) fn hosting(plane: Plane, own: Piece, store: Store<'_>) -> Self {
        let id = store
            .singles(own)
            .next()
            .map_or(own.body, |first| first.body);
        let body = &store.bodies[id];
        let mut sources = store
            .singles(own)
            .filter(|single| single.body == id)
            .filter_map(|single| single.source(&body.tree));
        let Some(first) = sources.next() else {
            return Self::free(plane);
        };
        let (mut bounds, mut tolerance) = (first.bounds(), first.tolerance());
        for source in sources.by_ref().take(FEW_FRAGMENTS) {
            bounds = bounds.union(&source.bounds());
            tolerance = tolerance.max(source.tolerance());
        }
        if sources.next().is_some() {
            (bounds, tolerance) = (body.tree.mesh().bounds(), body.pose.widest);
        }
        Self::on(plane, id, body, first, &bounds, tolerance)
    }

    #[inline]
    pub(super) fn slab(&self) -> Slab {
        Slab {
            plane: self.plane,
            depth: self.depth,
        }
    }

    /// The most that it adds to the tolerance of anything.
    #[inline]
    pub(super) fn widest(&self) -> f64 {
        self.noise + self.host_margin
    }

    pub(super) fn forget_host(&mut self) {
        *self = Self {
            noise: self.noise,
            depth: self.depth,
            ..Self::free(self.plane)
        };
    }

    fn on(
        plane: Plane,
        id: BodyId,
        body: &Body,
        host: Element<'_>,
        bounds: &Aabb,
        tolerance: Tolerance,
    ) -> Self {
        let tolerance = body.tolerance_in_world(tolerance);
        let middle = host.positions().sum::<DVec3>() / host.vertices().len() as f64;
        Self {
            plane,
            noise: body.noise().along(plane.normal),
            depth: 0.0,
            host_bounds: bounds
                .transformed(&body.to_world())
                .grown(tolerance.per_axis()),
            host_margin: tolerance.along(plane.normal),
            host_point: body.to_world().transform_point3(middle),
            host: Some(id),
            is_final: false,
        }
    }

    /// The blade of a polygon that is nearly on this one, if it is much larger than this one's own
    /// and they rest on it. Rounding tilts a small polygon's plane, so the larger is the truer.
    pub(super) fn yield_to(&self, id: BodyId, body: &Body, polygon: Element<'_>) -> Option<Self> {
        let other = self.rival(id, body, polygon)?;
        let rests = other.host_bounds.overlaps(&self.host_bounds)
            && other.host_bounds.diagonal() > 2.0 * self.host_bounds.diagonal()
            && other.plane.distance(self.host_point).abs() <= self.host_margin + other.host_margin;
        rests.then_some(other)
    }

    /// The blade of a polygon that is too precise to be moved onto this one, if the host is coarse
    /// enough to be moved onto it.
    pub(super) fn yield_to_finer(
        &self,
        id: BodyId,
        body: &Body,
        polygon: Element<'_>,
    ) -> Option<Self> {
        let other = self.rival(id, body, polygon)?;
        let host = Span::of_box(&self.host_bounds, &other.plane);
        // The host's box includes its margin once.
        let rests = host.reach() <= 2.0 * self.host_margin + other.host_margin;
        rests.then_some(Self {
            is_final: true,
            ..other
        })
    }

    fn rival(&self, id: BodyId, body: &Body, polygon: Element<'_>) -> Option<Self> {
        let plane = body.plane_in_world(&polygon.plane().filter(|_| !self.is_final)?);
        Some(Self::on(
            plane,
            id,
            body,
            polygon,
            &polygon.bounds(),
            polygon.tolerance(),
        ))
    }
}

/// A piece that is one segment or point, in the world.
pub(super) fn mark_of(single: Piece, store: Store<'_>) -> Option<Mark> {
    let body = &store.bodies[single.body];
    let source = single
        .source(&body.tree)
        .filter(|source| source.vertices().len() < 3)?;
    let corners = store
        .corners(single)
        .map(|corner| body.to_world().transform_point3(corner.position));
    let ends = [corners.clone().next()?, corners.last()?];
    Some(Mark {
        ends,
        is_point: source.vertices().len() == 1,
        tolerance: body.tolerance_in_world(source.tolerance()),
    })
}

/// The world plane of a piece that is one fragment, to order it among things with these bounds,
/// which include this much tolerance.
pub(super) fn plane_of(
    single: Piece,
    among: &Aabb,
    padding: Tolerance,
    store: Store<'_>,
) -> Option<Plane> {
    let body = &store.bodies[single.body];
    if let Some(plane) = single.source(&body.tree)?.plane() {
        return Some(body.plane_in_world(&plane));
    }
    // Were padding taken for depth, a mark on a flat face would get very nearly that face's plane.
    let mut mark = mark_of(single, store)?;
    mark.tolerance = mark.tolerance + padding + padding;
    Some(mark.plane(&among.union(&Aabb::around(mark.ends))))
}
