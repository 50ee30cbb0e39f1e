//! Keeping the particles in order, and splicing them into the index buffer.

use std::cmp::Ordering;
use std::ops::Range;

use bsp_geom::View;
use bsp_geom::glam::DVec3;
use bsp_tree::internals::for_each;

use super::contents::ViewerUpdate;
use super::leaves::Leaves;
use super::locate::{LeafOffset, Locator};
use crate::handle::Key;
use crate::memory::bytes_of;
use crate::particle::{Particle, ParticleSet};

/// Particles that one thread locates at a time.
const GRAIN: usize = 512;
/// Indices that are compared at a time with the last frame's.
const CHUNK: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlacedParticle {
    pub(crate) particle: Key,
    /// It goes before the index that is here, when no particles are counted.
    pub(crate) position: u32,
    /// The same place, if nothing outside one leaf had a say in it.
    in_leaf: Option<LeafOffset>,
    depth: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Splice {
    /// From far to near.
    pub(super) placed: Vec<PlacedParticle>,
    /// How many the last frame had to find a place for.
    pub(super) located: usize,
    /// Those, while it does so.
    arrivals: Vec<PlacedParticle>,
    /// The index buffer with the particles in it, and that of the frame before.
    indices: Vec<u32>,
    previous: Vec<u32>,
}

impl Splice {
    /// The index buffer, if there are particles in it.
    pub(super) fn indices(&self) -> Option<&[u32]> {
        (!self.placed.is_empty()).then_some(&self.indices)
    }

    /// Makes the index buffer anew if it has particles, and then replaces `changed` with its own changes.
    pub(super) fn update(
        &mut self,
        update: &ViewerUpdate<'_>,
        leaves: &Leaves,
        changed: &mut Vec<Range<usize>>,
    ) {
        let particles = update.contents.particles;
        self.located = 0;
        if !update.moves_bodies() && particles.edited <= update.last_frame
            || self.placed.is_empty() && particles.slots.is_empty()
        {
            return;
        }
        self.find_arrivals(update, leaves);
        self.place_arrivals(update, leaves);

        std::mem::swap(&mut self.indices, &mut self.previous);
        let (indices, mut copied) = (&mut self.indices, 0);
        indices.clear();
        for placed in &self.placed {
            let first = particles.slots[placed.particle].block.start;
            indices.extend_from_slice(&leaves.indices[copied..placed.position as usize]);
            indices.extend(particles.shape.indices().iter().map(|it| first + it));
            copied = placed.position as usize;
        }
        indices.extend_from_slice(&leaves.indices[copied..]);

        changed.clear();
        for (number, chunk) in indices.chunks(CHUNK).enumerate() {
            let range = number * CHUNK..number * CHUNK + chunk.len();
            changed.extend((self.previous.get(range.clone()) != Some(chunk)).then_some(range));
        }
        // With no particles it is not kept up, so it must not be compared with.
        if self.placed.is_empty() {
            indices.clear();
        }
    }

    /// Takes out the particles that have moved, or whose place may have.
    fn find_arrivals(&mut self, update: &ViewerUpdate<'_>, leaves: &Leaves) {
        let particles = &update.contents.particles.slots;
        let overlay = update.contents.tree.overlay;
        let has_moved = |particle: &Particle| particle.block.written > update.last_frame;
        let (is_same_view, is_still) = (update.view == update.last_view, !update.moves_bodies());
        self.arrivals.clear();
        self.placed.retain_mut(|placed| match placed.in_leaf {
            _ if particles.get(placed.particle).is_none_or(has_moved) => false,
            _ if is_still => true,
            Some(at) if is_same_view && !overlay.has_changed(at.leaf, update.last_frame) => {
                placed.position = leaves.start_of(at.leaf) + at.offset;
                true
            }
            _ => {
                self.arrivals.push(*placed);
                false
            }
        });
        let moved = particles.iter().filter(|(_, particle)| has_moved(particle));
        (self.arrivals).extend(moved.map(|(particle, _)| PlacedParticle {
            particle,
            ..Default::default()
        }));
        self.located = self.arrivals.len();
    }

    /// Finds a place for those particles, and merges them in among the rest.
    fn place_arrivals(&mut self, update: &ViewerUpdate<'_>, leaves: &Leaves) {
        let (particles, view) = (update.contents.particles, update.view);
        let in_parallel = update.in_parallel;
        let (placed, arrivals) = (&mut self.placed, &mut self.arrivals);
        let locator = Locator::new(update.contents.tree, leaves, view);
        let grain = if in_parallel { GRAIN } else { usize::MAX };
        for_each(arrivals, grain, &|arrivals| {
            for arrival in arrivals {
                let particle = &particles.slots[arrival.particle];
                (arrival.position, arrival.in_leaf) = locator.locate(particle);
                arrival.depth = view.depth(particle.position);
            }
        });

        let order = |a: &PlacedParticle, b: &PlacedParticle| compare(a, b, particles, &view);
        // Leaves that are kept may have changed places.
        if !placed.is_sorted_by(|a, b| order(a, b).is_le()) {
            arrivals.append(placed);
        }
        arrivals.sort_unstable_by(order);
        // From the end, so that each is moved once and no more memory is needed.
        let mut kept = placed.len();
        placed.extend_from_slice(arrivals);
        for (before, arrival) in arrivals.iter().enumerate().rev() {
            let place = placed[..kept].partition_point(|other| order(other, arrival).is_lt());
            placed.copy_within(place..kept, place + before + 1);
            (placed[place + before], kept) = (*arrival, place);
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let particles = bytes_of(&self.placed) + bytes_of(&self.arrivals);
        particles + bytes_of(&self.indices) + bytes_of(&self.previous)
    }
}

/// Drawing order: by place among the fragments, then from far to near, then in the order of adding.
#[inline]
fn compare(
    a: &PlacedParticle,
    b: &PlacedParticle,
    particles: &ParticleSet,
    view: &View,
) -> Ordering {
    let particle = |placed: &PlacedParticle| &particles.slots[placed.particle];
    // Two depths on one ray may round alike. The coordinates still tell, as each moves one way along it.
    let finer_depth = |placed: &PlacedParticle| {
        let point = particle(placed).position;
        let ray = view.ray_direction(point);
        DVec3::select(ray.cmpeq(DVec3::ZERO), DVec3::ZERO, point * ray.signum()).to_array()
    };
    (a.position.cmp(&b.position))
        .then(b.depth.total_cmp(&a.depth))
        .then_with(|| (finer_depth(b).partial_cmp(&finer_depth(a))).unwrap_or(Ordering::Equal))
        .then_with(|| particle(a).id.cmp(&particle(b).id))
}
