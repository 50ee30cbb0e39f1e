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
//! | keep lines under the markers on their vertices | [`nodes`] |
//!
//! Each painter then orders the marks among themselves by depth: pixel by pixel, or piece by piece.

mod chains;
mod collect;
mod duplicates;
mod footprint;
mod mark;
mod nodes;
mod occluders;
mod occlusion_grid;
mod options;
mod outline;
mod stretches;

pub(crate) use chains::nearest;
pub(crate) use footprint::Footprint;
pub(crate) use mark::{Form, Mark};
pub(crate) use occluders::{LayeredFace, Occluders};
pub(crate) use options::MarkOptions;
pub use options::{Dash, Edges, HiddenLines, Outline};

use nodes::Nodes;

use super::parallel::map_in_parallel;
use super::picture::Picture;

/// How many batches the marks are in, for threads to share. A few long lines may be all the work.
const BATCHES: usize = 64;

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
        let points = collect::points(picture, options);
        let nodes = Nodes::new(&points, picture.viewport);
        collect::append_lines(picture, options, &nodes, &mut list);
        list.extend_from_slice(&points);
        let occluders = Occluders::new(picture, &list, layers);
        if !occluders.is_empty() {
            let with_hidden = options.hidden_lines == HiddenLines::Dashed;
            let batches = Vec::from_iter(list.chunks(list.len().div_ceil(BATCHES)));
            let divided = map_in_parallel(&batches, |batch| {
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
        let shown_points = list.split_off(list.partition_point(Mark::is_line));
        let mut list = Nodes::new(&shown_points, picture.viewport).put_under(list);
        list.extend(shown_points);
        Self { list, occluders }
    }
}
