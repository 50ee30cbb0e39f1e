//! Subtrees that are built apart from the top of the tree, on any thread.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bsp_geom::glam::DVec3;
use bsp_geom::internals::SharedSort;
use bsp_geom::{Aabb, Mesh};

use super::budget::Budget;
use super::divide::Divider;
use super::options::BuildOptions;
use super::partition::Margins;
use super::soup::{InPlace, PieceId, Pieces, Soup, origin_of};
use crate::Error;
use crate::data::Cuts;
use crate::layout::{Layout, Writer};

/// A mesh of up to this many elements is one job.
pub(super) const SMALLEST: usize = 512;
/// A job numbers its cut vertices from here, above any that the input or the top can have.
pub(super) const FIRST_CUT: u32 = 3 << 30;

/// The most pieces in a job. Work is quicker in a job than above it, so there are only a few, until they
/// would outgrow the cache. From there on their number grows, and then their size again.
pub(super) fn size(elements: usize) -> usize {
    ((elements / 6).min(1 << 11).max(elements / 24)).clamp(SMALLEST, 1 << 15)
}

/// What every part of a build reads.
pub(super) struct Context<'a> {
    pub(super) mesh: &'a Mesh,
    pub(super) options: &'a BuildOptions,
    pub(super) budget: Budget<'a>,
}

impl Context<'_> {
    pub(super) fn divider<P: Pieces>(&self, soup: P) -> Divider<P> {
        Divider::new(self.options, Margins::of(self.mesh), soup)
    }

    /// What the tree's boxes are relative to.
    pub(super) fn origin(&self) -> DVec3 {
        origin_of(&self.mesh.bounds())
    }
}

/// Some pieces, which no longer depend on the soup that they came from.
pub(super) struct Job<'a> {
    number: usize,
    soup: InPlace<'a>,
    pieces: Vec<PieceId>,
    /// How many slabs they are in.
    nesting: u8,
}

impl<'a> Job<'a> {
    pub(super) fn new(
        number: usize,
        mesh: &'a Mesh,
        from: &impl Pieces,
        pieces: &[PieceId],
        nesting: u8,
    ) -> Self {
        let mut soup = InPlace::new(mesh);
        let pieces = pieces.iter().map(|&id| soup.adopt(from, id)).collect();
        Self {
            number,
            soup,
            pieces,
            nesting,
        }
    }
}

/// A finished job.
pub(super) struct Subtree {
    pub(super) layout: Layout,
    pub(super) bounds: Aabb,
    pub(super) cuts: Cuts,
}

/// Runs jobs, and keeps their results.
pub(super) struct Workers<'a> {
    context: &'a Context<'a>,
    /// Kept for their buffers.
    idle: Mutex<Vec<Divider<Soup>>>,
    done: Mutex<Vec<(usize, Result<Subtree, Error>)>>,
}

impl<'a> Workers<'a> {
    pub(super) fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            idle: Mutex::default(),
            done: Mutex::default(),
        }
    }

    pub(super) fn run(&self, job: Job<'_>) {
        let idle = lock(&self.idle).pop();
        let mut divider = idle.unwrap_or_else(|| self.context.divider(Soup::default()));
        let subtree = self.build(&mut divider, &job);
        lock(&self.idle).push(divider);
        lock(&self.done).push((job.number, subtree));
    }

    fn build(&self, divider: &mut Divider<Soup>, job: &Job<'_>) -> Result<Subtree, Error> {
        self.context.budget.check()?;
        let len = job.pieces.len();
        divider
            .soup
            .reset(FIRST_CUT, 3 * len, &self.context.mesh.bounds());
        let pieces: Vec<_> = (job.pieces.iter().enumerate())
            .map(|(position, &id)| {
                job.soup.look_ahead(&job.pieces, position);
                divider.soup.hold(job.soup.piece(id))
            })
            .collect();
        let mut writer = Writer::new(self.context.origin());
        writer.reserve(len * 3 / 2, len * 2, len * 9);
        divider.run(pieces, job.nesting, &self.context.budget, &mut writer)?;
        let (layout, bounds) = writer.finish();
        Ok(Subtree {
            layout,
            bounds,
            cuts: std::mem::take(&mut divider.soup.cuts),
        })
    }

    /// The subtrees, in the order of the jobs' numbers.
    pub(super) fn finish(self) -> Result<Vec<Subtree>, Error> {
        let mut done = std::mem::take(&mut *lock(&self.done));
        done.shared_sort_by_key(|&(number, _)| number);
        done.into_iter().map(|(_, subtree)| subtree).collect()
    }
}

/// These locks are held for one push or pop, which leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
