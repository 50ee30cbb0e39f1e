//! Lines, outlines, markers and billboards, from a drawing to what shows of them on the picture.
//!
//! A mark has width, and only its centre has a depth. So the centre decides for the whole width: a
//! mark goes under its *covers*, the polygons that are in front of its centre, and over the rest.
//! Depth alone tells which those are, so marks may stand anywhere in the drawing.
//!
//! | step | module |
//! |---|---|
//! | project the drawing's segments and points, and find the outlines | [`collect`], [`outline`] |
//! | divide lines where their covers change | [`occluders`] |
//! | leave out what would be drawn twice, and join what meets end to end | [`duplicates`], [`chains`] |
//!
//! Each painter then orders the marks among themselves by depth: pixel by pixel, or piece by piece.

mod chains;
mod collect;
mod duplicates;
mod footprint;
mod mark;
mod occluders;
mod occlusion_grid;
mod options;
mod outline;
mod stretches;

use std::collections::HashMap;

use glam::DVec3;

pub(crate) use chains::nearest;
pub(crate) use footprint::Footprint;
pub(crate) use mark::{Form, Mark};
pub(crate) use occluders::{LayeredFace, Occluders};
pub(crate) use options::MarkOptions;
pub use options::{Dash, Edges, HiddenLines, Outline};

use super::parallel::map_in_parallel;
use super::picture::Picture;

/// How many marks a thread takes at a time.
const BATCH: usize = 512;

/// What is drawn of a picture's lines and points.
pub(crate) struct Marks {
    /// Hidden lines, outlines, the drawing's lines in input order, and its points from far to near.
    /// Of marks that touch, the later goes on top.
    pub(crate) list: Vec<Mark>,
    pub(crate) occluders: Occluders,
}

impl Marks {
    /// `layers` is the translucent faces, for a painter that does not paint them in the drawing's order.
    pub(crate) fn new(
        picture: &Picture<'_>,
        options: &MarkOptions,
        layers: Option<&[LayeredFace<'_>]>,
    ) -> Self {
        let _span = tracing::debug_span!("marks").entered();
        let mut list = outline::marks(picture, options);
        collect::append_marks(picture, options, &mut list);
        let occluders = Occluders::new(picture, &list, layers);
        if !occluders.is_empty() {
            let with_hidden = options.hidden_lines == HiddenLines::Dashed;
            let divided = map_in_parallel(&Vec::from_iter(list.chunks(BATCH)), |batch| {
                let parts = batch
                    .iter()
                    .flat_map(|mark| occluders.divide(mark, picture));
                parts
                    .filter(|it| !it.is_hidden() || (with_hidden && it.is_line()))
                    .collect()
            });
            list.clear();
            divided
                .into_iter()
                .for_each(|batch: Vec<Mark>| list.extend(batch));
        }

        // A plotter's pen may take any line in any direction. So may outlines and hidden lines.
        let is_free = |mark: &mut Mark| {
            mark.form == Form::Outline || mark.is_hidden() || (options.lines_only && mark.is_line())
        };
        let free: Vec<Mark> = list.extract_if(.., is_free).collect();
        if !free.is_empty() {
            let free = duplicates::drawn_once(&free, &list, picture);
            let chained = chains::chained(free, picture, options.lines_only);
            list.splice(..0, chained.into_iter().map(Mark::styled));
        }
        Self {
            list: tucked_under_markers(list, picture),
            occluders,
        }
    }
}

/// Keeps a line that ends at a marker under it, however steeply it rises towards the eye. As far as
/// the marker reaches, such a line counts as no nearer than the marker.
fn tucked_under_markers(marks: Vec<Mark>, picture: &Picture<'_>) -> Vec<Mark> {
    let lines = marks.partition_point(Mark::is_line);
    if lines == 0 || lines == marks.len() {
        return marks;
    }
    let place = |mark: &Mark, end: usize| mark.ends[end].truncate().to_array().map(f64::to_bits);
    let markers: HashMap<_, &Mark> = (marks[lines..].iter())
        .filter(|mark| mark.form == Form::Marker)
        .map(|marker| (place(marker, 0), marker))
        .collect();
    let mut tucked = Vec::with_capacity(marks.len());
    for line in &marks[..lines] {
        let far = usize::from(line.ends[1].z < line.ends[0].z);
        let inner = markers.get(&place(line, far)).and_then(|marker| {
            // A pixel more takes in those that the marker only partly covers.
            let share = ((marker.half.x + 1.0) / line.length()).min(1.0);
            let rim = line.ends[far].lerp(line.ends[1 - far], share);
            let center =
                |shape: u32, end: usize| picture.drawing.shape(shape as usize).vertices[end];
            let touches = line.form == Form::Line
                && (0..2).any(|end| {
                    center(line.shape, end).position == center(marker.shape, 0).position
                });
            (touches && rim.z > marker.ends[0].z).then_some((share, marker.ends[0].z))
        });
        let Some((share, nearest)) = inner else {
            tucked.push(*line);
            continue;
        };
        let joint = if far == 0 { share } else { 1.0 - share };
        for (end, shares) in [[0.0, joint], [joint, 1.0]].into_iter().enumerate() {
            let mut part = line.part(shares, line.is_opaque());
            if end == far {
                part.ends = part.ends.map(|it: DVec3| it.with_z(it.z.min(nearest)));
            }
            tucked.extend((shares[0] < shares[1]).then_some(part));
        }
    }
    tucked.extend_from_slice(&marks[lines..]);
    tucked
}
