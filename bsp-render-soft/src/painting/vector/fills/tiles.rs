//! Gives patches their colours.

use std::borrow::Cow;
use std::ops::Range;

use glam::{DVec2, Vec4};

use super::gradients::{Cell, CellCutter};
use super::shader::Shader;
use crate::painting::convex::Polygon;
use crate::painting::parallel::map_in_parallel;
use crate::vector::page::{Ink, Page};
use crate::vector::visibility::Patch;

/// A figure keeps the details of colour that a picture with this many pixels on its longer side has.
const GRAINS: f64 = 800.0;
/// No detail is kept that is finer than this many pixels.
const FINEST_GRAIN: f64 = 0.5;

/// A convex area of one ink, or of one gradient.
#[derive(Clone)]
pub(crate) struct Tile<'a> {
    pub(super) polygon: Cow<'a, [DVec2]>,
    /// The mean, if it has a gradient.
    pub(super) ink: Ink,
    pub(super) gradient: Option<Box<([DVec2; 2], [Ink; 2])>>,
    /// The shapes whose colour it has.
    pub(super) shows: Range<u32>,
}

impl Tile<'_> {
    /// The same area, with each of its inks replaced.
    pub(super) fn reinked(&self, ink: impl Fn(Ink) -> Ink) -> Tile<'_> {
        let gradient = self
            .gradient
            .as_deref()
            .map(|&(ends, inks)| (ends, inks.map(&ink)));
        Tile {
            polygon: Cow::Borrowed(&self.polygon),
            ink: ink(self.ink),
            gradient: gradient.filter(|(_, [a, b])| a != b).map(Box::new),
            shows: self.shows.clone(),
        }
    }

    /// Whether its opacity varies.
    pub(super) fn fades(&self) -> bool {
        (self.gradient.as_deref()).is_some_and(|(_, [a, b])| a.opacity != b.opacity)
    }
}

/// The tiles that show `patches`.
pub(super) fn of_patches<'a>(
    patches: impl Iterator<Item = &'a Patch>,
    page: &Page<'_>,
) -> Vec<Tile<'a>> {
    let (mut tiles, mut varying) = (Vec::new(), Vec::new());
    for patch in patches {
        let [own, shown] = [patch.opacity_of, patch.shows].map(|shape| shape as usize);
        if page.varies(own) || page.varies(shown) {
            varying.push(patch);
            continue;
        }
        tiles.push(Tile {
            polygon: Cow::Borrowed(&patch.polygon[..]),
            ink: Ink {
                rgb: page.ink(shown).rgb,
                ..page.ink(own)
            },
            gradient: None,
            shows: patch.shows..patch.shows + patch.count,
        });
    }
    let divided = map_in_parallel(&varying, |patch| {
        let field = |shape: u32| {
            let shape = page.drawing.shape(shape as usize);
            Shader::of_polygon(shape, page.viewport, patch.polygon[0])
        };
        let own = field(patch.opacity_of)?;
        let shown = (patch.shows != patch.opacity_of)
            .then(|| field(patch.shows))
            .flatten();
        let color = |point: DVec2| match &shown {
            Some(shown) => shown.at(point).with_w(own.at(point).w),
            None => own.at(point),
        };
        let detailed = own.is_textured() || shown.as_ref().is_some_and(Shader::is_textured);
        Some(of_colors(
            &patch.polygon,
            color,
            detailed,
            patch.shows,
            page,
        ))
    });
    tiles.extend(divided.into_iter().flatten().flatten());
    tiles
}

/// The tiles that show `color` over `polygon`, for the shape `shows`. See [`CellCutter`].
pub(crate) fn of_colors<'a>(
    polygon: &Polygon,
    color: impl Fn(DVec2) -> Vec4,
    detailed: bool,
    shows: u32,
    page: &Page<'_>,
) -> Vec<Tile<'a>> {
    let cutter = CellCutter {
        color,
        detailed,
        grain: (page.viewport.size().max_element() / GRAINS).max(FINEST_GRAIN),
    };
    let ink = |color: Vec4| Ink::new(color.to_array().into());
    let tile = |Cell {
                    polygon,
                    mean,
                    ramp,
                }| {
        let gradient = ramp.map(|ramp| (ramp.ends, ramp.colors.map(ink)));
        Tile {
            polygon: Cow::Owned(polygon.into_vec()),
            ink: ink(mean),
            gradient: gradient.filter(|(_, [a, b])| a != b).map(Box::new),
            shows: shows..shows + 1,
        }
    };
    let tiles = cutter.cells(polygon).into_iter().map(tile);
    tiles.filter(|tile| tile.ink.opacity > 0).collect()
}
