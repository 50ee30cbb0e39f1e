//! Finds where the order of marks among themselves can be seen.
//!
//! A mark is *contested* if one that shows in another colour may be near it. Only contested marks
//! need more than a sort by depth.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;

use glam::DVec2;

use super::form::along;
use super::mark::Mark;
use crate::Drawing;
use crate::painting::convex::around;
use crate::painting::index::Index;

/// The least length to which a stroke is cut, in pixels.
pub(super) const SHORT: f64 = 8.0;

/// How far from its centre line a mark has rivals. A stroke's reach takes in the corners of square
/// caps: parts of a line that are in order with all so near can be joined again.
pub(super) fn reach(mark: &Mark) -> f64 {
    mark.form.reach() * if mark.form.is_stroke() { SQRT_2 } else { 1.0 }
}

/// Marks whose footprints are apart can go in either order.
pub(super) fn footprint(mark: &Mark) -> [DVec2; 4] {
    around(mark.form.center_line().map(|end| end.position), reach(mark))
}

/// The colour in which a mark shows. The order of marks with one tint, such as a wireframe's, cannot
/// be seen.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tint {
    /// Its colour, and how many polygons tint it.
    Plain([u8; 4], u16),
    /// Its shape, whose colour varies.
    Own(u32),
}

impl Tint {
    fn of(mark: &Mark, drawing: &Drawing) -> Self {
        let shape = drawing.shape(mark.shape);
        let (material, tint) = (shape.material, shape.vertices[0].color);
        if material.texture.is_none() && shape.vertices.iter().all(|end| end.color == tint) {
            let color = material.color * tint;
            let color = color.with_alpha(material.opacity_of(color.a));
            Self::Plain(color.to_rgba8(), mark.covers.len() as u16)
        } else {
            Self::Own(mark.shape as u32)
        }
    }
}

/// How many short parts a mark would make.
fn part_count(mark: &Mark) -> u32 {
    let [from, to] = mark.form.center_line().map(|end| end.position);
    ((from.distance(to) / SHORT) as u32).max(1)
}

/// The tint of most of the marks, by length, if one has a majority (Boyer and Moore's vote).
fn main_tint(marks: &[Mark], tints: &[Option<Tint>]) -> Option<Tint> {
    let votes = || {
        (tints.iter().zip(marks))
            .filter_map(|(&tint, mark)| Some((tint?, i64::from(part_count(mark)))))
    };
    let (leader, _) = votes().reduce(|(leader, lead), (tint, votes)| match tint == leader {
        true => (leader, lead + votes),
        false if votes > lead => (tint, votes - lead),
        false => (leader, lead - votes),
    })?;
    let lead: i64 = votes()
        .map(|(tint, votes)| if tint == leader { votes } else { -votes })
        .sum();
    (lead > 0).then_some(leader)
}

/// The tint of each mark that is contested. The list may be empty if none is.
pub(super) fn contested(marks: &[Mark], drawing: &Drawing) -> Vec<Option<Tint>> {
    if !marks.iter().any(|mark| mark.form.is_stroke()) {
        return Vec::new();
    }
    let tint = |mark: &Mark| (!mark.hidden).then(|| Tint::of(mark, drawing));
    let mut tints: Vec<_> = marks.iter().map(tint).collect();
    let Some(main) = main_tint(marks, &tints) else {
        return tints;
    };
    // In a wireframe with a few markers, this spares nearly all the wires.
    let others = (marks.iter().zip(&tints)).filter(|(_, tint)| tint.is_some_and(|it| it != main));
    let areas: Vec<_> = others.map(|(mark, _)| footprint(mark)).collect();
    if areas.is_empty() {
        return Vec::new();
    }
    let others = Index::new(areas.len(), |item| (&areas[item], 0));
    for (mark, tint) in marks.iter().zip(&mut tints) {
        tint.take_if(|tint| *tint == main && !others.any(&footprint(mark), 0..1));
    }
    tints
}

/// Cuts long strokes into short parts where a mark of another tint is near. `tints` is what
/// [`contested`] returned, and gains an entry with each new mark.
pub(super) fn cut_short(marks: &mut Vec<Mark>, tints: &mut Vec<Option<Tint>>) {
    let contested = || (0..tints.len()).filter_map(|mark| Some((mark, tints[mark]?)));
    if contested().all(|(mark, _)| part_count(&marks[mark]) == 1) {
        return;
    }
    let mut keys = HashMap::new();
    let items = contested().map(|(mark, tint)| {
        let next = keys.len() as u32;
        (
            mark,
            footprint(&marks[mark]),
            *keys.entry(tint).or_insert(next),
        )
    });
    let items: Vec<_> = items.collect();
    let index = Index::new(items.len(), |item| (&items[item].1, items[item].2));
    for (mark, _, key) in items {
        let (whole, tint, count) = (marks[mark].clone(), tints[mark], part_count(&marks[mark]));
        if count == 1 {
            continue;
        }
        let share = |joint: u32| f64::from(joint) / f64::from(count);
        let is_contested = |part: u32| {
            let ends = [part, part + 1]
                .map(|joint| along(whole.form.center_line(), share(joint)).position);
            let area = around(ends, reach(&whole));
            index.any(&area, 0..key) || index.any(&area, key + 1..u32::MAX)
        };
        let (mut start, mut before) = (0.0, is_contested(0));
        for joint in 1..count {
            let after = is_contested(joint);
            if before || after {
                let form = whole.form.part([start, share(joint)]);
                marks.push(Mark {
                    form,
                    ..whole.clone()
                });
                tints.push(tint.filter(|_| before));
                start = share(joint);
            }
            before = after;
        }
        marks[mark].form = whole.form.part([start, 1.0]);
        tints[mark] = tint.filter(|_| before);
    }
}
