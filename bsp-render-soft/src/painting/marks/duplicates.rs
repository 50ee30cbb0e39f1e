//! Leaves out what a pen would draw twice.

use std::cmp::Reverse;

use glam::DVec2;

use super::mark::{Form, HIDDEN, Mark};
use super::stretches::{self, Search, Stretch};
use crate::painting::index::{Index, key_of};
use crate::painting::parallel::map_in_parallel;
use crate::painting::picture::Picture;

/// Lines within this many [slacks](Picture::slack) of each other are one line.
pub(super) const SAME_LINE: f64 = 4.0;

/// What is left of `lines` once none is drawn along another.
///
/// Of lines that coincide, the one with the fewest covers is kept, then one of the drawing's own, and
/// then the longest. The drawing's visible lines give way only to others of their material. A hidden
/// line also gives way to those among `others`, and to any line that would cover half of its width.
pub(super) fn drawn_once(lines: &[Mark], others: &[Mark], picture: &Picture<'_>) -> Vec<Mark> {
    let any_hidden = lines.iter().any(Mark::is_hidden);
    let others = others.iter().filter(|it| any_hidden && it.is_line());
    let all: Vec<&Mark> = lines.iter().chain(others).collect();
    let positions: Vec<[DVec2; 2]> = all.iter().map(|it| it.positions()).collect();
    let lengths: Vec<f64> = all.iter().map(|it| it.length()).collect();
    // Keyed by slope, so that lines which merely cross or fan out from a point are passed over.
    let slope = |[from, to]: [DVec2; 2]| (to - from).abs().to_angle();
    let index = Index::new(all.len(), |it| {
        (&positions[it], key_of(slope(positions[it])))
    });

    let rank = |item: usize| {
        let is_outline = all[item].form == Form::Outline;
        (
            all[item].level,
            is_outline,
            Reverse(lengths[item].to_bits()),
            item,
        )
    };
    let material = |mark: &Mark| picture.drawing.shape(mark.shape as usize).material_id;
    let gives_way = |own: usize, other: usize| {
        let (line, rival) = (all[own], all[other]);
        rank(other) < rank(own)
            && match line.form {
                _ if line.is_hidden() => true,
                Form::Outline => other < lines.len(),
                _ => {
                    rival.form == Form::Line
                        && rival.polyline != line.polyline
                        && material(rival) == material(line)
                }
            }
    };
    let kept = map_in_parallel(&Vec::from_iter(0..lines.len()), |&own| {
        let (line, least) = (&lines[own], SAME_LINE * picture.slack);
        let reach = if line.is_hidden() {
            least.max(line.half.x)
        } else {
            least
        };
        let (slope, turn) = (slope(positions[own]), 2.0 * reach / lengths[own]);
        let search = Search {
            line: positions[own],
            reach,
            index: &index,
            keys: key_of(slope - turn)..key_of(slope + turn) + 1,
        };
        let levels = search.raise(stretches::uncovered(), |other, _| {
            gives_way(own, other).then(|| coincidence(positions[own], positions[other], reach))?
        });
        // A line that only leaves the end of another must still reach that end.
        stretches::without_specks(&levels, reach / lengths[own])
    });
    let parts = lines.iter().zip(kept).flat_map(|(line, stretches)| {
        let free = stretches.into_iter().filter(|it| it.level == 0);
        free.map(|it| line.part([it.from, it.to], line.is_opaque()))
    });
    parts.collect()
}

/// The stretch of `line` along which `other` runs within `reach` of it.
fn coincidence([from, to]: [DVec2; 2], other: [DVec2; 2], reach: f64) -> Option<Stretch> {
    let (step, length) = (to - from, from.distance(to));
    let [a, b] = other.map(|end| (end - from).dot(step) / (length * length));
    let [aside_a, aside_b] = other.map(|end| step.perp_dot(end - from) / length);
    let shared = [a.min(b).max(0.0), a.max(b).min(1.0)];
    let aside = |share: f64| aside_a + (aside_b - aside_a) * (share - a) / (b - a);
    // Short lines can be wholly within reach of each other, and still cross or turn a corner.
    let parallel = (aside_b - aside_a).abs() < 0.5 * (b - a).abs() * length;
    let near = shared.iter().all(|&share| aside(share).abs() <= reach);
    (shared[0] < shared[1] && parallel && near).then_some(Stretch::new(shared, HIDDEN))
}
