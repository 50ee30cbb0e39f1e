//! Keeping the pool's `f32` vertices precise, far from the world's origin.

use bsp_geom::Position;
use bsp_geom::glam::DAffine3;

use super::Scene;
use super::objects::in_range;
use crate::{Error, Owner};

impl Scene {
    /// Gives a GPU the scene relative to a point of the world, so that `f64` data far from zero keeps
    /// its detail in [`Frame::positions`](crate::Frame::positions).
    ///
    /// The vertices of the static part and of particles are then relative to `origin`, and those of an
    /// object to the centre of its mesh. Draw each owner with its [`vertex_transform`](Self::vertex_transform).
    /// Views, fragments and queries stay in the world. After a change, the next frame costs what the first did.
    ///
    /// ```
    /// # use bsp_dynamic::{Scene, View};
    /// let mut scene = Scene::default();
    /// scene.add_particle([5_000_000.125, 0.0, 0.0])?;
    /// scene.set_origin([5_000_000.0, 0.0, 0.0])?;
    /// assert_eq!(scene.frame(View::eye([5e6, 0.0, 9.0])?)?.positions(), [[0.125, 0.0, 0.0]]);
    /// # Ok::<(), bsp_dynamic::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::OutOfRange`].
    pub fn set_origin(&mut self, origin: impl Position) -> Result<(), Error> {
        let origin = in_range(origin)?;
        if self.pool.origin.replace(origin) != Some(origin) {
            self.start_over();
        }
        Ok(())
    }

    /// The transform from an owner's vertices in [`Frame::positions`](crate::Frame::positions) to the
    /// world, less the [origin](Self::set_origin). With an origin, replacing or deforming an object changes it.
    ///
    /// # Errors
    /// [`Error::StaleHandle`].
    pub fn vertex_transform(&self, owner: Owner) -> Result<DAffine3, Error> {
        let Owner::Object(object) = owner else {
            return self.owner_index(owner).map(|_| DAffine3::IDENTITY);
        };
        let body = self.body(object)?;
        let mut transform = body.to_world() * DAffine3::from_translation(body.origin);
        transform.translation -= self.pool.origin.unwrap_or_default();
        Ok(transform)
    }
}
