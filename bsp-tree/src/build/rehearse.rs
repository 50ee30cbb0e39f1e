//! Refusing large input that is past the fragment limit, without first making that many fragments.
//!
//! A tree for a whole mesh is also a tree for each part of it. So a mesh needs about as many
//! fragments for each element as a random sample of it does, or more, and a sample is quick to try.

use super::budget::Budget;
use super::choose::Random;
use super::soup::PieceId;
use super::{Context, divide_all};
use crate::Error;

/// With fewer elements than this, the default limit is reached soon enough by building.
const LARGE: usize = 1 << 17;
/// A sample has one element in so many.
const SPARSENESS: [usize; 3] = [64, 16, 4];

/// Counts the fragments of ever larger samples of the pieces, until it is plain whether they fit.
pub(super) fn rehearse(context: &Context<'_>, pieces: &[PieceId]) -> Result<(), Error> {
    if pieces.len() < LARGE {
        return Ok(());
    }
    let _span = tracing::trace_span!("rehearse").entered();
    let (budget, earlier) = (&context.budget, context.earlier.root());
    let allowed = budget.limit().saturating_sub(earlier.len()) as f64 / pieces.len() as f64;
    let count = |budget: Budget<'_>, pieces, earlier| {
        let context = Context { budget, ..*context };
        divide_all(&context, pieces, earlier)?;
        Ok::<_, Error>(context.budget.pieces())
    };
    for sparseness in SPARSENESS {
        let mut random = Random::new(sparseness as u64);
        let strata = pieces.chunks(sparseness);
        let sample: Vec<_> = strata.map(|stratum| *random.pick(stratum)).collect();
        let size = sample.len();
        // Planes are chosen by estimates, so a sample may fare somewhat worse than the whole.
        let most = (2.0 * allowed + 4.0) * size as f64;
        let fragments = count(budget.rehearsal(size, most as usize), sample, None)?;
        // At worst, cuts are made by pairs that cross, and a sample has few of those.
        let cuts_each = (fragments - size) as f64 / size as f64;
        if 1.0 + cuts_each * sparseness as f64 <= allowed {
            return Ok(());
        }
    }
    let whole = budget.rehearsal(earlier.len() + pieces.len(), budget.limit());
    count(whole, pieces.to_vec(), Some(earlier)).map(drop)
}
