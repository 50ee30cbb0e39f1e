//! Evaluating a brush on several pixels of a row at once.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

use super::brush::{Brush, Interpolator};
use super::context::Context;
use crate::painting::shading::AMBIENT;
use crate::{AlphaMode, Material, Texture};

/// How many pixels are shaded or blended at once. It is the same on every processor.
pub(super) const LANES: usize = 8;
/// The centres of those pixels, from the left edge of the first.
pub(super) const CENTERS: [f32; LANES] = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5];

/// Those of some columns that are among the `LANES` from `left`.
#[inline(always)]
pub(super) fn in_group(columns: &Range<usize>, left: usize) -> Range<usize> {
    columns.start.max(left)..columns.end.min(left + LANES)
}

/// A brush, ready to give colours.
#[derive(Clone, Copy)]
pub(super) enum Shader<'a> {
    Solid([f32; 4]),
    Interpolator(&'a Interpolator, &'a Material, Vec3),
}

impl<'a> Shader<'a> {
    #[inline(always)]
    pub(super) fn new(context: &Context<'a>, brush: &'a Brush) -> Self {
        match brush {
            Brush::Solid(color) => Self::Solid(*color),
            Brush::Varying(gradient) => Self::gradient(context, gradient),
        }
    }

    #[inline(always)]
    pub(super) fn gradient(context: &Context<'a>, gradient: &'a Interpolator) -> Self {
        let material = context.drawing.shape(gradient.shape).material;
        Self::Interpolator(gradient, material, context.light)
    }

    /// Premultiplied red, green, blue and alpha at the centres of the pixels from a column and row.
    #[inline(always)]
    pub(super) fn colors<S: Simd>(&self, simd: S, at: [usize; 2]) -> [f32x8<S>; 4] {
        match *self {
            Self::Solid([r, g, b, a]) => [
                f32x8::splat(simd, r),
                f32x8::splat(simd, g),
                f32x8::splat(simd, b),
                f32x8::splat(simd, a),
            ],
            Self::Interpolator(gradient, material, light) => {
                shade(simd, gradient, material, light, at)
            }
        }
    }
}

/// A centre may lie outside the triangle, where only some of the pixel's samples are inside. It is
/// used all the same, so that the fragments of a triangle agree, and the result is clamped.
#[inline(always)]
fn shade<S: Simd>(
    simd: S,
    gradient: &Interpolator,
    material: &Material,
    light: Vec3,
    [x, y]: [usize; 2],
) -> [f32x8<S>; 4] {
    let x = f32x8::load_array(simd, CENTERS) + (x as f32 - gradient.origin[0]);
    let y = y as f32 + 0.5 - gradient.origin[1];
    let [second, third, sum] = gradient.planes;
    let inverse = f32x8::splat(simd, 1.0) / plane(sum, x, y);
    let weights = [plane(second, x, y) * inverse, plane(third, x, y) * inverse];
    let [r, g, b, a, u, v, normal_x, normal_y, normal_z] = &gradient.attributes;
    let mut color = [
        mix(r, weights),
        mix(g, weights),
        mix(b, weights),
        mix(a, weights),
    ];

    if let Some(texture) = &material.texture {
        let uv = [mix(u, weights), mix(v, weights)].map(f32x8::to_array);
        let texels = look_up(texture, gradient, &uv, &inverse.to_array());
        for (channel, texels) in color.iter_mut().zip(texels) {
            *channel *= f32x8::load_array(simd, texels);
        }
    }
    let brightness = match gradient.brightness {
        Some(flat) => f32x8::splat(simd, flat),
        None => {
            let (x, y, z) = (
                mix(normal_x, weights),
                mix(normal_y, weights),
                mix(normal_z, weights),
            );
            let cosine = (x * light.x + y * light.y + z * light.z) / (x * x + y * y + z * z).sqrt();
            let exposure = unit(cosine * 0.5 + 0.5);
            exposure * exposure * (1.0 - AMBIENT) + AMBIENT
        }
    };
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    let alpha = match material.alpha_mode {
        AlphaMode::Opaque => one,
        AlphaMode::Mask { cutoff } => color[3].simd_ge(cutoff).select(one, zero),
        AlphaMode::Blend => color[3],
    };
    let alpha = unit(unit(alpha) * material.opacity);
    let scale = brightness * alpha;
    [
        unit(color[0]) * scale,
        unit(color[1]) * scale,
        unit(color[2]) * scale,
        alpha,
    ]
}

#[inline(always)]
fn plane<S: Simd>([per_x, per_y, base]: [f32; 3], x: f32x8<S>, y: f32) -> f32x8<S> {
    x * per_x + (y * per_y + base)
}

#[inline(always)]
fn mix<S: Simd>(&[first, to_second, to_third]: &[f32; 3], weights: [f32x8<S>; 2]) -> f32x8<S> {
    weights[0] * to_second + weights[1] * to_third + first
}

/// Clamps to 0..=1, with 0 for NaN. `max` would treat NaN as the processor likes.
#[inline(always)]
fn unit<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    let zero = f32x8::splat(value.simd, 0.0);
    value.simd_gt(zero).select(value, zero).min(1.0)
}

/// The texture's channels at each pixel. `inverse` is the reciprocal of the weights' divisor.
fn look_up(
    texture: &Texture,
    gradient: &Interpolator,
    uv: &[[f32; LANES]; 2],
    inverse: &[f32; LANES],
) -> [[f32; LANES]; 4] {
    let [second, third, sum] = gradient.planes;
    let mut channels = [[0.0; LANES]; 4];
    for lane in 0..LANES {
        // The quotient rule gives each coordinate's change across the pixel.
        let change = |coordinate: usize, axis: usize| {
            let [first, to_second, to_third] = gradient.attributes[4 + coordinate];
            let rise = to_second * second[axis] + to_third * third[axis];
            (rise - (uv[coordinate][lane] - first) * sum[axis]) * inverse[lane]
        };
        let footprint = [[change(0, 0), change(1, 0)], [change(0, 1), change(1, 1)]];
        let texel = texture.sample([uv[0][lane], uv[1][lane]], footprint);
        for (channel, value) in channels.iter_mut().zip(texel.to_array()) {
            channel[lane] = value;
        }
    }
    channels
}
