//! Which edges of the faces are stroked.

mod boxes;
mod crossings;
mod edges;
mod features;
mod seams;

use super::mark::{Form, Mark};
use super::options::{Edges, HiddenLines, MarkOptions};
use crate::painting::picture::Picture;

/// The outlines in view, hidden or not. Several may coincide on the picture.
pub(super) fn marks(picture: &Picture<'_>, options: &MarkOptions) -> Vec<Mark> {
    let Some(outline) = options.outline.filter(|it| it.color.a > 0.0) else {
        return Vec::new();
    };
    let _span = tracing::debug_span!("outline").entered();
    let sides = edges::HalfEdges::of(picture);
    let mut lines = match outline.edges {
        Edges::Original => sides.edges().flatten().copied().collect(),
        Edges::Features { crease_degrees } => {
            let [features, smooth] = features::find(&sides, picture, crease_degrees);
            let boxes = &boxes::Boxes::of(&sides.fragments, picture);
            let flattest = (crease_degrees.min(90.0).to_radians().sin()).max(crossings::GRAZING);
            let crossings = crossings::find(&sides, &smooth, boxes, flattest, picture);
            seams::SeamFinder {
                boxes,
                flattest,
                picture,
            }
            .remove(features, crossings)
        }
    };
    lines.retain(|side| options.hidden_lines == HiddenLines::Dashed || !side.culled);
    lines.dedup_by_key(|side| side.key());
    let marks = lines.iter().filter_map(|side| {
        let ends = picture.viewport.clip_segment(side.ends, outline.width)?;
        let ends = ends.map(|end| end.position.extend(end.nearness));
        Some(Mark::line(
            side.shape,
            Form::Outline,
            ends,
            outline.width,
            outline.color.clamped(),
        ))
    });
    // An edge that is seen end-on is only the end of others.
    marks
        .filter(|it| it.length() >= picture.slack / 8.0)
        .collect()
}
