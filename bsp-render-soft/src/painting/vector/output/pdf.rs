//! Writes a figure as a PDF of one page.

use std::collections::BTreeSet;

use glam::{DVec2, Vec2, Vec4};
use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::types::{LineCapStyle, LineJoinStyle, MaskType};
use pdf_writer::writers::StreamShadingType;
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref};

use crate::Color;
use crate::painting::convex;
use crate::vector::figure::{Cap, Circle, Contour, Figure, Gradient, Group, Item, Opacity, Path};
use crate::vector::page::Ink;

/// A figure has the same size on paper as its SVG: 96 pixels or 72 points to the inch.
const POINTS_PER_PIXEL: f32 = 0.75;
/// How far along the tangents a Bézier quarter circle has its controls, in radii.
const QUARTER_ARC: f32 = 0.552_284_8;
/// The name of the form that every circle is drawn with, which is far shorter than its curves.
const DISC: &str = "D";
const POINTS_PER_MILLIMETER: f64 = 72.0 / 25.4;
const COMPRESSION_LEVEL: u8 = 3;
/// How far past the picture a mesh's coordinates can reach, in pixels.
const MESH_MARGIN: f64 = 16.0;

impl Figure {
    /// The figure as a PDF document of one page, at 96 pixels to the inch unless it has a size
    /// [on paper](Self::millimeters).
    pub fn to_pdf(&self) -> Vec<u8> {
        let _span = tracing::debug_span!("pdf").entered();
        let [width, height] = self.size.map(|side| side as f32);
        let scale = self.millimeters.map_or(POINTS_PER_PIXEL, |[_, paper]| {
            (paper * POINTS_PER_MILLIMETER) as f32 / height
        });
        let [left, shown] = self.shown_columns().map(|pixels| pixels as f32);
        let mut page = StreamWriter::new(self.size.map(f64::from).into(), false);
        (page.content).transform([scale, 0.0, 0.0, -scale, -scale * left, scale * height]);
        if let Some(background) = self.background {
            page.set_fill(background);
            page.content.rect(0.0, 0.0, width, height).fill_nonzero();
        }
        for item in &self.items {
            match item {
                Item::Path(path) => page.path(path),
                Item::Circle(circle) => page.circle(circle),
                Item::Group(group) => page.group(group),
            }
        }
        let (size, paper) = (
            page.size,
            Rect::new(0.0, 0.0, scale * shown, scale * height),
        );
        PdfWriter::of_page(&page.into_form(&[], paper), size)
    }
}

/// What a content stream names.
#[derive(Default)]
struct Named {
    opacities: BTreeSet<u16>,
    /// Each with its mask, if it has one.
    forms: Vec<(Stream, Option<Stream>)>,
    /// The data of each mesh.
    meshes: Vec<Vec<u8>>,
    has_disc: bool,
}

/// A finished content stream: the page, a group or a mask.
struct Stream {
    /// Compressed.
    content: Vec<u8>,
    bounds: Rect,
    resources: Named,
}

/// A content stream that is being written.
struct StreamWriter {
    size: DVec2,
    /// Whether it is a group or a mask.
    is_layer: bool,
    content: Content,
    /// The current opacity, of fills and strokes alike.
    opacity: u16,
    /// The current colour of fills, once one is set.
    fill: Option<[f32; 3]>,
    resources: Named,
    /// The data of the gradients that wait to be painted as one mesh.
    mesh: Vec<u8>,
}

impl StreamWriter {
    fn new(size: DVec2, is_layer: bool) -> Self {
        let mut content = Content::new();
        content.set_line_join(LineJoinStyle::RoundJoin);
        Self {
            size,
            is_layer,
            content,
            opacity: Ink::SOLID,
            fill: None,
            resources: Named::default(),
            mesh: Vec::new(),
        }
    }

    /// Adds a convex contour to the waiting mesh, as a fan of shaded triangles.
    fn shade(&mut self, contour: &Contour, gradient: &Gradient) {
        /// The flag of a corner that makes a triangle with the last one's first and third corners.
        const FAN: u8 = 2;
        let [from, to] = gradient.ends.map(DVec2::from);
        let [first, last] = gradient.colors.map(|color| Vec4::from(color.to_array()));
        for (number, &point) in contour.points.iter().enumerate() {
            let point = DVec2::from(point);
            let share = (point - from).dot(to - from) / from.distance_squared(to);
            let color = Color::from(first.lerp(last, share.clamp(0.0, 1.0) as f32).to_array());
            let units =
                (point + MESH_MARGIN) / (self.size + 2.0 * MESH_MARGIN) * f64::from(0xff_ffff);
            self.mesh.push(if number < 3 { 0 } else { FAN });
            for units in units.round().to_array() {
                self.mesh
                    .extend(&(units as u32).min(0xff_ffff).to_be_bytes()[1..]);
            }
            self.mesh.extend(&color.to_rgba8()[..3]);
        }
    }

    /// Paints the waiting mesh, if there is one.
    fn paint_mesh(&mut self) {
        if !self.mesh.is_empty() {
            self.set_opacity(Color::BLACK);
            (self.content).shading(Name(mesh_name(self.resources.meshes.len()).as_bytes()));
            self.resources.meshes.push(std::mem::take(&mut self.mesh));
        }
    }

    fn set_opacity(&mut self, color: Color) {
        let opacity = Ink::new(color).opacity;
        if std::mem::replace(&mut self.opacity, opacity) != opacity {
            self.resources.opacities.insert(opacity);
            self.content
                .set_parameters(Name(opacity_name(opacity).as_bytes()));
        }
    }

    fn set_fill(&mut self, color: Color) {
        self.set_opacity(color);
        let rgb = [color.r, color.g, color.b];
        if self.fill.replace(rgb) != Some(rgb) {
            self.content.set_fill_rgb(color.r, color.g, color.b);
        }
    }

    fn trace(&mut self, contours: &[Contour]) {
        for contour in contours {
            for (index, &[x, y]) in contour.points.iter().enumerate() {
                match index {
                    0 => self.content.move_to(x as f32, y as f32),
                    _ => self.content.line_to(x as f32, y as f32),
                };
            }
            if contour.closed {
                self.content.close_path();
            }
        }
    }

    /// Gradients are gathered into one mesh, which is painted as late as the order allows. In a layer
    /// that is after the flat fills, since they do not overlap it. A backing is painted flat, since a
    /// mesh has no inner seams for it to fill.
    fn path(&mut self, path: &Path) {
        match (&path.gradient, path.stroke, path.fill) {
            (Some(gradient), None, _) => {
                return path.contours.iter().for_each(|it| self.shade(it, gradient));
            }
            (None, None, Some(fill)) if self.is_layer && fill.a == 1.0 => {}
            _ => self.paint_mesh(),
        }
        if let Some(fill) = path.fill {
            self.set_fill(fill);
        }
        if let Some(stroke) = path.stroke {
            self.set_opacity(stroke.color);
            let dashes = stroke
                .dash
                .iter()
                .flat_map(|dash| [dash.on as f32, dash.off as f32]);
            (self
                .content
                .set_stroke_rgb(stroke.color.r, stroke.color.g, stroke.color.b))
            .set_line_width(stroke.width as f32)
            .set_dash_pattern(dashes, stroke.dash_offset as f32)
            .set_line_cap(match stroke.cap {
                Cap::Butt => LineCapStyle::ButtCap,
                Cap::Round => LineCapStyle::RoundCap,
            });
        }
        self.trace(&path.contours);
        match (path.fill, path.stroke) {
            (Some(_), Some(_)) => self.content.fill_nonzero_and_stroke(),
            (Some(_), None) => self.content.fill_nonzero(),
            (None, _) => self.content.stroke(),
        };
    }

    fn circle(&mut self, circle: &Circle) {
        self.paint_mesh();
        self.set_fill(circle.fill);
        let ([x, y], radius) = (circle.center.map(|it| it as f32), circle.radius as f32);
        (self
            .content
            .save_state()
            .transform([radius, 0.0, 0.0, radius, x, y]))
        .x_object(Name(DISC.as_bytes()))
        .restore_state();
        self.resources.has_disc = true;
    }

    /// Poppler applies a clip to each path inside a group in turn, which makes the outline heavy. It
    /// does not anti-alias a clip around a group, nor one on a mesh. That would show as a seam between
    /// translucent layers, so they are clipped by a soft mask. An opaque, flat group keeps a plain clip.
    fn group(&mut self, group: &Group) {
        self.paint_mesh();
        let corners = group.clip.iter().flat_map(|contour| &contour.points);
        let [min, max] = convex::bounds(corners.map(|&point| point.into())).map(|it| it.as_vec2());
        let bounds = Rect::new(min.x - 2.0, min.y - 2.0, max.x + 2.0, max.y + 2.0);
        let is_plain = group.opacity == Opacity::Even(1.0)
            && group.paths.iter().all(|path| path.gradient.is_none());
        let mut layer = Self::new(self.size, true);
        if is_plain {
            layer.trace(&group.clip);
            layer.content.clip_nonzero().end_path();
        }
        let mut form = layer.into_form(&group.paths, bounds);
        let mut opacity = Color::BLACK;
        match &group.opacity {
            Opacity::Even(even) => opacity.a = *even,
            Opacity::Mask(paths) => {
                let mut masked = Self::new(self.size, true);
                let mask = Self::new(self.size, true).into_form(paths, bounds);
                masked.paint_form(form, Some(mask));
                form = masked.into_form(&[], bounds);
            }
        }
        let outline = (!is_plain).then(|| {
            let white = Path {
                fill: Some(Color::WHITE),
                ..Path::new(group.clip.clone())
            };
            Self::new(self.size, true).into_form(&[white], bounds)
        });
        self.set_opacity(opacity);
        self.paint_form(form, outline);
    }

    fn paint_form(&mut self, form: Stream, mask: Option<Stream>) {
        let name = form_name(self.resources.forms.len());
        if mask.is_some() {
            (self.content.save_state()).set_parameters(Name(name.as_bytes()));
        }
        self.content.x_object(Name(name.as_bytes()));
        if mask.is_some() {
            self.content.restore_state();
        }
        self.resources.forms.push((form, mask));
    }

    /// Paints `paths`, and ends the content.
    fn into_form(mut self, paths: &[Path], bounds: Rect) -> Stream {
        paths.iter().for_each(|path| self.path(path));
        self.paint_mesh();
        Stream {
            content: compressed(&self.content.finish()),
            bounds,
            resources: self.resources,
        }
    }
}

/// Writes the objects of a PDF.
struct PdfWriter {
    pdf: Pdf,
    next: Ref,
    size: DVec2,
}

impl PdfWriter {
    fn of_page(page: &Stream, size: DVec2) -> Vec<u8> {
        let mut next = Ref::new(1);
        let [catalog, tree, page_id, contents] = [(); 4].map(|()| next.bump());
        let mut pdf = Pdf::new();
        pdf.catalog(catalog).pages(tree);
        pdf.pages(tree).kids([page_id]).count(1);
        (pdf.stream(contents, &page.content)).filter(Filter::FlateDecode);
        let mut document = Self { pdf, next, size };
        let resources = document.resources(&page.resources);
        let mut writer = document.pdf.page(page_id);
        writer
            .parent(tree)
            .media_box(page.bounds)
            .contents(contents);
        writer.group().transparency().color_space().device_rgb();
        writer.pair(Name(b"Resources"), resources);
        writer.finish();
        document.pdf.finish()
    }

    /// Writes what a content stream names, and then the dictionary of those names.
    fn resources(&mut self, named: &Named) -> Ref {
        let (mut forms, mut states, mut meshes) = (Vec::new(), Vec::new(), Vec::new());
        for (number, (form, mask)) in named.forms.iter().enumerate() {
            forms.push((form_name(number), self.form(form)));
            if let Some(mask) = mask {
                let (mask, id) = (self.form(mask), self.next.bump());
                (self.pdf.ext_graphics(id).soft_mask())
                    .subtype(MaskType::Luminosity)
                    .group(mask);
                states.push((form_name(number), id));
            }
        }
        if named.has_disc {
            forms.push((DISC.into(), self.disc()));
        }
        for &opacity in &named.opacities {
            let (alpha, id) = (f32::from(opacity) / f32::from(Ink::SOLID), self.next.bump());
            (self.pdf.ext_graphics(id))
                .non_stroking_alpha(alpha)
                .stroking_alpha(alpha);
            states.push((opacity_name(opacity), id));
        }
        for (number, data) in named.meshes.iter().enumerate() {
            meshes.push((mesh_name(number), self.mesh(data)));
        }
        let id = self.next.bump();
        let mut dictionary = self.pdf.indirect(id).dict();
        for (kind, names) in [
            ("XObject", forms),
            ("ExtGState", states),
            ("Shading", meshes),
        ] {
            if !names.is_empty() {
                let pairs = names.iter().map(|(name, id)| (Name(name.as_bytes()), *id));
                dictionary.insert(Name(kind.as_bytes())).dict().pairs(pairs);
            }
        }
        id
    }

    fn form(&mut self, form: &Stream) -> Ref {
        let (resources, id) = (self.resources(&form.resources), self.next.bump());
        let mut writer = self.pdf.form_xobject(id, &form.content);
        writer.filter(Filter::FlateDecode);
        writer.bbox(form.bounds).pair(Name(b"Resources"), resources);
        (writer.group().transparency().isolated(true))
            .color_space()
            .device_rgb();
        id
    }

    /// Writes a form that fills the unit circle, in the colour and opacity of whatever paints it.
    fn disc(&mut self) -> Ref {
        let mut content = Content::new();
        content.move_to(1.0, 0.0);
        for from in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
            let to = from.perp();
            let [first, second] = [from + to * QUARTER_ARC, to + from * QUARTER_ARC];
            content.cubic_to(first.x, first.y, second.x, second.y, to.x, to.y);
        }
        content.close_path().fill_nonzero();
        let id = self.next.bump();
        // The box clips, so it leaves room for the soft edge of a small circle.
        (self.pdf.form_xobject(id, &content.finish())).bbox(Rect::new(-8.0, -8.0, 8.0, 8.0));
        id
    }

    /// Writes what [`StreamWriter::shade`] has gathered.
    fn mesh(&mut self, data: &[u8]) -> Ref {
        let (data, low, id) = (compressed(data), -MESH_MARGIN as f32, self.next.bump());
        let [right, bottom] = (self.size + MESH_MARGIN).as_vec2().to_array();
        let mut mesh = self.pdf.stream_shading(id, &data);
        mesh.shading_type(StreamShadingType::FreeformGouraud)
            .bits_per_flag(8)
            .bits_per_coordinate(24)
            .bits_per_component(8)
            .decode([low, right, low, bottom, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0])
            .filter(Filter::FlateDecode);
        mesh.color_space().device_rgb();
        id
    }
}

fn opacity_name(opacity: u16) -> String {
    format!("A{opacity}")
}

fn form_name(number: usize) -> String {
    format!("G{number}")
}

fn mesh_name(number: usize) -> String {
    format!("M{number}")
}

fn compressed(data: &[u8]) -> Vec<u8> {
    compress_to_vec_zlib(data, COMPRESSION_LEVEL)
}
