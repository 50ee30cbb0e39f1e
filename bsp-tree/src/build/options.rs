use std::fmt;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use bsp_geom::View;
use fearless_simd::Level;

/// The most fragments that a tree or a frame may have.
#[derive(Clone, Copy, Debug)]
pub struct FragmentLimit {
    /// This many are always allowed.
    pub least: usize,
    /// So are this many for each thing that is ordered.
    pub each: usize,
}

impl Default for FragmentLimit {
    fn default() -> Self {
        Self {
            least: 5_000_000,
            each: 8,
        }
    }
}

impl FragmentLimit {
    /// The limit for ordering so many things. It keeps the fragments' indices within `u32`.
    pub fn for_count(&self, count: usize) -> usize {
        (self.least.max(count.saturating_mul(self.each))).min(1 << 28)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Strategy {
    Scored(Effort),
    Shuffled { seed: u64 },
}

/// How hard to look for each plane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Effort {
    /// A node of n pieces tries `candidates` × √n planes, and scores each against `sample` × √n pieces.
    /// So most goes into the planes near the root, which count for most and are few.
    candidates: f32,
    sample: f32,
    /// In sets up to this size, a face whose plane cuts nothing is taken at once.
    pub(super) small_set: usize,
    /// The share of fragments that each level is expected to add. More favours balance over few cuts.
    pub(super) growth: f32,
    /// Whether a balanced plane that cuts nothing ends the search.
    pub(super) stops_early: bool,
}

impl Effort {
    /// Nodes of more pieces than this get no more effort.
    const MOST_PIECES: usize = 2048;

    /// The planes to try for a node of so many pieces.
    pub(super) fn candidates_for(&self, pieces: usize) -> usize {
        (self.candidates * (pieces.min(Self::MOST_PIECES) as f32).sqrt()) as usize
    }

    /// The most of them to score against.
    pub(super) fn sample_for(&self, pieces: usize) -> usize {
        (self.sample * (pieces.min(Self::MOST_PIECES) as f32).sqrt()) as usize
    }
}

type ProgressCallback = dyn Fn(f32) -> ControlFlow<()> + Send + Sync;

/// How to build a [`Tree`](crate::Tree). Every choice gives an exact order: they differ in how long
/// the build takes and how much it cuts.
///
/// ```
/// use std::ops::ControlFlow;
/// use bsp_tree::{BuildOptions, Mesh, Tree};
///
/// let options = BuildOptions::best().fragment_limit(50_000, 4).on_progress(|done| {
///     println!("{:.0}%", done * 100.0);
///     ControlFlow::Continue(())
/// });
/// let tree = Tree::with_options(Mesh::default(), &options)?;
/// # Ok::<(), bsp_tree::Error>(())
/// ```
#[derive(Clone)]
pub struct BuildOptions {
    pub(super) strategy: Strategy,
    pub(super) limit: FragmentLimit,
    pub(super) progress: Option<Arc<ProgressCallback>>,
    detect_simd: bool,
    /// In 2D the eye is always in the segments' plane, so they must be cut against each other.
    pub(crate) is_2d: bool,
    /// The one view that the tree must be right for, if not for all.
    pub(super) only_view: Option<View>,
    /// Whether the default's tree is built too, and kept if it has fewer fragments.
    pub(super) also_builds_default: bool,
}

impl Default for BuildOptions {
    /// A balance of build time and cuts.
    fn default() -> Self {
        Self::with(Strategy::Scored(Effort {
            candidates: 4.0,
            sample: 8.0,
            small_set: 16,
            growth: 0.125,
            stops_early: true,
        }))
    }
}

impl BuildOptions {
    fn with(strategy: Strategy) -> Self {
        Self {
            strategy,
            limit: FragmentLimit::default(),
            is_2d: false,
            only_view: None,
            also_builds_default: false,
            progress: None,
            detect_simd: true,
        }
    }

    /// For geometry that is drawn for long. It takes several times as long as the default, and
    /// saves about a tenth of the fragments. It never has more than the default: it builds both.
    pub fn best() -> Self {
        let effort = Effort {
            candidates: 48.0,
            sample: 45.0,
            small_set: 16,
            growth: 0.087,
            stops_early: false,
        };
        Self {
            also_builds_default: true,
            ..Self::with(Strategy::Scored(effort))
        }
    }

    /// For a tree that need be right in one view only.
    pub(crate) fn for_view(view: View) -> Self {
        Self {
            only_view: Some(view),
            ..Self::with(Strategy::Scored(Effort {
                candidates: 3.0,
                sample: 6.0,
                small_set: 8,
                growth: 0.14,
                stops_early: true,
            }))
        }
    }

    /// The textbook method: the tree that shuffling the polygons and inserting them one by one
    /// gives. It cuts several times as much as the default, and takes quadratic time on convex shapes.
    pub fn shuffled(seed: u64) -> Self {
        Self::with(Strategy::Shuffled { seed })
    }

    /// Refuses input that needs more fragments than both `least` and `per_element` for each convex
    /// part of the mesh. The default is the larger of five million and 8 each; real models need about 2.
    ///
    /// Two crossed stacks of n slats need n² fragments, whatever the method.
    #[must_use]
    pub fn fragment_limit(self, least: usize, per_element: usize) -> Self {
        Self {
            limit: FragmentLimit {
                least,
                each: per_element,
            },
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

    /// The same options for one of two builds of a mesh, which makes up the `share` of the progress.
    pub(super) fn for_attempt(&self, strategy: Strategy, share: Range<f32>) -> Self {
        let within = |tell: Arc<ProgressCallback>| -> Arc<ProgressCallback> {
            Arc::new(move |done| tell(share.start + done * (share.end - share.start)))
        };
        Self {
            strategy,
            progress: self.progress.clone().map(within),
            also_builds_default: false,
            ..self.clone()
        }
    }

    pub(crate) fn simd(&self) -> Level {
        if self.detect_simd {
            Level::new()
        } else {
            Level::baseline()
        }
    }
}

impl fmt::Debug for BuildOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BuildOptions")
            .field("strategy", &self.strategy)
            .field("limit", &self.limit)
            .finish_non_exhaustive()
    }
}
