//! Convex polygons on the picture: clipping them, and the one tolerance with which they are compared.

use glam::DVec2;
use smallvec::{SmallVec, smallvec};

/// Polygons that overlap by less than this many pixels only touch. It is far above the rounding of
/// `f64` and far below that of any output.
const TOUCH: f64 = 1e-6;
/// Edges shorter than this, in pixels, have no trustworthy direction.
pub(crate) const SHORTEST_EDGE: f64 = TOUCH;
/// What rounding leaves between two cuts along one line, in square pixels.
const NEGLIGIBLE_AREA: f64 = 1e-9;

/// Polygons with more corners are halved, so that comparing two takes constant time.
pub(crate) const MOST_CORNERS: usize = 12;

/// The corners of a convex polygon, in the order that gives it a positive area.
pub(crate) type Polygon<T = DVec2> = SmallVec<[T; 5]>;

/// What lies on the inner side of a polygon's edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfPlane {
    origin: DVec2,
    along: DVec2,
}

impl HalfPlane {
    /// What is inside the edge from one point to another of a polygon with a positive area.
    pub(crate) fn of_edge([origin, to]: [DVec2; 2]) -> Self {
        Self {
            origin,
            along: to - origin,
        }
    }

    /// How far inside `point` is, times the edge's length.
    fn moment(&self, point: DVec2) -> f64 {
        self.along.perp_dot(point - self.origin)
    }

    /// [`TOUCH`] as a moment, within a factor that spares a square root.
    fn touch(&self) -> f64 {
        TOUCH * self.along.abs().element_sum()
    }

    /// The square of the edge's length.
    pub(crate) fn length_squared(&self) -> f64 {
        self.along.length_squared()
    }

    /// Whether the hull of `points` at most touches it.
    #[inline]
    pub(crate) fn excludes(&self, points: &[DVec2]) -> bool {
        // Going through a few points costs less than the branch that would stop early.
        let touch = self.touch();
        (points.iter()).fold(true, |all, &point| all & (self.moment(point) <= touch))
    }

    /// Cuts `polygon` along the edge.
    #[inline]
    pub(crate) fn split(&self, polygon: &[DVec2]) -> Split {
        cut(polygon, |point| self.moment(point), self.touch(), between)
    }
}

/// Where a linear function is zero between two points, each given with its value.
fn between([(from, here), (to, there)]: [(DVec2, f64); 2]) -> DVec2 {
    from + (to - from) * (here / (here - there))
}

/// The one clipper. It cuts `polygon` where the linear function `side` is zero, at the corners that
/// `crossing` makes from an edge's ends and their values. Both parts get those, and a corner where the
/// function is within `touch` of zero belongs to both.
#[inline]
pub(crate) fn cut<T: Copy>(
    polygon: &[T],
    side: impl Fn(T) -> f64,
    touch: f64,
    crossing: impl Fn([(T, f64); 2]) -> T,
) -> Split<T> {
    let (mut any_outside, mut any_inside) = (false, false);
    for value in polygon.iter().map(|&point| side(point)) {
        any_outside |= value < -touch;
        any_inside |= value > touch;
    }
    if !any_outside {
        return Split::Inside;
    }
    if !any_inside {
        return Split::Outside;
    }
    let (mut inside, mut outside) = (Polygon::new(), Polygon::new());
    for [from, to] in sides(polygon) {
        let (here, there) = (side(from), side(to));
        if here >= -touch {
            inside.push(from);
        }
        if here <= touch {
            outside.push(from);
        }
        if here.min(there) < -touch && here.max(there) > touch {
            let crossing = crossing([(from, here), (to, there)]);
            inside.push(crossing);
            outside.push(crossing);
        }
    }
    Split::Across { inside, outside }
}

/// The parts of `polygon` on which the linear function `side` is positive and negative, with no
/// tolerance. A part without area comes back empty.
pub(crate) fn split(polygon: &[DVec2], side: impl Fn(DVec2) -> f64) -> [Polygon; 2] {
    let parts = match cut(polygon, side, 0.0, between) {
        Split::Inside => [Polygon::from_slice(polygon), Polygon::new()],
        Split::Outside => [Polygon::new(), Polygon::from_slice(polygon)],
        Split::Across { inside, outside } => [inside, outside],
    };
    parts.map(|part| match 2.0 * area(&part).abs() < NEGLIGIBLE_AREA {
        true => Polygon::new(),
        false => part,
    })
}

/// Where a polygon lies against a half-plane.
pub(crate) enum Split<T = DVec2> {
    Inside,
    Outside,
    Across {
        inside: Polygon<T>,
        outside: Polygon<T>,
    },
}

/// Each corner of a ring with the next.
pub(crate) fn sides<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 2]> {
    let next = |index: usize| if index + 1 < ring.len() { index + 1 } else { 0 };
    (0..ring.len()).map(move |index| [ring[index], ring[next(index)]])
}

/// The step along the longest side.
pub(crate) fn longest_side(polygon: &[DVec2]) -> DVec2 {
    let steps = sides(polygon).map(|[from, to]| to - from);
    (steps.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))).unwrap_or_default()
}

/// The half-planes whose intersection is `polygon`. An edge too short to have a direction is left out.
pub(crate) fn half_planes(polygon: &[DVec2]) -> impl Iterator<Item = HalfPlane> {
    (sides(polygon).map(HalfPlane::of_edge))
        .filter(|half| half.along.length_squared() > TOUCH * TOUCH)
}

/// Whether `test` holds for one of the [`half_planes`] of `polygon`. This is the innermost loop of
/// a figure, so it is a plain one.
#[inline(always)]
fn any_edge(polygon: &[DVec2], test: impl Fn(HalfPlane) -> bool) -> bool {
    let mut from = polygon.last().copied().unwrap_or_default();
    for &to in polygon {
        let half = HalfPlane::of_edge([from, to]);
        if test(half) && half.length_squared() > TOUCH * TOUCH {
            return true;
        }
        from = to;
    }
    false
}

/// Whether two polygons do more than touch.
#[inline]
pub(crate) fn overlap(a: &[DVec2], b: &[DVec2]) -> bool {
    !any_edge(a, |half| half.excludes(b)) && !any_edge(b, |half| half.excludes(a))
}

/// The mean of the corners.
pub(crate) fn center(polygon: &[DVec2]) -> DVec2 {
    polygon.iter().sum::<DVec2>() / polygon.len() as f64
}

/// Whether `point` is inside `polygon`, and not only on its edge.
#[inline]
pub(crate) fn holds(polygon: &[DVec2], point: DVec2) -> bool {
    !any_edge(polygon, |half| half.excludes(&[point]))
}

/// Those of some `shares` of `line` that lie in `polygon`, or touch it.
pub(crate) fn stretch_inside(
    polygon: &[DVec2],
    line: [DVec2; 2],
    shares: [f64; 2],
) -> Option<[f64; 2]> {
    half_planes(polygon).try_fold(shares, |shares, half| {
        narrow(shares, line.map(|end| half.moment(end) + half.touch()))
    })
}

/// The part of `polygon` inside `window`, unless that is a sliver.
pub(crate) fn intersection(polygon: Polygon, window: &[DVec2]) -> Option<Polygon> {
    let common = half_planes(window).try_fold(polygon, |rest, half| match half.split(&rest) {
        Split::Inside => Some(rest),
        Split::Outside => None,
        Split::Across { inside, .. } => Some(inside),
    });
    common.filter(|common| !is_sliver(common))
}

/// Twice the signed area: positive if the outline turns from the x axis towards the y axis.
pub(crate) fn doubled_area(outline: impl IntoIterator<Item = DVec2>) -> f64 {
    let mut outline = outline.into_iter();
    let first = outline.next().unwrap_or_default();
    let (mut area, mut last) = (0.0, DVec2::ZERO);
    for spoke in outline.map(|corner| corner - first) {
        area += last.perp_dot(spoke);
        last = spoke;
    }
    area
}

pub(crate) fn area(polygon: &[DVec2]) -> f64 {
    doubled_area(polygon.iter().copied()) / 2.0
}

/// The least and the greatest coordinates.
pub(crate) fn bounds(outline: impl IntoIterator<Item = DVec2>) -> [DVec2; 2] {
    let empty = [DVec2::INFINITY, DVec2::NEG_INFINITY];
    (outline.into_iter()).fold(empty, |[min, max], at| [min.min(at), max.max(at)])
}

/// Whether `polygon` is too thin for its edges to enclose anything.
pub(crate) fn is_sliver(polygon: &[DVec2]) -> bool {
    let [min, max] = bounds(polygon.iter().copied());
    polygon.len() < 3 || area(polygon) <= 2.0 * TOUCH * (max - min).element_sum()
}

/// Two polygons that share the corners of `polygon` between them.
pub(crate) fn halves(polygon: &[DVec2]) -> [Polygon; 2] {
    let middle = polygon.len() / 2;
    let mut second = Polygon::from_slice(&polygon[middle..]);
    second.push(polygon[0]);
    [Polygon::from_slice(&polygon[..=middle]), second]
}

pub(crate) fn rectangle(min: DVec2, max: DVec2) -> Polygon {
    smallvec![min, min.with_x(max.x), max, max.with_x(min.x)]
}

/// The rectangle that reaches `reach` beyond a segment on every side. The ends may coincide.
pub(crate) fn around([from, to]: [DVec2; 2], reach: f64) -> [DVec2; 4] {
    let along = (to - from).normalize_or(DVec2::X) * reach;
    let (from, to, across) = (from - along, to + along, along.perp());
    [from - across, to - across, to + across, from + across]
}

/// The convex hull, by Andrew's monotone chain. Reorders `points`.
pub(crate) fn hull(points: &mut [DVec2]) -> Polygon {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull: Polygon = Polygon::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in points.iter() {
            while let [.., before, last] = hull[start..]
                && (last - before).perp_dot(point - last) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

/// Narrows a range of shares to where a linear function, given at shares 0 and 1, is not negative.
pub(crate) fn narrow([low, high]: [f64; 2], [start, end]: [f64; 2]) -> Option<[f64; 2]> {
    let root = start / (start - end);
    let [low, high] = match (start >= 0.0, end >= 0.0) {
        (true, true) => [low, high],
        (true, false) => [low, high.min(root)],
        (false, true) => [low.max(root), high],
        (false, false) => return None,
    };
    (low < high).then_some([low, high])
}

/// The least and the greatest product of a corner with `direction`.
pub(crate) fn extent(polygon: &[DVec2], direction: DVec2) -> [f64; 2] {
    let products = polygon.iter().map(|corner| corner.dot(direction));
    products.fold([f64::MAX, f64::MIN], |[low, high], it| {
        [low.min(it), high.max(it)]
    })
}

/// The union of two polygons that have an edge in common, if it is convex and has few corners.
pub(crate) fn union(a: &[DVec2], b: &[DVec2]) -> Option<Polygon> {
    let is_common = |[from, to]: [DVec2; 2]| sides(b).any(|side| side == [to, from]);
    let first = sides(a).position(is_common)?;
    let second = b.iter().position(|&corner| corner == a[first])?;
    // Each from the far end of the common edge, up to just before its near end.
    let mut ring = SmallVec::<[DVec2; 2 * MOST_CORNERS]>::new();
    ring.extend((1..a.len()).map(|step| a[(first + step) % a.len()]));
    ring.extend((0..b.len() - 1).map(|step| b[(second + step) % b.len()]));
    for joint in [a.len() - 1, 0] {
        let count = ring.len();
        let chord =
            HalfPlane::of_edge([ring[(joint + count - 1) % count], ring[(joint + 1) % count]]);
        match chord.moment(ring[joint]) / chord.touch() {
            // The margin leaves room for several unions along one side.
            -0.01..=0.01 => _ = ring.remove(joint),
            ..0.0 => {}
            _ => return None,
        }
    }
    (3..=MOST_CORNERS)
        .contains(&ring.len())
        .then(|| Polygon::from_slice(&ring))
}
