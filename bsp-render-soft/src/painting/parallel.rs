//! Work that is shared among threads, with the same result on any number of them.

/// Maps the numbers below `count` in order, on several threads if the `parallel` feature is on.
pub(crate) fn map_range_in_parallel<U: Send>(
    count: usize,
    map: impl Fn(usize) -> U + Sync + Send,
) -> Vec<U> {
    #[cfg(feature = "parallel")]
    if count > 1 {
        use rayon::prelude::*;
        return (0..count).into_par_iter().map(map).collect();
    }
    (0..count).map(map).collect()
}

pub(crate) fn map_in_parallel<'a, T: Sync, U: Send>(
    items: &'a [T],
    map: impl Fn(&'a T) -> U + Sync + Send,
) -> Vec<U> {
    map_range_in_parallel(items.len(), |index| map(&items[index]))
}

/// The results of several batches, as one list.
pub(crate) fn joined<T>(batches: Vec<Vec<T>>) -> Vec<T> {
    let mut all = Vec::with_capacity(batches.iter().map(Vec::len).sum());
    batches.into_iter().for_each(|batch| all.extend(batch));
    all
}

/// Two results, worked out side by side if the `parallel` feature is on.
pub(crate) fn both<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    bsp_tree::internals::join(true, a, b)
}
