//! A figure's back end for the page's 2D canvas. It leaves out what this scene does not need:
//! markers, dashes and masks.

use bsp_render_soft::Color;
use bsp_render_soft::vector::{Contour, Figure, Item, Opacity, Path};

// SAFETY: index.html defines these, and they take only numbers.
#[link(wasm_import_module = "canvas")]
unsafe extern "C" {
    safe fn begin_path();
    safe fn move_to(x: f64, y: f64);
    safe fn line_to(x: f64, y: f64);
    safe fn close_path();
    safe fn set_color(r: f32, g: f32, b: f32, a: f32);
    safe fn fill();
    safe fn stroke(width: f64);
    /// Sends what follows to a clear layer.
    safe fn begin_layer();
    /// Returns to the picture.
    safe fn end_layer();
    /// Blends the layer into the picture, inside the current path.
    safe fn blend_layer(opacity: f32);
}

pub(crate) fn draw(figure: &Figure) {
    for item in figure.items() {
        match item {
            Item::Path(path) => draw_path(path),
            Item::Group(group) => {
                let Opacity::Even(opacity) = group.opacity else {
                    unreachable!("the scene has one opacity")
                };
                begin_layer();
                group.paths.iter().for_each(draw_path);
                end_layer();
                trace(&group.clip);
                blend_layer(opacity);
            }
            Item::Circle(_) => unreachable!("the scene has no points"),
        }
    }
}

fn draw_path(path: &Path) {
    trace(&path.contours);
    if let Some(color) = path.fill {
        use_color(color);
        fill();
    }
    if let Some(pen) = path.stroke {
        use_color(pen.color);
        stroke(pen.width);
    }
}

fn use_color(Color { r, g, b, a }: Color) {
    set_color(r, g, b, a);
}

fn trace(contours: &[Contour]) {
    begin_path();
    for contour in contours {
        let [x, y] = contour.points[0];
        move_to(x, y);
        contour.points[1..].iter().for_each(|&[x, y]| line_to(x, y));
        if contour.closed {
            close_path();
        }
    }
}
