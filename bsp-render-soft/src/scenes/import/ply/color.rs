//! The ways in which a PLY element gives a colour.

use super::body::Row;
use super::header::{Element, Scalar};
use crate::Color;

/// The constant spherical harmonic, 1 / (2√π).
const HARMONIC: f64 = 0.282_094_791_773_878_14;

pub(super) enum ColorProperties {
    /// For red, green, blue and alpha: the property, and its value at full strength.
    Channels([Option<(usize, f64)>; 4]),
    /// A Gaussian splat's first harmonics, and the logit of its opacity.
    Splat([usize; 3], Option<usize>),
}

impl ColorProperties {
    pub(super) fn find(element: &Element) -> Option<Self> {
        let names = [
            ["red", "diffuse_red", "r"],
            ["green", "diffuse_green", "g"],
            ["blue", "diffuse_blue", "b"],
            ["alpha", "diffuse_alpha", "a"],
        ];
        let channels = names.map(|names| {
            let property = element.find(&names, false)?;
            let full = match element.properties[property].scalar {
                Scalar::Float | Scalar::Double => 1.0,
                Scalar::Unsigned(2) => 65535.0,
                _ => 255.0,
            };
            Some((property, full))
        });
        if channels[..3].iter().all(Option::is_some) {
            return Some(Self::Channels(channels));
        }
        let harmonics = element.find_all([&["f_dc_0"], &["f_dc_1"], &["f_dc_2"]])?;
        Some(Self::Splat(harmonics, element.find(&["opacity"], false)))
    }

    pub(super) fn read(&self, row: &Row<'_>) -> Color {
        let values = match *self {
            Self::Channels(channels) => {
                channels.map(|channel| channel.map_or(1.0, |(it, full)| row.scalar(it) / full))
            }
            Self::Splat(harmonics, logit) => {
                let [r, g, b] =
                    harmonics.map(|it| (0.5 + HARMONIC * row.scalar(it)).clamp(0.0, 1.0));
                [
                    r,
                    g,
                    b,
                    logit.map_or(1.0, |it| 1.0 / (1.0 + (-row.scalar(it)).exp())),
                ]
            }
        };
        values.map(|value| value as f32).into()
    }
}
