//! Turns marks into a figure's strokes and circles.
//!
//! [`order`] cuts lines where marks of another colour must go between their parts. [`paths`] joins the
//! parts again, and gathers those of one pen. [`points`] draws the rest.

mod joints;
mod order;
mod paths;
mod points;
mod travel;

use super::figure::Item;
use super::page::{Ink, Page};
use super::visibility::Patch;
use crate::painting::marks::{Form, LayeredFace, Mark, Marks};

/// A line whose colour varies keeps one ink while no channel changes by more than this.
const COLOR_STEP: u8 = 2;
/// Its colour is looked at once a pixel, but no more often than this.
const MOST_STEPS: u32 = 1024;

/// The items for a drawing's marks and outlines, bottom first. Each comes with the number of `layers`
/// that go over it, or with more than there are if it is a hidden line.
pub(super) fn items(layers: &[Vec<Patch>], page: &Page<'_>) -> Vec<(u32, Item)> {
    let faces = (1..).zip(layers).flat_map(|(level, patches)| {
        patches.iter().map(move |patch| LayeredFace {
            polygon: &patch.polygon,
            shape: patch.order,
            level,
        })
    });
    let options = page.options.for_marks();
    let Marks {
        mut list,
        occluders,
    } = Marks::new(&page.picture, &options, Some(&Vec::from_iter(faces)));
    if list.iter().any(|mark| mark.varies && mark.is_line()) {
        let mut stepped = Vec::new();
        list.iter()
            .for_each(|mark| push_in_steps(mark, page, &mut stepped));
        list = stepped;
    }
    // An opaque face can hide the centre of a large point, and with it the layers there.
    for point in list.iter_mut().filter(|it| it.form >= Form::Disc) {
        let over = occluders.over(point, &page.picture).into_iter();
        point.level = over.map(|face| face.level).fold(point.level, u32::max);
    }
    let _span = tracing::debug_span!("strokes", marks = list.len()).entered();
    let pieces = order::pieces(&list, page.viewport);
    paths::items(&list, &pieces, &occluders, page)
}

/// Appends a mark, in steps of one ink each if it is a line whose colour varies.
fn push_in_steps(mark: &Mark, page: &Page<'_>, steps: &mut Vec<Mark>) {
    if !(mark.varies && mark.is_line()) {
        return steps.push(*mark);
    }
    let count = (mark.length() as u32).clamp(1, MOST_STEPS);
    let share = |step: u32| f64::from(step) / f64::from(count);
    let color = |first: u32, last: u32| {
        let middle = mark.at(share(first).midpoint(share(last)));
        mark.color_at(middle.truncate(), &page.picture)
    };
    let mut first = 0;
    while first < count {
        let start = color(first, first + 1).to_rgba8();
        let differs = |&step: &u32| {
            let here = color(step, step + 1).to_rgba8();
            (0..4).any(|channel| here[channel].abs_diff(start[channel]) > COLOR_STEP)
        };
        let last = (first + 1..count).find(differs).unwrap_or(count);
        let step = Mark {
            color: color(first, last),
            varies: false,
            // Round ends overlap, so that no gap shows between opaque steps.
            ..mark.part([share(first), share(last)], mark.is_opaque())
        };
        steps.extend((Ink::new(step.color).opacity > 0).then_some(step));
        first = last;
    }
}
