//! Finds the pairs that may lie on each other, among shapes that are near one plane.
//!
//! Two lists of shapes are divided in two, again and again, until few enough pairs are left to try
//! each. A shape that is not clearly in one half goes to both. No one way of dividing suits all
//! input, so several are tried until one leaves clearly fewer pairs:
//!
//! | by | divides |
//! |---|---|
//! | place | the cells of a grid |
//! | a polygon's slope | the pages of an open book |
//! | a segment's heading | the spokes of a wheel |
//! | the line along an edge | a fan of triangles, or diagonal hatching |

use std::ops::{ControlFlow, Range};

use glam::{DVec2, DVec3, Vec2Swizzles, Vec3Swizzles};

use crate::contact::ShapeRef;
use crate::convex_shape::ConvexShape;
use crate::split::{Side, Span};
use crate::{Plane, Tolerance};

/// The ways of dividing: by each coordinate of each of three ranges, and by the line along a shape's
/// longest edge, taken from each end.
const WAYS: usize = 8;
/// Dividing costs about as much, for each shape, as looking at this many pairs.
const COST_OF_DIVIDING: u64 = 6;
/// A division is used if it leaves at most this share of the pairs.
const MOST_LEFT: f64 = 0.8;
/// Marks that lie on each other are taken to stray from each other's line by at most this many
/// of their tolerances.
const MOST_STRAY: f64 = 8.0;

/// Shapes that are near one plane, numbered from zero.
#[derive(Clone, Debug, Default)]
pub struct PairSearch {
    /// The axis along which the plane is seen.
    axis: usize,
    shapes: Vec<StoredShape>,
    corners: Vec<DVec3>,
}

#[derive(Clone, Debug)]
struct StoredShape {
    corners: Range<usize>,
    tolerance: Tolerance,
    plane: Option<Plane>,
    /// Those of its place, its slope and its heading. Shapes that lie on each other overlap in all.
    ranges: [Range2; 3],
}

#[derive(Clone, Copy, Debug)]
struct Range2 {
    min: DVec2,
    max: DVec2,
}

impl Range2 {
    const ALL: Self = Self {
        min: DVec2::NEG_INFINITY,
        max: DVec2::INFINITY,
    };

    #[inline(always)]
    fn around(middle: DVec2, doubt: DVec2) -> Self {
        let (min, max) = (middle - doubt, middle + doubt);
        if max.is_finite() {
            Self { min, max }
        } else {
            Self::ALL
        }
    }

    fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    #[inline(always)]
    fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

/// The two coordinates other than `axis`.
#[inline(always)]
pub(crate) fn flatten(vector: DVec3, axis: usize) -> DVec2 {
    match axis {
        0 => vector.yz(),
        1 => vector.zx(),
        _ => vector.xy(),
    }
}

/// The two lists of shapes from which pairs are made.
type Lists<'a> = [&'a [usize]; 2];
/// The two lists of the back half, and of the front one.
type Halves = [[Vec<usize>; 2]; 2];

impl PairSearch {
    /// Forgets the shapes, and keeps the buffers.
    pub fn clear(&mut self) {
        self.shapes.clear();
        self.corners.clear();
    }

    /// Adds the next shape. All must have the same `axis`.
    #[inline(always)]
    pub fn push(&mut self, axis: usize, shape: impl ConvexShape) {
        let (start, tolerance, plane) = (self.corners.len(), shape.tolerance(), shape.plane());
        self.corners.extend(shape.corners());
        let corners = &self.corners[start..];
        let (origin, margin) = (
            flatten(corners[0], axis),
            flatten(tolerance.per_axis(), axis),
        );
        let (mut min, mut max, mut edge, mut area) = (origin, origin, DVec2::ZERO, 0.0);
        for corner in corners[1..].iter().map(|&corner| flatten(corner, axis)) {
            (min, max) = (min.min(corner), max.max(corner));
            area += edge.perp_dot(corner - origin) / 2.0;
            edge = corner - origin;
        }
        let (min, max) = (min - margin, max + margin);
        let (mut slope, mut heading) = (Range2::ALL, Range2::ALL);
        if let Some(Plane { normal, .. }) = plane {
            // Moving its corners up or down by `lift` changes its slopes by at most `doubt`.
            let lift = tolerance.along(normal) / normal[axis].abs();
            let doubt = (max - min).yx() * (lift / f64::abs(area));
            slope = Range2::around(flatten(normal, axis) / normal[axis], doubt);
        } else if corners.len() == 2 {
            // Twice its angle is the same from either end.
            let stray = MOST_STRAY * margin.dot(edge.yx().abs());
            let scale = edge.length_squared().recip();
            heading = Range2::around(edge.rotate(edge) * scale, DVec2::splat(2.0 * stray * scale));
        }
        self.axis = axis;
        self.shapes.push(StoredShape {
            corners: start..self.corners.len(),
            tolerance,
            plane,
            ranges: [Range2 { min, max }, slope, heading],
        });
    }

    /// The shape with this number.
    #[inline]
    pub fn shape(&self, number: usize) -> ShapeRef<'_> {
        let shape = &self.shapes[number];
        ShapeRef {
            corners: &self.corners[shape.corners.clone()],
            tolerance: shape.tolerance,
            plane: shape.plane,
        }
    }

    pub(crate) fn lie_on_each_other(&self, a: usize, b: usize) -> bool {
        (self.shape(a)).lies_on(&self.shape(b), DVec3::AXES[self.axis])
    }

    /// Visits each shape of the first list with each other shape of the second that it may lie on,
    /// until `visit` breaks. A pair may come more than once.
    ///
    /// It starts in the larger half, and in the middle of a list. A builder splits beside the first
    /// pair that is found, and if that were always at one end, its tree would be a list.
    pub fn visit_pairs<T>(
        &self,
        lists: Lists<'_>,
        visit: &mut impl FnMut(usize, usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        // Shapes on opposite sides of a plane often all slope apart.
        let [a, b] = lists.map(|list| {
            list.iter()
                .map(|&shape| self.shapes[shape].ranges[1])
                .reduce(Range2::union)
        });
        if !a.zip(b).is_some_and(|(a, b)| a.overlaps(&b)) {
            return ControlFlow::Continue(());
        }
        self.divide(lists, 0, &mut |[firsts, seconds]| {
            let (early, late) = firsts.split_at(firsts.len() / 2);
            for &first in late.iter().chain(early) {
                let ranges = &self.shapes[first].ranges;
                for &second in seconds {
                    let mut both = ranges.iter().zip(&self.shapes[second].ranges);
                    if both.all(|(a, b)| a.overlaps(b)) && first != second {
                        visit(first, second)?;
                    }
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// Gives `finish` each two lists that are not worth dividing further. The ways of dividing are
    /// tried from `first_way` on.
    fn divide<T>(
        &self,
        lists: Lists<'_>,
        first_way: usize,
        finish: &mut impl FnMut(Lists<'_>) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let count = |[a, b]: Lists<'_>| a.len() as u64 * b.len() as u64;
        let (pairs, cost) = (
            count(lists),
            COST_OF_DIVIDING * (lists[0].len() + lists[1].len()) as u64,
        );
        // It gives up once it has spent about as much as trying every pair would.
        for tries in (0..).take_while(|&tries| (tries as u64 + 1) * cost < pairs) {
            // The ways come in twos, and four tries go to each two: both ways at a shape of the first list,
            // and then at one of the second. The first try is `first_way`.
            let (way, pick) = (first_way ^ (tries % 2) ^ (tries / 4 * 2 % WAYS), tries / 2);
            // Steps of the golden ratio start in the middle of a list, and spread evenly over it.
            let (list, share) = (lists[pick % 2], (0.5 + 0.618_034 * pick as f64).fract());
            let pivot = list[(share * list.len() as f64) as usize];
            let Some(mut halves) = self.halves(lists, pivot, way) else {
                continue;
            };
            let [back, front] = halves.each_ref().map(|[a, b]| count([a, b]));
            if (back + front) as f64 <= MOST_LEFT * pairs as f64 {
                halves.rotate_left(usize::from(back < front));
                // What worked is likely to work again, in the other coordinate.
                return (halves.iter()).try_for_each(|[a, b]| self.divide([a, b], way ^ 1, finish));
            }
        }
        finish(lists)
    }

    /// Divides the lists at the shape `pivot`. Nothing that is only in one half lies on anything
    /// that is only in the other.
    fn halves(&self, lists: Lists<'_>, pivot: usize, way: usize) -> Option<Halves> {
        let (range, coordinate) = (way / 2, way % 2);
        if let Some(at) = self.shapes[pivot].ranges.get(range) {
            let at = at.max[coordinate];
            return at.is_finite().then(|| {
                partition(lists, |shape| {
                    let Range2 { min, max } = &self.shapes[shape].ranges[range];
                    [min[coordinate] <= at, max[coordinate] > at]
                })
            });
        }
        let corners = self.shape(pivot).corners;
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let length = |&(a, b): &(&DVec3, &DVec3)| a.distance_squared(*b);
        let (&a, &b) = edges.max_by(|a, b| length(a).total_cmp(&length(b)))?;
        let (origin, normal) = ([a, b][coordinate], (b - a).cross(DVec3::AXES[self.axis]));
        let plane = Plane {
            normal,
            offset: 0.0,
        };
        Some(partition(lists, |shape| {
            let ShapeRef {
                corners, tolerance, ..
            } = self.shape(shape);
            let spokes = corners.iter().map(|corner| corner - origin);
            let side = if corners.len() > 2 {
                // What lies on a polygon is inside it by more than their tolerances.
                Span::of_points(spokes, &plane).side(tolerance.along(normal))
            } else {
                // Segments that share only an end do not lie on each other.
                let apart = spokes.filter(|spoke| spoke.abs().cmpgt(tolerance.per_axis()).any());
                match Span::of_points(apart, &plane) {
                    Span { min, max } if min > max => Side::Both,
                    span => span.clear_side(MOST_STRAY * tolerance.along(normal)),
                }
            };
            [side != Side::Front, side != Side::Back]
        }))
    }
}

/// `reaches` tells whether a shape is in the back half, and whether it is in the front one.
fn partition(lists: Lists<'_>, reaches: impl Fn(usize) -> [bool; 2]) -> Halves {
    let [[back_a, front_a], [back_b, front_b]] = lists.map(|list| {
        let (mut back, mut front) = (list.to_vec(), list.to_vec());
        let (mut behind, mut in_front) = (0, 0);
        for &shape in list {
            // It is written to both and then counted, which leaves no branch to mispredict.
            (back[behind], front[in_front]) = (shape, shape);
            let [is_behind, is_in_front] = reaches(shape);
            behind += usize::from(is_behind);
            in_front += usize::from(is_in_front);
        }
        back.truncate(behind);
        front.truncate(in_front);
        [back, front]
    });
    [[back_a, back_b], [front_a, front_b]]
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::f64::consts::TAU;

    use glam::{DVec3, dvec3};

    use super::*;
    use crate::{Aabb, Precision};

    type Maker = fn(f64, f64) -> Vec<DVec3>;

    fn rim(number: f64, count: f64) -> DVec3 {
        DVec2::from_angle(TAU * number / count).extend(0.0)
    }

    fn cell(number: f64, count: f64) -> DVec3 {
        let width = count.sqrt().round();
        dvec3(number % width, (number / width).floor(), 0.0)
    }

    fn triangle(at: DVec3, slope: f64) -> Vec<DVec3> {
        vec![at, at + dvec3(1.0, 0.0, slope), at + DVec3::Y]
    }

    fn diagonal(at: f64) -> [DVec3; 2] {
        [dvec3(at, 0.0, 0.0), dvec3(at + 1.0, 1.0, 0.0)]
    }

    /// Each makes one shape from its number and the count. In none do any two lie on each other.
    const CROWDS: [(&str, Maker); 10] = [
        ("grid", |i, n| triangle(cell(i, n), 0.0)),
        ("flat beside curved", |i, n| {
            triangle(cell(i, n), (i / n - 0.9).max(0.0))
        }),
        ("points", |i, n| vec![cell(i, n)]),
        ("book", |i, n| triangle(DVec3::ZERO, i / n)),
        ("fan", |i, n| vec![DVec3::ZERO, rim(i, n), rim(i + 1.0, n)]),
        ("hub", |i, n| vec![DVec3::ZERO, rim(i, n)]),
        ("diameters", |i, n| vec![rim(i / 2.0, n), -rim(i / 2.0, n)]),
        ("hatching", |i, n| diagonal(i / n).into()),
        ("slivers", |i, n| {
            [&diagonal(i / n)[..], &diagonal((i + 1.0) / n)[..1]].concat()
        }),
        ("fan with spokes", |i, n| match i % 2.0 {
            0.0 => vec![DVec3::ZERO, rim(i, n), rim(i + 2.0, n)],
            _ => vec![DVec3::ZERO, rim(i + 1.0, n)],
        }),
    ];

    fn search(shapes: impl Iterator<Item = Vec<DVec3>>) -> (PairSearch, Vec<usize>) {
        let mut search = PairSearch::default();
        for shape in shapes {
            let shape = ShapeRef {
                corners: &shape,
                tolerance: Tolerance::of(&Aabb::around(shape.iter().copied()), Precision::Single),
                plane: Plane::of_polygon(shape.iter().copied()),
            };
            search.push(2, shape);
        }
        let all = Vec::from_iter(0..search.shapes.len());
        (search, all)
    }

    #[test]
    fn each_shape_in_a_crowd_is_compared_with_few_others() {
        const COUNT: u32 = 20_000;
        for (name, make) in CROWDS {
            let (search, all) = search((0..COUNT).map(|i| make(i.into(), COUNT.into())));
            let mut pairs = 0;
            _ = search.divide([&all, &all], 0, &mut |[a, b]| {
                pairs += a.len() * b.len();
                ControlFlow::<()>::Continue(())
            });
            assert!(pairs < 60 * all.len(), "{name}: {} each", pairs / all.len());
        }
    }

    #[test]
    fn it_misses_no_pair_that_trying_all_of_them_finds() {
        const COUNT: u32 = 200;
        for (name, make) in CROWDS {
            // On each shape lies a copy at half its size, a segment or a point.
            let shapes = (0..COUNT).flat_map(|i| {
                let shape = make(i.into(), COUNT.into());
                let half = Vec::from_iter(shape.iter().map(|corner| corner.midpoint(shape[0])));
                let middle = shape.iter().sum::<DVec3>() / shape.len() as f64;
                let on_top = [half, vec![middle, middle.midpoint(shape[0])], vec![middle]];
                [on_top[i as usize % 3].clone(), shape]
            });
            let (search, all) = search(shapes);
            let mut visited = HashSet::new();
            _ = search.visit_pairs([&all, &all], &mut |a, b| {
                visited.insert([a, b]);
                ControlFlow::<()>::Continue(())
            });
            let pairs = all.iter().flat_map(|&a| (0..a).map(move |b| [a, b]));
            let in_contact = Vec::from_iter(pairs.filter(|&[a, b]| search.lie_on_each_other(a, b)));
            assert!(in_contact.len() > COUNT as usize / 2, "{name}");
            for pair in in_contact {
                assert!(visited.contains(&pair), "{name}: {pair:?}");
            }
        }
    }
}
