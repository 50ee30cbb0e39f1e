//! Finds what is seen of the faces, as layers within which nothing overlaps.
//!
//! Faces are projected as [`patches`]. The opaque ones are [`peel`]ed into one layer, and what they hide
//! is cut from the translucent ones. Those get [`rims`], and are sorted into [`layers`].

mod cycles;
mod facing_groups;
mod layers;
mod patches;
mod peel;
mod rims;

pub(super) use patches::Patch;
pub(super) use peel::Cover;

use super::page::Page;
use crate::painting::marks::HiddenLines;

#[derive(Default)]
pub(super) struct Visible {
    pub(super) opaque: Vec<Patch>,
    /// Nearest first.
    pub(super) translucent: Vec<Vec<Patch>>,
}

impl Visible {
    pub(super) fn of(page: &Page<'_>) -> Self {
        if page.options.lines_only {
            return Self::default();
        }
        let [opaque, mut translucent] = patches::project(page);
        let cover = Cover::new(&opaque);
        let opaque = cover.peel(&opaque, page).seen;
        if !opaque.is_empty() {
            let peeled = cover.peel(&translucent, page);
            // Rims would dim the dashes on opaque faces, or show an opaque part in a translucent one's layer.
            let rims =
                match page.options.hidden_lines == HiddenLines::Dashed || page.options.by_part {
                    true => Vec::new(),
                    false => rims::rims(&peeled, &opaque, page),
                };
            translucent = peeled.seen;
            translucent.extend(rims);
        }
        Self {
            opaque,
            translucent: layers::layers(translucent, page),
        }
    }
}
