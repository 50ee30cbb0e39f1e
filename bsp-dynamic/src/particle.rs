use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, Kind, MaterialId, Precision, Tolerance};
use slotmap::DenseSlotMap;

use crate::handle::{Key, OwnerIndex, ParticleId};
use crate::pool::{Block, FrameNumber, Pool};

/// What a particle is in a frame's buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParticleShape {
    /// One vertex and one index, in a run of [`Kind::Point`].
    #[default]
    Point,
    /// Four vertices and two triangles, so that sprites share a draw call with everything else.
    ///
    /// All four are at the particle, for a vertex shader to move apart. Their weights name them 0 to 3,
    /// counter-clockwise.
    Quad,
}

impl ParticleShape {
    fn vertices(self) -> usize {
        match self {
            Self::Point => 1,
            Self::Quad => 4,
        }
    }

    /// The corners that draw it.
    pub(crate) fn indices(self) -> &'static [u32] {
        match self {
            Self::Point => &[0],
            Self::Quad => &[0, 1, 2, 0, 2, 3],
        }
    }

    pub(crate) fn kind(self) -> Kind {
        Kind::with_corners(self.indices().len())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Particle {
    /// It also breaks ties: of two particles that coincide, the greater is drawn later.
    pub(crate) id: ParticleId,
    pub(crate) position: DVec3,
    pub(crate) precision: Precision,
    pub(crate) material: MaterialId,
    pub(crate) index: OwnerIndex,
    /// It was last written when the particle last moved.
    pub(crate) block: Block,
}

impl Particle {
    pub(crate) fn tolerance(&self) -> Tolerance {
        Tolerance::of(&Aabb::around([self.position]), self.precision)
    }

    pub(crate) fn store_vertices(&mut self, shape: ParticleShape, pool: &mut Pool) {
        let position = self.position - pool.origin.unwrap_or_default();
        let (positions, owners) = pool.write(&mut self.block, shape.vertices(), 0);
        positions.fill(position.as_vec3().to_array());
        owners.fill(self.index.0);
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ParticleSet {
    pub(crate) slots: DenseSlotMap<Key, Particle>,
    pub(crate) shape: ParticleShape,
    /// When any was last added, moved or removed.
    pub(crate) edited: FrameNumber,
}
