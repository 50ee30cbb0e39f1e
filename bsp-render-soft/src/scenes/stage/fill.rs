//! From an ordered scene to a drawing.

use bsp_dynamic::Frame;

use super::roster::Roster;
use crate::{Drawing, Source};

/// A [`Stage`](super::Stage) in order for one view.
#[derive(Debug)]
pub struct StageFrame<'a> {
    pub(super) frame: Frame<'a>,
    pub(super) roster: &'a Roster,
}

impl<'a> StageFrame<'a> {
    /// The scene's own output: its fragments, its runs of indices and its statistics.
    pub fn frame(&self) -> &Frame<'a> {
        &self.frame
    }

    /// Replaces all that `drawing` holds with this order and the models' materials. Segments and
    /// points that are not in the order come last.
    pub fn fill(&self, drawing: &mut Drawing) {
        let _span = tracing::info_span!("fill").entered();
        let roster = self.roster;
        roster.start(self.frame.scene(), drawing);
        drawing.reserve_for(&self.frame);
        let mut occupant = 0;
        for fragment in self.frame.fragments() {
            if roster.occupants[occupant].owner != fragment.owner() {
                occupant = roster.by_owner[&fragment.owner()];
            }
            let source = Source {
                object: occupant as u64,
                primitive: fragment.primitive(),
                mirrored: fragment.is_mirrored(),
            };
            roster.push(drawing, source, fragment.source(), fragment.corners());
        }
        roster.push_marks(drawing);
    }
}
