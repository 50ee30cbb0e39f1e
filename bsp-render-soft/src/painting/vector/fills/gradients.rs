//! Divides a polygon whose colour varies into cells, each of one colour or one linear gradient.
//!
//! That is all that SVG can paint. It suits what figures show: light on one colour, and a colour
//! map, both vary along one direction only, and need few cells.

use glam::{DMat2, DVec2, Vec4};
use smallvec::SmallVec;

use crate::painting::convex::{self, Polygon, extent};

/// How far a large cell may be from the true colour: a step that cannot be seen.
const TOLERANCE: f32 = 1.5 / 255.0;
/// A cell this many grains across may be off by twice as much, one of half that by four times as
/// much, and so on. The eye sees less of a smaller error.
const FORGIVEN_SIZE: f64 = 5.0;
/// No cell is divided that is at most this many grains across.
const SMALLEST: f64 = 1.25;
/// A gradient that is shorter than this many pixels cannot be told from its mean.
const SHORTEST_RAMP: f64 = 0.25;

/// Colours that change linearly from one point to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ramp {
    pub(super) ends: [DVec2; 2],
    pub(super) colors: [Vec4; 2],
}

pub(super) struct Cell {
    pub(super) polygon: Polygon,
    pub(super) mean: Vec4,
    pub(super) ramp: Option<Ramp>,
}

/// Divides polygons into cells, for one function of colour.
pub(super) struct CellCutter<F> {
    /// Red, green, blue and opacity at a point.
    pub(super) color: F,
    /// Whether the colour can have details between the corners of a cell.
    pub(super) detailed: bool,
    /// The finest detail that is kept, in pixels.
    pub(super) grain: f64,
}

impl<F: Fn(DVec2) -> Vec4> CellCutter<F> {
    /// The cells that tile `polygon`.
    pub(super) fn cells(&self, polygon: &Polygon) -> Vec<Cell> {
        let (mut cells, mut open) = (Vec::new(), vec![self.fit(polygon.clone())]);
        while let Some(fit) = open.pop() {
            let (size, tolerance) = (fit.size / self.grain, self.tolerance(&fit));
            let close = || fit.error <= tolerance && self.keeps_details(&fit, tolerance);
            match (size > SMALLEST && !close())
                .then(|| self.divide(&fit))
                .flatten()
            {
                Some(halves) => open.extend(halves),
                // The smallest cells are flat, so that those of one colour can share a path.
                None => {
                    cells.push(fit.into_cell(if size > SMALLEST { tolerance } else { f32::MAX }))
                }
            }
        }
        cells
    }

    fn tolerance(&self, fit: &Fit) -> f32 {
        TOLERANCE * (2.0 * FORGIVEN_SIZE * self.grain / fit.size).max(1.0) as f32
    }

    fn fit(&self, polygon: Polygon) -> Fit {
        let center = convex::center(&polygon);
        // A little inside, since a texture that repeats shows its far side on its very border.
        let inset =
            |point: DVec2| point.move_towards(center, point.distance(center).min(self.grain) / 4.0);
        let border = convex::sides(&polygon).flat_map(|[from, to]| [from, from.midpoint(to)]);
        let points = border.map(inset).chain([center]);
        let samples: Probes = points.map(|point| (point, (self.color)(point))).collect();
        Fit::new(polygon, &samples)
    }

    /// Whether `fit` is also close at points a grain apart all over its polygon.
    fn keeps_details(&self, fit: &Fit, tolerance: f32) -> bool {
        if !self.detailed {
            return true;
        }
        let [min, max] = convex::bounds(fit.polygon.iter().copied());
        let steps = |low: f64, high: f64| {
            let numbers =
                (low / self.grain - 0.5).ceil() as i64..=(high / self.grain - 0.5).floor() as i64;
            numbers.map(|number| (number as f64 + 0.5) * self.grain)
        };
        steps(min.y, max.y).all(|y| {
            let row = [min.with_y(y), max.with_y(y)];
            let Some(shares) = convex::stretch_inside(&fit.polygon, row, [0.0, 1.0]) else {
                return true;
            };
            let [left, right] = shares.map(|share| min.x + (max.x - min.x) * share);
            let mut points = steps(left, right).map(|x| DVec2::new(x, y));
            points.all(|point| difference((self.color)(point), fit.at(point)) <= tolerance)
        })
    }

    /// The halves of a cell. It is cut across its length, unless a cut across the direction in which
    /// its colour changes fits the true colours much better.
    fn divide(&self, fit: &Fit) -> Option<[Fit; 2]> {
        let across = |direction: DVec2| {
            let [low, high] = extent(&fit.polygon, direction);
            let side = |point: DVec2| point.dot(direction) - low.midpoint(high);
            let halves = (high - low > self.grain).then(|| convex::split(&fit.polygon, side))?;
            (halves.iter().all(|half| !half.is_empty())).then(|| halves.map(|half| self.fit(half)))
        };
        let error = |halves: &[Fit; 2]| halves[0].error + halves[1].error;
        let mut best = across(fit.length)?;
        if fit.size > FORGIVEN_SIZE * self.grain {
            let directions = [fit.slope, fit.rest].map(DVec2::try_normalize);
            for halves in directions.into_iter().flatten().filter_map(across) {
                if error(&halves) < 0.8 * error(&best) {
                    best = halves;
                }
            }
        }
        Some(best)
    }
}

type Probes = SmallVec<[(DVec2, Vec4); 13]>;

/// The linear gradient that comes nearest to some samples of a polygon.
struct Fit {
    polygon: Polygon,
    /// The direction in which the polygon is longest, and how long it is.
    length: DVec2,
    size: f64,
    center: DVec2,
    mean: Vec4,
    /// The colour changes by `hue` for each unit of `slope`'s product with a step on the page.
    hue: Vec4,
    slope: DVec2,
    /// The slope of what the gradient misses.
    rest: DVec2,
    /// The greatest difference of a sample from the gradient, and from the mean.
    error: f32,
    spread: f32,
}

impl Fit {
    fn new(polygon: Polygon, samples: &Probes) -> Self {
        let count = samples.len();
        let center = samples.iter().map(|it| it.0).sum::<DVec2>() / count as f64;
        let mean = samples.iter().map(|it| it.1).sum::<Vec4>() / count as f32;
        let mut offsets: Probes = samples
            .iter()
            .map(|it| (it.0 - center, it.1 - mean))
            .collect();
        let (hue, slope) = regress(&offsets);
        for (offset, color) in &mut offsets {
            *color -= hue * slope.dot(*offset) as f32;
        }
        let spokes = polygon.iter().map(|&corner| corner - center);
        let longest = spokes.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let length = longest.unwrap_or(DVec2::X).normalize_or(DVec2::X);
        let [low, high] = extent(&polygon, length);
        let mut fit = Self {
            polygon,
            length,
            size: high - low,
            center,
            mean,
            hue,
            slope,
            rest: regress(&offsets).1,
            error: 0.0,
            spread: 0.0,
        };
        for &(point, color) in samples {
            fit.error = fit.error.max(difference(color, fit.at(point)));
            fit.spread = fit.spread.max(difference(color, mean));
        }
        fit
    }

    fn at(&self, point: DVec2) -> Vec4 {
        self.mean + self.hue * self.slope.dot(point - self.center) as f32
    }

    /// It is flat if its mean is within `tolerance`.
    fn into_cell(self, tolerance: f32) -> Cell {
        let direction = self
            .slope
            .try_normalize()
            .filter(|_| self.spread > tolerance);
        let ramp = direction.and_then(|direction| {
            let [low, high] = extent(&self.polygon, direction);
            let ends =
                [low, high].map(|it| self.center + direction * (it - self.center.dot(direction)));
            let colors = ends.map(|end| self.at(end));
            (high - low > SHORTEST_RAMP).then_some(Ramp { ends, colors })
        });
        Cell {
            polygon: self.polygon,
            mean: self.mean,
            ramp,
        }
    }
}

/// The direction in which colours about their mean vary most, and by least squares, how quickly they
/// move along it across the page.
fn regress(offsets: &Probes) -> (Vec4, DVec2) {
    let colors = || offsets.iter().map(|it| it.1);
    let farthest = colors().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let guess = farthest.unwrap_or_default().normalize_or_zero();
    let hue = (colors().map(|color| color * color.dot(guess)).sum::<Vec4>()).normalize_or_zero();
    let (mut moments, mut rise) = (DMat2::ZERO, DVec2::ZERO);
    for &(offset, color) in offsets {
        moments += DMat2::from_cols(offset * offset.x, offset * offset.y);
        rise += offset * f64::from(color.dot(hue));
    }
    // A sliver says nothing about the direction across it.
    let damping = 1e-9 * (moments.x_axis.x + moments.y_axis.y);
    let slope = (moments + DMat2::IDENTITY * damping).inverse() * rise;
    (
        hue,
        if slope.is_finite() {
            slope
        } else {
            DVec2::ZERO
        },
    )
}

/// How much two colours differ where they are painted.
fn difference(a: Vec4, b: Vec4) -> f32 {
    let change = (a - b).abs();
    (change.truncate().max_element() * a.w.max(b.w)).max(change.w)
}
