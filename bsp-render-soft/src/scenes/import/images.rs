//! Images are measured as they are met and decoded last, so that a file is refused before the slow part.

use std::collections::HashMap;
use std::io::Cursor;

use image::{ImageError, ImageFormat, ImageReader};

use super::limits::Limit;
use super::problem::{Fault, quoted};
use super::reading::Reading;
use crate::Texture;

#[derive(Default)]
pub(super) struct Images {
    list: Vec<EncodedImage>,
    /// `None` for an image that was found unusable, and warned of once.
    by_label: HashMap<String, Option<ImageId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ImageId(usize);

struct EncodedImage {
    label: String,
    /// Those that have not yet been counted against the limit.
    unspent_texels: usize,
    state: Progress,
}

enum Progress {
    Encoded(Vec<u8>),
    Decoded(Texture),
    Unusable,
}

impl Images {
    /// The image in the file `name`, or a warning.
    pub(super) fn file(
        &mut self,
        name: &str,
        reading: &mut Reading<'_>,
    ) -> Result<Option<ImageId>, Fault> {
        self.add(name.to_owned(), reading, |reading| {
            reading.fetch(name).map_err(|fault| fault.at("texture"))
        })
    }

    /// The image that `label` stands for, or a warning. `bytes` is called the first time only.
    pub(super) fn add(
        &mut self,
        label: String,
        reading: &mut Reading<'_>,
        bytes: impl FnOnce(&mut Reading<'_>) -> Result<Vec<u8>, Fault>,
    ) -> Result<Option<ImageId>, Fault> {
        if let Some(&known) = self.by_label.get(&label) {
            return Ok(known);
        }
        let measured = bytes(reading).and_then(|bytes| {
            Ok(EncodedImage {
                unspent_texels: texels(&bytes, &label)
                    .map_err(|fault| at_texture(fault, &label))?,
                label: label.clone(),
                state: Progress::Encoded(bytes),
            })
        });
        let id = reading.optional(measured)?.map(|image| {
            self.list.push(image);
            ImageId(self.list.len() - 1)
        });
        self.by_label.insert(label, id);
        Ok(id)
    }

    /// Counts an image against the limit, once.
    pub(super) fn reserve(&mut self, id: ImageId, reading: &mut Reading<'_>) -> Result<(), Fault> {
        let image = &mut self.list[id.0];
        (reading.spend(Limit::Texels, image.unspent_texels))
            .map_err(|fault| at_texture(fault, &image.label))?;
        image.unspent_texels = 0;
        Ok(())
    }

    /// The image's texels, or one warning if it is corrupt or there is no room left for it.
    pub(super) fn decoded(&mut self, id: ImageId, reading: &mut Reading<'_>) -> Option<Texture> {
        let reserved = self.reserve(id, reading);
        let EncodedImage { label, state, .. } = &mut self.list[id.0];
        if let Progress::Encoded(bytes) = state {
            let decoded =
                reserved.and_then(|()| decode(bytes, label).map_err(|it| at_texture(it, label)));
            *state = decoded.map_or_else(
                |fault| {
                    reading.warn(fault);
                    Progress::Unusable
                },
                Progress::Decoded,
            );
        }
        match state {
            Progress::Decoded(texture) => Some(texture.clone()),
            _ => None,
        }
    }
}

fn at_texture(fault: Fault, label: &str) -> Fault {
    fault.at(format_args!("texture {}", quoted(label)))
}

/// The first bytes tell the format. TGA has no such mark, so there the name does.
fn open<'a>(bytes: &'a [u8], label: &str) -> Result<ImageReader<Cursor<&'a [u8]>>, Fault> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    // A true-colour TGA begins as an icon file may.
    if matches!(reader.format(), None | Some(ImageFormat::Ico))
        && matches!(ImageFormat::from_path(label), Ok(ImageFormat::Tga))
    {
        reader.set_format(ImageFormat::Tga);
    }
    Ok(reader)
}

fn texels(bytes: &[u8], label: &str) -> Result<usize, Fault> {
    match open(bytes, label)?.into_dimensions() {
        Ok((width, height)) => Ok((width as usize).saturating_mul(height as usize)),
        // The decoder will not even measure it.
        Err(ImageError::Limits(_)) => Ok(usize::MAX),
        Err(ImageError::Unsupported(_)) => Err(Fault::unsupported("its image format")),
        Err(error) => Err(Fault::malformed(error)),
    }
}

fn decode(bytes: &[u8], label: &str) -> Result<Texture, Fault> {
    // The decoder's own allowance covers the pixels too, which have been counted already.
    let mut limits = image::Limits::default();
    let pixel_bytes = (texels(bytes, label)? as u64).saturating_mul(8);
    limits.max_alloc = limits
        .max_alloc
        .map(|most| most.saturating_add(pixel_bytes));
    let mut reader = open(bytes, label)?;
    reader.limits(limits);
    let may_pad = matches!(reader.format(), Some(ImageFormat::Tga | ImageFormat::Bmp));
    let mut image = reader.decode().map_err(Fault::malformed)?.into_rgba8();
    // Older programs fill the fourth byte with zeros, and do not mean it as alpha.
    if may_pad && image.pixels().all(|pixel| pixel[3] == 0) {
        image.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    Texture::new(image.width(), image.height(), &image).map_err(Fault::malformed)
}
