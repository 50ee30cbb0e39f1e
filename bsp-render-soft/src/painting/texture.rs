//! Images on surfaces, and glTF's ways to sample them.

use std::fmt;
use std::sync::Arc;

use glam::{Vec2, Vec4};

use crate::Color;

/// How a value between texels, or between mipmap levels, is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    /// The nearest one is taken.
    Nearest,
    /// The neighbours are blended.
    #[default]
    Linear,
}

/// What a texture shows outside coordinates 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wrap {
    /// Copies of itself.
    #[default]
    Repeat,
    /// Copies of itself, every other one mirrored.
    MirroredRepeat,
    /// Its outermost texels.
    ClampToEdge,
}

impl Wrap {
    fn texel(self, index: i32, size: i32) -> usize {
        if (0..size).contains(&index) {
            return index as usize;
        }
        (match self {
            Self::Repeat => index.rem_euclid(size),
            Self::MirroredRepeat => {
                let index = index.rem_euclid(2 * size);
                index.min(2 * size - 1 - index)
            }
            Self::ClampToEdge => index.clamp(0, size - 1),
        }) as usize
    }
}

/// How a texture is read. The default repeats, and filters trilinearly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampler {
    /// Applies where a texel is larger than a pixel.
    pub magnify: Filter,
    /// Applies where a texel is smaller than a pixel.
    pub minify: Filter,
    /// Applies between mipmap levels. With `None`, only the full-size image is read.
    pub mipmap: Option<Filter>,
    /// Applies to u and to v.
    pub wrap: [Wrap; 2],
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            magnify: Filter::Linear,
            minify: Filter::Linear,
            mipmap: Some(Filter::Linear),
            wrap: [Wrap::Repeat; 2],
        }
    }
}

/// Why some bytes are not a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TextureError {
    /// A side is out of range.
    #[error("a texture's sides must be from 1 to 2^24 texels, not {0}")]
    Side(u32),
    /// There are not four bytes for each texel.
    #[error("a texture of that size takes {needed} bytes of RGBA, not {given}")]
    Length {
        /// Four for each texel.
        needed: u64,
        /// How many there are.
        given: usize,
    },
}

/// An image with its mipmaps and a sampler. Clones share the image.
///
/// Coordinates (0, 0) are the top left corner and (1, 1) the bottom right, as in glTF.
#[derive(Clone)]
pub struct Texture {
    levels: Arc<[Level]>,
    mean: Color,
    least_alpha: f32,
    sampler: Sampler,
}

struct Level {
    width: usize,
    height: usize,
    texels: Vec<[u8; 4]>,
}

impl Texture {
    /// Takes rows of sRGB red, green, blue and unpremultiplied alpha bytes, top row first.
    ///
    /// # Errors
    /// If a side is 0 or too long for `f32` to address, or `rgba` is not `4 * width * height` bytes.
    pub fn new(width: u32, height: u32, rgba: &[u8]) -> Result<Self, TextureError> {
        if let Some(side) = [width, height]
            .into_iter()
            .find(|side| !(1..=1 << 24).contains(side))
        {
            return Err(TextureError::Side(side));
        }
        let (needed, given) = (4 * u64::from(width) * u64::from(height), rgba.len());
        if needed != given as u64 {
            return Err(TextureError::Length { needed, given });
        }
        let texels = rgba.as_chunks::<4>().0;
        let mean = [0, 1, 2, 3].map(|channel| {
            let sum: u64 = texels.iter().map(|texel| u64::from(texel[channel])).sum();
            (sum as f64 / (255.0 * texels.len() as f64)) as f32
        });
        let least_alpha = texels.iter().fold(255, |least, texel| texel[3].min(least));
        let full = Level {
            width: width as usize,
            height: height as usize,
            texels: texels.to_vec(),
        };
        Ok(Self {
            levels: std::iter::successors(Some(full), Level::halved).collect(),
            mean: mean.into(),
            least_alpha: f32::from(least_alpha) / 255.0,
            sampler: Sampler::default(),
        })
    }

    /// The same image, read through `sampler`.
    #[must_use]
    pub fn with_sampler(self, sampler: Sampler) -> Self {
        Self { sampler, ..self }
    }

    /// Width and height, in texels.
    pub fn size(&self) -> [u32; 2] {
        [self.levels[0].width as u32, self.levels[0].height as u32]
    }

    /// The bytes that the texture was made from.
    pub fn rgba(&self) -> &[u8] {
        self.levels[0].texels.as_flattened()
    }

    /// The mean of each channel, which flat shading shows in place of the image.
    pub fn mean_color(&self) -> Color {
        self.mean
    }

    pub(crate) fn least_alpha(&self) -> f32 {
        self.least_alpha
    }

    /// The colour at `uv`, for a pixel whose sides span `footprint` in texture coordinates.
    pub fn sample(&self, uv: [f32; 2], footprint: [[f32; 2]; 2]) -> Color {
        let Sampler {
            magnify,
            minify,
            mipmap,
            wrap,
        } = self.sampler;
        let size = Vec2::from(self.size().map(|side| side as f32));
        let [across, down] = footprint.map(|side| (Vec2::from(side) * size).length_squared());
        let detail = 0.5 * coarse_log2(across.max(down));
        let last = self.levels.len() - 1;
        let read = |level: usize, filter| self.levels[level.min(last)].read(uv, filter, wrap);
        let bytes = match mipmap {
            _ if detail <= 0.0 => read(0, magnify),
            None => read(0, minify),
            Some(Filter::Nearest) => read((detail + 0.5) as usize, minify),
            Some(Filter::Linear) => {
                let level = detail as usize;
                let (fine, coarse) = (read(level, minify), read(level + 1, minify));
                blend(fine, coarse, detail - level as f32)
            }
        };
        (bytes / 255.0).to_array().into()
    }
}

/// The logarithm, linear between powers of two. Unlike `log2`, it is the same on every platform.
fn coarse_log2(value: f32) -> f32 {
    (value.abs().to_bits() as i32 - 1f32.to_bits() as i32) as f32 / (1 << 23) as f32
}

/// Exact where `a` and `b` agree, so that an opaque texture stays opaque.
fn blend(a: Vec4, b: Vec4, share: f32) -> Vec4 {
    a + (b - a) * share
}

impl Level {
    fn halved(&self) -> Option<Self> {
        if self.texels.len() == 1 {
            return None;
        }
        let (width, height) = (self.width.div_ceil(2), self.height.div_ceil(2));
        let mut texels = Vec::with_capacity(width * height);
        for y in 0..height {
            let rows = [2 * y, (2 * y + 1).min(self.height - 1)].map(|y| y * self.width);
            texels.extend((0..width).map(|x| {
                let columns = [2 * x, (2 * x + 1).min(self.width - 1)];
                let block = rows.map(|row| columns.map(|column| self.texels[row + column]));
                [0, 1, 2, 3].map(|channel| {
                    let values = block.as_flattened().iter().map(|t| u32::from(t[channel]));
                    ((values.sum::<u32>() + 2) / 4) as u8
                })
            }));
        }
        Some(Self {
            width,
            height,
            texels,
        })
    }

    fn read(&self, [u, v]: [f32; 2], filter: Filter, wrap: [Wrap; 2]) -> Vec4 {
        let column = |x: i32| wrap[0].texel(x, self.width as i32);
        let row = |y: i32| wrap[1].texel(y, self.height as i32) * self.width;
        let texel = |index: usize| Vec4::from(self.texels[index].map(f32::from));
        let (x, y) = (u * self.width as f32, v * self.height as f32);
        if filter == Filter::Nearest {
            return texel(row(split(y).0) + column(split(x).0));
        }
        let ((x, across), (y, down)) = (split(x - 0.5), split(y - 0.5));
        let (left, right) = (column(x), column(x.wrapping_add(1)));
        let along = |row: usize| blend(texel(row + left), texel(row + right), across);
        blend(along(row(y)), along(row(y.wrapping_add(1))), down)
    }
}

/// The floor and the fraction. `floor` itself is a library call on baseline x86-64.
fn split(value: f32) -> (i32, f32) {
    let truncated = value as i32;
    let floor = truncated.wrapping_sub(i32::from(truncated as f32 > value));
    (floor, value - floor as f32)
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Texture")
            .field("size", &self.size())
            .field("sampler", &self.sampler)
            .finish_non_exhaustive()
    }
}
