//! Parallel loops that fall back to plain ones, without the `parallel` feature or for little work.

#[cfg(feature = "parallel")]
use rayon::prelude::*;

/// Calls `work` with each item and its index. A thread takes at least `grain` items at a time.
pub(crate) fn for_each<T: Send>(
    items: &mut [T],
    grain: usize,
    work: impl Fn(usize, &mut T) + Sync,
) {
    #[cfg(feature = "parallel")]
    if items.len() > grain {
        let items = items
            .par_iter_mut()
            .enumerate()
            .with_min_len(grain)
            .with_max_len(grain);
        return items.for_each(|(index, item)| work(index, item));
    }
    let _ = grain;
    items
        .iter_mut()
        .enumerate()
        .for_each(|(index, item)| work(index, item));
}

/// Runs both, side by side if that is `worthwhile`, and returns the first's result.
pub(crate) fn join<R: Send>(
    worthwhile: bool,
    first: impl FnOnce() -> R + Send,
    second: impl FnOnce() + Send,
) -> R {
    #[cfg(feature = "parallel")]
    if worthwhile {
        return rayon::join(first, second).0;
    }
    let _ = worthwhile;
    second();
    first()
}

/// Runs `work` on a pool thread if that is `worthwhile`, so that its loops start without a hand-over.
pub(crate) fn enter<R: Send>(worthwhile: bool, work: impl FnOnce() -> R + Send) -> R {
    join(worthwhile, work, || {})
}
