//! glTF materials, as the terms of a [`Paint`] and their maps.

use std::collections::HashMap;
use std::hash::Hash;

use bsp_geom::MaterialId;
use glam::{Affine2, Vec2, Vec3, Vec4};
use serde_json::value::RawValue;

use super::accessor::Document;
use super::container;
use super::schema::{self, Root, TextureInfo, item};
use crate::import::colors;
use crate::import::images::{ImageId, Images};
use crate::import::limits::Limit;
use crate::import::paint::{Paint, Term};
use crate::import::problem::{Fault, Within, quoted};
use crate::import::reading::{Defect, Reading};
use crate::import::textures::{Map, Textures};
use crate::model::Model;
use crate::{AlphaMode, Color, Filter, Material, Sampler, Wrap};

/// A material, and how its primitives get their texture coordinates.
#[derive(Clone, Copy)]
pub(super) struct MaterialUse {
    pub(super) id: MaterialId,
    /// The number of the `TEXCOORD` set and its transform, if there is a texture.
    pub(super) mapping: Option<(u32, Affine2)>,
    /// Whether its colour depends on the size at which a mesh is shown.
    pub(super) has_volume: bool,
}

/// Things that were read: once, or if they depend on a node's scale, once for each range of scales.
pub(super) struct BySize<K, V>(HashMap<(K, Option<i32>), V>);

impl<K, V> Default for BySize<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Copy + Eq + Hash, V: Copy> BySize<K, V> {
    /// Scales within about 9% of each other give colours that look alike.
    fn range(scale: f64) -> i32 {
        (8.0 * scale.log2()).round() as i32
    }

    pub(super) fn get(&self, key: K, scale: f64) -> Option<V> {
        let sized = || self.0.get(&(key, Some(Self::range(scale))));
        self.0.get(&(key, None)).or_else(sized).copied()
    }

    pub(super) fn insert(&mut self, key: K, scale: Option<f64>, value: V) {
        self.0.insert((key, scale.map(Self::range)), value);
    }
}

/// The materials that primitives have asked for. The others' textures are never loaded.
pub(super) struct Materials<'a> {
    chosen: BySize<Choice, MaterialUse>,
    textures: &'a mut Textures,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Choice {
    Listed(usize),
    Plain { tinted: bool, has_faces: bool },
}

impl<'a> Materials<'a> {
    pub(super) fn new(textures: &'a mut Textures) -> Self {
        Self {
            chosen: BySize::default(),
            textures,
        }
    }

    /// Counts the materials that are malformed, and that nothing asked for.
    pub(super) fn check_unused(&self, root: &Root, reading: &mut Reading<'_>) {
        for (index, json) in root.materials.iter().enumerate() {
            if self.chosen.get(Choice::Listed(index), 1.0).is_none()
                && let Err(fault) = parse(json).within("material", index)
            {
                reading.tolerate(Defect::Material, 1, || fault);
            }
        }
    }

    /// The material of a primitive that is shown `scale` times its own size.
    pub(super) fn get(
        &mut self,
        primitive: &schema::Primitive,
        scale: f64,
        document: &Document<'_>,
        model: &mut Model,
        reading: &mut Reading<'_>,
    ) -> Result<MaterialUse, Fault> {
        let plain = Choice::Plain {
            tinted: primitive.attributes.contains_key("COLOR_0"),
            has_faces: primitive.mode.is_none_or(|mode| mode >= 4),
        };
        let choice = primitive.material.map_or(plain, Choice::Listed);
        if let Some(look) = self.chosen.get(choice, scale) {
            return Ok(look);
        }
        let look = match choice {
            Choice::Listed(index) => {
                let material = item(&document.root.materials, "material", index)?;
                parse(material)
                    .and_then(|it| read(&it, scale, document, model, self.textures, reading))
                    .within("material", index)?
            }
            // The specification's default is a rough white metal, which looks grey when it is lit.
            Choice::Plain { tinted, has_faces } => {
                let look = read(
                    &schema::Material::default(),
                    scale,
                    document,
                    model,
                    self.textures,
                    reading,
                )?;
                model.materials[look.id.0 as usize].color = if has_faces && !tinted {
                    Color::rgb(0.8, 0.8, 0.8)
                } else {
                    colors::plain(tinted, has_faces)
                };
                look
            }
        };
        self.chosen
            .insert(choice, look.has_volume.then_some(scale), look);
        Ok(look)
    }
}

fn parse(json: &RawValue) -> Result<schema::Material, Fault> {
    serde_json::from_str(json.get())
        .map_err(|error| Fault::malformed(format_args!("{error} within it")))
}

fn read(
    source: &schema::Material,
    scale: f64,
    document: &Document<'_>,
    model: &mut Model,
    textures: &mut Textures,
    reading: &mut Reading<'_>,
) -> Result<MaterialUse, Fault> {
    reading.spend(Limit::Materials, 1)?;
    let mut material = Material::default();
    material.name.clone_from(&source.name);
    material.double_sided = source.double_sided;
    material.unlit = source.extensions.unlit.is_some();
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
    let (mut paint, infos) = paint(source);
    let has_volume = paint.has(Term::Thickness);
    // Thickness is measured in the mesh's space, and the attenuation's distance in the world's.
    paint[Term::Thickness] *= scale as f32;
    // A texture that a zero multiplies cannot show, unless by its alpha.
    let has_alpha = material.alpha_mode != AlphaMode::Opaque;
    let (mut maps, mut first) = (Vec::new(), None);
    for (term, info) in infos {
        let Some(info) = info.filter(|_| paint.has(term) || (term == Term::Base && has_alpha))
        else {
            continue;
        };
        let found = texture(info, document, &mut textures.images, reading);
        // The other maps only refine the look.
        let found = if term == Term::Base {
            found?
        } else {
            reading.optional(found)?.flatten()
        };
        if let Some((image, sampler)) = found {
            let is_aligned = first.get_or_insert((mapping(info), sampler)).0 == mapping(info);
            maps.push(Map {
                term,
                image,
                is_aligned,
            });
        } else {
            paint.remove(term);
        }
    }
    let (mapping, sampler) = first.unzip();
    let sampler = sampler.unwrap_or_default();
    let id = textures.add_material(material, paint, maps, sampler, model, reading)?;
    Ok(MaterialUse {
        id,
        mapping,
        has_volume,
    })
}

/// The factor of each term, and the texture that multiplies it.
fn paint(source: &schema::Material) -> (Paint, [(Term, Option<&TextureInfo>); 6]) {
    let encode =
        |linear: Vec3| Vec4::from(Color::from_linear(linear.extend(1.0).into()).to_array());
    let (extensions, metallic) = (&source.extensions, &source.pbr_metallic_roughness);
    let glossy = extensions.specular_glossiness.as_ref();
    let (base, base_texture) = match glossy {
        Some(it) => (it.diffuse_factor, &it.diffuse_texture),
        None => (metallic.base_color_factor, &metallic.base_color_texture),
    };
    let mut paint = Paint::new(base.map_or(Color::WHITE, Color::from_linear));
    if let Some(glossy) = glossy {
        paint[Term::Shine] = encode(glossy.specular_factor.map_or(Vec3::ONE, Vec3::from));
    }
    // An unlit material has its emission only for viewers that do not know that extension.
    if let (&[r, g, b, ..], None) = (&source.emissive_factor[..], extensions.unlit) {
        let strength = extensions.strength.emissive_strength.unwrap_or(1.0);
        let glow = Vec3::new(r, g, b) * strength;
        paint[Term::Glow] = encode(glow.clamp(Vec3::ZERO, Vec3::splat(1e6)));
    }
    paint[Term::Transmission] = Vec4::splat(extensions.transmission.transmission_factor);
    if paint.has(Term::Transmission) {
        let metal = metallic.metallic_factor.unwrap_or(1.0);
        paint[Term::Metal] = Vec4::splat(if glossy.is_some() { 0.0 } else { metal });
        let volume = &extensions.volume;
        if let (Some(color), Some(distance)) =
            (volume.attenuation_color, volume.attenuation_distance)
            && volume.thickness_factor > 0.0
            && distance > 0.0
        {
            paint[Term::Attenuation] = Vec3::from(color).clamp(Vec3::ZERO, Vec3::ONE).extend(1.0);
            paint[Term::Thickness] = Vec4::splat(volume.thickness_factor / distance);
        }
    }
    let infos = [
        (Term::Base, base_texture.as_ref()),
        (
            Term::Shine,
            glossy.and_then(|it| it.specular_glossiness_texture.as_ref()),
        ),
        (Term::Glow, source.emissive_texture.as_ref()),
        (
            Term::Transmission,
            extensions.transmission.transmission_texture.as_ref(),
        ),
        (Term::Metal, metallic.metallic_roughness_texture.as_ref()),
        (
            Term::Thickness,
            extensions.volume.thickness_texture.as_ref(),
        ),
    ];
    (paint, infos)
}

fn texture(
    info: &TextureInfo,
    document: &Document<'_>,
    images: &mut Images,
    reading: &mut Reading<'_>,
) -> Result<Option<(ImageId, Sampler)>, Fault> {
    let texture = item(&document.root.textures, "texture", info.index)?;
    let settings = (texture.sampler).map(|index| item(&document.root.samplers, "sampler", index));
    let settings = settings.transpose()?.map_or_else(Sampler::default, sampler);
    let image = match texture.source.or(texture.extensions.webp.source) {
        Some(index) => image(index, document, images, reading)?,
        None => {
            let label = format!("texture {}", info.index.unwrap_or_default());
            let fault = Fault::unsupported("a format other than PNG, JPEG and WebP, such as KTX2,");
            images.add(label.clone(), reading, |_| Err(fault.at(label)))?
        }
    };
    Ok(image.map(|image| (image, settings)))
}

fn mapping(info: &TextureInfo) -> (u32, Affine2) {
    let transform = &info.extensions.transform;
    let scale = transform.scale.map_or(Vec2::ONE, Vec2::from);
    let affine =
        Affine2::from_scale_angle_translation(scale, -transform.rotation, transform.offset.into());
    (transform.tex_coord.unwrap_or(info.tex_coord), affine)
}

fn image(
    index: usize,
    document: &Document<'_>,
    images: &mut Images,
    reading: &mut Reading<'_>,
) -> Result<Option<ImageId>, Fault> {
    let image = item(&document.root.images, "image", index)?;
    if let Some(name) = image.uri.as_deref().and_then(container::file_name) {
        return images.file(&name, reading);
    }
    images.add(format!("image {index}"), reading, |reading| {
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
