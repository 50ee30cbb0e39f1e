//! The one colour and opacity that a person would recognise in a file's material.
//!
//! Files describe how surfaces answer light, and a painter has only a colour. Every format states
//! its material as the same few terms, which are mixed here: once for a plain material, and for
//! each texel of a textured one.

use std::ops::{Index, IndexMut};

use glam::{Vec3, Vec4};

use crate::{Color, Material};

/// Clear glass shows by reflection and refraction, which are not drawn, so it keeps this much opacity.
const LEAST_GLASS_OPACITY: f32 = 0.25;
/// A colour with no channel above this passes for black.
const BLACK_BELOW: f32 = 0.1;
/// Paint and plastic reflect less than this, and metals more than twice as much.
const GLOSS_BELOW: f32 = 0.25;

/// One thing that a material says about a spot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// The diffuse colour, with alpha.
    Base,
    /// The colour of reflections. It stands in for a black base, as mirrors and metals have.
    Shine,
    /// The colour that it gives off.
    Glow,
    /// In alpha, a further factor of alpha.
    Cutout,
    /// In red, the share of light that passes through.
    Transmission,
    /// In blue, the share that is metal, and so lets nothing through.
    Metal,
    /// The share of each linear colour that is left after a thickness of 1.
    Attenuation,
    /// In green, how far the light that passes through has to go.
    Thickness,
}

/// A value for each [`Term`]. Colours are sRGB.
#[derive(Clone, Copy, Debug)]
pub(super) struct Paint([Vec4; 8]);

impl Paint {
    /// Matt and opaque.
    pub(super) fn new(base: Color) -> Self {
        let mut paint = Self([Vec4::ZERO; 8]);
        (paint[Term::Base], paint[Term::Cutout]) = (base.to_array().into(), Vec4::ONE);
        paint
    }

    /// Whether it differs from a material that does not have this term.
    pub(super) fn has(&self, term: Term) -> bool {
        self[term].truncate().max_element() > 0.0
    }

    /// Takes a term away. The base stays, since every material has one.
    pub(super) fn remove(&mut self, term: Term) {
        match term {
            Term::Base => {}
            Term::Cutout => self[term] = Vec4::ONE,
            _ => self[term] = Vec4::ZERO,
        }
    }

    /// The share of light that passes through.
    fn passing(&self) -> f32 {
        self[Term::Transmission].x * (1.0 - self[Term::Metal].z)
    }

    /// What its volume makes of white. Only the light that passes through takes that colour.
    pub(super) fn tint(&self) -> Vec4 {
        let thickness = self[Term::Thickness].y;
        if thickness > 0.0 {
            let left = Color::from_linear(self[Term::Attenuation].powf(thickness).into());
            Vec4::ONE.lerp(left.to_array().into(), self.passing().clamp(0.0, 1.0))
        } else {
            Vec4::ONE
        }
    }

    /// The colour that light brings out.
    fn lit(&self) -> Vec3 {
        let base = (self[Term::Base] * self.tint()).truncate();
        let shine = self[Term::Shine].truncate();
        let blackness = (2.0 - base.max_element() / BLACK_BELOW).clamp(0.0, 1.0);
        let polish = (shine.max_element() / GLOSS_BELOW - 1.0).clamp(0.0, 1.0);
        base + (shine - base) * (blackness * polish)
    }

    #[inline]
    pub(super) fn color(&self) -> Color {
        let (mut color, glow) = (self.lit(), self[Term::Glow].truncate());
        if self.has(Term::Glow) {
            // Light adds up about as the squares of sRGB values do. A lamp that is brighter than
            // white keeps its hue.
            color = (color * color + glow * glow).map(f32::sqrt);
            color /= color.max_element().max(1.0);
        }
        let alpha = self[Term::Base].w * self[Term::Cutout].w;
        color.extend(alpha).to_array().into()
    }

    #[inline]
    pub(super) fn opacity(&self) -> f32 {
        (1.0 - self.passing()).clamp(LEAST_GLASS_OPACITY, 1.0)
    }

    /// Gives a material this look all over. What glows more than it reflects is left unshaded.
    pub(super) fn apply(&self, material: &mut Material) {
        (material.color, material.opacity) = (self.color(), self.opacity());
        material.unlit |= self[Term::Glow].truncate().max_element() > self.lit().max_element();
    }

    /// Equal for equal paints.
    pub(super) fn bits(&self) -> [[u32; 4]; 8] {
        self.0.map(|term| term.to_array().map(f32::to_bits))
    }
}

pub(super) fn is_black(color: Vec3) -> bool {
    color.max_element() < BLACK_BELOW
}

impl Index<Term> for Paint {
    type Output = Vec4;

    fn index(&self, term: Term) -> &Vec4 {
        &self.0[term as usize]
    }
}

impl IndexMut<Term> for Paint {
    fn index_mut(&mut self, term: Term) -> &mut Vec4 {
        &mut self.0[term as usize]
    }
}
