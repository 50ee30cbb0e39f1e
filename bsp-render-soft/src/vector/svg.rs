//! Writes a figure as SVG 1.1.

use std::fmt::{self, Write};

use super::digits::Digits;
use super::figure::{Cap, Circle, Contour, Figure, Group, Item, Opacity, Path, Stroke};
use crate::Color;

/// Rounds to full opacity in eight bits, yet makes Chromium paint a group on a layer of its own.
/// Without one it clips each path in turn, which roughens the silhouette.
const NEARLY_OPAQUE: f32 = 0.999;

impl Figure {
    /// The figure as an SVG document. Material names become `<title>`s.
    pub fn to_svg(&self) -> String {
        Svg(self).to_string()
    }
}

struct Svg<'a>(&'a Figure);

impl fmt::Display for Svg<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.0.size;
        let size = format!(r#"width="{width}" height="{height}""#);
        write!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" {size}"#)?;
        writeln!(
            out,
            r#" viewBox="0 0 {width} {height}" stroke-linejoin="round">"#
        )?;
        if let Some(background) = self.0.background {
            writeln!(out, "<rect {size}{}/>", Paint("fill", background))?;
        }
        for (number, item) in self.0.items.iter().enumerate() {
            match item {
                Item::Path(path) => self.path(path, out)?,
                Item::Circle(circle) => self.circle(circle, out)?,
                Item::Group(group) => self.group(group, number, out)?,
            }
        }
        writeln!(out, "</svg>")
    }
}

impl Svg<'_> {
    fn group(&self, group: &Group, number: usize, out: &mut impl Write) -> fmt::Result {
        let clip = self.data(&group.clip);
        let id = name(&clip, number);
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
                let (id, [width, height]) = (name(&mask, number), self.0.size);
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

    fn path(&self, path: &Path, out: &mut impl Write) -> fmt::Result {
        match path.fill {
            Some(fill) => write!(out, "<path{}", Paint("fill", fill))?,
            None => write!(out, r#"<path fill="none""#)?,
        }
        if let Some(stroke) = &path.stroke {
            self.stroke(stroke, out)?;
        }
        write!(out, r#" d="{}""#, self.data(&path.contours))?;
        close("path", path.name.as_deref(), out)
    }

    fn stroke(&self, stroke: &Stroke, out: &mut impl Write) -> fmt::Result {
        let (paint, width) = (Paint("stroke", stroke.color), self.length(stroke.width));
        write!(out, r#"{paint} stroke-width="{width}""#)?;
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

    fn circle(&self, circle: &Circle, out: &mut impl Write) -> fmt::Result {
        let [x, y] = circle.centre.map(|pixels| self.length(pixels));
        let (radius, fill) = (self.length(circle.radius), Paint("fill", circle.fill));
        write!(out, r#"<circle cx="{x}" cy="{y}" r="{radius}"{fill}"#)?;
        close("circle", circle.name.as_deref(), out)
    }

    fn length(&self, pixels: f64) -> Decimal {
        let Digits { decimals, .. } = self.0.digits;
        Decimal {
            units: self.0.digits.steps(pixels),
            decimals,
        }
    }

    /// Path data. Each contour starts at an absolute point, so that a viewer's rounding cannot add
    /// up, and goes on by steps, which are shorter to write.
    fn data(&self, contours: &[Contour]) -> String {
        let digits = self.0.digits;
        let mut data = String::new();
        for contour in contours {
            let mut at = [0, 0];
            for (index, point) in contour.points.iter().enumerate() {
                data.push_str(["M", "l", ""][index.min(2)]);
                for axis in 0..2 {
                    let to = digits.steps(point[axis]);
                    let units = to - std::mem::replace(&mut at[axis], to);
                    if units >= 0 && (index > 1 || axis > 0) {
                        data.push(' ');
                    }
                    let decimals = digits.decimals;
                    Decimal { units, decimals }.append_to(&mut data);
                }
            }
            data.push_str(if contour.closed { "z" } else { "" });
        }
        data
    }
}

/// Names a clip or a mask by its content as well as its place, by FNV-1a, since figures that are
/// set in one web page share their ids.
fn name(content: &str, place: usize) -> u64 {
    let bytes = content.bytes().chain((place as u64).to_le_bytes());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

/// Ends an element, with a title if it has a name.
fn close(element: &str, name: Option<&str>, out: &mut impl Write) -> fmt::Result {
    let Some(name) = name else {
        return writeln!(out, "/>");
    };
    out.write_str("><title>")?;
    for character in name.chars() {
        match character {
            '&' => out.write_str("&amp;")?,
            '<' => out.write_str("&lt;")?,
            '>' => out.write_str("&gt;")?,
            '\t' | '\n' => out.write_char(character)?,
            '\r' => out.write_str("&#13;")?,
            // XML cannot hold these, even escaped.
            ..' ' | '\u{fffe}' | '\u{ffff}' => out.write_char(char::REPLACEMENT_CHARACTER)?,
            _ => out.write_char(character)?,
        }
    }
    writeln!(out, "</title></{element}>")
}

/// The attributes for a fill or a stroke of some colour.
struct Paint(&'static str, Color);

impl fmt::Display for Paint {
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
