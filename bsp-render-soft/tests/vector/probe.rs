//! Compares a figure with its drawing at single points, with no renderer in between.
//! The fuzz target uses this too.

use bsp_geom::Kind;
use bsp_geom::glam::{DVec2, DVec4};
use bsp_render_soft::vector::{Contour, Figure, Item, Opacity, Path};
use bsp_render_soft::{Camera, Color, Drawing};

/// Points this near an edge, in pixels, are not judged: rounding can put them on either side.
const NEAR_EDGE: f64 = 0.05;

fn sides(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    ring.iter()
        .copied()
        .zip(ring.iter().copied().cycle().skip(1))
}

fn winding(ring: &[DVec2], at: DVec2) -> i32 {
    let crossing = |(from, to): (DVec2, DVec2)| {
        let left = (to - from).perp_dot(at - from) > 0.0;
        i32::from(from.y <= at.y && at.y < to.y && left)
            - i32::from(to.y <= at.y && at.y < from.y && !left)
    };
    sides(ring).map(crossing).sum()
}

/// Whether `at` is less than `reach` from an edge of `ring`.
pub(crate) fn within(reach: f64, ring: &[DVec2], at: DVec2) -> bool {
    sides(ring).any(|(from, to)| {
        let share = (at - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
        from.lerp(to, share.clamp(0.0, 1.0)).distance(at) < reach
    })
}

fn encloses(contours: &[Contour], at: DVec2) -> bool {
    let ring = |contour: &Contour| contour.points.iter().map(|&p| p.into()).collect::<Vec<_>>();
    contours
        .iter()
        .map(|contour| winding(&ring(contour), at))
        .sum::<i32>()
        != 0
}

/// `color` over a premultiplied pixel.
fn over(below: DVec4, color: Color) -> DVec4 {
    let opaque = DVec4::from(color.with_alpha(1.0).to_array().map(f64::from));
    below.lerp(opaque, color.a.into())
}

fn figure_at(figure: &Figure, at: DVec2) -> DVec4 {
    let fill = |path: &Path| path.fill.filter(|_| encloses(&path.contours, at));
    let colors = figure.items().iter().filter_map(|item| match item {
        Item::Path(path) => fill(path),
        Item::Circle(_) => None,
        Item::Group(group) => {
            let inside = encloses(&group.clip, at);
            let tile = |paths: &[Path]| {
                let exact = paths.iter().filter(|path| path.stroke.is_none());
                let fills: Vec<Color> = exact.filter_map(fill).collect();
                assert_eq!(
                    fills.len(),
                    usize::from(inside),
                    "a group's paths do not tile its clip at {at}"
                );
                fills.first().copied()
            };
            let opacity = match &group.opacity {
                Opacity::Even(opacity) => *opacity,
                Opacity::Mask(paths) => tile(paths)?.g,
            };
            Some(tile(&group.paths)?.with_alpha(opacity))
        }
    });
    colors.fold(DVec4::ZERO, over)
}

/// Asserts that the figure's fills show what painting the drawing's polygons in turn shows, at
/// `count` scattered points. Returns how many of those have something at them and were judged.
pub(crate) fn assert_same_fills(
    figure: &Figure,
    drawing: &Drawing,
    camera: &Camera,
    count: u32,
) -> usize {
    let [width, height] = figure.size();
    let viewport = camera.viewport(width, height);
    let polygons = drawing
        .shapes()
        .filter(|shape| shape.kind() == Kind::Polygon);
    let faces: Vec<(Vec<DVec2>, Color)> = polygons
        .filter_map(|shape| {
            let mut corners = Vec::new();
            viewport.clip_polygon(shape.vertices, &mut corners);
            Some((
                corners.iter().map(|c| c.position).collect(),
                shape.flat_color(camera)?,
            ))
        })
        .collect();
    let step = DVec2::new(0.754_877_666_246_693, 0.569_840_290_998_053);
    let points = (1..=count).map(|k| (step * f64::from(k)).fract() * viewport.size());
    let mut judged = 0;
    for at in points.filter(|&at| !faces.iter().any(|(ring, _)| within(NEAR_EDGE, ring, at))) {
        let hits = faces.iter().filter(|(ring, _)| winding(ring, at) != 0);
        let expected = hits.map(|&(_, color)| color).fold(DVec4::ZERO, over);
        let found = figure_at(figure, at);
        assert!(
            found.abs_diff_eq(expected, 1.5 / 255.0),
            "{found} at {at}, not {expected}"
        );
        judged += usize::from(expected.w > 0.0);
    }
    judged
}
