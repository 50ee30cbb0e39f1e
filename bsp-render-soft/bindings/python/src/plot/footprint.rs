//! The pixels that matplotlib's own marks may ink.

use bsp_geom::glam::{DMat4, DVec2, DVec3};

/// A slanted line is covered by boxes of up to this many pixels across.
const STEP: f64 = 3.0;

/// The least and the greatest corner.
type Bounds = [DVec2; 2];

pub(super) struct Footprint {
    size: DVec2,
    to_picture: DMat4,
    /// Top row first.
    pub(super) pixels: Vec<bool>,
}

impl Footprint {
    /// `to_picture` gives a positive `w` in front of the eye.
    pub(super) fn new(size: [u32; 2], to_picture: DMat4) -> Self {
        Self {
            size: size.map(f64::from).into(),
            to_picture,
            pixels: vec![false; size[0] as usize * size[1] as usize],
        }
    }

    /// Adds all that is within `reach` pixels of a point, a segment or a polygon.
    pub(super) fn add(&mut self, corners: &[DVec3], reach: f64) {
        if let [from, to] = *corners
            && let (Some(from), Some(to)) = (self.place(from), self.place(to))
        {
            self.add_line(from, to, reach);
        } else {
            self.add_box(self.bounds(corners), reach);
        }
    }

    /// A test of whether a shape may come within some pixels of the footprint.
    pub(super) fn nearness(&self) -> impl Fn(&[DVec3], f64) -> bool {
        // Each entry counts the pixels above and to the left of it.
        let width = self.size.x as usize;
        let mut sums = vec![0_u32; width + 1];
        for row in self.pixels.chunks(width) {
            let mut in_row = 0;
            sums.push(0);
            for &pixel in row {
                in_row += u32::from(pixel);
                sums.push(sums[sums.len() - width - 1] + in_row);
            }
        }
        move |corners, reach| {
            let [[left, top], [right, bottom]] = self.span(self.bounds(corners), reach);
            let in_rows_above =
                |y: usize| sums[y * (width + 1) + right] - sums[y * (width + 1) + left];
            in_rows_above(bottom) > in_rows_above(top)
        }
    }

    fn place(&self, point: DVec3) -> Option<DVec2> {
        let point = self.to_picture * point.extend(1.0);
        Some(DVec2::new(point.x, point.y) / point.w).filter(|it| point.w > 0.0 && it.is_finite())
    }

    /// What passes behind the eye may be anywhere.
    fn bounds(&self, corners: &[DVec3]) -> Bounds {
        let empty = [DVec2::MAX, DVec2::MIN];
        let grown =
            |[min, max]: Bounds, &corner| self.place(corner).map(|at| [min.min(at), max.max(at)]);
        (corners.iter().try_fold(empty, grown)).unwrap_or([DVec2::ZERO, self.size])
    }

    /// The first column and row that a widened box touches, and those just past it.
    fn span(&self, [min, max]: Bounds, reach: f64) -> [[usize; 2]; 2] {
        [min - reach, max + reach + 1.0]
            .map(|corner| corner.clamp(DVec2::ZERO, self.size).to_array())
            .map(|corner| corner.map(|pixels| pixels as usize))
    }

    fn add_box(&mut self, bounds: Bounds, reach: f64) {
        let [[left, top], [right, bottom]] = self.span(bounds, reach);
        for row in top..bottom {
            self.pixels[row * self.size.x as usize..][left..right].fill(true);
        }
    }

    fn add_line(&mut self, from: DVec2, to: DVec2, reach: f64) {
        let [min, max] = [from.min(to), from.max(to)];
        let [[left, top], [right, bottom]] = self.span([min, max], reach);
        let middle = from.midpoint(to);
        if (max - min).min_element() <= STEP || middle == from || middle == to {
            self.add_box([min, max], reach);
        } else if left < right && top < bottom {
            self.add_line(from, middle, reach);
            self.add_line(middle, to, reach);
        }
    }
}
