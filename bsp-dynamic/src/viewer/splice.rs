//! Keeping the particles in order, and splicing them into the index buffer.

use std::cmp::Ordering;
use std::ops::Range;

use bsp_geom::View;
use bsp_geom::glam::DVec3;
use bsp_geom::internals::SharedSort;
use bsp_tree::internals::for_each;

use super::contents::Contents;
use super::leaves::Leaves;
use super::locate::{Locator, Place};
use crate::handle::Key;
use crate::particle::Particles;
use crate::pool::Clock;
use crate::storage::Buffers;

/// Particles that one thread locates at a time.
const GRAIN: usize = 512;
/// Indices that are compared at a time with the last frame's.
const CHUNK: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) particle: Key,
    /// It goes before the index that is here, when no particles are counted.
    pub(crate) position: u32,
    place: Place,
    depth: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Splice {
    /// From far to near.
    pub(super) entries: Vec<Entry>,
    /// How many the last frame had to find a place for.
    pub(super) located: usize,
    arrivals: Vec<Entry>,
    indices: Vec<u32>,
    spare: Vec<u32>,
}

/// Hands a viewer the code that orders particles. Only adding one makes this, so a program that adds
/// none leaves that code out, which tells in WebAssembly.
#[derive(Clone, Copy)]
pub(crate) struct Splicer(pub(super) Update);

type Update = fn(
    &mut Splice,
    &Contents<'_>,
    (View, Option<(Clock, View)>),
    (&Leaves, bool),
    &mut Vec<Range<usize>>,
);

impl Splicer {
    pub(crate) fn new() -> Self {
        Self(Splice::update)
    }
}

impl Splice {
    /// The index buffer, if there are particles in it.
    pub(super) fn indices(&self) -> Option<&[u32]> {
        (!self.entries.is_empty()).then_some(&self.indices)
    }

    /// Turns the ranges that have changed among the leaves into those of the whole buffer.
    fn update(
        &mut self,
        contents: &Contents<'_>,
        (view, last): (View, Option<(Clock, View)>),
        (leaves, have_changed): (&Leaves, bool),
        changed: &mut Vec<Range<usize>>,
    ) {
        let (particles, seen) = (
            contents.particles,
            last.map_or(Clock::default(), |(seen, _)| seen),
        );
        self.located = 0;
        if !have_changed && particles.edited <= seen
            || self.entries.is_empty() && particles.slots.is_empty()
        {
            return;
        }
        self.sort(
            contents,
            (view, last.is_some_and(|(_, last)| last == view), seen),
            (leaves, have_changed),
        );

        self.spare.clear();
        let mut copied = 0;
        for entry in &self.entries {
            let (position, first) = (
                entry.position as usize,
                particles.slots[entry.particle].block.start,
            );
            self.spare
                .extend_from_slice(&leaves.indices[copied..position]);
            self.spare.extend(
                particles
                    .shape
                    .indices()
                    .iter()
                    .map(|corner| first + corner),
            );
            copied = position;
        }
        self.spare.extend_from_slice(&leaves.indices[copied..]);
        std::mem::swap(&mut self.indices, &mut self.spare);

        changed.clear();
        for (number, chunk) in self.indices.chunks(CHUNK).enumerate() {
            let range = number * CHUNK..number * CHUNK + chunk.len();
            changed.extend((self.spare.get(range.clone()) != Some(chunk)).then_some(range));
        }
        // With no particles it is not kept up, so it must not be compared with.
        if self.entries.is_empty() {
            self.indices.clear();
        }
    }

    /// Finds a place for the particles that may have lost theirs, and merges those in among the rest.
    fn sort(
        &mut self,
        contents: &Contents<'_>,
        (view, is_same_view, seen): (View, bool, Clock),
        (leaves, have_changed): (&Leaves, bool),
    ) {
        let (particles, overlay) = (contents.particles, contents.merged.overlay);
        let Self {
            entries, arrivals, ..
        } = self;
        arrivals.clear();
        entries.retain_mut(|entry| {
            if particles
                .slots
                .get(entry.particle)
                .is_none_or(|particle| particle.block.written > seen)
            {
                return false;
            }
            let holds = is_same_view
                && match entry.place {
                    Place::InLeaf(leaf, offset) if overlay.is_unchanged_leaf(leaf, seen) => {
                        entry.position = leaves.start_of(leaf) + offset;
                        true
                    }
                    _ => !have_changed,
                };
            arrivals.extend((!holds).then_some(*entry));
            holds
        });
        let moved = particles
            .slots
            .iter()
            .filter(|(_, particle)| particle.block.written > seen);
        arrivals.extend(moved.map(|(particle, _)| Entry {
            particle,
            position: 0,
            place: Place::UntilAnyChange,
            depth: 0.0,
        }));
        self.located = arrivals.len();

        let locator = Locator::new(contents.merged, leaves, view);
        let grain = if contents.in_parallel {
            GRAIN
        } else {
            usize::MAX
        };
        for_each(arrivals, grain, &|entries| {
            for entry in entries {
                let particle = &particles.slots[entry.particle];
                (entry.position, entry.place) =
                    locator.locate(particle.position, particle.tolerance());
                entry.depth = view.depth(particle.position);
            }
        });

        let order = |a: &Entry, b: &Entry| compare(a, b, particles, &view);
        if !entries.is_sorted_by(|a, b| order(a, b).is_le()) {
            arrivals.append(entries);
        }
        arrivals.shared_sort_by(order);
        let mut kept = entries.len();
        entries.extend_from_slice(arrivals);
        for (before, arrival) in arrivals.iter().enumerate().rev() {
            let place = entries[..kept].partition_point(|entry| order(entry, arrival).is_lt());
            entries.copy_within(place..kept, place + before + 1);
            (entries[place + before], kept) = (*arrival, place);
        }
    }

    pub(super) fn buffers(&mut self, buffers: &mut Buffers) {
        if buffers.is_shrinking() {
            (self.arrivals, self.spare) = Default::default();
        }
        buffers
            .add(&mut self.entries)
            .add(&mut self.arrivals)
            .add(&mut self.indices)
            .add(&mut self.spare);
    }
}

#[inline]
fn compare(a: &Entry, b: &Entry, particles: &Particles, view: &View) -> Ordering {
    let particle = |entry: &Entry| &particles.slots[entry.particle];
    // Each coordinate moves one way along a ray, even by too little to change a depth.
    let finer_depth = |entry: &Entry| {
        let (point, ray) = (
            particle(entry).position,
            view.ray_direction(particle(entry).position),
        );
        DVec3::select(ray.cmpeq(DVec3::ZERO), DVec3::ZERO, point * ray.signum()).to_array()
    };
    (a.position
        .cmp(&b.position)
        .then(b.depth.total_cmp(&a.depth)))
    .then_with(|| {
        finer_depth(b)
            .partial_cmp(&finer_depth(a))
            .unwrap_or(Ordering::Equal)
    })
    .then_with(|| particle(a).rank.cmp(&particle(b).rank))
}
