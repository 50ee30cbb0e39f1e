//! Lengths, and the sizes of pictures and paper.

use bsp_render_soft::vector::FigureOptions;

/// As in CSS. It holds for every length in pixels, which `--dpi` then scales.
pub(crate) const PIXELS_PER_INCH: f64 = 96.0;
const MILLIMETERS_PER_INCH: f64 = 25.4;
const MILLIMETERS_PER_PIXEL: f64 = MILLIMETERS_PER_INCH / PIXELS_PER_INCH;

/// In millimetres.
const UNITS: [(&str, f64); 4] = [
    ("mm", 1.0),
    ("cm", 10.0),
    ("in", MILLIMETERS_PER_INCH),
    ("pt", MILLIMETERS_PER_INCH / 72.0),
];
/// In millimetres, upright.
const PAPERS: [(&str, [f64; 2]); 10] = [
    ("a0", [841.0, 1189.0]),
    ("a1", [594.0, 841.0]),
    ("a2", [420.0, 594.0]),
    ("a3", [297.0, 420.0]),
    ("a4", [210.0, 297.0]),
    ("a5", [148.0, 210.0]),
    ("a6", [105.0, 148.0]),
    ("letter", [215.9, 279.4]),
    ("legal", [215.9, 355.6]),
    ("tabloid", [279.4, 431.8]),
];

pub(crate) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|it: &f64| it.is_finite())
}

/// A number to so many significant digits, which prints without noise.
pub(crate) fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0
}

/// What comes before a unit of paper, and the millimetres in that unit.
fn split_unit(text: &str) -> Option<(&str, f64)> {
    (UNITS.iter()).find_map(|&(unit, length)| Some((text.strip_suffix(unit)?, length)))
}

/// A length in pixels, from one in pixels or with a unit.
pub(crate) fn length(text: &str) -> Option<f64> {
    let pixels = match split_unit(text) {
        Some((count, unit)) => number(count)? * unit / MILLIMETERS_PER_PIXEL,
        None => number(text.trim_end_matches("px"))?,
    };
    pixels.is_finite().then_some(pixels)
}

/// The size of a picture.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    pub(crate) pixels: [u32; 2],
    pub(crate) millimeters: Option<[f64; 2]>,
}

impl Size {
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.to_ascii_lowercase();
        (Self::named(&text).or_else(|| Self::of_sides(&text))).ok_or(
            "expected a width and a height of at least 1, such as 1280x720 or 297x210mm, \
             or a paper, such as A4, A3-landscape or letter",
        )
    }

    fn named(text: &str) -> Option<Self> {
        let (name, way) = text.split_once('-').unwrap_or((text, "portrait"));
        let &(_, [short, long]) = PAPERS.iter().find(|paper| paper.0 == name)?;
        match way {
            "portrait" => Some(Self::on_paper([short, long], 1.0)),
            "landscape" => Some(Self::on_paper([long, short], 1.0)),
            _ => None,
        }
    }

    fn of_sides(text: &str) -> Option<Self> {
        let (width, height) = text.split_once('x')?;
        let Some(height) = split_unit(height) else {
            // A side too long to hold is still a well-formed call, which the limit then refuses.
            let pixels = |text: &str| {
                let side = text.parse::<u64>().ok().filter(|&side| side > 0)?;
                Some(side.try_into().unwrap_or(u32::MAX))
            };
            return Some(Self {
                pixels: [pixels(width)?, pixels(height.trim_end_matches("px"))?],
                millimeters: None,
            });
        };
        let width = split_unit(width).unwrap_or((width, height.1));
        let side = |(count, unit): (&str, f64)| {
            Some(rounded(number(count)? * unit, 12)).filter(|&it| it >= 1.0)
        };
        Some(Self::on_paper([side(width)?, side(height)?], 1.0))
    }

    fn on_paper([width, height]: [f64; 2], magnification: f64) -> Self {
        let page = FigureOptions::on_paper(width * magnification, height * magnification);
        Self {
            pixels: [page.width, page.height],
            millimeters: Some([width, height]),
        }
    }

    /// The same paper with more pixels, or the same pixels on less paper.
    pub(crate) fn magnified(self, magnification: f64) -> Self {
        match self.millimeters {
            Some(paper) => Self::on_paper(paper, magnification),
            None => Self {
                millimeters: Some(self.paper().map(|side| side / magnification)),
                ..self
            },
        }
    }

    /// The width and height in millimetres.
    pub(crate) fn paper(&self) -> [f64; 2] {
        let of_pixels = self
            .pixels
            .map(|side| f64::from(side) * MILLIMETERS_PER_PIXEL);
        self.millimeters.unwrap_or(of_pixels)
    }

    /// Known if the size was given on paper, or with `--dpi`.
    pub(crate) fn pixels_per_meter(&self) -> Option<u32> {
        let [_, height] = self.millimeters?;
        Some((1000.0 * f64::from(self.pixels[1]) / height).round() as u32)
    }
}
