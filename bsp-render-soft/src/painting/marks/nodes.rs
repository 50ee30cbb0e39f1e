//! Markers that stand on the vertices of lines, as the nodes of a network or the samples of a curve do.

use std::cell::OnceCell;
use std::collections::HashMap;

use glam::DVec3;

use super::mark::{Form, Mark};
use crate::Viewport;
use crate::painting::depth::lead;

pub(super) struct Nodes<'a> {
    points: &'a [Mark],
    /// The markers by their place on the picture, once a line asks. Of those in one place, the nearest.
    markers: OnceCell<HashMap<[u64; 2], &'a Mark>>,
    viewport: &'a Viewport,
}

impl<'a> Nodes<'a> {
    /// `points` go from far to near.
    pub(super) fn new(points: &'a [Mark], viewport: &'a Viewport) -> Self {
        Self {
            points,
            markers: OnceCell::new(),
            viewport,
        }
    }

    /// The marker whose ball holds the vertex of a line.
    pub(super) fn at(&self, vertex: DVec3) -> Option<&'a Mark> {
        let markers = self.markers.get_or_init(|| {
            let markers = self.points.iter().filter(|it| it.form == Form::Marker);
            markers.map(|it| (place(it.ends[0]), it)).collect()
        });
        let marker = *markers.get(&place(vertex))?;
        let depth = lead(self.viewport, marker.ends[0].z, vertex.z);
        (0.0..=2.0 * marker.half.x)
            .contains(&depth)
            .then_some(marker)
    }

    /// Keeps lines under their nodes, however steeply they rise towards the eye: until it leaves the
    /// marker's disc, a line counts as no nearer than the marker.
    pub(super) fn put_under(&self, mut lines: Vec<Mark>) -> Vec<Mark> {
        if self.points.is_empty() {
            return lines;
        }
        // Forwards, and then backwards. Each pass turns the list round.
        for from in [0, 1] {
            let (mut passed, mut node) = (Vec::<Mark>::with_capacity(lines.len()), None);
            for line in lines {
                let goes_on =
                    |last: &Mark| last.ends[1 - from].truncate() == line.ends[from].truncate();
                let under = node.filter(|_| passed.last().is_some_and(goes_on));
                node = self.at(line.ends[from]).or(under);
                let Some(marker) = node else {
                    passed.push(line);
                    continue;
                };
                let (share, nearest) = (share_under(&line, from, marker), marker.ends[0].z);
                let joint = [share, 1.0 - share][from];
                node = node.filter(|_| share == 1.0);
                if line.at(joint).z.max(line.ends[from].z) <= nearest {
                    passed.push(line);
                    continue;
                }
                let halves = [[0.0, joint], [joint, 1.0]];
                let [mut inner, outer] =
                    [from, 1 - from].map(|it| line.part(halves[it], line.is_opaque()));
                inner.ends = inner.ends.map(|it| it.with_z(it.z.min(nearest)));
                passed.push(inner);
                passed.extend((share < 1.0).then_some(outer));
            }
            passed.reverse();
            lines = passed;
        }
        lines
    }
}

fn place(point: DVec3) -> [u64; 2] {
    point.truncate().to_array().map(f64::to_bits)
}

/// The share of a line, from an end that is under a marker, that stays under it.
fn share_under(line: &Mark, from: usize, marker: &Mark) -> f64 {
    // A pixel more takes in those that the marker only partly covers.
    let radius = marker.half.x + 1.0;
    let offset = (line.ends[from] - marker.ends[0]).truncate();
    let direction = (line.ends[1 - from] - line.ends[from])
        .truncate()
        .normalize_or_zero();
    let across = direction.perp_dot(offset);
    let to_rim = (radius * radius - across * across).max(0.0).sqrt() - direction.dot(offset);
    (to_rim / line.length()).clamp(0.0, 1.0)
}
