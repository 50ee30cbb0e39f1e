//! How much a file may ask for.

use std::fmt;

use crate::setters::setters;

/// The most that one model, with the files it refers to, may hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in all its files. 400 million by default.
    pub file_bytes: usize,
    /// Other files that it refers to. 10,000 by default.
    pub references: usize,
    /// Triangles, segments and points, each instance counted. 5 million by default.
    /// Vertices, materials, morph targets and keyframes are bounded in proportion.
    pub primitives: usize,
    /// Nodes and instances. A million by default.
    pub nodes: usize,
    /// Nodes in a chain of parents. 1,000 by default.
    pub depth: usize,
    /// Texels in all its textures. 2^27 by default, which is eight of 4096 by 4096.
    pub texels: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 400_000_000,
            references: 10_000,
            primitives: 5_000_000,
            nodes: 1_000_000,
            depth: 1_000,
            texels: 1 << 27,
        }
    }
}

setters!(Limits {
    file_bytes: usize,
    references: usize,
    primitives: usize,
    nodes: usize,
    depth: usize,
    texels: usize,
});

/// Which limit a file is past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::file_bytes`].
    FileBytes,
    /// [`Limits::references`].
    References,
    /// [`Limits::primitives`].
    Primitives,
    /// Three times [`Limits::primitives`].
    Vertices,
    /// A tenth of [`Limits::primitives`], and at least 1,000.
    Materials,
    /// Numbers in morph targets, joint weights and keyframes: 16 times [`Limits::primitives`].
    AnimationValues,
    /// [`Limits::nodes`].
    Nodes,
    /// [`Limits::depth`].
    Depth,
    /// [`Limits::texels`].
    Texels,
}

impl Limit {
    pub(super) const COUNT: usize = Self::Texels as usize + 1;
}

impl Limits {
    pub(super) fn most(&self, limit: Limit) -> usize {
        // Vertices, materials and nodes are numbered in 32 bits.
        let indexable = |most: usize| most.min(i32::MAX as usize);
        match limit {
            Limit::FileBytes => self.file_bytes,
            Limit::References => self.references,
            Limit::Primitives => self.primitives,
            Limit::Vertices => indexable(self.primitives.saturating_mul(3)),
            Limit::Materials => indexable((self.primitives / 10).max(1000)),
            Limit::AnimationValues => self.primitives.saturating_mul(16),
            Limit::Nodes => indexable(self.nodes),
            Limit::Depth => self.depth,
            Limit::Texels => self.texels,
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::FileBytes => "bytes of input",
            Self::References => "references to other files",
            Self::Primitives => "primitives",
            Self::Vertices => "vertices",
            Self::Materials => "materials",
            Self::AnimationValues => "morph, joint and keyframe values",
            Self::Nodes => "nodes and instances",
            Self::Depth => "levels of nesting depth",
            Self::Texels => "texels of texture",
        })
    }
}
