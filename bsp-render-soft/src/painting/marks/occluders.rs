//! The polygons that may be in front of marks, and which stretches of a mark they cover.
//!
//! A mark is behind a face only if it is farther from the face's plane than their rounding explains.
//!
//! In a view along an axis most lines run exactly along the borders of nearer faces, where rounding
//! would decide whether they show. So a line is looked at from just left of it and from just right of
//! it, and is covered only as far as it is covered in both.

use std::cell::Cell;

use glam::{DVec2, DVec3, DVec4, Vec3};

use super::mark::{Form, HIDDEN, Mark};
use super::occlusion_grid::OcclusionGrid;
use super::stretches::{self, Search, Stretch, Stretches};
use crate::Viewport;
use crate::painting::convex::{self, Polygon, narrow};
use crate::painting::depth::{DepthPlane, STEEPEST, one_pixel};
use crate::painting::index::{Index, key_of};
use crate::painting::parallel::{both, joined, map_range_in_parallel};
use crate::painting::picture::Picture;

/// Where there are this many shapes for each mark, it pays to leave out those that are over no mark.
const POLYGONS_PER_MARK: usize = 8;
/// A mark that is this many pixels behind a face is behind it, unless their rounding explains that.
const LEAST_GAP: f64 = 1e-3;
/// The same where its rounding is not known, but the drawing has it after a face that it is this near to.
const ORDERED_GAP: f64 = 0.1;
/// How many shapes a thread projects at a time.
const BATCH: usize = 2048;

/// A part of a translucent face, in one of the layers that a painter has made.
pub(crate) struct LayeredFace<'a> {
    pub(crate) polygon: &'a Polygon,
    /// Its place in the drawing.
    pub(crate) shape: u32,
    /// From 1, for the nearest layer.
    pub(crate) level: u32,
}

/// A convex part of a face.
#[derive(Clone)]
pub(crate) struct Occluder {
    pub(crate) polygon: Polygon,
    /// Its place in the drawing.
    shape: u32,
    pub(crate) opaque: bool,
    /// What it gives to the marks that it covers and does not hide.
    pub(crate) level: u32,
    /// Its product with (x, y, nearness, 1) tells how many pixels that point is behind the face's plane.
    plane: DVec4,
    /// The least and the greatest nearness of its corners.
    range: [f64; 2],
    /// The face's normal without its signs, and the face's rounding along that.
    normal: Vec3,
    rounding: f32,
}

impl Occluder {
    fn new(polygon: Polygon, shape: usize, level: u32, picture: &Picture<'_>) -> Option<Self> {
        let (face, viewport) = (picture.drawing.shape(shape), picture.viewport);
        let (normal, corner) = (face.normal(), face.vertices[0].position);
        let facing = normal.dot(viewport.camera().sight_to(corner));
        if facing > 0.0 && !face.material.double_sided {
            return None;
        }
        let mut occluder = Self {
            polygon,
            shape: shape as u32,
            opaque: face.is_opaque(),
            level,
            plane: viewport.distance_from_plane(corner, normal * facing.signum()),
            range: [0.0; 2],
            normal: normal.abs().as_vec3(),
            rounding: face
                .rounding
                .unwrap_or_default()
                .dot(normal.abs().as_vec3()),
        };
        let depths = occluder.depths();
        occluder.range =
            convex::extent(&occluder.polygon, depths.slope).map(|it| it + depths.nearness);
        occluder
            .range
            .iter()
            .all(|it| it.is_finite())
            .then_some(occluder)
    }

    /// Takes in the next face if it is in this one's plane, and the two together are convex.
    fn absorb(&mut self, next: &Self) -> bool {
        let depths = next.depths();
        let is_in_plane = |&at: &DVec2| {
            self.plane.dot(at.extend(depths.at(at)).extend(1.0)).abs() < LEAST_GAP / 2.0
        };
        let is_alike = self.opaque == next.opaque && next.polygon.iter().all(is_in_plane);
        let Some(union) = is_alike
            .then(|| convex::union(&self.polygon, &next.polygon))
            .flatten()
        else {
            return false;
        };
        (self.polygon, self.shape) = (union, next.shape);
        self.range = [
            self.range[0].min(next.range[0]),
            self.range[1].max(next.range[1]),
        ];
        self.rounding = self.rounding.max(next.rounding);
        true
    }

    fn depths(&self) -> DepthPlane {
        let plane = self.plane / -self.plane.z;
        DepthPlane {
            origin: DVec2::ZERO,
            nearness: plane.w,
            slope: DVec2::new(plane.x, plane.y),
        }
    }

    /// A plane that is nearly edge-on has a sensible depth only inside its polygon.
    fn nearness_at(&self, position: DVec2) -> f64 {
        self.depths()
            .at(position)
            .clamp(self.range[0], self.range[1])
    }

    /// The plane halfway between this and a point that it covers. What is in front of that goes over
    /// the mark. It tilts with the cover, so that the cover's neighbours are in front of it too.
    pub(crate) fn divider(&self, point: DVec3, viewport: &Viewport) -> DepthPlane {
        let nearness = point.z.midpoint(self.nearness_at(point.truncate()));
        DepthPlane {
            origin: point.truncate(),
            nearness,
            slope: (self.depths().slope).clamp_length_max(STEEPEST * one_pixel(viewport, nearness)),
        }
    }

    /// The shares of a centre line that are behind its plane.
    #[inline]
    fn behind(&self, line: &CenterLine) -> Option<[f64; 2]> {
        let rounding = line
            .rounding
            .map_or(0.0, |it| self.rounding + it.dot(self.normal));
        let behind = |end: usize| {
            let allowed = (f64::from(rounding) * line.scales[end]).max(line.least_gap);
            self.plane.dot(line.ends[end].extend(1.0)) - allowed
        };
        narrow([0.0, 1.0], [behind(0), behind(1)])
    }
}

/// What is needed of a mark to find its covers.
struct CenterLine {
    ends: [DVec3; 2],
    /// The pixels that a unit of the world spans at each end.
    scales: [f64; 2],
    /// Along each axis of the world, where that counts.
    rounding: Option<Vec3>,
    /// In pixels.
    least_gap: f64,
}

impl CenterLine {
    fn beside(&self, aside: DVec2) -> [DVec2; 2] {
        self.ends.map(|end| end.truncate() + aside)
    }

    /// The keys of the occluders that are not wholly behind it.
    fn keys(&self) -> std::ops::Range<u32> {
        key_of(self.ends[0].z.min(self.ends[1].z))..u32::MAX
    }
}

pub(crate) struct Occluders {
    list: Vec<Occluder>,
    /// Keyed by the nearest corner of each.
    index: Index,
    grid: OcclusionGrid,
}

impl Occluders {
    /// Without `layers`, each occluder has a level of its own, which rises along the drawing from near to far.
    pub(super) fn new(
        picture: &Picture<'_>,
        marks: &[Mark],
        layers: Option<&[LayeredFace<'_>]>,
    ) -> Self {
        let all = match marks {
            [] => Vec::new(),
            _ => project(picture, marks, layers),
        };
        let mut grid =
            OcclusionGrid::around(all.iter().filter(|it| it.opaque).map(|it| &it.polygon[..]));
        let (mut list, rounding) = (
            Vec::with_capacity(all.len()),
            4.0 * picture.drawing.rounding(),
        );
        // What opaque faces hide is left out, unless a large point may show beside them.
        let only_pixel_sized = marks.iter().all(|mark| mark.form <= Form::Marker);
        for occluder in all {
            let (before, depths, [farthest, nearest]) =
                (list.len(), occluder.depths(), occluder.range);
            match only_pixel_sized {
                true => {
                    list.extend(
                        grid.trim(&occluder.polygon, &depths)
                            .map(|polygon| Occluder {
                                polygon,
                                ..occluder
                            }),
                    )
                }
                false => list.push(occluder.clone()),
            }
            if occluder.opaque && list.len() > before {
                // The grid leaves room for any mark that may lie on the face.
                let pixels = rounding * picture.viewport.pixels_per_unit(nearest);
                let margin = pixels.max(picture.slack + ORDERED_GAP) / occluder.plane.z.abs();
                grid.add(&occluder.polygon, |min, max| {
                    depths.range(min, max)[0].max(farthest) - margin
                });
            }
        }
        if layers.is_none() {
            (list.iter_mut().zip(1..)).for_each(|(occluder, level)| occluder.level = level);
        }
        let index = Index::new(list.len(), |item| {
            (&list[item].polygon, key_of(list[item].range[1]))
        });
        Self { list, index, grid }
    }

    fn center_line(&self, mark: &Mark, ends: [DVec3; 2], picture: &Picture<'_>) -> CenterLine {
        let rounding = picture.drawing.shape(mark.shape as usize).rounding;
        let (rounding, least_gap) = match (mark.form, rounding) {
            // It joins the faces' own corners, so their rounding does not part it from them.
            (Form::Outline, _) => (None, picture.slack),
            (_, None) if self.follows_its_face(mark, picture) => (None, ORDERED_GAP),
            _ => (rounding, LEAST_GAP),
        };
        CenterLine {
            ends,
            scales: ends.map(|end| picture.viewport.pixels_per_unit(end.z)),
            rounding,
            least_gap: least_gap + if mark.count > 1 { picture.slack } else { 0.0 },
        }
    }

    /// Whether the middle of a mark is on a face that comes before it in the drawing.
    fn follows_its_face(&self, mark: &Mark, picture: &Picture<'_>) -> bool {
        let middle = mark.at(0.5);
        let area = convex::around([middle.truncate(); 2], ORDERED_GAP);
        let keys = key_of(middle.z - ORDERED_GAP * one_pixel(picture.viewport, middle.z))..u32::MAX;
        let is_on = |face: &Occluder| {
            face.shape < mark.shape
                && face.plane.dot(middle.extend(1.0)).abs() < ORDERED_GAP
                && convex::overlap(&face.polygon, &area)
        };
        (self
            .index
            .find(&area, keys, |item| is_on(&self.list[item]).then_some(())))
        .is_some()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// The cover of a mark that has this level, where each occluder has one of its own.
    pub(crate) fn at_level(&self, level: u32) -> Option<&Occluder> {
        self.list.get(level.checked_sub(1)? as usize)
    }

    /// The parts of a mark, each with its level.
    pub(super) fn divide<'a>(
        &self,
        mark: &'a Mark,
        picture: &Picture<'_>,
    ) -> impl Iterator<Item = Mark> + use<'a> {
        // A round cap on an end that a face hides would show through that face, unless that has an outline.
        let round = mark.form == Form::Outline && mark.is_opaque();
        self.stretches(mark, picture)
            .into_iter()
            .map(move |Stretch { from, to, level }| Mark {
                level,
                ..mark.part([from, to], round)
            })
    }

    fn stretches(&self, mark: &Mark, picture: &Picture<'_>) -> Stretches {
        let (slack, [from, to]) = (picture.slack, mark.ends);
        let (direction, length) = (to - from).truncate().normalize_and_length();
        // Of a line that is seen end-on, only the nearer end shows.
        let ends = match length < slack / 8.0 {
            true => [if from.z > to.z { from } else { to }; 2],
            false => mark.ends,
        };
        let (line, speck) = (self.center_line(mark, ends, picture), 2.0 * slack / length);
        let can_hide = mark.form <= Form::Marker;
        let certain = match can_hide {
            true => self.grid.stretches(ends, slack),
            false => stretches::uncovered(),
        };
        let search = |aside: DVec2| Search {
            line: line.beside(aside),
            reach: 0.0,
            index: &self.index,
            keys: line.keys(),
        };
        let level = |item: usize| match &self.list[item] {
            occluder if occluder.opaque && can_hide => HIDDEN,
            occluder => occluder.level,
        };
        // What an occluder covers on one side, and whether it covers much less on the other.
        let cover = |item: usize, aside: DVec2| {
            let occluder = &self.list[item];
            let behind = occluder.behind(&line)?;
            let inside =
                |aside| convex::stretch_inside(&occluder.polygon, line.beside(aside), behind);
            let [from, to] = inside(aside)?;
            let differs = inside(-aside)
                .is_none_or(|[start, end]| (start - from).max(to - end) > 2.0 * speck);
            Some((Stretch::new([from, to], level(item)), differs))
        };
        let (aside, along_a_border) = (direction.perp() * slack, Cell::new(false));
        let seen_from = |aside: DVec2| {
            search(aside).raise(certain.clone(), |item, reached| {
                let (stretch, differs) = (level(item) > reached).then(|| cover(item, aside))??;
                along_a_border.set(along_a_border.get() | differs);
                Some(stretch)
            })
        };
        // A line along a border may have thousands of covers on one side, and none on the other.
        let any_cover = |aside: DVec2| {
            self.index
                .find(&line.beside(aside), line.keys(), |it| cover(it, aside))
        };
        if let [Stretch { level: 0, .. }] = certain[..]
            && any_cover(aside).is_none_or(|(_, differs)| differs && any_cover(-aside).is_none())
        {
            return certain;
        }
        let left = seen_from(aside);
        let stretches = match along_a_border.get() {
            true => stretches::lower(&left, &seen_from(-aside)),
            false => left,
        };
        stretches::without_specks(&stretches, speck)
    }

    /// The plane that parts what goes over a mark from what goes under it, a share of the way along.
    /// It takes nothing from the drawing's order. None if nothing covers the mark there.
    pub(crate) fn divider_by_depth(
        &self,
        mark: &Mark,
        share: f64,
        picture: &Picture<'_>,
    ) -> Option<DepthPlane> {
        let point = mark.at(share);
        let line = self.center_line(mark, [point; 2], picture);
        let (area, mut farthest) = (
            convex::around(line.beside(DVec2::ZERO), picture.slack),
            None,
        );
        self.index.for_each(&area, line.keys(), |item| {
            let occluder = &self.list[item];
            if occluder.behind(&line).is_some() && convex::overlap(&occluder.polygon, &area) {
                let divider = occluder.divider(point, picture.viewport);
                if farthest.is_none_or(|other: DepthPlane| divider.nearness < other.nearness) {
                    farthest = Some(divider);
                }
            }
        });
        farthest
    }

    /// The occluders that go over some of a point, if any covers its centre.
    pub(crate) fn over(&self, point: &Mark, picture: &Picture<'_>) -> Vec<&Occluder> {
        let (center, mut over) = (point.ends[0].truncate(), Vec::new());
        if let Some(divider) = self.divider_by_depth(point, 0.0, picture) {
            let area = convex::rectangle(center - point.half, center + point.half);
            self.index
                .for_each(&area, key_of(divider.nearness)..u32::MAX, |item| {
                    let occluder = &self.list[item];
                    let is_over = occluder.nearness_at(center) > divider.nearness;
                    over.extend(
                        (is_over && convex::overlap(&occluder.polygon, &area)).then_some(occluder),
                    );
                });
        }
        over
    }
}

/// The drawing's faces from near to far, with `layers` in place of the translucent ones.
fn project(
    picture: &Picture<'_>,
    marks: &[Mark],
    layers: Option<&[LayeredFace<'_>]>,
) -> Vec<Occluder> {
    let (drawing, slack) = (picture.drawing, picture.slack);
    // A mark that shows in the picture can have its centre, and what hides it, outside.
    let margin = marks.iter().fold(1.0_f64, |margin, mark| {
        margin.max(2.0 * mark.half.max_element())
    });
    let few_marks = (marks.len() * POLYGONS_PER_MARK < drawing.len()).then(|| {
        let reach = |mark: &Mark| {
            ORDERED_GAP
                + slack
                + if mark.is_line() {
                    0.0
                } else {
                    mark.half.max_element()
                }
        };
        let areas = Vec::from_iter(
            marks
                .iter()
                .map(|it| convex::around(it.positions(), reach(it))),
        );
        Index::new(marks.len(), |item| (&areas[item], 0))
    });
    let occluder = |polygon: Polygon, shape: usize, level: u32| {
        let is_wanted = few_marks.as_ref().is_none_or(|it| it.any(&polygon, 0..1));
        is_wanted.then(|| Occluder::new(polygon, shape, level, picture))?
    };
    let of_drawing = |batch: usize| {
        let (mut found, mut corners) = (Vec::<Occluder>::new(), Vec::new());
        for shape in (0..drawing.len()).rev().skip(batch * BATCH).take(BATCH) {
            if layers.is_none() || drawing.shape(shape).is_opaque() {
                picture.project(shape, margin, &mut corners, |polygon| {
                    if let Some(next) = occluder(polygon, shape, 0)
                        && !found.last_mut().is_some_and(|it| it.absorb(&next))
                    {
                        found.push(next);
                    }
                });
            }
        }
        found
    };
    let of_layer = |face: &LayeredFace<'_>| {
        let found = occluder(face.polygon.clone(), face.shape as usize, face.level)?;
        // A rim has the plane of an opaque face, which hides for itself.
        (!found.opaque).then_some(found)
    };
    let (mut batches, layered) = both(
        || map_range_in_parallel(drawing.len().div_ceil(BATCH), of_drawing),
        || layers.into_iter().flatten().filter_map(of_layer).collect(),
    );
    batches.push(layered);
    joined(batches)
}
