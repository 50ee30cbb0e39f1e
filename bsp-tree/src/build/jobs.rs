//! Sharing a build among threads, in a way that depends on the input alone.
//!
//! One thread divides the top of the tree. Each set of pieces that is small enough to stay in cache
//! becomes a *job* for any thread, and the top gets one fragment as a placeholder. At the end, the top
//! is copied with each job's subtree in place of its placeholder.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bsp_geom::Mesh;
use bsp_geom::internals::Margins;

use super::divide::TreeBuilder;
use super::options::BuildOptions;
use super::pieces::{MeshPieces, PieceBuffer, PieceId, PieceStore};
use super::progress::BuildProgress;
use crate::storage::data::{Built, Cuts};
use crate::storage::layout::Layout;
use crate::storage::packed_box::PackedBox;
use crate::storage::writer::{LayoutWriter, Renumbering};
use crate::{Error, threads};

/// A mesh of up to this many elements is one job.
pub(super) const SMALLEST: usize = 512;
/// A job numbers its cut vertices from here, above any that the input or the top can have.
const FIRST_CUT: u32 = 3 << 30;

/// The most pieces in a job. A piece is divided faster in a job than in the top, so jobs are large: a sixth
/// of a small mesh, 2,048 pieces of a middling one, and a 24th of a large one, up to what stays in cache.
fn job_size(elements: usize) -> usize {
    ((elements / 6).min(1 << 11).max(elements / 24)).clamp(SMALLEST, 1 << 15)
}

struct Job<'a> {
    /// The top's fragment that stands for it.
    placeholder: u32,
    store: MeshPieces<'a>,
    pieces: Vec<PieceId>,
    /// How many slabs they are in.
    nesting: u8,
}

pub(super) fn build(mesh: &Mesh, options: &BuildOptions) -> Result<Built, Error> {
    let store = MeshPieces::with_boxes(mesh);
    let margins = Margins::of(mesh);
    let pieces = store.by_kind(0);
    let (count, most) = (pieces.len(), job_size(pieces.len()));
    let progress = BuildProgress::new(options, count, count, 0);
    let mut top = TreeBuilder::new(options, margins, store);
    let mut writer = LayoutWriter::new(PackedBox::origin_for(&mesh.bounds()));

    // Builders are kept between jobs for their buffers.
    let (idle, done) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let work = |job: Job<'_>| {
        let new = || TreeBuilder::new(options, margins, PieceBuffer::default());
        let mut builder = lock(&idle).pop().unwrap_or_else(new);
        let subtree = job.run(mesh, &mut builder, &progress);
        lock(&idle).push(builder);
        lock(&done).push((job.placeholder, subtree));
    };
    threads::spawning(count > most, work, |start| {
        let _span = tracing::trace_span!("top").entered();
        let defer = |from: &MeshPieces<'_>, pieces: &[PieceId], nesting, top: &mut LayoutWriter| {
            let fits = pieces.len() <= most;
            if fits {
                let (placeholder, mut store) = (top.fragment_count(), MeshPieces::new(mesh));
                from.write(&pieces[..1], top);
                let pieces = pieces.iter().map(|&id| store.adopt(from, id)).collect();
                start(Job {
                    placeholder,
                    store,
                    pieces,
                    nesting,
                });
            }
            fits
        };
        top.run_or_defer(pieces, 0, &progress, &mut writer, defer)
    })?;
    let mut done = std::mem::take(&mut *lock(&done));
    done.sort_by_key(|&(placeholder, _)| placeholder);
    let subtrees = done.into_iter().map(|(at, subtree)| Ok((at, subtree?)));
    let subtrees = subtrees.collect::<Result<Vec<_>, Error>>()?;
    let cuts = std::mem::take(&mut top.store.copies.cuts);
    // The join holds the tree twice, so the builders' buffers go first.
    drop((top, idle));
    Ok(join(mesh, writer.finish(), cuts, &subtrees))
}

impl Job<'_> {
    fn run(
        &self,
        mesh: &Mesh,
        builder: &mut TreeBuilder<PieceBuffer>,
        progress: &BuildProgress<'_>,
    ) -> Result<Built, Error> {
        progress.check()?;
        (builder.store).reset(FIRST_CUT, 3 * self.pieces.len(), &mesh.bounds());
        let copies = builder.store.copy_all(&self.store, &self.pieces);
        let layout = builder.subtree(copies, self.nesting, builder.store.origin, progress)?;
        let cuts = std::mem::take(&mut builder.store.cuts);
        Ok(Built { layout, cuts })
    }
}

/// Copies the top with the subtrees in place of their placeholders. Their cuts follow the top's, in turn.
fn join(mesh: &Mesh, top: Layout, mut cuts: Cuts, subtrees: &[(u32, Built)]) -> Built {
    let _span = tracing::trace_span!("join").entered();
    let layouts = subtrees.iter().map(|(_, it)| &it.layout).chain([&top]);
    let total = |len: fn(&Layout) -> usize| layouts.clone().map(len).sum();
    let mut writer = LayoutWriter::new(top.origin);
    writer.reserve(
        total(|layout| layout.nodes.len()),
        total(|layout| layout.sources.len()),
        total(|layout| layout.indices.len()),
    );
    let mut subtrees = subtrees.iter().peekable();
    writer.write_tree(top.root(), |writer, branch| {
        if let Some(node) = branch.node() {
            return Some((top.kind(node), top.parts(node)));
        }
        let (mut from, mut branch, mut by) = (&top, branch, Renumbering::default());
        if let Some((_, job)) = subtrees.next_if(|(at, _)| branch.fragment_range().contains(at)) {
            (from, branch) = (&job.layout, job.layout.root());
            (by.from, by.to) = (FIRST_CUT, cuts.next_index(mesh));
            cuts.append(&job.cuts);
        }
        writer.copy(from, branch, by, |vertex| cuts.position(mesh, vertex));
        None
    });
    let layout = writer.finish();
    Built { layout, cuts }
}

/// These locks are held for one push or pop, which leaves nothing half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
