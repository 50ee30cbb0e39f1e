use bsp_geom::glam::DVec3;
use bsp_geom::{Aabb, MaterialId, Precision, Tolerance};
use slotmap::DenseSlotMap;

use crate::handle::{Key, Rank};
use crate::overlay::{Address, CellId};

#[derive(Clone, Debug)]
pub(crate) struct Particle {
    pub(crate) position: DVec3,
    pub(crate) precision: Precision,
    pub(crate) material: MaterialId,
    /// Breaks ties: of two particles that coincide, the greater is drawn later.
    pub(crate) rank: Rank,
    /// `None` since it last changed.
    pub(crate) address: Option<Address>,
}

impl Particle {
    pub(crate) fn tolerance(&self) -> Tolerance {
        Tolerance::of(&Aabb::around([self.position]), self.precision)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Particles {
    pub(crate) slots: DenseSlotMap<Key, Particle>,
    /// Where those that have changed or gone since the last frame used to be.
    pub(crate) vacated: Vec<CellId>,
    pub(crate) have_changed: bool,
}

impl Particles {
    /// Takes a particle out of its leaf, to be changed.
    pub(crate) fn lift(&mut self, key: Key) -> Option<&mut Particle> {
        let particle = self.slots.get_mut(key)?;
        self.vacated
            .extend(particle.address.take().map(|address| address.cell));
        self.have_changed = true;
        Some(particle)
    }
}
