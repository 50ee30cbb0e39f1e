//! One view of a plot, in its present styles, as a drawing.

use bsp_geom::glam::{DMat4, DVec3};
use bsp_geom::{Aabb, MaterialId, PrimitiveId};
use bsp_render_soft::vector::{Figure, FigureOptions};
use bsp_render_soft::{
    Camera, Color, Drawing, Material, MatrixCamera, Painter, PointStyle, RasterOptions, Source,
    Vertex,
};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rustc_hash::FxHashMap;

use super::edges::winding;
use super::footprint::Footprint;
use super::paths::Paths;
use super::surfaces::Surfaces;
use crate::arrays::{matrix, points, rows};
use crate::waiting::value_error;

/// The least opacity that a figure keeps.
pub(super) const STENCIL_OPACITY: f32 = 0.001;
/// How far anti-aliasing and snapping may take ink, in pixels.
const BLUR: f64 = 1.0;

/// The fields of `bsp3d.matplotlib._content.StyledView`.
#[derive(FromPyObject)]
struct Arrays<'py> {
    matrix: [[f64; 4]; 4],
    limits: [[f64; 3]; 2],
    size: [u32; 2],
    lift: f64,
    fills: PyReadonlyArray2<'py, f64>,
    stencils: PyReadonlyArray1<'py, u32>,
    curves: Bound<'py, PyAny>,
    strokes: PyReadonlyArray2<'py, f64>,
    widths: PyReadonlyArray1<'py, f64>,
    pens: PyReadonlyArray1<'py, u32>,
    lifted: PyReadonlyArray1<'py, bool>,
    hide_seams: PyReadonlyArray1<'py, bool>,
    pen_reaches: Vec<f64>,
    pens_round: Vec<bool>,
    simple: PyReadonlyArray1<'py, bool>,
    centers: PyReadonlyArray2<'py, f64>,
    diameters: PyReadonlyArray1<'py, f64>,
    reaches: PyReadonlyArray1<'py, f64>,
    batches: PyReadonlyArray1<'py, u32>,
}

/// What a material stands for. Lengths are in pixels.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    Fill(Color),
    /// An invisible face, where matplotlib draws something of its own.
    Stencil(u32),
    Stroke(Stroke),
    /// matplotlib shapes and colours it.
    Marker {
        batch: u32,
        diameter: f64,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stroke {
    pub(super) color: Color,
    width: f64,
    lift: f64,
    pub(super) pen: u32,
    /// The first path that has this look.
    pub(super) sample: usize,
    /// How far its ink reaches from its centre.
    reach: f64,
    /// Whether it looks the same however it is divided, and however often it is drawn.
    divisible: bool,
    /// Whether our own painter would draw it as matplotlib does.
    simple: bool,
}

pub(super) struct Marker {
    center: DVec3,
    /// On the picture, with its depth.
    pub(super) place: DVec3,
    material: MaterialId,
    pub(super) reach: f64,
}

/// The curves are numbered after the surfaces' paths. All is in the tree's coordinates.
pub(super) struct StyledView {
    pub(super) size: [u32; 2],
    to_picture: DMat4,
    lens: MatrixCamera,
    lift: f64,
    /// Things that look alike share a material, so that their order is free.
    pub(super) looks: Vec<Look>,
    pub(super) fills: Vec<MaterialId>,
    strokes: Vec<Option<MaterialId>>,
    hide_seams: Vec<bool>,
    curves: Paths,
    pub(super) markers: Vec<Marker>,
    /// For each path, the number of strokes that draw it whole.
    pub(super) stroke_counts: Vec<u32>,
}

#[derive(Default)]
struct Palette {
    looks: Vec<Look>,
    materials: FxHashMap<[u32; 8], MaterialId>,
}

impl Palette {
    fn material(&mut self, look: Look) -> MaterialId {
        let (kind, color, number, lengths) = match look {
            Look::Fill(color) => (0, color, 0, [0.0; 2]),
            Look::Stencil(number) => (1, Color::BLACK, number, [0.0; 2]),
            Look::Stroke(it) => (2, it.color, it.pen, [it.width, it.lift]),
            Look::Marker { batch, diameter } => (3, Color::BLACK, batch, [diameter; 2]),
        };
        let [r, g, b, a] = color.to_array().map(f32::to_bits);
        let [width, lift] = lengths.map(|length| (length as f32).to_bits());
        let key = [kind, r, g, b, a, number, width, lift];
        *self.materials.entry(key).or_insert_with(|| {
            self.looks.push(look);
            MaterialId(self.looks.len() as u32 - 1)
        })
    }
}

impl StyledView {
    /// Reads a `bsp3d.matplotlib._content.StyledView`.
    pub(super) fn new(styled: &Bound<'_, PyAny>, surfaces: &Surfaces) -> PyResult<Self> {
        let (arrays, scale): (Arrays<'_>, _) = (styled.extract()?, surfaces.scale);
        let to_picture = matrix(arrays.matrix) * DMat4::from_scale(scale.recip());
        let limits = Aabb::around(arrays.limits.map(|corner| DVec3::from(corner) * scale));
        let mut palette = Palette::default();
        let (fills, strokes) = (arrays.fills(&mut palette)?, arrays.strokes(&mut palette)?);
        let mut curves = Paths::new(&arrays.curves)?;
        curves.positions.iter_mut().for_each(|it| *it *= scale);
        curves
            .subpaths
            .iter_mut()
            .for_each(|it| it.path += fills.len());
        let mut stroke_counts = vec![0; strokes.len()];
        for paths in [&surfaces.paths, &curves] {
            for subpath in &paths.subpaths {
                let corners =
                    &paths.positions[subpath.corners.start as usize..][..subpath.corners.len()];
                let runs = corners
                    .split(|it| !it.is_finite())
                    .filter(|run| run.len() > 1);
                stroke_counts[subpath.path] += runs.count() as u32;
            }
        }
        Ok(Self {
            size: arrays.size,
            to_picture,
            lens: MatrixCamera::new(to_picture, limits, arrays.size).map_err(value_error)?,
            lift: arrays.lift,
            markers: arrays.markers(scale, &to_picture, &mut palette)?,
            looks: palette.looks,
            fills,
            strokes,
            hide_seams: arrays.hide_seams.as_slice()?.to_vec(),
            curves,
            stroke_counts,
        })
    }

    pub(super) fn look(&self, material: MaterialId) -> Look {
        self.looks[material.0 as usize]
    }

    /// The figure of the shapes that are `wanted`, given their corners and a margin in pixels.
    pub(super) fn figure(
        &self,
        surfaces: &Surfaces,
        wanted: impl Fn(&[DVec3], f64) -> bool,
    ) -> PyResult<Figure> {
        // A line may reach what is wanted, while the faces that hide its centre do not.
        let widths = self
            .looks
            .iter()
            .filter_map(|look| look.stroke().filter(|it| it.simple));
        let margin = widths.map(|it| it.reach).fold(0.0, f64::max);
        let drawing = &mut Drawing::default();
        let camera = self.fill(surfaces, drawing, false, |corners, look| match look {
            Look::Fill(_) => wanted(corners, margin),
            Look::Stroke(stroke) if stroke.simple => wanted(corners, stroke.reach),
            _ => true,
        });
        let options = FigureOptions::new(self.size[0], self.size[1]);
        Figure::new(drawing, &camera, &options).map_err(value_error)
    }

    /// The pixels of the faces and the simple lines.
    pub(super) fn paint(
        &self,
        surfaces: &Surfaces,
        drawing: &mut Drawing,
        painter: &mut Painter,
    ) -> PyResult<Vec<u8>> {
        let camera = self.fill(surfaces, drawing, true, |_, look| {
            look.reach().is_none() && !matches!(look, Look::Marker { .. })
        });
        let mut options = RasterOptions::new(self.size[0], self.size[1]);
        options.background = Color::TRANSPARENT;
        // The renderer already holds a picture of this size.
        options.max_pixels = u64::MAX;
        let image = painter.paint(drawing, &camera, &options);
        Ok(image.map_err(value_error)?.rgba().to_vec())
    }

    /// Where [`paint`](Self::paint) leaves something out.
    pub(super) fn footprint(&self, surfaces: &Surfaces) -> Footprint {
        let mut footprint = Footprint::new(self.size, self.to_picture);
        if self.looks.iter().any(|look| look.reach().is_some()) {
            self.for_each_shape(surfaces, |_, material, corners| {
                if let Some(reach) = self.look(material).reach() {
                    footprint.add(corners, reach);
                }
            });
        }
        for marker in self.markers.iter().filter(|it| it.center.is_finite()) {
            footprint.add(&[marker.center], marker.reach);
        }
        footprint
    }

    fn fill(
        &self,
        surfaces: &Surfaces,
        drawing: &mut Drawing,
        for_pixels: bool,
        wanted: impl Fn(&[DVec3], Look) -> bool,
    ) -> Camera {
        drawing.clear();
        let materials = self
            .looks
            .iter()
            .map(|it| it.material(self.lift, for_pixels));
        *drawing.materials_mut() = materials.collect();
        self.for_each_shape(surfaces, |source, material, corners| {
            if wanted(corners, self.look(material)) {
                drawing.push(source, material, corners.iter().copied().map(Vertex::new));
            }
        });
        self.lens.adopt(drawing)
    }

    /// Faces from far to near, then segments, then markers. A face's primitive is its path, a
    /// segment's object is one more than its path, and a marker's primitive is its number.
    fn for_each_shape(
        &self,
        surfaces: &Surfaces,
        mut visit: impl FnMut(Source, MaterialId, &[DVec3]),
    ) {
        let source = |object: usize, primitive: u32| Source {
            object: object as u64,
            ..PrimitiveId(primitive).into()
        };
        let mut corners = Vec::new();
        for fragment in surfaces.tree.back_to_front(self.lens.view()) {
            let path = fragment.material().0;
            corners.clear();
            corners.extend(fragment.positions());
            visit(source(0, path), self.fills[path as usize], &corners);
        }
        let is_needless = self.needless_edges(surfaces);
        for (paths, has_twins) in [(&surfaces.paths, true), (&self.curves, false)] {
            for (number, subpath) in paths.subpaths.iter().enumerate() {
                let Some(material) = self.strokes[subpath.path] else {
                    continue;
                };
                for side in subpath.sides() {
                    if !(has_twins && is_needless(number, side[0]))
                        && let Some(ends) = paths.segment(side)
                    {
                        visit(source(subpath.path + 1, side[0]), material, &ends);
                    }
                }
            }
        }
        let mesh = surfaces.tree.mesh();
        let numbers = surfaces.paths.positions.len() as u32..;
        for (number, diagonal) in numbers.zip(&surfaces.diagonals) {
            if let Some(material) = self.fold_stroke(diagonal.path)
                && diagonal.is_fold(mesh, &self.to_picture)
            {
                let ends = diagonal.ends.map(|end| mesh.all_positions()[end as usize]);
                visit(source(diagonal.path + 1, number), material, &ends);
            }
        }
        for (number, marker) in (0..).zip(&self.markers) {
            if marker.center.is_finite() {
                visit(
                    source(self.strokes.len() + 1, number),
                    marker.material,
                    &[marker.center],
                );
            }
        }
    }

    /// The stroke for a face's folds. Only an opaque face needs one, and only if its edges show on it.
    fn fold_stroke(&self, path: usize) -> Option<MaterialId> {
        let is_opaque = matches!(self.look(self.fills[path]), Look::Fill(color) if color.a == 1.0);
        self.strokes[path].filter(|_| is_opaque && !self.hide_seams[path])
    }

    /// A test of a subpath's side, given its first corner. An edge is needless if it only hides the
    /// seam between two faces, since we have none, or if the later face draws it just the same.
    fn needless_edges(&self, surfaces: &Surfaces) -> impl Fn(usize, u32) -> bool {
        let Surfaces { paths, twins, .. } = surfaces;
        let windings = paths
            .subpaths
            .iter()
            .map(|ring| match self.hide_seams[ring.path] {
                true => winding(paths, ring, &self.to_picture),
                false => 0.0,
            });
        let windings: Vec<f64> = windings.collect();
        move |own, corner| {
            twins[corner as usize].is_some_and(|twin| {
                let other = twin.subpath as usize;
                let strokes = [own, other].map(|ring| self.strokes[paths.subpaths[ring].path]);
                let stroke = strokes[0].and_then(|material| self.look(material).stroke());
                twin.is_between([windings[own], windings[other]])
                    || (own < other
                        && strokes[0] == strokes[1]
                        && stroke.is_some_and(|it| it.divisible))
            })
        }
    }
}

impl Arrays<'_> {
    fn fills(&self, palette: &mut Palette) -> PyResult<Vec<MaterialId>> {
        let fills = rows(&self.fills)?
            .into_iter()
            .zip(self.stencils.as_slice()?);
        let looks = fills.map(|(fill, stencil)| match stencil.checked_sub(1) {
            Some(number) => Look::Stencil(number),
            None => Look::Fill(color(fill)),
        });
        Ok(looks.map(|look| palette.material(look)).collect())
    }

    fn strokes(&self, palette: &mut Palette) -> PyResult<Vec<Option<MaterialId>>> {
        let (widths, pens) = (self.widths.as_slice()?, self.pens.as_slice()?);
        let (lifted, simple) = (self.lifted.as_slice()?, self.simple.as_slice()?);
        let stroke = |(path, rgba): (usize, [f64; 4])| {
            let (width, pen) = (widths[path], pens[path]);
            (rgba[3] > 0.0 && width > 0.0).then(|| {
                palette.material(Look::Stroke(Stroke {
                    color: color(rgba),
                    width,
                    lift: if lifted[path] { self.lift } else { 0.0 },
                    pen,
                    sample: path,
                    reach: width * self.pen_reaches[pen as usize] + BLUR,
                    divisible: rgba[3] == 1.0 && self.pens_round[pen as usize],
                    simple: simple[path],
                }))
            })
        };
        Ok(rows(&self.strokes)?
            .into_iter()
            .enumerate()
            .map(stroke)
            .collect())
    }

    fn markers(
        &self,
        scale: DVec3,
        to_picture: &DMat4,
        palette: &mut Palette,
    ) -> PyResult<Vec<Marker>> {
        let (diameters, reaches) = (self.diameters.as_slice()?, self.reaches.as_slice()?);
        let batches = self.batches.as_slice()?;
        let marker = |(number, center): (usize, DVec3)| Marker {
            center: center * scale,
            place: to_picture.project_point3(center * scale),
            material: palette.material(Look::Marker {
                batch: batches[number],
                diameter: diameters[number].ceil().max(1.0),
            }),
            reach: reaches[number] + BLUR,
        };
        Ok(points(&self.centers)?
            .into_iter()
            .enumerate()
            .map(marker)
            .collect())
    }
}

fn color(rgba: [f64; 4]) -> Color {
    rgba.map(|channel| channel as f32).into()
}

impl Look {
    pub(super) fn stroke(self) -> Option<Stroke> {
        match self {
            Self::Stroke(stroke) => Some(stroke),
            _ => None,
        }
    }

    /// How far its ink reaches, if it is a face or a line that only matplotlib can draw.
    fn reach(self) -> Option<f64> {
        match self {
            Self::Stencil(_) => Some(BLUR),
            _ => self.stroke().filter(|it| !it.simple).map(|it| it.reach),
        }
    }

    fn material(self, marker_lift: f64, for_pixels: bool) -> Material {
        // A figure joins faces, and frees marks, that have one colour. So stencils and markers get
        // colours that nothing else is likely to have.
        let numbered = |number: u32| {
            let [r, g, b, _] = (number ^ 0x03_fd_05).to_le_bytes();
            Color::from_rgba8([r, g, b, u8::MAX])
        };
        let mut material = Material::unlit(Color::BLACK);
        match self {
            Self::Fill(color) => material.color = color,
            Self::Stencil(number) => material.color = numbered(number).with_alpha(STENCIL_OPACITY),
            Self::Stroke(Stroke {
                color, width, lift, ..
            }) => {
                // A hairline would slip between the painter's samples, so it is made faint instead.
                material.line_width = if for_pixels { width.max(1.0) } else { width };
                material.color = color.with_alpha(color.a * (width / material.line_width) as f32);
                material.lift = lift;
            }
            Self::Marker { batch, diameter } => {
                material.color = numbered(batch);
                material.point_style = PointStyle::Marker { diameter };
                material.lift = marker_lift;
            }
        }
        material
    }
}
