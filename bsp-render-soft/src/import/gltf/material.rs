//! glTF materials: base colour, its texture, and what makes them translucent.

use std::collections::HashMap;

use bsp_geom::MaterialId;
use glam::{Affine2, Vec2};

use super::accessor::Document;
use super::container;
use super::schema::{self, TextureInfo, item};
use crate::import::problem::{Fault, Within, quoted};
use crate::import::reading::Reading;
use crate::import::textures::ImageId;
use crate::import::{Limit, colors};
use crate::model::Model;
use crate::{AlphaMode, Color, Filter, Material, Sampler, Wrap};

/// Clear glass shows by reflection and refraction, which are not drawn, so it keeps this much opacity.
const LEAST_GLASS_OPACITY: f32 = 0.25;

/// A material, and how its primitives get their texture coordinates.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub(super) id: MaterialId,
    /// The number of the `TEXCOORD` set and its transform, if there is a texture.
    pub(super) mapping: Option<(u32, Affine2)>,
}

/// The materials that primitives have asked for. The others' textures are never loaded.
#[derive(Default)]
pub(super) struct Looks(HashMap<Choice, Look>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Choice {
    Listed(usize),
    Plain { tinted: bool, has_faces: bool },
}

impl Looks {
    pub(super) fn get(
        &mut self,
        primitive: &schema::Primitive,
        document: &Document<'_>,
        model: &mut Model,
        reading: &mut Reading<'_>,
    ) -> Result<Look, Fault> {
        let plain = Choice::Plain {
            tinted: primitive.attributes.contains_key("COLOR_0"),
            has_faces: primitive.mode.is_none_or(|mode| mode >= 4),
        };
        let choice = primitive.material.map_or(plain, Choice::Listed);
        if let Some(&look) = self.0.get(&choice) {
            return Ok(look);
        }
        let look = match choice {
            Choice::Listed(index) => {
                let material = item(&document.root.materials, "material", index)?;
                read(material, document, model, reading).within("material", index)?
            }
            // The specification's default is a rough white metal, which looks grey when it is lit.
            Choice::Plain { tinted, has_faces } => {
                let look = read(&schema::Material::default(), document, model, reading)?;
                model.materials[look.id.0 as usize].color = if has_faces && !tinted {
                    Color::rgb(0.8, 0.8, 0.8)
                } else {
                    colors::plain(tinted, has_faces)
                };
                look
            }
        };
        self.0.insert(choice, look);
        Ok(look)
    }
}

fn read(
    source: &schema::Material,
    document: &Document<'_>,
    model: &mut Model,
    reading: &mut Reading<'_>,
) -> Result<Look, Fault> {
    reading.spend(Limit::Materials, 1)?;
    let extensions = &source.extensions;
    let base = extensions
        .specular_glossiness
        .as_ref()
        .unwrap_or(&source.pbr_metallic_roughness);
    let mut material = Material::new(
        base.base_color_factor
            .map_or(Color::WHITE, Color::from_linear),
    );
    material.name.clone_from(&source.name);
    material.double_sided = source.double_sided;
    material.unlit = extensions.unlit.is_some();
    material.opacity =
        (1.0 - extensions.transmission.transmission_factor).clamp(LEAST_GLASS_OPACITY, 1.0);
    material.alpha_mode = match source.alpha_mode.as_deref() {
        None | Some("OPAQUE") => AlphaMode::Opaque,
        Some("MASK") => AlphaMode::Mask {
            cutoff: source.alpha_cutoff.unwrap_or(0.5),
        },
        Some("BLEND") => AlphaMode::Blend,
        Some(other) => {
            return Err(Fault::malformed(format_args!(
                "{} is not an alphaMode",
                quoted(other)
            )));
        }
    };
    let id = model.add_material(material);
    let mut mapping = None;
    if let Some(info) = &base.base_color_texture {
        let texture = item(&document.root.textures, "texture", info.index)?;
        let settings = texture
            .sampler
            .map(|index| item(&document.root.samplers, "sampler", index));
        let settings = settings.transpose()?.map_or_else(Sampler::default, sampler);
        if let Some(image) = image(texture, document, reading)? {
            reading.apply_texture(id, image, settings);
            mapping = Some(self::mapping(info));
        }
    }
    Ok(Look { id, mapping })
}

fn mapping(info: &TextureInfo) -> (u32, Affine2) {
    let transform = &info.extensions.transform;
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    let affine =
        Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
    (transform.tex_coord.unwrap_or(info.tex_coord), affine)
}

fn image(
    texture: &schema::Texture,
    document: &Document<'_>,
    reading: &mut Reading<'_>,
) -> Result<Option<ImageId>, Fault> {
    let Some(index) = texture.source else {
        reading.warn(Fault::unsupported(
            "a texture that has no PNG or JPEG source",
        ));
        return Ok(None);
    };
    let image = item(&document.root.images, "image", index)?;
    if let Some(name) = image.uri.as_deref().and_then(container::file_name) {
        return reading.image_file(&name);
    }
    reading.image(format!("image {index}"), |reading| {
        let bytes = match &image.uri {
            Some(uri) => container::resolve(uri, reading),
            None => document.view(image.buffer_view).and_then(|(bytes, _)| {
                // Any number of images may name one view, and each is a copy.
                reading.spend(Limit::References, 1)?;
                reading.spend(Limit::FileBytes, bytes.len())?;
                Ok(bytes.to_vec())
            }),
        };
        bytes.within("image", index)
    })
}

/// The numbers are OpenGL's.
fn sampler(source: &schema::Sampler) -> Sampler {
    use Filter::{Linear, Nearest};
    let (minify, mipmap) = match source.min_filter {
        9728 => (Nearest, None),
        9729 => (Linear, None),
        9984 => (Nearest, Some(Nearest)),
        9985 => (Linear, Some(Nearest)),
        9986 => (Nearest, Some(Linear)),
        _ => (Linear, Some(Linear)),
    };
    let wrap = [source.wrap_s, source.wrap_t].map(|wrap| match wrap {
        33071 => Wrap::ClampToEdge,
        33648 => Wrap::MirroredRepeat,
        _ => Wrap::Repeat,
    });
    let magnify = if source.mag_filter == 9728 {
        Nearest
    } else {
        Linear
    };
    Sampler {
        magnify,
        minify,
        mipmap,
        wrap,
    }
}
