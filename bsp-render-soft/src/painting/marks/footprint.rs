//! The area that a mark covers on the picture.

use glam::DVec2;

use super::mark::{Form, Mark};

/// A rectangle with a half disc before it or not, and a sector of one after it.
///
/// Where a polyline turns, the sector fills just the gap up to the next stretch. So each place belongs
/// to the stretch that is nearest to it, and takes that one's depth.
///
/// ```text
///    ,-+------------+-.
///   (  o----------->o--'  <- the sector ends where the next stretch's rectangle starts
///    `-+---------+--+  \
///                 \     \
/// ```
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    origin: DVec2,
    /// A unit vector.
    pub(crate) direction: DVec2,
    pub(crate) length: f64,
    /// Half its width.
    pub(crate) reach: f64,
    pub(crate) round_start: bool,
    /// The way that the line goes on, along and across this one. The sector is what lies behind that.
    pub(crate) onward: DVec2,
}

/// A line that goes straight on leaves no sector, and one that turns back a half disc.
const FLAT: DVec2 = DVec2::X;
const ROUND: DVec2 = DVec2::NEG_X;

impl Footprint {
    /// That of the mark at `index`, which its neighbours may continue.
    #[inline]
    pub(crate) fn of(marks: &[Mark], index: usize) -> Self {
        let mark = &marks[index];
        let [mut from, mut to] = mark.positions();
        if mark.form == Form::Billboard {
            (from.x, to.x) = (from.x - mark.half.x, to.x + mark.half.x);
        }
        let (direction, length) = (to - from).normalize_and_length();
        let continues = index > 0 && marks[index - 1].is_continued_by(mark);
        let onward = match marks.get(index + 1) {
            Some(next) if mark.is_continued_by(next) => {
                let step = (next.ends[1] - next.ends[0])
                    .truncate()
                    .normalize_or(DVec2::X);
                DVec2::new(direction.dot(step), direction.perp_dot(step))
            }
            _ if mark.round[1] => ROUND,
            _ => FLAT,
        };
        Self {
            origin: from,
            direction,
            length,
            reach: mark.half.y,
            round_start: mark.round[0] && !continues,
            onward,
        }
    }

    /// What belongs to the stretch between two shares of its length.
    pub(crate) fn part(&self, [from, to]: [f64; 2]) -> Self {
        Self {
            origin: self.origin + self.direction * (from * self.length),
            length: (to - from) * self.length,
            round_start: self.round_start && from == 0.0,
            onward: if to == 1.0 { self.onward } else { FLAT },
            ..*self
        }
    }

    /// How far along it and how far across it a place is.
    #[inline(always)]
    pub(crate) fn local(&self, position: DVec2) -> DVec2 {
        let offset = position - self.origin;
        DVec2::new(self.direction.dot(offset), self.direction.perp_dot(offset))
    }

    /// The share of its length at which it comes closest to a place.
    #[inline(always)]
    pub(crate) fn closest(&self, position: DVec2) -> f64 {
        let along = self.local(position).x;
        if along > 0.0 {
            (along / self.length).min(1.0)
        } else {
            0.0
        }
    }

    /// The pixel painter does the same on vector lanes.
    #[inline(always)]
    pub(crate) fn holds(&self, position: DVec2) -> bool {
        let local = self.local(position);
        let past = local.with_x(local.x - self.length);
        let reach = self.reach * self.reach;
        if local.x < 0.0 {
            self.round_start && local.length_squared() <= reach
        } else if past.x < 0.0 {
            local.y * local.y <= reach
        } else {
            past.dot(self.onward) < 0.0 && past.length_squared() <= reach
        }
    }

    /// The least and the greatest coordinates that it may reach.
    #[inline(always)]
    pub(crate) fn bounds(&self) -> [DVec2; 2] {
        let end = self.origin + self.direction * self.length;
        [
            self.origin.min(end) - self.reach,
            self.origin.max(end) + self.reach,
        ]
    }

    /// The least and the greatest x that it may reach between two heights.
    #[inline(always)]
    pub(crate) fn columns(&self, top: f64, bottom: f64) -> [f64; 2] {
        let [min, max] = self.bounds();
        if self.direction.y.abs() < 1e-6 {
            return [min.x, max.x];
        }
        let inverse = self.direction.y.recip();
        let [a, b] = [top, bottom].map(|y| (y - self.origin.y) * self.direction.x * inverse);
        let (left, right) = if a < b { (a, b) } else { (b, a) };
        let aside = self.reach * inverse.abs();
        let [left, right] = [self.origin.x + left - aside, self.origin.x + right + aside];
        [
            if left > min.x { left } else { min.x },
            if right < max.x { right } else { max.x },
        ]
    }
}
