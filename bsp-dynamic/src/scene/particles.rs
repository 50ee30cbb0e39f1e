//! Adding, moving and removing particles.

use bsp_geom::glam::DVec3;
use bsp_geom::{MaterialId, Position};

use super::Scene;
use super::objects::in_range;
use crate::handle::{Key, Rank};
use crate::particle::{Particle, ParticleShape};
use crate::pool::Block;
use crate::{Error, Owner, OwnerIndex, ParticleId};

/// Particles: points in the world that stand for sprites, billboards or markers. They are ordered
/// exactly, inside objects and between them, unless one nearby is placed as a point. They
/// never cause a cut.
///
/// Every method that takes a handle returns [`Error::StaleHandle`] for a stale one, and every one
/// that takes a position returns [`Error::OutOfRange`] if it is not finite.
///
/// ```
/// use bsp_dynamic::{Owner, Scene, View};
///
/// let mut scene = Scene::default();
/// let spark = scene.add_particle([0.0, 0.0, 1.0])?;
/// let smoke = scene.add_particle([0.0, 0.0, 2.0])?;
/// scene.move_particle(spark, [0.0, 0.0, 3.0])?;
/// let frame = scene.frame(View::eye([0.0, 0.0, 9.0])?)?;
/// assert!(frame.fragments().map(|f| f.owner()).eq([smoke, spark].map(Owner::Particle)));
/// # Ok::<(), bsp_dynamic::Error>(())
/// ```
impl Scene {
    /// Adds a particle, with the default material.
    pub fn add_particle<P: Position>(&mut self, position: P) -> Result<ParticleId, Error> {
        let (position, rank) = (in_range(position)?, Rank::next());
        let owner = |key| Owner::Particle(ParticleId { rank, key });
        let key = self.particles.slots.insert_with_key(|key| Particle {
            position,
            precision: P::PRECISION,
            material: MaterialId::default(),
            id: ParticleId { rank, key },
            index: OwnerIndex(self.owners.insert_with(|_| owner(key))),
            block: Block::default(),
        });
        self.store_particle(key);
        Ok(ParticleId { rank, key })
    }

    /// Moves a particle.
    pub fn move_particle<P: Position>(
        &mut self,
        particle: ParticleId,
        position: P,
    ) -> Result<(), Error> {
        let place = (in_range(position)?, P::PRECISION);
        let key = self.particle_key(particle)?;
        let particle = &mut self.particles.slots[key];
        if (particle.position, particle.precision) != place {
            (particle.position, particle.precision) = place;
            self.store_particle(key);
        }
        Ok(())
    }

    /// Sets the material that a particle's run names.
    pub fn set_particle_material(
        &mut self,
        particle: ParticleId,
        material: MaterialId,
    ) -> Result<(), Error> {
        let key = self.particle_key(particle)?;
        self.particles.slots[key].material = material;
        Ok(())
    }

    /// Sets what every particle is in a frame's buffers. The default is a point.
    pub fn set_particle_shape(&mut self, shape: ParticleShape) {
        if std::mem::replace(&mut self.particles.shape, shape) != shape {
            self.store_all_particles();
        }
    }

    /// Removes a particle.
    pub fn remove_particle(&mut self, particle: ParticleId) -> Result<(), Error> {
        let key = self.particle_key(particle)?;
        let mut removed = self.particles.slots.remove(key).ok_or(Error::StaleHandle)?;
        self.owners.remove(removed.index.0);
        self.pool.free(&mut removed.block);
        self.particles.edited = self.pool.now();
        Ok(())
    }

    /// Every particle and where it is, in no particular order.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = (ParticleId, DVec3)> {
        (self.particles.slots.values()).map(|particle| (particle.id, particle.position))
    }

    pub(super) fn store_all_particles(&mut self) {
        self.particles.edited = self.pool.now();
        for particle in self.particles.slots.values_mut() {
            particle.store_vertices(self.particles.shape, &mut self.pool);
        }
    }

    fn store_particle(&mut self, key: Key) {
        self.particles.edited = self.pool.now();
        self.particles.slots[key].store_vertices(self.particles.shape, &mut self.pool);
    }

    pub(super) fn particle_key(&self, particle: ParticleId) -> Result<Key, Error> {
        let held = self.particles.slots.get(particle.key);
        let is_ours = held.is_some_and(|held| held.id == particle);
        is_ours.then_some(particle.key).ok_or(Error::StaleHandle)
    }
}
