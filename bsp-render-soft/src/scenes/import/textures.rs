//! Turns all the maps of a file's material into the one texture that a [`Material`] has.

use std::collections::HashMap;

use bsp_geom::MaterialId;
use glam::Vec4;

use super::images::{ImageId, Images};
use super::limits::Limit;
use super::paint::{Paint, Term};
use super::problem::{Fault, quoted};
use super::reading::Reading;
use crate::model::Model;
use crate::{AlphaMode, Color, Material, Sampler, Texture};

/// An image that multiplies one term of a [`Paint`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Map {
    pub(super) term: Term,
    pub(super) image: ImageId,
    /// Whether it lies on the surface as the material's first map does. If not, it counts by its mean.
    pub(super) is_aligned: bool,
}

/// A model's images, and the materials that wait for them.
#[derive(Default)]
pub(super) struct Textures {
    pub(super) images: Images,
    waiting: Vec<Waiting>,
}

struct Waiting {
    material: MaterialId,
    paint: Paint,
    maps: Vec<Map>,
    sampler: Sampler,
}

/// Textures that were mixed already, by all that went into them.
type Mixed = HashMap<([[u32; 4]; 8], Vec<Map>, Option<u32>), Texture>;

impl Textures {
    /// Adds a material, with the look of `paint` and its `maps`. The first map counts against the
    /// limit now. The others only refine the look, and are left out if no room remains for them.
    pub(super) fn add_material(
        &mut self,
        mut material: Material,
        mut paint: Paint,
        maps: Vec<Map>,
        sampler: Sampler,
        model: &mut Model,
        reading: &mut Reading<'_>,
    ) -> Result<MaterialId, Fault> {
        let Some(first) = maps.first() else {
            paint.apply(&mut material);
            return Ok(model.add_material(material));
        };
        self.images.reserve(first.image, reading)?;
        let is_mapped = |term| maps.iter().any(|map| map.term == term);
        if is_mapped(Term::Base) && !is_mapped(Term::Shine) {
            // The black parts of a picture are not mirrors.
            paint.remove(Term::Shine);
        }
        let material = model.add_material(material);
        self.waiting.push(Waiting {
            material,
            paint,
            maps,
            sampler,
        });
        Ok(material)
    }

    /// Decodes the images that are used, and finishes their materials.
    pub(super) fn finish(mut self, model: &mut Model, reading: &mut Reading<'_>) {
        let mut mixed = Mixed::new();
        for waiting in self.waiting {
            let material = &mut model.materials[waiting.material.0 as usize];
            let texture = waiting.dress(material, &mut self.images, &mut mixed, reading);
            material.texture = texture.map(|it| it.with_sampler(waiting.sampler));
        }
    }
}

impl Waiting {
    /// Sets the material's colour and opacity, and returns its texture.
    fn dress(
        &self,
        material: &mut Material,
        images: &mut Images,
        mixed: &mut Mixed,
        reading: &mut Reading<'_>,
    ) -> Option<Texture> {
        let (mut paint, mut layers) = (self.paint, Vec::new());
        for map in &self.maps {
            match images
                .decoded(map.image, reading)
                .map(|texture| DecodedMap {
                    term: map.term,
                    texture,
                }) {
                None => paint.remove(map.term),
                Some(layer) if map.is_aligned => layers.push(layer),
                Some(layer) => paint[map.term] *= layer.mean(),
            }
        }
        let mut mean = paint;
        layers
            .iter()
            .for_each(|layer| mean[layer.term] *= layer.mean());
        mean.apply(material);

        let base = layers.iter().find(|layer| layer.term == Term::Base);
        let is_base_alone = layers.len() == 1 && !paint.has(Term::Glow) && !paint.has(Term::Shine);
        let largest = layers.iter().max_by_key(|layer| layer.texels())?;
        if !(base.is_some() && is_base_alone) {
            let varies =
                |layer: &DecodedMap| matches!(layer.term, Term::Transmission | Term::Metal);
            // Where opacity varies, alpha has to carry it, and so takes in the alpha mode too.
            let folded = layers.iter().any(varies).then_some(material.alpha_mode);
            let cutoff = match folded {
                Some(AlphaMode::Opaque) => Some(0),
                Some(AlphaMode::Mask { cutoff }) => Some(cutoff.to_bits()),
                _ => None,
            };
            let key = (paint.bits(), self.maps.clone(), cutoff);
            let texture = mixed.get(&key).cloned().map_or_else(
                || {
                    reading.spend(Limit::Texels, largest.texels())?;
                    mix(&paint, &layers, largest.texture.size(), folded)
                },
                Ok,
            );
            match texture {
                Ok(texture) => {
                    material.color = Color::WHITE;
                    if folded.is_some() {
                        (material.alpha_mode, material.opacity) = (AlphaMode::Blend, 1.0);
                    }
                    mixed.insert(key, texture.clone());
                    return Some(texture);
                }
                Err(fault) => {
                    let name = quoted(&material.name);
                    reading.warn(fault.at(format_args!("mixing the maps of material {name}")));
                }
            }
        }
        let base = base?;
        material.color = (paint[Term::Base] * mean.tint() * mean[Term::Cutout])
            .to_array()
            .into();
        Some(base.texture.clone())
    }
}

struct DecodedMap {
    term: Term,
    texture: Texture,
}

impl DecodedMap {
    fn texels(&self) -> usize {
        self.texture.rgba().len() / 4
    }

    /// A cut-out is an image's alpha, or if it has none, its brightness.
    #[inline]
    fn value(&self, color: Color) -> Vec4 {
        match self.term {
            Term::Cutout if self.texture.least_alpha() < 1.0 => Vec4::ONE.with_w(color.a),
            Term::Cutout => Vec4::ONE.with_w((color.r + color.g + color.b) / 3.0),
            _ => color.to_array().into(),
        }
    }

    fn mean(&self) -> Vec4 {
        self.value(self.texture.mean_color())
    }
}

/// The paint under its layers, texel by texel. With a `folded` mode, alpha is the final opacity.
fn mix(
    paint: &Paint,
    layers: &[DecodedMap],
    [width, height]: [u32; 2],
    folded: Option<AlphaMode>,
) -> Result<Texture, Fault> {
    let nearest = |index: u32, of: u32, own: u32| {
        ((2 * u64::from(index) + 1) * u64::from(own) / (2 * u64::from(of))) as usize
    };
    let columns: Vec<Vec<usize>> = (layers.iter())
        .map(|it| {
            (0..width)
                .map(|x| nearest(x, width, it.texture.size()[0]))
                .collect()
        })
        .collect();
    let mut texels = Vec::with_capacity(width as usize * height as usize);
    let mut row = Vec::new();
    for y in 0..height {
        row.clear();
        row.resize(width as usize, *paint);
        for (layer, columns) in layers.iter().zip(&columns) {
            let [own_width, own_height] = layer.texture.size();
            let start = nearest(y, height, own_height) * own_width as usize;
            let source = &layer.texture.rgba().as_chunks::<4>().0[start..];
            for (spot, &column) in row.iter_mut().zip(columns) {
                spot[layer.term] *= layer.value(Color::from_rgba8(source[column]));
            }
        }
        texels.extend(row.iter().map(|spot| {
            let mut color = spot.color();
            if let Some(mode) = folded {
                color.a = spot.opacity() * mode.opacity_of(color.a);
            }
            color.to_rgba8()
        }));
    }
    Texture::new(width, height, texels.as_flattened()).map_err(Fault::malformed)
}
