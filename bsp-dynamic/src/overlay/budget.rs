//! Keeping a frame within its fragment limit.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bsp_geom::{Element, Mesh, MeshBuilder, Precision};
use bsp_tree::{BuildOptions, Tree};

use crate::Error;
use crate::body::{Bodies, Body};

/// After this many cuts in one frame, a sample is asked whether it is worth going on.
const DOUBTFUL_CUTS: usize = 1 << 20;
/// About how many elements that sample has.
const SAMPLE: usize = 1 << 13;

/// The cuts that all threads have made in one frame.
#[derive(Debug)]
pub(super) struct Budget<'a> {
    bodies: &'a Bodies,
    fragments: AtomicUsize,
    doubtful: usize,
    /// Past this many fragments, cuts are only counted, so that a refusal takes little memory.
    kept: usize,
    limit: usize,
}

impl<'a> Budget<'a> {
    /// `proven` is the number of cuts that a frame of this scene is known to have got by with.
    pub(super) fn new(bodies: &'a Bodies, fragments: usize, proven: usize, limit: usize) -> Self {
        Self {
            bodies,
            fragments: fragments.into(),
            doubtful: fragments + DOUBTFUL_CUTS,
            kept: fragments + DOUBTFUL_CUTS.max(2 * proven),
            limit,
        }
    }

    #[inline]
    pub(super) fn spend(&self, cuts: usize) -> Result<(), Error> {
        if cuts == 0 {
            return Ok(());
        }
        let before = self.fragments.fetch_add(cuts, Relaxed);
        if (before..before + cuts).contains(&self.doubtful) && self.is_hopeless() {
            // This stops the other threads too.
            self.fragments.fetch_max(self.limit + 1, Relaxed);
        }
        if self.fragments() > self.limit {
            return Err(Error::FragmentLimit(self.limit));
        }
        Ok(())
    }

    pub(super) fn fragments(&self) -> usize {
        self.fragments.load(Relaxed)
    }

    /// Whether the merge is being thrown away as it is made. Once true, it stays so.
    #[inline]
    pub(super) fn is_only_counting(&self) -> bool {
        self.fragments() > self.kept
    }

    /// Whether a sample of the scene needs far more than its share of the limit. An order for a
    /// whole scene is also one for each part of it, so the whole will do no better.
    #[cold]
    fn is_hopeless(&self) -> bool {
        let bodies = self.bodies.0.iter();
        let exact = bodies.filter(|body| body.pose.shown && !body.pose.carried && !body.is_point());
        let elements = exact.flat_map(|body| body.tree.mesh().elements().map(move |e| (body, e)));
        let sparseness = elements.clone().count().div_ceil(SAMPLE);
        if sparseness < 2 {
            return false;
        }
        // Steps of the golden ratio fall in with no pattern in the input.
        let turns = (0_u32..).map(|turn| turn.wrapping_mul(0x9e37_79b9));
        let chosen =
            (elements.zip(turns)).filter(|&(_, turn)| turn <= u32::MAX / sparseness as u32);
        let sample = polygons_in_world(chosen.map(|(element, _)| element));
        let most = 2 * self.limit / sparseness + 4 * sample.elements().len();
        Tree::with_options(sample, &BuildOptions::fast().fragment_limit(most, 0)).is_err()
    }
}

fn polygons_in_world<'a>(elements: impl Iterator<Item = (&'a Body, Element<'a>)>) -> Mesh {
    let (mut positions, mut faces) = (Vec::new(), Vec::new());
    for (body, element) in elements {
        let first = positions.len() as u32;
        positions.extend(
            element
                .positions()
                .map(|p| body.to_world().transform_point3(p)),
        );
        faces.push(Vec::from_iter(first..positions.len() as u32));
    }
    let mut mesh = MeshBuilder::with_precision(&positions, Precision::Single);
    // Marks are skipped as faces without area, and leaving anything out errs on the safe side.
    faces.iter().for_each(|face| _ = mesh.polygon(face));
    mesh.build()
}
