//! Writes a figure as a PDF of one page.

use std::collections::BTreeSet;

use miniz_oxide::deflate::compress_to_vec_zlib;
use pdf_writer::types::{LineCapStyle, LineJoinStyle, MaskType};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref};

use super::figure::{Cap, Circle, Contour, Figure, Group, Item, Opacity, Path};
use super::looks::Ink;
use crate::Color;

/// A figure has the same size on paper as its SVG: 96 pixels or 72 points to the inch.
const POINTS_PER_PIXEL: f32 = 0.75;
/// How far along the tangents a Bézier quarter circle has its controls, in radii.
const QUARTER_ARC: f64 = 0.552_284_75;
const COMPRESSION_LEVEL: u8 = 6;

impl Figure {
    /// The figure as a PDF document of one page, at 96 pixels to the inch.
    pub fn to_pdf(&self) -> Vec<u8> {
        let [width, height] = self.size.map(|side| side as f32);
        let mut page = Canvas::new();
        let scale = POINTS_PER_PIXEL;
        page.content
            .transform([scale, 0.0, 0.0, -scale, 0.0, scale * height]);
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
        page.into_document(width, height)
    }
}

/// A content stream, with the resources that it names.
struct Canvas {
    content: Content,
    /// The current opacity, of fills and strokes alike.
    opacity: u16,
    opacities: BTreeSet<u16>,
    /// The content streams of its groups and masks.
    groups: Vec<Vec<u8>>,
    /// Which of those are masks.
    masks: Vec<usize>,
}

impl Canvas {
    fn new() -> Self {
        let mut content = Content::new();
        content.set_line_join(LineJoinStyle::RoundJoin);
        Self {
            content,
            opacity: Ink::SOLID,
            opacities: BTreeSet::new(),
            groups: Vec::new(),
            masks: Vec::new(),
        }
    }

    fn set_opacity(&mut self, color: Color) {
        let opacity = Ink::new(color).opacity;
        if std::mem::replace(&mut self.opacity, opacity) != opacity {
            self.opacities.insert(opacity);
            self.content
                .set_parameters(Name(opacity_name(opacity).as_bytes()));
        }
    }

    fn set_fill(&mut self, color: Color) {
        self.set_opacity(color);
        self.content.set_fill_rgb(color.r, color.g, color.b);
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

    fn path(&mut self, path: &Path) {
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
        self.set_fill(circle.fill);
        let at = |x: f64, y: f64| {
            [
                circle.centre[0] + x * circle.radius,
                circle.centre[1] + y * circle.radius,
            ]
            .map(|v| v as f32)
        };
        let [x, y] = at(1.0, 0.0);
        self.content.move_to(x, y);
        for (x, y) in [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)] {
            let [x1, y1] = at(x - y * QUARTER_ARC, y + x * QUARTER_ARC);
            let [x2, y2] = at(x * QUARTER_ARC - y, y * QUARTER_ARC + x);
            let [x3, y3] = at(-y, x);
            self.content.cubic_to(x1, y1, x2, y2, x3, y3);
        }
        self.content.close_path().fill_nonzero();
    }

    /// The clip goes inside the transparency group: Poppler does not anti-alias one around it.
    fn group(&mut self, group: &Group) {
        let mut layer = Self::new();
        layer.trace(&group.clip);
        layer.content.clip_nonzero().end_path();
        let name = group_name(self.add_layer(layer, &group.paths));
        match &group.opacity {
            Opacity::Even(opacity) => {
                self.set_opacity(Color::BLACK.with_alpha(*opacity));
                self.content.x_object(Name(name.as_bytes()));
            }
            Opacity::Mask(paths) => {
                let mask = self.add_layer(Self::new(), paths);
                self.masks.push(mask);
                self.set_opacity(Color::BLACK);
                self.content
                    .save_state()
                    .set_parameters(Name(group_name(mask).as_bytes()));
                self.content.x_object(Name(name.as_bytes())).restore_state();
            }
        }
    }

    /// Paints `paths` on `layer`, and returns its number among the groups.
    fn add_layer(&mut self, mut layer: Self, paths: &[Path]) -> usize {
        paths.iter().for_each(|path| layer.path(path));
        self.groups.push(compressed(layer.content));
        self.groups.len() - 1
    }

    fn into_document(self, width: f32, height: f32) -> Vec<u8> {
        let mut pdf = Pdf::new();
        let mut next = Ref::new(1);
        let [catalog, tree, page_id, contents] = [(); 4].map(|()| next.bump());
        let groups: Vec<Ref> = self.groups.iter().map(|_| next.bump()).collect();
        let states: Vec<Ref> = self.opacities.iter().map(|_| next.bump()).collect();
        let masks: Vec<Ref> = self.masks.iter().map(|_| next.bump()).collect();
        pdf.catalog(catalog).pages(tree);
        pdf.pages(tree).kids([page_id]).count(1);

        let mut page = pdf.page(page_id);
        let paper = Rect::new(
            0.0,
            0.0,
            width * POINTS_PER_PIXEL,
            height * POINTS_PER_PIXEL,
        );
        page.parent(tree).media_box(paper).contents(contents);
        page.group().transparency().color_space().device_rgb();
        let mut resources = page.resources();
        let mut names = resources.x_objects();
        for (number, &id) in groups.iter().enumerate() {
            names.pair(Name(group_name(number).as_bytes()), id);
        }
        names.finish();
        let mut names = resources.ext_g_states();
        for (&opacity, &id) in self.opacities.iter().zip(&states) {
            names.pair(Name(opacity_name(opacity).as_bytes()), id);
        }
        for (&mask, &id) in self.masks.iter().zip(&masks) {
            names.pair(Name(group_name(mask).as_bytes()), id);
        }
        names.finish();
        resources.finish();
        page.finish();

        pdf.stream(contents, &compressed(self.content))
            .filter(Filter::FlateDecode);
        for (stream, &id) in self.groups.iter().zip(&groups) {
            let mut form = pdf.form_xobject(id, stream);
            form.filter(Filter::FlateDecode);
            form.bbox(Rect::new(0.0, 0.0, width, height)).resources();
            form.group()
                .transparency()
                .isolated(true)
                .color_space()
                .device_rgb();
        }
        for (&opacity, &id) in self.opacities.iter().zip(&states) {
            let alpha = f32::from(opacity) / f32::from(Ink::SOLID);
            pdf.ext_graphics(id)
                .non_stroking_alpha(alpha)
                .stroking_alpha(alpha);
        }
        for (&mask, &id) in self.masks.iter().zip(&masks) {
            pdf.ext_graphics(id)
                .soft_mask()
                .subtype(MaskType::Luminosity)
                .group(groups[mask]);
        }
        pdf.finish()
    }
}

fn opacity_name(opacity: u16) -> String {
    format!("A{opacity}")
}

fn group_name(number: usize) -> String {
    format!("G{number}")
}

fn compressed(content: Content) -> Vec<u8> {
    compress_to_vec_zlib(&content.finish(), COMPRESSION_LEVEL)
}
