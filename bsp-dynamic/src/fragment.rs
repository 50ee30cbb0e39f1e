use std::fmt;

use bsp_geom::glam::DVec3;
use bsp_geom::{Corner, Element, Kind, MaterialId, PrimitiveId, Weights};
use bsp_tree::internals::{RawElement, RawTree, Vertex};

use crate::Owner;
use crate::body::Body;
use crate::overlay::batch::MergedReference;
use crate::overlay::merged_tree::MergedTree;
use crate::particle::Particle;

/// A convex piece of a polygon, a piece of a segment, a point or a particle, in a [`Frame`](crate::Frame).
#[derive(Clone, Copy)]
pub struct Fragment<'a>(pub(crate) FragmentData<'a>);

#[derive(Clone, Copy)]
pub(crate) enum FragmentData<'a> {
    Whole(&'a Body, bsp_tree::Fragment<'a>),
    Cut(&'a Body, &'a MergedTree, &'a MergedReference),
    Particle(&'a Particle),
}

impl<'a> Fragment<'a> {
    /// What it belongs to.
    #[inline]
    pub fn owner(&self) -> Owner {
        match self.0 {
            FragmentData::Whole(body, _) | FragmentData::Cut(body, ..) => body.owner,
            FragmentData::Particle(particle) => Owner::Particle(particle.id),
        }
    }

    /// The convex part of its owner's mesh that it was cut from. A particle has none.
    #[inline]
    pub fn source(&self) -> Option<Element<'a>> {
        match self.0 {
            FragmentData::Whole(_, fragment) => Some(fragment.source()),
            FragmentData::Cut(body, _, cut) => Some(cut.source(&body.tree)),
            FragmentData::Particle(_) => None,
        }
    }

    /// The primitive of its owner's mesh that it was cut from. A particle is its own primitive 0.
    #[inline]
    pub fn primitive(&self) -> PrimitiveId {
        self.source()
            .map_or(PrimitiveId(0), |source| source.primitive())
    }

    /// The material of that primitive, or of the particle.
    #[inline]
    pub fn material(&self) -> MaterialId {
        match self.0 {
            FragmentData::Whole(_, fragment) => fragment.material(),
            FragmentData::Cut(body, _, cut) => cut.source(&body.tree).material(),
            FragmentData::Particle(particle) => particle.material,
        }
    }

    /// Polygon, segment or point.
    #[inline]
    pub fn kind(&self) -> Kind {
        Kind::with_corners(self.len())
    }

    /// Whether its owner is mirrored, so that its corners run clockwise when its front is seen.
    pub fn is_mirrored(&self) -> bool {
        self.body()
            .is_some_and(|body| body.pose.world.is_mirrored())
    }

    /// Where its corners are in the world.
    #[inline]
    pub fn positions(&self) -> impl ExactSizeIterator<Item = DVec3> + Clone + use<'a> {
        let this = *self;
        self.ring()
            .map(move |vertex| this.in_world(vertex.position))
    }

    /// Its corners in the world, with the weights that interpolate the source's attributes.
    #[inline]
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Corner> + Clone + use<'a> {
        let (this, source) = (*self, self.source());
        self.ring().map(move |vertex| Corner {
            position: this.in_world(vertex.position),
            weights: match source {
                Some(source) => RawElement(source).corner(vertex).weights,
                None => Weights::of_vertex(0),
            },
            original_edge: vertex.original_edge,
        })
    }

    /// Its corners in its owner's space.
    #[inline]
    pub(crate) fn ring(&self) -> impl ExactSizeIterator<Item = Vertex> + Clone + use<'a> {
        let form = self.0;
        (0..self.len()).map(move |corner| match form {
            FragmentData::Whole(_, fragment) => RawTree::vertex(fragment, corner),
            FragmentData::Cut(body, merged, cut) => merged.corner(cut, corner, &body.tree),
            FragmentData::Particle(particle) => Vertex {
                position: particle.position,
                index: 0,
                original_edge: true,
            },
        })
    }

    #[inline]
    fn len(&self) -> usize {
        match self.0 {
            FragmentData::Whole(_, fragment) => fragment.positions().len(),
            FragmentData::Cut(.., cut) => cut.ring.len as usize,
            FragmentData::Particle(_) => 1,
        }
    }

    #[inline]
    pub(crate) fn body(&self) -> Option<&'a Body> {
        match self.0 {
            FragmentData::Whole(body, _) | FragmentData::Cut(body, ..) => Some(body),
            FragmentData::Particle(_) => None,
        }
    }

    #[inline]
    fn in_world(&self, point: DVec3) -> DVec3 {
        // Even the identity would turn -0 into 0, and static input comes back bit for bit.
        let moving = self.body().filter(|body| !body.id.is_static());
        moving.map_or(point, |body| body.to_world().transform_point3(point))
    }
}

impl fmt::Debug for Fragment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fragment")
            .field("owner", &self.owner())
            .field("primitive", &self.primitive())
            .field("positions", &self.positions().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
