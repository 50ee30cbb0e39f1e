//! Outlines: which edges of the faces are stroked, and how deep each stretch of them lies.

mod crossings;
mod edges;
mod features;
mod sight;

use std::borrow::Cow;

use smallvec::smallvec;

use super::faces::Patch;
use super::options::{Edges, HiddenLines, Outline};
use super::page::{Ink, Page};
use super::parallel::map_in_parallel;
use super::stretches::along;
use super::trace::{Depth, Pen, Trace};
use sight::Sight;

/// One edge in this many is tried, to learn how many opaque faces they all meet.
const TRIED_STEP: usize = 127;
/// Where they meet this many for each face, it pays to find first what is seen of the faces. Only that
/// can be the nearest thing in front of an edge.
const PEELING_PAYS: usize = 24;

/// The straight stretches of a drawing's outlines. Several may coincide on the page.
///
/// `opaque` is the faces that hide, `seen` finds what is seen of them, and `layers` is the translucent
/// faces that are painted.
pub(super) fn traces<'a>(
    outline: Outline,
    page: &Page<'_>,
    opaque: &[Patch],
    seen: impl FnOnce() -> Cow<'a, [Patch]>,
    layers: &[Vec<Patch>],
) -> Vec<Trace> {
    let _span = tracing::debug_span!("outline").entered();
    let with_hidden = page.options.hidden_lines == HiddenLines::Dashed;
    let sides = edges::HalfEdges::of(page);
    let mut lines = match outline.edges {
        Edges::Original => sides.edges().flatten().copied().collect(),
        Edges::Features { crease_degrees } => {
            let (mut lines, smooth) = features::find(&sides, page, crease_degrees);
            lines.extend(crossings::find(&sides, &smooth, page));
            lines
        }
    };
    lines.retain(|side| with_hidden || !side.culled);
    lines.dedup_by(|side, kept| {
        let is_same = side.key() == kept.key();
        if is_same {
            kept.absorb(side);
        }
        is_same
    });

    let ink = Ink::new(outline.color);
    let pen = Pen {
        ink,
        width: outline.width,
        dash: outline.dash,
        round: ink.opacity == Ink::SOLID,
        material: None,
    };
    let mut sight = Sight::new(page, opaque, layers);
    let tried = (lines.iter().step_by(TRIED_STEP))
        .filter_map(|side| page.viewport.clip_segment(side.ends, outline.width));
    let work = TRIED_STEP * tried.map(|ends| sight.work(ends)).sum::<usize>();
    let seen = (work > PEELING_PAYS * opaque.len()).then(seen);
    if let Some(seen) = &seen {
        sight = Sight::new(page, seen, layers);
    }
    let traces = map_in_parallel(&lines, |side| {
        let ends = page.viewport.clip_segment(side.ends, outline.width)?;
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
