//! Gathers a figure's items by the part that they show, wherever the order allows.

use glam::DVec2;

use super::figure::{Contour, Item, PartRun};
use super::page::Page;
use crate::Source;
use crate::painting::convex;

/// The name of the backing that opaque parts share.
const JOINTS: &str = "joints";

/// Items of one part that are painted one after another.
struct PartItems {
    /// A primitive of the part. The shared backing has none.
    source: Option<Source>,
    bounds: [DVec2; 2],
    items: Vec<Item>,
}

/// Moves each item back to the last run of its part, unless it would pass something that it may
/// overlap. No item may show two parts.
pub(super) fn gather(items: Vec<Item>, page: &Page<'_>) -> (Vec<Item>, Vec<PartRun>) {
    let mut runs: Vec<(Option<u64>, PartItems)> = Vec::new();
    for item in items {
        let (source, [min, max]) = (source(&item), bounds(&item));
        let part = source.map(|source| page.part(source));
        let stops = |(other, PartItems { bounds, .. }): &&mut (Option<u64>, PartItems)| {
            *other == part || (bounds[0].cmple(max) & min.cmple(bounds[1])).all()
        };
        match runs.iter_mut().rev().find(stops) {
            Some((other, run)) if *other == part => {
                run.bounds = [run.bounds[0].min(min), run.bounds[1].max(max)];
                run.items.push(item);
            }
            _ => {
                let (bounds, items) = ([min, max], vec![item]);
                runs.push((
                    part,
                    PartItems {
                        source,
                        bounds,
                        items,
                    },
                ));
            }
        }
    }
    let (mut items, mut parts) = (Vec::new(), Vec::new());
    for (_, run) in runs {
        let start = items.len();
        items.extend(run.items);
        parts.push(PartRun {
            name: run
                .source
                .map_or_else(|| JOINTS.into(), |source| page.part_name(source)),
            items: start..items.len(),
        });
    }
    (items, parts)
}

fn source(item: &Item) -> Option<Source> {
    match item {
        Item::Path(path) => path.sources.first().copied(),
        Item::Circle(circle) => Some(circle.source),
        Item::Group(group) => group
            .paths
            .iter()
            .find_map(|it| it.sources.first().copied()),
    }
}

fn bounds(item: &Item) -> [DVec2; 2] {
    let around = |contours: &[Contour], reach: f64| {
        let points = contours.iter().flat_map(|contour| &contour.points);
        let [min, max] = convex::bounds(points.map(|&point| point.into()));
        [min - reach, max + reach]
    };
    match item {
        Item::Path(path) => around(&path.contours, path.stroke.map_or(0.0, |it| it.width / 2.0)),
        Item::Circle(circle) => {
            [-1.0, 1.0].map(|sign| DVec2::from(circle.center) + sign * circle.radius)
        }
        Item::Group(group) => around(&group.clip, 0.0),
    }
}
