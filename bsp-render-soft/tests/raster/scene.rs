//! Small scenes, and questions to ask of their pictures.

use bsp_geom::glam::{DAffine3, DVec3};
use bsp_render_soft::{
    Camera, Color, Drawing, Image, Material, Projection, RasterOptions, paint, reference_image,
};
use bsp_tree::{BuildOptions, MaterialId, MeshBuilder, Tree};

pub(crate) const RED: Color = Color::rgba(1.0, 0.0, 0.0, 0.5);
pub(crate) const GREEN: Color = Color::rgba(0.0, 1.0, 0.0, 0.5);
pub(crate) const BLUE: Color = Color::rgba(0.0, 0.0, 1.0, 0.5);
pub(crate) const GRAY: Color = Color::rgb(0.5, 0.5, 0.5);
pub(crate) const SIDE: u32 = 200;

/// Primitives, each with a material of its own.
#[derive(Clone, Default)]
pub(crate) struct Scene(pub(crate) Vec<(Material, Vec<DVec3>)>);

impl Scene {
    pub(crate) fn with<const N: usize>(self, color: Color, points: [[f64; 3]; N]) -> Self {
        self.styled(Material::unlit(color), points)
    }

    pub(crate) fn styled<const N: usize>(
        mut self,
        material: Material,
        points: [[f64; 3]; N],
    ) -> Self {
        self.0.push((material, points.map(DVec3::from).into()));
        self
    }

    pub(crate) fn transformed(mut self, transform: DAffine3) -> Self {
        for point in self.0.iter_mut().flat_map(|(_, points)| points) {
            *point = transform.transform_point3(*point);
        }
        self
    }

    pub(crate) fn tree(&self, options: &BuildOptions) -> Tree {
        let positions: Vec<DVec3> = self
            .0
            .iter()
            .flat_map(|(_, points)| points.clone())
            .collect();
        let (mut mesh, mut indices) = (MeshBuilder::new(&positions), 0..);
        for (material, (_, points)) in (0..).zip(&self.0) {
            mesh.set_material(MaterialId(material));
            match indices.by_ref().take(points.len()).collect::<Vec<u32>>()[..] {
                [point] => mesh.point(point).unwrap(),
                [from, to] => mesh.segment([from, to]).unwrap(),
                ref corners => mesh.polygon(corners).unwrap(),
            };
        }
        Tree::with_options(mesh.build(), options).unwrap()
    }

    pub(crate) fn empty_drawing(&self) -> Drawing {
        Drawing::new(
            self.0
                .iter()
                .map(|(material, _)| material.clone())
                .collect(),
        )
    }

    pub(crate) fn drawing(&self, camera: &Camera, options: &BuildOptions) -> Drawing {
        let mut drawing = self.empty_drawing();
        drawing.push_tree(&self.tree(options), camera.view());
        drawing
    }

    pub(crate) fn picture(&self, camera: Camera) -> Picture {
        Picture::of(&self.drawing(&camera, &BuildOptions::default()), camera)
    }

    /// The picture under several sets of cuts.
    pub(crate) fn pictures(&self, camera: Camera) -> impl Iterator<Item = Picture> {
        let builds = (0..6)
            .map(BuildOptions::shuffled)
            .chain([BuildOptions::default()]);
        builds.map(move |options| Picture::of(&self.drawing(&camera, &options), camera))
    }
}

/// The rectangle over the given ranges of x and y, at heights `z(x, y)`, facing +z.
pub(crate) fn quad(
    [x0, x1]: [f64; 2],
    [y0, y1]: [f64; 2],
    z: impl Fn(f64, f64) -> f64,
) -> [[f64; 3]; 4] {
    [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|(x, y)| [x, y, z(x, y)])
}

pub(crate) fn square(half: f64, z: f64) -> [[f64; 3]; 4] {
    quad([-half, half], [-half, half], |_, _| z)
}

pub(crate) fn from_above(height: f64) -> Camera {
    Camera::new(
        DVec3::Z * 20.0,
        DVec3::ZERO,
        DVec3::Y,
        Projection::Orthographic { height },
    )
    .unwrap()
}

pub(crate) fn looking(eye: [f64; 3], target: [f64; 3], fov_degrees: f64) -> Camera {
    Camera::new(
        eye,
        target,
        DVec3::Y,
        Projection::Perspective { fov_degrees },
    )
    .unwrap()
}

/// The colour of layers, given near to far, over white.
pub(crate) fn layered(layers: &[Color]) -> [u8; 4] {
    let over = |under: Color, layer: &Color| {
        let mix = |top: f32, bottom: f32| top * layer.a + bottom * (1.0 - layer.a);
        Color::rgb(
            mix(layer.r, under.r),
            mix(layer.g, under.g),
            mix(layer.b, under.b),
        )
    };
    layers.iter().rev().fold(Color::WHITE, over).to_rgba8()
}

pub(crate) fn difference(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4)
        .map(|channel| a[channel].abs_diff(b[channel]))
        .max()
        .unwrap()
}

/// How many pixels differ by more than `tolerance` in some channel.
pub(crate) fn mismatches(a: &Image, b: &Image, tolerance: u8) -> usize {
    assert_eq!((a.width(), a.height()), (b.width(), b.height()));
    let pairs = a.pixels().iter().zip(b.pixels());
    pairs
        .filter(|(a, b)| difference(**a, **b) > tolerance)
        .count()
}

/// How many pixels differ by more than 1/255 where `expected` has no edge.
pub(crate) fn mismatches_off_edges(image: &Image, expected: &Image) -> usize {
    let (width, pixels) = (expected.width() as usize, expected.pixels());
    let on_edge = |index: usize| {
        let neighbors = [
            index.wrapping_sub(width),
            index.wrapping_sub(1),
            index + 1,
            index + width,
        ];
        let mut neighbors = neighbors.into_iter().filter_map(|other| pixels.get(other));
        neighbors.any(|other| difference(*other, pixels[index]) > 4)
    };
    let wrong = |&index: &usize| difference(image.pixels()[index], pixels[index]) > 1;
    (0..pixels.len())
        .filter(wrong)
        .filter(|&index| !on_edge(index))
        .count()
}

pub(crate) struct Picture {
    pub(crate) image: Image,
    camera: Camera,
}

impl Picture {
    /// Paints a drawing, which must agree with the reference.
    pub(crate) fn of(drawing: &Drawing, camera: Camera) -> Self {
        let options = RasterOptions::new(SIDE, SIDE);
        let image = paint(drawing, &camera, &options).unwrap();
        let reference = reference_image(drawing, &camera, &options).unwrap();
        assert_eq!(
            mismatches_off_edges(&image, &reference),
            0,
            "unlike the reference"
        );
        Self { image, camera }
    }

    /// The pixel that is `offset` pixels right and down from where a point appears.
    pub(crate) fn beside(&self, point: [f64; 3], offset: [f64; 2]) -> [u8; 4] {
        let at = self
            .camera
            .viewport(SIDE, SIDE)
            .project(point.into())
            .unwrap()
            .position;
        let pixel = self
            .image
            .color((at.x + offset[0]) as u32, (at.y + offset[1]) as u32);
        pixel.unwrap().to_rgba8()
    }

    /// Checks the layers, near to far, at which a point appears.
    #[track_caller]
    pub(crate) fn shows(&self, point: [f64; 3], layers: &[Color]) {
        let (found, expected) = (self.beside(point, [0.0; 2]), layered(layers));
        assert!(
            difference(found, expected) <= 1,
            "{found:?} at {point:?}, not {expected:?}"
        );
    }
}
