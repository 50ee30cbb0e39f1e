//! Choosing how to divide some items. Only the cost of a merge depends on this.

use bsp_geom::{Aabb, Kind, Plane, Side};

use super::store::Item;
use crate::body::Bodies;

/// What handling an item costs at each plane, in the units of [`Item::weight`].
const HANDLING: f32 = 0.2;
/// An item is trimmed only to spare one this much heavier, so two never trim each other in turn.
const MUCH_HEAVIER: f32 = 2.5;
/// The items whose faces are tried as planes.
const TRIED_ITEMS: usize = 4;

/// An item this much of its group's diagonal encloses the rest, more or less.
const ENCLOSING: f64 = 0.6;
/// A gap is split this far from the box that bounds it, as a share of the group's size.
const CLEARANCE: f64 = 1e-4 * bsp_geom::Mark::ODD_FRACTION;

/// The item whose own plane is the first choice: the largest that is not a ball, and if possible
/// not a point. A plane through a point would cut whatever that point lies on.
pub(super) fn largest(items: &[Item], bodies: &Bodies) -> Option<usize> {
    let is_point = |item: &Item| {
        let source = item.piece.source(&bodies[item.piece.body].tree);
        source.is_some_and(|source| source.kind() == Kind::Point)
    };
    let first = largest_where(items, |_| true)?;
    let other = is_point(&items[first]).then(|| largest_where(items, |item| !is_point(item)));
    other.flatten().or(Some(first))
}

fn largest_where(items: &[Item], is_eligible: impl Fn(&Item) -> bool) -> Option<usize> {
    let eligible = items
        .iter()
        .enumerate()
        .filter(|(_, item)| !item.is_ball() && is_eligible(item));
    let sizes = eligible.map(|(index, item)| (index, item.bounds.size().length_squared()));
    sizes
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map(|(index, _)| index)
}

/// How well a plane divides some items, and what it costs.
#[derive(Clone, Copy, Debug, Default)]
struct Score {
    back: f32,
    front: f32,
    cut: f32,
}

impl Score {
    #[inline]
    fn add(&mut self, [behind, in_front]: [bool; 2], weight: f32) {
        self.back += f32::from(behind);
        self.front += f32::from(in_front);
        self.cut += f32::from(!behind & !in_front) * weight;
    }

    /// Cost for each pair of items parted.
    fn ratio(&self, items: usize) -> f32 {
        (self.cut + HANDLING * items as f32) / (self.back * self.front)
    }
}

/// An axis plane that is better than opening the largest item at its plane, which costs that item
/// nothing. Either there are whole items on both sides of it, or it trims that item to spare a
/// heavier one.
pub(super) fn better_than_opening(
    items: &[Item],
    largest: usize,
    own: &Plane,
    bodies: &Bodies,
) -> Option<Plane> {
    let big = &items[largest];
    let others = || items[..largest].iter().chain(&items[largest + 1..]);
    let mut opening = Score {
        back: 0.5,
        front: 0.5,
        cut: 0.0,
    };
    let (mut group, mut heaviest) = (big.bounds, 0.0_f32);
    let mut widest = bodies[big.piece.body].pose.widest_in_world;
    for item in others() {
        widest = widest.max(bodies[item.piece.body].pose.widest_in_world);
        let side = bodies[item.piece.body].clear_side(&item.bounds, own, 0.0);
        opening.add([side == Side::Back, side == Side::Front], item.weight);
        group = group.union(&item.bounds);
        heaviest = heaviest.max(item.weight);
    }
    let encloses = big.bounds.diagonal() >= ENCLOSING * group.diagonal();
    if heaviest == 0.0 || (opening.cut == 0.0 && encloses && items.len() > TRIED_ITEMS) {
        return None;
    }

    let may_trim = heaviest > MUCH_HEAVIER * (big.weight + 1.0) && opening.cut > 0.0;
    let mut best = (opening.ratio(items.len()), None);
    // Were a plane within tolerance of a face, it could part that face from one that rests on it.
    let clearance = group.size() * CLEARANCE + 4.0 * widest.per_axis();

    let step = (items.len() - 1).div_ceil(TRIED_ITEMS);
    for tried in others().step_by(step).filter(|item| !item.is_ball()) {
        for (axis, offset) in faces(tried.bounds.grown(clearance)) {
            let sides = |bounds: &Aabb| [bounds.max[axis] < offset, bounds.min[axis] > offset];
            if sides(&group) != [false; 2] {
                continue;
            }
            let mut score = Score::default();
            for item in items {
                score.add(sides(&item.bounds), item.weight);
            }

            let divides = score.back * score.front > 0.0;
            if !divides && !may_trim {
                continue;
            }
            let behind = ((offset - big.bounds.min[axis]) / big.bounds.size()[axis]) as f32;
            let trims = (0.1..0.9).contains(&behind);
            if trims {
                (score.back, score.front) = (score.back + behind, score.front + 1.0 - behind);
            }
            if (divides || (trims && may_trim)) && score.ratio(items.len()) < best.0 {
                best = (score.ratio(items.len()), Some(Plane::on_axis(axis, offset)));
            }
        }
    }
    best.1
}

/// The axes and offsets of a box's faces.
fn faces(bounds: Aabb) -> impl Iterator<Item = (usize, f64)> {
    (0..3).flat_map(move |axis| [(axis, bounds.min[axis]), (axis, bounds.max[axis])])
}
