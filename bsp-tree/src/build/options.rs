use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

/// Keeps the indices of the fragments within `u32`.
const MAX_FRAGMENTS: usize = 1 << 28;

#[derive(Clone, Copy, Debug)]
pub(super) enum Strategy {
    Scored(Effort),
    Shuffled { seed: u64 },
}

/// How hard to look for each plane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    /// The most planes that are tried for a node.
    pub(super) candidates: usize,
    /// Planes tried for each piece of a small node.
    pub(super) candidates_per_piece: usize,
    /// The most pieces that each is scored against.
    pub(super) sample: usize,
    /// Whether to give up some balance to save cuts.
    pub(super) favours_few_cuts: bool,
}

type Progress = dyn Fn(f32) -> ControlFlow<()> + Send + Sync;

/// How to build a [`Tree`](crate::Tree). Every choice gives an exact order: they differ in how long
/// the build takes and how much it cuts.
///
/// ```
/// use std::ops::ControlFlow;
/// use bsp_tree::{BuildOptions, Mesh, Tree};
///
/// let options = BuildOptions::fast().fragment_limit(50_000, 4).on_progress(|done| {
///     println!("{:.0}%", done * 100.0);
///     ControlFlow::Continue(())
/// });
/// let tree = Tree::with_options(Mesh::default(), &options)?;
/// # Ok::<(), bsp_tree::Error>(())
/// ```
#[derive(Clone)]
pub struct BuildOptions {
    pub(super) strategy: Strategy,
    least_limit: usize,
    limit_per_element: usize,
    pub(super) progress: Option<Arc<Progress>>,
    pub(super) detect_simd: bool,
}

impl Default for BuildOptions {
    /// A balance of build time and cuts.
    fn default() -> Self {
        Self::with(Strategy::Scored(Effort {
            candidates: 40,
            candidates_per_piece: 2,
            sample: 256,
            favours_few_cuts: false,
        }))
    }
}

impl BuildOptions {
    fn with(strategy: Strategy) -> Self {
        Self {
            strategy,
            least_limit: 1_000_000,
            limit_per_element: 16,
            progress: None,
            detect_simd: true,
        }
    }

    /// For geometry that is rebuilt often. It is up to a tenth quicker than the default, and cuts more.
    pub fn fast() -> Self {
        Self::with(Strategy::Scored(Effort {
            candidates: 16,
            candidates_per_piece: 1,
            sample: 96,
            favours_few_cuts: false,
        }))
    }

    /// For geometry that is drawn for long. It takes several times as long as the default, and
    /// saves about a tenth of the fragments.
    pub fn best() -> Self {
        Self::with(Strategy::Scored(Effort {
            candidates: 512,
            candidates_per_piece: 16,
            sample: 2048,
            favours_few_cuts: true,
        }))
    }

    /// The textbook method: the tree that shuffling the polygons and inserting them one by one
    /// gives. It cuts several times as much as the default, and takes quadratic time on convex shapes.
    pub fn shuffled(seed: u64) -> Self {
        Self::with(Strategy::Shuffled { seed })
    }

    /// Refuses input that needs more fragments than both `least` and `per_element` for each convex
    /// part of the mesh. The default is the larger of a million and 16 each; real models need about 2.
    ///
    /// Two crossed stacks of n slats need n² fragments, whatever the method. A mesh of 2¹⁷
    /// convex parts or more is tried on random samples first, and refused at once if one needs more
    /// than twice its share, and four more fragments for each part. If the samples leave doubt, its
    /// fragments are counted before they are made. That doubles the time, and shows no progress.
    #[must_use]
    pub fn fragment_limit(self, least: usize, per_element: usize) -> Self {
        Self {
            least_limit: least,
            limit_per_element: per_element,
            ..self
        }
    }

    /// Calls `progress` every few milliseconds of a build, from any thread, with the share done.
    /// `Break` cancels the build.
    #[must_use]
    pub fn on_progress(
        self,
        progress: impl Fn(f32) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            progress: Some(Arc::new(progress)),
            ..self
        }
    }

    /// Uses only the vector instructions that the program was compiled for, not the best that the
    /// processor has. The tree and its orders are the same, bit for bit: this is here to show it.
    #[must_use]
    pub fn baseline_instructions(self) -> Self {
        Self {
            detect_simd: false,
            ..self
        }
    }

    pub(super) fn limit(&self, elements: usize) -> usize {
        self.least_limit
            .max(elements.saturating_mul(self.limit_per_element))
            .min(MAX_FRAGMENTS)
    }
}

impl fmt::Debug for BuildOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BuildOptions")
            .field("strategy", &self.strategy)
            .field("least_limit", &self.least_limit)
            .field("limit_per_element", &self.limit_per_element)
            .finish_non_exhaustive()
    }
}
