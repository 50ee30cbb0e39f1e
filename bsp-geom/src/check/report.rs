//! What a check found.

use std::fmt;

use glam::DVec3;

use super::source::SourceId;
use crate::PrimitiveId;

/// The counts of one check, and an example of what was wrong.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Report {
    /// Fragments given.
    pub fragments: usize,
    /// Rays cast.
    pub rays: usize,
    /// Rays that clearly met a fragment.
    pub judged: usize,
    /// Rays that clearly met two fragments or more.
    pub overlapping: usize,
    /// Rays on which a fragment is clearly farther than one painted before it.
    pub wrong: usize,
    /// Rays that met coincident fragments.
    pub ties: usize,
    /// Rays on which coincident fragments break the rule for ties.
    pub wrong_ties: usize,
    /// Faults of coverage: geometry that was lost, doubled, moved or turned over.
    pub miscovered: usize,
    /// The first fault found, if there is any.
    pub example: Option<Fault>,
}

impl Report {
    /// Whether order, ties and coverage were judged, and are all right.
    pub fn passed(&self) -> bool {
        !self.has_fault() && !self.judged_nothing()
    }

    /// Whether something was found to be wrong.
    pub fn has_fault(&self) -> bool {
        self.example.is_some()
    }

    /// Whether there are fragments, and no ray clearly met any: all are seen edge-on, or are no larger
    /// than their rounding. Any order would then be free of faults.
    pub fn judged_nothing(&self) -> bool {
        self.fragments > 0 && self.judged == 0
    }

    /// The share of overlapping rays that are out of order, from 0 to 1.
    pub fn wrong_share(&self) -> f64 {
        self.wrong as f64 / self.overlapping.max(1) as f64
    }

    /// Adds the counts of another view or frame.
    pub fn absorb(&mut self, other: Self) {
        self.fragments += other.fragments;
        self.rays += other.rays;
        self.judged += other.judged;
        self.overlapping += other.overlapping;
        self.wrong += other.wrong;
        self.ties += other.ties;
        self.wrong_ties += other.wrong_ties;
        self.miscovered += other.miscovered;
        self.example = self.example.or(other.example);
    }

    pub(super) fn record(&mut self, fault: Fault) {
        *match fault {
            Fault::Order { .. } => &mut self.wrong,
            Fault::Tie { .. } => &mut self.wrong_ties,
            _ => &mut self.miscovered,
        } += 1;
        self.example.get_or_insert(fault);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} rays, {} overlapping, {} out of order",
            self.rays, self.overlapping, self.wrong
        )?;
        if self.wrong_ties > 0 {
            write!(f, ", {} of {} ties wrong", self.wrong_ties, self.ties)?;
        }
        if self.miscovered > 0 {
            write!(f, ", {} faults of coverage", self.miscovered)?;
        }
        match self.example {
            Some(fault) => write!(f, "; for example, {fault}"),
            None if self.judged_nothing() => write!(
                f,
                "; nothing was judged, since every fragment is seen edge-on or is no larger than its rounding"
            ),
            None => Ok(()),
        }
    }
}

/// A fragment that takes part in a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Culprit {
    /// Its place in the order, counted from the first painted.
    pub position: usize,
    /// The source that it claims.
    pub source: SourceId,
    /// The primitive that it claims.
    pub primitive: PrimitiveId,
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "fragment {} (primitive {} of source {})",
            self.position, self.primitive.0, self.source.0
        )
    }
}

/// One way in which an order breaks the promise.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A fragment is painted over one that is nearer.
    #[error("{later} is painted after {earlier} but is farther, on the ray through {through}")]
    Order {
        /// The nearer fragment.
        earlier: Culprit,
        /// The farther fragment.
        later: Culprit,
        /// A point on the ray, in world space.
        through: DVec3,
    },
    /// Coincident fragments do not go polygons, lines, points; then by source; then by primitive.
    #[error("{later} coincides with {earlier} and belongs before it, on the ray through {through}")]
    Tie {
        /// The fragment that belongs on top.
        earlier: Culprit,
        /// The fragment that belongs underneath.
        later: Culprit,
        /// A point on the ray, in world space.
        through: DVec3,
    },
    /// Two fragments of one primitive overlap.
    #[error("{0} and {1} overlap")]
    Doubled(Culprit, Culprit),
    /// A fragment is not part of the primitive that it names.
    #[error("{0} does not lie on its primitive")]
    Stray(Culprit),
    /// The fragments of a primitive do not add up to it, in size or in winding.
    #[error("the fragments of primitive {} of source {} do not add up to it", .1.0, .0.0)]
    Untiled(SourceId, PrimitiveId),
}
