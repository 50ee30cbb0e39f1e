//! Small scenes, their figures, and resvg's pictures of those.

use bsp_geom::glam::{DVec2, DVec3};
use bsp_geom::shapes::Shape;
use bsp_geom::{MaterialId, MeshBuilder, View};
use bsp_render_soft::vector::{Contour, Figure, FigureOptions, Item, Path};
use bsp_render_soft::{Camera, Color, Drawing, Material, Projection};
use bsp_tree::Tree;
use resvg::tiny_skia;

use crate::likeness::resvg_picture;

pub(crate) const RED: Color = Color::rgb(1.0, 0.0, 0.0);
pub(crate) const BLUE: Color = Color::rgb(0.0, 0.0, 1.0);
/// The side of most pictures here, in pixels.
pub(crate) const SIDE: u32 = 400;

#[derive(Default)]
pub(crate) struct Scene {
    materials: Vec<Material>,
    primitives: Vec<(MaterialId, Vec<DVec3>)>,
}

impl Scene {
    /// Two translucent squares that cross along x = 0: a level red one and a sloping blue one.
    pub(crate) fn crossing_panes() -> Self {
        let mut scene = Self::default();
        scene
            .color(RED.with_alpha(0.5))
            .pane([-2.0, 2.0], [-2.0, 2.0], |_| 0.0);
        scene
            .color(BLUE.with_alpha(0.5))
            .pane([-2.0, 2.0], [-2.0, 2.0], |x| x / 2.0);
        scene
    }

    /// Sets the material of what is added next.
    pub(crate) fn material(&mut self, material: Material) -> &mut Self {
        self.materials.push(material);
        self
    }

    pub(crate) fn color(&mut self, color: Color) -> &mut Self {
        self.material(Material::unlit(color))
    }

    /// Adds a point, a segment or a polygon.
    pub(crate) fn add(&mut self, corners: &[[f64; 3]]) -> &mut Self {
        let material = MaterialId(self.materials.len() as u32 - 1);
        self.primitives
            .push((material, corners.iter().map(|&c| c.into()).collect()));
        self
    }

    /// Adds a rectangle over the given ranges of x and y, at heights given by x.
    pub(crate) fn pane(
        &mut self,
        [x0, x1]: [f64; 2],
        [y0, y1]: [f64; 2],
        z: impl Fn(f64) -> f64,
    ) -> &mut Self {
        self.add(&[[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(|[x, y]| [x, y, z(x)]))
    }

    /// Adds `count` by `count` tiles over the square that reaches `half` from the z axis.
    pub(crate) fn tiles(&mut self, count: u32, half: f64, z: impl Fn(f64) -> f64) -> &mut Self {
        let range =
            |k: u32| [k, k + 1].map(|k| half * (2.0 * f64::from(k) / f64::from(count) - 1.0));
        for tile in 0..count * count {
            self.pane(range(tile % count), range(tile / count), &z);
        }
        self
    }

    pub(crate) fn shape(&mut self, shape: &Shape) -> &mut Self {
        for triangle in shape.indices.as_chunks::<3>().0 {
            self.add(&triangle.map(|index| shape.positions[index as usize].to_array()));
        }
        self
    }

    /// Adds a shape with each corner moved.
    pub(crate) fn moved(&mut self, shape: &Shape, to: impl Fn(DVec3) -> DVec3) -> &mut Self {
        let mut shape = shape.clone();
        shape.positions.iter_mut().for_each(|it| *it = to(*it));
        self.shape(&shape)
    }

    pub(crate) fn drawing(&self, camera: &Camera) -> Drawing {
        self.ordered(camera.view())
    }

    pub(crate) fn ordered(&self, view: View) -> Drawing {
        let corners = self.primitives.iter().flat_map(|(_, corners)| corners);
        let mut mesh = MeshBuilder::new(&corners.copied().collect::<Vec<_>>());
        let mut indices = 0..;
        for (material, corners) in &self.primitives {
            mesh.set_material(*material);
            match indices.by_ref().take(corners.len()).collect::<Vec<u32>>()[..] {
                [point] => mesh.point(point),
                [from, to] => mesh.segment([from, to]),
                ref polygon => mesh.polygon(polygon),
            }
            .unwrap();
        }
        let mut drawing = Drawing::new(self.materials.clone());
        drawing.push_tree(&Tree::new(mesh.build()).unwrap(), view);
        drawing
    }

    pub(crate) fn figure(&self, camera: &Camera) -> Figure {
        self.figure_with(camera, |_| {})
    }

    pub(crate) fn figure_with(
        &self,
        camera: &Camera,
        adjust: impl FnOnce(&mut FigureOptions),
    ) -> Figure {
        let mut options = FigureOptions::new(SIDE, SIDE);
        adjust(&mut options);
        Figure::new(&self.drawing(camera), camera, &options).unwrap()
    }
}

/// Looks down the z axis at a square 8 wide, so that a unit is 50 pixels.
pub(crate) fn from_above() -> Camera {
    parallel_from([0.0, 0.0, 10.0])
}

pub(crate) fn parallel_from(eye: [f64; 3]) -> Camera {
    Camera::new(
        eye,
        [0.0; 3],
        [0.0, 1.0, 0.0],
        Projection::Orthographic { height: 8.0 },
    )
    .unwrap()
}

pub(crate) fn perspective_from(eye: [f64; 3]) -> Camera {
    let lens = Projection::Perspective { fov_degrees: 50.0 };
    Camera::new(eye, [0.0; 3], [0.0, 0.0, 1.0], lens).unwrap()
}

pub(crate) fn project(camera: &Camera, point: [f64; 3]) -> DVec2 {
    camera
        .viewport(SIDE, SIDE)
        .project(point.into())
        .unwrap()
        .position
}

/// The paths outside groups.
pub(crate) fn paths(figure: &Figure) -> impl Iterator<Item = &Path> {
    figure.items().iter().filter_map(|item| match item {
        Item::Path(path) => Some(path),
        _ => None,
    })
}

pub(crate) fn strokes(figure: &Figure) -> impl Iterator<Item = &Path> {
    paths(figure).filter(|path| path.stroke.is_some())
}

pub(crate) fn segments(contour: &Contour) -> impl Iterator<Item = [DVec2; 2]> {
    let count = contour.points.len();
    (0..count - usize::from(!contour.closed))
        .map(move |k| [k, (k + 1) % count].map(|k| contour.points[k].into()))
}

pub(crate) fn all_segments<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<[DVec2; 2]> {
    paths
        .flat_map(|path| &path.contours)
        .flat_map(segments)
        .collect()
}

pub(crate) fn is_dashed(path: &&Path) -> bool {
    path.stroke.is_some_and(|stroke| stroke.dash.is_some())
}

/// The contours that are stroked.
pub(crate) fn contours(figure: &Figure) -> impl Iterator<Item = &Contour> {
    strokes(figure).flat_map(|path| &path.contours)
}

pub(crate) fn length(contour: &Contour) -> f64 {
    segments(contour).map(|[from, to]| from.distance(to)).sum()
}

/// A figure's SVG as resvg draws it.
pub(crate) struct Picture(pub(crate) tiny_skia::Pixmap);

impl Picture {
    pub(crate) fn of(figure: &Figure) -> Self {
        Self(resvg_picture(figure))
    }

    pub(crate) fn at(&self, at: DVec2) -> [u8; 3] {
        let pixel = self.0.pixel(at.x as u32, at.y as u32).unwrap();
        [pixel.red(), pixel.green(), pixel.blue()]
    }

    #[track_caller]
    pub(crate) fn assert_shows(&self, at: DVec2, expected: [f64; 3], levels: f64) {
        let found = self.at(at);
        let close = (0..3).all(|k| (f64::from(found[k]) - 255.0 * expected[k]).abs() <= levels);
        assert!(close, "{found:?} at {at}, not {expected:?}");
    }
}
