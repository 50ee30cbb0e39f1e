//! Writes a figure as SVG 1.1.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Write};
use std::ops::Range;

use crate::Color;
use crate::vector::digits::Digits;
use crate::vector::figure::{
    Cap, Circle, Contour, Figure, Gradient, Group, Item, Opacity, Path, Stroke,
};
use crate::vector::page::Ink;

/// Rounds to full opacity in eight bits, yet makes Chromium paint a group on a layer of its own.
/// Without one it clips each path in turn, which roughens the silhouette.
const NEARLY_OPAQUE: f32 = 0.999;

const XLINK: &str = "http://www.w3.org/1999/xlink";
const INKSCAPE: &str = "http://www.inkscape.org/namespaces/inkscape";

impl Figure {
    /// The figure as an SVG document. Material names become `<title>`s, and [parts](Self::parts)
    /// become Inkscape's layers.
    pub fn to_svg(&self) -> String {
        let _span = tracing::debug_span!("svg").entered();
        let mut text = String::new();
        (Svg::new(self, 0..self.items.len()).document(&mut text))
            .expect("a string takes whatever is written");
        text
    }

    /// One of the [items](Self::items) as SVG elements, in the figure's pixels, for a document of your
    /// own. That document must set `stroke-linejoin="round"` around them.
    ///
    /// # Panics
    /// If there is no item at `index`.
    pub fn item_to_svg(&self, index: usize) -> String {
        let mut text = String::new();
        let mut svg = Svg::new(self, index..index + 1);
        (svg.item(index, &mut text)).expect("a string takes whatever is written");
        text
    }
}

struct Svg<'a> {
    figure: &'a Figure,
    /// The number of each gradient that has been written, by its attributes and stops.
    gradients: HashMap<String, usize>,
    /// Starts the ids of gradients. See [`name`].
    prefix: u32,
    /// The id of each look of marker that the document has defined. Markers of a look that it has no
    /// entry for are written out.
    markers: HashMap<MarkerLook<'a>, Option<u64>>,
}

/// A circle's radius, colour and name.
type MarkerLook<'a> = (u64, Ink, Option<&'a str>);

fn look(circle: &Circle) -> MarkerLook<'_> {
    (
        circle.radius.to_bits(),
        Ink::new(circle.fill),
        circle.name.as_deref(),
    )
}

impl<'a> Svg<'a> {
    /// A writer of the given items.
    fn new(figure: &'a Figure, items: Range<usize>) -> Self {
        let paths = figure.items[items.clone()]
            .iter()
            .flat_map(|item| match item {
                Item::Path(path) => [std::slice::from_ref(path), &[]],
                Item::Circle(_) => [&[][..]; 2],
                Item::Group(Group {
                    opacity: Opacity::Mask(mask),
                    paths,
                    ..
                }) => [mask, paths].map(Vec::as_slice),
                Item::Group(group) => [&group.paths[..], &[]],
            });
        let bytes = paths
            .flatten()
            .filter_map(|path| path.gradient)
            .flat_map(|gradient| {
                let ends = gradient
                    .ends
                    .into_iter()
                    .flatten()
                    .flat_map(f64::to_le_bytes);
                ends.chain(gradient.colors.into_iter().flat_map(Color::to_rgba8))
            });
        Self {
            figure,
            gradients: HashMap::new(),
            markers: HashMap::new(),
            prefix: (name(bytes, items.start) >> 40) as u32,
        }
    }

    fn document(&mut self, out: &mut String) -> fmt::Result {
        let figure = self.figure;
        let [width, height] = figure.size;
        let size = format!(r#"width="{width}" height="{height}""#);
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" "#)?;
        let mut once = HashSet::new();
        for item in &figure.items {
            if let Item::Circle(circle) = item
                && !once.insert(look(circle))
            {
                self.markers.insert(look(circle), None);
            }
        }
        if !self.markers.is_empty() {
            write!(out, r#"xmlns:xlink="{XLINK}" "#)?;
        }
        if !figure.parts.is_empty() {
            write!(out, r#"xmlns:inkscape="{INKSCAPE}" "#)?;
        }
        match figure.millimeters {
            Some([width, height]) => write!(out, r#"width="{width}mm" height="{height}mm""#)?,
            None => out.push_str(&size),
        }
        let [left, shown] = figure
            .shown_columns()
            .map(|it| Decimal::of(it, figure.digits.finer()));
        writeln!(
            out,
            r#" viewBox="{left} 0 {shown} {height}" stroke-linejoin="round">"#
        )?;
        if let Some(background) = figure.background {
            writeln!(out, "<rect {size}{}/>", ColorAttributes("fill", background))?;
        }
        if figure.parts.is_empty() {
            (0..figure.items.len()).try_for_each(|number| self.item(number, out))?;
        }
        for part in &figure.parts {
            let label = Text(&part.name);
            writeln!(
                out,
                r#"<g inkscape:groupmode="layer" inkscape:label="{label}">"#
            )?;
            (part.items.clone()).try_for_each(|number| self.item(number, out))?;
            writeln!(out, "</g>")?;
        }
        writeln!(out, "</svg>")
    }

    fn item(&mut self, number: usize, out: &mut String) -> fmt::Result {
        match &self.figure.items[number] {
            Item::Path(path) => self.path(path, out),
            Item::Circle(circle) => self.circle(circle, out),
            Item::Group(group) => self.group(group, number, out),
        }
    }

    fn group(&mut self, group: &Group, number: usize, out: &mut String) -> fmt::Result {
        let clip = self.data(&group.clip);
        let id = name(clip.bytes(), number);
        writeln!(
            out,
            r#"<clipPath id="c{id:x}"><path d="{clip}"/></clipPath>"#
        )?;
        let blend = match &group.opacity {
            Opacity::Even(opacity) => format!(
                r#"opacity="{}""#,
                Decimal::opacity(opacity.min(NEARLY_OPAQUE))
            ),
            Opacity::Mask(paths) => {
                let mut mask = String::new();
                paths
                    .iter()
                    .try_for_each(|path| self.path(path, &mut mask))?;
                let (id, [width, height]) = (name(mask.bytes(), number), self.figure.size);
                write!(
                    out,
                    r#"<mask id="m{id:x}" maskUnits="userSpaceOnUse" x="0" y="0""#
                )?;
                writeln!(
                    out,
                    " width=\"{width}\" height=\"{height}\">\n{mask}</mask>"
                )?;
                format!(r#"mask="url(#m{id:x})""#)
            }
        };
        writeln!(out, r#"<g clip-path="url(#c{id:x})" {blend}>"#)?;
        for path in &group.paths {
            self.path(path, out)?;
        }
        writeln!(out, "</g>")
    }

    fn path(&mut self, path: &Path, out: &mut String) -> fmt::Result {
        let gradient = path
            .gradient
            .map(|it| self.gradient(&it, out))
            .transpose()?;
        let paint = |out: &mut String, property, color| match gradient {
            Some(number) => write!(out, r#" {property}="url(#g{:06x}{number:x})""#, self.prefix),
            None => write!(out, "{}", ColorAttributes(property, color)),
        };
        out.push_str("<path");
        match path.fill {
            Some(fill) => paint(out, "fill", fill)?,
            None => out.push_str(r#" fill="none""#),
        }
        if let Some(stroke) = &path.stroke {
            paint(out, "stroke", stroke.color)?;
            self.stroke(stroke, out)?;
        }
        write!(out, r#" d="{}""#, self.data(&path.contours))?;
        // A name on each of thousands of gradients would outweigh them.
        close(
            "path",
            path.name.as_deref().filter(|_| gradient.is_none()),
            out,
        )
    }

    /// Defines a gradient unless that has been done, and returns its number.
    fn gradient(&mut self, gradient: &Gradient, out: &mut String) -> Result<usize, fmt::Error> {
        let digits = self.figure.digits.finer();
        let [[x1, y1], [x2, y2]] = gradient
            .ends
            .map(|end| end.map(|it| Decimal::of(it, digits)));
        let [from, to] = gradient
            .colors
            .map(|color| ColorAttributes("stop-color", color));
        let content = format!(
            r#"x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"><stop offset="0"{from}/><stop offset="1"{to}/>"#
        );
        if let Some(&number) = self.gradients.get(&content) {
            return Ok(number);
        }
        let (prefix, number) = (self.prefix, self.gradients.len());
        write!(out, r#"<linearGradient id="g{prefix:06x}{number:x}" "#)?;
        write!(
            out,
            r#"gradientUnits="userSpaceOnUse" {content}</linearGradient>"#
        )?;
        self.gradients.insert(content, number);
        Ok(number)
    }

    /// The attributes of a pen, but for its colour.
    fn stroke(&self, stroke: &Stroke, out: &mut String) -> fmt::Result {
        write!(out, r#" stroke-width="{}""#, self.length(stroke.width))?;
        if stroke.cap == Cap::Round {
            write!(out, r#" stroke-linecap="round""#)?;
        }
        if let Some(dash) = stroke.dash {
            let [on, off] = [dash.on, dash.off].map(|length| self.length(length));
            write!(out, r#" stroke-dasharray="{on} {off}""#)?;
        }
        if stroke.dash_offset != 0.0 {
            write!(
                out,
                r#" stroke-dashoffset="{}""#,
                self.length(stroke.dash_offset)
            )?;
        }
        Ok(())
    }

    /// Markers of one look share a definition.
    fn circle(&mut self, circle: &'a Circle, out: &mut String) -> fmt::Result {
        let [x, y] = circle.center.map(|pixels| self.length(pixels));
        let (radius, fill) = (
            self.length(circle.radius),
            ColorAttributes("fill", circle.fill),
        );
        let Some(id) = self.markers.get_mut(&look(circle)) else {
            write!(out, r#"<circle cx="{x}" cy="{y}" r="{radius}"{fill}"#)?;
            return close("circle", circle.name.as_deref(), out);
        };
        let id = match *id {
            Some(id) => id,
            None => {
                let mut content = format!(r#"r="{radius}"{fill}"#);
                close("circle", circle.name.as_deref(), &mut content)?;
                let id = *id.insert(name(content.bytes(), 0) >> 16);
                writeln!(
                    out,
                    r#"<defs><circle id="d{id:x}" {}</defs>"#,
                    content.trim_end()
                )?;
                id
            }
        };
        writeln!(out, r##"<use xlink:href="#d{id:x}" x="{x}" y="{y}"/>"##)
    }

    fn length(&self, pixels: f64) -> Decimal {
        Decimal::of(pixels, self.figure.digits)
    }

    /// Path data. Each contour starts at an absolute point, so that a viewer's rounding cannot add
    /// up, and goes on by steps, which are shorter to write.
    fn data(&self, contours: &[Contour]) -> String {
        let digits = self.figure.digits;
        let (decimals, one) = (digits.decimals, digits.steps(1.0));
        let (mut data, mut had_point) = (String::new(), false);
        for contour in contours {
            let mut at = [0, 0];
            for (index, point) in contour.points.iter().enumerate() {
                data.push_str(["M", "l", ""][index.min(2)]);
                for axis in 0..2 {
                    let to = digits.steps(point[axis]);
                    let units = to - std::mem::replace(&mut at[axis], to);
                    // A sign parts two numbers, and so does a second decimal point.
                    let starts_with_point = 0 < units && units < one;
                    if units >= 0 && (index > 1 || axis > 0) && !(starts_with_point && had_point) {
                        data.push(' ');
                    }
                    had_point = units % one != 0;
                    Decimal { units, decimals }.append_to(&mut data);
                }
            }
            data.push_str(if contour.closed { "z" } else { "" });
        }
        data
    }
}

/// Names a definition by its content as well as its place, by FNV-1a, since figures that are
/// set in one web page share their ids.
fn name(content: impl Iterator<Item = u8>, place: usize) -> u64 {
    let bytes = content.chain((place as u64).to_le_bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Ends an element, with a title if it has a name.
fn close(element: &str, name: Option<&str>, out: &mut String) -> fmt::Result {
    match name {
        Some(name) => writeln!(out, "><title>{}</title></{element}>", Text(name)),
        None => writeln!(out, "/>"),
    }
}

/// A user's text, which stays text in an element or in an attribute.
struct Text<'a>(&'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' | '\t' | '\n' | '\r' => write!(out, "&#{};", u32::from(character)),
            // XML cannot hold these, even escaped.
            ..' ' | '\u{fffe}' | '\u{ffff}' => out.write_char(char::REPLACEMENT_CHARACTER),
            _ => out.write_char(character),
        })
    }
}

/// The attributes for a fill or a stroke of some colour.
struct ColorAttributes(&'static str, Color);

impl fmt::Display for ColorAttributes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(property, color) = *self;
        let [r, g, b, _] = color.to_rgba8();
        if [r, g, b].iter().all(|channel| channel % 17 == 0) {
            write!(
                out,
                r##" {property}="#{:x}{:x}{:x}""##,
                r / 17,
                g / 17,
                b / 17
            )?;
        } else {
            write!(out, r##" {property}="#{r:02x}{g:02x}{b:02x}""##)?;
        }
        if color.a < 1.0 {
            write!(
                out,
                r#" {property}-opacity="{}""#,
                Decimal::opacity(color.a)
            )?;
        }
        Ok(())
    }
}

/// A number written with no digit to spare.
#[derive(Clone, Copy)]
struct Decimal {
    units: i64,
    decimals: u32,
}

impl Decimal {
    fn of(pixels: f64, digits: Digits) -> Self {
        Self {
            units: digits.steps(pixels),
            decimals: digits.decimals,
        }
    }

    fn opacity(opacity: f32) -> Self {
        Self {
            units: (opacity * 1000.0 + 0.5) as i64,
            decimals: 3,
        }
    }

    /// Path data is nearly all numbers, and this is several times as fast as formatting a float.
    fn append_to(self, text: &mut String) {
        let (mut rest, mut decimals) = (self.units.unsigned_abs(), self.decimals);
        while decimals > 0 && rest % 10 == 0 {
            (rest, decimals) = (rest / 10, decimals - 1);
        }
        let (mut reversed, mut count) = (['0'; 22], 0);
        while rest > 0 || count <= decimals as usize && (decimals > 0 || count == 0) {
            if decimals > 0 && count == decimals as usize {
                reversed[count] = '.';
            } else {
                reversed[count] = char::from(b'0' + (rest % 10) as u8);
                rest /= 10;
            }
            count += 1;
        }
        text.extend((self.units < 0).then_some('-'));
        text.extend(reversed[..count].iter().rev());
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.append_to(&mut text);
        out.write_str(&text)
    }
}
