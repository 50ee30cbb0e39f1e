//! The painters' options, from the command line's.

use bsp_render_soft::vector::{Edges, FigureOptions, HiddenLines, Outline};
use bsp_render_soft::{DebugView, RasterError, RasterOptions, Shading};

use crate::arguments::{self, Arguments, FigureArguments, Hidden, LookArguments};
use crate::failure::{Failure, Result, over_limit};

pub(crate) fn raster_options(arguments: &Arguments) -> Result<RasterOptions> {
    let look = &arguments.look;
    let options = RasterOptions::new(look.size.pixels[0], look.size.pixels[1])
        .background(look.background)
        .antialias(!look.no_antialias)
        .shading(shading(look))
        .lift(look.lift * look.magnification())
        .outline(outline(arguments))
        .hidden_lines(hidden_lines(&arguments.figure))
        .lines_only(arguments.figure.lines_only)
        .debug_view(look.debug.map(DebugView::from))
        .max_pixels(arguments.limits.max_pixels);
    match options.validate() {
        Ok(()) => Ok(options),
        Err(error @ RasterError::TooManyPixels { .. }) => {
            Err(Failure::new(over_limit(error, "--max-pixels")))
        }
        Err(error) => Err(error.into()),
    }
}

fn shading(look: &LookArguments) -> Shading {
    match look.flat {
        true => Shading::Flat,
        false => Shading::Smooth,
    }
}

pub(super) fn asks_for_figure(figure: &FigureArguments) -> bool {
    asks_for_outline(figure) || figure.hidden_lines.is_some()
}

fn asks_for_outline(figure: &FigureArguments) -> bool {
    figure.outline.is_some()
        || figure.outline_color.is_some()
        || figure.crease.is_some()
        || figure.lines_only
}

fn outline(arguments: &Arguments) -> Option<Outline> {
    let (look, figure) = (&arguments.look, &arguments.figure);
    asks_for_outline(figure).then(|| {
        let plain = Outline::new(match (figure.outline, figure.crease) {
            (Some(arguments::OutlineKind::Edges), _) => Edges::Original,
            (_, Some(crease_degrees)) => Edges::Features { crease_degrees },
            (_, None) => Edges::default(),
        });
        plain
            .color(figure.outline_color.unwrap_or(plain.color))
            .width(look.line_width.unwrap_or(plain.width) * look.magnification())
    })
}

fn hidden_lines(figure: &FigureArguments) -> HiddenLines {
    match figure.hidden_lines {
        Some(Hidden::Dash) => HiddenLines::Dashed,
        Some(Hidden::Remove) | None => HiddenLines::Removed,
    }
}

pub(super) fn figure_options(arguments: &Arguments) -> FigureOptions {
    let (look, figure) = (&arguments.look, &arguments.figure);
    FigureOptions::new(look.size.pixels[0], look.size.pixels[1])
        .millimeters(look.size.millimeters)
        .shading(shading(look))
        .by_part(figure.layers)
        .background(Some(look.background).filter(|color| color.a > 0.0))
        .lift(look.lift)
        .lines_only(figure.lines_only)
        .hidden_lines(hidden_lines(figure))
        .outline(outline(arguments))
}
