//! Work that is shared among threads, with the same result on any number of them.

/// Maps `items` in order, on several threads if the `parallel` feature is on.
pub(super) fn map_in_parallel<T: Sync, U: Send>(
    items: &[T],
    map: impl Fn(&T) -> U + Sync + Send,
) -> Vec<U> {
    #[cfg(feature = "parallel")]
    if items.len() > 1 {
        use rayon::prelude::*;
        return items.par_iter().map(map).collect();
    }
    items.iter().map(map).collect()
}
