//! Projecting and clipping onto a picture of some size.

use glam::{DVec2, DVec3, DVec4};

use crate::painting::camera::half_slope;
use crate::painting::convex::{self, Polygon, Split};
use crate::{Camera, Projection, Vertex};

/// How far past the picture polygons are kept, in pixels, so that anti-aliasing and widened
/// outlines never show a clipped edge.
pub(crate) const POLYGON_MARGIN: f64 = 8.0;

/// A projected point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenPoint {
    /// In pixels, rightwards and downwards from the picture's top left corner.
    pub position: DVec2,
    /// Greater for nearer points, and linear across the picture on any line or plane: the reciprocal
    /// of depth in perspective, and otherwise its negative.
    pub nearness: f64,
    /// Whether a polygon's edge to its next corner comes from its source, not from a cut or from clipping.
    pub original_edge: bool,
}

/// A [`Camera`] with a picture size.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    camera: Camera,
    size: DVec2,
    /// Pixels per world unit; in perspective, at depth 1.
    scale: f64,
    perspective: bool,
}

impl Camera {
    /// The projection onto a picture of `width` by `height` pixels.
    pub fn viewport(&self, width: u32, height: u32) -> Viewport {
        let size = DVec2::new(width.into(), height.into());
        let (extent, perspective) = match self.projection() {
            Projection::Perspective { fov_degrees } => (2.0 * half_slope(fov_degrees), true),
            Projection::Orthographic { height } => (height, false),
        };
        Viewport {
            camera: *self,
            size,
            scale: size.y / extent,
            perspective,
        }
    }
}

impl Viewport {
    /// The camera that it was made from.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Width and height, in pixels.
    pub fn size(&self) -> DVec2 {
        self.size
    }

    /// Where `point` appears, which may be outside the picture. `None` if it is before the near plane.
    pub fn project(&self, point: DVec3) -> Option<ScreenPoint> {
        let point = self.homogeneous(point);
        (point.z >= self.camera.near() && point.is_finite()).then(|| self.divide(point, true))
    }

    /// The plane through `point` with the unit `normal`, as seen on the picture. The result's product
    /// with (x, y, nearness, 1) is that point's distance along the normal, in pixels at its own depth.
    pub(crate) fn distance_from_plane(&self, point: DVec3, normal: DVec3) -> DVec4 {
        let [right, up, forward] = self.camera.axes().map(|axis| axis.dot(normal));
        let (across, offset) = (
            DVec2::new(right, -up),
            (point - self.camera.eye()).dot(normal),
        );
        let [by_nearness, constant] = match self.perspective {
            true => [-offset, forward],
            false => [-forward, -offset],
        };
        let constant = constant * self.scale - across.dot(self.size / 2.0);
        across.extend(by_nearness * self.scale).extend(constant)
    }

    /// A depth that rises by 1 for each pixel that something comes nearer.
    pub(crate) fn height_in_pixels(&self, nearness: f64) -> f64 {
        self.scale
            * if self.perspective {
                nearness.ln()
            } else {
                nearness
            }
    }

    /// The inverse of [`height_in_pixels`](Self::height_in_pixels).
    pub(crate) fn nearness_at_height(&self, height: f64) -> f64 {
        let scaled = height / self.scale;
        if self.perspective {
            scaled.exp()
        } else {
            scaled
        }
    }

    /// How many pixels a world unit spans at the given nearness.
    pub(crate) fn pixels_per_unit(&self, nearness: f64) -> f64 {
        if self.perspective {
            self.scale * nearness
        } else {
            self.scale
        }
    }

    /// Appends to `out` the part of a convex polygon that is past the near plane and within a few
    /// pixels of the picture: three corners or more, or none. Neighbours get identical points on a
    /// shared edge. A polygon seen from its front winds anticlockwise as the picture is displayed.
    pub fn clip_polygon(&self, vertices: &[Vertex], out: &mut Vec<ScreenPoint>) {
        self.clip_polygon_within(vertices, POLYGON_MARGIN, out);
    }

    pub(crate) fn clip_polygon_within(
        &self,
        vertices: &[Vertex],
        margin: f64,
        out: &mut Vec<ScreenPoint>,
    ) {
        let start = out.len();
        let (mut beyond_any, mut beyond_all) = (0, u8::MAX);
        for vertex in vertices {
            let point = self.homogeneous(vertex.position);
            let beyond = (self.clearances(point, margin).iter())
                .fold(0, |bits, &room| bits << 1 | u8::from(room < 0.0));
            beyond_any |= beyond;
            beyond_all &= beyond;
            out.push(self.divide(point, vertex.original_edge));
        }
        if beyond_any != 0 {
            out.truncate(start);
            if beyond_all == 0 {
                self.clip_straddling(vertices, margin, out);
            }
        }
        if out.len() < start + 3 || !out[start..].iter().all(|p| p.position.is_finite()) {
            out.truncate(start);
        }
    }

    fn clip_straddling(&self, vertices: &[Vertex], margin: f64, out: &mut Vec<ScreenPoint>) {
        let lift = |vertex: &Vertex| (self.homogeneous(vertex.position), vertex.original_edge);
        let mut ring: Polygon<(DVec4, bool)> = vertices.iter().map(lift).collect();
        for side in 0..5 {
            let room = |(point, _)| self.clearances(point, margin)[side];
            let corner = |[((from, original), here), ((to, _), there)]: [((DVec4, bool), f64);
                              2]| match here > 0.0 {
                true => (crossing([(from, here), (to, there)]), false),
                false => (crossing([(to, there), (from, here)]), original),
            };
            match convex::cut(&ring, room, 0.0, corner) {
                Split::Inside => {}
                Split::Outside => return,
                Split::Across { inside, .. } => ring = inside,
            }
        }
        let project = |&(point, original)| self.divide_clipped(point, original, margin);
        out.extend(ring.iter().map(project));
    }

    /// The part of a segment that is past the near plane and within `margin` pixels of the picture.
    pub fn clip_segment(&self, ends: [DVec3; 2], margin: f64) -> Option<[ScreenPoint; 2]> {
        let mut ends = ends.map(|end| self.homogeneous(end));
        let is_inside = |end| self.clearances(end, margin).iter().all(|&room| room >= 0.0);
        for side in 0..if ends.into_iter().all(is_inside) {
            0
        } else {
            5
        } {
            let rooms = ends.map(|end| self.clearances(end, margin)[side]);
            let (kept, lost) = match rooms.map(|room| room >= 0.0) {
                [true, true] => continue,
                [true, false] => (0, 1),
                [false, true] => (1, 0),
                [false, false] => return None,
            };
            ends[lost] = crossing([kept, lost].map(|end| (ends[end], rooms[end])));
        }
        let ends = ends.map(|end| self.divide_clipped(end, true, margin));
        (ends.iter().all(|end| end.position.is_finite())).then_some(ends)
    }

    /// The point as (x w, y w, depth, w), where x and y are pixels from the picture's centre.
    /// The eye is subtracted first, which keeps the digits of a scene far from the origin.
    pub(crate) fn homogeneous(&self, point: DVec3) -> DVec4 {
        let offset = point - self.camera.eye();
        let [x, y, depth] = self.camera.axes().map(|axis| axis.dot(offset));
        let w = if self.perspective { depth } else { 1.0 };
        DVec4::new(x * self.scale, -y * self.scale, depth, w)
    }

    /// How far inside the near, left, right, top and bottom planes a homogeneous point is.
    fn clearances(&self, point: DVec4, margin: f64) -> [f64; 5] {
        let DVec2 { x, y } = (self.size / 2.0 + margin) * point.w;
        let near = point.z - self.camera.near();
        [near, x + point.x, x - point.x, y + point.y, y - point.y]
    }

    fn divide(&self, point: DVec4, original_edge: bool) -> ScreenPoint {
        let inverse = point.w.recip();
        ScreenPoint {
            position: DVec2::new(point.x, point.y) * inverse + self.size / 2.0,
            nearness: if self.perspective { inverse } else { -point.z },
            original_edge,
        }
    }

    /// Clipping something vastly larger than the view can round a point to outside it.
    fn divide_clipped(&self, point: DVec4, original_edge: bool, margin: f64) -> ScreenPoint {
        let mut point = self.divide(point, original_edge);
        let slack = DVec2::splat(margin + 1.0);
        point.position = point.position.clamp(-slack, self.size + slack);
        point
    }
}

/// Where an edge crosses a plane, given its kept end and its lost end, each with its clearance. Both
/// polygons on the edge name its ends in that order, so they agree.
fn crossing([kept, lost]: [(DVec4, f64); 2]) -> DVec4 {
    // Measured from a vastly farther end, the point would have none of its digits left.
    let [(from, here), (to, there)] = match kept.1 <= -lost.1 {
        true => [kept, lost],
        false => [lost, kept],
    };
    from + (to - from) * (here / (here - there))
}
