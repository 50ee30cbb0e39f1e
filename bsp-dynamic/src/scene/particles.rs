//! Adding, moving and removing particles.

use bsp_geom::glam::DVec3;
use bsp_geom::{MaterialId, Position};

use super::Scene;
use super::objects::in_range;
use crate::handle::{Key, Rank};
use crate::particle::Particle;
use crate::{Error, ParticleId};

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
        let particle = Particle {
            position: in_range(position)?,
            precision: P::PRECISION,
            material: MaterialId::default(),
            rank: Rank::next(),
            address: None,
        };
        self.particles.have_changed = true;
        let key = self.particles.slots.insert(particle);
        Ok(self.particle_id(key))
    }

    /// Moves a particle.
    pub fn move_particle<P: Position>(
        &mut self,
        particle: ParticleId,
        position: P,
    ) -> Result<(), Error> {
        let position = in_range(position)?;
        let particle = self.lift(particle)?;
        (particle.position, particle.precision) = (position, P::PRECISION);
        Ok(())
    }

    /// Sets the material that a particle's run names.
    pub fn set_particle_material(
        &mut self,
        particle: ParticleId,
        material: MaterialId,
    ) -> Result<(), Error> {
        self.lift(particle)
            .map(|particle| particle.material = material)
    }

    /// Removes a particle.
    pub fn remove_particle(&mut self, particle: ParticleId) -> Result<(), Error> {
        self.lift(particle)?;
        self.particles.slots.remove(particle.key);
        Ok(())
    }

    /// Every particle and where it is, in no particular order.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = (ParticleId, DVec3)> {
        self.particles
            .slots
            .iter()
            .map(|(key, particle)| (self.particle_id(key), particle.position))
    }

    pub(crate) fn particle_id(&self, key: Key) -> ParticleId {
        ParticleId {
            rank: self.particles.slots[key].rank,
            key,
        }
    }

    fn lift(&mut self, particle: ParticleId) -> Result<&mut Particle, Error> {
        let is_ours = self
            .particles
            .slots
            .get(particle.key)
            .is_some_and(|held| held.rank == particle.rank);
        is_ours
            .then(|| self.particles.lift(particle.key))
            .flatten()
            .ok_or(Error::StaleHandle)
    }
}
