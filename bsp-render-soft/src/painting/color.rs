//! Colours, which are multiplied and blended as sRGB values, as in SVG.

use std::ops::Mul;

/// A colour as sRGB values from 0 to 1, with an opacity that is not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

impl Color {
    /// Opaque white, which leaves a colour that it multiplies unchanged.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// No colour at all.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);

    /// An opaque colour.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// A colour of opacity `a`.
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// The same colour at opacity `a`.
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// Encodes linear light, in which glTF gives its colours. Opacity is unchanged.
    pub fn from_linear([r, g, b, a]: [f32; 4]) -> Self {
        let encode = |value: f32| {
            if value <= 0.003_130_8 {
                12.92 * value
            } else {
                1.0 + 1.055 * (value.powf(1.0 / 2.4) - 1.0)
            }
        };
        Self::rgba(encode(r), encode(g), encode(b), a)
    }

    /// The colour whose channels are `bytes`, from 0 to 255.
    pub fn from_rgba8(bytes: [u8; 4]) -> Self {
        bytes.map(|byte| f32::from(byte) / 255.0).into()
    }

    /// The nearest colour with channels from 0 to 255.
    pub fn to_rgba8(self) -> [u8; 4] {
        self.to_array().map(|value| (value * 255.0 + 0.5) as u8)
    }

    /// Red, green, blue and opacity.
    pub const fn to_array(self) -> [f32; 4] {
        [self.r, self.g, self.b, self.a]
    }

    /// Every channel brought into range, with 0 for NaN.
    pub(crate) fn clamped(self) -> Self {
        let clamp = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
        self.to_array().map(clamp).into()
    }

    /// The colour under light of the given brightness.
    pub(crate) fn lit(self, brightness: f32) -> Self {
        self * Self::rgb(brightness, brightness, brightness)
    }
}

impl From<[f32; 4]> for Color {
    fn from([r, g, b, a]: [f32; 4]) -> Self {
        Self { r, g, b, a }
    }
}

impl Mul for Color {
    type Output = Self;

    fn mul(self, by: Self) -> Self {
        Self::rgba(self.r * by.r, self.g * by.g, self.b * by.b, self.a * by.a)
    }
}
