//! Rounding to the digits that a figure's size needs.

use glam::DVec2;

/// The decimal step to which a figure's coordinates are rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Digits {
    pub(super) decimals: u32,
    pub(super) steps_per_pixel: f64,
}

impl Digits {
    /// The coarsest that leaves 20,000 steps along a figure's longer side, down to a thousandth of a pixel.
    pub(super) fn for_size(longer_side: u32) -> Self {
        let enough = |&decimals: &u32| u64::from(longer_side) * 10u64.pow(decimals) >= 20_000;
        let decimals = (0..3).find(enough).unwrap_or(3);
        Self {
            decimals,
            steps_per_pixel: 10u32.pow(decimals).into(),
        }
    }

    /// Two decimals more.
    pub(super) fn finer(self) -> Self {
        Self {
            decimals: self.decimals + 2,
            steps_per_pixel: self.steps_per_pixel * 100.0,
        }
    }

    /// The nearest whole number of steps.
    pub(super) fn steps(self, pixels: f64) -> i64 {
        nearest(pixels * self.steps_per_pixel)
    }

    pub(super) fn round(self, pixels: f64) -> f64 {
        self.steps(pixels) as f64 / self.steps_per_pixel
    }

    /// As [`round`](Self::round), but at least a step: viewers take a width of zero for a hairline.
    pub(super) fn round_length(self, pixels: f64) -> f64 {
        self.steps(pixels).max(1) as f64 / self.steps_per_pixel
    }

    pub(super) fn round_point(self, point: DVec2) -> [f64; 2] {
        point.to_array().map(|pixels| self.round(pixels))
    }
}

/// `round` itself is a library call on baseline x86-64.
pub(super) fn nearest(value: f64) -> i64 {
    (value + 0.5f64.copysign(value)) as i64
}
