//! Images are measured as they are met and decoded last, so that a file is refused before the slow part.

use std::collections::HashMap;
use std::io::Cursor;

use bsp_geom::MaterialId;
use image::{ImageError, ImageReader};

use super::Limit;
use super::problem::{Fault, quoted};
use super::reading::Reading;
use crate::model::Model;
use crate::{Sampler, Texture};

#[derive(Default)]
pub(super) struct PendingTextures {
    images: Vec<Image>,
    /// `None` for an image that was found unusable, and warned of once.
    by_label: HashMap<String, Option<ImageId>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ImageId(usize);

struct Image {
    label: String,
    bytes: Vec<u8>,
    users: Vec<(MaterialId, Sampler)>,
}

impl Reading<'_> {
    /// The image in the file `name`, or a warning.
    pub(super) fn image_file(&mut self, name: &str) -> Result<Option<ImageId>, Fault> {
        self.image(name.to_owned(), |reading| {
            reading.fetch(name).map_err(|fault| fault.at("texture"))
        })
    }

    /// The image that `label` stands for, or a warning. `bytes` is called the first time only.
    pub(super) fn image(
        &mut self,
        label: String,
        bytes: impl FnOnce(&mut Self) -> Result<Vec<u8>, Fault>,
    ) -> Result<Option<ImageId>, Fault> {
        if let Some(&known) = self.textures.by_label.get(&label) {
            return Ok(known);
        }
        let measured = bytes(self).and_then(|bytes| {
            let spent = texels(&bytes).and_then(|texels| self.spend(Limit::Texels, texels));
            spent
                .map(|()| bytes)
                .map_err(|fault| at_texture(fault, &label))
        });
        let id = self.optional(measured)?.map(|bytes| {
            self.textures.images.push(Image {
                label: label.clone(),
                bytes,
                users: Vec::new(),
            });
            ImageId(self.textures.images.len() - 1)
        });
        self.textures.by_label.insert(label, id);
        Ok(id)
    }

    pub(super) fn apply_texture(&mut self, material: MaterialId, image: ImageId, sampler: Sampler) {
        self.textures.images[image.0]
            .users
            .push((material, sampler));
    }
}

/// Decodes each image that is used, and hands it to its materials.
pub(super) fn decode_into(model: &mut Model, reading: &mut Reading<'_>) {
    let images = std::mem::take(&mut reading.textures.images);
    for image in images.into_iter().filter(|image| !image.users.is_empty()) {
        match decode(&image.bytes) {
            Ok(texture) => {
                for (material, sampler) in image.users {
                    let texture = texture.clone().with_sampler(sampler);
                    model.materials[material.0 as usize].texture = Some(texture);
                }
            }
            Err(fault) => reading.warn(at_texture(fault, &image.label)),
        }
    }
}

fn at_texture(fault: Fault, label: &str) -> Fault {
    fault.at(format_args!("texture {}", quoted(label)))
}

fn open(bytes: &[u8]) -> Result<ImageReader<Cursor<&[u8]>>, Fault> {
    Ok(ImageReader::new(Cursor::new(bytes)).with_guessed_format()?)
}

fn texels(bytes: &[u8]) -> Result<usize, Fault> {
    match open(bytes)?.into_dimensions() {
        Ok((width, height)) => Ok((width as usize).saturating_mul(height as usize)),
        // The decoder will not even measure it.
        Err(ImageError::Limits(_)) => Ok(usize::MAX),
        Err(ImageError::Unsupported(_)) => {
            Err(Fault::unsupported("an image that is not PNG or JPEG"))
        }
        Err(error) => Err(Fault::malformed(error)),
    }
}

fn decode(bytes: &[u8]) -> Result<Texture, Fault> {
    // The decoder's own allowance covers the pixels too, which have been counted already.
    let mut limits = image::Limits::default();
    let pixel_bytes = (texels(bytes)? as u64).saturating_mul(8);
    limits.max_alloc = limits
        .max_alloc
        .map(|most| most.saturating_add(pixel_bytes));
    let mut reader = open(bytes)?;
    reader.limits(limits);
    let image = reader.decode().map_err(Fault::malformed)?.into_rgba8();
    Texture::new(image.width(), image.height(), &image).map_err(Fault::malformed)
}
