//! The few shapes that the diagrams are made of, as SVG.

use bsp_dynamic::geom::glam::DVec2;

use crate::walls::Wall;

pub(crate) const BLACK: &str = "#222";
pub(crate) const GRAY: &str = "#777";
pub(crate) const RED: &str = "#d22";
pub(crate) const BLUE: &str = "#27c";
pub(crate) const ORANGE: &str = "#d70";

pub(crate) struct DiagramPage(String);

impl DiagramPage {
    pub(crate) fn new(width: u32, height: u32, title: &str) -> Self {
        Self(format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
             viewBox='0 0 {width} {height}' font-family='sans-serif' font-size='13' text-anchor='middle'>\n\
             <title>{title}</title>\n<rect width='{width}' height='{height}' fill='#fff'/>\n"
        ))
    }

    fn path(&mut self, [from, to]: Wall, color: &str, style: &str) {
        let data = format!("M{:.0} {:.0}L{:.0} {:.0}", from.x, from.y, to.x, to.y);
        self.0 += &format!("<path d='{data}' stroke='{color}'{style}/>\n");
    }

    pub(crate) fn wall(&mut self, wall: Wall, color: &str) {
        self.path(wall, color, " stroke-width='4' stroke-linecap='round'");
    }

    pub(crate) fn line(&mut self, ends: Wall, color: &str) {
        self.path(ends, color, "");
    }

    pub(crate) fn dashes(&mut self, ends: Wall, color: &str) {
        self.path(ends, color, " stroke-dasharray='5 4'");
    }

    pub(crate) fn circle(&mut self, DVec2 { x, y }: DVec2, radius: f64, fill: &str, stroke: &str) {
        self.0 += &format!(
            "<circle cx='{x:.0}' cy='{y:.0}' r='{radius:.0}' fill='{fill}' stroke='{stroke}'/>\n"
        );
    }

    pub(crate) fn cut(&mut self, at: DVec2) {
        self.circle(at, 4.0, "#fff", RED);
    }

    /// A line of text, centred on a point.
    pub(crate) fn text(&mut self, center: impl Into<DVec2>, color: &str, text: &str) {
        let DVec2 { x, y } = center.into() + DVec2::Y * 4.5;
        self.0 += &format!("<text x='{x:.0}' y='{y:.0}' fill='{color}'>{text}</text>\n");
    }

    /// Text beside the middle of a wall, on the side that is away from `avoid`.
    pub(crate) fn label(&mut self, [from, to]: Wall, avoid: DVec2, color: &str, text: &str) {
        let (middle, aside) = (from.midpoint(to), (to - from).perp().normalize());
        self.text(
            middle + aside * 13.0_f64.copysign(aside.dot(middle - avoid)),
            color,
            text,
        );
    }

    pub(crate) fn eye(&mut self, eye: DVec2) {
        self.circle(eye, 7.0, "#fff", BLACK);
        self.circle(eye, 3.0, BLACK, BLACK);
        self.text(eye - DVec2::X * 23.0, BLACK, "eye");
    }

    pub(crate) fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}
