//! Makes a figure from a drawing: the steps, and the order in which their results are painted.

use super::figure::Figure;
use super::options::{FigureError, FigureOptions};
use super::page::{Ink, Page};
use super::visibility::Visible;
use super::{fills, parts, strokes};
use crate::painting::parallel::{both, map_in_parallel};
use crate::{Camera, Drawing};

impl Figure {
    /// The figure of `drawing`, whose polygons must be ordered for `camera`'s view.
    ///
    /// # Errors
    /// If an option is out of range.
    pub fn new(
        drawing: &Drawing,
        camera: &Camera,
        options: &FigureOptions,
    ) -> Result<Self, FigureError> {
        let _span = tracing::debug_span!("figure", shapes = drawing.len()).entered();
        options.validate()?;
        let viewport = camera.viewport(options.width, options.height);
        let page = Page::new(drawing, &viewport, options);
        let visible = Visible::of(&page);
        let ((mut items, layers), marks) = both(
            || {
                let layers =
                    map_in_parallel(&visible.translucent, |it| fills::translucent(it, &page));
                (fills::opaque(&visible.opaque, &page), layers)
            },
            || strokes::items(&visible.translucent, &page),
        );
        let mut marks = marks.into_iter().peekable();
        for (nearer, layer) in layers.into_iter().enumerate().rev() {
            while let Some((_, behind)) = marks.next_if(|it| it.0 as usize > nearer) {
                items.push(behind);
            }
            items.extend(layer);
        }
        items.extend(marks.map(|(_, item)| item));

        let (items, parts) = match options.by_part {
            true => parts::gather(items, &page),
            false => (items, Vec::new()),
        };
        Ok(Self {
            size: [options.width, options.height],
            millimeters: options.millimeters,
            digits: page.digits,
            parts,
            background: options.background.map(|color| Ink::new(color).color()),
            items,
            warnings: page.warnings(),
        })
    }
}
