//! Draws markers, discs and billboards.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::painting::convex::{Polygon, intersection, rectangle};
use crate::painting::marks::{Form, Mark, Occluders};
use crate::vector::figure::{Circle, Item};
use crate::vector::fills;
use crate::vector::page::{Ink, Page};
use crate::vector::visibility::{Cover, Patch};

/// The sides of the polygon that stands for a disc which is textured, or which a face partly hides.
const DISC_SIDES: u32 = 96;

/// A circle, or else the paths that fill what is seen of a point.
pub(super) fn items(point: &Mark, occluders: &Occluders, page: &Page<'_>) -> Vec<Item> {
    let (shape, center) = (
        page.drawing.shape(point.shape as usize),
        point.ends[0].truncate(),
    );
    let over = match (point.form, point.level) {
        (Form::Marker, 0) => Vec::new(),
        _ => occluders.over(point, &page.picture),
    };
    // The point is peeled as if it were the farthest face, so that every opaque one cuts it.
    let over = over.iter().filter(|face| face.opaque);
    let over = Vec::from_iter(over.map(|face| Patch::new(face.polygon.clone(), 1)));
    if point.form != Form::Billboard && !point.varies && over.is_empty() {
        return vec![Item::Circle(Circle {
            center: page.digits.round_point(center),
            radius: page.digits.round_length(point.half.x),
            fill: Ink::new(point.color).color(),
            name: page.name(shape.material_id),
            material: shape.material_id,
            source: shape.source,
        })];
    }
    let polygon: Polygon = match point.form {
        Form::Billboard => rectangle(center - point.half, center + point.half),
        _ => (0..DISC_SIDES)
            .map(|side| DVec2::from_angle(TAU * f64::from(side) / f64::from(DISC_SIDES)))
            .map(|direction| center + direction * point.half)
            .collect(),
    };
    let in_view = intersection(
        polygon,
        &rectangle(DVec2::NEG_ONE, page.viewport.size() + 1.0),
    );
    let whole = Vec::from_iter(in_view.map(|it| Patch::new(it, 0)));
    let color = |at: DVec2| match point.varies {
        true => point.color_at(at, &page.picture).to_array().into(),
        false => point.color.to_array().into(),
    };
    let tiles = (Cover::new(&over).peel(&whole, page).seen.into_iter()).flat_map(|seen| {
        fills::tiles_of_colors(&seen.polygon, color, point.varies, point.shape, page)
    });
    fills::of_tiles(tiles.collect(), page)
}
