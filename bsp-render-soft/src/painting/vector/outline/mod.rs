//! Outlines: which edges of the faces are stroked, and how deep each stretch of them lies.

mod crossings;
mod edges;
mod features;
mod sight;

use smallvec::smallvec;

use super::faces::Patch;
use super::looks::{Ink, Looks};
use super::options::{Edges, HiddenLines, Outline};
use super::parallel::map_in_parallel;
use super::stretches::along;
use super::trace::{Depth, Pen, Trace};
use sight::Sight;

/// The straight stretches of a drawing's outlines. Several may coincide on the page.
///
/// `opaque` is the faces that hide, and `layers` the translucent ones that are painted.
pub(super) fn traces(
    outline: Outline,
    looks: &Looks<'_>,
    opaque: &[Patch],
    layers: &[Vec<Patch>],
) -> Vec<Trace> {
    let _span = tracing::debug_span!("outline").entered();
    let with_hidden = looks.options.hidden_lines == HiddenLines::Dashed;
    let sides = edges::HalfEdges::of(looks);
    let mut lines = match outline.edges {
        Edges::Original => sides.edges().flatten().copied().collect(),
        Edges::Features { crease_degrees } => {
            let (mut lines, smooth) = features::find(&sides, looks, crease_degrees);
            lines.extend(crossings::find(&sides, &smooth, looks));
            lines
        }
    };
    lines.retain(|side| with_hidden || !side.culled);
    lines.dedup_by_key(|side| side.key());

    let ink = Ink::new(outline.color);
    let pen = Pen {
        ink,
        width: outline.width,
        dash: outline.dash,
        round: ink.opacity == Ink::SOLID,
        material: None,
    };
    let sight = Sight::new(looks, opaque, layers);
    let traces = map_in_parallel(&lines, |side| {
        let ends = looks.viewport.clip_segment(side.ends, outline.width)?;
        let (line, source) = (ends.map(|end| end.position), side.source);
        let traces = sight.depths(ends).into_iter().map(move |stretch| Trace {
            points: smallvec![along(line, stretch.from), along(line, stretch.to)],
            pen,
            depth: Depth(stretch.level),
            start: 0.0,
            sources: smallvec![source],
        });
        Some(traces.filter(|trace| with_hidden || !trace.is_hidden()))
    });
    (traces.into_iter().flatten().flatten())
        .filter(|_| ink.opacity > 0)
        .collect()
}
